"""`Autopilot` and its targets: the users' interface, and the checks on what they ask for."""

import math
import warnings
from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from hingeline.autopilot.guidance import CLIMB_SPEED, speed_in_each_form
from hingeline.autopilot.margins import verified_tuning
from hingeline.autopilot.modes import MAX_UPDATE_GAP_S, UpdateCall, set_mode, set_runway
from hingeline.autopilot.state import (
    INDICATED,
    SPEEDS,
    TRUE,
    AutopilotState,
    FlightPhase,
    Mode,
    records,
)
from hingeline.autopilot.terrain import SCAN_PERIOD_S
from hingeline.common.arrays import Bools, Floats, Ints, Records
from hingeline.common.errors import HingelineError, suggestion
from hingeline.physics.atmosphere import atmosphere
from hingeline.physics.vectors import vec3_at
from hingeline.simulation.core import SimulationCore, core_of
from hingeline.simulation.initial_state import cruise_airspeed, true_from_equivalent
from hingeline.simulation.live_arrays import per_aircraft
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import HeightField, Runway, World

UPDATES_A_SECOND = 30
TARGETS = ("altitude", "heading", *SPEEDS)
MAX_WAYPOINTS = 50_000_000
_MAX_UPDATE_PERIOD_S = 1.0
_FIRST_CLIMB = 300.0
_MIN_CRUISE_SPEED = 1.3  # in stall speeds, at the present mass
_NO_HOVER = "The autopilot does not fly a quadplane: it leaves lift rotors off. ArduPilot does, under hingeline sitl."
_STATE, _ROUTES = "autopilot_state", "autopilot_routes"  # among the simulation's named arrays
_STATE_DTYPE = records(AutopilotState, 0).dtype
_cores_with_an_autopilot: WeakSet[SimulationCore] = WeakSet()


class Touchdown(NamedTuple):
    """One entry for each aircraft, which is NaN until it has landed."""

    distance: Floats
    """Past the threshold."""
    off_centre: Floats
    """To the right of the centreline."""
    sink_rate: Floats


def steps_between_updates(sim: Simulation) -> int:
    return max(round(1 / (UPDATES_A_SECOND * sim.dt)), 1)


def gust_speed(world: World) -> float:
    """It is also traced."""
    return 1.5 * world.turbulence + 0.5 * world.gustiness * math.hypot(*vec3_at(world.wind_ned))


def environment_of(world: World, highest_ground: float) -> tuple[Any, ...]:
    """The fields of an `Environment`."""
    grid = world.terrain.grid if world.terrain else (0,) * 7
    return world.temperature_offset, world.gravity, gust_speed(world), highest_ground, *grid


def _state_of(sim: Simulation) -> Records:
    return core_of(sim).named_arrays[_STATE]


class AutopilotTargets:
    """Live arrays of what is held. NaN switches a hold off.

    `airspeed`, `indicated_airspeed` and `mach` are one speed in three forms. The form that was last set is held.
    """

    _sim: Simulation

    def __init__(self, sim: Simulation) -> None:
        vars(self).update(_sim=sim)

    def __getattr__(self, name: str) -> Floats:
        if name not in TARGETS:
            raise AttributeError(f"There is no target '{name}'. {suggestion(name, TARGETS)}")
        if name not in SPEEDS:
            return _state_of(self._sim)[f"target_{name}"]
        _adopt_written_speeds(self._sim)
        return _state_of(self._sim)["target_speeds"][:, SPEEDS.index(name)]

    def __setattr__(self, name: str, value: Any) -> None:
        everyone = np.arange(len(getattr(self, name)))
        _set_target(self._sim, name, _checked_target(name, value, everyone, len(everyone)), everyone)

    def __dir__(self) -> tuple[str, ...]:
        return TARGETS

    def __repr__(self) -> str:
        return f"<live arrays: {', '.join(TARGETS)}>"


