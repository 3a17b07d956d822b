"""The passes of the aerodynamics stage that only a compressible aircraft runs, and its scheduled derivatives."""

from collections.abc import Iterable
from typing import Any

from hingeline.dynamics.constants import ScheduledDerivatives
from hingeline.dynamics.state import Craft
from hingeline.physics.mach import interval_share, mach_effect
from hingeline.physics.maths import any_lane, clip
from hingeline.physics.panels import EffectiveDeflection


def schedule_derivatives(craft: Craft) -> None:
    """Fill `craft.air.derivatives`."""
    found = _low_speed_derivatives(craft)
    for step in craft.airframe.mach_schedule.derivatives:
        share = interval_share(step.interval, craft.air.mach)
        if not any_lane(share > 0.0):
            break
        pairs: Iterable[tuple[Any, Any]] = zip(found, step.change, strict=True)
        found = ScheduledDerivatives(*[total + change * share for total, change in pairs])
    craft.air.derivatives = found


def derivatives_now(craft: Craft) -> ScheduledDerivatives:
    return craft.air.derivatives if craft.airframe.is_compressible else _low_speed_derivatives(craft)


def _low_speed_derivatives(craft: Craft) -> ScheduledDerivatives:
    return ScheduledDerivatives.of(craft.airframe.derivatives)


def reduce_flap_effects(craft: Craft) -> None:
    """In supersonic flow a flap lifts only its own chord, and no longer the surface ahead of it."""
    share = interval_share(craft.airframe.mach_schedule.transonic, craft.air.mach)
    if any_lane(share > 0.0):
        for n, deflection in enumerate(craft.airframe.deflections):
            angle, drag_factor = craft.aero.deflections[n]
            kept = 1.0 - deflection.supersonic_loss * share
            craft.aero.deflections[n] = EffectiveDeflection(angle * kept, drag_factor)


def scale_flows(craft: Craft) -> None:
    """Replace each panel's angle of attack by the one that has the same lift in incompressible flow."""
    for surface in craft.airframe.mach_schedule.surfaces:
        effect = mach_effect(surface.steps, craft.air.mach)
        upwash = effect.upwash * craft.air.velocity_body.z
        for n in surface.panels:
            state = craft.aero.panels[n]
            added = effect.incidence * state.v_chordwise - upwash * craft.airframe.panels[n].normal.z
            state.v_sin_alpha = (state.v_sin_alpha + added) * effect.lift_gain
            state.moment *= effect.lift_gain
            state.vortex_share = effect.vortex_share


def shift_centres_of_lift(craft: Craft) -> None:
    """Past drag divergence the lift moves aft, and the leading edge's suction no longer cancels its drag."""
    if not any_lane(interval_share(craft.airframe.mach_schedule.transonic, craft.air.mach) > 0.0):
        return
    for surface in craft.airframe.mach_schedule.surfaces:
        effect = mach_effect(surface.steps, craft.air.mach)
        for n in surface.panels:
            panel, state = craft.airframe.panels[n], craft.aero.panels[n]
            sin_alpha = (state.v_sin_alpha - state.downwash) / state.speed
            cl = panel.lift_slope * clip(sin_alpha, panel.sin_alpha_stall_min, panel.sin_alpha_stall_max)
            state.moment -= effect.centre_shift * cl * state.speed * state.speed
            state.cd0 += effect.cd_per_cl2 * cl * cl
