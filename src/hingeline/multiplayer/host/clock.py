"""A clock that keeps to the wall's, since every client sets its own by it."""

import asyncio
import time

from hingeline.server.clock import Clock

TICK_S = 1 / 20
MAX_GAP_S = 5.0
"""The clock makes good a shorter hold-up. After a longer one, such as a laptop's sleep, it carries on where it was."""


async def multiplayer_clock() -> Clock:
    last_s = due_s = time.perf_counter()
    while True:
        due_s = max(due_s + TICK_S, time.perf_counter() + 0.1 * TICK_S)  # a late tick leaves the sockets some time
        await asyncio.sleep(due_s - time.perf_counter())
        now_s = time.perf_counter()
        yield min(now_s - last_s, MAX_GAP_S)
        last_s = now_s
