import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline import ArcadePhysics, HingelineError
from tests.support.toys import G, brick, builtin, simulation


def block(mass=1000.0, count=1, **settings):
    aircraft = brick(mass, (mass, 2 * mass, 2.5 * mass))
    return hingeline.Simulation(aircraft, count=count, physics=ArcadePhysics(**settings))


def at_angles(sim, alphas, speed):
    alphas = np.asarray(alphas)
    sim.reset(velocity_ned=speed * np.array([np.cos(alphas), 0 * alphas, np.sin(alphas)]).T, trim=False)
    forward, _, down = sim.state.force_body.T / (1000 * G)
    return forward * np.sin(alphas) - down * np.cos(alphas), -forward * np.cos(alphas) - down * np.sin(alphas)


def test_its_level_top_speed_is_where_thrust_meets_both_drags():
    sim = block()
    sim.reset(airspeed=30)
    autopilot = hingeline.Autopilot(sim, airspeed=60)
    autopilot.fly(120)
    assert sim.instruments.climb[0] == pytest.approx(0, abs=1e-3)
    assert sim.instruments.airspeed[0] == pytest.approx(39.2, abs=0.05)


def test_lift_and_drag_follow_their_formulas():
    coefficients = np.array([-0.5, 0, 0.5, 1])
    lift, drag = at_angles(block(count=4), 0.26 * coefficients - 0.05, 20)
    np.testing.assert_allclose(lift, (20 / 15) ** 2 * coefficients, atol=1e-8)
    np.testing.assert_allclose(drag, 3.5 / G * (20 / 40) ** 2 + 0.1 * np.abs(lift * coefficients), atol=1e-8)


def test_lift_is_clamped_falls_to_its_floor_past_the_stall_and_needs_air_from_ahead():
    assert at_angles(block(), [0.2], 60)[0] == pytest.approx(4)
    sim, alphas = block(count=300), np.linspace(0.21, 1.5, 300)
    lift, _ = at_angles(sim, alphas, 15)
    assert (lift[0], lift.min()) == pytest.approx((1, 0.3))
    assert -0.02 < np.diff(lift).min() <= np.diff(lift).max() < 1e-9
    assert sim.instruments.stalled[1:].all()
    assert at_angles(block(), [2.0], 15)[0] == pytest.approx(0, abs=1e-9)


def test_side_drag_opposes_sideslip_and_drag_never_reverses_the_motion():
    sim = block(top_speed=1e9)
    sim.reset(velocity_ned=(0, 3, 0), trim=False)
    assert sim.state.force_body[0, 1] == pytest.approx(-6000)
    sim = block(top_speed=0.01)
    sim.world.gravity = 0
    sim.reset(velocity_ned=(-30, 0, 0), trim=False)
    sim.step()
    assert sim.state.velocity_ned[0] == pytest.approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize(("speed", "fade"), [(0, 0), (6, 0.25), (30, 1)])
def test_the_stick_is_blended_on_to_the_spin_as_the_speed_allows(speed, fade):
    sim = block(stick_rate=0)
    sim.reset(velocity_ned=(speed, 0, 0), trim=False)
    sim.controls.pitch, sim.controls.roll, sim.controls.yaw = 0.5, 1, -0.25
    sim.step()
    np.testing.assert_allclose(
        sim.state.rates_body[0], np.array([2, 0.6, 0.4 * 0.75]) * fade * 5 * fade / 120, rtol=0.03
    )
    assert not sim.instruments.stalled[0]


def test_mass_makes_no_difference():
    def flown(mass):
        sim = block(mass)
        sim.controls.pitch, sim.controls.roll, sim.controls.throttle = 0.4, 0.3, 1
        sim.step(1200)
        return sim.state.position_ned

    np.testing.assert_allclose(flown(0.25), flown(400_000), atol=1e-5)


def test_the_wings_level_themselves_unless_that_is_off():
    for roll_level, (low, high) in ((0.5, (-0.02, 0.02)), (0.0, (0.2, 1.0))):
        sim = block(roll_level=roll_level)
        sim.reset(airspeed=30, bank=0.4, throttle=0.6, trim=False)
        sim.step(1200)
        assert low < sim.instruments.bank[0] < high


def test_a_stalled_plane_drops_its_nose_and_gathers_speed():
    sim = block()
    sim.reset(velocity_ned=(8, 0, 3), pitch=0.3, trim=False)
    assert sim.instruments.stalled[0]
    sim.step(360)
    now = sim.instruments
    assert (now.pitch[0] < 0, now.airspeed[0] > 15, now.stalled[0]) == (True, True, False)


def test_the_levers_follow_at_their_rates_and_an_empty_seat_stops_the_engine():
    sim = simulation(physics=ArcadePhysics())
    sim.reset(airspeed=30, trim=False)
    sim.controls.throttle = sim.controls.roll = 1
    sim.step(24)
    assert (sim.state.stick_roll[0], sim.state.throttle[0], sim.state.rpm[0, 0]) == pytest.approx((0.8, 0.1, 980))
    sim.controls.occupied = False
    sim.step()
    sim.controls.occupied = True
    assert (sim.controls.throttle[0], sim.state.thrust[0, 0], sim.state.rpm[0, 0]) == (0, 0, 0)


def test_wheels_steer_with_roll_and_brake_only_with_the_throttle_closed():
    sim = simulation(count=4, physics=ArcadePhysics())
    sim.reset(parked=True)
    sim.state.velocity_ned = (4, 0, 0)
    sim.controls.brake, sim.controls.throttle, sim.controls.roll = [0, 1, 1, 0], [0, 0, 0.01, 0], [0, 0, 0, 1]
    sim.step(240)
    assert (sim.instruments.ground_speed > 3).tolist() == [True, False, True, True]
    assert sim.instruments.heading[3] > 0.3


def test_without_wheels_it_sits_on_its_belly():
    glider = replace(builtin("trainer").description, wheels=(), engines=())  # with an engine, it would get a launcher
    sim = hingeline.Simulation(hingeline.load(glider, fit=False), physics="arcade")
    sim.reset(parked=True)
    sim.step(600)
    assert (sim.instruments.on_ground[0], sim.state.health[0]) == (True, pytest.approx(1))
    assert sim.instruments.height[0] < 0.8


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_by_name_it_takes_after_the_aircraft_and_takes_off(name):
    sim = simulation(name, physics="arcade")
    assert (sim.physics.top_speed > 200) == (sim.physics.max_load == 9) == (name == "jet")
    sim.reset(parked=True)
    hingeline.Autopilot(sim, altitude=100, heading=1.0).fly(150)
    assert (sim.instruments.altitude[0], sim.instruments.heading[0]) == pytest.approx((100, 1), rel=0.03)


def test_an_impossible_setting_is_named():
    with pytest.raises(HingelineError, match="stall_speed must be above 0"):
        ArcadePhysics(stall_speed=0)


def test_a_crosswind_does_not_blow_it_over_on_the_runway():
    sim = simulation(physics="arcade", world=hingeline.World(wind_ned=(0, 12, 0)))
    sim.reset(parked=True)
    sim.controls.throttle = 1.0
    sim.step(600)
    assert (sim.state.health[0], sim.instruments.bank[0]) == (1, pytest.approx(0, abs=0.02))
    assert abs(sim.state.position_ned[0, 1]) < 1 < sim.state.position_ned[0, 0]
