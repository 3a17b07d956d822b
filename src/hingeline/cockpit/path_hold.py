"""Flies an aircraft while no page does: on along its flight path, or down in a glide."""

import math

from hingeline.autopilot.state import saturate
from hingeline.cockpit.assists import CLIMB_SPEED_RATIO, full_stick_rates, speed_excess
from hingeline.cockpit.state import CockpitContext
from hingeline.cockpit.switches import set_unless_held
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import clip, rate_limit
from hingeline.physics.vectors import Vec3, dot, length, vec3_at

GLIDE_SPEED_RATIO = 1.5
"""Glide speed over stall speed."""
_MAX_ROLL_RATE_RAD_S, _MAX_PITCH_RATE_RAD_S = 0.7, 0.25
_MAX_CLIMB_RAD, _MAX_DIVE_RAD = math.radians(10.0), 0.6
_TRIM_RATE_PER_S = 0.2
_TAXI_M_S = 2.0
_MIN_KINEMATIC_HEIGHT_M = 30.0
"""A kinematic aircraft cannot land, and would sink through the ground."""


def start_path_hold(ctx: CockpitContext) -> None:
    hold = ctx.memory.hold
    hold.is_on, hold.roll_integral, hold.pitch_integral = True, 0.0, 0.0
    hold.initial_path_rad = _flight_path_rad(vec3_at(ctx.sensors.velocity_ned))


def update_path_hold(ctx: CockpitContext, dt: float, held: int) -> None:
    """Levels the wings and holds a climb, or else level flight, as far as the power allows. It moves no lever."""
    _fly_path(ctx, _held_path_rad(ctx), dt, held)


def update_glide(ctx: CockpitContext, dt: float) -> None:
    """Brings down an aircraft whose pilot has gone: wings level, and brakes on the ground."""
    _fly_path(ctx, _glide_path_rad(ctx), dt, 0)
    if ctx.now.instruments.on_ground or ctx.now.instruments.crashed:
        is_slow = length(vec3_at(ctx.now.velocity_ned_m_s)) < _TAXI_M_S
        ctx.controls.brake = 1.0 if is_slow else 0.3  # more would tip a taildragger over
        ctx.memory.pilots_throttle = 0.0  # that flight is over
    else:
        ctx.controls.trim = rate_limit(ctx.controls.trim, ctx.memory.glide_trim, _TRIM_RATE_PER_S * dt)


def _held_path_rad(ctx: CockpitContext) -> float:
    """At most the potential flight path angle, at which the speed is steady, unless there is speed to spare."""
    held_rad = clip(ctx.memory.hold.initial_path_rad, 0.0, _MAX_CLIMB_RAD)
    if not ctx.aircraft.has_aerodynamics:
        return held_rad
    velocity = vec3_at(ctx.now.velocity_ned_m_s)
    power_per_kg = dot(vec3_at(ctx.now.acceleration_ned_m_s2), velocity)
    potential_rad = _flight_path_rad(velocity) + power_per_kg / (max(length(velocity), 1.0) * STANDARD_GRAVITY)
    return clip(potential_rad + 0.3 * speed_excess(ctx, CLIMB_SPEED_RATIO), -_MAX_DIVE_RAD, held_rad)


def _glide_path_rad(ctx: CockpitContext) -> float:
    """Steeper when it is too slow. When it is too fast it stays level, and drag slows it."""
    if not ctx.aircraft.has_aerodynamics:
        return -0.05 if ctx.now.instruments.height_m > _MIN_KINEMATIC_HEIGHT_M else 0.05
    return clip(-0.1 + 0.6 * speed_excess(ctx, GLIDE_SPEED_RATIO), -_MAX_DIVE_RAD, 0.0)


def _fly_path(ctx: CockpitContext, path_rad: float, dt: float, held: int) -> None:
    if ctx.now.instruments.on_ground or ctx.now.instruments.crashed:
        ctx.memory.hold.roll_integral = ctx.memory.hold.pitch_integral = roll = pitch = 0.0
    else:
        roll, pitch = _sticks(ctx, path_rad, dt)
    for name, value in (("roll", roll), ("pitch", pitch), ("yaw", 0.0)):
        set_unless_held(ctx, name, value, held)


def _sticks(ctx: CockpitContext, path_rad: float, dt: float) -> tuple[float, float]:
    """PI loops on roll and pitch rate, scaled by `full_stick_rates`."""
    hold, now, instruments = ctx.memory.hold, ctx.now, ctx.now.instruments
    speed_m_s = max(instruments.airspeed_m_s, ctx.aircraft.stall_speed, 1.0)
    full_roll_rate, full_pitch_rate = full_stick_rates(ctx.aircraft, speed_m_s)
    roll_rate = saturate(-instruments.bank_rad, _MAX_ROLL_RATE_RAD_S)
    upright = max(math.cos(instruments.bank_rad), 0.0) ** 2  # a pull in a steep bank only tightens the spiral
    max_pitch_rate = min(_MAX_PITCH_RATE_RAD_S, 2 * STANDARD_GRAVITY / speed_m_s)
    path_error_rad = path_rad - _flight_path_rad(vec3_at(now.velocity_ned_m_s))
    pitch_rate = saturate(0.5 * path_error_rad, max_pitch_rate) * upright
    if instruments.stall_warning:
        pitch_rate = min(pitch_rate, -0.1)

    roll_error = (roll_rate - now.rates_body_rad_s[0]) / full_roll_rate
    pitch_error = (pitch_rate - now.rates_body_rad_s[1]) / full_pitch_rate
    hold.roll_integral = saturate(hold.roll_integral + 0.3 * roll_error * dt, 0.5)
    hold.pitch_integral = saturate(hold.pitch_integral + 0.8 * pitch_error * dt, 1.0)
    return (
        saturate(roll_rate / full_roll_rate + 0.3 * roll_error + hold.roll_integral, 1.0),
        saturate(pitch_rate / full_pitch_rate + 0.3 * pitch_error + hold.pitch_integral, 1.0),
    )


def _flight_path_rad(velocity_ned: Vec3) -> float:
    return math.asin(saturate(-velocity_ned.z / max(length(velocity_ned), 1.0), 1.0))
