"""Checks each of the autopilot's loops for its gain and phase margins, and lowers gains until they hold.

A loop has a margin if the closed loop stays stable with that much gain or phase lag put in at its actuator, and the
other loops closed. The controller's linear model is the compiled update itself, differentiated numerically.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hingeline.autopilot.modes import UpdateCall
from hingeline.autopilot.state import (
    TRUE,
    AircraftData,
    AutopilotState,
    DimensionalDerivatives,
    FlightPhase,
    GainScales,
    Mode,
    PilotControls,
    SensorInputs,
    records,
)
from hingeline.autopilot.tuning import UPPER_ALTITUDE, Tuning, nominal_tuning
from hingeline.common.arrays import Floats, Ints, Records
from hingeline.dynamics.compiled import CompiledModel, cached_by_model
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY, atmosphere
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import quats_from_euler, to_body, to_ned
from hingeline.simulation.initial_state import true_from_equivalent
from hingeline.simulation.linear import INPUTS, STATES, linearise
from hingeline.simulation.world import World

FIRST_SCALE_COLUMN = 1 + len(DimensionalDerivatives.__annotations__)

GAIN_MARGIN = 2.0  # 6 dB
PHASE_MARGIN = math.radians(30.0)
UPDATE_PERIODS = (1 / 30, 1 / 10)
NEUTRAL_GROWTH = 2e-3  # per second: states that no loop holds have roots at 0
_BACK_OFF, _MAX_BACK_OFFS = 0.75, 14
_PROPELLER_LAG_S = 0.5
_PERTURBATION = 1e-5
_SERIES_TERMS, _SUBSTEPS = 8, 1024  # exact to 1e-12 for roots up to 1,000 per second

# The closed loop's state: the aircraft's, the actuators', and then the controller's.
_LONGITUDINAL_CONTROLLER = "pitch_integral power_integral gamma_rate filtered_eas"
_LATERAL_CONTROLLER = "roll_integral yaw_integral filtered_side_force filtered_beta"
_CONTROLLER_STATES = f"{_LONGITUDINAL_CONTROLLER} {_LATERAL_CONTROLLER}".split()
_NAMES = (*STATES, *(f"{name}_actuator" for name in INPUTS), *_CONTROLLER_STATES)
_PLANT = len(STATES) + len(INPUTS)


class LoopGroup(NamedTuple):
    """The longitudinal or the lateral half of the closed loop."""

    states: Ints
    scale_columns: Ints
    actuator_gains: Any
    """A row for each case in which it must be stable, with a complex factor for each of `INPUTS`."""


def _loop_group(states: str, scales: str, *cases: dict[str, complex]) -> LoopGroup:
    actuators = [name for name in INPUTS if f"{name}_actuator" in states.split()]
    margins = [{name: factor} for name in actuators for factor in (GAIN_MARGIN, np.exp(-1j * PHASE_MARGIN))]
    return LoopGroup(
        np.array([_NAMES.index(name) for name in states.split()]),
        FIRST_SCALE_COLUMN + np.array([list(GainScales.__annotations__).index(f"{s}_scale") for s in scales.split()]),
        np.array([[case.get(name, 1.0) for name in INPUTS] for case in (*margins, *cases)]),
    )


LONGITUDINAL = _loop_group(
    f"u w q pitch altitude pitch_actuator throttle_actuator {_LONGITUDINAL_CONTROLLER}", "pitch_rate path power"
)
# A weak rudder is often at its stop, where its loop has no gain at all.
LATERAL = _loop_group(
    f"v p r bank heading east roll_actuator yaw_actuator {_LATERAL_CONTROLLER}",
    "roll_rate bank track yaw_rate",
    {"yaw": 0.0},
)


class LinearPlants(NamedTuple):
    """Linear models of the aircraft: one for each speed of the schedule, altitude and mode."""

    row: Ints
    mode: Ints
    altitude: Floats
    speed: Floats
    alpha: Floats
    dynamics: Floats
    """dx/dt of the aircraft and its actuators, from those states and then the commands."""
    transitions: Floats
    """The same over each of `UPDATE_PERIODS`, with the commands held."""

    def at(self, which: Any) -> "LinearPlants":
        return LinearPlants(*(column[which] for column in self))


@cached_by_model
def verified_tuning(model: CompiledModel) -> Tuning:
    """The tuning that is flown: `nominal_tuning`, with gains lowered where the stability margins need it."""
    tuning = nominal_tuning(model)
    if tuning.aircraft_data.kinematic_rate:
        return tuning
    plants, tuning = linear_plants(model, tuning), tuning._replace(schedule=tuning.schedule.copy())
    for group in (LONGITUDINAL, LATERAL):
        _lower_gains(tuning, plants, group)
    return tuning


def _lower_gains(tuning: Tuning, plants: LinearPlants, group: LoopGroup) -> None:
    """At each speed that fails, lower the one gain that helps most, until it passes or none helps."""
    growth = worst_growth(tuning, plants, group)
    rows = np.flatnonzero(growth > NEUTRAL_GROWTH)
    for _ in range(_MAX_BACK_OFFS):
        if not len(rows):
            break
        failing, trials = plants.at(np.isin(plants.row, rows)), []
        for column in group.scale_columns:
            schedule = tuning.schedule.copy()
            schedule[rows, column] *= _BACK_OFF
            trials.append(worst_growth(tuning._replace(schedule=schedule), failing, group)[rows])
        best, least = np.argmin(trials, axis=0), np.min(trials, axis=0)
        helps = least < 0.97 * growth[rows]
        tuning.schedule[rows[helps], group.scale_columns[best[helps]]] *= _BACK_OFF
        growth[rows] = least
        rows = rows[helps & (least > NEUTRAL_GROWTH)]


def worst_growth(tuning: Tuning, plants: LinearPlants, group: LoopGroup) -> Floats:
    """For each row of the schedule, the largest real part of any closed-loop root in any case, per second."""
    worst, states = np.zeros(len(tuning.schedule)), group.states
    if not tuning.aircraft_data.is_powered:  # no loop holds a glider's altitude, whose root says nothing of the gains
        states = states[states != _NAMES.index("altitude")]
    for index, period in enumerate(UPDATE_PERIODS if len(plants.row) else ()):
        controller, transition = _controller_jacobian(tuning, plants, period), plants.transitions[:, index, None]
        commands = group.actuator_gains[:, :, None] * controller[:, None, : len(INPUTS)]
        closed = np.zeros((*commands.shape[:2], len(_NAMES), len(_NAMES)), complex)
        closed[..., :_PLANT, :_PLANT] = transition[..., :_PLANT]
        closed[..., :_PLANT, :] += transition[..., _PLANT:] @ commands
        closed[..., _PLANT:, :] = controller[:, None, len(INPUTS) :]
        roots = np.linalg.eigvals(closed[..., states[:, None], states])
        np.maximum.at(worst, plants.row, np.log(np.abs(roots).max(axis=(1, 2))) / period)
    return worst


def linear_plants(model: CompiledModel, tuning: Tuning) -> LinearPlants:
    """Level flight, or a glide, with each control behind a first-order lag."""
    evaluator, aircraft, count = ForceEvaluator(model, World()), tuning.aircraft_data, len(tuning.schedule)
    row, altitude = np.tile(np.arange(count), 2), np.repeat([0.0, UPPER_ALTITUDE], count)
    speed = true_from_equivalent(tuning.schedule[row, 0], altitude, evaluator.world)
    solved, flying = trim.solve(
        evaluator, trim.TrimCondition.clean(altitude, speed, math.nan if aircraft.is_powered else 0.0)
    )
    engine_lag = model.physics.spool_time if isinstance(model.physics, JetPhysics) else _PROPELLER_LAG_S
    bandwidths = np.diag(1.0 / np.array([*[aircraft.control_lag] * 3, max(engine_lag, _PROPELLER_LAG_S)]))
    dynamics = np.zeros((len(row), _PLANT + len(INPUTS), _PLANT + len(INPUTS)))
    dynamics[:, len(STATES) : _PLANT, len(STATES) :] = np.hstack([-bandwidths, bandwidths])
    # A dive reaches speeds that the engine cannot hold, but not transonic ones. The autopilot uses no afterburner.
    mach = speed / atmosphere(altitude, 0.0).sound_speed  # type: ignore[arg-type]
    is_dive = (mach < model.airframe.fuselage.critical_mach) & [
        reason.startswith("thrust") for reason in solved.reasons
    ]
    is_sound = ~flying.state.stalled & (is_dive | ~solved.failed & (solved.throttle <= 1.0))
    for index in np.flatnonzero(is_sound):
        dynamics[index, : len(STATES), :_PLANT] = np.hstack(linearise(evaluator, flying, int(index))[:2])
    transitions = _matrix_exponential(dynamics[:, None] * np.array(UPDATE_PERIODS)[:, None, None])[..., :_PLANT, :]
    plants = LinearPlants(row, np.zeros_like(row), altitude, speed, solved.alpha, dynamics, transitions)
    sound = np.flatnonzero(is_sound & np.isfinite(transitions).all(axis=(1, 2, 3)))
    return plants.at(np.tile(sound, 2))._replace(mode=np.repeat([Mode.HOLD, Mode.FOLLOW], len(sound)))


def _matrix_exponential(matrices: Floats) -> Floats:
    """By a Taylor series, scaled and squared. To import SciPy's would take longer than all the tuning."""
    identity = series = np.eye(matrices.shape[-1])
    for order in range(_SERIES_TERMS, 0, -1):
        series = identity + series @ matrices / (order * _SUBSTEPS)
    return np.asarray(np.linalg.matrix_power(series, _SUBSTEPS))


