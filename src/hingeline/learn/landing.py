"""From a final approach that is off in every way, land on the runway and slow to a taxi."""

import math
from typing import Any

import numpy as np

from hingeline.autopilot.autopilot import Autopilot
from hingeline.autopilot.landing import GLIDE_PATH
from hingeline.common.arrays import Bools, Floats
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.learn.draws import Draws
from hingeline.learn.inside import airframe_of, belly_slide_wear, figures_of
from hingeline.learn.readings import Readings
from hingeline.learn.scales import true_over_indicated, wrapped
from hingeline.learn.task import Task
from hingeline.physics.contact import ground_on_terrain
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import Runway

_PRIZE = 100.0
_LEAST_HEALTH = 0.99
_LEAD_S = 4.0
_STEEPEST_BANK = math.radians(15.0)


class Landing(Task):
    """It starts with the gear and the landing flaps down. By default the runway is the one that the viewer draws.

    A kinematic aircraft neither slows nor feels the ground, so its landing is over when its wheels reach the runway.
    An aircraft with no wheels lands on its belly, so the wear of that slide does not count as damage.
    """

    actions = ("pitch", "roll", "yaw", "throttle", "airbrake", "brake")
    memory = ("hardest_sink", "last_progress")
    hardest_sink: Floats
    last_progress: Floats

    def __init__(self, sim: Simulation, runway: Runway | None = None) -> None:
        super().__init__(sim)
        self._is_kinematic, contacts = isinstance(sim.physics, KinematicPhysics), airframe_of(sim).contacts
        if not (contacts or self._is_kinematic):
            raise HingelineError(f"{sim.aircraft.name} has no wheels, fuselage or wings to land on.")
        if not isinstance(runway, Runway | None):
            raise HingelineError(f"runway must be a hingeline.Runway, not {runway!r}.")
        plane = figures_of(sim)
        if self._is_kinematic:
            lowest = max((contact.position.z for contact in contacts), default=0.0)
            plane = plane._replace(approach_speed=self.cruise_speed, main_wheel_below=lowest)
            plane = plane._replace(glide_slope=1.0, braked_slope=1.0)  # it can fly any slope
        self.runway, self._plane = (runway := runway or Runway()), plane
        self._cos, self._sin = math.cos(runway.heading), math.sin(runway.heading)
        self._aim = min(8.0 * plane.approach_speed, 300.0, 0.2 * runway.length)  # past the threshold
        self._field_altitude = self._ground_at_aim() if runway.altitude is None else runway.altitude
        self._speed = plane.approach_speed * true_over_indicated(sim, self._field_altitude)
        self._final = self._speed * min(max(1.6 * plane.approach_speed, 35.0), 70.0)
        # A glider's path takes part of its airbrake, so that it can be mended either way.
        gliding = min(max(0.6 + 0.4 * plane.braked_slope / plane.glide_slope, 1.15), 2.0) * plane.glide_slope
        self._slope = min(GLIDE_PATH, 0.8 * plane.braked_slope) if plane.is_powered else gliding
        # In heights of the path: no higher than it can get down from.
        self._highest = min(max(plane.braked_slope / self._slope, 0.95), 1.15)
        self._gentle_sink = min(max(0.05 * self._speed, 1.0), 2.0)
        self._lands_on_belly = not (self._is_kinematic or any(contact.is_wheel for contact in contacts))
        self._touchdown_speed = np.full(sim.count, self._speed)

    def _ground_at_aim(self) -> float:
        if not (terrain := self.sim.world.terrain):
            return 0.0
        north, east = self.runway.north + self._aim * self._cos, self.runway.east + self._aim * self._sin
        return float(ground_on_terrain(north, east, terrain.grid, terrain.heights.reshape(-1)).altitude)  # type: ignore[arg-type]

    def start(self, random: Draws) -> dict[str, Any]:
        distance = self._final * random.uniform(0.8, 1.0)
        along, right = self._aim - distance, distance * random.uniform(-0.04, 0.04)
        return {
            "north": self.runway.north + along * self._cos - right * self._sin,
            "east": self.runway.east + along * self._sin + right * self._cos,
            "altitude": self._field_altitude + self._slope * distance * random.uniform(0.9, self._highest),
            "heading": self.runway.heading + random.uniform(-0.15, 0.15),
            "airspeed": self._speed * random.uniform(1.0, 1.1),
            "climb": -0.5 * self._slope * self._speed if self._plane.is_powered else None,
            "flaps": self._plane.landing_flaps,
            "gear": 1.0,
            "hardest_sink": 0.0,
            "last_progress": math.nan,
        }

    def _in_runway_axes(self, north: Floats, east: Floats) -> tuple[Floats, Floats]:
        return north * self._cos + east * self._sin, east * self._cos - north * self._sin

    def measure(self, now: Readings) -> None:
        runway, state, below = self.runway, self.sim.state, self._plane.main_wheel_below
        along, right = self._in_runway_axes(now.north - runway.north, now.east - runway.east)
        self._to_aim = (self._aim - along) / self._final
        self._ahead = np.maximum(self._to_aim, 0.0)
        # Both are shares of a funnel that narrows toward the runway, as a localiser's and a glide slope's are.
        self._off_centre = right / (0.5 * runway.width + 0.06 * self._final * self._ahead)
        above_path = (now.altitude - below - self._field_altitude) / (self._slope * self._final) - self._ahead
        self._off_path = above_path / (0.05 + 0.3 * self._ahead)
        on_runway = (along >= 0.0) & (np.abs(right) <= 0.5 * runway.width)
        strayed = (np.abs(self._off_centre) > 6.0) | (above_path > 1.0) | (along > runway.length)
        if self._is_kinematic:
            self._touching: Bools = now.height <= below
            self._slowed, self._sink = self._touching, -now.climb * self._touching
        else:
            self._touching, self._sink = state.on_ground, state.touchdown_sink
            self._slowed = state.on_ground & (now.ground_speed < 0.15 * self._speed)
        self._failed = state.crashed | strayed | (self._touching & ~on_runway)

    def reward(self, now: Readings) -> Floats:
        """The change in a measure of progress, which no detour or delay can add to, and a prize or a forfeit."""
        if self._lands_on_belly:
            self._touchdown_speed = np.where(self.hardest_sink > 0.0, self._touchdown_speed, now.ground_speed)
        self.hardest_sink = np.maximum(self.hardest_sink, self._sink)
        faults = (
            0.35 * np.minimum(self._ahead, 1.0)
            + 0.15 * np.tanh(np.abs(self._off_centre))
            + 0.15 * np.tanh(np.abs(self._off_path))
            + 0.15 * np.tanh(self.hardest_sink / (2.0 * self._gentle_sink))
            + 0.2 * np.where(self.sim.state.on_ground, np.minimum(now.ground_speed / self._speed, 1.0), 1.0)
        )
        # A wreck is at rest, but has not slowed.
        progress = np.where(self.sim.state.crashed, np.fmin(self.last_progress, -faults), -faults)
        gain, self.last_progress = progress - self.last_progress, progress
        return np.asarray(_PRIZE * (np.where(np.isnan(gain), 0.0, gain) + self.succeeded(now) - self._failed))

    def ended(self, now: Readings) -> Bools:
        return np.asarray(self._failed | self._slowed)

    def succeeded(self, now: Readings) -> Bools:
        if not self._slowed.any():
            return self._slowed
        wear = belly_slide_wear(self.sim, self._touchdown_speed) if self._lands_on_belly else 0.0
        is_whole = (self.sim.state.health + wear >= _LEAST_HEALTH) & (np.abs(now.bank) < _STEEPEST_BANK)
        return np.asarray(self._slowed & ~self._failed & is_whole & (self.hardest_sink <= self._gentle_sink))

    def observe(self, now: Readings) -> dict[str, Floats]:
        state = self.sim.state
        _, drift = self._in_runway_axes(state.velocity_ned[:, 0], state.velocity_ned[:, 1])
        own = {
            "distance": self._to_aim,
            "off_centre": self._off_centre,
            "off_path": self._off_path,
            "heading_error": wrapped(self.runway.heading - now.heading),
            "drift": drift / (0.1 * self._speed),
            "ground_speed": now.ground_speed / self._speed,
            "height": np.arcsinh((now.height - self._plane.main_wheel_below) / (0.1 * self._speed)),
            "on_ground": self._touching,
            "airbrake": state.airbrake_extension,
        }
        return self._built_in(own) | super().observe(now)

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        if self._is_kinematic:  # it chases a point down the path, which ends just under the runway
            along, right = self._in_runway_axes(now.north - self.runway.north, now.east - self.runway.east)
            path = self._slope * np.maximum(self._aim - along - _LEAD_S * self._speed, 0.0)
            wheels = self._field_altitude + path - 0.5 * self._gentle_sink * _LEAD_S
            autopilot.targets.altitude[:] = wheels + self._plane.main_wheel_below
            autopilot.targets.heading[:] = self.runway.heading - np.arctan(right / (2.0 * _LEAD_S * self._speed))
        elif starting.any():
            autopilot.land(self.runway, mask=starting)
