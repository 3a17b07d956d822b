"""A batch of episodes of one task: all that the single and the vector environment share."""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hingeline.autopilot.autopilot import Autopilot
from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.errors import HingelineError, suggestion
from hingeline.learn.actions import Actions
from hingeline.learn.inside import block_of
from hingeline.learn.readings import Readings, read_into
from hingeline.learn.sensors import Observations, PerColumn, Sensors, not_finite
from hingeline.learn.starts import Starts
from hingeline.learn.task import Task, observed_names
from hingeline.loading.load import load
from hingeline.simulation.simulation import Simulation

_LEAST_PHYSICS_RATE = 120
_FOR_THE_SIMULATION = ("physics", "world", "threads", "dtype")


class Episodes:
    def __init__(
        self,
        task: type[Task] | str,
        count: int,
        /,
        *,
        aircraft: Any = "trainer",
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
        self.decision_rate, self._physics_steps = decision_rate, math.ceil(_LEAST_PHYSICS_RATE / decision_rate - 1e-9)
        passed_on = {name: settings.pop(name) for name in _FOR_THE_SIMULATION if name in settings}
        self.sim = Simulation(load(aircraft), count, dt=1 / (decision_rate * self._physics_steps), **passed_on)
        self.task = kind(self.sim, **settings)
        if not hasattr(self.task, "sim"):
            raise HingelineError(f"{kind.__name__}.__init__ must call super().__init__(sim).")
        self.actions, self.starts = Actions(self.sim, self.task.actions), Starts(self.task, randomise)
        self.everyone, self.steps = np.arange(count), np.zeros(count, int)
        self._read_all()
        names, built_in = observed_names(self.task, self._now)
        self.sensors = Sensors(names, built_in, count, noise, bias, delay)
        self.observation_space = self.sensors.space
        self.action_space = Box(-1.0, 1.0, (len(self.actions.names),), np.float32)
        self._autopilot: Autopilot | None = None
        self._advice: NDArray[np.float32] | None = None
        self._is_new_to_autopilot, self.has_started = np.ones(count, bool), False

    def _read_all(self) -> None:
        self._table = np.empty((len(Readings._fields), len(self.everyone)))  # a new one, as a task may keep the last
        self._read(self.everyone)

    def _read(self, which: Ints) -> None:
        read_into(self._table, self.sim, which)
        self._now, self._advice = Readings(*self._table), None
        self.task.measure(self._now)

    def restart(self, which: Ints, options: Mapping[str, Any]) -> None:
        self.sensors.restart(which, self.starts.take(which, options))
        self.steps[which], self._is_new_to_autopilot[which], self.has_started = 0, True, True
        self._read(which)

    def step(
        self, actions: Any, shape: tuple[int, ...], over: Bools | bool = False
    ) -> tuple[Floats, Bools, Bools | None]:
        """The rewards, and which episodes have ended and succeeded. Those that were `over` are not checked."""
        self._need_start()
        self.actions.apply(actions, shape)
        self.sim.step(self._physics_steps)
        self.steps += 1
        self._read_all()
        task, now = self.task, self._now
        rewards = self._for_each("reward", task.reward(now), float, over)
        ended, succeeded = self._for_each("ended", task.ended(now), bool, over), task.succeeded(now)
        return rewards, ended, None if succeeded is None else self._for_each("succeeded", succeeded, bool, over)

    def _for_each(self, method: str, values: Any, kind: type, over: Bools | bool) -> NDArray[Any]:
        array = np.asarray(values)
        if array.shape != self.steps.shape:
            if array.shape or values is None:
                raise HingelineError(f"{type(self.task).__name__}.{method} must return one value for each environment.")
            array = np.full(self.steps.shape, array)
        if array.dtype.kind != "b":
            is_finite = np.isfinite(array := array.astype(float, copy=False))
            if np.count_nonzero(is_finite) < len(array):  # quicker than all() on a few
                for index in np.flatnonzero(~(is_finite | over)).tolist():
                    raise not_finite(f"{type(self.task).__name__}.{method}", array[index], index, method)
        return array.astype(kind)

    def observe(self) -> Observations:
        return self.sensors.read(self.task.observe(self._now), self.steps)

    def autopilot_actions(self) -> NDArray[np.float32]:
        """The autopilot works the real controls, so the simulation is put back once they have been read."""
        self._need_start()
        if self._advice is None:
            self._autopilot = self._autopilot or Autopilot(self.sim)
            self.task.guide(self._autopilot, self._now, self._is_new_to_autopilot.copy())
            self._is_new_to_autopilot[:], before = False, block_of(self.sim).copy()
            self._autopilot.update(1 / self.decision_rate)
            self._advice = self.actions.of_controls()
            block_of(self.sim)[:] = before
        return self._advice.copy()

    def _need_start(self) -> None:
        if not self.has_started:
            raise HingelineError("No episode has started. Call reset() first.")


def _task_class(task: Any, settings: Mapping[str, Any]) -> type[Task]:
    kind = load_env_creator(task) if isinstance(task, str) and task.count(":") == 1 else task
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise HingelineError(f"task must be a subclass of hingeline.learn.Task, or its 'module:Class', not {task!r}.")
    own = list(inspect.signature(kind).parameters.values())[1:]
    shared = [p.name for p in inspect.signature(Episodes).parameters.values() if p.kind is p.KEYWORD_ONLY]
    known = [*shared, *_FOR_THE_SIMULATION, *(parameter.name for parameter in own)]
    for name in settings:
        if name not in known and not any(parameter.kind is parameter.VAR_KEYWORD for parameter in own):
            raise HingelineError(f"{kind.__name__} takes no '{name}'. {suggestion(name, known)}")
    return kind
