import asyncio
import math
import re
import threading
import time
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from msgspec import structs

import hingeline
from hingeline.common.errors import HingelineError
from hingeline.multiplayer.dead_reckoning import dead_reckon
from hingeline.server.choice import UploadLimits, WindSetting
from tests.support.owners import fly_until, private_tickets, seat_of  # noqa: F401
from tests.support.relay import relayed
from tests.support.rigs import complete
from tests.support.sky import sky_server


@pytest.fixture
def server():
    with sky_server(is_stepped=False) as server:
        yield server


@pytest.fixture
def model(tmp_path):
    (tmp_path / "plane.glb").write_bytes(complete().builder.glb())
    return tmp_path / "plane.glb"


def off_the_servers_m(server, name, pilot):
    """From where the server's last report puts it, at the simulation's own time."""
    report = seat_of(server, name).report
    expected = dead_reckon(report.sample, pilot.sim.state.time[0] - report.time_s).position_ned
    return math.dist(expected, pilot.sim.state.position_ned[0])


def test_the_wind_the_ground_and_the_time_are_the_servers():
    with sky_server(
        is_stepped=False, has_hills=True, wind=WindSetting(speed_m_s=6, from_deg=270, gustiness=0.3)
    ) as server:
        with hingeline.join(server.link) as pilot:
            before_s = server.sky.now_s()
            assert pilot.step(0.3) >= 0.3 - 1e-9
            assert before_s + 0.25 < pilot.sim.state.time[0] < server.sky.now_s() + 0.05
        world = pilot.sim.world
        assert (world.wind_ned, world.gustiness) == (pytest.approx((0, 6, 0)), 0.3)
        assert world.terrain.grid == server.sky.world.terrain.grid
        np.testing.assert_allclose(world.terrain.heights, server.sky.world.terrain.heights, atol=1e-3)


def test_another_pilot_is_seen_where_they_are_now_through_a_slow_line(server):
    with (
        relayed(server.link) as relay,
        hingeline.join(relay.link, "jet", name="One") as one,
        hingeline.join(server.link, name="Two") as two,
    ):
        one.sim.reset(altitude=800, airspeed=150, turn_rate=0.1)
        fly_until(lambda: "One" in two.others and two.others["One"].instruments.altitude > 700, one, two)
        one.step(0), two.step(0)
        seen, state = two.others["One"], one.sim.state
        true_ned = state.position_ned[0] + state.velocity_ned[0] * (two.sim.state.time[0] - state.time[0])
        assert math.dist(seen.position_ned, true_ned) < 5  # the line alone is worth 15 m
        assert (seen.aircraft_name, list(two.others)) == ("Jet", ["One"])
        assert seen.instruments.bank == pytest.approx(math.atan(150 * 0.1 / 9.81), abs=0.05)
        assert seen.instruments.airspeed == pytest.approx(150, abs=2)


def test_a_slow_policy_is_caught_up(server):
    with hingeline.join(server.link) as pilot:
        pilot.step()
        time.sleep(0.4)
        assert pilot.step(0.05) > 0.35


def test_a_reset_is_a_new_flight_and_any_stepping_reports(server):
    with hingeline.join(server.link, name="One") as pilot:
        first = fly_until(lambda: seat_of(server, "One").report, pilot)
        pilot.sim.reset(north=9000, altitude=2000)
        while (report := seat_of(server, "One").report).flight_number == first.flight_number:
            assert pilot.sim.state.position_ned[0, 0] < 10_000
            pilot.sim.step(6)
        assert report.sample.instruments.altitude_m == pytest.approx(2000, abs=5)


def test_a_pilot_who_joins_again_carries_on_from_the_servers_glide(server):
    with hingeline.join(server.link, name="One") as pilot:
        pilot.sim.reset(north=5000, altitude=1500)
        first = fly_until(lambda: seat_of(server, "One").report, pilot)
    seat = seat_of(server, "One")
    server.wait_until(lambda: seat.is_simulated and seat.report.time_s > first.time_s + 0.5)
    with hingeline.join(server.link, name="One") as pilot:
        pilot.step(0)
        assert off_the_servers_m(server, "One", pilot) < 1
        assert pilot.sim.controls.throttle[0] == 0
        fly_until(lambda: seat.flown_by == "owner", pilot)
        assert (list(server.sky.seats.values()), seat.report.flight_number) == ([seat], first.flight_number)


def test_a_reset_outweighs_a_handover(server):
    with hingeline.join(server.link, name="One") as pilot:
        fly_until(lambda: seat_of(server, "One").report, pilot)
        seat = seat_of(server, "One")
        server.wait_until(lambda: seat.is_simulated)  # as in a notebook, between two cells
        pilot.sim.reset(altitude=3000)
        fly_until(lambda: seat.flown_by == "owner", pilot)
        assert seat.report.sample.instruments.altitude_m == pytest.approx(3000, abs=20)


