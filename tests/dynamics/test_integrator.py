import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import hingeline
from tests.support.toys import G, brick


def thrown(aircraft, **state):
    sim = hingeline.Simulation(aircraft)
    sim.reset(trim=False, **{"altitude": 9000, "velocity_ned": (0, 0, 0)} | state)
    return sim


def test_a_throw_is_a_parabola():
    sim = thrown(brick(), velocity_ned=(30, -4, -20))
    sim.step(600)
    np.testing.assert_allclose(sim.state.position_ned[0], [150, -20, -9000 - 100 + G * 25 / 2], atol=1e-8)


def test_a_steady_spin_turns_through_rate_times_time():
    sim = thrown(brick(), rates_body=(0, 0, 2.0))
    sim.step(120)
    assert sim.instruments.heading[0] == pytest.approx(2.0, abs=1e-9)


def test_a_symmetric_top_precesses_at_eulers_rate():
    sim = thrown(brick(inertia=(2.0, 2.0, 3.0)), rates_body=(0.3, 0, 2.0))
    sim.step(360)
    angle = (3.0 - 2.0) / 2.0 * 2.0 * 3
    np.testing.assert_allclose(sim.state.rates_body[0], [0.3 * np.cos(angle), 0.3 * np.sin(angle), 2.0], atol=1e-4)


@given(st.tuples(*[st.floats(-2, 2)] * 3), st.tuples(*[st.floats(-0.2, 0.2)] * 3))
def test_a_tumble_keeps_its_angular_momentum_with_a_full_inertia_tensor(rates, products):
    xy, xz, yz = products
    inertia = np.array([[1.5, -xy, -xz], [-xy, 2.0, -yz], [-xz, -yz, 2.5]])
    sim = thrown(brick(inertia=(1.5, 2.0, 2.5), products=products), rates_body=rates)
    sim.step(1200)
    turned = Rotation.from_quat(np.roll(sim.state.attitude[0], -1))
    np.testing.assert_allclose(turned.apply(inertia @ sim.state.rates_body[0]), inertia @ rates, atol=5e-3)


def test_external_forces_and_moments_follow_newton():
    sim = thrown(brick(mass=2.0, inertia=(1.0, 2.0, 2.5)), heading=np.pi / 2)
    sim.external.force_body, sim.external.force_ned, sim.external.moment_body = (6, 0, 0), (0, 0, -2 * G), (0.5, 0, 0)
    sim.step(120)
    np.testing.assert_allclose(sim.state.velocity_ned[0], [0, 3, 0], atol=1e-9)
    np.testing.assert_allclose(sim.state.rates_body[0], [0.5, 0, 0], atol=1e-9)
