"""The two auto-trims for a pilot at a keyboard.

A key cannot hold a small, steady deflection, and no fixed trim gives a straight climb: at that lift coefficient many
aircraft are spirally unstable, and a jet that is trimmed for its climb speed has the thrust to loop. An auto-trim moves
only a trim, and gives way to its stick. Unlike the autopilot, the assists need no tuning, and so start at once.
"""

import math

from hingeline.autopilot.state import saturate
from hingeline.cockpit.state import CockpitContext, CockpitData
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import clip
from hingeline.physics.vectors import length, vec3_at

CLIMB_SPEED_RATIO = 1.4
"""Climb speed over stall speed."""

_MAX_CORRECTION = 0.9
_PEDAL_PER_RAD, _PEDAL_PER_METRE = 3.0, 0.06
_PEDAL_KEPT_AT_LIFT_OFF = 0.2
"""A small share, since most of it was against the tyres and the wind."""
_CAPTURE_BANK_RAD = math.radians(6.0)
"""A steeper bank is taken to be intended, and is left alone."""
_MAX_BANK_COMMAND_RAD = math.radians(4.0)
_TRACK_TIME_RATIO, _INTEGRAL_TIME_RATIO = 10.0, 6.0
"""Time constants, as multiples of the bank loop's."""
_SIDE_LOAD_PER_PEDAL = 0.15
"""The approximate side load factor of full rudder at the stall speed."""

_TAKE_OFF_THROTTLE = 0.9
_MAX_PITCH_COMMAND_RAD = math.radians(15.0)
_PITCH_PER_SPEED_EXCESS = 0.3
_MIN_CLIMB_PITCH_RAD, _MAX_CLIMB_PITCH_RAD, _MAX_CLIMB_BANK_RAD = map(math.radians, (1.0, 30.0, 50.0))
"""A pilot who flies beyond these is no longer climbing out."""
_SAFE_HEIGHT_M = 100.0
_PULL_MARGIN_RAD = math.radians(2.0)
_PITCH_TIME_CONSTANT_S, _MAX_TRIM_PITCH_RATE_RAD_S = 1.5, 0.05


def restart_lateral_trim(ctx: CockpitContext) -> None:
    """Its next update starts from the trims as they are then."""
    ctx.memory.lateral.written_roll = ctx.memory.lateral.written_yaw = math.nan


def update_lateral_trim(ctx: CockpitContext, dt: float) -> None:
    """Holds the heading with rudder trim on the ground, and the track with a wing leveller in the air."""
    trim, controls, instruments = ctx.memory.lateral, ctx.controls, ctx.now.instruments
    if controls.roll_trim != trim.written_roll:  # something else has set it
        trim.roll_integral, trim.is_holding = controls.roll_trim, False
    if controls.yaw_trim != trim.written_yaw:
        trim.yaw_integral, trim.is_holding = controls.yaw_trim, False
    is_steep = abs(instruments.pitch_rad) > _MAX_CLIMB_PITCH_RAD
    if controls.yaw != 0.0 or controls.roll != 0.0 or instruments.crashed or is_steep:
        trim.is_holding = False
    elif not trim.is_holding and (instruments.on_ground or abs(instruments.bank_rad) < _CAPTURE_BANK_RAD):
        trim.is_holding, trim.heading_error_rad, trim.cross_track_m, trim.track_rad = True, 0.0, 0.0, math.nan

    roll = yaw = 0.0
    if trim.is_holding and instruments.on_ground:
        yaw = _steer(ctx, dt)
    elif trim.is_holding and not instruments.stalled:  # aileron would deepen a stall
        roll, yaw = _level_wings(ctx, dt)
    controls.roll_trim = trim.written_roll = saturate(trim.roll_integral + roll, 1.0)
    controls.yaw_trim = trim.written_yaw = saturate(trim.yaw_integral + yaw, 1.0)


def _steer(ctx: CockpitContext, dt: float) -> float:
    """The pedal that counters a propeller's swing, and weathercocking."""
    trim = ctx.memory.lateral
    trim.track_rad = math.nan
    trim.heading_error_rad += ctx.now.rates_body_rad_s[2] * dt
    drift_m_s = trim.heading_error_rad * length(vec3_at(ctx.now.velocity_ned_m_s))
    trim.cross_track_m = saturate(trim.cross_track_m + drift_m_s * dt, _MAX_CORRECTION / _PEDAL_PER_METRE)
    return _ground_pedal(ctx)


def _ground_pedal(ctx: CockpitContext) -> float:
    trim = ctx.memory.lateral
    return saturate(-_PEDAL_PER_RAD * trim.heading_error_rad - _PEDAL_PER_METRE * trim.cross_track_m, _MAX_CORRECTION)


