import json

import pytest

from hingeline import CrashCause
from hingeline.record.recording import Recording, read_recording
from hingeline.scene.sample import ControlSample
from hingeline.server.local import LocalSession
from hingeline.server.protocol import ControlInput, Pause, Restart, Seek, SetPlaybackSpeed, encode
from hingeline.server.replay import ReplaySession
from hingeline.server.serve import record_session
from tests.support.browser_pilot import pilot_of
from tests.support.recordings import busy, circling, flat_world, recorded, saved


class Page:
    """Keeps the newest message of each type."""

    def __init__(self):
        self.heard = {}

    def send(self, message):
        self.offer(None, encode(message))

    def offer(self, _, frame):
        self.heard[json.loads(frame)["type"]] = json.loads(frame)

    @property
    def pilots(self):
        return {state["pilot_id"]: state for state in self.heard["snapshot"]["pilots"]}


@pytest.fixture
def replay(tmp_path):
    with Recording(saved(tmp_path, recorded(5, busy, lambda time_s: flat_world(3.0 * (time_s >= 2))))) as recording:
        yield ReplaySession(recording)


def test_it_waits_for_a_page_plays_at_its_speed_and_stops_at_the_end(replay):
    replay.advance(1)
    replay.join(page := Page())
    replay.receive(page, SetPlaybackSpeed(speed=0.25))
    replay.advance(0.5)
    assert page.pilots[0]["sample"]["position_ned_m"] == pytest.approx(circling(0.125).position_ned_m, abs=1e-3)
    replay.receive(page, SetPlaybackSpeed(speed=8))
    replay.advance(1)
    assert page.heard["playback"] == {"type": "playback", "position_s": 5, "speed": 8, "paused": True}
    replay.receive(page, Pause(paused=False))
    assert (replay.position_s, replay.paused, replay.time_s) == (0, False, 1.5)


def test_a_seek_finds_who_was_there_and_the_wind_and_starts_a_new_flight(replay):
    replay.join(page := Page())
    seen, numbers = [], set()
    for position_s in (4.5, 2.5, 1.5, 1.4, -3):
        replay.receive(page, Seek(position_s=position_s))
        names = [pilot["aircraft"]["name"] for pilot in page.heard["roster"]["pilots"]]
        seen.append((list(page.pilots), names[0], page.heard["surroundings"]["world"]["wind_ned_m_s"][1]))
        numbers.add(page.pilots[0]["flight_number"])
    assert seen == [
        ([0], "=Hawk, 2", 3),
        ([0, 7], "Kite", 3),
        ([0, 7], "Kite", 0),
        ([0, 7], "Kite", 0),
        ([0], "Kite", 0),
    ]
    assert (len(numbers), replay.time_s) == (5, 0)


def test_playing_keeps_a_flights_number_until_its_restart(replay):
    replay.join(page := Page())
    numbers = []
    for _ in range(3):
        replay.advance(0.75)
        numbers.append(page.pilots[0]["flight_number"])
    assert numbers[0] == numbers[1] != numbers[2]


def test_a_session_is_recorded_from_when_a_page_first_sees_it_move(tmp_path):
    session = LocalSession(pilot_of(start="air"))
    with record_session(session, tmp_path / "flight.hlrec"):
        session.advance(3)
        session.join(page := Page())
        for tick in range(63):
            session.advance(1 / 60)
            if tick == 30:
                session.receive(page, Restart())
    first, second = (flight.arrays["time_s"] for flight in read_recording(tmp_path / "flight.hlrec"))
    assert [first[0], first[1], second[0], second[-1]] == pytest.approx([0, 0.05, 0.5, 62 / 60], abs=1e-6)


def test_aircraft_that_are_only_previewed_are_not_recorded(tmp_path):
    session = LocalSession(pilot_of(start="air"))
    with record_session(session, tmp_path / "flight.hlrec"):
        session.join(page := Page())
        for previews in (["delta", "trainer", "jet"], ["delta"]):
            session.receive(page, Pause(paused=False))
            for _ in range(31):
                session.advance(1 / 60)
            session.receive(page, Pause(paused=True))
            for name in previews:
                session.set_pilot(0, pilot_of(name))
    flights = read_recording(tmp_path / "flight.hlrec")
    assert [flight.aircraft_name for flight in flights] == ["Trainer", "Jet"]
    assert min(len(flight.arrays["time_s"]) for flight in flights) >= 10


def test_a_spiral_dive_is_no_hard_landing_and_has_no_landing_mark(tmp_path):
    session = LocalSession(pilot := pilot_of(start="air"))
    with record_session(session, tmp_path / "flight.hlrec"):
        session.join(page := Page())
        while not (now := pilot.sample().instruments).crashed and session.time_s < 120:
            controls = ControlSample(throttle=0.6, roll=0.4 * (now.bank_rad < 1.2))
            session.receive(page, ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=controls))
            session.advance(0.1)
    assert CrashCause(now.crash_cause).name not in ("NONE", "HARD_LANDING")
    with Recording(tmp_path / "flight.hlrec") as recording:
        ReplaySession(recording).join(page)
    assert [mark["kind"] for mark in page.heard["replay"]["marks"]] == ["crash"]
