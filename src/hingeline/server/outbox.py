"""What is waiting to be sent to one client."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

from hingeline.server.protocol import Goodbye, Message, encode

MAX_QUEUED_MESSAGES = 1000


class Outbox:
    """Never blocks the sender. A client that falls behind skips to the newest of what is offered."""

    def __init__(self) -> None:
        self._messages: deque[Message] = deque()
        self._offers: dict[type, str | bytes] = {}
        self._filled = asyncio.Event()
        self.has_overflowed = False
        """The client is too far behind. It is sent nothing more, and is to be disconnected."""

    def send(self, message: Message) -> None:
        self.has_overflowed |= len(self._messages) >= MAX_QUEUED_MESSAGES
        if not self.has_overflowed:
            self._messages.append(message)
            self._filled.set()

    def offer(self, kind: type, frame: str | bytes) -> None:
        """Takes the place of any frame of the same kind that is still waiting. Bytes go as a binary frame."""
        self._offers[kind] = frame
        self._filled.set()

    async def frames(self) -> AsyncIterator[str | bytes]:
        """Ends after a Goodbye."""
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
