"""One aircraft's motion, controls and instruments at one instant: what is recorded, sent and drawn."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from hingeline.common.arrays import Triple
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, calibrated_airspeed, sideslip
from hingeline.physics.atmosphere import STANDARD_GRAVITY, atmosphere
from hingeline.physics.vectors import (
    Quat,
    Vec3,
    compass_heading,
    cross,
    dcm_from_quat,
    euler_from_dcm,
    length,
    mat_vec,
)
from hingeline.simulation.core import core_of

if TYPE_CHECKING:  # a replay needs no compiler
    from hingeline.simulation.simulation import Simulation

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
    """Each is None for an aircraft with no fuel, or no battery, and in a binary state report."""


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


def sample_aircraft(sim: "Simulation", index: int = 0) -> AircraftSample:
    """Applies the instruments' laws to one aircraft, since `sim.instruments` would work out the whole batch."""
    from hingeline.scene.stall_warning import stall_table
    from hingeline.simulation.instruments import heading_rounding

    state, airframe = sim.state, core_of(sim).airframe
    position, velocity, wind, force, rates = (
        Vec3(*array[index].tolist())
        for array in (state.position_ned, state.velocity_ned, state.wind_ned, state.force_body, state.rates_body)
    )
    attitude, mass_kg = Quat(*state.attitude[index].tolist()), airframe.mass * state.mass_ratio.item(index)
    ned_from_body, air = dcm_from_quat(attitude), atmosphere(-position.z, sim.world.temperature_offset)
    heading, pitch, bank = euler_from_dcm(ned_from_body)
    velocity_body = air_velocity_body(ned_from_body, velocity, wind)
    speed, load = length(velocity_body), force * (1 / (mass_kg * STANDARD_GRAVITY))
    indicated = float(calibrated_airspeed(speed / air.sound_speed, air.pressure))
    on_ground, crashed, stalled = (bool(flags[index]) for flags in (state.on_ground, state.crashed, state.stalled))
    acceleration = (mat_vec(ned_from_body, load) * STANDARD_GRAVITY + Vec3(0.0, 0.0, sim.world.gravity)) * (not crashed)
    controls = {
        name: min(max(getattr(sim.controls, name).item(index), low), high)
        for name, (low, high) in CONTROL_RANGES.items()
    }
    alpha = float(angle_of_attack(velocity_body, speed))
    near_stall = alpha > stall_table(core_of(sim).compiled).warning_alpha_rad(controls["flaps"])
    stores = airframe.stores
    instruments = InstrumentSample(
        indicated_airspeed_m_s=indicated,
        airspeed_m_s=float(speed),
        mach=float(speed / air.sound_speed),
        altitude_m=0.0 - position.z,
        height_m=0.0 - position.z - float(state.ground_altitude[index]),
        climb_m_s=0.0 - velocity.z,
        heading_rad=float(compass_heading(heading, heading_rounding(state.attitude))),
        pitch_rad=float(pitch),
        bank_rad=float(bank),
        alpha_rad=alpha,
        beta_rad=float(sideslip(velocity_body, speed)),
        load_factor=float(-load.z),
        side_load_factor=float(load.y),
        rpm_shares=tuple(float(state.rpm[index, engine.number] / engine.max_rpm) for engine in airframe.engines),
        spools=tuple(state.spool[index].tolist()),
        gear_extension=float(state.gear_extension[index]),
        touchdown_sink_m_s=float(state.touchdown_sink[index]),
        stall_warning=bool(stalled or near_stall) and not (on_ground or crashed),
        stalled=stalled,
        on_ground=on_ground,
        crashed=crashed,
        crash_cause=int(state.crash_cause[index]),
        fuel_kg=stores.fuel_mass * state.fuel.item(index) if stores.fuel_mass else None,
        charge=state.charge.item(index) if stores.cells else None,
        voltage_v=state.voltage.item(index) if stores.cells else None,
        current_a=state.current.item(index) if stores.cells else None,
    )
    shift_body = Vec3(*sim.external.centre_of_mass_shift_body[index].tolist())
    return AircraftSample(
        position_ned_m=_triple(position - mat_vec(ned_from_body, shift_body)),
        velocity_ned_m_s=_triple(velocity - mat_vec(ned_from_body, cross(rates, shift_body))),
        acceleration_ned_m_s2=_triple(acceleration),
        attitude_wxyz=(attitude.w, attitude.x, attitude.y, attitude.z),
        rates_body_rad_s=_triple(rates),
        wind_ned_m_s=_triple(wind),
        part_values_si=tuple(state.part_values[index].tolist()),
        controls=ControlSample(**controls),
        instruments=instruments,
    )


def _triple(vector: Vec3) -> Triple:
    return float(vector.x), float(vector.y), float(vector.z)
