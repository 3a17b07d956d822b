import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hingeline
from hingeline import HingelineError, KinematicPhysics
from tests.support.toys import brick, simulation


def ship(**settings):
    return hingeline.Simulation(brick(), physics=KinematicPhysics(**settings))


def test_it_goes_where_it_points_whatever_the_wind_and_gravity():
    sim = ship(speed=25)
    sim.world.wind_ned = (10, 10, 0)
    sim.reset(altitude=0, heading=np.pi / 2, pitch=np.pi / 6)
    sim.step(240)
    np.testing.assert_allclose(sim.state.position_ned[0], [0, 50 * np.cos(np.pi / 6), -25], atol=1e-7)


@pytest.mark.parametrize("form", ["triad", "heading"])
def test_a_held_stick_flies_a_circle_and_letting_go_stops_the_turn(form):
    sim = ship(form=form, speed=30, turn_rate=np.pi / 4)
    sim.controls.yaw = 1
    sim.step(480)
    np.testing.assert_allclose(sim.state.position_ned[0], [0, 2 * 30 / (np.pi / 4), -1000], atol=1e-3)
    sim.controls.yaw = 0
    sim.step(100)
    assert sim.instruments.heading[0] == pytest.approx(np.pi)


@pytest.mark.parametrize(("control", "kept"), [("roll", 0), ("yaw", 1), ("pitch", 2)])
def test_a_press_turns_the_triad_one_step_about_one_of_its_own_vectors(control, kept):
    sim = ship(press_angle=0.3)
    sim.reset(heading=1, pitch=0.4, bank=2)
    before = sim.instruments.triad_ned[0]
    sim.press(**{control: 1})
    sim.step(10)
    cosines = (before * sim.instruments.triad_ned[0]).sum(axis=1)
    assert cosines == pytest.approx([1 if vector == kept else np.cos(0.3) for vector in range(3)])


@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3), max_size=20))
def test_the_triad_stays_orthonormal_and_the_speed_stays_fixed(presses):
    sim = ship()
    for pitch, roll, yaw in presses:
        sim.press(pitch, roll, yaw)
        sim.controls.pitch, sim.controls.roll, sim.controls.yaw = yaw, pitch, roll
        sim.step(500)
    triad = sim.instruments.triad_ned[0]
    np.testing.assert_allclose(triad @ triad.T, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(sim.state.velocity_ned[0], 40 * triad[0], atol=1e-9)


@given(st.lists(st.tuples(st.integers(-4, 4), st.integers(-4, 4)), max_size=12))
def test_a_heading_is_its_latitude_and_longitude_on_and_over_the_poles(presses):
    sim, latitude, longitude = ship(form="heading", speed=1, press_angle=np.pi / 4), 0, 0
    for pitch, yaw in [(2, 0), (0, 1), *presses]:
        sim.press(pitch=pitch, roll=1, yaw=yaw)
        sim.step(3)
        latitude, longitude = latitude + pitch * np.pi / 4, longitude + yaw * np.pi / 4
        wanted = [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), -np.sin(latitude)]
        np.testing.assert_allclose(sim.state.velocity_ned[0], wanted, atol=1e-7)
        assert sim.instruments.triad_ned[0, 2, 2] == pytest.approx(0, abs=1e-7)


def test_mistakes_are_named():
    with pytest.raises(HingelineError, match="Did you mean 'triad'"):
        KinematicPhysics(form="traid")
    with pytest.raises(HingelineError, match="Only the kinematic"):
        simulation().press(pitch=1)
