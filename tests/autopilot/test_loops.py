import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hingeline
from hingeline.autopilot.loops import stick_for_command
from hingeline.dynamics.actuators import trimmed_command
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
    np.testing.assert_allclose(now.airspeed, [40, 45, 50], atol=0.5)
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


def test_a_hold_that_is_off_leaves_its_controls_to_the_pilot():
    sim = simulation(count=3)
    off = np.nan
    autopilot = hingeline.Autopilot(sim, altitude=[off, 1020, 1020], heading=[0.3, off, 0.3], airspeed=[45, 45, off])
    controls, now = sim.controls, sim.instruments
    controls.roll, controls.yaw, controls.throttle = 0.002, 0.003, 0.7
    for _ in range(300):
        controls.pitch[0] = stick = -0.05 * now.climb[0] - 0.2 * sim.state.rates_body[0, 1]
        autopilot.fly(0.2)
    assert (controls.pitch[0], controls.roll[1], controls.yaw[1], controls.throttle[2]) == (stick, 0.002, 0.003, 0.7)
    np.testing.assert_allclose(now.altitude[1:], 1020, atol=1)
    np.testing.assert_allclose(now.heading[[0, 2]], 0.3, atol=0.01)
    np.testing.assert_allclose(now.airspeed[:2], 45, atol=1)


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_it_lets_go_in_trim_and_takes_over_again_without_a_jolt(name):
    sim = simulation(name)
    autopilot = hingeline.Autopilot(sim, indicated_airspeed=1.45 * sim.stall_speed)
    autopilot.fly(120)
    for targets in ((np.nan,) * 3, ()):
        autopilot.hold(*targets)
        for _ in range(30):
            autopilot.fly(0.1)
            assert np.abs(sim.state.rates_body).max() < 2e-3
        assert abs(sim.controls.pitch[0]) < 1e-3


def test_it_needs_only_the_stick_and_throttle_at_ten_updates_a_second():
    sim = simulation()
    autopilot = hingeline.Autopilot(sim, altitude=1100, heading=2.0, airspeed=40)
    others = {name: vars(sim.controls)[name].copy() for name in ("trim", "roll_trim", "yaw_trim", "flaps", "gear")}
    for _ in range(1500):
        autopilot.update(0.1)
        sim.step(12)
    now = sim.instruments
    assert (now.altitude[0], now.heading[0], now.airspeed[0]) == pytest.approx((1100, 2, 40), rel=1e-3)
    assert all(vars(sim.controls)[name] == value for name, value in others.items())


@given(st.floats(-1, 1), st.floats(-0.99, 0.99))
def test_the_stick_gives_the_command_whatever_the_trim(command, trim):
    assert trimmed_command(stick_for_command(command, trim), trim) == pytest.approx(command, abs=1e-7)


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_it_recovers_from_an_upset_and_will_not_be_asked_into_a_stall(name):
    sim = simulation(name, count=3)
    sim.reset(altitude=3000, airspeed=1.7 * sim.stall_speed, bank=[2.8, 1.0, 0.0], pitch=[-0.3, 0.8, 0.0])
    autopilot = hingeline.Autopilot(sim, altitude=2900, heading=2.0)
    autopilot.targets.airspeed[2] = 0.3 * sim.stall_speed
    autopilot.fly(300)
    np.testing.assert_allclose(sim.instruments.altitude, 2900, atol=2)
    np.testing.assert_allclose(sim.instruments.heading, 2, atol=0.01)
    assert not sim.state.stalled.any()


@pytest.mark.parametrize("gravity", [9.80665, 7.0])
def test_the_accelerometer_follows_the_mass_scale_and_the_worlds_gravity(gravity):
    """In a steady climb, it and gravity cancel along the path. Any remainder is held as an error in speed."""
    sim = simulation("jet", count=3, world=hingeline.World(gravity=gravity))
    sim.external.mass_scale = 0.7, 1.0, 1.3
    sim.reset(altitude=1000, airspeed=150)
    hingeline.Autopilot(sim, altitude=6000, airspeed=150).fly(60)
    assert (sim.instruments.climb > 20).all()
    np.testing.assert_allclose(sim.instruments.airspeed, 150, atol=1)


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_it_turns_at_25_degrees_of_bank_and_flies_no_slower_than_115_percent_of_the_stall_speed(name):
    sim = simulation(name, count=2)
    sim.reset(altitude=500, airspeed=1.7 * sim.stall_speed)
    autopilot = hingeline.Autopilot(sim, heading=[3.0, 0.0])
    autopilot.targets.airspeed[1] = 0.3 * sim.stall_speed
    banks, speeds = [], []
    for _ in range(600):
        autopilot.fly(0.2)
        banks.append(sim.instruments.bank[0])
        speeds.append(sim.instruments.indicated_airspeed[1] / sim.stall_speed)
    assert 24.5 < np.degrees(max(banks)) < 26
    assert min(speeds) == pytest.approx(1.15, abs=0.005)
