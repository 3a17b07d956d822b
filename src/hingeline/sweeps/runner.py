"""Where batches are run: what threads and Ray have in common, and the threads."""

import os
import queue
import threading
from typing import NamedTuple, Protocol

from hingeline.common.arrays import Ints
from hingeline.sweeps.cases import Study, outputs_of
from hingeline.sweeps.columns import Columns

WAIT_S = 0.5  # an endless wait cannot be interrupted on Windows


class Outcome(NamedTuple):
    numbers: Ints
    result: Columns | BaseException


class Runner(Protocol):
    workers: int

    def has_room(self, running: int) -> bool: ...

    def start(self, inputs: Columns) -> None: ...

    def wait(self) -> Outcome | None:
        """The next batch to end, if one does so soon."""


def cores() -> int:
    """Those that this process may use, which under a batch scheduler are not all of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """They are daemons, so that Ctrl-C need not wait for a batch. A lone worker is the calling thread."""

    def __init__(self, function: Study, workers: int | None) -> None:
        self._function, self.workers = function, workers or cores()
        self._ended: queue.SimpleQueue[Outcome] = queue.SimpleQueue()

    def has_room(self, running: int) -> bool:
        return running < self.workers

    def start(self, inputs: Columns) -> None:
        if self.workers == 1:
            self._run(inputs)
        else:
            threading.Thread(target=self._run, args=(inputs,), name="hingeline sweep", daemon=True).start()

    def wait(self) -> Outcome | None:
        try:
            return self._ended.get(timeout=WAIT_S)
        except queue.Empty:
            return None

    def _run(self, inputs: Columns) -> None:
        try:
            self._ended.put(Outcome(inputs["case"], outputs_of(self._function, inputs)))
        except BaseException as error:
            self._ended.put(Outcome(inputs["case"], error))
