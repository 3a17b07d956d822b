"""The air-data stage: the ground's height, the wind, the atmosphere and the flow at an aircraft."""

import math

from hingeline.dynamics.mach import schedule_derivatives
from hingeline.dynamics.state import Craft
from hingeline.physics.air_data import air_velocity_body, angle_of_attack
from hingeline.physics.atmosphere import atmosphere
from hingeline.physics.contact import GroundPoint, ground_on_plane, ground_on_terrain
from hingeline.physics.maths import any_lane, clip, maximum, to_working_precision, where
from hingeline.physics.vectors import Vec3, any_nonzero, cross, dcm_from_quat, dot, length, unit, where_vec
from hingeline.physics.wind import dryden, gust, steady_wind, white_noise

# On the ground the alpha vane's reading fades in from this speed, over this range, both as multiples of stall speed.
_VANE_FADE_START, _VANE_FADE_SPAN = 0.5, 0.25


def working_position(craft: Craft) -> Vec3:
    """`position_ned`, rounded to the kernel's precision."""
    north, east, down = craft.state.position_ned
    return Vec3(to_working_precision(north), to_working_precision(east), to_working_precision(down))


def ground_under(craft: Craft, point_ned: Vec3) -> GroundPoint:
    if craft.world.grid.rows:
        return ground_on_terrain(point_ned.x, point_ned.y, craft.world.grid, craft.heights)
    return ground_on_plane(point_ned, craft.external.ground_point_ned, craft.external.ground_normal_ned)


def _turbulence_ned(craft: Craft, dt: float) -> Vec3:
    state = craft.state
    # Frozen turbulence (Taylor's hypothesis): the filters advance with distance through the air, even when parked.
    flown = maximum(length(state.velocity_ned - state.wind_ned), 1.0) * dt
    noise = white_noise(state.noise_counter)
    is_unstarted = dot(state.turbulence_first, state.turbulence_first) == 0.0
    if any_lane(is_unstarted):  # start the filters from their stationary distribution
        first, other = white_noise(state.noise_counter + 2.0**40), white_noise(state.noise_counter + 2.0**41)
        state.turbulence_first = where_vec(is_unstarted, first, state.turbulence_first)
        state.turbulence_second = where_vec(is_unstarted, (first + other) * 0.5, state.turbulence_second)
    unit_gust, state.turbulence_first, state.turbulence_second = dryden(
        state.turbulence_first, state.turbulence_second, noise, craft.air.height, flown
    )
    north, east, _ = unit(Vec3(craft.air.ned_from_body.x.x, craft.air.ned_from_body.y.x, 0.0))
    return (
        Vec3(north * unit_gust.x - east * unit_gust.y, east * unit_gust.x + north * unit_gust.y, unit_gust.z)
        * craft.world.wind.turbulence
    )


def _gust_ned(craft: Craft, steady_ned: Vec3) -> Vec3:
    state = craft.state
    undrawn = dot(state.gust_phases, state.gust_phases) == 0.0
    if any_lane(undrawn):
        phases = white_noise(state.noise_counter + 2.0**42) * (math.pi / math.sqrt(3.0))  # uniform, -pi to pi
        state.gust_phases = where_vec(undrawn, phases, state.gust_phases)
    return gust(craft.world.wind, steady_ned, state.time, state.gust_phases)


def _wind_ned(craft: Craft, dt: float) -> Vec3:
    wind, wind_ned = craft.world.wind, craft.external.wind_ned
    if dot(wind.velocity_ned, wind.velocity_ned):
        steady_ned = steady_wind(wind, craft.air.height)
        wind_ned += steady_ned
        if wind.gustiness:
            wind_ned += _gust_ned(craft, steady_ned)
    if wind.turbulence:
        wind_ned += _turbulence_ned(craft, dt)
    if wind.turbulence + wind.gustiness:
        craft.state.noise_counter += dt > 0.0
    return wind_ned


def update_air_data(craft: Craft, dt: float, needs_alpha_and_mach: bool) -> None:
    state, air = craft.state, craft.air
    position_ned = working_position(craft)
    altitude = -position_ned.z
    air.ned_from_body = dcm_from_quat(state.attitude)
    state.ground_altitude = ground_under(craft, position_ned).altitude
    air.height = altitude - state.ground_altitude
    state.wind_ned = _wind_ned(craft, dt)
    ambient = atmosphere(altitude, craft.world.temperature_offset)
    velocity_body = air_velocity_body(air.ned_from_body, state.velocity_ned, state.wind_ned)
    if any_nonzero(craft.external.centre_of_mass_shift_body):
        velocity_body -= cross(state.rates_body, craft.external.centre_of_mass_shift_body)
    speed = length(velocity_body)
    air.velocity_body, air.speed, air.density = velocity_body, speed, ambient.density
    air.pressure, air.temperature = ambient.pressure, ambient.temperature
    air.dynamic_pressure = 0.5 * ambient.density * speed * speed
    if needs_alpha_and_mach:
        air.mach = speed / ambient.sound_speed
        _update_alpha(craft)
        if craft.airframe.is_compressible:
            schedule_derivatives(craft)


def _update_alpha(craft: Craft) -> None:
    state, air = craft.state, craft.air
    velocity_body, speed = air.velocity_body, air.speed
    air.alpha = angle_of_attack(velocity_body, speed)
    live = clip(
        (velocity_body.x * (1.0 / craft.airframe.stall_speed) - _VANE_FADE_START) * (1.0 / _VANE_FADE_SPAN), 0.0, 1.0
    )
    air.vane_alpha = where(state.on_ground, air.alpha * live, air.alpha)
