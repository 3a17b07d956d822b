"""Steps a second, as a ratio to JSBSim's in the same run.

Run: python benchmarks/speed.py
"""

import os
import platform
import statistics
import tempfile
import time
from collections.abc import Callable

import jsbsim
import numpy as np

import hingeline

ROUNDS = 121  # short and of like length, so that both of a pair meet the same load from other programs
BATCH = 4096
PEERS = {"trainer": ("c172p", 50.0), "jet": ("f16", 200.0)}
# Aircraft, steps a call, calls a round, precision and aerodynamics.
CASES = (
    (BATCH, 4, 2, "float64", "panels"),
    (BATCH, 4, 4, "float32", "panels"),
    (BATCH, 1, 8, "float64", "panels"),
    (1, 1, 2000, "float64", "panels"),
    (BATCH, 4, 4, "float64", "tables"),
    (BATCH, 4, 8, "float32", "tables"),
)


def jsbsim_round(model: str, airspeed_m_s: float, scratch: str) -> Callable[[], int]:
    """Flies on from a trim at 120 Hz, with all output off."""
    fdm = jsbsim.FGFDMExec(None)
    fdm.set_output_path(scratch)
    fdm.load_model(model)
    fdm.disable_output()
    fdm.set_dt(1 / 120)
    fdm["ic/h-sl-ft"], fdm["ic/vt-fps"] = 1000 / 0.3048, airspeed_m_s / 0.3048
    fdm.run_ic()
    fdm["propulsion/set-running"], fdm["fcs/mixture-cmd-norm"] = -1, 0.9
    fdm.run()
    fdm.do_trim(1)

    def run() -> int:
        for _ in range(600):
            fdm.run()
        return 600

    return run


def fleet(
    name: str, count: int, threads: int = 1, dtype: str = "float64", physics: str | None = None
) -> hingeline.Simulation:
    """Aircraft at 4,096 different speeds, each holding its own stick, so that no two do the same sums."""
    sim = hingeline.Simulation(hingeline.load(name), count, physics, threads=threads, dtype=dtype)
    random = np.random.default_rng(0)
    sim.reset(altitude=1000, airspeed=PEERS[name][1] * np.resize(random.uniform(0.9, 1.1, BATCH), count))
    sim.controls.pitch, sim.controls.roll = random.uniform(-0.02, 0.02, (2, count)) * (count > 1)
    return sim


def hingeline_round(sim: hingeline.Simulation, steps_a_call: int, calls: int) -> Callable[[], int]:
    def run() -> int:
        for _ in range(calls):
            sim.step(steps_a_call)
        return sim.count * steps_a_call * calls

    return run


def rate(run: Callable[[], int]) -> float:
    started = time.perf_counter()
    return run() / (time.perf_counter() - started)


def processor() -> str:
    from llvmlite import binding

    features = binding.get_host_cpu_features()
    vectors = next((name for name in ("avx512f", "avx2", "neon") if features.get(name)), "no wide vectors")
    return f"{platform.machine()} {binding.get_host_cpu_name()}, {vectors}"


def compared(ours: Callable[[], int], peer: Callable[[], int], rounds: int = ROUNDS) -> tuple[float, float, float]:
    """The medians of our rate, of the peer's, and of their ratio in each pair of rounds."""
    pairs = [(rate(ours), rate(peer)) for _ in range(rounds)]
    our_rate, peer_rate = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    return our_rate, peer_rate, statistics.median(a / b for a, b in pairs)


def main() -> None:
    jsbsim.FGJSBBase().debug_lvl = 0
    print(f"{processor()}, {os.cpu_count()} cores. One thread, 120 Hz; the median of {ROUNDS} paired rounds.")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (model, airspeed) in PEERS.items():
            for count, steps, calls, dtype, physics in CASES:
                ours = hingeline_round(fleet(name, count, 1, dtype, physics), steps, calls)
                our_rate, peer_rate, ratio = compared(ours, jsbsim_round(model, airspeed, scratch))
                print(
                    f"{name:8} {physics} {dtype} {count:5} aircraft, {steps} step(s) a call: {our_rate:11,.0f} steps/s"
                    f" = {ratio:5.1f} x JSBSim's {model} ({peer_rate:,.0f})"
                )
    for name in PEERS:
        for dtype in ("float64", "float32"):
            two, one = (hingeline_round(fleet(name, BATCH, threads, dtype), 4, 8) for threads in (2, 1))
            our_rate, _, ratio = compared(two, one)
            print(f"{name:8} {dtype} {BATCH:5} aircraft, two threads: {our_rate:17,.0f} steps/s = {ratio:5.2f} x one")


if __name__ == "__main__":
    main()
