"""Terrain avoidance: predicts the path ahead, climbs for the ground under it, and turns away if that is not enough."""

import math
from typing import NamedTuple

from hingeline.autopilot.maths import clip, compiled, limited, wrapped
from hingeline.autopilot.navigation import (
    STEEPEST_BANK,
    STEEPEST_CLIMB,
    crab_angle,
    ground_at,
    intercept_angle,
    off_line_at,
    terrain_clearance,
    turning_radius,
    turning_radius_at,
    wind_felt,
)
from hingeline.autopilot.pattern import downwind_course, final_course, landing_clearance
from hingeline.autopilot.records import Flight, FlightPhase, Task
from hingeline.autopilot.sensing import best_climb
from hingeline.common.arrays import Floats

SCAN_PERIOD_S = 1.0
_LEVEL_AHEAD_S, _CLIMB_AHEAD_S, _CLEAR_AHEAD_S = 60.0, 90.0, 300.0
_CIRCLE_SPACING_S = 12.0
_PLANNED_CLIMB, _ESCAPE_CLIMB = 0.5, 0.7  # shares of the best climb
_DETOURS = 12  # headings round the compass
_KINEMATIC_DEPTH = 5.0  # a kinematic aircraft comes down by holding an altitude just under level ground


class Path(NamedTuple):
    heading: float
    """NaN follows the guidance."""
    seconds: float
    circle: float
    """After those seconds, a whole turn: 1 to the right, -1 to the left, 0 for none."""


class Scan(NamedTuple):
    floor: float
    """The altitude from which the planned climb keeps its clearance."""
    shortfall: float
    """How much higher the aircraft must be to pass safely in the escape climb. Below 0 the path is clear."""


@compiled
def _clearance(flight: Flight, ground: float, lowest_ground: float) -> float:
    """In a hold or on a route it grows with the ground's rise, so that level ground can be flown as low as is asked."""
    memory = flight.memory
    if memory.task == Task.LAND:
        return landing_clearance(flight)
    rise = ground - (min(lowest_ground, memory.altitude) if math.isfinite(memory.altitude) else lowest_ground)
    if flight.plane.pointing_rate and rise < _KINEMATIC_DEPTH:
        return -math.inf
    return min(max(rise, 1.5 * flight.now.wheel_below), terrain_clearance(flight))


@compiled
def _route_course(flight: Flight, points: Floats, leg: int, north: float, east: float) -> tuple[float, int]:
    """The course that the route would ask for at that place, and the waypoint that it would be flying to."""
    memory, course = flight.memory, flight.memory.line_course
    if leg > memory.next_waypoint:
        course = math.atan2(points[leg, 1] - points[leg - 1, 1], points[leg, 0] - points[leg - 1, 0])
    north, east = north - points[leg, 0], east - points[leg, 1]
    along, right = (
        north * math.cos(course) + east * math.sin(course),
        east * math.cos(course) - north * math.sin(course),
    )
    is_passed = False
    if leg + 1 < memory.waypoints:
        following = math.atan2(points[leg + 1, 1] - points[leg, 1], points[leg + 1, 0] - points[leg, 0])
        is_passed = along > -1.1 * turning_radius(flight) * math.tan(min(abs(wrapped(following - course)), 1.75) / 2.0)
    return course + intercept_angle(flight, right), leg + is_passed


@compiled
def _landing_course(flight: Flight, is_final: bool, north: float, east: float) -> tuple[float, bool]:
    """The course that the landing would ask for at that place, and whether it would have turned in."""
    memory, (along, right) = flight.memory, off_line_at(flight, north, east)
    if is_final or (along < -memory.final_length and not memory.is_extending):
        return final_course(flight, along, right), True
    return downwind_course(flight, right), False


