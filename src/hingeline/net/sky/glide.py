"""Flies an aircraft that nobody is flying: wings level, down a steady glide, and to a stop on the ground."""

import math

from hingeline.flight.models.arcade import ArcadePhysics
from hingeline.flight.models.jet import JetPhysics
from hingeline.flight.simulation import Simulation
from hingeline.physics.air import STANDARD_GRAVITY
from hingeline.record.moment import Moment

GLIDE_OVER_STALL_SPEED = 1.5
_ROLL_RATE_RAD_S, _PITCH_RATE_RAD_S = 0.7, 0.25
_TRIM_A_SECOND = 0.2
_TAXI_M_S = 2.0
_LEAST_KINEMATIC_HEIGHT_M = 30.0
"""It cannot land, and would sink through the ground."""


class Glide:
    """It asks for rates of roll and pitch, and scales the stick by what the aircraft's controls can give."""

    def __init__(self, simulation: Simulation, usual_trim: float) -> None:
        self._usual_trim = usual_trim
        self._sim, self._airframe = simulation, simulation._batch.design.airframe
        self._held_roll = self._held_pitch = 0.0
        simulation.controls.throttle = 0.0

    def steer(self, now: Moment, dt: float) -> None:
        gauges, controls = now.instruments, self._sim.controls
        if gauges.on_ground or gauges.crashed:
            self._held_roll = self._held_pitch = 0.0
            is_slow = math.hypot(*now.velocity_ned_m_s) < _TAXI_M_S
            controls.pitch[0], controls.roll[0], controls.yaw[0] = 0.0, 0.0, 0.0
            controls.brake[0] = 1.0 if is_slow else 0.3  # more would tip a taildragger over
            return
        speed_m_s = max(gauges.airspeed_m_s, self._airframe.stall_speed, 1.0)
        full_roll_rate, full_pitch_rate = self._full_stick_rates(speed_m_s)
        roll_rate = _within(-gauges.bank_rad, _ROLL_RATE_RAD_S)
        path_rad = math.asin(_within(gauges.climb_m_s / max(math.hypot(*now.velocity_ned_m_s), 1.0), 1.0))
        upright = max(math.cos(gauges.bank_rad), 0.0) ** 2  # a pull in a steep bank only tightens the spiral
        most_pull = min(_PITCH_RATE_RAD_S, 2 * STANDARD_GRAVITY / speed_m_s)
        pitch_rate = _within(0.5 * (self._wanted_path_rad(now) - path_rad), most_pull) * upright
        if gauges.stall_warning:
            pitch_rate = min(pitch_rate, -0.1)

        roll_error = (roll_rate - now.rates_body_rad_s[0]) / full_roll_rate
        pitch_error = (pitch_rate - now.rates_body_rad_s[1]) / full_pitch_rate
        self._held_roll = _within(self._held_roll + 0.3 * roll_error * dt, 0.5)
        self._held_pitch = _within(self._held_pitch + 0.8 * pitch_error * dt, 1.0)
        controls.roll[0] = _within(roll_rate / full_roll_rate + 0.3 * roll_error + self._held_roll, 1.0)
        controls.pitch[0] = _within(pitch_rate / full_pitch_rate + 0.3 * pitch_error + self._held_pitch, 1.0)
        controls.yaw[0] = 0.0
        controls.trim[0] += _within(self._usual_trim - controls.trim[0], _TRIM_A_SECOND * dt)

    def _wanted_path_rad(self, now: Moment) -> float:
        """Steeper when it is too slow. When it is too fast it stays level, and lets drag do the work."""
        if not self._sim.physics.trims:
            return -0.05 if now.instruments.height_m > _LEAST_KINEMATIC_HEIGHT_M else 0.05
        lack = 1 - now.instruments.indicated_airspeed_m_s / (GLIDE_OVER_STALL_SPEED * self._airframe.stall_speed)
        return min(max(-0.1 - 0.6 * lack, -0.6), 0.0)

    def _full_stick_rates(self, speed_m_s: float) -> tuple[float, float]:
        """Of roll and of pitch, roughly, once steady."""
        physics, handling = self._sim.physics, self._airframe.handling
        if isinstance(physics, ArcadePhysics):
            return physics.roll_rate, physics.pitch_rate
        if not physics.trims:
            return 1.0, 1.0
        roll = speed_m_s * handling.control_power.x / max(handling.damping.x, 1e-9)
        # The manoeuvre equation: a pull is resisted by damping, and by the angle of attack that its lift takes.
        alpha_per_rate_s = self._airframe.mass / max(0.5 * 1.2 * speed_m_s * handling.lift_slope, 1e-9)
        resistance = handling.damping.y / speed_m_s + max(handling.pitch_stiffness, 0.0) * alpha_per_rate_s
        pitch = handling.control_power.y / max(resistance, 1e-9)
        if isinstance(physics, JetPhysics):  # its control law scales the stick to its limits
            roll = min(roll, physics.max_roll_rate)
            pitch = min(pitch, physics.max_load * STANDARD_GRAVITY / speed_m_s)
        return min(max(roll, 0.2), 6.0), min(max(pitch, 0.05), 3.0)


def _within(value: float, most: float) -> float:
    return min(max(value, -most), most)
