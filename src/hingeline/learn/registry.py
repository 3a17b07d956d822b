"""Gives a task an id that Gymnasium's `make` and `make_vec` know."""

from typing import Any

import gymnasium

from hingeline.learn.task import Task


def register(env_id: str, task: type[Task] | str, max_episode_steps: int | None = None, **defaults: Any) -> None:
    """`task` is a class, or its place as "module:Class". `defaults` are any of the arguments that `make` takes."""
    gymnasium.register(
        env_id,
        entry_point="hingeline.learn:TaskEnv",
        vector_entry_point="hingeline.learn:TaskVectorEnv",
        max_episode_steps=max_episode_steps,
        kwargs={"task": task, **defaults},
    )
