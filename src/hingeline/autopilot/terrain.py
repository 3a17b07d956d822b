"""Terrain avoidance: predicts the path ahead, climbs for the ground under it, and turns away if that is not enough."""

import math
from typing import NamedTuple

from hingeline.autopilot.guidance import (
    MAX_BANK,
    MAX_CLIMB_SLOPE,
    along_and_across,
    crab_angle,
    ground_altitude_at,
    intercept_angle,
    route_point,
    still_air_turn_radius,
    terrain_clearance,
    track_offsets_at,
    turn_anticipation,
    wind_estimate,
)
from hingeline.autopilot.landing import downwind_course, final_course, landing_clearance
from hingeline.autopilot.loops import best_climb
from hingeline.autopilot.state import FlightPhase, Mode, UpdateContext, saturate, wrap_angle
from hingeline.physics.maths import clip

SCAN_PERIOD_S = 1.0
# How far ahead terrain stops a descent, starts a climb, and must be clear for a straight escape.
_LEVEL_AHEAD_S, _CLIMB_AHEAD_S, _CLEAR_AHEAD_S = 60.0, 90.0, 300.0
_CIRCLE_SPACING_S = 12.0
_PLANNED_CLIMB, _ESCAPE_CLIMB = 0.5, 0.7  # shares of the best climb
_DETOURS = 12  # headings round the compass
_KINEMATIC_DEPTH = 5.0  # a kinematic aircraft comes down by holding an altitude just under level ground


class PredictedPath(NamedTuple):
    """A path to predict: a heading for some seconds, and then perhaps a full circle."""

    heading: float
    """NaN follows the guidance."""
    seconds: float
    circle: float
    """After those seconds, a whole turn: 1 to the right, -1 to the left, 0 for none."""


class TerrainScan(NamedTuple):
    floor: float
    """The altitude from which the planned climb keeps its clearance."""
    shortfall: float
    """How much higher the aircraft must be to pass safely in the escape climb. Below 0 the path is clear."""


def _clearance(ctx: UpdateContext, ground: float, lowest_ground: float) -> float:
    """In a hold or on a route it grows with the ground's rise, so that level ground can be flown as low as is asked."""
    state = ctx.state
    if state.mode == Mode.LAND:
        return landing_clearance(ctx)
    datum = min(lowest_ground, state.target_altitude) if math.isfinite(state.target_altitude) else lowest_ground
    rise = ground - datum
    if ctx.aircraft.kinematic_rate and rise < _KINEMATIC_DEPTH:
        return -math.inf
    return min(max(rise, 1.5 * ctx.nav.wheel_below), terrain_clearance(ctx))


def _route_course(ctx: UpdateContext, leg: int, north: float, east: float) -> tuple[float, int]:
    """The course that the route would ask for at that place, and the waypoint that it would be flying to."""
    state, course, end = ctx.state, ctx.state.line_course, route_point(ctx, leg)
    if leg > state.next_waypoint:
        start = route_point(ctx, leg - 1)
        course = math.atan2(end.east - start.east, end.north - start.north)
    along, right = along_and_across(north - end.north, east - end.east, course)
    if leg + 1 < state.waypoint_count:
        following = route_point(ctx, leg + 1)
        if along > -turn_anticipation(ctx, math.atan2(following.east - end.east, following.north - end.north) - course):
            leg += 1
    return course + intercept_angle(ctx, right), leg


def _landing_course(ctx: UpdateContext, is_final: bool, north: float, east: float) -> tuple[float, bool]:
    """The course that the landing would ask for at that place, and whether it would have turned in."""
    state, (along, right) = ctx.state, track_offsets_at(ctx, north, east)
    if is_final or (along < -state.final_length and not state.is_extending_downwind):
        return final_course(ctx, along, right), True
    return downwind_course(ctx, right), False


