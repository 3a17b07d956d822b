"""Elevator, throttle and airbrakes. Power sets the rate of total energy, and the stick shares it out, speed first."""

import math

from hingeline.autopilot.maths import clip, compiled, limited
from hingeline.autopilot.navigation import bank_load
from hingeline.autopilot.records import Flight, FlightPhase, Task
from hingeline.autopilot.sensing import CLIMB_SPEED, best_climb
from hingeline.autopilot.sticks import command_of, stick_for
from hingeline.physics.atmosphere import STANDARD_GRAVITY

_MOST_PULL = 0.4 * STANDARD_GRAVITY
_MOST_JERK = 1.0 * STANDARD_GRAVITY
_MOST_SPOILING = 0.3 * STANDARD_GRAVITY  # lift that the airbrakes may take away in a second


@compiled
def _energy_rate(flight: Flight) -> float:
    """The climb that would hold the speed."""
    return flight.now.climb + flight.now.speed * flight.now.acceleration / STANDARD_GRAVITY


@compiled
def _climb_per_speed(flight: Flight) -> float:
    return min(flight.gains.path / 4.0, 0.3) * flight.now.speed / STANDARD_GRAVITY


@compiled
def _airbrake_allowed(flight: Flight) -> float:
    """As a share of `most_airbrake`. It comes out no faster than the lift can be made up, and goes in for a pull-up."""
    now, plane, present = flight.now, flight.plane, max(-flight.memory.power, 0.0)
    if flight.sensed.stalled or (plane.is_powered and flight.wish.climb > max(now.climb, 0.0) + 0.03 * now.speed):
        return max(present - flight.dt, 0.0)
    spoiled_lift = plane.most_airbrake * plane.airbrake_alpha * flight.gains.path_rate * now.speed
    return min(present + flight.dt * _MOST_SPOILING / max(spoiled_lift, 1e-3), 1.0)


@compiled
def manage_power(flight: Flight) -> None:
    now, memory, levers, plane, wish = flight.now, flight.memory, flight.levers, flight.plane, flight.wish
    may_brake = memory.task == Task.LAND and plane.braked_slope > plane.glide_slope + 0.002
    if math.isnan(memory.power):
        memory.power = levers.throttle if math.isfinite(levers.throttle) else 0.0
    climb = now.climb if math.isnan(wish.climb) else wish.climb
    error = climb + 0.6 * _climb_per_speed(flight) * (wish.airspeed - memory.equivalent) - _energy_rate(flight)
    slope_per_power = flight.gains.throttle_power / STANDARD_GRAVITY
    if may_brake and memory.power <= 0.0:
        slope_per_power = max(plane.braked_slope - plane.glide_slope, 0.03)
    quickness = flight.gains.power_scale * clip(0.7 * flight.gains.path, 0.3, 0.8)
    power = memory.power + flight.dt * quickness * error / (now.speed * slope_per_power)
    most = max(memory.power, 1.0) if plane.is_powered else 0.0
    least = -_airbrake_allowed(flight) if may_brake else 0.0
    if memory.phase == FlightPhase.FLARE and (
        plane.is_powered or now.climb < climb
    ):  # more airbrake would take the lift that it needs
        least = min(memory.power, 0.0)
    memory.power = clip(power, least, most)
    if memory.phase == FlightPhase.TAKEOFF or memory.phase == FlightPhase.GO_AROUND:
        memory.power = most * plane.takeoff_power
    levers.throttle = max(memory.power, 0.0)
    if memory.task == Task.LAND:
        levers.airbrake = plane.most_airbrake * max(-memory.power, 0.0)


@compiled
def _affordable_climb(flight: Flight) -> float:
    """The climb that was asked for, as far as the speed allows."""
    memory, plane, wish = flight.memory, flight.plane, flight.wish
    energy_rate, per_speed = _energy_rate(flight), _climb_per_speed(flight)
    if memory.phase == FlightPhase.FLARE:
        return wish.climb
    slowest, fastest = CLIMB_SPEED * plane.stall_speed, math.inf
    if not math.isnan(wish.airspeed):
        slowest, fastest = min(wish.airspeed, slowest), 1.25 * wish.airspeed
    if not plane.is_powered and memory.task != Task.LAND:
        return energy_rate + per_speed * (memory.equivalent - (slowest if math.isnan(wish.airspeed) else wish.airspeed))
    if memory.phase == FlightPhase.FINAL or not plane.is_powered:
        slowest = 0.88 * wish.airspeed if plane.is_powered else 0.97 * wish.airspeed
    most = energy_rate + per_speed * (memory.equivalent - slowest)
    if memory.phase == FlightPhase.TAKEOFF or memory.phase == FlightPhase.GO_AROUND:
        most = max(most, 0.25 * min(plane.climb_slope * flight.now.speed, best_climb(flight, flight.now.altitude)))
    least = min(energy_rate + per_speed * (memory.equivalent - fastest), 0.0)
    return min(max(wish.climb, least), most)


