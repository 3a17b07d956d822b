"""The gain-scheduled loops that fly a `GuidanceCommand` with the stick, pedals, throttle and airbrake.

Climb and speed use total energy control (TECS; Lambregts, AIAA 83-2239): power sets the total energy rate, and pitch
its split between height and speed. The inner loops ask for an angular acceleration, and divide it by the control power.
"""

import math

from hingeline.autopilot.guidance import CLIMB_SPEED, MAX_BANK
from hingeline.autopilot.state import FlightPhase, Mode, UpdateContext, saturate, wrap_angle
from hingeline.dynamics.actuators import trimmed_command
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import blend, clip, rate_limit

_MAX_PULL = 0.4 * STANDARD_GRAVITY
_MAX_JERK = 1.0 * STANDARD_GRAVITY
_MAX_SPOILING_RATE = 0.3 * STANDARD_GRAVITY  # the lift over mass that the airbrakes may take away in a second
_MAX_SIDESLIP = math.radians(10.0)


def _scheduled(ctx: UpdateContext, row: int, share: float, column: int) -> float:
    return blend(ctx.schedule[row, column], ctx.schedule[min(row + 1, ctx.schedule_rows - 1), column], share)


def _look_up_derivatives(ctx: UpdateContext) -> None:
    """Interpolates the schedule. Beyond it, moments scale with dynamic pressure, and damping with density × TAS."""
    gains, speed = ctx.gains, max(ctx.nav.eas, 0.3 * ctx.aircraft.stall_speed)
    row, share = 0, 0.0
    for below in range(ctx.schedule_rows - 1):
        slower, faster = ctx.schedule[below, 0], ctx.schedule[below + 1, 0]
        if speed > slower:
            row, share = below, min((speed - slower) / (faster - slower), 1.0)
    ratio = speed / _scheduled(ctx, row, share, 0)
    pressure, damping = ratio * ratio, ratio * ctx.nav.eas_over_tas
    gains.pitch_power = pressure * _scheduled(ctx, row, share, 1)
    gains.pitch_stiffness = pressure * _scheduled(ctx, row, share, 2)
    gains.roll_power = pressure * _scheduled(ctx, row, share, 3)
    gains.dihedral_effect = pressure * _scheduled(ctx, row, share, 4)
    gains.yaw_power = pressure * _scheduled(ctx, row, share, 5)
    gains.yaw_stiffness = pressure * _scheduled(ctx, row, share, 6)
    gains.pitch_damping = damping * _scheduled(ctx, row, share, 7)
    gains.heave_damping = damping * _scheduled(ctx, row, share, 8)
    gains.roll_damping = damping * _scheduled(ctx, row, share, 9)
    gains.throttle_power = _thrust_over_mass(ctx) * _scheduled(ctx, row, share, 10)
    gains.trim_stick = _scheduled(ctx, row, share, 11)
    gains.pitch_rate_scale = _scheduled(ctx, row, share, 12)
    gains.path_scale = _scheduled(ctx, row, share, 13)
    gains.power_scale = _scheduled(ctx, row, share, 14)
    gains.roll_rate_scale = _scheduled(ctx, row, share, 15)
    gains.bank_scale = _scheduled(ctx, row, share, 16)
    gains.track_scale = _scheduled(ctx, row, share, 17)
    gains.yaw_rate_scale = _scheduled(ctx, row, share, 18)
    # With the centre of mass moved forward, the lift pitches the nose down.
    lever = ctx.sensors.centre_of_mass_shift_body[0] / ctx.aircraft.pitch_gyration_squared
    gains.pitch_stiffness += lever * gains.heave_damping * speed / ctx.nav.eas_over_tas
    gains.trim_stick += lever * STANDARD_GRAVITY * min(pressure, 1.0) / gains.pitch_power


def _thrust_over_mass(ctx: UpdateContext) -> float:
    """As a share of the standard aircraft's, kept above 0 so that it can be divided by."""
    return max(ctx.sensors.thrust_scale / ctx.sensors.mass_ratio, 0.05)


def best_climb(ctx: UpdateContext, altitude: float) -> float:
    """In m/s, at full power: the excess of thrust over drag, for the present mass and thrust."""
    aircraft = ctx.aircraft
    sink = aircraft.glide_slope * CLIMB_SPEED * aircraft.stall_speed
    standard = aircraft.climb_rate - aircraft.climb_rate_lapse * altitude
    return max((standard + sink) * _thrust_over_mass(ctx) - sink, 0.0) if aircraft.is_powered else 0.0


def loop_delay(ctx: UpdateContext) -> float:
    """The lag in every inner loop: half an update's zero-order hold, and the controls' own."""
    return 0.5 * ctx.dt + ctx.aircraft.control_lag


