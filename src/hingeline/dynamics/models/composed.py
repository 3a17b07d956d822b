"""The realistic flight model. Each hook calls the stage that the aircraft's description chooses."""

import math
from typing import Any, Literal, Self

from hingeline.common.errors import HingelineError
from hingeline.dynamics import aero, energy, propulsion
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.forces import ForcePhysics
from hingeline.dynamics.state import Craft
from hingeline.dynamics.table_aero import add_table_loads
from hingeline.physics.panels import Panel
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3


class ComposedPhysics(ForcePhysics):
    """The aerodynamics and each engine are those of the description. A subclass adds the control law."""

    spool_time: float = 0.4
    """A piston engine's time constant, in seconds. A turboprop's is 2.5 times it, and an electric motor's 0.05."""
    augmentation: bool = True
    """Stability augmentation, for an airframe with too little static stability in pitch or yaw."""
    aerodynamics: Literal["auto", "tables", "panels"] = "auto"
    """Tables are the file's own, or else are sampled from the panels. "auto" takes the file's own if it has any."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.aerodynamics not in ("auto", "tables", "panels"):
            raise HingelineError(f'aerodynamics must be "auto", "tables" or "panels", not {self.aerodynamics!r}.')

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        """Raises `max_rate` for a span under 4 m, since a small aircraft can tumble faster."""
        parameters.setdefault("max_rate", cls.max_rate * max(math.sqrt(4.0 / airframe.span), 1.0))
        return cls(**parameters)

    def reads_alpha_or_mach(self, airframe: Airframe) -> bool:
        return super().reads_alpha_or_mach(airframe) or airframe.is_compressible or airframe.tables.reads_mach

    def surface_air_velocity(self, craft: Craft, panel: Panel) -> Vec3:
        return aero.local_air_velocity(craft, panel)

    def fuselage_drag_area(self, craft: Craft) -> float:
        return aero.fuselage_drag_area(craft) if craft.has.panels else 0.0

    def add_panel_loads(self, craft: Craft) -> None:
        if craft.has.panels:
            aero.add_coupled_panel_loads(self, craft)
        if craft.has.tables:
            add_table_loads(craft)

    def add_fuselage_loads(self, craft: Craft) -> None:
        if craft.has.panels or self.is_variant:  # tables include the fuselage, but a variant may add to its drag
            super().add_fuselage_loads(craft)
        if craft.has.panels:
            aero.add_crossflow_loads(craft)

    def run_engines(self, craft: Craft, dt: float, lag_dt: float) -> None:
        energy.stop_starved_engines(craft)
        if craft.has.electric_motors and lag_dt > propulsion.SETTLING_DT:
            energy.settle_battery(self, craft, lag_dt)
        super().run_engines(craft, dt, lag_dt)
        energy.use_energy(self, craft, dt)

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
        propulsion.update_spool(self, craft, engine, throttle, dt)

    def thrust_magnitude(self, craft: Craft, engine: Engine) -> float:
        return propulsion.engine_thrust(self, craft, engine)

    def add_engine_loads(self, craft: Craft, engine: Engine, thrust: float) -> None:
        propulsion.add_engine_loads(self, craft, engine, thrust)
