"""`Value`, which stands for a number while a function is traced, and the operations that have no operator."""

import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from hingeline.compiler.builder import Operand, TraceError, current, type_of
from hingeline.compiler.graph import DType, GraphNode

_MOST_MULTIPLICATIONS = 64


def _operator(function: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        return function(other, self) if is_reflected else function(self, other)

    return method


def _arithmetic(op: str) -> Callable[..., Any]:
    return lambda *xs: apply(op, *xs)


def _logic(op: str) -> Callable[[Any, Any], Any]:
    def combine(a: Any, b: Any) -> Any:
        if max(type_of(operand(a)), type_of(operand(b))) != DType.BOOL:
            raise TraceError("& | and ^ can be used only on bools")
        return apply("ne", a, b) if op == "xor" else value_of(current().logic(op, operand(a), operand(b)))

    return combine


def divide(a: Any, b: Any) -> Any:
    """One reciprocal of a uniform divisor serves all the lanes."""
    if is_varying(a) and not is_varying(b) and not current().is_users_code:
        return a * (apply("div", 1.0, b) if isinstance(b, Value) or not b else 1.0 / b)
    return apply("div", a, b)


def floor_divide(a: Any, b: Any) -> Any:
    if current().common_type(operand(a), operand(b)).is_float:
        return apply("floor", apply("div", a, b))
    return cast(apply("floor", apply("div", cast(a, DType.FLOAT64), b)), DType.INT)


def modulo(a: Any, b: Any) -> Any:
    return a - b * floor_divide(a, b)


def power(x: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Value) and abs(exponent) <= _MOST_MULTIPLICATIONS and 2 * exponent % 1 == 0:
        result = math.prod([x] * int(abs(exponent))) * (apply("sqrt", x) if exponent % 1 else 1)
        return result if exponent >= 0 else 1.0 / result
    odd = exponent % 2.0  # a whole exponent is allowed a negative base, as in Python
    sign = select(x >= 0.0, 1.0, select(odd == 0.0, 1.0, select(odd == 1.0, -1.0, math.nan)))
    at_zero = select(exponent > 0.0, 0.0, math.inf)
    size = select(x == 0.0, at_zero, apply("exp", exponent * apply("log", abs(x))))
    return select(exponent == 0.0, 1.0, sign * size)


class Value:
    __slots__ = ("node",)
    __array_ufunc__ = None  # so that NumPy's scalars leave the operators to this class

    def __init__(self, node: GraphNode) -> None:
        self.node = node

    __add__, __radd__ = _operator(_arithmetic("add")), _operator(_arithmetic("add"), True)
    __sub__, __rsub__ = _operator(_arithmetic("sub")), _operator(_arithmetic("sub"), True)
    __mul__, __rmul__ = _operator(_arithmetic("mul")), _operator(_arithmetic("mul"), True)
    __truediv__, __rtruediv__ = _operator(divide), _operator(divide, True)
    __floordiv__, __rfloordiv__ = _operator(floor_divide), _operator(floor_divide, True)
    __mod__, __rmod__ = _operator(modulo), _operator(modulo, True)
    __pow__, __rpow__ = _operator(power), _operator(power, True)
    __lt__, __gt__ = _operator(_arithmetic("lt")), _operator(_arithmetic("lt"), True)
    __le__, __ge__ = _operator(_arithmetic("le")), _operator(_arithmetic("le"), True)
    __eq__, __ne__ = _operator(_arithmetic("eq")), _operator(_arithmetic("ne"))
    __and__ = __rand__ = _operator(_logic("and"))
    __or__ = __ror__ = _operator(_logic("or"))
    __xor__ = __rxor__ = _operator(_logic("xor"))

    def __neg__(self) -> Any:
        return apply("neg", self)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return apply("abs", self)

    def __invert__(self) -> Any:
        return negate(self) if self.node.dtype == DType.BOOL else -1 - self

    def __bool__(self) -> bool:
        if (replay := current().replay) is None:
            raise TraceError("that needs a truth which is known before the flight")
        return bool(replay.decide(current().cast(self.node, DType.BOOL)))

    def __index__(self) -> int:
        return current().concrete(self.node)

    def __hash__(self) -> NoReturn:
        raise TraceError("a number that is found in flight cannot be a key")


NUMBERS = (Value, float, int, np.floating, np.integer, np.bool_)


def operand(x: Any) -> Operand:
    if isinstance(x, Value):
        return x.node
    if not isinstance(x, NUMBERS):
        raise TraceError(f"that needs a number, not {'None' if x is None else f'a {type(x).__name__}'}")
    return x  # type: ignore[return-value]


def value_of(node: GraphNode) -> Any:
    return node.data if node.op == "constant" else Value(node)


def is_varying(x: Any) -> bool:
    return isinstance(x, Value) and x.node.varying


def apply(op: str, *xs: Any) -> Any:
    return value_of(current().arithmetic(op, *map(operand, xs)))


def cast(x: Any, dtype: DType) -> Any:
    return value_of(current().cast(operand(x), dtype))


def negate(x: Any) -> Any:
    return value_of(current().logic("not", x.node)) if isinstance(x, Value) else not x


def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    if not isinstance(condition, Value):
        return if_true if condition else if_false
    return value_of(current().select(condition.node, operand(if_true), operand(if_false)))


def larger(a: Any, b: Any) -> Any:
    """As Python's `max`: the first, unless the second is larger."""
    return select(b > a, b, a)


def smaller(a: Any, b: Any) -> Any:
    return select(b < a, b, a)
