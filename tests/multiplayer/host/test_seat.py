"""A seat's state machine, and a pilot who reloads the page or opens the link again."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from hingeline.multiplayer.host.aircraft import RELOAD_S
from hingeline.multiplayer.host.seat import TAKE_OVER_S, TRANSITIONS, SeatEvent, SeatState
from hingeline.multiplayer.host.session import TICK_S
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report
from hingeline.server.protocol import ControlInput, Handover, Pause, Rename, SetAutopilot
from tests.support.browser_pilot import wait_for_autopilot
from tests.support.newcomer import Newcomer
from tests.support.sky import bare_sky
from tests.support.sky_peers import Owner, Peer, fly, guest

LOADING_S = 30.0


def test_every_state_is_reachable_and_can_be_left_and_taken_back():
    reached = [SeatState.VACANT]
    for state in reached:
        reached += set(TRANSITIONS[state].values()) - set(reached)
    assert set(reached) == set(SeatState)
    empty, connections = {SeatState.VACANT, SeatState.ABANDONED}, {SeatEvent.GUEST_CONNECTED, SeatEvent.OWNER_CONNECTED}
    for state, exits in TRANSITIONS.items():
        if state in empty:
            assert exits.keys() == connections
        else:
            assert exits[SeatEvent.DISCONNECTED] in empty and SeatEvent.AIRCRAFT_CHANGED in exits
            assert not exits.keys() & connections


def act(sky, peer, action):
    """Do what causes a `SeatEvent`, through the session. Returns the seat's client."""
    seat = sky.seats[peer.id]
    match action:
        case "guest":
            peer = Peer(sky, ticket=seat.ticket)
        case "owner":
            peer = Peer(sky, ticket=seat.ticket, is_owner=True)
        case "leave":
            sky.leave(peer)
        case "change":
            peer.choose("trainer", None if seat.pilot.start == "air" else "air")
        case "start":
            peer.say(Pause(paused=False))
        case "report" if seat.is_owner:
            report = StateReport(peer.id, seat.pilot.flight_number + 1, sky.now_s(), seat.pilot.sample())
            sky.receive_frame(peer, pack_frame([pack_report(report)]))
        case "silence":
            sky.advance(TAKE_OVER_S)
    sky.advance(TICK_S)
    return peer


@pytest.mark.parametrize(
    "story",
    [
        "change:GUEST_WAITING leave:VACANT guest:GUEST_WAITING start:GUEST_FLYING change:GUEST_WAITING",
        "start:GUEST_FLYING silence:GUEST_FLYING leave:ABANDONED guest:GUEST_FLYING guest:GUEST_FLYING",
        "owner:OWNER_WAITING start:OWNER_WAITING silence:OWNER_WAITING change:OWNER_WAITING leave:VACANT",
        "owner:OWNER_WAITING report:OWNER_FLYING report:OWNER_FLYING change:OWNER_WAITING",
        "owner:OWNER_WAITING report:OWNER_FLYING silence:TAKEN_OVER report:HANDING_OVER report:OWNER_FLYING",
        "owner:OWNER_WAITING report:OWNER_FLYING silence:TAKEN_OVER change:OWNER_WAITING",
        "owner:OWNER_WAITING report:OWNER_FLYING silence:TAKEN_OVER leave:ABANDONED guest:GUEST_FLYING",
        "owner:OWNER_WAITING report:OWNER_FLYING leave:ABANDONED owner:HANDING_OVER leave:ABANDONED",
        "start:GUEST_FLYING owner:HANDING_OVER change:OWNER_WAITING",
    ],
)
def test_each_action_leads_to_its_state(story):
    peer = Peer(sky := bare_sky())
    assert sky.seats[peer.id].state is SeatState.GUEST_WAITING
    for action, state in (step.split(":") for step in story.split()):
        peer = act(sky, peer, action)
        assert (action, sky.seats[peer.id].state.name) == (action, state)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["guest", "owner", "leave", "change", "start", "report", "silence"]), max_size=12))
def test_no_order_of_actions_breaks_a_seat(actions):
    peer = Peer(sky := bare_sky(log=(log := []).append))
    for action in actions:
        peer = act(sky, peer, action)
        assert "failed" not in "".join(log)
        seat = sky.seats[peer.id]
        assert (seat.client is None) == (seat.state in (SeatState.VACANT, SeatState.ABANDONED))
        assert (seat.report is None) == seat.is_waiting


