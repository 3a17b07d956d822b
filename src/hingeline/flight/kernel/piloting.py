"""The stages from the pilot's hands to the parts: slew, trim, mixing, overrides and rate limits."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hingeline.flight.airframe.tables import Indicator
from hingeline.flight.craft import Craft
from hingeline.physics.compiled.columns import store_from
from hingeline.physics.law import law
from hingeline.physics.maths import approach, clip, where, zero_like
from hingeline.rig.mixing import USUAL_CHANNELS, Inputs, channels_from, mixed, moved

if TYPE_CHECKING:
    from hingeline.flight.models.base import Physics

_GEAR_TRAVEL_S = 4.0
_AIRBRAKE_TRAVEL_S = 1.5


@law
def within(control: float, low: float, high: float) -> float:
    """A control that is not a number counts as released."""
    return clip(where(control == control, control, 0.0), low, high)


@law
def _slewed(value: float, target: float, rate: float, dt: float) -> float:
    return approach(value, target, rate * dt) if rate else target


@law
def _trimmed(stick: float, trim: float) -> float:
    """Trim moves the stick's centre and leaves its stops where they are."""
    return clip(stick + within(trim, -1.0, 1.0) * (1.0 - stick * stick), -1.0, 1.0)


@law
def _as_overridden(craft: Craft, parts: Sequence[Indicator], lever: float) -> float:
    """Each part that is commanded or jammed takes its share of the travel away from the lever."""
    extension = lever
    for part in parts:
        share = (craft.controls.part_override[part.part] - part.stowed) / part.travel
        extension += where(abs(share) < math.inf, clip(share, 0.0, 1.0) - lever, 0.0) / len(parts)
    return extension


@law
def follow_pilot(model: "Physics", craft: Craft, dt: float) -> None:
    controls, state, command, airframe = craft.controls, craft.state, craft.command, craft.airframe
    seated, rate = controls.occupied, model.stick_rate
    state.stick_pitch = _slewed(state.stick_pitch, within(controls.pitch, -1.0, 1.0) * seated, rate, dt)
    state.stick_roll = _slewed(state.stick_roll, within(controls.roll, -1.0, 1.0) * seated, rate, dt)
    state.stick_yaw = _slewed(state.stick_yaw, within(controls.yaw, -1.0, 1.0) * seated, rate, dt)
    controls.throttle = where(seated, controls.throttle, 0.0)
    lever = within(controls.throttle, 0.0, airframe.max_throttle)
    state.throttle = _slewed(state.throttle, lever, model.throttle_rate, dt) * seated
    held_down = state.on_ground & (state.gear_extension >= 1.0)  # by the weight on its wheels
    command.gear = where(held_down | (not airframe.gear_retracts), 1.0, within(controls.gear, 0.0, 1.0))
    gear = _as_overridden(craft, airframe.gear_parts, command.gear)
    state.gear_extension = approach(state.gear_extension, gear, dt / _GEAR_TRAVEL_S)
    airbrake = _as_overridden(craft, airframe.airbrake_parts, within(controls.airbrake, 0.0, 1.0))
    state.airbrake_extension = approach(state.airbrake_extension, airbrake, dt / _AIRBRAKE_TRAVEL_S)

    command.pitch = _trimmed(state.stick_pitch, controls.trim)
    command.roll = _trimmed(state.stick_roll, controls.roll_trim)
    command.yaw = _trimmed(state.stick_yaw, controls.yaw_trim)
    for engine in airframe.engines:
        own = controls.engine_throttle[engine.number]
        running = (controls.ignition[engine.number] > 0.5) & (not (state.destroyed | state.crashed))
        command.running[engine.number] = running
        command.throttle[engine.number] = running * where(
            own == own, clip(own, 0.0, airframe.max_throttle), state.throttle
        )


@law
def _mixing_inputs(model: "Physics", craft: Craft) -> Inputs:
    command, controls = craft.command, craft.controls
    throttle_left = throttle_right = spin_left = spin_right = zero_like(command.pitch)
    for engine in craft.airframe.engines:
        throttle, spin = command.throttle[engine.number], craft.state.rpm[engine.number] * (math.tau / 60.0)
        throttle_left += engine.left_share * throttle
        throttle_right += engine.right_share * throttle
        spin_left += engine.left_share * spin
        spin_right += engine.right_share * spin
    return Inputs(
        pitch=clip(command.pitch, -1.0, 1.0),
        roll=clip(command.roll, -1.0, 1.0),
        yaw=clip(command.yaw, -1.0, 1.0),
        throttle_left=throttle_left,
        throttle_right=throttle_right,
        flaps=clip(model.flap_target_angle(craft) / craft.airframe.full_flap_angle, 0.0, 1.0),
        airbrake=within(controls.airbrake, 0.0, 1.0),
        gear=command.gear,
        alpha=craft.air.vane_alpha,
        spin_left=spin_left,
        spin_right=spin_right,
        rolling_speed=craft.state.rolling_speed,
    )


@law
def move_parts(model: "Physics", craft: Craft, dt: float, lag_dt: float) -> None:
    channels, values = craft.command.channels, craft.state.part_values
    found = channels_from(_mixing_inputs(model, craft))
    store_from(channels, 0, found[:USUAL_CHANNELS])
    if craft.airframe.has_unusual_channels:  # the compiler moves their sums in here
        store_from(channels, USUAL_CHANNELS, found[USUAL_CHANNELS:])
    for part in craft.airframe.parts:
        row = part.mixing
        target = model.surface_deflection(craft, part, mixed(row, channels[row.first], channels[row.second]))
        override = craft.controls.part_override[part.number]
        target = where(abs(override) < math.inf, override, target)
        values[part.number] = moved(row, values[part.number], target, dt if row.spins else lag_dt)
