"""Handbook figures, each read from the trims and the take-off that the simulation itself flies."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from hingeline.arrays import Bools, Floats
from hingeline.flight import starts, trim
from hingeline.flight.autopilot.figures import TAKEOFF_FLAP
from hingeline.flight.craft import CrashCause
from hingeline.flight.kernel.batch import Batch
from hingeline.flight.probe import Probe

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


def performance(probe: Probe) -> Performance:
    climb, climb_speed = best_climb(probe) or (None, None)
    glide, glide_speed = best_glide(probe) or (None, None)
    return Performance(
        stall_speed_m_s=stall_speed(probe),
        stall_speed_flaps_m_s=stall_speed(probe, flaps=1.0) if has_flaps(probe) else None,
        top_speed_m_s=top_speed(probe),
        best_climb_m_s=climb,
        best_glide_ratio=glide,
        takeoff_roll_m=takeoff_roll(probe),
        ceiling_m=ceiling(probe),
        best_climb_speed_m_s=climb_speed,
        best_glide_speed_m_s=glide_speed,
    )


def has_flaps(probe: Probe) -> bool:
    return any(part.is_flap for part in probe.design.airframe.parts)


def missing_figures(probe: Probe, found: Performance) -> dict[str, str]:
    """Why each figure that is None is so."""
    return {name: why_missing(probe, name) for name, figure in asdict(found).items() if figure is None}


def why_missing(probe: Probe, name: str) -> str:
    """For a member of `Performance` that came out as None."""
    airframe = probe.design.airframe
    if name == "stall_speed_flaps_m_s":
        return _why_unsteady(probe, 0.0, flaps=1.0) if has_flaps(probe) else "it has no flaps"
    if name.startswith(("stall", "best_glide")):
        return _why_unsteady(probe, 0.0)
    if not airframe.is_powered:
        return "it has no engine"
    if name == "takeoff_roll_m":
        if not any(contact.is_wheel for contact in airframe.contacts):
            return "it has no wheels"
        return takeoff_failure(probe) or _why_unsteady(probe, 0.0, _takeoff_flaps(probe))
    if not (climb := best_climb(probe)):
        return _why_unsteady(probe, airframe.max_throttle)
    if climb[0] < 0:
        return f"it cannot hold its height at full throttle, and sinks at {-climb[0]:.1f} m/s at best"
    if climb[0] <= CEILING_CLIMB_M_S:
        return f"it climbs at no more than {CEILING_CLIMB_M_S:g} m/s even at sea level"
    return f"it still climbs at {_HIGHEST_M / 1000:g} km"


def _why_unsteady(probe: Probe, throttle: float, flaps: float = 0.0) -> str:
    reason = _straight_flight(probe, np.array([probe.design.airframe.cruise_speed]), throttle, 0.0, flaps).reasons[0]
    return f"it has no steady {'flight at full throttle' if throttle else 'glide'}" + f" ({reason})" * bool(reason)


def _straight_flight(probe: Probe, airspeed: Floats, throttle: float, altitude: float, flaps: float) -> trim.Trim:
    """With the throttle closed the engines are stopped too, so that a jet's idle thrust does not stretch its glide."""
    configured = Batch(probe.design, len(airspeed))
    configured.controls.ignition = float(throttle > 0)
    condition = trim.Condition.clean(altitude, airspeed, throttle, flaps)._replace(set_up=probe.set_up_of(configured))
    return trim.solve(probe, condition)[0]


def steady_climb(probe: Probe, airspeed: Floats, throttle: float, altitude: float = 0.0, flaps: float = 0.0) -> Floats:
    """The steady rate of climb at each airspeed, gear up; NaN where there is no steady flight."""
    found = _straight_flight(probe, airspeed, throttle, altitude, flaps)
    return np.where(found.failed, np.nan, found.climb)


def speed_range(probe: Probe, altitude: float = 0.0, count: int = 32) -> Floats:
    """From below any stall to above any top speed."""
    airframe = probe.design.airframe
    lowest = float(starts.true_airspeed(0.5 * airframe.stall_speed, altitude, probe.world))
    highest = min(max(2.2 * airframe.top_speed, 4 * lowest), probe.design.physics.max_speed)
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


def stall_speed(probe: Probe, flaps: float = 0.0) -> float | None:
    """The slowest steady glide: where the wing stalls, or the elevator or a limiter runs out."""
    return _edge(lambda speeds: np.isfinite(steady_climb(probe, speeds, 0.0, flaps=flaps)), speed_range(probe)[::-1])


def top_speed(probe: Probe) -> float | None:
    throttle = probe.design.airframe.max_throttle

    def holds_level(speeds: Floats) -> Bools:
        return steady_climb(probe, speeds, throttle) >= 0

    return _edge(holds_level, speed_range(probe)) if probe.design.airframe.is_powered else None