@compiled
def fly_climb(flight: Flight) -> None:
    """Asks for the attack that curves the path as wanted. The pitch rate's integrator mends what the model misses."""
    now, gains, memory = flight.now, flight.gains, flight.memory
    load, upright = bank_load(flight), math.cos(now.bank)
    gravity_turn = STANDARD_GRAVITY / now.speed
    climb_error = _affordable_climb(flight) - now.climb
    # The ground's cushion grows faster than the pitch rate's integrator can follow.
    is_flaring = memory.phase == FlightPhase.FLARE
    memory.flare_sum = memory.flare_sum + flight.dt * 0.4 * gains.path**2 * climb_error if is_flaring else 0.0
    pull = gains.path * climb_error + flight.wish.climb_change + memory.flare_sum
    in_a_dive = clip(-6.0 * now.climb / now.speed, 1.0, 3.0)
    pull = clip(pull, -_MOST_PULL, in_a_dive * _MOST_PULL) * min(load, 1.0)
    if flight.sensed.stalled and now.alpha > 0.0:
        pull = -_MOST_PULL
    is_engaging = math.isnan(memory.pitch_sum)
    if is_engaging:
        memory.path_turn = 0.0
    memory.path_turn += limited(pull / now.speed - memory.path_turn, flight.dt * _MOST_JERK / now.speed)

    stiffness = max(gains.pitch_stiffness, 0.0) + gains.pitch_attitude
    attack = (memory.path_turn + gravity_turn * (load * math.cos(now.pitch) - 1.0)) / gains.path_rate
    attack += flight.plane.airbrake_alpha * min(flight.sensed.airbrake_extension, flight.plane.most_airbrake)
    # As the speed falls the nose must rise, only to keep the lift.
    attack_rate = -2.0 * load * gravity_turn / gains.path_rate * now.acceleration / now.speed
    wanted_q = memory.path_turn + gravity_turn * (load - upright) * math.cos(now.pitch)
    error = wanted_q - flight.sensed.rates_body[1]
    command = (stiffness * attack + gains.pitch_damping * wanted_q + gains.pitch_rate * error) / gains.pitch_power
    if is_engaging:
        memory.pitch_sum = command_of(flight.levers.pitch, flight.levers.trim) - command
    _move_elevator(flight, command, gains.pitch_attitude * error + stiffness * attack_rate)


@compiled
def hold_pitch_rate(flight: Flight, wanted_q: float) -> None:
    """For the ground, where the path cannot follow the nose."""
    gains, error = flight.gains, wanted_q - flight.sensed.rates_body[1]
    if math.isnan(flight.memory.pitch_sum):
        flight.memory.pitch_sum = command_of(flight.levers.pitch, flight.levers.trim)
    flight.memory.path_turn = 0.0
    learning = gains.pitch_attitude * error + max(gains.pitch_stiffness, 0.0) * wanted_q
    _move_elevator(flight, gains.pitch_rate * error / gains.pitch_power, learning)


@compiled
def set_elevator(flight: Flight, command: float) -> None:
    flight.memory.pitch_sum, flight.memory.path_turn = command, 0.0
    flight.levers.pitch = stick_for(command, flight.levers.trim)


@compiled
def _move_elevator(flight: Flight, command: float, learning: float) -> None:
    memory = flight.memory
    if abs(command + memory.pitch_sum) < 1.0 or learning * (command + memory.pitch_sum) < 0.0:
        memory.pitch_sum = limited(memory.pitch_sum + flight.dt * learning / flight.gains.pitch_power, 1.5)
    flight.levers.pitch = stick_for(command + memory.pitch_sum, flight.levers.trim)
