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


def test_the_airspeed_that_it_was_reset_to_is_the_one_that_it_holds():
    sim = simulation()
    sim.reset(altitude=3000, airspeed=50)
    hingeline.Autopilot(sim, airspeed=50).fly(60)
    assert sim.instruments.airspeed[0] == pytest.approx(50, abs=0.05)


def test_each_form_of_speed_is_kept_through_a_climb():
    sim = simulation("jet", count=4)
    sim.reset(altitude=3000, airspeed=200)
    autopilot = hingeline.Autopilot(sim, altitude=7000)
    autopilot.hold(7000, airspeed=210, mask=[0])
    autopilot.hold(7000, indicated_airspeed=170, mask=[1])
    autopilot.hold(7000, mach=0.7, mask=[2])
    autopilot.fly(240)
    now = sim.instruments
    np.testing.assert_allclose(now.altitude, 7000, atol=1)
    flown = now.airspeed[0], now.indicated_airspeed[1], now.mach[2], now.airspeed[3]
    assert flown == pytest.approx((210, 170, 0.7, 200), rel=1e-3)
    for name in ("airspeed", "indicated_airspeed", "mach"):
        np.testing.assert_allclose(getattr(autopilot.targets, name), getattr(now, name), rtol=1e-3)


def test_a_speed_written_into_any_live_array_takes_over_from_the_others():
    sim = simulation(count=4)
    autopilot = hingeline.Autopilot(sim, altitude=1200, indicated_airspeed=42)
    true, indicated, mach = (getattr(autopilot.targets, name) for name in ("airspeed", "indicated_airspeed", "mach"))
    true[0] = 48
    assert autopilot.targets.mach[0] == pytest.approx(48 / 336.43, rel=1e-4)  # the standard sound speed at 1 km
    true[1], mach[2] = np.nan, 0.14
    true[3], indicated[3] = 47, np.nan
    sim.controls.throttle[1] = 0.7
    autopilot.fly(150)
    assert (true[0], mach[2], true[3]) == (48, 0.14, 47)
    assert np.isnan([true[1], indicated[1], mach[1]]).all()
    assert sim.controls.throttle[1] == 0.7
    np.testing.assert_allclose(sim.instruments.indicated_airspeed[[0, 2, 3]], indicated[[0, 2, 3]], rtol=2e-3)


def test_a_speed_that_is_left_out_does_not_become_a_stall_higher_up():
    sim = simulation("jet")
    sim.reset(altitude=100, airspeed=1.5 * sim.stall_speed)
    hingeline.Autopilot(sim, altitude=9000).fly(900)
    assert sim.instruments.altitude[0] == pytest.approx(9000, abs=2)
    assert sim.instruments.indicated_airspeed[0] > 1.39 * sim.stall_speed
