"""Tunes the autopilot from an aircraft's trims and linear models: its performance, gear geometry and gain schedule.

Each loop's gain and phase margins are then checked, and gains are lowered until they hold. A loop has a margin if the
closed loop stays stable with that much gain or phase lag put in at its actuator, and the other loops closed.
The controller's linear model is the compiled update itself, differentiated numerically.
"""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from hingeline.autopilot.guidance import CLIMB_SPEED, MAX_BANK, MAX_CLIMB_SLOPE
from hingeline.autopilot.landing import PATTERN_SPEED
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
from hingeline.common.arrays import Floats, Ints, Records
from hingeline.dynamics.airframe.contacts import resting_plane
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY, atmosphere
from hingeline.physics.contact import Contact
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import quats_from_euler, to_body, to_ned
from hingeline.simulation.initial_state import true_from_equivalent
from hingeline.simulation.linear import INPUTS, STATES, linearise
from hingeline.simulation.world import World

# Speeds, in stall speeds.
_SCHEDULE = np.array([1.15, 1.4, 1.8, 2.4, 3.2, 4.5])
_SLOW_FLIGHT = np.arange(0.75, 1.9, 0.06)
_APPROACH = 1.3

_FLAP_SETTINGS = (1.0, 0.6, 0.3, 0.0)
_AIRBRAKE_SETTINGS = np.linspace(0.0, 1.0, 9)
_TAIL_MARGIN = math.radians(3.0)
_MAX_BRAKE, _MAX_BRAKING_DIVE = 0.8, math.radians(4.0)
_MAX_BRAKE_WHILE_STEERING = 0.4  # the rest is kept for one side to steer with
_MAX_TORQUE_AILERON = 0.25  # at the climbing speed; twice as much is needed as it leaves the ground
_MIN_CONTROL_POWER = 0.02
_MAX_CACHED = 64
_USUAL_CONTROL_MOVE = 0.16  # of full travel: the time that it takes at the rate limit stands for the controls' lag
_UPPER_ALTITUDE = 4000.0  # the second altitude at which the climb and the margins are found
FIRST_SCALE_COLUMN = 1 + len(DimensionalDerivatives.__annotations__)

GAIN_MARGIN = 2.0  # 6 dB
PHASE_MARGIN = math.radians(30.0)
UPDATE_PERIODS = (1 / 30, 1 / 10)
NEUTRAL_GROWTH = 2e-3  # per second: states that no loop holds have roots at 0
_BACK_OFF, _MAX_BACK_OFFS = 0.75, 14
_PROPELLER_LAG_S = 0.5
_PERTURBATION = 1e-5

# The closed loop's state: the aircraft's, the actuators', and then the controller's.
_LONGITUDINAL_CONTROLLER = "pitch_integral power_integral gamma_rate filtered_eas"
_LATERAL_CONTROLLER = "roll_integral yaw_integral filtered_side_force filtered_beta"
_CONTROLLER_STATES = f"{_LONGITUDINAL_CONTROLLER} {_LATERAL_CONTROLLER}".split()
_NAMES = (*STATES, *(f"{name}_actuator" for name in INPUTS), *_CONTROLLER_STATES)
_PLANT = len(STATES) + len(INPUTS)


class Tuning(NamedTuple):
    aircraft_data: AircraftData
    schedule: Floats
    """A row for each EAS: that speed, and then the fields of `DimensionalDerivatives` and of `GainScales`."""


def _cached_by_model(tune: Callable[[CompiledModel], Tuning]) -> Callable[[CompiledModel], Tuning]:
    """Equal aircraft with equal flight models share one result."""
    cache: dict[tuple[Any, ...], Tuning] = {}

    @wraps(tune)
    def cached(model: CompiledModel) -> Tuning:
        kernel, constants = model.kernel(64)
        key = (kernel, constants.parameters.tobytes(), constants.airframe.tobytes())
        if key not in cache:
            if len(cache) >= _MAX_CACHED:
                cache.clear()
            cache[key] = tune(model)
        return cache[key]

    return cached


