"""Flying assists for a pilot at a keyboard: two auto-trims, and a flight path hold for when no page is flying.

A key cannot hold a small, steady deflection, and no fixed trim gives a straight climb: at that lift coefficient many
aircraft are spirally unstable, and a jet that is trimmed for its climb speed has the thrust to loop. An auto-trim moves
only a trim, and gives way to its stick. Unlike the autopilot, the assists need no tuning, and so start at once.
"""

import math
import warnings
from collections.abc import Container, Sequence
from typing import NamedTuple

from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.scene.sample import AircraftSample, InstrumentSample
from hingeline.simulation.core import core_of
from hingeline.simulation.reset import ResetValues
from hingeline.simulation.simulation import Simulation, TrimWarning

CLIMB_SPEED_RATIO = 1.4
"""Climb speed over stall speed."""
TRIMS = ("trim", "roll_trim", "yaw_trim")
_CLIMB_PITCH_RAD = math.radians(10.0)

_MAX_CORRECTION = 0.9
_PEDAL_PER_RAD, _PEDAL_PER_METRE = 3.0, 0.06
_CAPTURE_BANK_RAD = math.radians(6.0)
"""A steeper bank is taken to be intended, and is left alone."""
_MAX_BANK_COMMAND_RAD = math.radians(4.0)
_TRACK_TIME_RATIO, _INTEGRAL_TIME_RATIO = 10.0, 6.0
"""Time constants, as multiples of the bank loop's."""
_SIDE_LOAD_PER_PEDAL = 0.15
"""The approximate side load factor of full rudder at the stall speed."""

_TAKE_OFF_THROTTLE = 0.9
_MAX_PITCH_COMMAND_RAD = math.radians(15.0)
_PITCH_PER_SPEED_EXCESS = 0.3
_MIN_CLIMB_PITCH_RAD, _MAX_CLIMB_PITCH_RAD, _MAX_CLIMB_BANK_RAD = map(math.radians, (1.0, 30.0, 50.0))
"""A pilot who flies beyond these is no longer climbing out."""
_SAFE_HEIGHT_M = 100.0
_PULL_MARGIN_RAD = math.radians(2.0)
_PITCH_TIME_CONSTANT_S, _MAX_TRIM_PITCH_RATE_RAD_S = 1.5, 0.05

_MAX_HOLD_ROLL_RATE_RAD_S, _MAX_HOLD_PITCH_RATE_RAD_S = 0.7, 0.25
_MAX_HOLD_PATH_RAD = math.radians(10.0)


class SteadyClimb(NamedTuple):
    """The trimmed climb after take-off."""

    trims: dict[str, float]
    pitch_rad: float


def steady_climb(sim: Simulation, altitude_m: float) -> SteadyClimb | None:
    """Trim at full power, or for a 10° climb if that fails. It resets the simulation."""
    if not (sim.physics.trims and core_of(sim).airframe.is_powered):
        return None
    airspeed = CLIMB_SPEED_RATIO * sim.stall_speed
    powers: list[ResetValues] = [{"throttle": 1.0}, {"climb": airspeed * math.sin(_CLIMB_PITCH_RAD)}]
    for power in powers:
        with warnings.catch_warnings(action="ignore", category=TrimWarning):
            found = sim.reset(**ResetValues(altitude=altitude_m, airspeed=airspeed) | power)
        if found is not None and not found.failed.any():
            trims = {name: float(getattr(sim.controls, name)[0]) for name in TRIMS}
            return SteadyClimb(trims, min(float(sim.instruments.pitch[0]), _CLIMB_PITCH_RAD))
    return None


