"""Run a session: serve it over HTTP and a WebSocket, and record it."""

import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import msgspec
from aiohttp import web

from hingeline.record.writer import SAMPLE_INTERVAL_S, RecordingWriter
from hingeline.server.access import AccessPolicy
from hingeline.server.protocol import MAX_MESSAGE_BYTES, VERSION, Goodbye, Join, Ping, Pong, decode_client
from hingeline.server.session import Clock, Session
from hingeline.server.site import file_route, serving, viewer_app, viewer_build
from hingeline.server.websocket import LOCAL_LIMITS, MESSAGE_COSTS, SHARED_LIMITS, Connection, WebSocketHub

_TICK_JITTER_S = 0.009  # about half a tick, so that a sample is taken at the tick nearest to its due time


async def serve_session(
    session: Session,
    listener: socket.socket,
    clock: Clock,
    announce: Callable[[str], object],
    routes: Iterable[web.RouteDef] = (),
    access: AccessPolicy | None = None,
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""
    limits = SHARED_LIMITS if access and access.is_shared else LOCAL_LIMITS
    hub = WebSocketHub(partial(_read_client, session), session.leave, MAX_MESSAGE_BYTES, limits)
    routes = [web.get("/socket", hub.handle), file_route(session.file), *session.routes(), *routes]
    app = viewer_app("fly.html", routes, access)
    session.viewer_build = viewer_build()
    async with serving(app, listener) as link:
        announce(link)
        try:
            await session.run(clock)
        finally:
            await hub.close()


async def _read_client(session: Session, connection: Connection) -> str | Goodbye | None:
    client = connection.outbox
    async for frame in connection.frames():
        if connection.has_joined and isinstance(frame, bytes):
            session.receive_frame(client, frame)
            continue
        try:
            message = decode_client(frame)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}."
        connection.charge(MESSAGE_COSTS.get(type(message), 1) - 1)
        if isinstance(message, Join) == connection.has_joined:
            return "A client must join once, before anything else."
        if isinstance(message, Join):
            if message.version != VERSION:
                reason = f"This page speaks version {message.version} and the server speaks {VERSION}. Reload the page."
                return Goodbye(reason=reason, is_outdated=True)
            session.join(client, message)
            connection.has_joined = True
        elif isinstance(message, Ping):
            client.send(Pong(sent_s=message.sent_s, time_s=session.now_s()))
            session.note_ping(client, message.ping_s)
        elif client in session.clients:  # one that was dismissed may still have messages in flight
            session.receive(client, message)
    return None


@contextmanager
def record_session(session: Session, path: Path) -> Iterator[RecordingWriter]:
    """Record from when a client first sees the session move until the block ends. Previews are left out."""
    idle_until_s, sampled_s = session.time_s, 0.0
    start_s: float | None = None
    sampled_flights: dict[int, int] = {}

    def observe(is_last: bool = False) -> None:
        nonlocal idle_until_s, start_s, sampled_s, sampled_flights
        if start_s is None:
            if not session.clients or session.time_s == idle_until_s:
                idle_until_s = session.time_s
                return
            start_s = session.time_s
        pilots, since_s = session.recorded_pilots(), session.time_s - sampled_s
        flights = {pilot_id: pilot.flight_number for pilot_id, pilot in pilots.items()}
        has_changed = flights != sampled_flights
        is_preview = has_changed and session.paused and since_s < SAMPLE_INTERVAL_S
        if not is_preview and (is_last or has_changed or since_s > SAMPLE_INTERVAL_S - _TICK_JITTER_S):
            sampled_flights, sampled_s = flights, session.time_s
            writer.add(session.time_s - start_s, session.world_visual, pilots)

    with closing(RecordingWriter(path, is_live=True)) as writer:
        session.observers.append(observe)
        try:
            yield writer
        finally:
            session.observers.remove(observe)
            observe(is_last=True)
