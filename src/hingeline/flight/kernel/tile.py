"""What is done to all of a tile's rows, whatever they mean. `is_single` says which of them hold float32."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hingeline.physics.compiled.rows import prefetch
from hingeline.physics.law import law
from hingeline.physics.maths import where

_SLOTS_A_CACHE_LINE = 8


class Rows(NamedTuple):
    """The same rows, read as 64-bit slots and as floats of the working precision."""

    slots: list[float]
    floats: list[float]


@law
def copy_rows(source: Rows, target: Rows, is_single: Sequence[int], wanted: bool) -> None:
    for row in range(len(is_single)):
        if is_single[row]:
            target.floats[row] = where(wanted, source.floats[row], target.floats[row])
        else:
            target.slots[row] = where(wanted, source.slots[row], target.slots[row])


@law
def fetch_ahead(data: Any, is_single: Sequence[int], column: int, width: int, step: int, steps: int) -> None:
    """A processor cannot follow so many rows by itself, nor wait for them all at once. Each step asks for a share."""
    row = step
    while row < len(data):
        if width == _SLOTS_A_CACHE_LINE:
            prefetch(data, row, column)
        elif is_single[row]:
            prefetch(data, row, column >> 1)
        else:
            prefetch(data, row, column)
            prefetch(data, row, column + _SLOTS_A_CACHE_LINE)
        row += steps
