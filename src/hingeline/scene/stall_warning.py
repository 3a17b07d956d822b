"""An aircraft's stall speeds, and the angles of attack at which its stall warning sounds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingeline.analysis.performance import stall_speed
from hingeline.dynamics.compiled import CompiledModel, cached_by_model
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.world import World

WARNING_SPEED_RATIO = 1.1
"""The warning sounds above the angle of attack of a glide at this multiple of the stall speed."""


class StallTable(NamedTuple):
    """For flaps up, half and full."""

    speeds_m_s: tuple[float, ...]
    """Indicated, at 1 g: the figures of the aircraft's report."""
    warning_alphas_rad: tuple[float, ...]
    """A wing stalls at one angle whatever the load, so these hold at any g, mass and altitude."""


def warning_alpha_rad(warning_alphas_rad: Sequence[float], flaps: float) -> float:
    up, half, full = warning_alphas_rad
    return half + ((up if flaps < 0.5 else full) - half) * abs(2 * flaps - 1)


@cached_by_model
def stall_table(compiled: CompiledModel) -> StallTable:
    evaluator = ForceEvaluator(compiled, World())
    has_flaps = any(part.is_flap for part in compiled.airframe.parts)
    rows = [_stall(evaluator, flaps) for flaps in (0.0, 0.5, 1.0)] if has_flaps else [_stall(evaluator, 0.0)] * 3
    return StallTable(*zip(*rows, strict=True))


def _stall(evaluator: ForceEvaluator, flaps: float) -> tuple[float, float]:
    if not evaluator.compiled.physics.trims:
        return 0.0, math.pi
    airframe = evaluator.compiled.airframe
    if speed := stall_speed(evaluator, flaps):
        glide, _ = trim.solve(
            evaluator, trim.TrimCondition.clean(0.0, np.array([WARNING_SPEED_RATIO * speed]), 0.0, flaps)
        )
        if not glide.failed[0]:
            return speed, float(glide.alpha[0])
    # It has no steady glide, so use the wing's linear lift curve.
    highest, zero_lift = airframe.derivatives.alpha_stall_max, airframe.derivatives.zero_lift_alpha
    return speed or float(airframe.stall_speed), zero_lift + (highest - zero_lift) / WARNING_SPEED_RATIO**2
