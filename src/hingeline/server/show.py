"""Watch a simulation in the browser, from a script, a prompt or a notebook."""

import asyncio
import atexit
import copy
import math
import socket
import sys
import threading
import time
import webbrowser
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.selection import Selection
from hingeline.scene.world_visual import WorldVisual
from hingeline.server.protocol import Join
from hingeline.server.serve import serve_session
from hingeline.server.session import LONGEST_TICK_S, TICK_S, Clock, Session, wall_clock
from hingeline.server.site import listen
from hingeline.server.websocket import Outbox
from hingeline.simulation.core import core_of
from hingeline.simulation.panel_loads import PanelLoads, panel_loads
from hingeline.simulation.simulation import Simulation

_IDLE_S = 0.25
"""After this long without a step, the server looks for itself, so that a reset or an edit shows."""
_LONGEST_UNSEEN_S = 0.5
_HURRIED_SPEED = 10


@dataclass
class WatchedAircraft:
    name: str
    likeness: AircraftVisual
    flight_number: int
    seen: AircraftSample
    column: Floats
    """Its state in the batch, from which its forces can be found later."""

    def moment(self) -> AircraftSample:
        return self.seen


class WatchedFrame(NamedTuple):
    clock_s: float
    scenery: WorldVisual
    pilots: dict[int, WatchedAircraft]


class WatchSession(Session[WatchedAircraft]):
    """Its time is the wall clock's. The two threads share only whole glimpses."""

    mode = "watch"

    def __init__(self, sim: Simulation, cast: Selection, is_paced: bool) -> None:
        self._cast, self._dt, self._is_paced, self._writing = cast, sim.dt, is_paced, core_of(sim).watchers.writing
        self._batch, self._world = core_of(sim).batch, sim.world
        self._start_s = self._stepped_s = self._due_s = time.perf_counter()
        self._watched_s, self._flown_s = math.inf, 0.0
        super().__init__(cast.scenery(), {})
        self._look(self._start_s)
        self._shown, self.pilots = self._glimpse, self._glimpse.pilots
        self.rights = ("pause",) if is_paced else ()

    def before_steps(self, steps: int) -> int:
        while self.paused:
            time.sleep(TICK_S)
        if not (self.clients or self._is_paced):
            return steps
        return min(steps, max(round((TICK_S if self._is_paced else _LONGEST_UNSEEN_S) / self._dt), 1))

    def after_steps(self, steps: int) -> None:
        self._stepped_s = now_s = time.perf_counter()
        if self._is_paced:
            self._due_s = (self._due_s if now_s - self._due_s < LONGEST_TICK_S else now_s) + steps * self._dt
            if self._due_s > now_s:
                time.sleep(self._due_s - now_s)
            now_s = self._due_s  # the even time at which it should have been here
        if self.clients:
            self._flown_s += steps * self._dt
            if now_s - self._glimpse.clock_s > 0.9 * TICK_S:
                self._look(now_s)

    def before_restart(self, which: Ints) -> None:
        for member in self._cast.among(which):
            member.flight_number += 1

    def advance(self, elapsed_s: float) -> None:
        if not self.clients:
            return
        now_s = time.perf_counter()
        if now_s - self._stepped_s > _IDLE_S and self._writing.acquire(blocking=False):
            try:
                self._look(now_s)
            finally:
                self._writing.release()
        if (glimpse := self._glimpse) is not self._shown:
            self._shown, self.pilots = glimpse, glimpse.pilots
            self.time_s = max(self.time_s, glimpse.clock_s - self._start_s)
            if glimpse.scenery is not self.scenery:
                self.change_scenery(glimpse.scenery)
            self.send_snapshot()
        self._mention_pacing(now_s)

    def join(self, client: Outbox, message: Join | None = None) -> None:
        if not self.clients:
            self._watched_s, self._flown_s = time.perf_counter(), 0.0
        super().join(client)

    def leave(self, client: Outbox) -> None:
        super().leave(client)
        self.paused &= bool(self.clients)  # a closed page must not hold the script

    def panel_loads(self, pilot_id: int) -> PanelLoads | None:
        world = copy.copy(self._world)  # the script may be changing its own
        return panel_loads(self._batch.compiled, self.pilots[pilot_id].column, world)

    def _look(self, clock_s: float) -> None:
        members = self._cast.members
        columns = self._batch.read(np.array([one.index for one in members.values()])).T
        pilots = {
            key: WatchedAircraft(one.name, one.likeness, one.flight_number, one.moment(), column)
            for (key, one), column in zip(members.items(), columns, strict=True)
        }
        self._glimpse = WatchedFrame(clock_s, self._cast.scenery(), pilots)

    def _mention_pacing(self, now_s: float) -> None:
        if (watched_s := now_s - self._watched_s) > 3:
            self._watched_s = math.inf
            if (speed := self._flown_s / watched_s) > _HURRIED_SPEED:
                print(f"It runs at {speed:,.0f} times real time. show(sim, realtime=True) slows it.", file=sys.stderr)


class Viewer:
    """A page that `show` serves, until `close` or the end of a `with` block."""

    def __init__(self, sim: Simulation, stage: WatchSession, listener: socket.socket) -> None:
        self._stage, self._watchers, self._is_closed = stage, core_of(sim).watchers, False
        link: Future[str] = Future()
        self._thread = threading.Thread(target=self._serve, args=(listener, link), name="hingeline-show", daemon=True)
        self._thread.start()
        self.link = link.result()
        self._watchers.add(stage)
        atexit.register(self._close_at_exit)

    def close(self) -> None:
        self._is_closed = True
        atexit.unregister(self._close_at_exit)
        self._thread.join()

    def wait(self) -> None:
        """Keep a script alive until Ctrl-C, and then close."""
        try:
            while self._thread.is_alive():
                self._thread.join(0.2)  # on Windows, a wait with no limit ignores Ctrl-C
        except KeyboardInterrupt:
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<hingeline viewer at {self.link}{', closed' * self._is_closed}>"

    def _close_at_exit(self) -> None:
        self.close()
        if not hasattr(sys, "ps1"):
            print("The viewer closes with the script. To keep it open, end with its wait().", file=sys.stderr)

    def _serve(self, listener: socket.socket, link: Future[str]) -> None:
        try:
            with listener:
                asyncio.run(serve_session(self._stage, listener, self._clock(), link.set_result))
        except Exception as error:
            if link.done():
                raise
            link.set_exception(error)
        finally:
            self._watchers.remove(self._stage)
            self._stage.paused = False

    async def _clock(self) -> Clock:
        async for elapsed_s in wall_clock():
            if self._is_closed:
                return
            yield elapsed_s


def show(
    sim: Simulation,
    mask: ArrayLike | None = None,
    *,
    realtime: bool = False,
    browser: bool = True,
    port: int | None = None,
) -> Viewer:
    """Show `sim` in the browser as it is stepped. Prints the link on standard error, and returns at once.

    `mask`, of booleans or indices, chooses up to 16 of a batch, by default the first 4.
    `realtime` makes `step` keep to the wall clock.
    """
    if not (port is None or (isinstance(port, int) and 0 <= port < 2**16)):
        raise HingelineError(f"port must be a whole number from 0 to 65535, or None, not {port!r}.")
    cast = Selection(sim, mask)
    viewer = Viewer(sim, WatchSession(sim, cast, realtime), listen(port))
    print(f"Watch at {viewer.link}", file=sys.stderr, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(viewer.link,), daemon=True).start()  # some browsers block
    return viewer
