"""Runs a function over a study's cases, a batch at a time."""

import math
import os
from collections import deque
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.sweeps.cases import Study
from hingeline.sweeps.columns import Columns, rows_of
from hingeline.sweeps.failure import SweepError, failure_of, what_is_kept
from hingeline.sweeps.plan import MOST_CASES, planned
from hingeline.sweeps.progress import Report, reporting
from hingeline.sweeps.provenance import same_function
from hingeline.sweeps.results import Results
from hingeline.sweeps.runner import Runner, Threads
from hingeline.sweeps.table import SweepTable

MOST_THREADS, MOST_RAY_WORKERS = 256, 100_000
_BATCHES_A_WORKER = 8
_SMALLEST_BATCH, _LARGEST_BATCH = 512, 4096  # below this Python's share grows; above it, nothing is gained


def sweep(
    function: Study,
    cases: Mapping[str, ArrayLike] | None = None,
    *,
    grid: Mapping[str, ArrayLike] | None = None,
    random: Mapping[str, Any] | None = None,
    repeats: int = 1,
    seed: int = 0,
    workers: int | None = None,
    batch_size: int | None = None,
    ray: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    keep_finished: bool = False,
    progress: bool | Report = True,
) -> SweepTable:
    """Run each of the listed `cases` at each point of the `grid`, `repeats` times, with fresh `random` inputs for each.

    `function` takes a `SweepCases`, and returns a dictionary of arrays with a row for each. It runs in threads, or with
    `ray` on the Ray that has been initialised, or else on a local one. Finished cases are kept in the `checkpoint`
    folder, and are not run again. If the function has changed since, the checkpoint is refused unless `keep_finished`.
    `progress` may be a function of the cases done and their total.
    """
    if not callable(function):
        raise HingelineError(f"sweep takes a function of a batch of cases first, not a {type(function).__name__}.")
    if not isinstance(ray, bool):
        raise HingelineError(f"ray is True or False, not {ray!r}. To choose a cluster, call ray.init(address) first.")
    if not isinstance(checkpoint, str | os.PathLike | None):
        raise HingelineError(f"checkpoint is the name of a folder, not {checkpoint!r}.")
    if not isinstance(keep_finished, bool):
        raise HingelineError(f"keep_finished is True or False, not {keep_finished!r}.")
    if workers is not None:
        workers = _whole("workers", workers, 1, MOST_RAY_WORKERS if ray else MOST_THREADS)
    if batch_size is not None:
        batch_size = _whole("batch_size", batch_size, 1, MOST_CASES)
    inputs = planned(cases, grid, random, _whole("repeats", repeats, 1, MOST_CASES), _whole("seed", seed, 0, 2**128))
    folder = None if checkpoint is None else Path(checkpoint)
    results = Results(inputs, folder)
    with same_function(function, folder, results, keep_finished) if folder else nullcontext():
        try:
            with (
                _runner(function, workers, ray) as runner,
                reporting(progress, results.done, results.total) as report,
            ):
                failed = _run(
                    runner, inputs, _batches(results.unfinished(), batch_size, runner.workers), results, report
                )
        except (Exception, KeyboardInterrupt) as error:
            vars(error)["table"] = results.table()
            if results.done:
                error.add_note(what_is_kept(results, checkpoint))
            raise
    if failed:
        numbers, cause = failed
        message = f"{failure_of(rows_of(inputs, numbers), cause)} {what_is_kept(results, checkpoint)}"
        raise SweepError(message, results.table()) from cause
    return results.table()


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if not (isinstance(value, int | np.integer) and low <= int(value) <= high):
        upper = f"to {high:,}" if high <= MOST_CASES else "up"
        raise HingelineError(f"{name} must be a whole number from {low} {upper}, not {value!r}.")
    return int(value)


def _runner(function: Study, workers: int | None, ray: bool) -> AbstractContextManager[Runner]:
    if not ray:
        return nullcontext(Threads(function, workers))
    if not find_spec("ray"):
        raise HingelineError("A sweep on Ray needs the ray extra: pip install 'hingeline[ray]'.")
    from hingeline.sweeps.on_ray import ray_tasks

    return ray_tasks(function, workers)


def _batches(numbers: Ints, size: int | None, workers: int) -> deque[Ints]:
    """By default, as many for each worker as keeps them of a good size."""
    if size is None:
        share = len(numbers) / workers
        rounds = max(min(share // _SMALLEST_BATCH, _BATCHES_A_WORKER), math.ceil(share / _LARGEST_BATCH), 1)
        size = max(math.ceil(share / rounds), 1)
    return deque(numbers[start : start + size] for start in range(0, len(numbers), size))


def _run(
    runner: Runner, inputs: Columns, waiting: deque[Ints], results: Results, report: Report
) -> tuple[Ints, BaseException] | None:
    """After a failure no batch is started, but those that are running are finished and kept. Returns the earliest."""
    failures: list[tuple[Ints, BaseException]] = []
    running = 0
    report(results.done, results.total)
    while running or (waiting and not failures):
        while waiting and not failures and runner.has_room(running):
            runner.start(rows_of(inputs, waiting.popleft()))
            running += 1
        if (outcome := runner.wait()) is None:
            continue
        running -= 1
        if isinstance(outcome.result, KeyboardInterrupt):
            raise outcome.result
        if isinstance(outcome.result, BaseException):
            failures.append((outcome.numbers, outcome.result))
            continue
        try:
            results.add(outcome.numbers, outcome.result)
        except HingelineError as error:
            failures.append((outcome.numbers, error))
        report(results.done, results.total)
    return min(failures, key=lambda failure: failure[0][0], default=None)
