"""The classic panel model: independent panels in the airflow at the centre of mass."""

from typing import ClassVar

from hingeline.dynamics.aero import is_stalled, read_deflections
from hingeline.dynamics.integrator import add_force
from hingeline.dynamics.models.forces import ForcePhysics
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import blend, clip, minimum, rate_limit
from hingeline.physics.panels import Panel, classic_load, panel_force
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3


class ClassicPhysics(ForcePhysics):
    """A simple panel model. Each panel has its own lift and drag, but all see the airflow at the centre of mass. There
    is no downwash, the flaps stay up, and thrust does not vary with airspeed.
    """

    sizes_servos: ClassVar[bool] = False

    angular_damping: float = 1.5
    rpm_rate: float = 0.5
    """The rate limit on rpm, as a fraction of `max_rpm` per second."""

    def flap_target_angle(self, craft: Craft) -> float:
        return 0.0

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3:
        return craft.air.velocity_body

    def fuselage_drag_area(self, craft: Craft) -> float:
        return craft.airframe.fuselage.drag_area

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        target = blend(engine.idle_rpm, engine.max_rpm, minimum(throttle, 1.0)) * craft.command.running[engine.number]
        rpm = rate_limit(craft.state.rpm[engine.number], target, self.rpm_rate * engine.max_rpm * dt)
        craft.state.rpm[engine.number] = rpm
        craft.state.spool[engine.number] = clip((rpm - engine.idle_rpm) / (engine.max_rpm - engine.idle_rpm), 0.0, 1.0)

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        share = craft.state.spool[engine.number] * craft.command.running[engine.number]
        return engine.static_thrust * share * self.thrust_health_multiplier(craft)

    def add_panel_loads(self, craft: Craft) -> None:
        read_deflections(craft, False)
        stalled_area = 0.0
        for panel in craft.airframe.panels:
            load, stalled = classic_load(panel, self.surface_air_velocity(craft, panel), craft.aero.deflections)
            add_force(craft, panel_force(panel, load, craft.air.density), panel.position)
            stalled_area += panel.area * panel.is_wing * stalled
        craft.state.stalled = is_stalled(craft, stalled_area)

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        craft.state.force_body += Vec3(thrust, 0.0, 0.0)
