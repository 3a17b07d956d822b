"""What Heading-v0 costs beside the physics, with random actions and its resets, as ratios in one run.

Run: python benchmarks/learning.py
"""

import os
import statistics
import tempfile
from collections.abc import Callable

import gymnasium
import jsbsim
import numpy as np
from speed import BATCH, hingeline_round, jsbsim_round, processor, rate

import hingeline

TASK, STEPS_AN_ACTION = "hingeline.learn:hingeline/Heading-v0", 12
WARM_UP = 600  # actions: by then the episodes end all through the run, and not together
ROUNDS, CALLS = 200, 5
SINGLE_ROUNDS, SINGLE_CALLS = 200, 250
RANDOMISE = {"mass_scale": (0.9, 1.1), "thrust_scale": (0.9, 1.1), "wind_ned": ((-5, -5, 0), (5, 5, 0))}


def overall_rates(pairs: list[tuple[float, float]]) -> list[float]:
    """Of total times and not of medians, which would leave out the few rounds that prepare the starts."""
    return [statistics.harmonic_mean(rates) for rates in zip(*pairs, strict=True)]


def vector_ratio(label: str, threads: int, **options: object) -> None:
    envs = gymnasium.make_vec(TASK, BATCH, threads=threads, **options)
    cruising = hingeline.Simulation(envs.sim.aircraft, count=BATCH, threads=threads)
    cruise, random, ended = hingeline_round(cruising, STEPS_AN_ACTION, CALLS), np.random.default_rng(0), []
    envs.reset(seed=0)

    def learn() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = envs.step(action)
            ended.append(np.count_nonzero(terminated | truncated))
        return BATCH * CALLS

    pairs = []
    for number in range(-WARM_UP // CALLS, ROUNDS):
        actions = random.uniform(-1, 1, (CALLS, *envs.action_space.shape)).astype(np.float32)
        if number < 0:
            learn()
        else:
            pairs.append((rate(learn), rate(cruise) / STEPS_AN_ACTION))
    ours, physics = overall_rates(pairs)
    print(
        f"{label:24} {ours:10,.0f} actions/s = {ours / physics:.0%} of as many in trimmed cruise ({physics:,.0f});"
        f" {np.mean(ended[WARM_UP:]):.1f} autoresets a call"
    )


def single_round() -> Callable[[], int]:
    env, shape = gymnasium.make(TASK), (SINGLE_ROUNDS, SINGLE_CALLS, 4)
    rounds = iter(np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32))
    env.reset(seed=0)
    env.step(np.zeros(4, np.float32))  # Gymnasium checks the first step

    def run() -> int:
        for action in next(rounds):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return SINGLE_CALLS

    return run


def main() -> None:
    print(f"{processor()}, {os.cpu_count()} cores. Heading-v0, {BATCH:,} trainers, {ROUNDS} paired rounds.")
    vector_ratio("two threads", 2)
    vector_ratio("one thread", 1)
    vector_ratio("two threads, randomised", 2, randomise=RANDOMISE)
    jsbsim.FGJSBBase().debug_lvl = 0
    with tempfile.TemporaryDirectory() as scratch:
        single, peer = single_round(), jsbsim_round("c172p", 50.0, scratch)
        ours, theirs = overall_rates([(rate(single), rate(peer) / STEPS_AN_ACTION) for _ in range(SINGLE_ROUNDS)])
    print(f"{'one environment':24} {ours:10,.0f} actions/s = {ours / theirs:.1f} x JSBSim's c172p with no environment")


if __name__ == "__main__":
    main()
