"""Show the stages of loading a model, and how far long work has got, on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

LONG_S = 2.0


def stages() -> AbstractContextManager[Callable[[str], None]]:
    return _spinner() if sys.stderr and sys.stderr.isatty() else _lines()


def counted(count: int, doing: str) -> Iterator[int]:
    """`range(count)`, with a bar on a terminal. A log gets a line for each tenth, once the work has proved long."""
    if sys.stderr and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(range(count), doing, console=Console(stderr=True), transient=True)
        return
    said_s, said_tenths = time.monotonic(), 0
    for done in range(count):
        if 10 * done // count > said_tenths and time.monotonic() - said_s > LONG_S:
            said_s, said_tenths = time.monotonic(), 10 * done // count
            print(f"{doing}... {done / count:.0%}", file=sys.stderr, flush=True)
        yield done


@contextmanager
def _spinner() -> Iterator[Callable[[str], None]]:
    """One line, which appears with the first stage and leaves nothing behind."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn("line"), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = display.add_task("", total=None)

    def show(stage: str) -> None:
        display.update(task, description=stage, refresh=True)
        if not display.live.is_started:
            cleanup.enter_context(display)

    with ExitStack() as cleanup:
        yield show


@contextmanager
def _lines() -> Iterator[Callable[[str], None]]:
    """For a log: nothing while the work is short, and then a line for each stage."""
    unsaid: list[str] = []
    is_long, lock = threading.Event(), threading.Lock()

    def show(stage: str | None = None) -> None:
        with lock:
            if stage is None:
                is_long.set()
            else:
                unsaid[:] = [stage]
            if is_long.is_set() and unsaid:
                print(f"{unsaid.pop()}...", file=sys.stderr, flush=True)

    timer = threading.Timer(LONG_S, show)
    timer.start()
    try:
        yield show
    finally:
        timer.cancel()
        timer.join()
