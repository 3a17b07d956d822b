import asyncio
import json
import mimetypes
from contextlib import asynccontextmanager

import aiohttp
import pytest

from hingeline.common.errors import HingelineError
from hingeline.server import site
from hingeline.server.protocol import MAX_MESSAGE_BYTES, VERSION
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server

JOIN = {"type": "join", "version": VERSION}


@pytest.fixture
def server():
    with stepped_server(pilot_of()) as server:
        yield server


def get(url, **headers):
    async def fetch():
        async with aiohttp.request("GET", url, headers=headers) as response:
            return response.status, response.content_type, await response.read()

    return asyncio.run(fetch())


@asynccontextmanager
async def connected(server, **options):
    async with aiohttp.ClientSession() as session, session.ws_connect(server.link + "socket", **options) as socket:
        yield socket


def replies(server, *frames):
    """All that the server says until it hangs up."""

    async def talk():
        async with connected(server) as socket:
            for frame in frames:
                await socket.send_str(frame if isinstance(frame, str) else json.dumps(frame))
            return [json.loads(reply.data) async for reply in socket], socket.close_code

    return asyncio.run(talk())


def flying(**controls):
    return {"type": "input", "flight_number": 1, "seen_time_s": 0, "controls": controls}


def test_files_are_typed_whatever_the_system_says(server, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert get(server.link)[:2] == (200, "text/html")
    assert get(server.link + "fly.js")[:2] == (200, "text/javascript")
    assert get(server.link + "draco_decoder.wasm")[:2] == (200, "application/wasm")
    assert get(server.link + "site.py")[0] == get(server.link + "models/other.glb")[0] == 404
    assert get(server.link + server.pilot.visual.info.model.url) == (
        200,
        "model/gltf-binary",
        server.pilot.visual.glb,
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_its_own_page_is_answered(server, headers, status):
    assert get(server.link, **headers)[0] == status


def test_another_site_cannot_open_the_socket(server):
    async def connect():
        async with connected(server, origin="http://example.test"):
            pass

    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        asyncio.run(connect())


def test_a_client_flies_and_lets_go_when_it_leaves(server):
    async def fly():
        async with connected(server) as socket:
            await socket.send_json(JOIN)
            welcome, _, roster, snapshot = [await socket.receive_json() for _ in range(4)]
            assert (welcome["pilot_id"], roster["pilots"][0]["aircraft"]["name"], snapshot["time_s"]) == (
                0,
                "Trainer",
                0,
            )
            await socket.send_json(flying(roll=1))
            server.wait_until(lambda: server.pilot.last_input)
            server.step(0.5)
            return await socket.receive_json()

    snapshot = asyncio.run(fly())
    assert (snapshot["time_s"], snapshot["pilots"][0]["sample"]["controls"]["roll"]) == (0.5, 1)
    server.wait_until(lambda: server.pilot.sample().controls.roll == 0)


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ([{"type": "join", "version": VERSION + 1}], "Reload"),
        ([flying()], "must join"),
        ([JOIN, JOIN], "must join once"),
        ([JOIN, "{"], "did not understand"),
        ([JOIN, flying(pitch=1.5)], "controls.pitch"),
        ([JOIN, flying(pitch=float("nan"))], "did not understand"),
        ([JOIN, flying(warp=1)], "warp"),
    ],
)
def test_a_bad_message_ends_the_connection_with_its_reason(server, frames, reason):
    messages, _ = replies(server, *frames)
    assert reason in messages[-1]["reason"]
    assert server.pilot.last_input is None


def test_an_oversized_message_ends_the_connection(server):
    assert replies(server, " " * (MAX_MESSAGE_BYTES + 1)) == ([], aiohttp.WSCloseCode.MESSAGE_TOO_BIG)


def test_a_busy_port_is_refused_if_named_and_passed_over_if_not(monkeypatch):
    with site.listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(HingelineError, match=f"Port {port} is in use"):
            site.listen(port)
        monkeypatch.setattr(site, "USUAL_PORT", port)
        with site.listen() as other:
            assert other.getsockname()[1] != port


def test_a_missing_bundle_says_how_to_build_it(monkeypatch, tmp_path):
    monkeypatch.setattr(site, "VIEWER", tmp_path)
    with pytest.raises(HingelineError, match="make setup"):
        site.viewer_app("fly.html")
