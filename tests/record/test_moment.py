import numpy as np
import pytest

from hingeline import Simulation, World, load
from hingeline.record.moment import moment_of

SAME = {
    "indicated_airspeed_m_s": "indicated_airspeed",
    "airspeed_m_s": "airspeed",
    "mach": "mach",
    "altitude_m": "altitude",
    "height_m": "height",
    "climb_m_s": "climb",
    "heading_rad": "heading",
    "pitch_rad": "pitch",
    "bank_rad": "bank",
    "alpha_rad": "alpha",
    "beta_rad": "beta",
    "load_factor": "load_factor",
}


@pytest.fixture(scope="module")
def tumbling():
    sim = Simulation(load("trainer"), count=5, world=World(wind_ned=(3, -8, 0)))
    sim.controls.pitch, sim.controls.roll, sim.controls.yaw = np.random.default_rng(1).uniform(-1, 1, (3, 5))
    sim.step(300)
    return sim


def test_its_gauges_are_the_instruments(tumbling):
    for index in range(tumbling.count):
        gauges = moment_of(tumbling, index).instruments
        for gauge, instrument in SAME.items():
            assert getattr(gauges, gauge) == pytest.approx(getattr(tumbling.instruments, instrument)[index], abs=1e-7)


def test_its_acceleration_is_the_velocitys_rate(tumbling):
    before = tumbling.state.velocity_ned[3].copy()
    tumbling.step()
    rate = (tumbling.state.velocity_ned[3] - before) / tumbling.dt
    assert moment_of(tumbling, 3).acceleration_ned_m_s2 == pytest.approx(rate, abs=0.3)
