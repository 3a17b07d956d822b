import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.autopilot.margins import (
    LATERAL,
    LONGITUDINAL,
    NEUTRAL_GROWTH,
    linear_plants,
    verified_tuning,
    worst_growth,
)
from hingeline.autopilot.tuning import nominal_tuning
from hingeline.simulation.core import core_of
from tests.support.layouts import V_TAIL_GLIDER, control, surface
from tests.support.toys import builtin


def small_finned_glider():
    """Heavy wings and a small fin: at low speed, its Dutch roll is barely damped and its rudder is weak."""
    tail = surface("tail", "tailplane", [(5.9, 0, 0.15, 0.7), (6.1, 1.3, 0.15, 0.4)], control("elevator", chord=0.35))
    fin = surface(
        "fin", "fin", [(5.8, 0, 0.15, 0.9), (6.1, 0, 0.95, 0.6)], control("rudder", chord=0.3), mirrored=False
    )
    mass = replace(V_TAIL_GLIDER.mass, inertia_kg_m2=(1800, 850, 2600))
    return assemble(replace(V_TAIL_GLIDER, surfaces=(V_TAIL_GLIDER.surfaces[0], tail, fin), mass=mass))


def fastest_growth(aircraft, tune):
    """Of any closed-loop root at any scheduled speed, with 6 dB of gain or 30° of lag added to any one loop."""
    model = core_of(hingeline.Simulation(aircraft)).compiled
    tuning = tune(model)
    plants = linear_plants(model, tuning)
    assert len(set(plants.row)) >= 5
    return max(worst_growth(tuning, plants, group).max() for group in (LONGITUDINAL, LATERAL))


def assert_settles_in_calm_air(aircraft):
    sim = hingeline.Simulation(aircraft, count=3)
    sim.reset(indicated_airspeed=sim.stall_speed * np.array([1.2, 1.4, 1.8]))
    autopilot = hingeline.Autopilot(sim, heading=0.5)
    autopilot.fly(120)
    for _ in range(60):
        autopilot.fly(0.5)
        assert np.degrees(np.abs(sim.instruments.bank)).max() < 0.1
    np.testing.assert_allclose(sim.instruments.heading, 0.5, atol=0.01)


@pytest.mark.parametrize("name", ["trainer", "jet", "delta"])
def test_every_loop_has_its_gain_and_phase_margins(name):
    assert fastest_growth(builtin(name), verified_tuning) <= NEUTRAL_GROWTH


def test_gains_that_lack_their_margins_are_lowered_until_it_does_not_rock():
    glider = small_finned_glider()
    assert fastest_growth(glider, nominal_tuning) > 10 * NEUTRAL_GROWTH
    assert fastest_growth(glider, verified_tuning) <= NEUTRAL_GROWTH
    assert_settles_in_calm_air(glider)


def test_it_does_not_rock_the_ask_21(shared):
    glider = hingeline.load(shared / "models/census/ask21mi/glider.glb")
    assert fastest_growth(glider, verified_tuning) <= NEUTRAL_GROWTH
    assert_settles_in_calm_air(glider)
