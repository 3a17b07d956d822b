"""A task as a Gymnasium environment, single or vector, and its registration under an id."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.devices import is_on_gpu, to_cpu, to_device_of
from hingeline.common.errors import HingelineError
from hingeline.learn.episodes import EpisodeBatch
from hingeline.learn.spaces import Observations
from hingeline.learn.task import Task
from hingeline.simulation.simulation import Simulation

if TYPE_CHECKING:
    from hingeline.server.show import Viewer


class RenderModeError(HingelineError, TypeError):
    """Stable-Baselines3 asks every environment for "rgb_array", and does without only after a TypeError."""


class EnvBase:
    """What the single and the vector environment add to Gymnasium's members."""

    metadata: dict[str, Any] = {"render_modes": ["human"], "render_fps": 10}  # noqa: RUF012
    render_mode: str | None

    def __init__(self, task: type[Task] | str, count: int, render_mode: str | None, options: dict[str, Any]) -> None:
        self._viewer: Viewer | None = None
        if render_mode not in (None, "human"):
            raise RenderModeError(f"render_mode is 'human', for the viewer, or None, not {render_mode!r}.")
        self._episodes, self.render_mode = EpisodeBatch(task, count, **options), render_mode
        self.metadata = self.metadata | {"render_fps": self._episodes.decision_rate}

    @property
    def sim(self) -> Simulation:
        return self._episodes.sim

    @property
    def task(self) -> Task:
        return self._episodes.task

    @property
    def observation_names(self) -> tuple[str, ...]:
        return self._episodes.sensors.names

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._episodes.actions.names

    def render(self) -> None:
        """Open the viewer, if `render_mode` asks for it. It then draws by itself, and `step` keeps real time."""
        if self.render_mode and not self._viewer:
            from hingeline.server.show import show

            self._viewer = show(self.sim, realtime=True)

    def _close_viewer(self) -> None:
        if self._viewer:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_viewer": None}


class TaskEnv(EnvBase, gymnasium.Env[Observations, NDArray[np.float32]]):
    """What `gymnasium.make` wraps. It never truncates: that is left to Gymnasium's `TimeLimit`."""

    def __init__(self, task: type[Task] | str, render_mode: str | None = None, **options: Any) -> None:
        require_cpu_option(options, "A single environment")
        super().__init__(task, 1, render_mode, options)
        self.observation_space, self.action_space = self._episodes.observation_space, self._episodes.action_space
        self._shape = self._episodes.action_space.shape

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """`options` replace what the task's `start` draws."""
        super().reset(seed=seed)
        episodes = self._episodes
        if seed is None and not episodes.has_started:
            seed = int(self.np_random.integers(2**63))
        if seed is not None:
            episodes.resets.seed(episodes.all_indices, np.array([seed % 2**64], np.uint64))
        episodes.restart(episodes.all_indices, options or {})
        self.render()
        return episodes.observe()[0], {}

    def step(self, action: NDArray[np.float32]) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        rewards, ended, succeeded = self._episodes.step(action, self._shape)
        info = {} if succeeded is None else {"is_success": succeeded.item()}
        return self._episodes.observe()[0], rewards.item(), ended.item(), False, info

    def autopilot_action(self) -> NDArray[np.float32]:
        """What the autopilot would do now. It sees the true state, and asking changes nothing in the episode."""
        return np.asarray(self._episodes.autopilot_actions()[0])

    def close(self) -> None:
        self._close_viewer()


