import numpy as np
import pytest

import hingeline
from tests.support.toys import simulation


def test_it_takes_off_along_the_runway_then_holds_each_aircrafts_own_targets():
    sim = simulation(count=3)
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, altitude=[100, 200, 300], heading=[0.5, np.pi / 2, 5.0], airspeed=[40, 45, 50])
    autopilot.fly(25)
    assert np.abs(sim.state.position_ned[:, 1]).max() < 10
    autopilot.fly(150)
    now = sim.instruments
    np.testing.assert_allclose(now.altitude, [100, 200, 300], atol=1)
    np.testing.assert_allclose(now.heading, [0.5, np.pi / 2, 5.0], atol=0.01)
    np.testing.assert_allclose(now.indicated_airspeed, [40, 45, 50], atol=0.5)
    assert (sim.state.health == 1).all()


def test_it_engages_in_flight_without_a_jolt():
    sim = simulation()
    hingeline.Autopilot(sim).fly(5)
    assert np.abs(sim.state.rates_body).max() < 1e-3
    assert abs(sim.instruments.altitude[0] - 1000) < 0.1


def test_it_gives_up_height_and_not_speed_when_the_engine_stops():
    sim = simulation()
    autopilot = hingeline.Autopilot(sim)
    sim.controls.ignition = 0
    for _ in range(60):
        autopilot.fly(1)
        assert sim.instruments.indicated_airspeed[0] > 33
    assert sim.instruments.climb[0] < -2


@pytest.mark.parametrize("physics", ["kinematic", "arcade", "classic", "prop", "jet"])
def test_it_flies_every_flight_model_from_the_runway(physics):
    sim = simulation(physics=physics)
    sim.reset(parked=True)
    hingeline.Autopilot(sim, heading=2.0).fly(180)
    assert (sim.instruments.altitude[0], sim.instruments.heading[0]) == pytest.approx((301, 2), rel=0.01)


def test_it_keeps_to_the_runway_in_a_crosswind():
    sim = simulation(world=hingeline.World(wind_ned=(0, 7, 0), wind_ground_share=1))
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim)
    while sim.instruments.on_ground[0]:
        assert abs(sim.state.position_ned[0, 1]) < 12
        assert sim.state.time[0] < 60
        autopilot.fly(0.5)
    assert sim.state.position_ned[0, 0] > 200
