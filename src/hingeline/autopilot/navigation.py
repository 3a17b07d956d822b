"""From a heading, a line or an altitude to the turn and the climb that reach it."""

import math

from hingeline.autopilot.maths import clip, compiled, limited, wrapped
from hingeline.autopilot.records import Flight
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.contact import TerrainGrid, ground_on_terrain

STEEPEST_BANK = math.radians(25.0)
STEEPEST_CLIMB, STEEPEST_DESCENT = 0.17, 0.1
KINEMATIC_TURN_RATE = 0.2


@compiled
def wind_felt(flight: Flight) -> tuple[float, float]:
    """North and east, smoothed. None moves a kinematic aircraft."""
    return (0.0, 0.0) if flight.plane.pointing_rate else (flight.memory.wind_north, flight.memory.wind_east)


@compiled
def turning_radius_at(flight: Flight, speed: float) -> float:
    if flight.plane.pointing_rate:
        return speed / min(KINEMATIC_TURN_RATE, flight.plane.pointing_rate)
    return speed * speed / (STANDARD_GRAVITY * math.tan(STEEPEST_BANK))


@compiled
def downwind_radius(flight: Flight, speed: float) -> float:
    """Over the ground, on the downwind side of a turn at that true airspeed."""
    north, east = wind_felt(flight)
    return turning_radius_at(flight, speed + 0.7 * math.hypot(north, east))


@compiled
def turning_radius(flight: Flight) -> float:
    return downwind_radius(flight, flight.now.speed)


@compiled
def crab_angle(flight: Flight, course: float, speed: float) -> float:
    """How far to the left of that course the aircraft must head, at that true airspeed."""
    north, east = wind_felt(flight)
    return math.asin(limited((east * math.cos(course) - north * math.sin(course)) / max(speed, 1e-3), 0.95))


@compiled
def ground_at(flight: Flight, north: float, east: float) -> float:
    if not flight.outside.rows:
        return flight.sensed.ground_altitude
    outside = flight.outside
    grid = TerrainGrid(
        outside.rows, outside.columns, outside.north, outside.east, outside.spacing, outside.repeats, outside.water
    )
    return ground_on_terrain(north, east, grid, flight.heights).altitude  # type: ignore[arg-type]


@compiled
def terrain_clearance(flight: Flight) -> float:
    """The height that it keeps over hills."""
    return clip(3.0 * flight.plane.stall_speed, 20.0, 120.0)


@compiled
def bank_load(flight: Flight) -> float:
    """The load that holds the path in this bank. Past 45° it eases off, since pulling would only tighten a spiral."""
    upright = math.cos(flight.now.bank)
    return 1.0 / upright if upright > math.sqrt(0.5) else max(2.0 * upright, 0.0)


@compiled
def off_line(flight: Flight) -> tuple[float, float]:
    """How far the aircraft is along the line, and to the right of it."""
    return off_line_at(flight, flight.now.north, flight.now.east)


@compiled
def off_line_at(flight: Flight, north: float, east: float) -> tuple[float, float]:
    memory = flight.memory
    north, east = north - memory.line_north, east - memory.line_east
    cos, sin = math.cos(memory.line_course), math.sin(memory.line_course)
    return north * cos + east * sin, east * cos - north * sin


@compiled
def track(flight: Flight) -> float:
    return math.atan2(flight.sensed.velocity_ned[1], flight.sensed.velocity_ned[0])


@compiled
def intercept_angle(flight: Flight, to_the_right: float) -> float:
    """The course, from the line's own, that closes on it no faster than a turn can round out."""
    gentle = math.atan(abs(to_the_right) * flight.gains.track / (3.0 * max(flight.now.ground_speed, flight.now.speed)))
    rounded = math.acos(max(1.0 - abs(to_the_right) / (1.3 * turning_radius(flight)), 0.0))
    return -math.copysign(min(1.2 * gentle, rounded), to_the_right)


@compiled
def turn_to_track(flight: Flight, wanted: float) -> None:
    """By the triangle of velocities, so that it stays sound in a wind as strong as the aircraft is fast."""
    velocity, (wind_north, wind_east) = flight.sensed.velocity_ned, wind_felt(flight)
    north, east = velocity[0] - wind_north, velocity[1] - wind_east
    crab = crab_angle(flight, wanted, math.hypot(north, east))
    flight.wish.turn_rate = flight.gains.track * wrapped(wanted - crab - math.atan2(east, north))


@compiled
def turn_to_heading(flight: Flight, wanted: float) -> None:
    """The nose's swing in sideslip is left out: fed back to the bank, it would drive the Dutch roll."""
    swing = 0.0 if flight.plane.pointing_rate else flight.now.beta - flight.memory.sideslip
    flight.wish.turn_rate = flight.gains.track * wrapped(wanted - flight.now.heading - swing)


@compiled
def climb_to(flight: Flight, altitude: float, path_climb: float) -> None:
    """`path_climb` is how fast that altitude is itself rising."""
    speed = flight.now.speed
    climb = path_climb + flight.gains.path / 4.0 * (altitude - flight.now.altitude)
    flight.wish.climb = clip(climb, min(-STEEPEST_DESCENT * speed, 1.6 * path_climb), STEEPEST_CLIMB * speed)
