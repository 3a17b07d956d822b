"""The functions of Python, `math` and NumPy that traced code may call, and what each does with traced values."""

import builtins
import math
import operator
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from hingeline.compiler.builder import TraceError, current, type_of
from hingeline.compiler.graph import DType, SelectKind
from hingeline.compiler.sequences import OF_SEQUENCES
from hingeline.compiler.values import (
    NUMBERS,
    Value,
    apply,
    as_float,
    cast,
    divide_with_remainder,
    exp,
    is_varying,
    larger,
    log,
    negate,
    operand,
    power,
    select,
    smaller,
    value_of,
)
from hingeline.physics import maths


@dataclass(frozen=True)
class Native:
    """A function that works on traced values, and is to be called and not traced."""

    function: Callable[..., Any]

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)


def _is_float(x: Any) -> bool:
    return type_of(operand(x)).is_float


def _whole(x: Any) -> Any:
    """Processors differ over what is out of range, so a user's NaN gives 0, and infinity a very large number."""
    if _is_float(x) and current().is_users_code:
        x = select(x != x, 0.0, smaller(larger(x, -(2.0**62)), 2.0**62))
    return cast(x, DType.INT)


def _floor(x: Any) -> Any:
    return apply("floor", x) if _is_float(x) else x + 0


def _rint(x: Any) -> Any:
    """Halves go to the even number."""
    below = _floor(x)
    return below + ((x - below > 0.5) | ((x - below == 0.5) & (below != 2.0 * _floor(0.5 * below))))


