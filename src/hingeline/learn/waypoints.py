"""Fly through three waypoints in turn."""

import math
from typing import Any

import numpy as np

from hingeline.autopilot.autopilot import Autopilot
from hingeline.autopilot.guidance import MAX_BANK
from hingeline.common.arrays import Bools, Floats
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.learn.draws import Draws
from hingeline.learn.inside import airframe_of, figures_of
from hingeline.learn.readings import Readings
from hingeline.learn.scales import HEIGHT_UNIT_S, highest_ground, true_over_indicated, wrapped
from hingeline.learn.task import Task
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.simulation.simulation import Simulation

_POINTS = 3
_SHARPEST_TURN = math.radians(75.0)
_HEIGHT_WEIGHT = 3.0  # a metre too high is as far off as three to the side
_LEG_REWARD = 10.0
_FURTHEST_THAT_COSTS = 2.0  # in legs: so that flying away never loses more than a crash does


class Waypoints(Task):
    """A glider may pass them at any height."""

    memory = ("route", "passed", "last_distance")
    route: Floats
    """(count, 3, 3): each waypoint's north, east and altitude."""
    passed: Floats
    last_distance: Floats

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._glides = not (isinstance(sim.physics, KinematicPhysics) or airframe_of(sim).is_powered)
        self._unit, self._radius = HEIGHT_UNIT_S * self.cruise_speed, 1.5 * self.cruise_speed
        turning_radius = self.cruise_speed**2 / (STANDARD_GRAVITY * math.tan(MAX_BANK))
        self._leg = max(3.0 * turning_radius, 25.0 * self.cruise_speed)
        glide = 2.0 * _POINTS * self._leg * figures_of(sim).glide_slope if self._glides else 0.0
        self._altitude = highest_ground(sim) + 4.0 * self._unit + glide
        self._airspeed = self.cruise_speed * true_over_indicated(sim, self._altitude)
        self._everyone = np.arange(sim.count)

    def start(self, random: Draws) -> dict[str, Any]:
        heading = random.uniform(0.0, math.tau)
        courses = heading[:, None] + random.uniform(-_SHARPEST_TURN, _SHARPEST_TURN, _POINTS).cumsum(axis=1)
        lengths = self._leg * random.uniform(0.9, 1.1, _POINTS)
        rises = min(0.03 * self._leg, self._unit) * random.uniform(-1.0, 1.0, _POINTS)
        legs = np.stack([lengths * np.cos(courses), lengths * np.sin(courses), rises], axis=2)
        place = {"altitude": self._altitude, "heading": heading, "airspeed": self._airspeed}
        route = legs.cumsum(axis=1) + np.array([0.0, 0.0, self._altitude])
        return place | {"route": route, "passed": 0, "last_distance": math.nan}

    def _waypoint(self, ahead: int) -> Floats:
        return np.asarray(self.route[self._everyone, np.minimum(self.passed.astype(int) + ahead, _POINTS - 1)].T)

    def measure(self, now: Readings) -> None:
        north, east, altitude = self._waypoint(0)
        north, east = north - now.north, east - now.east
        self._bearing, self._rise = np.arctan2(east, north), (altitude - now.altitude) * (not self._glides)
        self._distance = np.sqrt(north * north + east * east + np.square(_HEIGHT_WEIGHT * self._rise))

    def reward(self, now: Readings) -> Floats:
        """The distance made good, so that circling earns nothing; as much again for each waypoint."""
        gain = self.last_distance - self._counted_distance()
        arrived = (self._distance < self._radius) & (self.passed < _POINTS)
        if arrived.any():
            self.passed += arrived
            self.measure(now)
        self.last_distance = self._counted_distance()
        return np.asarray(_LEG_REWARD * (np.where(np.isnan(gain), 0.0, gain) + arrived - 2.0 * super().ended(now)))

    def _counted_distance(self) -> Floats:
        return np.asarray(np.minimum(self._distance / self._leg, _FURTHEST_THAT_COSTS))

    def ended(self, now: Readings) -> Bools:
        return np.asarray(super().ended(now) | self.succeeded(now))

    def succeeded(self, now: Readings) -> Bools:
        return np.asarray(self.passed == _POINTS)

    def _track(self) -> Floats:
        velocity = self.sim.state.velocity_ned
        return np.asarray(np.arctan2(velocity[:, 1], velocity[:, 0]))

    def observe(self, now: Readings) -> dict[str, Floats]:
        north, east, _ = self._waypoint(1) - self._waypoint(0)
        own = {
            "bearing_error": wrapped(self._bearing - self._track()),
            "altitude_error": self._rise / self._unit,
            "distance": self._distance / self._leg,
            "next_turn": wrapped(np.arctan2(east, north) - self._bearing) * (self.passed < _POINTS - 1),
            "waypoints_left": _POINTS - self.passed,
            "height": now.height / (4.0 * self._unit),
        }
        return self._built_in(own) | super().observe(now)

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        """Straight at each, since `follow` would cut the corners."""
        targets = autopilot.targets
        targets.heading[:] = (self._bearing + now.heading - self._track()) % math.tau
        targets.altitude[:], targets.airspeed[:] = self._waypoint(0)[2], self._airspeed
