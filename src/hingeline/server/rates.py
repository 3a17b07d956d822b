"""How much a client may ask of the server."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from hingeline.server.protocol import ChooseAircraft, Message, Rename, Restart, SetAutopilot, SetWind

MESSAGE_COSTS: dict[type[Message], int] = {Restart: 40, ChooseAircraft: 40, Rename: 20, SetWind: 10, SetAutopilot: 4}
"""In plain messages. These take work, or are told to everyone."""


@dataclass(frozen=True)
class ClientLimits:
    sockets: int
    openings_per_s: float
    """Those two are for all clients together, and the rest for each."""
    messages_per_s: float
    bytes_per_s: float
    burst_s: float = 10.0
    """This many seconds' worth may come at once, as it does after a stall."""
    joining_s: float = math.inf
    silence_s: float = math.inf


LOCAL_LIMITS = ClientLimits(sockets=64, openings_per_s=50, messages_per_s=2000, bytes_per_s=4_000_000)
SHARED_LIMITS = ClientLimits(
    sockets=160, openings_per_s=16, messages_per_s=200, bytes_per_s=64_000, joining_s=15, silence_s=30
)


class TokenBucket:
    """Fills at a steady rate, up to `burst_s` seconds' worth."""

    def __init__(self, per_s: float, burst_s: float, now_s: Callable[[], float] = time.monotonic) -> None:
        self._per_s, self._now_s = per_s, now_s
        self._level = self._brim = per_s * burst_s
        self._filled_s = now_s()

    def take(self, amount: float = 1) -> bool:
        """Takes nothing unless there is enough."""
        now_s = self._now_s()
        self._level, self._filled_s = min(self._brim, self._level + (now_s - self._filled_s) * self._per_s), now_s
        if amount > self._level:
            return False
        self._level -= amount
        return True
