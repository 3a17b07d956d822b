"""The functions of Python and NumPy on sequences, where a length, an index or a member is traced."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from hingeline.compiler.builder import TraceError, current, type_of
from hingeline.compiler.control import AMBIGUOUS, combine
from hingeline.compiler.graph import DType
from hingeline.compiler.memory import Items, constant_table
from hingeline.compiler.values import (
    cast,
    larger,
    operand,
    select,
    smaller,
)
from hingeline.physics import maths

_LONGEST_CHAIN_OF_SELECTS = 4


def as_items(sequence: Any) -> Items:
    """Any sequence, in the form that can take a traced index."""
    if isinstance(sequence, Items):
        return sequence
    if isinstance(sequence, range):
        return _range(sequence.start, sequence.stop, sequence.step)
    if not isinstance(sequence, tuple | list | np.ndarray):
        raise TraceError(f"a {type(sequence).__name__} cannot be indexed by a number that is found in flight")
    kinds = (np.ndarray, int, float) if len(sequence) > _LONGEST_CHAIN_OF_SELECTS else np.ndarray
    if isinstance(sequence, np.ndarray) or all(isinstance(x, kinds) for x in sequence):
        table: Items = constant_table(np.asarray(sequence))
        return table

    def get(index: Any) -> Any:
        found = sequence[-1]
        for number, member in enumerate(sequence[:-1]):
            found = combine(lambda _, a, b, chosen=index == number: select(chosen, a, b), member, found)  # type: ignore[misc]
        if found is AMBIGUOUS:
            raise TraceError("its members must be alike, to be indexed by a number that is found in flight")
        return found

    return Items(len(sequence), get)


def _length(sequence: Any) -> Any:
    return sequence.length if isinstance(sequence, Items) else len(sequence)


def _range(*ends: Any) -> Items:
    start, stop, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
    if any(type_of(operand(x)).is_float for x in ends):
        raise TraceError("a range needs whole numbers. Use int()")
    length = stop - start if step.__class__ is int and step == 1 else -((start - stop) // step)
    return Items(larger(length, 0) if current().is_users_code else length, lambda index: start + index * step)


def _enumerate(sequence: Any, start: Any = 0) -> Any:
    if not isinstance(sequence, Items):
        return [(start + index, member) for index, member in enumerate(sequence)]
    return Items(sequence.length, lambda index: (start + index, sequence.get(index)))


def _zip(*sequences: Any, strict: bool = False) -> Any:
    if not any(isinstance(sequence, Items) for sequence in sequences):
        return list(zip(*sequences, strict=strict))
    each = [as_items(sequence) for sequence in sequences]
    return Items(reduce(smaller, (x.length for x in each)), lambda index: tuple(x.get(index) for x in each))


def _extreme(choose: Callable[[Any, Any], Any], *xs: Any) -> Any:
    return reduce(choose, xs if xs[1:] else xs[0])


def _interp(x: float, xp: Sequence[float], fp: Sequence[float], left: Any = None, right: Any = None) -> float:
    """`np.interp`, to be traced. It gives NaN for tables of different lengths."""
    if len(xp) != len(fp) or len(xp) == 0 or x != x:
        return math.nan
    last = len(xp) - 1
    if x < xp[0]:
        return float(fp[0] if left is None else left)
    if x >= xp[last]:
        return float(fp[last] if right is None else maths.where(x > xp[last], right, fp[last]))
    below = max(min(_search(xp, x, "right"), last) - 1, 0)
    return (fp[below + 1] - fp[below]) / (xp[below + 1] - xp[below]) * (x - xp[below]) + fp[below]


def _search(a: Sequence[float], v: float, side: str = "left") -> int:
    """`np.searchsorted`, to be traced, by a bisection that takes the same number of steps for any value."""
    low, size = 0, len(a)
    while size > 0:
        half = (size + 1) >> 1
        middle = low + half
        low = low if (a[middle - 1] >= v if side == "left" else a[middle - 1] > v) else middle
        size -= half
    return low


OF_SEQUENCES: dict[Any, Callable[..., Any]] = {
    max: partial(_extreme, larger),
    min: partial(_extreme, smaller),
    any: lambda xs: reduce(operator.or_, (cast(x, DType.BOOL) for x in xs), False),
    all: lambda xs: reduce(operator.and_, (cast(x, DType.BOOL) for x in xs), True),
    len: _length,
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
}

STAND_INS = {np.interp: _interp, np.searchsorted: _search}
"""Functions that are traced in place of others."""
