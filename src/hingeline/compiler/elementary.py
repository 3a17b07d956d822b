"""exp, log, sin, cos and atan2 as series, good to 1e-10: a call into the C library would take one lane at a time."""

import math
from typing import Any

from llvmlite import ir

from hingeline.compiler.lanes import Lanes, define, lanes_of
from hingeline.physics.law import law
from hingeline.physics.maths import floor, maximum, minimum, polynomial, where

_LN2 = math.log(2.0)
_EXP_SERIES = tuple(1.0 / math.factorial(n) for n in range(9, -1, -1))
_SIN_SERIES = tuple((-1.0) ** n / math.factorial(2 * n + 1) for n in range(7, -1, -1))
_ATANH_SERIES = tuple(1.0 / (2 * n + 1) for n in range(6, -1, -1))
_ATAN_SERIES = tuple((-1.0) ** n / (2 * n + 1) for n in range(10, -1, -1))
_FRACTION_BITS, _EXPONENT_BIAS = {64: 52, 32: 23}, {64: 1023, 32: 127}


def _power_of_two(exponent: float) -> float:
    return math.ldexp(1.0, int(exponent))


def _binary_exponent(x: float) -> float:
    return math.frexp(x)[1] - 1


def _widest_power(_like: float) -> float:
    """The largest power of e whose reciprocal is still a normal number, in that precision."""
    return 708.0


def _ieee_754(x: Any) -> tuple[Any, Any, Any]:
    """Where the exponent starts; 2^f, to whose low bits an added integer goes; and that plus the exponent's bias."""
    lanes = lanes_of(x)
    fraction, integers = _FRACTION_BITS[lanes.bits], ir.VectorType(ir.IntType(lanes.bits), lanes.width)
    shift = ir.Constant(integers, [fraction] * lanes.width)
    return shift, lanes.all(2.0**fraction), lanes.all(2.0**fraction + _EXPONENT_BIAS[lanes.bits])


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    shift, _, biased = _ieee_754(exponent)
    bits = builder.bitcast(builder.fadd(exponent, biased), shift.type)
    return builder.bitcast(builder.shl(bits, shift), exponent.type)


def _emit_binary_exponent(builder: Any, x: Any) -> Any:
    shift, whole, biased = _ieee_754(x)
    bits = builder.or_(builder.lshr(builder.bitcast(x, shift.type), shift), builder.bitcast(whole, shift.type))
    return builder.fsub(builder.bitcast(bits, x.type), biased)


define(_power_of_two, (Lanes,), Lanes, _emit_power_of_two)
define(_binary_exponent, (Lanes,), Lanes, _emit_binary_exponent)
define(_widest_power, (Lanes,), Lanes, lambda _, x: lanes_of(x).all({64: 708.0, 32: 87.0}[lanes_of(x).bits]))


def exp(x: float) -> float:
    widest = _widest_power(x)
    bounded = minimum(widest, maximum(-widest, x))  # in this order, NaN stays NaN
    doublings = floor(bounded * (1.0 / _LN2) + 0.5)
    return polynomial(bounded - doublings * _LN2, _EXP_SERIES) * _power_of_two(doublings)


def log(x: float) -> float:
    doublings = _binary_exponent(x * math.sqrt(2.0))
    mantissa = x * _power_of_two(-doublings)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = doublings * _LN2 + 2.0 * ratio * polynomial(ratio * ratio, _ATANH_SERIES)
    return where(x > 0.0, series, where(x == 0.0, -math.inf, math.nan))


@law
def _sin(x: float) -> float:
    half_turns = floor(x * (1.0 / math.pi) + 0.5)
    rest = x - half_turns * math.pi
    is_odd = half_turns - 2.0 * floor(0.5 * half_turns)
    return (1.0 - 2.0 * is_odd) * rest * polynomial(rest * rest, _SIN_SERIES)


def sin(x: float) -> float:
    return _sin(x)


def cos(x: float) -> float:
    return _sin(x + 0.5 * math.pi)


def atan2(y: float, x: float) -> float:
    small, large = minimum(abs(x), abs(y)), maximum(abs(x), abs(y))
    near_diagonal = small > math.tan(math.pi / 8) * large
    tangent = where(near_diagonal, small - large, small) / where(near_diagonal, small + large, maximum(large, 1e-37))
    angle = tangent * polynomial(tangent * tangent, _ATAN_SERIES) + where(near_diagonal, math.pi / 4, 0.0)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)
