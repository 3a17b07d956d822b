"""Slow work for the seats of a room, off its loop: one job at a time in a lane, and the newest for each seat."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from numba.core import event

from hingeline.estimate.options import Progress

COMPILING = "Compiling the flight model. This takes about 20 s, the first time for each one"

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """Only `work` runs off the loop. Nothing more is heard of a job once it has been replaced or cancelled."""

    work: Callable[[Progress], T]
    progress: Progress
    finish: Callable[[T | Exception], None]
    lane: str = ""
    """It waits only for the jobs of its own lane."""


class _UnwantedError(Exception):
    pass


class _CompileWatch(event.Listener):  # type: ignore[misc]
    """Calls back once, if the thread that made it has to compile."""

    def __init__(self, started: Callable[[], None]) -> None:
        self._started, self._thread = started, threading.current_thread()
        self._has_told = False

    def on_start(self, _event: event.Event) -> None:
        if threading.current_thread() is self._thread and not self._has_told:
            self._has_told = True
            self._started()

    def on_end(self, _event: event.Event) -> None:
        pass


class JobQueue(Generic[T]):
    def __init__(self) -> None:
        self._jobs: dict[int, Job[T]] = {}
        self._busy_lanes: set[str] = set()

    def submit(self, seat: int, job: Job[T]) -> None:
        self.cancel(seat)
        self._jobs[seat] = job
        if job.lane in self._busy_lanes:
            job.progress("Finishing what was asked before")
        else:
            self._start_next(job.lane)

    def cancel(self, seat: int) -> None:
        self._jobs.pop(seat, None)

    def _start_next(self, lane: str) -> None:
        self._busy_lanes.discard(lane)
        if waiting := next(((seat, job) for seat, job in self._jobs.items() if job.lane == lane), None):
            self._busy_lanes.add(lane)
            arguments = (asyncio.get_running_loop(), *waiting)
            threading.Thread(target=self._work, args=arguments, daemon=True).start()  # Ctrl-C need not wait

    def _work(self, loop: asyncio.AbstractEventLoop, seat: int, job: Job[T]) -> None:
        def on_loop(action: Callable[[], None]) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(action)

        def tell(stage: str) -> None:
            on_loop(lambda: job.progress(stage) if self._jobs.get(seat) is job else None)

        def next_stage(stage: str) -> None:
            if self._jobs.get(seat) is not job:
                raise _UnwantedError
            tell(stage)

        outcome: T | Exception
        try:
            with event.install_listener("numba:compile", _CompileWatch(lambda: tell(COMPILING))):
                outcome = job.work(next_stage)
        except Exception as error:
            outcome = error
        on_loop(lambda: self._finish(seat, job, outcome))

    def _finish(self, seat: int, job: Job[T], outcome: T | Exception) -> None:
        is_wanted = self._jobs.get(seat) is job
        if is_wanted:
            self.cancel(seat)
        self._start_next(job.lane)
        if is_wanted:
            job.finish(outcome)
