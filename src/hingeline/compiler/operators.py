"""Python's operators, indexing and assignment, on values that may be traced."""

import ast
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hingeline.compiler.builder import TraceError
from hingeline.compiler.control import View
from hingeline.compiler.graph import DType
from hingeline.compiler.library import TRACED
from hingeline.compiler.memory import Items, Record
from hingeline.compiler.sequences import as_items
from hingeline.compiler.values import Value, apply, cast, floor_divide, modulo, negate, plain, power

CHANGES_NOTHING = "cannot be changed. Keep what changes in the class's `states`"
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.LShift: operator.lshift, ast.RShift: operator.rshift,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: lambda x: not x if isinstance(x, bool) else ~x,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Is: lambda a, b: _is_same(a, b), ast.IsNot: lambda a, b: negate(_is_same(a, b)),
    ast.In: lambda x, xs: _is_among(x, xs), ast.NotIn: lambda x, xs: negate(_is_among(x, xs)),
}  # fmt: skip
_BY_ZERO: dict[type, Callable[..., Any]] = {
    ast.Div: partial(apply, "div"), ast.FloorDiv: floor_divide, ast.Mod: modulo, ast.Pow: power,
}  # fmt: skip


def is_traced(x: Any) -> bool:
    return any(map(is_traced, x)) if isinstance(x, (tuple, list)) else isinstance(x, (Value, View))


def _is_among(x: Any, xs: Any) -> Any:
    return TRACED[any]([x == other for other in xs]) if is_traced((x, xs)) else x in xs


def _is_same(a: Any, b: Any) -> Any:
    if a is None or b is None or not is_traced((a, b)):
        return a is b
    if all(isinstance(x, bool) or (isinstance(x, Value) and x.node.dtype == DType.BOOL) for x in (a, b)):
        return a == b
    raise TraceError("'is' can compare only with None. Use ==")


def item(owner: Any, index: Any) -> Any:
    if isinstance(index, Value) or (isinstance(index, tuple) and is_traced(index)):
        return as_items(owner)[index]
    return owner[index]


def set_attribute(owner: Any, name: str, value: Any) -> None:
    if isinstance(owner, tuple):
        raise TraceError(f"'{name}' cannot be set by itself. Set the whole {type(owner).__name__}")
    if not isinstance(owner, Record):
        raise TraceError(f"'{name}' {CHANGES_NOTHING}")
    setattr(owner, name, value)


def set_item(owner: Any, index: Any, value: Any) -> None:
    if not isinstance(owner, Items):
        raise TraceError(f"that {type(owner).__name__} {CHANGES_NOTHING}")
    owner[index] = value


def truth(x: Any) -> Any:
    if isinstance(x, Items):
        return x.length > 0
    return cast(x, DType.BOOL) if isinstance(x, Value) else bool(x)


def operate(op: ast.AST, *xs: Any) -> Any:
    try:
        return _OPERATORS[type(op)](*map(plain, xs))
    except ZeroDivisionError:
        return _BY_ZERO[type(op)](*xs)
