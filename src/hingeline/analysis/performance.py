"""Handbook figures, each read from the trims and the take-off that the simulation itself flies."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from hingeline.arrays import Bools, Floats
from hingeline.flight import starts, trim
from hingeline.flight.autopilot.figures import TAKEOFF_FLAP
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
    has_flaps = any(part.is_flap for part in probe.design.airframe.parts)
    climb, climb_speed = best_climb(probe) or (None, None)
    glide, glide_speed = best_glide(probe) or (None, None)
    return Performance(
        stall_speed_m_s=stall_speed(probe),
        stall_speed_flaps_m_s=stall_speed(probe, flaps=1.0) if has_flaps else None,
        top_speed_m_s=top_speed(probe),
        best_climb_m_s=climb,
        best_glide_ratio=glide,
        takeoff_roll_m=takeoff_roll(probe),
        ceiling_m=ceiling(probe),
        best_climb_speed_m_s=climb_speed,
        best_glide_speed_m_s=glide_speed,
    )


def steady_climb(probe: Probe, airspeed: Floats, throttle: float, altitude: float = 0.0, flaps: float = 0.0) -> Floats:
    """The steady rate of climb at each airspeed, gear up; NaN where there is no steady flight.

    With the throttle closed the engines are stopped too, so that a jet's idle thrust does not stretch its glide.
    """
    configured = Batch(probe.design, len(airspeed))
    configured.controls.ignition = float(throttle > 0)
    condition = trim.Condition.clean(altitude, airspeed, throttle, flaps)._replace(set_up=probe.set_up_of(configured))
    found, _ = trim.solve(probe, condition)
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
    flaps = min(TAKEOFF_FLAP / airframe.full_flap_angle, 1.0)
    if not (
        airframe.is_powered and any(c.is_wheel for c in airframe.contacts) and (stall := stall_speed(probe, flaps))
    ):
        return None
    batch, dt = Batch(probe.design, 1), 1 / 120
    starts.place_parked(batch, probe.world, np.zeros(1))
    batch.controls.flaps, batch.controls.throttle = flaps, airframe.max_throttle
    batch.settle(probe.world)
    state, lift_off = batch.state, LIFT_OFF_IN_STALL_SPEEDS * stall
    while state.time[0] < _LONGEST_TAKEOFF_S and not state.crashed[0]:
        if math.hypot(*state.velocity_ned[0]) >= lift_off or state.position_ned[0, 2] < -airframe.reach:
            return math.hypot(*state.position_ned[0, :2])
        # The attitude's last member is half the heading, near north.
        batch.controls.yaw = float(-8.0 * state.attitude[0, 3] - 0.3 * airframe.span**0.6 * state.rates_body[0, 2])
        batch.step(probe.world, 2, dt)
    return None
