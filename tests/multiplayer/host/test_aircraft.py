import copy
import math

import numpy as np
import pytest

from hingeline.multiplayer.dead_reckoning import dead_reckon
from hingeline.multiplayer.host.aircraft import ServerAircraft, SpawnPoint
from hingeline.multiplayer.host.seat import TAKE_OVER_S
from hingeline.multiplayer.host.session import TICK_S
from hingeline.multiplayer.packing import StateReport
from hingeline.scene.sample import ControlSample
from hingeline.scene.sampler import sample_aircraft
from hingeline.server.protocol import ControlInput, Handover
from tests.support.sky import bare_sky, pattern
from tests.support.sky_peers import Owner, Peer, fly, guest


def carry_on(owner, handover):
    sample = handover.sample
    owner.flight_number = handover.flight_number
    owner.sim.reset(
        position_ned=sample.position_ned_m,
        velocity_ned=sample.velocity_ned_m_s,
        attitude=sample.attitude_wxyz,
        trim=False,
    )


@pytest.mark.parametrize("aircraft", ["trainer", "jet", "delta"])
def test_the_server_carries_on_just_as_the_owner_would_have(aircraft):
    sky = bare_sky()
    speed_m_s = 1.7 * pattern(aircraft).pilot.simulation.stall_speed
    owner = Owner(sky, aircraft=aircraft, altitude=800.0, airspeed=speed_m_s, turn_rate=0.08, flaps=0.5, gear=1.0)
    watcher = Peer(sky)
    fly(sky, 1.0, owner)
    fly(sky, 0.1)  # the last report is as old as the line is long
    sky.leave(owner)
    fly(sky, TICK_S)
    owner.sim.advance(0.15)
    report, true = watcher.seen[owner.id], sample_aircraft(owner.sim)
    taken = report.sample
    assert (report.flight_number, report.time_s, taken.controls.throttle) == (1, sky.time_s, 0.0)
    assert taken.position_ned_m == pytest.approx(true.position_ned_m, abs=0.05)
    assert taken.velocity_ned_m_s == pytest.approx(true.velocity_ned_m_s, abs=0.15)
    assert taken.attitude_wxyz == pytest.approx(true.attitude_wxyz, abs=0.003)
    for part, value, was in zip(
        watcher.roster[owner.id].aircraft.model.parts, taken.part_values_si, true.part_values_si, strict=True
    ):
        assert part.spins or value == pytest.approx(was, abs=0.08), part.name
    assert taken.instruments.rpm_shares == pytest.approx(true.instruments.rpm_shares, abs=0.03)
    assert (taken.controls.flaps, taken.instruments.gear_extension) == (0.5, 1.0)


@pytest.mark.parametrize(
    ("aircraft", "physics"),
    [
        ("trainer", None),
        ("jet", None),
        ("delta", None),
        *(("trainer", each) for each in ("classic", "arcade", "kinematic", "tables")),
    ],
)
@pytest.mark.parametrize(("bank_deg", "pitch_deg", "trim"), [(70, -10, 0.0), (170, -20, -0.8), (30, 45, 0.8)])
def test_any_upset_ends_in_a_glide_with_the_wings_level(aircraft, physics, bank_deg, pitch_deg, trim):
    pilot = pattern(aircraft, physics=physics).pilot
    sim, stand_in = copy.copy(pilot.simulation), ServerAircraft(pilot, SpawnPoint(0, 0, 1))
    sim.reset(altitude=4000.0, bank=math.radians(bank_deg), pitch=math.radians(pitch_deg), throttle=1.0, trim=False)
    sim.controls.trim = trim
    stand_in.take_over(StateReport(0, 1, 0.0, sample_aircraft(sim)), 0.0)
    stand_in.fly(35 * 120, 35.0)
    before = stand_in.sample().instruments
    stand_in.fly(5 * 120, 40.0)
    gauges = stand_in.sample().instruments
    assert abs(gauges.bank_rad) < 0.05 and -0.25 < gauges.climb_m_s / gauges.airspeed_m_s < 0.02
    assert gauges.load_factor == pytest.approx(1, abs=0.2) or physics == "kinematic"
    assert not (gauges.stalled or gauges.crashed) and max(gauges.spools) < 0.01
    earlier_m, later_m = (each.altitude_m + each.airspeed_m_s**2 / (2 * 9.81) for each in (before, gauges))
    assert later_m < earlier_m - 5


