"""A batch as tiles of aircraft: a law's view of one, copying and prefetching it, and sharing tiles between threads.

A thread's scratch block starts with the rows of `SCRATCH_SCHEMAS`, and ends with room for a spare copy of the tile.
`is_single` says which rows hold float32.

Each thread has a queue: the same tiles at every call, which its core's cache then holds. When it has done those it
steals from the other queues, with no lock and no Python between tiles, so all finish together.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hingeline.common.arrays import Ints
from hingeline.compiler.columns import ColumnsType, RowList, is_list
from hingeline.compiler.constants import INDEX, Constants, Items, fields_of
from hingeline.compiler.lanes import TILE_BITS
from hingeline.compiler.rows import Access, prefetch, rows_from
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.state import AirData, Command, Craft, PanelScratch, WorldConstants
from hingeline.physics.law import law
from hingeline.physics.maths import where

_SLOTS_A_CACHE_LINE = 8

SCRATCH_SCHEMAS = (AirData, Command, PanelScratch)
SCRATCH_STRIDE = TILE_BITS // 64

# The columns of a table of queues. A row fills two cache lines, so that threads do not fight over one.
_NEXT, _END, _DONE, _COLUMNS = 0, 1, 2, 16
_LOOKS_BEFORE_SLEEPING = 20_000  # about as long as falling asleep and being woken would take


class TileRows(NamedTuple):
    """The same rows, read as 64-bit slots and as floats of the working precision."""

    slots: list[float]
    floats: list[float]


@law
def copy_rows(source: TileRows, target: TileRows, is_single: Sequence[int], wanted: bool) -> None:
    for row in range(len(is_single)):
        if is_single[row]:
            target.floats[row] = where(wanted, source.floats[row], target.floats[row])
        else:
            target.slots[row] = where(wanted, source.slots[row], target.slots[row])


@law
def prefetch_next_tile(data: Any, is_single: Sequence[int], column: int, width: int, step: int, steps: int) -> None:
    """A processor cannot follow so many rows by itself, nor wait for them all at once. Each step asks for a share."""
    row = step
    while row < len(data):
        if width == _SLOTS_A_CACHE_LINE:
            prefetch(data, row, column)
        elif is_single[row]:
            prefetch(data, row, column >> 1)
        else:
            prefetch(data, row, column)
            prefetch(data, row, column + _SLOTS_A_CACHE_LINE)
        row += steps


def tile_viewer(model_type: Any, kept_schemas: Sequence[type], bits: int) -> Any:
    """Its `rows` holds, for each schema in turn, its first row and then the first row of each of its lists in it."""
    working, schemas = Access(TILE_BITS // bits, bits), [*kept_schemas, *SCRATCH_SCHEMAS]
    shared = Constants(Airframe, bits), Constants(WorldConstants), Items(float)
    craft_type = types.NamedTuple([*shared, *(ColumnsType(schema, working) for schema in schemas)], Craft)
    rows_type = types.BaseTuple.from_types(
        [RowList(float, working._replace(bits=64)), RowList(float, working)], TileRows
    )
    result = types.Tuple([model_type, craft_type, rows_type, rows_type])

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, scratch, rows, parameters, airframe, world, heights = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
            if isinstance(kind, types.Array)
        )

        def struct(*members: Any) -> Any:
            return cgutils.make_anonymous_struct(builder, members)

        row_count, column_count = cgutils.unpack_tuple(builder, data.shape, 2)
        kept, worked = (data.data, column_count, values[1]), (scratch.data, INDEX(SCRATCH_STRIDE), INDEX(0))
        views, table = [], rows.data
        for schema in schemas:
            view = struct(*(worked if schema in SCRATCH_SCHEMAS else kept), builder.gep(table, [INDEX(1)]))
            views.append(rows_from(builder, view, builder.load(table)))
            table = builder.gep(table, [INDEX(1 + sum(map(is_list, fields_of(schema).values())))])
        field = struct(heights.data, heights.nitems)
        craft = context.make_tuple(builder, craft_type, [airframe.data, world.data, field, *views])
        spare_start = builder.sub(scratch.nitems, builder.mul(row_count, INDEX(working.width)))
        spare = builder.gep(scratch.data, [spare_start]), INDEX(working.width), INDEX(0)
        blocks = [context.make_tuple(builder, rows_type, [struct(*block)] * 2) for block in (kept, spare)]
        return context.make_tuple(builder, result, [parameters.data, craft, *blocks])

    return intrinsic(lambda _typing, a, b, c, d, e, f, g, h: (result(a, b, c, d, e, f, g, h), emit))


def tile_queues(tiles: int, threads: int) -> Ints:
    queues, edges = np.zeros((threads, _COLUMNS), np.int64), [tiles * k // threads for k in range(threads + 1)]
    queues[:, _NEXT], queues[:, _END] = edges[:-1], edges[1:]
    return queues


@intrinsic  # type: ignore[untyped-decorator]
def _fetch_and_add(_typing: Any, queues: Any, queue: Any, column: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        index = builder.add(builder.mul(values[1], values[1].type(_COLUMNS)), values[2])
        place = builder.gep(context.make_array(queues)(context, builder, values[0]).data, [index])
        return builder.atomic_rmw("add", place, values[3], "seq_cst")

    return types.int64(queues, types.int64, types.int64, types.int64), emit


@law
def next_tile(queues: Ints, thread: int) -> int:
    """One that no other thread will take, or -1."""
    for offset in range(len(queues)):
        queue = (thread + offset) % len(queues)
        tile: int = _fetch_and_add(queues, queue, _NEXT, 1)
        if tile < queues[queue, _END]:
            return tile
    return -1


@law
def report_done(queues: Ints, thread: int, tiles_done: int) -> bool:
    """Returns whether every tile is done. Thread 0 waits a moment for that. A lone queue is made ready to use again."""
    if len(queues) == 1:
        queues[0, _NEXT] = 0
        return True
    _fetch_and_add(queues, 0, _DONE, tiles_done)
    for _ in range(0 if thread else _LOOKS_BEFORE_SLEEPING):
        if _fetch_and_add(queues, 0, _DONE, 0) == queues[-1, _END]:
            return True
    return False


def run_on_threads(work: Callable[[int], bool], threads: int) -> None:
    """`work(thread)` ends with `report_done`. A thread that wakes after all is done finds no tile, and is not waited for."""
    others = [_workers(os.getpid()).submit(work, thread) for thread in range(1, threads)]
    is_done = False
    try:
        is_done = work(0)
    finally:  # even after Ctrl-C, nothing may still be writing when this returns
        if not is_done:
            wait(others)


@cache
def _workers(_process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(256, thread_name_prefix="hingeline")
