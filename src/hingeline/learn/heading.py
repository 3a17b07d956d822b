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

# Of the heading in radians, the altitude in height units, and the airspeed in tenths of the cruising speed.
_TOLERANCES = np.array([[math.radians(10.0)], [0.2], [0.5]])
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
        self._error_scales = np.array(
            [[1.0], [(not glides) / self._height_unit], [(not is_kinematic) / (0.1 * cruise)]]
        )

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
        turn = wrap_angle(self.target_heading - now.heading)
        errors = np.array([turn, self.target_altitude - now.altitude, self.target_airspeed - now.airspeed])
        self._errors = errors * self._error_scales
        heading, altitude, airspeed = np.square(self._errors / _TOLERANCES)
        self._error_squared = heading + altitude + airspeed

    def reward(self, now: Readings) -> Floats:
        """Never below 0, so that ending early never pays; and high only when all three are near."""
        return np.asarray((1.0 + self._error_squared) ** -0.5)

    def ended(self, now: Readings) -> Bools:
        return np.asarray(super().ended(now) | (np.abs(self._errors[1]) > _MAX_ALTITUDE_ERROR))

    def succeeded(self, now: Readings) -> Bools:
        return np.asarray(self._error_squared < 0.25)

    def observe(self, now: Readings) -> dict[str, Floats]:
        heading, altitude, airspeed = self._errors
        own = {"heading_error": heading, "altitude_error": altitude, "airspeed_error": airspeed}
        return self._built_in(own) | super().observe(now)

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        autopilot.targets.heading[:], autopilot.targets.altitude[:] = self.target_heading, self.target_altitude
        autopilot.targets.airspeed[:] = self.target_airspeed
