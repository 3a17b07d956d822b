import numpy as np
import pytest

from hingeline import Simulation, World, load
from hingeline.multiplayer.dead_reckoning import restore_motion
from hingeline.scene.sampler import sample_aircraft
from tests.support.toys import simulation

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
        gauges = sample_aircraft(tumbling, index).instruments
        for gauge, instrument in SAME.items():
            assert getattr(gauges, gauge) == pytest.approx(getattr(tumbling.instruments, instrument)[index], abs=1e-7)


@pytest.mark.parametrize("pitch", [-np.pi / 2, np.pi / 2])
def test_at_the_vertical_its_heading_holds_the_bank(pitch):
    sim = simulation()
    sim.reset(heading=1.0, pitch=pitch, bank=0.4, trim=False)
    seen = sample_aircraft(sim).instruments
    assert (seen.heading_rad, seen.pitch_rad, seen.bank_rad) == pytest.approx((1.0 - 0.4 * np.sign(pitch), pitch, 0))


def test_its_acceleration_is_the_velocitys_rate(tumbling):
    before = tumbling.state.velocity_ned[3].copy()
    tumbling.step()
    rate = (tumbling.state.velocity_ned[3] - before) / tumbling.dt
    assert sample_aircraft(tumbling, 3).acceleration_ned_m_s2 == pytest.approx(rate, abs=0.3)


def test_a_shifted_centre_of_mass_leaves_the_model_where_poses_draws_it():
    sim = simulation()
    sim.external.centre_of_mass_shift_body = (0.3, 0.1, -0.2)
    sim.reset(heading=1.0, bank=0.4, rates_body=(0.5, 0.2, -0.3), trim=False)
    sample, root = sample_aircraft(sim), sim.poses().root.matrix
    unshifted = simulation()
    unshifted.reset(position_ned=sample.position_ned_m, attitude=sample.attitude_wxyz, trim=False)
    np.testing.assert_allclose(unshifted.poses().root.matrix, root, atol=1e-9)
    position, velocity = sim.state.position_ned.copy(), sim.state.velocity_ned.copy()
    restore_motion(sim, sample)
    np.testing.assert_allclose([sim.state.position_ned, sim.state.velocity_ned], [position, velocity], atol=1e-9)
