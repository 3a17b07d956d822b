"""Shares a batch's tiles between threads, with no lock and no Python between one tile and the next.

Each thread has a share: the same tiles at every call, which its core's cache then holds. When it has done those it
takes from the others', so all finish together even if one wakes late or meets the aircraft that cost the most.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from hingeline.arrays import Ints
from hingeline.physics.law import law

# The columns of a table of shares. A row fills two cache lines, so that threads do not fight over one.
_NEXT, _END, _DONE, _COLUMNS = 0, 1, 2, 16
_LOOKS_BEFORE_SLEEPING = 20_000  # about as long as falling asleep and being woken would take


def shares_of(tiles: int, threads: int) -> Ints:
    shares, edges = np.zeros((threads, _COLUMNS), np.int64), [tiles * k // threads for k in range(threads + 1)]
    shares[:, _NEXT], shares[:, _END] = edges[:-1], edges[1:]
    return shares


@intrinsic  # type: ignore[untyped-decorator]
def _fetch_and_add(_typing: Any, shares: Any, share: Any, column: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        index = builder.add(builder.mul(values[1], values[1].type(_COLUMNS)), values[2])
        place = builder.gep(context.make_array(shares)(context, builder, values[0]).data, [index])
        return builder.atomic_rmw("add", place, values[3], "seq_cst")

    return types.int64(shares, types.int64, types.int64, types.int64), emit


@law
def next_tile(shares: Ints, thread: int) -> int:
    """One that no other thread will take, or -1."""
    for offset in range(len(shares)):
        share = (thread + offset) % len(shares)
        tile: int = _fetch_and_add(shares, share, _NEXT, 1)
        if tile < shares[share, _END]:
            return tile
    return -1


@law
def finish(shares: Ints, thread: int, tiles_done: int) -> bool:
    """Returns whether every tile is done. Thread 0 waits a moment for that. A lone share is made ready to use again."""
    if len(shares) == 1:
        shares[0, _NEXT] = 0
        return True
    _fetch_and_add(shares, 0, _DONE, tiles_done)
    for _ in range(0 if thread else _LOOKS_BEFORE_SLEEPING):
        if _fetch_and_add(shares, 0, _DONE, 0) == shares[-1, _END]:
            return True
    return False


def run_on_threads(work: Callable[[int], bool], threads: int) -> None:
    """`work(thread)` ends with `finish`. A thread that wakes after all is done finds no tile, and is not waited for."""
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