def best_climb(probe: Probe, altitude: float = 0.0) -> tuple[float, float] | None:
    """The rate, and the airspeed that gives it."""
    if not probe.design.airframe.is_powered:
        return None
    throttle = probe.design.airframe.max_throttle
    return _peak(lambda speeds: steady_climb(probe, speeds, throttle, altitude), speed_range(probe, altitude))


def best_glide(probe: Probe) -> tuple[float, float] | None:
    """Distance over height lost with the engines stopped, and the airspeed that gives it."""

    def ratio(speeds: Floats) -> Floats:
        sink = -steady_climb(probe, speeds, 0.0)
        return np.asarray(np.sqrt(speeds**2 - sink**2) / np.where(sink > 0, sink, np.nan))

    return _peak(ratio, speed_range(probe))


def ceiling(probe: Probe) -> float | None:
    def spare_climb(altitude: float) -> float:
        return (best_climb(probe, altitude) or (-5.0, 0.0))[0] - CEILING_CLIMB_M_S

    from scipy.optimize import brentq

    below = 0.0
    if spare_climb(below) <= 0:
        return None
    for above in (6_000.0, 12_000.0, 19_000.0, _HIGHEST_M):
        if spare_climb(above) < 0:
            return float(brentq(spare_climb, below, above, xtol=5.0))
        below = above
    return None


def takeoff_roll(probe: Probe) -> float | None:
    """From letting go of the brakes at full power, with take-off flap, to the speed for lifting off."""
    airframe = probe.design.airframe
    has_wheels = any(contact.is_wheel for contact in airframe.contacts)
    if not (airframe.is_powered and has_wheels and (stall := stall_speed(probe, _takeoff_flaps(probe)))):
        return None
    batch = _lined_up(probe)
    return (
        math.hypot(*batch.state.position_ned[0, :2]) if _roll(probe, batch, LIFT_OFF_IN_STALL_SPEEDS * stall) else None
    )


def takeoff_failure(probe: Probe) -> str | None:
    """Why it cannot leave level ground at sea level under its own power, or None if it can."""
    airframe = probe.design.airframe
    if not probe.design.physics.trims:
        return None
    if not airframe.is_powered:
        return "it has no engine"
    if not airframe.contacts:
        return "it has nothing to stand on"
    if (climb := best_climb(probe)) and climb[0] < 0:
        return f"it cannot hold its height at full throttle, and sinks at {-climb[0]:.1f} m/s at best"
    lift_off = LIFT_OFF_IN_STALL_SPEEDS * (stall_speed(probe, _takeoff_flaps(probe)) or airframe.stall_speed)
    for stick in (0.0, 0.5):  # one that would tip on to its nose is held back
        batch = _lined_up(probe)
        batch.controls.pitch, state = stick, batch.state
        if _roll(probe, batch, lift_off):
            batch.controls.pitch = 1.0
            # A tail strike under full stick is the pilot's fault: it did rotate.
            if _roll(probe, batch, math.inf) or state.crashed[0]:
                return None
            return "the elevator cannot lift it off the ground at any speed that it reaches"
    if state.crashed[0]:
        return f"it crashes on the take-off roll ({CrashCause(state.crash_cause[0]).name.lower().replace('_', ' ')})"
    surface = "wheels" if any(contact.is_wheel for contact in airframe.contacts) else "belly"
    return f"on its {surface} it reaches only {math.hypot(*state.velocity_ned[0]):.0f} m/s, and needs {lift_off:.0f}"


def _takeoff_flaps(probe: Probe) -> float:
    return min(TAKEOFF_FLAP / probe.design.airframe.full_flap_angle, 1.0)


def _lined_up(probe: Probe) -> Batch:
    batch = Batch(probe.design, 1)
    starts.place_parked(batch, probe.world, np.zeros(1))
    batch.controls.flaps, batch.controls.throttle = _takeoff_flaps(probe), probe.design.airframe.max_throttle
    batch.settle(probe.world)
    return batch


def _roll(probe: Probe, batch: Batch, speed: float) -> bool:
    """Steer north along the ground. Returns whether it reached the speed or left the ground."""
    state, airframe = batch.state, probe.design.airframe
    while state.time[0] < _LONGEST_TAKEOFF_S and not state.crashed[0]:
        if math.hypot(*state.velocity_ned[0]) >= speed or state.position_ned[0, 2] < -airframe.reach:
            return True
        # The attitude's last member is half the heading, near north.
        batch.controls.yaw = float(-8.0 * state.attitude[0, 3] - 0.3 * airframe.span**0.6 * state.rates_body[0, 2])
        batch.step(probe.world, 2, 1 / 120)
    return False
