"""A stage for a simulation that someone else steps, on another thread."""

import copy
import math
import sys
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.selection import Selection
from hingeline.scene.world_visual import WorldVisual
from hingeline.server.clock import LONGEST_TICK_S, TICK_S
from hingeline.server.outbox import Outbox
from hingeline.server.protocol import Join
from hingeline.server.stage import Session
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
