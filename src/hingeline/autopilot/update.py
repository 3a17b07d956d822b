"""The whole of one update, and the loop that runs it over a batch."""

import math
from typing import Any

from hingeline.autopilot.landing import fly_final
from hingeline.autopilot.lateral import fly_turn, steer_on_ground
from hingeline.autopilot.maths import compiled, limited
from hingeline.autopilot.navigation import KINEMATIC_TURN_RATE, climb_to, turn_to_heading
from hingeline.autopilot.pattern import fly_pattern, is_lined_up, pattern_height, plan_landing, plan_pattern
from hingeline.autopilot.records import Flight, FlightPhase, Task
from hingeline.autopilot.rollout import roll_out, touch_down
from hingeline.autopilot.route import follow_route, start_leg
from hingeline.autopilot.sensing import choose_gains, read_instruments, smooth_readings
from hingeline.autopilot.speeds import TRUE, convert_held_speed
from hingeline.autopilot.sticks import command_of, stick_for
from hingeline.autopilot.takeoff import clean_up, climb_out, run_for_takeoff, safe_height, start_takeoff
from hingeline.autopilot.terrain import avoid_terrain
from hingeline.autopilot.vertical import fly_climb, manage_power
from hingeline.common.arrays import Floats

_SLOWEST = 1.15  # in stall speeds
_LONGEST_GAP_S = 1.5  # between updates: after any longer, someone else has been flying


@compiled
def _start_task(flight: Flight, points: Floats) -> None:
    memory, now = flight.memory, flight.now
    memory.next_scan, memory.cleared_altitude = 0.0, math.nan
    if memory.task == Task.FOLLOW:
        memory.phase, memory.next_waypoint, memory.line_course = FlightPhase.ROUTE, 0, now.heading
        start_leg(flight, points, now.north, now.east)
    elif memory.task == Task.LAND:
        plan_landing(flight)
        memory.phase = FlightPhase.FINAL if is_lined_up(flight) else FlightPhase.PATTERN
        if memory.phase == FlightPhase.PATTERN and flight.plane.is_powered:
            plan_pattern(flight)
        is_slowing = flight.levers.throttle < 0.1 and now.ground_speed > 0.2 * flight.plane.stall_speed
        if now.on_ground and (is_slowing or not flight.plane.is_powered):
            memory.phase = FlightPhase.ROLLOUT
    else:
        memory.phase = FlightPhase.HOLD


@compiled
def _choose_phase(flight: Flight, points: Floats) -> None:
    memory, now, plane = flight.memory, flight.now, flight.plane
    is_landing = memory.task == Task.LAND
    wants_height = plane.is_powered and (is_landing or memory.task == Task.FOLLOW or math.isfinite(memory.altitude))
    if memory.is_new and not (memory.phase == FlightPhase.TAKEOFF and wants_height):
        _start_task(flight, points)
    memory.is_new, phase = False, memory.phase
    if phase == FlightPhase.TAKEOFF:
        room = 0.5 * (memory.altitude - flight.sensed.ground_altitude) if not is_landing else math.inf
        if not wants_height or (not now.on_ground and now.wheel_height > min(1.5 * safe_height(flight), room)):
            _start_task(flight, points)
    elif phase == FlightPhase.GO_AROUND:
        if now.wheel_height > 0.5 * pattern_height(flight) and now.climb > 0.0:
            memory.phase = FlightPhase.PATTERN
            plan_pattern(flight)
    elif now.on_ground and phase != FlightPhase.ROLLOUT and phase != FlightPhase.STOPPED:
        if phase == FlightPhase.FINAL or phase == FlightPhase.FLARE or (is_landing and not plane.is_powered):
            touch_down(flight)
        elif wants_height:
            start_takeoff(flight)
    memory.last_sink_rate = -now.climb


@compiled
def _guide(flight: Flight, points: Floats) -> None:
    memory, wish, phase = flight.memory, flight.wish, flight.memory.phase
    wish.turn_rate = wish.climb = math.nan
    held = memory.speeds[TRUE] * flight.now.equivalent_over_true
    wish.airspeed = max(held, _SLOWEST * flight.plane.stall_speed) if math.isfinite(held) else math.nan
    wish.climb_change = wish.decrab = 0.0
    if phase == FlightPhase.HOLD:
        if math.isfinite(memory.heading):
            turn_to_heading(flight, memory.heading)
        if math.isfinite(memory.altitude):
            climb_to(flight, memory.altitude, 0.0)
    elif phase == FlightPhase.ROUTE:
        follow_route(flight, points)
    elif phase == FlightPhase.PATTERN:
        fly_pattern(flight)
    elif phase == FlightPhase.FINAL or phase == FlightPhase.FLARE:
        fly_final(flight, points)
    else:
        climb_out(flight)
        if memory.task == Task.HOLD and not math.isfinite(memory.heading):
            wish.turn_rate = math.nan
    # A pilot who has the pitch chooses the height, and perhaps means to land. The final looks out for itself.
    has_pitch = not math.isnan(wish.climb if flight.plane.is_powered else wish.airspeed)
    is_en_route = phase == FlightPhase.HOLD or phase == FlightPhase.ROUTE
    is_in_circuit = flight.plane.is_powered and (phase == FlightPhase.PATTERN or phase == FlightPhase.GO_AROUND)
    if has_pitch and (is_en_route or is_in_circuit):
        avoid_terrain(flight, points, flight.now.wheel_height > (0.0 if is_en_route else safe_height(flight)))


