import pytest

from tests.support.browser import FlownPage, watched_page
from tests.support.browser_gamepad import HAT_CENTRED, HAT_UP, joystick
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server


def row(page, label):
    return page.locator("#settings").get_by_role("group", name=label, exact=True)


def choose(page, label):
    row(page, label).get_by_role("button").first.dispatch_event("click")


def wait_for_pause(flown, paused):
    flown.page.wait_for_function("paused => hingeline.session.latest.paused === paused", arg=paused, polling=10)


def open_settings(flown):
    flown.stop_drawing()
    flown.page.keyboard.press("KeyK")
    wait_for_pause(flown, True)


def close_settings(flown):
    flown.page.keyboard.press("Escape")
    wait_for_pause(flown, False)


def test_keys_and_a_joystick_are_rebound_tuned_saved_and_reset(board):
    flown = board(pilot_of(), paints=False)
    page, status = flown.page, flown.page.locator("#settings footer p")
    open_settings(flown)
    choose(page, "Roll right")
    page.keyboard.press("Control")
    assert "stay with the browser" in status.inner_text()
    page.keyboard.press("KeyF")
    assert status.inner_text() == "F is now “Roll right”. It was taken from “Flaps down”."
    assert "unbound" in row(page, "Flaps down").get_attribute("class")
    choose(page, "Roll left")
    page.keyboard.press("Escape")
    assert page.locator("#settings").is_visible()

    stick = joystick(page)
    choose(page, "Pitch")
    stick.move(5, -0.8)
    assert status.inner_text() == "Axis 6 is now “Pitch”. It was taken from “Rudder”."
    row(page, "Pitch").get_by_label("Dead zone").fill("0.2")
    row(page, "Pitch").get_by_label("Curve").fill("1")
    stick.move(5, -0.6)
    assert float(row(page, "Pitch").get_by_role("meter").get_attribute("aria-valuenow")) == pytest.approx(
        0.125, abs=0.01
    )
    choose(page, "Flaps down")
    stick.move(9, HAT_UP)
    assert status.inner_text() == "Hat ↑ is now “Flaps down”. It was taken from “Trim nose down”."

    flown = FlownPage(page, flown.server)
    flown.stop_drawing()
    page.keyboard.press("KeyP")
    wait_for_pause(flown, False)
    stick = joystick(page, index=3)
    stick.move(5, -0.6)
    stick.move(9, HAT_UP)
    stick.move(9, HAT_CENTRED)
    flown.fly(0.2, "KeyF")
    assert (flown.state.controls.pitch, flown.state.controls.flaps) == pytest.approx((0.125, 1 / 3))
    assert flown.state.controls.roll > 0
    stick.unplug()
    assert page.locator("#keys dt").nth(1).text_content() == "AF"

    open_settings(flown)
    page.get_by_role("button", name="Reset to defaults").dispatch_event("click")
    assert page.locator("#keys dt").nth(1).text_content() == "AD"
    close_settings(flown)

    page.keyboard.press("KeyP")
    wait_for_pause(flown, True)
    page.evaluate("hingeline.input.emit('settings', undefined)")
    page.evaluate("new Promise(closed => { settings.onclose = closed; settings.close() })")
    page.keyboard.press("Backspace")  # heard after any unpausing
    flown.server.wait_until(lambda: flown.server.pilot.flight_number == 2)
    assert flown.server.session.paused


@pytest.mark.parametrize(
    ("script", "warning"),
    [
        ("Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('No') } })", "will not save"),
        ("localStorage['hingeline.controls'] = JSON.stringify({ version: 2 })", "from a newer Hingeline"),
    ],
    ids=["blocked", "newer"],
)
def test_controls_that_cannot_be_saved_work_and_the_dialog_says_why(browser, script, warning):
    with stepped_server(pilot_of()) as server, watched_page(browser, paints=False) as page:
        page.add_init_script(script)
        flown = FlownPage(page, server)
        assert page.locator("#keys dt").all_text_contents()[:2] == ["WS", "AD"]
        open_settings(flown)
        choose(page, "Roll right")
        page.keyboard.press("KeyJ")
        assert warning in page.inner_text("#settings footer p")
        close_settings(flown)
        flown.fly(0.2, "KeyJ")
        assert flown.state.controls.roll > 0
