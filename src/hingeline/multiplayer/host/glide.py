"""Brings down an aircraft whose pilot has gone: wings level, down a steady glide, and to a stop on the ground."""

import math
from collections.abc import Container

from hingeline.scene.sample import AircraftSample
from hingeline.server.caretaker import FlightPathHold, limit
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
