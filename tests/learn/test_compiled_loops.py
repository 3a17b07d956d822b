import numpy as np
import pytest

import hingeline
from hingeline.learn import Task, TaskVectorEnv


@pytest.mark.parametrize(
    "attitude",
    [
        lambda random: {"attitude": random.normal(size=4)},
        lambda random: {
            "heading": random.uniform(0, 6),
            "pitch": random.choice([-np.pi / 2, np.pi / 2]),
            "bank": random.uniform(-3, 3),
        },
    ],
    ids=["any", "vertical"],
)
def test_readings_agree_with_the_instruments_in_any_attitude(attitude):
    class Tumble(Task):
        def start(self, random):
            return attitude(random) | {"velocity_ned": random.normal(0, 30, 3), "trim": False}

        def measure(self, now):
            self.now = now

    envs = TaskVectorEnv(Tumble, 64, world=hingeline.World(wind_ned=(5, -3, 0)))
    envs.reset(seed=0)
    names = [name for name in envs.task.now._fields if hasattr(envs.sim.instruments, name)]
    assert len(names) >= 10
    for name in names:
        np.testing.assert_allclose(getattr(envs.task.now, name), getattr(envs.sim.instruments, name), atol=1e-9)


def test_a_task_may_keep_its_readings():
    class Keeping(Task):
        def measure(self, now):
            kept.append((now, np.array(now)))

        def reward(self, now):
            return 0.0

    kept = []
    envs = TaskVectorEnv(Keeping, 2, max_episode_steps=2)
    envs.reset(seed=0)
    for _ in range(4):
        envs.step(np.ones((2, 4)))
    assert len({copy.tobytes() for _, copy in kept}) > 2
    for now, copy in kept:
        np.testing.assert_array_equal(now, copy)
