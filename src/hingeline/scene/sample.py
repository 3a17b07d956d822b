"""One aircraft's motion, controls and instruments at one instant: what is recorded, sent and drawn."""

from typing import Annotated

from msgspec import Meta, Struct

from hingeline.common.arrays import Triple

SignedUnit = Annotated[float, Meta(ge=-1, le=1)]
UnitInterval = Annotated[float, Meta(ge=0, le=1)]


class ControlSample(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pitch: SignedUnit = 0.0
    roll: SignedUnit = 0.0
    yaw: SignedUnit = 0.0
    throttle: Annotated[float, Meta(ge=0, le=2)] = 0.0
    flaps: UnitInterval = 0.0
    airbrake: UnitInterval = 0.0
    gear: UnitInterval = 1.0
    brake: UnitInterval = 0.0
    trim: SignedUnit = 0.0
    brake_left: UnitInterval = 0.0
    brake_right: UnitInterval = 0.0


class InstrumentSample(Struct, frozen=True, kw_only=True):
    indicated_airspeed_m_s: float
    airspeed_m_s: float
    mach: float
    altitude_m: float
    height_m: float
    climb_m_s: float
    heading_rad: float
    pitch_rad: float
    bank_rad: float
    alpha_rad: float
    beta_rad: float
    load_factor: float
    side_load_factor: float
    """To the right. The slip ball rolls the other way."""
    rpm_shares: tuple[float, ...]
    """Of each engine's `max_rpm`. A diving propeller may pass 1."""
    spools: tuple[float, ...]
    """The throttle that each engine has reached. Over 1 is reheat."""
    tilts_rad: tuple[float, ...] = ()
    """How far each thrust line has turned nose up from its `tilt_deg`. Empty for an aircraft with no tilt servo."""
    gear_extension: float
    touchdown_sink_m_s: float
    stall_warning: bool
    stalled: bool
    on_ground: bool
    crashed: bool
    crash_cause: int
    """A `CrashCause`."""
    fuel_kg: float | None = None
    charge: float | None = None
    voltage_v: float | None = None
    current_a: float | None = None
    """Each is None for an aircraft with no fuel, or no battery."""


class AircraftSample(Struct, frozen=True, kw_only=True):
    position_ned_m: Triple
    """Of the unshifted centre of mass, which the model is drawn about whatever `centre_of_mass_shift_body` is."""
    velocity_ned_m_s: Triple
    acceleration_ned_m_s2: Triple
    attitude_wxyz: tuple[float, float, float, float]
    rates_body_rad_s: Triple
    wind_ned_m_s: Triple
    part_values_si: tuple[float, ...]
    """In the order of `ModelInfo.parts`."""
    controls: ControlSample
    instruments: InstrumentSample


CONTROL_RANGES = {
    **dict.fromkeys(("pitch", "roll", "yaw", "trim"), (-1.0, 1.0)),
    **dict.fromkeys(("flaps", "airbrake", "gear", "brake", "brake_left", "brake_right"), (0.0, 1.0)),
    "throttle": (0.0, 2.0),
}
