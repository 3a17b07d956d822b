"""Works the stick while no page does, so that a pilot who reloads finds the aircraft still flying."""

import math
import warnings
from collections.abc import Container, Sequence
from typing import NamedTuple

from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY, atmosphere
from hingeline.physics.vectors import Quat, dcm_from_quat, euler_from_dcm
from hingeline.scene.sample import AircraftSample
from hingeline.simulation.core import core_of
from hingeline.simulation.reset import ResetValues
from hingeline.simulation.simulation import Simulation, TrimWarning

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


CLIMB_OVER_STALL_SPEED = 1.4
TRIMS = ("trim", "roll_trim", "yaw_trim")
_MOST_CORRECTION = 0.9
_PEDAL_PER_SWING, _PEDAL_PER_METRE = 3.0, 0.06

_LEVEL_WITHIN_RAD = math.radians(6.0)
"""A steeper bank is the pilot's own, and is left alone."""
_MOST_BANK_RAD = math.radians(4.0)
_TRACK_IN_BANK_TIMES, _INTEGRAL_IN_BANK_TIMES = 10.0, 6.0
_SLIP_PER_PEDAL = 0.15
"""Roughly: the side load, in g, of full rudder at the stall speed."""

_TAKE_OFF_THROTTLE = 0.9
_CLIMB_PITCH_RAD, _HIGHEST_PITCH_RAD = math.radians(10.0), math.radians(15.0)
_PITCH_PER_SPARE_SPEED = 0.3
_CLIMB_PITCHES_RAD = math.radians(1.0), math.radians(30.0)
_CLIMB_BANK_RAD = math.radians(50.0)
"""A pilot who goes beyond those is no longer climbing out."""
_SAFE_HEIGHT_M = 100.0
_PULL_MARGIN_RAD = math.radians(2.0)
_PITCH_S, _MOST_PITCH_RATE_RAD_S = 1.5, 0.05


class SteadyClimb(NamedTuple):
    """The steady climb after take-off."""

    trims: dict[str, float]
    pitch_rad: float


def steady_climb(sim: Simulation, altitude_m: float) -> SteadyClimb | None:
    """At full power, or with less if that has no trim. It resets the simulation."""
    if not (sim.physics.trims and core_of(sim).compiled.airframe.is_powered):
        return None
    airspeed = CLIMB_OVER_STALL_SPEED * sim.stall_speed
    powers: list[ResetValues] = [{"throttle": 1.0}, {"climb": airspeed * math.sin(_CLIMB_PITCH_RAD)}]
    for power in powers:
        with warnings.catch_warnings(action="ignore", category=TrimWarning):
            found = sim.reset(**ResetValues(altitude=altitude_m, airspeed=airspeed) | power)
        if found is not None and not found.failed.any():
            trims = {name: float(getattr(sim.controls, name)[0]) for name in TRIMS}
            return SteadyClimb(trims, min(float(sim.instruments.pitch[0]), _CLIMB_PITCH_RAD))
    return None


class LateralAutoTrim:
    """Holds it straight: the heading with the rudder's trim on the ground, and the track with a wing leveller aloft."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._airframe = sim, core_of(sim).compiled.airframe
        self._neutral = {name: float(getattr(sim.controls, name)[0]) for name in ("roll_trim", "yaw_trim")}
        self._written = self._neutral.copy()
        power = self._airframe.derivatives.control_power
        self._bank_trim = "roll_trim" if power.x else "yaw_trim"
        self._centres_ball = bool(power.x and power.z) and not self._airframe.is_unstable_in_yaw
        self._bank_s = min(max(0.35 * math.sqrt(self._airframe.span), 0.4), 1.5)  # by Froude's scaling
        self._is_holding = False
        self._swing_rad = self._off_line_m = 0.0
        self._track_rad: float | None = None

    def step(self, dt: float) -> None:
        controls, state = self._sim.controls, self._sim.state
        for name, written in self._written.items():
            if (found := getattr(controls, name).item(0)) != written:  # a reset has set it
                self._neutral[name], self._is_holding = found, False
        on_ground, (pitch, bank) = state.on_ground[0], _pitch_and_bank_rad(self._sim)
        if controls.yaw[0] or controls.roll[0] or state.crashed[0] or abs(pitch) > _CLIMB_PITCHES_RAD[1]:
            self._is_holding = False
        elif not self._is_holding and (on_ground or abs(bank) < _LEVEL_WITHIN_RAD):
            self._is_holding, self._swing_rad, self._off_line_m, self._track_rad = True, 0.0, 0.0, None

        corrections = dict.fromkeys(self._neutral, 0.0)
        if self._is_holding and on_ground:
            corrections["yaw_trim"] = self._steering(dt)
        elif self._is_holding and not state.stalled[0]:  # an aileron would deepen a stall
            corrections[self._bank_trim] = self._levelling(bank, dt)
        for name, correction in corrections.items():
            getattr(controls, name)[0] = limit(self._neutral[name] + correction, 1.0)
            self._written[name] = getattr(controls, name).item(0)

    def _steering(self, dt: float) -> float:
        """Against a propeller's swing, and weathercocking."""
        state, self._track_rad = self._sim.state, None
        self._swing_rad += state.rates_body.item(0, 2) * dt
        drift_m_s = self._swing_rad * math.hypot(*state.velocity_ned[0].tolist())
        self._off_line_m = limit(self._off_line_m + drift_m_s * dt, _MOST_CORRECTION / _PEDAL_PER_METRE)
        return limit(-_PEDAL_PER_SWING * self._swing_rad - _PEDAL_PER_METRE * self._off_line_m, _MOST_CORRECTION)

    def _levelling(self, bank_rad: float, dt: float) -> float:
        """It goes by the track, since feeding the heading back to the ailerons would excite the Dutch roll."""
        state, self._swing_rad, self._off_line_m = self._sim.state, 0.0, 0.0
        north_m_s, east_m_s, _ = state.velocity_ned[0].tolist()
        ground_m_s, track_rad = math.hypot(north_m_s, east_m_s), math.atan2(east_m_s, north_m_s)
        speed_m_s = max(_airspeed_m_s(self._sim), self._airframe.stall_speed)
        if self._track_rad is None or ground_m_s < 0.3 * speed_m_s:
            self._track_rad = track_rad
        bank_per_track = ground_m_s / (STANDARD_GRAVITY * _TRACK_IN_BANK_TIMES * self._bank_s)
        wanted_rad = limit(bank_per_track * math.remainder(self._track_rad - track_rad, math.tau), _MOST_BANK_RAD)
        roll_rate = (wanted_rad - bank_rad) / self._bank_s - 0.3 * state.rates_body.item(0, 0)
        correction = limit(roll_rate / full_stick_rates(self._sim, speed_m_s)[0], _MOST_CORRECTION)
        self._integrate(self._bank_trim, correction, dt)
        if self._centres_ball:
            slip = state.force_body.item(0, 1) / (self._airframe.mass * STANDARD_GRAVITY)
            self._integrate("yaw_trim", -slip * (self._airframe.stall_speed / speed_m_s) ** 2 / _SLIP_PER_PEDAL, dt)
        return correction

    def _integrate(self, name: str, error: float, dt: float) -> None:
        change = error * dt / (_INTEGRAL_IN_BANK_TIMES * self._bank_s)
        self._neutral[name] = limit(self._neutral[name] + change, _MOST_CORRECTION)


