"""Arithmetic that means the same on a float, a NumPy array and a compiled tile of aircraft."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from hingeline.physics.law import law


def where(condition: bool, if_true: float, if_false: float) -> float:
    """Select between two values, aircraft by aircraft. Both are always evaluated."""
    return cast(float, np.where(condition, if_true, if_false)[()])


def any_lane(condition: bool) -> bool:
    """Whether the condition holds for any aircraft in the tile: lets a tile skip work that none of them needs."""
    return bool(np.any(condition))


def zero_like(x: float) -> float:
    """Zero for each aircraft that `x` is given for: the start of a sum that will differ between them."""
    return cast(float, np.zeros_like(x, float)[()])


def to_working_precision(x: float) -> float:
    """In a float32 tile, rounds what is kept in float64, so that the sums that follow from it are in float32."""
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


@law
def maximum(x: float, low: float) -> float:
    """The larger of the two; `low` if `x` is NaN."""
    return where(x > low, x, low)


@law
def minimum(x: float, high: float) -> float:
    """The smaller of the two; `high` if `x` is NaN."""
    return where(x < high, x, high)


@law
def clip(x: float, low: float, high: float) -> float:
    return minimum(maximum(x, low), high)


@law
def blend(start: float, end: float, share: float) -> float:
    """Linear interpolation from `start` at 0 to `end` at 1."""
    return start + (end - start) * share


@law
def smoothstep(x: float) -> float:
    """Rises from 0 to 1 as x does, level at both ends."""
    share = clip(x, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@law
def rate_limit(value: float, target: float, max_change: float) -> float:
    """Move toward the target by no more than `max_change`."""
    return clip(target, value - max_change, value + max_change)


@law
def first_order_lag(value: float, target: float, lag: float, dt: float) -> float:
    """One backward-Euler step, with time constant `lag`. It snaps to the target, since subnormal numbers are slow."""
    gap = (value - target) * (1.0 - dt / (lag + dt + 1e-30))
    return where(abs(gap) < 1e-15, target, target + gap) if dt else value


@law
def polynomial(x: float, highest_first: tuple[float, ...]) -> float:
    """Horner's rule on the even and the odd terms, so that two sums run at once."""
    square, last, before = x * x, highest_first[1], highest_first[0]
    for coefficient in highest_first[2:]:
        last, before = before * square + coefficient, last
    return before * x + last


@law
def interp(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Linear interpolation, constant beyond the table's ends. As a sum of ramps, it needs no look-up by aircraft."""
    total = ys[0] + zero_like(x)
    for right in range(1, min(len(xs), len(ys))):
        total += (ys[right] - ys[right - 1]) * clip((x - xs[right - 1]) / (xs[right] - xs[right - 1]), 0.0, 1.0)
    return total
