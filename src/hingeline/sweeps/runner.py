"""Calls a study's function on batches of cases: the function's argument, the runners' interface, and threads."""

import os
import queue
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from numpy.typing import NDArray

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError, suggestion
from hingeline.sweeps.table import Columns, as_column, as_dict

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft
    from hingeline.simulation.simulation import Simulation

WAIT_S = 0.5  # an endless wait cannot be interrupted on Windows


class SweepCases:
    """Some of a study's cases. `cases[name]` is an input, "case" or "seed", with a row for each of `len(cases)`."""

    __iter__ = None

    def __init__(self, inputs: Columns) -> None:
        self._inputs = inputs

    def __len__(self) -> int:
        return len(self._inputs["case"])

    def __contains__(self, name: str) -> bool:
        return name in self._inputs

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._inputs:
            raise HingelineError(f"There is no input {name!r}. {suggestion(str(name), self._inputs)}")
        return self._inputs[name]

    def __repr__(self) -> str:
        return f"<{len(self):,} cases of {', '.join(self._inputs)}>"

    def simulation(self, aircraft: "Aircraft", **options: Any) -> "Simulation":
        """An aircraft for each case, with that case's own turbulence. The options are `Simulation`'s.

        It steps on one thread, since the sweep has a batch on every core already.
        """
        from hingeline.simulation.simulation import Simulation

        for name in options.keys() & {"count", "seed"}:
            raise HingelineError(f"The cases decide their simulation's {name}. Leave it out.")
        options.setdefault("threads", 1)
        sim = Simulation(aircraft, count=len(self), **options)
        sim.reset(seed=self["seed"])
        return sim


Study = Callable[[SweepCases], Any]
"""The user's function, from a batch of cases to its outputs by name."""


def run_batch(function: Study, inputs: Columns) -> Columns:
    """Call the function, and check its outputs."""
    cases = SweepCases({name: values.copy() for name, values in inputs.items()})  # Ray's arrays are read-only
    outputs = as_dict("The function's result", function(cases))
    for name in outputs:
        if name in inputs:
            raise HingelineError(f"The output {name!r} has an input's name. The table has the inputs: rename it.")
    return {name: as_column(f"The output {name!r}", values, len(cases)) for name, values in outputs.items()}


class BatchResult(NamedTuple):
    numbers: Ints
    """Of the batch's cases."""
    result: Columns | BaseException


class Runner(Protocol):
    """Runs batches side by side: in threads, or on Ray."""

    workers: int

    def has_room(self, running: int) -> bool: ...

    def start(self, inputs: Columns) -> None: ...

    def wait(self) -> BatchResult | None:
        """The next batch to finish, or None if none does within `WAIT_S`."""


def available_cores() -> int:
    """The cores that this process may use, which under a batch scheduler are not all of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadRunner:
    """A daemon thread for each batch, so that Ctrl-C need not wait. With one worker, it uses the calling thread."""

    def __init__(self, function: Study, workers: int | None) -> None:
        self._function, self.workers = function, workers or available_cores()
        self._ended: queue.SimpleQueue[BatchResult] = queue.SimpleQueue()

    def has_room(self, running: int) -> bool:
        return running < self.workers

    def start(self, inputs: Columns) -> None:
        if self.workers == 1:
            self._run(inputs)
        else:
            threading.Thread(target=self._run, args=(inputs,), name="hingeline sweep", daemon=True).start()

    def wait(self) -> BatchResult | None:
        try:
            return self._ended.get(timeout=WAIT_S)
        except queue.Empty:
            return None

    def _run(self, inputs: Columns) -> None:
        try:
            self._ended.put(BatchResult(inputs["case"], run_batch(self._function, inputs)))
        except BaseException as error:
            self._ended.put(BatchResult(inputs["case"], error))
