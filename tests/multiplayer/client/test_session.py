import asyncio
import json
import time
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest

import hingeline
from hingeline.dynamics.models.options import PhysicsOptions
from hingeline.multiplayer.packing import StateReport, unpack_frame
from hingeline.scene.sample import ControlSample
from hingeline.server import protocol
from hingeline.server.choice import AircraftChoice, WindSetting
from hingeline.server.serve import record_session
from tests.support.browser_server import PATIENCE_S
from tests.support.commands import run_command
from tests.support.lobbies import stored
from tests.support.owners import cockpit_with_page, fly_until, private_tickets, seat_of  # noqa: F401
from tests.support.rigs import complete
from tests.support.sky import sky_server


@pytest.fixture
def server():
    with sky_server(is_stepped=False) as server:
        yield server


def snapshot(page):
    return json.loads(page.offered[protocol.SessionSnapshot])


def test_the_page_is_shown_the_others_and_they_are_recorded(server, tmp_path):
    with (
        hingeline.join(server.link, "jet", name="First") as first,
        cockpit_with_page(server.link) as (session, page),
        record_session(session, tmp_path / "flight.hlrec"),
    ):
        fly_until(
            lambda: StateReport in page.offered and first.others and page.all_of(protocol.PilotStatusList),
            first,
            session,
        )
        start_s = session.time_s
        fly_until(lambda: session.time_s > start_s + 0.3, first, session)
        [welcome], [arrival] = page.all_of(protocol.Welcome), page.all_of(protocol.PilotAdded)
        [report] = unpack_frame(page.offered[StateReport])
        assert (welcome.is_shared, welcome.rights, welcome.ticket) == (True, (), "")
        assert report.pilot_id == arrival.pilot.pilot_id != welcome.pilot_id
        assert session.file(arrival.pilot.aircraft.model.url) == seat_of(server, "First").pilot.visual.glb
        assert [state["pilot_id"] for state in snapshot(page)["pilots"]] == [welcome.pilot_id]
        assert session.time_s <= session.now_s() == pytest.approx(server.sky.now_s(), abs=0.1)
        session.receive(page, protocol.Follow(pilot_id=report.pilot_id))
        server.wait_until(lambda: seat_of(server, "Ada").followed_id == seat_of(server, "First").pilot_id)
    flights = hingeline.read_recording(tmp_path / "flight.hlrec")
    assert {flight.aircraft_name for flight in flights} == {
        "Trainer",
        "Jet",
    }


def test_a_variant_is_flown_here_and_the_server_is_told_only_its_built_in(server):
    physics = PhysicsOptions("arcade", hingeline.ArcadePhysics, {"roll_rate": "3"})
    with cockpit_with_page(server.link, physics=physics) as (session, page):
        assert session.pilot.simulation.physics.roll_rate == 3
        assert page.all_of(protocol.StartMenu)[0].variant == "arcade, roll_rate=3"
        theirs = seat_of(server, "Ada").pilot
        assert (type(theirs.simulation.physics), theirs.visual.info.variant) == (hingeline.ArcadePhysics, "")


def test_input_acts_at_once_and_nothing_pauses_or_changes_the_wind(server):
    with cockpit_with_page(server.link) as (session, page):
        pilot = session.pilots[0]
        roll = protocol.ControlInput(flight_number=pilot.flight_number, seen_time_s=0, controls=ControlSample(roll=0.5))
        for request in (roll, protocol.Pause(paused=True), protocol.SetWind(wind=WindSetting(speed_m_s=20))):
            session.receive(page, request)
        assert pilot.simulation.controls.roll[0] == 0.5
        seat = seat_of(server, "Ada")
        fly_until(lambda: seat.report and seat.report.sample.instruments.bank_rad > 0.02, session)
        assert (snapshot(page)["paused"], session.world.wind_ned) == (False, (0, 0, 0))


def test_the_start_page_waits_unseen_and_a_restart_is_at_the_berth(server):
    with (
        hingeline.join(server.link),
        cockpit_with_page(server.link, opens_menu=True, start="runway") as (session, page),
    ):
        seat, start_s = seat_of(server, "Ada"), session.now_s()
        fly_until(lambda: session.time_s > start_s + 0.2, session)
        assert (snapshot(page)["paused"], page.all_of(protocol.StartMenu)[0].opens, seat.report) == (True, True, None)
        session.receive(page, protocol.Pause(paused=False))
        first = fly_until(lambda: seat.report, session)
        session.receive(page, protocol.Restart())
        fly_until(lambda: seat.report.flight_number != first.flight_number, session)
        assert seat.report.sample.position_ned_m[:2] == pytest.approx(seat.pilot.spawn[:2], abs=0.5)
        assert any(seat.pilot.spawn[:2])


