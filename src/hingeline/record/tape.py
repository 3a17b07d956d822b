"""Writes a recording as it happens, on a thread of its own, so that a slow or full disk never stops a flight."""

import os
import queue
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, Protocol

from hingeline.common.text import say
from hingeline.record.encoder import Encoder, Sample
from hingeline.record.likeness import Likeness
from hingeline.record.moment import Moment
from hingeline.record.scenery import Scenery
from hingeline.record.target import opened_target, present_name

SAMPLE_S = 1 / 20
FLUSH_S = 0.5
"""Of the wall clock: the most that a killed process loses."""
_MOST_WAITING_LIVE = round(60 / SAMPLE_S)
_MOST_WAITING = 100


class Subject(Protocol):
    name: str
    likeness: Likeness
    flight_number: int

    def moment(self) -> Moment: ...


def _write_all(stream: BinaryIO, content: bytes) -> None:
    """The stream is unbuffered, since a forked child would write its copy of a buffer too."""
    rest = memoryview(content)
    while rest:
        rest = rest[stream.write(rest) :]


class Tape:
    def __init__(self, path: Path, is_live: bool, say: Callable[[str], object] = say) -> None:
        """A live tape gives up on a disk that falls a minute behind. Any other waits for it."""
        self.path, self._is_live, self._say = path, is_live, say
        self.failure: str | None = None
        self._waiting: queue.Queue[tuple[float, Scenery, dict[int, Sample]] | None] = queue.Queue(
            _MOST_WAITING_LIVE if is_live else _MOST_WAITING
        )
        stream = opened_target(path, say)
        self._process = os.getpid()
        self._thread = threading.Thread(target=self._write, args=(stream,), name="hingeline-record", daemon=True)
        self._thread.start()

    @property
    def is_of_this_process(self) -> bool:
        """False in a forked child, which has no writing thread."""
        return os.getpid() == self._process

    def add(self, time_s: float, scenery: Scenery, pilots: Mapping[int, Subject]) -> None:
        """A pilot who is left out has gone."""
        if not self.is_of_this_process and not self.failure:
            self.failure = (
                f"{self.path} records only the process that opened it. To record a forked one, make a Recorder in it."
            )
            self._say(self.failure)
        if self.failure:
            return
        samples = {key: Sample(one.name, one.likeness, one.flight_number, one.moment()) for key, one in pilots.items()}
        try:
            self._waiting.put((time_s, scenery, samples), block=not self._is_live)
        except queue.Full:
            self._fail("the disk is a minute behind")

    def close(self) -> None:
        if self.is_of_this_process and self._thread.is_alive():
            with suppress(queue.Full):
                self._waiting.put(None, block=not (self._is_live and self.failure))
                self._thread.join()

    def _write(self, stream: BinaryIO) -> None:
        is_closed = False
        try:
            with stream:
                encoder = Encoder(partial(_write_all, stream))
                while not (is_closed := self._take_until_flush(encoder)):
                    encoder.flush()
                encoder.flush()
                if not self.failure:
                    encoder.end()
                    if name := present_name(stream, self.path):
                        self._say(f"A later recording took the name {self.path}. This one is kept as {name}.")
        except Exception as error:
            self._fail(getattr(error, "strerror", None) or repr(error))
        while not is_closed:  # so that nothing waits for room in the queue
            is_closed = self._waiting.get() is None

    def _take_until_flush(self, encoder: Encoder) -> bool:
        """Whether the tape was closed."""
        due_s = time.monotonic() + FLUSH_S
        with suppress(queue.Empty):
            while (left_s := due_s - time.monotonic()) > 0:
                if (entry := self._waiting.get(timeout=left_s)) is None:
                    return True
                encoder.add(*entry)
        return False

    def _fail(self, reason: str) -> None:
        if not self.failure:
            self.failure = f"Recording to {self.path} has stopped: {reason}. What was written so far can be replayed."
            self._say(self.failure)
