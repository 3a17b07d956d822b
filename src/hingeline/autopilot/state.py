"""What the autopilot reads, remembers and commands for one aircraft, and the arithmetic that its laws share.

A plain class names the fields of a NumPy record, in SI and radians. TAS and EAS are true and equivalent airspeed.
"""

import math
from enum import IntEnum
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from hingeline.common.arrays import Floats, Records
from hingeline.physics.maths import clip

SPEEDS = ("airspeed", "indicated_airspeed", "mach")
"""The three forms of a held speed."""
TRUE, INDICATED, MACH = range(3)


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


class Mode(IntEnum):
    """Which of `Autopilot.hold`, `follow` and `land` was last called. A mode passes through several phases."""

    HOLD = 0
    FOLLOW = 1
    LAND = 2


class PilotControls:
    """The members of `sim.controls` that it sets."""

    pitch: float
    roll: float
    yaw: float
    throttle: float
    flaps: float
    airbrake: float
    gear: float
    brake: float
    brake_left: float
    brake_right: float
    trim: float
    roll_trim: float
    yaw_trim: float


class SensorInputs:
    """The members of `sim.state` and `sim.external` that it reads. It also moves the rate-limited sticks."""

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
    launch_remaining: float
    mass_ratio: float
    thrust_scale: float
    centre_of_mass_shift_body: Floats


class NavState:
    """Position, air data and attitude, found at the start of each update."""

    north: float
    east: float
    altitude: float
    wheel_height: float
    """Of the main wheels, above the ground."""
    wheel_below: float
    """The main wheels' body z, from the present centre of mass."""
    on_ground: bool
    velocity_north: float
    velocity_east: float
    climb: float
    ground_speed: float
    track: float
    tas: float
    """Kept above half the stall speed, so that it can be divided by."""
    eas: float
    """Corrected to the standard mass: the speed at sea level that needs the same lift coefficient.

    Mass and inertia scale together, so a heavier aircraft responds as the standard one does in thinner air.
    """
    eas_over_tas: float
    heading: float
    pitch: float
    bank: float
    p: float
    q: float
    r: float
    alpha: float
    beta: float
    acceleration: float
    """Along the flight path."""
    climb_acceleration: float
    side_force: float
    """The lateral accelerometer's reading, in g."""


class DimensionalDerivatives:
    """From the linear model at one speed. A control power is the acceleration for a full stick, pedal or throttle."""

    pitch_power: float
    pitch_stiffness: float
    """-M_alpha."""
    roll_power: float
    dihedral_effect: float
    """L_beta."""
    yaw_power: float
    yaw_stiffness: float
    """N_beta."""
    pitch_damping: float
    """-M_q."""
    heave_damping: float
    """-Z_w: the flight path's rate of turn for a radian of alpha."""
    roll_damping: float
    """-L_p."""
    throttle_power: float
    trim_stick: float
    """The pitch stick that trims at this speed."""


class GainScales:
    """A factor on each loop's gain: under 1 where the stability margins need that."""

    pitch_rate_scale: float
    path_scale: float
    power_scale: float
    roll_rate_scale: float
    bank_scale: float
    track_scale: float
    yaw_rate_scale: float


class Gains(GainScales, DimensionalDerivatives):
    """Each loop's bandwidth at the present speed, in rad/s. `pitch_attitude` is a stiffness, in 1/s²."""

    pitch_rate: float
    pitch_attitude: float
    path: float
    roll_rate: float
    bank: float
    track: float
    yaw_rate: float
    max_roll_rate: float


class GuidanceCommand:
    """What guidance asks of the loops. NaN leaves an axis to the pilot."""

    turn_rate: float
    climb: float
    climb_acceleration: float
    """A feed-forward term, for the flare."""
    eas: float
    decrab: float
    """From 0, for no sideslip, to 1, for the nose along the runway."""


