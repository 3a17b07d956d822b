"""Looks ahead at the ground."""

import math

from hingeline.flight.autopilot.maths import compiled, wrapped
from hingeline.flight.autopilot.navigation import track
from hingeline.flight.autopilot.records import Flight
from hingeline.physics.ground import Grid, field_under

_SAMPLES = 48
_LOOK_AHEAD_S = 90.0


@compiled
def ground_at(flight: Flight, north: float, east: float) -> float:
    if not flight.outside.rows:
        return flight.sensed.ground_altitude
    outside = flight.outside
    grid = Grid(
        outside.rows, outside.columns, outside.north, outside.east, outside.spacing, outside.repeats, outside.water
    )
    return field_under(north, east, grid, flight.heights).altitude  # type: ignore[arg-type]


@compiled
def lowest_safe_altitude(flight: Flight, wanted_track: float, furthest: float) -> float:
    """From which a modest climb just clears the ground, on the present track and through the turn to the wanted one."""
    now, lowest = flight.now, flight.sensed.ground_altitude
    if flight.outside.rows:
        reach, present = min(_LOOK_AHEAD_S * max(now.speed, now.ground_speed), furthest), track(flight)
        slope = 0.5 * flight.plane.climb_slope * min(now.speed / max(now.ground_speed, 1e-3), 1.0)
        for share in (0.0, 0.5, 1.0):
            course = present + share * wrapped(wanted_track - present)
            north, east = math.cos(course), math.sin(course)
            for sample in range(1, _SAMPLES + 1):
                distance = reach * (sample / _SAMPLES) ** 1.5
                ground = ground_at(flight, now.north + distance * north, now.east + distance * east)
                lowest = max(lowest, ground - slope * distance)
    return lowest


@compiled
def slope_over_ground(flight: Flight, length: float) -> float:
    """The shallowest path to the aiming point that has a third of its height in hand over the ground under it."""
    memory, slope = flight.memory, 0.0
    north, east = math.cos(memory.line_course), math.sin(memory.line_course)
    for sample in range(_SAMPLES // 8, _SAMPLES + 1):
        distance = length * sample / _SAMPLES
        ground = ground_at(flight, memory.line_north - distance * north, memory.line_east - distance * east)
        slope = max(slope, 1.5 * (ground - memory.field_altitude) / distance)
    return slope
