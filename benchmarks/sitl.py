"""`hingeline sitl`'s bridge at 400 Hz against the tests' stand-in, over loopback, with the viewer's server running.

Run from the repository's root: python -m benchmarks.sitl
The two take turns on one thread, and the time is the processor's for both. Switching between programs is not counted.
"""

import statistics
import sys
import time

import hingeline
from hingeline.sitl.bridge import SitlBridge, listen_for_ardupilot
from tests.support.ardupilot import QUADPLANE, StandIn, flight_of, loaded, pulses

LEAST_SPEED = 20.0
FRAMES, RUNS = 400, 21


def times_real_time(source: object) -> float:
    flight, outputs, speeds = flight_of(loaded(source)), pulses(ch3=1600), []
    bridge, link = SitlBridge(flight, str), listen_for_ardupilot(0)
    with hingeline.show(flight.sim, browser=False), link, StandIn(link.getsockname()[1]) as ardupilot:
        link.settimeout(1)
        for _ in range(RUNS):
            flight.sim.reset(altitude=1000)
            started = time.process_time()
            for _ in range(FRAMES):
                ardupilot.send_outputs(outputs)
                bridge.exchange(link)
                ardupilot.recv(65_000)
            speeds.append(FRAMES * flight.sim.dt / (time.process_time() - started))
    return statistics.median(speeds)


def main() -> None:
    speeds = {loaded(source).name: times_real_time(source) for source in ("trainer", "wing", QUADPLANE)}
    for name, speed in speeds.items():
        print(f"{name}: {speed:.1f} times real time")
    sys.exit(min(speeds.values()) < LEAST_SPEED)


if __name__ == "__main__":
    main()
