"""The readings that nearly every task needs, all found in one pass."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.arrays import Floats, Ints
from hingeline.flight.instruments import heading_rounding
from hingeline.flight.simulation import Simulation
from hingeline.learn.compiling import compiled

_wide = np.float64  # a simulation's arrays may be float32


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
    _read(table, which, heading_rounding(state.attitude), state.ground_altitude, *vectors)


@compiled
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
        w, x, y, z = _wide(attitude[i, 0]), _wide(attitude[i, 1]), _wide(attitude[i, 2]), _wide(attitude[i, 3])
        nose = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)
        wing = 2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)
        belly = 2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)
        forward = right = down = power = 0.0
        for axis in range(3):
            through_air = velocity[i, axis] - wind[i, axis]
            forward += nose[axis] * through_air
            right += wing[axis] * through_air
            down += belly[axis] * through_air
        for engine in range(spool.shape[1]):
            power += spool[i, engine] / spool.shape[1]
        airspeed, heading = math.sqrt(forward**2 + right**2 + down**2), math.atan2(nose[1], nose[0])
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
            math.asin(min(max(-nose[2], -1.0), 1.0)),
            math.atan2(wing[2], belly[2]),
            math.atan2(down, forward) if is_moving else 0.0,
            math.asin(right / airspeed) if is_moving else 0.0,
            _wide(rates[i, 0]),
            _wide(rates[i, 1]),
            _wide(rates[i, 2]),
            power,
        )
        for row, reading in enumerate(readings):
            table[row, i] = reading
