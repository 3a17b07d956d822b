"""What a graph depends on besides the code that was traced, and how to tell whether that still holds."""

import hashlib
import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.compiler.graph import DType, GraphNode, MemoryBuffer

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq", "ne")},
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "div": operator.truediv,
    "quotient": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    **{name: getattr(math, name) for name in ("sqrt", "floor", "exp", "log", "sin", "cos", "atan2")},
    "fma": lambda a, b, c: a * b + c,
    "select": lambda chooser, a, b: a if chooser else b,
    "cast": lambda x: x,
}
_PYTHON_TYPES = {DType.BOOL: bool, DType.INT: int}


def constant_result(node: GraphNode, operands: list[Any]) -> Any:
    """What the node's operation gives on Python's numbers, or None where Python would raise."""
    try:
        return _PYTHON_TYPES.get(node.dtype, float)(_OPERATIONS[node.op](*operands))
    except (LookupError, ArithmeticError, ValueError):
        return None


def evaluate(node: GraphNode, arrays: Mapping[MemoryBuffer, NDArray[Any]], known: dict[GraphNode, Any]) -> Any:
    """The node's value, if it follows from those arrays of 64-bit slots alone, and otherwise None."""
    if node not in known and not node.varying:
        xs = [evaluate(operand, arrays, known) for operand in node.operands]
        known[node] = node.data if node.op == "constant" else None
        if node.op == "load" and None not in xs:
            with suppress(LookupError):
                slot = node.data.offset + sum(xs)
                known[node] = arrays[node.data.buffer][slot : slot + 1].view(node.data.stored)[0].item()
        elif xs and None not in xs:
            known[node] = constant_result(node, xs)
    return known.get(node)


def _snapshot(x: Any) -> Any:
    """Something that stays equal only while `x`, and all that it holds, does."""
    if isinstance(x, np.ndarray):
        return x.dtype, x.shape, hashlib.sha256(x.tobytes()).digest()
    if isinstance(x, dict):
        return _snapshot(list(x.items()))
    if isinstance(x, tuple | list | set):
        return type(x), *map(_snapshot, x)
    return type(x), repr(x) if isinstance(x, float) else x


class OutsideRead:
    """A global, an attribute or a function's code that became part of a graph, and that a user may later change."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read, self.value = read, read()
        self._before = _snapshot(self.value)

    def is_unchanged(self) -> bool:
        try:
            return bool(_snapshot(self._read()) == self._before)
        except Exception:  # it was deleted, or has become something that cannot be compared
            return False
