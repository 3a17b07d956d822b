"""Dead reckoning from a remote aircraft's last report, and restoring a simulation from a reported state."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import structs

from hingeline.multiplayer.packing import StateReport
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.rigid_body import integrate_translation, quat_integrate
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, mat_t_vec, mat_vec, quat_normalise
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample
from hingeline.simulation.core import core_of
from hingeline.simulation.frames import to_ned

MAX_EXTRAPOLATION_S = 2.0
"""After this long without a report, an aircraft stops where it was reckoned to be."""
_SUBSTEPS = 4
_ROLL_FADE_S = 0.4
_LAUNCH_TOLERANCE_M = 0.05
_GRAVITY_NED = Vec3(0.0, 0.0, STANDARD_GRAVITY)

_CARRIED_LEVERS = ("flaps", "airbrake", "gear", "brake", "trim")


class ReckonedMotion(NamedTuple):
    position_ned: Vec3
    velocity_ned: Vec3
    attitude: Quat


def dead_reckon(sample: AircraftSample, ahead_s: float) -> ReckonedMotion:
    """The specific force is held constant in body axes, which is exact for a steady turn."""
    position, velocity = Vec3(*sample.position_ned_m), Vec3(*sample.velocity_ned_m_s)
    attitude, rates = quat_normalise(Quat(*sample.attitude_wxyz)), Vec3(*sample.rates_body_rad_s)
    ned_from_body, dt = (
        dcm_from_quat(attitude),
        min(max(ahead_s, -MAX_EXTRAPOLATION_S), MAX_EXTRAPOLATION_S) / _SUBSTEPS,
    )
    rolling = sample.instruments.on_ground
    force_body = mat_t_vec(ned_from_body, Vec3(*sample.acceleration_ned_m_s2) - _GRAVITY_NED)
    # The turn rate about the vertical and the pitch rate persist. Other roll and yaw rates decay.
    turn = ned_from_body.z * mat_vec(ned_from_body, rates).z
    rest = (rates - turn) * (not rolling)
    for step in range(_SUBSTEPS):
        fade = math.exp(-abs(dt) * (step + 0.5) / _ROLL_FADE_S)
        half_turn = (turn + Vec3(rest.x * fade, rest.y, rest.z * fade)) * (0.5 * dt)
        attitude = quat_integrate(attitude, half_turn)
        north, east, down = mat_vec(dcm_from_quat(attitude), force_body) + _GRAVITY_NED
        position, velocity = integrate_translation(position, velocity, Vec3(north, east, 0.0 if rolling else down), dt)
        attitude = quat_integrate(attitude, half_turn)
    return ReckonedMotion(position, velocity * (ahead_s < MAX_EXTRAPOLATION_S), attitude)


@dataclass
class RemoteAircraft:
    """An aircraft that is known by its last report, as it is recorded at `time_s`."""

    name: str
    visual: AircraftVisual
    flight_number: int
    report: StateReport
    time_s: float

    def sample(self) -> AircraftSample:
        return extrapolate_sample(self.report.sample, self.time_s - self.report.time_s)


def extrapolate_sample(sample: AircraftSample, ahead_s: float) -> AircraftSample:
    if not ahead_s or sample.instruments.crashed:
        return sample
    position, velocity, attitude = (tuple(map(float, each)) for each in dead_reckon(sample, ahead_s))
    return structs.replace(sample, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)


if TYPE_CHECKING:
    from hingeline.simulation.simulation import Simulation


def restore_motion(sim: "Simulation", sample: AircraftSample) -> None:
    """Set a one-aircraft simulation's rigid-body state. Its controls, engines and parts stay as they are."""
    state, instruments = sim.state, sample.instruments
    state.position_ned[0], state.velocity_ned[0] = sample.position_ned_m, sample.velocity_ned_m_s
    state.attitude[0] = np.divide(sample.attitude_wxyz, np.linalg.norm(sample.attitude_wxyz))
    state.rates_body[0] = sample.rates_body_rad_s
    shift_body = sim.external.centre_of_mass_shift_body
    state.position_ned[:] += to_ned(state.attitude, shift_body)
    state.velocity_ned[:] += to_ned(state.attitude, np.cross(state.rates_body, shift_body))
    state.on_ground[0], state.touchdown_sink[0] = instruments.on_ground, instruments.touchdown_sink_m_s
    state.crashed[0], state.crash_cause[0] = instruments.crashed, instruments.crash_cause
    is_at_launch_height = abs(instruments.height_m - core_of(sim).airframe.launcher.height) < _LAUNCH_TOLERANCE_M
    is_waiting = instruments.on_ground and is_at_launch_height and math.hypot(*sample.velocity_ned_m_s) < 0.01
    state.launch_remaining[0] = is_waiting and bool(core_of(sim).airframe.launcher.speed)
    core_of(sim).find_forces()


def restore_sample(sim: "Simulation", sample: AircraftSample) -> None:
    """Set a one-aircraft simulation's whole state, as far as a sample holds it."""
    state, controls, instruments = sim.state, sim.controls, sample.instruments
    for name in _CARRIED_LEVERS:
        getattr(controls, name)[0] = getattr(sample.controls, name)
    controls.brake_left[0] = controls.brake_right[0] = 0.0  # they steer, and nobody is steering
    controls.roll_trim[0] = controls.yaw_trim[0] = 0.0  # they were set for an engine under power
    for name in ("pitch", "roll", "yaw"):
        getattr(controls, name)[0] = getattr(state, f"stick_{name}")[0] = getattr(sample.controls, name)
    controls.throttle[0] = state.throttle[0] = min(sample.controls.throttle, sim.max_throttle)
    state.gear_extension[0], state.airbrake_extension[0] = instruments.gear_extension, sample.controls.airbrake
    state.spool[0] = np.minimum(instruments.spools, sim.max_throttle)
    state.rpm[0] = np.multiply(instruments.rpm_shares, [engine.max_rpm for engine in core_of(sim).airframe.engines])
    for engine, tilt_rad in zip(core_of(sim).airframe.engines, instruments.tilts_rad, strict=False):
        angle = np.clip(engine.tilt.rest + tilt_rad, engine.tilt.low, engine.tilt.high)
        controls.engine_tilt[0, engine.number] = state.thrust_tilt[0, engine.number] = angle
    state.part_values[0] = sample.part_values_si
    if instruments.fuel_kg is not None and (full_kg := core_of(sim).airframe.stores.fuel_mass):
        state.fuel[0] = np.clip(instruments.fuel_kg / full_kg, 0.0, 1.0)
    if instruments.charge is not None:
        state.charge[0] = np.clip(instruments.charge, 0.0, 1.0)
    restore_motion(sim, sample)
