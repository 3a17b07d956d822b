"""The readings that nearly every task needs, all found in one pass."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.learn.compiling import compiled
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, euler_from_dcm, length, mat_t_vec
from hingeline.simulation.instruments import heading_rounding
from hingeline.simulation.simulation import Simulation

_wide = np.float64  # a simulation's arrays may be float32
_SIGNATURES = {
    size: f"(f8[:, ::1], i8[:], f8, f{size}[:], f8[:, :]{f', f{size}[:, :]' * 5})" for size in (4, 8)
}  # by the bytes in a float of the simulation; its positions are always float64


class Readings(NamedTuple):
    """The true state, in SI and radians, with an entry for each environment. Names mean what `Instruments`' do."""

    north: Floats
    east: Floats
    altitude: Floats
    height: Floats
    climb: Floats
    airspeed: Floats
    ground_speed: Floats
    heading: Floats
    pitch: Floats
    bank: Floats
    alpha: Floats
    beta: Floats
    roll_rate: Floats
    pitch_rate: Floats
    yaw_rate: Floats
    power: Floats
    """The throttle, as far as the engines have followed it."""


def read_into(table: Floats, sim: Simulation, which: Ints) -> None:
    """`table` has a row for each of the `Readings`."""
    state = sim.state
    spool = state.spool if state.spool.size else state.throttle[:, None]
    vectors = state.position_ned, state.velocity_ned, state.wind_ned, state.attitude, state.rates_body, spool
    read = compiled(_read, _SIGNATURES[state.attitude.itemsize])
    read(table, which, heading_rounding(state.attitude), state.ground_altitude, *vectors)


def _read(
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
        ned_from_body = dcm_from_quat(
            Quat(_wide(attitude[i, 0]), _wide(attitude[i, 1]), _wide(attitude[i, 2]), _wide(attitude[i, 3]))
        )
        heading, pitch, bank = euler_from_dcm(ned_from_body)
        air_velocity_ned = Vec3(
            _wide(velocity[i, 0] - wind[i, 0]), _wide(velocity[i, 1] - wind[i, 1]), _wide(velocity[i, 2] - wind[i, 2])
        )
        forward, right, down = mat_t_vec(ned_from_body, air_velocity_ned)
        airspeed, power = length(air_velocity_ned), 0.0
        for engine in range(spool.shape[1]):
            power += spool[i, engine] / spool.shape[1]
        is_moving = airspeed > 1.0
        readings = (
            position[i, 0],
            position[i, 1],
            -position[i, 2],
            -position[i, 2] - ground_altitude[i],
            -_wide(velocity[i, 2]),
            airspeed,
            math.sqrt(_wide(velocity[i, 0]) ** 2 + velocity[i, 1] ** 2),
            heading + math.tau if heading < -rounding else max(heading, 0.0),
            pitch,
            bank,
            math.atan2(down, forward) if is_moving else 0.0,
            math.asin(min(max(right / airspeed, -1.0), 1.0)) if is_moving else 0.0,
            _wide(rates[i, 0]),
            _wide(rates[i, 1]),
            _wide(rates[i, 2]),
            power,
        )
        for row, reading in enumerate(readings):
            table[row, i] = reading
