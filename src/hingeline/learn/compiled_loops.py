"""The loops over aircraft that every step of an environment runs: scale the actions, read the state, clip.

They are compiled because, as NumPy calls, they would take longer than the physics. Nothing else in this folder is.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.cache import cache_key, source_digest
from hingeline.compiler.jit import compile_cached
from hingeline.learn.task import Readings
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, sideslip
from hingeline.physics.vectors import Quat, Vec3, compass_heading, dcm_from_quat, euler_from_dcm, length
from hingeline.simulation.instruments import heading_rounding
from hingeline.simulation.simulation import Simulation

_f64 = np.float64  # a simulation's arrays may be float32
_ScalarReadings: Any = Readings  # for one aircraft, with a float in place of each array
_READ_SIGNATURES = {size: f"(f8[:, ::1], i8[:], f8, f{size}[:], f8[:, :]{f', f{size}[:, :]' * 5})" for size in (4, 8)}
"""By the bytes in one of the simulation's floats. Its positions are always float64."""


@cache
def compiled(function: Callable[..., Any], signature: str, what: str) -> Callable[..., Any]:
    """Each signature has its own name in the cache: under one, two processes could overwrite each other's code."""
    sources = source_digest("learn/compiled_loops.py", "learn/task.py", "physics", "compiler")
    return compile_cached(function, cache_key(sources.encode(), signature.encode()), signature, what)


def scale_actions(actions: Floats, centres: Floats, half_ranges: Floats, controls: Floats) -> bool:
    """Clip `actions` (aircraft, action) to ±1 and map them into `controls` (action, aircraft). False if any is NaN."""
    loop = compiled(_scale_actions, "(f8[:, ::1], f8[::1], f8[::1], f8[:, ::1])", "a task's actions")
    return bool(loop(actions, centres, half_ranges, controls))


def _scale_actions(actions: Floats, centres: Floats, half_ranges: Floats, controls: Floats) -> bool:
    for i in range(len(actions)):
        for column in range(len(controls)):
            action = actions[i, column]
            if math.isnan(action):
                return False
            controls[column, i] = centres[column] + half_ranges[column] * min(max(action, -1.0), 1.0)
    return True


def read_state(table: Floats, sim: Simulation, which: Ints) -> None:
    """Fill those aircraft's columns of `table`, which has a row for each field of `Readings`."""
    state = sim.state
    spool = state.spool if state.spool.size else state.throttle[:, None]
    vectors = state.position_ned, state.velocity_ned, state.wind_ned, state.attitude, state.rates_body, spool
    loop = compiled(_read_state, _READ_SIGNATURES[state.attitude.itemsize], "a task's readings")
    loop(table, which, heading_rounding(state.attitude), state.ground_altitude, *vectors)


def _read_state(
    table: Floats,
    which: Ints,
    rounding: float,
    ground_altitude: Floats,
    position: Floats,
    velocity: Floats,
    wind: Floats,
    attitude: Floats,
    rates: Floats,
    spool: Floats,
) -> None:
    for i in which:
        quaternion = Quat(_f64(attitude[i, 0]), _f64(attitude[i, 1]), _f64(attitude[i, 2]), _f64(attitude[i, 3]))
        velocity_ned = Vec3(_f64(velocity[i, 0]), _f64(velocity[i, 1]), _f64(velocity[i, 2]))
        wind_ned = Vec3(_f64(wind[i, 0]), _f64(wind[i, 1]), _f64(wind[i, 2]))
        ned_from_body, airspeed = dcm_from_quat(quaternion), length(velocity_ned - wind_ned)
        heading, pitch, bank = euler_from_dcm(ned_from_body)
        velocity_body = air_velocity_body(ned_from_body, velocity_ned, wind_ned)
        power = 0.0
        for engine in range(spool.shape[1]):
            power += spool[i, engine] / spool.shape[1]
        readings = _ScalarReadings(
            north=position[i, 0],
            east=position[i, 1],
            altitude=-position[i, 2],
            height=-position[i, 2] - ground_altitude[i],
            climb=-velocity_ned.z,
            airspeed=airspeed,
            ground_speed=length(Vec3(velocity_ned.x, velocity_ned.y, 0.0)),
            heading=compass_heading(heading, rounding),
            pitch=pitch,
            bank=bank,
            alpha=angle_of_attack(velocity_body, airspeed),
            beta=sideslip(velocity_body, airspeed),
            roll_rate=_f64(rates[i, 0]),
            pitch_rate=_f64(rates[i, 1]),
            yaw_rate=_f64(rates[i, 2]),
            power=power,
        )
        for row, reading in enumerate(readings):
            table[row, i] = reading


def clip_observations(table: Floats, limits: Floats, observations: NDArray[np.float32]) -> bool:
    """Clip `table` (column, aircraft) to ±`limits` into `observations` (aircraft, column). False unless all finite."""
    loop = compiled(_clip_observations, "(f8[:, ::1], f8[::1], f4[:, ::1])", "a task's observations")
    return bool(loop(table, limits, observations))


def _clip_observations(table: Floats, limits: Floats, observations: NDArray[np.float32]) -> bool:
    are_finite = True
    for i in range(len(observations)):
        for column in range(len(table)):
            value, limit = table[column, i], limits[column]
            observation = np.float32(limit if value > limit else -limit if value < -limit else value)  # keeps a NaN
            observations[i, column] = observation
            are_finite &= math.isfinite(observation)
    return are_finite
