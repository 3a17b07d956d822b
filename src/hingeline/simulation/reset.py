"""A reset: checks its arguments, works out the new state, and seeds the noise."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypedDict
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.devices import array_module
from hingeline.common.errors import HingelineError, suggestion
from hingeline.dynamics.compiled import CompiledModel
from hingeline.physics.air_data import mach_from_calibrated
from hingeline.physics.atmosphere import atmosphere
from hingeline.physics.maths import SPLITMIX64
from hingeline.simulation import initial_state
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.live_arrays import NAN_MEANS_UNSET, POSITIVE_SCALES, check_positive_scale, per_aircraft
from hingeline.simulation.trim import FlightStarter, Trim, TrimCondition, concatenate_trims, find_solution, solve
from hingeline.simulation.world import World

_CHUNK = 16_384
_LARGEST_KEPT_WORKSPACE = 8
_SLOWEST_CLIMB = 1.2  # in stall speeds
_CLIMB_SPEEDS, _STEEPEST_CLIMB = np.geomspace(1.0, 4.0, 24), np.radians(30.0)
_SPEEDS = ("airspeed", "indicated_airspeed", "mach")
_PLACES = ("north", "east", "altitude", "heading", *_SPEEDS, "climb", "turn_rate", "pitch", "bank")
_CONTROLS = (
    "throttle",
    "flaps",
    "gear",
    "airbrake",
    "brake",
    "brake_left",
    "brake_right",
    "occupied",
    "ignition",
    "engine_throttle",
    "engine_tilt",
    "part_override",
)
_SHARES = ("flaps", "gear", "airbrake", "brake", "brake_left", "brake_right", "launch_remaining")
_CLASHES = {
    "position_ned": ("north", "east", "altitude"),
    "attitude": ("heading", "pitch", "bank"),
    "velocity_ned": (*_SPEEDS, "climb"),
    "airspeed": ("indicated_airspeed", "mach"),
    "indicated_airspeed": ("mach",),
    "throttle": ("climb",),
    "parked": ("altitude", *_SPEEDS, "climb", "turn_rate", "attitude", "velocity_ned", "rates_body", "pitch", "bank"),
    "trim=False": ("climb", "turn_rate"),
}

_COUNTER_BITS = 52  # so that a float64 counts on from it exactly
Keys = NDArray[np.uint64]


class ResetValues(TypedDict, total=False):
    """The keywords of `Simulation.reset`, for editors and type checkers. None is the same as leaving one out."""

    north: ArrayLike | None
    east: ArrayLike | None
    altitude: ArrayLike | None
    heading: ArrayLike | None
    airspeed: ArrayLike | None
    indicated_airspeed: ArrayLike | None
    mach: ArrayLike | None
    climb: ArrayLike | None
    turn_rate: ArrayLike | None
    pitch: ArrayLike | None
    bank: ArrayLike | None
    throttle: ArrayLike | None
    flaps: ArrayLike | None
    gear: ArrayLike | None
    airbrake: ArrayLike | None
    brake: ArrayLike | None
    brake_left: ArrayLike | None
    brake_right: ArrayLike | None
    occupied: ArrayLike | None
    ignition: ArrayLike | None
    engine_throttle: ArrayLike | None
    engine_tilt: ArrayLike | None
    part_override: ArrayLike | None
    position_ned: ArrayLike | None
    velocity_ned: ArrayLike | None
    attitude: ArrayLike | None
    rates_body: ArrayLike | None
    time: ArrayLike | None
    active: ArrayLike | None
    health: ArrayLike | None
    destroyed: ArrayLike | None
    crashed: ArrayLike | None
    crash_cause: ArrayLike | None
    guard_trips: ArrayLike | None
    trim_failed: ArrayLike | None
    part_values: ArrayLike | None
    stick_pitch: ArrayLike | None
    stick_roll: ArrayLike | None
    stick_yaw: ArrayLike | None
    gear_extension: ArrayLike | None
    airbrake_extension: ArrayLike | None
    spool: ArrayLike | None
    rpm: ArrayLike | None
    thrust: ArrayLike | None
    thrust_tilt: ArrayLike | None
    fuel: ArrayLike | None
    fuel_flow: ArrayLike | None
    charge: ArrayLike | None
    voltage: ArrayLike | None
    current: ArrayLike | None
    mass_ratio: ArrayLike | None
    force_body: ArrayLike | None
    moment_body: ArrayLike | None
    wind_ned: ArrayLike | None
    ground_altitude: ArrayLike | None
    stalled: ArrayLike | None
    on_ground: ArrayLike | None
    touchdown_sink: ArrayLike | None
    launch_remaining: ArrayLike | None


class ResetRequest(NamedTuple):
    given: dict[str, NDArray[Any]]
    """Each has a value for each of the chosen aircraft."""
    parked: bool
    trimmed: bool


def check_reset(old: Batch, which: Ints, values: Mapping[str, Any], parked: bool, trim: bool | None) -> ResetRequest:
    """Refuses whatever is wrong before any aircraft is touched."""
    if not isinstance(parked, bool | np.bool_) or not isinstance(trim, bool | np.bool_ | None):
        raise HingelineError("parked and trim are each one True or False, for all the aircraft that are reset.")
    given, trim = _checked(old, which, values), trim if trim is None else bool(trim)
    _refuse_clashes(_asked(given | {"parked": parked, "trim": trim}))
    if "wind_ned" in given and "velocity_ned" not in given:  # in a whole state, it is the wind that was last met
        raise HingelineError("reset does not set the wind. Set sim.external.wind_ned or sim.world.wind_ned before it.")
    for name in POSITIVE_SCALES:
        check_positive_scale(name, old.external[name][which])
    trimmed = not parked and trim is not False and old.compiled.physics.trims
    airframe = old.compiled.airframe
    if parked and airframe.gear_retracts and np.any(given.get("gear", 1) < 1):
        raise HingelineError("A parked aircraft stands on its wheels. Leave gear out, or pass gear=1.")
    if np.any(given.get("launch_remaining", 0)) and not (airframe.launcher.speed and old.compiled.physics.trims):
        raise HingelineError("This aircraft has no launcher. Add [launch] to its file, or leave launch_remaining out.")
    if "attitude" in given and not np.linalg.norm(given["attitude"], axis=1).all():
        raise HingelineError(
            "An attitude is a quaternion (w, x, y, z), and cannot be all zeros. Level is (1, 0, 0, 0)."
        )
    speeds = [given[name] for name in _SPEEDS if name in given]
    if "velocity_ned" in given:
        speeds.append(np.linalg.norm(given["velocity_ned"], axis=1))
    if trimmed and any((speed <= 0).any() for speed in speeds):
        raise HingelineError(
            "Steady flight needs an airspeed above 0. To start at rest, pass parked=True or trim=False."
        )
    if any(np.any(given.get(name, 0) < 0) for name in _SPEEDS[1:]):
        raise HingelineError("indicated_airspeed and mach cannot be negative. To move backwards, give velocity_ned.")
    if trimmed and np.any(np.abs(given.get("climb", 0)) > given.get("airspeed", np.inf)):
        raise HingelineError("The climb cannot be faster than the airspeed. Both are in m/s.")
    return ResetRequest(given, bool(parked), trimmed)


class _Workspace:
    """Where the new state of `count` aircraft is worked out, so that a reset that fails changes nothing."""

    def __init__(self, compiled: CompiledModel, count: int) -> None:
        self.batch, self._evaluator = Batch(compiled, count), ForceEvaluator(compiled, World())
        self.blank = self.batch.data[:, :1].copy()

    @cached_property
    def starter(self) -> FlightStarter:
        return FlightStarter(self.batch)

    def evaluator(self, world: World) -> ForceEvaluator:
        own = self._evaluator.world
        if (own.gravity, own.temperature_offset) != (world.gravity, world.temperature_offset):
            self._evaluator = ForceEvaluator(self.batch.compiled, world)
        return self._evaluator


_idle_workspaces: WeakKeyDictionary[Batch, dict[int, _Workspace]] = WeakKeyDictionary()
"""Each batch keeps its small ones, by count: to make one takes longer than the rest of the reset."""


def apply_reset(batch: Batch, world: World, which: Ints, start: ResetRequest, noise_counters: Any) -> Trim | None:
    """A few thousand at a time, so that a million take little more memory than their own."""
    trims, idle = [], _idle_workspaces.setdefault(batch, {})
    for first in range(0, len(which), _CHUNK):
        some = slice(first, first + _CHUNK)
        chosen, given = which[some], {name: values[some] for name, values in start.given.items()}
        is_run = len(chosen) == 1 or (np.diff(chosen) == 1).all()
        columns = slice(chosen[0], chosen[-1] + 1) if is_run else chosen  # a slice is quicker
        work = idle.pop(len(chosen), None) or _Workspace(batch.compiled, len(chosen))
        fresh = work.batch
        fresh.write(slice(None), batch.read(columns, batch.external_rows), batch.external_rows)
        trims.append(_place(work, world, start._replace(given=given), noise_counters[some]))
        batch.write(columns, fresh.data[batch.own_rows, : len(chosen)], batch.own_rows)
        if len(chosen) <= _LARGEST_KEPT_WORKSPACE:
            fresh.data[:, : fresh.count], idle[fresh.count] = work.blank, work
    return concatenate_trims([trim for trim in trims if trim]) if start.trimmed else None


def _place(work: _Workspace, world: World, start: ResetRequest, noise_counters: Any) -> Trim | None:
    batch = work.batch
    (given, parked, trimmed), state, airframe, zero = start, batch.state, batch.compiled.airframe, np.zeros(batch.count)
    state.position_ned[:] = given.get(
        "position_ned", np.array([given.get("north", zero), given.get("east", zero), zero]).T
    )
    batch.controls.gear = float(parked or not airframe.gear_retracts)
    for name in given.keys() & {*_CONTROLS, *batch.compiled.physics.axes}:
        setattr(batch.controls, name, given[name])

    if airframe.gear_retracts:
        state.gear_extension = batch.controls.gear
    placed_here = {"attitude", "throttle", "position_ned"}
    stated = {name: given[name] for name in given.keys() & vars(state).keys() - placed_here}
    _assign(batch, {name: stated[name] for name in stated.keys() - {"velocity_ned", "rates_body", "active"}})
    state.noise_counter = stated.get("noise_counter", noise_counters)

    trim = None
    if parked:
        _place_parked(work, world, given)
    else:
        if "altitude" in given:
            state.position_ned[:, 2] = -given["altitude"]
        elif "position_ned" not in given:
            state.position_ned[:, 2] = -initial_state.ground_altitude(batch, world) - initial_state.DEFAULT_HEIGHT
        if trimmed:
            trim = _place_trimmed(work, world, given)
        else:
            initial_state.place_untrimmed(batch, given, _true_airspeed(batch, world, given))
        batch.find_forces(world)
        state.velocity_ned[:] += state.wind_ned

    _assign(batch, stated)
    batch.settle(world)
    _assign(batch, stated)  # settling moves what lags, even where it was stated
    return trim


def _place_parked(work: _Workspace, world: World, given: Mapping[str, NDArray[Any]]) -> None:
    """On the ground; or, if it has a launcher, held in that and trimmed for the climb after its release."""
    batch, launcher = work.batch, work.batch.compiled.airframe.launcher
    zero, has_launcher = np.zeros(batch.count), bool(launcher.speed) and batch.compiled.physics.trims
    remaining, heading = given.get("launch_remaining", zero + has_launcher), given.get("heading", zero)
    if not remaining.all():
        initial_state.place_parked(batch, world, heading)
    if not remaining.any():
        return
    initial_state.place_in_launcher(batch, world, heading, remaining > 0)
    batch.state.launch_remaining = remaining
    _trim_for_launch(batch, work.evaluator(world))


def _trim_for_launch(batch: Batch, evaluator: ForceEvaluator) -> None:
    """For full power, at the lowest speed at which that is a moderate climb.

    A powerful aircraft must first gain that speed: trimmed for it, it would sink, and trimmed for its launch, it would
    loop at once. So its pitch trim is that of level flight halfway between the two.
    """
    airframe, controls, zero = batch.compiled.airframe, batch.controls, np.zeros(batch.count)
    slowest = max(airframe.launcher.speed, _SLOWEST_CLIMB * airframe.stall_speed)
    conditions, places = _condition(batch, evaluator, {"throttle": zero + airframe.is_powered}, zero, zero).distinct()
    count = len(conditions.altitude)
    tried = conditions.at(np.arange(count).repeat(len(_CLIMB_SPEEDS)))
    found, _ = solve(evaluator, tried._replace(airspeed=np.tile(slowest * _CLIMB_SPEEDS, count)))
    is_moderate = ~found.failed & (found.climb < found.airspeed * np.sin(_STEEPEST_CLIMB))
    first = is_moderate.reshape(count, -1).argmax(axis=1)
    chosen, halfway = np.arange(count) * len(_CLIMB_SPEEDS) + first, slowest * (1 + _CLIMB_SPEEDS[first]) / 2
    level, _ = solve(evaluator, conditions._replace(airspeed=halfway, throttle=np.full(count, np.nan)))
    controls.trim = np.where(first > 0, level.pitch, found.pitch[chosen])[places]
    controls.roll_trim, controls.yaw_trim = found.roll[chosen][places], found.yaw[chosen][places]


def _true_airspeed(batch: Batch, world: World, given: Mapping[str, NDArray[Any]]) -> Floats:
    if "airspeed" in given:
        return given["airspeed"]
    altitude: Any = -batch.state.position_ned[:, 2]
    if given.keys().isdisjoint(_SPEEDS):
        return initial_state.cruise_airspeed(batch.compiled.airframe, altitude, world)
    air = atmosphere(altitude, world.temperature_offset)
    if "mach" in given:
        return np.asarray(given["mach"] * air.sound_speed)
    indicated: Any = given["indicated_airspeed"].astype(float)
    return np.asarray(mach_from_calibrated(indicated, air.pressure) * air.sound_speed)


def _place_trimmed(work: _Workspace, world: World, given: Mapping[str, NDArray[Any]]) -> Trim:
    """Steady flight through still air, along any velocity that is given, and then turned to any attitude."""
    batch, evaluator = work.batch, work.evaluator(world)
    zero, has_velocity = np.zeros(batch.count), "velocity_ned" in given
    airspeed, climb = _true_airspeed(batch, world, given), given.get("climb", zero)
    if has_velocity:
        through_air = given["velocity_ned"] - initial_state.wind_ned(batch, world)
        airspeed, climb = np.maximum(np.linalg.norm(through_air, axis=1), 1e-3), -through_air[:, 2]
    conditions, places = _condition(batch, evaluator, given, airspeed, climb).distinct()
    solution = find_solution(evaluator, conditions, given.keys().isdisjoint(_SPEEDS) and not has_velocity).at(places)
    trim = work.starter.start(solution, given.get("heading", zero))
    batch.state.trim_failed[:] = trim.failed
    if has_velocity:
        initial_state.point_along(batch, through_air)
    if has_velocity or given.keys() & {"attitude", "pitch", "bank"}:
        initial_state.replace_attitude(batch, given)
    return trim


def _assign(batch: Batch, values: Mapping[str, NDArray[Any]]) -> None:
    for name, value in values.items():
        setattr(batch.state, name, value)


def reset_arguments(batch: Batch) -> list[str]:
    names = *_PLACES, *_CONTROLS, *batch.compiled.physics.axes, "parked", "trim", "mask", "seed", *vars(batch.state)
    return list(dict.fromkeys(names))


def _checked(old: Batch, which: Ints, values: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    given = {}
    for name, value in values.items():
        if name not in (*_PLACES, *_CONTROLS, *old.compiled.physics.axes, *vars(old.state)):
            is_external = name in vars(old.external)
            remedy = f"Set sim.external.{name} before it." if is_external else suggestion(name, reset_arguments(old))
            raise HingelineError(f"reset takes no '{name}'. {remedy}")
        if value is None:
            continue
        arrays = vars(old.controls) | vars(old.state)
        each = arrays[name].shape[1:] if name in arrays else ()
        given[name] = per_aircraft(name, value, each, which, old.count, allow_nan=name in NAN_MEANS_UNSET)
        most = {"throttle": old.compiled.airframe.max_throttle, **dict.fromkeys(_SHARES, 1.0)}.get(name)
        if most and not ((given[name] >= 0) & (given[name] <= most)).all():
            raise HingelineError(f"{name} is a share of its travel, from 0 to {most:g}.")
        if name in ("fuel", "charge") and not ((given[name] >= 0) & (given[name] <= 1)).all():
            raise HingelineError(f"{name} is the share that is left, from 0 to 1.")
    return given


def _asked(values: Mapping[str, Any]) -> set[str]:
    """In the words of `_CLASHES`."""
    names = {name for name, value in values.items() if value is not None} - {"parked", "trim"}
    return {*names, f"trim={values.get('trim')}", *(["parked"] if np.any(values.get("parked")) else [])}


def merge_reset_arguments(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments of a reset, with the changes in place of whichever they repeat or clash with."""
    asked = _asked(changes)
    clashing = {other for name in asked for other in _CLASHES.get(name, ())}
    clashing |= {name for name, others in _CLASHES.items() if asked.intersection(others)}
    return {name: value for name, value in values.items() if not _asked({name: value}) & clashing} | dict(changes)