@_cached_by_model
def nominal_tuning(model: CompiledModel) -> Tuning:
    """The aircraft's data and its gain schedule, before the margins are checked."""
    airframe, physics = model.airframe, model.physics
    flaps = airframe.takeoff_flaps
    aircraft = AircraftData(
        airframe.mass, airframe.span, airframe.stall_speed, airframe.cruise_speed, airframe.is_powered, flaps
    )
    if isinstance(physics, KinematicPhysics):
        speed = max(float(physics.speed), 1e-3)
        aircraft = aircraft._replace(
            stall_speed=speed / 2, is_powered=True, kinematic_rate=max(physics.turn_rate, 1e-9)
        )
        return Tuning(aircraft._replace(climb_rate=MAX_CLIMB_SLOPE * speed), np.ones((1, 1)))
    evaluator = ForceEvaluator(model, World())
    derivatives, (rate_lag, servo_lag) = _derivative_schedule(evaluator), _control_lags(evaluator)
    aircraft = aircraft._replace(
        control_lag=max(aircraft.control_lag, rate_lag) + servo_lag,
        has_rudder=bool(derivatives[:, 5].max() > _MIN_CONTROL_POWER),
        pitch_gyration_squared=float(airframe.inertia.y.y / airframe.mass),
    )
    schedule = np.hstack([derivatives, np.ones((len(derivatives), len(GainScales.__annotations__)))])
    return Tuning(_with_performance(evaluator, _with_gear_data(airframe, aircraft)), schedule)


def _control_lags(evaluator: ForceEvaluator) -> tuple[float, float]:
    """On the slowest axis: the time of a usual move at the stick's or the surfaces' rate; the servos' lag and delay."""
    airframe, move = evaluator.compiled.airframe, 0.1
    controls = dict(zip(("pitch", "roll", "yaw"), move * np.eye(4), strict=False))
    velocity = np.tile([CLIMB_SPEED * airframe.stall_speed, 0.0, 0.0], (4, 1))
    moved = evaluator.settled(np.zeros(4), np.tile([1.0, 0, 0, 0], (4, 1)), velocity, np.zeros((4, 3)), controls)
    throws = np.abs(moved.state.part_values[:3] - moved.state.part_values[3]) / move
    limits = np.array([part.mixing.rate for part in airframe.parts])
    rates = [np.median(limits[moves] / throw[moves]) for throw in throws if (moves := throw > 1e-3).any()]
    lags = np.array([part.servo.lag + part.servo.delay for part in airframe.parts])
    rate = min([evaluator.compiled.physics.stick_rate or math.inf, *rates])
    return float(_USUAL_CONTROL_MOVE / rate), float(lags[(throws > 1e-3).any(axis=0)].max(initial=0.0))


def _derivative_schedule(evaluator: ForceEvaluator) -> Floats:
    """A row for each speed: the EAS and the `DimensionalDerivatives`, from the linear model at sea level."""
    airframe = evaluator.compiled.airframe
    speeds = airframe.stall_speed * _SCHEDULE
    solved, flying = trim.solve(evaluator, trim.TrimCondition.clean(0.0, speeds, 0.5 * airframe.is_powered))
    # Past the stall or on a limiter, the derivatives say nothing of how it flies.
    unsound = flying.state.stalled | (solved.failed & (_SCHEDULE < 1.5))
    rows = []
    for index in np.flatnonzero(~unsound | unsound.all()):
        a, b, _, _ = linearise(evaluator, flying, int(index))
        pitch = max(b[4, 0], _MIN_CONTROL_POWER), -speeds[index] * a[4, 2]
        roll = max(b[3, 1], _MIN_CONTROL_POWER), speeds[index] * a[3, 1]
        yaw = max(b[5, 2], _MIN_CONTROL_POWER), speeds[index] * a[5, 1]
        damping = max(-a[4, 4], 0.0), max(-a[2, 2], 0.2), max(-a[3, 3], 0.0)
        rows.append([speeds[index], *pitch, *roll, *yaw, *damping, max(b[0, 3], 0.3), solved.pitch[index]])
    # A finite difference across a jump in the forces gives a derivative far out of line with the other rows'.
    sizes = np.abs(rows).max(axis=1) / np.array(rows)[:, 0]
    return np.asarray(np.array(rows)[sizes <= 20.0 * np.median(sizes)])