@compiled
def _scan(flight: Flight, points: Floats, path: Path, wanted_heading: float) -> Scan:
    """Flies a point along the path, with the wind and the time that it takes to roll, and reads the ground under it."""
    memory, now, phase, gains = flight.memory, flight.now, flight.memory.phase, flight.gains
    wind_north, wind_east = wind_felt(flight)
    north, east, leg, lowest_ground = now.north, now.east, memory.next_waypoint, memory.lowest_ground
    heading = math.atan2(flight.sensed.velocity_ned[1] - wind_east, flight.sensed.velocity_ned[0] - wind_north)
    most_rate, rolling_s = now.speed / turning_radius_at(flight, now.speed), STEEPEST_BANK / gains.fastest_roll
    turn_rate, is_final = most_rate * limited(now.bank / STEEPEST_BANK, 1.0), phase == FlightPhase.FINAL
    best = min(best_climb(flight, now.altitude + 200.0), STEEPEST_CLIMB * now.speed)
    time, floor, shortfall = 0.0, -math.inf, -math.inf
    while time < path.seconds + abs(path.circle) * (math.tau / most_rate + rolling_s):
        dt = clip(flight.outside.spacing / now.speed, 0.1 + 0.005 * time, 1.5)
        wanted = wanted_heading if math.isnan(path.heading) else path.heading
        is_guided = math.isnan(path.heading) and time <= path.seconds
        if is_guided and phase == FlightPhase.ROUTE:
            course, leg = _route_course(flight, points, leg, north, east)
            wanted = course - crab_angle(flight, course, now.speed)
        elif is_guided and (is_final or phase == FlightPhase.PATTERN):
            course, is_final = _landing_course(flight, is_final, north, east)
            wanted = course - crab_angle(flight, course, now.speed)
        asked = limited(min(gains.track, 0.5 / dt) * wrapped(wanted - heading), most_rate)
        asked = path.circle * most_rate if time > path.seconds else asked
        turn_rate += limited(asked - turn_rate, dt * most_rate / rolling_s)
        heading, time = heading + dt * turn_rate, time + dt
        cos, sin = math.cos(heading), math.sin(heading)
        north, east = north + dt * (now.speed * cos + wind_north), east + dt * (now.speed * sin + wind_east)

        ground = ground_at(flight, north, east)
        lowest_ground = min(lowest_ground, ground)
        clearance = _clearance(flight, ground, lowest_ground)
        if is_guided and is_final:
            to_go = math.hypot(north - memory.line_north, east - memory.line_east)
            clearance = min(clearance, 0.25 * memory.slope * to_go)
            if to_go < 0.15 * memory.final_length:
                break
        if time < _LEVEL_AHEAD_S:  # it does not descend into a valley that it would have to climb out of at once
            floor = max(floor, min(ground + clearance, now.altitude))
        if time < _CLIMB_AHEAD_S:  # the altitude loop lags by 4 / path
            floor = max(floor, ground + clearance - _PLANNED_CLIMB * best * max(time - 5.0 / gains.path, 0.0))
        # The path is known less well with time. Once it has turned away, it wants more room before it turns back.
        share = 0.6 if math.isnan(memory.detour_heading) or not math.isnan(path.heading) else 1.0
        width = share * min(0.15 * now.speed * time, 2.0 * terrain_clearance(flight))
        for side in (-width, width):
            ground = max(ground, ground_at(flight, north - side * sin, east + side * cos))
        climbed = _ESCAPE_CLIMB * best * max(time - 2.0 / gains.path, 0.0)
        climbed += min(now.climb, 0.0) * min(time, 2.0 / gains.path) * (not is_final)
        if ground > flight.sensed.ground_altitude + 1.0:  # no turn gets it away from the ground that it is over
            shortfall = max(shortfall, ground + share * max(clearance, 0.0) - climbed - now.altitude)
        if now.altitude + climbed > flight.outside.highest + terrain_clearance(flight) and time > _CLIMB_AHEAD_S:
            break
    return Scan(floor, shortfall)


