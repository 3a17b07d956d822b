"""Checks each loop's stability margins on the linear model, and lowers the gains until they hold.

The controller's linear model is the compiled update itself, differentiated numerically. A loop has a margin if the
closed loop stays stable with that much gain or phase lag put in at its actuator, and the other loops closed.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import expm

from hingeline.autopilot.build import compiled_update
from hingeline.autopilot.figures import FIRST_SCALE_COLUMN, UPPER_ALTITUDE, Tuning, cached_by_design, tuning_for
from hingeline.autopilot.records import (
    Figures,
    FlightPhase,
    Gains,
    GainScales,
    Levers,
    Memory,
    Now,
    Outside,
    Sensed,
    Task,
    Wish,
    records,
)
from hingeline.autopilot.speeds import TRUE
from hingeline.common.arrays import Floats, Ints, Records
from hingeline.dynamics.kernel.build import CompiledModel
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY, atmosphere
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import quats_from_euler, to_body, to_ned
from hingeline.simulation.initial_state import true_from_equivalent
from hingeline.simulation.linear import INPUTS, STATES, linearise
from hingeline.simulation.world import World

GAIN_MARGIN = 2.0  # 6 dB
PHASE_MARGIN = math.radians(30.0)
UPDATE_PERIODS = (1 / 30, 1 / 10)
NEUTRAL_GROWTH = 2e-3  # per second: states that no loop holds have roots at 0
_BACK_OFF, _MOST_BACK_OFFS = 0.75, 14
_PROPELLER_LAG_S = 0.5
_NUDGE = 1e-5

# The closed loop's state: the aircraft's, the actuators', and then the controller's.
_REMEMBERED = ("pitch_sum", "roll_sum", "yaw_sum", "power", "path_turn", "equivalent", "side_force", "sideslip")
_NAMES = (*STATES, *(f"{name}_actuator" for name in INPUTS), *_REMEMBERED)
_PLANT = len(STATES) + len(INPUTS)


class Axes(NamedTuple):
    """The longitudinal or the lateral half of the closed loop."""

    states: Ints
    scale_columns: Ints
    actuator_gains: Any
    """A row for each case in which it must be stable, with a complex factor for each of `INPUTS`."""


def _axes(states: str, scales: str, *cases: dict[str, complex]) -> Axes:
    actuators = [name for name in INPUTS if f"{name}_actuator" in states.split()]
    margins = [{name: factor} for name in actuators for factor in (GAIN_MARGIN, np.exp(-1j * PHASE_MARGIN))]
    return Axes(
        np.array([_NAMES.index(name) for name in states.split()]),
        FIRST_SCALE_COLUMN + np.array([list(GainScales.__annotations__).index(f"{s}_scale") for s in scales.split()]),
        np.array([[case.get(name, 1.0) for name in INPUTS] for case in (*margins, *cases)]),
    )


LONGITUDINAL = _axes(
    "u w q pitch altitude pitch_actuator throttle_actuator pitch_sum power path_turn equivalent",
    "pitch_rate path power",
)
# A weak rudder is often at its stop, where its loop has no gain at all.
LATERAL = _axes(
    "v p r bank heading east roll_actuator yaw_actuator roll_sum yaw_sum side_force sideslip",
    "roll_rate bank track yaw_rate",
    {"yaw": 0.0},
)


class Plants(NamedTuple):
    """One for each speed of the schedule, altitude and task."""

    row: Ints
    task: Ints
    altitude: Floats
    speed: Floats
    alpha: Floats
    dynamics: Floats
    """dx/dt of the aircraft and its actuators, from those states and then the commands."""
    transitions: Floats
    """The same over each of `UPDATE_PERIODS`, with the commands held."""

    def at(self, which: Any) -> "Plants":
        return Plants(*(column[which] for column in self))


@cached_by_design
def verified_tuning(design: CompiledModel) -> Tuning:
    compiled_update()  # now, and not in the middle of a flight
    tuning = tuning_for(design)
    if tuning.figures.pointing_rate:
        return tuning
    plants, tuning = plants_of(design, tuning), tuning._replace(schedule=tuning.schedule.copy())
    for axes in (LONGITUDINAL, LATERAL):
        _back_off(tuning, plants, axes)
    return tuning


def _back_off(tuning: Tuning, plants: Plants, axes: Axes) -> None:
    """At each speed that fails, lower the one gain that helps most, until it passes or none helps."""
    growth = worst_growth(tuning, plants, axes)
    rows = np.flatnonzero(growth > NEUTRAL_GROWTH)
    for _ in range(_MOST_BACK_OFFS):
        if not len(rows):
            break
        failing, trials = plants.at(np.isin(plants.row, rows)), []
        for column in axes.scale_columns:
            schedule = tuning.schedule.copy()
            schedule[rows, column] *= _BACK_OFF
            trials.append(worst_growth(tuning._replace(schedule=schedule), failing, axes)[rows])
        best, least = np.argmin(trials, axis=0), np.min(trials, axis=0)
        helps = least < 0.97 * growth[rows]
        tuning.schedule[rows[helps], axes.scale_columns[best[helps]]] *= _BACK_OFF
        growth[rows] = least
        rows = rows[helps & (least > NEUTRAL_GROWTH)]


def worst_growth(tuning: Tuning, plants: Plants, axes: Axes) -> Floats:
    """For each row of the schedule, the largest real part of any closed-loop root in any case, per second."""
    worst = np.zeros(len(tuning.schedule))
    for index, period in enumerate(UPDATE_PERIODS if len(plants.row) else ()):
        controller, transition = _controller(tuning, plants, period), plants.transitions[:, index, None]
        commands = axes.actuator_gains[:, :, None] * controller[:, None, : len(INPUTS)]
        closed = np.zeros((*commands.shape[:2], len(_NAMES), len(_NAMES)), complex)
        closed[..., :_PLANT, :_PLANT] = transition[..., :_PLANT]
        closed[..., :_PLANT, :] += transition[..., _PLANT:] @ commands
        closed[..., _PLANT:, :] = controller[:, None, len(INPUTS) :]
        roots = np.linalg.eigvals(closed[..., axes.states[:, None], axes.states])
        np.maximum.at(worst, plants.row, np.log(np.abs(roots).max(axis=(1, 2))) / period)
    return worst


def plants_of(design: CompiledModel, tuning: Tuning) -> Plants:
    """Level flight, or a glide, with each control behind a first-order lag."""
    evaluator, figures, count = ForceEvaluator(design, World()), tuning.figures, len(tuning.schedule)
    row, altitude = np.tile(np.arange(count), 2), np.repeat([0.0, UPPER_ALTITUDE], count)
    speed = true_from_equivalent(tuning.schedule[row, 0], altitude, evaluator.world)
    solved, flying = trim.solve(
        evaluator, trim.TrimCondition.clean(altitude, speed, math.nan if figures.is_powered else 0.0)
    )
    engine_lag = design.physics.spool_time if isinstance(design.physics, JetPhysics) else _PROPELLER_LAG_S
    quickness = np.diag(1.0 / np.array([*[figures.control_lag] * 3, max(engine_lag, _PROPELLER_LAG_S)]))
    dynamics = np.zeros((len(row), _PLANT + len(INPUTS), _PLANT + len(INPUTS)))
    dynamics[:, len(STATES) : _PLANT, len(STATES) :] = np.hstack([-quickness, quickness])
    # A dive reaches speeds that the engine cannot hold, but not transonic ones. The autopilot uses no afterburner.
    mach = speed / atmosphere(altitude, 0.0).sound_speed  # type: ignore[arg-type]
    is_dive = (mach < design.airframe.fuselage.critical_mach) & [
        reason.startswith("thrust") for reason in solved.reasons
    ]
    is_sound = ~flying.state.stalled & (is_dive | ~solved.failed & (solved.throttle <= 1.0))
    for index in np.flatnonzero(is_sound):
        dynamics[index, : len(STATES), :_PLANT] = np.hstack(linearise(evaluator, flying, int(index))[:2])
    transitions = expm(dynamics[:, None] * np.array(UPDATE_PERIODS)[:, None, None])[..., :_PLANT, :]
    plants = Plants(row, np.zeros_like(row), altitude, speed, solved.alpha, dynamics, transitions)
    sound = np.flatnonzero(is_sound & np.isfinite(transitions).all(axis=(1, 2, 3)))
    return plants.at(np.tile(sound, 2))._replace(task=np.repeat([Task.HOLD, Task.FOLLOW], len(sound)))


def _controller(tuning: Tuning, plants: Plants, period: float) -> Floats:
    """The slopes of the commands, and then of the controller's next state, against the closed loop's state."""
    count, size = len(plants.row), len(_NAMES)
    each = np.repeat(np.arange(count), 2 * size)
    nudges = _NUDGE * np.vstack([np.eye(size), -np.eye(size)])
    accelerations = (nudges[:, :_PLANT] @ plants.dynamics[:, :3, :_PLANT].transpose(0, 2, 1)).reshape(-1, 3)
    change = dict(zip(_NAMES, np.tile(nudges, (count, 1)).T, strict=True))
    altitude, speed = plants.altitude[each], plants.speed[each]
    sensed = _sensed(tuning.figures, altitude, speed, plants.alpha[each], change, accelerations)

    memory, levers = records(Memory, len(each)), records(Levers, len(each))
    memory["task"], memory["last_time"] = plants.task[each], sensed["time"]
    memory["phase"] = np.where(memory["task"] == Task.HOLD, FlightPhase.HOLD, FlightPhase.ROUTE)
    memory["altitude"], memory["speeds"][:, TRUE], memory["waypoints"], memory["line_north"] = altitude, speed, 1, 1e6
    memory["equivalent"], memory["power"] = tuning.schedule[plants.row[each], 0], 0.5
    for name in _REMEMBERED:
        memory[name] += change[name]
    shared = [records(kind, 1) for kind in (Figures, Outside, Now, Gains, Wish)]
    shared[0][0] = tuning.figures
    routes = np.zeros((len(each), 1, 4))
    compiled_update()(tuning.schedule, np.zeros(1), routes, sensed, levers, memory, *shared, period)
    outputs = np.array([*(levers[name] for name in INPUTS), *(memory[name] for name in _REMEMBERED)])
    ahead, behind = outputs.reshape(-1, count, 2, size).transpose(2, 1, 0, 3)
    return np.asarray((ahead - behind) / (2 * _NUDGE))


def _sensed(
    figures: Figures, altitude: Floats, speed: Floats, alpha: Floats, change: dict[str, Floats], accelerations: Floats
) -> Records:
    """What the sensors read in level flight northward, after those changes to the state."""
    sensed, zero = records(Sensed, len(speed)), np.zeros_like(speed)
    attitude = quats_from_euler(change["heading"], alpha + change["pitch"], change["bank"])
    velocity = np.array([speed * np.cos(alpha) + change["u"], change["v"], speed * np.sin(alpha) + change["w"]]).T
    rates = np.array([change["p"], change["q"], change["r"]]).T
    gravity = to_body(attitude, np.array([zero, zero, zero + STANDARD_GRAVITY]).T)
    sensed["position_ned"] = np.array([zero, change["east"], -altitude - change["altitude"]]).T
    sensed["attitude"], sensed["velocity_ned"], sensed["rates_body"] = attitude, to_ned(attitude, velocity), rates
    sensed["force_body"] = figures.mass * (accelerations + np.cross(rates, velocity) - gravity)
    sensed["time"] = sensed["active"] = sensed["mass_scale"] = sensed["thrust_scale"] = 1
    sensed["ground_altitude"] = -1e4
    return sensed
