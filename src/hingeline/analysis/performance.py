"""Performance figures, each from trimming the simulation itself or from flying its take-off roll."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from hingeline.common.arrays import Bools, Floats
from hingeline.dynamics.state import CrashCause
from hingeline.simulation import initial_state, trim
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator

CEILING_CLIMB_M_S = 0.5
_LIFT_OFF_IN_STALL_SPEEDS = 1.1
# An airliner rotates at 3° a second, and a smaller aircraft faster, by Froude scaling.
_AIRLINER_PITCH_RATE, _AIRLINER_SPAN_M, _MOST_ROTATION = math.radians(3.0), 60.0, math.radians(12.0)
_MAX_ALTITUDE_M = 32_000.0
_MAX_TAKEOFF_S = 180.0
_SINKS = "it cannot hold its height at full throttle, and sinks at {:.1f} m/s at best"


class Performance(Struct, frozen=True):
    """At sea level on a standard day. None where a figure does not apply."""

    stall_speed_m_s: float | None
    stall_speed_flaps_m_s: float | None
    top_speed_m_s: float | None
    best_climb_m_s: float | None
    best_glide_ratio: float | None
    takeoff_roll_m: float | None
    ceiling_m: float | None
    best_climb_speed_m_s: float | None
    best_glide_speed_m_s: float | None


def performance(evaluator: ForceEvaluator) -> Performance:
    climb, climb_speed = best_climb(evaluator) or (None, None)
    glide, glide_speed = best_glide(evaluator) or (None, None)
    return Performance(
        stall_speed_m_s=stall_speed(evaluator),
        stall_speed_flaps_m_s=stall_speed(evaluator, flaps=1.0) if has_flaps(evaluator) else None,
        top_speed_m_s=top_speed(evaluator),
        best_climb_m_s=climb,
        best_glide_ratio=glide,
        takeoff_roll_m=takeoff_roll(evaluator),
        ceiling_m=ceiling(evaluator),
        best_climb_speed_m_s=climb_speed,
        best_glide_speed_m_s=glide_speed,
    )


def has_flaps(evaluator: ForceEvaluator) -> bool:
    return any(part.is_flap for part in evaluator.compiled.airframe.parts)


def missing_figures(evaluator: ForceEvaluator, found: Performance) -> dict[str, str]:
    """The reason for each figure that is None, by the figure's name."""
    return {name: why_missing(evaluator, name) for name, figure in asdict(found).items() if figure is None}


def why_missing(evaluator: ForceEvaluator, name: str) -> str:
    """The reason that the member of `Performance` with this name is None."""
    airframe = evaluator.compiled.airframe
    if name == "stall_speed_flaps_m_s":
        return _why_unsteady(evaluator, 0.0, flaps=1.0) if has_flaps(evaluator) else "it has no flaps"
    if name.startswith(("stall", "best_glide")):
        return _why_unsteady(evaluator, 0.0)
    if not airframe.is_powered:
        return "it has no engine"
    if name == "takeoff_roll_m":
        if not any(contact.is_wheel for contact in airframe.contacts):
            return "it has no wheels"
        return takeoff_failure(evaluator) or _why_unsteady(evaluator, 0.0, _takeoff_flaps(evaluator))
    if not (climb := best_climb(evaluator)):
        return _why_unsteady(evaluator, airframe.max_throttle)
    if climb[0] < 0:
        return _SINKS.format(-climb[0])
    if climb[0] <= CEILING_CLIMB_M_S:
        return f"it climbs at no more than {CEILING_CLIMB_M_S:g} m/s even at sea level"
    return f"it still climbs at {_MAX_ALTITUDE_M / 1000:g} km"


def _why_unsteady(evaluator: ForceEvaluator, throttle: float, flaps: float = 0.0) -> str:
    reason = _straight_flight(
        evaluator, np.array([evaluator.compiled.airframe.cruise_speed]), throttle, 0.0, flaps
    ).reasons[0]
    return f"it has no steady {'flight at full throttle' if throttle else 'glide'}" + f" ({reason})" * bool(reason)


def _straight_flight(
    evaluator: ForceEvaluator, airspeed: Floats, throttle: float, altitude: float, flaps: float
) -> trim.Trim:
    """Trim at each airspeed. A closed throttle also stops the engines, so that idle thrust does not stretch a glide."""
    configured = Batch(evaluator.compiled, len(airspeed))
    configured.controls.ignition = float(throttle > 0)
    condition = trim.TrimCondition.clean(altitude, airspeed, throttle, flaps)._replace(
        setup=evaluator.setup_of(configured)
    )
    return trim.solve(evaluator, condition)[0]