def _controller_jacobian(tuning: Tuning, plants: LinearPlants, period: float) -> Floats:
    """The Jacobian of the commands, and then of the controller's next state, by the closed loop's state."""
    count, size = len(plants.row), len(_NAMES)
    each = np.repeat(np.arange(count), 2 * size)
    perturbations = _PERTURBATION * np.vstack([np.eye(size), -np.eye(size)])
    accelerations = (perturbations[:, :_PLANT] @ plants.dynamics[:, :3, :_PLANT].transpose(0, 2, 1)).reshape(-1, 3)
    change = dict(zip(_NAMES, np.tile(perturbations, (count, 1)).T, strict=True))
    altitude, speed = plants.altitude[each], plants.speed[each]
    sensors = _perturbed_sensors(tuning.aircraft_data, altitude, speed, plants.alpha[each], change, accelerations)

    state, controls = records(AutopilotState, len(each)), records(PilotControls, len(each))
    state["mode"], state["last_time"] = plants.mode[each], sensors["time"]
    state["phase"] = np.where(state["mode"] == Mode.HOLD, FlightPhase.HOLD, FlightPhase.ROUTE)
    state["target_altitude"], state["target_speeds"][:, TRUE] = altitude, speed
    state["waypoint_count"], state["line_north"] = 1, 1e6  # a long leg due north
    state["filtered_eas"], state["power_integral"] = tuning.schedule[plants.row[each], 0], 0.5
    for name in _CONTROLLER_STATES:
        state[name] += change[name]
    update = UpdateCall(tuning.aircraft_data, tuning.schedule, sensors, controls, state)
    update.environment["gravity"] = STANDARD_GRAVITY
    update.run(period, np.zeros(1), np.zeros((len(each), 4)))
    outputs = np.array([*(controls[name] for name in INPUTS), *(state[name] for name in _CONTROLLER_STATES)])
    ahead, behind = outputs.reshape(-1, count, 2, size).transpose(2, 1, 0, 3)
    return np.asarray((ahead - behind) / (2 * _PERTURBATION))


