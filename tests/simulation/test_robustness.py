from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.ground import Skid
from hingeline.aircraft.servo import Servo
from hingeline.simulation.core import core_of
from tests.support.coefficients import undrawn
from tests.support.descriptions import descriptions
from tests.support.engines import hybrid
from tests.support.toys import builtin, scaled, simulation
from tests.support.trainers import MAIN_WHEELS, TAIL_CASTOR, trainer

pytestmark = pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")
BRAKES = ("brake", "brake_left", "brake_right")
SIZES = {"250 g": 0.25, "400 t": 400_000}


def aircraft_named(name):
    slow = Servo(lag_s=0.04, delay_s=0.15)
    if name == "castor":
        return trainer(wheels=(MAIN_WHEELS, TAIL_CASTOR), servo=slow)
    if name == "skids":
        skids = tuple(Skid(name=f"{aft}", contact_m=(aft / 10, 0.1, -0.15), mirrored=True) for aft in range(1, 9))
        return trainer(3, wheels=(), skids=skids, servo=slow)
    if name == "derivatives":
        return undrawn()
    if name == "hybrid":
        return hybrid()
    if name == "quadplane":
        return hingeline.load(Path(__file__).parents[2] / "examples/quadplane.toml")
    if name == "tailwheel":
        return trainer(wheels=(MAIN_WHEELS, replace(TAIL_CASTOR, castors=False, steer_deg=25)))
    return scaled(builtin("trainer"), SIZES[name]) if name in SIZES else builtin(name)


def throw_at_the_ground(sim, random, which):
    count, airframe = len(which), core_of(sim).airframe
    direction = random.normal(size=(count, 3))
    speed = random.uniform(0, 1.2 * airframe.top_speed, (count, 1))
    gentle = random.random((count, 1)) < 0.5
    velocity = np.where(gentle, direction * [0.1, 0.03, 0.03] + [0.6, 0, 0.02], direction / 2.5) * speed
    attitude = np.where(gentle, [1, 0, 0, 0] + 0.05 * random.normal(size=(count, 4)), random.normal(size=(count, 4)))
    altitude = np.minimum(3 + airframe.span * np.where(gentle[:, 0], 0.5, random.choice([1, 10, 300], count)), 8000)
    rates = random.normal(size=(count, 3)) * np.where(gentle, 0.05, 1)
    sim.reset(
        mask=which,
        altitude=altitude,
        velocity_ned=velocity.clip(-330, 330),
        attitude=attitude,
        rates_body=rates,
        trim=False,
    )


def crashes_under_random_controls(name, physics, dtype, count=2000):
    """Flies each aircraft for 64 s."""
    random = np.random.default_rng(7)
    terrain = hingeline.HeightField(random.uniform(0, 2, (64, 64)), 200, (-6400, -6400))
    world = hingeline.World(wind_ned=(4, 3, 0), gustiness=0.3, turbulence=1.0, terrain=terrain)
    sim = hingeline.Simulation(aircraft_named(name), count=count, physics=physics, world=world, dtype=dtype)
    throw_at_the_ground(sim, random, np.arange(sim.count))
    crashes = 0
    for _ in range(64):
        for control in ("pitch", "roll", "yaw", "throttle", "flaps", "airbrake", "gear", "trim", *BRAKES):
            setattr(sim.controls, control, random.uniform(-1.5, 1.5, sim.count))
        sim.step(120)
        assert all(np.isfinite(array).all() for array in vars(sim.state).values()), (name, physics)
        assert not sim.state.guard_trips.any(), (name, physics)
        wrecks = np.flatnonzero(sim.state.crashed)
        crashes += len(wrecks)
        throw_at_the_ground(sim, random, wrecks)
    return crashes


@pytest.mark.slow
def test_a_million_seconds_of_random_controls_and_crashes_give_no_nan_and_no_trip_of_the_guard():
    cases = [("trainer", physics) for physics in ("prop", "classic", "arcade")]
    cases += [(name, None) for name in ("tailwheel", "jet", "delta", *SIZES)]
    crashes = [crashes_under_random_controls(*case, "float64") for case in cases]
    assert min(crashes) > 1000
    assert sum(crashes) > 100_000


@pytest.mark.slow
def test_nor_do_they_on_tables():
    cases = [("trainer", "float64"), ("wing", "float64"), ("jet", "float32"), ("derivatives", "float32")]
    assert min(crashes_under_random_controls(name, "tables", dtype, count=400) for name, dtype in cases) > 200


