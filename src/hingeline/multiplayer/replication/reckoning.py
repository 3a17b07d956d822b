"""Where an aircraft is now, from where it was."""

import math
from typing import NamedTuple

from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.rigid_body import integrate_translation, quat_integrate
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, mat_t_vec, mat_vec, quat_normalise
from hingeline.scene.sample import AircraftSample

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
