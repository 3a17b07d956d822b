"""Works the stick while no page does, so that a pilot who reloads finds the aircraft still flying."""

import math
from collections.abc import Container, Sequence

from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.scene.sample import AircraftSample
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

_ROLL_RATE_RAD_S, _PITCH_RATE_RAD_S = 0.7, 0.25
_LEAST_OVER_STALL_SPEED = 1.4
_STEEPEST_CLIMB_RAD = math.radians(10.0)


class FlightPathHold:
    """Levels the wings, and holds a climb or else the height, as far as the power allows. It moves no lever.

    It asks for rates of roll and pitch, and scales the stick by what the aircraft's controls can give.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._sim, self._airframe = simulation, core_of(simulation).compiled.airframe
        self._held_roll = self._held_pitch = 0.0
        self._first_path_rad = _path_rad(simulation.state.velocity_ned[0].tolist())

    def steer(self, now: AircraftSample, dt: float, held: Container[str] = ()) -> None:
        """`held` names the controls that something else is working."""
        if now.instruments.on_ground or now.instruments.crashed:
            self._held_roll = self._held_pitch = roll = pitch = 0.0
        else:
            roll, pitch = self._sticks(now, dt)
        for name, value in (("roll", roll), ("pitch", pitch), ("yaw", 0.0)):
            if name not in held:
                getattr(self._sim.controls, name)[0] = value

    def _sticks(self, now: AircraftSample, dt: float) -> tuple[float, float]:
        gauges = now.instruments
        speed_m_s = max(gauges.airspeed_m_s, self._airframe.stall_speed, 1.0)
        full_roll_rate, full_pitch_rate = full_stick_rates(self._sim, speed_m_s)
        roll_rate = limit(-gauges.bank_rad, _ROLL_RATE_RAD_S)
        upright = max(math.cos(gauges.bank_rad), 0.0) ** 2  # a pull in a steep bank only tightens the spiral
        most_pull = min(_PITCH_RATE_RAD_S, 2 * STANDARD_GRAVITY / speed_m_s)
        path_error_rad = self._wanted_path_rad(now) - _path_rad(now.velocity_ned_m_s)
        pitch_rate = limit(0.5 * path_error_rad, most_pull) * upright
        if gauges.stall_warning:
            pitch_rate = min(pitch_rate, -0.1)

        roll_error = (roll_rate - now.rates_body_rad_s[0]) / full_roll_rate
        pitch_error = (pitch_rate - now.rates_body_rad_s[1]) / full_pitch_rate
        self._held_roll = limit(self._held_roll + 0.3 * roll_error * dt, 0.5)
        self._held_pitch = limit(self._held_pitch + 0.8 * pitch_error * dt, 1.0)
        return (
            limit(roll_rate / full_roll_rate + 0.3 * roll_error + self._held_roll, 1.0),
            limit(pitch_rate / full_pitch_rate + 0.3 * pitch_error + self._held_pitch, 1.0),
        )

    def _wanted_path_rad(self, now: AircraftSample) -> float:
        """No steeper than the potential flight path angle, at which the speed is steady, unless it is fast."""
        held_rad = min(max(self._first_path_rad, 0.0), _STEEPEST_CLIMB_RAD)
        if not self._sim.physics.trims:
            return held_rad
        velocity = now.velocity_ned_m_s
        speeding_up = math.fsum(a * v for a, v in zip(now.acceleration_ned_m_s2, velocity, strict=True))
        potential_rad = _path_rad(velocity) + speeding_up / (max(math.hypot(*velocity), 1.0) * STANDARD_GRAVITY)
        spare = now.instruments.indicated_airspeed_m_s / (_LEAST_OVER_STALL_SPEED * self._airframe.stall_speed) - 1
        return max(min(held_rad, potential_rad + 0.3 * spare), -0.6)


def full_stick_rates(sim: Simulation, speed_m_s: float) -> tuple[float, float]:
    """Of roll and of pitch, in rad/s, roughly, once steady."""
    physics, airframe = sim.physics, core_of(sim).compiled.airframe
    if isinstance(physics, ArcadePhysics):
        return physics.roll_rate, physics.pitch_rate
    if not physics.trims:
        return 1.0, 1.0
    handling = airframe.derivatives
    roll = speed_m_s * handling.control_power.x / max(handling.damping.x, 1e-9)
    # The manoeuvre equation: a pull is resisted by damping, and by the angle of attack that its lift takes.
    alpha_per_rate_s = airframe.mass / max(0.5 * 1.2 * speed_m_s * handling.lift_slope, 1e-9)
    resistance = handling.damping.y / speed_m_s + max(handling.pitch_stiffness, 0.0) * alpha_per_rate_s
    pitch = handling.control_power.y / max(resistance, 1e-9)
    if isinstance(physics, JetPhysics):  # its control law scales the stick to its limits
        roll = min(roll, physics.max_roll_rate)
        pitch = min(pitch, physics.max_load * STANDARD_GRAVITY / speed_m_s)
    return min(max(roll, 0.2), 6.0), min(max(pitch, 0.05), 3.0)


def limit(value: float, most: float) -> float:
    return min(max(value, -most), most)


def _path_rad(velocity_ned: Sequence[float]) -> float:
    return math.asin(limit(-velocity_ned[2] / max(math.hypot(*velocity_ned), 1.0), 1.0))
