"""The whole path, from key presses to the drawn scene."""

import math

import numpy as np
import pytest

from tests.support.browser_pilot import pilot_of
from tests.support.browser_scene import drawn_vertices, in_body_axes, in_camera_axes

LIFT_OFF_M_S = 28
HALF_RUNWAY_M = 22.5


@pytest.fixture(params=["trainer", "cessna"])
def flown(request, board):
    if request.param == "trainer":
        return board(pilot_of("trainer"))
    return board(pilot_of(request.getfixturevalue("shared") / "models/addmix_cessna172/cessna172.glb"))


def take_off(flown):
    flown.fly(2.5, "Space")
    for _ in range(300):
        gauges = flown.state.instruments
        if gauges.altitude_m > 30:
            return
        wanted = {
            "KeyS": gauges.indicated_airspeed_m_s > LIFT_OFF_M_S and gauges.pitch_rad < math.radians(9),
            "KeyE": gauges.on_ground and math.sin(gauges.heading_rad) < -0.01,
            "KeyQ": gauges.on_ground and math.sin(gauges.heading_rad) > 0.03,
            "KeyD": gauges.bank_rad < -0.04,
            "KeyA": gauges.bank_rad > 0.04,
        }
        flown.fly(0.2, *[key for key, held in wanted.items() if held])
        assert not gauges.on_ground or abs(flown.state.position_ned_m[1]) < HALF_RUNWAY_M
    pytest.fail(f"did not take off: {flown.state}")


def drawn_parts(flown, kind):
    """The vertices, in body axes, of each part of a kind, from left to right."""
    flown.wait_for_picture()
    parts = [part for part in flown.server.pilot.visual.info.model.parts if part.kind == kind]
    shapes = [in_body_axes(flown.page, drawn_vertices(flown.page, part.nodes)) for part in parts]
    return sorted(shapes, key=lambda shape: shape[:, 1].mean())


def aft_edge_movement(before, after):
    """Forward, right and down, for the vertices that are farthest aft."""
    aft = before[:, 0] <= np.quantile(before[:, 0], 0.2)
    return (after - before)[aft].mean(axis=0)


def test_the_first_steps_of_the_manual_lift_the_trainer_off(board):
    flown = board(pilot_of("trainer"), paints=False)
    flown.stop_drawing()
    flown.fly(2.5, "Space")
    while flown.state.instruments.indicated_airspeed_m_s < LIFT_OFF_M_S:
        flown.tick(0.25)
    flown.fly(1, "KeyS")
    flown.fly(3)
    gauges = flown.state.instruments
    assert not (gauges.on_ground or gauges.stall_warning)
    assert math.degrees(gauges.pitch_rad) == pytest.approx(10, abs=3)


def test_right_stick_raises_the_right_aileron_and_banks_right(flown):
    flown.wait_for_picture()
    parked = drawn_vertices(flown.page)
    assert parked[:, 1].min() == pytest.approx(0, abs=0.2)  # it stands on the runway
    west_tip, east_tip = parked[:, 0].argmin(), parked[:, 0].argmax()

    take_off(flown)
    left, right = drawn_parts(flown, "aileron")
    assert right[:, 1].min() > 0 > left[:, 1].max()
    bank_before = flown.state.instruments.bank_rad

    flown.fly(1.5, "KeyD")
    left_now, right_now = drawn_parts(flown, "aileron")
    assert aft_edge_movement(right, right_now)[2] < -0.03
    assert aft_edge_movement(left, left_now)[2] > 0.03

    tips = drawn_vertices(flown.page)[[west_tip, east_tip]]
    assert tips[:, 1].min() > 20
    drawn_bank = math.asin((tips[0, 1] - tips[1, 1]) / np.linalg.norm(tips[0] - tips[1]))
    assert drawn_bank > max(bank_before, 0) + math.radians(10)
    on_screen = in_camera_axes(flown.page, tips)
    assert on_screen[1, 0] > 0 > on_screen[0, 0]
    assert on_screen[1, 1] < on_screen[0, 1]
    assert not flown.state.instruments.crashed


def test_elevator_rudder_and_flaps_move_the_way_their_keys_say(flown):
    right, down = 1, 2
    for key, kind, axis, sign in [
        ("KeyS", "elevator", down, -1),
        ("KeyE", "rudder", right, 1),
        ("KeyF", "flap", down, 1),
    ]:
        before = drawn_parts(flown, kind)
        flown.fly(1.5, key)
        assert before, f"no {kind} is drawn"
        for shape, moved in zip(before, drawn_parts(flown, kind), strict=True):
            assert sign * aft_edge_movement(shape, moved)[axis] > 0.03, kind
