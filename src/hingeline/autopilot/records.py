"""What the autopilot reads, remembers and decides for one aircraft. Each class names the fields of a NumPy record."""

from enum import IntEnum
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from hingeline.common.arrays import Floats, Records


class FlightPhase(IntEnum):
    """The values of `Autopilot.phase`."""

    HOLD = 0
    TAKEOFF = 1
    ROUTE = 2
    PATTERN = 3
    FINAL = 4
    FLARE = 5
    ROLLOUT = 6
    STOPPED = 7
    GO_AROUND = 8


class Task(IntEnum):
    HOLD = 0
    FOLLOW = 1
    LAND = 2


class Levers:
    """Copied from `sim.controls`, and back."""

    pitch: float
    roll: float
    yaw: float
    throttle: float
    flaps: float
    airbrake: float
    gear: float
    brake: float
    trim: float
    roll_trim: float
    yaw_trim: float


class Sensed:
    """Copied from `sim.state` and `sim.external`. The sticks are copied back."""

    position_ned: Floats
    velocity_ned: Floats
    rates_body: Floats
    force_body: Floats
    wind_ned: Floats
    attitude: Floats
    time: float
    ground_altitude: float
    on_ground: bool
    stalled: bool
    active: bool
    crashed: bool
    stick_pitch: float
    stick_roll: float
    stick_yaw: float
    airbrake_extension: float
    mass_scale: float
    thrust_scale: float
    centre_of_mass_shift_body: Floats


class Now:
    """Worked out at the start of each update."""

    north: float
    east: float
    altitude: float
    wheel_height: float
    wheel_below: float
    """The main wheels from the centre of mass, in body axes."""
    on_ground: bool
    climb: float
    ground_speed: float
    speed: float
    """True airspeed, kept above half the stall speed so that it can be divided by."""
    equivalent: float
    """Equivalent airspeed at the standard mass: the speed at sea level that needs the same lift coefficient.

    Mass and inertia scale together, so a heavier aircraft responds as the standard one does in thinner air.
    """
    equivalent_over_true: float
    heading: float
    pitch: float
    bank: float
    alpha: float
    beta: float
    acceleration: float
    """Along the path."""
    side_force: float
    """In g."""


class Response:
    """The linear model at one speed: accelerations for a unit of each control, and how the bare aircraft resists."""

    pitch_power: float
    pitch_stiffness: float
    roll_power: float
    dihedral_effect: float
    yaw_power: float
    yaw_stiffness: float
    pitch_damping: float
    path_rate: float
    """How fast the path turns for a radian of attack."""
    roll_damping: float
    throttle_power: float
    pitch_trim: float


class GainScales:
    """Each loop's gain is multiplied by its own. It is under 1 where the stability margins need that."""

    pitch_rate_scale: float
    path_scale: float
    power_scale: float
    roll_rate_scale: float
    bank_scale: float
    track_scale: float
    yaw_rate_scale: float


class Gains(GainScales, Response):
    """Each is per second, and the attitude's per second squared."""

    pitch_rate: float
    pitch_attitude: float
    path: float
    roll_rate: float
    bank: float
    track: float
    yaw_rate: float
    fastest_roll: float


class Wish:
    """What guidance asks of the loops. NaN leaves an axis to the pilot."""

    turn_rate: float
    climb: float
    climb_change: float
    airspeed: float
    """Equivalent."""
    decrab: float
    """From 0, for no sideslip, to 1, for the nose along the runway."""


