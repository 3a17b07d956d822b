"""Shares a range of work between threads."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache


def share_out(work: Callable[[int, int, int], None], count: int, threads: int, least: int) -> None:
    """Calls `work(thread, first, last)` until `range(count)` is covered, with this thread as thread 0.

    Each thread takes the next piece when it is free, and the pieces shrink to `least`. So the threads finish
    together even if one wakes late, has a slower core, or meets the aircraft that cost the most.
    """
    pieces, first = deque[tuple[int, int]](), 0
    while first < count:
        pieces.append((first, first := min(first + max((count - first) * 2 // (3 * threads), least), count)))

    def take_pieces(thread: int) -> None:
        with suppress(IndexError):
            while True:
                work(thread, *pieces.popleft())

    others = [_workers(os.getpid()).submit(take_pieces, thread) for thread in range(1, threads)]
    try:
        take_pieces(0)
    finally:  # even after Ctrl-C, nothing may still be writing when this returns
        wait(others)
    for other in others:
        other.result()


@cache
def _workers(_process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(256, thread_name_prefix="hingeline")
