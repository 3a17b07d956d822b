from pathlib import Path

import pytest

from hingeline.cli.physics import physics_options
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.browser import watched_page
from tests.support.browser_lobby import drop, lobby_server, settle
from tests.support.rigs import complete
from tests.support.wingless import box

PLANE = complete().builder.glb()


@pytest.fixture
def server():
    with lobby_server() as server:
        yield server


@pytest.fixture
def page(browser, server):
    """On the start page, with no more pictures after the first."""
    with watched_page(browser, paints=False) as page:
        page.goto(server.link)
        page.wait_for_function("window.hingeline?.view.drawn")
        page.evaluate("hingeline.view.renderer.setAnimationLoop(null)")
        page.wait_for_selector("#start")
        yield page


def wait_for_flight(page, server):
    page.wait_for_selector("#start", state="hidden")
    server.wait_until(lambda: not server.session.paused)


def test_one_key_flies_and_escape_brings_the_page_back(page, server):
    assert page.get_by_role("radio", name="Trainer").is_checked()
    assert server.session.paused
    assert server.pilot.sample().instruments.on_ground
    first = server.pilot, server.pilot.flight_number

    for key in ("Enter", "Space", "Escape"):
        page.keyboard.press(key)
        wait_for_flight(page, server)
        page.keyboard.press("Escape")
        page.locator("#start").get_by_role("button", name="Carry on").wait_for()
        server.wait_until(lambda: server.session.paused)
    assert (server.pilot, server.pilot.flight_number) == first

    page.click("#open-settings")
    page.wait_for_selector("#settings")
    page.keyboard.press("Escape")
    page.wait_for_selector("#settings", state="hidden")
    assert page.is_visible("#start")

    page.get_by_role("radio", name="Delta").check()
    page.get_by_role("radio", name="In the air").check()
    page.fill("#weather-from_deg", "90")
    page.fill("#weather-speed_m_s", "20")
    page.click("#fly")  # before the delta has loaded
    wait_for_flight(page, server)
    assert server.pilot.visual.info.name == "Delta"
    assert server.pilot.sample().instruments.altitude_m == pytest.approx(500)
    assert server.session.world.wind_ned == pytest.approx((0, -10.289, 0), abs=0.001)
    assert page.text_content("#command > code") == "hingeline fly delta --start air"


def test_a_model_dropped_in_flight_can_be_corrected_and_put_back(page, server):
    page.keyboard.press("Enter")
    wait_for_flight(page, server)
    drop(page, {"R&amp;D.glb": PLANE})
    assert page.get_by_role("radio", name="R&amp;D").is_checked()
    assert (server.pilot.visual.info.name, server.session.paused) == ("R&amp;D", True)
    assert page.locator(".guess small:visible").count() == 8
    guessed_kg = server.pilot.visual.info.mass_kg
    assert float(page.input_value("#guess-mass_kg")) == pytest.approx(guessed_kg, rel=0.01)
    assert page.input_value("#guess-forward") == server.pilot.simulation.aircraft.model.frame.forward

    page.fill("#guess-mass_kg", "700")
    page.keyboard.press("Enter")
    settle(page)
    page.select_option("#guess-engine", "none")
    settle(page)
    assert (server.pilot.visual.info.mass_kg, server.pilot.visual.info.engines) == (700, ())
    assert page.text_content("#command > code").endswith("--mass 700 --engine none")
    assert page.get_by_role("radio", name="In the air").is_checked()

    page.fill("#guess-span_m", "999")
    page.keyboard.press("Enter")
    page.get_by_text("The span is 999").wait_for()
    assert float(page.input_value("#guess-span_m")) < 30

    for name in ("Mass", "Engine"):
        page.get_by_role("button", name=f"Put back the guess: {name}").click()
    settle(page)
    assert server.pilot.visual.info.mass_kg == guessed_kg


def test_the_page_asks_about_a_5_m_airliner_and_takes_a_type_and_a_thrust(page, server, tmp_path):
    drop(page, {"small.glb": saved(tmp_path / "small.glb", plane=made.airliner() * 5 / 34).read_bytes()})
    assert server.pilot.visual.info.span_m > 25
    page.locator("#size-question button").last.click()
    settle(page)
    assert server.pilot.visual.info.span_m == pytest.approx(5, rel=0.02)
    assert not page.is_visible("#size-question")

    page.get_by_role("button", name="Put back the guess: Span").click()
    for field, value in (("like", "a320"), ("thrust_n", "100000")):
        page.fill(f"#guess-{field}", value)
        page.keyboard.press("Enter")
        settle(page)
    assert server.pilot.visual.info.mass_kg == 78_000
    assert page.text_content("#command > code").endswith("--like a320 --thrust 100000")


