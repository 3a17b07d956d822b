"""Control laws: each changes the command on its way to the mixing, with gains from the aircraft's own derivatives."""

from hingeline.flight.airframe.tables import WANTED_MARGIN
from hingeline.flight.craft import Craft
from hingeline.flight.kernel.moving import load_factor
from hingeline.physics.air import SEA_LEVEL_DENSITY, STANDARD_GRAVITY
from hingeline.physics.law import law
from hingeline.physics.maths import at_least, at_most, clip, sqrt, where, zero_like
from hingeline.physics.vectors import Vec3, cross, times

WANTED_YAW_STIFFNESS = 0.04  # Cn_beta
_WANTED_DAMPING = 0.7
_FASTEST_LIMITER = 4.5  # rad/s: any quicker and the surfaces' rate limit makes it overshoot


@law
def _pressure(craft: Craft) -> float:
    """The dynamic pressure, kept above that at half the stall speed so that gains stay finite."""
    return at_least(craft.air.dynamic_pressure, 0.125 * SEA_LEVEL_DENSITY * craft.airframe.stall_speed**2)


@law
def _per_inertia(craft: Craft, moments: Vec3, scale: float) -> Vec3:
    inertia = craft.airframe.inertia
    return Vec3(moments.x / inertia.x.x * scale, moments.y / inertia.y.y * scale, moments.z / inertia.z.z * scale)


@law
def _control_power(craft: Craft) -> Vec3:
    """Angular acceleration for a unit of each control."""
    return _per_inertia(craft, craft.airframe.handling.control_power + Vec3(1e-9, 1e-9, 1e-9), _pressure(craft))


@law
def natural_damping(craft: Craft) -> Vec3:
    """How fast the panels damp each rate, per second."""
    return _per_inertia(craft, craft.airframe.handling.damping, 0.5 * craft.air.density * craft.air.speed)


@law
def _wanted_stiffness(craft: Craft) -> Vec3:
    """Restoring moments over dynamic pressure, for a radian: the aircraft's own, or the least that flies well."""
    airframe, handling = craft.airframe, craft.airframe.handling
    pitch = at_least(handling.pitch_stiffness, WANTED_MARGIN * handling.lift_slope * airframe.chord)
    return Vec3(0.0, pitch, at_least(handling.yaw_stiffness, WANTED_YAW_STIFFNESS * airframe.wing_area * airframe.span))


@law
def _added_damping(craft: Craft) -> Vec3:
    squared, natural = _per_inertia(craft, _wanted_stiffness(craft), _pressure(craft)), natural_damping(craft)
    pitch, yaw = 2.0 * _WANTED_DAMPING * sqrt(squared.y) - natural.y, _WANTED_DAMPING * sqrt(squared.z) - natural.z
    return Vec3(0.2 * natural.x, clip(pitch, 0.0, 8.0), clip(yaw, 0.0, 4.0))


@law
def _load_per_alpha(craft: Craft) -> float:
    airframe = craft.airframe
    return _pressure(craft) * (airframe.handling.lift_slope + 1e-9) / (airframe.mass * STANDARD_GRAVITY)


@law
def stiffen(craft: Craft, max_load: float, max_roll_rate: float) -> None:
    """As the speed rises, gear the controls down until full stick asks for little more than the limits."""
    command, power, pressure = craft.command, _control_power(craft), _pressure(craft)
    natural, added = natural_damping(craft), _added_damping(craft)
    path_rate = STANDARD_GRAVITY * _load_per_alpha(craft) / at_least(craft.air.speed, 1.0)
    stiffness = _per_inertia(craft, _wanted_stiffness(craft), pressure)
    resistance = stiffness.y + (natural.y + added.y) * path_rate
    pitch_gearing = at_most(1.25 * max_load / _load_per_alpha(craft) * resistance / power.y, 1.0)
    neutral = craft.airframe.handling.zero_lift_pitch
    command.pitch = neutral + (command.pitch - neutral) * pitch_gearing
    command.roll *= at_most(max_roll_rate * at_least(natural.x + added.x, 1.5) / power.x, 1.0)
    command.yaw *= at_most(2.0 * SEA_LEVEL_DENSITY * craft.airframe.stall_speed**2 / pressure, 1.0)


@law
def spare_yaw_control(craft: Craft) -> None:
    """Where the yaw control must stand in for a fin, the pilot may use only what that leaves over.

    The pedals ask for a small sideslip, and roll is held to what the yaw control can keep balanced.
    """
    command, air, handling, power = craft.command, craft.air, craft.airframe.handling, _control_power(craft)
    if not handling.control_power.z:
        return
    wanted = _wanted_stiffness(craft).z
    most_beta = at_most(0.25 * handling.control_power.z / (wanted - handling.yaw_stiffness), 0.15)
    pedal_gearing = at_most(most_beta * wanted / handling.control_power.z, 1.0)
    roll_gearing = clip(0.4 * power.z / (power.x * (abs(air.vane_alpha) + 0.05)), 0.2, 1.0)
    slipping = abs(air.velocity_body.y) / (at_least(air.speed, 1.0) * most_beta)
    command.yaw *= where(craft.state.on_ground, 1.0, pedal_gearing)
    command.roll *= roll_gearing * clip(2.5 - slipping, 0.3, 1.0)


