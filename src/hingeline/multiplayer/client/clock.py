"""Clock synchronisation with the server, from pings. web/src/net/server-clock.ts has the browser's."""

import threading
import time
from collections import deque
from statistics import median

_KEPT_PINGS = 24
_JUMP_S = 0.25
_SLEW = 0.05


class ServerClock:
    """The server read its clock between a ping's sending and its return, so each ping bounds the offset both ways."""

    def __init__(self) -> None:
        self._bounds: deque[tuple[float, float]] = deque(maxlen=_KEPT_PINGS)
        self._offset_s = self._former_offset_s = self._changed_s = 0.0

    @property
    def is_set(self) -> bool:
        return bool(self._bounds)

    @property
    def ping_s(self) -> float:
        """The median of the recent round trips."""
        return median([high - low for low, high in self._bounds][-5:] or [0.0])

    def add_ping(self, sent_s: float, server_s: float, returned_s: float) -> None:
        """`sent_s` and `returned_s` are by the client's clock."""
        former_s, was_set = self.time_s(returned_s) - returned_s, self.is_set
        self._bounds.append((server_s - returned_s, server_s - sent_s))
        while (low := max(low for low, _ in self._bounds)) > (high := min(high for _, high in self._bounds)):
            self._bounds.popleft()  # one of the clocks has slipped since
        self._offset_s, self._changed_s = 0.5 * (low + high), returned_s
        self._former_offset_s = former_s if was_set and abs(self._offset_s - former_s) < _JUMP_S else self._offset_s

    def time_s(self, local_s: float) -> float:
        """A small correction is slewed, so that nothing jerks."""
        reach_s = _SLEW * max(local_s - self._changed_s, 0.0)
        return local_s + self._former_offset_s + min(max(self._offset_s - self._former_offset_s, -reach_s), reach_s)


class ContinuousClock:
    """The server's clock with its jumps left out, so that a flight and its recording outlive a server's restart."""

    def __init__(self) -> None:
        self._clock, self._lock = ServerClock(), threading.Lock()
        self.lead_s = 0.0
        """How far this is ahead of the present server's own clock."""

    @property
    def ping_s(self) -> float:
        return self._clock.ping_s

    def now_s(self) -> float:
        with self._lock:
            return self._clock.time_s(time.perf_counter()) + self.lead_s

    def add_ping(self, sent_s: float, server_s: float) -> None:
        with self._lock:
            local_s, was_set = time.perf_counter(), self._clock.is_set
            before_s = self._clock.time_s(local_s)
            self._clock.add_ping(sent_s, server_s, local_s)
            self.lead_s += (before_s - self._clock.time_s(local_s)) * was_set