def _round(x: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _whole(_rint(x)) if _is_float(x) else x + 0
    return apply("div", _rint(x * 10.0**ndigits), 10.0**ndigits)


def _copysign(x: Any, sign: Any) -> Any:
    return select((sign < 0.0) | (apply("div", 1.0, sign) < 0.0), -abs(as_float(x)), abs(x))


def _with_sign_of(x: Any, size: Any) -> Any:
    return select(x < 0.0, -size, size)


def _trunc(x: Any) -> Any:
    return _with_sign_of(x, _floor(abs(x)))


def _fmod(x: Any, y: Any) -> Any:
    return _with_sign_of(x, divide_with_remainder(abs(as_float(x)), abs(y))[1])


def _log(x: Any, base: Any = None) -> Any:
    return log(x) if base is None else apply("div", log(x), log(base))


def _sqrt(x: Any) -> Any:
    return apply("sqrt", x)


def _within_one(op: str, x: Any) -> Any:
    """A series may pass 1 by its rounding, which `acos` would turn into NaN."""
    return smaller(larger(apply(op, x), -1.0), 1.0)


def _expm1(x: Any) -> Any:
    series = x * maths.polynomial(x, tuple(1.0 / math.factorial(n) for n in range(13, 0, -1)))
    return select(abs(x) < 0.3, series, exp(x) - 1.0)


def _log1p(x: Any) -> Any:
    """The last factor undoes the rounding of the sum (Goldberg, 1991, theorem 4)."""
    total = 1.0 + x
    return select((total == 1.0) | (x == math.inf), x, log(total) * apply("div", x, total - 1.0))


def _tanh(x: Any) -> Any:
    below_one = _expm1(-2.0 * abs(x))
    return _with_sign_of(x, -below_one / (below_one + 2.0))


def _asinh(x: Any) -> Any:
    near = _log1p(abs(x) + x * x / (1.0 + _sqrt(x * x + 1.0)))
    return _with_sign_of(x, select(abs(x) > 1e9, log(abs(x)) + math.log(2.0), near))


def _erf_series(size: Any) -> Any:
    """Abramowitz and Stegun 7.1.6, whose terms are all positive. It is for sizes up to 2."""
    series = reduce(lambda total, n: 1.0 + total * size * size * (2.0 / (2 * n + 1)), range(30, 0, -1), 1.0)
    return 2.0 / math.sqrt(math.pi) * size * exp(-size * size) * series


def _erfc_fraction(size: Any) -> Any:
    """Abramowitz and Stegun 7.1.14, a continued fraction. It is for sizes from 2 up."""
    fraction = reduce(lambda below, n: size + apply("div", 0.5 * n, below), range(50, 0, -1), size)
    return exp(-size * size) / (math.sqrt(math.pi) * fraction)


def _erf(x: Any) -> Any:
    return _with_sign_of(x, select(abs(x) < 2.0, _erf_series(abs(x)), 1.0 - _erfc_fraction(abs(x))))


def _lgamma(x: Any) -> Any:
    """Stirling's series at x + 10, and the reflection formula below 0 (Abramowitz and Stegun 6.1.40 and 6.1.17)."""
    size = abs(as_float(x))
    is_shifted = size < 10.0
    z, rising = size + 10.0 * is_shifted, select(is_shifted, math.prod(size + n for n in range(10)), 1.0)
    terms = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
    series = apply("div", maths.polynomial(apply("div", 1.0, z * z), terms), z)
    of_size = (z - 0.5) * (log(z) - 1.0) + 0.5 * (math.log(math.tau) - 1.0) + series - log(rising)
    sine = apply("sin", math.pi * (x - _rint(x)))
    return select((x < 0.0) & (x > -math.inf), math.log(math.pi) - log(abs(x * sine)) - of_size, of_size)


def _gamma(x: Any) -> Any:
    return select((x < 0.0) & (_floor(x) % 2 == 1), -1.0, 1.0) * exp(_lgamma(x))


def _ldexp(x: Any, exponent: Any) -> Any:
    """In three factors, each a normal number."""
    x, builder = as_float(x), current()
    dtype = builder.common_type(operand(x), operand(exponent))
    most = 3000.0 if dtype == DType.FLOAT64 else 360.0
    exponent = smaller(larger(as_float(exponent), -most), most)
    third = _floor(exponent * (1.0 / 3.0))
    for part in (third, third, exponent - 2.0 * third):
        x = x * Value(builder.node("ldexp", dtype, builder.cast(operand(part), dtype)))
    return x


def _frexp(x: Any) -> tuple[Any, Any]:
    shift = select(abs(x) < 1e-30, 60.0, 0.0)
    normal = operand(_ldexp(abs(x), shift))
    exponent = Value(current().node("frexp", type_of(normal), current().cast(normal, type_of(normal)))) + 1.0 - shift
    exponent = select((x != 0.0) & (abs(x) < math.inf), exponent, 0.0)
    return _ldexp(x, -exponent), cast(exponent, DType.INT)


def _ulp(x: Any) -> Any:
    kind = np.finfo(np.float32 if type_of(operand(x := as_float(x))) == DType.FLOAT32 else np.float64)
    spacing = larger(_ldexp(select(x == 0.0, 0.0, float(kind.epsneg)), _frexp(x)[1]), float(kind.smallest_subnormal))
    return select(abs(x) < math.inf, spacing, abs(x))


def _nextafter(x: Any, y: Any) -> Any:
    step = _ulp(select((y > x) == (x > 0.0), x, abs(x) - _ulp(x)))  # below a power of 2 the numbers are closer
    return select(y > x, x + step, select(y < x, x - step, x + (y - x)))


def _isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    gap = abs(a - b)
    return (a == b) | ((gap <= larger(rel_tol * larger(abs(a), abs(b)), abs_tol)) & (gap < math.inf))


def _hypot(*xs: Any) -> Any:
    return _sqrt(sum(as_float(x) * x for x in xs))


def _numpy_extreme(choose: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """NaN if either is."""
    return select(b != b, b, choose(a, b))


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    a = a if a_min is None else _numpy_extreme(larger, a, a_min)
    return a if a_max is None else _numpy_extreme(smaller, a, a_max)


def _bounded(x: Any, low: Any, high: Any) -> Any:
    above = select(x > low, x, low, SelectKind.BOUND)
    return select(above < high, above, high, SelectKind.BOUND)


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
    def on_numbers(*xs: Any, **named: Any) -> Any:
        if not all(x is None or isinstance(x, NUMBERS) for x in (*xs, *named.values())):
            raise TraceError("in flight, NumPy's functions can be used on single numbers only")
        return function(*xs, **named)

    return on_numbers


_OF_NUMBERS: dict[str, Callable[..., Any]] = {
    **{name: partial(apply, name) for name in ("sqrt", "atan2")},
    **{name: partial(_within_one, name) for name in ("sin", "cos")},
    "exp": exp,
    "log": _log,
    "log2": lambda x: apply("div", log(x), math.log(2.0)),
    "log10": lambda x: apply("div", log(x), math.log(10.0)),
    "log1p": _log1p,
    "expm1": _expm1,
    "exp2": partial(power, 2.0),
    "pow": lambda x, y: power(as_float(x), y),
    "cbrt": lambda x: _with_sign_of(x, power(abs(x), 1.0 / 3.0)),
    "tan": lambda x: apply("div", apply("sin", x), apply("cos", x)),
    "asin": lambda x: apply("atan2", x, _sqrt((1.0 - x) * (1.0 + x))),
    "acos": lambda x: apply("atan2", _sqrt((1.0 - x) * (1.0 + x)), x),
    "atan": lambda x: apply("atan2", x, 1.0),
    "sinh": lambda x: 0.5 * (_expm1(x) - _expm1(-x)),
    "cosh": lambda x: 0.5 * (exp(x) + exp(-x)),
    "tanh": _tanh,
    "asinh": _asinh,
    "acosh": lambda x: _asinh(_sqrt(x - 1.0) * _sqrt(x + 1.0)),
    "atanh": lambda x: 0.5 * (_log1p(x) - _log1p(-x)),
    "erf": _erf,
    "erfc": lambda x: select(x < 2.0, 1.0 - _erf(x), _erfc_fraction(x)),
    "gamma": _gamma,
    "lgamma": _lgamma,
    "ldexp": _ldexp,
    "frexp": _frexp,
    "ulp": _ulp,
    "nextafter": _nextafter,
    "modf": lambda x: (select(abs(x) == math.inf, 0.0, x - _trunc(x)), as_float(_trunc(x))),
    "hypot": _hypot,
    "fabs": lambda x: abs(as_float(x)),
    "fmod": _fmod,
    "copysign": _copysign,
    "radians": lambda x: x * (math.pi / 180.0),
    "degrees": lambda x: x * (180.0 / math.pi),
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == math.inf,
    "isfinite": lambda x: abs(x) < math.inf,
}
_IN_NEWER_MATH: dict[str, Callable[..., Any]] = {
    "fma": partial(apply, "fma"),
    "sumprod": lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)),
}
_NUMPY_NAMES = {"pow": "power", **{name: f"arc{name[1:]}" for name in _OF_NUMBERS if name.startswith("a")}}
_ONLY_IN_NUMPY: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "trunc": _trunc,
    "rint": _rint,
    "round": lambda x, decimals=0: _round(x, decimals),
    "square": lambda x: x * x,
    "sign": lambda x: select(x > 0, 1, select(x < 0, -1, x)),
    "deg2rad": _OF_NUMBERS["radians"],
    "rad2deg": _OF_NUMBERS["degrees"],
    "maximum": partial(_numpy_extreme, larger),
    "minimum": partial(_numpy_extreme, smaller),
    "clip": _clip,
    "where": _where,
    "mod": operator.mod,
    "float64": as_float,
    "float32": as_float,
    "int64": _whole,
}
_IN_NUMPY = {_NUMPY_NAMES.get(name, name): function for name, function in _OF_NUMBERS.items()} | _ONLY_IN_NUMPY

