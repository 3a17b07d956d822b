"""A batch of one type of aircraft: its array of state, and the call that steps it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.devices import to_cpu
from hingeline.compiler.arguments import BoundKernel, Scratch
from hingeline.compiler.kernel import TILE_BITS, Call, aligned_zeros
from hingeline.compiler.schemas import RowField
from hingeline.dynamics.compiled import CompiledModel, KernelArguments
from hingeline.simulation.live_arrays import ControlArrays, ExternalArrays, StateArrays
from hingeline.simulation.world import World

SETTLING_LAG_S = 1e9
SETTLING_PASSES = 3  # rpm, thrust and slipstream each wait on the one before
_SLOTS_A_LINE, _LINES_A_PAGE = 8, 64
_LEAST_TILE_STEPS_A_THREAD = 256  # less work than this is done sooner than it is handed over
_CACHED_BYTES = 250_000  # a batch of this size stays in a core's cache, and gains nothing by prefetching
_NO_ROWS = np.zeros(0, np.int64)
_WORLD, _HEIGHTS, _STEPS, _DT, _LAG_DT = map(
    KernelArguments._fields.index, ("world", "heights", "steps", "dt", "lag_dt")
)


class Batch:
    """`data` has a row for each number and a 64-bit column for each aircraft. A row of float32 fills its first half."""

    device = "cpu"

    def __init__(self, compiled: CompiledModel, count: int, bits: int = 64) -> None:
        self.compiled, self.count, self.bits = compiled, count, bits
        self._is_single = compiled.may_be_single & (bits == 32)
        self._world: tuple[Floats, Floats] | None = None
        self._prepared_step: tuple[int, float, int] | None = None
        first_own = compiled.fields[1][0].first_row
        self.external_rows, self.own_rows = slice(0, first_own), slice(first_own, None)
        external, controls, state = self._allocate()
        self.controls, self.state, self.external = ControlArrays(controls), StateArrays(state), ExternalArrays(external)

    def _allocate(self) -> list[dict[str, NDArray[Any]]]:
        """Each schema's arrays, with their default values."""
        compiled, count, bits = self.compiled, self.count, self.bits
        (kernel, constants), self.width = compiled.kernel(bits), TILE_BITS // bits if count > 1 else 1
        self._tiles = -(-count // self.width)
        shape = len(self._is_single), _row_length(self._tiles * self.width) if count > 1 else 1
        self.data = aligned_zeros(shape[0] * shape[1]).reshape(shape)
        arguments = constants._replace(
            world=self.data[0],
            heights=self.data[0],
            data=self.data,
            scratch=Scratch(compiled.scratch_rows * self.width * bits // 8),
            spare=Scratch(len(self.data) * self.width * 8),
        )
        if self.data.nbytes < _CACHED_BYTES:
            arguments = arguments._replace(prefetched_slots=_NO_ROWS, prefetched_singles=_NO_ROWS)
        self.call: BoundKernel = Call(kernel, self.width, count, arguments)
        padded = [{field.name: self._view(field) for field in fields} for fields in compiled.fields]
        for schema, arrays in zip(compiled.schemas, padded, strict=True):
            for name, array in arrays.items():
                array[...] = getattr(schema, name, 0.0)
        # The last tile's spare lanes are held still in a headwind, so that they trigger neither ground nor stall code.
        padded[2]["crashed"][count:], padded[2]["position_ned"][count:, 2] = True, -5000.0
        padded[0]["wind_ned"][count:, 0] = -100.0
        return [{name: array[:count] for name, array in arrays.items()} for arrays in padded]

    def _view(self, field: RowField) -> NDArray[Any]:
        rows = slice(field.first_row, field.first_row + field.rows)
        block: NDArray[Any] = self.data[rows]
        if field.kind is bool:  # the low byte of each 64-bit slot
            return block.view(np.bool_)[0, ::8]
        if field.kind is int:
            return block.view(np.int64)[0, :]
        if self.bits == 32 and self._is_single[rows].all():
            block = block.view(np.float32)[:, : block.shape[1]]
        return np.asarray(block[0] if field.kind is float else block.T)

    def read(self, which: Ints | slice, rows: slice = slice(None)) -> Floats:
        """A copy of those aircraft's columns, as a float64 batch would hold them."""
        columns = np.array(self.data[rows, : self.count][:, which])
        for row in np.flatnonzero(self._is_single[rows]):
            columns[row] = self.data[rows][row].view(np.float32)[: self.count][which]
        return columns

    def write(self, which: Ints | slice, columns: Floats, rows: slice = slice(None)) -> None:
        columns = to_cpu(columns)
        if self.bits == 64:
            self.data[rows, : self.count][:, which] = columns
            return
        for kept, is_single, values in zip(self.data[rows], self._is_single[rows], columns, strict=True):
            (kept.view(np.float32) if is_single else kept)[: self.count][which] = values

    def step(self, world: World, steps: int, dt: float, threads: int = 1) -> None:
        packed = world.packed()
        if packed is not self._world or (steps, dt, threads) != self._prepared_step:
            parts = max(math.ceil(dt / self.compiled.longest_step), 1)
            self._prepare(packed, steps * parts, dt / parts, dt / parts)
            self._prepared_step = steps, dt, threads
            self._threads = min(threads, self._tiles, self._tiles * steps * parts // _LEAST_TILE_STEPS_A_THREAD)
        if self._threads > 1:
            self.call.run_on_threads(self._threads)
        else:
            self.call.run()

    def settle(self, world: World) -> None:
        """Bring actuators and engines to their steady values and find the forces, without moving the aircraft."""
        self._prepare(world.packed(), SETTLING_PASSES, 0.0, SETTLING_LAG_S)
        self.call.run()

    def find_forces(self, world: World) -> None:
        self._prepare(world.packed(), 1, 0.0, 0.0)
        self.call.run()

    def _prepare(self, packed_world: tuple[Floats, Floats], steps: int, dt: float, lag_dt: float) -> None:
        if packed_world is not self._world:
            self.call.set(_WORLD, packed_world[0])
            self.call.set(_HEIGHTS, packed_world[1])
        self.call.set(_STEPS, steps)
        self.call.set(_DT, dt)
        self.call.set(_LAG_DT, lag_dt)
        self._world, self._prepared_step = packed_world, None


def _row_length(columns: int) -> int:
    """An odd number of cache lines, and of pages, keeps a tile's rows out of each other's sets in every cache."""
    lines = -(-columns // _SLOTS_A_LINE)
    return _SLOTS_A_LINE * (lines | 1 | _LINES_A_PAGE * (lines >= 16 * _LINES_A_PAGE))
