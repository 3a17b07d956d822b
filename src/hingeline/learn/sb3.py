"""A task as one of Stable-Baselines3's vector environments."""

from importlib.util import find_spec
from typing import Any

if find_spec("stable_baselines3") is None:
    raise ModuleNotFoundError(
        "hingeline.learn.sb3 needs Stable-Baselines3: pip install 'hingeline[sb3]'", name="stable_baselines3"
    )

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from hingeline.common.errors import HingelineError
from hingeline.learn.envs import TaskVectorEnv, require_cpu_option
from hingeline.learn.spaces import Observations

__all__ = ["TaskVecEnv"]


class TaskVecEnv(VecEnv):
    """Takes what `gymnasium.make_vec` does, and holds its result as `envs`.

    All the environments are one object, so `get_attr`, `set_attr` and `env_method` act on that object.
    """

    def __init__(self, env_id: str, num_envs: int = 1, seed: int | None = None, **options: Any) -> None:
        require_cpu_option(options, "Stable-Baselines3's environment")
        envs = gymnasium.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        if not isinstance(envs, TaskVectorEnv):
            raise HingelineError(f"{env_id} is no Hingeline task. Register one with hingeline.learn.register.")
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        if seed is not None:
            self.seed(seed)

    def reset(self) -> Observations:
        observations, _ = self.envs.reset(seed=self._seeds)
        for index, options in enumerate(self._options):
            if options:
                mask = np.arange(self.num_envs) == index
                observations, _ = self.envs.reset(seed=self._seeds, options=options | {"reset_mask": mask})
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        dones = terminated | truncated
        for index in np.flatnonzero(dones):
            infos[index]["TimeLimit.truncated"] = not terminated[index]
            infos[index]["terminal_observation"] = info["final_obs"][index]
            if "is_success" in info["final_info"]:
                infos[index]["is_success"] = bool(info["final_info"]["is_success"][index])
        return observations, rewards.astype(np.float32), dones, infos

    def render(self, mode: str | None = None) -> None:
        self.envs.render()

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name in ("observation_space", "action_space") else attr_name
        return [getattr(self.envs, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all("set_attr", indices)
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        """The method is called once. A result with an entry for each environment is split among them."""
        self._require_all("env_method", indices)
        result = getattr(self.envs, method_name)(*method_args, **method_kwargs)
        is_for_each = isinstance(result, np.ndarray) and result.shape[:1] == (self.num_envs,)
        return [result[index] if is_for_each else result for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, method: str, indices: VecEnvIndices) -> None:
        if {*self._get_indices(indices)} != {*range(self.num_envs)}:
            raise HingelineError(f"The environments share one object, so {method} reaches them all. Leave indices out.")
