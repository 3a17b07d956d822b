"""Brings an aircraft from anywhere to the final approach, with the right height for the distance to go."""

import math

from hingeline.flight.autopilot.maths import clip, compiled, limited, wrapped
from hingeline.flight.autopilot.navigation import (
    climb_to,
    intercept_angle,
    off_line,
    track,
    turn_to_track,
    turning_radius,
)
from hingeline.flight.autopilot.records import Flight, FlightPhase
from hingeline.flight.autopilot.terrain import ground_at, lowest_safe_altitude, slope_over_ground
from hingeline.physics.air import STANDARD_GRAVITY

GLIDE_PATH = math.tan(math.radians(3.0))
_SCREEN_HEIGHT = 15.0
_DIVE_DRAG = 1.25**2  # far above its path, it flies at up to 1.25 times the approach speed


@compiled
def final_length(flight: Flight) -> float:
    """Each go-around makes it longer, for an aircraft that is slow to settle."""
    speed, stretch = flight.plane.approach_speed, 1.0 + 0.6 * min(flight.memory.go_arounds, 3)
    return stretch * speed * clip(2.2 * speed, 35.0, 85.0) * (1.0 if flight.plane.is_powered else 0.6)


@compiled
def pattern_height(flight: Flight) -> float:
    return final_length(flight) * flight.memory.slope


@compiled
def approach_speed(flight: Flight) -> float:
    """With something in hand for gusts."""
    speed = flight.plane.approach_speed
    return speed + min(flight.outside.gust_speed, 0.15 * speed)


@compiled
def pattern_speed(flight: Flight) -> float:
    return max(1.1 * approach_speed(flight), 1.45 * flight.plane.stall_speed)


@compiled
def _glider_slope(flight: Flight) -> float:
    """With part of the airbrake, so that it can go either way. With none, a little more speed does the same."""
    clean, braked = flight.plane.glide_slope, flight.plane.braked_slope
    return clip(0.6 * clean + 0.4 * braked, 1.15 * clean, 2.0 * clean)


@compiled
def plan_landing(flight: Flight) -> None:
    """Lays the line along the runway from the aiming point, and chooses the slope and the side of the pattern."""
    memory, plane = flight.memory, flight.plane
    north, east = math.cos(memory.runway_heading), math.sin(memory.runway_heading)
    memory.aim = min(min(0.4 * plane.approach_speed, _SCREEN_HEIGHT) / GLIDE_PATH, 0.2 * memory.runway_length)
    memory.line_course = memory.runway_heading
    memory.line_north = memory.runway_north + memory.aim * north
    memory.line_east = memory.runway_east + memory.aim * east
    memory.field_altitude = memory.runway_altitude
    if math.isnan(memory.runway_altitude):
        memory.field_altitude = ground_at(flight, memory.line_north, memory.line_east)
    if plane.is_powered:
        slope = max(GLIDE_PATH, slope_over_ground(flight, 1.5 * final_length(flight)))
        memory.slope = min(slope, 0.85 * plane.braked_slope, 0.14)
    else:
        headwind = -(memory.wind_north * north + memory.wind_east * east)
        memory.slope = _glider_slope(flight) / clip(1.0 - headwind / plane.approach_speed, 0.4, 1.2)
    memory.side = 1.0 if off_line(flight)[1] > 0.0 else -1.0


@compiled
def distance_to_go(flight: Flight) -> float:
    """To the aiming point, if it turned in now."""
    along, right = off_line(flight)
    turn, radius = abs(wrapped(track(flight) - flight.memory.line_course)), turning_radius(flight)
    outside_turn = max(abs(right) - 2.0 * radius, 0.0)
    straight = math.copysign(math.hypot(along, outside_turn), -along) if along < 0.0 else outside_turn - along
    return straight + radius * (turn - math.sin(turn))


@compiled
def spare_height(flight: Flight) -> float:
    """Above the path, with the height that its spare speed is worth."""
    memory, now = flight.memory, flight.now
    speed_height = (memory.equivalent**2 - approach_speed(flight) ** 2) / (2.0 * STANDARD_GRAVITY)
    return now.altitude - memory.field_altitude + speed_height - memory.slope * distance_to_go(flight)


