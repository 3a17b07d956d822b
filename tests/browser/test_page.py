import math
import re
from urllib.parse import urlsplit

import pytest

from tests.support.browser import FlownPage, watched_page
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server


def test_an_air_start_keeps_its_trim_and_the_instruments_read_true(board):
    flown = board(pilot_of(start="air"), paints=False)
    trimmed = flown.state.controls
    flown.fly(2)
    assert flown.state.controls == trimmed
    assert flown.state.instruments.altitude_m == pytest.approx(500, abs=1)

    flown.fly(1.5, "KeyA", "KeyW", "KeyV")
    flown.wait_for_picture()
    gauges = flown.state.instruments

    def reading(name):
        return float(flown.page.inner_text(f"#{name}").replace("−", "-"))

    assert reading("airspeed") == pytest.approx(gauges.indicated_airspeed_m_s * 1.94384, abs=0.51)
    assert reading("altitude") == pytest.approx(gauges.altitude_m * 3.28084, abs=0.51)
    assert reading("climb") == pytest.approx(gauges.climb_m_s * 196.85, abs=5.1)
    assert reading("heading") == pytest.approx(math.degrees(gauges.heading_rad), abs=0.51)
    horizon_deg = float(re.findall(r"[-\d.]+", flown.page.get_attribute("#bank", "transform"))[0])
    assert horizon_deg == pytest.approx(-math.degrees(gauges.bank_rad), abs=0.1)


def test_a_crash_is_announced_and_backspace_starts_again(board):
    flown = board(pilot_of(start="air"), paints=False)
    trimmed = flown.state.controls
    flown.server.pilot.simulation.state.position_ned[0, 2] = -15
    flown.fly(4, "KeyW", "KeyV")
    flown.page.wait_for_selector("#crash")

    flown.page.keyboard.press("Backspace")
    flown.page.wait_for_selector("#crash", state="hidden")
    flown.fly(0.5)
    assert flown.state.controls == trimmed
    assert flown.state.instruments.altitude_m == pytest.approx(500, abs=1)


def test_a_second_page_takes_over_and_outlives_its_server(board, browser):
    first = board(pilot_of(), paints=False)
    first.fly(1, "Space")
    with watched_page(browser, paints=False) as page:
        second = FlownPage(page, first.server)
        first.page.get_by_text("flown from another page").wait_for()
        second.fly(0.2)
        assert second.state.controls.throttle == pytest.approx(0.5)
        first.server.stop()
        page.get_by_text("The connection was lost").wait_for()
        with stepped_server(pilot_of(start="air"), urlsplit(first.server.link).port):
            page.locator("#altitude").get_by_text("1640", exact=True).wait_for()
            assert page.locator("#message").is_hidden()


def test_a_browser_without_webgl_is_told_so(browser):
    with stepped_server(pilot_of()) as server, watched_page(browser, paints=False) as page:
        page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
        page.goto(server.link)
        assert "no WebGL" in page.inner_text("#message")


def test_high_quality_draws_too(board):
    flown = board(pilot_of(), "?quality=high")
    assert flown.page.evaluate("hingeline.view.renderer.getContext().getContextAttributes().antialias")
    assert 0 < flown.page.evaluate("hingeline.view.renderer.info.render.triangles") < 500_000
