"""Compiles an entry point with a progress bar, or finds it in Numba's cache and says nothing."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from types import FunctionType
from typing import Any

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from hingeline.compiler.register import register_laws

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


def compile_cached(function: Callable[..., Any], fingerprint: str, signature: Any, what: str) -> Callable[..., Any]:
    """`function` compiled for one signature, which is not checked at a call. It may call laws, and may not allocate.

    Numba's cache watches only the function's own file, so `fingerprint` must cover all that it calls.
    `what` names it for the user, such as "the autopilot".
    """
    register_laws()
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    named.__qualname__ = f"{function.__name__}_{fingerprint}"  # names its own files in the cache
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(named)
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        outlook = "No folder for its cache can be written, so this will be repeated: set NUMBA_CACHE_DIR to one."
    else:
        outlook = "This happens once, and takes about 20 s."
    with (
        global_compiler_lock,  # a listener hears every thread's compiles
        ExitStack() as cleanup,
        event.install_listener("numba:compile", _Listener(f"Compiling {what} for this processor. {outlook}", cleanup)),
    ):
        entry_point: Callable[..., Any] = dispatcher.compile(signature)
    return entry_point
