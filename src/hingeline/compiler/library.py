"""The functions of Python, `math` and NumPy that traced code may call, and what each does with traced values."""

import builtins
import math
import operator
import typing
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from hingeline.compiler.builder import TraceError, current, type_of
from hingeline.compiler.control import AMBIGUOUS, combine
from hingeline.compiler.graph import DType
from hingeline.compiler.memory import Items, constant_table
from hingeline.compiler.values import (
    NUMBERS,
    Value,
    apply,
    cast,
    is_varying,
    larger,
    negate,
    operand,
    power,
    select,
    smaller,
    value_of,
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
    is_long = len(sequence) > _LONGEST_CHAIN_OF_SELECTS
    if isinstance(sequence, np.ndarray) or (is_long and all(isinstance(x, int | float) for x in sequence)):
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
    return Items(length, lambda index: start + index * step)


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


def _float(x: Any) -> Any:
    return cast(x, current().common_type(operand(x), least=DType.FLOAT32))


def _whole(x: Any) -> Any:
    return cast(x, DType.INT)


def _floor(x: Any) -> Any:
    return apply("floor", x)


def _rint(x: Any) -> Any:
    """Halves go to the even number."""
    nearest = _floor(x + 0.5)
    return nearest - ((nearest - x == 0.5) & (nearest % 2.0 == 1.0))


def _round(x: Any, digits: Any = None) -> Any:
    return _whole(_rint(x)) if digits is None else apply("div", _rint(x * 10.0**digits), 10.0**digits)


def _copysign(x: Any, sign: Any) -> Any:
    return select(sign < 0.0, -abs(x), abs(x))


def _trunc(x: Any) -> Any:
    return _copysign(_floor(abs(x)), x)


def _log(x: Any, base: Any = None) -> Any:
    return apply("log", x) if base is None else apply("div", _log(x), _log(base))


def _exp(x: Any) -> Any:
    return apply("exp", x)


def _sqrt(x: Any) -> Any:
    return apply("sqrt", x)


def _expm1(x: Any) -> Any:
    return select(abs(x) < 1e-3, x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0))), _exp(x) - 1.0)


def _log1p(x: Any) -> Any:
    return select(abs(x) < 1e-3, x * (1.0 - x * (0.5 - x * (1.0 / 3.0 - 0.25 * x))), _log(1.0 + x))


def _tanh(x: Any) -> Any:
    below_one = _expm1(-2.0 * abs(x))
    return _copysign(below_one / (below_one + 2.0), x)


def _erf(x: Any) -> Any:
    """Abramowitz and Stegun 7.1.6, whose terms are all positive. Past 6 the function is 1."""
    size = smaller(abs(x), 6.0)
    series = reduce(lambda total, n: 1.0 + total * size * size * (2.0 / (2 * n + 1)), range(100, 0, -1), 1.0)
    return _copysign(2.0 / math.sqrt(math.pi) * size * _exp(-size * size) * series, x)


def _where(condition: Any, a: Any, b: Any) -> Any:
    return select(cast(condition, DType.BOOL), a, b)


def _any_lane(condition: Any) -> Any:
    if not is_varying(condition):
        return cast(condition, DType.BOOL)
    return Value(current().node("any", DType.BOOL, current().cast(condition.node, DType.BOOL), varying=False))


def _hash_bits(counter: Any, lowest: int) -> Any:
    builder = current()
    return value_of(builder.node("hash", builder.working, builder.cast(counter.node, DType.FLOAT64), data=lowest))


def _refuse_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    def on_numbers(*xs: Any) -> Any:
        if not all(isinstance(x, NUMBERS) for x in xs):
            raise TraceError("in flight, NumPy's functions can be used on single numbers only")
        return function(*xs)

    return on_numbers


