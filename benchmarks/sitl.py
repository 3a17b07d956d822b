"""`hingeline sitl`'s bridge at 400 Hz against the tests' stand-in, over loopback, with the viewer's server running.

Run from the repository's root: python -m benchmarks.sitl
The stand-in is a process of its own, as ArduPilot is, and the time is elapsed time.
"""

import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import hingeline
from hingeline.sitl.bridge import SitlBridge, listen_for_ardupilot
from tests.support.ardupilot import QUADPLANE, StandIn, flight_of, loaded, pulses

LEAST_SPEED = 20.0
FRAMES, RUNS = 400, 21


def seconds_of_each_run(port: int) -> list[float]:
    outputs, times = pulses(ch3=1600), []
    with StandIn(port) as ardupilot:
        for _ in range(RUNS):
            started = time.perf_counter()
            for _ in range(FRAMES):
                ardupilot.exchange(outputs)
            times.append(time.perf_counter() - started)
    return times


def times_real_time(source: object) -> float:
    flight = flight_of(loaded(source))
    bridge, link = SitlBridge(flight, str), listen_for_ardupilot(0)
    with hingeline.show(flight.sim, browser=False), link, ProcessPoolExecutor(1, get_context("spawn")) as other:
        link.settimeout(30)
        times = other.submit(seconds_of_each_run, link.getsockname()[1])
        for _ in range(RUNS):
            flight.sim.reset(altitude=1000)
            for _ in range(FRAMES):
                bridge.exchange(link)
        return FRAMES * flight.sim.dt / statistics.median(times.result())


def main() -> None:
    speeds = {loaded(source).name: times_real_time(source) for source in ("trainer", "wing", QUADPLANE)}
    for name, speed in speeds.items():
        print(f"{name}: {speed:.1f} times real time")
    sys.exit(min(speeds.values()) < LEAST_SPEED)


if __name__ == "__main__":
    main()
