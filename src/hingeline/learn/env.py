"""A task as one Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from hingeline.learn.face import Face
from hingeline.learn.sensors import Observations
from hingeline.learn.task import Task


class TaskEnv(Face, gymnasium.Env[Observations, NDArray[np.float32]]):
    """What `gymnasium.make` wraps. It never truncates: that is left to Gymnasium's `TimeLimit`."""

    def __init__(self, task: type[Task] | str, render_mode: str | None = None, **options: Any) -> None:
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
            episodes.starts.seed(episodes.everyone, np.array([seed % 2**64], np.uint64))
        episodes.restart(episodes.everyone, options or {})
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