def steady_climb(
    evaluator: ForceEvaluator, airspeed: Floats, throttle: float, altitude: float = 0.0, flaps: float = 0.0
) -> Floats:
    """The steady rate of climb at each airspeed, gear up; NaN where there is no steady flight."""
    found = _straight_flight(evaluator, airspeed, throttle, altitude, flaps)
    return np.where(found.failed, np.nan, found.climb)


def speed_range(evaluator: ForceEvaluator, altitude: float = 0.0, count: int = 32) -> Floats:
    """True airspeeds to search, from below the stall to above the top speed."""
    airframe = evaluator.compiled.airframe
    lowest = float(initial_state.true_from_equivalent(0.5 * airframe.stall_speed, altitude, evaluator.world))
    highest = min(max(2.2 * airframe.top_speed, 4 * lowest), evaluator.compiled.physics.max_speed)
    return np.geomspace(min(lowest, highest / 2), highest, count)


def _last_true(condition: Callable[[Floats], Bools], values: Floats, rounds: int = 3) -> float | None:
    """The last value for which the condition holds, refined by searching ever finer grids. None if it never holds."""
    for _ in range(rounds):
        if not (found := np.flatnonzero(condition(values))).size:
            return None
        last = values[found[-1]]
        values = np.linspace(last, values[min(found[-1] + 1, len(values) - 1)], 16)
    return float(last)


def maximise(figure: Callable[[Floats], Floats], speeds: Floats) -> tuple[float, float] | None:
    """The figure's maximum and the speed at which it occurs, by a grid search and one refinement."""
    for _ in range(2):
        if np.isnan(figures := figure(speeds)).all():
            return None
        best = int(np.nanargmax(figures))
        peak = float(figures[best]), float(speeds[best])
        speeds = np.linspace(speeds[max(best - 1, 0)], speeds[min(best + 1, len(speeds) - 1)], 15)
    return peak


def stall_speed(evaluator: ForceEvaluator, flaps: float = 0.0) -> float | None:
    """The speed of the slowest steady glide: where the wing stalls, or the elevator or a limiter allows no more."""
    return _last_true(
        lambda speeds: np.isfinite(steady_climb(evaluator, speeds, 0.0, flaps=flaps)), speed_range(evaluator)[::-1]
    )


def top_speed(evaluator: ForceEvaluator, altitude: float = 0.0) -> float | None:
    """The highest speed of level flight at full throttle."""
    throttle = evaluator.compiled.airframe.max_throttle

    def holds_level(speeds: Floats) -> Bools:
        return steady_climb(evaluator, speeds, throttle, altitude) >= 0

    is_powered = evaluator.compiled.airframe.is_powered
    return _last_true(holds_level, speed_range(evaluator, altitude)) if is_powered else None


def best_climb(evaluator: ForceEvaluator, altitude: float = 0.0) -> tuple[float, float] | None:
    """The best rate of climb at full throttle, and the airspeed that gives it."""
    if not evaluator.compiled.airframe.is_powered:
        return None
    throttle = evaluator.compiled.airframe.max_throttle
    return maximise(
        lambda speeds: steady_climb(evaluator, speeds, throttle, altitude), speed_range(evaluator, altitude)
    )


def best_glide(evaluator: ForceEvaluator) -> tuple[float, float] | None:
    """The best glide ratio with the engines stopped, and the airspeed that gives it."""

    def ratio(speeds: Floats) -> Floats:
        sink = -steady_climb(evaluator, speeds, 0.0)
        return np.asarray(np.sqrt(speeds**2 - sink**2) / np.where(sink > 0, sink, np.nan))

    return maximise(ratio, speed_range(evaluator))


def ceiling(evaluator: ForceEvaluator) -> float | None:
    """The service ceiling: the altitude at which the best climb falls to `CEILING_CLIMB_M_S`."""

    def excess_climb(altitude: float) -> float:
        return (best_climb(evaluator, altitude) or (-5.0, 0.0))[0] - CEILING_CLIMB_M_S

    from scipy.optimize import brentq

    below = 0.0
    if excess_climb(below) <= 0:
        return None
    for above in (6_000.0, 12_000.0, 19_000.0, _MAX_ALTITUDE_M):
        if excess_climb(above) < 0:
            return float(brentq(excess_climb, below, above, xtol=5.0))
        below = above
    return None


