"""Where each pilot starts: on the runway or the level grass beside it, or in the air above that."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.simulation.world import Runway

_GAP_M = 4.0
_GRID_M = 10.0
_LEVEL_M = 380.0
_LINE_UP_M = 900.0
"""Further on than this, too little of the runway would be left."""
_LAST_ROW_M = 2500.0


class SpawnPoint(NamedTuple):
    north_m: float
    east_m: float
    radius_m: float


def free_spawn_point(radius_m: float, others: Sequence[SpawnPoint], former: SpawnPoint | None = None) -> SpawnPoint:
    """The former place if it will do, or else the best that is clear, or else the clearest."""
    if former and all(math.dist(former[:2], each[:2]) - each.radius_m >= radius_m + _GAP_M for each in others):
        return former._replace(radius_m=radius_m)
    north_m, east_m = _places()
    room_m = np.full(len(north_m), np.inf)
    for other in others:
        apart_m = np.sqrt((north_m - other.north_m) ** 2 + (east_m - other.east_m) ** 2)
        np.minimum(room_m, apart_m - other.radius_m, out=room_m)
    best = int(np.minimum(room_m, radius_m + _GAP_M).argmax())
    return SpawnPoint(float(north_m[best]), float(east_m[best]), radius_m)


@cache
def _places() -> Floats:
    """Norths and easts, the best first: the threshold, the rest of the line-up, and then the grass."""
    north_m, east_m = np.mgrid[0:_LAST_ROW_M:_GRID_M, -_LEVEL_M : _LEVEL_M + 1 : _GRID_M].reshape(2, -1)
    is_paved = (np.abs(east_m) < 0.3 * Runway().width) & (north_m <= _LINE_UP_M)
    order = np.lexsort((np.hypot(north_m, east_m), ~is_paved))
    return np.array([north_m[order], east_m[order]])
