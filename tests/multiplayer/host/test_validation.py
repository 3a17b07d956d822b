import math
import struct

import pytest
from msgspec import structs

from hingeline.multiplayer.host.seat import REFUSAL_TIMEOUT_S
from hingeline.multiplayer.host.session import TICK_S
from hingeline.multiplayer.host.validation import RESTART_BURST
from hingeline.multiplayer.packing import pack_frame, pack_report
from hingeline.scene.sample import ControlSample
from hingeline.server.protocol import ControlInput, Goodbye, Handover
from tests.support.sky import bare_sky
from tests.support.sky_peers import Owner, Peer, fly, guest


@pytest.fixture
def owner():
    owner = Owner(bare_sky())
    fly(owner.sky, 0.5, owner)
    owner.sky.advance(TICK_S)
    owner.sim.advance(TICK_S)
    return owner


def not_finite(owner):
    return pack_frame([pack_report(owner.report())[:-2] + struct.pack("<e", math.nan)])


@pytest.mark.parametrize(
    "frame",
    [
        lambda owner, victim: pack_frame([pack_report(owner.report(pilot_id=victim.id))]),
        lambda owner, victim: pack_frame([pack_report(owner.report()), pack_report(owner.report(pilot_id=victim.id))]),
        lambda owner, _: pack_frame([pack_report(owner.report())])[:-1],
        lambda owner, _: not_finite(owner),
        lambda *_: pack_frame([]),
        lambda *_: b"",
    ],
)
@pytest.mark.parametrize("victim_is_owner", [False, True])
def test_a_claim_on_anothers_aircraft_or_a_broken_frame_ends_that_connection_alone(owner, frame, victim_is_owner):
    sky = owner.sky
    victim, watcher = Owner(sky, parked=True) if victim_is_owner else guest(sky), Peer(sky)
    fly(sky, 0.2, *[victim] * victim_is_owner)
    sky.receive_frame(owner, frame(owner, victim))
    assert owner.all_of(Goodbye) and owner not in sky.clients
    sky.advance(TICK_S)
    assert watcher.seen[victim.id].sample.instruments.altitude_m < 3 and not victim.all_of(Goodbye)


def test_a_guest_may_send_no_state_and_an_owner_no_input(owner):
    peer = guest(sky := owner.sky)
    sky.receive_frame(peer, pack_frame([pack_report(owner.report(pilot_id=peer.id))]))
    owner.say(ControlInput(flight_number=1, seen_time_s=0.0, controls=ControlSample()))
    sky.advance(TICK_S)
    assert peer.all_of(Goodbye) and owner.all_of(Goodbye)
    assert sky.pilots[peer.id].sample().instruments.on_ground


@pytest.mark.parametrize(
    "changes",
    [
        {"controls": ControlSample(pitch=1.2)},
        {"controls": ControlSample(flaps=-0.5)},
        {"attitude_wxyz": (0.0, 0.0, 0.0, 0.0)},
        {"attitude_wxyz": (1.0, 1.0, 0.0, 0.0)},
        {"part_values_si": (0.0,)},
        {"gauges": {"spools": (1.0, 1.0), "rpm_shares": (1.0, 1.0)}},
        {"gauges": {"rpm_shares": (5000.0,)}},
        {"gauges": {"crash_cause": 15}},
        {"velocity_ned_m_s": (700.0, 0.0, 0.0)},
        {"position_ned_m": (0.0, 0.0, 100.0)},
        {"position_ned_m": (0.0, 0.0, -200_000.0)},
        {"time_s": 0.1},
        {"time_s": 2.0},
        {"time_s": -1e300},
    ],
)
def test_an_impossible_state_is_refused_even_for_a_new_flight(owner, changes):
    changes = dict(changes)
    gauges = structs.replace(owner.report().sample.instruments, **changes.pop("gauges", {}))
    assert not owner.send_report(owner.report(flight_number=2, instruments=gauges, **changes))
    assert owner.send_report(owner.report(flight_number=2))


def test_a_leap_needs_a_new_flight_and_those_are_limited(owner):
    owner.sim.reset(east=3000.0)
    assert not owner.send_report()
    taken = [owner.send_report(owner.report(flight_number=2 + k, time_s=0.55 + 1e-3 * k)) for k in range(30)]
    assert sum(taken) == RESTART_BURST and taken[0]


def test_creeping_faster_than_the_stated_speed_is_soon_refused(owner):
    for _ in range(60):
        owner.sky.advance(TICK_S)
        owner.sim.advance(2 * TICK_S)
        is_taken = owner.send_report()
    assert not is_taken


def test_an_owner_who_is_never_believed_is_told_why():
    owner = Owner(sky := bare_sky())
    for _ in range(2):
        owner.send_report(owner.report(part_values_si=()))
        sky.advance(REFUSAL_TIMEOUT_S + 1)
    assert "parts" in owner.all_of(Goodbye)[0].reason


def test_reports_bunched_after_a_stall_of_a_second_are_taken_with_no_take_over():
    owner, held = Owner(sky := bare_sky(), aircraft="jet", airspeed=150.0, turn_rate=0.15), []
    fly(sky, 0.5, owner)
    for _ in range(26):  # with the line's own delay
        sky.advance(TICK_S)
        owner.sim.advance(TICK_S)
        held.append(owner.report())
        assert sky.seats[owner.id].flown_by == "owner"
    assert all(map(owner.send_report, held)) and not owner.all_of(Handover)


@pytest.mark.parametrize("jump_s", [-0.4, 0.4])
def test_a_clocks_correction_costs_at_most_its_own_length_of_reports(owner, jump_s):
    taken = []
    for _ in range(20):
        taken.append(owner.send_report(owner.report(time_s=owner.sky.now_s() + jump_s)))
        owner.sky.advance(TICK_S)
        owner.sim.advance(TICK_S)
    assert all(taken[9:]) and not owner.all_of(Handover)


def test_a_report_of_the_former_aircraft_does_no_harm(owner):
    stale = owner.report(time_s=owner.sky.now_s() - 0.02)
    owner.choose("trainer", "air")
    assert not owner.send_report(stale)
    owner.sim.reset(east=5000.0)
    fly(owner.sky, 0.2, owner)
    assert not owner.all_of(Goodbye)


@pytest.mark.parametrize("aircraft", ["trainer", "jet"])
def test_wild_flying_into_the_ground_is_all_believed(aircraft):
    owner = Owner(sky := bare_sky(), aircraft=aircraft, altitude=250.0)
    owner.sim.controls.throttle, owner.sim.controls.roll = owner.sim.max_throttle, 1.0
    for second in range(40):
        owner.sim.controls.pitch = 1.0 if second == 1 else -0.5
        if not owner.sim.state.crashed[0]:
            fly(sky, 1.0, owner)
    fly(sky, 0.2, owner)
    assert sky.seats[owner.id].report.sample.instruments.crashed
