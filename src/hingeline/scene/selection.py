"""The aircraft of a simulation that are shown or recorded, and their world."""

import time
import zlib
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.scene.aircraft_visual import AircraftVisual, aircraft_visual
from hingeline.scene.sample import AircraftSample, sample_aircraft
from hingeline.scene.world_visual import WorldVisual, world_visual
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import HeightField

USUAL_AIRCRAFT = 4
MOST_AIRCRAFT = 16
_TERRAIN_CHECK_SHARE = 0.002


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
        try:
            which = np.arange(min(sim.count, USUAL_AIRCRAFT)) if mask is None else core_of(sim).select(mask)
        except HingelineError:
            raise HingelineError(f"Choose aircraft by indices below {sim.count}, each once, or by a mask.") from None
        if not 1 <= len(which) <= MOST_AIRCRAFT:
            raise HingelineError(f"Choose from 1 to {MOST_AIRCRAFT} aircraft, not {len(which):,}.")
        visual = aircraft_visual(sim)
        self.members = {k: SelectedAircraft(sim, k, f"#{k}" if sim.count > 1 else "", visual) for k in which.tolist()}
        self._indices, self._world = which, sim.world
        self._scenery = world_visual(sim.world)
        self._terrain, self._checksum, self._next_check_s = sim.world.terrain, _checksum(sim.world.terrain), 0.0

    def among(self, which: Ints) -> list[SelectedAircraft]:
        return [self.members[index] for index in self._indices[np.isin(self._indices, which)].tolist()]

    def scenery(self) -> WorldVisual:
        """The same object until the world changes."""
        world, info = self._world, self._scenery.info
        if self._terrain_has_changed():
            self._scenery = world_visual(world)
        elif (info.wind_ned_m_s, info.gustiness, info.turbulence_m_s) != (
            weather := (world.wind_ned, world.gustiness, world.turbulence)
        ):
            info = structs.replace(info, wind_ned_m_s=weather[0], gustiness=weather[1], turbulence_m_s=weather[2])
            self._scenery = WorldVisual(info, self._scenery.heights)
        return self._scenery

    def _terrain_has_changed(self) -> bool:
        """Heights may be edited in place, which only reading them all can tell; so that is done now and then."""
        terrain, now_s = self._world.terrain, time.perf_counter()
        if terrain is self._terrain and now_s < self._next_check_s:
            return False
        before = self._terrain, self._checksum
        self._terrain, self._checksum = terrain, _checksum(terrain)
        self._next_check_s = now_s + (time.perf_counter() - now_s) / _TERRAIN_CHECK_SHARE
        return before != (self._terrain, self._checksum)


def _checksum(terrain: HeightField | None) -> int:
    return zlib.crc32(terrain.heights.data) if terrain else 0