def _scan(ctx: UpdateContext, path: PredictedPath, wanted_heading: float) -> TerrainScan:
    """Predicts the path of a point mass, with the wind and the roll rate limit, and samples the terrain under it."""
    state, nav, phase, gains = ctx.state, ctx.nav, ctx.state.phase, ctx.gains
    wind_north, wind_east = wind_estimate(ctx)
    north, east, leg, lowest_ground = nav.north, nav.east, state.next_waypoint, state.lowest_ground
    heading = math.atan2(nav.velocity_east - wind_east, nav.velocity_north - wind_north)
    max_rate, rolling_s = nav.tas / still_air_turn_radius(ctx, nav.tas), MAX_BANK / gains.max_roll_rate
    turn_rate, is_final = max_rate * saturate(nav.bank / MAX_BANK, 1.0), phase == FlightPhase.FINAL
    climb_rate = min(best_climb(ctx, nav.altitude + 200.0), MAX_CLIMB_SLOPE * nav.tas)
    time, floor, shortfall = 0.0, -math.inf, -math.inf
    while time < path.seconds + abs(path.circle) * (math.tau / max_rate + rolling_s):
        dt = clip(ctx.environment.spacing / nav.tas, 0.1 + 0.005 * time, 1.5)
        wanted = wanted_heading if math.isnan(path.heading) else path.heading
        is_guided = math.isnan(path.heading) and time <= path.seconds
        if is_guided and phase == FlightPhase.ROUTE:
            course, leg = _route_course(ctx, leg, north, east)
            wanted = course - crab_angle(ctx, course, nav.tas)
        elif is_guided and (is_final or phase == FlightPhase.PATTERN):
            course, is_final = _landing_course(ctx, is_final, north, east)
            wanted = course - crab_angle(ctx, course, nav.tas)
        asked = saturate(min(gains.track, 0.5 / dt) * wrap_angle(wanted - heading), max_rate)
        asked = path.circle * max_rate if time > path.seconds else asked
        turn_rate += saturate(asked - turn_rate, dt * max_rate / rolling_s)
        heading, time = heading + dt * turn_rate, time + dt
        cos, sin = math.cos(heading), math.sin(heading)
        north, east = north + dt * (nav.tas * cos + wind_north), east + dt * (nav.tas * sin + wind_east)

        ground = ground_altitude_at(ctx, north, east)
        lowest_ground = min(lowest_ground, ground)
        clearance = _clearance(ctx, ground, lowest_ground)
        if is_guided and is_final:
            to_go = math.hypot(north - state.line_north, east - state.line_east)
            clearance = min(clearance, 0.25 * state.approach_slope * to_go)
            if to_go < 0.15 * state.final_length:
                break
        if time < _LEVEL_AHEAD_S:  # it does not descend into a valley that it would have to climb out of at once
            floor = max(floor, min(ground + clearance, nav.altitude))
        if time < _CLIMB_AHEAD_S:  # the altitude loop lags by 4 / path
            floor = max(floor, ground + clearance - _PLANNED_CLIMB * climb_rate * max(time - 5.0 / gains.path, 0.0))
        # The path is known less well with time. Once it has turned away, it wants more room before it turns back.
        share = 0.6 if math.isnan(state.detour_heading) or not math.isnan(path.heading) else 1.0
        width = share * min(0.15 * nav.tas * time, 2.0 * terrain_clearance(ctx))
        ground = max(ground, ground_altitude_at(ctx, north + width * sin, east - width * cos))
        ground = max(ground, ground_altitude_at(ctx, north - width * sin, east + width * cos))
        climbed = _ESCAPE_CLIMB * climb_rate * max(time - 2.0 / gains.path, 0.0)
        if not is_final:  # a descent takes time to stop
            climbed += min(nav.climb, 0.0) * min(time, 2.0 / gains.path)
        if ground > ctx.sensors.ground_altitude + 1.0:  # no turn gets it away from the ground that it is over
            shortfall = max(shortfall, ground + share * max(clearance, 0.0) - climbed - nav.altitude)
        if nav.altitude + climbed > ctx.environment.highest_ground + terrain_clearance(ctx) and time > _CLIMB_AHEAD_S:
            break
    return TerrainScan(floor, shortfall)


