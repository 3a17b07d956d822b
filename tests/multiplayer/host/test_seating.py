import asyncio
import gc
import itertools
import math
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingeline.multiplayer.host.aircraft import free_spawn_point
from hingeline.multiplayer.host.seating import SEAT_KEPT_S, clean_name, unique_name
from hingeline.multiplayer.host.validation import ground_altitude_m
from hingeline.server.choice import AircraftChoice, WindSetting
from hingeline.server.protocol import (
    MAX_NAME_LENGTH,
    ChoiceRefused,
    ChooseAircraft,
    Goodbye,
    Pause,
    PilotAdded,
    Rename,
    Restart,
    SetWind,
    StartMenu,
    WorldUpdate,
)
from tests.support.lobbies import stored
from tests.support.sky import bare_sky, pattern
from tests.support.sky_peers import Owner, Peer, fly, guest


def test_a_guest_is_welcomed_first_and_waits_unseen_until_it_says_go():
    sky = bare_sky()
    watcher, waiting = guest(sky), Peer(sky, "Ada")
    assert [type(each).__name__ for each in waiting.heard] == ["Welcome", "WorldUpdate", "Roster", "StartMenu"]
    assert waiting.welcome.is_shared and not waiting.welcome.rights and waiting.all_of(StartMenu)[0].opens
    waiting.choose("jet", "air")
    fly(sky, 0.5)
    assert waiting.last("snapshot")["paused"] and not watcher.last("snapshot")["paused"]
    assert waiting.id not in watcher.roster and not watcher.frames and watcher.id in waiting.seen
    north_m = waiting.last("snapshot")["pilots"][0]["sample"]["position_ned_m"][0]
    assert north_m == waiting.all_of(StartMenu)[-1].berth_ne_m[0]

    waiting.say(Pause(paused=False))
    fly(sky, 1.0)
    assert (watcher.roster[waiting.id].name, watcher.roster[waiting.id].aircraft.name) == ("Ada", "Jet")
    assert watcher.seen[waiting.id].sample.position_ned_m[0] > north_m + 50

    waiting.choose("delta")
    fly(sky, 0.1)
    assert waiting.id not in watcher.roster and waiting.last("snapshot")["paused"]


def test_nobody_can_pause_the_sky_or_change_its_wind():
    sky = bare_sky(wind := WindSetting(speed_m_s=6.0, from_deg=90.0))
    peer = guest(sky)
    peer.say(Pause(paused=True))
    peer.say(SetWind(wind=WindSetting(speed_m_s=40.0)))
    fly(sky, 0.1)
    assert not sky.paused and not peer.last("snapshot")["paused"] and sky.lobby.wind == wind
    [surroundings] = peer.all_of(WorldUpdate)
    assert surroundings.world.wind_ned_m_s == pytest.approx((0, -6, 0))


def test_a_late_joiner_sees_everything_at_its_first_tick():
    sky = bare_sky()
    flier, owner, gone = guest(sky, "A", "delta"), Owner(sky, "B", "jet"), Owner(sky, "C", parked=True)
    fly(sky, 0.5, owner, gone)
    sky.leave(gone)
    late = Peer(sky, "D")
    assert not late.frames and not late.texts
    fly(sky, 0.05)
    assert [pilot.name for pilot in late.roster.values()] == ["A", "B", "C", "D"]
    assert late.seen.keys() == {flier.id, owner.id, gone.id}
    for pilot_id, report in late.seen.items():
        assert len(report.sample.part_values_si) == len(late.roster[pilot_id].aircraft.model.parts)
        assert sky.file(late.roster[pilot_id].aircraft.model.url)[:4] == b"glTF"
    sky.note_ping(owner, 0.042)
    fly(sky, 1.0)
    listed = [(each["flown_by"], each["ping_ms"]) for each in late.last("presence")["pilots"]]
    assert listed == [("guest", None), ("owner", 42), ("nobody", None), ("guest", None)]


def test_a_ticket_gives_the_seat_back_and_replaces_the_first_connection():
    sky = bare_sky()
    first = guest(sky, "Ada", "jet", "air")
    fly(sky, 1.0)
    stranger, second = Peer(sky, "Ada", ticket="é" * 32), Peer(sky, ticket=first.welcome.ticket)
    assert stranger.id != first.id == second.id and stranger.welcome.ticket != first.welcome.ticket
    assert first.all_of(Goodbye) and (second.roster[second.id].name, stranger.roster[stranger.id].name) == (
        "Ada",
        "Ada 2",
    )
    first.say(Restart())
    sky.leave(first)
    fly(sky, 0.05)
    snapshot = second.last("snapshot")
    assert not snapshot["paused"] and snapshot["pilots"][0]["sample"]["position_ned_m"][0] > 100
    assert sky.seats[second.id].flown_by == "guest"


def test_a_seat_is_kept_for_a_while_and_then_all_of_it_is_freed():
    sky = bare_sky(log=(log := []).append)
    watcher, leaver = Peer(sky), guest(sky, "Ada\x1b[2J")
    fly(sky, 0.1)
    pilot = weakref.ref(sky.pilots[leaver.id])
    sky.leave(leaver)
    sky.advance(SEAT_KEPT_S - 1)
    assert leaver.id in watcher.roster
    sky.advance(2.0)
    gc.collect()
    assert leaver.id not in watcher.roster and pilot() is None
    assert [line.split()[:3] for line in log[1:]] == [
        ["Ada[2J", "has", "joined,"],
        ["Ada[2J", "has", "left."],
        ["Ada[2J", "is", "gone."],
    ]
    assert Peer(sky, ticket=leaver.welcome.ticket).id not in (watcher.id, leaver.id)


