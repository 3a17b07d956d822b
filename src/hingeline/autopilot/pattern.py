"""Brings an aircraft from anywhere to the final approach, with the right height for the distance to go."""

import math

from hingeline.autopilot.maths import clip, compiled, limited, wrapped
from hingeline.autopilot.navigation import (
    climb_to,
    downwind_radius,
    ground_at,
    intercept_angle,
    off_line,
    terrain_clearance,
    track,
    turn_to_track,
    turning_radius,
)
from hingeline.autopilot.records import Flight, FlightPhase
from hingeline.physics.atmosphere import STANDARD_GRAVITY

GLIDE_PATH = math.tan(math.radians(3.0))
PATTERN_SPEED = 1.45  # in stall speeds
_SCREEN_HEIGHT = 15.0
_MOST_SINK = 7.5  # m/s, on a final that is steepened only for the ground under the pattern
_DOWNWIND_OFFSET = 2.4  # in turning radii
_SHORTEST_FINAL = 0.55  # of the usual length
_SAMPLES = 48
_DIVE_DRAG = 1.25**2  # far above its path, it flies at up to 1.25 times the approach speed


@compiled
def _usual_final_length(flight: Flight) -> float:
    speed = flight.plane.approach_speed * math.sqrt(flight.sensed.mass_scale)
    return speed * clip(2.2 * speed, 35.0, 85.0) * (1.0 if flight.plane.is_powered else 0.6)


@compiled
def landing_clearance(flight: Flight) -> float:
    """Over the ground in the pattern: on level ground, less than the pattern's own height."""
    return min(terrain_clearance(flight), 0.7 * GLIDE_PATH * flight.memory.final_length)


@compiled
def pattern_height(flight: Flight) -> float:
    return flight.memory.final_length * flight.memory.slope


@compiled
def approach_speed(flight: Flight) -> float:
    """With something in hand for gusts."""
    speed = flight.plane.approach_speed
    return speed + min(flight.outside.gust_speed, 0.15 * speed)


@compiled
def pattern_speed(flight: Flight) -> float:
    return max(1.1 * approach_speed(flight), PATTERN_SPEED * flight.plane.stall_speed)


@compiled
def _glider_slope(flight: Flight) -> float:
    """With part of the airbrake, so that it can go either way. With none, a little more speed does the same."""
    clean, braked = flight.plane.glide_slope, flight.plane.braked_slope
    return clip(0.6 * clean + 0.4 * braked, 1.15 * clean, 2.0 * clean)


