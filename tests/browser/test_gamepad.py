import pytest
from pytest import approx

from tests.support import browser_gamepad as pads
from tests.support.browser_gamepad import SimulatedPad, joystick
from tests.support.browser_panel import press, put
from tests.support.browser_pilot import pilot_of, wait_for_autopilot


@pytest.fixture
def flown(board):
    flown = board(pilot_of("jet"), paints=False)
    flown.stop_drawing()
    return flown


def controls(flown, seconds=0.1, *keys):
    flown.fly(seconds, *keys)
    return flown.state.controls


def test_a_standard_gamepad_flies_looks_and_works_while_paused(flown):
    page, session = flown.page, flown.server.session
    pad = SimulatedPad(page)
    assert page.inner_text("#toast") == "Xbox Wireless Controller connected"
    assert "Left stick" in page.text_content("#keys")
    assert page.locator("#hint [data-action=noseUp]").text_content() == "Left stick ↓"

    for axis, value in enumerate([-1, 0.56, 0.1]):
        pad.move(axis, value)
    now = controls(flown)
    assert (now.roll, now.pitch, now.yaw) == (-1, approx(0.3 * 0.5 + 0.7 * 0.5**3), 0)

    pad.hold(pads.RT, 0.5)
    assert (controls(flown, 1).throttle, flown.state.controls.brake) == (approx(0.25), 0)
    pad.hold(pads.RT, 0)
    pad.hold(pads.A)
    pad.hold(pads.DOWN)
    pad.press(pads.RIGHT)
    pad.press(pads.X)
    before, now = now, controls(flown)
    assert (now.throttle, now.brake, now.flaps, now.gear) == (approx(0.25), 1, approx(1 / 3), 0)
    assert now.trim > before.trim
    pad.press(pads.X)

    pad.move(2, 1)
    pad.move(3, -1)
    assert (controls(flown).yaw, page.evaluate("hingeline.input.look()")) == (1, {"right": 0, "up": 0})
    pad.hold(pads.LB)
    assert (controls(flown).yaw, page.evaluate("hingeline.input.look()")) == (0, {"right": 1, "up": 1})
    assert flown.state.controls.roll == -1
    pad.hold(pads.LB, 0)
    assert (controls(flown).yaw, page.evaluate("hingeline.input.look()")) == (0, {"right": 0, "up": 0})
    pad.move(2, 0)
    pad.move(2, -1)
    assert controls(flown).yaw == -1

    pad.press(pads.RB)
    page.wait_for_function("hingeline.session.latest.paused")
    pad.press(pads.RB)
    flown.server.wait_until(lambda: not session.paused)

    pad.unplug()
    now = controls(flown)
    assert (now.roll, now.pitch, now.yaw, now.throttle) == (0, 0, 0, approx(0.25))
    assert page.inner_text("#toast") == "Xbox Wireless Controller disconnected"
    assert "stick" not in page.text_content("#keys")

    SimulatedPad(page, index=2).press(pads.BACK)
    flown.server.wait_until(lambda: flown.server.pilot.flight_number == 2)


def test_a_throttle_lever_takes_over_from_the_speed_hold(flown):
    pilot, stick = flown.server.pilot, joystick(flown.page, slider=1)
    put(flown, altitude=1000)
    stick.move(6, -0.5)
    flown.fly(0.1)
    press(flown, "Digit3", lambda: pilot.switches.is_on)
    wait_for_autopilot(pilot)
    flown.fly(0.3)
    stick.move(6, -0.51)  # jitter
    flown.fly(0.3)
    assert pilot.switches.is_on
    stick.move(6, 1)
    assert (controls(flown, 0.5).throttle, pilot.switches.is_on) == (0, False)
