"""NumPy records that are laid out from a class's annotations, for traced code to read and write."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Records, spaced_records

Register = Callable[[NDArray[Any]], NDArray[Any]]
"""Is given each array that a kernel writes, and returns it. An export makes those its variables."""


def blank_record(schema: type) -> Records:
    """An array of one record of zeros, with each field at a multiple of 8 bytes.

    A member that is a class is a record within it, `Floats` is three numbers, and None is kept as NaN. A tuple of no
    fixed length is left out.
    """
    return np.zeros(1, _dtype_of(schema))


@cache
def _dtype_of(kind: Any) -> np.dtype[Any]:
    if kind == Floats:
        return np.dtype((float, (3,)))
    if get_origin(kind) is tuple:
        return np.dtype((float, (len(get_args(kind)),)))
    if kind in (bool, int, float, float | None):
        return np.dtype(kind if kind in (bool, int) else float)
    fields = [
        (name, _dtype_of(member)) for name, member in get_type_hints(kind).items() if get_args(member)[1:] != (...,)
    ]
    return spaced_records(np.zeros(0, fields)).dtype
