"""Aileron and rudder: turns, sideslip, and steering on the ground."""

import math

from hingeline.autopilot.maths import clip, compiled, limited, wrapped
from hingeline.autopilot.navigation import STEEPEST_BANK, bank_load, off_line, track
from hingeline.autopilot.records import Flight
from hingeline.autopilot.sensing import bandwidth, loop_delay
from hingeline.autopilot.sticks import command_of, stick_for
from hingeline.physics.atmosphere import STANDARD_GRAVITY

_MOST_SIDESLIP = math.radians(10.0)


@compiled
def fly_turn(flight: Flight) -> None:
    now, gains, memory, levers, plane = flight.now, flight.gains, flight.memory, flight.levers, flight.plane
    p, r = flight.sensed.rates_body[0], flight.sensed.rates_body[2]
    if math.isnan(memory.roll_sum):
        memory.roll_sum = command_of(levers.roll, levers.roll_trim)
        memory.yaw_sum = command_of(levers.yaw, levers.yaw_trim)
    tips_clear = 0.5 * max(plane.wing_strike_bank, 0.02) + max(now.wheel_height, 0.0) / plane.span
    balanced_bank = limited(math.atan(flight.wish.turn_rate * now.speed / STANDARD_GRAVITY), STEEPEST_BANK)
    wanted_bank = limited(balanced_bank - limited(memory.side_force, 0.2), tips_clear)
    turn_rate = STANDARD_GRAVITY * math.sin(now.bank) * bank_load(flight) / now.speed
    hurry = clip(4.0 * abs(now.bank) - 1.5, 1.0, 4.0)  # out of an upset
    roll_rate = limited(gains.bank * wrapped(wanted_bank - now.bank), hurry * gains.fastest_roll)
    error = roll_rate - turn_rate * math.sin(now.pitch) - p

    # Kicking straight asks for the sideslip that puts the nose along the runway, and for the controls that hold it.
    decrab = flight.wish.decrab * plane.has_rudder
    sideslip = decrab * limited(now.beta - wrapped(memory.line_course - now.heading), _MOST_SIDESLIP)
    rolling = gains.roll_damping * roll_rate + gains.roll_rate * error
    aileron = (rolling - gains.dihedral_effect * now.beta * decrab) / gains.roll_power
    if abs(aileron + memory.roll_sum) < 1.0:
        learning = 0.15 * gains.roll_rate * (gains.roll_rate + gains.roll_damping)
        memory.roll_sum = limited(memory.roll_sum + flight.dt * learning * error / gains.roll_power, 1.0)
    levers.roll = stick_for(aileron + memory.roll_sum, levers.roll_trim)

    if not plane.has_rudder:
        return
    steady_r = turn_rate * math.cos(now.bank) * math.cos(now.pitch) + p * math.tan(limited(now.alpha, 0.5))
    slip, quickness = now.beta - sideslip, gains.yaw_rate
    yawing = quickness * (1.4 * (steady_r - r) + 0.7 * quickness * slip) - gains.yaw_stiffness * sideslip
    memory.yaw_sum = limited(memory.yaw_sum + flight.dt * 0.1 * quickness**3 * slip / gains.yaw_power, 0.7)
    levers.yaw = stick_for(yawing / gains.yaw_power + memory.yaw_sum, levers.yaw_trim)


@compiled
def steer_on_ground(flight: Flight) -> None:
    """The tyres add to the rudder's power and to the damping, and less so as the wing takes the weight."""
    now, gains, memory, levers, plane = flight.now, flight.gains, flight.memory, flight.levers, flight.plane
    p, r = flight.sensed.rates_body[0], flight.sensed.rates_body[2]
    rolling = -gains.roll_rate * p - (gains.roll_rate + gains.roll_damping) * gains.bank * now.bank
    levers.roll = stick_for((rolling - gains.dihedral_effect * now.beta) / gains.roll_power, levers.roll_trim)

    speed = max(now.ground_speed, 0.1 * plane.stall_speed)
    raised = plane.standing_pitch - now.pitch if plane.sits_on_tail else now.pitch - plane.standing_pitch
    steered_wheel_down = clip(2.0 - raised / math.radians(1.5), 0.1, 1.0)
    on_tyres = steered_wheel_down * (1.0 - 0.6 * min(now.equivalent / plane.stall_speed, 1.0) ** 2)
    damping = plane.tyre_damping / speed * on_tyres
    wheel_turn_rate = speed * plane.steering_curvature / (1.0 + (2.0 * speed / plane.stall_speed) ** 2)
    power = gains.yaw_power + damping * wheel_turn_rate
    rate_gain = bandwidth(flight, 2.0 * power)
    heading_gain = min(0.5 / (1.0 / (rate_gain + damping) + loop_delay(flight)), rate_gain)
    off_centre = off_line(flight)[1]
    aim = memory.line_course - limited(off_centre / (plane.span + speed * clip(5.0 / heading_gain, 1.5, 8.0)), 0.2)
    error = wrapped(aim - now.heading)
    # The fin's answer to a skid is welcome; its answer to the wind is not.
    skid = wrapped(track(flight) - now.heading) if now.ground_speed > 0.3 * plane.stall_speed else 0.0
    weathercocking = gains.yaw_stiffness * limited(now.beta - skid, 0.5)
    yawing = (rate_gain + damping) * heading_gain * error - rate_gain * r - weathercocking
    if plane.sits_on_tail:  # a skid of the main wheels, ahead of the centre of mass, feeds itself
        yawing += plane.swerve * skid * (1.0 - steered_wheel_down) * 0.5
    learnt = flight.dt * (rate_gain + damping) * heading_gain**2 / 6.0 * error / power
    if math.isnan(memory.roll_sum):
        memory.yaw_sum = 0.0
    memory.roll_sum, memory.yaw_sum = 0.0, limited(memory.yaw_sum + learnt, 0.5)
    levers.yaw = stick_for(yawing / power + memory.yaw_sum, levers.yaw_trim)
