"""The trainer's airframe with other engines, and propellers on a test stand."""

import numpy as np
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.engines import Battery, Jet, Propeller
from hingeline.aircraft.file import builtin_description, check_description
from hingeline.aircraft.propeller_sizing import size_propeller
from hingeline.dynamics.airframe.propellers import propeller_law
from hingeline.physics.propeller import absorbed_torque, axial_thrust

ON_WING = {"position_m": (1.5, 2.0, 0.5), "mirrored": True}
PACK = Battery(cells=96, capacity_ah=100)
JET = Jet(name="jet", position_m=(5, 0, 0.3), diameter_m=0.35, thrust_n=2500)


def propeller(**keys):
    usual = {"name": "engine", "position_m": (0.2, 0, 0), "diameter_m": 1.9, "power_kw": 120, "max_rpm": 2400}
    return Propeller(**usual | keys)


def powered(*engines, fuel_kg=None, battery=None):
    trainer = builtin_description("trainer")
    description = replace(trainer, engines=engines, battery=battery, mass=replace(trainer.mass, fuel_kg=fuel_kg))
    check_description(description)
    return assemble(description)


def hybrid():
    """One engine of each kind, two of them electric and on tilt servos."""
    electric = propeller(
        name="motor", motor="electric", power_kw=60, max_current_a=120, folds=True, tilt_limits_deg=(0, 90), **ON_WING
    )
    turboprop = propeller(name="turboprop", motor="turboprop", power_kw=50, position_m=(7.5, 0, 0.2))
    return powered(propeller(power_kw=50), electric, turboprop, replace(JET, thrust_n=500), fuel_kg=2, battery=PACK)


def on_stand(aircraft, count=1, altitude=1.0, **reset):
    """Held in the air, clear of the ground, with its engines settled."""
    sim = hingeline.Simulation(aircraft, count=count)
    sim.external.ground_point_ned = (0, 0, 5000)
    still = {} if "velocity_ned" in reset else {"airspeed": 0}
    sim.reset(**{"altitude": altitude, "trim": False, "throttle": 1} | still | reset)
    return sim


def law_of(engine, top_speed=0.0):
    return propeller_law(engine, size_propeller(engine, 0, top_speed), 1.0, True)


def flown_coefficients(engine, advance_ratios):
    """CT and CP by the law that the step uses, at `max_rpm`."""
    law, turns, diameter = law_of(engine), engine.max_rpm / 60, engine.diameter_m
    flow = engine.max_rpm, np.asarray(advance_ratios) * turns * diameter, 1.0
    scale = turns**2 * diameter**4
    return axial_thrust(law, *flow) / scale, 2 * np.pi * absorbed_torque(law, *flow)[0] / (scale * diameter)
