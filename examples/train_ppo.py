"""Train PPO on Heading-v0, compare it with the autopilot, and watch it fly: python examples/train_ppo.py

It needs the sb3 extra: pip install '.[sb3]'
"""

import argparse
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

from hingeline.learn.sb3 import TaskVecEnv

TASK = "hingeline/Heading-v0"
TEST_SEED = 1_000_000  # far from the seeds that it trains on


class TimeBudget(BaseCallback):
    """Prints progress at each tenth of the training time, and stops training when it is up."""

    def __init__(self, share_left):
        super().__init__()
        self.share_left, self.tenths_done, self.rewards = share_left, 0, []

    def _on_step(self):
        self.rewards.append(self.training_env.get_original_reward().mean())
        if (tenths := int(10 * (1 - self.share_left()))) > self.tenths_done:
            self.tenths_done, reward, self.rewards = tenths, np.mean(self.rewards), []
            print(f"{10 * tenths:3}%  {self.num_timesteps:11,} steps  mean reward {reward:.2f}", flush=True)
        return self.share_left() > 0


def train(aircraft, seconds, seed):
    started = time.monotonic()

    def share_left():  # saved with the policy, so it holds nothing but numbers
        return max(1 - (time.monotonic() - started) / seconds, 0.0)

    # The observations are already scaled, so the saved policy needs nothing beside it.
    envs = VecNormalize(TaskVecEnv(TASK, 512, aircraft=aircraft), norm_obs=False, gamma=0.99)
    model = PPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda _: 2e-3 * share_left(),
        n_steps=64,
        batch_size=2048,
        n_epochs=4,
        gamma=0.99,
        policy_kwargs={"net_arch": [64, 64], "log_std_init": -1.0},
        seed=seed,
        device="cpu",
    )
    return model.learn(10**12, TimeBudget(share_left))


def mean_return(envs, act):
    """Of each environment's first episode."""
    observations, _ = envs.reset(seed=TEST_SEED)
    returns, going = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while going.any():
        observations, rewards, terminated, truncated, _ = envs.step(act(observations))
        returns += rewards * going
        going &= ~(terminated | truncated)
    return returns.mean()


def compare(model, aircraft, episodes):
    envs = gymnasium.make_vec(TASK, episodes, aircraft=aircraft)
    envs.action_space.seed(0)
    random = mean_return(envs, lambda _: envs.action_space.sample())
    autopilot = mean_return(envs, lambda _: envs.autopilot_action())
    trained = mean_return(envs, lambda observations: model.predict(observations, deterministic=True)[0])
    print(f"Mean return of {episodes} episodes: random {random:.0f}, autopilot {autopilot:.0f}, trained {trained:.0f}.")
    print(f"It closes {(trained - random) / (autopilot - random):.0%} of the gap from random to the autopilot.")


def watch(model, aircraft, seconds):
    with gymnasium.make(TASK, aircraft=aircraft, render_mode="human", max_episode_steps=450) as env:
        observation, _ = env.reset()
        for _ in range(round(seconds * env.metadata["render_fps"])):
            observation, _, terminated, truncated, _ = env.step(model.predict(observation, deterministic=True)[0])
            if terminated or truncated:
                observation, _ = env.reset()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("aircraft", nargs="?", default="trainer")
    parser.add_argument("--seconds", type=float, default=180, help="how long to train")
    parser.add_argument("--watch", type=float, default=300, help="seconds to fly in the viewer; 0 opens none")
    parser.add_argument("--episodes", type=int, default=256, help="how many to compare on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", default="heading_ppo.zip")
    options = parser.parse_args()

    torch.set_num_threads(1)  # more only slow a network this small
    model = train(options.aircraft, options.seconds, options.seed)
    model.save(options.save)
    compare(model, options.aircraft, options.episodes)
    if options.watch:
        watch(model, options.aircraft, options.watch)


if __name__ == "__main__":
    main()
