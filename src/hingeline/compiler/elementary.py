"""exp, log, sin, cos and atan2 as series: the C library would take one lane at a time, and differs between systems."""

import math
from typing import Any

from hingeline.compiler.builder import current
from hingeline.compiler.graph import DType
from hingeline.compiler.values import Value, apply, larger, select, smaller
from hingeline.physics.maths import polynomial

_LN2 = math.log(2.0)


def _series(x: Value, terms: list[float]) -> Any:
    """The terms reach the precision of float64, and half of them that of float32."""
    kept = terms if x.node.dtype == DType.FLOAT64 else terms[: len(terms) // 2 + 1]
    return polynomial(x, tuple(reversed(kept)))  # type: ignore[arg-type]


def _on_bits(op: str, x: Value) -> Any:
    return Value(current().node(op, x.node.dtype, x.node))


def exp(x: Value) -> Any:
    widest = 708.0 if x.node.dtype == DType.FLOAT64 else 87.0  # the largest whose reciprocal is a normal number
    bounded = smaller(larger(x, -widest), widest)
    doublings = apply("floor", bounded * (1.0 / _LN2) + 0.5)
    terms = [1.0 / math.factorial(n) for n in range(13)]
    return _series(bounded - doublings * _LN2, terms) * _on_bits("ldexp", doublings)


def log(x: Value) -> Any:
    doublings = _on_bits("frexp", x * math.sqrt(2.0))
    mantissa = x * _on_bits("ldexp", -doublings)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    found = doublings * _LN2 + 2.0 * ratio * _series(ratio * ratio, [1.0 / (2 * n + 1) for n in range(10)])
    return select(x > 0.0, select(x < math.inf, found, x), select(x == 0.0, -math.inf, math.nan))


def _reduced(x: Value) -> tuple[Any, Any]:
    """x less the nearest multiple of pi, and the cosine of that multiple."""
    half_turns = apply("floor", x * (1.0 / math.pi) + 0.5)
    return x - half_turns * math.pi, 1.0 - 2.0 * (half_turns - 2.0 * apply("floor", 0.5 * half_turns))


def sin(x: Value) -> Any:
    rest, sign = _reduced(x)
    return sign * rest * _series(rest * rest, [(-1.0) ** n / math.factorial(2 * n + 1) for n in range(11)])


def cos(x: Value) -> Any:
    rest, sign = _reduced(x)
    return sign * _series(rest * rest, [(-1.0) ** n / math.factorial(2 * n) for n in range(12)])


def atan2(y: Value, x: Value) -> Any:
    is_steep = abs(y) > abs(x)
    small, large = select(is_steep, abs(x), abs(y)), select(is_steep, abs(y), abs(x))
    near_diagonal = small > math.tan(math.pi / 8) * large
    divisor = select(near_diagonal, small + large, larger(large, 1e-300 if x.node.dtype == DType.FLOAT64 else 1e-37))
    tangent = select(near_diagonal, small - large, small) / divisor
    angle = tangent * _series(tangent * tangent, [(-1.0) ** n / (2 * n + 1) for n in range(17)])
    angle += select(near_diagonal, math.pi / 4, 0.0)
    angle = select(is_steep, math.pi / 2 - angle, angle)
    angle = select(x < 0.0, math.pi - angle, angle)
    return select(y < 0.0, -angle, angle)
