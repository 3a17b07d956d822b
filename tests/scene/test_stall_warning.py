import numpy as np
import pytest

from hingeline import Simulation, load
from hingeline.aircraft.aircraft import assemble
from hingeline.scene.sampler import sample_aircraft
from hingeline.scene.stall_warning import stall_table
from hingeline.simulation.core import core_of
from tests.support.layouts import V_TAIL_GLIDER

KNOT_M_S = 1852 / 3600


def slow_to_the_limit(sim, flaps, bank=0.0):
    """Glides ever slower, until the wing stalls or the stick has been on its stop for a while.

    Returns the gauges at the first warning, and those at the most lift for the airspeed.
    """
    sim.reset(altitude=2500, airspeed=1.5 * sim.stall_speed / np.sqrt(np.cos(bank)), throttle=0.0, flaps=flaps)
    controls, flown = sim.controls, []
    for pull in np.arange(0, 1.1, 0.002):
        gauges = sample_aircraft(sim).instruments
        if gauges.stalled:
            break
        flown.append(gauges)
        controls.pitch = min(pull, 1.0)
        controls.roll = np.clip(2 * (bank - gauges.bank_rad), -0.3, 0.3)
        sim.step(24)
    assert not flown[0].stall_warning
    return next(gauges for gauges in flown if gauges.stall_warning), min(flown, key=at_one_g)


def at_one_g(gauges):
    return gauges.indicated_airspeed_m_s / np.sqrt(max(gauges.load_factor, 1e-3))


@pytest.mark.parametrize(
    ("name", "physics", "flaps", "bank"),
    [
        ("trainer", None, 0.0, 0.0),
        ("trainer", None, 1 / 3, 0.0),
        ("trainer", None, 1.0, 0.0),
        ("trainer", None, 0.0, 0.9),
        ("trainer", "arcade", 0.0, 0.0),
        ("jet", None, 0.0, 0.0),
        ("jet", None, 1.0, 0.9),
    ],
)
def test_the_warning_comes_some_knots_before_the_stall(name, physics, flaps, bank):
    warned, stalled = slow_to_the_limit(Simulation(load(name), physics=physics), flaps, bank)
    assert 3 * KNOT_M_S < at_one_g(warned) - at_one_g(stalled) < 0.2 * at_one_g(stalled)


def test_a_glider_is_warned_too():
    warned, stalled = slow_to_the_limit(Simulation(assemble(V_TAIL_GLIDER)), 0.0)
    assert 3 * KNOT_M_S < at_one_g(warned) - at_one_g(stalled) < 0.2 * at_one_g(stalled)


def test_the_marks_are_where_it_stalls():
    sim = Simulation(load("trainer"))
    up, _, full = stall_table(core_of(sim).compiled).speeds_m_s
    assert at_one_g(slow_to_the_limit(sim, 0.0)[1]) == pytest.approx(up, rel=0.04)
    assert at_one_g(slow_to_the_limit(sim, 1.0)[1]) == pytest.approx(full, rel=0.04)


def test_what_cannot_stall_is_never_warned():
    sim = Simulation(load("trainer"), physics="kinematic")
    sim.controls.pitch = 1.0
    sim.step(60)
    assert not sample_aircraft(sim).instruments.stall_warning
    assert not any(stall_table(core_of(sim).compiled).speeds_m_s)
