"""Finds the attitude and controls of steady flight, for many conditions at once."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.compiler.kernel import bind
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.trim_iteration import (
    ACCEPTED,
    ALPHA,
    ASKED,
    FLIGHT,
    MOST_ITERATIONS,
    PITCH,
    POWER,
    ROLL,
    SEARCH,
    TRIALS,
    UNKNOWNS,
    WORK,
    YAW,
    TrimConstants,
    newton_step,
    start_flight,
    start_search,
    start_trial,
)

_CHUNK = 64  # conditions: their trials stay in a core's cache
_LEAST_FIN_STIFFNESS = 0.015  # Cn_beta, per radian
# Shares of a preferred airspeed that cannot be trimmed, in the order in which they are taken instead.
_OTHER_SPEEDS = np.array([0.92, 1.09, 0.85, 1.18, 0.78, 1.3, 0.71, 1.45, 0.63, 1.65, 0.55])


class TrimCondition(NamedTuple):
    """Arrays of one length. The throttle is NaN where it is to be found; elsewhere the climb is found instead."""

    altitude: Floats
    airspeed: Floats
    climb: Floats
    turn_rate: Floats
    throttle: Floats
    flaps: Floats
    gear: Floats
    airbrake: Floats
    setup: Floats
    """See `ForceEvaluator.setup_of`. With no columns, that of a fresh aircraft."""

    @classmethod
    def clean(cls, altitude: Any, airspeed: Any, throttle: Any, flaps: float = 0.0) -> "TrimCondition":
        """Straight, with gear and airbrake in; level unless the throttle is given."""
        *columns, last = np.broadcast_arrays(np.atleast_1d(altitude), airspeed, 0.0, 0.0, throttle, flaps, 0.0, 0.0)
        return cls._make([*columns, last, np.zeros((len(last), 0))])

    def at(self, which: Any) -> "TrimCondition":
        return TrimCondition(*(column[which] for column in self))

    def distinct(self) -> tuple["TrimCondition", Ints]:
        """Each different condition once, and the place among them of each that was given."""
        if len(self.altitude) == 1:
            return self, np.zeros(1, int)
        columns = np.vstack([*self[:-1], self.setup.T]).view(np.int64)  # as bits, so that NaN equals NaN
        varying = columns[(columns != columns[:, :1]).any(axis=1)]
        order = np.lexsort(varying) if len(varying) else np.arange(columns.shape[1])
        is_new = np.append(True, np.diff(varying[:, order]).any(axis=0))
        places = np.empty_like(order)
        places[order] = is_new.cumsum() - 1
        return self.at(order[is_new]), places


@dataclass(frozen=True)
class Trim:
    """Steady flight, one entry for each condition. Angles are in radians, and controls are as in `controls`."""

    airspeed: Floats
    alpha: Floats
    beta: Floats
    climb: Floats
    pitch: Floats
    roll: Floats
    yaw: Floats
    throttle: Floats
    failed: Bools
    reasons: tuple[str, ...]
    """Which axis met which limit; empty where the trim holds."""


def concatenate_trims(trims: list[Trim]) -> Trim:
    if len(trims) == 1:
        return trims[0]
    arrays = {
        name: np.concatenate([vars(trim)[name] for trim in trims]) for name in vars(trims[0]).keys() - {"reasons"}
    }
    return Trim(**arrays, reasons=tuple(chain.from_iterable(trim.reasons for trim in trims)))


class TrimSolution(NamedTuple):
    flights: NDArray[np.void]
    """A `FLIGHT` for each condition."""
    failed: Bools
    reasons: NDArray[np.object_]

    def at(self, which: Any) -> "TrimSolution":
        return TrimSolution(*(column.take(which) for column in self))


class FlightStarter:
    """Sets the attitude, motion and controls of a batch's aircraft to those of steady flight through still air."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._flights = batch, np.zeros(batch.count, FLIGHT)
        self._call = bind(start_flight, batch.count, 1, *limits_of(batch.compiled), self._flights, flown_arrays(batch))

    def start(self, solution: TrimSolution, heading: Floats | float = math.nan) -> Trim:
        """Each takes one entry of the solution. With no heading, they fly northward."""
        flights, batch = self._flights, self._batch
        flights[:], flights["heading"] = solution.flights, heading
        self._call.run()
        alpha, beta, _, pitch, roll, yaw, _ = flights["unknowns"].T.copy()
        airspeed, climb = flights["airspeed"].copy(), -batch.state.velocity_ned[:, 2]
        throttle, reasons = batch.controls.throttle.copy(), tuple(solution.reasons.tolist())
        return Trim(airspeed, alpha, beta, climb, pitch, roll, yaw, throttle, solution.failed, reasons)


