import math
import runpy
from pathlib import Path

import pytest

import hingeline
from hingeline.multiplayer.client.join import other_pilot_at
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report, unpack_frame
from hingeline.scene.aircraft_visual import aircraft_visual
from hingeline.scene.sampler import sample_aircraft
from hingeline.server.protocol import PilotInfo
from tests.support.browser_server import PATIENCE_S
from tests.support.owners import private_tickets, seat_of  # noqa: F401
from tests.support.sky import sky_server

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/wingman.py"))


def off_station_m(leader, sim):
    """The station is 20 m behind the leader and 25 m to the right of its track."""
    north, east, down = sim.state.position_ned[0] - leader.state.position_ned[0]
    track = math.atan2(*leader.state.velocity_ned[0, 1::-1])
    ahead, right = north * math.cos(track) + east * math.sin(track), east * math.cos(track) - north * math.sin(track)
    return math.hypot(ahead + 20, right - 25, down)


@pytest.mark.parametrize(("name", "airspeed"), [("trainer", 45), ("jet", 150)])
def test_it_holds_its_station_within_15_m_on_reports_that_are_200_ms_old(name, airspeed):
    world = hingeline.World(wind_ned=(3, 5, 0), turbulence=0.5)
    leader, sim = (hingeline.Simulation(hingeline.load(name), world=world, seed=seed) for seed in (0, 1))
    leader.reset(altitude=500, airspeed=airspeed)
    autopilot, wingman = hingeline.Autopilot(leader), EXAMPLE["Wingman"](sim)
    info, frames, flight, misses_m = PilotInfo(pilot_id=1, name="One", aircraft=aircraft_visual(leader).info), [], 0, []
    for tick in range(1600):
        time_s = tick / 20
        autopilot.targets.heading[0] = 2.0 if 2 < time_s < 25 else 0.0
        autopilot.targets.altitude[0] = 500 + 1.5 * min(max(time_s - 45, 0), 20)
        if time_s == 70:
            leader.reset(east=150, altitude=530, airspeed=airspeed)
            flight += 1
        frames.append(pack_frame([pack_report(StateReport(1, flight, time_s, sample_aircraft(leader)))]))
        [report] = unpack_frame(frames[max(tick - 4, 0)])
        wingman.update(other_pilot_at(time_s, info, report), 0.05)
        autopilot.update(0.05)
        if report.flight_number == flight:
            misses_m.append(off_station_m(leader, sim))
        leader.step(6)
        sim.step(6)
    assert max(misses_m) < 15


def test_it_finds_its_leader_on_a_server():
    with sky_server(is_stepped=False) as server, hingeline.join(server.link, name="One") as leader:
        leader.sim.reset(north=3000, east=2000, altitude=900, heading=1.0)

        def is_far():
            leader.step(0)
            assert leader.sim.state.time[0] < PATIENCE_S
            wingman = leader.others.get("Wingman")
            return not wingman or abs(math.dist(wingman.position_ned, leader.sim.state.position_ned[0]) - 32) > 5

        EXAMPLE["fly_wingman"](server.link, "One", keeps_on=is_far)
