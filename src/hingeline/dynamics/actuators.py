"""The actuator stages, from the pilot's controls to the parts: slew, trim, mixing, overrides and servos."""

import math
from collections.abc import Sequence
from typing import Protocol

from hingeline.dynamics.constants import ExtensionPart, MovingPart
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import any_lane, clip, maximum, rate_limit, where
from hingeline.physics.propeller import RADIANS_A_SECOND
from hingeline.physics.servo import delayed_command, lagged_position
from hingeline.rig.mixing import USUAL_CHANNELS, Inputs, channels_from, mixed, moved

GEAR_TRAVEL_S = 4.0
AIRBRAKE_TRAVEL_S = 1.5


class ActuatorHooks(Protocol):
    """What these stages read and call of a flight model."""

    @property
    def stick_rate(self) -> float: ...

    @property
    def throttle_rate(self) -> float: ...

    def flap_target_angle(self, craft: Craft) -> float: ...

    def surface_deflection(self, craft: Craft, part: MovingPart, mixed: float) -> float: ...


def clip_control(control: float, low: float, high: float) -> float:
    """Limit a control to its range. NaN counts as 0."""
    return clip(where(control == control, control, 0.0), low, high)


def _slew(value: float, target: float, rate: float, dt: float) -> float:
    return rate_limit(value, target, rate * dt) if rate else target


def trimmed_command(stick: float, trim: float) -> float:
    """Trim moves the stick's centre and leaves its stops where they are."""
    return clip(stick + clip_control(trim, -1.0, 1.0) * (1.0 - stick * stick), -1.0, 1.0)


def _extension_with_overrides(craft: Craft, parts: Sequence[ExtensionPart], lever: float) -> float:
    """The mean extension of the gear's or airbrake's parts: each follows the lever, unless it is overridden."""
    extension = lever
    for part in parts:
        share = (craft.controls.part_override[part.part] - part.stowed) / part.travel
        extension += where(abs(share) < math.inf, clip(share, 0.0, 1.0) - lever, 0.0) / len(parts)
    return extension


def slew_controls(model: ActuatorHooks, craft: Craft, dt: float) -> None:
    """Clip, rate-limit and trim the pilot's controls into `craft.command`, and move the gear and the airbrake."""
    controls, state, command, airframe = craft.controls, craft.state, craft.command, craft.airframe
    occupied, rate = controls.occupied, model.stick_rate
    state.stick_pitch = _slew(state.stick_pitch, clip_control(controls.pitch, -1.0, 1.0) * occupied, rate, dt)
    state.stick_roll = _slew(state.stick_roll, clip_control(controls.roll, -1.0, 1.0) * occupied, rate, dt)
    state.stick_yaw = _slew(state.stick_yaw, clip_control(controls.yaw, -1.0, 1.0) * occupied, rate, dt)
    controls.throttle = where(occupied, controls.throttle, 0.0)
    lever = clip_control(controls.throttle, 0.0, airframe.max_throttle)
    state.throttle = _slew(state.throttle, lever, model.throttle_rate, dt) * occupied
    held_down = state.on_ground & (state.gear_extension >= 1.0)  # by the weight on its wheels
    command.gear = where(held_down | (not airframe.gear_retracts), 1.0, clip_control(controls.gear, 0.0, 1.0))
    gear = _extension_with_overrides(craft, airframe.gear_parts, command.gear)
    state.gear_extension = rate_limit(state.gear_extension, gear, dt / GEAR_TRAVEL_S)
    airbrake = _extension_with_overrides(craft, airframe.airbrake_parts, clip_control(controls.airbrake, 0.0, 1.0))
    state.airbrake_extension = rate_limit(state.airbrake_extension, airbrake, dt / AIRBRAKE_TRAVEL_S)

    command.pitch = trimmed_command(state.stick_pitch, controls.trim)
    command.roll = trimmed_command(state.stick_roll, controls.roll_trim)
    command.yaw = trimmed_command(state.stick_yaw, controls.yaw_trim)
    for engine in airframe.engines:
        own = controls.engine_throttle[engine.number]
        running = (controls.ignition[engine.number] > 0.5) & (not (state.destroyed | state.crashed))
        command.running[engine.number] = running
        command.throttle[engine.number] = running * where(
            own == own, clip(own, 0.0, airframe.max_throttle), state.throttle * engine.throttle_share
        )


def _mixing_inputs(model: ActuatorHooks, craft: Craft) -> Inputs:
    command, controls = craft.command, craft.controls
    throttle_left = throttle_right = spin_left = spin_right = 0.0
    for engine in craft.airframe.engines:
        throttle, spin = command.throttle[engine.number], craft.state.rpm[engine.number] * RADIANS_A_SECOND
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
        airbrake=clip_control(controls.airbrake, 0.0, 1.0),
        gear=command.gear,
        alpha=craft.air.vane_alpha,
        spin_left=spin_left,
        spin_right=spin_right,
        rolling_speed=craft.state.rolling_speed,
    )


def _servo_target(craft: Craft, part: MovingPart, target: float, dt: float, lag_dt: float) -> float:
    """Where its delay and lag send a part in this step. A trim fills the past with the present command."""
    servo, past, low, high = part.servo, craft.state.servo_commands, part.mixing.low, part.mixing.high
    target = clip(target, low, high)
    if servo.delay:
        if dt:
            target = delayed_command(servo, past, target, low, high, dt)
        elif lag_dt:
            for cell in range(servo.first_cell, servo.first_cell + servo.cells):
                past[cell] = target
    if servo.lag:
        target = lagged_position(servo, craft.state.part_values[part.number], target, lag_dt)
    return target


def _has_overrides(craft: Craft) -> bool:
    largest = -math.inf
    for override in craft.controls.part_override:
        largest = maximum(override, largest)
    return any_lane(largest > -math.inf)


def move_parts(model: ActuatorHooks, craft: Craft, dt: float, lag_dt: float) -> None:
    """Mix `craft.command` into a target for each moving part, and move the part toward it as its servo allows."""
    channels, values = craft.command.channels, craft.state.part_values
    found = channels_from(_mixing_inputs(model, craft))
    for number, value in enumerate(found[:USUAL_CHANNELS]):
        channels[number] = value
    if craft.airframe.has_unusual_channels:  # the compiler moves their sums in here
        for number, value in enumerate(found[USUAL_CHANNELS:], USUAL_CHANNELS):
            channels[number] = value
    some_overridden = _has_overrides(craft)
    for part in craft.airframe.parts:
        row = part.mixing
        target = model.surface_deflection(craft, part, mixed(row, channels[row.first], channels[row.second]))
        if some_overridden:
            override = craft.controls.part_override[part.number]
            target = where(abs(override) < math.inf, override, target)
        if craft.has.servo_lag:
            target = _servo_target(craft, part, target, dt, lag_dt)
        values[part.number] = moved(row, values[part.number], target, dt if row.spins else lag_dt)
