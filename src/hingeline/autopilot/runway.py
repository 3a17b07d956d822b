"""On and just off the runway: steering, the take-off run and climb-out, and the roll-out after touchdown."""

import math

from hingeline.autopilot.guidance import CLIMB_SPEED, MAX_CLIMB_SLOPE, intercept_angle, track_offsets, turn_to_track
from hingeline.autopilot.landing import FLAP_RATE
from hingeline.autopilot.loops import bandwidth, hold_pitch_rate, loop_delay, set_elevator, stick_for_command
from hingeline.autopilot.state import FlightPhase, UpdateContext, saturate, wrap_angle
from hingeline.dynamics.actuators import trimmed_command
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import clip, rate_limit

_TAIL_UP_SPEED, _ROTATION_SPEED = 0.85, 1.1  # in stall speeds
_ROTATION_PITCH = math.radians(10.0)


def steer_on_ground(ctx: UpdateContext) -> None:
    """Wings level, and PID steering to the centreline. The tyres' authority fades as the wing takes the weight."""
    nav, gains, state, controls, aircraft = ctx.nav, ctx.gains, ctx.state, ctx.controls, ctx.aircraft
    p, r = nav.p, nav.r
    rolling = -gains.roll_rate * p - (gains.roll_rate + gains.roll_damping) * gains.bank * nav.bank
    controls.roll = stick_for_command(
        (rolling - gains.dihedral_effect * nav.beta) / gains.roll_power, controls.roll_trim
    )

    speed = max(nav.ground_speed, 0.1 * aircraft.stall_speed)
    raised = aircraft.standing_pitch - nav.pitch if aircraft.is_taildragger else nav.pitch - aircraft.standing_pitch
    steered_wheel_down = clip(2.0 - raised / math.radians(1.5), 0.1, 1.0)
    on_tyres = 1.0 - 0.6 * min(nav.eas / aircraft.stall_speed, 1.0) ** 2
    damping = aircraft.tyre_damping / speed * steered_wheel_down * on_tyres
    wheel_turn_rate = speed * aircraft.steering_curvature / (1.0 + (2.0 * speed / aircraft.stall_speed) ** 2)
    power = gains.yaw_power + damping * wheel_turn_rate + aircraft.brake_yaw_power * on_tyres
    rate_gain = bandwidth(ctx, 2.0 * power)
    heading_gain = min(0.5 / (1.0 / (rate_gain + damping) + loop_delay(ctx)), rate_gain)
    off_centre = track_offsets(ctx)[1]
    aim = state.line_course - saturate(off_centre / (aircraft.span + speed * clip(5.0 / heading_gain, 1.5, 8.0)), 0.2)
    error = wrap_angle(aim - nav.heading)
    # Cancel the fin's weathercocking into the wind, but keep the part that opposes a skid.
    skid = wrap_angle(nav.track - nav.heading) if nav.ground_speed > 0.3 * aircraft.stall_speed else 0.0
    weathercocking = gains.yaw_stiffness * saturate(nav.beta - skid, 0.5)
    yawing = (rate_gain + damping) * heading_gain * error - rate_gain * r - weathercocking
    if aircraft.is_taildragger:  # a skid of the main wheels, ahead of the centre of mass, grows into a ground loop
        tail_is_free = 1.0 if aircraft.brake_yaw_power else 1.0 - steered_wheel_down
        yawing += aircraft.skid_divergence * skid * tail_is_free * 0.5
    integral_step = ctx.dt * (rate_gain + damping) * heading_gain**2 / 6.0 * error / power
    if math.isnan(state.roll_integral):
        state.yaw_integral = 0.0
    state.roll_integral, state.yaw_integral = 0.0, saturate(state.yaw_integral + integral_step, 0.5)
    controls.yaw = stick_for_command(yawing / power + state.yaw_integral, controls.yaw_trim)
    if aircraft.brake_yaw_power:
        braking = saturate(yawing / power + state.yaw_integral, 1.0)
        controls.brake_left = min(controls.brake - braking, 1.0) if braking < 0.0 else 0.0
        controls.brake_right = min(controls.brake + braking, 1.0) if braking > 0.0 else 0.0


def release_steering_brakes(ctx: UpdateContext) -> None:
    if ctx.aircraft.brake_yaw_power:
        ctx.controls.brake_left = ctx.controls.brake_right = 0.0


def start_launch(ctx: UpdateContext) -> None:
    """Full throttle starts the stroke. The elevator is set for slow flight, and the loops engage at the release."""
    set_elevator(ctx, ctx.gains.trim_stick)
    ctx.controls.throttle, ctx.controls.brake = max(ctx.controls.throttle, 1.0), 0.0


def start_takeoff(ctx: UpdateContext) -> None:
    state, nav = ctx.state, ctx.nav
    state.phase, state.is_cleaning_up = FlightPhase.TAKEOFF, True
    state.line_north, state.line_east = nav.north, nav.east
    state.line_course = nav.heading if nav.on_ground else nav.track


