"""What an owner does with a server that misbehaves, and with its own disk."""

import asyncio
import hashlib
import os
import stat
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from hingeline.common.errors import HingelineError
from hingeline.multiplayer.client import storage, validation
from hingeline.multiplayer.client.clock import ContinuousClock
from hingeline.multiplayer.client.http import checked_link, open_http
from hingeline.multiplayer.client.offer import AircraftOffer, offer_aircraft
from hingeline.multiplayer.client.server_state import PeerTable
from hingeline.multiplayer.packing import StateReport
from hingeline.server.choice import AircraftChoice
from hingeline.server.protocol import PilotInfo, Roster
from tests.support.owners import private_tickets  # noqa: F401
from tests.support.sky import pattern

CONTENT = b"x" * 1000
URL = f"models/{hashlib.sha256(CONTENT).hexdigest()}.glb"
LINK = checked_link("http://127.0.0.1:8172/secret")


def asked_of(answer, ask):
    """Gives the outcome, and the paths that the server was asked for."""
    paths = []

    async def handle(request):
        paths.append(request.path)
        return answer()

    async def run():
        app = web.Application()
        app.router.add_route("*", "/{rest:.*}", handle)
        async with (
            Server(app, host="127.0.0.1") as server,
            open_http(checked_link(str(server.make_url("/t/")))) as http,
        ):
            return await ask(http)

    try:
        return asyncio.run(run()), paths
    except HingelineError as error:
        return str(error), paths


def download(url=URL, max_bytes=1000):
    return lambda http: http.download(url, "models", "glb", max_bytes)


def test_a_download_is_held_to_its_hash_and_its_size():
    assert asked_of(lambda: web.Response(body=CONTENT), download()) == (CONTENT, [f"/t/{URL}"])
    assert "does not match its hash" in asked_of(lambda: web.Response(body=b"other"), download())[0]
    assert "over 999 bytes" in asked_of(lambda: web.Response(body=CONTENT), download(max_bytes=999))[0]


@pytest.mark.parametrize("url", [f"../{URL}", f"{URL}?x", "models/plane.glb", f"models/../{URL}"])
def test_a_file_outside_the_link_is_not_asked_for(url):
    outcome, paths = asked_of(web.Response, download(url))
    assert ("not in models/" in outcome, paths) == (True, [])


@pytest.mark.parametrize("ask", [download(), lambda http: http.socket(), lambda http: http.check_reachable()])
def test_no_redirect_is_followed(ask):
    outcome, paths = asked_of(lambda: web.Response(status=307, headers={"Location": "/elsewhere"}), ask)
    assert ("sends that link elsewhere" in outcome, len(paths)) == (True, 1)


@given(st.text() | st.text().map("http://{}".format))
def test_any_text_is_a_link_or_one_line(text):
    try:
        assert checked_link(text).root.endswith("/")
    except HingelineError as error:
        assert "\n" not in str(error)


@given(st.text())
def test_a_servers_words_cannot_work_a_terminal(text):
    assert validation.printable_line(f"\x1b[2J{text}\n").isprintable()


def test_a_report_must_fit_a_known_aircraft():
    pilot, peers = pattern().pilot, PeerTable(own_id=1)
    peers.update_roster(
        Roster(pilots=tuple(PilotInfo(pilot_id=n, name="", aircraft=pilot.visual.info) for n in (1, 2)))
    )
    good = StateReport(2, 0, 0.0, pilot.sample())
    changes = {"part_values_si": ()}, {"attitude_wxyz": (0.0, 0.0, 0.0, 0.0)}
    peers.add_reports([good._replace(pilot_id=1), good._replace(pilot_id=3)])
    peers.add_reports(good._replace(sample=structs.replace(good.sample, **change)) for change in changes)
    assert peers.reporting() == []
    peers.add_reports([good])
    assert [report for _, report in peers.reporting()] == [good]


def test_the_timeline_outlives_a_servers_restart(monkeypatch):
    clock, local_s = ContinuousClock(), 10.0
    monkeypatch.setattr("time.perf_counter", lambda: local_s)
    clock.add_ping(10.0, 500.0)
    local_s = 20.0
    clock.add_ping(20.0, 1.0)
    assert (clock.now_s(), clock.lead_s) == pytest.approx((510, 509))


def test_a_ticket_is_private_and_for_one_live_process():
    with closing(storage.TicketStore(LINK, "Ada")) as first:
        first.save("a longer ticket")
        first.save("short")
        with closing(storage.TicketStore(LINK, "Ada")) as namesake:
            assert namesake.ticket == ""
    with closing(storage.TicketStore(LINK, "Ada")) as again, closing(storage.TicketStore(LINK, "Bo")) as other:
        assert (again.ticket, other.ticket) == ("short", "")
    for path in (storage.state_folder() / "tickets").iterdir():
        assert "secret" not in path.name
        assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_dropped_model_is_kept_for_a_restart_but_not_for_good(tmp_path):
    def store():
        return storage.ChoiceStore(LINK, "Ada", AircraftChoice(source="trainer"))

    (model := tmp_path / "plane.glb").write_bytes(CONTENT)
    store().save(AircraftOffer(AircraftChoice(source="key"), {"plane.glb": model}, pattern().pilot.visual.info))
    folder = store().find("key").folder
    assert (folder / "plane.glb").read_bytes() == CONTENT
    os.utime(folder.parent, (0, time.time() - storage.EXPIRY_S - 1))
    assert store().find("key") is None
    assert not folder.parent.exists()


@pytest.mark.parametrize(
    ("sources", "sent"),
    [
        (["a/plane.gltf", "a/textures/skin.png"], ["plane.gltf", "textures/skin.png"]),
        (
            ["Cub/scene.gltf", "Cub/scene.bin", "Cub.rig.toml"],
            ["Cub/scene.gltf", "Cub/scene.bin", "Cub/scene.rig.toml"],
        ),
        (["a/plane.gltf", "b/skin.png"], None),
    ],
)
def test_files_are_named_from_the_aircrafts_folder_and_none_beyond_it_is_sent(tmp_path, sources, sent):
    paths = tuple(tmp_path / source for source in sources)
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
    pilot = pattern().pilot
    arguments = AircraftChoice(source="given"), replace(pilot.simulation.aircraft, sources=paths), pilot.visual.info
    if sent:
        assert list(offer_aircraft(*arguments).files) == sent
    else:
        with pytest.raises(HingelineError, match="nothing outside its own folder"):
            offer_aircraft(*arguments)
