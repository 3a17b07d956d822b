"""Everything that a hook can read or write, for the aircraft that it is working on.

`Controls`, `State` and `External` are also the live arrays of a `Simulation`. Values are SI and radians.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, ClassVar, NamedTuple

from hingeline.dynamics.constants import Airframe, Composition, ScheduledDerivatives
from hingeline.physics.contact import TerrainGrid
from hingeline.physics.panels import EffectiveDeflection
from hingeline.physics.vectors import Mat3, Quat, Vec3
from hingeline.physics.wind import WindField

PerPart = Annotated[list[float], "parts"]
PerEngine = Annotated[list[float], "engines"]
PerContact = Annotated[list[float], "contacts"]
PerServoCell = Annotated[list[float], "servo_cells"]
PerChannel = Annotated[list[float], "channels"]
ZERO = Vec3(0.0, 0.0, 0.0)


class CrashCause(IntEnum):
    """The values of `state.crash_cause`."""

    NONE = 0
    HARD_LANDING = 1
    FUSELAGE_STRIKE = 2
    WING_STRIKE = 3
    OVERTURNED = 4
    DITCHED = 5
    TERRAIN_IMPACT = 6
    """A wheel hit first, but with too much tilt, airspeed or sink rate to count as a landing."""


class Controls:
    """The pilot's inputs. `ControlArrays`, in simulation/live_arrays.py, gives each one's range."""

    seldom_used: ClassVar[tuple[str, ...]] = ("brake_left", "brake_right", "engine_tilt")

    pitch: float = 0.0
    roll: float = 0.0
    yaw: float = 0.0
    throttle: float = 0.0
    flaps: float = 0.0
    airbrake: float = 0.0
    gear: float = 1.0
    brake: float = 0.0
    brake_left: float = 0.0
    brake_right: float = 0.0
    trim: float = 0.0
    roll_trim: float = 0.0
    yaw_trim: float = 0.0
    occupied: bool = True
    ignition: PerEngine = 1.0  # type: ignore[assignment]
    engine_throttle: PerEngine = math.nan  # type: ignore[assignment]
    engine_tilt: PerEngine = math.nan  # type: ignore[assignment]
    part_override: PerPart = math.nan  # type: ignore[assignment]


class State:
    """One aircraft's state. `StateArrays`, in simulation/live_arrays.py, documents the public members."""

    float64_fields: ClassVar[tuple[str, ...]] = ("position_ned", "time", "noise_counter", "fuel", "charge")
    """Kept in float64 at any precision: they are sums of many small steps."""

    seldom_used: ClassVar[tuple[str, ...]] = (
        "tyre_stretch_along", "tyre_stretch_across", "gust_phases", "turbulence_first", "turbulence_second",
        "noise_counter", "touchdown_sink", "crash_cause", "guard_trips", "trim_failed", "launch_remaining",
        "fuel", "fuel_flow", "charge", "voltage", "current", "thrust_tilt",
    )  # fmt: skip
    """A step in calm air leaves them alone, so they are not worth prefetching."""

    position_ned: Vec3 = ZERO
    velocity_ned: Vec3 = ZERO
    attitude: Quat = Quat(1.0, 0.0, 0.0, 0.0)
    rates_body: Vec3 = ZERO
    time: float = 0.0
    active: bool = True
    health: float = 1.0
    destroyed: bool = False
    crashed: bool = False
    crash_cause: int = 0
    guard_trips: int = 0
    trim_failed: bool = False
    part_values: PerPart
    servo_commands: PerServoCell
    """The past commands of servos that have a delay."""
    # The controls after their rate limits.
    stick_pitch: float = 0.0
    stick_roll: float = 0.0
    stick_yaw: float = 0.0
    throttle: float = 0.0
    gear_extension: float = 1.0
    airbrake_extension: float = 0.0
    spool: PerEngine
    rpm: PerEngine
    thrust: PerEngine
    slipstream: PerEngine
    """The velocity that each propeller adds to its far wake, in m/s."""
    thrust_tilt: PerEngine
    fuel: float = 1.0
    fuel_flow: float = 0.0
    charge: float = 1.0
    voltage: float = 0.0
    current: float = 0.0
    mass_ratio: float = 1.0
    # Results of the last step. The force excludes gravity.
    force_body: Vec3 = ZERO
    moment_body: Vec3 = ZERO
    wind_ned: Vec3 = ZERO
    ground_altitude: float = 0.0
    alpha_rate: float = 0.0
    """In rad/s, from the aircraft's acceleration. A trim sets it to 0."""
    stalled: bool = False
    on_ground: bool = False
    rolling_speed: float = 0.0
    touchdown_sink: float = 0.0
    launch_remaining: float = 0.0
    bounce_time_left: float = 0.0
    """While it lasts, a new contact belongs to the same touchdown."""
    # The states of the tyre springs, the gusts and the two stages of the Dryden filters.
    tyre_stretch_along: PerContact
    tyre_stretch_across: PerContact
    gust_phases: Vec3 = ZERO
    turbulence_first: Vec3 = ZERO
    turbulence_second: Vec3 = ZERO
    noise_counter: float = 0.0


