"""Guidance: from a heading, an altitude, a speed or a route to the turn rate, climb and airspeed that fly it."""

import math
from typing import NamedTuple

from hingeline.autopilot.state import INDICATED, MACH, TRUE, FlightPhase, UpdateContext, saturate, wrap_angle
from hingeline.physics.air_data import calibrated_airspeed, mach_from_calibrated
from hingeline.physics.atmosphere import STANDARD_GRAVITY, Atmosphere, atmosphere
from hingeline.physics.contact import TerrainGrid, ground_on_terrain
from hingeline.physics.maths import clip
from hingeline.physics.vectors import compass_heading

MAX_BANK = math.radians(25.0)
MAX_CLIMB_SLOPE, _MAX_DESCENT_SLOPE = 0.17, 0.1
CLIMB_SPEED = 1.4  # in stall speeds
KINEMATIC_TURN_RATE = 0.2
_MAX_FLY_BY_TURN = math.radians(100.0)  # a sharper corner is anticipated no more than this one


class RoutePoint(NamedTuple):
    north: float
    east: float
    altitude: float
    airspeed: float
    """True. NaN keeps the speed of the leg before."""


def speed_in_each_form(form: int, speed: float, air: Atmosphere) -> tuple[float, float, float]:
    """In the order of `SPEEDS`. Also runs on arrays of speeds of one form."""
    if form == INDICATED:
        mach = mach_from_calibrated(speed, air.pressure)
        return mach * air.sound_speed, speed, mach
    if form == MACH:
        return speed * air.sound_speed, calibrated_airspeed(speed, air.pressure), speed
    return speed, calibrated_airspeed(speed / air.sound_speed, air.pressure), speed / air.sound_speed


def convert_held_speed(ctx: UpdateContext) -> None:
    """Brings the two forms that are not held up to date with the altitude."""
    _hold_speed(ctx, ctx.state.speed_form, ctx.state.target_speeds[ctx.state.speed_form])


def _hold_speed(ctx: UpdateContext, form: int, speed: float) -> None:
    state, air = ctx.state, atmosphere(ctx.nav.altitude, ctx.environment.temperature_offset)
    state.speed_form, (true, indicated, mach) = form, speed_in_each_form(form, speed, air)
    state.target_speeds[TRUE] = state.published_speeds[TRUE] = true
    state.target_speeds[INDICATED] = state.published_speeds[INDICATED] = indicated
    state.target_speeds[MACH] = state.published_speeds[MACH] = mach


def wind_estimate(ctx: UpdateContext) -> tuple[float, float]:
    """The filtered wind, north and east. It is zero for a kinematic aircraft, which no wind moves."""
    return (0.0, 0.0) if ctx.aircraft.kinematic_rate else (ctx.state.filtered_wind_north, ctx.state.filtered_wind_east)


def still_air_turn_radius(ctx: UpdateContext, speed: float) -> float:
    """At the bank limit: V² / (g tan bank)."""
    if ctx.aircraft.kinematic_rate:
        return speed / min(KINEMATIC_TURN_RATE, ctx.aircraft.kinematic_rate)
    return speed * speed / (STANDARD_GRAVITY * math.tan(MAX_BANK))


def ground_turn_radius(ctx: UpdateContext, speed: float) -> float:
    """Over the ground, toward the downwind side of a turn at that true airspeed."""
    north, east = wind_estimate(ctx)
    return still_air_turn_radius(ctx, speed + 0.7 * math.hypot(north, east))


def turn_radius(ctx: UpdateContext) -> float:
    return ground_turn_radius(ctx, ctx.nav.tas)


def crab_angle(ctx: UpdateContext, course: float, speed: float) -> float:
    """How far to the left of that course the aircraft must head, at that true airspeed."""
    north, east = wind_estimate(ctx)
    return math.asin(saturate((east * math.cos(course) - north * math.sin(course)) / max(speed, 1e-3), 0.95))


def ground_altitude_at(ctx: UpdateContext, north: float, east: float) -> float:
    """The terrain's altitude there. With no height field, the ground is taken as level."""
    if not ctx.has_terrain:
        return ctx.sensors.ground_altitude
    environment = ctx.environment
    grid = TerrainGrid(
        environment.rows,
        environment.columns,
        environment.north,
        environment.east,
        environment.spacing,
        environment.repeats,
        environment.water,
    )
    return ground_on_terrain(north, east, grid, ctx.heights).altitude  # type: ignore[arg-type]


def terrain_clearance(ctx: UpdateContext) -> float:
    """The height to keep above hills."""
    return clip(3.0 * ctx.aircraft.stall_speed, 20.0, 120.0)


def along_and_across(north: float, east: float, course: float) -> tuple[float, float]:
    """An offset's components along that course, and to the right of it."""
    cos, sin = math.cos(course), math.sin(course)
    return north * cos + east * sin, east * cos - north * sin


def track_offsets_at(ctx: UpdateContext, north: float, east: float) -> tuple[float, float]:
    state = ctx.state
    return along_and_across(north - state.line_north, east - state.line_east, state.line_course)


