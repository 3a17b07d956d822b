import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline import HingelineError
from hingeline.aircraft.description import Control
from hingeline.physics.atmosphere import atmosphere
from tests.support.reference import KNOT
from tests.support.toys import builtin, part_index, simulation


def trainer_with(**changes):
    return hingeline.load(replace(builtin("trainer").description, **changes), fit=False)


def turn_rate(sim):
    """About the vertical."""
    forward, up, left = sim.instruments.triad_ned[:, :, 2].T
    return (np.array([forward, -left, -up]).T * sim.state.rates_body).sum(axis=1)


def stalling(count):
    sim = simulation(count=count)
    sim.reset(altitude=2500, airspeed=33, throttle=0)
    sim.controls.pitch = 1
    sim.step(240)
    return sim


def test_it_holds_a_stall_with_the_stick_back_and_flies_on_when_let_go():
    sim = stalling(1)
    for _ in range(20):
        for _ in range(10):  # the pedals hold the wings level against the propeller
            sim.controls.yaw = -sim.instruments.bank - sim.state.rates_body[:, 0]
            sim.step(12)
        now = sim.instruments
        assert (now.stalled[0], now.indicated_airspeed[0] < 30, abs(now.bank[0]) < 0.2) == (True, True, True)
    assert sim.instruments.altitude[0] < 2450
    sim.controls.pitch = 0
    sim.step(120)
    assert not sim.instruments.stalled[0]


def test_rudder_in_a_stall_drops_a_wing_and_spins_it_and_the_standard_recovery_works():
    sim, way = stalling(2), np.array([-1, 1])
    sim.controls.yaw = way
    sim.step(120 * 15)
    now = sim.instruments
    assert now.stalled.all()
    assert (turn_rate(sim) * way > np.radians(100)).all()
    assert (now.alpha > np.radians(25)).all()
    assert (now.indicated_airspeed < 48).all()  # in a spiral dive it would keep rising
    sim.controls.yaw, sim.controls.pitch = -way, -0.3
    sim.step(180)
    sim.controls.yaw, sim.controls.pitch = 0, 0.1
    sim.step(360)
    assert not sim.instruments.stalled.any()
    assert (np.abs(turn_rate(sim)) < np.radians(20)).all()


def test_a_tail_slide_reverses_the_elevator_and_ends_nose_down():
    sim = simulation(count=2)
    sim.reset(pitch=np.pi / 2, velocity_ned=(0, 0, 15), stick_pitch=0, trim=False)
    sim.controls.pitch = [1, -1]
    sim.step(40)
    assert sim.state.rates_body[0, 1] < sim.state.rates_body[1, 1]
    sim.controls.pitch = 0
    sim.step(300)
    assert (sim.instruments.air_velocity_body[:, 0] > 10).all()


def test_static_rpm_is_in_the_data_sheets_range_and_power_lapses_with_height():
    sim = simulation(count=2)
    sim.reset(altitude=[3, 3000], airspeed=0, trim=False, throttle=1)
    assert 2065 < sim.instruments.rpm[0, 0] < 2165
    lapse = 1.132 * atmosphere(3000.0, 0.0).density / 1.225 - 0.132
    assert sim.state.thrust[1, 0] / sim.state.thrust[0, 0] == pytest.approx(lapse, rel=1e-3)


def test_power_rolls_and_yaws_it_left_and_blows_on_the_tail():
    sim = simulation(count=2, world=hingeline.World(gravity=0))
    sim.reset(airspeed=[0, 30], trim=False, throttle=1)
    assert sim.state.moment_body[0, 0] == pytest.approx(-119_300 / (2400 * np.pi / 30) * 0.895, rel=0.2)
    assert sim.state.moment_body[1, 2] < 0
    at_rest = sim.state.moment_body[0, 1]
    sim.controls.pitch = 1
    sim.step(60)
    assert sim.state.moment_body[0, 1] > at_rest + 500


def test_a_dead_propeller_windmills_and_drags():
    sim = simulation()
    sim.controls.ignition = 0
    sim.step(600)
    assert sim.instruments.rpm[0, 0] > 400
    assert sim.state.thrust[0, 0] < -100


