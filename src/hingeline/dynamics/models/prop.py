"""The realistic flight model with a conventional control law."""

from hingeline.dynamics.fcs import (
    augment_stability,
    damp_rates,
    prevent_departure,
    protect_envelope,
    reserve_yaw_authority,
)
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.dynamics.state import Craft

_MAX_HELIX_ANGLE = 0.15  # the roll rate limit of a departure-prone aircraft, as pb/2V at the stall speed


class PropPhysics(ComposedPhysics):
    """The realistic model, with the controls joined straight to the surfaces unless the airframe is unstable.

    It is the default for an aircraft with no jet engine. docs/equations.md gives the equations.
    """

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
