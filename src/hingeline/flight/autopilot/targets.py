"""Checks what the autopilot is asked to fly."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.arrays import Floats, Ints
from hingeline.errors import HingelineError
from hingeline.flight.kernel.live import LiveArrays
from hingeline.flight.reset import for_chosen

TARGETS = ("altitude", "heading", "airspeed")
MOST_WAYPOINTS = 50_000_000


class Targets(LiveArrays):
    """`altitude`, `heading` and indicated `airspeed`. NaN switches that hold off."""

    def __setattr__(self, name: str, value: Any) -> None:
        array = getattr(self, name)
        array[:] = checked_target(name, value, np.arange(len(array)), len(array))


def checked_target(name: str, value: ArrayLike, which: Ints, count: int) -> Floats:
    values = for_chosen(name, value, (), which, count, allow_nan=True)
    if name == "airspeed" and (values <= 0).any():
        raise HingelineError("The airspeed to hold is in m/s, and must be above 0. NaN leaves the throttle alone.")
    if name == "heading" and (np.abs(values) > 2 * math.tau).any():  # a sum of two headings is still below this
        warnings.warn("The heading to hold is over two whole turns. It is in radians, not degrees.", stacklevel=3)
    return values


def checked_routes(points: ArrayLike, which: Ints, count: int) -> Floats:
    """As (chosen aircraft, waypoints, 4). An airspeed that is left out is NaN."""
    try:
        routes = np.asarray(points, float)
    except (TypeError, ValueError):
        routes = np.zeros(0)
    routes = routes[None] if routes.ndim == 1 else routes
    if routes.ndim not in (2, 3) or routes.shape[-1] not in (3, 4) or not routes.shape[-2]:
        raise HingelineError(
            "Waypoints are rows of (north, east, altitude), or all of (north, east, altitude, airspeed): "
            "one list for all aircraft, or a list of the same length for each."
        )
    if routes.shape[-2] * count > MOST_WAYPOINTS:
        raise HingelineError(f"There can be {MOST_WAYPOINTS:,} waypoints over all aircraft. Give them a few at a time.")
    if routes.ndim == 3 and len(routes) != len(which):
        if len(routes) != count:
            raise HingelineError(f"There are {len(routes)} routes for {len(which)} aircraft. Give one, or one each.")
        routes = routes[which]
    if not np.isfinite(routes[..., :3]).all():
        raise HingelineError("Each waypoint's north, east and altitude must be finite.")
    if ((routes[..., 3:] <= 0) | np.isinf(routes[..., 3:])).any():
        raise HingelineError("A waypoint's airspeed must be above 0, or NaN to keep the one before.")
    full = np.full((len(which), routes.shape[-2], 4), np.nan)
    full[..., : routes.shape[-1]] = routes
    return full
