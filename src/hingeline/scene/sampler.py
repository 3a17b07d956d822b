"""Takes an `AircraftSample` from a simulation. The arithmetic is traced, so that an exported page has it too."""

import math
import threading
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hingeline.common.arrays import Floats, Records, Triple
from hingeline.common.records import Register, blank_record
from hingeline.compiler.kernel import bind
from hingeline.compiler.library import Native
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.maths import clip
from hingeline.physics.vectors import Vec3, assign, cross, dcm_from_quat, mat_vec, quat_at, vec3_at
from hingeline.scene.sample import CONTROL_RANGES, AircraftSample, ControlSample, InstrumentSample
from hingeline.scene.stall_warning import stall_table, warning_alpha_rad
from hingeline.simulation.batch import Batch
from hingeline.simulation.core import core_of
from hingeline.simulation.instruments import heading_rounding
from hingeline.simulation.readings import READING_SIZES, find_readings, world_members
from hingeline.simulation.simulation import Simulation

member, set_member = Native(getattr), Native(setattr)
"""For traced code, with a name that is known while tracing."""

_SAMPLED_STATE = (
    *("position_ned", "velocity_ned", "attitude", "rates_body", "wind_ned", "force_body", "centre_of_mass_shift_body"),
    *("ground_altitude", "mass_ratio", "rpm", "gear_extension", "touchdown_sink"),
    *("on_ground", "stalled", "crashed", "crash_cause", "fuel", "charge", "voltage", "current", "thrust_tilt"),
)
_STORES = ("fuel_kg", "charge", "voltage_v", "current_a")


class SampledAircraft:
    """The constants that a sample needs."""

    mass_kg: float
    fuel_kg: float
    has_battery: bool
    heading_rounding_rad: float
    warning_alphas_rad: Triple


class SampleArrays(NamedTuple):
    aircraft: Records
    max_rpms: Floats
    rest_tilts_rad: Floats
    state: Any
    controls: Any
    world: Any
    readings: Records
    sample: Records
    """All of an `AircraftSample` but its lists. The state has `spools` and `part_values_si` as they are."""
    rpm_shares: Floats
    tilts_rad: Floats


def sample_arrays(sim: Simulation, packed_world: Floats, register: Register = np.asarray) -> SampleArrays:
    core, members = core_of(sim), vars(sim.external) | vars(sim.state)
    airframe, aircraft = core.airframe, blank_record(SampledAircraft)
    stores = airframe.stores.fuel_mass, airframe.stores.cells > 0
    warning_alphas_rad = stall_table(core.compiled).warning_alphas_rad
    aircraft[0] = airframe.mass, *stores, heading_rounding(sim.state.attitude), warning_alphas_rad
    has_tilt_servo = any(engine.tilt.rate for engine in airframe.engines)
    rest_tilts_rad = np.array([engine.tilt.rest for engine in airframe.engines if has_tilt_servo], float)
    return SampleArrays(
        aircraft,
        np.array([engine.max_rpm for engine in airframe.engines], float),
        rest_tilts_rad,
        {name: members[name] for name in _SAMPLED_STATE},
        {name: sim.controls[name] for name in CONTROL_RANGES},
        world_members(packed_world),
        register(np.zeros(1, [(name, float, (size,) if size else ()) for name, size in READING_SIZES.items()])),
        register(blank_record(AircraftSample)),
        register(np.zeros(len(airframe.engines))),
        register(np.zeros_like(rest_tilts_rad)),
    )


def write_sample(_index: int, chosen: int, arrays: Any) -> None:
    """Of the aircraft at `chosen` in the batch."""
    aircraft, state, world = arrays.aircraft[0], arrays.state[chosen], arrays.world[0]
    readings, sample = arrays.readings[0], arrays.sample[0]
    find_readings(readings, state, aircraft.mass_kg, world.temperature_offset, aircraft.heading_rounding_rad)
    for name, (low, high) in CONTROL_RANGES.items():
        set_member(sample.controls, name, clip(member(arrays.controls[chosen], name), low, high))
    for number, max_rpm in enumerate(arrays.max_rpms):
        arrays.rpm_shares[number] = state.rpm[number] / max_rpm
    for number, rest_rad in enumerate(arrays.rest_tilts_rad):
        arrays.tilts_rad[number] = state.thrust_tilt[number] - rest_rad
    _write_motion(sample, state, vec3_at(readings.specific_force), world.gravity)
    _write_air_data(sample.instruments, readings)
    _write_condition(sample.instruments, state, aircraft, sample.controls.flaps)


