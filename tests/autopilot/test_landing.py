import math

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline import FlightPhase, Runway
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Wheel
from tests.support.circuits import blow, circuit, finish, fly_until_finished
from tests.support.layouts import V_TAIL_GLIDER
from tests.support.toys import builtin, scaled, simulation


def aircraft_named(name):
    if name == "tailwheel":
        main = Wheel(name="main", contact_m=(2.05, 1.2, -1.3), radius_m=0.2, mirrored=True, brakes=True)
        tail = Wheel(name="tail", contact_m=(7.0, 0, -0.35), radius_m=0.1, steer_deg=25)
        return assemble(replace(builtin("trainer").description, wheels=(main, tail)))
    masses = {"250 g": 0.25, "400 t": 4e5}
    return scaled(builtin("trainer"), masses[name]) if name in masses else builtin(name)


def assert_landed_well(autopilot, sim, furthest=1000):
    distance, off_centre, sink_rate = autopilot.touchdown
    assert (sink_rate < 1.8).all()  # 6 ft/s, which transports must take at their take-off weight (14 CFR 25.473)
    assert ((distance > 0) & (distance < furthest)).all()
    assert np.abs(off_centre).max() < 5
    assert (autopilot.phase == FlightPhase.STOPPED).all()
    assert sim.instruments.ground_speed.max() < 0.5


@pytest.mark.parametrize("windy", [False, True])
@pytest.mark.parametrize("name", ["trainer", "jet", "delta", "250 g", "400 t", "tailwheel"])
def test_a_whole_flight_stays_on_the_runway_and_does_no_damage(name, windy):
    sim = hingeline.Simulation(aircraft_named(name), count=4 if windy else 1)
    if windy:
        blow(sim)
    sim.reset(parked=True)
    autopilot = circuit(sim)
    for task in (lambda: None, autopilot.land):
        task()
        for _ in fly_until_finished(autopilot, sim):
            north, east, _ = sim.state.position_ned[sim.state.on_ground].T
            assert ((north > -45) & (north < 3355) & (np.abs(east) < 12)).all()
    assert_landed_well(autopilot, sim)
    assert (sim.state.health == 1).all()


@pytest.mark.parametrize("physics", ["jet", "classic", "arcade"])
def test_every_flight_model_lands(physics):
    sim = simulation(physics=physics)
    sim.reset(north=-3000, east=300, altitude=150)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    finish(autopilot, sim)
    assert_landed_well(autopilot, sim)


def test_it_comes_down_a_three_degree_path_crabbed_and_touches_with_its_nose_straight():
    sim = simulation(world=hingeline.World(wind_ned=(0, 5, 0), wind_ground_share=1))
    sim.reset(north=-3000, altitude=170)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    while sim.state.position_ned[0, 0] < -600:
        autopilot.fly(1)
    now = sim.instruments
    assert math.degrees(math.atan2(-now.climb[0], now.ground_speed[0])) == pytest.approx(3, abs=0.05)
    assert math.sin(now.heading[0]) == pytest.approx(-5 / now.airspeed[0], abs=0.005)
    assert sim.controls.flaps[0] > 0.5
    while not sim.state.on_ground[0]:
        sinking = -now.climb[0]
        autopilot.fly(1 / 30)
    assert abs(math.sin(now.heading[0])) < 0.4 * 5 / now.airspeed[0]
    autopilot.update(1 / 30)
    assert autopilot.touchdown.sink_rate[0] == pytest.approx(sinking)
    assert autopilot.touchdown.distance[0] == pytest.approx(sim.state.position_ned[0, 0] + 45)


def test_it_finds_a_runway_of_ones_own_from_anywhere():
    sim, random = simulation(count=24), np.random.default_rng(0)
    sim.external.ground_point_ned[:, 2] = -1500
    north, east = random.uniform(-3000, 3000, (2, 24))
    sim.reset(north=north, east=east, altitude=random.uniform(1560, 2400, 24), heading=random.uniform(0, 6.28, 24))
    autopilot = hingeline.Autopilot(sim)
    autopilot.land(Runway(north=500, east=-200, heading=math.pi / 2, length=800, width=20))
    finish(autopilot, sim)
    assert_landed_well(autopilot, sim)
    assert np.abs(sim.state.position_ned[:, 0] - 500).max() < 2
    assert sim.state.position_ned[:, 1].max() < 600


@pytest.mark.parametrize("has_airbrakes", [True, False])
def test_a_glider_spends_whatever_height_it_has_before_it_lands(has_airbrakes):
    """Heights 20 m apart include those that are too great for one approach and too small for another lap."""
    wing, tail = V_TAIL_GLIDER.surfaces
    wing = wing if has_airbrakes else replace(wing, controls=wing.controls[:1])
    sim = hingeline.Simulation(assemble(replace(V_TAIL_GLIDER, surfaces=(wing, tail))), count=32)
    random = np.random.default_rng(0)
    north, east = random.uniform(-1500, 1500, (2, 32))
    sim.reset(north=north, east=east, altitude=300 + 20 * np.arange(32), heading=random.uniform(0, 6.28, 32))
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    finish(autopilot, sim)
    assert_landed_well(autopilot, sim, furthest=400)


def test_it_goes_around_when_pushed_off_a_short_final():
    sim = simulation(count=2)
    sim.reset(north=-1500, altitude=90, airspeed=36)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    while sim.instruments.height[0] > 15:
        autopilot.fly(0.5)
    sim.state.position_ned[1, 1] += 80
    finish(autopilot, sim)
    assert autopilot.go_arounds.tolist() == [0, 1]
    assert_landed_well(autopilot, sim)


def test_it_climbs_over_a_ridge_on_its_way():
    east = np.arange(-100, 101) * 100.0
    ridge = np.tile(450 * np.exp(-(((east - 4500) / 700) ** 2)), (2, 1))
    sim = simulation(count=2, world=hingeline.World(terrain=hingeline.HeightField(ridge, 100, (0, -10_000))))
    sim.reset(east=[9000, 7000], altitude=150, heading=-math.pi / 2)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    for _ in fly_until_finished(autopilot, sim):
        assert (sim.instruments.height[sim.state.position_ned[:, 1] > 2000] > 30).all()
    assert_landed_well(autopilot, sim)


def test_the_jet_lands_into_a_southerly_wind_within_six_minutes():
    """Its pattern for the runway's other end lies toward the mountains."""
    sim = simulation("jet", count=2, world=hingeline.World(terrain=hingeline.landscape(), wind_ned=(5, 0, 0)))
    sim.reset(parked=True, mask=[1])
    autopilot = hingeline.Autopilot(sim)
    autopilot.fly(60)
    autopilot.land(Runway(north=3355, heading=math.pi))
    for _ in fly_until_finished(autopilot, sim, seconds=360):
        pass
    assert not autopilot.go_arounds.any()
    assert_landed_well(autopilot, sim)


def test_engaged_just_after_lift_off_it_climbs_straight_ahead_before_it_turns():
    sim = simulation()
    sim.reset(north=600, altitude=6, airspeed=33, throttle=1)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    while sim.instruments.height[0] < 30:
        autopilot.fly(0.5)
        assert abs(sim.instruments.bank[0]) < math.radians(3)
        assert sim.state.time[0] < 20
    finish(autopilot, sim)
    assert_landed_well(autopilot, sim)
