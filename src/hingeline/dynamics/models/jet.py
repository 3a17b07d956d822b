"""The realistic flight model with a fly-by-wire control law."""

import math
from typing import Any, Self

from hingeline.dynamics import fcs
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.integrator import add_force
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.dynamics.state import Craft
from hingeline.physics import fuselage
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import any_lane, minimum
from hingeline.physics.vectors import Vec3


class JetPhysics(ComposedPhysics):
    """The realistic model, with fly-by-wire and buffet.

    It is the default for an aircraft with a jet engine. docs/equations.md gives the equations.
    """

    max_speed: float = 1000.0
    spool_time: float = 1.0
    """The engine's time constant for a small throttle change, in seconds. A large change is slower."""
    stiffening: bool = True
    """Schedule the stick's gearing, so that full stick commands about `max_load` and `max_roll_rate`."""
    dampers: bool = True
    """Roll, pitch and yaw dampers."""
    limiter: bool = True
    """Limit the load factor and the angle of attack, and restrict roll and yaw to prevent departure."""
    max_load: float = 9.0
    """The limit on load factor, in g."""
    min_load: float = -3.0
    """The limit on load factor, in g."""
    max_alpha: float = math.radians(25.0)
    min_alpha: float = math.radians(-12.0)
    max_roll_rate: float = 4.0
    buffet: float = 0.15
    """The buffet's peak amplitude, in g."""

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        transport = {"max_load": 2.5, "min_load": -1.0, "max_roll_rate": 0.8}
        if airframe.is_departure_prone:
            transport |= {
                "min_alpha": airframe.derivatives.alpha_stall_min,
                "max_alpha": airframe.derivatives.alpha_stall_max,
            }
        return super().fitted_to(airframe, **({} if airframe.is_agile else transport) | parameters)

    def reads_alpha_or_mach(self, airframe: Airframe) -> bool:
        return True

    def control_law(self, craft: Craft, dt: float) -> None:
        if self.stiffening:
            fcs.schedule_gearing(craft, (self.min_load, self.max_load), self.max_roll_rate)
        if self.augmentation and craft.airframe.is_unstable_in_yaw:
            fcs.reserve_yaw_authority(craft)
        if self.limiter:
            fcs.prevent_departure(craft, self.max_roll_rate, self.max_alpha)
        if self.augmentation:
            fcs.augment_stability(craft)
        if self.dampers:
            fcs.damp_rates(craft)
        if self.limiter:
            fcs.protect_envelope(craft, (self.min_load, self.max_load), (self.min_alpha, self.max_alpha), dt)

    def on_aero_step(self, craft: Craft, dt: float) -> None:
        air, airframe = craft.air, craft.airframe
        strength = fuselage.buffet_strength(airframe.fuselage, air.alpha, air.mach)
        strength *= air.velocity_body.x > 0.5 * airframe.stall_speed
        if dt and any_lane(strength > 0.0):
            felt = minimum(air.dynamic_pressure * airframe.wing_area, airframe.mass * STANDARD_GRAVITY)
            force = self.buffet * strength * felt * fuselage.buffet_waveform(craft.state.time)
            add_force(craft, Vec3(0.0, 0.0, force), Vec3(0.0, 0.05 * airframe.span, 0.0))
