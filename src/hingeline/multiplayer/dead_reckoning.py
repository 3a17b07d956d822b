"""Where an aircraft is now, from where it was."""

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
"""After so long a silence, an aircraft stops where it is thought to be."""
_SUBSTEPS = 4
_ROLL_FADE_S = 0.4
_GRAVITY_NED = Vec3(0.0, 0.0, STANDARD_GRAVITY)


class ReckonedMotion(NamedTuple):
    position_ned: Vec3
    velocity_ned: Vec3
    attitude: Quat


def dead_reckon(moment: AircraftSample, ahead_s: float) -> ReckonedMotion:
    """The force stays fixed to the airframe as it turns, which is exact for a steady turn."""
    position, velocity = Vec3(*moment.position_ned_m), Vec3(*moment.velocity_ned_m_s)
    attitude, rates = quat_normalise(Quat(*moment.attitude_wxyz)), Vec3(*moment.rates_body_rad_s)
    ned_from_body, dt = (
        dcm_from_quat(attitude),
        min(max(ahead_s, -MAX_EXTRAPOLATION_S), MAX_EXTRAPOLATION_S) / _SUBSTEPS,
    )
    rolling = moment.instruments.on_ground
    force_body = mat_t_vec(ned_from_body, Vec3(*moment.acceleration_ned_m_s2) - _GRAVITY_NED)
    # A turn about the vertical lasts, and so does a pull. A roll is soon stopped.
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
    """As a recording takes it."""

    name: str
    likeness: AircraftVisual
    flight_number: int
    report: StateReport
    time_s: float

    def moment(self) -> AircraftSample:
        return extrapolate_sample(self.report.moment, self.time_s - self.report.time_s)


def extrapolate_sample(moment: AircraftSample, ahead_s: float) -> AircraftSample:
    if not ahead_s or moment.instruments.crashed:
        return moment
    position, velocity, attitude = (tuple(map(float, each)) for each in dead_reckon(moment, ahead_s))
    return structs.replace(moment, position_ned_m=position, velocity_ned_m_s=velocity, attitude_wxyz=attitude)


if TYPE_CHECKING:
    from hingeline.simulation.simulation import Simulation

_CARRIED_LEVERS = ("flaps", "airbrake", "gear", "brake", "trim")


def restore_motion(sim: "Simulation", moment: AircraftSample) -> None:
    """The controls, and all that follows them, stay as they are."""
    state, gauges = sim.state, moment.instruments
    state.position_ned[0], state.velocity_ned[0] = moment.position_ned_m, moment.velocity_ned_m_s
    state.attitude[0] = np.divide(moment.attitude_wxyz, np.linalg.norm(moment.attitude_wxyz))
    state.rates_body[0] = moment.rates_body_rad_s
    shift_body = sim.external.centre_of_mass_shift_body
    state.position_ned[:] += to_ned(state.attitude, shift_body)
    state.velocity_ned[:] += to_ned(state.attitude, np.cross(state.rates_body, shift_body))
    state.on_ground[0], state.touchdown_sink[0] = gauges.on_ground, gauges.touchdown_sink_m_s
    state.crashed[0], state.crash_cause[0] = gauges.crashed, gauges.crash_cause
    core_of(sim).find_forces()


def restore_sample(sim: "Simulation", moment: AircraftSample) -> None:
    state, controls, gauges = sim.state, sim.controls, moment.instruments
    for name in _CARRIED_LEVERS:
        getattr(controls, name)[0] = getattr(moment.controls, name)
    controls.roll_trim[0] = controls.yaw_trim[0] = 0.0  # they hold off the swing of an engine under power
    for name in ("pitch", "roll", "yaw"):
        getattr(controls, name)[0] = getattr(state, f"stick_{name}")[0] = getattr(moment.controls, name)
    controls.throttle[0] = state.throttle[0] = min(moment.controls.throttle, sim.max_throttle)
    state.gear_extension[0], state.airbrake_extension[0] = gauges.gear_extension, moment.controls.airbrake
    state.spool[0] = np.minimum(gauges.spools, sim.max_throttle)
    state.rpm[0] = np.multiply(gauges.rpm_shares, [engine.max_rpm for engine in core_of(sim).airframe.engines])
    state.part_values[0] = moment.part_values_si
    restore_motion(sim, moment)