def solve(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Trim, Batch]:
    """The trim, and aircraft that are flying it northward."""
    return _fly(evaluator, condition, find_solution(evaluator, condition))


def solve_near_airspeed(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Trim, Batch]:
    """As `solve`, but where the airspeed cannot be trimmed, at the nearest that can."""
    return _fly(evaluator, condition, find_solution(evaluator, condition, airspeed_is_free=True))


def find_solution(evaluator: ForceEvaluator, condition: TrimCondition, airspeed_is_free: bool = False) -> TrimSolution:
    flights, residuals = _newton(evaluator, condition)
    solution = TrimSolution(flights, _has_failed(residuals), np.full(len(flights), "", object))
    if not len(failed := np.flatnonzero(solution.failed)):
        return solution
    if airspeed_is_free:
        others = condition.airspeed[failed, None] * _OTHER_SPEEDS
        tried = condition.at(np.repeat(failed, len(_OTHER_SPEEDS)))._replace(airspeed=others.reshape(-1))
        other_flights, other_residuals = _newton(evaluator, tried)
        holds = ~_has_failed(other_residuals).reshape(others.shape)
        holds &= others < 0.9 * evaluator.compiled.physics.max_speed
        has_other = holds.any(axis=1)
        flights[failed[has_other]] = other_flights.reshape(others.shape)[has_other, holds[has_other].argmax(axis=1)]
        solution.failed[failed[has_other]], failed = False, failed[~has_other]
    if len(failed):
        stalled = _fly(evaluator, condition.at(failed), solution.at(failed))[1].state.stalled
        for n, is_stalled in zip(failed, stalled, strict=True):
            solution.reasons[n] = _reason(evaluator, condition.at(n), flights["unknowns"][n], residuals[n], is_stalled)
    return solution


def _has_failed(residuals: Floats) -> Bools:
    return np.asarray(~(np.abs(residuals).max(axis=1) < ACCEPTED))


def _fly(evaluator: ForceEvaluator, condition: TrimCondition, solution: TrimSolution) -> tuple[Trim, Batch]:
    batch = evaluator.clear_of_ground(condition.altitude, _levers(condition), condition.setup)
    found = FlightStarter(batch).start(solution)
    batch.settle(evaluator.world)
    return found, batch


def _levers(condition: TrimCondition) -> dict[str, Floats]:
    return {"flaps": condition.flaps, "gear": condition.gear, "airbrake": condition.airbrake}


def limits_of(compiled: CompiledModel) -> tuple[float, float]:
    return float(compiled.airframe.max_throttle), float(compiled.physics.max_speed)


def flown_arrays(batch: Batch) -> dict[str, NDArray[Any]]:
    """What the iteration reads and writes of each aircraft."""
    state = ("attitude", "velocity_ned", "rates_body", "force_body", "moment_body", "active", "mass_ratio")
    controls = {name: batch.controls[name] for name in ("trim", "roll_trim", "yaw_trim", "throttle")}
    return {name: batch.state[name] for name in state} | controls | {"inertia_scale": batch.external.inertia_scale}


def trim_constants(evaluator: ForceEvaluator) -> TrimConstants:
    airframe = evaluator.compiled.airframe
    # With no fin there is no side force to centre the ball with, so it flies with no sideslip instead.
    is_finless = airframe.derivatives.yaw_stiffness < _LEAST_FIN_STIFFNESS * airframe.wing_area * airframe.span
    return TrimConstants(
        float(airframe.mass),
        airframe.inertia,
        airframe.inverse_inertia,
        float(airframe.max_throttle),
        evaluator.world.gravity,
        STANDARD_GRAVITY if is_finless else 0.01,
    )


