"""Tells the user that a kernel is being compiled. A kernel that is found in the cache says nothing."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

_USUAL_FUNCTIONS = 260


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, message: str, cleanup: ExitStack) -> None:
        self._message, self._cleanup, self._done = message, cleanup, -1

    def on_start(self, _event: event.Event) -> None:
        if self._done >= 0:
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        print(self._message, file=sys.stderr, flush=True)
        console = Console(stderr=True)
        columns = BarColumn(), TimeElapsedColumn()
        self._bar = Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
        )
        self._task, self._done = self._bar.add_task("", total=_USUAL_FUNCTIONS), 0
        if console.is_terminal:
            self._cleanup.enter_context(self._bar)

    def on_end(self, _event: event.Event) -> None:
        self._done += 1
        self._bar.update(self._task, completed=min(self._done, 0.97 * _USUAL_FUNCTIONS))


@contextmanager
def compile_progress(model_name: str, cache_problem: str) -> Iterator[None]:
    message = (
        f"Compiling {model_name} for this processor. {cache_problem or 'This happens once, and takes about 20 s.'}"
    )
    with (
        global_compiler_lock,  # a listener hears every thread's compiles
        ExitStack() as cleanup,
        event.install_listener("numba:compile", _Listener(message, cleanup)),
    ):
        yield
