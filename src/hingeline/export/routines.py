"""What an exported simulation does around its step: step, advance, reset and trim. Each is traced, for one aircraft.

`invoke` runs another routine. `program.py` names them all.
"""

import math
from typing import Any, NamedTuple

from hingeline.compiler.specialise import invoke
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft
from hingeline.physics.atmosphere import atmosphere
from hingeline.physics.maths import blend, clip, minimum
from hingeline.physics.vectors import Quat, Vec3, assign, dcm_from_quat, mat_vec, quat_from_euler, vec3_at
from hingeline.simulation.batch import SETTLING_LAG_S, SETTLING_PASSES
from hingeline.simulation.core import whole_steps
from hingeline.simulation.initial_state import DEFAULT_HEIGHT, cruise_airspeed_in, slope_baseline, standing_on_slope
from hingeline.simulation.trim_iteration import (
    ACCEPTED,
    MOST_ITERATIONS,
    TRIALS,
    TrimConstants,
    newton_step,
    start_flight,
    start_search,
)

_SEEDS, _NOISE_A_SEED = 2**24, 2.0**28


class Views(NamedTuple):
    """The members of each group of variables, as arrays of one aircraft."""

    controls: Any
    state: Any
    external: Any
    world: Any
    clock: Any
    start: Any


class StartData(NamedTuple):
    """What Python found out about an aircraft, for its resets."""

    airframe: Airframe
    trims: bool
    cruise_share: float
    """Of the usual cruise speed, the nearest at which it can be trimmed."""
    parked_attitude: Quat
    parked_height: float


class MixingOnly(Physics):
    """Moves the parts and turns the engines, and leaves the motion to the game."""

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        for engine in craft.airframe.engines:
            throttle, running = craft.command.throttle[engine.number], craft.command.running[engine.number]
            craft.state.spool[engine.number] = throttle
            craft.state.rpm[engine.number] = blend(engine.idle_rpm, engine.max_rpm, minimum(throttle, 1.0)) * running


def copy_numbers(_index: int, pairs: Any) -> None:
    for target, source in pairs:
        for n in range(len(source)):
            target[n] = source[n]


def copy_rows(_index: int, target: Any, source: Any, rows: Any) -> None:
    for row in rows:
        target[row] = source[row]


def step(longest_step: float, index: int, views: Views) -> None:
    """Takes `clock.steps`, each cut into parts if `dt` is too long for this aircraft."""
    clock = views.clock[index]
    parts = max(math.ceil(clock.dt / longest_step), 1)
    clock.step_dt = clock.lag_dt = clock.dt / parts
    for _ in range(int(clock.steps) * parts):
        invoke("one_step")


def advance(index: int, views: Views) -> None:
    clock = views.clock[index]
    clock.steps, clock.unstepped_time = whole_steps(clock.unstepped_time + _seconds(clock), clock.dt)
    invoke("step")


def mix(index: int, views: Views) -> None:
    clock = views.clock[index]
    clock.step_dt = clock.lag_dt = _seconds(clock)
    invoke("one_mix")


def _seconds(clock: Any) -> float:
    return clock.seconds if 0.0 < clock.seconds < math.inf else 0.0


def find_forces(index: int, views: Views) -> None:
    views.clock[index].step_dt = views.clock[index].lag_dt = 0.0
    invoke("one_step")


def settle(index: int, views: Views) -> None:
    views.clock[index].step_dt, views.clock[index].lag_dt = 0.0, SETTLING_LAG_S
    for _ in range(SETTLING_PASSES):
        invoke("one_step")


def trim(index: int, given: TrimConstants, max_speed: float, search: Any, flown: Any, trials: Any, copies: Any) -> None:
    """Each trial is flown in turn by the one aircraft, which `flown` repeats, and then copied to `trials`."""
    flights, searches, is_active, work = search
    start_search(index, given, flights, searches, is_active)
    for _ in range(MOST_ITERATIONS):
        for trial in range(TRIALS):
            invoke("recall_trial")
            start_flight(trial, TRIALS, given.max_throttle, max_speed, flights, flown)
            invoke("settle")
            for target, source in copies:
                for n in range(len(source)):
                    target[trial, n] = source[n]
        newton_step(index, given, flights, searches, is_active, trials, work)
        if not is_active[index]:
            break


