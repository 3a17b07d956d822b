"""Ctrl-C during work that cannot be interrupted."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_CLEAR_LINE_AND_SHOW_CURSOR = "\r\x1b[2K\x1b[?25h"


@contextmanager
def stopped_as_by_ctrl_c() -> Iterator[None]:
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


def interruptibly(work: Callable[[], T]) -> T:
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
