"""The pure step is the simulation's, and its slopes are those of central differences."""

import math

import numpy as np
import pytest

import hingeline
from hingeline.aircraft.file import builtin_names
from hingeline.hooks import Vec3, add_force
from tests.support import airframes as made
from tests.support.gradients import assert_slopes, central_differences, scatter
from tests.support.imports import edit, imported

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")]


def joined(model):
    size = len(model.state_names)
    return lambda both: model.step(both[..., :size], both[..., size:])


@pytest.mark.parametrize("name", builtin_names())
def test_at_1000_random_states(name):
    sim = hingeline.Simulation(hingeline.load(name), count=1000)
    scatter(sim)
    model = sim.differentiable()
    x, u = model.x, model.u
    jacobian = np.concatenate(model.jacobians(x, u), axis=2)
    assert_slopes(jacobian, joined(model), np.hstack([x, u]), most_at_kinks=0.1)
    for _ in range(5):
        x = model.step(x, u)
        sim.step()
    np.testing.assert_allclose(x, model.x, rtol=1e-9, atol=1e-7)

    sim.reset(parked=True)
    sim.state.velocity_ned[1], sim.state.position_ned[1, 2] = 0.0, -500.0
    assert all(np.isfinite(slopes).all() for slopes in model.jacobians(model.x, model.u))


@pytest.fixture(scope="module")
def trainer():
    sim = hingeline.Simulation(hingeline.load("trainer"), physics=hingeline.PropPhysics(stick_rate=0, throttle_rate=0))
    parameters = ["mass_scale", "centre_of_mass_shift_body", "wind_ned", "spool_time"]
    return sim, sim.differentiable(controls=["pitch", "roll", "yaw", "throttle"], parameters=parameters, ground=False)


def test_at_a_trim_with_surfaces_at_zero_the_slopes_are_those_of_central_differences(trainer):
    sim, model = trainer
    sim.reset()
    sim.controls.roll_trim = sim.controls.yaw_trim = sim.state.part_values = 0.0
    sim.controls.trim = 0.0
    x, u = model.x, model.u
    found, expected = np.concatenate(model.jacobians(x, u), 2), central_differences(joined(model), np.hstack([x, u]))
    rigid_body = [
        n for n, name in enumerate(model.state_names) if name.startswith(("velocity", "rates", "spool", "rpm"))
    ]
    free = [n for n, name in enumerate((*model.state_names, *model.control_names)) if not name.startswith(("health", "part_values[flap"))]  # fmt: skip  # noqa: E501
    np.testing.assert_allclose(found[0][np.ix_(rigid_body, free)], expected[0][np.ix_(rigid_body, free)], 1e-5, 1e-5)
    assert found[0, model.state_names.index("rates_body[0]"), len(model.state_names) + 1] > 0.01


def test_the_slopes_by_mass_balance_wind_and_a_parameter(trainer):
    sim, model = trainer
    sim.reset(turn_rate=0.1)
    sim.controls.throttle = 0.3
    x, u, p = model.x, model.u, model.p
    assert model.parameter_names[:2] == ("mass_scale", "centre_of_mass_shift_body[0]")
    assert_slopes(model.parameter_jacobian(x, u), lambda p: model.step(x, u, p), p)

    other = hingeline.Simulation(
        sim.aircraft, physics=hingeline.PropPhysics(stick_rate=0, throttle_rate=0, spool_time=2)
    )
    other.restore(sim.snapshot())
    other.external.mass_scale, other.external.wind_ned = 0.8, (1, 2, 3)
    other.step()
    stepped = model.step(x, u, [0.8, 0, 0, 0, 1, 2, 3, 2])
    np.testing.assert_allclose(stepped[0, 3:6], other.state.velocity_ned[0], atol=1e-11)
    assert stepped[0, model.state_names.index("spool[engine]")] == pytest.approx(other.state.spool[0, 0], abs=1e-12)


def test_a_reverse_pass_is_the_jacobians_transpose_for_any_shape_of_batch(trainer):
    sim, model = trainer
    sim.reset(airspeed=35)
    random = np.random.default_rng(1)
    x, u = model.x * random.uniform(0.99, 1.01, (3, 7, len(model.state_names))), model.u[0]
    gradient, slopes = random.normal(size=x.shape), (*model.jacobians(x, u), model.parameter_jacobian(x, u))
    for found, jacobian in zip(model.vjp(gradient, x, u), slopes, strict=True):
        np.testing.assert_allclose(found, np.einsum("...i,...ij->...j", gradient, jacobian), 1e-9, 1e-9)
    assert model.step(x[0, 0], u).shape == x[0, 0].shape


