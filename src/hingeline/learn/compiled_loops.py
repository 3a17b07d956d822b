"""The loops over environments that every step runs: scale the actions, read the state, clip the observations.

They are compiled because, as NumPy calls, they would take longer than the physics. Each is bound once, to arrays that
its owner keeps, so whatever is handed to a task or a learner is a copy.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.devices import is_array, is_on_gpu
from hingeline.compiler.arguments import BoundKernel, Signature
from hingeline.compiler.kernel import TILE_BITS, Kernel, call_on_device, compiling
from hingeline.compiler.memory import Element, Record
from hingeline.compiler.tracer import call
from hingeline.learn.task import Readings
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, sideslip
from hingeline.physics.vectors import Quat, Vec3, compass_heading, dcm_from_quat, euler_from_dcm, length
from hingeline.simulation.instruments import heading_rounding
from hingeline.simulation.simulation import Simulation

Members = dict[str, Any]
"""An object's attributes, by name: numbers, arrays with a row for each environment, `Members`, and its `__class__`."""

_ScalarReadings: Any = Readings  # for one aircraft, with a float in place of each array
_LEAST_ENVIRONMENTS_A_THREAD = 1024
_TILE_WIDTH = TILE_BITS // 64


class EnvironmentLoop:
    """Runs `function(i, given)`, which is the package's own, for each of some environments i.

    The attributes of `given` are the members. In place of a 1-D array it has entry i, and other arrays are whole.
    """

    def __init__(self, function: Any, members: Members, count: int) -> None:
        with compiling:
            kernel = _kernel_of(function, _types_of(members))
        self._which: Ints = np.zeros(0, np.int64)
        paths, values = zip(("", self._which), *leaves(members), strict=True)
        self._positions = {path: n for n, path in enumerate(paths)}
        self._width = _TILE_WIDTH if count >= _TILE_WIDTH and not any(map(is_on_gpu, values)) else 1
        self._call = call_on_device(kernel, self._width, 0, values)

    def set(self, path: str, value: Any) -> None:
        """Replace a member, such as "task.route", by another of its type and shape."""
        self._call.set(self._positions[path], value)

    def run(self, which: Ints, threads: int) -> None:
        if which is not self._which:
            self._which = which
            if spare := -len(which) % self._width:  # spare lanes repeat the last, so they write what it writes
                which = which.take(np.arange(len(which) + spare), mode="clip")
            self._call.set(0, which.astype(np.int64, copy=False))
            self._call.set_count(len(which))
        if threads > 1 and len(which) >= 2 * _LEAST_ENVIRONMENTS_A_THREAD:
            self._call.run_on_threads(min(threads, len(which) // _LEAST_ENVIRONMENTS_A_THREAD))
        else:
            self._call.run()


class BindsOnFirstUse:
    """For a class whose cached properties hold bound kernels. Those hold addresses, so a copy binds its own."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if not isinstance(x, BoundKernel | EnvironmentLoop)}


def leaves(members: Members, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each number and array, with its dotted path."""
    for name, x in members.items():
        if isinstance(x, dict):
            yield from leaves(x, f"{prefix}{name}.")
        elif name != "__class__":
            yield prefix + name, x


def _types_of(x: Any) -> Any:
    if isinstance(x, dict):
        return tuple((name, member if name == "__class__" else _types_of(member)) for name, member in x.items())
    return (x.dtype, x.ndim) if is_array(x) else type(x)


@cache
def _kernel_of(function: Any, types: tuple[Any, ...]) -> Kernel:
    def record(signature: Signature, i: Any, fields: dict[str, Any]) -> Record:
        kind = fields.pop("__class__", None)
        return Record({name: member(signature, i, field) for name, field in fields.items()}, kind)

    def member(signature: Signature, i: Any, kind: Any) -> Any:
        if isinstance(kind, type):
            return Element([signature.number(kind)], 0)  # type: ignore[arg-type]
        if not (kind and isinstance(kind[0], np.dtype)):
            return record(signature, i, dict(kind))
        return Element(signature.array(*kind), i) if kind[1] == 1 else signature.array(*kind)

    def trace(signature: Signature) -> None:
        i = signature.array(np.dtype(np.int64), 1)[signature.index()]
        call(function, i, record(signature, i, dict(types)))

    return Kernel(trace, name=f"{function.__module__}.{function.__qualname__}{types}")


def find_nan(i: int, actions: Floats, has_nan: Bools) -> None:
    for action in actions[i]:
        if math.isnan(action):
            has_nan[0] = True


def scale_actions(
    i: int, actions: Floats, sources: Ints, centres: Floats, half_ranges: Floats, controls: tuple[Floats, ...]
) -> None:
    """Clip `actions` (environment, action) to ±1 and map them into the controls. `sources` has each one's action."""
    for column, control in enumerate(controls):
        control[i] = centres[column] + half_ranges[column] * min(max(actions[i, sources[column]], -1.0), 1.0)


def state_members(sim: Simulation) -> Members:
    """What `readings` takes."""
    state, names = sim.state, ("position_ned", "velocity_ned", "wind_ned", "attitude", "rates_body", "ground_altitude")
    spool = state.spool if state.spool.size else state.throttle[:, None]
    return {name: state[name] for name in names} | {"spool": spool, "rounding": heading_rounding(state.attitude)}


def readings(i: int, state: Any) -> Any:
    """One environment's `Readings`."""
    position, velocity_ned, wind_ned, rates = [
        Vec3(rows[i, 0], rows[i, 1], rows[i, 2])
        for rows in (state.position_ned, state.velocity_ned, state.wind_ned, state.rates_body)
    ]
    ned_from_body = dcm_from_quat(Quat(*[state.attitude[i, n] for n in range(4)]))
    heading, pitch, bank = euler_from_dcm(ned_from_body)
    velocity_body, airspeed = air_velocity_body(ned_from_body, velocity_ned, wind_ned), length(velocity_ned - wind_ned)
    power = 0.0
    for spool in state.spool[i]:
        power += spool / len(state.spool[i])
    return _ScalarReadings(
        north=position.x,
        east=position.y,
        altitude=-position.z,
        height=-position.z - state.ground_altitude,
        climb=-velocity_ned.z,
        airspeed=airspeed,
        ground_speed=length(Vec3(velocity_ned.x, velocity_ned.y, 0.0)),
        heading=compass_heading(heading, state.rounding),
        pitch=pitch,
        bank=bank,
        alpha=angle_of_attack(velocity_body, airspeed),
        beta=sideslip(velocity_body, airspeed),
        roll_rate=rates.x,
        pitch_rate=rates.y,
        yaw_rate=rates.z,
        power=power,
    )


def store_readings(i: int, given: Any) -> None:
    for column, reading in enumerate(readings(i, given.state)):
        given.table[i, column] = reading


def clip_observations(
    i: int, table: Floats, limits: tuple[float, ...], observations: NDArray[np.float32], has_fault: Bools
) -> None:
    """Clip `table` (environment, column) to ±`limits` into `observations`. One that is not finite is a fault."""
    is_finite = True
    for column, limit in enumerate(limits):
        observations[i, column] = min(max(table[i, column], -limit), limit)  # keeps a NaN
        is_finite &= math.isfinite(observations[i, column])
    if not is_finite:
        has_fault[0] = True
