import asyncio
import time
from collections import Counter

import aiohttp
import pytest

from hingeline.multiplayer.host.broadcast import TICK_BYTES
from hingeline.multiplayer.host.session import MAX_CATCH_UP_S, TICK_S
from hingeline.multiplayer.packing import unpack_frame
from hingeline.record.recording import read_recording
from hingeline.scene.sample import ControlSample
from hingeline.server.choice import WindSetting
from hingeline.server.protocol import (
    VERSION,
    ControlInput,
    Follow,
    Goodbye,
    Join,
    Pause,
    Ping,
    RequestForces,
    Restart,
    SetAutopilot,
    encode,
)
from hingeline.server.serve import record_session
from hingeline.simulation.simulation import Simulation
from tests.support.sky import bare_sky, sky_server
from tests.support.sky_peers import Owner, Peer, fly, guest


def test_the_others_see_a_guests_surfaces_and_an_owners_report_as_it_was_sent():
    sky = bare_sky()
    flier, owner = guest(sky, start="air"), Owner(sky)
    flier.say(
        ControlInput(
            flight_number=sky.pilots[flier.id].flight_number, seen_time_s=0.0, controls=ControlSample(roll=1.0)
        )
    )
    fly(sky, 0.5, owner)
    sky.advance(TICK_S)
    parts = zip(owner.roster[flier.id].aircraft.model.parts, owner.seen[flier.id].sample.part_values_si, strict=True)
    assert min(abs(value) for part, value in parts if part.kind == "aileron") > 0.15
    assert (flier.seen.keys(), owner.seen.keys()) == ({owner.id}, {flier.id})
    assert flier.seen[owner.id].time_s == pytest.approx(0.5) and owner.seen[flier.id].time_s == sky.time_s
    assert [each["pilot_id"] for each in flier.last("snapshot")["pilots"]] == [flier.id]
    assert not any("snapshot" in text for text in owner.texts)


def test_a_crowd_is_shared_within_the_budget_with_the_near_and_the_followed_every_time():
    sky = bare_sky()
    watcher, *others = [guest(sky, aircraft=("trainer", "jet")[number % 2]) for number in range(64)]
    others.sort(key=lambda peer: sum(x * x for x in sky.pilots[peer.id].spawn[:2]))
    watcher.say(Follow(pilot_id=others[-1].id))
    fly(sky, 1.0)
    times = Counter(report.pilot_id for frame in watcher.frames for report in unpack_frame(frame))
    assert sum(map(len, watcher.frames + watcher.texts)) < 140_000
    assert max(map(len, watcher.frames)) < TICK_BYTES
    assert {times[peer.id] for peer in (*others[:20], others[-1])} == {20}
    assert 4 <= min(times[peer.id] for peer in others) < 20


def test_a_fault_in_one_pilot_leaves_the_others_flying(monkeypatch):
    sky = bare_sky(log=(log := []).append)
    faulty, asker, sound, watcher = guest(sky), guest(sky), guest(sky, start="air"), Peer(sky)
    fly(sky, 0.1)
    monkeypatch.setattr(sky.pilots[faulty.id], "fly", lambda *_: 1 / 0)
    monkeypatch.setattr(sky.pilots[asker.id], "take_input", lambda *_: 1 / 0)
    asker.say(ControlInput(flight_number=1, seen_time_s=0.0, controls=ControlSample()))
    fly(sky, 0.1)
    assert faulty.all_of(Goodbye) and asker.all_of(Goodbye) and "ZeroDivisionError" in "".join(log)
    assert watcher.roster.keys() == {sound.id, watcher.id} and watcher.seen[sound.id].time_s == sky.time_s


def test_joining_and_a_flood_of_restarts_trim_nothing_and_count_once_a_tick(monkeypatch):
    sky = bare_sky()
    guest(sky, start="air")
    monkeypatch.setattr(Simulation, "reset", None)
    peer, engaged = guest(sky, start="air"), []
    pilot = sky.pilots[peer.id]
    monkeypatch.setattr(pilot.switches, "engage", engaged.append)
    before = pilot.flight_number
    for number in range(500):
        peer.say(Restart())
        peer.say(SetAutopilot(switch="altitude", target_si=number))
        peer.say(SetAutopilot(switch="altitude", target_si=number + 1))
    fly(sky, 0.1)
    assert pilot.flight_number == before + 1 and [each.target_si for each in engaged] == [500]


