"""The classic panel model: independent panels in the airflow at the centre of mass."""

from hingeline.dynamics.actuators import clip_control
from hingeline.dynamics.aero import is_stalled, read_deflections
from hingeline.dynamics.ground_contact import add_ground_loads
from hingeline.dynamics.integrator import add_force, integrate, load_factor, start_loads
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import blend, clip, minimum, rate_limit
from hingeline.physics.panels import Panel, classic_load, panel_force
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3, mat_vec


class ClassicPhysics(Physics):
    """A simple panel model. Each panel has its own lift and drag, but all see the airflow at the centre of mass. There
    is no downwash, the flaps stay up, and thrust does not vary with airspeed.

    `PropPhysics` and `JetPhysics` extend it by overriding its hooks.
    """

    angular_damping: float = 1.5
    """Artificial damping of all three body rates, in 1/s at 80 m/s. It scales with airspeed."""
    rpm_rate: float = 0.5
    """The rate limit on rpm, as a fraction of `max_rpm` per second."""
    min_health_thrust: float = 0.25
    """The fraction of thrust that is left at zero health."""

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        state, air = craft.state, craft.air
        start_loads(craft)
        self.add_panel_loads(craft)
        self.add_fuselage_loads(craft)
        for engine in craft.airframe.engines:
            self.update_engine_spool(craft, engine, craft.command.throttle[engine.number], lag_dt)
            state.thrust[engine.number] = self.thrust_magnitude(craft, engine) * craft.external.thrust_scale
            self.add_engine_loads(craft, engine, state.thrust[engine.number])
        if self.angular_damping:
            damping = self.angular_damping * clip(air.speed / 80.0, 0.1, 1.5)
            state.moment_body -= mat_vec(craft.airframe.inertia, state.rates_body) * damping
            air.rate_damping += Vec3(damping, damping, damping)
        add_ground_loads(
            craft,
            clip(craft.command.yaw, -1.0, 1.0),
            clip_control(craft.controls.brake, 0.0, 1.0),
            self.parking_brake,
            dt,
        )
        air.load_factor = load_factor(craft)
        self.on_aero_step(craft, dt)
        integrate(craft, dt)

    def flap_target_angle(self, craft: Craft) -> float:
        return 0.0

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3:
        """The panel's velocity through the air, in body axes."""
        return craft.air.velocity_body

    def fuselage_drag_area(self, craft: Craft) -> float:
        """Drag over dynamic pressure, in m²."""
        return craft.airframe.fuselage.drag_area

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        """Set the engine's `state.rpm` and `state.spool`, which runs from 0 at idle to 1 at full power."""
        target = blend(engine.idle_rpm, engine.max_rpm, minimum(throttle, 1.0)) * craft.command.running[engine.number]
        rpm = rate_limit(craft.state.rpm[engine.number], target, self.rpm_rate * engine.max_rpm * dt)
        craft.state.rpm[engine.number] = rpm
        craft.state.spool[engine.number] = clip((rpm - engine.idle_rpm) / (engine.max_rpm - engine.idle_rpm), 0.0, 1.0)

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        """One engine's thrust, in N."""
        share = craft.state.spool[engine.number] * craft.command.running[engine.number]
        return engine.static_thrust * share * self.thrust_health_multiplier(craft)

    def thrust_health_multiplier(self, craft: Craft) -> float:
        return blend(self.min_health_thrust, 1.0, clip(craft.state.health, 0.0, 1.0))

    def on_aero_step(self, craft: Craft, dt: float) -> None:
        """Runs when all the forces are in `craft.state`, and before they move the aircraft."""

    def add_panel_loads(self, craft: Craft) -> None:
        read_deflections(craft, False)
        stalled_area = 0.0
        for panel in craft.airframe.panels:
            load, stalled = classic_load(panel, self.surface_air_velocity(craft, panel), craft.aero.deflections)
            add_force(craft, panel_force(panel, load, craft.air.density), panel.position)
            stalled_area += panel.area * panel.is_wing * stalled
        craft.state.stalled = is_stalled(craft, stalled_area)

    def add_fuselage_loads(self, craft: Craft) -> None:
        air = craft.air
        craft.state.force_body -= air.velocity_body * (0.5 * air.density * air.speed * self.fuselage_drag_area(craft))

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        craft.state.force_body += Vec3(thrust, 0.0, 0.0)
