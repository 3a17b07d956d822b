"""Small sums that the autopilot's laws share, and the mark that lets compiled code call a law."""

import math
from typing import cast

from numba.extending import register_jitable

from hingeline.physics.law import Function


def compiled(function: Function) -> Function:
    """The function stays plain Python. Unlike the kernel's laws it works on one aircraft, and so may branch."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, register_jitable(**options)(function))


@compiled
def clip(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@compiled
def limited(x: float, most: float) -> float:
    return min(max(x, -most), most)


@compiled
def wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@compiled
def smoothed(value: float, reading: float, seconds: float, dt: float) -> float:
    return value + (reading - value) * dt / (seconds + dt)