def run_for_takeoff(ctx: UpdateContext) -> None:
    """Take-off power and flaps, and the rotation to a pitch that keeps the tail clear."""
    nav, aircraft, controls = ctx.nav, ctx.aircraft, ctx.controls
    controls.flaps, controls.gear, controls.brake, controls.airbrake = aircraft.takeoff_flaps, 1.0, 0.0, 0.0
    ctx.state.power_integral = controls.throttle = (
        controls.throttle if controls.throttle > 1.0 else aircraft.takeoff_power
    )
    if nav.eas < _ROTATION_SPEED * aircraft.stall_speed:
        # A tail wheel is held down, so that it steers until the rudder can hold the propeller's swing and a crosswind.
        back_stick = clip(4.0 * (_TAIL_UP_SPEED - nav.eas / aircraft.stall_speed), 0.0, 0.6)
        has_steered_tail = aircraft.is_taildragger and aircraft.steering_curvature > 0.0
        set_elevator(ctx, ctx.gains.trim_stick * 0.5 + (back_stick if has_steered_tail else 0.0))
    else:
        highest = clip(aircraft.tail_strike_pitch - math.radians(2.0), math.radians(3.0), _ROTATION_PITCH)
        hold_pitch_rate(ctx, min(clip(1.4 / aircraft.stall_speed, 0.045, 0.15), highest - nav.pitch))


def safe_height(ctx: UpdateContext) -> float:
    """Above this, the flaps may come up and a turn may start."""
    return 10.0 + ctx.aircraft.span


def climb_out(ctx: UpdateContext) -> None:
    """Straight ahead at the steepest climb, after lift-off or in a go-around."""
    guidance, aircraft = ctx.guidance, ctx.aircraft
    turn_to_track(ctx, ctx.state.line_course + intercept_angle(ctx, track_offsets(ctx)[1]))
    guidance.climb, guidance.eas = MAX_CLIMB_SLOPE * ctx.nav.tas, CLIMB_SPEED * aircraft.stall_speed
    if ctx.state.phase == FlightPhase.GO_AROUND:
        guidance.eas = min(guidance.eas, aircraft.approach_speed)
        ctx.state.is_cleaning_up = True


def clean_up(ctx: UpdateContext) -> None:
    """The gear comes up once it is safely climbing, and the flaps as the speed allows."""
    nav, aircraft, controls = ctx.nav, ctx.aircraft, ctx.controls
    controls.airbrake = 0.0
    if nav.wheel_height > 0.5 * safe_height(ctx):
        controls.gear = 0.0
    is_fast = ctx.state.filtered_eas > 1.25 * aircraft.stall_speed
    least = 0.0 if is_fast and nav.wheel_height > safe_height(ctx) else aircraft.takeoff_flaps
    if controls.flaps > least and (is_fast or ctx.state.filtered_eas > 0.95 * aircraft.approach_speed):
        controls.flaps = max(controls.flaps - FLAP_RATE * ctx.dt, least)
    ctx.state.is_cleaning_up = controls.flaps > 0.0 or controls.gear > 0.0


def touch_down(ctx: UpdateContext) -> None:
    """Records the touchdown, and starts the roll-out."""
    state = ctx.state
    along, right = track_offsets(ctx)
    state.phase = FlightPhase.ROLLOUT
    state.touchdown_distance, state.touchdown_off_centre = along + state.aim_distance, right
    state.touchdown_sink_rate = max(state.last_sink_rate, -ctx.nav.climb, 0.0)


def roll_out(ctx: UpdateContext) -> None:
    """Spoils the lift and lowers the nose. A taildragger's tail stays up until the wing can no longer lift it off."""
    state, nav, aircraft, controls = ctx.state, ctx.nav, ctx.aircraft, ctx.controls
    if math.isnan(state.pitch_integral):
        state.pitch_integral = trimmed_command(controls.pitch, controls.trim)
    state.power_integral = controls.throttle = 0.0
    controls.airbrake = 1.0
    derotation_rate = clip(1.2 / aircraft.approach_speed, 0.025, 0.15)
    is_settled = nav.pitch < aircraft.standing_pitch + math.radians(1.0)
    if aircraft.is_taildragger:
        spare_lift = (state.filtered_eas / aircraft.three_point_speed) ** 2 - 1.0
        is_settled = spare_lift > 0.3 or nav.pitch > aircraft.standing_pitch - math.radians(1.5)
        # On its belly there is no tail wheel to stop the nose from rising, so the stick waits until it cannot fly.
        has_tail_wheel = aircraft.steering_curvature > 0.0 or aircraft.brake_yaw_power > 0.0
        may_pull = has_tail_wheel or state.filtered_eas < 0.7 * aircraft.stall_speed
        if spare_lift < -0.35 and nav.on_ground and may_pull:
            set_elevator(ctx, min(state.pitch_integral + 0.5 * ctx.dt, 1.0))
        else:
            spare_alpha = spare_lift * STANDARD_GRAVITY / (nav.tas * ctx.gains.heave_damping)
            wanted_pitch = max(aircraft.standing_pitch - 1.2 * spare_alpha, math.radians(1.0))
            pressing = math.radians(2.0) if nav.on_ground else 0.0  # the tail wheel steers only with weight on it
            hold_pitch_rate(
                ctx, saturate(min(wanted_pitch, aircraft.standing_pitch + pressing) - nav.pitch, derotation_rate)
            )
            is_settled = is_settled and nav.pitch > 0.0
    elif is_settled:
        set_elevator(ctx, rate_limit(state.pitch_integral, 0.0, 0.3 * ctx.dt))
    else:
        hold_pitch_rate(ctx, -derotation_rate)
    if is_settled or aircraft.is_taildragger:  # sooner, and the weight would bring the nose down hard
        controls.flaps = max(controls.flaps - 2.0 * FLAP_RATE * ctx.dt, 0.0)
    controls.brake = clip(
        controls.brake + ctx.dt * (0.5 if is_settled and nav.on_ground else -2.0), 0.0, aircraft.max_brake
    )
    if nav.ground_speed < 0.1:
        state.phase, controls.brake = FlightPhase.STOPPED, 1.0
