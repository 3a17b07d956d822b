"""The members of `sim.external` that scale lift, drag, control power and inertia."""

import numpy as np
import pytest

import hingeline
from tests.support.toys import part_index, simulation


def glide(count, physics=None):
    sim = simulation(count=count, physics=physics)
    sim.reset(velocity_ned=(50, 0, 4), trim=False, ignition=0)
    return sim


@pytest.mark.parametrize("physics", ["classic", "arcade"])
def test_lift_and_drag_scale_the_force_across_and_along_the_airflow_and_no_outside_force(physics):
    sim = glide(3, physics)
    sim.external.lift_scale, sim.external.drag_scale, sim.external.force_body = [1, 1.2, 1], [1, 1, 0.5], (70, 0, 90)
    sim.step()
    force, along = sim.state.force_body - (70, 0, 90), np.array([50, 0, 4]) / np.hypot(50, 4)
    lift, drag = force @ np.cross([0, 1, 0], along), force @ along
    np.testing.assert_allclose([lift / lift[0], drag / drag[0]], [[1, 1.2, 1], [1, 1, 0.5]])


def test_control_scale_is_as_if_the_surface_had_moved_that_much_less():
    sim = simulation(count=2)
    sim.external.control_scale = [1, 0.5]
    overrides = np.zeros((2, len(sim.aircraft.parts)))
    overrides[:, part_index(sim, "aileron_left")] = 0.1, 0.2
    sim.reset(part_override=overrides, airspeed=50, trim=False)
    np.testing.assert_allclose(*sim.state.moment_body)


def test_inertia_scale_divides_the_angular_accelerations_alone():
    sim = simulation(count=2)
    sim.external.inertia_scale = [1, 2]
    sim.reset()
    usual, heavy = sim.linearise(0).B, sim.linearise(1).B
    np.testing.assert_allclose(heavy[:6], usual[:6] / [[1], [1], [1], [2], [2], [2]], atol=1e-6)
    sim.external.moment_body = (0, 1000, 0)
    sim.step()
    assert sim.state.rates_body[1, 1] == pytest.approx(sim.state.rates_body[0, 1] / 2, rel=0.02)
    with pytest.raises(hingeline.HingelineError, match="inertia_scale multiplies the aircraft's inertia"):
        sim.external.inertia_scale = 0


def test_a_reset_trims_each_aircraft_with_its_own_scales():
    sim, random = simulation(count=8), np.random.default_rng(0)
    for name in ("lift_scale", "drag_scale", "control_scale", "inertia_scale"):
        sim.external[name] = random.uniform(0.85, 1.15, 8)
    sim.reset(airspeed=42, turn_rate=0.08)
    rates = sim.state.rates_body.copy()
    sim.step(240)
    np.testing.assert_allclose(sim.state.rates_body, rates, atol=1e-4)
    np.testing.assert_allclose(sim.instruments.airspeed, 42, atol=0.01)


@pytest.mark.slow
def test_an_aircraft_of_tables_takes_the_same_scales():
    sim = simulation("wing", count=3)
    sim.external.control_scale, sim.external.lift_scale = [1, 0.5, 1], [1, 1, 1.2]
    overrides = np.zeros((3, len(sim.aircraft.parts)))
    overrides[:, part_index(sim, "elevon_left")] = 0.1, 0.2, 0.1
    sim.reset(part_override=overrides, airspeed=18, trim=False)
    np.testing.assert_allclose(sim.state.moment_body, sim.state.moment_body[[0, 0, 0]])
    np.testing.assert_allclose(sim.state.force_body[:, 2] / sim.state.force_body[0, 2], [1, 1, 1.2])
