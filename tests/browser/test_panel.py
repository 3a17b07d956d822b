"""Each instrument and notice, against the simulation's own values."""

import itertools
import math

import numpy as np
import pytest

from hingeline import load
from tests.support.browser import FlownPage, watched_page
from tests.support.browser_panel import FOOT_M, KNOT_M_S, box, digits, meter, middle, on_map, press, put, value
from tests.support.browser_pilot import pilot_of, wait_for_autopilot
from tests.support.browser_server import stepped_server
from tests.support.engines import hybrid


def opened(browser, name):
    with stepped_server(pilot_of(name)) as server, watched_page(browser, paints=False) as page:
        flown = FlownPage(page, server)
        flown.stop_drawing()
        yield flown


@pytest.fixture(scope="module")
def trainer(browser):
    yield from opened(browser, "trainer")


@pytest.fixture(scope="module")
def jet(browser):
    yield from opened(browser, "jet")


def test_the_hint_talks_through_the_first_take_off_only(trainer):
    page = trainer.page
    assert "hold Space" in page.inner_text("#hint")
    assert value(trainer, "Brakes") == 100
    trainer.fly(2.5, "Space")
    assert "wait for 55 kt" in page.inner_text("#hint")
    assert value(trainer, "Brakes") == 0
    assert meter(trainer, "Localiser").is_hidden()
    assert "hold S until the nose lifts, then nudge it to 10°" in page.text_content("#hint .rotate")  # longer stalls it
    put(trainer, altitude=200)
    put(trainer, parked=True)
    assert page.is_hidden("#hint")


def test_every_instrument_reads_true_in_both_units(trainer):
    sim = trainer.server.pilot.simulation
    put(trainer, altitude=700, north=6000, east=5000, heading=2, airspeed=40, flaps=1 / 3)
    sim.external.wind_ned[0] = 3, -4, 0
    trainer.fly(1.5, "KeyA", "KeyE", "KeyS")
    now, controls = sim.instruments, sim.controls
    common = {
        "Heading": np.degrees(now.heading[0]),
        "Pitch": np.degrees(now.pitch[0]),
        "Bank": np.degrees(now.bank[0]),
        "Load factor": now.load_factor[0],
        "Slip ball": np.degrees(np.arctan(sim.state.force_body[0, 1] / sim.state.force_body[0, 2])),
        "Engine rpm": sim.state.rpm[0, 0],
        "Throttle": 100 * controls.throttle[0],
        "Flaps": 100 / 3,
        "Trim": 100 * controls.trim[0],
    }
    for name, true in common.items():
        assert value(trainer, name) == pytest.approx(true, abs=0.01), name
    for speed, height, climb in [(KNOT_M_S, FOOT_M, FOOT_M / 60), (1 / 3.6, 1, 1)]:
        for name, true, grain in [
            ("Airspeed", now.indicated_airspeed[0] / speed, 1),
            ("Wind", 5 / speed, 1),
            ("Altitude", now.altitude[0] / height, 1),
            ("Height above the ground", now.height[0] / height, 1),
            ("Climb", now.climb[0] / climb, 0.1 if climb == 1 else 10),
        ]:
            assert value(trainer, name) == pytest.approx(true, abs=0.01), name
            assert float(digits(trainer, name)) == pytest.approx(true, abs=0.51 * grain), name
        trainer.page.keyboard.press("KeyU")
    assert meter(trainer, "Wind").get_attribute("aria-valuetext") == "10 kt from 127"
    assert meter(trainer, "Mach number").is_hidden()
    # Right rudder throws the ball to the left.
    assert middle(trainer, "#slip")[0] < middle(trainer, "#heading")[0] - 1
    sim.external.wind_ned[0] = 0


