"""A guest's page, against a real server on the wall's clock."""

from urllib.parse import urlsplit

import pytest

from hingeline.server.choice import AircraftChoice
from tests.support.browser import watched_page
from tests.support.browser_multiplayer import (
    NO_FRAMES,
    add_guest,
    fly_as,
    frame,
    multiplayer_page,
    served,
    wait_for_picture,
    wait_until_seen,
)
from tests.support.browser_server import PATIENCE_S
from tests.support.relay import relayed
from tests.support.sky import sky_server

MARKUP = "<img src=x onerror=alert(1)>"
OWN_ID = "hingeline.session.own.pilot_id"
TOASTS = """window.toasts = [];
  new MutationObserver(changes => toasts.push(...changes.map(change => change.addedNodes[0].data)))
    .observe(document.querySelector('#toast'), { childList: true })"""


@pytest.fixture
def server():
    with sky_server(is_stepped=False) as server:
        yield server


def test_a_guest_waits_alone_and_then_nothing_pauses(browser, server):
    with multiplayer_page(browser, server.link, 640, 400) as page:
        [seat] = server.sky.seats.values()
        assert page.is_visible("#pilot-name")
        assert not any(map(page.is_visible, ["#weather", "#command", "#save", "#flies-on"]))
        assert page.request.post(f"{server.link}page").status == 404  # a guest cannot make the host write pages
        page.get_by_role("radio", name="In the air").click()
        wait_until_seen(page, seat.pilot.name, "sample.instruments.height_m > 50")
        assert frame(page, "view.drawn.pose.positionNed.toArray()") == pytest.approx(seat.pilot.sample().position_ned_m)

        page.evaluate("navigator.clipboard.writeText = async text => window.copied = text; 0")
        page.click("#invite")
        assert page.evaluate("copied") == server.link
        page.evaluate("""navigator.clipboard.writeText = undefined;
          addEventListener('copy', () => window.selected = getSelection().toString())""")  # as over plain HTTP
        page.click("#invite")
        assert page.evaluate("selected").strip() == server.link

        page.locator("#pilot-name").press_sequentially("Red 1")  # Space, here, does not fly
        assert seat.is_waiting
        page.keyboard.press("Enter")
        server.wait_until(lambda: seat.is_listed)
        assert seat.pilot.name == "Red 1"

        page.keyboard.press("p")
        page.keyboard.press("Escape")
        page.wait_for_selector("#flies-on")
        page.keyboard.press("Escape")
        assert page.is_hidden("#paused")
        assert page.get_by_role("button", name="Pause").count() == 0


def test_a_hidden_tab_keeps_its_seat_with_no_timer_and_no_frame(browser, server):
    with watched_page(browser) as page:
        page.add_init_script("setInterval = requestAnimationFrame = () => 0")
        with page.expect_websocket() as opened:
            page.goto(server.link)
        page.evaluate("""Object.defineProperty(document, 'hidden', { value: true });
          document.dispatchEvent(new Event('visibilitychange'))""")
        other = add_guest(server, "Red 2", AircraftChoice(source="trainer", start="air"))
        page.wait_for_function("hingeline.session.pilots.size === 2 && hingeline.session.pinger.pongs > 12", polling=50)
        with opened.value.expect_event("framesent", lambda frame: "ping" in frame):
            pass
        north_m = page.evaluate(f"""({{ session }} = hingeline,
          session.poseOf(session.pilots.get({other.pilot_id}), performance.now()).positionNed.x)""")
        assert north_m == pytest.approx(other.report.sample.position_ned_m[0], abs=25)  # half a second's flight


def test_a_reload_or_a_broken_line_keeps_the_aircraft_and_a_second_tab_has_its_own(browser, server):
    with relayed(server.link, 0, 0) as relay, multiplayer_page(browser, relay.link) as page:
        fly_as(page, "Red 1")
        own_id = page.evaluate(OWN_ID)
        page.reload()
        wait_for_picture(page)
        assert page.evaluate(OWN_ID) == own_id
        assert page.is_hidden("#start")
        assert page.input_value("#pilot-name") == "Red 1"

        relay.cut()
        page.get_by_text("The connection to the multiplayer server was lost").wait_for()
        page.wait_for_selector("#message", state="hidden")
        assert list(server.sky.seats) == [own_id]

        page.context.add_init_script(NO_FRAMES)
        with page.expect_popup() as opened:
            page.evaluate("open(location.href); 0")  # as a duplicated tab does, it gets a copy of the storage
        server.wait_until(lambda: len(server.sky.seats) == 2)
        assert all(seat.client for seat in server.sky.seats.values())
        opened.value.close()