@pytest.mark.slow
def test_nor_do_a_third_as_many_in_float32():
    crashes = [crashes_under_random_controls(name, None, "float32") for name in ("jet", *SIZES)]
    assert min(crashes) > 1000
    assert sum(crashes) > 100_000 / 3


@pytest.mark.slow
@pytest.mark.parametrize(("name", "dtype"), [("castor", "float64"), ("skids", "float32")])
def test_nor_do_slow_servos_castors_and_skids(name, dtype):
    assert crashes_under_random_controls(name, None, dtype) > 1000


@pytest.mark.slow
def test_nor_does_a_launch_with_any_scales_and_anything_written_to_its_state():
    sim, random = hingeline.Simulation(aircraft_named("skids"), count=64, dtype="float32"), np.random.default_rng(3)
    sim.reset(parked=True)
    for name in ("lift_scale", "drag_scale", "control_scale", "inertia_scale"):
        sim.external[name] = random.uniform(0.5, 2, sim.count)
    sim.controls.throttle = 1
    sim.state.launch_remaining[:4] = np.nan, -1, 5, 0.5
    sim.state.servo_commands[4:7] = np.array([[np.nan], [np.inf], [1e30]])
    sim.step(1200)
    assert not sim.state.guard_trips.any()
    assert not (sim.state.launch_remaining > 0).any()
    assert np.abs(sim.state.part_values[:, :2]).max() < 0.2  # the ailerons are not stuck at a stop


@pytest.mark.parametrize(("name", "dtype"), [("hybrid", "float64"), ("quadplane", "float32")])
def test_nor_do_engines_of_every_kind_as_they_stop_start_tilt_and_run_dry(name, dtype):
    random, sim = np.random.default_rng(7), hingeline.Simulation(aircraft_named(name), count=200, dtype=dtype)
    throw_at_the_ground(sim, random, np.arange(sim.count))
    for _ in range(60):
        sim.controls.ignition, sim.controls.engine_throttle, sim.controls.engine_tilt = random.uniform(
            -0.2, 2, (3, *sim.state.rpm.shape)
        )
        sim.state.fuel, sim.state.charge = random.choice([-1, 0, 1e-4, 0.5, 9], (2, sim.count))
        sim.step(60)
        assert all(np.isfinite(array).all() for array in vars(sim.state).values())
        assert not sim.state.guard_trips.any()
        assert (sim.state.rpm >= 0).all()
        throw_at_the_ground(sim, random, np.flatnonzero(sim.state.crashed))


@pytest.mark.parametrize("name", ["250 g", "tailwheel", "jet", "delta", "400 t"])
def test_it_parks_in_a_breeze_without_jitter_or_creep(name):
    sim = hingeline.Simulation(aircraft_named(name))
    sim.world.wind_ned = (0, 0.15 * core_of(sim).airframe.stall_speed, 0)
    sim.reset(parked=True)
    sim.step(120 * 30)
    settled = sim.state.position_ned.copy()
    sim.step(120 * 600)
    assert np.abs(sim.state.position_ned - settled).max() < 1e-4
    assert np.abs([sim.state.velocity_ned, sim.state.rates_body]).max() < 1e-6
    assert sim.state.health[0] == 1


@pytest.mark.parametrize("name", ["250 g", "tailwheel", "400 t"])
def test_it_takes_off_and_holds_a_course(name):
    sim = hingeline.Simulation(aircraft_named(name))
    sim.reset(parked=True)
    hingeline.Autopilot(sim, altitude=200, heading=1.0).fly(320)
    now = sim.instruments
    assert (now.altitude[0], now.heading[0], sim.state.health[0]) == pytest.approx((200, 1, 1), rel=0.01)


@settings(max_examples=15)
@given(descriptions())
def test_any_plausible_aircraft_stays_finite_under_full_controls(description):
    sim = hingeline.Simulation(assemble(description), count=8)
    sim.controls.pitch, sim.controls.roll, sim.controls.yaw = np.array(list(np.ndindex(2, 2, 2))).T * 2.0 - 1
    sim.step(1200)
    assert not sim.state.guard_trips.any()


def test_a_gentle_belly_landing_scrapes_to_a_stop_damaged_but_whole():
    sim = simulation("jet")
    sim.reset(altitude=1.2, velocity_ned=(55, 0, 0.5), gear=0, trim=False)
    sim.controls.ignition = 0
    sim.step(120 * 25)
    assert sim.instruments.ground_speed[0] < 0.01
    assert 0 < sim.state.health[0] < 0.9
