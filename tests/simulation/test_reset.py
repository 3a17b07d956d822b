import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from tests.support.toys import builtin, simulation

pytestmark = pytest.mark.filterwarnings("error::hingeline.TrimWarning")


def without(kind, name="trainer"):
    description = builtin(name).description
    surfaces = [replace(s, controls=tuple(c for c in s.controls if c.kind != kind)) for s in description.surfaces]
    return assemble(replace(description, surfaces=tuple(surfaces)))


def assert_steady(sim):
    velocity, attitude = sim.state.velocity_ned.copy(), sim.state.attitude.copy()
    sim.step(600)
    np.testing.assert_allclose(sim.state.velocity_ned, velocity, atol=1e-3)
    np.testing.assert_allclose(sim.state.attitude, attitude, atol=1e-4)


@pytest.mark.parametrize("kind", ["rudder", "aileron"])
def test_with_one_lateral_control_missing_it_trims_with_a_trace_of_sideslip_and_bank(kind):
    sim = hingeline.Simulation(without(kind))
    found = sim.reset(airspeed=45)
    assert 0 < abs(found.beta[0]) < np.radians(4)
    assert abs(sim.instruments.bank[0]) < np.radians(4)
    assert_steady(sim)


def test_it_trims_round_a_jammed_rudder():
    sim = simulation()
    sim.command("rudder", 0.05)
    sim.reset(airspeed=45, part_override=sim.controls.part_override.copy())
    assert abs(sim.instruments.beta[0]) > 0.01
    assert_steady(sim)


def test_a_speed_may_be_true_indicated_or_a_mach_number():
    sim = simulation("jet", count=2, world=hingeline.World(temperature_offset=15))
    for name, values in {"airspeed": [180, 330], "indicated_airspeed": [130, 230], "mach": [0.6, 1.1]}.items():
        found = sim.reset(altitude=9000, **{name: values})
        assert getattr(sim.instruments, name) == pytest.approx(values, rel=1e-9)
        assert found.airspeed == pytest.approx(sim.instruments.airspeed)


def test_with_no_speed_given_it_starts_at_one_that_it_can_fly_there():
    jet = simulation("jet", count=3)
    jet.reset(altitude=[100, 11_000, 14_000])
    assert jet.instruments.mach.max() < 0.9
    trainer = simulation(count=3)
    trainer.external.mass_scale = [1, 1, 1.1]
    trainer.reset(altitude=[4500, 500, 500], flaps=[0, 1, 0], climb=[0, 0, 2.5])
    assert not trainer.state.trim_failed.any()


def test_an_airliner_starts_its_cruise_below_the_drag_rise(shared):
    sim = hingeline.Simulation(hingeline.load(next((shared / "models").glob("**/*319*.glb"))))
    sim.reset(altitude=11_000)
    assert 0.6 < sim.instruments.mach[0] < 0.85


@pytest.mark.parametrize(
    "given", [{"rates_body": (0.01, 0, 0)}, {"bank": 0.5}, {"pitch": -0.2, "heading": 1.0}, {"attitude": (0, 1, 0, 0)}]
)
def test_a_given_rate_or_attitude_is_laid_over_the_trim(given):
    level, sim = simulation(), simulation()
    level.reset(airspeed=50)
    sim.reset(airspeed=50, **given)
    for name, value in given.items():
        found = getattr(sim.state if name in vars(sim.state) else sim.instruments, name)
        np.testing.assert_allclose(found[0], value, atol=1e-12)
    for name in ("airspeed", "alpha", "throttle", "load_factor"):
        assert getattr(sim.instruments, name) == pytest.approx(getattr(level.instruments, name), rel=1e-3)


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_a_given_velocity_is_flown_steadily_in_any_wind(name):
    sim = simulation(name, count=2, world=hingeline.World(wind_ned=(4, -6, 0)))
    velocity = 1.7 * sim.stall_speed * np.array([(0, 1, 0), (-0.6, -0.8, 0)])
    sim.reset(velocity_ned=velocity)
    np.testing.assert_array_equal(sim.state.velocity_ned, velocity)
    assert_steady(sim)


def test_a_velocity_that_climbs_is_trimmed_as_that_climb():
    by_climb, by_velocity = simulation(), simulation()
    by_climb.reset(airspeed=np.hypot(40, 2), climb=2)
    by_velocity.reset(velocity_ned=by_climb.state.velocity_ned)
    np.testing.assert_allclose(by_velocity.state.attitude, by_climb.state.attitude, atol=1e-7)
    assert by_velocity.controls.throttle == pytest.approx(by_climb.controls.throttle)


def test_the_bare_state_has_nothing_that_was_not_given():
    sim = simulation()
    assert sim.reset(airspeed=50, rates_body=(0.01, 0, 0), trim=False) is None
    assert (sim.controls.throttle, sim.controls.trim, sim.instruments.alpha, sim.instruments.pitch) == (0, 0, 0, 0)


STARTS = (
    {"airspeed": 45, "flaps": 0.5, "heading": 2, "turn_rate": 0.1},
    {"parked": True},
    {"throttle": 0, "ignition": 0, "health": 0.5},
    {"altitude": 4500},  # too high for the cruising speed
    {"trim": False, "bank": 1, "active": False},
    {},
)


def state_after(sim, start):
    sim.reset(seed=1, **start)
    return sim.snapshot().data.tobytes()


def test_a_reset_does_not_depend_on_those_before_it():
    used = simulation()
    first = used.reset(airspeed=40)
    kept = copy.deepcopy(first)
    for start, offset in zip(STARTS * 2, (0, 0, 0, 0, 20, 20, 20, 20, -5, -5, -5, 0), strict=True):
        used.world.temperature_offset = offset
        assert state_after(used, start) == state_after(simulation(world=used.world), start)
    np.testing.assert_equal(vars(first), vars(kept))


def test_threads_may_reset_copies_of_a_simulation_at_once():
    sim = simulation()
    expected = [state_after(sim, start) for start in STARTS]

    def states(own):
        return [state_after(own, start) for start in STARTS * 10]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(states, [copy.copy(sim) for _ in range(4)])) == [expected * 10] * 4


def test_each_of_many_conditions_is_trimmed_as_it_is_alone():
    random, many, alone = np.random.default_rng(0), simulation(count=200), simulation()
    start = {
        "airspeed": random.choice(np.linspace(40, 50, 30), 200),
        "altitude": random.choice([500, 1500], 200),
        "flaps": random.choice([0, 0.2], 200),
        "heading": random.uniform(0, 6, 200),
    }
    many.reset(**start)
    for index in range(0, 200, 7):
        alone.reset(**{name: values[index] for name, values in start.items()})
        for name in ("attitude", "velocity_ned", "part_values", "spool"):
            np.testing.assert_array_equal(many.state[name][index], alone.state[name][0])