def _shortfall(ctx: UpdateContext, heading: float, wanted_heading: float, is_urgent: bool) -> float:
    """The least height that is lacking on any escape from that heading. At 0 or less, the heading is safe.

    The escapes are a climbing circle to either side, the same sooner if `is_urgent`, and a long straight climb.
    The circles start at set times of the clock, so that one that was clear is tried again by the next scan.
    """
    soonest, least = -ctx.sensors.time % _CIRCLE_SPACING_S, math.inf
    for escape in range(5):
        side = 1.0 if escape % 2 == 0 else -1.0
        if escape < 2:
            path = PredictedPath(heading, soonest + _CIRCLE_SPACING_S, side)
        elif escape == 4:
            path = PredictedPath(heading, _CLEAR_AHEAD_S, 0.0)
        elif is_urgent:
            path = PredictedPath(heading, soonest, side)
        else:
            continue
        least = min(least, _scan(ctx, path, wanted_heading).shortfall)
        if least <= 0.0:
            break
    return least


def _choose_detour(ctx: UpdateContext, wanted_heading: float) -> float:
    """The safe heading that is nearest to the one being flown and to the wanted one, or else the least blocked."""
    state, best, least = ctx.state, wanted_heading, math.inf
    flown = ctx.nav.heading if math.isnan(state.detour_heading) else state.detour_heading
    nearest = math.floor(flown * _DETOURS / math.tau + 0.5)
    for trial in range(2 * _DETOURS):  # outward from the nearest, to each side in turn, and each again with urgency
        index, urgency = trial // 2, trial % 2
        heading = (nearest + (index + 1) // 2 * (1 if index % 2 == 1 else -1)) % _DETOURS * math.tau / _DETOURS
        turns = 0.8 * abs(wrap_angle(heading - flown)) + abs(wrap_angle(heading - wanted_heading))
        cost = turns + 10.0 * urgency
        if cost < least:
            shortfall = _shortfall(ctx, heading, wanted_heading, urgency == 1)
            if shortfall > 0.0:
                cost = turns + 20.0 + shortfall
            if cost < least:
                best, least = heading, cost
    return best


def _look_ahead(ctx: UpdateContext, may_turn: bool) -> None:
    """Sets the terrain floor and, if no climb clears the commanded path, a detour."""
    state, nav, guidance = ctx.state, ctx.nav, ctx.guidance
    steers = not math.isnan(guidance.turn_rate)
    wanted_heading = nav.heading + guidance.turn_rate / ctx.gains.track if steers else nav.heading
    floor = _scan(ctx, PredictedPath(math.nan, _CLIMB_AHEAD_S, 0.0), wanted_heading).floor
    shortfall = _shortfall(ctx, math.nan, wanted_heading, False)
    detour = math.nan
    if shortfall > 0.0 and may_turn:
        floor = max(floor, nav.altitude + shortfall + terrain_clearance(ctx))
        detour = _choose_detour(ctx, wanted_heading) if steers else math.nan
    state.terrain_floor, state.detour_heading = floor, detour


def avoid_terrain(ctx: UpdateContext, may_turn: bool) -> None:
    """Overrides the commanded climb and turn as far as the terrain requires."""
    state, nav, guidance, ground = ctx.state, ctx.nav, ctx.guidance, ctx.sensors.ground_altitude
    if state.target_altitude != state.scanned_target_altitude:
        state.scanned_target_altitude, state.lowest_ground = state.target_altitude, ground
    state.lowest_ground = min(state.lowest_ground, ground)
    highest = ctx.environment.highest_ground + terrain_clearance(ctx)
    if not ctx.has_terrain or nav.altitude + 30.0 * min(nav.climb, 0.0) > highest + terrain_clearance(ctx):
        state.terrain_floor, state.detour_heading, state.next_scan_time = -math.inf, math.nan, 0.0
    elif ctx.sensors.time >= state.next_scan_time:
        state.next_scan_time = ctx.sensors.time + SCAN_PERIOD_S
        _look_ahead(ctx, may_turn)
    if not (math.isnan(state.detour_heading) or math.isnan(guidance.turn_rate)):
        guidance.turn_rate = ctx.gains.track * wrap_angle(state.detour_heading - nav.heading)
    if ctx.aircraft.is_powered and not math.isnan(guidance.climb):
        beneath = -math.inf if state.mode == Mode.LAND else ground + _clearance(ctx, ground, state.lowest_ground)
        safe_altitude = max(state.terrain_floor, beneath)
        needed = min(ctx.gains.path / 4.0 * (safe_altitude - nav.altitude), MAX_CLIMB_SLOPE * nav.tas)
        if needed > guidance.climb:
            guidance.climb, guidance.climb_acceleration = needed, 0.0