class Autopilot:
    """Flies every aircraft of a simulation, each with its own targets. The first targets are as in `hold`.

    A call's values are one for all, one for each aircraft, or one for each in its `mask`.

    Its state is kept in the simulation, so snapshots and pickles carry it, and a simulation has one autopilot.
    Given no targets, the first `Autopilot` of a restored or unpickled simulation carries on with the saved tasks.
    """

    def __init__(
        self,
        sim: Simulation,
        altitude: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
        *,
        indicated_airspeed: ArrayLike | None = None,
        mach: ArrayLike | None = None,
    ) -> None:
        if not isinstance(sim, Simulation):
            raise HingelineError(f"An autopilot needs a hingeline.Simulation to fly, not {sim!r}.")
        core, asked = core_of(sim), (altitude, heading, airspeed, indicated_airspeed, mach)
        core.require_cpu("The autopilot")
        if not all(engine.throttle_share for engine in core.airframe.engines):
            warnings.warn(_NO_HOVER, stacklevel=2)
        self._sim, self._tuning = sim, verified_tuning(core.compiled)
        self._update_call: UpdateCall | None = None
        self._highest_ground_cache: tuple[HeightField | None, float, float] = None, 0.0, 0.0
        starting = np.arange(sim.count)
        if _STATE in core.named_arrays and core not in _cores_with_an_autopilot and all(t is None for t in asked):
            since_update = sim.state.time - self._state["last_time"]
            starting = np.flatnonzero((since_update < 0) | (since_update > MAX_UPDATE_GAP_S))
        targets = self._checked_hold(starting, *asked)
        core.named_array(_ROUTES, float, (1, 4))
        core.named_array(_STATE, _STATE_DTYPE)[starting] = 0
        self._state["last_time"][starting] = math.nan
        self._hold(starting, targets)
        _cores_with_an_autopilot.add(core)

    if not TYPE_CHECKING:  # a type checker would take this to allow any member

        def __setattr__(self, name, value):
            if name in TARGETS:
                raise AttributeError(f"Set autopilot.targets.{name}, or call hold({name}=...).")
            if type(self) is Autopilot and not (name.startswith("_") or hasattr(Autopilot, name)):
                raise AttributeError(f"An autopilot has no '{name}'. Set one of its targets: {', '.join(TARGETS)}.")
            super().__setattr__(name, value)

    @property
    def _state(self) -> Records:
        return _state_of(self._sim)

    def hold(
        self,
        altitude: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
        *,
        indicated_airspeed: ArrayLike | None = None,
        mach: ArrayLike | None = None,
        mask: ArrayLike | None = None,
    ) -> None:
        """Hold an altitude, a heading and a speed: true, indicated or Mach. NaN leaves that axis to the pilot.

        One that is left out is what the aircraft has now; from the ground, 300 m up and a cruising speed.
        """
        which = core_of(self._sim).select(mask)
        self._hold(which, self._checked_hold(which, altitude, heading, airspeed, indicated_airspeed, mach))

    def _checked_hold(
        self, which: Ints, altitude: ArrayLike | None, heading: ArrayLike | None, *speeds: ArrayLike | None
    ) -> dict[str, Floats]:
        given = {name: value for name, value in zip(SPEEDS, speeds, strict=True) if value is not None}
        if len(given) > 1:
            raise HingelineError(f"The autopilot holds one speed, but was given {' and '.join(given)}. Give only one.")
        now = self._sim.instruments
        is_low = now.height <= core_of(self._sim).airframe.contact_radius
        given["altitude"] = now.altitude + _FIRST_CLIMB * is_low if altitude is None else altitude
        given["heading"] = now.heading if heading is None else heading
        return {name: _checked_target(name, value, which, self._sim.count) for name, value in given.items()}

    def _hold(self, which: Ints, targets: dict[str, Floats]) -> None:
        for name, values in targets.items():
            _set_target(self._sim, name, values, which)
        if targets.keys().isdisjoint(SPEEDS):
            self._hold_default_speed(which, targets["altitude"])
        self._change_state(which, set_mode, Mode.HOLD, FlightPhase.HOLD)

    def follow(self, points: ArrayLike, *, mask: ArrayLike | None = None) -> None:
        """Fly through waypoints of (north, east, altitude), with a true airspeed or without, and then straight on."""
        core = core_of(self._sim)
        which = core.select(mask)
        routes = _checked_routes(points, which, self._sim.count)
        length = routes.shape[1]
        core.named_array(_ROUTES, float, (length, 4))[which, :length] = routes
        is_unset = np.isnan(self.targets.airspeed[which])
        self._hold_default_speed(which[is_unset], routes[is_unset, :, 2].max(axis=1))
        self._change_state(which, set_mode, Mode.FOLLOW, FlightPhase.ROUTE)
        self._state["waypoint_count"][which] = length

    def land(self, runway: Runway | None = None, *, mask: ArrayLike | None = None) -> None:
        """Join the final approach from wherever the aircraft is, land and stop."""
        if not isinstance(runway, Runway | None):
            raise HingelineError(f"land takes a hingeline.Runway, or nothing for the usual one, not {runway!r}.")
        if self._tuning.aircraft_data.kinematic_rate:
            raise HingelineError("A kinematic aircraft never slows, so it cannot land. Try physics='arcade'.")
        which = core_of(self._sim).select(mask)
        self._change_state(which, set_runway, runway or Runway())
        self._change_state(which, set_mode, Mode.LAND, FlightPhase.PATTERN)

    def _change_state(self, which: Ints, change: Callable[..., None], *arguments: Any) -> None:
        chosen = self._state[which]
        change(chosen.view(np.recarray), *arguments)
        self._state[which] = chosen

    def _hold_default_speed(self, which: Ints, altitude: Floats) -> None:
        """The present true airspeed, if it suits that altitude. Otherwise, the nearest indicated airspeed that does."""
        sim, stall_eas = self._sim, self._tuning.aircraft_data.stall_speed
        here, present = sim.instruments.altitude[which], sim.instruments.airspeed[which]
        there: Any = np.where(np.isnan(altitude), here, altitude)
        same_eas = present * true_from_equivalent(1.0, there, sim.world) / true_from_equivalent(1.0, here, sim.world)
        stall = true_from_equivalent(stall_eas, there, sim.world) * np.sqrt(sim.state.mass_ratio[which])
        cruise = np.maximum(cruise_airspeed(core_of(sim).airframe, there, sim.world), _MIN_CRUISE_SPEED * stall)
        suitable = np.clip(present, np.minimum(same_eas, CLIMB_SPEED * stall), np.maximum(same_eas, cruise))
        speed: Any = np.where(sim.state.on_ground[which] | (same_eas < 0.5 * stall), cruise, suitable)
        is_kept = speed == present
        _set_target(sim, "airspeed", speed[is_kept], which[is_kept])
        forms: Any = speed_in_each_form(TRUE, speed, atmosphere(there, sim.world.temperature_offset))
        _set_target(sim, "indicated_airspeed", forms[INDICATED][~is_kept], which[~is_kept])

    @property
    def targets(self) -> AutopilotTargets:
        """Live arrays: `altitude`, `heading`, and the speed as true `airspeed`, `indicated_airspeed` and `mach`."""
        return AutopilotTargets(self._sim)

    @property
    def phase(self) -> Ints:
        """Each aircraft's `FlightPhase`."""
        first_of_mode = np.array([FlightPhase.HOLD, FlightPhase.ROUTE, FlightPhase.PATTERN])
        return np.where(self._was_reset(), first_of_mode[self._state["mode"]], self._state["phase"])

    @property
    def next_waypoint(self) -> Ints:
        """The index of the waypoint being flown to, which is also the number passed."""
        return np.where(self._was_reset(), 0, self._state["next_waypoint"])

    @property
    def finished(self) -> Bools:
        """Whether it has passed the last waypoint, or has landed and stopped."""
        state = self._state
        flown = (state["mode"] == Mode.FOLLOW) & (state["next_waypoint"] == state["waypoint_count"])
        return np.asarray((flown | (state["phase"] == FlightPhase.STOPPED)) & ~self._was_reset())

    @property
    def touchdown(self) -> Touchdown:
        """Where the wheels first touched, and how hard."""
        was_reset = self._was_reset()
        return Touchdown(*(np.where(was_reset, np.nan, self._state[f"touchdown_{n}"]) for n in Touchdown._fields))

    @property
    def go_arounds(self) -> Ints:
        """How many approaches of this landing it has given up."""
        return np.where(self._was_reset(), 0, self._state["go_arounds"])

    def _was_reset(self) -> Bools:
        """Since the last update, which has therefore yet to start the task again."""
        return np.asarray(~(self._sim.state.time >= self._state["last_time"]))

    def fly(self, seconds: float) -> None:
        """Step the simulation for that long, flying it. As in `advance`, part of a step is kept for the next call.

        It updates about 30 times a simulated second, however the time is cut into calls.
        """
        if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
            raise HingelineError(f"fly takes a finite number of seconds, 0 or more, not {seconds!r}.")
        sim, waits = self._sim, self._state["steps_to_update"]
        steps_left, period = core_of(sim).whole_steps(float(seconds)), steps_between_updates(sim)
        waits[self._was_reset() | (sim.state.time == 0.0)] = 0
        while steps_left > 0:
            if np.count_nonzero(is_due := waits <= 0):
                self._update_those_due(min(period * sim.dt, _MAX_UPDATE_PERIOD_S))
                waits[is_due] = period
            steps = min(int(waits.min()), steps_left)
            sim.step(steps)
            waits -= steps
            steps_left -= steps

    def update(self, dt: float) -> None:
        """Set the controls for the next `dt` seconds, which should be a tenth or less."""
        if not (isinstance(dt, Real) and 0 <= float(dt) <= _MAX_UPDATE_PERIOD_S):
            raise HingelineError(f"update takes the seconds until the next update, from 0 to 1, not {dt!r}.")
        self._state["steps_to_update"] = 0
        self._update_those_due(float(dt))

    def _update_those_due(self, dt: float) -> None:
        sim, world = self._sim, self._sim.world
        _adopt_written_speeds(sim)
        update = self._bound_update()
        update.environment[0] = environment_of(world, self._highest_ground(dt))
        update.run(dt, world.packed()[1], core_of(sim).named_arrays[_ROUTES])

    def _bound_update(self) -> UpdateCall:
        if self._update_call is None:
            sim, sensors = self._sim, vars(self._sim.external) | vars(self._sim.state)
            self._update_call = UpdateCall(*self._tuning, sensors, vars(sim.controls), self._state)
        return self._update_call

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_update_call": None}

    def _highest_ground(self, dt: float) -> float:
        """Measured again once a scan period, since the heights may be changed in place."""
        terrain, (measured, highest, age) = self._sim.world.terrain, self._highest_ground_cache
        if terrain and (terrain is not measured or age >= SCAN_PERIOD_S):
            highest, age = float(terrain.heights.max()), 0.0
        self._highest_ground_cache = terrain, highest, age + dt
        return highest


