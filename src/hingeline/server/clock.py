"""What tells a room that time has passed."""

import asyncio
import time
from collections.abc import AsyncIterator

TICK_S = 1 / 60
LONGEST_TICK_S = 0.25
"""After a longer gap, such as a laptop's sleep, the flight carries on where it was."""

Clock = AsyncIterator[float]
"""Yields the seconds since its last tick."""


async def wall_clock() -> Clock:
    last_s = time.perf_counter()
    while True:
        await asyncio.sleep(max(0.0, last_s + TICK_S - time.perf_counter()))
        now_s = time.perf_counter()
        yield min(now_s - last_s, LONGEST_TICK_S)
        last_s = now_s
