"""The time that an owner flies by."""

import threading
import time

from hingeline.multiplayer.replication.server_clock import ServerClock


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

    def heard(self, sent_s: float, server_s: float) -> None:
        with self._lock:
            local_s, was_set = time.perf_counter(), self._clock.is_set
            before_s = self._clock.time_s(local_s)
            self._clock.heard(sent_s, server_s, local_s)
            self.lead_s += (before_s - self._clock.time_s(local_s)) * was_set
