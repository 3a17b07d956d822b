"""hingeline fly"""

import sys
import threading
import webbrowser
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.cli.interrupt import interruptibly
from hingeline.cli.options import AircraftArgument, EngineKind, Forward, MassKg, PhysicsName, Span, Start, Up

if TYPE_CHECKING:
    from hingeline.net.room import Room

Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default, a port that is free.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the link, but do not open it.")]


def fly(
    source: AircraftArgument = "trainer",
    physics: PhysicsName = None,
    start: Annotated[Start, typer.Option(help="Where each flight begins.")] = Start.runway,
    port: Port = None,
    no_browser: NoBrowser = False,
    forward: Forward = None,
    up: Up = None,
    span: Span = None,
    mass: MassKg = None,
    engine: EngineKind = None,
) -> None:
    """Fly an aircraft in the browser."""

    def prepare() -> "Room":
        from hingeline.loading.load import load

        aircraft = load(source, forward=forward, up=up, span=span, mass=mass, engine=engine)
        for note in aircraft.notes:
            print(note, file=sys.stderr)

        from hingeline.flight.simulation import Simulation
        from hingeline.net.pilot import Pilot
        from hingeline.net.room import STEP_S, Room

        return Room([Pilot(aircraft, Simulation(aircraft, physics=physics, dt=STEP_S), start.value)])

    def announce(link: str) -> None:
        print(link, flush=True)
        print("Fly at that link. Ctrl-C stops the server.", file=sys.stderr)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # some browsers block

    try:
        import asyncio

        from hingeline.net.clock import wall_clock
        from hingeline.net.server import serve_room
        from hingeline.net.site import listen

        with listen(port) as listener:
            asyncio.run(serve_room(interruptibly(prepare), listener, wall_clock(), announce))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
