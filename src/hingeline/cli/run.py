"""hingeline run"""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.cli import options
from hingeline.cli.options import Start
from hingeline.errors import HingelineError

if TYPE_CHECKING:
    from collections.abc import Callable

    from hingeline.flight.simulation import Simulation

_ROW_S = 0.1


def run(
    source: options.AircraftArgument,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long to fly.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv", help="Ten rows a second.")],
    start: Annotated[Start | None, typer.Option(help="By default the runway, unless there is an altitude.")] = None,
    altitude: Annotated[float | None, typer.Option(metavar="M", help="Where a start in the air is.")] = None,
    airspeed: Annotated[float | None, typer.Option(metavar="M_S", help="The true airspeed to fly at.")] = None,
    hold_altitude: Annotated[float | None, typer.Option(metavar="M", help="From the runway, 300.")] = None,
    hold_heading: Annotated[float | None, typer.Option(metavar="DEG", help="By default, north.")] = None,
    physics: options.PhysicsName = None,
    forward: options.Forward = None,
    up: options.Up = None,
    span: options.Span = None,
    mass: options.MassKg = None,
    engine: options.EngineKind = None,
    allow_outside: options.AllowOutside = False,
) -> None:
    """Fly under the autopilot, with no window, and write the flight as CSV."""
    options.require("--seconds", seconds, 0.01, 1e6)
    options.require("--altitude", altitude, 1, 80_000)
    options.require("--airspeed", airspeed, 0.1, 1_000)
    options.require("--hold-altitude", hold_altitude, 1, 80_000)
    options.require("--hold-heading", hold_heading, -360, 360)
    if start == Start.runway and altitude is not None:
        raise HingelineError("--altitude is for --start air. To climb from the runway, use --hold-altitude.")
    aircraft = options.loaded(source, forward, up, span, mass, engine, allow_outside, physics)
    if start == Start.runway and not aircraft.description.engines:
        raise HingelineError(f"{source} has no engine to take off with. Use --start air.")
    in_air = start == Start.air or altitude is not None or not aircraft.description.engines

    from hingeline.flight.autopilot.autopilot import Autopilot
    from hingeline.flight.simulation import Simulation
    from hingeline.flight.starts import true_airspeed
    from hingeline.record.flight_log import flight_log

    with flight_log(output, [*aircraft.sources]) as add_row:
        sim = Simulation(aircraft, physics=physics)
        sim.reset(altitude=altitude, airspeed=airspeed) if in_air else sim.reset(parked=True)
        autopilot = Autopilot(sim, hold_altitude, None if hold_heading is None else math.radians(hold_heading))
        if airspeed is not None:
            autopilot.targets.airspeed = airspeed / true_airspeed(1.0, autopilot.targets.altitude, sim.world)
        _fly(sim, autopilot.fly, seconds, add_row)
    print(_summary(sim, output), file=sys.stderr)


def _fly(
    sim: "Simulation", fly: "Callable[[float], None]", seconds: float, add_row: "Callable[[Simulation], None]"
) -> None:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    add_row(sim)
    rows = range(math.ceil(seconds / _ROW_S - 1e-9))
    for row in track(rows, "Flying", console=console, transient=True, disable=not console.is_terminal):
        fly(min(_ROW_S, seconds - row * _ROW_S))
        add_row(sim)


def _summary(sim: "Simulation", output: Path) -> str:
    from hingeline.flight.craft import CrashCause

    now = sim.instruments
    if sim.state.crashed[0]:
        return f"Wrote {output}. It crashed: {CrashCause(sim.state.crash_cause[0]).name.lower().replace('_', ' ')}."
    heading = round(math.degrees(now.heading[0])) % 360
    return f"Wrote {output}. It ended at {now.altitude[0]:.0f} m and {now.airspeed[0]:.1f} m/s, heading {heading:03d}."
