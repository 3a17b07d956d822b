"""The autopilot panel of a page: which holds are engaged, and which controls the page's input therefore cannot move.

The autopilot is a kernel of its own, so an update is only asked for here. It is then run between `before_update` and
`after_update`.
"""

import math

from hingeline.autopilot.autopilot import UPDATES_A_SECOND
from hingeline.autopilot.modes import set_mode, set_runway
from hingeline.autopilot.state import INDICATED, FlightPhase, Mode
from hingeline.cockpit.state import (
    AIRSPEED,
    ALTITUDE,
    CONTROL_BIT,
    HEADING,
    HOLDS,
    LAND,
    LEVERS,
    STICKS,
    SWITCH_BIT,
    CockpitContext,
)
from hingeline.physics.maths import clip
from hingeline.physics.vectors import assign, vec3_at
from hingeline.scene.sampler import member, set_member
from hingeline.simulation.world import Runway

OVERRIDE_DEFLECTION = 0.25
TAKE_OFF_CLIMB_M = 300.0
SHOWN_PHASES = (*(phase.name.lower() for phase in FlightPhase), "starting", "off")
_STARTING, _OFF = map(SHOWN_PHASES.index, ("starting", "off"))
_MAX_TAILWIND_M_S = 2.0
_RUNWAY_36 = Runway()
_RUNWAY_18 = Runway(north=_RUNWAY_36.north + _RUNWAY_36.length, heading=math.pi)
_HANDOVER_TIMEOUT_S = 1.0
_ALL_STICKS, _ALL_LEVERS = (sum(CONTROL_BIT[name] for name in names) for names in (STICKS, LEVERS))
_LATERAL, _LONGITUDINAL = CONTROL_BIT["roll"] | CONTROL_BIT["yaw"], CONTROL_BIT["pitch"] | CONTROL_BIT["trim"]


def reset_switches(ctx: CockpitContext) -> None:
    """All off, for a new flight."""
    switches = ctx.switches
    _release_all(ctx)
    switches.has_started, switches.next_update_s = False, 0.0
    for name in LEVERS:
        set_member(switches.handover_s, name, 0.0)
    for name in STICKS:
        set_member(switches.last_input, name, 0.0)


def held_controls(ctx: CockpitContext) -> int:
    """The bits of those that a page's input does not reach."""
    switches = ctx.switches
    held: int = sum(CONTROL_BIT[name] * (member(switches.handover_s, name) > 0.0) for name in LEVERS)
    if not (switches.has_started and _is_on(ctx)):
        return held
    if switches.is_landing:
        return _ALL_STICKS | _ALL_LEVERS
    if ctx.autopilot.phase == FlightPhase.TAKEOFF:
        held |= _ALL_LEVERS
    elif ctx.sensors.on_ground:
        return held
    for hold in HOLDS:
        held |= _controls_of(ctx, hold) * _is_engaged(ctx, hold)
    return held


def set_unless_held(ctx: CockpitContext, name: str, value: float, held: int) -> None:
    if not held & CONTROL_BIT[name]:
        set_member(ctx.controls, name, value)


def hand_over(ctx: CockpitContext, lever: str) -> None:
    """Hold it where it is until the page has it there too."""
    set_member(ctx.switches.handover_s, lever, _HANDOVER_TIMEOUT_S)


def read_panel(ctx: CockpitContext) -> None:
    phase = ctx.autopilot.phase if ctx.switches.has_started else _STARTING
    ctx.switches.held, ctx.switches.shown_phase = held_controls(ctx), phase if _is_on(ctx) else _OFF


def engage(ctx: CockpitContext) -> None:
    """Carries out the `SwitchRequest`."""
    switches, request = ctx.switches, ctx.request
    switches.engage_number = request.number
    if not _is_fitted(ctx, request.switch) or ctx.sensors.crashed:
        return
    if request.switch == LAND:
        if request.on:
            _release_all(ctx)
        switches.is_landing = request.on
    elif not request.on:
        switches.targets[request.switch] = math.nan
    else:
        # A take-off needs all three, and so does a landing that is broken off with nobody at the stick.
        needs_all = switches.is_landing or (request.switch == ALTITUDE and ctx.sensors.on_ground)
        for hold in HOLDS:
            is_asked = hold == request.switch
            if is_asked and not math.isnan(request.target_si):
                switches.targets[hold] = _within_reach(ctx, hold, request.target_si)
            elif (is_asked or needs_all) and _is_fitted(ctx, hold) and not _is_engaged(ctx, hold):
                switches.targets[hold] = _within_reach(ctx, hold, _present_value(ctx, hold))
        switches.is_landing = False
    _apply_targets(ctx)


