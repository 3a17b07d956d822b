"""The run, the rotation and the climb straight ahead, which is also how a go-around starts."""

import math

from hingeline.autopilot.landing import FLAP_RATE
from hingeline.autopilot.maths import clip, compiled
from hingeline.autopilot.navigation import STEEPEST_CLIMB, intercept_angle, off_line, turn_to_track
from hingeline.autopilot.records import Flight, FlightPhase
from hingeline.autopilot.sensing import CLIMB_SPEED
from hingeline.autopilot.vertical import hold_pitch_rate, set_elevator

_ROTATION_SPEED = 1.1  # in stall speeds
_ROTATION_PITCH = math.radians(10.0)


@compiled
def start_takeoff(flight: Flight) -> None:
    memory, now = flight.memory, flight.now
    memory.phase, memory.cleaning_up = FlightPhase.TAKEOFF, True
    memory.line_north, memory.line_east, memory.line_course = now.north, now.east, now.heading


@compiled
def run_for_takeoff(flight: Flight) -> None:
    now, plane, levers = flight.now, flight.plane, flight.levers
    levers.flaps, levers.gear, levers.brake, levers.airbrake = plane.takeoff_flaps, 1.0, 0.0, 0.0
    flight.memory.power = levers.throttle = levers.throttle if levers.throttle > 1.0 else plane.takeoff_power
    if now.equivalent < _ROTATION_SPEED * plane.stall_speed:
        set_elevator(flight, flight.gains.pitch_trim * 0.5)
    else:
        highest = clip(plane.tail_strike_pitch - math.radians(2.0), math.radians(3.0), _ROTATION_PITCH)
        hold_pitch_rate(flight, min(clip(1.4 / plane.stall_speed, 0.045, 0.15), highest - now.pitch))


@compiled
def safe_height(flight: Flight) -> float:
    return 10.0 + flight.plane.span


@compiled
def climb_out(flight: Flight) -> None:
    wish, plane = flight.wish, flight.plane
    turn_to_track(flight, flight.memory.line_course + intercept_angle(flight, off_line(flight)[1]))
    wish.climb, wish.airspeed = STEEPEST_CLIMB * flight.now.speed, CLIMB_SPEED * plane.stall_speed
    if flight.memory.phase == FlightPhase.GO_AROUND:
        wish.airspeed = min(wish.airspeed, plane.approach_speed)
        flight.memory.cleaning_up = True


@compiled
def clean_up(flight: Flight) -> None:
    """The gear comes up once it is safely climbing, and the flaps as the speed allows."""
    now, plane, levers = flight.now, flight.plane, flight.levers
    levers.airbrake = 0.0
    if now.wheel_height > 0.5 * safe_height(flight):
        levers.gear = 0.0
    is_fast = flight.memory.equivalent > 1.25 * plane.stall_speed
    least = 0.0 if is_fast and now.wheel_height > safe_height(flight) else plane.takeoff_flaps
    if levers.flaps > least and (is_fast or flight.memory.equivalent > 0.95 * plane.approach_speed):
        levers.flaps = max(levers.flaps - FLAP_RATE * flight.dt, least)
    flight.memory.cleaning_up = levers.flaps > 0.0 or levers.gear > 0.0
