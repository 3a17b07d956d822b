"""Landing guidance: the traffic pattern, the final approach, and the flare or the decision to go around.

Distances are from the aiming point, along the runway (negative on the approach) and to the right of it.
"""

import math

from hingeline.autopilot.guidance import (
    climb_to,
    ground_altitude_at,
    ground_turn_radius,
    intercept_angle,
    terrain_clearance,
    track_offsets,
    turn_radius,
    turn_to_track,
)
from hingeline.autopilot.state import FlightPhase, UpdateContext, saturate, wrap_angle
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import clip, rate_limit

GLIDE_PATH = math.tan(math.radians(3.0))
PATTERN_SPEED = 1.45  # in stall speeds
FLAP_RATE = 0.15  # of their travel, each second
_SCREEN_HEIGHT = 15.0  # over the threshold
_MAX_SINK = 7.5  # m/s, on a final that is steepened only for the ground under the pattern
_DOWNWIND_OFFSET = 2.4  # in turn radii
_SHORTEST_FINAL = 0.55  # of the usual length
_SAMPLES = 48  # of the terrain, along each leg
_DIVE_DRAG = 1.25**2  # far above its path, it flies at up to 1.25 times the approach speed
_BRAKING = 0.3 * STANDARD_GRAVITY


def _usual_final_length(ctx: UpdateContext) -> float:
    speed = ctx.aircraft.approach_speed * math.sqrt(ctx.sensors.mass_ratio)
    return speed * clip(2.2 * speed, 35.0, 85.0) * (1.0 if ctx.aircraft.is_powered else 0.6)


def landing_clearance(ctx: UpdateContext) -> float:
    """The height to keep above the ground in the pattern. It is less than the pattern's own height."""
    return min(terrain_clearance(ctx), 0.7 * GLIDE_PATH * ctx.state.final_length)


def pattern_height(ctx: UpdateContext) -> float:
    return ctx.state.final_length * ctx.state.approach_slope


def approach_speed(ctx: UpdateContext) -> float:
    """With an additive for gusts."""
    speed = ctx.aircraft.approach_speed
    return speed + min(ctx.environment.gust_speed, 0.15 * speed)


def _pattern_speed(ctx: UpdateContext) -> float:
    return max(1.1 * approach_speed(ctx), PATTERN_SPEED * ctx.aircraft.stall_speed)


def _glider_slope(ctx: UpdateContext) -> float:
    """A glide with part airbrake, so that it can be corrected both ways. With no airbrake, extra speed steepens it."""
    clean, braked = ctx.aircraft.glide_slope, ctx.aircraft.braked_slope
    return clip(0.6 * clean + 0.4 * braked, 1.15 * clean, 2.0 * clean)