@pytest.mark.parametrize("aircraft", ["trainer", "jet"])
@pytest.mark.parametrize("is_wreck", [False, True])
def test_a_parked_aircraft_stays_parked_and_a_wreck_a_wreck(aircraft, is_wreck):
    sky = bare_sky()
    owner = Owner(sky, aircraft=aircraft, **{"altitude": 20.0, "pitch": -1.0} if is_wreck else {"parked": True})
    fly(sky, 1.0, owner)
    sky.leave(owner)
    for _ in range(10):
        fly(sky, 0.5)
        sample = sky.seats[owner.id].report.sample
        assert sample.position_ned_m == pytest.approx(owner.sim.state.position_ned[0], abs=0.02)
        assert sample.instruments.crash_cause == owner.sim.state.crash_cause[0]
        assert sample.instruments.crashed == is_wreck


def test_an_aircraft_left_on_its_take_off_run_brakes_to_a_stop():
    owner = Owner(sky := bare_sky(), parked=True)
    owner.sim.controls.throttle = 1.0
    fly(sky, 8.0, owner)
    sky.leave(owner)
    sky.advance(30.0)
    sample = sky.seats[owner.id].report.sample
    assert np.linalg.norm(sample.velocity_ned_m_s) < 0.05 and not sample.instruments.crashed


def test_a_silent_owner_is_taken_over_where_the_others_draw_it_and_resumes_from_a_handover():
    owner, watcher = Owner(sky := bare_sky(), turn_rate=0.2), Peer(sky)
    fly(sky, 1.0, owner)
    last = owner.report()
    fly(sky, TAKE_OVER_S + 2 * TICK_S)
    taken = watcher.seen[owner.id]
    assert sky.seats[owner.id].flown_by == "nobody"
    drawn = dead_reckon(last.sample, taken.time_s - last.time_s)
    assert math.dist(taken.sample.position_ned_m, drawn.position_ned) < 0.2
    fly(sky, 3.0)
    assert not any(owner.send_report(last._replace(time_s=last.time_s + 0.2 * k)) for k in range(1, 20))
    [handover] = owner.all_of(Handover)
    assert handover.sample.position_ned_m == pytest.approx(watcher.seen[owner.id].sample.position_ned_m, abs=0.01)
    carry_on(owner, handover)
    fly(sky, 1.0, owner)
    assert sky.seats[owner.id].flown_by == "owner" and watcher.seen[owner.id].flight_number == 1


def test_an_owner_who_returns_in_time_gets_the_aircraft_as_it_is_now():
    first = Owner(sky := bare_sky(), aircraft="jet")
    fly(sky, 0.5, first)
    sky.leave(first)
    sky.advance(20.0)
    second = Owner(sky, aircraft="jet", ticket=first.welcome.ticket)
    [handover] = second.all_of(Handover)
    assert (second.id, handover.time_s) == (first.id, sky.time_s) and handover.sample.position_ned_m[0] > 2000
    assert not second.send_report()  # from its start, which does not follow
    carry_on(second, handover)
    fly(sky, 0.5, second)


def test_reckoning_does_not_bury_an_aircraft_that_was_about_to_land():
    owner = Owner(sky := bare_sky(), altitude=4.0, airspeed=35.0, climb=-2.0)
    fly(sky, 0.2, owner)
    fly(sky, TAKE_OVER_S + 2 * TICK_S)
    assert sky.seats[owner.id].report.sample.instruments.height_m > 1


def test_a_guests_aircraft_glides_when_its_page_goes_and_obeys_when_it_is_back():
    peer = guest(sky := bare_sky(), start="air")
    pilot = sky.pilots[peer.id]
    stick = ControlInput(
        flight_number=pilot.flight_number, seen_time_s=0.0, controls=ControlSample(roll=0.5, throttle=1.0)
    )
    peer.say(stick)
    fly(sky, 0.9)
    assert pilot.sample().instruments.bank_rad > 0.2
    sky.leave(peer)
    sky.advance(10.0)
    assert abs(pilot.sample().instruments.bank_rad) < 0.03 and pilot.sample().controls.throttle == 0
    Peer(sky, ticket=peer.welcome.ticket).say(stick)
    fly(sky, 0.9)
    assert pilot.sample().instruments.bank_rad > 0.1 and pilot.sample().controls.throttle == 1
