"""Takes off, and holds an altitude, heading and airspeed. Its gains come from the aircraft's own linear model."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hingeline.arrays import Bools, Floats
from hingeline.flight import trim
from hingeline.flight.kernel.batch import Design, LiveArrays
from hingeline.flight.linear import linearise
from hingeline.flight.models.kinematic import KinematicPhysics
from hingeline.flight.probe import Probe
from hingeline.flight.simulation import Simulation
from hingeline.flight.world import World
from hingeline.physics.air import STANDARD_GRAVITY

UPDATES_A_SECOND = 30
TAKEOFF_FLAP = math.radians(10.0)
_STEEPEST_BANK, _STEEPEST_PATH = math.radians(25.0), math.radians(10.0)
_ROTATION_RATE, _ROTATION_PITCH = math.radians(3.0), math.radians(10.0)
# Speeds, in stall speeds.
_ROTATE, _CLIMB = 1.1, 1.4
_SCHEDULE = (1.15, 1.4, 1.8, 2.4, 3.2, 4.5)


class _Response(NamedTuple):
    """Accelerations for a unit of each control, and how the bare aircraft resists."""

    pitch_power: Floats
    pitch_stiffness: Floats
    path_rate: Floats
    roll_power: Floats
    roll_damping: Floats
    yaw_power: Floats
    throttle_power: Floats
    pitch_trim: Floats


def _responses(design: Design, world: World, speeds: Floats) -> Floats:
    probe = Probe(design, world)
    solved, flying = trim.solve(probe, trim.Condition.clean(0.0, speeds, 0.5 * design.airframe.is_powered))
    rows = []
    for index, speed in enumerate(speeds):
        a, b, _, _ = linearise(probe, flying, index)
        short_period = a[2, 2] * a[4, 4] - speed * a[4, 2]
        rows.append([b[4, 0], short_period, -a[2, 2], b[3, 1], -a[3, 3], b[5, 2], b[0, 3]])
    return np.array([*np.maximum(rows, [0.02, 0.0, 0.2, 0.02, 0.0, 0.02, 0.3]).T, solved.pitch])


class Autopilot:
    """Flies every aircraft of a simulation toward `targets`: `altitude`, `heading` and indicated `airspeed`.

    A target that is left out is what the aircraft has now; from the ground, 300 m up and a cruising speed.
    Its integrators are the aircraft's trims and throttle, so it engages and lets go without a jolt.
    """

    def __init__(
        self,
        sim: Simulation,
        altitude: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
    ) -> None:
        design, now = sim._batch.design, sim.instruments
        self._sim, self._airframe = sim, design.airframe
        self._speeds = design.airframe.stall_speed * np.array(_SCHEDULE)
        self._schedule = _responses(design, sim.world, self._speeds) if design.physics.trims else np.zeros(0)
        self._runway_heading, self._runway_start = now.heading, sim.state.position_ned[:, :2].copy()
        self.targets = LiveArrays({name: np.zeros(sim.count) for name in ("altitude", "heading", "airspeed")})
        self.targets.altitude = (
            now.altitude + 300.0 * (now.height <= design.airframe.reach) if altitude is None else altitude
        )
        self.targets.heading = now.heading if heading is None else heading
        usual = np.where(now.on_ground, design.airframe.cruise_speed, now.indicated_airspeed)
        self.targets.airspeed = usual if airspeed is None else airspeed

    def fly(self, seconds: float) -> None:
        """Step the simulation for that long, flying it."""
        sim = self._sim
        steps_left, steps_an_update = round(seconds / sim.dt), max(round(1 / (UPDATES_A_SECOND * sim.dt)), 1)
        while steps_left > 0:
            steps = min(steps_an_update, steps_left)
            self.update(steps * sim.dt)
            sim.step(steps)
            steps_left -= steps

    def update(self, dt: float) -> None:
        """Set the controls for the next `dt` seconds, which should be no more than about a twentieth."""
        if isinstance(self._sim.physics, KinematicPhysics):
            self._point(self._sim.physics)
            return
        now, controls, airframe = self._sim.instruments, self._sim.controls, self._airframe
        indicated, height, rolling = now.indicated_airspeed, now.height, now.on_ground
        response = _Response(*(np.interp(indicated, self._speeds, row) for row in self._schedule))
        speed = np.maximum(now.airspeed, 0.5 * airframe.stall_speed)
        standing = rolling & (now.ground_speed < 1.0)
        self._runway_heading[standing] = now.heading[standing]
        self._runway_start[standing] = self._sim.state.position_ned[standing, :2]
        clear = np.clip(height / (10.0 + airframe.span) - 1.0, 0.0, 1.0) * ~rolling

        flaps_up = (clear >= 1.0) & (indicated > 1.25 * airframe.stall_speed)
        controls.flaps = np.where(
            rolling, min(TAKEOFF_FLAP / airframe.full_flap_angle, 1.0), controls.flaps * ~flaps_up
        )
        controls.gear = np.where(rolling, 1.0, controls.gear * (clear == 0.0))
        controls.brake = 0.0
        turn_rate = self._steer(response, speed, rolling, clear, dt)
        self._climb(response, speed, indicated, rolling, clear, turn_rate, dt)

    def _point(self, model: KinematicPhysics) -> None:
        """With no forces to balance, it need only aim the nose."""
        now, controls, per_rate = self._sim.instruments, self._sim.controls, 1 / max(model.turn_rate, 1e-9)
        path = np.clip(
            (self.targets.altitude - now.altitude) / (4 * max(model.speed, 1e-9)), -_STEEPEST_PATH, _STEEPEST_PATH
        )
        turn_rate = np.clip(_wrapped(self.targets.heading - now.heading), -0.2, 0.2)
        controls.pitch, controls.roll, controls.yaw = np.clip(
            per_rate * np.array([path - now.pitch, -now.bank, turn_rate]), -1, 1
        )

    def _steer(self, response: _Response, speed: Floats, rolling: Bools, clear: Floats, dt: float) -> Floats:
        now, controls, (p, _, r) = self._sim.instruments, self._sim.controls, self._sim.state.rates_body.T
        heading, bank, pitch = now.heading, now.bank, now.pitch
        bandwidth = _bandwidth(response.roll_power)
        wanted_turn = np.minimum(bandwidth / 12, 0.3) * _wrapped(self.targets.heading - heading)
        wanted_bank = clear * np.clip(
            np.arctan(wanted_turn * speed / STANDARD_GRAVITY), -_STEEPEST_BANK, _STEEPEST_BANK
        )
        turn_rate = STANDARD_GRAVITY * np.tan(np.clip(bank, -1.2, 1.2)) / speed
        wanted_p = np.clip(bandwidth / 4 * _wrapped(wanted_bank - bank), -0.25, 0.25) - turn_rate * np.sin(pitch)
        roll_error = (wanted_p - p) / response.roll_power
        controls.roll = np.clip(bandwidth * roll_error, -1.0, 1.0)
        roll_trim = controls.roll_trim + dt * bandwidth * (bandwidth / 4 + 0.6 * response.roll_damping) * roll_error
        controls.roll_trim = np.clip(roll_trim, -1.0, 1.0) * ~rolling

        bandwidth, beta = 0.7 * _bandwidth(response.yaw_power), now.beta
        steady_r = turn_rate * np.cos(bank) * np.cos(pitch) + p * np.tan(np.clip(now.alpha, -0.5, 0.5))
        in_air = bandwidth * (1.4 * (steady_r - r) + 0.7 * bandwidth * beta) / response.yaw_power
        north, east = (self._sim.state.position_ned[:, :2] - self._runway_start).T
        off_centre = east * np.cos(self._runway_heading) - north * np.sin(self._runway_heading)
        aim = self._runway_heading - np.clip(
            off_centre / (2.0 * self._airframe.span + 1.5 * now.ground_speed), -0.3, 0.3
        )
        on_runway = 7.0 * _wrapped(aim - heading) - 0.45 * self._airframe.span**0.6 * r
        controls.yaw = np.clip(np.where(rolling, on_runway, in_air), -1.0, 1.0)
        yaw_trim = controls.yaw_trim + dt * 0.1 * bandwidth**3 * beta / response.yaw_power
        controls.yaw_trim = np.clip(yaw_trim, -1.0, 1.0) * ~rolling
        return np.asarray(turn_rate * np.sin(bank) * np.cos(pitch))

    def _climb(
        self,
        response: _Response,
        speed: Floats,
        indicated: Floats,
        rolling: Bools,
        clear: Floats,
        turn_q: Floats,
        dt: float,
    ) -> None:
        """The throttle sets the rate of total energy, and the stick shares it out, speed first."""
        now, controls, stall_speed = self._sim.instruments, self._sim.controls, self._airframe.stall_speed
        bandwidth, climb = _bandwidth(response.pitch_power), now.climb
        path_gain = np.minimum(0.6 * response.path_rate, bandwidth / 5)
        steepest = speed * math.sin(_STEEPEST_PATH)
        wanted_climb = np.clip(path_gain / 4 * (self.targets.altitude - now.altitude), -0.6 * steepest, steepest)
        energy_rate = (now.specific_force * now.air_velocity_body).sum(axis=1) / STANDARD_GRAVITY
        climb_per_speed = np.minimum(path_gain / 3, 0.3) * speed / STANDARD_GRAVITY

        energy_error = wanted_climb + 0.6 * climb_per_speed * (self.targets.airspeed - indicated) - energy_rate
        throttle = controls.throttle + dt * 0.5 * energy_error * STANDARD_GRAVITY / (speed * response.throttle_power)
        taking_off = (clear == 0.0) & (wanted_climb > 0.5 * steepest) | rolling
        controls.throttle = np.where(taking_off, 1.0, np.clip(throttle, 0.0, np.maximum(controls.throttle, 1.0)))

        if self._airframe.is_powered:
            affordable = energy_rate + climb_per_speed * (
                indicated - np.minimum(self.targets.airspeed, _CLIMB * stall_speed)
            )
            wanted_climb = np.minimum(
                wanted_climb, np.maximum(affordable, np.where(clear < 1.0, 0.02 * speed, -np.inf))
            )
        else:
            wanted_climb = energy_rate + climb_per_speed * (indicated - self.targets.airspeed)
        most_q = 0.4 * STANDARD_GRAVITY / speed
        wanted_q = np.clip(path_gain * (wanted_climb - climb) / speed, -most_q, most_q) + turn_q
        wanted_q = np.where(now.stalled, -most_q, wanted_q)
        rotating = rolling & (indicated > _ROTATE * stall_speed)
        wanted_q = np.where(rotating, np.minimum(_ROTATION_RATE, _ROTATION_PITCH - now.pitch), wanted_q)

        pitch_error = (wanted_q - self._sim.state.rates_body[:, 1]) / response.pitch_power
        pitch_trim = (
            controls.trim + dt * (bandwidth**2 / 3 + 0.8 * response.pitch_stiffness * bandwidth / 4) * pitch_error
        )
        gathering_speed = rolling & ~rotating
        controls.pitch = np.clip(bandwidth * pitch_error, -1.0, 1.0) * ~gathering_speed
        controls.trim = np.where(gathering_speed, self._schedule[-1, 1], np.clip(pitch_trim, -1.0, 1.0))


def _bandwidth(control_power: Floats) -> Floats:
    """As quick as a loop can be before the control's rate limit makes it oscillate."""
    return np.clip(3.0 * np.sqrt(control_power), 0.8, 6.0)


def _wrapped(angle: Floats) -> Floats:
    return np.asarray((angle + math.pi) % math.tau - math.pi)
