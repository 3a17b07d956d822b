"""A stage, served over HTTP and a WebSocket."""

import asyncio
import socket
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from hingeline.net.access import Access
from hingeline.net.clock import Clock
from hingeline.net.connection import CLOSING_PATIENCE_S, converse
from hingeline.net.outbox import Outbox
from hingeline.net.protocol import MAX_MESSAGE_BYTES, VERSION, Goodbye, Join, Ping, Pong, decode_client
from hingeline.net.site import file_route, serving, viewer_app, viewer_build
from hingeline.net.stage import Stage


async def serve_stage(
    stage: Stage[Any],
    listener: socket.socket,
    clock: Clock,
    announce: Callable[[str], object],
    routes: Iterable[web.RouteDef] = (),
    access: Access | None = None,
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""
    sockets: set[web.WebSocketResponse] = set()

    async def read(socket: web.WebSocketResponse, client: Outbox) -> str | Goodbye | None:
        sockets.add(socket)
        try:
            return await _read(stage, socket, client)
        finally:
            sockets.remove(socket)

    async def open_socket(request: web.Request) -> web.WebSocketResponse:
        return await converse(request, read, stage.leave, MAX_MESSAGE_BYTES)

    app = viewer_app("fly.html", [web.get("/socket", open_socket), file_route(stage.file), *routes], access)
    stage.viewer_build = viewer_build()
    async with serving(app, listener) as link:
        announce(link)
        try:
            await stage.run(clock)
        finally:  # so that a page can tell a stopped server from a broken line
            if closings := [asyncio.create_task(each.close(code=WSCloseCode.GOING_AWAY)) for each in sockets]:
                await asyncio.wait(closings, timeout=CLOSING_PATIENCE_S)


async def _read(stage: Stage[Any], socket: web.WebSocketResponse, client: Outbox) -> str | Goodbye | None:
    joined = False
    async for frame in socket:
        if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            break
        if joined and frame.type == WSMsgType.BINARY:
            stage.receive_frame(client, frame.data)
            continue
        try:
            message = decode_client(frame.data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}."
        if isinstance(message, Join) == joined:
            return "A client must join once, before anything else."
        if isinstance(message, Ping):
            client.send(Pong(sent_s=message.sent_s, time_s=stage.now_s()))
            stage.pinged(client, message.ping_s)
        elif not isinstance(message, Join):
            stage.receive(client, message)
        elif message.version == VERSION:
            stage.join(client, message)
            joined = True
        else:
            reason = f"This page speaks version {message.version} and the server speaks {VERSION}. Reload the page."
            return Goodbye(reason=reason, is_outdated=True)
    return None
