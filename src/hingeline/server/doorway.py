"""Bounds on TCP connections, whatever is said on them."""

import asyncio
from typing import cast

MAX_CONNECTIONS = 700
MAX_UNAUTHENTICATED = 128
"""Connections that have not shown the token. The oldest makes way, so they cannot lock a friend out."""
AUTHENTICATION_TIMEOUT_S = 20.0
WRITE_TIMEOUT_S = 30.0


class ConnectionLimiter:
    def __init__(self) -> None:
        self.connections: set[LimitedProtocol] = set()
        self.strangers: dict[LimitedProtocol, asyncio.TimerHandle] = {}

    def enter(self, visit: "LimitedProtocol") -> None:
        self.connections.add(visit)
        self.strangers[visit] = asyncio.get_running_loop().call_later(AUTHENTICATION_TIMEOUT_S, self.eject, visit)
        if len(self.strangers) > MAX_UNAUTHENTICATED or len(self.connections) > MAX_CONNECTIONS:
            self.eject(next(iter(self.strangers)))

    def recognise(self, visit: "LimitedProtocol") -> None:
        if timer := self.strangers.pop(visit, None):
            timer.cancel()

    def leave(self, visit: "LimitedProtocol") -> None:
        self.recognise(visit)
        self.connections.discard(visit)

    def eject(self, visit: "LimitedProtocol") -> None:
        self.leave(visit)
        visit.transport.abort()


class LimitedProtocol(asyncio.Protocol):
    """Stands between a connection and the protocol that answers it."""

    transport: asyncio.Transport

    def __init__(self, doorway: ConnectionLimiter, answering: asyncio.Protocol) -> None:
        self._doorway, self._answering = doorway, answering
        self._stuck: asyncio.TimerHandle | None = None

    def recognise(self) -> None:
        self._doorway.recognise(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(0)  # so that any data which the system will not take is timed
        self._answering.connection_made(transport)
        self._doorway.enter(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._unstick()
        self._doorway.leave(self)
        self._answering.connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self._answering.data_received(data)

    def eof_received(self) -> bool | None:
        return self._answering.eof_received()

    def pause_writing(self) -> None:
        self._stuck = asyncio.get_running_loop().call_later(WRITE_TIMEOUT_S, self._doorway.eject, self)
        self._answering.pause_writing()

    def resume_writing(self) -> None:
        self._unstick()
        self._answering.resume_writing()

    def _unstick(self) -> None:
        if self._stuck:
            self._stuck.cancel()
