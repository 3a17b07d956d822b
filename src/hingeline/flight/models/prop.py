"""The propeller aircraft: coupled panels, each in its own airflow, and a fuselage that has a shape."""

import math
from typing import Any, Self

from hingeline.flight.airframe.tables import Airframe
from hingeline.flight.craft import Craft
from hingeline.flight.kernel.assisting import augment, damp_rates, limit, prevent_departure, spare_yaw_control
from hingeline.flight.kernel.lifting import add_coupled_panel_loads
from hingeline.flight.kernel.moving import add_force
from hingeline.flight.models.base import Physics
from hingeline.flight.models.classic import ClassicPhysics
from hingeline.physics import engines
from hingeline.physics.engines import Engine
from hingeline.physics.fuselage import cross_loads
from hingeline.physics.maths import at_least, at_most, blend, lagged
from hingeline.physics.panels import Panel
from hingeline.physics.vectors import Vec3, cross, dot

_STEADIED_HELIX = 0.15  # the quickest roll that is allowed, as pb/2V at the stall speed


class PropPhysics(ClassicPhysics):
    angular_damping: float = 0.0
    spool_time: float = 0.4
    """The engine's time constant, in seconds."""
    augmentation: bool = True
    """Steady a shape that is unstable by itself. It does nothing to a stable one."""

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        """A small model really can tumble faster than the usual guard allows."""
        parameters.setdefault("max_rate", cls.max_rate * max(math.sqrt(4.0 / airframe.span), 1.0))
        return cls(**parameters)

    def control_law(self, craft: Craft, dt: float) -> None:
        airframe, handling = craft.airframe, craft.airframe.handling
        if self.augmentation and airframe.is_unstable:
            if airframe.is_unstable_in_yaw:
                spare_yaw_control(craft)
            craft.command.pitch += airframe.cruise_pitch
            if airframe.departs:
                prevent_departure(
                    craft, _STEADIED_HELIX * 2.0 * airframe.stall_speed / airframe.span, handling.highest_alpha
                )
            augment(craft)
            damp_rates(craft)
            if airframe.departs:
                limit(craft, (-3.0, 6.0), (handling.lowest_alpha, handling.highest_alpha), dt)

    def flap_target_angle(self, craft: Craft) -> float:
        return Physics.flap_target_angle(self, craft)

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3:
        velocity = craft.air.velocity_body + cross(craft.state.rates_body, panel.flow_point)
        if panel.engine >= 0:
            velocity += panel.wash * craft.state.slipstream[panel.engine]
        return velocity

    def fuselage_drag_area(self, craft: Craft) -> float:
        body, state = craft.airframe.body, craft.state
        gear = body.fixed_gear_drag_area + body.retracting_gear_drag_area * state.gear_extension
        return body.drag_area + gear + body.airbrake_drag_area * state.airbrake_extension

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        state, number = craft.state, engine.number
        state.spool[number] = lagged(state.spool[number], at_most(throttle, 1.0), self.spool_time, dt)
        idle_torque = (engine.idle_rpm / (engine.max_rpm * engine.static_rpm_share)) ** 2
        torque = at_least(self.torque_share(craft, engine), idle_torque * craft.command.running[number])
        rpm = engines.propeller_rpm(engine, torque, dot(craft.air.velocity_body, engine.axis), craft.air.density)
        state.rpm[number] = lagged(state.rpm[number], rpm, self.spool_time, dt)

    def torque_share(self, craft: Craft, engine: Engine) -> float:
        """The torque that makes thrust, as a share of the engine's most."""
        available = engines.power_lapse(craft.air.density) * self.thrust_health_multiplier(craft)
        return craft.state.spool[engine.number] * available

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        speed, density = dot(craft.air.velocity_body, engine.axis), craft.air.density
        rpm, spool = craft.state.rpm[engine.number], craft.state.spool[engine.number]
        thrust = engines.propeller_thrust(engine, self.torque_share(craft, engine), rpm, speed, density)
        drag_share = blend(engine.stopped_drag_share, 1.0, craft.command.running[engine.number])
        return thrust - drag_share * engines.windmill_drag(engine, spool, speed, density)

    def add_panel_loads(self, craft: Craft) -> None:
        add_coupled_panel_loads(self, craft)

    def add_fuselage_loads(self, craft: Craft) -> None:
        super().add_fuselage_loads(craft)
        state = craft.state
        force, moment = cross_loads(craft.airframe.body, craft.air.velocity_body, state.rates_body, craft.air.density)
        state.force_body += force
        state.moment_body += moment

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        add_force(craft, engine.axis * thrust, engine.position)
        torque = engines.shaft_torque(engine, self.torque_share(craft, engine))
        craft.state.moment_body -= engine.axis * (engine.rotation * torque)
        speed = at_least(dot(craft.air.velocity_body, engine.axis), 0.0)
        at_disc = engines.speed_through_disc(engine, thrust, speed, craft.air.density)
        craft.state.slipstream[engine.number] = 2.0 * (at_disc - speed)
