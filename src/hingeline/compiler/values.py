"""`Value`, which stands for a number while a function is traced, and the operations that have no operator."""

import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from hingeline.compiler.builder import Operand, TraceError, current, type_of
from hingeline.compiler.graph import DType, GraphNode, SelectKind

_MOST_MULTIPLICATIONS = 64


def _operator(function: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            raise TraceError("a whole array cannot be combined with a number that is found in flight. Index it first")
        if not isinstance(other, NUMBERS):
            return NotImplemented
        return function(other, self) if is_reflected else function(self, other)

    return method


def _arithmetic(op: str) -> Callable[..., Any]:
    return lambda *xs: apply(op, *xs)


def _bitwise(op: str) -> Callable[[Any, Any], Any]:
    def combine(a: Any, b: Any) -> Any:
        if (dtype := max(type_of(operand(a)), type_of(operand(b)))).is_float:
            raise TraceError("& | and ^ can be used only on bools and whole numbers")
        if dtype == DType.INT:
            return (a | b) - (a & b) if op == "xor" else apply(op, a, b)
        return apply("ne", a, b) if op == "xor" else value_of(current().logic(op, operand(a), operand(b)))

    return combine


def divide(a: Any, b: Any) -> Any:
    """One reciprocal of a uniform divisor serves all the lanes."""
    if is_varying(a) and not is_varying(b) and not current().is_users_code:
        return a * (apply("div", 1.0, b) if isinstance(b, Value) or not b else 1.0 / b)
    return apply("div", a, b)


def divide_with_remainder(a: Any, b: Any) -> tuple[Any, Any]:
    """As Python's `divmod`: the remainder has the sign of `b`."""
    if current().common_type(operand(a), operand(b)).is_float:
        quotient = apply("floor", apply("div", a, b))
        remainder = apply("fma", -quotient, b, a)  # exact, so it shows a quotient that was rounded up
    else:
        would_trap = (b == 0) | (b == -1)
        quotient = apply("quotient", a, select(would_trap, 1, b)) * select(would_trap, b, 1)
        remainder = a - b * quotient
    is_over = select(b < 0, remainder > 0, remainder < 0)
    return quotient - is_over, select(is_over, remainder + b, remainder)


def floor_divide(a: Any, b: Any) -> Any:
    return divide_with_remainder(a, b)[0]


def modulo(a: Any, b: Any) -> Any:
    return divide_with_remainder(a, b)[1]


def _is_whole(x: Any) -> Any:
    return apply("floor", x) == x if isinstance(x, Value) else x % 1 == 0


def power(x: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Value) and abs(exponent) <= _MOST_MULTIPLICATIONS and 2 * exponent % 1 == 0:
        base = as_float(x) if isinstance(exponent, float) or exponent < 0 else x
        result = math.prod([base] * int(abs(exponent))) * (apply("sqrt", x) if exponent % 1 else 1)
        return result if exponent >= 0 else apply("div", 1.0, result)
    if not (isinstance(exponent, Value) or _is_whole(exponent) or current().is_users_code):
        return apply("exp", exponent * apply("log", x))
    size = exp(exponent * log(abs(as_float(x))))
    size = select(_is_whole(x) & _is_whole(exponent) & (exponent > 0), apply("floor", size + 0.5), size)  # 2 ** 3 is 8
    sign = select(x >= 0, 1.0, select(_is_whole(0.5 * exponent), 1.0, select(_is_whole(exponent), -1.0, math.nan)))
    return select((exponent == 0) | (x == 1), 1.0, sign * size)


def as_float(x: Any) -> Any:
    return cast(x, current().common_type(operand(x), least=DType.FLOAT32))


def exp(x: Any) -> Any:
    """The graph's own levels off at the ends of the normal numbers. This goes on to 0 and infinity."""
    half = apply("exp", 0.5 * x)
    return half * half


def log(x: Any) -> Any:
    """The graph's own is wrong for the smallest and the largest numbers, so this scales them."""
    scale = select(x < 1e-30, 2.0**60, select(x > 1e30, 2.0**-60, 1.0))
    return apply("log", x * scale) - select(x < 1e-30, 60.0, select(x > 1e30, -60.0, 0.0)) * math.log(2.0)


def _shift(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def shifted(x: "Value", bits: Any) -> Any:
        return function(x, 1 << bits) if x.node.dtype <= DType.INT and isinstance(bits, int) else NotImplemented

    return shifted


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
    __and__ = __rand__ = _operator(_bitwise("and"))
    __or__ = __ror__ = _operator(_bitwise("or"))
    __xor__ = __rxor__ = _operator(_bitwise("xor"))
    __lshift__, __rshift__ = _shift(_arithmetic("mul")), _shift(floor_divide)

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
        if (found := current().assume(self.node)) is None:
            remedy = ", or else the code's source. Put it in a file or a notebook" if current().replay else ""
            raise TraceError(f"that needs a whole number which is known before the flight{remedy}")
        return found

    def __hash__(self) -> NoReturn:
        raise TraceError("a number that is found in flight cannot be a key")


NUMBERS = (Value, float, int, np.floating, np.integer, np.bool_)


def operand(x: Any) -> Operand:
    if isinstance(x, Value):
        return x.node
    if not isinstance(x, NUMBERS):
        raise TraceError(f"that needs a number, not {'None' if x is None else f'a {type(x).__name__}'}")
    return x  # type: ignore[return-value]


def plain(x: Any) -> Any:
    """Python's number for one of NumPy's, whose operators would turn a vector into an array."""
    return x.item() if isinstance(x, (np.generic, np.ndarray)) and not x.ndim else x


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


def select(condition: Any, if_true: Any, if_false: Any, kind: SelectKind | None = None) -> Any:
    if not isinstance(condition, Value):
        return if_true if condition else if_false
    return value_of(current().select(condition.node, operand(if_true), operand(if_false), kind))


def larger(a: Any, b: Any) -> Any:
    """As Python's `max`: the first, unless the second is larger."""
    return select(b > a, b, a, SelectKind.EXTREME)


def smaller(a: Any, b: Any) -> Any:
    return select(b < a, b, a, SelectKind.EXTREME)
