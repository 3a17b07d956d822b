"""The stage that finds the ground, the wind and the air at an aircraft."""

import math

from hingeline.flight.craft import Craft
from hingeline.physics.air import atmosphere
from hingeline.physics.ground import Ground, field_under, plane_under
from hingeline.physics.law import law
from hingeline.physics.maths import any_of, at_least, atan2, clip, coarse, where
from hingeline.physics.vectors import Vec3, choose, cross, dot, length, matrix_of, transposed_times, unit
from hingeline.physics.wind import dryden, gust, steady_wind, white_noise

_VANE_LIVE_FROM, _VANE_LIVE_OVER = 0.5, 0.25  # in stall speeds


@law
def coarse_position(craft: Craft) -> Vec3:
    north, east, down = craft.state.position_ned
    return Vec3(coarse(north), coarse(east), coarse(down))


@law
def ground_under(craft: Craft, point_ned: Vec3) -> Ground:
    if craft.world.grid.rows:
        return field_under(point_ned.x, point_ned.y, craft.world.grid, craft.heights)
    return plane_under(point_ned, craft.external.ground_point_ned, craft.external.ground_normal_ned)


@law
def _turbulence_ned(craft: Craft, dt: float) -> Vec3:
    state = craft.state
    # Air that blows past a parked aircraft brings its eddies with it.
    flown = at_least(length(state.velocity_ned - state.wind_ned), 1.0) * dt
    noise = white_noise(state.noise_counter)
    unstirred = dot(state.turbulence_first, state.turbulence_first) == 0.0
    if any_of(unstirred):  # start the filters from their steady spread, so that a short flight meets all of it
        first, other = white_noise(state.noise_counter + 2.0**40), white_noise(state.noise_counter + 2.0**41)
        state.turbulence_first = choose(unstirred, first, state.turbulence_first)
        state.turbulence_second = choose(unstirred, (first + other) * 0.5, state.turbulence_second)
    eddy, state.turbulence_first, state.turbulence_second = dryden(
        state.turbulence_first, state.turbulence_second, noise, craft.air.height, flown
    )
    north, east, _ = unit(Vec3(craft.air.ned_from_body.x.x, craft.air.ned_from_body.y.x, 0.0))
    return Vec3(north * eddy.x - east * eddy.y, east * eddy.x + north * eddy.y, eddy.z) * craft.world.wind.turbulence


@law
def _gust_ned(craft: Craft, steady_ned: Vec3) -> Vec3:
    state = craft.state
    undrawn = dot(state.gust_phases, state.gust_phases) == 0.0
    if any_of(undrawn):
        phases = white_noise(state.noise_counter + 2.0**42) * (math.pi / math.sqrt(3.0))  # even over a whole turn
        state.gust_phases = choose(undrawn, phases, state.gust_phases)
    return gust(craft.world.wind, steady_ned, state.time, state.gust_phases)


@law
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


@law
def sense_air(craft: Craft, dt: float) -> None:
    state, air = craft.state, craft.air
    position_ned = coarse_position(craft)
    altitude = -position_ned.z
    air.ned_from_body = matrix_of(state.attitude)
    state.ground_altitude = ground_under(craft, position_ned).altitude
    air.height = altitude - state.ground_altitude
    state.wind_ned = _wind_ned(craft, dt)
    day = atmosphere(altitude, craft.world.temperature_offset)
    velocity_body = transposed_times(air.ned_from_body, state.velocity_ned - state.wind_ned)
    velocity_body -= cross(state.rates_body, craft.external.centre_of_mass_shift_body)
    speed = length(velocity_body)
    air.velocity_body, air.speed, air.density = velocity_body, speed, day.density
    air.pressure, air.temperature = day.pressure, day.temperature
    air.dynamic_pressure = 0.5 * day.density * speed * speed
    air.mach = speed / day.sound_speed
    # Below walking pace the air has no direction worth the name.
    air.alpha = atan2(velocity_body.z, velocity_body.x) * (speed > 1.0)
    live = clip(
        (velocity_body.x * (1.0 / craft.airframe.stall_speed) - _VANE_LIVE_FROM) * (1.0 / _VANE_LIVE_OVER), 0.0, 1.0
    )
    air.vane_alpha = where(state.on_ground, air.alpha * live, air.alpha)