def _write_motion(sample: Any, state: Any, specific_force_body: Vec3, gravity: float) -> None:
    attitude, rates_body = quat_at(state.attitude), vec3_at(state.rates_body)
    ned_from_body, shift_body = dcm_from_quat(attitude), vec3_at(state.centre_of_mass_shift_body)
    assign(sample.position_ned_m, vec3_at(state.position_ned) - mat_vec(ned_from_body, shift_body))
    assign(sample.velocity_ned_m_s, vec3_at(state.velocity_ned) - mat_vec(ned_from_body, cross(rates_body, shift_body)))
    acceleration_ned = mat_vec(ned_from_body, specific_force_body) + Vec3(0.0, 0.0, gravity)
    assign(sample.acceleration_ned_m_s2, Vec3(0.0, 0.0, 0.0) if state.crashed else acceleration_ned)
    assign(sample.attitude_wxyz, attitude)
    assign(sample.rates_body_rad_s, rates_body)
    assign(sample.wind_ned_m_s, vec3_at(state.wind_ned))


def _write_air_data(shown: Any, readings: Any) -> None:
    shown.indicated_airspeed_m_s = readings.indicated_airspeed
    shown.airspeed_m_s, shown.mach = readings.airspeed, readings.mach
    shown.altitude_m, shown.height_m, shown.climb_m_s = readings.altitude, readings.height, readings.climb
    shown.heading_rad, shown.pitch_rad, shown.bank_rad = readings.heading, readings.pitch, readings.bank
    shown.alpha_rad, shown.beta_rad = readings.alpha, readings.beta
    shown.load_factor, shown.side_load_factor = readings.load_factor, readings.specific_force[1] / STANDARD_GRAVITY


def _write_condition(shown: Any, state: Any, aircraft: SampledAircraft, flaps: float) -> None:
    shown.gear_extension, shown.touchdown_sink_m_s = state.gear_extension, state.touchdown_sink
    shown.stalled, shown.on_ground = state.stalled, state.on_ground
    shown.crashed, shown.crash_cause = state.crashed, state.crash_cause
    is_near_stall = shown.alpha_rad > warning_alpha_rad(aircraft.warning_alphas_rad, flaps)
    shown.stall_warning = (state.stalled or is_near_stall) and not (state.on_ground or state.crashed)
    shown.fuel_kg = aircraft.fuel_kg * state.fuel if aircraft.fuel_kg else math.nan
    battery = state.charge, state.voltage, state.current
    shown.charge, shown.voltage_v, shown.current_a = battery if aircraft.has_battery else (math.nan,) * 3


class SampleCall:
    """`write_sample`, bound to a simulation's arrays."""

    def __init__(self, sim: Simulation) -> None:
        self._packed_world = sim.world.packed()[0].copy()
        self.arrays = sample_arrays(sim, self._packed_world)
        self._call = bind(write_sample, 1, 0, self.arrays)

    def run(self, sim: Simulation, index: int = 0) -> None:
        self._packed_world[:] = sim.world.packed()[0]
        self._call.set(0, index)
        self._call.run()


_calls: WeakKeyDictionary[Batch, tuple[SampleCall, threading.Lock]] = WeakKeyDictionary()


def sample_aircraft(sim: Simulation, index: int = 0) -> AircraftSample:
    """Works on one aircraft, where `sim.instruments` would work out the whole batch. Any thread may call it."""
    batch, index = core_of(sim).batch, range(sim.count)[index]
    call, lock = _calls.get(batch) or _calls.setdefault(batch, (SampleCall(sim), threading.Lock()))
    with lock:
        call.run(sim, index)
        record, rpm_shares = call.arrays.sample.copy(), tuple(call.arrays.rpm_shares.tolist())
        tilts_rad = tuple(call.arrays.tilts_rad.tolist())
    motion = _by_name(record)
    del motion["controls"], motion["instruments"]
    shown = _by_name(record["instruments"])
    shown |= {name: None for name in _STORES if math.isnan(shown[name])}
    return AircraftSample(
        **{name: tuple(vector.tolist()) for name, vector in motion.items()},
        part_values_si=tuple(sim.state.part_values[index].tolist()),
        controls=ControlSample(**_by_name(record["controls"])),
        instruments=InstrumentSample(
            **shown, rpm_shares=rpm_shares, spools=tuple(sim.state.spool[index].tolist()), tilts_rad=tilts_rad
        ),
    )


def _by_name(record: Records) -> dict[str, Any]:
    return dict(zip(record.dtype.names or (), record.item(), strict=True))
