"""Plausibility checks on an owner's state reports. The server does not simulate the flight again."""

import math
from collections.abc import Callable

from hingeline.dynamics.state import CrashCause
from hingeline.multiplayer.packing import StateReport
from hingeline.physics.contact import ground_on_terrain
from hingeline.physics.vectors import Vec3, dot, length
from hingeline.scene.sample import CONTROL_RANGES, AircraftSample
from hingeline.server.websocket import TokenBucket
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World

MAX_LEAD_S, MAX_LAG_S = 0.5, 5.0
"""How far a report's time may be ahead of the server's, and behind it."""
CEILING_M = 100_000.0
MAX_DEPTH_M = 30.0
RESTART_BURST, RESTARTS_PER_S = 10, 2.0
_ROUNDING = 1.01
_MAX_RPM_SHARE = 10.0
_MAX_ACCELERATION_M_S2 = 150.0


class ReportValidator:
    """For one seat."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self._now_s = now_s
        self._restarts = TokenBucket(RESTARTS_PER_S, RESTART_BURST / RESTARTS_PER_S, now_s)
        # In seconds of flight. It covers a clock's correction, and the jump at a handover.
        self._position_slack = TokenBucket(per_s=0.1, burst_s=15.0, now_s=now_s)

    def reason_to_refuse(self, report: StateReport, last: StateReport | None, simulation: Simulation) -> str | None:
        """`last` is the report that this one must follow from."""
        if not -MAX_LAG_S <= report.time_s - self._now_s() <= MAX_LEAD_S:
            return "its time is far from the server's"
        if last and report.time_s <= last.time_s:
            return "its time goes back"
        if reason := _impossible_value(report.sample, simulation):
            return reason
        if last is None:
            return None
        if report.flight_number != last.flight_number:
            return None if self._restarts.take() else "it restarts too often"
        speed_m_s = max(math.hypot(*each.sample.velocity_ned_m_s) for each in (report, last))
        if not self._position_slack.take(_unexplained_m(last, report) / (speed_m_s + 20.0)):
            return "its position does not follow from the last"
        return None


def ground_altitude_m(world: World, north_m: float, east_m: float) -> float:
    if world.terrain is None:
        return 0.0
    return float(ground_on_terrain(north_m, east_m, world.terrain.grid, world.terrain.heights.reshape(-1)).altitude)  # type: ignore[arg-type]


def _impossible_value(sample: AircraftSample, simulation: Simulation) -> str | None:
    instruments, state, physics = sample.instruments, simulation.state, simulation.physics
    if (len(sample.part_values_si), len(instruments.spools)) != (state.part_values.shape[1], state.spool.shape[1]):
        return "its parts or engines are not those of the aircraft that was chosen"
    if not all(low <= getattr(sample.controls, name) <= high for name, (low, high) in CONTROL_RANGES.items()):
        return "a control is out of range"
    if abs(math.hypot(*sample.attitude_wxyz) - 1.0) > 0.01:
        return "its attitude is no rotation"
    if not (
        all(0 <= spool <= 2 for spool in instruments.spools)
        and all(abs(share) <= _MAX_RPM_SHARE for share in instruments.rpm_shares)
        and all(abs(tilt_rad) < math.tau for tilt_rad in instruments.tilts_rad)
        and 0 <= instruments.gear_extension <= 1
        and instruments.crash_cause <= max(CrashCause)
    ):
        return "an instrument is out of range"
    if math.hypot(*sample.velocity_ned_m_s) > _ROUNDING * physics.max_speed:
        return "it is too fast"
    if math.hypot(*sample.rates_body_rad_s) > _ROUNDING * physics.max_rate:
        return "it spins too fast"
    north_m, east_m, down_m = sample.position_ned_m
    if -down_m > CEILING_M:
        return "it is too high"
    if physics.trims and -down_m < ground_altitude_m(simulation.world, north_m, east_m) - MAX_DEPTH_M:
        return "it is under the ground"  # a kinematic aircraft may be
    return None if -down_m > -CEILING_M else "it is too low"


def _unexplained_m(last: StateReport, report: StateReport) -> float:
    """The displacement that the velocities do not explain. Falling short is allowed: slow machines and crashes do."""
    dt = report.time_s - last.time_s
    moved = Vec3(*report.sample.position_ned_m) - Vec3(*last.sample.position_ned_m)
    before, after = Vec3(*last.sample.velocity_ned_m_s), Vec3(*report.sample.velocity_ned_m_s)
    expected = (before if report.sample.instruments.crashed else (before + after) * 0.5) * dt
    share = min(max(dot(moved, expected) / max(dot(expected, expected), 1e-9), 0.0), 1.0)
    bend_m = 0.25 * _MAX_ACCELERATION_M_S2 * min(dt, 2.0) ** 2
    return max(float(length(moved - expected * share)) - bend_m, 0.0)
