"""Gymnasium environments. Importing this registers hingeline/Heading-v0, Waypoints-v0 and Landing-v0."""

from importlib.util import find_spec

if find_spec("gymnasium") is None:
    raise ModuleNotFoundError("hingeline.learn needs Gymnasium: pip install 'hingeline[learn]'", name="gymnasium")

from hingeline.learn.envs import TaskEnv, TaskVectorEnv, register
from hingeline.learn.heading import Heading
from hingeline.learn.landing import Landing
from hingeline.learn.task import Task
from hingeline.learn.waypoints import Waypoints

__all__ = ["Heading", "Landing", "Task", "TaskEnv", "TaskVectorEnv", "Waypoints", "register"]

register("hingeline/Heading-v0", "hingeline.learn:Heading", max_episode_steps=1500)
register("hingeline/Waypoints-v0", "hingeline.learn:Waypoints", max_episode_steps=4800)
register("hingeline/Landing-v0", "hingeline.learn:Landing", max_episode_steps=2400)
