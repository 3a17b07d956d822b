"""From a task's true columns to the observation: late, biased and noisy if asked, and always within its space."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError, suggestion
from hingeline.learn.compiling import compiled
from hingeline.learn.draws import Draws
from hingeline.simulation.reset import Keys, splitmix64

_BUILT_IN_LIMIT = 10.0
_LONGEST_DELAY = 100
Observations = NDArray[np.float32]
PerColumn = float | Mapping[str, float]


class Sensors:
    """Reading twice at one step of an episode gives the same, so some may restart while the others stay as they are."""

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
        self._noisy, self._biased, self._late = map(np.flatnonzero, (self._noise, self._bias, delays))
        self._delays = delays[self._late, None].astype(int)
        self._history = np.zeros((int(delays.max()) + 1, len(self._late), count))
        self._keys, self._offsets = np.zeros(count, np.uint64), np.zeros((len(self._biased), count))

    def restart(self, which: Ints, keys: Keys) -> None:
        self._keys[which] = keys
        if len(self._biased):
            self._offsets[:, which] = Draws(keys).normal(0.0, self._bias[self._biased], len(self._biased)).T

    def read(self, columns: Mapping[str, Any], steps: Ints) -> Observations:
        """`steps` is how many each episode has taken."""
        table = self._table_of(columns)
        if len(self._late):
            rows, everyone, length = np.arange(len(self._late))[:, None], np.arange(self._count), len(self._history)
            self._history[steps % length, rows, everyone] = table[self._late]
            table[self._late] = self._history[np.maximum(steps - self._delays, 0) % length, rows, everyone]
        if len(self._biased):
            table[self._biased] += self._offsets
        if len(self._noisy):
            random = Draws(splitmix64(self._keys, steps + len(self.names)))  # the bias has the entries before these
            table[self._noisy] += random.normal(0.0, self._noise[self._noisy], len(self._noisy)).T
        observations = np.empty((self._count, len(self.names)), np.float32)
        if not compiled(_clip, "(f8[:, ::1], f8[::1], f4[:, ::1])")(table, self._limits, observations):
            index, column = np.argwhere(~np.isfinite(observations))[0]
            raise not_finite(f"The observation '{self.names[column]}'", table[column, index], index, "observe")
        return observations

    def _table_of(self, columns: Mapping[str, Any]) -> Floats:
        """By name, so that a column keeps its place in whatever order it is given."""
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


def not_finite(what: str, value: float, index: int, method: str) -> HingelineError:
    shown = "NaN" if math.isnan(value) else f"{value:g}" + ", too large for float32," * math.isfinite(value)
    return HingelineError(f"{what} is {shown} in environment {index}. Make the task's {method} give a finite number.")


def _clip(table: Floats, limits: Floats, observations: Observations) -> bool:
    """False if any observation is not finite."""
    are_finite = True
    for index in range(len(observations)):
        for column in range(len(table)):
            value, limit = table[column, index], limits[column]
            observation = np.float32(limit if value > limit else -limit if value < -limit else value)
            observations[index, column] = observation
            are_finite &= math.isfinite(observation)
    return are_finite


def _by_column(what: str, given: PerColumn, names: tuple[str, ...]) -> Floats:
    values = given if isinstance(given, Mapping) else dict.fromkeys(names, given)
    for name, value in values.items():
        if name not in names:
            raise HingelineError(f"{what} names '{name}', which is not observed. {suggestion(str(name), names)}")
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise HingelineError(f"{what} is a number, 0 or more, or a dict of them by column, not {value!r}.")
    return np.array([values.get(name, 0.0) for name in names], float)