def test_spoilers_gear_and_flaps_each_steepen_the_glide():
    description = builtin("trainer").description
    wing, *tails = description.surfaces
    spoiler = Control(name="spoiler", kind="spoiler", span=(0.2, 0.45), chord_share=0.12)
    wheels = tuple(replace(wheel, retracts=True) for wheel in description.wheels)
    glider = trainer_with(
        engines=(), wheels=wheels, surfaces=(replace(wing, controls=(*wing.controls, spoiler)), *tails)
    )
    sim = hingeline.Simulation(glider, count=4)
    clean, *dirty = sim.reset(airspeed=38, airbrake=[0, 1, 0, 0], gear=[0, 0, 1, 0], flaps=[0, 0, 0, 1]).climb
    assert clean < 0
    assert all(climb < 1.1 * clean for climb in dirty)


def test_a_twin_yaws_toward_its_dead_engine():
    engine = replace(builtin("trainer").description.engines[0], position_m=(1.5, 2.0, 0.5), mirrored=True, power_kw=60)
    sim = hingeline.Simulation(trainer_with(engines=(engine,)), count=3)
    assert sim.engine_names == ["engine_left", "engine_right"]
    sim.command("engine_left", 0, mask=[0])
    sim.command("engine_right", 0, mask=[1])
    sim.command("engine", 0, mask=[2])
    sim.step(90)
    left, right, both = sim.state.rates_body[:, 2]
    assert left < -0.05 < both < 0.05 < right
    found = sim.reset(airspeed=50, throttle=0.7, ignition=[[0, 1], [1, 0], [0, 0]])
    sim.step(240)
    assert found.yaw[0] > 0.1 > -0.1 > found.yaw[1]
    assert np.abs(sim.state.rates_body).max() < 1e-3


def test_a_surface_can_be_commanded_jammed_and_released():
    sim = simulation(count=2)
    left, right = part_index(sim, "aileron_left"), part_index(sim, "aileron_right")
    sim.command("aileron_left", [0.1, 9.0])
    sim.step(60)
    assert sim.state.part_values[:, left] == pytest.approx([0.1, np.radians(15)])
    sim.jam("aileron")
    sim.release("aileron", mask=[1])
    held = sim.state.part_values[0, [left, right]]
    sim.controls.roll = -1
    sim.step(90)
    np.testing.assert_allclose(sim.state.part_values[:, [left, right]], [held, np.radians([-20, 15])])
    with pytest.raises(HingelineError, match="Did you mean 'rudder'"):
        sim.jam("ruder")


def test_an_unstable_shape_is_steadied_unless_that_is_switched_off():
    tail_heavy = trainer_with(mass=replace(builtin("trainer").description.mass, centre_m=(2.92, 0, 0.1)))
    for augmentation, stable in ((True, True), (False, False)):
        sim = hingeline.Simulation(tail_heavy, physics=hingeline.PropPhysics(augmentation=augmentation))
        assert (np.linalg.eigvals(sim.linearise().A).real.max() < 0.05) == stable


def test_opposite_rudder_and_then_forward_stick_end_a_spin_within_eight_seconds_after_any_number_of_turns():
    sim, way, held = stalling(60), np.tile([-1, 1], 30), np.repeat(np.linspace(3, 35, 30), 2)
    turns, recovery = np.zeros(60), np.full(60, np.inf)
    for tenth in range(430):
        since, is_out = tenth / 10 - held, np.isfinite(recovery)
        sim.controls.yaw = np.where(since < 0, way, -way) * ~is_out
        sim.controls.pitch = np.where(since < 0.5, 1, -1) * ~is_out
        sim.step(12)
        turns += (since < 0) * turn_rate(sim) * way / 10 / (2 * np.pi)
        ends = (since > 0) & ~is_out & (sim.instruments.alpha < 0.2) & (turn_rate(sim) * way < np.radians(20))
        recovery[ends] = since[ends]
    assert turns.min() < 1 < 15 < turns.max()
    assert recovery.max() < 5


def test_full_flap_with_hands_off_raises_the_nose_a_little_and_does_not_stall_it():
    sim, pitches = simulation(), []
    sim.reset(altitude=500, indicated_airspeed=82 * KNOT)
    sim.controls.flaps = 1
    for _ in range(300):
        sim.step(12)
        pitches.append(np.degrees(sim.instruments.pitch[0]))
        assert not sim.instruments.stalled[0]
    assert pitches[0] + 2 < max(pitches) < 13
