"""Finds the attitude and controls of steady flight, for many conditions at once."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.compiler.kernel import Call, bind
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.trim_iteration import (
    ALPHA,
    BANK,
    PITCH,
    POWER,
    ROLL,
    SEARCH,
    TRIALS,
    WORK,
    YAW,
    TrimConstants,
    newton_step,
    start_trial,
)

_ACCEPTED = 1e-5  # in g
_MOST_ITERATIONS = 30
_CHUNK = 256
_LEAST_FIN_STIFFNESS = 0.015  # Cn_beta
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
    arrays = {
        name: np.concatenate([vars(trim)[name] for trim in trims]) for name in vars(trims[0]).keys() - {"reasons"}
    }
    return Trim(**arrays, reasons=tuple(chain.from_iterable(trim.reasons for trim in trims)))


def solve(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Trim, Batch]:
    """The trim, and aircraft that are flying it northward."""
    count = len(condition.altitude)
    chunks = [_newton(evaluator, condition.at(slice(start, start + _CHUNK))) for start in range(0, count, _CHUNK)]
    unknowns, residuals = (np.concatenate(arrays) for arrays in zip(*chunks, strict=True))
    batch = _flying(evaluator, condition, unknowns)
    failed = ~(np.abs(residuals).max(axis=1) < _ACCEPTED)
    reasons = [""] * count
    for index in np.flatnonzero(failed):
        reasons[index] = _reason(
            evaluator, condition.at(index), unknowns[index], residuals[index], batch.state.stalled[index]
        )
    alpha, beta, _, pitch, roll, yaw, _ = unknowns.T
    climb, throttle = -batch.state.velocity_ned[:, 2], batch.controls.throttle.copy()
    return Trim(condition.airspeed, alpha, beta, climb, pitch, roll, yaw, throttle, failed, tuple(reasons)), batch


def solve_near_airspeed(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Trim, Batch]:
    """As `solve`, but where the airspeed cannot be trimmed, at the nearest that can."""
    found, batch = solve(evaluator, condition)
    if not len(failed := np.flatnonzero(found.failed)):
        return found, batch
    others = condition.airspeed[failed, None] * _OTHER_SPEEDS
    tried = condition.at(np.repeat(failed, len(_OTHER_SPEEDS)))._replace(airspeed=others.reshape(-1))
    holds = ~solve(evaluator, tried)[0].failed.reshape(others.shape) & (
        others < 0.9 * evaluator.compiled.physics.max_speed
    )
    airspeed, has_other = condition.airspeed.copy(), holds.any(axis=1)
    airspeed[failed[has_other]] = others[has_other, holds[has_other].argmax(axis=1)]
    return solve(evaluator, condition._replace(airspeed=airspeed)) if has_other.any() else (found, batch)


def _trial_batch(
    evaluator: ForceEvaluator, condition: TrimCondition, unknowns: Floats, is_active: Bools, trials: int
) -> tuple[Batch, Call]:
    """That many aircraft for each condition, and the call that sets them flying as the unknowns say."""
    each = condition.at(np.repeat(np.arange(len(unknowns)), trials)) if trials > 1 else condition
    levers = {"flaps": each.flaps, "gear": each.gear, "airbrake": each.airbrake}
    batch = evaluator.clear_of_ground(each.altitude, levers, each.setup)
    aircraft = {name: batch.state[name] for name in ("attitude", "velocity_ned", "rates_body", "active")}
    aircraft |= {name: batch.controls[name] for name in ("trim", "roll_trim", "yaw_trim", "throttle")}
    max_throttle = float(evaluator.compiled.airframe.max_throttle)
    return batch, bind(start_trial, batch.count, trials, max_throttle, _asked(condition), unknowns, is_active, aircraft)


def _asked(condition: TrimCondition) -> dict[str, Floats]:
    return {
        name: np.asarray(getattr(condition, name), float) for name in ("airspeed", "climb", "turn_rate", "throttle")
    }


def _flying(evaluator: ForceEvaluator, condition: TrimCondition, unknowns: Floats) -> Batch:
    batch, start = _trial_batch(evaluator, condition, unknowns, np.ones(len(unknowns), bool), 1)
    start.run()
    batch.settle(evaluator.world)
    return batch


def _newton(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Floats, Floats]:
    """The unknowns and residuals. It starts at a small angle of attack, and so finds the trim below the stall."""
    airframe, search = evaluator.compiled.airframe, np.zeros(len(condition.altitude), SEARCH)
    search["unknowns"][:, BANK] = np.arctan2(condition.turn_rate * condition.airspeed, evaluator.world.gravity)
    search["unknowns"][:, POWER] = 0.6 * np.isnan(condition.throttle)
    search["best"], search["best_residuals"], search["trust"], search["is_active"] = search["unknowns"], 1e9, 1.0, True
    batch, start = _trial_batch(evaluator, condition, search["unknowns"], is_active := search["is_active"], TRIALS)
    # With no fin there is no side force to centre the ball with, so it flies with no sideslip instead.
    is_finless = airframe.derivatives.yaw_stiffness < _LEAST_FIN_STIFFNESS * airframe.wing_area * airframe.span
    constants = TrimConstants(
        float(airframe.mass),
        airframe.inertia,
        airframe.inverse_inertia,
        float(airframe.max_throttle),
        evaluator.world.gravity,
        STANDARD_GRAVITY if is_finless else 0.01,
    )
    flown = {
        name: batch.state[name] for name in ("attitude", "velocity_ned", "rates_body", "force_body", "moment_body")
    }
    flown["mass_scale"] = batch.external.mass_scale
    iterate = bind(newton_step, len(search), constants, _asked(condition), search, flown, np.zeros(1, WORK))
    fresh = batch.data.copy()
    for _ in range(_MOST_ITERATIONS):
        batch.data[:] = fresh
        start.run()
        batch.settle(evaluator.world)
        iterate.run()
        if not is_active.any():
            break
    return search["best"], search["best_residuals"]


def _reason(
    evaluator: ForceEvaluator, condition: TrimCondition, unknowns: Floats, residuals: Floats, stalled: bool
) -> str:
    if stalled and residuals[2] > _ACCEPTED:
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