def test_ids_that_wrap_round_skip_those_in_use():
    sky = bare_sky()
    first = Peer(sky)
    list(itertools.islice(sky.table._ids, 2**16 - 2))
    assert (first.id, Peer(sky).id, Peer(sky).id) == (0, 2**16 - 1, 1)


def test_a_full_sky_turns_a_pilot_away_unless_a_seat_is_vacant():
    sky = bare_sky(max_pilots=2)
    first, second, third = guest(sky), guest(sky), Peer(sky)
    assert [type(each) for each in third.heard] == [Goodbye] and "(2)" in third.heard[0].reason
    fly(sky, 0.1)
    sky.leave(first)
    assert Peer(sky).id not in (first.id, second.id) and first.id not in second.roster


@pytest.mark.slow
def test_an_upload_is_listed_for_its_pilot_alone_and_shown_to_all():
    async def drop(peer, files):
        source, answers = await stored(sky.lobby.catalogue.uploads, files), len(peer.all_of(StartMenu | ChoiceRefused))
        peer.say(ChooseAircraft(number=1, choice=AircraftChoice(source=source)))
        while len(peer.all_of(StartMenu | ChoiceRefused)) == answers:
            await asyncio.sleep(0.01)
        return source

    sky = bare_sky()
    artist, other = Peer(sky), guest(sky)
    try:
        asyncio.run(drop(artist, {"bad.glb": b"glTF"}))
        source = asyncio.run(drop(artist, {"mine.glb": pattern().pilot.visual.glb}))
        folder = str(sky.lobby.catalogue.uploads.kept[source].folder.parents[1])
        artist.say(Pause(paused=False))
        other.choose("jet")
        fly(sky, 0.1)
        assert source in [each.source for each in artist.all_of(StartMenu)[-1].listings]
        assert [each.source for each in other.all_of(StartMenu)[-1].listings] == ["trainer", "jet", "delta", "wing"]
        assert sky.file(other.roster[artist.id].aircraft.model.url)[:4] == b"glTF"
        assert len(artist.all_of(ChoiceRefused)) == 1 and folder not in repr(artist.heard + other.heard)

        sky.leave(artist)
        sky.advance(SEAT_KEPT_S + 1)
        gc.collect()
        assert source not in sky.lobby.sources_in_use() and AircraftChoice(source=source) not in sky._cache
    finally:
        sky.close()


def test_pilots_who_ask_for_the_same_at_once_share_one_making():
    async def ask():
        for peer in peers:
            peer.say(ChooseAircraft(number=1, choice=AircraftChoice(source="trainer", start="air")))
        while not all(peer.all_of(StartMenu)[-1].number for peer in peers):
            await asyncio.sleep(0.01)

    sky = bare_sky()
    peers = [Peer(sky) for _ in range(3)]
    asyncio.run(ask())
    assert len({id(sky.pilots[peer.id].visual) for peer in peers}) == 1
    assert len({id(sky.pilots[peer.id].simulation) for peer in peers}) == 3


@pytest.mark.parametrize("start", ["runway", "air"])
def test_guests_start_apart_and_restart_at_their_own_berths(start):
    sky = bare_sky()
    peers = [guest(sky, aircraft=name, start=start) for name in ("trainer", "jet", "delta", "trainer")]
    fly(sky, 1.0)
    for peer in peers:
        peer.say(Restart())
    sky.advance(1 / 120)
    places = [sky.pilots[peer.id].sample().position_ned_m[:2] for peer in peers]
    for peer, place in zip(peers, places, strict=True):
        assert math.dist(place, peer.all_of(StartMenu)[-1].berth_ne_m) < 2
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 14


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.lists(st.floats(0.5, 45), min_size=64, max_size=64))
def test_berths_of_any_size_are_clear_of_each_other_on_level_ground(radii_m):
    berths, world = [], pattern(has_hills=True).pilot.simulation.world
    for radius_m in radii_m:
        berths.append(free_spawn_point(radius_m, berths))
    assert all(math.dist(a[:2], b[:2]) > a.radius_m + b.radius_m for a, b in itertools.combinations(berths, 2))
    assert {ground_altitude_m(world, north, east + math.copysign(radius, east)) for north, east, radius in berths} == {
        0
    }


def test_a_berth_moves_only_for_an_aircraft_that_it_cannot_hold():
    first = free_spawn_point(6, [])
    second = free_spawn_point(6, [first])
    assert free_spawn_point(5, [first], second)[:2] == second[:2]
    assert math.dist(free_spawn_point(40, [first], second)[:2], first[:2]) > 46


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("  Ada \t\n Love\u200blace ", "Ada Lovelace"),
        ("\u202eevil\u2066\x00\x9b", "evil"),
        ("\u3164\u2800 \u0301", ""),
        ("x" + "\u0353" * 30, "x" + "\u0353" * 3),
        ("<b>[red]Zoë 李</b>", "<b>[red]Zoë 李</b>"),
    ],
)
def test_names_are_cleaned(name, clean):
    assert clean_name(name) == clean


def test_names_are_made_unique_within_their_length():
    assert unique_name("", ["pilot", "Pilot 2"]) == "Pilot 3"
    assert unique_name("\uff21da", ["ada"]) == "\uff21da 2"
    assert unique_name("x" * MAX_NAME_LENGTH, ["x" * MAX_NAME_LENGTH]) == "x" * (MAX_NAME_LENGTH - 2) + " 2"


def test_a_stream_of_renames_reaches_the_others_as_a_few_and_ends_on_the_last():
    sky = bare_sky()
    watcher, fidget = Peer(sky), guest(sky)
    for number in range(40):
        fidget.say(Rename(name=f"N{number}"))
        fly(sky, 0.05)
    fly(sky, 2.0)
    assert len(watcher.all_of(PilotAdded)) <= 8 and watcher.roster[fidget.id].name == "N39"
