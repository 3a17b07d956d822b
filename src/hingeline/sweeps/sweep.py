"""`sweep`: runs a function over a study's cases a batch at a time, and reports progress and failure."""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.sweeps.checkpoint import FinishedCases, require_same_function
from hingeline.sweeps.plan import MAX_CASES, plan_cases
from hingeline.sweeps.runner import Runner, Study, ThreadRunner
from hingeline.sweeps.table import Columns, SweepTable, take_rows

MAX_THREADS, MAX_RAY_WORKERS = 256, 100_000
_BATCHES_PER_WORKER = 8
_SMALLEST_BATCH, _LARGEST_BATCH = 512, 4096  # Python's overhead shows below this range, and is gone above it

ProgressCallback = Callable[[int, int], object]
"""Takes the number of cases done, and their total."""


class SweepError(HingelineError):
    """A batch failed. `table` holds the cases that finished."""

    def __init__(self, message: str, table: SweepTable | None = None) -> None:
        super().__init__(message)
        self.table = SweepTable() if table is None else table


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
    progress: bool | ProgressCallback = True,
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
        workers = _checked_int("workers", workers, 1, MAX_RAY_WORKERS if ray else MAX_THREADS)
    if batch_size is not None:
        batch_size = _checked_int("batch_size", batch_size, 1, MAX_CASES)
    inputs = plan_cases(
        cases, grid, random, _checked_int("repeats", repeats, 1, MAX_CASES), _checked_int("seed", seed, 0, 2**128)
    )
    folder = None if checkpoint is None else Path(checkpoint)
    results = FinishedCases(inputs, folder)
    with require_same_function(function, folder, results, keep_finished) if folder else nullcontext():
        try:
            with (
                _runner(function, workers, ray) as runner,
                progress_reporter(progress, results.done, results.total) as report,
            ):
                failed = _run_batches(
                    runner,
                    inputs,
                    _split_into_batches(results.unfinished(), batch_size, runner.workers),
                    results,
                    report,
                )
        except (Exception, KeyboardInterrupt) as error:
            vars(error)["table"] = results.table()
            if results.done:
                error.add_note(describe_finished(results, checkpoint))
            raise
    if failed:
        numbers, cause = failed
        message = f"{describe_failure(take_rows(inputs, numbers), cause)} {describe_finished(results, checkpoint)}"
        raise SweepError(message, results.table()) from cause
    return results.table()


def _checked_int(name: str, value: Any, low: int, high: int) -> int:
    if not (isinstance(value, int | np.integer) and low <= int(value) <= high):
        upper = f"to {high:,}" if high <= MAX_CASES else "up"
        raise HingelineError(f"{name} must be a whole number from {low} {upper}, not {value!r}.")
    return int(value)


def _runner(function: Study, workers: int | None, ray: bool) -> AbstractContextManager[Runner]:
    if not ray:
        return nullcontext(ThreadRunner(function, workers))
    if not find_spec("ray"):
        raise HingelineError("A sweep on Ray needs the ray extra: pip install 'hingeline[ray]'.")
    from hingeline.sweeps.ray_runner import open_ray_runner

    return open_ray_runner(function, workers)


def _split_into_batches(numbers: Ints, size: int | None, workers: int) -> deque[Ints]:
    """By default each worker gets the same number of batches: up to eight, unless they would be too large."""
    if size is None:
        share = len(numbers) / workers
        rounds = max(min(share // _SMALLEST_BATCH, _BATCHES_PER_WORKER), math.ceil(share / _LARGEST_BATCH), 1)
        size = max(math.ceil(share / rounds), 1)
    return deque(numbers[start : start + size] for start in range(0, len(numbers), size))


def _run_batches(
    runner: Runner, inputs: Columns, waiting: deque[Ints], results: FinishedCases, report: ProgressCallback
) -> tuple[Ints, BaseException] | None:
    """Returns the earliest failure. After one, no batch is started, but those running are finished and kept."""
    failures: list[tuple[Ints, BaseException]] = []
    running = 0
    report(results.done, results.total)
    while running or (waiting and not failures):
        while waiting and not failures and runner.has_room(running):
            runner.start(take_rows(inputs, waiting.popleft()))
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


@contextmanager
def progress_reporter(progress: bool | ProgressCallback, done: int, total: int) -> Iterator[ProgressCallback]:
    if callable(progress):
        yield progress
    elif progress and sys.stderr and sys.stderr.isatty():
        columns = BarColumn(), MofNCompleteColumn(), "cases in", TimeElapsedColumn(), "with", TimeRemainingColumn()
        with Progress(
            *columns,
            "left",
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
            refresh_per_second=2,
            speed_estimate_period=3600,  # batches may end minutes apart
        ) as bar:
            task = bar.add_task("", completed=done, total=total)
            yield lambda done, _: bar.update(task, completed=done)
    else:
        yield lambda *_: None


def describe_failure(inputs: Columns, error: BaseException) -> str:
    numbers = inputs["case"]
    if len(numbers) == 1:
        values = (f"{name}={values[0]}" for name, values in inputs.items() if name != "case")
        which = f"Case {numbers[0]} ({', '.join(values)})"
    else:
        which = f"The batch of cases {numbers[0]} to {numbers[-1]}"
    if type(error).__module__.startswith("ray."):  # which wraps the function's own error
        error = getattr(error, "cause", None) or error
    reason = str(error) if isinstance(error, HingelineError) else f"{type(error).__name__}: {error}"
    return " ".join(f"{which} failed. {reason.rstrip('.: ')}.".split())


def describe_finished(results: FinishedCases, checkpoint: object) -> str:
    if not results.done:
        return "No case finished."
    resuming = f", and the same call carries on from {checkpoint}" if checkpoint else ""
    return f"{results.done:,} of {results.total:,} cases finished: they are in this error's .table{resuming}."
