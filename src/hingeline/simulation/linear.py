"""The linear model about a flight condition, with the servos and the stick's slew if they are wanted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.physics.vectors import Quat, dcm_from_quat, euler_from_dcm, quat_from_euler
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import to_body, to_ned

STATES = ("u", "v", "w", "p", "q", "r", "bank", "pitch", "heading", "north", "east", "altitude")
INPUTS = ("pitch", "roll", "yaw", "throttle")
LEVERS = ("flaps", "airbrake")
_STATE_STEPS = [1e-4] * 3 + [1e-5] * 6 + [0.1] * 3
_INPUT_STEP = 1e-5
_NEGLIGIBLE = 1e-7


class StateSpace(NamedTuple):
    A: Floats
    B: Floats
    C: Floats
    D: Floats


class LinearModel(StateSpace):
    """dx/dt = A x + B u and y = x, in SI and radians: `control.ss(*model)` takes it as it is.

    Engines follow their throttles at once.
    """

    states: tuple[str, ...] = STATES
    """Velocity through the air and rates in body axes, Euler angles, position; and then any of servos and slews."""
    inputs: tuple[str, ...] = INPUTS
    """The names of the columns of B."""


class LinearInput(NamedTuple):
    """A member of `controls`; or, with `columns`, those of `part_override` or `engine_throttle`."""

    name: str
    control: str
    columns: Sequence[int] = ()


PILOT_INPUTS = tuple(LinearInput(name, name) for name in INPUTS)


def linearise(
    evaluator: ForceEvaluator, source: Batch, index: int, inputs: Sequence[LinearInput] = PILOT_INPUTS
) -> LinearModel:
    """By central differences about one aircraft's present state and controls. Parts follow their controls at once."""
    slopes, _ = _jacobians(evaluator, source, index, inputs)
    return _model(slopes, STATES, inputs)


def linearise_with_actuators(
    evaluator: ForceEvaluator,
    source: Batch,
    index: int,
    inputs: Sequence[LinearInput],
    part_names: Sequence[str],
    servos: bool,
    slew: float,
) -> LinearModel:
    """With states for the servos' lags and delays, and for the rate limits in a step of `slew` of full travel.

    A rate limit becomes the first-order lag with the same mean delay: half of the time that the step takes. Of two
    limits in series, only the slower delays a step.
    """
    physics, parts = evaluator.compiled.physics, evaluator.compiled.airframe.parts
    _, commands = _jacobians(evaluator, source, index, inputs)
    driven = [part for part in parts if not part.mixing.spins and np.abs(commands[part.number]).max() > _NEGLIGIBLE]
    positions = [LinearInput(part_names[part.number], "part_override", [part.number]) for part in driven]
    direct = [each for each in inputs if each.control != "part_override"]
    held = [each for each in inputs if each.control == "part_override"]
    slopes, _ = _jacobians(evaluator, source, index, [*direct, *positions], held)
    by_state, by_direct, by_position = np.split(slopes, [len(STATES), len(STATES) + len(direct)], axis=1)

    system = _LinearSystem(len(inputs), len(inputs) + 3 * len(driven))
    rates = dict.fromkeys(INPUTS[:3], physics.stick_rate) | {"throttle": physics.throttle_rate}
    slew_lags = np.array([slew / (2 * rates[each.control]) if rates.get(each.control) else 0.0 for each in inputs])
    slewed = np.array(
        [system.lag(f"{each.name}_slewed", *own) for each, *own in zip(inputs, system.inputs, slew_lags, strict=True)]
    )
    system.rates[: len(STATES)] = by_state @ system.rigid_body + by_direct @ slewed[[each in direct for each in inputs]]
    for part, position, effect in zip(driven, positions, by_position.T, strict=True):
        if np.abs(effect).max() > _NEGLIGIBLE:  # a cockpit control has none
            command, throws = commands[part.number], np.abs(commands[part.number, len(STATES) :])
            throws[[each in held for each in inputs]] *= (part.mixing.high - part.mixing.low) / 2
            rate_lag = float(np.max(slew * throws / (2 * part.mixing.rate) - slew_lags, initial=0.0))
            signal = command @ np.vstack([system.rigid_body, slewed])
            signal = system.delay(f"{position.name}_delay", signal, part.servo.delay * servos)
            signal = system.lag(f"{position.name}_servo", signal, part.servo.lag * servos + rate_lag)
            system.rates[: len(STATES)] += np.outer(effect, signal)
    return _model(system.slopes(), tuple(system.names), inputs)