class LateralAutoTrim:
    """Holds the heading with rudder trim on the ground, and the track with a wing leveller in the air."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._airframe = sim, core_of(sim).airframe
        self._integrals = {name: float(getattr(sim.controls, name)[0]) for name in ("roll_trim", "yaw_trim")}
        self._written = self._integrals.copy()
        power = self._airframe.derivatives.control_power
        self._bank_trim = "roll_trim" if power.x else "yaw_trim"
        self._coordinates_turns = bool(power.x and power.z) and not self._airframe.is_unstable_in_yaw
        self._bank_time_s = min(max(0.35 * math.sqrt(self._airframe.span), 0.4), 1.5)  # Froude scaling
        self._is_holding = False
        self._heading_error_rad = self._cross_track_m = 0.0
        self._track_rad: float | None = None

    def update(self, now: AircraftSample, dt: float) -> None:
        controls, instruments = self._sim.controls, now.instruments
        for name, written in self._written.items():
            if (found := getattr(controls, name).item(0)) != written:  # a reset has set it
                self._integrals[name], self._is_holding = found, False
        is_steep = abs(instruments.pitch_rad) > _MAX_CLIMB_PITCH_RAD
        if controls.yaw[0] or controls.roll[0] or instruments.crashed or is_steep:
            self._is_holding = False
        elif not self._is_holding and (instruments.on_ground or abs(instruments.bank_rad) < _CAPTURE_BANK_RAD):
            self._is_holding, self._heading_error_rad, self._cross_track_m, self._track_rad = True, 0.0, 0.0, None

        corrections = dict.fromkeys(self._integrals, 0.0)
        if self._is_holding and instruments.on_ground:
            corrections["yaw_trim"] = self._steer(now, dt)
        elif self._is_holding and not instruments.stalled:  # aileron would deepen a stall
            corrections[self._bank_trim] = self._level_wings(now, dt)
        for name, correction in corrections.items():
            getattr(controls, name)[0] = limit(self._integrals[name] + correction, 1.0)
            self._written[name] = getattr(controls, name).item(0)

    def _steer(self, now: AircraftSample, dt: float) -> float:
        """The pedal that counters a propeller's swing, and weathercocking."""
        self._track_rad = None
        self._heading_error_rad += now.rates_body_rad_s[2] * dt
        drift_m_s = self._heading_error_rad * math.hypot(*now.velocity_ned_m_s)
        self._cross_track_m = limit(self._cross_track_m + drift_m_s * dt, _MAX_CORRECTION / _PEDAL_PER_METRE)
        pedal = -_PEDAL_PER_RAD * self._heading_error_rad - _PEDAL_PER_METRE * self._cross_track_m
        return limit(pedal, _MAX_CORRECTION)

    def _level_wings(self, now: AircraftSample, dt: float) -> float:
        """It feeds back the track, since the heading would excite the Dutch roll."""
        self._heading_error_rad = self._cross_track_m = 0.0
        north_m_s, east_m_s, _ = now.velocity_ned_m_s
        ground_m_s, track_rad = math.hypot(north_m_s, east_m_s), math.atan2(east_m_s, north_m_s)
        speed_m_s = max(now.instruments.airspeed_m_s, self._airframe.stall_speed)
        if self._track_rad is None or ground_m_s < 0.3 * speed_m_s:
            self._track_rad = track_rad
        bank_per_track = ground_m_s / (STANDARD_GRAVITY * _TRACK_TIME_RATIO * self._bank_time_s)
        track_error_rad = math.remainder(self._track_rad - track_rad, math.tau)
        bank_error_rad = limit(bank_per_track * track_error_rad, _MAX_BANK_COMMAND_RAD) - now.instruments.bank_rad
        roll_rate = bank_error_rad / self._bank_time_s - 0.3 * now.rates_body_rad_s[0]
        correction = limit(roll_rate / full_stick_rates(self._sim, speed_m_s)[0], _MAX_CORRECTION)
        self._integrate(self._bank_trim, correction, dt)
        if self._coordinates_turns:
            side_load_at_stall = now.instruments.side_load_factor * (self._airframe.stall_speed / speed_m_s) ** 2
            self._integrate("yaw_trim", -side_load_at_stall / _SIDE_LOAD_PER_PEDAL, dt)
        return correction

    def _integrate(self, name: str, error: float, dt: float) -> None:
        change = error * dt / (_INTEGRAL_TIME_RATIO * self._bank_time_s)
        self._integrals[name] = limit(self._integrals[name] + change, _MAX_CORRECTION)


