"""The stage that moves the rigid body, and the guard that keeps its state finite."""

import math

from hingeline.flight.craft import Craft
from hingeline.physics.air import STANDARD_GRAVITY
from hingeline.physics.law import law
from hingeline.physics.maths import any_of, at_least, coarse, where
from hingeline.physics.rigid_body import rotated, translated
from hingeline.physics.vectors import (
    Quat,
    Vec3,
    choose,
    choose_attitude,
    cross,
    dot,
    length,
    normalised,
    times,
    transposed_times,
)

_STILL = Vec3(0.0, 0.0, 0.0)
_LEVEL = Quat(1.0, 0.0, 0.0, 0.0)


@law
def add_force(craft: Craft, force_body: Vec3, point_body: Vec3) -> None:
    """Push the aircraft, for this step, at a point given from its centre of mass."""
    craft.state.force_body += force_body
    craft.state.moment_body += cross(point_body, force_body)


@law
def load_factor(craft: Craft) -> float:
    """What an accelerometer makes of `state.force_body`."""
    return -craft.state.force_body.z / (craft.external.mass_scale * (craft.airframe.mass * STANDARD_GRAVITY))


@law
def start_loads(craft: Craft) -> None:
    external = craft.external
    craft.state.force_body = external.force_body + transposed_times(craft.air.ned_from_body, external.force_ned)
    craft.state.moment_body = external.moment_body
    craft.air.rate_damping = _STILL


@law
def integrate(craft: Craft, dt: float) -> None:
    state, airframe = craft.state, craft.airframe
    lightness = 1.0 / craft.external.mass_scale
    state.moment_body -= cross(craft.external.centre_of_mass_shift_body, state.force_body)
    acceleration_ned = times(craft.air.ned_from_body, state.force_body) * (lightness / airframe.mass)
    acceleration_ned += Vec3(0.0, 0.0, craft.world.gravity)
    position_ned, velocity_ned = translated(state.position_ned, state.velocity_ned, acceleration_ned, dt)
    attitude, rates_body = rotated(
        airframe.inertia,
        airframe.inverse_inertia,
        state.attitude,
        state.rates_body,
        state.moment_body * lightness,
        craft.air.rate_damping * lightness,
        dt,
    )
    move_to(craft, position_ned, velocity_ned, attitude, rates_body)


@law
def move_to(craft: Craft, position_ned: Vec3, velocity_ned: Vec3, attitude: Quat, rates_body: Vec3) -> None:
    """A wreck stays where it hit, and a step that went wrong leaves its aircraft at rest where it was."""
    state = craft.state
    sound = _finite(coarse(_sum(position_ned)) + _sum(velocity_ned + rates_body) + attitude.w)
    moves = sound & (not state.crashed)
    if not any_of(not moves):
        state.position_ned, state.velocity_ned = position_ned, velocity_ned
        state.attitude, state.rates_body = attitude, rates_body
        return
    state.position_ned = choose(moves, position_ned, state.position_ned)
    state.attitude = choose_attitude(moves, attitude, state.attitude)
    state.velocity_ned = choose(moves, velocity_ned, _STILL)
    state.rates_body = choose(moves, rates_body, _STILL)
    if any_of(not sound):
        state.guard_trips += not sound
        _forget_what_is_not_finite(craft)


@law
def guard(craft: Craft, max_speed: float, max_rate: float) -> None:
    """Mend a state that a teleport or a bad number has spoilt, before any force is worked out from it."""
    state = craft.state
    w, x, y, z = state.attitude
    stretched = abs(w * w + x * x + y * y + z * z - 1.0) > 1e-6
    if any_of(stretched):
        state.attitude = choose_attitude(stretched, normalised(state.attitude), state.attitude)
    speed_squared, rate_squared = dot(state.velocity_ned, state.velocity_ned), dot(state.rates_body, state.rates_body)
    sound = (speed_squared <= max_speed * max_speed) & (rate_squared <= max_rate * max_rate)
    if any_of(not sound):
        state.guard_trips += not sound
        state.velocity_ned = choose(sound, state.velocity_ned, _limited(state.velocity_ned, max_speed))
        state.rates_body = choose(sound, state.rates_body, _limited(state.rates_body, max_rate))


@law
def _sum(vector: Vec3) -> float:
    return vector.x + vector.y + vector.z


@law
def _finite(x: float) -> bool:
    return abs(x) < math.inf


@law
def _limited(vector: Vec3, most: float) -> Vec3:
    size = length(vector)
    return choose(_finite(size), vector * (most / at_least(size, most)), _STILL)


@law
def _or_zero(x: float) -> float:
    return where(_finite(x), x, 0.0)


@law
def _vector_or_zero(vector: Vec3) -> Vec3:
    return Vec3(_or_zero(vector.x), _or_zero(vector.y), _or_zero(vector.z))


@law
def _forget_what_is_not_finite(craft: Craft) -> None:
    state = craft.state
    w, x, y, z = state.attitude
    size = w * w + x * x + y * y + z * z
    state.attitude = choose_attitude(_finite(size) & (size > 0.0), state.attitude, _LEVEL)
    state.position_ned = _vector_or_zero(state.position_ned)
    state.force_body, state.moment_body = _vector_or_zero(state.force_body), _vector_or_zero(state.moment_body)
    state.wind_ned, state.ground_altitude = _vector_or_zero(state.wind_ned), _or_zero(state.ground_altitude)
    state.gust_phases = _vector_or_zero(state.gust_phases)
    state.turbulence_first = _vector_or_zero(state.turbulence_first)
    state.turbulence_second = _vector_or_zero(state.turbulence_second)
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
