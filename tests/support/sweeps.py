"""A small study in turbulence, and the comparison of tables."""

from scipy import stats

import hingeline

GUSTS = {"grid": {"airspeed": [40.0, 45.0, 50.0]}, "random": {"mass": stats.norm(1, 0.05)}, "repeats": 7, "seed": 3}


def ride_gusts(aircraft, cases, **options):
    sim = cases.simulation(aircraft, world=hingeline.World(turbulence=2.0), **options)
    sim.external.mass_scale = cases["mass"]
    sim.reset(airspeed=cases["airspeed"])
    sim.step(240)
    return {"position": sim.state.position_ned, "bank": sim.instruments.bank}


def bits(table):
    return [(name, values.dtype, values.shape, values.tobytes()) for name, values in table.items()]
