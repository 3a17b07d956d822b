"""A task's action and observation spaces: from actions to controls, and from true values to what is observed."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError, suggestion
from hingeline.learn.compiled_loops import clip_observations, scale_actions
from hingeline.learn.task import BatchRng
from hingeline.simulation.reset import Keys, splitmix64
from hingeline.simulation.simulation import Simulation

_CENTRED = ("pitch", "roll", "yaw", "trim", "roll_trim", "yaw_trim")
_LEVERS = ("throttle", "flaps", "airbrake", "gear", "brake")
_BUILT_IN_LIMIT = 10.0
_LONGEST_DELAY = 100

Observations = NDArray[np.float32]
PerColumn = float | Mapping[str, float]
"""One number for all observation columns, or numbers by column name."""


class ActionMap:
    """Maps each action linearly from ±1 to its control's range, so that 0 is a centred stick or a half-open lever."""

    def __init__(self, sim: Simulation, names: tuple[str, ...]) -> None:
        known = (*_CENTRED, *_LEVERS, *sim.physics.axes)
        if isinstance(names, str) or not names:
            raise HingelineError(f"A task's actions are a tuple of controls, such as ('pitch',), not {names!r}.")
        for name in names:
            if name not in known:
                raise HingelineError(f"There is no control '{name}' for an action. {suggestion(name, known)}")
        self._sim, self.names = sim, tuple(names)
        travels = {**dict.fromkeys(_LEVERS, 1.0), "throttle": sim.max_throttle}
        self._centres = np.array([travels.get(name, 0.0) / 2 for name in names])
        self._half_ranges = np.array([travels.get(name, 2.0) / 2 for name in names])

    def apply(self, actions: Any, shape: tuple[int, ...]) -> None:
        """Set the controls. `shape` is the action space's."""
        try:
            numbers = np.array(actions, float, order="C")
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape != shape:
            given = f"of shape {numbers.shape}" if numbers.size > 1 else repr(actions)
            raise HingelineError(f"step takes numbers of shape {shape} for {', '.join(self.names)}, not {given}.")
        numbers = numbers.reshape(-1, len(self.names))
        settings = np.empty(numbers.shape[::-1])
        if not scale_actions(numbers, self._centres, self._half_ranges, settings):
            index, column = np.argwhere(np.isnan(numbers))[0]
            raise HingelineError(f"The {self.names[column]} action is NaN in environment {index}.")
        controls = vars(self._sim.controls)
        for row, name in enumerate(self.names):
            controls[name][:] = settings[row]

    def from_controls(self) -> NDArray[np.float32]:
        """The actions that would put the controls where they are."""
        controls = np.column_stack([getattr(self._sim.controls, name) for name in self.names])
        return np.array(np.clip((controls - self._centres) / self._half_ranges, -1.0, 1.0), np.float32)


class SensorModel:
    """Applies delay, bias and Gaussian noise to a task's columns, clips the built-in ones, and refuses NaN.

    Noise depends only on the episode's key and step, so reading again after some episodes reset changes no others.
    """

    def __init__(
        self,
        names: tuple[str, ...],
        built_in: Collection[str],
        count: int,
        noise: PerColumn,
        bias: PerColumn,
        delay: PerColumn,
    ) -> None:
        self.names, self._count = names, count
        self._limits = np.array([_BUILT_IN_LIMIT if name in built_in else math.inf for name in names])
        self.space = Box(-self._limits.astype(np.float32), self._limits.astype(np.float32), dtype=np.float32)
        self._noise, self._bias = _by_column("noise", noise, names), _by_column("bias", bias, names)
        delays = _by_column("delay", delay, names)
        if (delays % 1).any() or delays.max() > _LONGEST_DELAY:
            raise HingelineError(f"delay is a whole number of decisions, up to {_LONGEST_DELAY}, not {delay!r}.")
        self._noisy, self._biased, self._delayed = map(np.flatnonzero, (self._noise, self._bias, delays))
        self._delays = delays[self._delayed, None].astype(int)
        self._history = np.zeros((int(delays.max()) + 1, len(self._delayed), count))
        self._keys, self._offsets = np.zeros(count, np.uint64), np.zeros((len(self._biased), count))

    def restart(self, which: Ints, keys: Keys) -> None:
        """Draw the biases of those environments' new episodes."""
        self._keys[which] = keys
        if len(self._biased):
            self._offsets[:, which] = BatchRng(keys).normal(0.0, self._bias[self._biased], len(self._biased)).T

    def read(self, columns: Mapping[str, Any], steps: Ints) -> Observations:
        """`steps` is how many each episode has taken."""
        table = self._table_of(columns)
        if len(self._delayed):
            rows, everyone, length = np.arange(len(self._delayed))[:, None], np.arange(self._count), len(self._history)
            self._history[steps % length, rows, everyone] = table[self._delayed]
            table[self._delayed] = self._history[np.maximum(steps - self._delays, 0) % length, rows, everyone]
        if len(self._biased):
            table[self._biased] += self._offsets
        if len(self._noisy):
            random = BatchRng(splitmix64(self._keys, steps + len(self.names)))  # lower counters drew the biases
            table[self._noisy] += random.normal(0.0, self._noise[self._noisy], len(self._noisy)).T
        observations = np.empty((self._count, len(self.names)), np.float32)
        if not clip_observations(table, self._limits, observations):
            index, column = np.argwhere(~np.isfinite(observations))[0]
            raise not_finite_error(f"The observation '{self.names[column]}'", table[column, index], index, "observe")
        return observations

    def _table_of(self, columns: Mapping[str, Any]) -> Floats:
        """(column, environment). Columns are looked up by name, so the order in which they are given may change."""
        if len(columns) == len(self.names):
            try:
                table = np.array([columns[name] for name in self.names], float)
                if table.shape == (len(self.names), self._count):
                    return table
            except (KeyError, TypeError, ValueError):
                pass
        shapes = ", ".join(f"{name} {np.shape(column)}" for name, column in columns.items())
        raise HingelineError(
            f"observe must always give the same columns, each of shape ({self._count},), not {shapes}."
        )


def not_finite_error(what: str, value: float, index: int, method: str) -> HingelineError:
    shown = "NaN" if math.isnan(value) else f"{value:g}" + ", too large for float32," * math.isfinite(value)
    return HingelineError(f"{what} is {shown} in environment {index}. Make the task's {method} give a finite number.")


def _by_column(what: str, given: PerColumn, names: tuple[str, ...]) -> Floats:
    values = given if isinstance(given, Mapping) else dict.fromkeys(names, given)
    for name, value in values.items():
        if name not in names:
            raise HingelineError(f"{what} names '{name}', which is not observed. {suggestion(str(name), names)}")
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise HingelineError(f"{what} is a number, 0 or more, or a dict of them by column, not {value!r}.")
    return np.array([values.get(name, 0.0) for name in names], float)
