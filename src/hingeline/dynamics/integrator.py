"""The integration stage, and the guard that keeps the state finite."""

import math

from hingeline.dynamics.launch import hold_in_launcher
from hingeline.dynamics.state import Craft
from hingeline.physics.air_data import alpha_rate
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import any_lane, clip, maximum, to_working_precision, where
from hingeline.physics.rigid_body import integrate_rotation, integrate_translation
from hingeline.physics.vectors import (
    Quat,
    Vec3,
    any_nonzero,
    cross,
    dot,
    length,
    mat_t_vec,
    mat_vec,
    quat_normalise,
    where_quat,
    where_vec,
)

_ZERO = Vec3(0.0, 0.0, 0.0)
_LEVEL = Quat(1.0, 0.0, 0.0, 0.0)
_MAX_ALPHA_RATE = 20.0  # rad/s


def add_force(craft: Craft, force_body: Vec3, point_body: Vec3) -> None:
    """Apply a force in N for this step, at a point in m from the centre of mass. Both are in body axes."""
    craft.state.force_body += force_body
    craft.state.moment_body += cross(point_body, force_body)


def load_factor(craft: Craft) -> float:
    """The normal load factor n_z, in g."""
    return -craft.state.force_body.z / (craft.state.mass_ratio * (craft.airframe.mass * STANDARD_GRAVITY))


def _external_force(craft: Craft) -> Vec3:
    force_body, force_ned = craft.external.force_body, craft.external.force_ned
    return force_body + mat_t_vec(craft.air.ned_from_body, force_ned) if any_nonzero(force_ned) else force_body


def start_loads(craft: Craft) -> None:
    """Start this step's sums of force and moment from the external loads."""
    craft.state.force_body, craft.state.moment_body = _external_force(craft), craft.external.moment_body
    craft.air.rate_damping = _ZERO


def scale_lift_and_drag(craft: Craft) -> None:
    """Apply `lift_scale` and `drag_scale` to the force that has been added since `start_loads`. Moments stay."""
    lift_scale, drag_scale, air = craft.external.lift_scale, craft.external.drag_scale, craft.air
    if (lift_scale != 1.0) | (drag_scale != 1.0):
        force = craft.state.force_body - _external_force(craft)
        drag = air.velocity_body * (dot(force, air.velocity_body) / maximum(air.speed * air.speed, 1e-12))
        craft.state.force_body += (force - drag) * (lift_scale - 1.0) + drag * (drag_scale - 1.0)


def integrate(craft: Craft, dt: float) -> None:
    state, airframe = craft.state, craft.airframe
    per_inertia_scale = 1.0 / (craft.state.mass_ratio * craft.external.inertia_scale)
    per_mass_scale = per_inertia_scale * craft.external.inertia_scale
    if any_nonzero(craft.external.centre_of_mass_shift_body):
        state.moment_body -= cross(craft.external.centre_of_mass_shift_body, state.force_body)
    if craft.has.launcher:
        hold_in_launcher(craft, airframe.mass / per_mass_scale, dt)
    specific_force = state.force_body * (per_mass_scale / airframe.mass)
    if dt:
        _update_alpha_rate(craft, specific_force)
    acceleration_ned = mat_vec(craft.air.ned_from_body, specific_force)
    acceleration_ned += Vec3(0.0, 0.0, craft.world.gravity)
    position_ned, velocity_ned = integrate_translation(state.position_ned, state.velocity_ned, acceleration_ned, dt)
    attitude, rates_body = integrate_rotation(
        airframe.inertia,
        airframe.inverse_inertia,
        state.attitude,
        state.rates_body,
        state.moment_body * per_inertia_scale,
        craft.air.rate_damping * per_inertia_scale,
        dt,
    )
    commit_motion(craft, position_ned, velocity_ned, attitude, rates_body)


def _update_alpha_rate(craft: Craft, specific_force: Vec3) -> None:
    """The next step's aerodynamics use it. The limit keeps it finite."""
    velocity = craft.air.velocity_body
    change = specific_force + craft.air.ned_from_body.z * craft.world.gravity - cross(craft.state.rates_body, velocity)
    craft.state.alpha_rate = clip(alpha_rate(velocity, change), -_MAX_ALPHA_RATE, _MAX_ALPHA_RATE)


