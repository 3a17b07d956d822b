"""The server's simulation of one seat's aircraft: always for a guest, and for an owner while the owner is away."""

import copy
import math
import random
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import structs

from hingeline.common.arrays import Floats
from hingeline.multiplayer.dead_reckoning import MAX_EXTRAPOLATION_S, dead_reckon, restore_sample
from hingeline.multiplayer.host.validation import ground_altitude_m
from hingeline.multiplayer.packing import StateReport
from hingeline.scene.sample import AircraftSample
from hingeline.server.pilot import Pilot
from hingeline.simulation.core import core_of
from hingeline.simulation.world import Runway

RELOAD_S = 8.0
"""A guest who is gone for no longer than this may only be reloading the page."""

_SPAWN_GAP_M, _SPAWN_GRID_M = 4.0, 10.0
_LEVEL_HALF_WIDTH_M, _LEVEL_LENGTH_M = 380.0, 2500.0
"""The level ground about the runway."""
_MAX_RUNWAY_SPAWN_M = 900.0
"""Beyond this, too little of the runway would be left."""


class SpawnPoint(NamedTuple):
    """Where a pilot starts, on the ground or above it, with the circle that is kept clear."""

    north_m: float
    east_m: float
    radius_m: float


def free_spawn_point(radius_m: float, others: Sequence[SpawnPoint], former: SpawnPoint | None = None) -> SpawnPoint:
    """The former point if it is clear, or else the best that is clear, or else the one with most room."""
    if former and all(math.dist(former[:2], each[:2]) - each.radius_m >= radius_m + _SPAWN_GAP_M for each in others):
        return former._replace(radius_m=radius_m)
    north_m, east_m = _spawn_candidates()
    room_m = np.full(len(north_m), np.inf)
    for other in others:
        apart_m = np.sqrt((north_m - other.north_m) ** 2 + (east_m - other.east_m) ** 2)
        np.minimum(room_m, apart_m - other.radius_m, out=room_m)
    best = int(np.minimum(room_m, radius_m + _SPAWN_GAP_M).argmax())
    return SpawnPoint(float(north_m[best]), float(east_m[best]), radius_m)


@cache
def _spawn_candidates() -> Floats:
    """Norths and easts, the best first: the threshold, further along the runway, and then the grass."""
    across = slice(-_LEVEL_HALF_WIDTH_M, _LEVEL_HALF_WIDTH_M + 1, _SPAWN_GRID_M)
    north_m, east_m = np.mgrid[0:_LEVEL_LENGTH_M:_SPAWN_GRID_M, across].reshape(2, -1)
    is_paved = (np.abs(east_m) < 0.3 * Runway().width) & (north_m <= _MAX_RUNWAY_SPAWN_M)
    order = np.lexsort((np.hypot(north_m, east_m), ~is_paved))
    return np.array([north_m[order], east_m[order]])


def radius_m(pilot: Pilot) -> float:
    """Of a circle that holds the aircraft."""
    airframe = core_of(pilot.simulation).airframe
    return float(max(airframe.contact_radius, 0.5 * airframe.span, 1.0))


class ServerAircraft(Pilot):
    """A copy of `template`, which stays at its start and is never flown, so that nothing is trimmed or tuned twice."""

    stride = 8  # a tick is six steps, give or take one
    waits_for_input = False

    def __init__(self, template: Pilot, spawn: SpawnPoint) -> None:
        self.spawn, self.template = spawn, template
        self._sample: AircraftSample | None = None
        self._away_s: float | None = None
        super().__init__(copy.copy(template.simulation), template.start, template=template)

    @property
    def pilots_throttle(self) -> float:
        """The throttle as the pilot left it."""
        memory = self.cockpit.memory
        return float(memory.pilots_throttle if memory.is_gliding else self.simulation.controls.throttle[0])

    def sample(self) -> AircraftSample:
        """Cached until the next step, restart or take-over."""
        self._sample = self._sample or super().sample()
        return self._sample

    def step(self, steps: int) -> None:
        super().step(steps)
        self._sample = None

    def fly(self, steps: int, end_s: float) -> None:
        self.simulation.state.time[0] = end_s - steps * self.simulation.dt  # so that all meet the same gusts
        if self._away_s is not None:
            self._away_s += steps * self.simulation.dt
            if self._away_s > RELOAD_S and not self.switches.is_on:
                self._start_glide()
        self.step(steps)

    def await_return(self) -> None:
        """A guest's page has gone. The glide starts after `RELOAD_S`, but not while the autopilot is on."""
        self._away_s, self._sample = 0.0, None
        self.hold_until_input()

    def resume(self) -> None:
        """A guest's page is back, though it may take a while yet to load."""
        if self.cockpit.memory.is_gliding:
            self.simulation.controls.throttle, self.cockpit.memory.is_gliding = self.pilots_throttle, False
            self.hold_until_input()
        self._sample = self._away_s = None

    def take_over(self, report: StateReport, time_s: float) -> None:
        """Glide on from where the others' dead reckoning is drawing the aircraft at `time_s`."""
        sample, instruments, sim = report.sample, report.sample.instruments, self.simulation
        ahead_s = 0.0 if instruments.crashed else min(time_s - report.time_s, MAX_EXTRAPOLATION_S - 1e-6)
        (north_m, east_m, down_m), velocity, attitude = dead_reckon(sample, ahead_s)
        if sim.physics.trims:  # dead reckoning ignores the ground
            height_m = -sample.position_ned_m[2] - ground_altitude_m(sim.world, *sample.position_ned_m[:2])
            is_down = instruments.on_ground or instruments.crashed
            clearance_m = height_m if is_down else min(height_m, 0.5 * radius_m(self))
            lowest_m = -ground_altitude_m(sim.world, north_m, east_m) - clearance_m
            down_m = lowest_m if instruments.on_ground else min(down_m, lowest_m)
        self._reset_simulation()
        self.flight_number = report.flight_number
        sim.state.time[0] = time_s
        position = north_m, east_m, down_m
        restore_sample(
            sim, structs.replace(sample, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)
        )
        self._start_glide()

    def _start_glide(self) -> None:
        self.cockpit.memory.glide_trim = self.template.simulation.controls.trim[0]
        self.cockpit.run("start_glide")
        self._sample = self._away_s = None

    def _reset_simulation(self) -> None:
        """The ground is level under every spawn point, so the template's start holds at any of them."""
        self.simulation.restore(self.template.simulation.snapshot())
        state = self.simulation.state
        state.position_ned[0, :2] += self.spawn[:2]
        state.noise_counter[0] = random.getrandbits(52)
        self._sample = self._away_s = None