class Memory:
    altitude: float
    heading: float
    speeds: Floats
    """The held speed as a true airspeed, an indicated airspeed and a Mach number."""
    speed_kind: int
    """Which of the three is held."""
    speeds_shown: Floats
    """`speeds` as the autopilot last wrote them. One that differs was written by the user."""
    task: int
    phase: int
    is_new: bool
    """The task has yet to be started."""
    last_time: float
    # The loops' integrators, each NaN while its axis is the pilot's. Power below 0 is airbrake.
    pitch_sum: float
    roll_sum: float
    yaw_sum: float
    power: float
    path_turn: float
    flare_sum: float
    # Smoothed readings.
    equivalent: float
    wind_north: float
    wind_east: float
    side_force: float
    sideslip: float
    cleaning_up: bool
    # The line being flown: the take-off run, a leg, or the runway from its aiming point.
    line_north: float
    line_east: float
    line_course: float
    waypoints: int
    next_waypoint: int
    runway_north: float
    runway_east: float
    runway_altitude: float
    runway_heading: float
    runway_length: float
    runway_width: float
    field_altitude: float
    aim: float
    """From the threshold to where the path meets the runway."""
    slope: float
    final_length: float
    base_altitude: float
    """The lowest that clears the ground in the turn on to the final."""
    is_extending: bool
    """It is flying on downwind past the start of the final, to lose height."""
    side: float
    """Of the pattern: 1 is to the right of the runway."""
    go_arounds: int
    touchdown_distance: float
    touchdown_off_centre: float
    touchdown_sink_rate: float
    last_sink_rate: float
    # Terrain avoidance, as of the last scan.
    next_scan: float
    floor: float
    detour_heading: float
    """NaN while the way is open."""
    cleared_altitude: float
    lowest_ground: float
    """Since `cleared_altitude` became the target. The ground's rise is measured from it."""


class Figures(NamedTuple):
    """One type of aircraft. Speeds are equivalent, and slopes are height over distance."""

    mass: float
    span: float
    stall_speed: float
    cruise_speed: float
    is_powered: bool
    takeoff_flaps: float
    pointing_rate: float = 0.0
    """How fast a full stick turns a kinematic aircraft; 0 for any other."""
    control_lag: float = 0.06
    """The time constant that stands for the rate limits of the stick and the surfaces."""
    has_rudder: bool = True
    """Or any other yaw control that works in the air."""
    pitch_gyration_squared: float = 1.0
    """Pitch inertia over mass."""
    takeoff_power: float = 1.0
    """Less than full where the ailerons could not hold the propeller's torque at a low speed."""
    landing_flaps: float = 0.0
    approach_speed: float = 1.0
    climb_slope: float = 0.0
    climb_rate: float = 0.0
    """At full power and the climbing speed, at sea level."""
    climb_rate_lapse: float = 0.0
    """What that loses for each metre of altitude."""
    glide_slope: float = 0.0
    """At the approach speed, set up to land, with the throttle closed."""
    braked_slope: float = 0.0
    """The same with `most_airbrake`."""
    most_airbrake: float = 1.0
    """In flight. With more, making up the spoiled lift would stall the wing."""
    airbrake_alpha: float = 0.0
    """The angle of attack that makes up the spoiled lift, for a unit of airbrake."""
    main_wheel_ahead: float = 0.0
    main_wheel_below: float = 0.0
    standing_pitch: float = 0.0
    tail_strike_pitch: float = 0.0
    wing_strike_bank: float = 0.0
    sits_on_tail: bool = False
    three_point_speed: float = 1.0
    """The least at which it would fly in its standing attitude, flaps up."""
    firmest_brake: float = 0.0
    steering_curvature: float = 0.0
    """Of its path at walking pace, for full pedal."""
    tyre_damping: float = 0.0
    """How fast the tyres damp yaw, times the ground speed."""
    swerve: float = 0.0
    """The yaw acceleration from a radian of skid at the main wheels."""


class Outside:
    """The weather, and the terrain's `TerrainGrid`."""

    temperature_offset: float
    gust_speed: float
    rows: int
    columns: int
    north: float
    east: float
    spacing: float
    repeats: bool
    water: float
    highest: float


class Flight(NamedTuple):
    """All that is known of the aircraft that is being flown."""

    plane: Figures
    outside: Outside
    heights: Floats
    sensed: Sensed
    levers: Levers
    memory: Memory
    now: Now
    gains: Gains
    wish: Wish
    dt: float


def records(schema: type, count: int) -> Records:
    fields: list[Any] = [
        (name, float, 4 if name == "attitude" else 3) if kind == Floats else (name, kind)
        for name, kind in get_type_hints(schema).items()
    ]
    return np.zeros(count, np.dtype(fields, align=True))
