"""A hangar, served over HTTP and a WebSocket."""

import asyncio
import socket
from collections.abc import Callable
from functools import partial

import msgspec
from aiohttp import web

from hingeline.common.errors import HingelineError
from hingeline.server.clock import Clock
from hingeline.server.connection import Connection, WebSocketHub
from hingeline.server.hangar.hangar import Hangar
from hingeline.server.hangar.protocol import MAX_SETTINGS_BYTES, decode_settings
from hingeline.server.hangar.watch import ModelWatcher
from hingeline.server.rates import LOCAL_LIMITS
from hingeline.server.site import file_route, serving, viewer_app

POLL_S = 0.2


async def serve_hangar(
    hangar: Hangar, watch: ModelWatcher, listener: socket.socket, clock: Clock, announce: Callable[[str], object]
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""
    switchboard = WebSocketHub(partial(_read, hangar), hangar.leave, MAX_SETTINGS_BYTES, LOCAL_LIMITS)
    app = viewer_app("hangar.html", [web.get("/hangar", switchboard.answer), file_route(hangar.model)])
    async with serving(app, listener) as link:
        announce(link)
        reloading = asyncio.create_task(_reload_on_change(hangar, watch))
        try:
            async for dt in clock:
                hangar.advance(dt)
        finally:
            reloading.cancel()


async def _read(hangar: Hangar, connection: Connection) -> str | None:
    hangar.join(connection.outbox)
    async for frame in connection.frames():
        try:
            hangar.adjust(decode_settings(frame), connection.outbox)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}. Reload the page."
    return None


async def _reload_on_change(hangar: Hangar, watch: ModelWatcher) -> None:
    while True:
        await asyncio.sleep(POLL_S)
        try:
            if await asyncio.to_thread(watch.is_stale):
                hangar.show(await asyncio.to_thread(watch.read))
        except HingelineError as error:
            hangar.report(str(error))
        except Exception as error:  # whatever one save does, the next must still be read
            hangar.report(f"Hingeline failed on this file, by a fault of its own: {error!r}")