def bandwidth(ctx: UpdateContext, control_power: float) -> float:
    """The highest for a rate loop, in rad/s, before the control's rate limit or the loop's delay makes it ring."""
    return min(clip(3.0 * math.sqrt(control_power), 0.8, 6.0), 0.5 / loop_delay(ctx))


def schedule_gains(ctx: UpdateContext) -> None:
    """Successive loop closure: each outer loop's bandwidth is a fraction of that of the loop within it."""
    gains, delay = ctx.gains, loop_delay(ctx)
    if ctx.aircraft.kinematic_rate:
        gains.path, gains.bank, gains.track, gains.max_roll_rate = 1.0, 2.0, min(1.0, 0.2 / delay), 1.0
        return
    _look_up_derivatives(ctx)
    gains.pitch_rate = gains.pitch_rate_scale * bandwidth(ctx, gains.pitch_power)
    damping, stiffness = gains.pitch_damping + gains.pitch_rate, max(gains.pitch_stiffness, 0.0)
    gains.pitch_attitude = min(gains.pitch_rate**2 / 3.0 + 0.8 * stiffness, 0.3 * damping / delay)
    lag = (gains.heave_damping + damping) / (stiffness + gains.heave_damping * damping + gains.pitch_attitude) + delay
    gains.path = gains.path_scale * min(0.4 / lag, 1.2 * gains.heave_damping)

    gains.roll_rate = gains.roll_rate_scale * bandwidth(ctx, gains.roll_power)
    gains.bank = min(0.4 / (1.0 / (gains.roll_damping + gains.roll_rate) + delay), 2.0 * math.sqrt(gains.roll_power))
    gains.bank *= gains.bank_scale
    comfortable_rate = clip(8.0 / ctx.aircraft.stall_speed, 0.2, 0.8)
    gains.max_roll_rate = clip(0.6 * gains.roll_power / max(gains.roll_damping, 0.5), 0.05, comfortable_rate)
    gains.track = gains.track_scale * min(gains.bank / 4.0, 1.3 * gains.max_roll_rate)
    gains.yaw_rate = gains.yaw_rate_scale * 0.7 * bandwidth(ctx, gains.yaw_power)


def stick_for_command(command: float, trim: float) -> float:
    """The inverse of `trimmed_command`."""
    trim = saturate(trim, 1.0) if math.isfinite(trim) else 0.0
    excess = saturate(command, 1.0) - trim
    return saturate(2.0 * excess / (1.0 + math.sqrt(max(1.0 - 4.0 * trim * excess, 0.0))), 1.0)


def _turn_load_factor(ctx: UpdateContext) -> float:
    """The load factor for a level turn, 1 / cos(bank). Past 45° it eases off, since pulling would tighten a spiral."""
    upright = math.cos(ctx.nav.bank)
    return 1.0 / upright if upright > math.sqrt(0.5) else max(2.0 * upright, 0.0)


def _energy_rate(ctx: UpdateContext) -> float:
    """The specific total energy rate, dh/dt + (V/g) dV/dt: the climb that would hold the speed."""
    return ctx.nav.climb + ctx.nav.tas * ctx.nav.acceleration / STANDARD_GRAVITY


def _climb_per_speed(ctx: UpdateContext) -> float:
    """The climb that is traded for each m/s of speed error."""
    return min(ctx.gains.path / 4.0, 0.3) * ctx.nav.tas / STANDARD_GRAVITY


def _airbrake_allowed(ctx: UpdateContext) -> float:
    """As a share of `max_airbrake`. It extends no faster than the lift can be made up, and retracts for a pull-up."""
    nav, aircraft, present = ctx.nav, ctx.aircraft, max(-ctx.state.power_integral, 0.0)
    if ctx.sensors.stalled or (aircraft.is_powered and ctx.guidance.climb > max(nav.climb, 0.0) + 0.03 * nav.tas):
        return max(present - ctx.dt, 0.0)
    spoiled_lift = aircraft.max_airbrake * aircraft.airbrake_alpha * ctx.gains.heave_damping * nav.tas
    return min(present + ctx.dt * _MAX_SPOILING_RATE / max(spoiled_lift, 1e-3), 1.0)


