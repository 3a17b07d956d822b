"""A task's action and observation spaces: from actions to controls, and from true values to what is observed."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.devices import array_module
from hingeline.common.errors import HingelineError, suggestion
from hingeline.compiler.arguments import BoundKernel
from hingeline.compiler.kernel import bind
from hingeline.learn.compiled_loops import BindsOnFirstUse, clip_observations, find_nan, scale_actions
from hingeline.learn.task import BatchRng
from hingeline.simulation.core import core_of
from hingeline.simulation.reset import Keys, splitmix64
from hingeline.simulation.simulation import Simulation, columns_named

_CENTRED = ("pitch", "roll", "yaw", "trim", "roll_trim", "yaw_trim")
_LEVERS = ("throttle", "flaps", "airbrake", "gear", "brake", "brake_left", "brake_right")
_BUILT_IN_LIMIT = 10.0
_LONGEST_DELAY = 100

Observations = NDArray[np.float32]
PerColumn = float | Mapping[str, float]
"""One number for all observation columns, or numbers by column name."""


class _Target(NamedTuple):
    """What an action sets: a member of `sim.controls`, or one column of it."""

    action: int
    control: str
    column: int | None
    low: float
    high: float


class ActionMap(BindsOnFirstUse):
    """Maps each action linearly from ±1 to its control's range, so that 0 is a centred stick or a half-open lever.

    An action may also name a part or an engine, as `Simulation.command` does.
    """

    def __init__(self, sim: Simulation, names: Sequence[str]) -> None:
        if not (isinstance(names, tuple | list) and names):
            raise HingelineError(f"A task's actions are a tuple of controls, such as ('pitch',), not {names!r}.")
        self._sim, self.names = sim, tuple(names)
        self._targets = [target for action, name in enumerate(names) for target in _targets_of(sim, action, name)]
        if len({(target.control, target.column) for target in self._targets}) < len(self._targets):
            raise HingelineError(f"Two of the actions {self.names} set the same thing. Leave one of them out.")
        xp = array_module(sim.state.time)
        self._sources = np.array([target.action for target in self._targets], np.int64)
        self._centres = np.array([(target.high + target.low) / 2 for target in self._targets])
        self._half_ranges = np.array([(target.high - target.low) / 2 for target in self._targets])
        self._actions, self._has_nan = xp.zeros((sim.count, len(names))), xp.zeros(1, bool)

    @cached_property
    def _find_nan(self) -> BoundKernel:
        return bind(find_nan, self._sim.count, self._actions, self._has_nan)

    @cached_property
    def _scale(self) -> BoundKernel:
        arrays = ((self._sim.controls[target.control], target.column) for target in self._targets)
        controls = tuple(array if column is None else array[:, column] for array, column in arrays)
        ranges = self._centres, self._half_ranges
        return bind(scale_actions, self._sim.count, self._actions, self._sources, *ranges, controls)

    def part_positions(self) -> dict[str, Floats]:
        """Where each part that an action sets has got to, from -1 to 1."""
        return {
            f"{self.names[target.action]}_position": self._as_action(n, self._sim.state.part_values[:, target.column])
            for n, target in enumerate(self._targets)
            if target.control == "part_override"
        }

    def _as_action(self, target: int, values: Floats) -> Floats:
        return cast(Floats, np.clip((values - self._centres[target]) / (self._half_ranges[target] or 1.0), -1.0, 1.0))

    def apply(self, actions: Any, shape: tuple[int, ...]) -> None:
        """Set the controls. `shape` is the action space's."""
        try:
            numbers = array_module(self._actions).asarray(actions, float)
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape != shape:
            given = f"of shape {numbers.shape}" if numbers.size > 1 else repr(actions)
            raise HingelineError(f"step takes numbers of shape {shape} for {', '.join(self.names)}, not {given}.")
        self._actions[...] = numbers
        self._find_nan.run()
        if self._has_nan[0]:
            self._has_nan[0], (index, column) = False, np.argwhere(np.isnan(self._actions))[0].tolist()
            raise HingelineError(f"The {self.names[column]} action is NaN in environment {index}.")
        self._scale.run()

    def from_controls(self) -> NDArray[np.float32]:
        """The actions that would do as the controls do. To find them for parts, it changes the simulation's state."""
        sim, actions = self._sim, np.zeros(self._actions.shape, np.float32)
        if parts := [target.column for target in self._targets if target.control == "part_override"]:
            sim.controls.part_override[:, np.array(parts)] = np.nan
            core_of(sim).batch.settle(sim.world)
        for n, (action, control, column, _, _) in enumerate(self._targets):
            if control == "part_override":
                values = sim.state.part_values[:, column]
            else:
                values = sim.controls["throttle" if control == "engine_throttle" else control]
            actions[:, action] = self._as_action(n, values)
        return actions


