"""A batch of episodes of one task: all that the single and the vector environment share."""

import inspect
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hingeline.autopilot.autopilot import Autopilot
from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.devices import array_module
from hingeline.common.errors import HingelineError, suggestion
from hingeline.learn.compiled_loops import BindsOnFirstUse, EnvironmentLoop, state_members, store_readings
from hingeline.learn.compiled_task import CompiledTask
from hingeline.learn.reset_pool import ResetPool
from hingeline.learn.spaces import ActionMap, Observations, PerColumn, SensorModel, not_finite_error
from hingeline.learn.task import Readings, Task, observed_names
from hingeline.loading.load import load
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

_MIN_PHYSICS_RATE_HZ = 120
_SIMULATION_OPTIONS = ("physics", "world", "threads", "dtype", "device")


class EpisodeBatch(BindsOnFirstUse):
    """Steps and resets `count` episodes in one simulation. Its keywords are the options of `gymnasium.make`."""

    def __init__(
        self,
        task: type[Task] | str,
        count: int,
        /,
        *,
        aircraft: Any = "trainer",
        actions: Sequence[str] | None = None,
        decision_rate: float = 10,
        randomise: Mapping[str, Any] | None = None,
        noise: PerColumn = 0.0,
        bias: PerColumn = 0.0,
        delay: PerColumn = 0,
        **settings: Any,
    ) -> None:
        kind = _task_class(task, settings)
        if not (isinstance(decision_rate, int | float | np.integer) and 1 <= decision_rate <= 1000):
            raise HingelineError(f"decision_rate is the actions a second, from 1 to 1,000, not {decision_rate!r}.")
        self.decision_rate, self._physics_steps = decision_rate, math.ceil(_MIN_PHYSICS_RATE_HZ / decision_rate - 1e-9)
        sim_options = {name: settings.pop(name) for name in _SIMULATION_OPTIONS if name in settings}
        self.sim = Simulation(load(aircraft), count, dt=1 / (decision_rate * self._physics_steps), **sim_options)
        self.task = kind(self.sim, **settings)
        if not hasattr(self.task, "sim"):
            raise HingelineError(f"{kind.__name__}.__init__ must call super().__init__(sim).")
        self.actions = ActionMap(self.sim, self.task.actions if actions is None else actions)
        self.resets = ResetPool(self.task, randomise)
        xp = array_module(self.sim.state.time)
        self.all_indices, self.steps = xp.arange(count), xp.zeros(count, int)
        self._readings = xp.zeros((count, len(Readings._fields)))
        self.task.measure(self._read(self.all_indices))
        names, built_in = observed_names(self.task, self._now)
        self._part_names = tuple(self.actions.part_positions())
        self.sensors = SensorModel(
            (*names, *self._part_names), {*built_in, *self._part_names}, count, noise, bias, delay, xp
        )
        self._compiled, self._is_compiled = CompiledTask(self.task, self.sensors.true_values), False
        self.observation_space = self.sensors.space
        self.action_space = Box(-1.0, 1.0, (len(self.actions.names),), np.float32)
        self._autopilot: Autopilot | None = None
        self._autopilot_arrays: dict[str, NDArray[Any]] = {}
        self._autopilot_actions: NDArray[np.float32] | None = None
        self._is_new_to_autopilot, self.has_started = xp.ones(count, bool), False

    @cached_property
    def _store_readings(self) -> EnvironmentLoop:
        members = {"state": state_members(self.sim), "table": self._readings}
        return EnvironmentLoop(store_readings, members, self.sim.count)

    def _read(self, which: Ints) -> Readings:
        """Read those environments afresh. The arrays are new, since a task may keep the last."""
        self._store_readings.run(which, self.sim.threads)
        self._now = Readings(*self._readings.T.copy())
        return self._now

    def _measure(self, which: Ints, has_stepped: bool) -> None:
        """If the task is compiled, this also finds all that its other methods would give."""
        self._autopilot_actions = None
        if self._compiled.applies() is not self._is_compiled:  # what the other way last found is out of date
            self._is_compiled, which = not self._is_compiled, self.all_indices
        if self._is_compiled:
            self._compiled.run(which, has_stepped)
        else:
            self.task.measure(self._read(which))

    def restart(self, which: Ints, options: Mapping[str, Any]) -> None:
        self.sensors.restart(which, self.resets.take(which, options))
        self.steps[which], self._is_new_to_autopilot[which], self.has_started = 0, True, True
        self._measure(which, False)

    def step(
        self, actions: Any, shape: tuple[int, ...], over: Bools | bool = False
    ) -> tuple[Floats, Bools, Bools | None]:
        """The rewards, and which episodes have ended and succeeded. Those that were `over` are not checked."""
        self._require_reset()
        self.actions.apply(actions, shape)
        self.sim.step(self._physics_steps)
        self.steps += 1
        self._measure(self.all_indices, True)
        if self._is_compiled:
            found = self._compiled
            if found.has_fault[0, 0]:
                found.has_fault[0, 0] = False
                self._checked_result("reward", found.rewards, float, over)
            return found.rewards.copy(), found.ended.copy(), found.succeeded.copy()
        task, now = self.task, self._now
        rewards = self._checked_result("reward", task.reward(now), float, over)
        ended, succeeded = self._checked_result("ended", task.ended(now), bool, over), task.succeeded(now)
        return rewards, ended, None if succeeded is None else self._checked_result("succeeded", succeeded, bool, over)

    def _checked_result(self, method: str, values: Any, kind: type, over: Bools | bool) -> NDArray[Any]:
        """What a task's method returned, as a finite value for each environment."""
        array: NDArray[Any] = array_module(self.steps).asarray(() if values is None else values)
        if array.shape != self.steps.shape:
            if array.shape:
                raise HingelineError(f"{type(self.task).__name__}.{method} must return one value for each environment.")
            array = np.broadcast_to(array, self.steps.shape)
        if array.dtype.kind != "b":
            is_finite = np.isfinite(array := array.astype(float, copy=False))
            if np.count_nonzero(is_finite) < len(array):  # quicker than all() on a few
                for index in np.flatnonzero(~(is_finite | over)).tolist():
                    raise not_finite_error(f"{type(self.task).__name__}.{method}", float(array[index]), index, method)
        return array.astype(kind)

    def observe(self) -> Observations:
        """The task's columns, and then the position of each part that an action sets."""
        positions = self.actions.part_positions() if self._part_names else {}
        if not self._is_compiled:
            self.sensors.set_columns({**self.task.observe(self._now), **positions})
        elif positions:
            self.sensors.true_values[:, -len(positions) :] = np.stack(list(positions.values()), axis=1)
        return self.sensors.read(self.steps)

    def autopilot_actions(self) -> NDArray[np.float32]:
        self._require_reset()
        if self.sim.device != "cpu":
            raise HingelineError('The autopilot runs on the CPU. For its actions, leave device="cuda" out.')
        if self._autopilot_actions is None:
            with self._baseline_autopilot() as autopilot:
                now = self._read(self.all_indices) if self._is_compiled else self._now
                self.task.guide(autopilot, now, self._is_new_to_autopilot.copy())
                self._is_new_to_autopilot[:] = False
                autopilot.update(1 / self.decision_rate)
                self._autopilot_actions = self.actions.from_controls()
        return self._autopilot_actions.copy()

    @contextmanager
    def _baseline_autopilot(self) -> Iterator[Autopilot]:
        """An autopilot that leaves the simulation as it was: its controls, and the state of a user's own autopilot.

        The arrays are put back directly, since a viewer or a recorder takes a `restore` for a reset.
        """
        core = core_of(self.sim)
        data, named_arrays = core.batch.data.copy(), core.named_arrays
        core.named_arrays = self._autopilot_arrays
        try:
            self._autopilot = self._autopilot or Autopilot(self.sim)
            yield self._autopilot
        finally:
            core.batch.data[:], core.named_arrays = data, named_arrays

    def _require_reset(self) -> None:
        if not self.has_started:
            raise HingelineError("No episode has started. Call reset() first.")


def _task_class(task: Any, settings: Mapping[str, Any]) -> type[Task]:
    kind = load_env_creator(task) if isinstance(task, str) and task.count(":") == 1 else task
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise HingelineError(f"task must be a subclass of hingeline.learn.Task, or its 'module:Class', not {task!r}.")
    own = list(inspect.signature(kind).parameters.values())[1:]
    shared = [p.name for p in inspect.signature(EpisodeBatch).parameters.values() if p.kind is p.KEYWORD_ONLY]
    known = [*shared, *_SIMULATION_OPTIONS, *(parameter.name for parameter in own)]
    for name in settings:
        if name not in known and not any(parameter.kind is parameter.VAR_KEYWORD for parameter in own):
            raise HingelineError(f"{kind.__name__} takes no '{name}'. {suggestion(name, known)}")
    return kind
