"""One update, in order: read the sensors, schedule the gains, choose the phase, run its guidance, run the loops."""

import math
from typing import Any

import numpy as np

from hingeline.autopilot.guidance import (
    KINEMATIC_TURN_RATE,
    climb_to,
    convert_held_speed,
    follow_route,
    start_leg,
    turn_to_heading,
)
from hingeline.autopilot.landing import (
    distance_to_go,
    flare_or_go_around,
    fly_final,
    fly_pattern,
    is_lined_up,
    pattern_height,
    plan_landing,
    plan_pattern,
)
from hingeline.autopilot.loops import control_climb, control_energy, control_turn, schedule_gains, stick_for_command
from hingeline.autopilot.runway import (
    clean_up,
    climb_out,
    release_steering_brakes,
    roll_out,
    run_for_takeoff,
    safe_height,
    start_launch,
    start_takeoff,
    steer_on_ground,
    touch_down,
)
from hingeline.autopilot.state import (
    TRUE,
    AircraftData,
    AutopilotState,
    Environment,
    FlightPhase,
    Gains,
    GuidanceCommand,
    Mode,
    NavState,
    PilotControls,
    SensorInputs,
    UpdateContext,
    records,
    saturate,
)
from hingeline.autopilot.terrain import avoid_terrain
from hingeline.common.arrays import Floats, Records
from hingeline.common.records import Register
from hingeline.compiler.arguments import BoundKernel
from hingeline.compiler.kernel import bind
from hingeline.dynamics.actuators import trimmed_command
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, sideslip
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY, atmosphere
from hingeline.physics.maths import clip, first_order_lag, where
from hingeline.physics.vectors import Vec3, dcm_from_quat, dot, euler_from_dcm, length, quat_at, vec3_at
from hingeline.simulation.world import Runway

MAX_UPDATE_GAP_S = 1.5  # after any longer, someone else has been flying, and the loops engage afresh
_MIN_SPEED = 1.15  # in stall speeds
_BETA_LAG_S = 5.0  # longer than a Dutch roll's time constant


def set_mode(state: AutopilotState, mode: Mode, phase: FlightPhase) -> None:
    """Gives it a new task, which the next update starts. Like `set_runway`, it also runs on an array of records."""
    state.is_cleaning_up = where(state.mode == Mode.LAND, mode != Mode.LAND, state.is_cleaning_up)  # type: ignore[assignment]
    state.phase = where(state.phase == FlightPhase.TAKEOFF, state.phase, phase)  # type: ignore[assignment]
    state.mode, state.is_mode_new = mode, True
    state.waypoint_count = state.next_waypoint = state.go_arounds = 0
    state.touchdown_distance = state.touchdown_off_centre = state.touchdown_sink_rate = math.nan


def set_runway(state: AutopilotState, runway: Runway) -> None:
    state.runway_north, state.runway_east, state.runway_heading = runway.north, runway.east, runway.heading
    state.runway_altitude = math.nan if runway.altitude is None else runway.altitude
    state.runway_length, state.runway_width = runway.length, runway.width


def update_arguments(
    aircraft: AircraftData,
    schedule: Floats,
    sensors: Any,
    controls: Any,
    state: Records,
    register: Register = np.asarray,
) -> tuple[tuple[Any, ...], Records]:
    """Those of `update_if_due` from `schedule` on, and the `Environment` among them.

    `sensors` and `controls` give an array for each member's name.
    """
    constants = records(AircraftData, 1)
    constants[0] = aircraft
    written = [register(records(kind, 1)) for kind in (Environment, NavState, Gains, GuidanceCommand)]
    inputs = (
        {name: arrays[name] for name in schema.__annotations__}
        for schema, arrays in ((SensorInputs, sensors), (PilotControls, controls))
    )
    return (schedule, *inputs, state, (constants, *written)), written[0]


