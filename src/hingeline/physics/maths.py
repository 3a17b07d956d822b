"""Arithmetic that gives the same result on a float, on a NumPy array and in compiled code.

The compiler traces a function to make SIMD code, which works on a tile of 8 or 16 aircraft at once. Each aircraft is
one lane of the tile.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

TINY = 1e-15
SPLITMIX64 = ((0x9E3779B97F4A7C15, 30), (0xBF58476D1CE4E5B9, 27), (0x94D049BB133111EB, 31))
"""Each round multiplies by the first, and then folds in a shift by the second."""


def where(condition: bool, if_true: float, if_false: float) -> float:
    """Select between two values, aircraft by aircraft. Both are always evaluated."""
    return cast(float, np.where(condition, if_true, if_false)[()])


def any_lane(condition: bool) -> bool:
    """Whether the condition holds for any aircraft in the tile: lets a tile skip work that none of them needs."""
    return bool(np.any(condition) if getattr(condition, "ndim", 0) else condition)


def to_working_precision(x: float) -> float:
    """Rounds a float64 value, such as position or time, to float32 in a float32 kernel. Elsewhere it does nothing."""
    return x


def sqrt(x: float) -> float:
    return cast(float, np.sqrt(x))


def exp(x: float) -> float:
    return cast(float, np.exp(x))


def log(x: float) -> float:
    return cast(float, np.log(x))


def sin(x: float) -> float:
    return cast(float, np.sin(x))


def cos(x: float) -> float:
    return cast(float, np.cos(x))


def atan2(y: float, x: float) -> float:
    return cast(float, np.arctan2(y, x))


def floor(x: float) -> float:
    return cast(float, np.floor(x))


def hash_bits(counter: float, lowest: int) -> float:
    """21 bits, from bit `lowest` up, of the hash of a whole number (Steele, Lea and Flood's SplitMix64)."""
    bits = int(counter)
    for factor, shift in SPLITMIX64:
        bits = bits * factor % 2**64
        bits ^= bits >> shift
    return float((bits >> lowest) % 2**21)


def maximum(x: float, low: float) -> float:
    """The larger of the two; `low` if `x` is NaN."""
    return where(x > low, x, low)


def minimum(x: float, high: float) -> float:
    """The smaller of the two; `high` if `x` is NaN."""
    return where(x < high, x, high)


def clip(x: float, low: float, high: float) -> float:
    return minimum(maximum(x, low), high)


def flush_to_zero(x: float) -> float:
    """Ends a decay before it reaches subnormal numbers, which are slow. Its slope counts as 1 throughout."""
    return where(abs(x) < TINY, 0.0, x)


def blend(start: float, end: float, share: float) -> float:
    """Linear interpolation from `start` at 0 to `end` at 1."""
    return start + (end - start) * share


def smoothstep(x: float) -> float:
    """A cubic that rises from 0 at x = 0 to 1 at x = 1, with zero slope at both ends."""
    share = clip(x, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


def rate_limit(value: float, target: float, max_change: float) -> float:
    """Move toward the target by no more than `max_change`."""
    return clip(target, value - max_change, value + max_change)


def first_order_lag(value: float, target: float, lag: float, dt: float) -> float:
    """One backward-Euler step, with time constant `lag`."""
    return target + flush_to_zero((value - target) * (1.0 - dt / (lag + dt + 1e-30))) if dt else value


def polynomial(x: float, highest_first: tuple[float, ...]) -> float:
    """Horner's rule on the even and the odd terms, so that two sums run at once."""
    square, last, before = x * x, highest_first[1], highest_first[0]
    for coefficient in highest_first[2:]:
        last, before = before * square + coefficient, last
    return before * x + last


def interp(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Linear interpolation in a table of increasing `xs`, constant beyond its ends.

    It is a sum of ramps, so that compiled code needs no indexing by aircraft.
    """
    total = ys[0] if len(ys) else np.nan
    for right in range(1, min(len(xs), len(ys))):
        total += (ys[right] - ys[right - 1]) * clip((x - xs[right - 1]) / (xs[right] - xs[right - 1]), 0.0, 1.0)
    return total
