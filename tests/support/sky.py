"""A shared sky, bare or behind a real server on a thread, with a clock that the test steps or with the wall's."""

import asyncio
import time
from contextlib import closing, contextmanager, suppress
from functools import cache

from hingeline.multiplayer.host.session import TICK_S, MultiplayerSession, load_builtin, multiplayer_clock
from hingeline.server.choice import AircraftChoice, WindSetting
from hingeline.server.serve import serve_session
from hingeline.simulation.landscape import landscape
from hingeline.simulation.world import World
from tests.support.browser_server import SteppedServer

CALM = WindSetting()


@cache
def _world(wind, has_hills):
    wind.apply_to(world := World(terrain=landscape() if has_hills else None))
    return world


def pattern(name="trainer", wind=CALM, has_hills=False, **choice):
    """`choice` may give `start` and `physics`."""
    return _pattern(AircraftChoice(source=name, **choice), wind, has_hills)


@cache
def _pattern(choice, wind, has_hills):
    return load_builtin(choice, _world(wind, has_hills))


def bare_sky(wind=CALM, has_hills=False, **options):
    """Its time moves only with `advance`, unless it is given a `timer`."""
    return MultiplayerSession(pattern("trainer", wind, has_hills), wind, **{"timer": lambda: 0.0} | options)


class SkyServer(SteppedServer):
    """`link` is what a client joins, and `sky` the session. On the wall's clock, do not `step` it."""

    def __init__(self, sky, is_stepped, port):
        self.sky, self._is_stepped = sky, is_stepped
        super().__init__(self._serve_sky, port)

    def fly(self, seconds):
        """Tick by tick."""
        for _ in range(round(seconds / TICK_S)):
            self.step(TICK_S)

    async def _serve_sky(self, listener, stepped, announce):
        await serve_session(self.sky, listener, stepped if self._is_stepped else self._until_stopped(), announce)

    async def _until_stopped(self):
        async for elapsed_s in multiplayer_clock():
            with suppress(asyncio.QueueEmpty):
                if self._ticks.get_nowait() is None:
                    return
            yield elapsed_s


@contextmanager
def sky_server(is_stepped=True, port=0, **options):
    """`options` are `wind`, `has_hills` (by default the ground is flat), and those of `MultiplayerSession`."""
    with closing(bare_sky(**options if is_stepped else {"timer": time.perf_counter} | options)) as sky:
        server = SkyServer(sky, is_stepped, port)
        try:
            yield server
        finally:
            server.stop()
