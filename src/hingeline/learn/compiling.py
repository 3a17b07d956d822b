"""Compiles the few loops that every step of an environment runs, which as NumPy calls would outlast the physics."""

import contextlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numba


@cache
def compiled(function: Callable[..., Any], signature: str) -> Callable[..., Any]:
    """Numba's cache watches only the function's own file, so it must call nothing from another."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # no folder can be written: the kernel has said so already
        dispatcher.enable_caching()
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher  # type: ignore[no-any-return]