def test_the_tapes_marks_stand_at_their_values(trainer):
    put(trainer, altitude=500, airspeed=58 * KNOT_M_S)
    heights = trainer.page.eval_on_selector_all(
        "#speed-tape text",
        "labels => labels.map(label => [label.textContent, label.getBoundingClientRect()])"
        ".map(([text, box]) => [box.y + box.height / 2, Number(text)])",
    )
    knots_at = np.poly1d(np.polyfit(*np.transpose(heights), 1))
    assert knots_at(middle(trainer, "#airspeed")[1]) == pytest.approx(value(trainer, "Airspeed"), abs=0.5)
    clean, _, flapped = np.array(trainer.server.pilot.visual.info.stall_speeds_m_s) / KNOT_M_S
    assert knots_at(box(trainer, "#stall-band")["top"]) == pytest.approx(clean, abs=0.5)
    assert knots_at(box(trainer, "#flap-band")["bottom"]) == pytest.approx(flapped, abs=0.5)


@pytest.mark.parametrize(("threshold_m", "way", "name"), [(-45, 1, "36"), (3355, -1, "18")])
def test_the_guide_points_to_the_path_from_either_end(trainer, threshold_m, way, name):
    heading, height = math.acos(way), 3300 * math.tan(math.radians(3.4))
    put(trainer, north=threshold_m - way * 3000, east=way * 100, altitude=height, heading=heading)
    assert trainer.page.inner_text("#runway") == name
    assert value(trainer, "Glide path") == pytest.approx(0.4, abs=0.02)
    assert value(trainer, "Localiser") == pytest.approx(math.degrees(100 / 6400), abs=0.02)
    assert value(trainer, "Distance to the threshold") == pytest.approx(3000 / 1852, abs=0.01)
    assert middle(trainer, "#localiser")[0] < middle(trainer, "#heading")[0] - 5
    assert middle(trainer, "#glidepath")[1] > middle(trainer, "#airspeed")[1] + 5

    put(trainer, north=threshold_m - way * 3000, altitude=height, heading=heading + math.pi)
    assert meter(trainer, "Localiser").is_hidden()


def test_the_stall_warning_comes_before_the_stall(trainer):
    put(trainer, altitude=500, airspeed=62 * KNOT_M_S, throttle=0)
    assert trainer.page.is_hidden("#stall")
    put(trainer, altitude=500, airspeed=54 * KNOT_M_S, throttle=0)
    assert "Stall warning" in trainer.page.inner_text("#stall")
    assert not trainer.state.instruments.stalled


def test_the_touchdown_is_shown_until_a_while_after_the_stop(trainer):
    put(trainer, north=300, altitude=3, airspeed=30, climb=-1.8)
    while not trainer.state.instruments.touchdown_sink_m_s:
        trainer.fly(0.1)
    sink = trainer.server.pilot.simulation.state.touchdown_sink[0]
    assert value(trainer, "Sink rate at touchdown") == pytest.approx(sink * 60 / FOOT_M, abs=0.01)
    assert 1.2 < sink < 2
    assert "Firm landing" in trainer.page.inner_text("#touchdown")
    while trainer.server.pilot.simulation.instruments.ground_speed[0] > 0.1:
        trainer.fly(1, "KeyV")
        assert trainer.page.is_visible("#touchdown")
    trainer.fly(6.5, "KeyV")
    assert trainer.page.is_hidden("#touchdown")


def test_a_crash_names_its_cause(trainer):
    put(trainer, altitude=3, bank=math.pi, airspeed=30, trim=False)
    trainer.fly(1)
    assert trainer.page.inner_text("#crash").split("\n") == ["Crashed", "It turned over.", "Backspace starts again"]
    put(trainer, altitude=5, velocity_ned=(40, 0, 12), pitch=-0.45, bank=0.3, trim=False)
    trainer.fly(1)
    assert trainer.page.inner_text("#crash-cause") == "It flew into the ground."