def _refuse_clashes(asked: set[str]) -> None:
    for name, others in _CLASHES.items():
        if name in asked and (clashing := sorted(asked.intersection(others))):
            raise HingelineError(f"reset cannot take both {name} and {clashing[0]}. Leave one of them out.")


def _condition(
    batch: Batch, evaluator: ForceEvaluator, given: Mapping[str, NDArray[Any]], airspeed: Floats, climb: Floats
) -> TrimCondition:
    zero, controls = np.zeros(batch.count), batch.controls
    stopped = (controls.ignition <= 0.5) | batch.state.destroyed[:, None]
    airframe = batch.compiled.airframe
    for engine in airframe.engines:
        is_dry = (batch.state.fuel <= 0) & (airframe.stores.fuel_mass > 0)
        stopped[:, engine.number] |= (batch.state.charge <= 0) if engine.is_electric else is_dry
    powered = airframe.is_powered & ~(stopped.all(axis=1) & stopped.any(axis=1)) | ("climb" in given)
    throttle = given.get("throttle", np.where(powered & controls.occupied, np.nan, 0.0))
    altitude, turn_rate = -batch.state.position_ned[:, 2], given.get("turn_rate", zero)
    columns = altitude, airspeed, climb, turn_rate, throttle, controls.flaps, controls.gear, controls.airbrake
    return TrimCondition._make([*(np.asarray(column, float) for column in columns), evaluator.setup_of(batch)])


def splitmix64(keys: Keys, number: Any) -> Keys:
    """Entry `number` of the SplitMix64 sequence that each key seeds (Steele, Lea and Flood, 2014)."""
    (golden, _), *rounds = SPLITMIX64
    bits: Keys = keys + (array_module(keys).array(number, np.uint64, ndmin=1) + 1) * np.uint64(golden)
    bits ^= bits >> 30
    for factor, shift in rounds:
        bits *= np.uint64(factor)
        bits ^= bits >> shift
    return bits


def noise_counters(seed: Any, which: Ints, count: int) -> Ints:
    """From one seed, each aircraft's depends on its index. From an array, it depends on its own seed alone."""
    is_single = isinstance(seed, int | np.integer)
    if not (is_single or np.asarray(seed).dtype.kind in "iu") or np.min(seed) < 0:
        raise HingelineError(f"seed must be a whole number from 0 up, or one for each aircraft, not {seed!r}.")
    if is_single:
        return np.asarray(np.random.default_rng(seed).integers(2**_COUNTER_BITS, size=which.max() + 1)[which])
    keys = splitmix64(per_aircraft("seed", seed, (), which, count).astype(np.uint64), 0)
    return (keys >> (64 - _COUNTER_BITS)).astype(np.int64)
