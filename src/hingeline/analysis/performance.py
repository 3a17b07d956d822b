"""Handbook figures, each read from the trims and the take-off that the simulation itself flies."""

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
LIFT_OFF_IN_STALL_SPEEDS = 1.05
_HIGHEST_M = 32_000.0
_LONGEST_TAKEOFF_S = 180.0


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
    """Why each figure that is None is so."""
    return {name: why_missing(evaluator, name) for name, figure in asdict(found).items() if figure is None}


def why_missing(evaluator: ForceEvaluator, name: str) -> str:
    """For a member of `Performance` that came out as None."""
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
        return f"it cannot hold its height at full throttle, and sinks at {-climb[0]:.1f} m/s at best"
    if climb[0] <= CEILING_CLIMB_M_S:
        return f"it climbs at no more than {CEILING_CLIMB_M_S:g} m/s even at sea level"
    return f"it still climbs at {_HIGHEST_M / 1000:g} km"


def _why_unsteady(evaluator: ForceEvaluator, throttle: float, flaps: float = 0.0) -> str:
    reason = _straight_flight(
        evaluator, np.array([evaluator.compiled.airframe.cruise_speed]), throttle, 0.0, flaps
    ).reasons[0]
    return f"it has no steady {'flight at full throttle' if throttle else 'glide'}" + f" ({reason})" * bool(reason)


def _straight_flight(
    evaluator: ForceEvaluator, airspeed: Floats, throttle: float, altitude: float, flaps: float
) -> trim.Trim:
    """With the throttle closed the engines are stopped too, so that a jet's idle thrust does not stretch its glide."""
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
    """From below any stall to above any top speed."""
    airframe = evaluator.compiled.airframe
    lowest = float(initial_state.true_from_equivalent(0.5 * airframe.stall_speed, altitude, evaluator.world))
    highest = min(max(2.2 * airframe.top_speed, 4 * lowest), evaluator.compiled.physics.max_speed)
    return np.geomspace(min(lowest, highest / 2), highest, count)


def _edge(holds: Callable[[Floats], Bools], values: Floats, rounds: int = 3) -> float | None:
    """The last of the values for which something holds, narrowed toward the next."""
    for _ in range(rounds):
        if not (found := np.flatnonzero(holds(values))).size:
            return None
        last = values[found[-1]]
        values = np.linspace(last, values[min(found[-1] + 1, len(values) - 1)], 16)
    return float(last)


def _peak(figure: Callable[[Floats], Floats], speeds: Floats) -> tuple[float, float] | None:
    for _ in range(2):
        if np.isnan(figures := figure(speeds)).all():
            return None
        best = int(np.nanargmax(figures))
        peak = float(figures[best]), float(speeds[best])
        speeds = np.linspace(speeds[max(best - 1, 0)], speeds[min(best + 1, len(speeds) - 1)], 15)
    return peak


def stall_speed(evaluator: ForceEvaluator, flaps: float = 0.0) -> float | None:
    """The slowest steady glide: where the wing stalls, or the elevator or a limiter runs out."""
    return _edge(
        lambda speeds: np.isfinite(steady_climb(evaluator, speeds, 0.0, flaps=flaps)), speed_range(evaluator)[::-1]
    )


def top_speed(evaluator: ForceEvaluator) -> float | None:
    throttle = evaluator.compiled.airframe.max_throttle

    def holds_level(speeds: Floats) -> Bools:
        return steady_climb(evaluator, speeds, throttle) >= 0

    return _edge(holds_level, speed_range(evaluator)) if evaluator.compiled.airframe.is_powered else None


def best_climb(evaluator: ForceEvaluator, altitude: float = 0.0) -> tuple[float, float] | None:
    """The rate, and the airspeed that gives it."""
    if not evaluator.compiled.airframe.is_powered:
        return None
    throttle = evaluator.compiled.airframe.max_throttle
    return _peak(lambda speeds: steady_climb(evaluator, speeds, throttle, altitude), speed_range(evaluator, altitude))


def best_glide(evaluator: ForceEvaluator) -> tuple[float, float] | None:
    """Distance over height lost with the engines stopped, and the airspeed that gives it."""

    def ratio(speeds: Floats) -> Floats:
        sink = -steady_climb(evaluator, speeds, 0.0)
        return np.asarray(np.sqrt(speeds**2 - sink**2) / np.where(sink > 0, sink, np.nan))

    return _peak(ratio, speed_range(evaluator))


