"""Compiles the update, or finds it in Numba's cache."""

import contextlib
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numba

from hingeline.flight.autopilot.records import Figures, Gains, Levers, Memory, Now, Outside, Sensed, Wish, records
from hingeline.flight.autopilot.update import update_all
from hingeline.flight.kernel.progress import compile_progress
from hingeline.physics import air, ground, maths, vectors
from hingeline.physics.compiled.register import register_laws


@cache
def compiled_update() -> Callable[..., None]:
    """Numba watches only the file of the function that it caches, so the name holds a hash of all that it calls."""
    register_laws()
    files = [
        *sorted(Path(__file__).parent.glob("*.py")),
        *(Path(str(m.__file__)) for m in (air, ground, maths, vectors)),
    ]
    update_all.__qualname__ = f"update_{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:20]}"
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(update_all)
    with contextlib.suppress(RuntimeError):  # no folder can be written: the kernel has said so already
        dispatcher.enable_caching()
    kinds = Sensed, Levers, Memory, Figures, Outside, Now, Gains, Wish
    tables = numba.float64[:, ::1], numba.float64[::1], numba.float64[:, :, ::1]
    signature = (*tables, *(numba.typeof(records(kind, 1)) for kind in kinds), numba.float64)
    with compile_progress("the autopilot", ""):
        dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher  # type: ignore[no-any-return]