class TaskVectorEnv(EnvBase, VectorEnv[Observations, NDArray[np.float32], NDArray[Any]]):
    """What `gymnasium.make_vec` gives. Its results are those of a `SyncVectorEnv` of single environments."""

    def __init__(
        self,
        task: type[Task] | str,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._viewer = None  # Gymnasium calls `close` even if `__init__` raises
        if not (_is_whole(num_envs) and num_envs > 0):
            raise HingelineError(f"num_envs must be a whole number from 1 up, not {num_envs!r}.")
        if not (max_episode_steps in (None, -1) or (_is_whole(max_episode_steps) and max_episode_steps)):
            raise HingelineError(f"max_episode_steps is a whole number, or -1 for no limit, not {max_episode_steps!r}.")
        try:
            self._mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(repr(mode.value) for mode in AutoresetMode)
            raise HingelineError(f"autoreset_mode is an AutoresetMode or one of {modes}.") from None
        super().__init__(task, num_envs, render_mode, options)
        self.num_envs, self.metadata = int(num_envs), self.metadata | {"autoreset_mode": self._mode}
        self.single_observation_space = self._episodes.observation_space
        self.single_action_space = self._episodes.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._shape = self.num_envs, len(self.action_names)
        self._max_episode_steps, self._is_over = max_episode_steps, np.zeros_like(self._episodes.steps, bool)

    @property
    def _step_limit(self) -> int:
        """None means the task's own limit, as in `gymnasium.make`. `make_vec` sets the `spec` only after `__init__`."""
        steps = self._max_episode_steps or (self.spec.max_episode_steps if self.spec else None) or -1
        return sys.maxsize if steps == -1 else steps

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """A whole `seed` gives environment i the seed + i. `options` replace what the task's `start` draws."""
        episodes, options = self._episodes, dict(options or {})
        which, seeds = self._masked_indices(options.pop("reset_mask", None)), self._seeds(seed)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        if not episodes.has_started:
            if len(which) < self.num_envs:
                raise HingelineError("The first reset starts every environment. Leave reset_mask out.")
            episodes.resets.seed(which, self.np_random.integers(2**63, size=self.num_envs, dtype=np.uint64))
        seeded = {index: int(own) % 2**64 for index in which.tolist() if (own := seeds[index]) is not None}
        episodes.resets.seed(np.array([*seeded], int), np.array([*seeded.values()], np.uint64))
        if len(which) == self.num_envs:
            episodes.resets.discard()  # so that a change to the task's settings applies at once
        episodes.restart(to_device_of(episodes.steps, which), options)
        self._is_over[which] = False
        self.render()
        return episodes.observe(), {}

    def _masked_indices(self, mask: Any) -> Ints:
        if mask is None:
            return np.arange(self.num_envs)
        mask = np.asarray(to_cpu(mask))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise HingelineError(f"reset_mask must be {self.num_envs} booleans, of which one or more is true.")
        return np.flatnonzero(mask)

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if _is_whole(seed):
            return range(int(seed), int(seed) + self.num_envs)
        if np.shape(seed) != (self.num_envs,) or not all(own is None or _is_whole(own) for own in seed):
            raise HingelineError(f"seed must be a whole number from 0 up, or a list of {self.num_envs} of them.")
        return list(seed)

    def step(self, actions: NDArray[np.float32]) -> tuple[Observations, Floats, Bools, Bools, dict[str, Any]]:
        episodes, to_reset = self._episodes, np.flatnonzero(self._is_over)
        if len(to_reset) and self._mode is AutoresetMode.DISABLED:
            raise HingelineError(f"Environment {to_reset[0]} has ended. Call reset(options={{'reset_mask': ended}}).")
        rewards, terminated, succeeded = episodes.step(actions, self._shape, self._is_over)
        truncated = episodes.steps >= self._step_limit
        if len(to_reset):
            episodes.restart(to_reset, {})
            rewards[to_reset], terminated[to_reset], truncated[to_reset] = 0.0, False, False
        observations, is_over = episodes.observe(), terminated | truncated
        if self._mode is not AutoresetMode.SAME_STEP:
            info, self._is_over = _success_info(succeeded, ~self._is_over), is_over
            return observations, rewards, terminated, truncated, info
        info = _success_info(succeeded, ~is_over)
        if len(ended := np.flatnonzero(is_over)):
            info |= {"final_obs": _final_observations(observations, ended), "_final_obs": is_over}
            info |= {"final_info": _success_info(succeeded, is_over.copy()), "_final_info": is_over.copy()}
            episodes.restart(ended, {})
            observations = episodes.observe()
        return observations, rewards, terminated, truncated, info

    def autopilot_action(self) -> NDArray[np.float32]:
        """What the autopilot would do now in each. It sees the true state, and asking changes no episode."""
        return self._episodes.autopilot_actions()

    def close_extras(self, **kwargs: Any) -> None:
        self._close_viewer()


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and bool(value >= 0)


def _final_observations(observations: Observations, ended: Ints) -> NDArray[Any]:
    """Gymnasium's array of objects, with None for those that go on. A GPU has no such array, and gives every row."""
    if is_on_gpu(observations):
        return observations
    final = np.full(len(observations), None, object)
    for index, observation in zip(ended, observations[ended], strict=True):
        final[index] = observation
    return final


def require_cpu_option(options: dict[str, Any], what: str) -> None:
    if str(options.get("device", "cpu")) != "cpu":
        raise HingelineError(f"{what} runs on the CPU. Leave device out, or use gymnasium.make_vec.")


def _success_info(succeeded: Bools | None, mask: Bools) -> dict[str, Any]:
    return {"is_success": succeeded & mask, "_is_success": mask} if succeeded is not None and mask.any() else {}


def register(env_id: str, task: type[Task] | str, max_episode_steps: int | None = None, **defaults: Any) -> None:
    """Give a task an id for `gymnasium.make` and `make_vec`.

    `task` is a class, or its import path as "module:Class". `defaults` are any of the arguments that `make` takes.
    """
    gymnasium.register(
        env_id,
        entry_point="hingeline.learn:TaskEnv",
        vector_entry_point="hingeline.learn:TaskVectorEnv",
        max_episode_steps=max_episode_steps,
        kwargs={"task": task, **defaults},
    )
