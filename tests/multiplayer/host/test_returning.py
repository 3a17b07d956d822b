"""A guest who reloads the page, or opens the link again."""

import pytest
from msgspec import structs

from hingeline.multiplayer.host.aircraft import RELOAD_S
from hingeline.server.protocol import ControlInput, Handover, Rename, SetAutopilot
from tests.support.browser_pilot import wait_for_autopilot
from tests.support.newcomer import Newcomer
from tests.support.sky import bare_sky
from tests.support.sky_peers import Owner, Peer, fly, guest

LOADING_S = 30.0


def own(peer):
    return peer.last("snapshot")["pilots"][0]


def flown(sky, peer, seconds):
    track = []
    for _ in range(round(2 * seconds)):
        fly(sky, 0.5)
        track.append(sky.pilots[peer.id].moment().instruments)
    return track


@pytest.mark.parametrize("aircraft", ["trainer", "jet"])
def test_a_reload_just_after_lift_off_climbs_on_while_the_page_loads(aircraft):
    first = guest(sky := bare_sky(), aircraft=aircraft)
    Newcomer(sky.pilots[first.id], sky.advance).take_off()
    sky.leave(first)
    track = flown(sky, first, 3)
    second = Peer(sky, ticket=first.welcome.ticket)
    track += flown(sky, second, LOADING_S)
    assert own(second)["moment"]["controls"]["throttle"] == 1
    assert not any(gauges.on_ground for gauges in track)
    assert track[-1].height_m > 60


@pytest.mark.parametrize("away_s", [2.0, RELOAD_S + 5])
def test_a_turn_is_levelled_until_the_page_answers_and_the_throttle_is_as_it_was_left(away_s):
    first = guest(sky := bare_sky(), start="air")
    pilot = sky.pilots[first.id]
    controls = structs.replace(pilot.moment().controls, roll=1.0, throttle=0.8)
    first.say(stick := ControlInput(flight_number=pilot.flight_number, seen_time_s=0.0, controls=controls))
    fly(sky, 0.9)
    sky.leave(first)
    fly(sky, away_s)
    second = Peer(sky, ticket=first.welcome.ticket)
    track = flown(sky, second, LOADING_S)
    assert own(second)["moment"]["controls"]["throttle"] == 0.8
    assert abs(track[-1].bank_rad) < 0.02
    assert track[-1].altitude_m == pytest.approx(track[10].altitude_m, abs=10)
    second.say(stick)
    fly(sky, 0.5)
    assert pilot.moment().controls.roll == 1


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
    assert (handover.pilots_throttle, handover.moment.controls.throttle) == (0.75, 0)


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
