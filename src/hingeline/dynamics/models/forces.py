"""The base of the flight models that sum forces and moments: the order of their stages, and their hooks."""

from hingeline.dynamics.actuators import clip_control
from hingeline.dynamics.ground_contact import add_ground_loads
from hingeline.dynamics.integrator import integrate, load_factor, scale_lift_and_drag, start_loads
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import blend, clip
from hingeline.physics.panels import Panel
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3, mat_vec


class ForcePhysics(Physics):
    """A rigid body under the loads of its lifting surfaces, fuselage, engines and wheels."""

    angular_damping: float = 0.0
    """Artificial damping of all three body rates, in 1/s at 80 m/s. It scales with airspeed."""
    min_health_thrust: float = 0.25
    """The fraction of thrust that is left at zero health."""

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        state, air = craft.state, craft.air
        if lag_dt > dt:  # a trim
            state.alpha_rate = 0.0
        start_loads(craft)
        self.add_panel_loads(craft)
        self.add_fuselage_loads(craft)
        scale_lift_and_drag(craft)
        self.run_engines(craft, dt, lag_dt)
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

    def run_engines(self, craft: Craft, dt: float, lag_dt: float) -> None:
        """Call the engines' hooks for each in turn."""
        for engine in craft.airframe.engines:
            self.update_engine_spool(craft, engine, craft.command.throttle[engine.number], lag_dt)
            craft.state.thrust[engine.number] = self.thrust_magnitude(craft, engine) * craft.external.thrust_scale
            self.add_engine_loads(craft, engine, craft.state.thrust[engine.number])

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3:
        """The panel's velocity through the air, in body axes."""
        raise NotImplementedError

    def fuselage_drag_area(self, craft: Craft) -> float:
        """Drag over dynamic pressure, in m²."""
        raise NotImplementedError

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        """Set the engine's `state.rpm` and `state.spool`, which runs from 0 at idle to 1 at full power."""
        raise NotImplementedError

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        """One engine's thrust, in N."""
        raise NotImplementedError

    def thrust_health_multiplier(self, craft: Craft) -> float:
        return blend(self.min_health_thrust, 1.0, clip(craft.state.health, 0.0, 1.0))

    def on_aero_step(self, craft: Craft, dt: float) -> None:
        """Runs when all the forces are in `craft.state`, and before they move the aircraft."""

    def add_panel_loads(self, craft: Craft) -> None:
        raise NotImplementedError

    def add_fuselage_loads(self, craft: Craft) -> None:
        air = craft.air
        craft.state.force_body -= air.velocity_body * (0.5 * air.density * air.speed * self.fuselage_drag_area(craft))

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        raise NotImplementedError