def reset(data: StartData, index: int, views: Views, search: Any) -> None:
    state, controls, start = views.state[index], views.controls[index], views.start[index]
    noise_counter = _given(math.floor(start.seed) % _SEEDS * _NOISE_A_SEED, start.seed, state.noise_counter)
    if start.parked:
        invoke("recall_parked")
    else:
        invoke("recall_blank")
        state.gear_extension = controls.gear = clip(start.gear, 0.0, 1.0) if data.airframe.gear_retracts else 1.0
    state.noise_counter, controls.flaps, views.clock[index].unstepped_time = noise_counter, start.flaps, 0.0
    controls.throttle = _given(start.throttle, start.throttle, 0.0)
    if start.parked:
        _park(data, state, views.external[index], start)
    else:
        altitude = _given(start.altitude, start.altitude, _ground_at(state, start.north, start.east) + DEFAULT_HEIGHT)
        assign(state.position_ned, (start.north, start.east, -altitude))
        _start_flying(data, index, views, search)
    invoke("settle")


def _given(value: float, asked: float, default: float) -> float:
    return default if math.isnan(asked) else value


def _ground_at(state: Any, north: float, east: float) -> float:
    assign(state.position_ned, (north, east, 0.0))
    invoke("keep_start")
    invoke("find_forces")
    altitude: float = state.ground_altitude
    invoke("recall_start")
    return altitude


def _park(data: StartData, state: Any, external: Any, start: Any) -> None:
    baseline = slope_baseline(data.airframe)
    reach = 0.0 if state.launch_remaining else baseline  # a launcher is not tilted to the slope
    north, east = reach * math.cos(start.heading), reach * math.sin(start.heading)
    ahead, behind, right, left = [
        _ground_at(state, start.north + offset[0], start.east + offset[1])
        for offset in ((north, east), (-north, -east), (-east, north), (east, -north))
    ]
    attitude, altitude = standing_on_slope(
        data.parked_attitude, data.parked_height, start.heading, (ahead, behind, right, left), baseline
    )
    shift_ned = mat_vec(dcm_from_quat(attitude), vec3_at(external.centre_of_mass_shift_body))
    assign(state.attitude, attitude)
    assign(state.position_ned, Vec3(start.north, start.east, -altitude) + shift_ned)


def _start_flying(data: StartData, index: int, views: Views, search: Any) -> None:
    state, start = views.state[index], views.start[index]
    air = atmosphere(-state.position_ned[2], views.world[index].temperature_offset)
    airspeed = _given(start.airspeed, start.airspeed, data.cruise_share * cruise_airspeed_in(data.airframe, air))
    if data.trims:
        _start_trimmed(data, index, views, search, max(airspeed, 1e-3))
    else:
        assign(state.attitude, quat_from_euler(start.heading, 0.0, 0.0))
        assign(state.velocity_ned, (airspeed * math.cos(start.heading), airspeed * math.sin(start.heading), 0.0))
    invoke("find_forces")
    assign(state.velocity_ned, vec3_at(state.velocity_ned) + vec3_at(state.wind_ned))


def _start_trimmed(data: StartData, index: int, views: Views, search: Any, airspeed: float) -> None:
    """The trim is found in still air and clear of the ground."""
    state, controls, start = views.state[index], views.controls[index], views.start[index]
    flight, found = search[0][index], search[1][index]
    flight.airspeed, flight.climb, flight.turn_rate = airspeed, _given(start.climb, start.climb, 0.0), start.turn_rate
    finds_throttle = data.airframe.is_powered or not math.isnan(start.climb)
    flight.throttle = _given(start.throttle, start.throttle, math.nan if finds_throttle else 0.0)
    down, flaps, gear = state.position_ned[2], controls.flaps, controls.gear
    invoke("keep_start")
    invoke("recall_calm")
    invoke("carry_set_up")
    state.position_ned[2], views.external[index].ground_point_ned[2] = down, 1e7
    controls.flaps, controls.gear = flaps, gear
    invoke("keep_trial")
    invoke("trim")
    invoke("recall_start")
    for n in range(len(flight.unknowns)):
        flight.unknowns[n] = found.best[n]
        state.trim_failed |= not abs(found.best_residuals[n]) < ACCEPTED
    flight.heading = start.heading
    invoke("fly_trim")