class ClimbAutoTrim:
    """Holds the climb's pitch attitude with elevator trim, from lift-off until the pilot does something else."""

    def __init__(self, sim: Simulation, climb: SteadyClimb | None) -> None:
        self._sim, self._climb = sim, climb
        self._is_armed = self.is_on = False
        self._pitch_cap_rad = _MAX_PITCH_COMMAND_RAD
        self._rate_error: float | None = None

    def disengage(self) -> None:
        self._is_armed = self.is_on = False

    def update(self, now: AircraftSample, dt: float) -> None:
        controls, instruments = self._sim.controls, now.instruments
        if not self._climb or controls.throttle[0] < _TAKE_OFF_THROTTLE or instruments.crashed:
            return self.disengage()
        if instruments.on_ground:
            self._is_armed, self._pitch_cap_rad, self._rate_error = True, _MAX_PITCH_COMMAND_RAD, None
        if instruments.on_ground or not self._is_armed:
            return None
        stick, pitch = controls.pitch.item(0), instruments.pitch_rad
        leaves_climb = (stick < 0 and pitch < _MIN_CLIMB_PITCH_RAD) or (stick > 0 and pitch > _MAX_CLIMB_PITCH_RAD)
        if leaves_climb or abs(instruments.bank_rad) > _MAX_CLIMB_BANK_RAD:
            return self.disengage()
        self.is_on = True
        if stick:  # a push lowers the climb for good, and a pull restores it
            self._pitch_cap_rad = min(pitch, _MAX_PITCH_COMMAND_RAD) if stick < 0 else _MAX_PITCH_COMMAND_RAD
        error_rad = min(self._pitch_command_rad(self._climb, instruments), self._pitch_cap_rad) - pitch
        if stick < 0 or (stick > 0 and error_rad < -_PULL_MARGIN_RAD):
            self._rate_error = None
        else:  # it takes over a pull as that is eased, or the aircraft would sink back on to the runway
            self._hold_pitch(now, error_rad, dt)
        return None

    def _pitch_command_rad(self, climb: SteadyClimb, instruments: InstrumentSample) -> float:
        """Higher above the climb speed. Lower below it, except near the ground."""
        excess = instruments.indicated_airspeed_m_s / (CLIMB_SPEED_RATIO * self._sim.stall_speed) - 1
        is_low = instruments.height_m < _SAFE_HEIGHT_M
        return climb.pitch_rad + _PITCH_PER_SPEED_EXCESS * (max(excess, 0.0) if is_low else excess)

    def _hold_pitch(self, now: AircraftSample, error_rad: float, dt: float) -> None:
        """A PI loop on the Euler pitch rate, in incremental form for a bumpless start and stop."""
        sim, (_, q, r), bank = self._sim, now.rates_body_rad_s, now.instruments.bank_rad
        rate_command = limit(error_rad / _PITCH_TIME_CONSTANT_S, _MAX_TRIM_PITCH_RATE_RAD_S)
        error = rate_command - (q * math.cos(bank) - r * math.sin(bank))
        change = 0.0 if self._rate_error is None else error - self._rate_error
        self._rate_error = error
        _, full_rate = full_stick_rates(sim, max(now.instruments.airspeed_m_s, sim.stall_speed))
        sim.controls.trim[0] = limit(sim.controls.trim.item(0) + (0.7 * change + 1.8 * error * dt) / full_rate, 1.0)