def _targets_of(sim: Simulation, action: int, name: str) -> list[_Target]:
    ranges = dict.fromkeys((*_CENTRED, *sim.physics.axes), (-1.0, 1.0)) | dict.fromkeys(_LEVERS, (0.0, 1.0))
    ranges["throttle"] = 0.0, sim.max_throttle
    if name in ranges:
        return [_Target(action, name, None, *ranges[name])]
    are_engines, columns = columns_named(sim.aircraft, name, list(ranges))
    if are_engines:
        return [_Target(action, "engine_throttle", column, *ranges["throttle"]) for column in columns]
    rows = {column: core_of(sim).airframe.parts[column].mixing for column in columns}
    if any(row.spins for row in rows.values()):
        raise HingelineError(f"'{name}' spins, so no action can place it. Name a surface or an engine.")
    return [_Target(action, "part_override", column, row.low, row.high) for column, row in rows.items()]


class SensorModel(BindsOnFirstUse):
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
        xp: Any,
    ) -> None:
        self.names, self._count = names, count
        self._limits = np.array([_BUILT_IN_LIMIT if name in built_in else math.inf for name in names])
        self.space = Box(-self._limits.astype(np.float32), self._limits.astype(np.float32), dtype=np.float32)
        noises, biases = _by_column("noise", noise, names), _by_column("bias", bias, names)
        delays = _by_column("delay", delay, names)
        if (delays % 1).any() or delays.max() > _LONGEST_DELAY:
            raise HingelineError(f"delay is a whole number of decisions, up to {_LONGEST_DELAY}, not {delay!r}.")
        errors = noises, biases, delays.astype(int)
        self._noisy, self._biased, self._delayed = (xp.asarray(np.flatnonzero(sizes)) for sizes in errors)
        self._noises, self._biases, self._delays = (xp.asarray(sizes[sizes > 0, None]) for sizes in errors)
        self._history = xp.zeros((int(delays.max()) + 1, len(self._delayed), count))
        self._keys, self._offsets = xp.zeros(count, np.uint64), xp.zeros((len(self._biased), count))
        self._is_exact = not (len(self._noisy) or len(self._biased) or len(self._delayed))
        self.true_values = xp.zeros((count, len(names)))
        """(environment, column): what the task last observed."""
        self._sensed = self.true_values if self._is_exact else self.true_values.copy()
        self._observations: Observations = xp.zeros((count, len(names)), np.float32)
        self._has_fault = xp.zeros(1, bool)

    @cached_property
    def _clip(self) -> BoundKernel:
        limits = tuple(self._limits.tolist())
        return bind(clip_observations, self._count, self._sensed, limits, self._observations, self._has_fault)

    def restart(self, which: Ints, keys: Keys) -> None:
        """Draw the biases of those environments' new episodes."""
        self._keys[which] = keys
        if len(self._biased):
            self._offsets[:, which] = self._biases * BatchRng(keys).normal(size=len(self._biased)).T

    def read(self, steps: Ints) -> Observations:
        """The observations of `true_values`. `steps` is how many each episode has taken."""
        if not self._is_exact:
            self._sensed[:] = self.true_values
            self._add_errors(self._sensed.T, steps)
        self._clip.run()
        if self._has_fault[0]:
            self._has_fault[0], (index, column) = False, np.argwhere(~np.isfinite(self._observations))[0].tolist()
            what = f"The observation '{self.names[column]}'"
            raise not_finite_error(what, float(self._sensed[index, column]), index, "observe")
        return self._observations.copy()

    def _add_errors(self, table: Floats, steps: Ints) -> None:
        if len(self._delayed):
            xp, length = array_module(table), len(self._history)
            rows, everyone = xp.arange(len(self._delayed))[:, None], xp.arange(self._count)
            self._history[steps % length, rows, everyone] = table[self._delayed]
            table[self._delayed] = self._history[np.maximum(steps - self._delays, 0) % length, rows, everyone]
        if len(self._biased):
            table[self._biased] += self._offsets
        if len(self._noisy):
            random = BatchRng(splitmix64(self._keys, steps + len(self.names)))  # lower counters drew the biases
            table[self._noisy] += self._noises * random.normal(size=len(self._noisy)).T

    def set_columns(self, columns: Mapping[str, Any]) -> None:
        """Fill `true_values`. Columns are looked up by name, so the order in which they are given may change."""
        if len(columns) == len(self.names):
            try:
                table = array_module(self.true_values).array([columns[name] for name in self.names], float)
                if table.shape == (len(self.names), self._count):
                    self.true_values[:] = table.T
                    return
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
