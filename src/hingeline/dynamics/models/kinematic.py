"""The kinematic model: motion with no forces or inertia."""

import math
from dataclasses import field
from typing import Any, ClassVar, Literal, Self

from hingeline.common.errors import HingelineError, suggestion
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.integrator import commit_motion
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import atan2, blend, cos, minimum, sin
from hingeline.physics.rigid_body import quat_integrate
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, quat_from_euler, quat_mul, quat_normalise


def turn_heading_vector(attitude: Quat, longitude: float, latitude: float) -> Quat:
    """Yaw about the vertical by `longitude`, and pitch about the wings by `latitude`, with no limit at 90°."""
    about_vertical, about_wings = quat_from_euler(longitude, 0.0, 0.0), quat_from_euler(0.0, latitude, 0.0)
    return quat_normalise(quat_mul(quat_mul(about_vertical, attitude), about_wings))


def _with_wings_level(attitude: Quat) -> Quat:
    north, east, down = dcm_from_quat(attitude)
    longitude = atan2(-north.y, east.y)
    return quat_from_euler(longitude, atan2(-down.x, north.x * cos(longitude) + east.x * sin(longitude)), 0.0)


class KinematicPhysics(Physics):
    """A model with no forces. The aircraft moves along its nose at a constant `speed`, and the controls set its rates
    of turn directly. It ignores gravity, wind and the ground.

    `Simulation.press` turns it at once by a fixed angle.
    """

    trims: ClassVar[bool] = False

    form: Literal["triad", "heading"] = "triad"
    """"triad" rolls, pitches and yaws about the body axes. "heading" changes only heading and pitch: no roll."""
    speed: float = 40.0
    press_angle: float = math.radians(5.0)
    """The angle of one `Simulation.press`."""
    turn_rate: float = 1.0
    """How fast a full stick turns it, in rad/s."""
    stick_rate: float = 0.0
    rolls: bool = field(default=True, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.form not in ("triad", "heading"):
            raise HingelineError(f"There is no form {self.form!r}. {suggestion(str(self.form), ('triad', 'heading'))}")
        object.__setattr__(self, "rolls", self.form == "triad")

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        parameters.setdefault("speed", airframe.cruise_speed if airframe.panels else cls.speed)
        return cls(**parameters)

    def pressed(self, attitude: Quat, pitch: float, roll: float, yaw: float) -> Quat:
        """The attitude after that many presses of each control: yaw first, then pitch, then roll."""
        step = self.press_angle
        if self.rolls:
            return quat_normalise(quat_mul(attitude, quat_from_euler(yaw * step, pitch * step, roll * step)))
        return turn_heading_vector(attitude, yaw * step, pitch * step)

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        state, command = craft.state, craft.command
        rates_body = Vec3(command.roll, command.pitch, command.yaw) * self.turn_rate
        if self.rolls:
            attitude = quat_integrate(state.attitude, rates_body * dt)
        else:
            attitude = (
                turn_heading_vector(state.attitude, rates_body.z * dt, rates_body.y * dt)
                if dt
                else _with_wings_level(state.attitude)
            )
            rates_body = craft.air.ned_from_body.z * rates_body.z + Vec3(0.0, rates_body.y, 0.0)
        before, after = craft.air.ned_from_body, dcm_from_quat(attitude)
        velocity_ned = Vec3(after.x.x, after.y.x, after.z.x) * self.speed
        mean_velocity_ned = (Vec3(before.x.x, before.y.x, before.z.x) * self.speed + velocity_ned) * 0.5
        commit_motion(craft, state.position_ned + mean_velocity_ned * dt, velocity_ned, attitude, rates_body)
        for engine in craft.airframe.engines:
            number = engine.number
            rpm = blend(engine.idle_rpm, engine.max_rpm, minimum(command.throttle[number], 1.0))
            state.spool[number], state.rpm[number] = command.throttle[number], rpm * command.running[number]