@law
def augment(craft: Craft) -> None:
    """Feed attack and sideslip back to the surfaces, to make up whatever static stability the shape lacks."""
    handling, wanted, air = craft.airframe.handling, _wanted_stiffness(craft), craft.air
    flying = at_most(air.dynamic_pressure / _pressure(craft), 1.0)
    if handling.control_power.y:
        craft.command.pitch -= (
            (wanted.y - handling.pitch_stiffness) / handling.control_power.y * air.vane_alpha * flying
        )
    if handling.control_power.z:
        beta = air.velocity_body.y / at_least(air.speed, 1.0)
        craft.command.yaw += (wanted.z - handling.yaw_stiffness) / handling.control_power.z * beta * flying


@law
def damp_rates(craft: Craft) -> None:
    """The yaw damper leaves alone the rate of a balanced turn, and of a roll about the flight path."""
    command, air, (p, q, r) = craft.command, craft.air, craft.state.rates_body
    added, power = _added_damping(craft), _control_power(craft)
    forward = at_least(air.velocity_body.x, 0.5 * craft.airframe.stall_speed)
    balanced_r = (craft.world.gravity * air.ned_from_body.z.y + p * air.velocity_body.z) / forward
    command.roll -= added.x / power.x * p
    command.pitch -= added.y / power.y * q
    command.yaw -= added.z / power.z * (r - balanced_r)


@law
def prevent_departure(craft: Craft, max_roll_rate: float, max_alpha: float) -> None:
    """A quick roll trades attack for sideslip faster than any elevator can answer (Phillips's inertia coupling).

    So roll gives way to pitch, the pedals give way to both, and what is left over is fed back hard.
    """
    command, air, power, p = craft.command, craft.air, _control_power(craft), craft.state.rates_body.x
    alpha = air.vane_alpha
    used = at_most(at_least(abs(craft.state.stick_pitch), at_least(alpha / max_alpha, -8.0 * alpha)), 1.0)
    share = 1.0 - 0.7 * used * used
    most_rate = max_roll_rate * share
    command.roll = command.roll * share - 10.0 * (p - clip(p, -most_rate, most_rate)) / power.x
    flying = (air.velocity_body.x > 0.3 * craft.airframe.stall_speed) & (not craft.state.on_ground)
    beta, most_beta = air.velocity_body.y / at_least(air.speed, 1.0), at_most(3.0 / _load_per_alpha(craft), 0.2) * share
    pedals = command.yaw * share * at_least(1.0 - abs(p), 0.0)
    command.yaw = where(flying, pedals + 12.0 * (beta - clip(beta, -most_beta, most_beta)) / power.z, command.yaw)


@law
def limit(craft: Craft, loads: tuple[float, float], alphas: tuple[float, float], dt: float) -> None:
    """Allow only the pitch acceleration from which the aircraft can still settle on its limit.

    It works from the last step's measured load and moment (incremental inversion), so it needs no exact model.
    """
    state, air, airframe, command = craft.state, craft.air, craft.airframe, craft.command
    load, per_load = load_factor(craft), 1.0 / _load_per_alpha(craft)
    room_up = at_most(alphas[1] - air.alpha, (loads[1] - load) * per_load)
    room_down = at_least(alphas[0] - air.alpha, (loads[0] - load) * per_load)
    if not dt:  # in a trim there is no last step, so the limits are walls
        command.pitch += where(state.on_ground, 0.0, 300.0 * (at_most(room_up, 0.0) + at_least(room_down, 0.0)))
        return

    applied = zero_like(load)
    for number, share in enumerate(airframe.handling.pitch_of_parts):
        if share:
            applied += share * state.part_values[number]
    gyroscopic = cross(state.rates_body, times(airframe.inertia, state.rates_body))
    pitching = times(airframe.inverse_inertia, state.moment_body * (1.0 / craft.external.mass_scale) - gyroscopic).y
    falling = craft.world.gravity * air.ned_from_body.z.z - STANDARD_GRAVITY * load
    alpha_rate = state.rates_body.y + (falling - state.rates_body.x * air.velocity_body.y) / at_least(air.speed, 1.0)
    power = _control_power(craft).y
    frequency = clip(1.3 * sqrt(power), 1.0, _FASTEST_LIMITER)
    steadying = applied - (pitching + 2.0 * frequency * alpha_rate) / power
    per_room = frequency * frequency / power
    limited = clip(command.pitch, steadying + per_room * room_down, steadying + per_room * room_up)
    flying = (air.velocity_body.x > 0.3 * airframe.stall_speed) & (not state.on_ground)
    command.pitch = where(flying, limited, command.pitch)