@compiled
def _shortfall(flight: Flight, points: Floats, heading: float, wanted_heading: float, is_urgent: bool) -> float:
    """A way is open if it leaves room to circle up, to either side, or if it is clear for a long time.

    The circles start at set times of the clock, so that one that was open is tried again by the next scan.
    """
    soonest, least = -flight.sensed.time % _CIRCLE_SPACING_S, math.inf
    for seconds in (soonest + _CIRCLE_SPACING_S, soonest):
        for circle in (1.0, -1.0):
            if least > 0.0 and (is_urgent or seconds > soonest):
                least = min(least, _scan(flight, points, Path(heading, seconds, circle), wanted_heading).shortfall)
    if least > 0.0:
        least = min(least, _scan(flight, points, Path(heading, _CLEAR_AHEAD_S, 0.0), wanted_heading).shortfall)
    return least


@compiled
def _choose_detour(flight: Flight, points: Floats, wanted_heading: float) -> float:
    """The open heading that is nearest to the one being flown and to the wanted one, or else the least blocked."""
    memory, best, least = flight.memory, wanted_heading, math.inf
    flown = flight.now.heading if math.isnan(memory.detour_heading) else memory.detour_heading
    for index in range(_DETOURS):
        steps = round(flown * _DETOURS / math.tau) + (index + 1) // 2 * (1 if index % 2 else -1)
        heading = steps % _DETOURS * math.tau / _DETOURS
        turns = 0.8 * abs(wrapped(heading - flown)) + abs(wrapped(heading - wanted_heading))
        for is_urgent in (False, True):
            cost = turns + 10.0 * is_urgent
            if cost < least:
                shortfall = _shortfall(flight, points, heading, wanted_heading, is_urgent)
                cost += 20.0 + shortfall - 10.0 * is_urgent if shortfall > 0.0 else 0.0
                best, least = (heading, cost) if cost < least else (best, least)
    return best


@compiled
def _look_ahead(flight: Flight, points: Floats, may_turn: bool) -> None:
    memory, now, wish = flight.memory, flight.now, flight.wish
    steers = not math.isnan(wish.turn_rate)
    wanted_heading = now.heading + wish.turn_rate / flight.gains.track if steers else now.heading
    floor = _scan(flight, points, Path(math.nan, _CLIMB_AHEAD_S, 0.0), wanted_heading).floor
    shortfall = _shortfall(flight, points, math.nan, wanted_heading, False)
    detour = math.nan
    if shortfall > 0.0 and may_turn:
        floor = max(floor, now.altitude + shortfall + terrain_clearance(flight))
        detour = _choose_detour(flight, points, wanted_heading) if steers else math.nan
    memory.floor, memory.detour_heading = floor, detour


@compiled
def avoid_terrain(flight: Flight, points: Floats, may_turn: bool) -> None:
    """Overrules the climb and the turn that guidance has asked for, as far as the ground requires."""
    memory, now, wish, ground = flight.memory, flight.now, flight.wish, flight.sensed.ground_altitude
    if memory.altitude != memory.cleared_altitude:
        memory.cleared_altitude, memory.lowest_ground = memory.altitude, ground
    memory.lowest_ground = min(memory.lowest_ground, ground)
    highest = flight.outside.highest + terrain_clearance(flight)
    if not flight.outside.rows or now.altitude + 30.0 * min(now.climb, 0.0) > highest + terrain_clearance(flight):
        memory.floor, memory.detour_heading, memory.next_scan = -math.inf, math.nan, 0.0
    elif flight.sensed.time >= memory.next_scan:
        memory.next_scan = flight.sensed.time + SCAN_PERIOD_S
        _look_ahead(flight, points, may_turn)
    if not (math.isnan(memory.detour_heading) or math.isnan(wish.turn_rate)):
        wish.turn_rate = flight.gains.track * wrapped(memory.detour_heading - now.heading)
    if flight.plane.is_powered and not math.isnan(wish.climb):
        beneath = -math.inf if memory.task == Task.LAND else ground + _clearance(flight, ground, memory.lowest_ground)
        needed = min(flight.gains.path / 4.0 * (max(memory.floor, beneath) - now.altitude), STEEPEST_CLIMB * now.speed)
        if needed > wish.climb:
            wish.climb, wish.climb_change = needed, 0.0