class FlightPathHold:
    """Levels the wings and holds a climb, or else level flight, as far as the power allows. It moves no lever.

    PI loops on roll and pitch rate work the stick, scaled by `full_stick_rates`.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._sim, self._airframe = simulation, core_of(simulation).airframe
        self._roll_integral = self._pitch_integral = 0.0
        self._initial_path_rad = _flight_path_rad(simulation.state.velocity_ned[0].tolist())

    def update(self, now: AircraftSample, dt: float, held: Container[str] = ()) -> None:
        """It leaves the controls in `held` alone."""
        if now.instruments.on_ground or now.instruments.crashed:
            self._roll_integral = self._pitch_integral = roll = pitch = 0.0
        else:
            roll, pitch = self._sticks(now, dt)
        for name, value in (("roll", roll), ("pitch", pitch), ("yaw", 0.0)):
            if name not in held:
                getattr(self._sim.controls, name)[0] = value

    def _sticks(self, now: AircraftSample, dt: float) -> tuple[float, float]:
        instruments = now.instruments
        speed_m_s = max(instruments.airspeed_m_s, self._airframe.stall_speed, 1.0)
        full_roll_rate, full_pitch_rate = full_stick_rates(self._sim, speed_m_s)
        roll_rate = limit(-instruments.bank_rad, _MAX_HOLD_ROLL_RATE_RAD_S)
        upright = max(math.cos(instruments.bank_rad), 0.0) ** 2  # a pull in a steep bank only tightens the spiral
        max_pitch_rate = min(_MAX_HOLD_PITCH_RATE_RAD_S, 2 * STANDARD_GRAVITY / speed_m_s)
        path_error_rad = self._path_command_rad(now) - _flight_path_rad(now.velocity_ned_m_s)
        pitch_rate = limit(0.5 * path_error_rad, max_pitch_rate) * upright
        if instruments.stall_warning:
            pitch_rate = min(pitch_rate, -0.1)

        roll_error = (roll_rate - now.rates_body_rad_s[0]) / full_roll_rate
        pitch_error = (pitch_rate - now.rates_body_rad_s[1]) / full_pitch_rate
        self._roll_integral = limit(self._roll_integral + 0.3 * roll_error * dt, 0.5)
        self._pitch_integral = limit(self._pitch_integral + 0.8 * pitch_error * dt, 1.0)
        return (
            limit(roll_rate / full_roll_rate + 0.3 * roll_error + self._roll_integral, 1.0),
            limit(pitch_rate / full_pitch_rate + 0.3 * pitch_error + self._pitch_integral, 1.0),
        )

    def _path_command_rad(self, now: AircraftSample) -> float:
        """At most the potential flight path angle, at which the speed is steady, unless there is speed to spare."""
        held_rad = min(max(self._initial_path_rad, 0.0), _MAX_HOLD_PATH_RAD)
        if not self._sim.physics.trims:
            return held_rad
        velocity = now.velocity_ned_m_s
        power_per_kg = math.fsum(a * v for a, v in zip(now.acceleration_ned_m_s2, velocity, strict=True))
        potential_rad = _flight_path_rad(velocity) + power_per_kg / (max(math.hypot(*velocity), 1.0) * STANDARD_GRAVITY)
        excess = now.instruments.indicated_airspeed_m_s / (CLIMB_SPEED_RATIO * self._airframe.stall_speed) - 1
        return max(min(held_rad, potential_rad + 0.3 * excess), -0.6)


def full_stick_rates(sim: Simulation, speed_m_s: float) -> tuple[float, float]:
    """Estimates of the steady roll rate and pitch rate at full stick, in rad/s."""
    physics, airframe = sim.physics, core_of(sim).airframe
    if isinstance(physics, ArcadePhysics):
        return physics.roll_rate, physics.pitch_rate
    if not physics.trims:
        return 1.0, 1.0
    derivatives = airframe.derivatives
    roll = speed_m_s * derivatives.control_power.x / max(derivatives.damping.x, 1e-9)
    # A steady pull-up is resisted by pitch damping, and by the stiffness at the angle of attack that its lift takes.
    alpha_per_rate_s = airframe.mass / max(0.5 * 1.2 * speed_m_s * derivatives.lift_slope, 1e-9)
    resistance = derivatives.damping.y / speed_m_s + max(derivatives.pitch_stiffness, 0.0) * alpha_per_rate_s
    pitch = derivatives.control_power.y / max(resistance, 1e-9)
    if isinstance(physics, JetPhysics):  # its control law scales the stick to its limits
        roll = min(roll, physics.max_roll_rate)
        pitch = min(pitch, physics.max_load * STANDARD_GRAVITY / speed_m_s)
    return min(max(roll, 0.2), 6.0), min(max(pitch, 0.05), 3.0)


def limit(value: float, magnitude: float) -> float:
    """Clip to ±magnitude."""
    return min(max(value, -magnitude), magnitude)


def _flight_path_rad(velocity_ned: Sequence[float]) -> float:
    return math.asin(limit(-velocity_ned[2] / max(math.hypot(*velocity_ned), 1.0), 1.0))