class UpdateCall:
    """The compiled update, bound to its arrays."""

    def __init__(self, aircraft: AircraftData, schedule: Floats, sensors: Any, controls: Any, state: Records) -> None:
        self._arguments, self.environment = update_arguments(aircraft, schedule, sensors, controls, state)
        self._count, self._terrain_rows, self._calls = len(state), self.environment["rows"], dict[bool, BoundKernel]()
        self._routes: tuple[Floats, Floats] = np.zeros(0), np.zeros(0)

    def bound(self, has_terrain: bool) -> BoundKernel:
        """Avoiding terrain is half of the code, so it is compiled only for a world that has some."""
        if has_terrain not in self._calls:
            update = update_if_due if has_terrain else _update_over_level_ground
            self._calls[has_terrain] = bind(update, self._count, 0.0, np.zeros(1), np.zeros((1, 1)), *self._arguments)
        return self._calls[has_terrain]

    def run(self, dt: float, heights: Floats, routes: Floats) -> None:
        call = self.bound(bool(self._terrain_rows[0]))
        if routes is not self._routes[0]:  # to bind a new view at each update would take longer than the update
            self._routes = routes, routes.reshape(len(routes), -1)
        for number, value in enumerate((dt, heights, self._routes[1])):
            if value is not call.values[number]:
                call.set(number, value)
        call.run()


def _update_over_level_ground(index: int, dt: float, _heights: Floats, *others: Any) -> None:
    update_if_due(index, dt, None, *others)


def update_if_due(
    index: int,
    dt: float,
    heights: Floats | None,
    routes: Floats,
    schedule: Floats,
    sensors: Any,
    controls: Any,
    state: Any,
    shared: Any,
) -> None:
    """Each array of `shared` is one record, which all the aircraft use in turn."""
    if state[index].steps_to_update <= 0 and sensors[index].active and not sensors[index].crashed:
        aircraft, environment, nav, gains, guidance = (one[0] for one in shared)
        own = index, sensors[index], controls[index], state[index]
        _update(
            UpdateContext(
                aircraft, schedule, len(schedule), environment, heights, routes, *own, nav, gains, guidance, dt
            )
        )


def _update(ctx: UpdateContext) -> None:
    state, time = ctx.state, ctx.sensors.time
    was_reset = not time >= state.last_time or time == 0.0
    is_engaging = was_reset or time > state.last_time + MAX_UPDATE_GAP_S
    state.last_time = time
    if is_engaging:
        state.pitch_integral = state.roll_integral = state.power_integral = state.detour_heading = math.nan
    if was_reset:
        state.touchdown_distance = state.touchdown_off_centre = state.touchdown_sink_rate = math.nan
        state.is_mode_new, state.phase, state.is_cleaning_up, state.go_arounds = True, FlightPhase.HOLD, False, 0
    _read_sensors(ctx)
    convert_held_speed(ctx)
    _filter_readings(ctx, is_engaging)
    schedule_gains(ctx)
    _choose_phase(ctx)
    _guide(ctx)
    if ctx.aircraft.kinematic_rate:
        _steer_kinematic(ctx)
    else:
        _run_loops(ctx)


