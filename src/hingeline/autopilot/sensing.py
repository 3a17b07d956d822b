"""The start of an update: the readings, and the gains for this speed and update rate."""

import math

from hingeline.autopilot.maths import clip, compiled, smoothed
from hingeline.autopilot.records import Flight
from hingeline.common.arrays import Floats
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY, atmosphere
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, dot, euler_from_dcm, length, mat_t_vec

CLIMB_SPEED = 1.4  # in stall speeds
_STEADY_SIDESLIP_S = 5.0  # longer than a Dutch roll's time constant


@compiled
def _vector(values: Floats) -> Vec3:
    return Vec3(values[0], values[1], values[2])


@compiled
def read_instruments(flight: Flight) -> None:
    sensed, now, plane = flight.sensed, flight.now, flight.plane
    axes = dcm_from_quat(Quat(sensed.attitude[0], sensed.attitude[1], sensed.attitude[2], sensed.attitude[3]))
    velocity = _vector(sensed.velocity_ned)
    air = mat_t_vec(axes, velocity - _vector(sensed.wind_ned))
    now.north, now.east, now.altitude = sensed.position_ned[0], sensed.position_ned[1], -sensed.position_ned[2]
    now.climb, now.ground_speed, now.on_ground = -velocity.z, math.hypot(velocity.x, velocity.y), sensed.on_ground
    day = atmosphere(now.altitude, flight.outside.temperature_offset)
    now.speed = max(length(air), 0.5 * plane.stall_speed)
    now.equivalent_over_true = math.sqrt(day.density / (SEA_LEVEL_DENSITY * sensed.mass_scale))
    now.equivalent = length(air) * now.equivalent_over_true
    now.heading, now.pitch, now.bank = euler_from_dcm(axes)
    now.alpha, now.beta = math.atan2(air.z, max(air.x, 1e-3)), math.asin(clip(air.y / now.speed, -1.0, 1.0))
    wheel = Vec3(plane.main_wheel_ahead, 0.0, plane.main_wheel_below) - _vector(sensed.centre_of_mass_shift_body)
    now.wheel_below, now.wheel_height = wheel.z, now.altitude - sensed.ground_altitude - dot(wheel, axes.z)
    specific_force = _vector(sensed.force_body) * (1.0 / (plane.mass * sensed.mass_scale))
    now.acceleration = dot(specific_force + axes.z * STANDARD_GRAVITY, air) / now.speed
    now.side_force = specific_force.y / STANDARD_GRAVITY


@compiled
def smooth_readings(flight: Flight, afresh: bool) -> None:
    """The accelerometer carries the airspeed through a gust, which the throttle should not chase."""
    memory, now, wind = flight.memory, flight.now, flight.sensed.wind_ned
    seconds, dt = (0.0, 1.0) if afresh else (clip(0.08 * flight.plane.stall_speed, 0.5, 3.0), flight.dt)
    expected = now.equivalent if afresh else memory.equivalent + dt * now.acceleration * now.equivalent / now.speed
    memory.equivalent = smoothed(expected, now.equivalent, seconds, dt)
    memory.wind_north = smoothed(memory.wind_north, wind[0], 3.0 * seconds, dt)
    memory.wind_east = smoothed(memory.wind_east, wind[1], 3.0 * seconds, dt)
    memory.side_force = 0.0 if now.on_ground else smoothed(memory.side_force, now.side_force, 0.5 * seconds, dt)
    slipping = 0.0 if now.on_ground else now.beta
    memory.sideslip = slipping if afresh else smoothed(memory.sideslip, slipping, _STEADY_SIDESLIP_S, dt)


@compiled
def _scheduled(schedule: Floats, row: int, share: float, column: int) -> float:
    return float(schedule[row, column] * (1.0 - share) + schedule[min(row + 1, len(schedule) - 1), column] * share)