def _perturbed_sensors(
    aircraft: AircraftData,
    altitude: Floats,
    speed: Floats,
    alpha: Floats,
    change: dict[str, Floats],
    accelerations: Floats,
) -> Records:
    """What the sensors read in level flight northward, after those changes to the state."""
    sensors, zero = records(SensorInputs, len(speed)), np.zeros_like(speed)
    attitude = quats_from_euler(change["heading"], alpha + change["pitch"], change["bank"])
    velocity = np.array([speed * np.cos(alpha) + change["u"], change["v"], speed * np.sin(alpha) + change["w"]]).T
    rates = np.array([change["p"], change["q"], change["r"]]).T
    gravity = to_body(attitude, np.array([zero, zero, zero + STANDARD_GRAVITY]).T)
    sensors["position_ned"] = np.array([zero, change["east"], -altitude - change["altitude"]]).T
    sensors["attitude"], sensors["velocity_ned"], sensors["rates_body"] = attitude, to_ned(attitude, velocity), rates
    sensors["force_body"] = aircraft.mass * (accelerations + np.cross(rates, velocity) - gravity)
    sensors["time"] = sensors["active"] = sensors["mass_ratio"] = sensors["thrust_scale"] = 1
    sensors["ground_altitude"] = -1e4
    return sensors
