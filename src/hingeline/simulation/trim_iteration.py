"""One iteration of the trim, for one condition: Gauss-Newton within bounds, with a Jacobian by forward differences.

`start_trial` sets up eight aircraft, the step finds their forces, and `newton_step` moves the unknowns.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import clip
from hingeline.physics.rigid_body import angular_acceleration, body_acceleration
from hingeline.physics.vectors import (
    Mat3,
    Vec3,
    assign,
    dcm_from_quat,
    mat_vec,
    quat_at,
    quat_from_euler,
    quat_mul,
    vec3_at,
)

UNKNOWNS = 7
ALPHA, BETA, BANK, PITCH, ROLL, YAW, POWER = range(UNKNOWNS)
"""The last is the throttle, or the flight path's angle where the throttle is given."""
TRIALS = 1 + UNKNOWNS
"""The unknowns as they are, and then with each one changed."""
_VECTOR, _MATRIX = (float, UNKNOWNS), (float, (UNKNOWNS, UNKNOWNS))
ASKED = ("airspeed", "climb", "turn_rate", "throttle")
FLIGHT = np.dtype([*((name, float) for name in (*ASKED, "heading")), ("unknowns", *_VECTOR)])
"""A condition and its unknowns. With a heading of NaN, the flight path points north."""
SEARCH = np.dtype([("best", *_VECTOR), ("best_residuals", *_VECTOR), ("trust", float)])
WORK = np.dtype([("residuals", *_VECTOR), ("move", *_VECTOR), ("jacobian", *_MATRIX), ("normal", *_MATRIX)])
"""The Jacobian has a row for each unknown."""

MOST_ITERATIONS = 30
ACCEPTED = 1e-5
"""The largest residual of a trim that holds, in g."""

_LIMITS = (1.0, 0.5, 1.55, 1.0, 1.0, 1.0, 1.55)
_MAX_MOVES = (0.08, 0.1, 0.5, 0.5, 0.5, 0.5, 0.5)
_DIFFERENCE_STEP = 1e-6
_TOLERANCE = 1e-9  # in g
# Where no trim exists, the balance along the path gives way first, so that the aircraft still starts steadily.
_PATH_WEIGHT = 0.05
_SLIP_BALL = 6  # its place among the residuals


class TrimConstants(NamedTuple):
    mass: float
    inertia: Mat3
    inverse_inertia: Mat3
    max_throttle: float
    gravity: float
    beta_penalty: float
    """The side acceleration that a radian of sideslip counts as."""


def _bounds(unknown: int, asked: Any, max_throttle: float) -> tuple[float, float]:
    if unknown == POWER and math.isnan(asked.throttle):
        return 0.0, max_throttle
    return -_LIMITS[unknown], _LIMITS[unknown]


def _difference_step(unknown: int, value: float, asked: Any, max_throttle: float) -> float:
    return (
        -_DIFFERENCE_STEP if value + _DIFFERENCE_STEP > _bounds(unknown, asked, max_throttle)[1] else _DIFFERENCE_STEP
    )


def _tried(trial: int, unknowns: Any, asked: Any, max_throttle: float) -> list[float]:
    step = _difference_step(trial - 1, unknowns[trial - 1], asked, max_throttle) if trial else 0.0
    return [unknowns[n] + step * (trial == n + 1) for n in range(UNKNOWNS)]


def start_search(index: int, given: TrimConstants, flights: Any, searches: Any, is_active: Any) -> None:
    """It starts at a small angle of attack, and so finds the trim below the stall."""
    asked, search = flights[index], searches[index]
    bank, power = math.atan2(asked.turn_rate * asked.airspeed, given.gravity), 0.6 * math.isnan(asked.throttle)
    for n in range(UNKNOWNS):
        search.best[n] = asked.unknowns[n] = bank * (n == BANK) + power * (n == POWER)
        search.best_residuals[n] = 1e9
    asked.heading, search.trust, is_active[index] = math.nan, 1.0, True