def _level_wings(ctx: CockpitContext, dt: float) -> tuple[float, float]:
    """The corrections to the roll and yaw trims. It feeds back the track: the heading would excite the Dutch roll."""
    trim, aircraft, now = ctx.memory.lateral, ctx.aircraft, ctx.now
    # The propeller's swing goes on after lift-off, so some of the pedal that held it is kept.
    trim.yaw_integral += _PEDAL_KEPT_AT_LIFT_OFF * _ground_pedal(ctx)
    trim.heading_error_rad = trim.cross_track_m = 0.0
    north_m_s, east_m_s, _ = now.velocity_ned_m_s
    ground_m_s, track_rad = math.hypot(north_m_s, east_m_s), math.atan2(east_m_s, north_m_s)
    speed_m_s = max(now.instruments.airspeed_m_s, aircraft.stall_speed)
    if math.isnan(trim.track_rad) or ground_m_s < 0.3 * speed_m_s:
        trim.track_rad = track_rad
    bank_per_track = ground_m_s / (STANDARD_GRAVITY * _TRACK_TIME_RATIO * aircraft.bank_time_s)
    track_error_rad = math.remainder(trim.track_rad - track_rad, math.tau)
    bank_error_rad = saturate(bank_per_track * track_error_rad, _MAX_BANK_COMMAND_RAD) - now.instruments.bank_rad
    roll_rate = bank_error_rad / aircraft.bank_time_s - 0.3 * now.rates_body_rad_s[0]
    correction = saturate(roll_rate / full_stick_rates(aircraft, speed_m_s)[0], _MAX_CORRECTION)
    roll, yaw = (correction, 0.0) if aircraft.has_ailerons else (0.0, correction)

    side_load_at_stall = now.instruments.side_load_factor * (aircraft.stall_speed / speed_m_s) ** 2
    yaw_error = -side_load_at_stall / _SIDE_LOAD_PER_PEDAL if aircraft.coordinates_turns else yaw
    share = dt / (_INTEGRAL_TIME_RATIO * aircraft.bank_time_s)
    trim.roll_integral = saturate(trim.roll_integral + roll * share, _MAX_CORRECTION)
    trim.yaw_integral = saturate(trim.yaw_integral + yaw_error * share, _MAX_CORRECTION)
    return roll, yaw


def disengage_climb_trim(ctx: CockpitContext) -> None:
    ctx.memory.climb.is_armed = ctx.memory.climb.is_on = False


def update_climb_trim(ctx: CockpitContext, dt: float) -> None:
    """Holds the climb's pitch attitude with elevator trim, from lift-off until the pilot does something else."""
    climb, instruments = ctx.memory.climb, ctx.now.instruments
    stick, pitch = ctx.controls.pitch, instruments.pitch_rad
    leaves_climb = (stick < 0 and pitch < _MIN_CLIMB_PITCH_RAD) or (stick > 0 and pitch > _MAX_CLIMB_PITCH_RAD)
    if not ctx.aircraft.has_climb or ctx.controls.throttle < _TAKE_OFF_THROTTLE or instruments.crashed:
        disengage_climb_trim(ctx)
    elif instruments.on_ground:
        climb.is_armed, climb.pitch_cap_rad, climb.rate_error = True, _MAX_PITCH_COMMAND_RAD, math.nan
    elif leaves_climb or abs(instruments.bank_rad) > _MAX_CLIMB_BANK_RAD:
        disengage_climb_trim(ctx)
    elif climb.is_armed:
        climb.is_on = True
        if stick != 0.0:  # a push lowers the climb for good, and a pull restores it
            climb.pitch_cap_rad = min(pitch, _MAX_PITCH_COMMAND_RAD) if stick < 0 else _MAX_PITCH_COMMAND_RAD
        error_rad = min(_pitch_command_rad(ctx), climb.pitch_cap_rad) - pitch
        if stick < 0 or (stick > 0 and error_rad < -_PULL_MARGIN_RAD):
            climb.rate_error = math.nan
        else:  # it takes over a pull as that is eased, or the aircraft would sink back on to the runway
            _hold_pitch(ctx, error_rad, dt)


def speed_excess(ctx: CockpitContext, speed_ratio: float) -> float:
    """Of the indicated airspeed over that multiple of the stall speed, as a share of it."""
    return ctx.now.instruments.indicated_airspeed_m_s / (speed_ratio * ctx.aircraft.stall_speed) - 1


def _pitch_command_rad(ctx: CockpitContext) -> float:
    """Higher above the climb speed. Lower below it, except near the ground."""
    excess, is_low = speed_excess(ctx, CLIMB_SPEED_RATIO), ctx.now.instruments.height_m < _SAFE_HEIGHT_M
    return ctx.aircraft.climb_pitch_rad + _PITCH_PER_SPEED_EXCESS * (max(excess, 0.0) if is_low else excess)


def _hold_pitch(ctx: CockpitContext, error_rad: float, dt: float) -> None:
    """A PI loop on the Euler pitch rate, in incremental form for a bumpless start and stop."""
    climb, (_, q, r), bank = ctx.memory.climb, ctx.now.rates_body_rad_s, ctx.now.instruments.bank_rad
    rate_command = saturate(error_rad / _PITCH_TIME_CONSTANT_S, _MAX_TRIM_PITCH_RATE_RAD_S)
    error = rate_command - (q * math.cos(bank) - r * math.sin(bank))
    change = 0.0 if math.isnan(climb.rate_error) else error - climb.rate_error
    climb.rate_error = error
    _, full_rate = full_stick_rates(ctx.aircraft, max(ctx.now.instruments.airspeed_m_s, ctx.aircraft.stall_speed))
    ctx.controls.trim = saturate(ctx.controls.trim + (0.7 * change + 1.8 * error * dt) / full_rate, 1.0)


def full_stick_rates(aircraft: CockpitData, speed_m_s: float) -> tuple[float, float]:
    """Estimates of the steady roll rate and pitch rate at full stick, in rad/s."""
    if not aircraft.has_aerodynamics:
        return aircraft.fixed_roll_rate, aircraft.fixed_pitch_rate
    roll = min(speed_m_s * aircraft.roll_rate_per_speed, aircraft.max_roll_rate)
    # A steady pull-up is resisted by pitch damping, and by the stiffness at the angle of attack that its lift takes.
    alpha_per_rate_s = aircraft.mass_per_lift_slope / (0.5 * 1.2 * speed_m_s)
    resistance = aircraft.pitch_damping / speed_m_s + aircraft.pitch_stiffness * alpha_per_rate_s
    pitch = min(aircraft.pitch_power / max(resistance, 1e-9), aircraft.max_load * STANDARD_GRAVITY / speed_m_s)
    return clip(roll, 0.2, 6.0), clip(pitch, 0.05, 3.0)