class External:
    """What a game or an experiment does to each aircraft. It stays until it is changed."""

    force_body: Vec3 = ZERO
    force_ned: Vec3 = ZERO
    moment_body: Vec3 = ZERO
    wind_ned: Vec3 = ZERO
    ground_point_ned: Vec3 = ZERO
    ground_normal_ned: Vec3 = Vec3(0.0, 0.0, -1.0)
    mass_scale: float = 1.0
    """Multiplies the airframe's mass and inertia."""
    thrust_scale: float = 1.0
    lift_scale: float = 1.0
    drag_scale: float = 1.0
    control_scale: float = 1.0
    inertia_scale: float = 1.0
    centre_of_mass_shift_body: Vec3 = ZERO
    """The actual centre of mass, from the described one. Points and moments are still given about the described one."""


class AirData:
    """Worked out at the start of each step."""

    ned_from_body: Mat3
    velocity_body: Vec3
    """(u, v, w): the velocity through the air, at the unshifted centre of mass."""
    speed: float
    """True airspeed."""
    density: float
    pressure: float
    temperature: float
    dynamic_pressure: float
    mach: float
    derivatives: ScheduledDerivatives
    """At this Mach number. Only a compressible aircraft has them: read `dynamics.mach.derivatives_now`."""
    alpha: float
    vane_alpha: float
    """Alpha for the slats and control laws. On the ground it is 0 below half the stall speed."""
    height: float
    """Of the centre of mass, above the ground."""
    load_factor: float
    """n_z, in g. It is set once the forces are summed, so read it in `on_aero_step`."""
    rate_damping: Vec3
    """(-L_p, -M_q, -N_r), in 1/s. The integrator treats it implicitly."""


class Command:
    """The controls after rate limits and trim. The control law may change them before the mixing."""

    pitch: float
    roll: float
    yaw: float
    gear: float
    throttle: PerEngine
    running: PerEngine
    channels: PerChannel


class PanelState:
    # Its `PanelFlow`. After a stall, `moment` is the `SectionLoad`'s.
    v_chordwise: float
    v_normal: float
    v_sin_alpha: float
    speed: float
    moment: float
    cd0: float
    stall_shift: float
    vortex_share: float
    """Its `MachEffect`'s."""
    # The lattice's input and output, in m/s.
    lattice_input: float
    downwash: float
    # Its `SectionLoad`.
    chordwise_load: float
    normal_load: float


class AeroState:
    """What each pass over the panels leaves for the next, and the variables of the tables."""

    deflections: Annotated[list[EffectiveDeflection], "deflections"]
    panels: Annotated[list[PanelState], "panels"]
    variables: Annotated[list[float], "variables"]


class WorldConstants(NamedTuple):
    """A `World`, as the kernel reads it."""

    gravity: float
    temperature_offset: float
    wind: WindField
    grid: TerrainGrid


class Craft(NamedTuple):
    """The argument of every hook: one aircraft's constants, controls, state and air data."""

    airframe: Airframe
    has: Composition
    world: WorldConstants
    heights: Sequence[float]
    controls: Controls
    state: State
    external: External
    air: AirData
    command: Command
    aero: AeroState
