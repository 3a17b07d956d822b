"""hingeline fly"""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.cli import options
from hingeline.cli.interrupt import interruptibly
from hingeline.cli.options import Start
from hingeline.cli.serving import NoBrowser, Port, announce

if TYPE_CHECKING:
    from hingeline.net.room import Room


def fly(
    source: options.AircraftArgument = "trainer",
    physics: options.PhysicsName = None,
    start: Annotated[Start | None, typer.Option(help="By default the runway, or the air for a glider.")] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    forward: options.Forward = None,
    up: options.Up = None,
    span: options.Span = None,
    mass: options.MassKg = None,
    engine: options.EngineKind = None,
    allow_outside: options.AllowOutside = False,
) -> None:
    """Fly an aircraft in the browser."""

    def prepare() -> "Room":
        aircraft = options.loaded(source, forward, up, span, mass, engine, allow_outside, physics)
        where = start or (Start.runway if aircraft.description.engines else Start.air)

        from hingeline.flight.landscape import landscape
        from hingeline.flight.simulation import Simulation
        from hingeline.flight.world import World
        from hingeline.net.pilot import Pilot
        from hingeline.net.room import STEP_S, Room

        return Room(
            [Pilot(Simulation(aircraft, physics=physics, dt=STEP_S, world=World(terrain=landscape())), where.value)]
        )

    try:
        import asyncio

        from hingeline.net.clock import wall_clock
        from hingeline.net.server import serve_stage
        from hingeline.net.site import listen

        with listen(port) as listener:
            invite = partial(announce, invitation="Fly at that link.", no_browser=no_browser)
            asyncio.run(serve_stage(interruptibly(prepare), listener, wall_clock(), invite))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
