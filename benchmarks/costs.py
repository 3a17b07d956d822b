"""What the autopilot, poses and a recording cost beside the step, as a Markdown table.

Run: python benchmarks/costs.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import hingeline

FLEET = 1000
LEAST_CPU_S = 0.5
RECORDED_S = 60


def seconds_a_call(call: Callable[[], object]) -> float:
    call()
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < LEAST_CPU_S:
        call()
        calls += 1
    return spent / calls


def flying(name: str, count: int, world: hingeline.World | None = None) -> hingeline.Simulation:
    sim = hingeline.Simulation(hingeline.load(name), count=count, threads=1, world=world)
    sim.reset(altitude=500)
    return sim


def autopilot_update(count: int) -> float:
    autopilot = hingeline.Autopilot(flying("trainer", count))
    autopilot.fly(1)
    return seconds_a_call(lambda: autopilot.update(0.1))


def still_poses(count: int) -> float:
    return seconds_a_call(flying("delta", count).poses)


def moving_poses(count: int) -> float:
    sim, random = flying("delta", count), np.random.default_rng(0)
    clips = [column for column, part in enumerate(sim.aircraft.parts) if part.motion == "clip"]

    def pose() -> None:
        sim.state.part_values[:, clips] = random.random((count, len(clips)))
        sim.poses()

    return seconds_a_call(pose)


def recorded_bytes(seconds: float) -> int:
    sim = flying("trainer", 1, hingeline.World(turbulence=1.0, terrain=hingeline.landscape()))
    with tempfile.TemporaryDirectory() as folder:
        with hingeline.Recorder(sim, path := Path(folder) / "flight.hlrec"):
            hingeline.Autopilot(sim, heading=np.pi).fly(seconds)
        return path.stat().st_size


if __name__ == "__main__":
    print(f"| Microseconds a call | One aircraft | Each of {FLEET:,} |\n|---|--:|--:|")
    for label, cost in (
        ("`Autopilot.update`, holding a course", autopilot_update),
        ("`sim.poses` of the `delta`", still_poses),
        ("The same while its gear and petals move", moving_poses),
    ):
        print(f"| {label} | {1e6 * cost(1):,.0f} | {1e6 * cost(FLEET) / FLEET:.1f} |", flush=True)
    start, end = recorded_bytes(0), recorded_bytes(RECORDED_S)
    print(f"\nA recording takes {start / 1e6:.1f} MB, and then {(end - start) / RECORDED_S / 1e3:.1f} kB a second.")
