"""The aircraft of a batch that are shown or recorded, and their world."""

import time
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.scene.aircraft_visual import AircraftVisual, aircraft_visual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.sampler import sample_aircraft
from hingeline.scene.world_visual import WorldVisual, describe_world, world_visual
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import HeightField

DEFAULT_AIRCRAFT = 4
MAX_AIRCRAFT = 16
_TERRAIN_CHECK_SHARE = 0.002  # of the wall-clock time


@dataclass
class SelectedAircraft:
    sim: Simulation
    index: int
    name: str
    visual: AircraftVisual
    flight_number: int = 1

    def sample(self) -> AircraftSample:
        return sample_aircraft(self.sim, self.index)


class Selection:
    def __init__(self, sim: Simulation, mask: ArrayLike | None) -> None:
        if not isinstance(sim, Simulation):
            raise HingelineError(f"Give a hingeline.Simulation, not {sim!r}.")
        core_of(sim).require_cpu("Showing or recording a flight")
        try:
            which = np.arange(min(sim.count, DEFAULT_AIRCRAFT)) if mask is None else core_of(sim).select(mask)
        except HingelineError:
            raise HingelineError(f"Choose aircraft by indices below {sim.count}, each once, or by a mask.") from None
        if not 1 <= len(which) <= MAX_AIRCRAFT:
            raise HingelineError(f"Choose from 1 to {MAX_AIRCRAFT} aircraft, not {len(which):,}.")
        visual = aircraft_visual(sim)
        self.members = {k: SelectedAircraft(sim, k, f"#{k}" if sim.count > 1 else "", visual) for k in which.tolist()}
        self._indices, self._world = which, sim.world
        self._world_visual = world_visual(sim.world)
        self._terrain, self._checksum, self._next_check_s = sim.world.terrain, _checksum(sim.world.terrain), 0.0

    def among(self, which: Ints) -> list[SelectedAircraft]:
        return [self.members[index] for index in self._indices[np.isin(self._indices, which)].tolist()]

    def world_visual(self) -> WorldVisual:
        """The same object until the world changes."""
        if self._terrain_has_changed():
            self._world_visual = world_visual(self._world)
        elif (info := describe_world(self._world, self._world_visual.info.terrain)) != self._world_visual.info:
            self._world_visual = WorldVisual(info, self._world_visual.heights)
        return self._world_visual

    def _terrain_has_changed(self) -> bool:
        """Heights may be edited in place. Only a checksum shows that, so one is taken now and then."""
        terrain, now_s = self._world.terrain, time.perf_counter()
        if terrain is self._terrain and now_s < self._next_check_s:
            return False
        before = self._terrain, self._checksum
        self._terrain, self._checksum = terrain, _checksum(terrain)
        self._next_check_s = now_s + (time.perf_counter() - now_s) / _TERRAIN_CHECK_SHARE
        return before != (self._terrain, self._checksum)


def _checksum(terrain: HeightField | None) -> int:
    return zlib.crc32(terrain.heights.data) if terrain else 0