def start_flight(index: int, trials: int, max_throttle: float, max_speed: float, flights: Any, batch: Any) -> None:
    """Set an aircraft flying as its unknowns say. Each of the `flights` has that many aircraft in a row."""
    asked, aircraft = flights[index // trials], batch[index]
    alpha, beta, bank, pitch, roll, yaw, power = _tried(index % trials, asked.unknowns, asked, max_throttle)
    finds_throttle = math.isnan(asked.throttle)
    path = math.asin(clip(asked.climb / asked.airspeed, -1.0, 1.0)) if finds_throttle else power
    attitude = quat_mul(quat_from_euler(0.0, path, bank), quat_from_euler(-beta, alpha, 0.0))
    if not math.isnan(asked.heading):
        north, east, _ = dcm_from_quat(attitude)
        attitude = quat_mul(quat_from_euler(asked.heading - math.atan2(east.x, north.x), 0.0, 0.0), attitude)
    direction = Vec3(math.cos(alpha) * math.cos(beta), math.sin(beta), math.sin(alpha) * math.cos(beta))
    ned_from_body = dcm_from_quat(attitude)
    assign(aircraft.attitude, attitude)
    assign(aircraft.velocity_ned, mat_vec(ned_from_body, direction * min(asked.airspeed, max_speed)))
    assign(aircraft.rates_body, ned_from_body.z * asked.turn_rate)
    aircraft.trim, aircraft.roll_trim, aircraft.yaw_trim = pitch, roll, yaw
    aircraft.throttle = power if finds_throttle else asked.throttle


def start_trial(index: int, max_throttle: float, max_speed: float, flights: Any, is_active: Any, batch: Any) -> None:
    batch[index].active = is_active[index // TRIALS]
    if batch[index].active:
        start_flight(index, TRIALS, max_throttle, max_speed, flights, batch)


def _residuals(given: TrimConstants, flown: Any, alpha: float, beta: float) -> list[float]:
    """Along the path, sideways and square to it; roll, pitch and yaw; and the slip ball. All in g."""
    ned_from_body = dcm_from_quat(quat_at(flown.attitude))
    rates, force, per_mass_scale = vec3_at(flown.rates_body), vec3_at(flown.force_body), 1.0 / flown.mass_ratio
    specific_force = force * (per_mass_scale / given.mass)
    forward, right, down = body_acceleration(
        ned_from_body, vec3_at(flown.velocity_ned), rates, specific_force, given.gravity
    )
    angular = angular_acceleration(
        given.inertia, given.inverse_inertia, rates, vec3_at(flown.moment_body) * (per_mass_scale / flown.inertia_scale)
    )
    at_gyration_radii = [angular[n] * math.sqrt(given.inertia[n][n] / given.mass) for n in range(3)]
    cos, sin, slip = math.cos(alpha), math.sin(alpha), force.y / given.mass - given.beta_penalty * beta
    along, square = _PATH_WEIGHT * (forward * cos + down * sin), down * cos - forward * sin
    return [x / STANDARD_GRAVITY for x in (along, right, square, *at_gyration_radii, slip)]


def _find_jacobian(index: int, given: TrimConstants, asked: Any, unknowns: Any, batch: Any, work: Any) -> None:
    for trial in range(TRIALS):
        tried = _tried(trial, unknowns, asked, given.max_throttle)
        found = _residuals(given, batch[index * TRIALS + trial], tried[ALPHA], tried[BETA])
        if trial == 0:
            assign(work.residuals, tuple(found))
            continue
        step = _difference_step(trial - 1, unknowns[trial - 1], asked, given.max_throttle)
        assign(work.jacobian[trial - 1], tuple((x - work.residuals[n]) / step for n, x in enumerate(found)))
    # Centring the ball takes both lateral controls. With one missing or jammed, sideslip and bank stand in for it.
    if not (_largest(work.jacobian[ROLL]) and _largest(work.jacobian[YAW])):
        work.residuals[_SLIP_BALL] = 0.0
        for row in work.jacobian:
            row[_SLIP_BALL] = 0.0


def _largest(vector: Any) -> float:
    largest = 0.0
    for x in vector:
        largest = max(largest, abs(x))
    return largest


def _dot(a: Any, b: Any) -> float:
    total = 0.0
    for x, y in zip(a, b, strict=True):
        total += x * y
    return total


def _least_squares(work: Any) -> None:
    """Solves the normal equations for `move`, by Gaussian elimination. They are symmetric, and so need no pivoting."""
    normal, move = work.normal, work.move
    for i in range(UNKNOWNS):
        move[i] = -_dot(work.jacobian[i], work.residuals)
        for j in range(i, UNKNOWNS):
            normal[i, j] = _dot(work.jacobian[i], work.jacobian[j]) + 1e-11 * (i == j)
    for i in range(UNKNOWNS):
        for below in range(i + 1, UNKNOWNS):
            factor = normal[i, below] / normal[i, i]
            move[below] -= factor * move[i]
            for j in range(below, UNKNOWNS):
                normal[below, j] -= factor * normal[i, j]
    for i in range(UNKNOWNS - 1, -1, -1):
        for j in range(i + 1, UNKNOWNS):
            move[i] -= normal[i, j] * move[j]
        move[i] /= normal[i, i]


def _pin_at_bounds(work: Any, unknowns: Any, asked: Any, max_throttle: float) -> bool:
    """Takes each unknown that is pushing against its bound out of the Jacobian, and returns whether any is."""
    is_any = False
    for n in range(UNKNOWNS):
        low, high = _bounds(n, asked, max_throttle)
        if (unknowns[n] <= low and work.move[n] < 0.0) or (unknowns[n] >= high and work.move[n] > 0.0):
            assign(work.jacobian[n], (0.0,) * UNKNOWNS)
            is_any = True
    return is_any


def newton_step(
    index: int, given: TrimConstants, flights: Any, searches: Any, is_active: Any, batch: Any, works: Any
) -> None:
    search, asked, work = searches[index], flights[index], works[0]
    if not is_active[index]:
        return
    unknowns = asked.unknowns
    _find_jacobian(index, given, asked, unknowns, batch, work)
    if _dot(work.residuals, work.residuals) < _dot(search.best_residuals, search.best_residuals):
        for n in range(UNKNOWNS):
            search.best[n], search.best_residuals[n] = unknowns[n], work.residuals[n]
        search.trust = min(1.5 * search.trust, 1.0)
    else:
        search.trust *= 0.5
    attempts = 0
    while attempts == 0 or (attempts == 1 and _pin_at_bounds(work, unknowns, asked, given.max_throttle)):
        _least_squares(work)
        attempts += 1
    excess = 1.0
    for n in range(UNKNOWNS):
        excess = max(excess, abs(work.move[n] / _MAX_MOVES[n]) / search.trust)
    for n in range(UNKNOWNS):
        unknowns[n] = clip(unknowns[n] + work.move[n] / excess, *_bounds(n, asked, given.max_throttle))
    is_active[index] = _largest(work.residuals) > _TOLERANCE and _largest(work.move) > 1e-10 * excess
