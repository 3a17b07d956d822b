"""Clients' WebSockets, with their send queues and rate limits. No client can block the server or exhaust its memory."""

import asyncio
import math
import socket
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSCloseCode, WSMsgType, web

from hingeline.server.protocol import ChooseAircraft, Goodbye, Message, Rename, Restart, SetAutopilot, SetWind, encode

MESSAGE_COSTS: dict[type[Message], int] = {Restart: 40, ChooseAircraft: 40, Rename: 20, SetWind: 10, SetAutopilot: 4}
"""How many messages each counts as against the rate limit. These take work, or are passed on to everyone."""
MAX_QUEUED_MESSAGES = 1000
CLOSE_TIMEOUT_S = 0.5
WATCHDOG_INTERVAL_S = 1.0
"""Timeouts are counted in these, so that a server which was itself held up does not drop its clients."""

_FRAMES_PER_YIELD = 8
# After a frame that took this much CPU time, its connection pauses in proportion.
_COSTLY_FRAME_S, _PAUSE_RATIO, _MAX_PAUSE_S = 0.002, 4, 0.25
# Small kernel buffers: a snapshot goes stale in them, where an Outbox would have replaced it.
_SOCKET_OPTIONS = [(socket.SOL_SOCKET, socket.SO_SNDBUF, 64_000), (socket.SOL_SOCKET, socket.SO_RCVBUF, 32_000)]
if hasattr(socket, "TCP_NOTSENT_LOWAT"):
    _SOCKET_OPTIONS.append((socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 4096))


@dataclass(frozen=True)
class ClientLimits:
    """`sockets` and `openings_per_s` are for all clients together, and the rest for each."""

    sockets: int
    openings_per_s: float
    messages_per_s: float
    bytes_per_s: float
    burst_s: float = 10.0
    """This many seconds' worth may come at once, as it does after a stall."""
    joining_s: float = math.inf
    """The timeout from connecting to sending `Join`."""
    silence_s: float = math.inf


LOCAL_LIMITS = ClientLimits(sockets=64, openings_per_s=50, messages_per_s=2000, bytes_per_s=4_000_000)
SHARED_LIMITS = ClientLimits(
    sockets=160, openings_per_s=16, messages_per_s=200, bytes_per_s=64_000, joining_s=15, silence_s=30
)


class TokenBucket:
    """A rate limiter. It fills at `per_s`, up to `burst_s` seconds' worth."""

    def __init__(self, per_s: float, burst_s: float, now_s: Callable[[], float] = time.monotonic) -> None:
        self._per_s, self._now_s = per_s, now_s
        self._level = self._capacity = per_s * burst_s
        self._filled_s = now_s()

    def take(self, amount: float = 1) -> bool:
        """Whether there was enough. If not, nothing is taken."""
        now_s = self._now_s()
        self._level, self._filled_s = min(self._capacity, self._level + (now_s - self._filled_s) * self._per_s), now_s
        if amount > self._level:
            return False
        self._level -= amount
        return True


class Outbox:
    """One client's send queue, which never blocks the sender. Sessions know a client by its outbox."""

    def __init__(self) -> None:
        self._messages: deque[Message] = deque()
        self._offers: dict[type, str | bytes] = {}
        self._filled = asyncio.Event()
        self.has_overflowed = False
        """The client is too far behind. It is sent nothing more, and is to be disconnected."""

    def send(self, message: Message) -> None:
        """Queue a message that must arrive, in order."""
        self.has_overflowed |= len(self._messages) >= MAX_QUEUED_MESSAGES
        if not self.has_overflowed:
            self._messages.append(message)
            self._filled.set()

    def offer(self, kind: type, frame: str | bytes) -> None:
        """Queue a frame in place of any unsent one of the same kind, so that a slow client skips to the newest."""
        self._offers[kind] = frame
        self._filled.set()

    async def frames(self) -> AsyncIterator[str | bytes]:
        """Ends after a `Goodbye`."""
        while True:
            if self._messages:
                message = self._messages.popleft()
                yield encode(message)
                if isinstance(message, Goodbye):
                    return
            elif self._offers:
                yield self._offers.pop(next(iter(self._offers)))
            else:
                self._filled.clear()
                await self._filled.wait()


