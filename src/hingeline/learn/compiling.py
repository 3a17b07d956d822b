"""Compiles the few loops that every step of an environment runs, which as NumPy calls would outlast the physics."""

import contextlib
from typing import cast

import numba

from hingeline.physics.law import Function


def compiled(function: Function) -> Function:
    """Numba's cache watches only the function's own file, so it must call nothing from another."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # no folder can be written: the kernel has said so already
        dispatcher.enable_caching()
    return cast(Function, dispatcher)