def takeoff_roll(evaluator: ForceEvaluator) -> float | None:
    """At full power with take-off flap: the run to the lift-off speed, and then the rotation to its alpha."""
    airframe = evaluator.compiled.airframe
    has_wheels = any(contact.is_wheel for contact in airframe.contacts)
    if not (airframe.is_powered and has_wheels and (stall := stall_speed(evaluator, _takeoff_flaps(evaluator)))):
        return None
    batch = _on_runway(evaluator)
    if not _run_takeoff(evaluator, batch, _LIFT_OFF_IN_STALL_SPEEDS * stall):
        return None
    state, wing = batch.state, airframe.derivatives
    alpha = wing.zero_lift_alpha + (wing.alpha_stall_max - wing.zero_lift_alpha) / _LIFT_OFF_IN_STALL_SPEEDS**2
    pitch = 2.0 * math.asin(state.attitude[0, 2])  # it heads north
    rotation = np.clip(alpha - pitch, 0.0, _MOST_ROTATION) * state.on_ground[0]
    rotation_s = float(rotation) / _AIRLINER_PITCH_RATE * math.sqrt(airframe.span / _AIRLINER_SPAN_M)
    return math.hypot(*state.position_ned[0, :2]) + rotation_s * math.hypot(*state.velocity_ned[0])


def takeoff_failure(evaluator: ForceEvaluator) -> str | None:
    """Why it cannot leave level ground at sea level, under its own power or by its launch; or None if it can."""
    airframe = evaluator.compiled.airframe
    if not evaluator.compiled.physics.trims:
        return None
    if not (airframe.is_powered or airframe.launcher.speed):
        return "it has no engine"
    if airframe.is_powered and (climb := best_climb(evaluator)) and climb[0] < 0:
        return _SINKS.format(-climb[0])
    if speed := airframe.launcher.speed:
        stall = stall_speed(evaluator, 0.0) or 0.0
        return f"it is launched at {speed:.1f} m/s, and stalls at {stall:.1f}" if speed < stall else None
    lift_off = _LIFT_OFF_IN_STALL_SPEEDS * (stall_speed(evaluator, _takeoff_flaps(evaluator)) or airframe.stall_speed)
    for stick in (0.0, 0.5):  # a taildragger that would tip on to its nose needs the stick back
        batch = _on_runway(evaluator)
        batch.controls.pitch, state = stick, batch.state
        if _run_takeoff(evaluator, batch, lift_off):
            batch.controls.pitch = 1.0
            # A tail strike under full stick still shows that it can rotate.
            if _run_takeoff(evaluator, batch, math.inf) or state.crashed[0]:
                return None
            return "the elevator cannot lift it off the ground at any speed that it reaches"
    if state.crashed[0]:
        return f"it crashes on the take-off roll ({CrashCause(state.crash_cause[0]).name.lower().replace('_', ' ')})"
    return f"on its wheels it reaches only {math.hypot(*state.velocity_ned[0]):.0f} m/s, and needs {lift_off:.0f}"


def _takeoff_flaps(evaluator: ForceEvaluator) -> float:
    return evaluator.compiled.airframe.takeoff_flaps


def _on_runway(evaluator: ForceEvaluator) -> Batch:
    batch = Batch(evaluator.compiled, 1)
    initial_state.place_parked(batch, evaluator.world, np.zeros(1))
    batch.controls.flaps, batch.controls.throttle = _takeoff_flaps(evaluator), evaluator.compiled.airframe.max_throttle
    batch.settle(evaluator.world)
    return batch


def _run_takeoff(evaluator: ForceEvaluator, batch: Batch, speed: float) -> bool:
    """Simulate the roll, steering north. Returns whether it reached the speed or left the ground."""
    state, airframe = batch.state, evaluator.compiled.airframe
    while state.time[0] < _MAX_TAKEOFF_S and not state.crashed[0]:
        has_left = state.position_ned[0, 2] < -airframe.contact_radius or state.stalled[0]  # only in flight
        if math.hypot(*state.velocity_ned[0]) >= speed or has_left:
            return True
        # Near north, the quaternion's z is half the heading.
        batch.controls.yaw = float(-8.0 * state.attitude[0, 3] - 0.3 * airframe.span**0.6 * state.rates_body[0, 2])
        batch.step(evaluator.world, 2, 1 / 120)
    return False
