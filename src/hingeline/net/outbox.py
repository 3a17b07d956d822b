"""What is waiting to be sent to one client."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

from hingeline.net.protocol import Goodbye, Message, encode


class Outbox:
    """Never blocks the sender. A client that falls behind skips to the newest snapshot, and misses nothing else."""

    def __init__(self) -> None:
        self._messages: deque[Message] = deque()
        self._snapshot_frame: str | None = None
        self._filled = asyncio.Event()

    def send(self, message: Message) -> None:
        self._messages.append(message)
        self._filled.set()

    def offer_snapshot(self, frame: str) -> None:
        self._snapshot_frame = frame
        self._filled.set()

    async def frames(self) -> AsyncIterator[str]:
        """Ends after a Goodbye."""
        while True:
            if self._messages:
                message = self._messages.popleft()
                yield encode(message)
                if isinstance(message, Goodbye):
                    return
            elif self._snapshot_frame:
                frame, self._snapshot_frame = self._snapshot_frame, None
                yield frame
            else:
                self._filled.clear()
                await self._filled.wait()
