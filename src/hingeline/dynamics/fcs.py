"""The flight control system. Each law changes `craft.command`, with gains from the derivatives at this Mach number."""

from hingeline.dynamics.constants import AUGMENTED_STATIC_MARGIN
from hingeline.dynamics.integrator import load_factor
from hingeline.dynamics.mach import derivatives_now
from hingeline.dynamics.state import Craft
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY
from hingeline.physics.maths import blend, clip, maximum, minimum, sqrt, where
from hingeline.physics.rigid_body import angular_acceleration
from hingeline.physics.vectors import Vec3, dot

FULLY_GEARED_PULL = 0.6
"""A transport's pitch gearing is 1 at zero lift, and reaches the scheduled one at this much stick from there."""

_AUGMENTED_CN_BETA = 0.04  # per radian
_TARGET_DAMPING_RATIO = 0.7
_ROLLING_LOAD_RESERVE = 0.015  # a roll takes some of the elevons' rate
_DENSITY_SCALE_HEIGHT = 9000.0  # m
_MAX_SERVO_PHASE = 0.6  # radians
_MAX_LIMITER_FREQUENCY = 4.5  # rad/s: any quicker and the surfaces' rate limit makes it overshoot


def _scheduling_pressure(craft: Craft) -> float:
    """The dynamic pressure, kept above that at half the stall speed so that gains stay finite."""
    return maximum(craft.air.dynamic_pressure, 0.125 * SEA_LEVEL_DENSITY * craft.airframe.stall_speed**2)


def _per_inertia(craft: Craft, moments: Vec3, scale: float) -> Vec3:
    inertia = craft.airframe.inertia
    return Vec3(moments.x / inertia.x.x * scale, moments.y / inertia.y.y * scale, moments.z / inertia.z.z * scale)


def _control_power(craft: Craft) -> Vec3:
    """The angular acceleration, in rad/s², for full roll, pitch and yaw commands."""
    return _per_inertia(
        craft, derivatives_now(craft).control_power + Vec3(1e-9, 1e-9, 1e-9), _scheduling_pressure(craft)
    )


def natural_damping(craft: Craft) -> Vec3:
    """The airframe's own (-L_p, -M_q, -N_r), in 1/s."""
    return _per_inertia(craft, derivatives_now(craft).damping, 0.5 * craft.air.density * craft.air.speed)


def _target_stiffness(craft: Craft) -> Vec3:
    """Pitch and yaw stiffness over dynamic pressure, per radian: the airframe's own, or the augmented minimum."""
    airframe, derivatives = craft.airframe, derivatives_now(craft)
    pitch = maximum(derivatives.pitch_stiffness, AUGMENTED_STATIC_MARGIN * derivatives.lift_slope * airframe.chord)
    return Vec3(0.0, pitch, maximum(derivatives.yaw_stiffness, _AUGMENTED_CN_BETA * airframe.wing_area * airframe.span))


def _within_servos(craft: Craft, frequency: float) -> float:
    """A loop's frequency in rad/s, kept to where slow servos leave it a phase margin."""
    lag = craft.airframe.servo_lag
    return minimum(frequency, _MAX_SERVO_PHASE / lag) if lag else frequency


def _added_damping(craft: Craft) -> Vec3:
    """What the dampers add to the natural damping, per second."""
    squared, natural = (
        _per_inertia(craft, _target_stiffness(craft), _scheduling_pressure(craft)),
        natural_damping(craft),
    )
    pitch, yaw = (
        2.0 * _TARGET_DAMPING_RATIO * sqrt(squared.y) - natural.y,
        _TARGET_DAMPING_RATIO * sqrt(squared.z) - natural.z,
    )
    roll, pitch, yaw = 0.2 * natural.x, clip(pitch, 0.0, 8.0), clip(yaw, 0.0, 4.0)
    return Vec3(_within_servos(craft, roll), _within_servos(craft, pitch), _within_servos(craft, yaw))


def _load_per_alpha(craft: Craft) -> float:
    """n/alpha, in g per radian."""
    airframe = craft.airframe
    return _scheduling_pressure(craft) * (derivatives_now(craft).lift_slope + 1e-9) / (airframe.mass * STANDARD_GRAVITY)


