"""What the cockpit's routines read, remember and command. A plain class names the fields of a NumPy record."""

from typing import Any, NamedTuple

from hingeline.autopilot.state import AutopilotState, PilotControls, SensorInputs
from hingeline.common.arrays import Floats, Triple
from hingeline.scene.sample import AircraftSample, ControlSample

STICKS = ("pitch", "roll", "yaw")
LEVERS = ("throttle", "flaps", "airbrake", "gear", "brake", "brake_left", "brake_right", "trim")
CONTROLS = tuple(sorted(STICKS + LEVERS))
CONTROL_BIT = {name: 1 << number for number, name in enumerate(CONTROLS)}
"""A set of controls is the sum of their bits."""
SWITCHES = ("altitude", "heading", "airspeed", "land")
ALTITUDE, HEADING, AIRSPEED, LAND = range(4)
HOLDS = (ALTITUDE, HEADING, AIRSPEED)
SWITCH_BIT = tuple(1 << switch for switch in (*HOLDS, LAND))


class CockpitData:
    """One aircraft's constants."""

    dt: float
    has_aerodynamics: bool
    is_glider: bool
    max_throttle: float
    stall_speed: float
    cruise_speed: float
    top_speed: float
    has_ailerons: bool
    coordinates_turns: bool
    bank_time_s: float
    has_climb: bool
    """A trimmed climb was found for the take-off."""
    climb_pitch_rad: float
    take_off_trims: Triple
    """Pitch, roll and yaw."""
    fixed_roll_rate: float
    fixed_pitch_rate: float
    """At full stick, with no aerodynamics."""
    roll_rate_per_speed: float
    mass_per_lift_slope: float
    pitch_power: float
    pitch_damping: float
    pitch_stiffness: float
    max_roll_rate: float
    max_load: float
    """Those of a control law that scales the stick to its limits, or else infinite."""


class PageInput:
    """A page's latest `ControlInput`."""

    flight_number: int
    controls: ControlSample


class SwitchRequest:
    """A page's latest `SetAutopilot`."""

    switch: int
    on: bool
    target_si: float
    """NaN is the present value."""
    number: int


class SwitchState:
    """The autopilot's panel."""

    unfitted: int
    """The bits of the switches that this aircraft does not have."""
    is_ready: bool
    """The autopilot has been compiled and tuned."""
    targets: Floats
    """For each of `HOLDS`. NaN is off."""
    is_landing: bool
    has_started: bool
    """The autopilot has been updated in this flight."""
    is_task_new: bool
    is_update_due: bool
    update_s: float
    """The time that the due update is for."""
    next_update_s: float
    handover_s: ControlSample
    """For each lever that was moved here, the time left for the page's to match."""
    before_update: ControlSample
    last_input: ControlSample
    engage_number: int
    held: int
    shown_phase: int
    """Both are as of `read_panel`."""


class LateralTrimState:
    roll_integral: float
    yaw_integral: float
    written_roll: float
    written_yaw: float
    """The trims as it last set them."""
    is_holding: bool
    heading_error_rad: float
    cross_track_m: float
    track_rad: float
    """NaN until one is captured."""


class ClimbTrimState:
    is_armed: bool
    is_on: bool
    pitch_cap_rad: float
    rate_error: float
    """NaN while the loop is not running."""


class PathHoldState:
    is_on: bool
    initial_path_rad: float
    roll_integral: float
    pitch_integral: float


class CockpitState:
    flight_number: int
    starts_in_air: bool
    has_input: bool
    silence_s: float
    last_input_trim: float
    """NaN before a page's first input."""
    autopilot_steered: bool
    steps: int
    """That `fly` is to take."""
    tick_steps: int
    """Of those, the ones that the present update is for."""
    is_gliding: bool
    glide_trim: float
    pilots_throttle: float
    """Before the glide closed it."""
    lateral: LateralTrimState
    climb: ClimbTrimState
    hold: PathHoldState


class CockpitContext(NamedTuple):
    """Everything that a routine reads and writes. As a kernel's argument, each of the records is an array of one."""

    aircraft: CockpitData
    sensors: SensorInputs
    controls: PilotControls
    world: Any
    now: AircraftSample
    memory: CockpitState
    switches: SwitchState
    autopilot: AutopilotState
    input: PageInput
    request: SwitchRequest
    input_axes: Floats
    """The input's `variant_axes`. NaN is one that was left out."""
    axes: tuple[Floats, ...]
    """The controls that they go to."""