def test_bad_input(trainer):
    sim, model = trainer
    with pytest.raises(hingeline.HingelineError, match="u needs 4 numbers"):
        model.step(model.x, [0, 0])
    with pytest.raises(hingeline.HingelineError, match="must broadcast"):
        model.step(np.tile(model.x, (2, 1)), np.zeros((3, 4)))
    with pytest.raises(hingeline.HingelineError, match="Did you mean 'mass_scale'"):
        sim.differentiable(parameters=["mass_scal"])
    with pytest.raises(hingeline.HingelineError, match="on tables has coefficients"):
        sim.differentiable(parameters=["Cm_q"])
    sim.world.gravity = 5.0
    with pytest.raises(hingeline.HingelineError, match="world has changed"):
        model.step(model.x, model.u)
    sim.world.gravity = hingeline.World().gravity


class Winch(hingeline.PropPhysics):
    gains: tuple[float, ...] = (0.0, 300.0, 500.0)
    axes = ("pull",)
    states = {"wound": 0.1}  # noqa: RUF012

    def on_aero_step(self, craft, dt):
        craft.state.wound += craft.controls.pull * dt
        if craft.state.wound > 0.0:
            pull = self.gains[1] * math.sqrt(craft.state.wound) + np.interp(craft.air.speed, [0, 40, 90], self.gains)
            add_force(craft, Vec3(pull, 0.0, 0.0), Vec3(1.0, 0.0, 0.5))


def test_a_variant_over_terrain_in_turbulence():
    hills = hingeline.HeightField(np.random.default_rng(0).uniform(0, 30, (9, 9)), 100.0, (-400, -400), repeats=True)
    world = hingeline.World(terrain=hills, wind_ned=(3, 4, 0), turbulence=1.0)
    sim = hingeline.Simulation(hingeline.load("trainer"), 24, Winch(), world=world)
    sim.reset(altitude=60, north=np.arange(24) * 37.0 + 5, east=11, wound=np.linspace(-1, 1, 24), health=0.9)
    sim.step(30)
    model = sim.differentiable(parameters=["gains"], ground=False)
    x, u = model.x, model.u
    smooth = [n for n, name in enumerate(model.state_names) if name != "noise_counter"]

    def step(some):
        whole = np.array(np.broadcast_to(x, (*some.shape[:-1], x.shape[1])))
        whole[..., smooth] = some
        return model.step(whole, u)[..., smooth]

    assert_slopes(model.jacobians(x, u)[0][:, smooth][:, :, smooth], step, x[:, smooth], most_at_kinks=0.15)
    stepped = model.step(x, u, gains := (50.0, 200.0, 900.0))
    other = hingeline.Simulation(sim.aircraft, 24, Winch(gains=gains), world=world)
    other.restore(sim.snapshot())
    other.step()
    np.testing.assert_allclose(stepped[:, 3:6], other.state.velocity_ned, rtol=0, atol=1e-10)
    stepped = model.step(x, u)
    sim.step()
    np.testing.assert_allclose(stepped, model.x, rtol=1e-10, atol=1e-9)


def assert_exact(sim, **options):
    """The slopes and the step, at random states in the air."""
    scatter(sim)
    sim.state.position_ned[:, 2] -= 4.0
    model = sim.differentiable(ground=False, **options)
    x, u, p = model.x, model.u, model.p
    assert_slopes(np.concatenate(model.jacobians(x, u), axis=2), joined(model), np.hstack([x, u]), most_at_kinks=0.1)
    assert_slopes(model.parameter_jacobian(x, u), lambda p: model.step(x, u, p), p)
    stepped = model.step(x, u)
    sim.step()
    np.testing.assert_allclose(stepped, model.x, rtol=1e-9, atol=1e-9)
    return model


def test_tables_that_are_sampled_from_panels():
    sim = hingeline.Simulation(hingeline.load("trainer"), 100, "tables")
    model = assert_exact(sim, parameters=["Cm_q", "Cm_0(alpha)"])
    by_coefficient = model.parameter_jacobian(model.x, model.u)[:, model.state_names.index("rates_body[1]")]
    assert by_coefficient[:, 0].all() and by_coefficient[:, 1:].any(axis=0).sum() > 10


def test_an_imported_mesh_with_a_battery_and_servos_that_lag(tmp_path):
    path = imported(tmp_path, made.monoplane(), span=2, mass=2)
    edit(path, r"^power_kw = .*", "kv_rpm_v = 700")
    edit(path, r"^\[record\]", "[battery]\ncells = 4\ncapacity_ah = 5\n[servo]\nlag_s = 0.03\ndelay_s = 0.02\n[record]")
    model = assert_exact(hingeline.Simulation(hingeline.load(path), 100), parameters=["thrust_scale"])
    assert {"charge", "servo_commands[0]"} <= set(model.state_names) and "launch_remaining" not in model.state_names
