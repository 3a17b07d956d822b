import math

import numpy as np
import pytest

import hingeline
from tests.support.circuits import finish, fly_until_finished
from tests.support.toys import G, simulation


@pytest.mark.parametrize("physics", ["prop", "jet", "classic", "arcade", "kinematic"])
def test_it_tracks_the_legs_in_a_wind_and_cuts_the_corner_without_overshooting(physics):
    sim = simulation(physics=physics, world=hingeline.World(wind_ned=(3, 8, 0)))
    autopilot = hingeline.Autopilot(sim)
    autopilot.follow([(5000, 0, 1000), (5000, 6000, 1100)])
    path = [(*sim.state.position_ned[0], autopilot.next_waypoint[0]) for _ in fly_until_finished(autopilot, sim)]
    north, east, down, following = np.array(path).T
    assert np.abs(east[(north > 2500) & (following == 0)]).max() < 3
    assert np.abs(north[east > 3500] - 5000).max() < 3
    assert north.max() < 5020
    # A quarter turn at 25° of bank passes (√2 − 1) radii inside the corner.
    radius = sim.instruments.airspeed[0] ** 2 / (G * math.tan(math.radians(25)))
    assert np.hypot(north - 5000, east).min() < 2 * (math.sqrt(2) - 1) * radius
    assert (following[-1], -down[-1]) == pytest.approx((2, 1100), abs=1)


def test_each_aircraft_has_its_own_route_and_speeds_and_the_rest_carry_on():
    sim = simulation(count=3)
    autopilot = hingeline.Autopilot(sim)
    autopilot.follow([[(4000, 500, 950, 40)], [(4000, -500, 1050, 44)]], mask=[0, 2])
    autopilot.fly(75)
    np.testing.assert_allclose(sim.instruments.altitude, [950, 1000, 1050], atol=2)
    np.testing.assert_allclose(sim.instruments.airspeed[[0, 2]], [40, 44], atol=0.5)
    north, east, _ = sim.state.position_ned.T
    np.testing.assert_allclose(east, north * [0.125, 0, -0.125], atol=5)
    autopilot.fly(30)
    assert autopilot.finished.tolist() == [True, False, True]


def test_no_point_is_circled_however_near_or_repeated():
    sim = simulation(count=64)
    points = np.random.default_rng(0).normal(size=(64, 4, 3)) * [150, 150, 5] + [0, 0, 1000]
    points[::2, 2] = points[::2, 1]
    points[0] = 0, 0, 1000
    autopilot = hingeline.Autopilot(sim)
    autopilot.follow(points)
    finish(autopilot, sim)
    assert sim.state.time[0] < 4 * 75  # a whole turn takes 70 s
