"""Flies the legs between waypoints."""

import math

from hingeline.autopilot.maths import compiled, wrapped
from hingeline.autopilot.navigation import (
    climb_to,
    intercept_angle,
    off_line,
    track,
    turn_to_track,
    turning_radius,
)
from hingeline.autopilot.records import Flight, FlightPhase
from hingeline.autopilot.speeds import TRUE, convert_held_speed
from hingeline.common.arrays import Floats

_SHARPEST_CUT = math.radians(100.0)


@compiled
def start_leg(flight: Flight, points: Floats, north: float, east: float) -> None:
    """The line ends at the next waypoint. A leg of no length keeps the course."""
    memory = flight.memory
    point = points[memory.next_waypoint]
    memory.line_north, memory.line_east, memory.altitude = point[0], point[1], point[2]
    if point[0] != north or point[1] != east:
        memory.line_course = math.atan2(point[1] - east, point[0] - north)
    if not math.isnan(point[3]):
        memory.speed_kind, memory.speeds[TRUE] = TRUE, point[3]
        convert_held_speed(flight)


@compiled
def _lead(flight: Flight, points: Floats) -> float:
    """How far before the waypoint the turn must start, to end on the next leg."""
    memory = flight.memory
    if memory.next_waypoint + 1 >= memory.waypoints:
        return 0.0
    following = points[memory.next_waypoint + 1]
    north, east = following[0] - memory.line_north, following[1] - memory.line_east
    turn = min(abs(wrapped(math.atan2(east, north) - memory.line_course)), _SHARPEST_CUT)
    rolling_in = flight.now.ground_speed / flight.gains.bank * min(2.0 * turn, 1.0)
    return min(1.1 * turning_radius(flight) * math.tan(turn / 2.0) + rolling_in, math.hypot(north, east))


@compiled
def follow_route(flight: Flight, points: Floats) -> None:
    """A waypoint is passed when the aircraft comes abeam of it, however wide: so none can be circled for ever."""
    memory = flight.memory
    along, right = off_line(flight)
    is_inbound = math.cos(track(flight) - memory.line_course) > 0.0
    if along >= (-_lead(flight, points) if is_inbound else 0.0):
        memory.next_waypoint += 1
        if memory.next_waypoint == memory.waypoints:
            memory.phase, memory.heading = FlightPhase.HOLD, flight.now.heading % math.tau
            flight.wish.turn_rate = 0.0
        else:
            start_leg(flight, points, memory.line_north, memory.line_east)
            right = off_line(flight)[1]
    if memory.phase == FlightPhase.ROUTE:
        turn_to_track(flight, memory.line_course + intercept_angle(flight, right))
    climb_to(flight, memory.altitude, 0.0)