TRACED: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): function for name, function in _OF_NUMBERS.items()},
    **{getattr(np, name): _refuse_arrays(function) for name, function in _IN_NUMPY.items() if hasattr(np, name)},
    np.astype: lambda x, dtype: _whole(x) if np.issubdtype(dtype, np.integer) else TRACED[dtype](x),
    math.floor: lambda x: _whole(_floor(x)),
    math.ceil: lambda x: _whole(-_floor(-x)),
    math.trunc: _whole,
    math.remainder: lambda x, y: apply("fma", -_rint(apply("div", x, y)), y, x),
    math.isclose: _isclose,
    math.fsum: lambda xs: as_float(sum(xs)),
    math.dist: lambda p, q: _hypot(*(a - b for a, b in zip(p, q, strict=True))),
    **{getattr(math, name): function for name, function in _IN_NEWER_MATH.items() if hasattr(math, name)},
    float: as_float,
    int: _whole,
    bool: lambda x: cast(x, DType.BOOL),
    round: _round,
    pow: power,
    divmod: divide_with_remainder,
    **OF_SEQUENCES,
    operator.not_: negate,
    **{getattr(maths, name): partial(apply, name) for name in ("sqrt", "exp", "log", "sin", "cos", "atan2", "floor")},
    maths.where: _where,
    maths.maximum: lambda x, low: select(x > low, x, low, SelectKind.EXTREME),
    maths.minimum: lambda x, high: select(x < high, x, high, SelectKind.EXTREME),
    maths.clip: _bounded,
    maths.flush_to_zero: lambda x: select(abs(x) < maths.TINY, 0.0, x, SelectKind.FLUSH),
    maths.any_lane: _any_lane,
    maths.to_working_precision: lambda x: cast(x, current().working),
    maths.hash_bits: _hash_bits,
}
"""What a call does if an argument is traced. With none, the function itself is called."""

GENERIC = {typing.cast, math.prod, *(getattr(builtins, name) for name in ("abs", "sum", "tuple", "list", "reversed"))}
"""Functions that need only operators, and so work on traced values as they are."""