def _with_gear_data(airframe: Airframe, aircraft: AircraftData) -> AircraftData:
    """Adds the landing gear's geometry, the strike angles and the tyres' effect on yaw."""
    if not airframe.contacts:
        return aircraft._replace(tail_strike_pitch=0.3, wing_strike_bank=0.1)
    down, _ = resting_plane(airframe.contacts)
    wheels = [contact for contact in airframe.contacts if contact.is_wheel] or list(airframe.contacts)
    main = max(wheels, key=lambda wheel: (round(wheel.stiffness * wheel.sag, 6), wheel.position.z))
    ahead, right, below = main.position
    # Seen from the main wheel, each point meets the ground at its own angle.
    places = np.array([contact.position for contact in airframe.contacts])
    behind, outboard, above = ahead - places[:, 0], np.abs(places[:, 1]) - abs(right), below - places[:, 2]
    is_tail, is_tip = behind > 0.15 * airframe.contact_radius, outboard > 0.1 * airframe.span
    tail_strike = np.arctan2(above, behind)[is_tail].min(initial=0.35)
    lifted = above - behind * math.tan(0.7 * tail_strike)
    steered = max(wheels, key=lambda wheel: abs(wheel.steering))
    wheelbase = max(abs(steered.position.x - ahead), 1e-3)
    cornering = np.array([wheel.grip_stiffness / (wheel.relaxation or math.inf) for wheel in wheels])
    arms = np.array([wheel.position.x for wheel in wheels])
    castors = np.array([wheel.is_wheel and wheel.side_friction <= wheel.rolling_friction for wheel in wheels])
    cornering[castors] = 0.0
    braking = sum(max(wheel.position.y, 0.0) * wheel.brake_friction * wheel.stiffness * wheel.sag for wheel in wheels)
    steers_by_brakes = bool(castors.any() and braking and not steered.steering)
    max_brake = _max_brake(airframe, main, max(wheels, key=lambda wheel: wheel.position.x))
    return aircraft._replace(
        main_wheel_ahead=float(ahead),
        main_wheel_below=float(below),
        standing_pitch=-math.asin(down[0]),
        tail_strike_pitch=float(tail_strike),
        wing_strike_bank=float(np.arctan2(lifted, outboard)[is_tip].min(initial=0.3)),
        is_taildragger=bool(ahead > 0),
        max_brake=min(max_brake, _MAX_BRAKE_WHILE_STEERING) if steers_by_brakes else max_brake,
        brake_yaw_power=float(braking / airframe.inertia.z.z) * steers_by_brakes,
        steering_curvature=float(abs(steered.steering) / wheelbase),
        tyre_damping=float(cornering @ arms**2 / airframe.inertia.z.z),
        skid_divergence=float(cornering @ np.maximum(arms, 0.0) / airframe.inertia.z.z),
    )


def _max_brake(airframe: Airframe, main: Contact, front: Contact) -> float:
    """Braking throws weight on the nose wheel, and a soft one would let the nose down to the ground."""
    wheelbase = front.position.x - main.position.x
    if wheelbase <= 0 or not main.brake_friction:
        return _MAX_BRAKE
    moment = _MAX_BRAKING_DIVE * front.stiffness * wheelbase**2
    friction = moment / (airframe.mass * STANDARD_GRAVITY * main.position.z)
    return float(np.clip(friction / main.brake_friction, 0.2, _MAX_BRAKE))