def commit_motion(craft: Craft, position_ned: Vec3, velocity_ned: Vec3, attitude: Quat, rates_body: Vec3) -> None:
    """Store the new motion. A crashed aircraft, or one whose result is not finite, stops where it was."""
    state = craft.state
    is_valid = _finite(to_working_precision(_sum(position_ned)) + _sum(velocity_ned + rates_body) + attitude.w)
    moves = is_valid & (not state.crashed)
    if not any_lane(not moves):
        state.position_ned, state.velocity_ned = position_ned, velocity_ned
        state.attitude, state.rates_body = attitude, rates_body
        return
    state.position_ned = where_vec(moves, position_ned, state.position_ned)
    state.attitude = where_quat(moves, attitude, state.attitude)
    state.velocity_ned = where_vec(moves, velocity_ned, _ZERO)
    state.rates_body = where_vec(moves, rates_body, _ZERO)
    if any_lane(not is_valid):
        state.guard_trips += not is_valid
        _zero_non_finite(craft)


def guard(craft: Craft, max_speed: float, max_rate: float) -> None:
    """Normalise the attitude and limit the speed and rates, which a user may have written, before they are used."""
    state = craft.state
    w, x, y, z = state.attitude
    is_unnormalised = abs(w * w + x * x + y * y + z * z - 1.0) > 1e-6
    if any_lane(is_unnormalised):
        state.attitude = where_quat(is_unnormalised, quat_normalise(state.attitude), state.attitude)
    speed_squared, rate_squared = dot(state.velocity_ned, state.velocity_ned), dot(state.rates_body, state.rates_body)
    is_valid = (speed_squared <= max_speed * max_speed) & (rate_squared <= max_rate * max_rate)
    if any_lane(not is_valid):
        state.guard_trips += not is_valid
        state.velocity_ned = where_vec(is_valid, state.velocity_ned, _limit_length(state.velocity_ned, max_speed))
        state.rates_body = where_vec(is_valid, state.rates_body, _limit_length(state.rates_body, max_rate))


def _sum(vector: Vec3) -> float:
    return vector.x + vector.y + vector.z


def _finite(x: float) -> bool:
    return abs(x) < math.inf


def _limit_length(vector: Vec3, limit: float) -> Vec3:
    size = length(vector)
    return where_vec(_finite(size), vector * (limit / maximum(size, limit)), _ZERO)


def _or_zero(x: float) -> float:
    return where(_finite(x), x, 0.0)


def _vector_or_zero(vector: Vec3) -> Vec3:
    return Vec3(_or_zero(vector.x), _or_zero(vector.y), _or_zero(vector.z))


def _zero_non_finite(craft: Craft) -> None:
    state = craft.state
    w, x, y, z = state.attitude
    size = w * w + x * x + y * y + z * z
    state.attitude = where_quat(_finite(size) & (size > 0.0), state.attitude, _LEVEL)
    state.position_ned = _vector_or_zero(state.position_ned)
    state.force_body, state.moment_body = _vector_or_zero(state.force_body), _vector_or_zero(state.moment_body)
    state.wind_ned, state.ground_altitude = _vector_or_zero(state.wind_ned), _or_zero(state.ground_altitude)
    state.gust_phases = _vector_or_zero(state.gust_phases)
    state.turbulence_first = _vector_or_zero(state.turbulence_first)
    state.turbulence_second = _vector_or_zero(state.turbulence_second)
    state.fuel, state.charge, state.mass_ratio = _or_zero(state.fuel), _or_zero(state.charge), 1.0
    state.health, state.rolling_speed = _or_zero(state.health), _or_zero(state.rolling_speed)
    state.stick_pitch, state.stick_roll = _or_zero(state.stick_pitch), _or_zero(state.stick_roll)
    state.stick_yaw, state.throttle = _or_zero(state.stick_yaw), _or_zero(state.throttle)
    state.gear_extension, state.airbrake_extension = _or_zero(state.gear_extension), _or_zero(state.airbrake_extension)
    for part in craft.airframe.parts:
        state.part_values[part.number] = _or_zero(state.part_values[part.number])
    for engine in craft.airframe.engines:
        n = engine.number
        state.spool[n], state.rpm[n] = _or_zero(state.spool[n]), _or_zero(state.rpm[n])
        state.thrust[n], state.slipstream[n] = _or_zero(state.thrust[n]), _or_zero(state.slipstream[n])
