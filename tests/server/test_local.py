import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from hingeline.scene.sample import ControlSample
from hingeline.server.local import LocalSession
from hingeline.server.protocol import ControlInput, Goodbye, RequestForces, Restart
from hingeline.server.websocket import Outbox
from tests.support.browser_pilot import pilot_of


@pytest.fixture(scope="module")
def pilot():
    return pilot_of(start="air")


def seated(pilot, **controls):
    pilot.restart()
    session, client = LocalSession(pilot), Outbox()
    session.join(client)
    wanted = structs.replace(pilot.sample().controls, **controls)
    session.receive(client, ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=wanted))
    return session, client


@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=9))
def test_the_flight_is_the_same_however_time_is_cut_up(pilot, ticks_s):
    def flown(ticks_s):
        session, _ = seated(pilot, roll=0.3)
        for elapsed_s in [*ticks_s, 0.95 - sum(ticks_s)]:
            session.advance(elapsed_s)
        assert session.time_s == pytest.approx(114 / 120)
        return pilot.sample().position_ned_m

    assert flown(ticks_s) == pytest.approx(flown([]), abs=1e-3)


def test_the_first_flight_waits_for_a_page():
    waiting = pilot_of(start="air")
    LocalSession(waiting).advance(1)
    assert waiting.sample().position_ned_m == pytest.approx((0, 0, -500))


def test_the_stick_centres_when_the_page_leaves_and_the_levers_stay(pilot):
    session, client = seated(pilot, pitch=0.5, roll=-1, yaw=1, throttle=0.75, flaps=1)
    session.leave(client)
    controls = pilot.sample().controls
    assert (controls.pitch, controls.roll, controls.yaw, controls.throttle, controls.flaps) == (0, 0, 0, 0.75, 1)


def test_a_turn_is_levelled_while_the_page_reloads(pilot):
    session, client = seated(pilot, roll=1.0)
    session.advance(0.9)
    assert pilot.sample().instruments.bank_rad > 0.4
    session.leave(client)
    session.advance(3)
    session.join(Outbox())
    session.advance(10)
    recovered_m = pilot.sample().instruments.altitude_m
    session.advance(20)
    instruments = pilot.sample().instruments
    assert abs(instruments.bank_rad) < 0.02
    assert instruments.altitude_m == pytest.approx(recovered_m, abs=5)


def test_the_stick_centres_when_the_page_falls_silent(pilot):
    session, _ = seated(pilot, roll=0.5)
    rolls = []
    for _ in range(6):
        session.advance(0.25)
        rolls.append(pilot.sample().controls.roll)
    assert rolls == [0.5, 0.5, 0.5, 0.5, 0, 0]


def test_input_from_before_a_restart_is_dropped(pilot):
    session, client = seated(pilot)
    trimmed, stale = (
        pilot.sample().controls,
        ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=ControlSample()),
    )
    session.receive(client, Restart())
    session.receive(client, stale)
    assert pilot.sample().controls == trimmed


def test_the_throttle_stops_at_the_engines_limit(pilot):
    seated(pilot, throttle=2)
    assert pilot.sample().controls.throttle == 1


def test_a_client_that_reads_nothing_is_owed_only_the_newest_snapshot(pilot):
    session, client = seated(pilot)
    for _ in range(120):
        session.advance(1 / 60)

    async def read():
        frames = client.frames()
        waiting = [await anext(frames) for _ in range(4)]
        client.send(Goodbye(reason="done"))
        return [json.loads(frame) for frame in [*waiting, *[frame async for frame in frames]]]

    messages = asyncio.run(read())
    assert [message["type"] for message in messages] == ["welcome", "surroundings", "roster", "snapshot", "goodbye"]
    assert messages[3]["time_s"] == pytest.approx(2)


def test_a_runway_start_is_trimmed_to_climb_away_with_the_stick_centred():
    parked = pilot_of()
    session, _ = seated(parked, throttle=1, brake=0)
    session.advance(50)
    gauges = parked.sample().instruments
    assert gauges.altitude_m > 30
    assert abs(gauges.bank_rad) < 0.25
    assert not gauges.crashed


def test_the_take_off_roll_stays_on_the_runway_with_the_pedals_centred():
    parked = pilot_of()
    session, _ = seated(parked, throttle=1, brake=0)
    session.advance(22)
    north, east, _ = parked.sample().position_ned_m
    assert north > 250
    assert abs(east) < 10


def forces_sent_to(client):
    async def drain():
        frames, kept = client.frames(), []
        while client._messages or client._offers:
            kept.append(json.loads(await anext(frames)))
        return [message for message in kept if message["type"] == "forces"]

    return asyncio.run(drain())


def test_forces_go_only_to_a_page_that_asks_for_a_pilot_who_is_there(pilot):
    session, asking = seated(pilot)
    session.receive(asking, RequestForces(pilot_id=0))
    for _ in range(3):
        session.advance(0.1)
    [forces] = forces_sent_to(asking)
    assert len(forces["loads"]["forces_body_n"]) == len(pilot.visual.info.panels)
    for pilot_id in (None, 7):
        session.receive(asking, RequestForces(pilot_id=pilot_id))
        session.advance(0.1)
        assert forces_sent_to(asking) == []
    session.receive(asking, RequestForces(pilot_id=0))
    session.join(other := Outbox())
    session.advance(0.1)
    assert forces_sent_to(other) == []