@compiled
def can_get_down(flight: Flight) -> bool:
    steepest = min(flight.plane.braked_slope, 0.1)
    spare_slope = 0.5 * max(steepest - flight.memory.slope, 0.0)
    return spare_height(flight) < spare_slope * distance_to_go(flight) + 0.1 * pattern_height(flight)


@compiled
def is_lined_up(flight: Flight) -> bool:
    along, right = off_line(flight)
    turn = abs(wrapped(track(flight) - flight.memory.line_course))
    room = 4.0 * abs(right) + 3.0 * turn * turning_radius(flight)
    return -along > room and turn < 1.0 and can_get_down(flight)


@compiled
def lap_height(flight: Flight) -> float:
    """What a glider loses in the tightest circuit."""
    return 1.3 * math.tau * turning_radius(flight) * flight.memory.slope


@compiled
def _should_turn_in(flight: Flight) -> bool:
    along, length, memory = off_line(flight)[0], final_length(flight), flight.memory
    if flight.plane.is_powered:
        return along < -length and can_get_down(flight)
    # A glider turns in while it still can, even if that is abeam the runway.
    spare = spare_height(flight) - memory.slope * max(along + 0.4 * length, 0.0)
    # Far out, it comes back for another lap, but only if it will still have the height for one after diving back with
    # its airbrakes out. With less it would arrive too low to circle and too high to land.
    steepest = _DIVE_DRAG * flight.plane.braked_slope / _glider_slope(flight) * memory.slope
    left_on_return = spare - (steepest - memory.slope) * distance_to_go(flight)
    return spare < 0.0 or (along < -1.5 * length and left_on_return > 1.5 * lap_height(flight))


@compiled
def keep_clear(flight: Flight, wanted_track: float, furthest: float, clearance: float) -> None:
    """Climbs for rising ground, and circles up if it cannot be outclimbed."""
    wish, climb = flight.wish, flight.wish.climb
    lowest = lowest_safe_altitude(flight, wanted_track, furthest)
    climb_to(flight, lowest + clearance, 0.0)
    if wish.climb > climb:
        wish.climb_change = 0.0
    wish.climb = max(wish.climb, climb)
    if lowest > flight.now.altitude and flight.memory.phase == FlightPhase.PATTERN:
        wish.turn_rate = math.copysign(1.0, flight.now.bank)


@compiled
def fly_pattern(flight: Flight) -> None:
    """Downwind, a turn's width from the runway, for as long as it takes to lose the height."""
    memory, plane, levers, wish = flight.memory, flight.plane, flight.levers, flight.wish
    along, right = off_line(flight)
    closing = limited(intercept_angle(flight, right - memory.side * 2.4 * turning_radius(flight)), 1.2)
    wanted = memory.line_course + math.pi - closing
    turn_to_track(flight, wanted)
    height = pattern_height(flight)
    if plane.is_powered:
        wish.airspeed = pattern_speed(flight)
        if along > 2.0 * final_length(flight) + memory.runway_length:
            wish.airspeed = max(wish.airspeed, plane.cruise_speed)
        above = max(
            height, min(0.7 * memory.slope * math.hypot(along, right), flight.now.altitude - memory.field_altitude)
        )
        climb_to(flight, memory.field_altitude + (above if along > 0.0 else height), 0.0)
        keep_clear(flight, wanted, math.inf, 0.7 * final_length(flight) * GLIDE_PATH)
        if not can_get_down(flight) and wish.climb < 0.0:
            memory.cleaning_up, levers.gear = False, 1.0
    else:
        wish.airspeed = approach_speed(flight)
        is_high = spare_height(flight) - memory.slope * (along + final_length(flight)) > 0.0
        wish.climb = -flight.now.speed * (plane.braked_slope if is_high else plane.glide_slope)
    if _should_turn_in(flight):
        memory.phase = FlightPhase.FINAL
        plan_landing(flight)
