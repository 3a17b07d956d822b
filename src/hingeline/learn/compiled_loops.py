"""The loops over aircraft that every step of an environment runs: scale the actions, read the state, clip.

They are compiled because, as NumPy calls, they would take longer than the physics. Nothing else in this folder is.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.compiler.kernel import bind
from hingeline.learn.task import Readings
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, sideslip
from hingeline.physics.vectors import Quat, Vec3, compass_heading, dcm_from_quat, euler_from_dcm, length
from hingeline.simulation.instruments import heading_rounding
from hingeline.simulation.simulation import Simulation

_ScalarReadings: Any = Readings  # for one aircraft, with a float in place of each array


def scale_actions(actions: Floats, centres: Floats, half_ranges: Floats, controls: Floats) -> bool:
    """Clip `actions` (aircraft, action) to ±1 and map them into `controls` (action, aircraft). False if any is NaN."""
    bind(_scale_actions, len(actions), actions, centres, half_ranges, controls).run()
    return not np.isnan(actions).any()


def _scale_actions(i: int, actions: Floats, centres: Floats, half_ranges: Floats, controls: Floats) -> None:
    for column in range(len(controls)):
        controls[column, i] = centres[column] + half_ranges[column] * min(max(actions[i, column], -1.0), 1.0)


def read_state(table: Floats, sim: Simulation, which: Ints) -> None:
    """Fill those aircraft's columns of `table`, which has a row for each field of `Readings`."""
    state = sim.state
    spool = state.spool if state.spool.size else state.throttle[:, None]
    vectors = state.position_ned, state.velocity_ned, state.wind_ned, state.attitude, state.rates_body, spool
    bind(_read_state, len(which), table, which, heading_rounding(state.attitude), state.ground_altitude, *vectors).run()


def _read_state(
    index: int,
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
    i = which[index]
    quaternion = Quat(attitude[i, 0], attitude[i, 1], attitude[i, 2], attitude[i, 3])
    velocity_ned = Vec3(velocity[i, 0], velocity[i, 1], velocity[i, 2])
    wind_ned = Vec3(wind[i, 0], wind[i, 1], wind[i, 2])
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
        roll_rate=rates[i, 0],
        pitch_rate=rates[i, 1],
        yaw_rate=rates[i, 2],
        power=power,
    )
    for row, reading in enumerate(readings):
        table[row, i] = reading


def clip_observations(table: Floats, limits: Floats, observations: NDArray[np.float32]) -> bool:
    """Clip `table` (column, aircraft) to ±`limits` into `observations` (aircraft, column). False unless all finite."""
    bind(_clip_observations, len(observations), table, limits, observations).run()
    return bool(np.isfinite(observations).all())


def _clip_observations(i: int, table: Floats, limits: Floats, observations: NDArray[np.float32]) -> None:
    for column in range(len(table)):
        observations[i, column] = min(max(table[column, i], -limits[column]), limits[column])  # keeps a NaN
