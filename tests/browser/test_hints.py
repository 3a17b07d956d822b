"""The hints, followed by a newcomer at the keyboard."""

import math

import pytest

from tests.support.browser import FlownPage, watched_page
from tests.support.browser_lobby import drop, lobby_server, settle
from tests.support.rigs import complete

KEYS = {"power": "Space", "turn": "KeyD", "level-left": "KeyA", "level-right": "KeyD"}


@pytest.fixture
def flown(browser):
    with lobby_server() as server, watched_page(browser, 800, 500, paints=False) as page:
        flown = FlownPage(page, server)
        flown.stop_drawing()
        page.wait_for_selector("#start")
        yield flown


def hint(flown):
    return flown.page.evaluate("document.querySelector('#hint:not([hidden]) > :not([hidden])')?.className")


def press_fly(flown):
    flown.page.click("#fly")
    flown.server.wait_until(lambda: not flown.server.session.paused)
    flown.tick(0.1)


def follow_hints(flown, until):
    steps = [hint(flown)]
    for _ in range(1000):
        if steps[-1] == until:
            return steps
        pulls = steps[-1] == "rotate" and flown.state.instruments.pitch_rad < math.radians(10)
        if key := "KeyS" if pulls else KEYS.get(steps[-1]):
            flown.fly(0.3, key)
            flown.fly(0.1)
        else:
            flown.tick(0.3)
        if (step := hint(flown)) != steps[-1]:
            steps.append(step)
    pytest.fail(f"the hints went {steps}")


def test_after_a_preview_in_the_air_they_lead_through_a_take_off_and_a_turn_in_each_aircraft(flown):
    page = flown.page
    for start in ("In the air", "Runway"):
        former = flown.server.pilot
        page.get_by_role("radio", name=start).click()
        flown.server.wait_until(lambda former=former: flown.server.pilot is not former)
        settle(page)
    press_fly(flown)
    assert follow_hints(flown, "turn") == ["power", "run", "rotate", "climb", "turn"]
    assert abs(math.remainder(flown.state.instruments.heading_rad, math.tau)) < math.radians(2)
    assert follow_hints(flown, "done") == ["turn", "turning", "level-left", "done"]
    assert follow_hints(flown, None) == ["done", None]
    gauges = flown.state.instruments
    assert gauges.heading_rad > math.radians(20) and abs(gauges.bank_rad) < math.radians(5) and gauges.climb_m_s > 1

    drop(page, {"plane.glb": complete().builder.glb()})
    press_fly(flown)
    assert (flown.server.pilot.visual.info.name, hint(flown)) == ("plane", "power")
