"""A client that gives up before its answer leaves nothing in the host's terminal."""

import asyncio
import logging
import socket
import struct
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp import web

from hingeline.record.acmi import GeodeticOrigin
from hingeline.record.recording import Recording
from hingeline.server.choice import UploadLimits
from hingeline.server.lobby.uploads import UploadStore, upload_route
from hingeline.server.replay import export_route
from hingeline.server.site import file_route, listen, serving, viewer_app
from hingeline.server.websocket import LOCAL_LIMITS, WebSocketHub
from tests.support.recordings import recorded, saved

UPGRADE = (
    f"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
)
FORM = "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 9999\r\n"
REQUESTS = {
    "export": ("GET", "export/flight.csv", "\r\n"),
    "socket": ("GET", "socket", f"{UPGRADE}\r\n"),
    "model": ("GET", "models/a.glb", "\r\n"),
    "page": ("GET", "", "\r\n"),
    "upload": ("POST", "uploads", f'{FORM}\r\n--b\r\nContent-Disposition: form-data; filename="a.glb"\r\n\r\nglTF'),
    "upload that asks first": ("POST", "uploads", f"{FORM}Expect: 100-continue\r\n\r\n"),
}


async def ignore(connection):
    async for _ in connection.frames():
        pass


async def fail(_):
    raise OSError("the server's own fault")


def visited(folder, visit):
    async def serve(recording):
        hub, uploads = (
            WebSocketHub(ignore, lambda _: None, 1000, LOCAL_LIMITS),
            UploadStore(UploadLimits(), set),
        )
        routes = [
            web.get("/socket", hub.handle),
            export_route(recording, GeodeticOrigin(0, 0)),
            upload_route(uploads),
        ]
        app = viewer_app("fly.html", [*routes, file_route(lambda _: bytes(3_000_000)), web.get("/fault", fail)])
        async with serving(app, listen(0)) as link, aiohttp.ClientSession() as session:
            await visit(link, session)
            for _ in range(2):  # the server still answers, and has by then dealt with the others
                assert (await (await session.get(f"{link}export/flight.csv")).text()).count("\n") == 62
            await asyncio.get_running_loop().shutdown_default_executor()
        uploads.close()

    with Recording(saved(folder, recorded(3))) as recording:
        asyncio.run(serve(recording))


@pytest.mark.parametrize("resets", [False, True])
@pytest.mark.parametrize("asked", REQUESTS)
def test_a_client_that_gives_up_is_not_logged(tmp_path, caplog, asked, resets):
    async def give_up(link, _):
        (method, path, rest), place = REQUESTS[asked], urlsplit(link)
        for turns in range(8):
            with socket.create_connection(("127.0.0.1", place.port)) as client:
                client.sendall(f"{method} {place.path}{path} HTTP/1.1\r\nHost: localhost\r\n{rest}".encode())
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
                for _ in range(turns):
                    await asyncio.sleep(0)

    visited(tmp_path, give_up)
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_the_servers_own_fault_is_still_logged(tmp_path, caplog):
    async def ask(link, session):
        assert (await session.get(f"{link}fault")).status == 500

    visited(tmp_path, ask)
    assert "the server's own fault" in caplog.text
