"""What tells a room that time has passed."""

import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web

from hingeline.record.writer import SAMPLE_INTERVAL_S, RecordingWriter
from hingeline.server.access import AccessPolicy
from hingeline.server.protocol import MAX_MESSAGE_BYTES, VERSION, Goodbye, Join, Ping, Pong, decode_client
from hingeline.server.session import Clock, Session
from hingeline.server.site import file_route, serving, viewer_app, viewer_build
from hingeline.server.websocket import LOCAL_LIMITS, MESSAGE_COSTS, SHARED_LIMITS, Connection, WebSocketHub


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


_EARLY_S = 0.009  # ticks wander, and the one nearest to the due time is wanted


@contextmanager
def record_session(stage: Session[Any], path: Path) -> Iterator[RecordingWriter]:
    """From when a page first sees it move, until the block ends. An aircraft that is only previewed is left out."""
    waited_s, last_s = stage.time_s, 0.0
    start_s: float | None = None
    flights: dict[int, int] = {}

    def observe(is_last: bool = False) -> None:
        nonlocal waited_s, start_s, last_s, flights
        if start_s is None:
            if not stage.clients or stage.time_s == waited_s:
                waited_s = stage.time_s
                return
            start_s = stage.time_s
        now = {pilot_id: pilot.flight_number for pilot_id, pilot in stage.in_view().items()}
        if (
            now != flights and stage.paused and stage.time_s - last_s < SAMPLE_INTERVAL_S
        ):  # a preview, until it is flown
            return
        if is_last or now != flights or stage.time_s - last_s > SAMPLE_INTERVAL_S - _EARLY_S:
            flights, last_s = now, stage.time_s
            tape.add(stage.time_s - start_s, stage.scenery, stage.in_view())

    with closing(RecordingWriter(path, is_live=True)) as tape:
        stage.observers.append(observe)
        try:
            yield tape
        finally:
            stage.observers.remove(observe)
            observe(is_last=True)
