from tests.support.browser_pilot import pilot_of

_IS_LEFT_TO_THE_BROWSER = "code => dispatchEvent(new KeyboardEvent('keydown', { code, cancelable: true }))"


def test_keys_keep_their_meaning_in_fields_dialogs_and_replays(board):
    flown = board(pilot_of(), paints=False)
    flown.stop_drawing()
    page = flown.page
    assert not page.evaluate(_IS_LEFT_TO_THE_BROWSER, "F6")
    page.keyboard.down("KeyD")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    flown.fly(0.2)
    assert flown.state.controls.roll == 0
    page.keyboard.up("KeyD")

    page.evaluate("document.body.appendChild(Object.assign(document.createElement('input'), { id: 'note' })).focus()")
    flown.fly(0.2, "KeyF", "Space", "KeyD", "KeyD", "Backspace")
    assert page.input_value("#note") == "f d"
    page.evaluate("note.remove(); document.body.appendChild(document.createElement('dialog')).show()")
    flown.fly(0.2, "KeyF", "Space", "Backspace")
    controls = flown.state.controls
    assert (controls.flaps, controls.throttle, controls.roll, flown.server.pilot.flight_number) == (0, 0, 0, 1)

    page.evaluate("document.querySelector('dialog[open]').close(); hingeline.session.welcome.mode = 'replay'")
    left = [page.evaluate(_IS_LEFT_TO_THE_BROWSER, code) for code in ["Space", "ArrowLeft", "KeyC"]]
    assert left == [True, True, False]


def test_the_help_suits_the_aircraft_and_the_layout_and_folds_away(board):
    flown = board(pilot_of(start="air"), paints=False)
    flown.stop_drawing()
    page, keys = flown.page, flown.page.locator("#keys")
    assert keys.is_hidden()
    page.set_viewport_size({"width": 900, "height": 600})
    keys.wait_for()
    assert "Flaps" in keys.inner_text()
    assert "Gear" not in keys.inner_text()
    page.evaluate(
        "for (const type of ['keydown', 'keyup']) dispatchEvent(new KeyboardEvent(type, { code: 'KeyW', key: 'z' }))"
    )
    assert keys.locator("kbd").first.inner_text() == "Z"

    flown.tick(21)
    assert keys.is_hidden()
    flown.fly(0.2, "KeyH")
    assert keys.is_visible()
