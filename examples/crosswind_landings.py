"""How far the autopilot's landings scatter in a turbulent crosswind, with the load varying too."""

import argparse
from functools import partial

import numpy as np
from scipy import stats

import hingeline

CROSSWINDS = (0.0, 2.0, 4.0, 6.0)  # m/s, from the left
LONGEST_FLIGHT_S = 900


def land(aircraft, cases):
    sim = cases.simulation(aircraft, world=hingeline.World(turbulence=0.8))
    sim.external.wind_ned[:, 1] = cases["crosswind"]
    sim.external.mass_scale = cases["mass_scale"]
    sim.reset(north=-160 * sim.stall_speed, altitude=6 * sim.stall_speed, airspeed=1.5 * sim.stall_speed)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()

    while sim.state.active.any():
        autopilot.fly(2)
        # Each aircraft stops at its own end, so that its result does not depend on the rest of its batch.
        sim.state.active &= ~(autopilot.finished | sim.state.crashed | (sim.state.time > LONGEST_FLIGHT_S))
    landed = autopilot.finished & ~sim.state.crashed
    return {**autopilot.touchdown._asdict(), "landed": landed, "seconds": sim.state.time}


def study(aircraft, landings, **options):
    return hingeline.sweep(
        partial(land, aircraft),
        grid={"crosswind": CROSSWINDS},
        random={"mass_scale": stats.uniform(0.9, 0.2)},
        repeats=landings,
        **options,
    )


def summarise(table):
    print("crosswind   landed   past threshold    right of centre     sink rate   hardest")
    print("      m/s                         m                  m           m/s       m/s")
    for crosswind in CROSSWINDS:
        flown = table["crosswind"] == crosswind
        landed = flown & table["landed"]
        line = f"{crosswind:9.0f} {f'{landed.sum()}/{flown.sum()}':>8}"
        if landed.any():
            along, across, sink = (table[name][landed] for name in ("distance", "off_centre", "sink_rate"))
            line += f"{spread(along, 0):>17}{spread(across, 1):>19}{spread(sink, 2):>14}{sink.max():10.2f}"
        print(line)


def spread(values, decimals):
    return f"{np.mean(values):z.{decimals}f} +- {np.std(values):.{decimals}f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aircraft", nargs="?", default="trainer")
    parser.add_argument("--landings", type=int, default=100, help="for each crosswind")
    parser.add_argument("--ray", action="store_true", help="run on a local Ray, and not in threads")
    parser.add_argument("--csv", help="write every landing to this file")
    arguments = parser.parse_args()
    try:
        results = study(hingeline.load(arguments.aircraft), arguments.landings, ray=arguments.ray)
        summarise(results)
        if arguments.csv:
            results.write_csv(arguments.csv)
    except hingeline.HingelineError as error:
        parser.exit(2, f"{error}\n")