def control_energy(ctx: UpdateContext) -> None:
    """TECS's energy loop: integrates the error in total energy rate into throttle and, when landing, airbrake."""
    nav, state, controls, aircraft, guidance = ctx.nav, ctx.state, ctx.controls, ctx.aircraft, ctx.guidance
    may_brake = state.mode == Mode.LAND and aircraft.braked_slope > aircraft.glide_slope + 0.002
    if math.isnan(state.power_integral):
        state.power_integral = controls.throttle if math.isfinite(controls.throttle) else 0.0
    climb = nav.climb if math.isnan(guidance.climb) else guidance.climb
    error = climb + 0.6 * _climb_per_speed(ctx) * (guidance.eas - state.filtered_eas) - _energy_rate(ctx)
    slope_per_power = ctx.gains.throttle_power / STANDARD_GRAVITY
    if may_brake and state.power_integral <= 0.0:
        slope_per_power = max(aircraft.braked_slope - aircraft.glide_slope, 0.03)
    frequency = ctx.gains.power_scale * clip(0.7 * ctx.gains.path, 0.3, 0.8)
    power = state.power_integral + ctx.dt * frequency * error / (nav.tas * slope_per_power)
    most = max(state.power_integral, 1.0) if aircraft.is_powered else 0.0
    least = -_airbrake_allowed(ctx) if may_brake else 0.0
    if state.phase == FlightPhase.FLARE and (aircraft.is_powered or nav.climb < climb):
        least = min(state.power_integral, 0.0)  # more airbrake would take the lift that the flare needs
    state.power_integral = clip(power, least, most)
    if state.phase == FlightPhase.TAKEOFF or state.phase == FlightPhase.GO_AROUND:
        state.power_integral = most * aircraft.takeoff_power
    controls.throttle = max(state.power_integral, 0.0)
    if state.mode == Mode.LAND:
        controls.airbrake = aircraft.max_airbrake * max(-state.power_integral, 0.0)


def _speed_limited_climb(ctx: UpdateContext) -> float:
    """TECS's speed priority: the commanded climb, limited to what keeps the speed within its bounds."""
    state, aircraft, guidance = ctx.state, ctx.aircraft, ctx.guidance
    energy_rate, per_speed = _energy_rate(ctx), _climb_per_speed(ctx)
    if state.phase == FlightPhase.FLARE:
        return guidance.climb
    slowest, fastest = CLIMB_SPEED * aircraft.stall_speed, math.inf
    if not math.isnan(guidance.eas):
        slowest, fastest = min(guidance.eas, slowest), 1.25 * guidance.eas
    if not aircraft.is_powered and state.mode != Mode.LAND:
        return energy_rate + per_speed * (state.filtered_eas - (slowest if math.isnan(guidance.eas) else guidance.eas))
    if state.phase == FlightPhase.FINAL or not aircraft.is_powered:
        slowest = 0.88 * guidance.eas if aircraft.is_powered else 0.97 * guidance.eas
    most = energy_rate + per_speed * (state.filtered_eas - slowest)
    if state.phase == FlightPhase.TAKEOFF or state.phase == FlightPhase.GO_AROUND:
        most = max(most, 0.25 * min(aircraft.climb_slope * ctx.nav.tas, best_climb(ctx, ctx.nav.altitude)))
    least = min(energy_rate + per_speed * (state.filtered_eas - fastest), 0.0)
    return min(max(guidance.climb, least), most)


def control_climb(ctx: UpdateContext) -> None:
    """Climb error gives a flight-path rate, which is fed forward as alpha and tracked by a PI pitch-rate loop."""
    nav, gains, state = ctx.nav, ctx.gains, ctx.state
    load, upright = _turn_load_factor(ctx), math.cos(nav.bank)
    gravity_turn = STANDARD_GRAVITY / nav.tas
    climb_error = _speed_limited_climb(ctx) - nav.climb
    # Ground effect grows faster than the pitch rate's integrator can follow.
    is_flaring = state.phase == FlightPhase.FLARE
    state.flare_integral = state.flare_integral + ctx.dt * 0.4 * gains.path**2 * climb_error if is_flaring else 0.0
    pull = gains.path * climb_error + ctx.guidance.climb_acceleration + state.flare_integral
    dive_factor = clip(-6.0 * nav.climb / nav.tas, 1.0, 3.0)
    pull = clip(pull, -_MAX_PULL, dive_factor * _MAX_PULL) * min(load, 1.0)
    if ctx.sensors.stalled and nav.alpha > 0.0:
        pull = -_MAX_PULL
    is_engaging = math.isnan(state.pitch_integral)
    if is_engaging:
        state.gamma_rate = 0.0
    state.gamma_rate = rate_limit(state.gamma_rate, pull / nav.tas, ctx.dt * _MAX_JERK / nav.tas)

    stiffness = max(gains.pitch_stiffness, 0.0) + gains.pitch_attitude
    alpha = (state.gamma_rate + gravity_turn * (load * math.cos(nav.pitch) - 1.0)) / gains.heave_damping
    alpha += ctx.aircraft.airbrake_alpha * min(ctx.sensors.airbrake_extension, ctx.aircraft.max_airbrake)
    # As the speed falls the nose must rise, only to keep the lift.
    alpha_rate = -2.0 * load * gravity_turn / gains.heave_damping * nav.acceleration / nav.tas
    wanted_q = state.gamma_rate + gravity_turn * (load - upright) * math.cos(nav.pitch)
    error = wanted_q - nav.q
    command = (stiffness * alpha + gains.pitch_damping * wanted_q + gains.pitch_rate * error) / gains.pitch_power
    if is_engaging:
        state.pitch_integral = trimmed_command(ctx.controls.pitch, ctx.controls.trim) - command
    _move_elevator(ctx, command, gains.pitch_attitude * error + stiffness * alpha_rate)