def schedule_gearing(craft: Craft, loads: tuple[float, float], max_roll_rate: float) -> None:
    """Gain scheduling on dynamic pressure, so that full stick commands little more than the load and roll limits."""
    command, power, pressure = craft.command, _control_power(craft), _scheduling_pressure(craft)
    natural, added = natural_damping(craft), _added_damping(craft)
    path_rate = STANDARD_GRAVITY * _load_per_alpha(craft) / maximum(craft.air.speed, 1.0)
    stiffness = _per_inertia(craft, _target_stiffness(craft), pressure)
    resistance = stiffness.y + (natural.y + added.y) * path_rate
    neutral = derivatives_now(craft).zero_lift_pitch
    full_load = where(command.pitch > neutral, loads[1], 1.0 - loads[0])
    pitch_gearing = minimum(1.25 * full_load / _load_per_alpha(craft) * resistance / power.y, 1.0)
    pull = command.pitch - neutral
    if not craft.airframe.is_agile:
        # One gearing over the whole travel makes a held stick a load command, which has no speed stability.
        pitch_gearing /= blend(pitch_gearing, 1.0, minimum(abs(pull) / FULLY_GEARED_PULL, 1.0))
    command.pitch = neutral + pull * pitch_gearing
    command.roll *= minimum(max_roll_rate * maximum(natural.x + added.x, 1.5) / power.x, 1.0)
    command.yaw *= minimum(2.0 * SEA_LEVEL_DENSITY * craft.airframe.stall_speed**2 / pressure, 1.0)


def reserve_yaw_authority(craft: Craft) -> None:
    """For an aircraft that is unstable in yaw: limit the pilot's commands, to leave yaw control for stabilising it.

    The pedals command only a small sideslip, and roll is limited to what the yaw control can coordinate.
    """
    command, air, derivatives, power = craft.command, craft.air, derivatives_now(craft), _control_power(craft)
    if not derivatives.control_power.z:
        return
    target = _target_stiffness(craft).z
    max_beta = minimum(0.25 * derivatives.control_power.z / (target - derivatives.yaw_stiffness), 0.15)
    pedal_gearing = minimum(max_beta * target / derivatives.control_power.z, 1.0)
    roll_gearing = clip(0.4 * power.z / (power.x * (abs(air.vane_alpha) + 0.05)), 0.2, 1.0)
    slipping = abs(air.velocity_body.y) / (maximum(air.speed, 1.0) * max_beta)
    command.yaw *= where(craft.state.on_ground, 1.0, pedal_gearing)
    command.roll *= roll_gearing * clip(2.5 - slipping, 0.3, 1.0)


def augment_stability(craft: Craft) -> None:
    """Alpha and beta feedback, which makes up the static stability that the airframe lacks."""
    derivatives, target, air = derivatives_now(craft), _target_stiffness(craft), craft.air
    flying = minimum(air.dynamic_pressure / _scheduling_pressure(craft), 1.0)
    if derivatives.control_power.y:
        craft.command.pitch -= (
            (target.y - derivatives.pitch_stiffness) / derivatives.control_power.y * air.vane_alpha * flying
        )
    if derivatives.control_power.z:
        beta = air.velocity_body.y / maximum(air.speed, 1.0)
        craft.command.yaw += (target.z - derivatives.yaw_stiffness) / derivatives.control_power.z * beta * flying


def damp_rates(craft: Craft) -> None:
    """Roll, pitch and yaw dampers. The yaw damper excludes a coordinated turn and a stability-axis roll."""
    command, air, (p, q, r) = craft.command, craft.air, craft.state.rates_body
    added, power = _added_damping(craft), _control_power(craft)
    forward = maximum(air.velocity_body.x, 0.5 * craft.airframe.stall_speed)
    balanced_r = (craft.world.gravity * air.ned_from_body.z.y + p * air.velocity_body.z) / forward
    command.roll -= added.x / power.x * p
    command.pitch -= added.y / power.y * q
    command.yaw -= added.z / power.z * (r - balanced_r)
    if craft.airframe.servo_lag:
        _lead_servos(craft, r - balanced_r)


def _lead_servos(craft: Craft, excess_yaw_rate: float) -> None:
    """Feed back the pitch and yaw motion as it will be once slow servos have moved, to first order in their lag.

    The rates of change come from the linear derivatives, and are zero in steady flight.
    """
    command, air, airframe, q = craft.command, craft.air, craft.airframe, craft.state.rates_body.y
    derivatives, pressure, speed = derivatives_now(craft), _scheduling_pressure(craft), maximum(air.speed, 1.0)
    added, natural, power = _added_damping(craft), natural_damping(craft), _control_power(craft)
    own = _per_inertia(craft, Vec3(0.0, derivatives.pitch_stiffness, derivatives.yaw_stiffness), pressure)
    augmented = _per_inertia(craft, _target_stiffness(craft), pressure) - own
    lead = where(craft.state.on_ground, 0.0, airframe.servo_lag)
    alpha, beta = air.vane_alpha - airframe.derivatives.zero_lift_alpha, air.velocity_body.y / speed
    alpha_rate = q + STANDARD_GRAVITY * (air.ned_from_body.z.z - _load_per_alpha(craft) * alpha) / speed
    pitching = power.y * (command.pitch - derivatives.zero_lift_pitch) - own.y * alpha - natural.y * q
    yawing = power.z * command.yaw + own.z * beta - natural.z * excess_yaw_rate
    command.pitch -= lead * (augmented.y * alpha_rate + added.y * pitching) / power.y
    command.yaw -= lead * (augmented.z * excess_yaw_rate + added.z * yawing) / power.z


