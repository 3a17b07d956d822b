"""exp, log, sin, cos and atan2 as series, good to 1e-10: a call into the C library would take one lane at a time."""

import math
from typing import Any

from llvmlite import ir

from hingeline.physics.compiled.lanes import INTEGER_VECTOR, LANES, VECTOR, WIDTH, define
from hingeline.physics.law import law
from hingeline.physics.maths import at_least, at_most, floor, where

_LN2 = math.log(2.0)
_EXP_SERIES = tuple(1.0 / math.factorial(n) for n in range(9, -1, -1))
_SIN_SERIES = tuple((-1.0) ** n / math.factorial(2 * n + 1) for n in range(7, -1, -1))
_ATANH_SERIES = tuple(1.0 / (2 * n + 1) for n in range(6, -1, -1))
_ATAN_SERIES = tuple((-1.0) ** n / (2 * n + 1) for n in range(10, -1, -1))
# In IEEE 754, the low bits of 2^52 + n are the integer n, and a number's exponent is stored plus 1023.
_INTEGER_BITS = 2.0**52 + 1023


def _power_of_two(exponent: float) -> float:
    return math.ldexp(1.0, int(exponent))


def _binary_exponent(x: float) -> float:
    return math.frexp(x)[1] - 1


def _all(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * WIDTH)


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    bits = builder.bitcast(builder.fadd(exponent, _all(VECTOR, _INTEGER_BITS)), INTEGER_VECTOR)
    return builder.bitcast(builder.shl(bits, _all(INTEGER_VECTOR, 52)), VECTOR)


def _emit_binary_exponent(builder: Any, x: Any) -> Any:
    stored = builder.lshr(builder.bitcast(x, INTEGER_VECTOR), _all(INTEGER_VECTOR, 52))
    bits = builder.or_(stored, builder.bitcast(_all(VECTOR, 2.0**52), INTEGER_VECTOR))
    return builder.fsub(builder.bitcast(bits, VECTOR), _all(VECTOR, _INTEGER_BITS))


define(_power_of_two, (LANES,), LANES, _emit_power_of_two)
define(_binary_exponent, (LANES,), LANES, _emit_binary_exponent)


@law
def _polynomial(x: float, highest_first: tuple[float, ...]) -> float:
    total = highest_first[0]
    for coefficient in highest_first[1:]:
        total = total * x + coefficient
    return total


def exp(x: float) -> float:
    bounded = where(x < -708.0, -708.0, where(x > 709.0, 709.0, x))
    doublings = floor(bounded * (1.0 / _LN2) + 0.5)
    return _polynomial(bounded - doublings * _LN2, _EXP_SERIES) * _power_of_two(doublings)


def log(x: float) -> float:
    doublings = _binary_exponent(x * math.sqrt(2.0))
    mantissa = x * _power_of_two(-doublings)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = doublings * _LN2 + 2.0 * ratio * _polynomial(ratio * ratio, _ATANH_SERIES)
    return where(x > 0.0, series, where(x == 0.0, -math.inf, math.nan))


@law
def _sin(x: float) -> float:
    half_turns = floor(x * (1.0 / math.pi) + 0.5)
    rest = x - half_turns * math.pi
    is_odd = half_turns - 2.0 * floor(0.5 * half_turns)
    return (1.0 - 2.0 * is_odd) * rest * _polynomial(rest * rest, _SIN_SERIES)


def sin(x: float) -> float:
    return _sin(x)


def cos(x: float) -> float:
    return _sin(x + 0.5 * math.pi)


def atan2(y: float, x: float) -> float:
    small, large = at_most(abs(x), abs(y)), at_least(abs(x), abs(y))
    near_diagonal = small > math.tan(math.pi / 8) * large
    tangent = where(near_diagonal, small - large, small) / where(near_diagonal, small + large, large + 1e-300)
    angle = tangent * _polynomial(tangent * tangent, _ATAN_SERIES) + where(near_diagonal, math.pi / 4, 0.0)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)