def track_offsets(ctx: UpdateContext) -> tuple[float, float]:
    """The along-track and cross-track (to the right) distances from the point that defines the tracked line."""
    return track_offsets_at(ctx, ctx.nav.north, ctx.nav.east)


def intercept_angle(ctx: UpdateContext, to_the_right: float) -> float:
    """Vector-field path following: the course, relative to the line's, that closes on it without overshooting."""
    gentle = math.atan(abs(to_the_right) * ctx.gains.track / (3.0 * max(ctx.nav.ground_speed, ctx.nav.tas)))
    rounded = math.acos(max(1.0 - abs(to_the_right) / (1.3 * turn_radius(ctx)), 0.0))
    return -math.copysign(min(1.2 * gentle, rounded), to_the_right)


def turn_to_track(ctx: UpdateContext, wanted: float) -> None:
    """Turns to the heading that the wind triangle gives, which holds even in a wind as fast as the aircraft."""
    wind_north, wind_east = wind_estimate(ctx)
    north, east = ctx.nav.velocity_north - wind_north, ctx.nav.velocity_east - wind_east
    crab = crab_angle(ctx, wanted, math.hypot(north, east))
    ctx.guidance.turn_rate = ctx.gains.track * wrap_angle(wanted - crab - math.atan2(east, north))


def turn_to_heading(ctx: UpdateContext, wanted: float) -> None:
    """The washed-out sideslip is taken out of the heading: fed back to the bank, it would drive the Dutch roll."""
    swing = 0.0 if ctx.aircraft.kinematic_rate else ctx.nav.beta - ctx.state.filtered_beta
    ctx.guidance.turn_rate = ctx.gains.track * wrap_angle(wanted - ctx.nav.heading - swing)


def climb_to(ctx: UpdateContext, altitude: float, path_climb: float) -> None:
    """Proportional altitude hold. `path_climb`, the rate at which that altitude itself rises, is fed forward."""
    speed = ctx.nav.tas
    climb = path_climb + ctx.gains.path / 4.0 * (altitude - ctx.nav.altitude)
    ctx.guidance.climb = clip(climb, min(-_MAX_DESCENT_SLOPE * speed, 1.6 * path_climb), MAX_CLIMB_SLOPE * speed)


def route_point(ctx: UpdateContext, number: int) -> RoutePoint:
    routes, row, first = ctx.routes, ctx.aircraft_index, 4 * number
    return RoutePoint(routes[row, first], routes[row, first + 1], routes[row, first + 2], routes[row, first + 3])


def start_leg(ctx: UpdateContext, north: float, east: float) -> None:
    """The line ends at the next waypoint. A leg of no length keeps the course."""
    state = ctx.state
    point = route_point(ctx, state.next_waypoint)
    state.line_north, state.line_east, state.target_altitude = point.north, point.east, point.altitude
    if point.north != north or point.east != east:
        state.line_course = math.atan2(point.east - east, point.north - north)
    if not math.isnan(point.airspeed):
        _hold_speed(ctx, TRUE, point.airspeed)


def turn_anticipation(ctx: UpdateContext, course_change: float) -> float:
    """How far before a fly-by waypoint its turn starts, R tan(change / 2), with a tenth to spare."""
    return 1.1 * turn_radius(ctx) * math.tan(min(abs(wrap_angle(course_change)), _MAX_FLY_BY_TURN) / 2.0)


def _turn_lead(ctx: UpdateContext) -> float:
    """How far before the waypoint to start rolling, so that the turn ends on the next leg."""
    state = ctx.state
    if state.next_waypoint + 1 >= state.waypoint_count:
        return 0.0
    following = route_point(ctx, state.next_waypoint + 1)
    north, east = following.north - state.line_north, following.east - state.line_east
    turn = wrap_angle(math.atan2(east, north) - state.line_course)
    rolling_in = ctx.nav.ground_speed / ctx.gains.bank * min(2.0 * abs(turn), 1.0)
    return min(turn_anticipation(ctx, turn) + rolling_in, math.hypot(north, east))


def follow_route(ctx: UpdateContext) -> None:
    """A waypoint is passed when the aircraft comes abeam of it, however wide: so none can be circled for ever."""
    state = ctx.state
    along, right = track_offsets(ctx)
    is_inbound = math.cos(ctx.nav.track - state.line_course) > 0.0
    if along >= (-_turn_lead(ctx) if is_inbound else 0.0):
        state.next_waypoint += 1
        if state.next_waypoint == state.waypoint_count:
            state.phase, state.target_heading = FlightPhase.HOLD, compass_heading(ctx.nav.heading, 0.0)
            ctx.guidance.turn_rate = 0.0
        else:
            start_leg(ctx, state.line_north, state.line_east)
            right = track_offsets(ctx)[1]
    if state.phase == FlightPhase.ROUTE:
        turn_to_track(ctx, state.line_course + intercept_angle(ctx, right))
    climb_to(ctx, state.target_altitude, 0.0)
