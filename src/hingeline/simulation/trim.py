"""Finds the attitude and controls of steady flight, for many conditions at once."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.vectors import quat_from_euler, quat_mul
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import to_body

# The unknowns. The last is the throttle, or the flight path's angle where the throttle is given.
_ALPHA, _BETA, _BANK, _PITCH, _ROLL, _YAW, _POWER = range(7)
_MAX_NEWTON_STEP = np.array([0.08, 0.1, 0.5, 0.5, 0.5, 0.5, 0.5])
_DIFFERENCE_STEP = 1e-6
_TOLERANCE, _ACCEPTED = 1e-9, 1e-5  # in g
_MOST_ITERATIONS = 30
_CHUNK = 2048
_LEAST_FIN_STIFFNESS = 0.015  # Cn_beta
# Where no trim exists, the balance along the path gives way first, so that the aircraft still starts steadily.
_PATH_WEIGHT = 0.05
_SLIP_BALL = 6  # its place among the residuals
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


def _flying(evaluator: ForceEvaluator, condition: TrimCondition, unknowns: Floats) -> Batch:
    alpha, beta, bank, pitch, roll, yaw, power = unknowns.T
    finds_throttle, zero = np.isnan(condition.throttle), np.zeros_like(alpha)
    path = np.where(finds_throttle, np.arcsin(np.clip(condition.climb / condition.airspeed, -1, 1)), power)
    along_path = quat_from_euler(zero, path, bank)  # type: ignore[arg-type]
    attitude = np.array(quat_mul(along_path, quat_from_euler(-beta, alpha, zero))).T
    direction = np.array([np.cos(alpha) * np.cos(beta), np.sin(beta), np.sin(alpha) * np.cos(beta)])
    rates_body = to_body(attitude, np.array([zero, zero, condition.turn_rate]).T)
    controls = {"trim": pitch, "roll_trim": roll, "yaw_trim": yaw}
    controls |= {"throttle": np.where(finds_throttle, power, condition.throttle)}
    controls |= {name: getattr(condition, name) for name in ("flaps", "gear", "airbrake")}
    velocity_body = (direction * condition.airspeed).T
    return evaluator.settled(condition.altitude, attitude, velocity_body, rates_body, controls, condition.setup)


def _residuals(evaluator: ForceEvaluator, condition: TrimCondition, unknowns: Floats) -> Floats:
    """Along the path, sideways and square to it; roll, pitch and yaw; and the slip ball. All in g."""
    airframe, batch = evaluator.compiled.airframe, _flying(evaluator, condition, unknowns)
    (forward, right, down), angular = (values.T for values in evaluator.accelerations(batch))
    cos, sin = np.cos(unknowns[:, _ALPHA]), np.sin(unknowns[:, _ALPHA])
    gyration = np.sqrt(np.diag(airframe.inertia) / airframe.mass)[:, None]
    slip = batch.state.force_body[:, 1] / airframe.mass
    rows = [_PATH_WEIGHT * (forward * cos + down * sin), right, down * cos - forward * sin, *(angular * gyration)]
    # With no fin there is no side force to centre the ball with, so it flies with no sideslip instead.
    is_finless = airframe.derivatives.yaw_stiffness < _LEAST_FIN_STIFFNESS * airframe.wing_area * airframe.span
    beta_penalty = (STANDARD_GRAVITY if is_finless else 0.01) * unknowns[:, _BETA]
    return np.asarray(np.array([*rows, slip - beta_penalty]).T / STANDARD_GRAVITY)


def _bounds(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Floats, Floats]:
    high = np.tile([1.0, 0.5, 1.55, 1.0, 1.0, 1.0, 1.55], (len(condition.altitude), 1))
    low, finds_throttle = -high, np.isnan(condition.throttle)
    low[finds_throttle, _POWER], high[finds_throttle, _POWER] = 0.0, evaluator.compiled.airframe.max_throttle
    return low, high


def _newton(evaluator: ForceEvaluator, condition: TrimCondition) -> tuple[Floats, Floats]:
    """Gauss-Newton within bounds. It starts at a small angle of attack, and so finds the trim below the stall."""
    low, high = _bounds(evaluator, condition)
    unknowns = np.zeros_like(low)
    unknowns[:, _BANK] = np.arctan2(condition.turn_rate * condition.airspeed, evaluator.world.gravity)
    unknowns[:, _POWER] = 0.6 * np.isnan(condition.throttle)
    best, best_residuals = unknowns.copy(), np.full_like(unknowns, 1e9)
    trust, active = np.ones(len(unknowns)), np.arange(len(unknowns))
    for _ in range(_MOST_ITERATIONS):
        now = unknowns[active]
        steps = np.where(now + _DIFFERENCE_STEP > high[active], -_DIFFERENCE_STEP, _DIFFERENCE_STEP)
        tried = np.concatenate([now[:, None], now[:, None] + steps[:, None] * np.eye(7)], axis=1)
        found = _residuals(evaluator, condition.at(np.repeat(active, 8)), tried.reshape(-1, 7)).reshape(-1, 8, 7)
        residuals, jacobian = found[:, 0], (found[:, 1:] - found[:, :1]) / steps[:, :, None]
        # Centring the ball takes both lateral controls. With one missing or jammed, sideslip and bank stand in for it.
        lacks_control = ~(jacobian[:, _ROLL].any(axis=1) & jacobian[:, _YAW].any(axis=1))
        residuals[lacks_control, _SLIP_BALL] = jacobian[lacks_control, :, _SLIP_BALL] = 0.0
        better = (residuals**2).sum(axis=1) < (best_residuals[active] ** 2).sum(axis=1)
        best[active[better]], best_residuals[active[better]] = now[better], residuals[better]
        trust[active] = np.where(better, np.minimum(1.5 * trust[active], 1.0), 0.5 * trust[active])

        move = _least_squares(jacobian, residuals)
        pinned = ((now <= low[active]) & (move < 0)) | ((now >= high[active]) & (move > 0))
        if pinned.any():
            move = _least_squares(jacobian * ~pinned[:, :, None], residuals)
        move /= np.maximum(np.abs(move / _MAX_NEWTON_STEP).max(axis=1) / trust[active], 1.0)[:, None]
        unknowns[active] = np.clip(now + move, low[active], high[active])
        active = active[(np.abs(residuals).max(axis=1) > _TOLERANCE) & (np.abs(move).max(axis=1) > 1e-10)]
        if not len(active):
            break
    return best, best_residuals


def _least_squares(jacobian: Floats, residuals: Floats) -> Floats:
    normal = jacobian @ jacobian.transpose(0, 2, 1) + 1e-11 * np.eye(7)
    return np.asarray(np.linalg.solve(normal, -jacobian @ residuals[:, :, None])[:, :, 0], float)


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
        if unknowns[_ALPHA] > 0.97 * model.max_alpha:
            return "lift: the angle of attack is at the limiter's"
    if np.isnan(condition.throttle) and not evaluator.compiled.airframe.is_powered:
        return "thrust: it has no engine, and can only glide"
    if not np.isnan(condition.throttle) and abs(unknowns[_POWER]) > 1.5:
        return f"thrust: it gains speed even going straight {'up' if unknowns[_POWER] > 0 else 'down'}"
    for axis, name, ends in (
        (_PITCH, "pitch", ("forward", "back")),
        (_ROLL, "roll", ("left", "right")),
        (_YAW, "yaw", ("left", "right")),
    ):
        if abs(unknowns[axis]) > 0.999:
            return f"{name}: the control is fully {ends[int(unknowns[axis] > 0)]}"
    if np.isnan(condition.throttle) and unknowns[_POWER] < 1e-6:
        return "thrust: the throttle is closed, and the aircraft still gains speed"
    if np.isnan(condition.throttle) and unknowns[_POWER] > evaluator.compiled.airframe.max_throttle - 1e-6:
        return "thrust: the throttle is fully open, and the aircraft still loses speed"
    worst = int(np.argmax(np.abs(residuals)))
    return f"{('thrust', 'side force', 'lift', 'roll', 'pitch', 'yaw', 'side force')[worst]}: no control balances it"
