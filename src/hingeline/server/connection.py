"""Clients' WebSockets, from their opening to their closing. No client can make the server wait, or hoard for it."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from hingeline.server.outbox import Outbox
from hingeline.server.protocol import Goodbye
from hingeline.server.rates import ClientLimits, TokenBucket

CLOSE_TIMEOUT_S = 0.5
WATCHDOG_INTERVAL_S = 1.0
"""Patience is counted in beats, so that a server which was itself held up does not blame its clients."""

_FLOODING = "This client sent too much, too fast, and was disconnected."
_FRAMES_A_TURN = 8
_NOTICED_WORK_S, _REST_PER_WORK, _LONGEST_REST_S = 0.002, 4, 0.25
# What waits in the system's buffers goes stale there, where an Outbox would have replaced it.
_SOCKET_OPTIONS = [(socket.SOL_SOCKET, socket.SO_SNDBUF, 64_000), (socket.SOL_SOCKET, socket.SO_RCVBUF, 32_000)]
if hasattr(socket, "TCP_NOTSENT_LOWAT"):
    _SOCKET_OPTIONS.append((socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 4096))


class FloodError(Exception):
    pass


class Connection:
    def __init__(self, websocket: web.WebSocketResponse, limits: ClientLimits) -> None:
        self.websocket, self.outbox, self.has_joined = websocket, Outbox(), False
        self._limits, self._silent_s = limits, 0.0
        self._messages = TokenBucket(limits.messages_per_s, limits.burst_s)
        self._bytes = TokenBucket(limits.bytes_per_s, limits.burst_s)

    def charge(self, messages: int, size_bytes: int = 0) -> None:
        if not (self._messages.take(messages) and self._bytes.take(size_bytes)):
            raise FloodError

    async def frames(self) -> AsyncIterator[str | bytes]:
        """What the client sends. However much is waiting, the others have their turns in between."""
        count = 0
        async for frame in self.websocket:
            if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.PING, WSMsgType.PONG):
                return
            self.charge(1, len(frame.data))
            self._silent_s, count, started_s = 0.0, count + 1, time.thread_time()
            if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                yield frame.data
            work_s = time.thread_time() - started_s
            if frame.type == WSMsgType.PING:
                await self.websocket.pong(frame.data)
            if work_s > _NOTICED_WORK_S and count > 1:
                await asyncio.sleep(min(_REST_PER_WORK * work_s, _LONGEST_REST_S))
            elif count % _FRAMES_A_TURN == 0:
                await asyncio.sleep(0)

    async def write(self) -> None:
        with suppress(ConnectionError):
            async for frame in self.outbox.frames():
                await (self.websocket.send_str(frame) if isinstance(frame, str) else self.websocket.send_bytes(frame))
            await self.websocket.close()

    async def watch(self, transport: asyncio.Transport) -> None:
        """It says no Goodbye, so a page that was only cut off comes back by itself."""
        age_s, limits = 0.0, self._limits
        while self._silent_s < limits.silence_s and (self.has_joined or age_s < limits.joining_s):
            await asyncio.sleep(WATCHDOG_INTERVAL_S)
            age_s, self._silent_s = age_s + WATCHDOG_INTERVAL_S, self._silent_s + WATCHDOG_INTERVAL_S
            if self.outbox.has_overflowed:
                break
            if self._silent_s >= limits.silence_s / 2 and not transport.get_write_buffer_size():
                with suppress(ConnectionError):
                    await self.websocket.ping()  # a browser answers even for a page that is asleep
        transport.abort()


Reader = Callable[[Connection], Awaitable[str | Goodbye | None]]
"""Takes a client's messages until it leaves, or does something that earns the complaint returned."""


class WebSocketHub:
    def __init__(self, read: Reader, leave: Callable[[Outbox], None], max_bytes: int, limits: ClientLimits) -> None:
        self._read, self._leave, self._max_bytes, self._limits = read, leave, max_bytes, limits
        self._websockets: dict[int, web.WebSocketResponse] = {}
        self._openings = TokenBucket(limits.openings_per_s, limits.burst_s)

    async def answer(self, request: web.Request) -> web.WebSocketResponse:
        if not request.transport or len(self._websockets) >= self._limits.sockets or not self._openings.take():
            raise web.HTTPServiceUnavailable(text="The server has too many connections. Try again in a while.")
        transport = request.transport
        for option in _SOCKET_OPTIONS:
            with suppress(OSError):
                transport.get_extra_info("socket").setsockopt(*option)
        websocket = self._websockets[id(request)] = web.WebSocketResponse(
            max_msg_size=self._max_bytes, compress=False, timeout=CLOSE_TIMEOUT_S, autoping=False, writer_limit=0
        )
        try:
            await websocket.prepare(request)
            await self._converse(Connection(websocket, self._limits), transport)
        finally:
            del self._websockets[id(request)]
        return websocket

    async def close(self) -> None:
        """So that a page can tell a stopped server from a broken line."""
        websockets = [each for each in self._websockets.values() if each.prepared]
        if closings := [asyncio.create_task(each.close(code=WSCloseCode.GOING_AWAY)) for each in websockets]:
            await asyncio.wait(closings, timeout=CLOSE_TIMEOUT_S)

    async def _converse(self, connection: Connection, transport: asyncio.Transport) -> None:
        client = connection.outbox
        writer, watcher = asyncio.create_task(connection.write()), asyncio.create_task(connection.watch(transport))
        try:
            if complaint := await self._complaint(connection):
                self._leave(client)
                client.send(Goodbye(reason=complaint) if isinstance(complaint, str) else complaint)
                await asyncio.wait([writer], timeout=2 * CLOSE_TIMEOUT_S)
        finally:
            writer.cancel()
            watcher.cancel()
            if transport.get_write_buffer_size():
                transport.abort()
            self._leave(client)

    async def _complaint(self, connection: Connection) -> str | Goodbye | None:
        try:
            return await self._read(connection)
        except FloodError:
            return _FLOODING
        except ConnectionError:
            return None
