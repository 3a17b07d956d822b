"""Measurements as the plain, short numbers that a description holds."""

from collections.abc import Iterable

from hingeline.common.arrays import Triple


def round_figures(value: float) -> float:
    return float(f"{value:.5g}")


def round_point(values: Iterable[float]) -> Triple:
    """To a hundredth of a millimetre, however far away the datum is."""
    aft, right, up = (round(float(value), 5) + 0.0 for value in values)
    return aft, right, up