class _RateLimitError(Exception):
    pass


class Connection:
    def __init__(self, websocket: web.WebSocketResponse, limits: ClientLimits) -> None:
        self.websocket, self.outbox, self.has_joined = websocket, Outbox(), False
        self._limits, self._silent_s = limits, 0.0
        self._messages = TokenBucket(limits.messages_per_s, limits.burst_s)
        self._bytes = TokenBucket(limits.bytes_per_s, limits.burst_s)

    def charge(self, messages: int, size_bytes: int = 0) -> None:
        if not (self._messages.take(messages) and self._bytes.take(size_bytes)):
            raise _RateLimitError

    async def frames(self) -> AsyncIterator[str | bytes]:
        """What the client sends. It yields to the event loop in between, however much is waiting."""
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
            if work_s > _COSTLY_FRAME_S and count > 1:
                await asyncio.sleep(min(_PAUSE_RATIO * work_s, _MAX_PAUSE_S))
            elif count % _FRAMES_PER_YIELD == 0:
                await asyncio.sleep(0)

    async def write(self) -> None:
        with suppress(ConnectionError):
            async for frame in self.outbox.frames():
                await (self.websocket.send_str(frame) if isinstance(frame, str) else self.websocket.send_bytes(frame))
            await self.websocket.close()

    async def watchdog(self, transport: asyncio.Transport) -> None:
        """Abort on a timeout or an overflow. It sends no `Goodbye`, so a page that was only cut off reconnects."""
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


ClientReader = Callable[[Connection], Awaitable[str | Goodbye | None]]
"""Reads a client's messages. Returns None when the client leaves, or else the reason to disconnect it."""


class WebSocketHub:
    """Accepts WebSockets within the limits, and runs a reader, a writer and a watchdog for each."""

    def __init__(
        self, read: ClientReader, leave: Callable[[Outbox], None], max_bytes: int, limits: ClientLimits
    ) -> None:
        self._read, self._leave, self._max_bytes, self._limits = read, leave, max_bytes, limits
        self._websockets: dict[int, web.WebSocketResponse] = {}
        self._openings = TokenBucket(limits.openings_per_s, limits.burst_s)

    async def handle(self, request: web.Request) -> web.WebSocketResponse:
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
            await self._run(Connection(websocket, self._limits), transport)
        finally:
            del self._websockets[id(request)]
        return websocket

    async def close(self) -> None:
        """Close with GOING_AWAY, by which a page tells a stopped server from a broken connection."""
        websockets = [each for each in self._websockets.values() if each.prepared]
        if closings := [asyncio.create_task(each.close(code=WSCloseCode.GOING_AWAY)) for each in websockets]:
            await asyncio.wait(closings, timeout=CLOSE_TIMEOUT_S)

    async def _run(self, connection: Connection, transport: asyncio.Transport) -> None:
        client = connection.outbox
        writer, watchdog = asyncio.create_task(connection.write()), asyncio.create_task(connection.watchdog(transport))
        try:
            if reason := await self._read_until_end(connection):
                self._leave(client)
                client.send(Goodbye(reason=reason) if isinstance(reason, str) else reason)
                await asyncio.wait([writer], timeout=2 * CLOSE_TIMEOUT_S)
        finally:
            writer.cancel()
            watchdog.cancel()
            if transport.get_write_buffer_size():
                transport.abort()
            self._leave(client)

    async def _read_until_end(self, connection: Connection) -> str | Goodbye | None:
        try:
            return await self._read(connection)
        except _RateLimitError:
            return "This client sent too much, too fast, and was disconnected."
        except ConnectionError:
            return None
