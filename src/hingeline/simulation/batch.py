"""A batch of one type of aircraft: its array of state, and the call that steps it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.compiler.columns import RowField
from hingeline.compiler.lanes import TILE_BITS
from hingeline.dynamics.kernel.build import CompiledModel
from hingeline.dynamics.kernel.tiles import SCRATCH_STRIDE, run_on_threads, tile_queues
from hingeline.simulation.live_arrays import ControlArrays, ExternalArrays, StateArrays
from hingeline.simulation.world import World

_SETTLING_LAG_S = 1e9
_SLOTS_A_LINE, _LINES_A_PAGE = 8, 64
_LEAST_TILE_STEPS_A_THREAD = 256  # less work than this is done sooner than it is handed over


class Batch:
    """`data` has a row for each number and a 64-bit column for each aircraft. A row of float32 fills its first half."""

    def __init__(self, compiled: CompiledModel, count: int, bits: int = 64) -> None:
        self.compiled, self.count, self.bits = compiled, count, bits
        self._kernel, self._width = compiled.kernel_arguments(bits), TILE_BITS // bits
        self._tiles, self._is_single = -(-count // self._width), compiled.may_be_single & (bits == 32)
        self.data = _aligned_zeros(len(self._is_single), _row_length(self._tiles * self._width))
        self._scratch, self._single_queue = [self._new_scratch()], tile_queues(self._tiles, 1)
        padded = [{field.name: self._view(rows.start, field) for field in fields} for rows, fields in compiled.groups]
        for schema, arrays in zip(compiled.kernel.schemas[1:], padded, strict=True):
            for name, array in arrays.items():
                array[...] = getattr(schema, name, 0.0)
        # The last tile's spare lanes are held still in a headwind, so that they trigger neither ground nor stall code.
        padded[1]["crashed"][count:], padded[1]["position_ned"][count:, 2] = True, -5000.0
        padded[2]["wind_ned"][count:, 0] = -100.0
        controls, state, external = ({name: array[:count] for name, array in arrays.items()} for arrays in padded)
        self.controls, self.state, self.external = ControlArrays(controls), StateArrays(state), ExternalArrays(external)
        self.own_rows, self.external_rows = slice(0, compiled.groups[1][0].stop), compiled.groups[2][0]

    def _view(self, group_row: int, field: RowField) -> NDArray[Any]:
        rows = slice(group_row + field.first_row, group_row + field.first_row + field.rows)
        block: NDArray[Any] = self.data[rows]
        if field.kind is bool:  # the low byte of each 64-bit slot
            return block.view(np.bool_)[0, ::8]
        if field.kind is int:
            return block.view(np.int64)[0, :]
        if self.bits == 32 and self._is_single[rows].all():
            block = block.view(np.float32)[:, : block.shape[1]]
        return np.asarray(block[0] if field.kind is float else block.T)

    def _new_scratch(self) -> Floats:
        size = self.compiled.scratch_groups[-1][0].stop * SCRATCH_STRIDE + len(self.data) * self._width
        return _aligned_zeros(1, size).reshape(-1)

    def read(self, which: Ints | slice, rows: slice = slice(None)) -> Floats:
        """A copy of those aircraft's columns, as a float64 batch would hold them."""
        columns = np.array(self.data[rows, : self.count][:, which])
        for row in np.flatnonzero(self._is_single[rows]):
            columns[row] = self.data[rows][row].view(np.float32)[: self.count][which]
        return columns

    def write(self, which: Ints | slice, columns: Floats, rows: slice = slice(None)) -> None:
        if self.bits == 64:
            self.data[rows, : self.count][:, which] = columns
            return
        for kept, is_single, values in zip(self.data[rows], self._is_single[rows], columns, strict=True):
            (kept.view(np.float32) if is_single else kept)[: self.count][which] = values

    def step(self, world: World, steps: int, dt: float, threads: int = 1) -> None:
        if dt > self.compiled.longest_step:
            parts = math.ceil(dt / self.compiled.longest_step)
            steps, dt = steps * parts, dt / parts
        self._run(world, steps, dt, dt, threads)

    def settle(self, world: World) -> None:
        """Bring actuators and engines to their steady values and find the forces, without moving the aircraft."""
        self._run(world, 3, 0.0, _SETTLING_LAG_S, 1)  # rpm, thrust and slipstream each wait on the one before

    def find_forces(self, world: World) -> None:
        self._run(world, 1, 0.0, 0.0, 1)

    def _run(self, world: World, steps: int, dt: float, lag_dt: float, threads: int) -> None:
        if threads > 1 and self._tiles > 1 and self._tiles * steps >= 2 * _LEAST_TILE_STEPS_A_THREAD:
            self._run_on_threads(world, steps, dt, lag_dt, threads)
            return
        # Spelt out, since for one aircraft this call is a good part of the step.
        (step_tiles, rows, parameters, airframe), (settings, heights) = self._kernel, world.packed()
        data, scratch = self.data, self._scratch[0]
        step_tiles(
            data, scratch, rows, parameters, airframe, settings, heights, self._single_queue, 0, steps, dt, lag_dt
        )

    def _run_on_threads(self, world: World, steps: int, dt: float, lag_dt: float, threads: int) -> None:
        threads = min(threads, self._tiles, self._tiles * steps // _LEAST_TILE_STEPS_A_THREAD)
        self._scratch += [self._new_scratch() for _ in range(len(self._scratch), threads)]
        step_tiles = self._kernel.step_tiles
        shared = (*self._kernel[1:], *world.packed(), tile_queues(self._tiles, threads))
        run_on_threads(lambda k: step_tiles(self.data, self._scratch[k], *shared, k, steps, dt, lag_dt), threads)


def _row_length(columns: int) -> int:
    """An odd number of cache lines, and of pages, keeps a tile's rows out of each other's sets in every cache."""
    lines = columns // _SLOTS_A_LINE
    return _SLOTS_A_LINE * (lines | 1 | _LINES_A_PAGE * (lines >= 16 * _LINES_A_PAGE))


def _aligned_zeros(rows: int, columns: int) -> Floats:
    block = np.zeros(rows * columns + 8)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + rows * columns].reshape(rows, columns)