class ClimbAutoTrim:
    """Holds the pitch attitude of a climb with the elevator's trim, from lift-off until the pilot does otherwise."""

    def __init__(self, sim: Simulation, climb: SteadyClimb | None) -> None:
        self._sim, self._climb = sim, climb
        self._is_armed = self.is_on = False
        self._highest_rad = _HIGHEST_PITCH_RAD
        self._rate_error: float | None = None

    def end(self) -> None:
        self._is_armed = self.is_on = False

    def step(self, dt: float) -> None:
        controls, state = self._sim.controls, self._sim.state
        if not self._climb or controls.throttle[0] < _TAKE_OFF_THROTTLE or state.crashed[0]:
            self.end()
            return
        if state.on_ground[0]:
            self._is_armed, self._highest_rad, self._rate_error = True, _HIGHEST_PITCH_RAD, None
            return
        if not self._is_armed:
            return
        pitch, bank = _pitch_and_bank_rad(self._sim)
        stick, (lowest, highest) = controls.pitch.item(0), _CLIMB_PITCHES_RAD
        if abs(bank) > _CLIMB_BANK_RAD or (stick < 0 and pitch < lowest) or (stick > 0 and pitch > highest):
            self.end()
            return
        self.is_on = True
        if stick:
            self._highest_rad = min(pitch, _HIGHEST_PITCH_RAD) if stick < 0 else _HIGHEST_PITCH_RAD
        error_rad = min(self._wanted_rad(self._climb), self._highest_rad) - pitch
        if stick < 0 or (stick > 0 and error_rad < -_PULL_MARGIN_RAD):
            self._rate_error = None
        else:  # it takes over a pull as that is eased, or the aircraft would sink back on to the runway
            self._hold(error_rad, bank, dt)

    def _wanted_rad(self, climb: SteadyClimb) -> float:
        """Higher with speed to spare. Lower when it is slow, but near the ground that would put it back on."""
        sim, state = self._sim, self._sim.state
        altitude_m = -state.position_ned.item(0, 2)
        density = atmosphere(altitude_m, sim.world.temperature_offset).density
        equivalent_m_s = _airspeed_m_s(sim) * math.sqrt(density / SEA_LEVEL_DENSITY)
        spare = equivalent_m_s / (CLIMB_OVER_STALL_SPEED * sim.stall_speed) - 1
        is_low = altitude_m - state.ground_altitude[0] < _SAFE_HEIGHT_M
        return climb.pitch_rad + _PITCH_PER_SPARE_SPEED * (max(spare, 0.0) if is_low else spare)

    def _hold(self, error_rad: float, bank_rad: float, dt: float) -> None:
        """A PI loop on the rate of pitch, in its incremental form, so that it starts and stops with no jolt."""
        sim = self._sim
        _, q, r = sim.state.rates_body[0].tolist()
        error = limit(error_rad / _PITCH_S, _MOST_PITCH_RATE_RAD_S) - (q * math.cos(bank_rad) - r * math.sin(bank_rad))
        change = 0.0 if self._rate_error is None else error - self._rate_error
        self._rate_error = error
        _, full_rate = full_stick_rates(sim, max(_airspeed_m_s(sim), sim.stall_speed))
        sim.controls.trim[0] = limit(sim.controls.trim.item(0) + (0.7 * change + 1.8 * error * dt) / full_rate, 1.0)


def _pitch_and_bank_rad(sim: Simulation) -> tuple[float, float]:
    _, pitch, bank = euler_from_dcm(dcm_from_quat(Quat(*sim.state.attitude[0].tolist())))
    return float(pitch), float(bank)


def _airspeed_m_s(sim: Simulation) -> float:
    return math.dist(sim.state.velocity_ned[0].tolist(), sim.state.wind_ned[0].tolist())
