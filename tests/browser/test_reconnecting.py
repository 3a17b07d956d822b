import threading
from urllib.parse import urlsplit

import pytest

from hingeline.server import serve as serving
from tests.support.browser import watched_page
from tests.support.browser_lobby import lobby_server


def port_of(server):
    return urlsplit(server.link).port


def wait_for_picture(page, name):
    page.wait_for_function("name => window.hingeline?.view.drawn?.pilot.aircraft.name === name", arg=name)
    page.wait_for_selector("#message", state="hidden")


def test_a_stopped_server_is_named_and_its_successor_is_found(browser):
    with watched_page(browser, paints=False) as page:
        with lobby_server() as server:
            page.goto(server.link)
            wait_for_picture(page, "Trainer")
        page.get_by_text("Hingeline has stopped").wait_for()
        assert page.is_hidden("#start")
        with lobby_server("jet", port_of(server)) as server:
            wait_for_picture(page, "Jet")
            server.wait_until(lambda: server.pilot.last_input)
            page.keyboard.press("Escape")
            assert page.get_by_role("radio", name="Jet Light fighter").is_checked()


@pytest.mark.parametrize(("name", "value"), [("viewer_build", lambda: "newer"), ("VERSION", 0)])
def test_a_newer_server_has_the_page_reload(browser, monkeypatch, name, value):
    with watched_page(browser, paints=False) as page:
        with lobby_server() as server:
            page.goto(server.link)
            wait_for_picture(page, "Trainer")
        monkeypatch.setattr(serving, name, value)
        page.evaluate("window.isStale = true")
        with lobby_server(port=port_of(server)):
            page.wait_for_function("window.hingeline && !window.isStale")
            page.wait_for_selector("text=Reload the page" if name == "VERSION" else "#start")


def test_a_quiet_server_is_asked_and_a_silent_one_is_noticed(browser):
    frozen, thawed = threading.Event(), threading.Event()

    def freeze():
        frozen.set()
        return thawed.wait(120)

    with lobby_server() as server, watched_page(browser, paints=False) as page:
        page.add_init_script("window.beats = []; setInterval = (beat, ms) => ms === 1000 && beats.push(beat)")
        with page.expect_websocket() as opened:
            page.goto(server.link)
        wait_for_picture(page, "Trainer")
        pass_seconds = "seconds => { while (seconds--) for (const beat of beats) beat() }"
        for _ in range(3):
            with opened.value.expect_event("framereceived", lambda frame: "pong" in frame):
                page.evaluate(pass_seconds, 5)
        assert page.is_hidden("#message")

        threading.Thread(target=server.wait_until, args=(freeze,)).start()
        try:
            assert frozen.wait(120)
            page.evaluate(pass_seconds, 20)
            page.get_by_text("no longer answers").wait_for()
        finally:
            thawed.set()
        page.wait_for_selector("#start")
        assert page.is_hidden("#message")