@compiled
def _point(flight: Flight) -> None:
    """With no forces to balance, a kinematic aircraft need only aim its nose."""
    now, wish, levers, rate = flight.now, flight.wish, flight.levers, flight.plane.pointing_rate
    if not math.isnan(wish.climb):
        levers.pitch = limited((wish.climb / now.speed - now.pitch) / rate, 1.0)
    elif not math.isnan(flight.memory.pitch_sum):
        levers.pitch = 0.0
    if not math.isnan(wish.turn_rate):
        levers.roll = limited(-flight.gains.bank * now.bank / rate, 1.0)
        levers.yaw = limited(limited(wish.turn_rate, KINEMATIC_TURN_RATE) / rate, 1.0)
    elif not math.isnan(flight.memory.roll_sum):
        levers.roll = levers.yaw = 0.0
    flight.memory.pitch_sum, flight.memory.roll_sum = wish.climb, wish.turn_rate


@compiled
def _let_go(flight: Flight, of_pitch: bool, of_turn: bool) -> None:
    """What the stick was holding moves to the trim in one instant, so the surfaces stay where they are."""
    memory, levers, sensed = flight.memory, flight.levers, flight.sensed
    if of_pitch and not math.isnan(memory.pitch_sum):
        levers.trim = command_of(sensed.stick_pitch, levers.trim)
        levers.pitch, sensed.stick_pitch, memory.pitch_sum = 0.0, 0.0, math.nan
    if of_turn and not math.isnan(memory.roll_sum):
        sensed.stick_roll = stick_for(command_of(sensed.stick_roll, levers.roll_trim), memory.roll_sum)
        sensed.stick_yaw = stick_for(command_of(sensed.stick_yaw, levers.yaw_trim), memory.yaw_sum)
        levers.roll_trim, levers.yaw_trim = memory.roll_sum, memory.yaw_sum
        levers.roll, levers.yaw, memory.roll_sum = 0.0, 0.0, math.nan


@compiled
def _work_controls(flight: Flight) -> None:
    memory, wish, now, phase = flight.memory, flight.wish, flight.now, flight.memory.phase
    is_rolling_out = phase == FlightPhase.ROLLOUT or phase == FlightPhase.STOPPED
    is_standing_by = now.on_ground and (phase == FlightPhase.HOLD or phase == FlightPhase.ROUTE)
    is_on_runway = is_rolling_out or (now.on_ground and not is_standing_by)
    has_speed = not (math.isnan(wish.airspeed) or is_standing_by)
    has_pitch = (not math.isnan(wish.climb) and not is_standing_by) or (has_speed and not flight.plane.is_powered)
    has_turn = not (math.isnan(wish.turn_rate) or is_standing_by)
    _let_go(flight, not has_pitch, not has_turn)
    if has_turn:
        steer_on_ground(flight) if is_on_runway else fly_turn(flight)
    if is_on_runway:
        roll_out(flight) if is_rolling_out else run_for_takeoff(flight)
        return
    if memory.cleaning_up and has_pitch:
        clean_up(flight)
    if has_speed:
        manage_power(flight)
    else:
        memory.power = math.nan
    if has_pitch:
        fly_climb(flight)


@compiled
def _update(flight: Flight, schedule: Floats, points: Floats) -> None:
    memory, time = flight.memory, flight.sensed.time
    was_reset = time < memory.last_time or time == 0.0
    is_taking_over = was_reset or time > memory.last_time + _LONGEST_GAP_S
    memory.last_time = time
    if is_taking_over:
        memory.pitch_sum = memory.roll_sum = memory.power = memory.detour_heading = math.nan
    if was_reset:
        memory.touchdown_distance = memory.touchdown_off_centre = memory.touchdown_sink_rate = math.nan
        memory.is_new, memory.phase, memory.cleaning_up, memory.go_arounds = True, FlightPhase.HOLD, False, 0
    read_instruments(flight)
    convert_held_speed(flight)
    smooth_readings(flight, is_taking_over)
    choose_gains(flight, schedule)
    _choose_phase(flight, points)
    _guide(flight, points)
    _point(flight) if flight.plane.pointing_rate else _work_controls(flight)


def update_all(
    schedule: Floats,
    heights: Floats,
    routes: Floats,
    sensed: Any,
    levers: Any,
    memory: Any,
    plane: Any,
    outside: Any,
    now: Any,
    gains: Any,
    wish: Any,
    dt: float,
) -> None:
    """From `plane` on, each array is one record, which every aircraft uses in its turn."""
    for index in range(len(memory)):
        if sensed[index].active and not sensed[index].crashed:
            own = sensed[index], levers[index], memory[index]
            flight = Flight(plane[0], outside[0], heights, *own, now[0], gains[0], wish[0], dt)
            _update(flight, schedule, routes[index])
