"""What the autopilot is asked to fly, and the checks on it."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.autopilot.speeds import SPEEDS, in_each_form
from hingeline.common.arrays import Floats, Ints, Records
from hingeline.common.errors import HingelineError, suggestion
from hingeline.physics.atmosphere import atmosphere
from hingeline.simulation.live_arrays import per_aircraft
from hingeline.simulation.simulation import Simulation

TARGETS = ("altitude", "heading", *SPEEDS)
MOST_WAYPOINTS = 50_000_000


class Targets:
    """Live arrays of what is held. NaN switches a hold off.

    `airspeed`, `indicated_airspeed` and `mach` are one speed in three forms. The form that was last set is held.
    """

    _sim: Simulation
    _memory: Records

    def __init__(self, sim: Simulation, memory: Records) -> None:
        vars(self).update(_sim=sim, _memory=memory)

    def __getattr__(self, name: str) -> Floats:
        if name not in TARGETS:
            raise AttributeError(f"There is no target '{name}'. {suggestion(name, TARGETS)}")
        if name not in SPEEDS:
            return self._memory[name]
        self._take_written_speeds()
        return self._memory["speeds"][:, SPEEDS.index(name)]

    def __setattr__(self, name: str, value: Any) -> None:
        everyone = np.arange(len(getattr(self, name)))
        self._set(name, checked_target(name, value, everyone, len(everyone)), everyone)

    def __dir__(self) -> tuple[str, ...]:
        return TARGETS

    def __repr__(self) -> str:
        return f"<live arrays: {', '.join(TARGETS)}>"

    def _set(self, name: str, values: Floats, which: Ints) -> None:
        memory = self._memory
        if name not in SPEEDS:
            memory[name][which] = values
            return
        altitude: Any = -self._sim.state.position_ned[which, 2]
        speeds: Any = np.where(np.isfinite(values), np.maximum(values, 0.0), np.nan)
        memory["speed_kind"][which] = kind = SPEEDS.index(name)
        forms = in_each_form(kind, speeds, atmosphere(altitude, self._sim.world.temperature_offset))
        memory["speeds"][which] = memory["speeds_shown"][which] = np.transpose(forms)

    def _take_written_speeds(self) -> None:
        """Hold each speed that was written straight into its array. The bits are compared, so that NaN equals NaN."""
        speeds = self._memory["speeds"]
        is_written = speeds.view(np.int64) != self._memory["speeds_shown"].view(np.int64)
        if is_written.any():
            written = speeds.copy()
            # A number outranks a NaN that was written beside it, to switch the old form off.
            is_written &= ~(np.isnan(written) & (is_written & ~np.isnan(written)).any(axis=1, keepdims=True))
            for kind in np.flatnonzero(is_written.any(axis=0)):
                which = np.flatnonzero(is_written[:, kind])
                self._set(SPEEDS[kind], written[which, kind], which)


def checked_target(name: str, value: ArrayLike, which: Ints, count: int) -> Floats:
    values = per_aircraft(name, value, (), which, count, allow_nan=True)
    if name in SPEEDS and (values <= 0).any():
        what = "The Mach number to hold" if name == "mach" else f"The {name} to hold is in m/s, and"
        raise HingelineError(f"{what} must be above 0. NaN leaves the throttle alone.")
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
