"""A batch whose state is on a GPU."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.devices import cupy
from hingeline.compiler.arguments import Scratch
from hingeline.compiler.cuda_call import CudaCall
from hingeline.compiler.cuda_source import CudaSource, cuda_source
from hingeline.dynamics.compiled import CompiledModel, KernelArguments
from hingeline.simulation.batch import Batch
from hingeline.simulation.world import HeightField, World

# A launch cannot be interrupted, and a GPU that drives a display ends one that takes seconds.
_MOST_STEPS_A_LAUNCH, _MOST_AIRCRAFT_STEPS_A_LAUNCH = 1024, 2**27
_WHOLE_TYPES = {bool: "b1", int: "i8"}


def _row_types(compiled: CompiledModel, bits: int) -> NDArray[np.str_]:
    types = np.where(compiled.may_be_single, f"f{bits // 8}", "f8")
    for field in (field for group in compiled.fields for field in group if field.kind in _WHOLE_TYPES):
        types[field.first_row] = _WHOLE_TYPES[field.kind]
    return types


def _arguments(compiled: CompiledModel, bits: int) -> KernelArguments:
    (world, heights), scratch = World().packed(), Scratch(compiled.scratch_rows * bits // 8)
    constants = compiled.kernel(bits)[1].for_one_lane()
    return constants._replace(world=world, heights=heights, data=np.zeros((0, 1)), scratch=scratch, spare=Scratch(0))


def step_source(compiled: CompiledModel, bits: int) -> CudaSource:
    """It depends on the aircraft's sizes and switches, and on none of its other numbers. It needs no GPU."""
    program, fixed = compiled.kernel(bits)[0].program, KernelArguments._fields.index("world")
    return cuda_source(program, _arguments(compiled, bits), fixed, _row_types(compiled, bits).tolist())


class _Part(NamedTuple):
    """The rows of one table that are in a slice of the batch's rows, and their places in that slice."""

    table: NDArray[Any]
    places: Ints


class CudaBatch(Batch):
    """In place of `data` it has a table for each type. So no array has gaps, which JAX would have to copy to close."""

    device = "cuda"

    def _allocate(self) -> list[dict[str, NDArray[Any]]]:
        compiled, self._xp = self.compiled, cupy()
        self._row_types = _row_types(compiled, self.bits)
        self._tables = {
            stored: self._xp.zeros((np.count_nonzero(self._row_types == stored), self.count), stored)
            for stored in ("f8", "f4", "i8", "b1")
        }
        self._parts: dict[tuple[int, ...], list[_Part]] = {}
        self._copied_heights = np.zeros(0)
        self.write(slice(None), Batch(compiled, 1).read(slice(None)))
        return [
            {field.name: self._rows(field.first_row, field.rows, field.kind) for field in group}
            for group in compiled.fields
        ]

    def _rows(self, first: int, count: int = 1, kind: Any = float) -> NDArray[Any]:
        stored = self._row_types[first] if count else f"f{self.bits // 8}"
        place = np.count_nonzero(self._row_types[:first] == stored)
        table: NDArray[Any] = self._tables[stored]
        return table[place] if kind in (float, int, bool) else table[place : place + count].T

    @cached_property
    def call(self) -> CudaCall:  # type: ignore[override]
        addresses = [[self._rows(row).data.ptr] for row in range(len(self._row_types))]  # type: ignore[attr-defined]
        arguments = _arguments(self.compiled, self.bits)._replace(data=np.array(addresses, np.int64))
        return CudaCall(step_source(self.compiled, self.bits), self.count, arguments)

    def _parts_of(self, rows: slice) -> list[_Part]:
        if (key := rows.indices(len(self._row_types))) not in self._parts:
            before, types = self._row_types[: key[0]], self._row_types[rows]
            self._parts[key] = [
                _Part(table[np.count_nonzero(before == stored) :][: len(places)], self._xp.asarray(places))
                for stored, table in self._tables.items()
                if len(places := np.flatnonzero(types == stored))
            ]
        return self._parts[key]

    def read(self, which: Ints | slice, rows: slice = slice(None)) -> Floats:
        count = len(range(self.count)[which] if isinstance(which, slice) else which)
        columns: Floats = self._xp.empty((len(self._row_types[rows]), count))
        for table, places in self._parts_of(rows):
            _as_stored(columns, table)[places] = table[:, which]
        return columns

    def write(self, which: Ints | slice, columns: Floats, rows: slice = slice(None)) -> None:
        columns = self._xp.asarray(columns)
        for table, places in self._parts_of(rows):
            table[:, which] = _as_stored(columns, table)[places].astype(table.dtype, copy=False)

    def step(self, world: World, steps: int, dt: float, threads: int = 1) -> None:
        """It returns before the GPU has finished. Whatever reads the state waits for it."""
        self._follow_heights(world.terrain)
        parts = max(math.ceil(dt / self.compiled.longest_step), 1)
        at_once = min(_MOST_STEPS_A_LAUNCH, _MOST_AIRCRAFT_STEPS_A_LAUNCH // self.count)
        for done in range(0, steps * parts, at_once):
            self._prepare(world.packed(), min(at_once, steps * parts - done), dt / parts, dt / parts)
            self.call.run()

    def _follow_heights(self, terrain: HeightField | None) -> None:
        """Heights may be changed in place, so any that can be written are compared with what the GPU was given."""
        if terrain and terrain.heights.flags.writeable and not np.array_equal(terrain.heights, self._copied_heights):
            self._world, self._copied_heights = None, terrain.heights.copy()


def _as_stored(columns: Floats, table: NDArray[Any]) -> NDArray[Any]:
    """In a column, an int or a bool has the bits of an int64."""
    return columns if table.dtype.kind == "f" else columns.view(np.int64)