_OF_NUMBERS: dict[str, Callable[..., Any]] = {
    **{name: partial(apply, name) for name in ("sqrt", "exp", "sin", "cos", "atan2")},
    "log": _log,
    "log2": lambda x: _log(x) * (1.0 / math.log(2.0)),
    "log10": lambda x: _log(x) * (1.0 / math.log(10.0)),
    "log1p": _log1p,
    "expm1": _expm1,
    "exp2": lambda x: _exp(x * math.log(2.0)),
    "pow": power,
    "cbrt": lambda x: _copysign(power(abs(x), 1.0 / 3.0), x),
    "tan": lambda x: apply("div", apply("sin", x), apply("cos", x)),
    "asin": lambda x: apply("atan2", x, _sqrt((1.0 - x) * (1.0 + x))),
    "acos": lambda x: apply("atan2", _sqrt((1.0 - x) * (1.0 + x)), x),
    "atan": lambda x: apply("atan2", x, 1.0),
    "sinh": lambda x: 0.5 * (_expm1(x) - _expm1(-x)),
    "cosh": lambda x: 0.5 * (_exp(x) + _exp(-x)),
    "tanh": _tanh,
    "asinh": lambda x: _copysign(_log1p(abs(x) + x * x / (1.0 + _sqrt(x * x + 1.0))), x),
    "acosh": lambda x: _log(x + _sqrt(x * x - 1.0)),
    "atanh": lambda x: 0.5 * (_log1p(x) - _log1p(-x)),
    "erf": _erf,
    "erfc": lambda x: 1.0 - _erf(x),
    "hypot": lambda *xs: _sqrt(sum(x * x for x in xs)),
    "fabs": lambda x: abs(_float(x)),
    "fmod": lambda x, y: x - y * _trunc(apply("div", x, y)),
    "copysign": _copysign,
    "radians": lambda x: x * (math.pi / 180.0),
    "degrees": lambda x: x * (180.0 / math.pi),
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == math.inf,
    "isfinite": lambda x: abs(x) < math.inf,
}
_NUMPY_NAMES = {"pow": "power", **{name: f"arc{name[1:]}" for name in _OF_NUMBERS if name.startswith("a")}}
_ONLY_IN_NUMPY: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "trunc": _trunc,
    "rint": _rint,
    "round": lambda x, digits=0: _round(x, digits),
    "square": lambda x: x * x,
    "sign": lambda x: select(x > 0, 1.0, select(x < 0, -1.0, x)),
    "deg2rad": _OF_NUMBERS["radians"],
    "rad2deg": _OF_NUMBERS["degrees"],
    "maximum": larger,
    "minimum": smaller,
    "clip": lambda x, low, high: smaller(larger(x, low), high),
    "where": _where,
    "mod": operator.mod,
    "float64": _float,
    "float32": _float,
    "int64": _whole,
}
_IN_NUMPY = {_NUMPY_NAMES.get(name, name): function for name, function in _OF_NUMBERS.items()} | _ONLY_IN_NUMPY

TRACED: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): function for name, function in _OF_NUMBERS.items()},
    **{getattr(np, name): _refuse_arrays(function) for name, function in _IN_NUMPY.items() if hasattr(np, name)},
    math.floor: lambda x: _whole(_floor(x)),
    math.ceil: lambda x: _whole(-_floor(-x)),
    math.trunc: _whole,
    float: _float,
    int: _whole,
    bool: lambda x: cast(x, DType.BOOL),
    round: _round,
    pow: power,
    divmod: lambda a, b: (a // b, a % b),
    max: partial(_extreme, larger),
    min: partial(_extreme, smaller),
    any: lambda xs: reduce(operator.or_, (cast(x, DType.BOOL) for x in xs), False),
    all: lambda xs: reduce(operator.and_, (cast(x, DType.BOOL) for x in xs), True),
    len: _length,
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    operator.not_: negate,
    **{getattr(maths, name): partial(apply, name) for name in ("sqrt", "exp", "log", "sin", "cos", "atan2", "floor")},
    maths.where: _where,
    maths.maximum: lambda x, low: select(x > low, x, low),
    maths.minimum: lambda x, high: select(x < high, x, high),
    maths.any_lane: _any_lane,
    maths.to_working_precision: lambda x: cast(x, current().working),
    maths.hash_bits: _hash_bits,
}
"""What a call does if an argument is traced. With none, the function itself is called."""

STAND_INS = {np.interp: maths.interp}
"""Functions that are traced in place of others."""

GENERIC = {typing.cast, math.prod, *(getattr(builtins, name) for name in ("abs", "sum", "tuple", "list", "reversed"))}
"""Functions that need only operators, and so work on traced values as they are."""