def _set_target(sim: Simulation, name: str, values: Floats, which: Ints) -> None:
    state = _state_of(sim)
    if name not in SPEEDS:
        state[f"target_{name}"][which] = values
        return
    altitude: Any = -sim.state.position_ned[which, 2]
    speeds: Any = np.where(np.isfinite(values), np.maximum(values, 0.0), np.nan)
    state["speed_form"][which] = form = SPEEDS.index(name)
    forms = speed_in_each_form(form, speeds, atmosphere(altitude, sim.world.temperature_offset))
    state["target_speeds"][which] = state["published_speeds"][which] = np.transpose(forms)


def _adopt_written_speeds(sim: Simulation) -> None:
    """Hold each speed that was written straight into its array. The bits are compared, so that NaN equals NaN."""
    state = _state_of(sim)
    is_written = state["target_speeds"].view(np.int64) != state["published_speeds"].view(np.int64)
    if np.count_nonzero(is_written):
        written = state["target_speeds"].copy()
        # A number outranks a NaN that was written beside it, to switch the old form off.
        is_written &= ~(np.isnan(written) & (is_written & ~np.isnan(written)).any(axis=1, keepdims=True))
        for form in np.flatnonzero(is_written.any(axis=0)):
            which = np.flatnonzero(is_written[:, form])
            _set_target(sim, SPEEDS[form], written[which, form], which)


def _checked_target(name: str, value: ArrayLike, which: Ints, count: int) -> Floats:
    values = per_aircraft(name, value, (), which, count, allow_nan=True)
    if name in SPEEDS and (values <= 0).any():
        what = "The Mach number to hold" if name == "mach" else f"The {name} to hold is in m/s, and"
        raise HingelineError(f"{what} must be above 0. NaN leaves the throttle alone.")
    if name == "heading" and (np.abs(values) > 2 * math.tau).any():  # a sum of two headings is still below this
        warnings.warn("The heading to hold is over two whole turns. It is in radians, not degrees.", stacklevel=3)
    return values


def _checked_routes(points: ArrayLike, which: Ints, count: int) -> Floats:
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
    if routes.shape[-2] * count > MAX_WAYPOINTS:
        raise HingelineError(f"There can be {MAX_WAYPOINTS:,} waypoints over all aircraft. Give them a few at a time.")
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
