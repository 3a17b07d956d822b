"""Rounding of measurements, so that a description holds short numbers that its file keeps exactly."""

from collections.abc import Iterable

from hingeline.common.arrays import Triple


def round_figures(value: float) -> float:
    """Round to five significant figures."""
    return float(f"{value:.5g}")


def round_point(values: Iterable[float]) -> Triple:
    """Round to a hundredth of a millimetre, however far away the datum is."""
    aft, right, up = (round(float(value), 5) + 0.0 for value in values)
    return aft, right, up