def _read_sensors(ctx: UpdateContext) -> None:
    """The flow angles are taken at a forward speed of half the stall's or more, so that they stay small at rest."""
    sensors, nav, aircraft = ctx.sensors, ctx.nav, ctx.aircraft
    ned_from_body = dcm_from_quat(quat_at(sensors.attitude))
    velocity_ned = vec3_at(sensors.velocity_ned)
    nav.north, nav.east, nav.altitude = sensors.position_ned[0], sensors.position_ned[1], -sensors.position_ned[2]
    nav.velocity_north, nav.velocity_east, nav.climb = velocity_ned.x, velocity_ned.y, -velocity_ned.z
    nav.ground_speed, nav.on_ground = math.hypot(velocity_ned.x, velocity_ned.y), sensors.on_ground
    nav.track = math.atan2(velocity_ned.y, velocity_ned.x)
    nav.heading, nav.pitch, nav.bank = euler_from_dcm(ned_from_body)
    nav.p, nav.q, nav.r = sensors.rates_body[0], sensors.rates_body[1], sensors.rates_body[2]

    wind_ned = vec3_at(sensors.wind_ned)
    air_body, min_speed = air_velocity_body(ned_from_body, velocity_ned, wind_ned), 0.5 * aircraft.stall_speed
    density = atmosphere(nav.altitude, ctx.environment.temperature_offset).density
    nav.tas = max(length(air_body), min_speed)
    nav.eas_over_tas = math.sqrt(density / (SEA_LEVEL_DENSITY * sensors.mass_ratio))
    nav.eas = length(air_body) * nav.eas_over_tas
    flow_body = Vec3(max(air_body.x, min_speed), air_body.y, air_body.z)
    nav.alpha, nav.beta = angle_of_attack(flow_body, nav.tas), sideslip(flow_body, nav.tas)

    wheel_body = Vec3(
        aircraft.main_wheel_ahead - sensors.centre_of_mass_shift_body[0],
        -sensors.centre_of_mass_shift_body[1],
        aircraft.main_wheel_below - sensors.centre_of_mass_shift_body[2],
    )
    nav.wheel_below = wheel_body.z
    nav.wheel_height = nav.altitude - sensors.ground_altitude - dot(wheel_body, ned_from_body.z)
    force_body = vec3_at(sensors.force_body)
    specific_force = force_body * (1.0 / (aircraft.mass * sensors.mass_ratio))
    nav.acceleration = dot(specific_force + ned_from_body.z * ctx.environment.gravity, air_body) / nav.tas
    nav.climb_acceleration = -dot(ned_from_body.z, specific_force) - ctx.environment.gravity
    nav.side_force = specific_force.y / STANDARD_GRAVITY


def _filter_readings(ctx: UpdateContext, is_engaging: bool) -> None:
    """First-order filters. The airspeed's is complementary with the accelerometer, so that gusts are not chased."""
    state, nav, dt = ctx.state, ctx.nav, ctx.dt
    if is_engaging:
        state.filtered_eas, state.filtered_side_force, state.filtered_beta = nav.eas, nav.side_force, nav.beta
        state.filtered_wind_north, state.filtered_wind_east = ctx.sensors.wind_ned[0], ctx.sensors.wind_ned[1]
    else:
        lag = clip(0.08 * ctx.aircraft.stall_speed, 0.5, 3.0)
        predicted = state.filtered_eas + dt * nav.acceleration * nav.eas / nav.tas
        state.filtered_eas = first_order_lag(predicted, nav.eas, lag, dt)
        state.filtered_wind_north = first_order_lag(state.filtered_wind_north, ctx.sensors.wind_ned[0], 3.0 * lag, dt)
        state.filtered_wind_east = first_order_lag(state.filtered_wind_east, ctx.sensors.wind_ned[1], 3.0 * lag, dt)
        state.filtered_side_force = first_order_lag(state.filtered_side_force, nav.side_force, 0.5 * lag, dt)
        state.filtered_beta = first_order_lag(state.filtered_beta, 0.0 if nav.on_ground else nav.beta, _BETA_LAG_S, dt)
    if nav.on_ground:
        state.filtered_side_force = 0.0
        state.filtered_beta = 0.0 if is_engaging else state.filtered_beta


def _start_mode(ctx: UpdateContext) -> bool:
    """Enters the mode's first airborne phase. Returns whether that needs a landing pattern to be planned."""
    state, nav, needs_pattern = ctx.state, ctx.nav, False
    state.next_scan_time, state.scanned_target_altitude = 0.0, math.nan
    if state.mode == Mode.FOLLOW:
        state.phase, state.next_waypoint, state.line_course = FlightPhase.ROUTE, 0, nav.heading
        start_leg(ctx, nav.north, nav.east)
    elif state.mode == Mode.LAND:
        plan_landing(ctx)
        state.phase = FlightPhase.FINAL if is_lined_up(ctx) else FlightPhase.PATTERN
        needs_pattern = state.phase == FlightPhase.PATTERN and ctx.aircraft.is_powered
        if needs_pattern and not nav.on_ground and nav.wheel_height < safe_height(ctx):  # too low to turn
            start_takeoff(ctx)
            needs_pattern = False
        is_slowing = ctx.controls.throttle < 0.1 and nav.ground_speed > 0.2 * ctx.aircraft.stall_speed
        if nav.on_ground and (is_slowing or not ctx.aircraft.is_powered):
            state.phase = FlightPhase.ROLLOUT
    else:
        state.phase = FlightPhase.HOLD
    return needs_pattern