def test_an_event_that_a_state_does_not_take_is_an_error():
    peer = Peer(sky := bare_sky())
    with pytest.raises(RuntimeError, match="OWNER_CONNECTED in state GUEST_WAITING"):
        sky.seats[peer.id].connect(peer, is_owner=True)


def own(peer):
    return peer.last("snapshot")["pilots"][0]


def flown(sky, peer, seconds):
    track = []
    for _ in range(round(2 * seconds)):
        fly(sky, 0.5)
        track.append(sky.pilots[peer.id].sample().instruments)
    return track


@pytest.mark.parametrize("aircraft", ["trainer", "jet"])
def test_a_reload_just_after_lift_off_climbs_on_while_the_page_loads(aircraft):
    first = guest(sky := bare_sky(), aircraft=aircraft)
    Newcomer(sky.pilots[first.id], sky.advance).take_off()
    sky.leave(first)
    track = flown(sky, first, 3)
    second = Peer(sky, ticket=first.welcome.ticket)
    track += flown(sky, second, LOADING_S)
    assert own(second)["sample"]["controls"]["throttle"] == 1
    assert not any(gauges.on_ground for gauges in track)
    assert track[-1].height_m > 60


@pytest.mark.parametrize("away_s", [2.0, RELOAD_S + 5])
def test_a_turn_is_levelled_until_the_page_answers_and_the_throttle_is_as_it_was_left(away_s):
    first = guest(sky := bare_sky(), start="air")
    pilot = sky.pilots[first.id]
    controls = structs.replace(pilot.sample().controls, roll=1.0, throttle=0.8)
    first.say(stick := ControlInput(flight_number=pilot.flight_number, seen_time_s=0.0, controls=controls))
    fly(sky, 0.9)
    sky.leave(first)
    fly(sky, away_s)
    second = Peer(sky, ticket=first.welcome.ticket)
    track = flown(sky, second, LOADING_S)
    assert own(second)["sample"]["controls"]["throttle"] == 0.8
    assert abs(track[-1].bank_rad) < 0.02
    assert track[-1].altitude_m == pytest.approx(track[10].altitude_m, abs=10)
    second.say(stick)
    fly(sky, 0.5)
    assert pilot.sample().controls.roll == 1


def test_the_autopilot_flies_on_through_an_absence():
    first = guest(sky := bare_sky(), start="air")
    for number, switch in enumerate(("altitude", "airspeed"), 1):
        first.say(SetAutopilot(switch=switch, number=number))
    fly(sky, 0.1)
    wait_for_autopilot(sky.pilots[first.id])
    fly(sky, 1.0)
    targets = own(first)["autopilot"]["targets_si"]
    assert own(first)["engage_number"] == 2
    sky.leave(first)
    fly(sky, 30.0)
    second = Peer(sky, ticket=first.welcome.ticket)
    gauges = flown(sky, second, 5)[-1]
    assert own(second)["autopilot"]["targets_si"] == targets
    assert (gauges.altitude_m, gauges.indicated_airspeed_m_s) == pytest.approx(tuple(targets.values()), abs=2)


def test_an_owner_is_handed_the_throttle_as_it_was_left():
    first = Owner(sky := bare_sky(), altitude=800.0, throttle=0.75)
    fly(sky, 0.5, first)
    sky.leave(first)
    fly(sky, 5.0)
    [handover] = Owner(sky, ticket=first.welcome.ticket).all_of(Handover)
    assert (handover.pilots_throttle, handover.sample.controls.throttle) == (0.75, 0)


def test_a_spare_ticket_takes_back_only_a_seat_that_is_empty():
    first = guest(sky := bare_sky(), "Bob", start="air")
    spares = ("stale", first.welcome.ticket)
    assert Peer(sky, "Bob", spare_tickets=spares).id != first.id
    sky.leave(first)
    again = Peer(sky, "Bob", spare_tickets=spares)
    assert (again.id, again.roster[again.id].name) == (first.id, "Bob")


@pytest.mark.parametrize("is_typed_later", [False, True])
def test_with_no_ticket_the_name_is_free_but_the_aircraft_is_not(is_typed_later):
    first, watcher = guest(sky := bare_sky(), "Bob", start="air"), Peer(sky)
    fly(sky, 0.1)
    sky.leave(first)
    second = guest(sky, "" if is_typed_later else "Bob")
    if is_typed_later:
        second.say(Rename(name="Bob"))
    fly(sky, 0.2)
    assert [watcher.roster[each.id].name for each in (second, first)] == ["Bob", "Bob 2"]
