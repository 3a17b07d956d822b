"""The jet: the propeller model's airframe, with a turbine, transonic drag, vortex lift and a fly-by-wire law."""

import math
from typing import Any, Self

from hingeline.flight.airframe.tables import Airframe
from hingeline.flight.craft import Craft
from hingeline.flight.kernel import assisting
from hingeline.flight.kernel.lifting import deflection_angle, kept_flow
from hingeline.flight.kernel.moving import add_force
from hingeline.flight.models.prop import PropPhysics
from hingeline.physics import jets
from hingeline.physics.air import STANDARD_GRAVITY
from hingeline.physics.engines import Engine
from hingeline.physics.maths import any_of, at_most, blend, lagged, zero_like
from hingeline.physics.vectors import Vec3, unit


class JetPhysics(PropPhysics):
    max_speed: float = 1000.0
    spool_time: float = 1.0
    stiffening: bool = True
    dampers: bool = True
    limiter: bool = True
    max_load: float = 9.0
    min_load: float = -3.0
    max_alpha: float = math.radians(25.0)
    min_alpha: float = math.radians(-12.0)
    max_roll_rate: float = 4.0
    buffet: float = 0.15
    """The shaking at its strongest, in g."""

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        transport = {"max_load": 2.5, "min_load": -1.0, "max_roll_rate": 0.8}
        if airframe.departs:
            transport |= {"min_alpha": airframe.handling.lowest_alpha, "max_alpha": airframe.handling.highest_alpha}
        return super().fitted_to(airframe, **({} if airframe.is_agile else transport) | parameters)

    def control_law(self, craft: Craft, dt: float) -> None:
        if self.stiffening:
            assisting.stiffen(craft, self.max_load, self.max_roll_rate)
        if self.augmentation and craft.airframe.is_unstable_in_yaw:
            assisting.spare_yaw_control(craft)
        if self.limiter:
            assisting.prevent_departure(craft, self.max_roll_rate, self.max_alpha)
        if self.augmentation:
            assisting.augment(craft)
        if self.dampers:
            assisting.damp_rates(craft)
        if self.limiter:
            assisting.limit(craft, (self.min_load, self.max_load), (self.min_alpha, self.max_alpha), dt)

    def fuselage_drag_area(self, craft: Craft) -> float:
        return super().fuselage_drag_area(craft) + jets.wave_drag_area(craft.airframe.body, craft.air.mach)

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        state, number = craft.state, engine.number
        state.spool[number] = jets.spooled(state.spool[number], throttle, self.spool_time, dt)
        rpm = blend(engine.idle_rpm, engine.max_rpm, at_most(state.spool[number], 1.0)) * craft.command.running[number]
        state.rpm[number] = lagged(state.rpm[number], rpm, 0.3, dt)

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        air, number = craft.air, engine.number
        thrust = jets.jet_thrust(engine, craft.state.spool[number], air.mach, air.pressure, air.temperature)
        return thrust * craft.command.running[number] * self.thrust_health_multiplier(craft)

    def add_panel_loads(self, craft: Craft) -> None:
        super().add_panel_loads(craft)
        for panel in craft.airframe.panels:
            if panel.vortex_lift:
                normal = jets.vortex_normal_force(panel, kept_flow(craft.flows, panel.number)) * craft.air.density
                craft.state.force_body += panel.leverage.force_normal * normal
                craft.state.moment_body += panel.leverage.moment_normal * normal

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        axis = engine.axis * (1.0 + zero_like(thrust))
        if engine.pitch_nozzle >= 0:
            axis -= Vec3(0.0, 0.0, deflection_angle(craft, craft.airframe.deflections[engine.pitch_nozzle]))
        if engine.yaw_nozzle >= 0:
            axis -= Vec3(0.0, deflection_angle(craft, craft.airframe.deflections[engine.yaw_nozzle]), 0.0)
        add_force(craft, unit(axis) * thrust, engine.position)

    def on_aero_step(self, craft: Craft, dt: float) -> None:
        air, airframe = craft.air, craft.airframe
        strength = jets.buffet_strength(airframe.body, air.alpha, air.mach)
        strength *= air.velocity_body.x > 0.5 * airframe.stall_speed
        if dt and any_of(strength > 0.0):
            felt = at_most(air.dynamic_pressure * airframe.wing_area, airframe.mass * STANDARD_GRAVITY)
            force = self.buffet * strength * felt * jets.shake(craft.state.time)
            add_force(craft, Vec3(0.0, 0.0, force), Vec3(0.0, 0.05 * airframe.span, 0.0))