def _choose_phase(ctx: UpdateContext) -> None:
    """The transitions that do not come from guidance: a new mode, the take-off, a go-around's end, the touchdown."""
    state, nav, aircraft = ctx.state, ctx.nav, ctx.aircraft
    is_landing = state.mode == Mode.LAND
    wants_height = aircraft.is_powered and (
        is_landing or state.mode == Mode.FOLLOW or math.isfinite(state.target_altitude)
    )
    starts_mode, needs_pattern = state.is_mode_new, False
    is_climbing_out = state.phase == FlightPhase.TAKEOFF and (wants_height or not starts_mode)
    if is_climbing_out:
        room = 0.5 * (state.target_altitude - ctx.sensors.ground_altitude) if not is_landing else math.inf
        starts_mode = not wants_height or (not nav.on_ground and nav.wheel_height > min(1.5 * safe_height(ctx), room))
    if starts_mode:  # each call is compiled by itself, so this and `plan_pattern`, which are long, are called once
        needs_pattern = _start_mode(ctx)
    state.is_mode_new, phase = False, state.phase
    is_going_around = phase == FlightPhase.GO_AROUND
    if is_going_around and nav.wheel_height > 0.5 * pattern_height(ctx) and nav.climb > 0.0:
        state.phase, needs_pattern = FlightPhase.PATTERN, True
    if needs_pattern:
        plan_pattern(ctx)
    is_down = phase == FlightPhase.ROLLOUT or phase == FlightPhase.STOPPED
    if nav.on_ground and not (is_climbing_out or is_going_around or is_down):
        if phase == FlightPhase.FINAL or phase == FlightPhase.FLARE or (is_landing and not aircraft.is_powered):
            touch_down(ctx)
        elif wants_height:
            start_takeoff(ctx)
    state.last_sink_rate = -nav.climb


def _guide(ctx: UpdateContext) -> None:
    """Sets the `GuidanceCommand` for the present phase."""
    state, guidance, phase = ctx.state, ctx.guidance, ctx.state.phase
    guidance.turn_rate = guidance.climb = math.nan
    held = state.target_speeds[TRUE] * ctx.nav.eas_over_tas
    guidance.eas = max(held, _MIN_SPEED * ctx.aircraft.stall_speed) if math.isfinite(held) else math.nan
    guidance.climb_acceleration = guidance.decrab = 0.0
    if phase == FlightPhase.HOLD:
        if math.isfinite(state.target_heading):
            turn_to_heading(ctx, state.target_heading)
        if math.isfinite(state.target_altitude):
            climb_to(ctx, state.target_altitude, 0.0)
    elif phase == FlightPhase.ROUTE:
        follow_route(ctx)
    elif phase == FlightPhase.PATTERN:
        fly_pattern(ctx)
    elif phase == FlightPhase.FINAL or phase == FlightPhase.FLARE:
        fly_final(ctx)
    else:
        climb_out(ctx)
        if state.mode == Mode.HOLD and not math.isfinite(state.target_heading):
            guidance.turn_rate = math.nan
    # A pilot who has the pitch chooses the height, and perhaps means to land.
    is_powered, is_on_final = ctx.aircraft.is_powered, phase == FlightPhase.FINAL or phase == FlightPhase.FLARE
    avoids_terrain, may_turn = not math.isnan(guidance.climb if is_powered else guidance.eas), False
    if phase == FlightPhase.HOLD or phase == FlightPhase.ROUTE:
        may_turn = ctx.nav.wheel_height > 0.0
    elif is_powered and (phase == FlightPhase.PATTERN or phase == FlightPhase.GO_AROUND):
        may_turn = ctx.nav.wheel_height > safe_height(ctx)
    elif is_powered and is_on_final:
        finals_to_go = distance_to_go(ctx) / state.final_length
        avoids_terrain, may_turn = finals_to_go > 0.3, finals_to_go > 1.0
    else:
        avoids_terrain = False
    if avoids_terrain:
        avoid_terrain(ctx, may_turn)
    if is_on_final:
        flare_or_go_around(ctx)


