"""The step's registers and spills; and where there is a GPU, its difference from the CPU and its speed.

Run: python benchmarks/gpu.py
It needs the `cuda` and `learn` extras. Ratios are to this machine's CPU, on all its cores, in the same run.
"""

import re
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cupy
import gymnasium
import numpy as np
from cupy.cuda import nvrtc

import hingeline
from hingeline.compiler.cuda_source import OPTIONS, CudaSource
from hingeline.simulation.compiling import compile_model
from hingeline.simulation.cuda_batch import step_source

COUNT, CPU_COUNT = 1_000_000, 65_536
TOLERANCE = 1e-9


class Resources(NamedTuple):
    registers: int
    spill_store_bytes: int
    spill_load_bytes: int


def resources(source: CudaSource) -> Resources:
    """For sm_90, with the options that CuPy uses. It needs no GPU."""
    program = nvrtc.createProgram(source.text, "step.cu", [], [])
    nvrtc.compileProgram(program, [*OPTIONS, "-ftz=true", "-arch=sm_90", "--ptxas-options=-v"])
    log = nvrtc.getProgramLog(program).partition("properties for run")[2]
    figures = r"(\d+) registers", r"(\d+) bytes spill stores", r"(\d+) bytes spill loads"
    return Resources(*(int(re.findall(figure, log)[0]) for figure in figures))


def difference_in_a_step(aircraft: hingeline.Aircraft) -> float:
    """The largest, as a share of each member's size, after 5 s of random controls in turbulence over terrain."""
    world, rng = hingeline.World(turbulence=2, terrain=hingeline.landscape()), np.random.default_rng(0)
    cpu, gpu = (hingeline.Simulation(aircraft, 4096, world=world, device=device) for device in ("cpu", "cuda"))
    cpu.reset(mask=np.arange(1024), parked=True)
    cpu.controls.pitch, cpu.controls.roll, cpu.controls.yaw, cpu.controls.throttle = rng.uniform(-1, 1, (4, 4096))
    cpu.step(600)
    gpu.restore(cpu.snapshot())
    cpu.step()
    gpu.step()
    members = [(x.astype(float), gpu.state[name].get()) for name, x in vars(cpu.state).items() if x.size]
    return float(np.max([np.abs(x - y).max() / max(np.abs(x).max(), 1) for x, y in members]))


def calls_a_second(call: Callable[[], object]) -> float:
    calls, started = -1, np.inf  # the first call compiles
    while time.perf_counter() - started < 2:
        call()
        cupy.cuda.Device().synchronize()
        calls, started = calls + 1, min(started, time.perf_counter())
    return calls / (time.perf_counter() - started)


def stepping_rate(dtype: str, steps: int, count: int, device: str) -> float:
    sim = hingeline.Simulation(hingeline.load("trainer"), count, dtype=dtype, device=device)
    return count * steps * calls_a_second(partial(sim.step, steps))


def task_rate(count: int, device: str) -> float:
    """In physics steps, with random actions, once the first episodes have ended."""
    envs = gymnasium.make_vec("hingeline/Heading-v0", count, dtype="float32", device=device)
    actions = (cupy if device == "cuda" else np).asarray(np.random.default_rng(0).uniform(-1, 1, (16, count, 4)))
    envs.reset(seed=0)

    def decisions() -> None:
        for each in actions:
            envs.step(each)

    for _ in range(20):
        decisions()
    return count * 12 * len(actions) * calls_a_second(decisions)


def main() -> None:
    print("| Trainer, sm_90 | Registers | Spill stores, bytes | Spill loads, bytes |\n|---|--:|--:|--:|")
    for bits in (32, 64):
        found = resources(step_source(compile_model(hingeline.load("trainer")), bits))
        print(f"| float{bits} | {' | '.join(map(str, found))} |")
    if not cupy.is_available():
        sys.exit("There is no GPU here, so nothing was checked or timed.")

    print(f"\n{cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)['name'].decode()}")
    for name in ("trainer", "jet", "delta", "wing"):
        print(f"{name}: {(difference := difference_in_a_step(hingeline.load(name))):.1e} from the CPU in a step")
        if not difference < TOLERANCE:
            sys.exit(f"That is over {TOLERANCE:g}.")

    rates = {
        f"{dtype}, {steps} a call": partial(stepping_rate, dtype, steps)
        for dtype, steps in (("float32", 120), ("float32", 12), ("float32", 1), ("float64", 120))
    }
    print(f"\n| {COUNT:,} trainers | Million steps a second | Times the CPU |\n|---|--:|--:|")
    for label, rate in (rates | {"`Heading-v0`, float32": task_rate}).items():
        on_gpu = rate(COUNT, "cuda")
        print(f"| {label} | {on_gpu / 1e6:,.0f} | {on_gpu / rate(CPU_COUNT, 'cpu'):.1f} |")


if __name__ == "__main__":
    main()
