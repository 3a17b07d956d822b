"""The propeller model: panels coupled by their downwash, fuselage moments, and a propeller with its slipstream."""

import math
from typing import Any, Self

from hingeline.dynamics.aero import add_coupled_panel_loads
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.fcs import (
    augment_stability,
    damp_rates,
    prevent_departure,
    protect_envelope,
    reserve_yaw_authority,
)
from hingeline.dynamics.integrator import add_force
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.classic import ClassicPhysics
from hingeline.dynamics.state import Craft
from hingeline.physics import propulsion
from hingeline.physics.fuselage import crossflow_loads
from hingeline.physics.maths import blend, first_order_lag, maximum, minimum
from hingeline.physics.panels import Panel
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3, cross, dot

_MAX_HELIX_ANGLE = 0.15  # the roll rate limit of a departure-prone aircraft, as pb/2V at the stall speed


class PropPhysics(ClassicPhysics):
    """The realistic model for propeller aircraft and gliders. Each panel has its own airflow, downwash and stall. It
    also models ground effect, fuselage moments, and the propeller's torque and slipstream.

    It is the default for an aircraft with no jet engine. docs/equations.md gives the equations.
    """

    angular_damping: float = 0.0
    spool_time: float = 0.4
    """The engine's time constant, in seconds."""
    augmentation: bool = True
    """Stability augmentation, for an airframe with too little static stability in pitch or yaw."""

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        """Raises `max_rate` for a span under 4 m, since a small aircraft can tumble faster."""
        parameters.setdefault("max_rate", cls.max_rate * max(math.sqrt(4.0 / airframe.span), 1.0))
        return cls(**parameters)

    def control_law(self, craft: Craft, dt: float) -> None:
        airframe, derivatives = craft.airframe, craft.airframe.derivatives
        if self.augmentation and airframe.is_unstable:
            if airframe.is_unstable_in_yaw:
                reserve_yaw_authority(craft)
            craft.command.pitch += airframe.cruise_pitch
            if airframe.is_departure_prone:
                prevent_departure(
                    craft, _MAX_HELIX_ANGLE * 2.0 * airframe.stall_speed / airframe.span, derivatives.alpha_stall_max
                )
            augment_stability(craft)
            damp_rates(craft)
            if airframe.is_departure_prone:
                protect_envelope(craft, (-3.0, 6.0), (derivatives.alpha_stall_min, derivatives.alpha_stall_max), dt)

    def flap_target_angle(self, craft: Craft) -> float:
        return Physics.flap_target_angle(self, craft)

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3:
        velocity = craft.air.velocity_body + cross(craft.state.rates_body, panel.flow_point)
        if panel.engine >= 0:
            velocity += panel.slipstream_share * craft.state.slipstream[panel.engine]
        return velocity

    def fuselage_drag_area(self, craft: Craft) -> float:
        body, state = craft.airframe.fuselage, craft.state
        gear = body.fixed_gear_drag_area + body.retracting_gear_drag_area * state.gear_extension
        return body.drag_area + gear + body.airbrake_drag_area * state.airbrake_extension

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        state, number = craft.state, engine.number
        state.spool[number] = first_order_lag(state.spool[number], minimum(throttle, 1.0), self.spool_time, dt)
        idle_torque = (engine.idle_rpm / (engine.max_rpm * engine.static_rpm_share)) ** 2
        torque = maximum(self.torque_share(craft, engine), idle_torque * craft.command.running[number])
        rpm = propulsion.propeller_rpm(engine, torque, dot(craft.air.velocity_body, engine.axis), craft.air.density)
        state.rpm[number] = first_order_lag(state.rpm[number], rpm, self.spool_time, dt)

    def torque_share(self, craft: Craft, engine: Engine) -> float:
        """The shaft torque over its maximum, after the losses to altitude and damage."""
        available = propulsion.power_lapse(craft.air.density) * self.thrust_health_multiplier(craft)
        return craft.state.spool[engine.number] * available

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        speed, density = dot(craft.air.velocity_body, engine.axis), craft.air.density
        rpm, spool = craft.state.rpm[engine.number], craft.state.spool[engine.number]
        thrust = propulsion.propeller_thrust(engine, self.torque_share(craft, engine), rpm, speed, density)
        drag_share = blend(engine.stopped_drag_share, 1.0, craft.command.running[engine.number])
        return thrust - drag_share * propulsion.windmill_drag(engine, spool, speed, density)

    def add_panel_loads(self, craft: Craft) -> None:
        add_coupled_panel_loads(self, craft)

    def add_fuselage_loads(self, craft: Craft) -> None:
        super().add_fuselage_loads(craft)
        state = craft.state
        force, moment = crossflow_loads(
            craft.airframe.fuselage, craft.air.velocity_body, state.rates_body, craft.air.density
        )
        state.force_body += force
        state.moment_body += moment

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        add_force(craft, engine.axis * thrust, engine.position)
        torque = propulsion.shaft_torque(engine, self.torque_share(craft, engine))
        craft.state.moment_body -= engine.axis * (engine.rotation * torque)
        speed = maximum(dot(craft.air.velocity_body, engine.axis), 0.0)
        at_disc = propulsion.speed_through_disc(engine, thrust, speed, craft.air.density)
        craft.state.slipstream[engine.number] = 2.0 * (at_disc - speed)
