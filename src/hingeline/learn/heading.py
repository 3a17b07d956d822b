"""Heading-v0: reach a heading, an altitude and an airspeed, and hold them."""

import math
from typing import Any

import numpy as np

from hingeline.autopilot.autopilot import Autopilot
from hingeline.common.arrays import Bools, Floats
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
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

_HEADING_TOLERANCE = math.radians(10.0)
_ALTITUDE_TOLERANCE = 0.2  # in height units
_AIRSPEED_TOLERANCE = 0.5  # in tenths of the cruising speed
_MAX_ALTITUDE_ERROR = 4.0  # in height units: further ends the episode
_START_SPEEDS = 16  # only a few, since equal starts share one trim


class Heading(Task):
    """Reach and hold three targets. A glider has no altitude to reach, and a kinematic aircraft no airspeed."""

    memory = ("target_heading", "target_altitude", "target_airspeed")
    target_heading: Floats
    target_altitude: Floats
    target_airspeed: Floats

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        is_kinematic, cruise = isinstance(sim.physics, KinematicPhysics), self.cruise_speed
        glides = not (is_kinematic or core_of(sim).airframe.is_powered)
        self._height_unit = HEIGHT_UNIT_S * cruise
        self._altitude = highest_ground(sim) + (16.0 if glides else 6.0) * self._height_unit
        slowest = cruise if is_kinematic else max(0.8 * cruise, 1.25 * sim.stall_speed)
        fastest = cruise * (1.0 if is_kinematic else 1.3 if glides else 1.05)
        self._speeds = np.linspace(slowest, fastest, _START_SPEEDS) * true_airspeed_ratio(sim, self._altitude)
        self._altitude_scale = (not glides) / self._height_unit
        self._airspeed_scale = (not is_kinematic) / (0.1 * cruise)

    def start(self, random: BatchRng) -> dict[str, Any]:
        return {
            "altitude": self._altitude,
            "heading": random.uniform(0.0, math.tau),
            "airspeed": random.choice(self._speeds),
            "target_heading": random.uniform(0.0, math.tau),
            "target_altitude": self._altitude + random.uniform(-self._height_unit, self._height_unit),
            "target_airspeed": random.uniform(self._speeds[0], self._speeds[-1]),
        }

    def measure(self, now: Readings) -> None:
        self._heading_error = wrap_angle(self.target_heading - now.heading)
        self._altitude_error = (self.target_altitude - now.altitude) * self._altitude_scale
        self._airspeed_error = (self.target_airspeed - now.airspeed) * self._airspeed_scale
        self._error_squared: Floats = (
            np.square(self._heading_error / _HEADING_TOLERANCE)
            + np.square(self._altitude_error / _ALTITUDE_TOLERANCE)
            + np.square(self._airspeed_error / _AIRSPEED_TOLERANCE)
        )

    def reward(self, now: Readings) -> Floats:
        """Never below 0, so that ending early never pays; and high only when all three are near."""
        return 1.0 / np.sqrt(1.0 + self._error_squared)

    def ended(self, now: Readings) -> Bools:
        return super().ended(now) | (abs(self._altitude_error) > _MAX_ALTITUDE_ERROR)

    def succeeded(self, now: Readings) -> Bools:
        return self._error_squared < 0.25

    def observe(self, now: Readings) -> dict[str, Floats]:
        own = {
            "heading_error": self._heading_error,
            "altitude_error": self._altitude_error,
            "airspeed_error": self._airspeed_error,
        }
        return self._built_in(own) | super().observe(now)

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        autopilot.targets.heading[:], autopilot.targets.altitude[:] = self.target_heading, self.target_altitude
        autopilot.targets.airspeed[:] = self.target_airspeed
