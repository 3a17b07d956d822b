"""Landing-v0: from a final approach with random errors, land on the runway and slow to taxiing speed."""

import math
from typing import Any

import numpy as np

from hingeline.autopilot.autopilot import Autopilot
from hingeline.autopilot.landing import GLIDE_PATH
from hingeline.autopilot.tuning import nominal_tuning
from hingeline.common.arrays import Bools, Floats
from hingeline.common.devices import array_module
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.learn.task import BatchRng, Readings, Task, true_airspeed_ratio, wrap_angle
from hingeline.physics.contact import ground_on_terrain
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import Runway

_REWARD_SCALE = 100.0
_MIN_HEALTH = 0.99
_LOOK_AHEAD_S = 4.0
_MAX_FINAL_BANK = math.radians(15.0)


class Landing(Task):
    """It starts with the gear and the landing flaps down. By default the runway is the one that the viewer draws.

    A kinematic aircraft neither slows nor feels the ground, so its landing is over when its wheels reach the runway.
    """

    actions = ("pitch", "roll", "yaw", "throttle", "airbrake", "brake")
    memory = ("hardest_sink", "last_progress")
    hardest_sink: Floats
    """The highest sink rate at any touchdown so far, in m/s."""
    last_progress: Floats
    """The shaping potential at the step before, from -1 to 0."""

    def __init__(self, sim: Simulation, runway: Runway | None = None) -> None:
        super().__init__(sim)
        self._is_kinematic, contacts = isinstance(sim.physics, KinematicPhysics), core_of(sim).airframe.contacts
        if not (contacts or self._is_kinematic):
            raise HingelineError(f"{sim.aircraft.name} has no wheels, fuselage or wings to land on.")
        if not isinstance(runway, Runway | None):
            raise HingelineError(f"runway must be a hingeline.Runway, not {runway!r}.")
        performance = nominal_tuning(core_of(sim).compiled).aircraft_data
        if self._is_kinematic:
            lowest = max((contact.position.z for contact in contacts), default=0.0)
            performance = performance._replace(approach_speed=self.cruise_speed, main_wheel_below=lowest)
            performance = performance._replace(glide_slope=1.0, braked_slope=1.0)  # it can fly any slope
        self.runway, self._performance = (runway := runway or Runway()), performance
        self._cos, self._sin = math.cos(runway.heading), math.sin(runway.heading)
        self._aim_distance = min(8.0 * performance.approach_speed, 300.0, 0.2 * runway.length)  # past the threshold
        self._field_altitude = self._ground_at_aim() if runway.altitude is None else runway.altitude
        self._approach_speed = performance.approach_speed * true_airspeed_ratio(sim, self._field_altitude)
        self._final_length = self._approach_speed * min(max(1.6 * performance.approach_speed, 35.0), 70.0)
        # A glider's glide path needs part of its airbrake, so that it can correct both upward and downward.
        gliding = (
            min(max(0.6 + 0.4 * performance.braked_slope / performance.glide_slope, 1.15), 2.0)
            * performance.glide_slope
        )
        self._slope = min(GLIDE_PATH, 0.8 * performance.braked_slope) if performance.is_powered else gliding
        # The highest start, over the glide path's height there: no higher than it can descend from.
        self._max_start_ratio = min(max(performance.braked_slope / self._slope, 0.95), 1.15)
        self._max_sink = min(max(0.05 * self._approach_speed, 1.0), 2.0)
        self._wheels_below = performance.main_wheel_below
        self._all_indices = array_module(sim.state.time).arange(sim.count)

    def _ground_at_aim(self) -> float:
        if not (terrain := self.sim.world.terrain):
            return 0.0
        north, east = (
            self.runway.north + self._aim_distance * self._cos,
            self.runway.east + self._aim_distance * self._sin,
        )
        return float(ground_on_terrain(north, east, terrain.grid, terrain.heights.reshape(-1)).altitude)  # type: ignore[arg-type]

    def start(self, random: BatchRng) -> dict[str, Any]:
        distance = self._final_length * random.uniform(0.8, 1.0)
        along, right = self._aim_distance - distance, distance * random.uniform(-0.04, 0.04)
        return {
            "north": self.runway.north + along * self._cos - right * self._sin,
            "east": self.runway.east + along * self._sin + right * self._cos,
            "altitude": self._field_altitude + self._slope * distance * random.uniform(0.9, self._max_start_ratio),
            "heading": self.runway.heading + random.uniform(-0.15, 0.15),
            "airspeed": self._approach_speed * random.uniform(1.0, 1.1),
            "climb": -0.5 * self._slope * self._approach_speed if self._performance.is_powered else None,
            "flaps": self._performance.landing_flaps,
            "gear": 1.0,
            "hardest_sink": 0.0,
            "last_progress": math.nan,
        }

    def _in_runway_axes(self, north: Floats, east: Floats) -> tuple[Floats, Floats]:
        return north * self._cos + east * self._sin, east * self._cos - north * self._sin

    def measure(self, now: Readings) -> None:
        runway, state, below = self.runway, self.sim.state, self._wheels_below
        along, right = self._in_runway_axes(now.north - runway.north, now.east - runway.east)
        self._to_aim = (self._aim_distance - along) / self._final_length
        self._ahead = np.maximum(self._to_aim, 0.0)
        # Both deviations grow more sensitive toward the runway, as an ILS localiser's and glide slope's do.
        self._off_centre = right / (0.5 * runway.width + 0.06 * self._final_length * self._ahead)
        above_path = (now.altitude - below - self._field_altitude) / (self._slope * self._final_length) - self._ahead
        self._off_path = above_path / (0.05 + 0.3 * self._ahead)
        on_runway = (along >= 0.0) & (np.abs(right) <= 0.5 * runway.width)
        strayed = (np.abs(self._off_centre) > 6.0) | (above_path > 1.0) | (along > runway.length)
        if self._is_kinematic:
            self._touching: Bools = now.height <= below
            self._slowed: Bools = self._touching
            self._sink = -now.climb * self._touching
        else:
            self._touching, self._sink = state.on_ground, state.touchdown_sink
            self._slowed = state.on_ground & (now.ground_speed < 0.15 * self._approach_speed)
        self._failed: Bools = state.crashed | strayed | (self._touching & ~on_runway)

    def reward(self, now: Readings) -> Floats:
        """Potential-based shaping (Ng et al., 1999), which no detour can add to, and a terminal bonus or penalty."""
        self.hardest_sink = np.maximum(self.hardest_sink, self._sink)
        cost = (
            0.35 * np.minimum(self._ahead, 1.0)
            + 0.15 * np.tanh(np.abs(self._off_centre))
            + 0.15 * np.tanh(np.abs(self._off_path))
            + 0.15 * np.tanh(self.hardest_sink / (2.0 * self._max_sink))
            + 0.2 * np.where(self.sim.state.on_ground, np.minimum(now.ground_speed / self._approach_speed, 1.0), 1.0)
        )
        # A crash stops the aircraft, which must not count as slowing down.
        progress = np.where(self.sim.state.crashed & (self.last_progress < -cost), self.last_progress, -cost)
        gain, self.last_progress = progress - self.last_progress, progress
        unscaled: Floats = np.where(np.isnan(gain), 0.0, gain) + self.succeeded(now) - self._failed
        return _REWARD_SCALE * unscaled

    def ended(self, now: Readings) -> Bools:
        return self._failed | self._slowed

    def succeeded(self, now: Readings) -> Bools:
        is_intact = (self.sim.state.health >= _MIN_HEALTH) & (np.abs(now.bank) < _MAX_FINAL_BANK)
        return self._slowed & ~self._failed & is_intact & (self.hardest_sink <= self._max_sink)

    def observe(self, now: Readings) -> dict[str, Floats]:
        state, each = self.sim.state, self._all_indices
        _, drift = self._in_runway_axes(state.velocity_ned[each, 0], state.velocity_ned[each, 1])
        own = {
            "distance": self._to_aim,
            "off_centre": self._off_centre,
            "off_path": self._off_path,
            "heading_error": wrap_angle(self.runway.heading - now.heading),
            "drift": drift / (0.1 * self._approach_speed),
            "ground_speed": now.ground_speed / self._approach_speed,
            "height": np.arcsinh((now.height - self._wheels_below) / (0.1 * self._approach_speed)),
            "on_ground": self._touching,
            "airbrake": state.airbrake_extension,
        }
        return self._built_in(own) | super().observe(now)

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        if self._is_kinematic:  # pure pursuit of a point on the glide path, which ends just under the runway
            along, right = self._in_runway_axes(now.north - self.runway.north, now.east - self.runway.east)
            path = self._slope * np.maximum(self._aim_distance - along - _LOOK_AHEAD_S * self._approach_speed, 0.0)
            wheels = self._field_altitude + path - 0.5 * self._max_sink * _LOOK_AHEAD_S
            autopilot.targets.altitude[:] = wheels + self._wheels_below
            autopilot.targets.heading[:] = self.runway.heading - np.arctan(
                right / (2.0 * _LOOK_AHEAD_S * self._approach_speed)
            )
        elif starting.any():
            autopilot.land(self.runway, mask=starting)