def prevent_departure(craft: Craft, max_roll_rate: float, max_alpha: float) -> None:
    """Limit inertia coupling (Phillips): a fast roll trades alpha for beta faster than the elevator can respond.

    The roll command is reduced at high alpha, the yaw command in a roll, and any excess is fed back at high gain.
    """
    command, air, power, p = craft.command, craft.air, _control_power(craft), craft.state.rates_body.x
    alpha = air.vane_alpha
    used = minimum(maximum(abs(craft.state.stick_pitch), maximum(alpha / max_alpha, -8.0 * alpha)), 1.0)
    share = 1.0 - 0.7 * used * used
    max_rate = max_roll_rate * share
    command.roll = command.roll * share - _within_servos(craft, 10.0) * (p - clip(p, -max_rate, max_rate)) / power.x
    flying = (air.velocity_body.x > 0.3 * craft.airframe.stall_speed) & (not craft.state.on_ground)
    beta, max_beta = air.velocity_body.y / maximum(air.speed, 1.0), minimum(3.0 / _load_per_alpha(craft), 0.2) * share
    pedals = command.yaw * share * maximum(1.0 - abs(p), 0.0)
    command.yaw = where(flying, pedals + 12.0 * (beta - clip(beta, -max_beta, max_beta)) / power.z, command.yaw)


def _applied_pitch(craft: Craft) -> float:
    """The pitch command that would hold the parts where they are. Their throws may differ up and down."""
    applied = 0.0
    for part, share in zip(craft.airframe.parts, craft.airframe.derivatives.pitch_of_parts, strict=False):
        if share:
            up, down = abs(part.mixing.throw_up), abs(part.mixing.throw_down)
            offset = craft.state.part_values[part.number] - part.mixing.neutral
            throw = where(offset * part.mixing.throw_up > 0.0, up, down)
            applied += share * offset * 0.5 * (up + down) / maximum(throw, 1e-9)
    return applied


def _dynamic_pressure_growth(craft: Craft) -> float:
    """Its rate of change over its value, in 1/s. At one angle of attack the load grows as fast."""
    state, air = craft.state, craft.air
    acceleration = state.force_body * (1.0 / (state.mass_ratio * craft.airframe.mass))
    acceleration += air.ned_from_body.z * craft.world.gravity
    speed_growth = dot(acceleration, air.velocity_body) / maximum(air.speed, craft.airframe.stall_speed) ** 2
    return 2.0 * speed_growth + state.velocity_ned.z * (1.0 / _DENSITY_SCALE_HEIGHT)


def protect_envelope(craft: Craft, loads: tuple[float, float], alphas: tuple[float, float], dt: float) -> None:
    """The g and alpha limiter: allows only a pitch acceleration from which the aircraft can settle on the limit.

    It works from the last step's load, moment and rate of alpha (incremental inversion), so it needs no exact model.
    """
    state, air, airframe, command = craft.state, craft.air, craft.airframe, craft.command
    power, per_load = _control_power(craft).y, 1.0 / _load_per_alpha(craft)
    frequency = _within_servos(craft, clip(1.3 * sqrt(power), 1.0, _MAX_LIMITER_FREQUENCY))
    lead = 2.0 / frequency + airframe.servo_lag
    load = load_factor(craft)
    if dt:
        reserve = _ROLLING_LOAD_RESERVE * minimum(abs(state.rates_body.x), 1.0)
        # Slowing through Mach 1 moves the lift forward and pitches the nose up, so there it is no relief.
        growth, subsonic = _dynamic_pressure_growth(craft), clip(3.0 * (0.7 - air.mach), 0.0, 1.0)
        load *= 1.0 + lead * maximum(growth, subsonic * growth) + reserve
    alpha_margin_up = minimum(alphas[1] - air.alpha, (loads[1] - load) * per_load)
    alpha_margin_down = maximum(alphas[0] - air.alpha, (loads[0] - load) * per_load)
    if not dt:  # in a trim there is no last step, so a high gain stands in for the limiter
        command.pitch += where(
            state.on_ground, 0.0, 300.0 * (minimum(alpha_margin_up, 0.0) + maximum(alpha_margin_down, 0.0))
        )
        return

    moment = state.moment_body * (1.0 / (craft.state.mass_ratio * craft.external.inertia_scale))
    pitching = angular_acceleration(airframe.inertia, airframe.inverse_inertia, state.rates_body, moment).y
    gain = frequency * frequency / power
    holding = _applied_pitch(craft) - pitching / power - gain * lead * state.alpha_rate
    limited = clip(command.pitch, holding + gain * alpha_margin_down, holding + gain * alpha_margin_up)
    flying = (air.velocity_body.x > 0.3 * airframe.stall_speed) & (not state.on_ground)
    command.pitch = where(flying, limited, command.pitch)
