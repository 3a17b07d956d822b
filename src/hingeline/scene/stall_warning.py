"""How slowly an aircraft can fly, and the angle of attack at which to warn of it."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hingeline.analysis.performance import stall_speed
from hingeline.dynamics.kernel.build import CompiledModel
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.world import World

WARNING_STALL_SPEEDS = 1.1


class StallTable(NamedTuple):
    """For flaps up, half and full."""

    speeds_m_s: tuple[float, ...]
    """Indicated, at 1 g: the figures of the aircraft's report."""
    warning_alphas_rad: tuple[float, ...]
    """A wing stalls at one angle whatever the load, so the warning needs no word of g, mass or altitude."""

    def warning_alpha_rad(self, flaps: float) -> float:
        up, half, full = self.warning_alphas_rad
        return half + ((up if flaps < 0.5 else full) - half) * abs(2 * flaps - 1)


_remembered: WeakKeyDictionary[CompiledModel, StallTable] = WeakKeyDictionary()


def stall_table(design: CompiledModel) -> StallTable:
    if design not in _remembered:
        evaluator = ForceEvaluator(design, World())
        has_flaps = any(part.is_flap for part in design.airframe.parts)
        rows = [_stall(evaluator, flaps) for flaps in (0.0, 0.5, 1.0)] if has_flaps else [_stall(evaluator, 0.0)] * 3
        _remembered[design] = StallTable(*zip(*rows, strict=True))
    return _remembered[design]


def _stall(evaluator: ForceEvaluator, flaps: float) -> tuple[float, float]:
    if not evaluator.compiled.physics.trims:
        return 0.0, math.pi
    airframe = evaluator.compiled.airframe
    if speed := stall_speed(evaluator, flaps):
        glide, _ = trim.solve(
            evaluator, trim.TrimCondition.clean(0.0, np.array([WARNING_STALL_SPEEDS * speed]), 0.0, flaps)
        )
        if not glide.failed[0]:
            return speed, float(glide.alpha[0])
    # It has no steady glide, so the wing's straight lift curve has to do.
    highest, zero_lift = airframe.derivatives.alpha_stall_max, airframe.derivatives.zero_lift_alpha
    return speed or float(airframe.stall_speed), zero_lift + (highest - zero_lift) / WARNING_STALL_SPEEDS**2