@compiled
def _look_up_response(flight: Flight, schedule: Floats) -> None:
    """Beyond the table, moments go with the square of the equivalent speed; damping also falls as the air thins."""
    gains, speed = flight.gains, max(flight.now.equivalent, 0.3 * flight.plane.stall_speed)
    row, share = 0, 0.0
    for above in range(1, len(schedule)):
        if speed > schedule[above - 1, 0]:
            row = above - 1
            share = min((speed - schedule[row, 0]) / (schedule[above, 0] - schedule[row, 0]), 1.0)
    ratio = speed / _scheduled(schedule, row, share, 0)
    pressure, damping = ratio * ratio, ratio * flight.now.equivalent_over_true
    gains.pitch_power = pressure * _scheduled(schedule, row, share, 1)
    gains.pitch_stiffness = pressure * _scheduled(schedule, row, share, 2)
    gains.roll_power = pressure * _scheduled(schedule, row, share, 3)
    gains.dihedral_effect = pressure * _scheduled(schedule, row, share, 4)
    gains.yaw_power = pressure * _scheduled(schedule, row, share, 5)
    gains.yaw_stiffness = pressure * _scheduled(schedule, row, share, 6)
    gains.pitch_damping = damping * _scheduled(schedule, row, share, 7)
    gains.path_rate = damping * _scheduled(schedule, row, share, 8)
    gains.roll_damping = damping * _scheduled(schedule, row, share, 9)
    gains.throttle_power = _thrust_over_mass(flight) * _scheduled(schedule, row, share, 10)
    gains.pitch_trim = _scheduled(schedule, row, share, 11)
    gains.pitch_rate_scale = _scheduled(schedule, row, share, 12)
    gains.path_scale = _scheduled(schedule, row, share, 13)
    gains.power_scale = _scheduled(schedule, row, share, 14)
    gains.roll_rate_scale = _scheduled(schedule, row, share, 15)
    gains.bank_scale = _scheduled(schedule, row, share, 16)
    gains.track_scale = _scheduled(schedule, row, share, 17)
    gains.yaw_rate_scale = _scheduled(schedule, row, share, 18)
    # With the centre of mass moved forward, the lift pitches the nose down.
    lever = flight.sensed.centre_of_mass_shift_body[0] / flight.plane.pitch_gyration_squared
    gains.pitch_stiffness += lever * gains.path_rate * speed / flight.now.equivalent_over_true
    gains.pitch_trim += lever * STANDARD_GRAVITY * min(pressure, 1.0) / gains.pitch_power


@compiled
def _thrust_over_mass(flight: Flight) -> float:
    """As a share of the standard aircraft's, kept above 0 so that it can be divided by."""
    return max(flight.sensed.thrust_scale / flight.sensed.mass_scale, 0.05)


@compiled
def best_climb(flight: Flight, altitude: float) -> float:
    """In m/s, at full power: the excess of thrust over drag, for the present mass and thrust."""
    plane = flight.plane
    sink = plane.glide_slope * CLIMB_SPEED * plane.stall_speed
    standard = plane.climb_rate - plane.climb_rate_lapse * altitude
    return max((standard + sink) * _thrust_over_mass(flight) - sink, 0.0) if plane.is_powered else 0.0


@compiled
def loop_delay(flight: Flight) -> float:
    return 0.5 * flight.dt + flight.plane.control_lag


@compiled
def bandwidth(flight: Flight, control_power: float) -> float:
    """As quick as a rate loop can be before the control's rate limit, or the wait for an update, makes it ring."""
    return min(clip(3.0 * math.sqrt(control_power), 0.8, 6.0), 0.5 / loop_delay(flight))


@compiled
def choose_gains(flight: Flight, schedule: Floats) -> None:
    """Each outer loop's gain is a share of the reciprocal of the lag of the loop within it."""
    gains, delay = flight.gains, loop_delay(flight)
    if flight.plane.pointing_rate:
        gains.path, gains.bank, gains.track, gains.fastest_roll = 1.0, 2.0, min(1.0, 0.2 / delay), 1.0
        return
    _look_up_response(flight, schedule)
    gains.pitch_rate = gains.pitch_rate_scale * bandwidth(flight, gains.pitch_power)
    damping, stiffness = gains.pitch_damping + gains.pitch_rate, max(gains.pitch_stiffness, 0.0)
    gains.pitch_attitude = min(gains.pitch_rate**2 / 3.0 + 0.8 * stiffness, 0.3 * damping / delay)
    lag = (gains.path_rate + damping) / (stiffness + gains.path_rate * damping + gains.pitch_attitude) + delay
    gains.path = gains.path_scale * min(0.4 / lag, 1.2 * gains.path_rate)

    gains.roll_rate = gains.roll_rate_scale * bandwidth(flight, gains.roll_power)
    gains.bank = min(0.4 / (1.0 / (gains.roll_damping + gains.roll_rate) + delay), 2.0 * math.sqrt(gains.roll_power))
    gains.bank *= gains.bank_scale
    brisk = clip(8.0 / flight.plane.stall_speed, 0.2, 0.8)
    gains.fastest_roll = clip(0.6 * gains.roll_power / max(gains.roll_damping, 0.5), 0.05, brisk)
    gains.track = gains.track_scale * min(gains.bank / 4.0, 1.3 * gains.fastest_roll)
    gains.yaw_rate = gains.yaw_rate_scale * 0.7 * bandwidth(flight, gains.yaw_power)
