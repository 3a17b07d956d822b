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
from hingeline.server.session import MAX_TICK_S, TICK_S, Clock, Session, wall_clock
from hingeline.server.site import listen
from hingeline.server.websocket import Outbox
from hingeline.simulation.core import core_of
from hingeline.simulation.panel_loads import PanelLoads, panel_loads
from hingeline.simulation.simulation import Simulation

_IDLE_S = 0.25
"""After this long without a step, the server takes a frame itself, so that a reset or an edit shows."""
_MAX_FRAME_INTERVAL_S = 0.5
"""In simulated time, while a page is open."""
_PACING_HINT_SPEED = 10


@dataclass
class WatchedAircraft:
    """A copy of one aircraft, taken between steps."""

    name: str
    visual: AircraftVisual
    flight_number: int
    taken: AircraftSample
    column: Floats
    """Its state in the batch, from which its panel forces can be found later."""

    def sample(self) -> AircraftSample:
        return self.taken


class WatchedFrame(NamedTuple):
    clock_s: float
    world_visual: WorldVisual
    pilots: dict[int, WatchedAircraft]


class WatchSession(Session):
    """Shows a simulation that another thread steps. Its time is the wall clock's.

    It is a `Watcher` of the simulation. The stepping thread copies whole frames, which the server's thread sends.
    """

    mode = "watch"

    def __init__(self, sim: Simulation, selection: Selection, is_paced: bool) -> None:
        """If it `is_paced`, stepping keeps to the wall clock, and a page may pause it."""
        self._core, self._selection, self._is_paced = core_of(sim), selection, is_paced
        self._start_s = self._stepped_s = self._due_s = time.perf_counter()
        self._watched_since_s, self._simulated_s = math.inf, 0.0
        self._newest = self._shown = self._take_frame(self._start_s)
        super().__init__(self._shown.world_visual)
        self.rights = ("pause",) if is_paced else ()

    @property
    def pilots(self) -> dict[int, WatchedAircraft]:
        return self._shown.pilots

    def before_steps(self, steps: int) -> int:
        while self.paused:
            time.sleep(TICK_S)
        if not (self.clients or self._is_paced):
            return steps
        return min(steps, max(round((TICK_S if self._is_paced else _MAX_FRAME_INTERVAL_S) / self._core.dt), 1))

    def after_steps(self, steps: int) -> None:
        self._stepped_s = now_s = time.perf_counter()
        if self._is_paced:
            self._due_s = (self._due_s if now_s - self._due_s < MAX_TICK_S else now_s) + steps * self._core.dt
            if self._due_s > now_s:
                time.sleep(self._due_s - now_s)
            now_s = self._due_s  # free of the sleep's jitter
        if self.clients:
            self._simulated_s += steps * self._core.dt
            if now_s - self._newest.clock_s > 0.9 * TICK_S:
                self._newest = self._take_frame(now_s)

    def before_restart(self, which: Ints) -> None:
        for member in self._selection.among(which):
            member.flight_number += 1

    def advance(self, elapsed_s: float) -> None:
        if not self.clients:
            return
        now_s, writing = time.perf_counter(), self._core.watchers.writing
        if now_s - self._stepped_s > _IDLE_S and writing.acquire(blocking=False):
            try:
                self._newest = self._take_frame(now_s)
            finally:
                writing.release()
        if (frame := self._newest) is not self._shown:
            self._shown, self.time_s = frame, max(self.time_s, frame.clock_s - self._start_s)
            if frame.world_visual is not self.world_visual:
                self.change_world(frame.world_visual)
            self.send_snapshot()
        self._hint_at_pacing(now_s)

    def join(self, client: Outbox, message: Join | None = None) -> None:
        if not self.clients:
            self._watched_since_s, self._simulated_s = time.perf_counter(), 0.0
        super().join(client)

    def leave(self, client: Outbox) -> None:
        super().leave(client)
        self.paused &= bool(self.clients)  # a closed page must not hold up the script

    def panel_loads(self, pilot_id: int) -> PanelLoads | None:
        world = copy.copy(self._core.world)  # the script may be changing its own
        return panel_loads(self._core.compiled, self.pilots[pilot_id].column, world)

    def _take_frame(self, clock_s: float) -> WatchedFrame:
        members = self._selection.members
        columns = self._core.batch.read(np.array([one.index for one in members.values()])).T
        pilots = {
            key: WatchedAircraft(one.name, one.visual, one.flight_number, one.sample(), column)
            for (key, one), column in zip(members.items(), columns, strict=True)
        }
        return WatchedFrame(clock_s, self._selection.world_visual(), pilots)

    def _hint_at_pacing(self, now_s: float) -> None:
        if (watched_s := now_s - self._watched_since_s) > 3:
            self._watched_since_s = math.inf
            if (speed := self._simulated_s / watched_s) > _PACING_HINT_SPEED:
                print(f"It runs at {speed:,.0f} times real time. show(sim, realtime=True) slows it.", file=sys.stderr)


class Viewer:
    """A page that `show` serves, until `close` or the end of a `with` block."""

    def __init__(self, sim: Simulation, session: WatchSession, listener: socket.socket) -> None:
        self._session, self._watchers, self._is_closed = session, core_of(sim).watchers, False
        link: Future[str] = Future()
        self._thread = threading.Thread(target=self._serve, args=(listener, link), name="hingeline-show", daemon=True)
        self._thread.start()
        self.link = link.result()
        self._watchers.add(session)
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
                asyncio.run(serve_session(self._session, listener, self._clock(), link.set_result))
        except Exception as error:
            if link.done():
                raise
            link.set_exception(error)
        finally:
            self._watchers.remove(self._session)
            self._session.paused = False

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
    selection = Selection(sim, mask)
    viewer = Viewer(sim, WatchSession(sim, selection, realtime), listen(port))
    print(f"Watch at {viewer.link}", file=sys.stderr, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(viewer.link,), daemon=True).start()  # some browsers block
    return viewer
