"""Compiles the few loops that every step of an environment runs, which as NumPy calls would outlast the physics."""

import contextlib
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from hingeline.compiler import register
from hingeline.physics import maths, vectors


@cache
def compiled(function: Callable[..., Any], signature: str) -> Callable[..., Any]:
    """`function` may call the laws of `vectors`. Its name in Numba's cache holds a hash of their source and its types.

    Numba watches only the function's own file. It also numbers a function's signatures without a lock, so two processes
    that cached different ones under one name could leave each other's machine code there.
    """
    register.register_laws()
    files = function.__code__.co_filename, *(str(module.__file__) for module in (maths, vectors, register))
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files) + signature.encode())
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:20]}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(copy)
    with contextlib.suppress(RuntimeError):  # no folder can be written: the kernel has said so already
        dispatcher.enable_caching()
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher  # type: ignore[no-any-return]
