"""Brings down an aircraft whose pilot has gone: wings level, down a steady glide, and to a stop on the ground."""

import copy
import math
import random
from collections.abc import Container

from msgspec import structs

from hingeline.multiplayer.dead_reckoning import MAX_EXTRAPOLATION_S, dead_reckon, restore_sample
from hingeline.multiplayer.host.spawn import SpawnPoint
from hingeline.multiplayer.host.validation import ground_altitude_m
from hingeline.multiplayer.packing import StateReport
from hingeline.scene.sample import AircraftSample, sample_aircraft
from hingeline.server.assists import FlightPathHold, limit
from hingeline.server.pilot import Pilot
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

GLIDE_OVER_STALL_SPEED = 1.5
_TRIM_A_SECOND = 0.2
_TAXI_M_S = 2.0
_LEAST_KINEMATIC_HEIGHT_M = 30.0
"""It cannot land, and would sink through the ground."""


class Glide(FlightPathHold):
    def __init__(self, simulation: Simulation, usual_trim: float) -> None:
        super().__init__(simulation)
        self._usual_trim = usual_trim
        self.pilots_throttle = float(simulation.controls.throttle[0])
        """Where it stood before it was closed."""
        simulation.controls.throttle = 0.0

    def steer(self, now: AircraftSample, dt: float, held: Container[str] = ()) -> None:
        super().steer(now, dt, held)
        controls = self._sim.controls
        if now.instruments.on_ground or now.instruments.crashed:
            is_slow = math.hypot(*now.velocity_ned_m_s) < _TAXI_M_S
            controls.brake[0] = 1.0 if is_slow else 0.3  # more would tip a taildragger over
            self.pilots_throttle = 0.0  # that flight is over
        else:
            controls.trim[0] += limit(self._usual_trim - controls.trim[0], _TRIM_A_SECOND * dt)

    def _wanted_path_rad(self, now: AircraftSample) -> float:
        """Steeper when it is too slow. When it is too fast it stays level, and lets drag do the work."""
        if not self._sim.physics.trims:
            return -0.05 if now.instruments.height_m > _LEAST_KINEMATIC_HEIGHT_M else 0.05
        lack = 1 - now.instruments.indicated_airspeed_m_s / (GLIDE_OVER_STALL_SPEED * self._airframe.stall_speed)
        return min(max(-0.1 - 0.6 * lack, -0.6), 0.0)


_STRIDE = 8
"""A tick is six steps, give or take one."""
RELOAD_S = 8.0
"""A guest who is gone for no longer than this may only be reloading the page."""


class ServerAircraft(Pilot):
    """A twin of `pattern`, which stands at its start and is never flown. So nothing is trimmed or tuned twice."""

    stride = _STRIDE

    def __init__(self, pattern: Pilot, berth: SpawnPoint) -> None:
        self.berth, self._pattern = berth, pattern
        self._glide: Glide | None = None
        self._moment: AircraftSample | None = None
        self._away_s: float | None = None
        super().__init__(copy.copy(pattern.simulation), pattern.start, like=pattern)

    def moment(self) -> AircraftSample:
        """As of the last step, restart or take-over."""
        self._moment = self._moment or sample_aircraft(self.simulation)
        return self._moment

    def fly(self, steps: int, end_s: float) -> None:
        self.simulation.state.time[0] = end_s - steps * self.simulation.dt  # gusts go by it, and are the same for all
        if self._away_s is not None:
            self._away_s += steps * self.simulation.dt
            if self._away_s > RELOAD_S and not self.switches.is_on:
                self._start_glide()
        if self._glide is None:
            self.step(steps)
            self._moment = None
            return
        for first in range(0, steps, _STRIDE):
            some = min(_STRIDE, steps - first)
            self._glide.steer(self.moment(), some * self.simulation.dt)
            self.simulation.step(some)
            self._moment = None

    def await_return(self) -> None:
        """A guest's page has gone. The glide waits for a reload, and for as long as the autopilot is on."""
        self._away_s, self._moment = 0.0, None
        self.wait_for_page()

    def resume(self) -> None:
        """A guest's page is back, and may take a while yet to load."""
        if self._glide:
            self.simulation.controls.throttle = self._glide.pilots_throttle
            self.wait_for_page()
        self._glide = self._moment = self._away_s = None

    @property
    def pilots_throttle(self) -> float:
        return self._glide.pilots_throttle if self._glide else float(self.simulation.controls.throttle[0])

    def take_over(self, report: StateReport, time_s: float) -> None:
        """Carry on from where the others, who reckon in the same way, are drawing it at `time_s`."""
        moment, gauges, sim = report.moment, report.moment.instruments, self.simulation
        ahead_s = 0.0 if gauges.crashed else min(time_s - report.time_s, MAX_EXTRAPOLATION_S - 1e-6)
        (north_m, east_m, down_m), velocity, attitude = dead_reckon(moment, ahead_s)
        if sim.physics.trims:  # reckoning knows nothing of the ground
            height_m = -moment.position_ned_m[2] - ground_altitude_m(sim.world, *moment.position_ned_m[:2])
            clearance_m = height_m if gauges.on_ground or gauges.crashed else min(height_m, 0.5 * radius_m(self))
            lowest_m = -ground_altitude_m(sim.world, north_m, east_m) - clearance_m
            down_m = lowest_m if gauges.on_ground else min(down_m, lowest_m)
        self._set_out()
        self.flight_number = report.flight_number
        sim.state.time[0] = time_s
        place = north_m, east_m, down_m
        restore_sample(
            sim, structs.replace(moment, position_ned_m=place, velocity_ned_m_s=velocity, attitude_wxyz=attitude)
        )
        self._start_glide()

    def _start_glide(self) -> None:
        self.switches.reset()
        self._climb_out.end()
        self._glide = Glide(self.simulation, float(self._pattern.simulation.controls.trim[0]))
        self._moment = self._away_s = None

    def _set_out(self) -> None:
        """The ground is level under every berth, so the pattern's start holds at any of them."""
        self.simulation.restore(self._pattern.simulation.snapshot())
        state = self.simulation.state
        state.position_ned[0, :2] += self.berth[:2]
        state.noise_counter[0] = random.getrandbits(52)
        self._glide = self._moment = self._away_s = None

    def _is_flown(self) -> bool:
        return True


def radius_m(pilot: Pilot) -> float:
    """Of a circle that holds the aircraft."""
    airframe = core_of(pilot.simulation).airframe
    return float(max(airframe.contact_radius, 0.5 * airframe.span, 1.0))