def note_input(ctx: CockpitContext) -> None:
    """A firm stick movement disengages that axis. A lever is released once the page's matches the autopilot's."""
    switches, given, pushed = ctx.switches, ctx.input.controls, 0
    for name in LEVERS:
        if abs(member(given, name) - member(ctx.controls, name)) <= 1e-6:
            set_member(switches.handover_s, name, 0.0)
    for name in STICKS:
        before, stick = member(switches.last_input, name), member(given, name)
        pushed |= CONTROL_BIT[name] * (abs(before) < OVERRIDE_DEFLECTION <= abs(stick))
        set_member(switches.last_input, name, stick)
    if taken := pushed & held_controls(ctx):
        for hold in HOLDS:
            if taken & _controls_of(ctx, hold):
                switches.targets[hold] = math.nan
        switches.is_landing = False
        _apply_targets(ctx)


def count_down(ctx: CockpitContext) -> None:
    """The start of a tick."""
    switches, dt = ctx.switches, ctx.memory.tick_steps * ctx.aircraft.dt
    for name in LEVERS:
        set_member(switches.handover_s, name, max(member(switches.handover_s, name) - dt, 0.0))
    if not _is_on(ctx):
        return
    switches.next_update_s -= dt
    if ctx.sensors.crashed or not _is_fitted(ctx, HEADING):  # with no heading hold, the autopilot has failed to start
        _release_all(ctx)
        _apply_targets(ctx)
    elif switches.next_update_s < 1e-9:
        late_s = min(-switches.next_update_s, 1 / UPDATES_A_SECOND)
        if switches.has_started:
            _ask_for_update(ctx, dt)
        else:
            _apply_targets(ctx)
        switches.next_update_s -= late_s


def before_update(ctx: CockpitContext) -> None:
    switches, autopilot = ctx.switches, ctx.autopilot
    if not switches.has_started:
        switches.has_started, autopilot.last_time = True, math.nan
        _hold(ctx, _present_value(ctx, ALTITUDE), _present_value(ctx, HEADING), _present_value(ctx, AIRSPEED))
    if switches.is_task_new and switches.is_landing:
        if ctx.world.wind_ned[0] > _MAX_TAILWIND_M_S:
            set_runway(autopilot, _RUNWAY_18)
        else:
            set_runway(autopilot, _RUNWAY_36)
        set_mode(autopilot, Mode.LAND, FlightPhase.PATTERN)
    elif switches.is_task_new:
        _hold(ctx, *vec3_at(switches.targets))
    switches.is_task_new = switches.is_update_due = False
    for name in LEVERS:
        set_member(switches.before_update, name, member(ctx.controls, name))


def after_update(ctx: CockpitContext) -> None:
    for name in LEVERS:
        if member(ctx.controls, name) != member(ctx.switches.before_update, name):
            hand_over(ctx, name)
    if ctx.switches.is_landing and ctx.autopilot.phase == FlightPhase.STOPPED:
        _release_all(ctx)
        _apply_targets(ctx)


def _hold(ctx: CockpitContext, altitude: float, heading: float, airspeed: float) -> None:
    """The airspeed is indicated, as the page's gauge shows it."""
    autopilot = ctx.autopilot
    autopilot.target_altitude, autopilot.target_heading = altitude, heading
    autopilot.speed_form, autopilot.target_speeds[INDICATED] = INDICATED, airspeed
    set_mode(autopilot, Mode.HOLD, FlightPhase.HOLD)


def _apply_targets(ctx: CockpitContext) -> None:
    if ctx.switches.has_started or (ctx.switches.is_ready and _is_on(ctx)):
        ctx.switches.is_task_new = True
        _ask_for_update(ctx, 0.0)


def _ask_for_update(ctx: CockpitContext, least_s: float) -> None:
    ctx.switches.is_update_due = True
    ctx.switches.update_s = ctx.switches.next_update_s = max(1 / UPDATES_A_SECOND, least_s)


def _release_all(ctx: CockpitContext) -> None:
    assign(ctx.switches.targets, (math.nan,) * 3)
    ctx.switches.is_landing = False


def _is_on(ctx: CockpitContext) -> bool:
    return ctx.switches.is_landing or any(_is_engaged(ctx, hold) for hold in HOLDS)


def _is_engaged(ctx: CockpitContext, hold: int) -> bool:
    return not math.isnan(ctx.switches.targets[hold])


def _is_fitted(ctx: CockpitContext, switch: int) -> bool:
    return not ctx.switches.unfitted & SWITCH_BIT[switch]


def _controls_of(ctx: CockpitContext, hold: int) -> int:
    if hold == HEADING:
        return _LATERAL
    return CONTROL_BIT["throttle"] if hold == AIRSPEED and not ctx.aircraft.is_glider else _LONGITUDINAL


def _present_value(ctx: CockpitContext, hold: int) -> float:
    now = ctx.now.instruments
    if hold == ALTITUDE:
        return now.altitude_m + TAKE_OFF_CLIMB_M * now.on_ground
    if hold == HEADING:
        return now.heading_rad
    return ctx.aircraft.cruise_speed if now.on_ground else now.indicated_airspeed_m_s


def _within_reach(ctx: CockpitContext, hold: int, target: float) -> float:
    if hold == AIRSPEED:
        return clip(target, 1.15 * ctx.aircraft.stall_speed, 1.5 * ctx.aircraft.top_speed)
    return target % math.tau if hold == HEADING else clip(target, -400.0, 20_000.0)
