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

ROUNDS = 61  # short and of like length, so that both of a pair meet the same load from other programs
BATCH = 4096
PEERS = {"trainer": ("c172p", 50.0), "jet": ("f16", 200.0)}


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


def hingeline_round(name: str, airspeed_m_s: float, count: int, steps_a_call: int, calls: int) -> Callable[[], int]:
    """In a batch, every aircraft has its own speed and holds its own stick, so no two do the same sums."""
    sim = hingeline.Simulation(hingeline.load(name), count=count, threads=1)
    random = np.random.default_rng(0)
    sim.reset(altitude=1000, airspeed=airspeed_m_s * random.uniform(0.9, 1.1, count))
    sim.controls.pitch, sim.controls.roll = random.uniform(-0.02, 0.02, (2, count)) * (count > 1)

    def run() -> int:
        for _ in range(calls):
            sim.step(steps_a_call)
        return count * steps_a_call * calls

    return run


def rate(run: Callable[[], int]) -> float:
    started = time.perf_counter()
    return run() / (time.perf_counter() - started)


def processor() -> str:
    from llvmlite import binding

    features = binding.get_host_cpu_features()
    vectors = next((name for name in ("avx512f", "avx2", "neon") if features.get(name)), "no wide vectors")
    return f"{platform.machine()} {binding.get_host_cpu_name()}, {vectors}"


def main() -> None:
    jsbsim.FGJSBBase().debug_lvl = 0
    print(f"{processor()}, {os.cpu_count()} cores. One thread, 120 Hz, float64; the median of {ROUNDS} paired rounds.")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (model, airspeed) in PEERS.items():
            for count, steps, calls in ((BATCH, 4, 2), (BATCH, 1, 8), (1, 1, 600)):
                peer = jsbsim_round(model, airspeed, scratch)
                ours = hingeline_round(name, airspeed, count, steps, calls)
                pairs = [(rate(ours), rate(peer)) for _ in range(ROUNDS)]
                our_rate, peer_rate = (statistics.median(rates) for rates in zip(*pairs, strict=True))
                ratio = statistics.median(a / b for a, b in pairs)
                print(
                    f"{name:8} {count:5} aircraft, {steps} step(s) a call: {our_rate:12,.0f} steps/s"
                    f" = {ratio:5.1f} x JSBSim's {model} ({peer_rate:,.0f})"
                )


if __name__ == "__main__":
    main()
