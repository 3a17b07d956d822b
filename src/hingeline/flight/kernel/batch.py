"""A batch of one type of aircraft: its array of state, and the call that steps it."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.arrays import Floats
from hingeline.errors import HingelineError, suggestion
from hingeline.flight.airframe.tables import Airframe
from hingeline.flight.kernel.build import SCRATCH_SCHEMAS, Kernel, kernel_for
from hingeline.flight.models.base import Physics
from hingeline.flight.world import World
from hingeline.physics.compiled.columns import Field, is_list, layout
from hingeline.physics.compiled.constants import pack
from hingeline.physics.compiled.lanes import WIDTH
from hingeline.rig.mixing import Channels

_LONG_AFTER_S = 1e9
_LEAST_STEPS_A_THREAD = 2048  # less work than this is done sooner than it is handed over
NAN_MEANS_UNSET = ("engine_throttle", "part_override")


class LiveArrays:
    """Named arrays, aircraft first, that the simulation reads and writes in place. Assigning to one fills it."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        vars(self).update(arrays)

    def __getattr__(self, name: str) -> NDArray[Any]:
        raise AttributeError(f"There is no '{name}'. {suggestion(name, vars(self))}")

    def __setattr__(self, name: str, value: Any) -> None:
        array = getattr(self, name)
        if type(value) is not float or not math.isfinite(value):
            value = checked_numbers(name, value, array.shape, allow_nan=name in NAN_MEANS_UNSET)
        if name == "mass_scale" and np.min(value) <= 0:
            raise HingelineError("mass_scale multiplies the aircraft's mass, so it must be above 0. 1 changes nothing.")
        array[...] = value

    def __repr__(self) -> str:
        return f"<live arrays: {', '.join(vars(self))}>"


def checked_numbers(name: str, value: Any, shape: tuple[int, ...], allow_nan: bool = False) -> NDArray[Any]:
    try:
        numbers = np.asarray(value)
        if numbers.shape != shape:
            numbers = np.broadcast_to(numbers, shape)
    except ValueError:
        raise HingelineError(f"{name} needs one value for all aircraft, or an array of shape {shape}.") from None
    if numbers.dtype.kind not in "biuf":
        raise HingelineError(f"{name} must be a number or an array of numbers, not {value!r}.")
    bad = np.isinf(numbers) if allow_nan else ~np.isfinite(numbers)
    if bad.any():
        raise HingelineError(f"{name} must be finite, but is {numbers[bad][0]} for aircraft {np.argwhere(bad)[0][0]}.")
    return numbers


class Design:
    """What batches of one aircraft and one flight model share."""

    def __init__(self, airframe: Airframe, physics: Physics, longest_step: float) -> None:
        self.airframe, self.physics, self.longest_step = airframe, physics, longest_step
        self.kernel: Kernel = kernel_for(type(physics))
        self.constants = pack(self.kernel.schemas.parameters, physics), pack(Airframe, airframe)
        self.stances: dict[float, tuple[Floats, float]] = {}  # how it stands when parked, for each gravity
        sizes = {name: len(getattr(airframe, name)) for name in ("parts", "engines", "contacts", "deflections")}
        sizes |= {"panels": 3 * len(airframe.induced), "channels": len(Channels._fields)}
        self.groups = list(_stacked(self.kernel.schemas[1:], sizes))
        scratch = list(_stacked(SCRATCH_SCHEMAS, sizes))
        self.scratch_rows = scratch[-1][0].stop + self.groups[-1][0].stop
        self.row_table = np.array(
            [
                row
                for rows, fields in self.groups + scratch
                for row in (rows.start, *(field.first_row for field in fields if is_list(field.kind)))
            ],
            np.int64,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Design, (self.airframe, self.physics, self.longest_step)


def _stacked(schemas: tuple[type, ...], sizes: dict[str, int]) -> Iterator[tuple[slice, list[Field]]]:
    start = 0
    for schema in schemas:
        fields = list(layout(schema, sizes))
        rows = slice(start, start := start + sum(field.rows for field in fields))
        yield rows, fields


class Batch:
    def __init__(self, design: Design, count: int) -> None:
        self.design, self.count = design, count
        self._columns = -(-count // WIDTH) * WIDTH
        # An odd number of cache lines a row keeps a tile's rows out of each other's cache sets.
        self.data = _aligned_zeros(design.groups[-1][0].stop, self._columns + 8 * (self._columns // 8 % 2 == 0))
        self._scratch = [_aligned_zeros(design.scratch_rows, WIDTH)]
        padded = [{field.name: _view(self.data[rows], field) for field in fields} for rows, fields in design.groups]
        for schema, arrays in zip(design.kernel.schemas[1:], padded, strict=True):
            for name, array in arrays.items():
                array[...] = getattr(schema, name, 0.0)
        # The last tile's spare lanes hang frozen, clear of the ground, where they ask for no work.
        padded[1]["crashed"][count:], padded[1]["position_ned"][count:, 2] = True, -5000.0
        self.controls, self.state, self.external = (
            LiveArrays({name: array[:count] for name, array in arrays.items()}) for arrays in padded
        )
        self.own_rows = slice(0, design.groups[1][0].stop)

    def step(self, world: World, steps: int, dt: float, threads: int = 1) -> None:
        if dt > self.design.longest_step:
            parts = math.ceil(dt / self.design.longest_step)
            steps, dt = steps * parts, dt / parts
        self._run(world, steps, dt, dt, threads)

    def settle(self, world: World) -> None:
        """Put all that lags where it is heading and find the forces there, without moving."""
        self._run(world, 3, 0.0, _LONG_AFTER_S, 1)  # rpm, thrust and slipstream each wait on the one before

    def find_forces(self, world: World) -> None:
        self._run(world, 1, 0.0, 0.0, 1)

    def _run(self, world: World, steps: int, dt: float, lag_dt: float, threads: int) -> None:
        design, columns = self.design, self._columns
        step_tiles, constants = design.kernel.step_tiles, (design.row_table, *design.constants, *world.packed())
        threads = min(threads, columns * steps // _LEAST_STEPS_A_THREAD, columns // WIDTH)
        if threads <= 1:
            step_tiles(self.data, self._scratch[0], *constants, 0, columns, steps, dt, lag_dt)
            return
        self._scratch += [_aligned_zeros(design.scratch_rows, WIDTH) for _ in range(len(self._scratch), threads)]
        edges = [columns // WIDTH * share // threads * WIDTH for share in range(threads + 1)]
        calls = [
            (self.data, self._scratch[k], *constants, *edges[k : k + 2], steps, dt, lag_dt) for k in range(threads)
        ]
        others = [_workers(os.getpid()).submit(step_tiles, *call) for call in calls[1:]]
        step_tiles(*calls[0])
        for other in others:
            other.result()


@cache
def _workers(_process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(256, thread_name_prefix="hingeline")


def _aligned_zeros(rows: int, columns: int) -> Floats:
    block = np.zeros(rows * columns + 8)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + rows * columns].reshape(rows, columns)


def _view(rows: Floats, field: Field) -> NDArray[Any]:
    block = rows[field.first_row : field.first_row + field.rows]
    if field.kind is bool:  # the low byte of each 64-bit slot
        return block.view(np.bool_)[0, ::8]
    if field.kind is int:
        return block.view(np.int64)[0, :]
    return np.asarray(block[0] if field.kind is float else block.T)