def ceiling(evaluator: ForceEvaluator) -> float | None:
    def spare_climb(altitude: float) -> float:
        return (best_climb(evaluator, altitude) or (-5.0, 0.0))[0] - CEILING_CLIMB_M_S

    from scipy.optimize import brentq

    below = 0.0
    if spare_climb(below) <= 0:
        return None
    for above in (6_000.0, 12_000.0, 19_000.0, _HIGHEST_M):
        if spare_climb(above) < 0:
            return float(brentq(spare_climb, below, above, xtol=5.0))
        below = above
    return None


def takeoff_roll(evaluator: ForceEvaluator) -> float | None:
    """From letting go of the brakes at full power, with take-off flap, to the speed for lifting off."""
    airframe = evaluator.compiled.airframe
    has_wheels = any(contact.is_wheel for contact in airframe.contacts)
    if not (airframe.is_powered and has_wheels and (stall := stall_speed(evaluator, _takeoff_flaps(evaluator)))):
        return None
    batch = _lined_up(evaluator)
    return (
        math.hypot(*batch.state.position_ned[0, :2])
        if _roll(evaluator, batch, LIFT_OFF_IN_STALL_SPEEDS * stall)
        else None
    )


def takeoff_failure(evaluator: ForceEvaluator) -> str | None:
    """Why it cannot leave level ground at sea level under its own power, or None if it can."""
    airframe = evaluator.compiled.airframe
    if not evaluator.compiled.physics.trims:
        return None
    if not airframe.is_powered:
        return "it has no engine"
    if not airframe.contacts:
        return "it has nothing to stand on"
    if (climb := best_climb(evaluator)) and climb[0] < 0:
        return f"it cannot hold its height at full throttle, and sinks at {-climb[0]:.1f} m/s at best"
    lift_off = LIFT_OFF_IN_STALL_SPEEDS * (stall_speed(evaluator, _takeoff_flaps(evaluator)) or airframe.stall_speed)
    for stick in (0.0, 0.5):  # one that would tip on to its nose is held back
        batch = _lined_up(evaluator)
        batch.controls.pitch, state = stick, batch.state
        if _roll(evaluator, batch, lift_off):
            batch.controls.pitch = 1.0
            # A tail strike under full stick is the pilot's fault: it did rotate.
            if _roll(evaluator, batch, math.inf) or state.crashed[0]:
                return None
            return "the elevator cannot lift it off the ground at any speed that it reaches"
    if state.crashed[0]:
        return f"it crashes on the take-off roll ({CrashCause(state.crash_cause[0]).name.lower().replace('_', ' ')})"
    surface = "wheels" if any(contact.is_wheel for contact in airframe.contacts) else "belly"
    return f"on its {surface} it reaches only {math.hypot(*state.velocity_ned[0]):.0f} m/s, and needs {lift_off:.0f}"


def _takeoff_flaps(evaluator: ForceEvaluator) -> float:
    return evaluator.compiled.airframe.takeoff_flaps


def _lined_up(evaluator: ForceEvaluator) -> Batch:
    batch = Batch(evaluator.compiled, 1)
    initial_state.place_parked(batch, evaluator.world, np.zeros(1))
    batch.controls.flaps, batch.controls.throttle = _takeoff_flaps(evaluator), evaluator.compiled.airframe.max_throttle
    batch.settle(evaluator.world)
    return batch


def _roll(evaluator: ForceEvaluator, batch: Batch, speed: float) -> bool:
    """Steer north along the ground. Returns whether it reached the speed or left the ground."""
    state, airframe = batch.state, evaluator.compiled.airframe
    while state.time[0] < _LONGEST_TAKEOFF_S and not state.crashed[0]:
        if math.hypot(*state.velocity_ned[0]) >= speed or state.position_ned[0, 2] < -airframe.contact_radius:
            return True
        # The attitude's last member is half the heading, near north.
        batch.controls.yaw = float(-8.0 * state.attitude[0, 3] - 0.3 * airframe.span**0.6 * state.rates_body[0, 2])
        batch.step(evaluator.world, 2, 1 / 120)
    return False
