import math

import numpy as np
import pytest

import hingeline
from tests.support.circuits import finish
from tests.support.toys import simulation


def ridge_world(height):
    """A ridge that runs east and west, 6 km to the north."""
    north = np.arange(-100, 201) * 100.0
    heights = np.tile(height * np.exp(-(((north - 6000) / 800) ** 2)), (2, 1)).T
    return hingeline.World(terrain=hingeline.HeightField(heights, 100, (-10_000, 0)))


def lowest_height(autopilot, sim, seconds):
    lowest = math.inf
    for _ in range(seconds):
        autopilot.fly(1)
        lowest = min(lowest, sim.instruments.height.min())
    assert not sim.state.crashed.any()
    return lowest


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_a_take_off_that_is_left_alone_keeps_clear_of_the_mountains(name):
    sim = simulation(name, count=4, world=hingeline.World(terrain=hingeline.landscape()))
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, heading=np.arange(4) * math.pi / 2)
    autopilot.fly(90)
    assert lowest_height(autopilot, sim, 900) > 50


def test_a_hold_climbs_over_a_ridge_and_returns_to_its_altitude():
    sim = simulation(world=ridge_world(300))
    sim.reset(altitude=200)
    autopilot = hingeline.Autopilot(sim)
    assert lowest_height(autopilot, sim, 300) > 50
    north, east, down = sim.state.position_ned[0]
    assert north > 10_000
    assert (east, -down) == pytest.approx((0, 200), abs=2)


def test_a_hold_turns_away_from_a_ridge_that_it_cannot_outclimb():
    sim = simulation(world=ridge_world(3000))
    sim.reset(altitude=200)
    autopilot = hingeline.Autopilot(sim)
    assert lowest_height(autopilot, sim, 300) > 50
    assert sim.state.position_ned[0, 0] < 5500


def test_a_route_climbs_over_a_ridge_between_its_waypoints():
    sim = simulation(world=ridge_world(300))
    sim.reset(altitude=200)
    autopilot = hingeline.Autopilot(sim)
    autopilot.follow([(3000, 500, 200), (11_000, 0, 200)])
    assert lowest_height(autopilot, sim, 200) > 50
    finish(autopilot, sim)


def test_level_ground_is_flown_as_low_as_is_asked():
    sim = simulation(world=ridge_world(300))
    sim.reset(altitude=50, heading=math.pi)
    hingeline.Autopilot(sim, altitude=10).fly(90)
    assert sim.instruments.altitude[0] == pytest.approx(10, abs=0.5)