def test_a_guests_autopilot_takes_off_and_holds_what_it_is_given():
    sky = bare_sky()
    peer = guest(sky)
    peer.say(SetAutopilot(switch="altitude", target_si=150.0))
    while sky.pilots[peer.id].switches.state().phase in ("off", "starting"):
        fly(sky, TICK_S)
        time.sleep(0.01)
    fly(sky, 110.0)
    assert sky.pilots[peer.id].sample().instruments.altitude_m == pytest.approx(150, abs=3)


def test_gusts_are_the_same_for_pilots_who_came_at_different_times():
    sky = bare_sky(WindSetting(speed_m_s=5.0, gustiness=0.5))
    (early := Peer(sky)).say(Pause(paused=False))
    fly(sky, 1.3)
    (late := Peer(sky)).say(Pause(paused=False))
    fly(sky, 1.0)
    winds = [sky.pilots[peer.id].sample().wind_ned_m_s for peer in (early, late)]
    assert winds[0] == pytest.approx(winds[1], abs=1e-3) and abs(winds[0][1]) > 0.05


def test_panel_forces_are_worked_out_for_a_few_clients_a_tick_in_turn():
    sky = bare_sky()
    owner, peers = Owner(sky), [guest(sky, start="air") for _ in range(5)]
    for peer in peers:
        peer.say(RequestForces(pilot_id=peer.id))
    owner.say(RequestForces(pilot_id=owner.id))
    fly(sky, 3 * TICK_S, owner)
    assert [sum('"forces"' in text for text in peer.texts) for peer in peers] == [1] * 5
    assert peers[0].last("forces")["loads"] and "owner" in owner.last("forces")["reason"]


def test_the_clock_is_read_between_ticks_and_never_goes_back():
    wall = [100.0]
    sky = bare_sky(timer=lambda: wall[0])
    for elapsed_s in (0.052, 0.047, 1.3):
        wall[0] += elapsed_s
        assert sky.now_s() == pytest.approx(wall[0] - 100)
        sky.advance(elapsed_s)
        assert sky.now_s() == pytest.approx(wall[0] - 100)


def test_a_server_that_was_held_up_keeps_the_time_but_flies_only_a_little_of_it():
    wall = [0.0]
    sky = bare_sky(timer=lambda: wall[0])
    pilot = sky.seats[guest(sky, start="air").id].pilot
    wall[0] += 4.0
    sky.advance(4.0)
    sample = pilot.sample()
    assert sky.now_s() == pytest.approx(4.0)
    assert sample.position_ned_m[0] == pytest.approx(MAX_CATCH_UP_S * sample.velocity_ned_m_s[0], abs=0.1)


def test_a_recording_holds_those_in_view_at_the_servers_time(tmp_path):
    sky = bare_sky()
    with record_session(sky, tmp_path / "sky.hlrec"):
        Peer(sky, "Waiting")
        guest(sky, "Guest")
        owner = Owner(sky, "Owner", "jet")
        fly(sky, 1.0, owner)
    seen = sky.recorded_pilots()
    assert [each.name for each in seen.values()] == ["Guest", "Owner"]
    sky.advance(0.5)
    owner.sim.advance(0.5)
    assert sky.recorded_pilots()[owner.id].sample().position_ned_m == pytest.approx(
        owner.sim.state.position_ned[0], abs=0.05
    )
    assert [len(flight.arrays["time_s"]) for flight in read_recording(tmp_path / "sky.hlrec")] == [20, 19]


def test_over_a_socket_a_late_joiner_gets_binary_frames_and_the_clock():
    async def join(session, name):
        socket = await session.ws_connect(server.link + "socket")
        for message in (Join(version=VERSION, name=name), Pause(paused=False), Ping(sent_s=7.0)):
            await socket.send_str(encode(message))
        heard = [await socket.receive_json()]
        while heard[-1]["type"] != "pong":
            heard.append(await socket.receive_json())
        return socket, heard

    async def meet():
        async with aiohttp.ClientSession() as session:
            _first, _ = await join(session, "First")
            server.fly(0.5)
            late, heard = await join(session, "Late")
            assert [each["type"] for each in heard] == ["welcome", "surroundings", "roster", "menu", "pong"]
            assert (heard[-1]["sent_s"], heard[-1]["time_s"]) == (7.0, pytest.approx(0.5))
            server.fly(TICK_S)
            while not isinstance(frame := (await late.receive()).data, bytes):
                pass
            assert [report.pilot_id for report in unpack_frame(frame)] == [heard[2]["pilots"][0]["pilot_id"]]

    with sky_server() as server:
        asyncio.run(asyncio.wait_for(meet(), 60))
