"""A stage, served over HTTP and a WebSocket."""

import socket
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec
from aiohttp import web

from hingeline.server.access import AccessPolicy
from hingeline.server.clock import Clock
from hingeline.server.connection import Connection, WebSocketHub
from hingeline.server.protocol import MAX_MESSAGE_BYTES, VERSION, Goodbye, Join, Ping, Pong, decode_client
from hingeline.server.rates import LOCAL_LIMITS, MESSAGE_COSTS, SHARED_LIMITS
from hingeline.server.site import file_route, serving, viewer_app, viewer_build
from hingeline.server.stage import Session


async def serve_session(
    stage: Session[Any],
    listener: socket.socket,
    clock: Clock,
    announce: Callable[[str], object],
    routes: Iterable[web.RouteDef] = (),
    access: AccessPolicy | None = None,
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""
    limits = SHARED_LIMITS if access and access.is_shared else LOCAL_LIMITS
    switchboard = WebSocketHub(partial(_read, stage), stage.leave, MAX_MESSAGE_BYTES, limits)
    app = viewer_app("fly.html", [web.get("/socket", switchboard.answer), file_route(stage.file), *routes], access)
    stage.viewer_build = viewer_build()
    async with serving(app, listener) as link:
        announce(link)
        try:
            await stage.run(clock)
        finally:
            await switchboard.close()


async def _read(stage: Session[Any], connection: Connection) -> str | Goodbye | None:
    client = connection.outbox
    async for frame in connection.frames():
        if connection.has_joined and isinstance(frame, bytes):
            stage.receive_frame(client, frame)
            continue
        try:
            message = decode_client(frame)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}."
        connection.charge(MESSAGE_COSTS.get(type(message), 1) - 1)
        if isinstance(message, Join) == connection.has_joined:
            return "A client must join once, before anything else."
        if isinstance(message, Ping):
            client.send(Pong(sent_s=message.sent_s, time_s=stage.now_s()))
            stage.pinged(client, message.ping_s)
        elif not isinstance(message, Join):
            stage.receive(client, message)
        elif message.version == VERSION:
            stage.join(client, message)
            connection.has_joined = True
        else:
            reason = f"This page speaks version {message.version} and the server speaks {VERSION}. Reload the page."
            return Goodbye(reason=reason, is_outdated=True)
    return None
