import numpy as np
import pytest

import hingeline
from hingeline import HeightField, HingelineError, World
from tests.support.toys import G, brick, simulation


def floating(world, count=1, **state):
    """Bodies that no air can move, as probes of the wind."""
    world.gravity = 0
    sim = hingeline.Simulation(brick(), count=count, world=world)
    sim.reset(trim=False, **{"velocity_ned": (0, 0, 0)} | state)
    return sim


def winds(sim, samples, steps):
    return np.array([(sim.step(steps), sim.state.wind_ned.copy())[1] for _ in range(samples)])


def test_a_steady_wind_only_carries_the_flight_along():
    calm, windy = simulation(), simulation(world=World(wind_ned=(-7, 12, 0)))
    for sim in (calm, windy):
        sim.controls.roll = 0.1
        sim.step(600)
    np.testing.assert_allclose(windy.state.position_ned - calm.state.position_ned, [[-35, 60, 0]], atol=1e-6)
    assert windy.instruments.airspeed == pytest.approx(calm.instruments.airspeed)


def test_the_wind_has_half_its_strength_at_the_ground_and_each_aircraft_can_have_more():
    sim = floating(World(wind_ned=(10, 0, 0)), 4, altitude=[0, 75, 150, 900])
    sim.external.wind_ned[3] = 1, 2, 3
    np.testing.assert_allclose(winds(sim, 1, 1)[0], [[5, 0, 0], [7.5, 0, 0], [10, 0, 0], [11, 2, 3]])


def test_gusts_are_three_sines_and_half_as_strong_vertically():
    gusts = winds(floating(World(wind_ned=(10, 0, 0), gustiness=0.3)), 1257, 6)[:, 0] - (10, 0, 0)
    angles = np.outer((np.arange(1, 1258) * 6 - 1) / 120, [0.7, 1.7, 3.1])
    parts, miss, *_ = np.linalg.lstsq(np.hstack([np.sin(angles), np.cos(angles)]), gusts)
    assert miss.max() < 1e-12
    np.testing.assert_allclose(np.hypot(parts[:3], parts[3:]), 3 / 1.9 * np.outer([1, 0.6, 0.3], [1, 1, 0.5]), 1e-7)


def test_each_seed_and_each_aircraft_meets_its_own_gusts():
    def gusts(**options):
        sim.reset(**options)
        return winds(sim, 20, 60)

    sim = simulation(count=2, world=World(wind_ned=(10, 0, 0), gustiness=0.3))
    first, unseeded, other, again = gusts(seed=1), gusts(), gusts(seed=2), gusts(seed=1)
    np.testing.assert_array_equal(first, again)
    for differing in (first - other, first - unseeded, first[:, 0] - first[:, 1]):
        assert differing.std() > 0.5


@pytest.mark.parametrize("gap", [np.nan, -9999.0])
def test_a_height_field_with_masked_gaps_is_refused(gap):
    with pytest.raises(hingeline.HingelineError, match=r"masked.*filled"):
        hingeline.HeightField(np.ma.array([[0, gap], [0, 0]], mask=[[0, 1], [0, 0]]), 50)
    field = hingeline.HeightField(np.ma.zeros((2, 2)), 50)
    assert type(field.heights) is np.ndarray
    with pytest.raises(AttributeError):
        field.spacing = 10


@pytest.mark.parametrize(
    ("height_ft", "lengths_ft", "level_share"), [(3000, (1750, 1750), 1.0), (200, (725.8, 200), 1.537)]
)
def test_turbulence_has_drydens_variance_and_correlation(height_ft, lengths_ft, level_share):
    sim = floating(World(turbulence=2.0), 4000, altitude=height_ft * 0.3048, velocity_ned=(200, 0, 0))
    assert sim.state.wind_ned[:, 2].std() == pytest.approx(2, rel=0.05)
    sim.step(2400)
    first, second = winds(sim, 2, 60)
    assert first.std(axis=0) == pytest.approx([2 * level_share, 2 * level_share, 2], rel=0.05)
    level, vertical = 100 / (np.array(lengths_ft) * 0.3048)
    wanted = [np.exp(-level), np.exp(-level) * (1 - level / 2), np.exp(-vertical) * (1 - vertical / 2)]
    assert [np.corrcoef(first[:, k], second[:, k])[0, 1] for k in range(3)] == pytest.approx(wanted, abs=0.05)


def test_a_hot_day_needs_more_true_airspeed_for_the_same_angle_of_attack():
    hot = simulation(world=World(temperature_offset=30)).reset(altitude=1000, airspeed=45 * np.sqrt(311.65 / 281.65))
    assert hot.alpha == pytest.approx(simulation().reset(altitude=1000, airspeed=45).alpha, abs=1e-4)


def test_simulations_of_different_types_feel_one_world_change():
    world = World()
    sims = [simulation(world=world), simulation("jet", world=world), hingeline.Simulation(brick(), world=world)]
    sims[2].reset(velocity_ned=(0, 0, 0), trim=False)
    world.wind_ned, world.gravity = (0, 4, 0), 1.62
    for sim in sims:
        sim.step()
        assert sim.state.wind_ned.tolist() == [[0, 4, 0]]
    assert sims[2].instruments.climb[0] == pytest.approx(-1.62 / 120)


def test_a_height_field_is_read_bilinearly_in_place_and_carries_on_past_its_edge():
    heights = np.array([[0.0, 10, 20], [30, 80, 50]])
    world = World(terrain=HeightField(heights, spacing=100, origin=(1000, -100)))
    sim = floating(world, 4, altitude=500, north=[1000, 1050, 1100, 9999], east=[0, -50, 50, 9999])
    assert sim.instruments.height == pytest.approx([490, 470, 435, 450])
    heights += 5
    sim.step()
    assert sim.instruments.height[0] == pytest.approx(485)


@pytest.mark.parametrize("ground", ["field", "plane"])
def test_on_a_slope_it_parks_and_then_rolls_down_at_g_sin_less_friction(ground):
    terrain = HeightField([[50, 50], [250, 250]], spacing=2000, origin=(-1000, -1000)) if ground == "field" else None
    sim = simulation(world=World(terrain=terrain), physics=hingeline.PropPhysics())
    sim.external.ground_point_ned, sim.external.ground_normal_ned = (0, 0, -150), (-0.1, 0, -1)
    sim.reset(parked=True, heading=np.pi, ignition=0)
    sim.step(1200)
    assert sim.instruments.ground_speed[0] < 1e-4
    assert sim.instruments.altitude[0] == pytest.approx(151.27, abs=0.1)
    sim.controls.throttle = 1e-6
    sim.step(360)
    slope = np.arctan(0.1)
    assert sim.instruments.airspeed[0] == pytest.approx(3 * G * (np.sin(slope) - 0.02 * np.cos(slope)), rel=0.05)


def test_uneven_frames_take_the_same_steps():
    sim, even = simulation(), simulation()
    sim.controls.roll = even.controls.roll = 0.3
    assert sum(map(sim.advance, [0.001, 0.2, 0.0, 0.016, 0.033, 0.25])) == 60
    even.step(60)
    np.testing.assert_array_equal(sim.state.position_ned, even.state.position_ned)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: World(wind_ned=5), "three numbers"),
        (lambda: World(gravity=np.nan), "gravity must be a number"),
        (lambda: World(terrain=np.zeros((4, 4))), "HeightField"),
        (lambda: HeightField([1, 2], 10), "2-D array"),
        (lambda: HeightField(np.zeros((2, 2)), 0), "spacing"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(HingelineError, match=words):
        mistake()
