"""From the first touch of the wheels to a stop."""

import math

from hingeline.autopilot.landing import FLAP_RATE
from hingeline.autopilot.maths import clip, compiled, limited
from hingeline.autopilot.navigation import off_line
from hingeline.autopilot.records import Flight, FlightPhase
from hingeline.autopilot.sticks import command_of
from hingeline.autopilot.vertical import hold_pitch_rate, set_elevator
from hingeline.physics.atmosphere import STANDARD_GRAVITY


@compiled
def touch_down(flight: Flight) -> None:
    memory = flight.memory
    along, right = off_line(flight)
    memory.phase = FlightPhase.ROLLOUT
    memory.touchdown_distance, memory.touchdown_off_centre = along + memory.aim, right
    memory.touchdown_sink_rate = max(memory.last_sink_rate, -flight.now.climb, 0.0)


@compiled
def roll_out(flight: Flight) -> None:
    """Spoils the lift and lowers the nose. A taildragger's tail stays up until the wing can no longer lift it off."""
    memory, now, plane, levers = flight.memory, flight.now, flight.plane, flight.levers
    if math.isnan(memory.pitch_sum):
        memory.pitch_sum = command_of(levers.pitch, levers.trim)
    memory.power = levers.throttle = 0.0
    levers.airbrake = 1.0
    lowering = clip(1.2 / plane.approach_speed, 0.025, 0.15)
    is_settled = now.pitch < plane.standing_pitch + math.radians(1.0)
    if plane.sits_on_tail:
        spare_lift = (memory.equivalent / plane.three_point_speed) ** 2 - 1.0
        is_settled = spare_lift > 0.3 or now.pitch > plane.standing_pitch - math.radians(1.5)
        # On its belly there is no tail wheel to stop the nose from rising, so the stick waits until it cannot fly.
        may_pull = plane.steering_curvature > 0.0 or memory.equivalent < 0.7 * plane.stall_speed
        if spare_lift < -0.35 and now.on_ground and may_pull:
            set_elevator(flight, min(memory.pitch_sum + 0.5 * flight.dt, 1.0))
        else:
            spare_attack = spare_lift * STANDARD_GRAVITY / (now.speed * flight.gains.path_rate)
            wanted_pitch = max(plane.standing_pitch - 1.2 * spare_attack, math.radians(1.0))
            pressing = math.radians(2.0) if now.on_ground else 0.0  # the tail wheel steers only with weight on it
            hold_pitch_rate(flight, limited(min(wanted_pitch, plane.standing_pitch + pressing) - now.pitch, lowering))
            is_settled = is_settled and now.pitch > 0.0
    elif is_settled:
        set_elevator(flight, memory.pitch_sum - limited(memory.pitch_sum, 0.3 * flight.dt))
    else:
        hold_pitch_rate(flight, -lowering)
    if is_settled or plane.sits_on_tail:  # sooner, and the weight would bring the nose down hard
        levers.flaps = max(levers.flaps - 2.0 * FLAP_RATE * flight.dt, 0.0)
    levers.brake = clip(
        levers.brake + flight.dt * (0.5 if is_settled and now.on_ground else -2.0), 0.0, plane.firmest_brake
    )
    if now.ground_speed < 0.1:
        memory.phase, levers.brake = FlightPhase.STOPPED, 1.0