def _steer_kinematic(ctx: UpdateContext) -> None:
    """With no forces to balance, a kinematic aircraft need only aim its nose. The integrators mark the axes in use."""
    nav, guidance, controls, rate = ctx.nav, ctx.guidance, ctx.controls, ctx.aircraft.kinematic_rate
    if not math.isnan(guidance.climb):
        controls.pitch = saturate((guidance.climb / nav.tas - nav.pitch) / rate, 1.0)
    elif not math.isnan(ctx.state.pitch_integral):
        controls.pitch = 0.0
    if not math.isnan(guidance.turn_rate):
        controls.roll = saturate(-ctx.gains.bank * nav.bank / rate, 1.0)
        controls.yaw = saturate(saturate(guidance.turn_rate, KINEMATIC_TURN_RATE) / rate, 1.0)
    elif not math.isnan(ctx.state.roll_integral):
        controls.roll = controls.yaw = 0.0
    ctx.state.pitch_integral, ctx.state.roll_integral = guidance.climb, guidance.turn_rate


def _hand_back(ctx: UpdateContext, of_pitch: bool, of_turn: bool) -> None:
    """Bumpless transfer to the pilot: what the stick was holding moves to the trim, so the surfaces stay still."""
    state, controls, sensors = ctx.state, ctx.controls, ctx.sensors
    if of_pitch and not math.isnan(state.pitch_integral):
        controls.trim = trimmed_command(sensors.stick_pitch, controls.trim)
        controls.pitch, sensors.stick_pitch, state.pitch_integral = 0.0, 0.0, math.nan
    if of_turn and not math.isnan(state.roll_integral):
        sensors.stick_roll = stick_for_command(
            trimmed_command(sensors.stick_roll, controls.roll_trim), state.roll_integral
        )
        sensors.stick_yaw = stick_for_command(trimmed_command(sensors.stick_yaw, controls.yaw_trim), state.yaw_integral)
        controls.roll_trim, controls.yaw_trim = state.roll_integral, state.yaw_integral
        controls.roll, controls.yaw, state.roll_integral = 0.0, 0.0, math.nan
        release_steering_brakes(ctx)


def _run_loops(ctx: UpdateContext) -> None:
    """Runs the loops of the axes that guidance commands, and gives the others back to the pilot."""
    state, guidance, nav, phase = ctx.state, ctx.guidance, ctx.nav, ctx.state.phase
    if ctx.sensors.launch_remaining > 0.0:
        # A glider has no take-off phase, since it cannot climb.
        is_glider_to_fly = not ctx.aircraft.is_powered and phase != FlightPhase.ROLLOUT
        if phase == FlightPhase.TAKEOFF or (is_glider_to_fly and math.isfinite(guidance.eas)):
            start_launch(ctx)
        return
    is_rolling_out = phase == FlightPhase.ROLLOUT or phase == FlightPhase.STOPPED
    is_standing_by = nav.on_ground and (phase == FlightPhase.HOLD or phase == FlightPhase.ROUTE)
    is_on_runway = is_rolling_out or (nav.on_ground and not is_standing_by)
    has_speed = not (math.isnan(guidance.eas) or is_standing_by)
    has_pitch = (not math.isnan(guidance.climb) and not is_standing_by) or (has_speed and not ctx.aircraft.is_powered)
    has_turn = not (math.isnan(guidance.turn_rate) or is_standing_by)
    _hand_back(ctx, not has_pitch, not has_turn)
    if is_on_runway:
        if has_turn:
            steer_on_ground(ctx)
        if is_rolling_out:
            roll_out(ctx)
        else:
            run_for_takeoff(ctx)
        return
    if has_turn:
        release_steering_brakes(ctx)
        control_turn(ctx)
    if state.is_cleaning_up and has_pitch:
        clean_up(ctx)
    if has_speed:
        control_energy(ctx)
    else:
        state.power_integral = math.nan
    if has_pitch:
        control_climb(ctx)
