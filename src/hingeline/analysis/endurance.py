"""Range and endurance: the trimmed flow of fuel or charge, integrated from full to empty as in Breguet's equation."""

import math

import numpy as np
from msgspec import Struct

from hingeline.analysis.performance import maximise, speed_range
from hingeline.common.arrays import Floats
from hingeline.simulation import trim
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)


class RangeAndEndurance(Struct, frozen=True):
    """In level flight and still air, each at its best speed, with no climb and no reserve."""

    range_m: float
    range_speed_m_s: float
    endurance_s: float
    endurance_speed_m_s: float
    """Both speeds are true airspeeds, early in the flight."""


def why_no_range(evaluator: ForceEvaluator) -> str:
    stores = evaluator.compiled.airframe.stores
    if not evaluator.compiled.airframe.is_powered:
        return "it has no engine"
    if stores.fuel_mass or stores.capacity:
        return "it cannot hold this height, or uses no fuel or charge there"
    return f"the file gives no {'battery.capacity_ah' if stores.cells else 'mass.fuel_kg'}"


def range_and_endurance(evaluator: ForceEvaluator, altitude: float = 0.0) -> RangeAndEndurance | None:
    stores = evaluator.compiled.airframe.stores
    if not (evaluator.compiled.airframe.is_powered and (stores.fuel_mass or stores.capacity)):
        return None
    found = []
    for speed_power in (1, 0):
        best = [_best(evaluator, altitude, share, speed_power) for share in (1 - _NODES) / 2]
        if best[0] is None:
            return None
        found += [float(np.dot(_WEIGHTS / 2, [peak[0] if peak else 0.0 for peak in best])), best[0][1]]
    return RangeAndEndurance(*found)


def _best(
    evaluator: ForceEvaluator, altitude: float, share_left: float, speed_power: int
) -> tuple[float, float] | None:
    """The best range (`speed_power` 1) or endurance (0) on full stores at this rate of use, and its airspeed."""

    def figure(speeds: Floats) -> Floats:
        stores, configured = evaluator.compiled.airframe.stores, Batch(evaluator.compiled, len(speeds))
        configured.state.fuel = configured.state.charge = share_left
        level = trim.TrimCondition.clean(altitude, speeds, math.nan)._replace(setup=evaluator.setup_of(configured))
        found, flying = trim.solve(evaluator, level)
        rate = np.maximum(
            flying.state.fuel_flow / (stores.fuel_mass or math.inf),
            flying.state.current / (stores.capacity or math.inf),
        )
        return np.asarray(speeds**speed_power / np.where(found.failed | (rate <= 0), np.nan, rate))

    return maximise(figure, speed_range(evaluator, altitude))
