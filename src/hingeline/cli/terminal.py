"""Show the stages of loading a model, and how far long work has got, on standard error."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

LONG_S = 2.0


def stage_display() -> AbstractContextManager[Callable[[str], None]]:
    return _spinner() if sys.stderr and sys.stderr.isatty() else _lines()


def progress_range(count: int, doing: str) -> Iterator[int]:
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


T = TypeVar("T")

_CLEAR_LINE_AND_SHOW_CURSOR = "\r\x1b[2K\x1b[?25h"


@contextmanager
def signals_as_interrupt() -> Iterator[None]:
    """A plain `kill`, or the closing of the terminal, then unwinds the stack and leaves no temporary files."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # nohup keeps its say
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def exit_if_threads_are_working() -> None:
    """Call it last. An orderly exit would unload the compiler under a thread that may be using it."""
    if any(thread.daemon for thread in threading.enumerate()):
        os._exit(0)


def run_interruptibly(work: Callable[[], T]) -> T:
    """Do `work`, but end the process at once on Ctrl-C.

    The compiler stays in native code for seconds, and swallows a KeyboardInterrupt raised in its callbacks. So the
    work is done on a thread, and this one only waits.
    """
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=attempt, daemon=True).start()
        while not outcome.done():
            wait([outcome], timeout=0.1)  # on Windows, a wait with no limit ignores Ctrl-C
    except KeyboardInterrupt:
        if terminal := sys.__stderr__:  # a progress display may have taken over sys.stderr
            print(_CLEAR_LINE_AND_SHOW_CURSOR * terminal.isatty() + "Stopped.", file=terminal, flush=True)
        os._exit(130)  # an orderly exit would unload the compiler under the running thread
    return outcome.result()
