"""Makes the laws, the vector operators and Python's own maths callable from compiled code."""

import math
import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import overload

from hingeline.compiler import elementary
from hingeline.compiler.each_lane import call_each_lane, for_every_lane
from hingeline.compiler.lanes import FAST_MATH, Lanes, Wide
from hingeline.physics import maths
from hingeline.physics.law import LANE_BY_LANE_LAWS, LAWS
from hingeline.physics.vectors import Vec3

JIT_OPTIONS = {
    "error_model": "numpy",
    "fastmath": set(FAST_MATH),
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "_nrt": False,  # nothing is allocated, so nothing needs its references counted
}
_registered: set[Callable[..., Any]] = set()


def implement(function: Callable[..., Any], body: Callable[..., Any], applies: Callable[..., bool]) -> None:
    """Compile calls of `function` to `body`, for the argument types that `applies` accepts."""
    overload(function, jit_options=JIT_OPTIONS, strict=False)(lambda *kinds, **_: body if applies(*kinds) else None)


def register_laws() -> None:
    for function in {*LAWS} - _registered:
        implement(function, function, _scalar if function in (maths.maximum, maths.minimum) else lambda *_: True)
    for function in {*LANE_BY_LANE_LAWS} - _registered:
        implement(function, function, _scalar)
        implement(function, on_each_lane(function), _wide)
    _registered.update(LAWS, LANE_BY_LANE_LAWS)


def on_each_lane(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: call_each_lane(function, arguments)


def _wide(*kinds: Any) -> bool:
    return any(isinstance(kind, Wide) for kind in kinds)


def _scalar(*kinds: Any) -> bool:
    return not _wide(*kinds)


def _is_vector(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is Vec3 and isinstance(kind, types.BaseTuple)


def _whole_power(x: float, exponent: int) -> float:
    result = 1.0
    for _ in range(abs(exponent)):
        result = result * x
    return result if exponent >= 0 else 1.0 / result


def _real_power(x: float, exponent: float) -> float:
    # A whole exponent is allowed a negative base, as in Python.
    odd = exponent - 2.0 * maths.floor(0.5 * exponent)
    sign = maths.where(x >= 0.0, 1.0, maths.where(odd == 0.0, 1.0, maths.where(odd == 1.0, -1.0, math.nan)))
    size = maths.where(x == 0.0, 0.0, maths.exp(exponent * maths.log(abs(x))))
    return maths.where(exponent == 0.0, 1.0, sign * size)


def _register_maths() -> None:
    for name in ("exp", "log", "sin", "cos"):
        for function in (getattr(maths, name), getattr(math, name)):
            implement(function, getattr(elementary, name), lambda x, *more: isinstance(x, Lanes) and not more)
    for function in (maths.atan2, math.atan2):
        implement(function, elementary.atan2, _wide)
    for function in (operator.pow, math.pow):
        implement(function, _whole_power, lambda x, exponent: _wide(x) and isinstance(exponent, types.Integer))
        implement(
            function, _real_power, lambda x, exponent: _wide(x, exponent) and not isinstance(exponent, types.Integer)
        )
    implement(math.sqrt, lambda x: maths.sqrt(x), _wide)
    implement(math.tan, lambda x: maths.sin(x) / maths.cos(x), _wide)
    implement(math.tanh, lambda x: 1.0 - 2.0 / (maths.exp(2.0 * x) + 1.0), _wide)
    implement(math.radians, lambda x: x * (math.pi / 180.0), _wide)
    implement(math.degrees, lambda x: x * (180.0 / math.pi), _wide)
    implement(maths.to_working_precision, lambda x: for_every_lane(x, x), _wide)

    implement(maths.to_working_precision, lambda x: x, _scalar)
    implement(maths.where, lambda condition, a, b: float(a) if condition else float(b), _scalar)
    implement(maths.any_lane, lambda condition: condition, _scalar)
    implement(maths.zero_like, lambda x: 0.0, _scalar)
    implement(maths.sqrt, lambda x: math.sqrt(x), _scalar)
    implement(maths.floor, lambda x: x // 1.0, _scalar)
    implement(maths.exp, lambda x: math.exp(x), _scalar)
    implement(maths.log, lambda x: math.log(x), _scalar)
    implement(maths.sin, lambda x: math.sin(x), _scalar)
    implement(maths.cos, lambda x: math.cos(x), _scalar)
    implement(maths.atan2, lambda y, x: math.atan2(y, x), _scalar)


def _register_vector_operators() -> None:
    for name in ("add", "sub", "mul"):
        for function in (getattr(operator, name), getattr(operator, f"i{name}")):
            wants_vector = name != "mul"
            implement(
                function,
                getattr(Vec3, f"__{name}__"),
                lambda a, b, w=wants_vector: _is_vector(a) and _is_vector(b) == w,
            )
    implement(operator.mul, lambda factor, vector: vector * factor, lambda a, b: _is_vector(b) and not _is_vector(a))
    implement(operator.neg, Vec3.__neg__, _is_vector)


_register_maths()
_register_vector_operators()
