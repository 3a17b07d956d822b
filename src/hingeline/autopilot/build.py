"""Compiles the update, or finds it in Numba's cache."""

from collections.abc import Callable
from functools import cache

import numba

from hingeline.autopilot.records import Figures, Gains, Levers, Memory, Now, Outside, Sensed, Wish, records
from hingeline.autopilot.update import update_all
from hingeline.common.cache import source_digest
from hingeline.compiler.jit import compile_cached


@cache
def compiled_update() -> Callable[..., None]:
    kinds = Sensed, Levers, Memory, Figures, Outside, Now, Gains, Wish
    tables = numba.float64[:, ::1], numba.float64[::1], numba.float64[:, :, ::1]
    signature = (*tables, *(numba.typeof(records(kind, 1)) for kind in kinds), numba.float64)
    fingerprint = source_digest("autopilot", "physics", "compiler")
    return compile_cached(update_all, fingerprint, signature, "the autopilot")
