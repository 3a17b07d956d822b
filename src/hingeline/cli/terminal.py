"""What a long command does at the terminal: it shows its progress on standard error, and stops on Ctrl-C."""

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

T = TypeVar("T")

_CLEAR_LINE_AND_SHOW_CURSOR = "\r\x1b[2K\x1b[?25h"


def stage_display() -> AbstractContextManager[Callable[[str], None]]:
    """A `Progress` callback that shows each stage of loading."""
    return _stage_spinner() if sys.stderr and sys.stderr.isatty() else _stage_lines()


@contextmanager
def short_stage(words: str) -> Iterator[None]:
    """Says on a terminal what the block is doing. It takes seconds at most, so a log gets no line."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    with _stage_spinner() as show:
        show(words)
        yield


def progress_range(count: int, label: str) -> Iterator[int]:
    """`range(count)`, with a bar on a terminal. A log gets a line for each tenth, once the work has proved long."""
    if sys.stderr and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(range(count), label, console=Console(stderr=True), transient=True)
        return
    printed_s, printed_tenths = time.monotonic(), 0
    for done in range(count):
        if 10 * done // count > printed_tenths and time.monotonic() - printed_s > LONG_S:
            printed_s, printed_tenths = time.monotonic(), 10 * done // count
            print(f"{label}... {done / count:.0%}", file=sys.stderr, flush=True)
        yield done


@contextmanager
def _stage_spinner() -> Iterator[Callable[[str], None]]:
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
def _stage_lines() -> Iterator[Callable[[str], None]]:
    """For a log: print nothing while the work is short, and then a line for each stage."""
    unprinted: list[str] = []
    is_long, lock = threading.Event(), threading.Lock()

    def show(stage: str | None = None) -> None:
        with lock:
            if stage is None:
                is_long.set()
            else:
                unprinted[:] = [stage]
            if is_long.is_set() and unprinted:
                print(f"{unprinted.pop()}...", file=sys.stderr, flush=True)

    timer = threading.Timer(LONG_S, show)
    timer.start()
    try:
        yield show
    finally:
        timer.cancel()
        timer.join()


@contextmanager
def signals_as_interrupt() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, so that the stack unwinds and no temporary file is left."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # not one that nohup ignores
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def exit_if_threads_are_working() -> None:
    """End the process at once if a daemon thread is alive: an orderly exit would unload the compiler under it."""
    if any(thread.daemon for thread in threading.enumerate()):
        os._exit(0)


def run_interruptibly(work: Callable[[], T]) -> T:
    """Do `work`, but end the process at once on Ctrl-C.

    Python hears no signal while the compiler or a decoder is in native code. So the work is done on a thread, and
    this one only waits.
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