def test_a_guest_who_closes_the_tab_and_opens_the_link_again_has_the_same_name_and_flight(browser, server):
    with browser.new_context(viewport={"width": 480, "height": 270}) as context:
        context.set_default_timeout(1000 * PATIENCE_S)
        context.add_init_script(NO_FRAMES)
        (first := context.new_page()).goto(server.link)
        first.get_by_role("radio", name="In the air").click()
        [seat] = server.sky.seats.values()
        server.wait_until(lambda: seat.pilot.start == "air")
        fly_as(first, "Bob")
        throttle = seat.pilot.sample().controls.throttle
        first.close()
        server.wait_until(lambda: seat.client is None)
        (second := context.new_page()).goto(server.link)
        wait_for_picture(second)
        server.wait_until(lambda: seat.pilot.last_input)
        assert second.evaluate("hingeline.session.own.name") == "Bob"
        assert list(server.sky.seats.values()) == [seat]
        assert seat.pilot.last_input.controls.throttle == throttle > 0


def test_a_full_sky_and_a_link_that_has_expired_are_plainly_said(browser, tmp_path):
    with browser.new_page(viewport={"width": 320, "height": 200}) as page:  # refusals are logged, so it is not watched
        page.set_default_timeout(1000 * PATIENCE_S)
        page.add_init_script(NO_FRAMES)
        with sky_server(is_stepped=False, max_pilots=1) as server:
            seat = add_guest(server, "Red 2")
            page.goto(server.link)
            page.get_by_text("The server is full").wait_for()
            server.wait_until(lambda: server.sky.leave(seat.client) or True)
            page.reload()
            page.wait_for_selector("#start")
        with served(tmp_path, "serve", "--port", urlsplit(server.link).port):
            page.get_by_text("This link is no longer valid").wait_for()


def test_another_pilot_is_announced_tagged_listed_and_followed(browser, server):
    with multiplayer_page(browser, server.link, 900, 600) as page:
        [own] = server.sky.seats.values()
        fly_as(page, "Red 1")
        page.keyboard.press("h")
        page.evaluate(TOASTS)
        near = add_guest(server, MARKUP)
        far = add_guest(server, "Red 3", AircraftChoice(source="trainer", start="air"))
        page.keyboard.press("u")
        for name in MARKUP, "Red 3":
            wait_until_seen(page, name)
        frame(page)
        assert page.locator("#tags span", has_text=f"{MARKUP}20 m").is_visible()
        assert page.locator("img").count() == 0
        page.locator("#pilots li", has_text="you").get_by_text(" ms").wait_for()
        row = page.locator("#pilots li", has_text="Red 3")
        row.get_by_text("Trainer · browser").click()

        page.locator("#watching", has_text="Watching Red 3").wait_for()
        server.wait_until(lambda: own.followed_id == far.pilot_id)
        spin = "[view.drawn.pilot.name, airframe.propellers[0].angleRad, airframe.propellers[0].disc.visible]"
        (name, angle, is_blurred), (_, next_angle, _) = frame(page, spin), frame(page, spin)
        assert (name, is_blurred) == ("Red 3", True)
        assert angle != next_angle
        altitude_m = float(page.get_by_role("meter", name="Altitude").get_attribute("aria-valuenow"))
        assert altitude_m == pytest.approx(far.report.sample.instruments.altitude_m, abs=3)
        page.keyboard.down("d")
        server.wait_until(lambda: own.report.sample.controls.roll > 0.1)
        assert abs(far.report.sample.controls.roll) < 0.05

        page.get_by_text("Back to your aircraft").click()
        assert page.is_hidden("#watching")
        page.keyboard.press("n")
        assert page.inner_text("#watching bdi") == MARKUP
        server.wait_until(lambda: server.sky.leave(near.client) or True)
        page.get_by_text("nobody aboard").wait_for()
        server.wait_until(lambda: server.sky._remove(near) or True)
        page.get_by_text("2 pilots").wait_for()
        assert page.is_hidden("#watching")
        assert [text for text in page.evaluate("toasts") if text.startswith(MARKUP)] == [
            f"{MARKUP} {news}" for news in ("joined", "lost contact", "left")
        ]


def test_a_full_sky_is_drawn_within_the_budget_and_its_labels_do_not_overlap(browser, server):
    with multiplayer_page(browser, server.link, 420, 800, paints=True) as page:
        fly_as(page, "Red 1")
        for number in range(63):
            add_guest(server, f"Blue {number}")
        wait_until_seen(page, "Blue 62", "hingeline.view.fleet.airframes.size === 64")
        for camera in "chase", "cockpit", "orbit", "tower":
            frame(page)
            calls, models = frame(
                page, "[view.renderer.info.render.calls, view.fleet.group.children.filter(each => each.visible).length]"
            )
            print(camera, calls, models)
            assert calls <= 150, camera
            boxes = page.evaluate("""[...document.querySelectorAll('#tags span')]
              .filter(label => label.checkVisibility()).map(label => label.getBoundingClientRect().toJSON())""")
            assert len(boxes) <= 12
            if camera in ("chase", "cockpit"):  # these look along the line-up
                assert models > 3
                assert boxes, camera
            assert not any(overlap(one, other) for k, one in enumerate(boxes) for other in boxes[:k])
            page.keyboard.press("c")
        page.click("#pilots summary")
        assert page.locator("#pilots li").count() == 64
        pilots, levers = (page.locator(name).bounding_box() for name in ("#pilots", "#deck"))
        assert pilots["y"] + pilots["height"] < levers["y"]


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return across > 1 and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 1
