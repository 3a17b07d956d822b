"""A stage, served over HTTP and a WebSocket."""

import socket
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec
from aiohttp import WSMsgType, web

from hingeline.net.clock import Clock
from hingeline.net.connection import converse
from hingeline.net.outbox import Outbox
from hingeline.net.protocol import MAX_MESSAGE_BYTES, VERSION, Join, decode_client
from hingeline.net.site import file_route, serving, viewer_app
from hingeline.net.stage import Stage


async def serve_stage(
    stage: Stage[Any],
    listener: socket.socket,
    clock: Clock,
    announce: Callable[[str], object],
    routes: Iterable[web.RouteDef] = (),
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""

    async def open_socket(request: web.Request) -> web.WebSocketResponse:
        return await converse(request, partial(_read, stage), stage.leave, MAX_MESSAGE_BYTES)

    app = viewer_app("fly.html")
    app.add_routes([web.get("/socket", open_socket), file_route(stage.file), *routes])
    async with serving(app, listener) as link:
        announce(link)
        await stage.run(clock)


async def _read(stage: Stage[Any], socket: web.WebSocketResponse, client: Outbox) -> str | None:
    joined = False
    async for frame in socket:
        if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            break
        try:
            message = decode_client(frame.data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}."
        if isinstance(message, Join) == joined:
            return "A client must join once, before anything else."
        if not isinstance(message, Join):
            stage.receive(client, message)
        elif message.version == VERSION:
            stage.join(client)
            joined = True
        else:
            return f"This page speaks version {message.version} and the server speaks {VERSION}. Reload the page."
    return None
