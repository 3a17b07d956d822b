"""Tells how many cases have finished."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

Report = Callable[[int, int], object]


@contextmanager
def reporting(progress: bool | Report, done: int, total: int) -> Iterator[Report]:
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
