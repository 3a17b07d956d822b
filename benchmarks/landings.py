"""How well the autopilot flies a circuit and lands, in calm air and in a turbulent crosswind, as a Markdown table.

Run: python benchmarks/landings.py [AIRCRAFT[=SPAN_M] ...]
With no aircraft, it takes the built-in ones. A span resizes a model that is not in metres.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import hingeline

sys.path.insert(0, str(Path(__file__).parents[1]))  # the circuit is the one that the tests fly
from tests.support.circuits import blow, circuit, fly_until_finished

FLIGHTS_IN_WIND = 8
GLIDER_START_M = 600
HEADING = """\
| Aircraft | Calm: sink | distance | Wind: sink | distance | Widest on the ground | Fault |
|---|--:|--:|--:|--:|--:|---|"""


class Worst(NamedTuple):
    sink_rate: float
    distance: float
    off_centre: float
    damage: float
    faults: list[str]


def flown(aircraft: hingeline.Aircraft, windy: bool) -> Worst:
    sim = hingeline.Simulation(aircraft, count=FLIGHTS_IN_WIND if windy else 1)
    if windy:
        blow(sim)
    if aircraft.description.engines:
        sim.reset(parked=True)
        autopilot = circuit(sim)
        tasks: list[Callable[[], None]] = [lambda: None, autopilot.land]
    else:
        sim.reset(altitude=GLIDER_START_M)
        autopilot = hingeline.Autopilot(sim)
        tasks = [autopilot.land]
    off_centre, faults = 0.0, []
    try:
        for task in tasks:
            task()
            for _ in fly_until_finished(autopilot, sim, seconds=3000):
                off_centre = np.abs(sim.state.position_ned[sim.state.on_ground, 1]).max(initial=off_centre)
    except AssertionError:
        faults.append("crashes" if sim.state.crashed.any() else "does not finish")
    if autopilot.go_arounds.any():
        faults.append("goes around")
    touchdown = autopilot.touchdown
    return Worst(touchdown.sink_rate.max(), touchdown.distance.max(), off_centre, 1 - sim.state.health.min(), faults)


def row(argument: str) -> str:
    source, _, span = argument.partition("=")
    aircraft = hingeline.load(source, span=float(span) if span else None)
    calm, wind = flown(aircraft, windy=False), flown(aircraft, windy=True)
    figures = " | ".join(f"{each.sink_rate:.2f} | {each.distance:.0f}" for each in (calm, wind))
    damage = max(calm.damage, wind.damage)
    faults = ", ".join(dict.fromkeys(calm.faults + wind.faults + [f"{damage:.1%} damage"] * bool(damage)))
    return f"| {Path(source).stem} | {figures} | {max(calm.off_centre, wind.off_centre):.1f} | {faults} |"


if __name__ == "__main__":
    print(HEADING)
    for argument in sys.argv[1:] or ["trainer", "jet", "delta"]:
        try:
            print(row(argument), flush=True)
        except hingeline.HingelineError as error:
            print(error, file=sys.stderr)