def test_the_autopilots_switches(trainer):
    page, pilot = trainer.page, trainer.server.pilot
    put(trainer, altitude=500)
    press(trainer, "Digit1", lambda: pilot.switches.is_on)
    page.get_by_role("button", name="Hold airspeed").click()
    page.wait_for_selector("#switch-airspeed.on")
    wait_for_autopilot(pilot)
    assert page.inner_text("#switch-altitude b") == "1640"
    for _ in range(2):
        page.get_by_role("button", name="Higher altitude").click()
    trainer.server.wait_until(lambda: pilot.switches.state().targets_si["altitude"] == pytest.approx(1800 * FOOT_M))

    cruising = trainer.state.controls.throttle
    trainer.fly(4)
    climbing = trainer.state.controls.throttle
    assert climbing > cruising + 0.1
    press(trainer, "Digit3", lambda: "airspeed" not in pilot.switches.state().targets_si)
    trainer.fly(1.2)
    assert pilot.last_input.controls.throttle == trainer.state.controls.throttle == climbing

    trainer.fly(1.5, "KeyW")
    assert page.get_by_role("button", name="Hold altitude").get_attribute("aria-pressed") == "false"
    press(trainer, "Digit4", lambda: pilot.switches.is_on)
    trainer.fly(0.2)
    assert page.inner_text("#switch-land b") == "In the circuit"


def test_quick_clicks_on_a_target_all_count_though_older_snapshots_come_between(trainer):
    page, pilot = trainer.page, trainer.server.pilot
    put(trainer, altitude=500)
    page.evaluate("""() => {
      const { session } = hingeline, older = structuredClone(session.latest);
      document.querySelector("[aria-label='Hold altitude']").click();
      document.querySelector("[aria-label='Higher altitude']").click();
      session.receive(older);
    }""")
    trainer.server.wait_until(lambda: pilot.switches.state().targets_si.get("altitude", 0) > 510)
    page.wait_for_function("hingeline.session.latest.pilots[0].autopilot.targets_si.altitude > 510", polling=50)
    page.evaluate("""() => {
      const { session } = hingeline, older = session.latest, text = JSON.stringify(older);
      for (let click = 0; click < 5; click++) {
        document.querySelector("[aria-label='Higher altitude']").click();
        session.receive(JSON.parse(text));
      }
    }""")
    assert page.inner_text("#switch-altitude b") == "2200"
    trainer.server.wait_until(lambda: pilot.switches.state().targets_si["altitude"] == pytest.approx(2200 * FOOT_M))


@pytest.mark.parametrize(
    ("switch", "key", "lever"),
    [("Digit3", "KeyV", "throttle"), ("Digit4", "KeyV", "throttle"), ("Digit1", "KeyZ", "trim")],
)
def test_a_levers_key_takes_it_back_from_the_autopilot(trainer, switch, key, lever):
    pilot = trainer.server.pilot
    put(trainer, altitude=500)
    press(trainer, switch, lambda: pilot.switches.is_on)
    wait_for_autopilot(pilot)
    trainer.fly(0.5)
    assert lever in pilot.switches.held
    held = getattr(trainer.state.controls, lever)
    trainer.fly(1, key)
    assert not pilot.switches.is_on
    assert getattr(trainer.state.controls, lever) < held - 0.05


def test_the_altitude_switch_takes_off_and_frees_the_parking_brake(trainer):
    pilot = trainer.server.pilot
    put(trainer, parked=True, brake=1)
    assert trainer.page.inner_text("#switch-altitude") == "Auto take-off"
    press(trainer, "Digit1", lambda: pilot.switches.is_on)
    wait_for_autopilot(pilot)
    trainer.fly(1)
    press(trainer, "Digit1", lambda: "altitude" not in pilot.switches.state().targets_si)
    trainer.fly(1.2)
    assert (trainer.state.controls.brake, value(trainer, "Throttle")) == (0, 100)


def test_the_map_shows_the_runway_and_the_way_home(trainer):
    put(trainer, north=1655, east=-2000, altitude=900)
    assert on_map(trainer, (255, 201, 77)) == pytest.approx((0, 0), abs=2)
    assert on_map(trainer, (255, 255, 255))[0] > 15
    put(trainer, north=-40_045, east=40_000, altitude=3000)
    assert trainer.page.get_attribute("#map", "aria-label") == "Map. The runway is 30.5 nm away, bearing 315."
    right, up = on_map(trainer, (255, 141, 240))
    assert math.degrees(math.atan2(right, up)) == pytest.approx(-45, abs=3)


