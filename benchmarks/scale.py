"""What an aircraft costs as the batch grows, and as its flight gets harder, as ratios to 4,096 in calm cruise.

Run: python benchmarks/scale.py
"""

import time
import tracemalloc

import numpy as np
from speed import BATCH, compared, fleet, hingeline_round, processor

import hingeline

COUNTS = (32_768, 262_144, 1_000_000)


def sizes(dtype: str) -> None:
    for count in COUNTS:
        tracemalloc.start()
        large = fleet("trainer", count, dtype=dtype)
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        small = fleet("trainer", BATCH, dtype=dtype)
        # Few enough rounds that the small batch, which takes as many steps, is still in the same gentle flight.
        rounds, calls = max(COUNTS[-1] // count, 9), min(count // BATCH, 32)
        our_rate, _, ratio = compared(hingeline_round(large, 4, 1), hingeline_round(small, 4, calls), rounds)
        print(
            f"{dtype} {count:9,} trainers: {our_rate:11,.0f} steps/s, {1 / ratio:.2f} x the cost;"
            f" {held / count:,.0f} bytes each, and {peak / count:,.0f} at the peak of a reset"
        )
        del large


def flights() -> None:
    random = np.random.default_rng(0)
    sims = {name: fleet("trainer", BATCH) for name in ("in turbulence", "over terrain", "parked", "spinning")}
    sims["in turbulence"].world.turbulence = 1.0
    sims["over terrain"].world.terrain = hingeline.HeightField(random.uniform(0, 100, (256, 256)), 50)
    sims["parked"].reset(parked=True)
    spinning = sims["spinning"]
    spinning.reset(altitude=3000, airspeed=35, throttle=0)
    spinning.controls.pitch, spinning.controls.yaw = 1.0, random.choice([-1.0, 1.0], BATCH)
    spinning.step(1200)
    for name, sim in sims.items():
        our_rate, _, ratio = compared(hingeline_round(sim, 4, 2), hingeline_round(fleet("trainer", BATCH), 4, 2), 61)
        print(f"float64 {BATCH:9,} trainers {name}: {our_rate:,.0f} steps/s, {1 / ratio:.2f} x the cost")


def main() -> None:
    print(f"{processor()}. One thread, four steps a call.")
    trainer = hingeline.load("trainer")
    hingeline.Simulation(trainer, dtype="float32")  # so that no compiling is counted
    started = time.process_time()
    hingeline.Simulation(trainer, COUNTS[-1])
    print(f"Making {COUNTS[-1]:,} takes {time.process_time() - started:.1f} s.")
    sizes("float64")
    sizes("float32")
    flights()


if __name__ == "__main__":
    main()