class AutopilotState:
    """All that lasts from one update to the next, but for the waypoints. Both are kept in the simulation."""

    target_altitude: float
    target_heading: float
    target_speeds: Floats
    """The held speed in each form of `SPEEDS`."""
    speed_form: int
    """The index of the form that is held. The other two follow from it."""
    published_speeds: Floats
    """`target_speeds` as the autopilot last wrote them. One that differs was written by the user."""
    mode: int
    phase: int
    is_mode_new: bool
    last_time: float
    """The aircraft's clock at the last update; NaN before the first. A clock that is behind it has been reset."""
    steps_to_update: int
    """The simulation steps that `Autopilot.fly` takes before the next update."""
    # Integrators, in control travel. Pitch, roll and power are NaN while that axis is the pilot's.
    pitch_integral: float
    roll_integral: float
    yaw_integral: float
    power_integral: float
    """Throttle above 0, and airbrake below."""
    flare_integral: float
    """In m/s²."""
    gamma_rate: float
    """The commanded rate of the flight-path angle, after its jerk limit."""
    filtered_eas: float
    filtered_wind_north: float
    filtered_wind_east: float
    filtered_side_force: float
    filtered_beta: float
    is_cleaning_up: bool
    """The gear and flaps are being raised."""
    # The line being tracked, by a point on it: the take-off's start, a leg's end, or the runway's aiming point.
    line_north: float
    line_east: float
    line_course: float
    waypoint_count: int
    next_waypoint: int
    runway_north: float
    runway_east: float
    runway_altitude: float
    """NaN stands for the ground's."""
    runway_heading: float
    runway_length: float
    runway_width: float
    field_altitude: float
    aim_distance: float
    """From the threshold to the aiming point, where the glide path meets the runway."""
    approach_slope: float
    final_length: float
    base_altitude: float
    """The lowest that clears the ground in the base turn."""
    is_extending_downwind: bool
    pattern_side: float
    """1 is to the right of the runway, and -1 to the left."""
    go_arounds: int
    touchdown_distance: float
    touchdown_off_centre: float
    touchdown_sink_rate: float
    last_sink_rate: float
    next_scan_time: float
    terrain_floor: float
    """The lowest safe altitude, as of the last scan of the terrain."""
    detour_heading: float
    """NaN while the guidance's own path is clear."""
    scanned_target_altitude: float
    lowest_ground: float
    """Overflown since the target altitude last changed. The ground's rise is measured from it."""


class AircraftData(NamedTuple):
    """One type of aircraft's performance and landing gear. Speeds are EAS, and slopes are height over distance."""

    mass: float
    span: float
    stall_speed: float
    cruise_speed: float
    is_powered: bool
    takeoff_flaps: float
    kinematic_rate: float = 0.0
    """How fast a full stick turns a kinematic aircraft; 0 for any other."""
    control_lag: float = 0.06
    """The time constant that stands for the servos' lag and delay, and the rate limits of the stick and the servos."""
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
    """At the approach speed, in the landing configuration, with the throttle closed."""
    braked_slope: float = 0.0
    """The same with `max_airbrake`."""
    max_airbrake: float = 1.0
    """In flight. With more, making up the spoiled lift would stall the wing."""
    airbrake_alpha: float = 0.0
    """The angle of attack that makes up the spoiled lift, for a unit of airbrake."""
    main_wheel_ahead: float = 0.0
    main_wheel_below: float = 0.0
    standing_pitch: float = 0.0
    tail_strike_pitch: float = 0.0
    wing_strike_bank: float = 0.0
    is_taildragger: bool = False
    three_point_speed: float = 1.0
    """The least at which it would fly in its standing attitude, flaps up."""
    max_brake: float = 0.0
    steering_curvature: float = 0.0
    """Of its path at walking pace, for full pedal."""
    brake_yaw_power: float = 0.0
    """The yaw acceleration from one side's full brake, if it steers that way because a wheel castors."""
    tyre_damping: float = 0.0
    """The tyres' yaw damping, -N_r, times the ground speed."""
    skid_divergence: float = 0.0
    """The yaw acceleration from a radian of skid at wheels ahead of the centre of mass: what starts a ground loop."""


class Environment:
    """The weather and gravity, and the fields of the terrain's `TerrainGrid`."""

    temperature_offset: float
    gravity: float
    gust_speed: float
    highest_ground: float
    rows: int
    columns: int
    north: float
    east: float
    spacing: float
    repeats: bool
    water: float


class UpdateContext(NamedTuple):
    """Everything that one aircraft's update reads and writes."""

    aircraft: AircraftData
    schedule: Floats
    """The gain schedule: a row for each EAS, holding it, the `DimensionalDerivatives` and the `GainScales`."""
    schedule_rows: int
    environment: Environment
    heights: Floats | None
    """None in the kernel for level ground."""
    routes: Floats
    """A row for each aircraft, holding the fields of one `Waypoint` after another."""
    aircraft_index: int
    sensors: SensorInputs
    controls: PilotControls
    state: AutopilotState
    nav: NavState
    gains: Gains
    guidance: GuidanceCommand
    dt: float

    @property
    def has_terrain(self) -> bool:
        return self.heights is not None and self.environment.rows > 0


def records(schema: type, count: int) -> Records:
    fields: list[Any] = [
        (name, float, 4 if name == "attitude" else 3) if kind == Floats else (name, kind)
        for name, kind in get_type_hints(schema).items()
    ]
    return np.zeros(count, np.dtype(fields, align=True))


def saturate(x: float, limit: float) -> float:
    return clip(x, -limit, limit)


def wrap_angle(angle: float) -> float:
    """To [-pi, pi)."""
    return (angle + math.pi) % math.tau - math.pi