@pytest.mark.parametrize("size", [(1280, 720), (800, 600), (420, 800), (360, 640), (640, 360)])
def test_nothing_overlaps_or_leaves_the_window(trainer, size):
    trainer.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    boxes = {part: box(trainer, part) for part in ("#panel", "#levers", "#autopilot", "#map", "#tools")}
    trainer.page.set_viewport_size({"width": 480, "height": 270})
    for part, a in boxes.items():
        assert a["left"] >= 0 and a["right"] <= size[0] and a["top"] >= 0 and a["bottom"] <= size[1], part
    for (one, a), (other, b) in itertools.combinations(boxes.items(), 2):
        apart = max(a["left"] - b["right"], b["left"] - a["right"], a["top"] - b["bottom"], b["top"] - a["bottom"])
        assert apart >= 0, (one, other)


def test_a_jet_shows_mach_reheat_airbrake_and_gear(jet):
    sim, page = jet.server.pilot.simulation, jet.page
    put(jet, altitude=3000, airspeed=200, throttle=1.1, gear=0)
    page.keyboard.press("KeyB")
    jet.fly(0.2)
    assert value(jet, "Mach number") == pytest.approx(sim.instruments.mach[0], abs=0.01)
    assert page.locator("#engines b").all_inner_texts() == ["100%"] * len(sim.engine_names)
    assert (digits(jet, "Throttle"), value(jet, "Airbrake")) == ("Reheat", 100)
    assert meter(jet, "Height above the ground").is_hidden()

    put(jet, altitude=120, north=-2000, airspeed=90, climb=-4, gear=0)
    assert digits(jet, "Gear") == "up"
    assert "G lowers it" in page.inner_text("#gear-warning")
    page.keyboard.press("KeyG")
    jet.fly(1)
    assert digits(jet, "Gear") == "moving"
    assert value(jet, "Gear") == pytest.approx(100 * sim.state.gear_extension[0], abs=0.01)
    assert page.is_hidden("#gear-warning")
    jet.fly(3.5)
    assert digits(jet, "Gear") == "down"


def test_another_aircraft_is_on_the_map_and_has_instruments_but_no_switches(jet):
    other = pilot_of("trainer", "air")
    jet.server.wait_until(lambda: jet.server.session.set_pilot(1, other) or True)
    other.simulation.reset(north=2000, east=2000, altitude=1000)
    put(jet, altitude=500)
    right, up = on_map(jet, (95, 227, 255))
    assert right == pytest.approx(up, abs=3) and up > 10
    assert jet.page.is_visible("#autopilot")

    jet.page.evaluate("hingeline.session.follow(hingeline.session.pilots.get(1))")
    assert value(jet, "Altitude") == pytest.approx(1000 / FOOT_M, abs=0.01)
    assert jet.page.is_hidden("#autopilot") and meter(jet, "Gear").is_hidden()
    jet.page.evaluate("hingeline.session.follow(hingeline.session.own)")


@pytest.mark.parametrize("is_blocked", [False, True])
def test_units_and_mute_are_remembered_if_storage_allows(browser, is_blocked):
    with stepped_server(pilot_of()) as server, watched_page(browser, paints=False) as page:
        if is_blocked:
            page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error('no'); } })")
        FlownPage(page, server)
        for tool in ("Switch units", "Mute"):
            page.get_by_role("button", name=tool).click()
        assert "km/h" in page.inner_text("#panel")
        FlownPage(page, server)
        assert ("km/h" in page.inner_text("#panel")) != is_blocked
        assert page.get_by_role("button", name="Mute", pressed=not is_blocked).is_visible()


@pytest.mark.slow
def test_fuel_and_the_battery_show_only_where_there_are_some(board, trainer):
    assert not trainer.page.locator("#levers >> text=/Fuel|Battery/").count()
    flown = board(pilot_of(load(hybrid().description, fit=False)), paints=False)
    state = flown.server.pilot.simulation.state
    put(flown, altitude=700, fuel=0.1, charge=0.6)
    flown.fly(0.2)
    shown = [value(flown, label) for label in ("Fuel", "Battery charge", "Battery voltage", "Battery current")]
    assert shown == pytest.approx([100 * state.fuel[0], 60, state.voltage[0], state.current[0]], rel=0.02)