def test_a_dropped_model_reaches_the_server_and_a_refused_one_changes_nothing(server):
    async def choose(session, page, number, glb):
        source = await stored(session.lobby.catalogue.uploads, {"plane.glb": glb})
        session.receive(page, protocol.ChooseAircraft(number=number, choice=AircraftChoice(source=source)))
        async with asyncio.timeout(PATIENCE_S):
            while not (
                found := [m for m in page.all_of(protocol.StartMenu | protocol.ChoiceRefused) if m.number == number]
            ):
                session.advance(0.0)
                await asyncio.sleep(0.01)
        return found[0]

    with cockpit_with_page(server.link) as (session, page), pytest.MonkeyPatch.context() as patch:
        seat = seat_of(server, "Ada")
        patch.setattr(server.sky.lobby, "load", Mock(side_effect=hingeline.HingelineError("Too many triangles.")))
        assert "Too many triangles" in asyncio.run(choose(session, page, 1, complete().builder.glb())).reason
        now_s = session.now_s()
        fly_until(lambda: seat.report and seat.report.time_s > now_s, session)
        patch.undo()
        assert isinstance(asyncio.run(choose(session, page, 2, complete().builder.glb())), protocol.StartMenu)
        session.receive(page, protocol.Pause(paused=False))
        fly_until(lambda: seat.report, session)
        assert seat.pilot.visual.info.name == session.pilots[0].visual.info.name == "plane"


def test_it_flies_on_without_a_server_and_joins_the_next(server):
    time.sleep(0.5)  # so that the next server's clock is behind
    with cockpit_with_page(server.link) as (session, page):
        fly_until(lambda: seat_of(server, "Ada").report, session)
        state = session.pilots[0].simulation.state
        server.stop()
        fly_until(lambda: "cannot be reached" in page.all_of(protocol.Notice)[-1].text, session)
        north_m, time_s = state.position_ned[0, 0], session.time_s
        with sky_server(is_stepped=False, port=urlsplit(server.link).port, wind=WindSetting(speed_m_s=3)) as second:
            report = fly_until(lambda: (seat := seat_of(second, "Ada")) and seat.report, session)
            assert report.sample.position_ned_m[0] > north_m
            assert report.time_s < second.sky.now_s() + 0.1
            session.advance(0.0)
            assert (session.time_s > time_s, page.all_of(protocol.Notice)[-1].text) == (True, "")
            assert page.all_of(protocol.WorldUpdate)[-1].world.wind_ned_m_s[0] == -3


def test_an_aircraft_picked_on_the_start_page_is_taken_back(server):
    with hingeline.join(server.link, "jet", name="Ada") as earlier:
        fly_until(lambda: seat_of(server, "Ada").report, earlier)
    with cockpit_with_page(server.link, opens_menu=True, start=None) as (session, page):
        fly_until(lambda: seat_of(server, "Ada").flown_by == "owner", session)
        assert (session.pilots[0].visual.info.name, page.all_of(protocol.StartMenu)[0].opens) == ("Jet", False)
        assert session.pilots[0].sample().instruments.airspeed_m_s > 100


@pytest.mark.parametrize("opens_menu", [True, False])
@pytest.mark.parametrize("file", ["plane.glb", None])
def test_the_same_command_takes_back_what_was_dropped_or_picked_on_the_page(server, file, opens_menu):
    async def choose(session, page):
        source = await stored(session.lobby.catalogue.uploads, {file: complete().builder.glb()}) if file else "jet"
        session.receive(page, protocol.ChooseAircraft(number=1, choice=AircraftChoice(source=source, start="air")))
        async with asyncio.timeout(PATIENCE_S):
            while not any(menu.number for menu in page.all_of(protocol.StartMenu)):
                await asyncio.sleep(0.01)

    with cockpit_with_page(server.link, opens_menu=opens_menu) as (session, page):
        asyncio.run(choose(session, page))
        session.receive(page, protocol.Pause(paused=False))
        seat, name = seat_of(server, "Ada"), session.pilots[0].visual.info.name
        left = fly_until(lambda: seat.report and seat.report.sample.position_ned_m[0] > 20 and seat.report, session)
    server.wait_until(lambda: seat.client is None)
    with cockpit_with_page(server.link, opens_menu=opens_menu) as (session, page):
        [menu] = page.all_of(protocol.StartMenu)
        assert (session.pilots[0].visual.info.name, menu.opens) == (name, False)
        assert menu.choice.source in [listing.source for listing in menu.listings]
        fly_until(lambda: seat.flown_by == "owner", session)
        assert seat.report.flight_number == left.flight_number
        assert seat.report.sample.position_ned_m[0] > left.sample.position_ned_m[0]
        assert seat.report.sample.controls.throttle == left.sample.controls.throttle > 0


def test_an_owners_wait_on_the_start_page_is_not_recorded(server, tmp_path):
    with (
        hingeline.join(server.link, "jet") as other,
        cockpit_with_page(server.link, opens_menu=True) as (session, page),
        record_session(session, tmp_path / "flight.hlrec"),
    ):
        fly_until(lambda: StateReport in page.offered, other, session)
        start_s = session.time_s
        fly_until(lambda: session.time_s > start_s + 0.3, other, session)
    assert [flight.aircraft_name for flight in hingeline.read_recording(tmp_path / "flight.hlrec")] == ["Jet"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--join", "{link}x"], "token is wrong"), (["--join", "sky"], "not a link"), (["--name", "Ada"], "--join LINK")],
)
def test_the_command_refuses_in_one_line(server, arguments, words):
    arguments = [each.format(link=server.link.rstrip("/")) for each in arguments]
    result = run_command("fly", "--no-browser", "--port", 0, *arguments)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout, words in line) == (2, "", True)
