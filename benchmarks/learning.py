"""The share of the raw physics rate that Heading-v0 keeps, with random actions and autoresets.

Run: python benchmarks/learning.py
"""

import os
import statistics
import tempfile
from collections.abc import Callable

import gymnasium
import jsbsim
import numpy as np
from speed import BATCH, jsbsim_round, processor, rate

import hingeline

TASK, STEPS_AN_ACTION = "hingeline.learn:hingeline/Heading-v0", 12
WARM_UP = 600  # actions: by then the episodes end all through the run, and not together
ROUNDS, CALLS = 200, 3
RANDOMISE = {"mass_scale": (0.9, 1.1), "thrust_scale": (0.9, 1.1), "wind_ned": ((-5, -5, 0), (5, 5, 0))}


def vector_ratio(label: str, threads: int | None, **options: object) -> None:
    """Of total times and not of medians, which would leave out the few steps that prepare many starts."""
    envs = gymnasium.make_vec(TASK, BATCH, threads=threads, **options)
    sim = hingeline.Simulation(envs.sim.aircraft, count=BATCH, threads=threads)
    random, ended = np.random.default_rng(0), []
    envs.reset(seed=0)

    def learn() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = envs.step(action)
            ended.append(np.count_nonzero(terminated | truncated))
        return BATCH * CALLS

    def raw() -> int:
        for _ in range(CALLS):
            sim.step(STEPS_AN_ACTION)
        return BATCH * CALLS

    pairs = []
    for number in range(-WARM_UP // CALLS, ROUNDS):
        actions = random.uniform(-1, 1, (CALLS, *envs.action_space.shape)).astype(np.float32)
        if number < 0:
            learn()
        else:
            sim.restore(envs.sim.snapshot())  # the same aircraft, doing the same things
            pairs.append((rate(learn), rate(raw)))
    ours, physics = (statistics.harmonic_mean(rates) for rates in zip(*pairs, strict=True))
    print(
        f"{label:28} {ours:10,.0f} actions/s = {ours / physics:.0%} of the physics alone ({physics:,.0f});"
        f" {np.mean(ended[WARM_UP:]):.1f} autoresets a call"
    )


def single_round() -> Callable[[], int]:
    env = gymnasium.make(TASK)
    env.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (1000, 4)).astype(np.float32)

    def run() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return run


def main() -> None:
    print(f"{processor()}, {os.cpu_count()} cores. Heading-v0, {BATCH:,} trainers, {ROUNDS} paired rounds.")
    vector_ratio("one thread", 1)
    vector_ratio("a thread a core", None)
    vector_ratio("one thread, randomised", 1, randomise=RANDOMISE)
    jsbsim.FGJSBBase().debug_lvl = 0
    with tempfile.TemporaryDirectory() as scratch:
        ours, peer = single_round(), jsbsim_round("c172p", 50.0, scratch)
        pairs = [(rate(ours), rate(peer) / STEPS_AN_ACTION) for _ in range(15)]
    our_rate, ratio = statistics.median(a for a, _ in pairs), statistics.median(a / b for a, b in pairs)
    print(f"{'one environment':28} {our_rate:10,.0f} actions/s = {ratio:.2f} x JSBSim's c172p with no environment")


if __name__ == "__main__":
    main()
