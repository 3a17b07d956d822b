import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from hingeline.scene.sample import ControlSample
from hingeline.server.local import LocalSession
from hingeline.server.protocol import ControlInput, Goodbye, Restart
from hingeline.server.websocket import Outbox
from tests.support.browser_pilot import pilot_of


@pytest.fixture(scope="module")
def pilot():
    return pilot_of(start="air")


def seated(pilot, **controls):
    pilot.restart()
    room, client = LocalSession([pilot]), Outbox()
    room.join(client)
    wanted = structs.replace(pilot.moment().controls, **controls)
    room.receive(client, ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=wanted))
    return room, client


@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=9))
def test_the_flight_is_the_same_however_time_is_cut_up(pilot, ticks_s):
    def flown(ticks_s):
        room, _ = seated(pilot, roll=0.3)
        for elapsed_s in [*ticks_s, 0.95 - sum(ticks_s)]:
            room.advance(elapsed_s)
        assert room.time_s == pytest.approx(114 / 120)
        return pilot.moment().position_ned_m

    assert flown(ticks_s) == pytest.approx(flown([]), abs=1e-3)


def test_the_first_flight_waits_for_a_page():
    waiting = pilot_of(start="air")
    LocalSession([waiting]).advance(1)
    assert waiting.moment().position_ned_m == pytest.approx((0, 0, -500))


def test_the_stick_centres_when_the_page_leaves_and_the_levers_stay(pilot):
    room, client = seated(pilot, pitch=0.5, roll=-1, yaw=1, throttle=0.75, flaps=1)
    room.leave(client)
    controls = pilot.moment().controls
    assert (controls.pitch, controls.roll, controls.yaw, controls.throttle, controls.flaps) == (0, 0, 0, 0.75, 1)


def test_the_stick_centres_when_the_page_falls_silent(pilot):
    room, _ = seated(pilot, roll=0.5)
    rolls = []
    for _ in range(6):
        room.advance(0.25)
        rolls.append(pilot.moment().controls.roll)
    assert rolls == [0.5, 0.5, 0.5, 0.5, 0, 0]


def test_input_from_before_a_restart_is_dropped(pilot):
    room, client = seated(pilot)
    trimmed, stale = (
        pilot.moment().controls,
        ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=ControlSample()),
    )
    room.receive(client, Restart())
    room.receive(client, stale)
    assert pilot.moment().controls == trimmed


def test_the_throttle_stops_at_the_engines_limit(pilot):
    seated(pilot, throttle=2)
    assert pilot.moment().controls.throttle == 1


def test_a_client_that_reads_nothing_is_owed_only_the_newest_snapshot(pilot):
    room, client = seated(pilot)
    for _ in range(120):
        room.advance(1 / 60)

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
    room, _ = seated(parked, throttle=1, brake=0)
    room.advance(50)
    gauges = parked.moment().instruments
    assert gauges.altitude_m > 30
    assert abs(gauges.bank_rad) < 0.25
    assert not gauges.crashed


def test_the_take_off_roll_stays_on_the_runway_with_the_pedals_centred():
    parked = pilot_of()
    room, _ = seated(parked, throttle=1, brake=0)
    room.advance(22)
    north, east, _ = parked.moment().position_ned_m
    assert north > 250
    assert abs(east) < 10
