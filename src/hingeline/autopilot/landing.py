"""The final approach and the flare, or the decision to go around."""

import math

from hingeline.autopilot.maths import clip, compiled, limited, wrapped
from hingeline.autopilot.navigation import (
    climb_to,
    off_line,
    track,
    turn_to_track,
)
from hingeline.autopilot.pattern import (
    approach_speed,
    distance_to_go,
    final_course,
    lap_height,
    pattern_height,
    pattern_speed,
    spare_height,
)
from hingeline.autopilot.records import Flight, FlightPhase
from hingeline.autopilot.terrain import avoid_terrain
from hingeline.common.arrays import Floats
from hingeline.physics.atmosphere import STANDARD_GRAVITY

FLAP_RATE = 0.15  # of their travel, each second
_BRAKING = 0.3 * STANDARD_GRAVITY


@compiled
def _flare_time(flight: Flight) -> float:
    return clip(1.8 / flight.gains.path, 1.5, 4.0)


@compiled
def _flare_sink(flight: Flight) -> float:
    """The height decays exponentially, toward a point a little under the runway."""
    at_touchdown = clip(0.011 * flight.plane.approach_speed, 0.15, 0.65)
    return at_touchdown + max(flight.now.wheel_height, 0.0) / _flare_time(flight)


@compiled
def _is_bad(flight: Flight) -> bool:
    """Whether it is too late for the approach to end well. The bounds close in as the ground nears."""
    memory, now = flight.memory, flight.now
    along, right = off_line(flight)
    height = max(now.altitude - memory.field_altitude - now.wheel_below, 0.0)
    if along < -0.3 * flight.memory.final_length:
        return False
    stopping = min(now.ground_speed**2 / (2.0 * _BRAKING), 0.5 * memory.runway_length)
    touching = along + memory.aim + height / (1.5 * memory.slope)
    is_long = touching > min(memory.runway_length - stopping, memory.aim + 0.4 * flight.memory.final_length)
    is_short = along < -memory.aim and now.wheel_height < 0.25 * memory.slope * -along
    is_wide = abs(right) > 0.4 * memory.runway_width + 2.0 * height
    is_askew = abs(wrapped(track(flight) - memory.line_course)) > 0.15 + height / pattern_height(flight)
    return is_long or is_short or is_wide or is_askew or memory.equivalent > 1.35 * approach_speed(flight)


@compiled
def _slow_down(flight: Flight, distance: float, is_inbound: bool) -> None:
    """Gear and flaps come down near the start of the final, or sooner if their drag is needed."""
    plane, levers, wish, length = flight.plane, flight.levers, flight.wish, flight.memory.final_length
    spare, is_near = spare_height(flight) / pattern_height(flight), distance < 1.3 * length
    wish.airspeed = pattern_speed(flight)
    if plane.is_powered and distance > 3.0 * length and spare < -0.3:
        wish.airspeed = max(wish.airspeed, plane.cruise_speed)
    elif not plane.is_powered or (is_inbound and is_near) or spare > 1.0:
        flight.memory.cleaning_up = False
        levers.gear = 1.0 if is_near or plane.is_powered else levers.gear
        levers.flaps += limited(plane.landing_flaps - levers.flaps, FLAP_RATE * flight.dt)
        wish.airspeed = approach_speed(flight)


@compiled
def fly_final(flight: Flight, points: Floats) -> None:
    memory, now, plane, wish = flight.memory, flight.now, flight.plane, flight.wish
    along, right = off_line(flight)
    length, distance = flight.memory.final_length, distance_to_go(flight)
    turn_to_track(flight, final_course(flight, along, right))

    is_inbound = math.cos(track(flight) - memory.line_course) > 0.7
    _slow_down(flight, distance, is_inbound)
    path = memory.field_altitude + now.wheel_below + memory.slope * distance
    climb_to(flight, path, -memory.slope * now.ground_speed)
    if plane.is_powered:  # under the path, it flies level to meet it
        lowest = min(path, memory.field_altitude + pattern_height(flight))
        wish.climb = min(wish.climb, max(flight.gains.path / 4.0 * (lowest - now.altitude), 0.0))
        if distance > 0.3 * length:
            avoid_terrain(flight, points, distance > length)

    if memory.phase == FlightPhase.FLARE or -wish.climb > _flare_sink(flight):
        if along > -memory.aim - 0.1 * length or not plane.is_powered:
            memory.phase = FlightPhase.FLARE
            _flare(flight)
        else:
            wish.climb = -_flare_sink(flight)
    if plane.is_powered and _is_bad(flight):
        memory.phase = FlightPhase.GO_AROUND
        memory.go_arounds += 1
    elif not plane.is_powered and along > -length and is_inbound and spare_height(flight) > 1.4 * lap_height(flight):
        memory.phase = FlightPhase.PATTERN


@compiled
def _flare(flight: Flight) -> None:
    now, wish, plane = flight.now, flight.wish, flight.plane
    sink, on_path = _flare_sink(flight), flight.memory.slope * now.ground_speed
    wish.climb = -min(sink, 1.5 * on_path)
    wish.climb_change = clip(-now.climb, 0.0, sink) / _flare_time(flight) if sink < 1.5 * on_path else 0.0
    wish.airspeed = 0.9 * approach_speed(flight)
    seconds_to_go = max(now.wheel_height, 0.0) / sink
    wish.decrab = clip(2.0 - 2.0 * seconds_to_go / min(4.0 / flight.gains.yaw_rate, _flare_time(flight)), 0.0, 1.0)
    if not plane.sits_on_tail and now.pitch > plane.tail_strike_pitch - math.radians(1.5):
        wish.airspeed = approach_speed(flight)
