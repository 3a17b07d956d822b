"""The cockpit's routines, which make one kernel, and the order in which they are run."""

import math
from collections.abc import Callable
from typing import Any

from hingeline.cockpit.assists import disengage_climb_trim, restart_lateral_trim, update_climb_trim, update_lateral_trim
from hingeline.cockpit.path_hold import start_path_hold, update_glide, update_path_hold
from hingeline.cockpit.state import CONTROL_BIT, CONTROLS, STICKS, CockpitContext, CockpitState, SwitchState
from hingeline.cockpit.switches import (
    after_update,
    before_update,
    count_down,
    engage,
    hand_over,
    held_controls,
    note_input,
    read_panel,
    reset_switches,
    set_unless_held,
)
from hingeline.scene.sampler import member

INPUT_TIMEOUT_S = 1.0
"""A page answers every snapshot. The sticks centre when it has been silent for this long."""

Run = Callable[[str], object]
"""Runs one of `ROUTINES` by its name, or "sample", "update_autopilot" or "step_tick".

The functions that take one are called as they are by the server, and traced for an export.
"""


def take_input(run: Run, switches: SwitchState) -> None:
    run("note_input")
    _update_autopilot_if_due(run, switches)
    run("apply_input")


def set_autopilot(run: Run, switches: SwitchState) -> None:
    run("sample")
    run("engage")
    _update_autopilot_if_due(run, switches)


def fly(run: Run, memory: CockpitState, switches: SwitchState, stride: int, waits_for_input: bool) -> None:
    """Takes `memory.steps`, in ticks of `stride` steps between updates of the autopilot and the assists."""
    run("count_silence")
    steps = memory.steps if memory.has_input or not waits_for_input else 0
    for taken in range(0, steps, stride):
        memory.tick_steps = min(stride, steps - taken)
        run("sample")
        run("count_down")
        _update_autopilot_if_due(run, switches)
        run("assist")
        run("step_tick")


def _update_autopilot_if_due(run: Run, switches: SwitchState) -> None:
    while switches.is_update_due:
        run("before_update")
        run("update_autopilot")
        run("after_update")


def start_flight(ctx: CockpitContext) -> None:
    """Follows the simulation's reset."""
    memory = ctx.memory
    memory.flight_number += 1
    reset_switches(ctx)
    restart_lateral_trim(ctx)
    disengage_climb_trim(ctx)
    memory.hold.is_on = memory.is_gliding = memory.autopilot_steered = False
    memory.last_input_trim = math.nan
    if not (memory.starts_in_air or ctx.sensors.launch_remaining):  # a launch has its own trims
        _set_take_off_trims(ctx)
        ctx.controls.brake = 1.0


def apply_input(ctx: CockpitContext) -> None:
    memory, given, held = ctx.memory, ctx.input.controls, held_controls(ctx)
    memory.has_input, memory.hold.is_on, memory.silence_s = True, False, 0.0
    if memory.climb.is_on:
        held |= CONTROL_BIT["trim"]
        if not math.isnan(memory.last_input_trim) and given.trim != memory.last_input_trim:  # the pilot has moved it
            disengage_climb_trim(ctx)
            hand_over(ctx, "trim")
    memory.last_input_trim = given.trim
    for name in CONTROLS:
        value = member(given, name)
        set_unless_held(ctx, name, min(value, ctx.aircraft.max_throttle) if name == "throttle" else value, held)
    for number, axis in enumerate(ctx.axes):
        if not math.isnan(ctx.input_axes[number]):
            axis[0] = ctx.input_axes[number]


def count_silence(ctx: CockpitContext) -> None:
    if ctx.memory.silence_s >= INPUT_TIMEOUT_S and not ctx.memory.hold.is_on:
        _centre_sticks(ctx)
    ctx.memory.silence_s += ctx.memory.steps * ctx.aircraft.dt


def hold_until_input(ctx: CockpitContext) -> None:
    """Hold the flight path, with the levers and the autopilot as they are, until a page's next input."""
    _centre_sticks(ctx)
    start_path_hold(ctx)


def start_glide(ctx: CockpitContext) -> None:
    reset_switches(ctx)
    disengage_climb_trim(ctx)
    start_path_hold(ctx)
    ctx.memory.is_gliding, ctx.memory.pilots_throttle, ctx.controls.throttle = True, ctx.controls.throttle, 0.0


def assist(ctx: CockpitContext) -> None:
    """The autopilot has priority. The flight path hold and the auto-trims work the axes that it leaves."""
    memory, dt = ctx.memory, ctx.memory.tick_steps * ctx.aircraft.dt
    if memory.is_gliding:
        update_glide(ctx, dt)
        return
    held, was_climbing = held_controls(ctx), memory.climb.is_on
    if memory.hold.is_on:
        update_path_hold(ctx, dt, held | CONTROL_BIT["pitch"] if was_climbing else held)
    if held & CONTROL_BIT["pitch"]:
        disengage_climb_trim(ctx)
    else:
        update_climb_trim(ctx, dt)
    if was_climbing and not memory.climb.is_on:
        hand_over(ctx, "trim")
    had_steered, memory.autopilot_steered = memory.autopilot_steered, bool(held & CONTROL_BIT["yaw"])
    if memory.autopilot_steered:
        return
    if had_steered:
        # Autoland leaves roll-out trims, and a take-off comes next.
        if ctx.sensors.on_ground and not ctx.sensors.launch_remaining:
            _set_take_off_trims(ctx)
            hand_over(ctx, "trim")
        restart_lateral_trim(ctx)
    if ctx.aircraft.has_aerodynamics:
        update_lateral_trim(ctx, dt)


def _set_take_off_trims(ctx: CockpitContext) -> None:
    ctx.controls.trim, ctx.controls.roll_trim, ctx.controls.yaw_trim = ctx.aircraft.take_off_trims


def _centre_sticks(ctx: CockpitContext) -> None:
    """The levers stay where they are."""
    ctx.memory.last_input_trim = math.nan  # the next page starts from the levers as they are then
    held = held_controls(ctx)
    for name in (*STICKS, "brake_left", "brake_right"):
        set_unless_held(ctx, name, 0.0, held)


ROUTINES = (
    *(start_flight, note_input, apply_input, engage, read_panel, hold_until_input, start_glide),
    *(count_silence, count_down, before_update, after_update, assist),
)


def run_routine(index: int, chosen: int, arrays: Any) -> None:
    """The one at `chosen` in `ROUTINES`. `arrays` is from `cockpit_arrays`."""
    *records, input_axes, axes = arrays
    ctx = CockpitContext._make([*(each[index] for each in records), input_axes, axes])
    for number, routine in enumerate(ROUTINES):
        if chosen == number:
            routine(ctx)