@compiled
def _slope_over_final(flight: Flight, length: float) -> float:
    """The glide path, or the shallowest that has a third of its height in hand over the ground under it."""
    memory, slope = flight.memory, GLIDE_PATH
    for sample in range(_SAMPLES // 8, _SAMPLES + 1):
        distance = length * sample / _SAMPLES
        slope = max(slope, 1.5 * (_ground_by_line(flight, -distance, 0.0) - memory.field_altitude) / distance)
    return _flyable(flight, slope)


@compiled
def _flyable(flight: Flight, slope: float) -> float:
    return min(slope, 0.85 * flight.plane.braked_slope, 0.14)


@compiled
def _ground_by_line(flight: Flight, along: float, right: float) -> float:
    memory = flight.memory
    cos, sin = math.cos(memory.line_course), math.sin(memory.line_course)
    return ground_at(
        flight, memory.line_north + along * cos - right * sin, memory.line_east + along * sin + right * cos
    )


@compiled
def _ground_under_pattern(flight: Flight, side: float, length: float) -> tuple[float, float]:
    """The slope to the aiming point that clears the downwind leg and the base turn, and the turn's lowest altitude."""
    radius = downwind_radius(flight, pattern_speed(flight) / flight.now.equivalent_over_true)
    half_width, slope, altitude = 0.5 * _DOWNWIND_OFFSET * radius, 0.0, -math.inf
    for sample in range(_SAMPLES + 1):
        share = sample / _SAMPLES
        along, right = -length - half_width * math.sin(math.pi * share), half_width * (1.0 - math.cos(math.pi * share))
        base = _ground_by_line(flight, along, side * right) + landing_clearance(flight)
        downwind = _ground_by_line(flight, (share - 1.0) * length, side * 2.0 * half_width) + landing_clearance(flight)
        altitude, turn = max(altitude, base), math.pi * radius
        slope = max(slope, (base - flight.memory.field_altitude) / (length + share * turn))
        slope = max(slope, (downwind - flight.memory.field_altitude) / ((1.0 + share) * length + turn))
    return slope, altitude


@compiled
def _steepest_descent(flight: Flight) -> float:
    return min(flight.plane.braked_slope, 0.1)


@compiled
def plan_pattern(flight: Flight) -> None:
    """The longest final, on the nearer side, from whose base turn it can get down. Failing that, the best there is.

    Each go-around makes the final longer, for an aircraft that is slow to settle.
    """
    memory, usual, tries = flight.memory, _usual_final_length(flight), min(flight.memory.go_arounds, 3)
    longest, shortest = (1.0 + 0.6 * tries) * usual, (_SHORTEST_FINAL + 0.15 * tries) * usual
    nearer, steepest = 1.0 if off_line(flight)[1] > 0.0 else -1.0, _steepest_descent(flight)
    highest_slope = _flyable(flight, _MOST_SINK / flight.plane.approach_speed)
    least, chosen = math.inf, (longest, nearer, 0.0, 0.0)
    for index in range(8):
        length, side = longest + (shortest - longest) * (index // 2) / 3.0, -nearer if index % 2 else nearer
        memory.final_length = length
        over_pattern, altitude = _ground_under_pattern(flight, side, length)
        # What the pattern needs beyond the final's slope is lost in a steeper descent on the way to it.
        over_final = _slope_over_final(flight, length)
        slope = max(over_final, min(over_pattern, 2.0 * over_pattern - steepest))
        if slope < 0.95 * least:
            least, chosen = slope, (length, side, max(over_final, min(slope, highest_slope)), altitude)
    memory.final_length, memory.side, memory.slope, memory.base_altitude = chosen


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
    memory.final_length = _usual_final_length(flight)
    if plane.is_powered:
        memory.slope = _slope_over_final(flight, 1.5 * memory.final_length)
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
    speed_height /= now.equivalent_over_true**2
    return now.altitude - memory.field_altitude + speed_height - memory.slope * distance_to_go(flight)


@compiled
def can_get_down(flight: Flight) -> bool:
    spare_slope = 0.5 * max(_steepest_descent(flight) - flight.memory.slope, 0.0)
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
    along, length, memory = off_line(flight)[0], flight.memory.final_length, flight.memory
    if flight.plane.is_powered:
        is_lowest = flight.now.altitude < memory.base_altitude + 0.1 * pattern_height(flight)
        return along < -length and (can_get_down(flight) or (is_lowest and not memory.is_extending))
    # A glider turns in while it still can, even if that is abeam the runway.
    spare = spare_height(flight) - memory.slope * max(along + 0.4 * length, 0.0)
    # Far out, it comes back for another lap, but only if it will still have the height for one after diving back with
    # its airbrakes out. With less it would arrive too low to circle and too high to land.
    steepest = _DIVE_DRAG * flight.plane.braked_slope / _glider_slope(flight) * memory.slope
    left_on_return = spare - (steepest - memory.slope) * distance_to_go(flight)
    return spare < 0.0 or (along < -1.5 * length and left_on_return > 1.5 * lap_height(flight))


@compiled
def downwind_course(flight: Flight, right: float) -> float:
    offset = flight.memory.side * _DOWNWIND_OFFSET * turning_radius(flight)
    return flight.memory.line_course + math.pi - limited(intercept_angle(flight, right - offset), 1.2)


@compiled
def final_course(flight: Flight, along: float, right: float) -> float:
    closing = intercept_angle(flight, right)
    if abs(right) > 3.0 * turning_radius(flight):  # from far off, straight to where the final starts
        closing = limited(closing, math.atan2(abs(right), max(-along - flight.memory.final_length, 0.0)))
    return flight.memory.line_course + closing


@compiled
def _may_extend(flight: Flight, along: float) -> bool:
    """Whether it could still get down over the ground from a turn further out."""
    length = turning_radius(flight) - along
    slope = max(_ground_under_pattern(flight, flight.memory.side, length)[0], _slope_over_final(flight, length))
    return slope <= max(flight.memory.slope, 0.5 * (flight.memory.slope + _steepest_descent(flight)))


@compiled
def fly_pattern(flight: Flight) -> None:
    """Downwind, a turn's width from the runway, until the height is lost. Short of high ground, it circles for that."""
    memory, plane, levers, wish = flight.memory, flight.plane, flight.levers, flight.wish
    along, right = off_line(flight)
    is_past = plane.is_powered and along < -flight.memory.final_length
    memory.is_extending = is_past and (not flight.outside.rows or _may_extend(flight, along))
    is_circling = is_past and not memory.is_extending
    turn_to_track(flight, final_course(flight, along, right) if is_circling else downwind_course(flight, right))
    height = pattern_height(flight)
    if plane.is_powered:
        wish.airspeed = pattern_speed(flight)
        if along > 2.0 * flight.memory.final_length + memory.runway_length:
            wish.airspeed = max(wish.airspeed, plane.cruise_speed)
        above = max(
            height, min(0.7 * memory.slope * math.hypot(along, right), flight.now.altitude - memory.field_altitude)
        )
        climb_to(flight, memory.field_altitude + (above if along > 0.0 else height), 0.0)
        if not can_get_down(flight) and wish.climb < 0.0:
            memory.cleaning_up, levers.gear = False, 1.0
    else:
        wish.airspeed = approach_speed(flight)
        is_high = spare_height(flight) - memory.slope * (along + flight.memory.final_length) > 0.0
        wish.climb = -flight.now.speed * (plane.braked_slope if is_high else plane.glide_slope)
    if _should_turn_in(flight):
        memory.phase = FlightPhase.FINAL
        if not plane.is_powered:
            plan_landing(flight)