class _TrimSearch:
    """The aircraft and the bound kernels for up to `capacity` conditions. To make them takes longer than a trim."""

    def __init__(self, evaluator: ForceEvaluator, capacity: int) -> None:
        self.capacity = capacity
        self._batch = Batch(evaluator.compiled, capacity * TRIALS)
        self._blank, self._is_active = self._batch.data[:, :1].copy(), np.zeros(capacity, bool)
        self._flights, self._searches = np.zeros(capacity, FLIGHT), np.zeros(capacity, SEARCH)
        constants = trim_constants(evaluator)
        flown, flights, is_active = flown_arrays(self._batch), self._flights, self._is_active
        self._begin = bind(start_search, capacity, constants, flights, self._searches, is_active)
        self._start = bind(start_trial, self._batch.count, *limits_of(evaluator.compiled), flights, is_active, flown)
        self._step = bind(
            newton_step, capacity, constants, flights, self._searches, is_active, flown, np.zeros(1, WORK)
        )

    def run(self, evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[NDArray[np.void], Floats]:
        count, batch = len(condition.altitude), self._batch
        flights, searches, is_active = self._flights[:count], self._searches[:count], self._is_active
        unknowns, trials = flights["unknowns"], batch.data[:, : count * TRIALS]
        for name in ASKED:
            flights[name] = getattr(condition, name)
        self._begin.run()
        is_active[count:] = False
        trials[:], each = self._blank, condition.at(np.arange(count).repeat(TRIALS))
        evaluator.set_up(batch, each.altitude, _levers(each), each.setup)
        fresh = trials.copy()
        for _ in range(MOST_ITERATIONS):
            self._start.run()
            batch.settle(evaluator.world)
            self._step.run()
            if not np.count_nonzero(is_active):
                break
            trials[:] = fresh
        unknowns[:] = searches["best"]
        return flights.copy(), searches["best_residuals"].copy()


_idle_searches: WeakKeyDictionary[ForceEvaluator, _TrimSearch] = WeakKeyDictionary()


def _newton(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[NDArray[np.void], Floats]:
    """A `FLIGHT` for each condition, and its residuals."""
    count, search = len(condition.altitude), _idle_searches.pop(evaluator, None)  # so no other thread has it
    if search is None or search.capacity < min(count, _CHUNK):
        search = _TrimSearch(evaluator, min(count, _CHUNK))
    flights, residuals = np.empty(count, FLIGHT), np.empty((count, UNKNOWNS))
    for first in range(0, count, _CHUNK):
        some = slice(first, first + _CHUNK)
        flights[some], residuals[some] = search.run(evaluator, condition.at(some))
    _idle_searches[evaluator] = search
    return flights, residuals


def _reason(
    evaluator: ForceEvaluator, condition: TrimCondition, unknowns: Floats, residuals: Floats, stalled: bool
) -> str:
    if stalled and residuals[2] > ACCEPTED:
        return "lift: the wing stalls before it carries the load"
    model, load = (
        evaluator.compiled.physics,
        math.hypot(1.0, condition.turn_rate * condition.airspeed / STANDARD_GRAVITY),
    )
    if isinstance(model, JetPhysics) and model.limiter:
        if load > model.max_load:
            return f"lift: the turn needs {load:.1f} g, and the limiter allows {model.max_load:g}"
        if unknowns[ALPHA] > 0.97 * model.max_alpha:
            return "lift: the angle of attack is at the limiter's"
    if np.isnan(condition.throttle) and not evaluator.compiled.airframe.is_powered:
        return "thrust: it has no engine, and can only glide"
    if not np.isnan(condition.throttle) and abs(unknowns[POWER]) > 1.5:
        return f"thrust: it gains speed even going straight {'up' if unknowns[POWER] > 0 else 'down'}"
    for axis, name, ends in (
        (PITCH, "pitch", ("forward", "back")),
        (ROLL, "roll", ("left", "right")),
        (YAW, "yaw", ("left", "right")),
    ):
        if abs(unknowns[axis]) > 0.999:
            return f"{name}: the control is fully {ends[int(unknowns[axis] > 0)]}"
    if np.isnan(condition.throttle) and unknowns[POWER] < 1e-6:
        return "thrust: the throttle is closed, and the aircraft still gains speed"
    if np.isnan(condition.throttle) and unknowns[POWER] > evaluator.compiled.airframe.max_throttle - 1e-6:
        return "thrust: the throttle is fully open, and the aircraft still loses speed"
    worst = int(np.argmax(np.abs(residuals)))
    return f"{('thrust', 'side force', 'lift', 'roll', 'pitch', 'yaw', 'side force')[worst]}: no control balances it"