def test_a_broken_line_is_mended_with_no_jump_and_the_pilots_own_controls(server):
    with relayed(server.link, 0.0, 0.0) as relay, hingeline.join(relay.link, name="One") as pilot:
        first = fly_until(lambda: seat_of(server, "One").report, pilot)
        seat, throttle = seat_of(server, "One"), pilot.sim.controls.throttle[0]
        relay.stall(1.0)
        relay.cut()
        fly_until(lambda: seat.is_simulated and not pilot.connected, pilot)
        fly_until(lambda: pilot.connected and seat.flown_by == "owner", pilot)
        assert (list(server.sky.seats.values()), seat.report.flight_number) == ([seat], first.flight_number)
        assert off_the_servers_m(server, "One", pilot) < 1
        assert pilot.sim.controls.throttle[0] == throttle > 0


def test_a_silent_server_counts_as_a_broken_line(server, monkeypatch):
    with relayed(server.link, 0.0, 0.0) as relay, hingeline.join(relay.link) as pilot:
        monkeypatch.setattr("hingeline.multiplayer.client.connection.MAX_UNANSWERED_PINGS", 1)
        relay.stall(3.0)
        fly_until(lambda: not pilot.connected, pilot)
        assert pilot.step(0.1) >= 0.1 - 1e-9


def test_namesakes_fly_side_by_side(server):
    with hingeline.join(server.link, name="Two") as one, hingeline.join(server.link, name="Two") as two:
        fly_until(lambda: one.others and two.others, one, two)
        assert (list(one.others), list(two.others), one.berth != two.berth) == (["Two 2"], ["Two"], True)


def test_only_a_models_own_files_are_sent_and_only_once(server, model, capsys):
    model.with_name("diary.txt").write_text("private", encoding="utf-8")
    with hingeline.join(server.link, model, name="One", span=14), hingeline.join(server.link, model, span=14):
        assert seat_of(server, "One").pilot.visual.info.span_m == pytest.approx(14, rel=0.02)
    [upload] = server.sky.lobby.catalogue.uploads.kept.values()
    assert list(map(str, upload.files)) == ["plane.glb"]
    assert capsys.readouterr().err.count("Sending plane.glb to 127.0.0.1") == 1


def test_a_variant_of_a_flight_model_stays_at_home(server):
    with hingeline.join(server.link, name="One", physics=hingeline.PropPhysics) as pilot:
        assert isinstance(pilot.sim.physics, hingeline.PropPhysics)
        assert server.sky.lobby.loaded[seat_of(server, "One").pilot_id].choice.physics == "prop"


def test_it_works_inside_an_event_loop_and_leaves_no_thread(server):
    async def cell():
        with hingeline.join(server.link, name="One") as pilot:
            fly_until(lambda: seat_of(server, "One").report, pilot)
        return pilot

    pilot = asyncio.run(cell())
    assert "hingeline-join" not in [thread.name for thread in threading.enumerate()]
    with pytest.raises(HingelineError, match="has left"):
        pilot.step()


def test_the_manuals_script_runs(server, capsys):
    page = (Path(__file__).parents[3] / "docs/multiplayer.md").read_text(encoding="utf-8")
    [script] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    with hingeline.join(server.link, name="One") as pilot:
        fly_until(lambda: seat_of(server, "One").is_listed, pilot)
        exec(script, {"link": server.link})
    assert "One [" in capsys.readouterr().out


def test_a_full_server_says_so():
    with (
        sky_server(is_stepped=False, max_pilots=1) as server,
        hingeline.join(server.link),
        pytest.raises(HingelineError, match="is full"),
    ):
        hingeline.join(server.link)


def test_another_version_is_named(server, monkeypatch):
    monkeypatch.setattr("hingeline.multiplayer.client.owner.VERSION", 999)
    with pytest.raises(HingelineError, match="another version of Hingeline"):
        hingeline.join(server.link)


def test_a_model_over_the_servers_limit_is_refused(model):
    with (
        sky_server(is_stepped=False, limits=UploadLimits(size_bytes=100)) as server,
        pytest.raises(HingelineError, match="plane is too large for"),
    ):
        hingeline.join(server.link, model)


def test_a_refused_model_gives_the_servers_reason(server, model, monkeypatch):
    monkeypatch.setattr(server.sky.lobby, "load", Mock(side_effect=HingelineError("It has too many triangles.")))
    with pytest.raises(HingelineError, match=r"refused plane\. It has too many triangles\."):
        hingeline.join(server.link, model)


def test_a_server_that_imports_differently_is_refused(server):
    likeness = server.sky.default.pilot.visual
    with pytest.MonkeyPatch.context() as patch, pytest.raises(HingelineError, match="another span or mass"):
        heavier = type(likeness)(structs.replace(likeness.info, mass_kg=2 * likeness.info.mass_kg), likeness.glb)
        patch.setattr(server.sky.default.pilot, "visual", heavier)
        hingeline.join(server.link)
