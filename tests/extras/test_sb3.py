import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from hingeline.learn.sb3 import TaskVecEnv

HEADING = "hingeline/Heading-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Heading", "Waypoints", "Landing"])
def test_its_checker_has_nothing_to_say(name):
    check_env(gymnasium.make(f"hingeline/{name}-v0"))


def test_it_gives_what_sb3s_own_vector_of_single_environments_does():
    ours = TaskVecEnv(HEADING, 3, max_episode_steps=4)
    theirs = DummyVecEnv([lambda: gymnasium.make(HEADING, max_episode_steps=4)] * 3)
    for envs in (ours, theirs):
        envs.seed(5)
        envs.set_options([{}, {"altitude": 5000}, {}])  # so far out that it is terminated at once
    np.testing.assert_array_equal(ours.reset(), theirs.reset())
    reasons = set()
    for actions in np.random.default_rng(0).uniform(-1, 1, (9, 3, 4)):
        (*arrays, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        for pair in zip(arrays, expected, strict=True):
            np.testing.assert_array_equal(*pair, strict=True)
        for index in np.flatnonzero(arrays[2]):
            np.testing.assert_equal(infos[index], expected_infos[index])
            reasons.add(infos[index]["TimeLimit.truncated"])
    assert reasons == {True, False}
    assert ours.get_attr("action_space", [0, 2]) == theirs.get_attr("action_space", [0, 2])
    np.testing.assert_allclose(ours.env_method("autopilot_action"), ours.envs.autopilot_action())


def test_it_is_monitored_normalised_trained_and_evaluated():
    envs = VecNormalize(VecMonitor(TaskVecEnv(HEADING, 4, max_episode_steps=6)))
    model = PPO("MlpPolicy", envs, n_steps=8, batch_size=32, n_epochs=1, seed=0).learn(32)
    assert [episode["l"] for episode in model.ep_info_buffer] == [6] * 4
    envs.reset()
    returns, lengths = evaluate_policy(model, envs, 8, return_episode_rewards=True)
    assert lengths == [6] * 8 and min(returns) > 0


@pytest.mark.filterwarnings("ignore:.*rgb_array")
def test_sb3_makes_it_from_its_id():
    assert make_vec_env(HEADING, 2).reset().shape == (2, 16)
    assert PPO("MlpPolicy", HEADING).get_env().render_mode is None
