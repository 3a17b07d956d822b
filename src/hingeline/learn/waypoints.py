"""Waypoints-v0: fly through three waypoints in turn."""

import math
from typing import Any, cast

import numpy as np

from hingeline.autopilot.autopilot import Autopilot
from hingeline.autopilot.guidance import MAX_BANK
from hingeline.autopilot.tuning import nominal_tuning
from hingeline.common.arrays import Bools, Floats
from hingeline.common.devices import array_module
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.learn.task import (
    HEIGHT_UNIT_S,
    BatchRng,
    Readings,
    Task,
    highest_ground,
    true_airspeed_ratio,
    wrap_angle,
)
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import any_lane, clip
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

_POINTS = 3
_SHARPEST_TURN = math.radians(75.0)
_HEIGHT_WEIGHT = 3.0  # a metre too high is as far off as three to the side
_LEG_REWARD = 10.0
_MAX_COUNTED_DISTANCE = 2.0  # in legs: so that flying away never loses more than a crash does


class Waypoints(Task):
    """Pass close to each waypoint in turn. A glider may do so at any height."""

    memory = ("route", "passed", "last_distance")
    route: Floats
    """(count, 3, 3): each waypoint's north, east and altitude."""
    passed: Floats
    """How many waypoints have been reached."""
    last_distance: Floats
    """To the next waypoint at the step before, in leg lengths."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._glides = not (isinstance(sim.physics, KinematicPhysics) or core_of(sim).airframe.is_powered)
        self._height_unit, self._capture_radius = HEIGHT_UNIT_S * self.cruise_speed, 1.5 * self.cruise_speed
        turning_radius = self.cruise_speed**2 / (STANDARD_GRAVITY * math.tan(MAX_BANK))
        self._leg_length = max(3.0 * turning_radius, 25.0 * self.cruise_speed)
        glide_slope = nominal_tuning(core_of(sim).compiled).aircraft_data.glide_slope if self._glides else 0.0
        glide = 2.0 * _POINTS * self._leg_length * glide_slope
        self._altitude = highest_ground(sim) + 4.0 * self._height_unit + glide
        self._airspeed = self.cruise_speed * true_airspeed_ratio(sim, self._altitude)
        self._all_indices = array_module(sim.state.time).arange(sim.count)

    def start(self, random: BatchRng) -> dict[str, Any]:
        heading = random.uniform(0.0, math.tau)
        courses = heading[:, None] + random.uniform(-_SHARPEST_TURN, _SHARPEST_TURN, _POINTS).cumsum(axis=1)
        lengths = self._leg_length * random.uniform(0.9, 1.1, _POINTS)
        rises = min(0.03 * self._leg_length, self._height_unit) * random.uniform(-1.0, 1.0, _POINTS)
        legs = np.stack([lengths * np.cos(courses), lengths * np.sin(courses), rises], axis=2)
        place = {"altitude": self._altitude, "heading": heading, "airspeed": self._airspeed}
        route = legs.cumsum(axis=1) + np.array([0.0, 0.0, self._altitude])
        return place | {"route": route, "passed": 0, "last_distance": math.nan}

    def _waypoint(self, ahead: int) -> tuple[Floats, Floats, Floats]:
        """North, east and altitude."""
        route, wanted, each = self.route, cast(float, self.passed + ahead), self._all_indices
        number = np.astype(cast(Floats, clip(wanted, 0.0, route.shape[1] - 1.0)), np.int64)
        return route[each, number, 0], route[each, number, 1], route[each, number, 2]

    def measure(self, now: Readings) -> None:
        north, east, altitude = self._waypoint(0)
        north, east = north - now.north, east - now.east
        self._bearing, self._altitude_error = np.arctan2(east, north), (altitude - now.altitude) * (not self._glides)
        self._distance: Floats = np.sqrt(north * north + east * east + np.square(_HEIGHT_WEIGHT * self._altitude_error))

    def reward(self, now: Readings) -> Floats:
        """Potential-based shaping on the distance, so that circling earns nothing, and a bonus for each waypoint."""
        gain = self.last_distance - self._counted_distance()
        arrived = (self._distance < self._capture_radius) & (self.passed < _POINTS)
        if any_lane(cast(bool, arrived)):
            self.passed += arrived
            self.measure(now)
        self.last_distance = self._counted_distance()
        legs: Floats = np.where(np.isnan(gain), 0.0, gain) + arrived - 2.0 * super().ended(now)
        return _LEG_REWARD * legs

    def _counted_distance(self) -> Floats:
        return np.minimum(self._distance / self._leg_length, _MAX_COUNTED_DISTANCE)

    def ended(self, now: Readings) -> Bools:
        return super().ended(now) | self.succeeded(now)

    def succeeded(self, now: Readings) -> Bools:
        return self.passed >= _POINTS

    def _track(self) -> Floats:
        velocity, each = self.sim.state.velocity_ned, self._all_indices
        return cast(Floats, np.arctan2(velocity[each, 1], velocity[each, 0]))

    def observe(self, now: Readings) -> dict[str, Floats]:
        (north, east, _), (next_north, next_east, _) = self._waypoint(0), self._waypoint(1)
        next_course = np.arctan2(next_east - east, next_north - north)
        own = {
            "bearing_error": wrap_angle(self._bearing - self._track()),
            "altitude_error": self._altitude_error / self._height_unit,
            "distance": self._distance / self._leg_length,
            "next_turn": wrap_angle(next_course - self._bearing) * (self.passed < _POINTS - 1),
            "waypoints_left": _POINTS - self.passed,
            "height": now.height / (4.0 * self._height_unit),
        }
        return self._built_in(own) | super().observe(now)

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        """Steer straight at each waypoint, since `Autopilot.follow` would cut the corners."""
        targets = autopilot.targets
        targets.heading[:] = (self._bearing + now.heading - self._track()) % math.tau
        targets.altitude[:], targets.airspeed[:] = self._waypoint(0)[2], self._airspeed
