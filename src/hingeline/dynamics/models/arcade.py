"""The arcade model: simple thrust, lift and drag, with a stick that commands body rates."""

import math
from typing import Any, Self

from hingeline.common.errors import HingelineError
from hingeline.dynamics.actuators import clip_control
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.ground_contact import add_ground_loads
from hingeline.dynamics.integrator import integrate, scale_lift_and_drag, start_loads
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import atan2, blend, clip, maximum, minimum, sqrt, where
from hingeline.physics.vectors import Vec3, cross, mat_t_vec, mat_vec, unit

_LEAST_STALLED_LIFT = 0.3
_CENTRED = 0.05  # the roll stick beyond which the wings no longer level themselves


class ArcadePhysics(Physics):
    """A forgiving model for games: one lift force, one drag force, and a stick that commands body rates. Forces scale
    with mass, so mass makes no difference.

    Use `physics="arcade"` to take the speeds and rates from the aircraft.
    """

    thrust: float = 3500.0
    """At full throttle, in N per tonne. It is also the parasite drag at `top_speed`."""
    top_speed: float = 40.0
    stall_speed: float = 15.0
    stall_angle: float = 0.26
    """The wing's angle of attack at maximum lift, including `incidence`."""
    incidence: float = 0.05
    induced_drag: float = 0.1
    """Induced drag over lift, at the stall."""
    max_load: float = 4.0
    """The limit on lift, in g."""
    side_drag: float = 2000.0
    """The side force, in N per tonne for each m/s of sideways speed."""
    pitch_rate: float = 1.2
    """The rate that a full control commands, in rad/s."""
    roll_rate: float = 2.0
    """The rate that a full control commands, in rad/s."""
    yaw_rate: float = 0.4
    """The rate that a full control commands, in rad/s."""
    stability: float = 2.5
    """Turns the nose into the airflow, in rad/s per radian of alpha or beta."""
    roll_level: float = 0.5
    """Levels the wings while the stick is centred, in rad/s at 90° of bank."""
    attitude_response: float = 5.0
    """The bandwidth with which the body rates follow their commands, in 1/s."""
    control_speed: float = 12.0
    """Below this airspeed, control fades with its square."""
    stick_rate: float = 4.0
    idle_rpm: float = 800.0
    max_rpm: float = 2600.0
    powered: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("top_speed", "stall_speed", "stall_angle", "control_speed"):
            if not getattr(self, name):
                raise HingelineError(f"ArcadePhysics's {name} must be above 0.")

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        derivatives, stall_speed = airframe.derivatives, airframe.stall_speed
        if not derivatives.lift_slope:
            return cls(**parameters)
        thrust = 1e3 * sum(engine.static_thrust for engine in airframe.engines) / airframe.mass
        induced_drag = min(1.3 * airframe.wing_area / (0.85 * math.pi * airframe.span**2), 0.15)
        max_load = 9.0 if airframe.is_agile and not any(e.has_propeller for e in airframe.engines) else 4.0
        speed = min(airframe.top_speed, 2.5 * stall_speed)
        roll_rate = min(max(speed * derivatives.control_power.x / max(derivatives.damping.x, 1e-9), 0.4), 4.0)
        # Full stick at that speed asks for a little more than the wing, or the load limit, will give.
        lift = min(max_load * (stall_speed / speed) ** 2, 1.0)
        turn_rate = STANDARD_GRAVITY * (lift * (speed / stall_speed) ** 2 - 1.0) / speed
        found: dict[str, Any] = {
            "thrust": max(thrust, 2.5e3 * STANDARD_GRAVITY * induced_drag) if thrust else 500.0,
            "powered": bool(thrust),
            "top_speed": airframe.top_speed,
            "stall_speed": stall_speed,
            "control_speed": 0.8 * stall_speed,
            "induced_drag": induced_drag,
            "max_load": max_load,
            "pitch_rate": turn_rate + 1.1 * cls.stability * (cls.stall_angle * lift - cls.incidence),
            "roll_rate": roll_rate,
            "yaw_rate": min(max(0.8 * STANDARD_GRAVITY / speed, 0.12), 0.4),
        }
        if airframe.engines:
            found |= {"idle_rpm": airframe.engines[0].idle_rpm, "max_rpm": airframe.engines[0].max_rpm}
        return cls(**found | parameters)

    def as_flown(self, airframe: Airframe) -> Airframe:
        return airframe._replace(stall_speed=self.stall_speed, top_speed=self.top_speed, is_powered=self.powered)

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        state, command = craft.state, craft.command
        start_loads(craft)
        self.add_lift_and_drag(craft, dt)
        scale_lift_and_drag(craft)
        self.add_thrust(craft)
        self.add_control_moment(craft, dt)
        brake = clip_control(craft.controls.brake, 0.0, 1.0) * (state.throttle <= 0.0)
        add_ground_loads(craft, clip(command.roll + command.yaw, -1.0, 1.0), brake, self.parking_brake, dt)
        integrate(craft, dt)

    def add_thrust(self, craft: Craft) -> None:
        state, engines = craft.state, craft.airframe.engines
        running = craft.controls.occupied & (not (state.destroyed | state.crashed)) & self.powered
        full_thrust = self.thrust * 1e-3 * craft.airframe.mass * craft.external.thrust_scale * running
        if not len(engines):
            state.force_body += Vec3(full_thrust * state.throttle, 0.0, 0.0)
        for engine in engines:
            number, throttle = engine.number, craft.command.throttle[engine.number]
            state.spool[number], state.thrust[number] = throttle, full_thrust * throttle / len(engines)
            state.rpm[number] = (
                blend(self.idle_rpm, self.max_rpm, minimum(throttle, 1.0)) * running * craft.command.running[number]
            )
            state.force_body += Vec3(state.thrust[number], 0.0, 0.0)

    def lift_coefficient(self, angle: float) -> float:
        """CL / CLmax: 1 at the stall, falling to 0.3 at twice that angle."""
        share = abs(angle) / self.stall_angle
        stalled = blend(1.0, _LEAST_STALLED_LIFT, minimum(share - 1.0, 1.0))
        return where(share > 1.0, stalled, share) * where(angle < 0.0, -1.0, 1.0)

    def side_speed(self, craft: Craft) -> float:
        """Through the air; but on the wheels, over the ground, or a breeze would blow it over."""
        wind_body = mat_t_vec(craft.air.ned_from_body, craft.state.wind_ned)
        return craft.air.velocity_body.y + wind_body.y * craft.state.on_ground

    def add_lift_and_drag(self, craft: Craft, dt: float) -> None:
        air, mass = craft.air, craft.airframe.mass
        forward, _, down = air.velocity_body
        angle = atan2(down, forward) + self.incidence
        coefficient = self.lift_coefficient(angle) * (forward > 0.0)
        load = clip((air.speed / self.stall_speed) ** 2 * coefficient, -self.max_load, self.max_load)
        lift = load * mass * craft.world.gravity
        drag = (
            self.thrust * 1e-3 * mass * (air.speed / self.top_speed) ** 2 + abs(lift * coefficient) * self.induced_drag
        )
        per_step = 1.0 / maximum(dt, 1e-9)
        drag = minimum(drag, mass * air.speed * per_step)
        side_drag = mass * minimum(1e-3 * self.side_drag, per_step) * self.side_speed(craft)
        craft.state.force_body += (
            unit(Vec3(down, 0.0, -forward)) * lift - unit(air.velocity_body) * drag - Vec3(0.0, side_drag, 0.0)
        )
        craft.state.stalled = (abs(angle) > self.stall_angle) & (air.speed > 1.0)

    def add_control_moment(self, craft: Craft, dt: float) -> None:
        air, rates, inertia = craft.air, craft.state.rates_body, craft.airframe.inertia
        roll, pitch, yaw = (
            Vec3(craft.command.roll, craft.command.pitch, craft.command.yaw) * craft.external.control_scale
        )
        forward, _, down = air.velocity_body
        fade = minimum((air.speed / self.control_speed) ** 2, 1.0)
        centred = maximum(1.0 - abs(craft.state.stick_roll) / _CENTRED, 0.0)
        sideslip = atan2(self.side_speed(craft), sqrt(forward * forward + down * down))
        wanted = Vec3(
            self.roll_rate * roll - self.roll_level * centred * air.ned_from_body.z.y,
            self.pitch_rate * pitch - self.stability * atan2(down, forward),
            self.yaw_rate * (roll + yaw) + self.stability * sideslip,
        )
        response = minimum(self.attitude_response * fade, 1.0 / maximum(dt, 1e-9))
        # Dynamic inversion: the moment that gives that angular acceleration, whatever the inertia.
        gyroscopic = cross(rates, mat_vec(inertia, rates)) * fade
        craft.state.moment_body += mat_vec(inertia, (wanted * fade - rates) * response) + gyroscopic