def hold_pitch_rate(ctx: UpdateContext, wanted_q: float) -> None:
    """The PI pitch-rate loop alone: on the ground, the flight path cannot follow the nose."""
    gains, error = ctx.gains, wanted_q - ctx.nav.q
    if math.isnan(ctx.state.pitch_integral):
        ctx.state.pitch_integral = trimmed_command(ctx.controls.pitch, ctx.controls.trim)
    ctx.state.gamma_rate = 0.0
    integrand = gains.pitch_attitude * error + max(gains.pitch_stiffness, 0.0) * wanted_q
    _move_elevator(ctx, gains.pitch_rate * error / gains.pitch_power, integrand)


def set_elevator(ctx: UpdateContext, command: float) -> None:
    """Open loop. The integrator follows, so that the loop takes over without a bump."""
    ctx.state.pitch_integral, ctx.state.gamma_rate = command, 0.0
    ctx.controls.pitch = stick_for_command(command, ctx.controls.trim)


def _move_elevator(ctx: UpdateContext, command: float, integrand: float) -> None:
    """Adds the integrator, which stops while the elevator is saturated (anti-windup)."""
    state = ctx.state
    if abs(command + state.pitch_integral) < 1.0 or integrand * (command + state.pitch_integral) < 0.0:
        state.pitch_integral = saturate(state.pitch_integral + ctx.dt * integrand / ctx.gains.pitch_power, 1.5)
    ctx.controls.pitch = stick_for_command(command + state.pitch_integral, ctx.controls.trim)


def control_turn(ctx: UpdateContext) -> None:
    """A coordinated turn: a bank loop round a PI roll-rate loop, and a yaw damper that also nulls the sideslip."""
    nav, gains, state, controls, aircraft = ctx.nav, ctx.gains, ctx.state, ctx.controls, ctx.aircraft
    p, r = nav.p, nav.r
    if math.isnan(state.roll_integral):
        state.roll_integral = trimmed_command(controls.roll, controls.roll_trim)
        state.yaw_integral = trimmed_command(controls.yaw, controls.yaw_trim)
    wingtip_bank_limit = 0.5 * max(aircraft.wing_strike_bank, 0.02) + max(nav.wheel_height, 0.0) / aircraft.span
    balanced_bank = saturate(math.atan(ctx.guidance.turn_rate * nav.tas / STANDARD_GRAVITY), MAX_BANK)
    wanted_bank = saturate(balanced_bank - saturate(state.filtered_side_force, 0.2), wingtip_bank_limit)
    turn_rate = STANDARD_GRAVITY * math.sin(nav.bank) * _turn_load_factor(ctx) / nav.tas
    upset_factor = clip(4.0 * abs(nav.bank) - 1.5, 1.0, 4.0)
    roll_rate = saturate(gains.bank * wrap_angle(wanted_bank - nav.bank), upset_factor * gains.max_roll_rate)
    error = roll_rate - turn_rate * math.sin(nav.pitch) - p

    # The decrab asks for the sideslip that puts the nose along the runway, and feeds forward the controls for it.
    decrab = ctx.guidance.decrab if aircraft.has_rudder else 0.0
    wanted_beta = decrab * saturate(nav.beta - wrap_angle(state.line_course - nav.heading), _MAX_SIDESLIP)
    rolling = gains.roll_damping * roll_rate + gains.roll_rate * error
    aileron = (rolling - gains.dihedral_effect * nav.beta * decrab) / gains.roll_power
    if abs(aileron + state.roll_integral) < 1.0:
        integral_gain = 0.15 * gains.roll_rate * (gains.roll_rate + gains.roll_damping)
        state.roll_integral = saturate(state.roll_integral + ctx.dt * integral_gain * error / gains.roll_power, 1.0)
    controls.roll = stick_for_command(aileron + state.roll_integral, controls.roll_trim)

    if not aircraft.has_rudder:
        return
    steady_r = turn_rate * math.cos(nav.bank) * math.cos(nav.pitch) + p * math.tan(saturate(nav.alpha, 0.5))
    beta_error, frequency = nav.beta - wanted_beta, gains.yaw_rate
    yawing = frequency * (1.4 * (steady_r - r) + 0.7 * frequency * beta_error) - gains.yaw_stiffness * wanted_beta
    state.yaw_integral = saturate(state.yaw_integral + ctx.dt * 0.1 * frequency**3 * beta_error / gains.yaw_power, 0.7)
    controls.yaw = stick_for_command(yawing / gains.yaw_power + state.yaw_integral, controls.yaw_trim)