def test_the_guesses_leave_the_aircraft_in_sight_in_any_window(page):
    drop(page, {"plane.glb": PLANE})
    for width, height in [(900, 560), (1024, 640), (960, 1000), (1280, 480), (1366, 650)]:
        page.set_viewport_size({"width": width, "height": height})
        card, sheet, picture = (page.locator(part).bounding_box() for part in ("#chosen", "#start", "body > canvas"))
        is_in_the_sheet = card["x"] + card["width"] <= sheet["width"]
        assert is_in_the_sheet or card["y"] + card["height"] < picture["y"] + 0.45 * picture["height"], (width, height)


def test_a_bad_file_gives_its_reason_and_the_former_aircraft_stays(page, server, tmp_path):
    drop(page, {"notes.glb": b"shopping list"})
    assert page.inner_text("#refusal").startswith("notes.glb")
    assert page.get_by_role("radio", name="Trainer").is_checked()

    drop(page, {f"{index}.png": b"" for index in range(2001)})
    assert "more than 2,000 files" in page.inner_text("#refusal")
    assert len(server.session.lobby.catalogue.uploads.kept) == 1
    assert server.pilot.visual.info.name == "Trainer"

    (folder := tmp_path / "Crate").mkdir()
    saved(folder / "scene.glb", Crate=box())
    page.set_input_files("#folder", folder)
    page.get_by_text("Crate is no aeroplane").wait_for()
    page.get_by_role("button", name="Use arcade").click()
    settle(page)
    assert type(server.pilot.simulation.physics).__name__ == "ArcadePhysics"
    page.get_by_role("radio", name="Trainer").check()
    settle(page)
    assert type(server.pilot.simulation.physics).__name__ == "PropPhysics"


def test_a_named_aircraft_flies_at_once_and_can_be_paused_and_restarted(browser):
    with lobby_server("trainer") as server, watched_page(browser, 640, 400, paints=False) as page:
        page.goto(server.link)
        page.wait_for_function("window.hingeline?.view.drawn")
        assert page.is_hidden("#start")
        assert not server.session.paused

        page.keyboard.press("KeyP")
        page.wait_for_selector("#paused")
        server.step(1)
        assert server.session.time_s == 0
        page.locator("#tools").get_by_role("button", name="Carry on").click()
        page.wait_for_selector("#paused", state="hidden")

        server.wait_until(lambda: server.pilot.last_input)
        server.pilot.simulation.state.velocity_ned[0, 2] = 40
        server.step(0.5)
        page.locator("#crash").get_by_role("button").click()
        server.wait_until(lambda: not server.pilot.sample().instruments.crashed)

        page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        server.wait_until(lambda: server.session.paused)


def test_a_variant_stays_chosen_for_another_aircraft_and_its_axis_has_a_key_and_a_slider(browser):
    physics = physics_options(str(Path(__file__).parents[2] / "examples/rocket_boost.py"), ["boost_n=4000"])
    with lobby_server(physics=physics) as server, watched_page(browser, paints=False) as page:
        page.goto(server.link)
        page.wait_for_function("window.hingeline?.view.drawn")
        page.evaluate("hingeline.view.renderer.setAnimationLoop(null)")
        page.locator("#listings [value=jet]").click()
        settle(page)
        assert page.locator("#physics :checked").text_content() == "RocketBoost, boost_n=4000"
        page.click("#fly")
        wait_for_flight(page, server)
        assert page.text_content("#variant-name") == "RocketBoost, boost_n=4000"
        sim = server.pilot.simulation
        assert (sim.aircraft.name, sim.physics.boost_n) == ("Jet", 4000)
        for act, value in (
            (lambda: page.keyboard.down("5"), 1),
            (lambda: page.keyboard.up("5"), 0),
            (lambda: page.get_by_label("rocket").fill("0.5"), 0.5),
        ):
            act()
            server.step(0.1)
            server.wait_until(lambda value=value: sim.controls.rocket[0] == value)
        server.step(0.2)
        assert sim.state.fuel_s[0] == pytest.approx(5 - 0.1 - 0.5 * 0.2)