class _LinearSystem:
    """Grows by a block at a time. A signal is a row of factors: on each state that there may be, then on each input."""

    def __init__(self, inputs: int, most_added: int) -> None:
        self._states, self.inputs = np.split(np.eye(len(STATES) + most_added + inputs), [-inputs])
        self.names, self.rigid_body = list(STATES), self._states[: len(STATES)]
        self.rates = np.zeros_like(self._states)
        """Each state's derivative, as a signal."""

    def lag(self, name: str, signal: Floats, seconds: float) -> Floats:
        if not seconds:
            return signal
        self.names.append(name)
        lagged: Floats = self._states[row := len(self.names) - 1]
        self.rates[row] = (signal - lagged) / seconds
        return lagged

    def delay(self, name: str, signal: Floats, seconds: float) -> Floats:
        """Padé's approximation of second order: (1 - Ts/2 + T²s²/12) / (1 + Ts/2 + T²s²/12)."""
        if not seconds:
            return signal
        self.names += [f"{name}_1", f"{name}_2"]
        first, second = self._states[rows := slice(len(self.names) - 2, len(self.names))]
        self.rates[rows] = second / seconds, 12.0 * (signal - first - 0.5 * second) / seconds
        return np.asarray(signal - second)

    def slopes(self) -> Floats:
        return np.delete(self.rates[: len(self.names)], slice(len(self.names), len(self._states)), axis=1)


def _model(slopes: Floats, states: tuple[str, ...], inputs: Sequence[LinearInput]) -> LinearModel:
    size = len(states)
    model = LinearModel(slopes[:, :size], slopes[:, size:], np.eye(size), np.zeros((size, len(inputs))))
    model.states, model.inputs = states, tuple(each.name for each in inputs)
    return model


def _jacobians(
    evaluator: ForceEvaluator,
    source: Batch,
    index: int,
    inputs: Sequence[LinearInput],
    held: Sequence[LinearInput] = (),
) -> tuple[Floats, Floats]:
    """Of the states' derivatives and of the parts' values, by the states and then the inputs. `held` parts stay."""
    batch = Batch(evaluator.compiled, 1)
    batch.write(slice(None), source.read(slice(index, index + 1)))
    state, size = batch.state, len(STATES) + len(inputs)
    heading, pitch, bank = euler_from_dcm(dcm_from_quat(Quat(*state.attitude[0])))
    velocity_body = to_body(state.attitude, state.velocity_ned - state.wind_ned)[0]
    centre = [*velocity_body, *state.rates_body[0], bank, pitch, heading, 0, 0, -state.position_ned[0, 2]]
    steps = np.diag(_STATE_STEPS + [_INPUT_STEP] * len(inputs))
    changes = np.vstack([steps, -steps])
    controls = {name: np.repeat(values, 2 * size, axis=0) for name, values in vars(batch.controls).items()}
    for each in held:
        controls[each.control][:, each.columns] = _present(batch, each)[0]
    for each, change in zip(inputs, changes[:, len(STATES) :].T, strict=True):
        value, low, high = _present(batch, each)
        change[:] = np.clip(change, np.max(low - value), np.min(high - value))  # at a stop it is stepped one way only
        controls[each.control][(slice(None), each.columns) if each.columns else ...] = np.add.outer(change, value)

    points = centre + changes[:, : len(STATES)]
    (p, q, r), (banks, pitches, headings) = points[:, 3:6].T, points[:, 6:9].T
    attitude = np.array(quat_from_euler(headings, pitches, banks)).T
    setup = np.repeat(evaluator.setup_of(batch), 2 * size, axis=0)
    settled = evaluator.settled(points[:, 11], attitude, points[:, :3], points[:, 3:6], controls, setup)
    linear, angular = evaluator.unsteady_accelerations(settled)
    heading_rate = (q * np.sin(banks) + r * np.cos(banks)) / np.cos(pitches)
    euler_rates = np.array([p + heading_rate * np.sin(pitches), q * np.cos(banks) - r * np.sin(banks), heading_rate]).T
    rates = np.hstack([linear, angular, euler_rates, to_ned(attitude, points[:, :3]) * [1, 1, -1]])
    widths = np.maximum(np.diag(changes[:size] - changes[size:]), 1e-12)
    rate_slopes, part_slopes = ((x[:size] - x[size:]).T / widths for x in (rates, settled.state.part_values))
    return rate_slopes, part_slopes


def present_input(batch: Batch, each: LinearInput) -> Floats:
    """For each aircraft; and, for parts and engines, each of their columns."""
    value = batch.controls[each.control]
    if each.control == "engine_throttle":
        value = np.where(np.isnan(value), batch.controls.throttle[:, None], value)
    value = batch.state.part_values if each.control == "part_override" else value
    return value[:, list(each.columns)] if each.columns else value


def _present(batch: Batch, each: LinearInput) -> tuple[Floats, Floats, Floats]:
    """An input's value, and its lowest and highest."""
    airframe, columns = batch.compiled.airframe, list(each.columns)
    value = present_input(batch, each)[0]
    low, high = np.array([0.0, 1.0] if each.control in LEVERS else [-1.0, 1.0])
    if each.control == "part_override":
        low, high = np.array([[airframe.parts[n].mixing.low, airframe.parts[n].mixing.high] for n in columns]).T
    elif each.control in ("throttle", "engine_throttle"):
        low, high = np.array([0.0, airframe.max_throttle])
    return np.clip(value, low, high), low, high