def _slope_over_final(ctx: UpdateContext, length: float) -> float:
    """The 3° glide path, or the shallowest one that is 1.5 times as high as the ground under it."""
    state, slope = ctx.state, GLIDE_PATH
    for sample in range(_SAMPLES - _SAMPLES // 8 + 1):  # all but the last eighth
        distance = length * (_SAMPLES - sample) / _SAMPLES
        slope = max(slope, 1.5 * (_ground_near_runway(ctx, -distance, 0.0) - state.field_altitude) / distance)
    return _flyable_slope(ctx, slope)


def _flyable_slope(ctx: UpdateContext, slope: float) -> float:
    """That slope, limited to what the aircraft can descend at without gaining speed."""
    return min(slope, 0.85 * ctx.aircraft.braked_slope, 0.14)


def _ground_near_runway(ctx: UpdateContext, along: float, right: float) -> float:
    state = ctx.state
    cos, sin = math.cos(state.line_course), math.sin(state.line_course)
    return ground_altitude_at(
        ctx, state.line_north + along * cos - right * sin, state.line_east + along * sin + right * cos
    )


def _ground_under_pattern(ctx: UpdateContext, side: float, length: float) -> tuple[float, float]:
    """The slope to the aiming point that clears the downwind leg and the base turn, and the turn's lowest altitude."""
    radius = ground_turn_radius(ctx, _pattern_speed(ctx) / ctx.nav.eas_over_tas)
    half_width, slope, altitude = 0.5 * _DOWNWIND_OFFSET * radius, 0.0, -math.inf
    for sample in range(_SAMPLES + 1):
        share = sample / _SAMPLES
        along, right = -length - half_width * math.sin(math.pi * share), half_width * (1.0 - math.cos(math.pi * share))
        base = _ground_near_runway(ctx, along, side * right) + landing_clearance(ctx)
        downwind = _ground_near_runway(ctx, (share - 1.0) * length, side * 2.0 * half_width) + landing_clearance(ctx)
        altitude, turn = max(altitude, base), math.pi * radius
        slope = max(slope, (base - ctx.state.field_altitude) / (length + share * turn))
        slope = max(slope, (downwind - ctx.state.field_altitude) / ((1.0 + share) * length + turn))
    return slope, altitude


def _steepest_descent(ctx: UpdateContext) -> float:
    return min(ctx.aircraft.braked_slope, 0.1)


def plan_pattern(ctx: UpdateContext) -> None:
    """Chooses the final's length and slope and the pattern's side, so that the descent clears the terrain.

    It prefers a long final and the nearer side. Each go-around lengthens the final, for an aircraft slow to settle.
    """
    state, usual, tries = ctx.state, _usual_final_length(ctx), min(ctx.state.go_arounds, 3)
    longest, shortest = (1.0 + 0.6 * tries) * usual, (_SHORTEST_FINAL + 0.15 * tries) * usual
    nearer, steepest = 1.0 if track_offsets(ctx)[1] > 0.0 else -1.0, _steepest_descent(ctx)
    highest_slope = _flyable_slope(ctx, _MAX_SINK / ctx.aircraft.approach_speed)
    least, chosen_length = math.inf, longest
    state.pattern_side, state.approach_slope, state.base_altitude = nearer, 0.0, 0.0
    for index in range(8):
        length, side = longest + (shortest - longest) * (index // 2) / 3.0, -nearer if index % 2 == 1 else nearer
        state.final_length = length
        over_pattern, altitude = _ground_under_pattern(ctx, side, length)
        # What the pattern needs beyond the final's slope is lost in a steeper descent on the way to it.
        over_final = _slope_over_final(ctx, length)
        slope = max(over_final, min(over_pattern, 2.0 * over_pattern - steepest))
        if slope < 0.95 * least:
            least, chosen_length, state.pattern_side, state.base_altitude = slope, length, side, altitude
            state.approach_slope = max(over_final, min(slope, highest_slope))
    state.final_length = chosen_length


def plan_landing(ctx: UpdateContext) -> None:
    """Sets the tracked line to the centreline from the aiming point, and makes a first choice of slope and side."""
    state, aircraft = ctx.state, ctx.aircraft
    north, east = math.cos(state.runway_heading), math.sin(state.runway_heading)
    state.aim_distance = min(min(0.4 * aircraft.approach_speed, _SCREEN_HEIGHT) / GLIDE_PATH, 0.2 * state.runway_length)
    state.line_course = state.runway_heading
    state.line_north = state.runway_north + state.aim_distance * north
    state.line_east = state.runway_east + state.aim_distance * east
    state.field_altitude = state.runway_altitude
    if math.isnan(state.runway_altitude):
        state.field_altitude = ground_altitude_at(ctx, state.line_north, state.line_east)
    state.final_length = _usual_final_length(ctx)
    if aircraft.is_powered:
        state.approach_slope = _slope_over_final(ctx, 1.5 * state.final_length)
    else:
        headwind = -(state.filtered_wind_north * north + state.filtered_wind_east * east)
        state.approach_slope = _glider_slope(ctx) / clip(1.0 - headwind / aircraft.approach_speed, 0.4, 1.2)
    state.pattern_side = 1.0 if track_offsets(ctx)[1] > 0.0 else -1.0


def distance_to_go(ctx: UpdateContext) -> float:
    """To the aiming point, if it turned in now."""
    along, right = track_offsets(ctx)
    turn, radius = abs(wrap_angle(ctx.nav.track - ctx.state.line_course)), turn_radius(ctx)
    outside_turn = max(abs(right) - 2.0 * radius, 0.0)
    straight = math.copysign(math.hypot(along, outside_turn), -along) if along < 0.0 else outside_turn - along
    return straight + radius * (turn - math.sin(turn))


def _spare_height(ctx: UpdateContext) -> float:
    """Energy height above the glide path: the height, and what the speed above the approach speed is worth."""
    state, nav = ctx.state, ctx.nav
    speed_height = (state.filtered_eas**2 - approach_speed(ctx) ** 2) / (2.0 * STANDARD_GRAVITY)
    speed_height /= nav.eas_over_tas**2
    return nav.altitude - state.field_altitude + speed_height - state.approach_slope * distance_to_go(ctx)


def _can_descend_in_time(ctx: UpdateContext) -> bool:
    spare_slope = 0.5 * max(_steepest_descent(ctx) - ctx.state.approach_slope, 0.0)
    return _spare_height(ctx) < spare_slope * distance_to_go(ctx) + 0.1 * pattern_height(ctx)


def is_lined_up(ctx: UpdateContext) -> bool:
    """Whether there is room for a straight-in approach."""
    along, right = track_offsets(ctx)
    turn = abs(wrap_angle(ctx.nav.track - ctx.state.line_course))
    room = 4.0 * abs(right) + 3.0 * turn * turn_radius(ctx)
    return -along > room and turn < 1.0 and _can_descend_in_time(ctx)


def _lap_height(ctx: UpdateContext) -> float:
    """What a glider loses in the tightest circuit."""
    return 1.3 * math.tau * turn_radius(ctx) * ctx.state.approach_slope


def _should_turn_in(ctx: UpdateContext) -> bool:
    along, length, state = track_offsets(ctx)[0], ctx.state.final_length, ctx.state
    if ctx.aircraft.is_powered:
        is_lowest = ctx.nav.altitude < state.base_altitude + 0.1 * pattern_height(ctx)
        return along < -length and (_can_descend_in_time(ctx) or (is_lowest and not state.is_extending_downwind))
    # A glider turns in while it still can, even if that is abeam the runway.
    spare = _spare_height(ctx) - state.approach_slope * max(along + 0.4 * length, 0.0)
    # Far out, it comes back for another lap, but only if it will still have the height for one after diving back with
    # its airbrakes out. With less it would arrive too low to circle and too high to land.
    steepest = _DIVE_DRAG * ctx.aircraft.braked_slope / _glider_slope(ctx) * state.approach_slope
    left_on_return = spare - (steepest - state.approach_slope) * distance_to_go(ctx)
    return spare < 0.0 or (along < -1.5 * length and left_on_return > 1.5 * _lap_height(ctx))


def downwind_course(ctx: UpdateContext, right: float) -> float:
    offset = ctx.state.pattern_side * _DOWNWIND_OFFSET * turn_radius(ctx)
    return ctx.state.line_course + math.pi - saturate(intercept_angle(ctx, right - offset), 1.2)


def final_course(ctx: UpdateContext, along: float, right: float) -> float:
    closing = intercept_angle(ctx, right)
    if abs(right) > 3.0 * turn_radius(ctx):  # from far off, straight to where the final starts
        closing = saturate(closing, math.atan2(abs(right), max(-along - ctx.state.final_length, 0.0)))
    return ctx.state.line_course + closing


def _may_extend(ctx: UpdateContext, along: float) -> bool:
    """Whether the descent from a base turn further out would still clear the terrain."""
    length = turn_radius(ctx) - along
    slope = max(_ground_under_pattern(ctx, ctx.state.pattern_side, length)[0], _slope_over_final(ctx, length))
    return slope <= max(ctx.state.approach_slope, 0.5 * (ctx.state.approach_slope + _steepest_descent(ctx)))


def fly_pattern(ctx: UpdateContext) -> None:
    """Flies downwind until the spare height is lost. Where terrain bars a longer downwind leg, it circles instead."""
    state, aircraft, controls, guidance = ctx.state, ctx.aircraft, ctx.controls, ctx.guidance
    along, right = track_offsets(ctx)
    is_past = aircraft.is_powered and along < -state.final_length
    state.is_extending_downwind = is_past and (not ctx.has_terrain or _may_extend(ctx, along))
    is_circling = is_past and not state.is_extending_downwind
    turn_to_track(ctx, final_course(ctx, along, right) if is_circling else downwind_course(ctx, right))
    height = pattern_height(ctx)
    if aircraft.is_powered:
        guidance.eas = _pattern_speed(ctx)
        if along > 2.0 * state.final_length + state.runway_length:
            guidance.eas = max(guidance.eas, aircraft.cruise_speed)
        above = max(
            height, min(0.7 * state.approach_slope * math.hypot(along, right), ctx.nav.altitude - state.field_altitude)
        )
        climb_to(ctx, state.field_altitude + (above if along > 0.0 else height), 0.0)
        if not _can_descend_in_time(ctx) and guidance.climb < 0.0:
            state.is_cleaning_up, controls.gear = False, 1.0
    else:
        guidance.eas = approach_speed(ctx)
        is_high = _spare_height(ctx) - state.approach_slope * (along + state.final_length) > 0.0
        guidance.climb = -ctx.nav.tas * (aircraft.braked_slope if is_high else aircraft.glide_slope)
    if _should_turn_in(ctx):
        state.phase = FlightPhase.FINAL
        if not aircraft.is_powered:
            plan_landing(ctx)


def _is_inbound(ctx: UpdateContext) -> bool:
    return math.cos(ctx.nav.track - ctx.state.line_course) > 0.7


def _configure_for_landing(ctx: UpdateContext, distance: float) -> None:
    """Gear and flaps come down near the start of the final, or sooner if their drag is needed."""
    aircraft, controls, guidance, length = ctx.aircraft, ctx.controls, ctx.guidance, ctx.state.final_length
    spare, is_near = _spare_height(ctx) / pattern_height(ctx), distance < 1.3 * length
    guidance.eas = _pattern_speed(ctx)
    if aircraft.is_powered and distance > 3.0 * length and spare < -0.3:
        guidance.eas = max(guidance.eas, aircraft.cruise_speed)
    elif not aircraft.is_powered or (_is_inbound(ctx) and is_near) or spare > 1.0:
        ctx.state.is_cleaning_up = False
        controls.gear = 1.0 if is_near or aircraft.is_powered else controls.gear
        controls.flaps = rate_limit(controls.flaps, aircraft.landing_flaps, FLAP_RATE * ctx.dt)
        guidance.eas = approach_speed(ctx)


def fly_final(ctx: UpdateContext) -> None:
    """Tracks the centreline and the glide path. Under the path, a powered aircraft flies level to meet it."""
    state, nav, guidance = ctx.state, ctx.nav, ctx.guidance
    (along, right), distance = track_offsets(ctx), distance_to_go(ctx)
    turn_to_track(ctx, final_course(ctx, along, right))
    _configure_for_landing(ctx, distance)
    path_altitude = state.field_altitude + nav.wheel_below + state.approach_slope * distance
    climb_to(ctx, path_altitude, -state.approach_slope * nav.ground_speed)
    if ctx.aircraft.is_powered:
        lowest = min(path_altitude, state.field_altitude + pattern_height(ctx))
        guidance.climb = min(guidance.climb, max(ctx.gains.path / 4.0 * (lowest - nav.altitude), 0.0))


def _flare_time(ctx: UpdateContext) -> float:
    """The exponential flare's time constant."""
    return clip(1.8 / ctx.gains.path, 1.5, 4.0)


def _flare_sink(ctx: UpdateContext) -> float:
    """The exponential flare's sink rate: the height decays toward a point a little under the runway."""
    at_touchdown = clip(0.011 * ctx.aircraft.approach_speed, 0.15, 0.65)
    return at_touchdown + max(ctx.nav.wheel_height, 0.0) / _flare_time(ctx)


def _flare(ctx: UpdateContext) -> None:
    """Follows the exponential flare, lets the speed decay, and decrabs just before the wheels touch."""
    nav, guidance, aircraft = ctx.nav, ctx.guidance, ctx.aircraft
    sink, on_path = _flare_sink(ctx), ctx.state.approach_slope * nav.ground_speed
    guidance.climb = -min(sink, 1.5 * on_path)
    guidance.climb_acceleration = clip(-nav.climb, 0.0, sink) / _flare_time(ctx) if sink < 1.5 * on_path else 0.0
    # A gust can take the lift away in the last metres, so it keeps more speed, and stops a drop harder than a float.
    # The accelerometer shows either before the sink rate does.
    lead = 0.25 * (guidance.climb_acceleration - nav.climb_acceleration)
    excess_sink = ctx.gains.path * (guidance.climb - nav.climb) + lead
    guidance.climb_acceleration += lead + max(2.0 * excess_sink, 0.7 * excess_sink)
    guidance.eas = 0.9 * approach_speed(ctx) + 2.0 * (approach_speed(ctx) - aircraft.approach_speed)
    seconds_to_go = max(nav.wheel_height, 0.0) / sink
    guidance.decrab = clip(2.0 - 2.0 * seconds_to_go / min(4.0 / ctx.gains.yaw_rate, _flare_time(ctx)), 0.0, 1.0)
    if not aircraft.is_taildragger and nav.pitch > aircraft.tail_strike_pitch - math.radians(1.5):
        guidance.eas = max(guidance.eas, approach_speed(ctx))


def _is_unstable_approach(ctx: UpdateContext) -> bool:
    """Whether it is long, short, wide, askew or fast: the go-around criteria. They tighten as the ground nears."""
    state, nav = ctx.state, ctx.nav
    along, right = track_offsets(ctx)
    height = max(nav.altitude - state.field_altitude - nav.wheel_below, 0.0)
    if along < -0.3 * state.final_length:
        return False
    stopping_distance = min(nav.ground_speed**2 / (2.0 * _BRAKING), 0.5 * state.runway_length)
    touchdown_distance = along + state.aim_distance + height / (1.5 * state.approach_slope)
    is_long = touchdown_distance > min(
        state.runway_length - stopping_distance, state.aim_distance + 0.4 * state.final_length
    )
    is_short = along < -state.aim_distance and nav.wheel_height < 0.25 * state.approach_slope * -along
    is_wide = abs(right) > 0.4 * state.runway_width + 2.0 * height
    is_askew = abs(wrap_angle(nav.track - state.line_course)) > 0.15 + height / pattern_height(ctx)
    return is_long or is_short or is_wide or is_askew or state.filtered_eas > 1.35 * approach_speed(ctx)


def flare_or_go_around(ctx: UpdateContext) -> None:
    """The flare starts where its sink rate is less than the final's. A glider that is too high flies another lap."""
    state, aircraft, guidance, along = ctx.state, ctx.aircraft, ctx.guidance, track_offsets(ctx)[0]
    if state.phase == FlightPhase.FLARE or -guidance.climb > _flare_sink(ctx):
        if along > -state.aim_distance - 0.1 * state.final_length or not aircraft.is_powered:
            state.phase = FlightPhase.FLARE
            _flare(ctx)
        else:
            guidance.climb = -_flare_sink(ctx)
    if aircraft.is_powered:
        if _is_unstable_approach(ctx):
            state.phase = FlightPhase.GO_AROUND
            state.go_arounds += 1
    elif along > -state.final_length and _is_inbound(ctx) and _spare_height(ctx) > 1.4 * _lap_height(ctx):
        state.phase = FlightPhase.PATTERN