def _with_performance(evaluator: ForceEvaluator, aircraft: AircraftData) -> AircraftData:
    """Adds the climb and approach performance.

    The landing flap is the most that leaves stick to flare with, power to level off with, and the nose wheel clear.
    """
    speeds = aircraft.stall_speed * _SLOW_FLIGHT
    for flaps in _FLAP_SETTINGS:
        glides, flying = trim.solve(evaluator, _landing_condition(speeds, 0.0, flaps, 0.0))
        flies = ~flying.state.stalled & [not reason.startswith(("lift", "pitch")) for reason in glides.reasons]
        slowest = speeds[flies].min(initial=speeds[-1] / _APPROACH)
        highest_nose = aircraft.tail_strike_pitch - _TAIL_MARGIN * (0.3 if aircraft.is_taildragger else 1.0)
        tail_clear = speeds[flies & (glides.alpha < highest_nose)].min(initial=speeds[-1])
        speed = max(_APPROACH * slowest, min(tail_clear, 1.6 * slowest))
        airbrake = _max_airbrake(evaluator, speed, flaps)
        found, _ = trim.solve(
            evaluator, _landing_condition(np.full(3, speed), [0.0, 0.0, 1.0], flaps, [0.0, airbrake, 0.0])
        )
        glide, braked, powered = -found.climb / speed
        nose_clear = aircraft.is_taildragger or found.alpha[0] > aircraft.standing_pitch + math.radians(1.0)
        if nose_clear and np.abs(found.pitch).max() < 0.7 and (powered < -0.03 or not aircraft.is_powered):
            break
    altitudes = np.array([0.0, _UPPER_ALTITUDE])
    climbing = true_from_equivalent(CLIMB_SPEED * aircraft.stall_speed, altitudes, evaluator.world)
    climb, _ = trim.solve(evaluator, trim.TrimCondition.clean(altitudes, climbing, 1.0))
    clean, _ = trim.solve(evaluator, _landing_condition(speeds, 0.0, 0.0, 0.0))
    too_slow = clean.failed & (speeds < 1.2 * aircraft.stall_speed) | (clean.alpha > aircraft.standing_pitch)
    # A launch leaves it at flying speed, near the ground, where it needs all the power that it has.
    spare_aileron = 1.0 if evaluator.compiled.airframe.launcher.speed else _MAX_TORQUE_AILERON
    torque_share = max(spare_aileron / max(abs(float(climb.roll[0])), spare_aileron), 0.45)
    # An electric motor's throttle sets its speed, and a propeller's torque goes with the square of that.
    is_electric = any(engine.is_electric for engine in evaluator.compiled.airframe.engines)
    return aircraft._replace(
        three_point_speed=float(speeds[too_slow].max(initial=speeds[0])),
        takeoff_power=math.sqrt(torque_share) if is_electric else torque_share,
        landing_flaps=flaps,
        approach_speed=float(speed),
        climb_slope=float(np.clip(climb.climb[0] / climbing[0], 0.01, MAX_CLIMB_SLOPE)),
        climb_rate=float(climb.climb[0]),
        climb_rate_lapse=max(float(climb.climb[0] - climb.climb[1]) / _UPPER_ALTITUDE, 0.0),
        glide_slope=float(np.clip(glide, 0.01, 0.5)),
        braked_slope=float(np.clip(max(braked, glide), 0.01, 0.5)),
        max_airbrake=airbrake,
        airbrake_alpha=float(np.clip(found.alpha[1] - found.alpha[0], 0.0, 0.2)) / airbrake,
    )


def _max_airbrake(evaluator: ForceEvaluator, approach_speed: float, flaps: float) -> float:
    """The most that leaves the wing unstalled in the steepest turn: on the final, and in the pattern with no flap."""
    pattern_speed = max(approach_speed, PATTERN_SPEED * evaluator.compiled.airframe.stall_speed)
    speeds = np.repeat([approach_speed, pattern_speed], len(_AIRBRAKE_SETTINGS)) * math.sqrt(math.cos(MAX_BANK))
    condition = _landing_condition(
        speeds, 0.0, np.repeat([flaps, 0.0], len(_AIRBRAKE_SETTINGS)), np.tile(_AIRBRAKE_SETTINGS, 2)
    )
    stalled = trim.solve(evaluator, condition)[1].state.stalled.reshape(2, -1)
    stalls = (stalled & ~stalled[:, :1]).any(axis=0)
    return float(_AIRBRAKE_SETTINGS[np.cumsum(stalls) == 0].max(initial=_AIRBRAKE_SETTINGS[1]))


def _landing_condition(speeds: Floats, throttle: Any, flaps: Any, airbrake: Any) -> trim.TrimCondition:
    ones = np.ones_like(speeds)
    return trim.TrimCondition.clean(0.0, speeds, throttle, flaps)._replace(gear=ones, airbrake=ones * airbrake)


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


@_cached_by_model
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
    row, altitude = np.tile(np.arange(count), 2), np.repeat([0.0, _UPPER_ALTITUDE], count)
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
    from scipy.linalg import expm  # slow to import, and a tuning is cached

    transitions = expm(dynamics[:, None] * np.array(UPDATE_PERIODS)[:, None, None])[..., :_PLANT, :]
    plants = LinearPlants(row, np.zeros_like(row), altitude, speed, solved.alpha, dynamics, transitions)
    sound = np.flatnonzero(is_sound & np.isfinite(transitions).all(axis=(1, 2, 3)))
    return plants.at(np.tile(sound, 2))._replace(mode=np.repeat([Mode.HOLD, Mode.FOLLOW], len(sound)))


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
