"""`make_vec(..., device="cuda")` gives the CPU's episodes, and keeps them on the GPU."""

import copy

import gymnasium
import numpy as np
import pytest

from hingeline import HingelineError
from hingeline.learn import Heading, Landing, TaskVectorEnv, Waypoints
from hingeline.learn.sb3 import TaskVecEnv

COUNT = 5
ERRORS = {"noise": {"bank": 0.1}, "bias": 0.02, "delay": {"pitch": 2}, "randomise": {"mass_scale": (0.9, 1.1)}}


def subclass(task):
    """Its methods are run on arrays, as a user's are, and are not compiled."""
    return type("Own", (task,), {"reward": lambda self, now: task.reward(self, now) - np.abs(now.beta)})


@pytest.mark.parametrize(
    ("task", "options"),
    [
        *((kind, {}) for task in (Heading, Waypoints, Landing) for kind in (task, subclass(task))),
        (Heading, ERRORS | {"autoreset_mode": "SameStep", "actions": ("elevator", "roll")}),
    ],
)
def test_the_episodes_are_the_cpus(cupy, task, options):
    cpu, gpu = (TaskVectorEnv(task, COUNT, 4, device=device, **options) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(gpu.reset(seed=7)[0].get(), cpu.reset(seed=7)[0], atol=1e-6)
    rng = np.random.default_rng(0)
    for step in range(14):
        if step == 2:
            mask = np.arange(COUNT) == 1
            cpu.reset(options={"reset_mask": mask}), gpu.reset(options={"reset_mask": cupy.asarray(mask)})
        if step == 6:
            gpu = copy.deepcopy(gpu)
        actions = rng.uniform(-1, 1, cpu.action_space.shape).astype(np.float32)
        (*expected, expected_info), (*found, info) = cpu.step(actions), gpu.step(cupy.asarray(actions))
        for ours, theirs in zip(found, expected, strict=True):
            assert ours.dtype == theirs.dtype
            np.testing.assert_allclose(ours.get(), theirs, atol=1e-6)
        assert info.keys() == expected_info.keys()
        for ended in np.flatnonzero(expected_info.get("_final_obs", ())):
            np.testing.assert_allclose(info["final_obs"][ended].get(), expected_info["final_obs"][ended], atol=1e-6)


def test_a_step_with_autoresets_moves_only_a_few_flags_between_the_devices(cupy):
    envs = gymnasium.make_vec("hingeline/Heading-v0", 256, device="cuda", dtype="float32", max_episode_steps=50)
    actions, traffic = cupy.zeros(envs.action_space.shape), getattr(cupy, "traffic", {})
    envs.reset(seed=0)
    for first in (0, 100):  # the first to end has the next starts prepared for all
        envs.sim.state.crashed[first : first + 100] = True
        assert int(envs.step(actions)[2].sum()) == 100
        traffic.clear()
        envs.step(actions)
        assert not envs.sim.state.crashed.any()
    assert sum(traffic.values()) < 64


def test_faults_and_what_needs_the_cpu_are_named(cupy):
    envs = gymnasium.make_vec("hingeline/Heading-v0", 2, device="cuda")
    envs.reset()
    with pytest.raises(HingelineError, match="The roll action is NaN in environment 1"):
        envs.step(cupy.asarray([[0, 0, 0, 0], [0, np.nan, 0, 0]]))
    envs.step(np.zeros((2, 4)))
    with pytest.raises(HingelineError, match="The autopilot runs on the CPU"):
        envs.autopilot_action()
    for make in (gymnasium.make, TaskVecEnv):
        with pytest.raises(HingelineError, match="runs on the CPU"):
            make("hingeline/Heading-v0", device="cuda")
