import math
import threading
from collections import deque

import msgspec
import pytest
from msgspec import structs

from hingeline import Simulation
from hingeline.loft.model import lofted_aircraft
from hingeline.server import switches
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import ControlInput, SetAutopilot, decode_client
from tests.support.browser_pilot import pilot_of, wait_for_autopilot
from tests.support.layouts import V_TAIL_GLIDER

STICKS = {"pitch": 0.0, "roll": 0.0, "yaw": 0.0}


class Page:
    """Answers 30 times a second, a tenth of a second late, with levers that follow those that are held."""

    def __init__(self, pilot):
        self.pilot, self.on_the_wire = pilot, deque()
        self.controls = structs.replace(pilot.sample().controls, **STICKS)
        self.fly(0.2)

    @property
    def state(self):
        return self.pilot.switches.state()

    @property
    def gauges(self):
        return self.pilot.sample().instruments

    def press(self, switch, **fields):
        self.pilot.switches.engage(SetAutopilot(switch=switch, **fields))
        wait_for_autopilot(self.pilot)

    def fly(self, seconds, **controls):
        self.controls = structs.replace(self.controls, **controls)
        pilot = self.pilot
        for _ in range(round(30 * seconds)):
            pilot.step(4)
            followed = {name: float(getattr(pilot.simulation.controls, name)[0]) for name in self.state.held}
            self.controls = structs.replace(self.controls, **{k: v for k, v in followed.items() if k not in STICKS})
            self.on_the_wire.append(
                ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=self.controls)
            )
            if len(self.on_the_wire) > 3:
                pilot.take_input(self.on_the_wire.popleft())


@pytest.fixture
def page():
    return Page(pilot_of(start="air"))


def test_each_switch_holds_the_present_value_and_then_a_new_target(page):
    now = page.gauges
    for name in ("altitude", "heading", "airspeed"):
        page.press(name)
    present = {"altitude": now.altitude_m, "heading": now.heading_rad, "airspeed": now.indicated_airspeed_m_s}
    assert page.state.targets_si == pytest.approx(present, abs=1e-6)

    page.press("altitude", target_si=550)
    page.press("heading", target_si=-1.0)
    page.press("airspeed", target_si=42)
    page.fly(60)
    assert page.gauges.altitude_m == pytest.approx(550, abs=3)
    assert page.gauges.heading_rad == pytest.approx(math.tau - 1, abs=0.02)
    assert page.gauges.indicated_airspeed_m_s == pytest.approx(42, abs=0.5)


def test_it_lets_go_with_no_jolt(page):
    page.press("altitude")
    page.press("heading")
    page.press("airspeed", target_si=36)
    trim = page.controls.trim
    page.fly(60)
    throttle = page.pilot.sample().controls.throttle
    for name in ("altitude", "heading", "airspeed"):
        page.press(name, on=False)
    for _ in range(30):
        page.fly(0.1)
        assert page.gauges.load_factor == pytest.approx(1, abs=0.03)
        assert abs(page.gauges.bank_rad) < 0.02
    assert page.state.held == ()
    assert page.controls.throttle == pytest.approx(throttle, abs=0.01)
    assert page.controls.trim > trim + 0.05


def test_a_firm_push_takes_back_its_own_axis_only(page):
    page.press("altitude")
    page.press("heading")
    page.fly(2, roll=0.2, throttle=0.9)
    assert abs(page.gauges.bank_rad) < 0.03
    assert page.pilot.sample().controls.throttle == 0.9
    page.fly(1, roll=0.5)
    assert set(page.state.targets_si) == {"altitude"}
    assert page.gauges.bank_rad > 0.1


def test_a_stick_that_was_over_already_does_not_switch_it_off(page):
    page.fly(0.3, pitch=0.3)
    page.press("altitude")
    page.fly(0.5)
    assert "altitude" in page.state.targets_si


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_it_takes_off_lands_and_leaves_the_aircraft_ready_to_go_again(name):
    page = Page(pilot_of(name))
    parked = page.controls
    page.press("altitude")
    page.fly(50)
    assert page.gauges.height_m > 50
    assert page.controls.brake == 0

    page.press("land")
    phases = []
    while page.state.is_landing and len(phases) < 900:
        phases.append(page.state.phase)
        page.fly(1)
    page.fly(1)
    assert list(dict.fromkeys(phases)) == ["pattern", "final", "flare", "rollout"]
    assert page.gauges.on_ground and not page.gauges.crashed
    assert abs(page.pilot.sample().position_ned_m[1]) < 5
    assert (page.state.phase, page.state.held) == ("off", ())
    assert (page.controls.trim, page.controls.throttle) == (parked.trim, 0)


def test_it_lands_into_the_wind():
    page = Page(pilot_of(start="air"))
    page.pilot.simulation.world.wind_ned = (8, 0, 0)
    page.press("land")
    for _ in range(90):
        page.fly(10 * page.state.is_landing)
    assert (page.gauges.on_ground, page.gauges.crashed) == (True, False)
    assert page.gauges.heading_rad == pytest.approx(3.14, abs=0.2)


def test_a_restart_switches_all_off(page):
    page.press("land")
    page.pilot.restart()
    assert (page.state.phase, page.state.held, page.state.is_landing) == ("off", (), False)


def test_a_glider_holds_its_speed_with_the_stick_and_has_no_altitude_switch():
    page = Page(Pilot(Simulation(lofted_aircraft(V_TAIL_GLIDER)), "air"))
    page.press("altitude")
    assert page.state.phase == "off"
    page.press("airspeed", target_si=33)
    page.fly(25)
    assert page.state.held == ("pitch", "trim")
    assert page.gauges.indicated_airspeed_m_s == pytest.approx(33, abs=0.7)


def test_the_pilot_flies_on_while_it_starts(page, monkeypatch):
    compiled, tune = threading.Event(), switches.verified_tuning
    monkeypatch.setattr(switches, "verified_tuning", lambda model: compiled.wait() and tune(model))
    page.pilot.switches.engage(SetAutopilot(switch="heading"))
    page.fly(1, roll=0.4)
    assert page.state.phase == "starting"
    assert page.gauges.bank_rad > 0.1
    compiled.set()
    wait_for_autopilot(page.pilot)
    page.fly(0.1)
    assert page.state.held == ("roll", "yaw")


def test_an_autopilot_that_cannot_start_goes_off_and_says_why(page, monkeypatch, caplog):
    monkeypatch.setattr(switches, "verified_tuning", lambda _: 1 / 0)
    page.press("heading")
    page.fly(0.1)
    assert page.state.phase == "off"
    assert "cannot fly" in caplog.text


def test_a_wild_target_is_brought_within_reach(page):
    page.press("airspeed", target_si=-5)
    assert page.state.targets_si["airspeed"] > page.pilot.simulation.stall_speed


@pytest.mark.parametrize("fields", ['"switch":"warp"', '"switch":"altitude","target_si":1e300', '"on":true'])
def test_a_bad_request_is_refused(fields):
    with pytest.raises(msgspec.DecodeError):
        decode_client(f'{{"type":"engage",{fields}}}')
