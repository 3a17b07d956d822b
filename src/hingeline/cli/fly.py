"""hingeline fly"""

import sys
from contextlib import closing, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.cli import options
from hingeline.cli.interrupt import exit_if_threads_are_working, interruptibly, stopped_as_by_ctrl_c
from hingeline.cli.options import Start
from hingeline.cli.serving import NoBrowser, Port, announce

if TYPE_CHECKING:
    from hingeline.net.lobby.lobby import Lobby

_AIRCRAFT_HELP = "A built-in name, a .toml description or a glTF model. With none, choose on the page."


def fly(
    source: Annotated[str | None, typer.Argument(metavar="AIRCRAFT", help=_AIRCRAFT_HELP)] = None,
    physics: options.PhysicsName = None,
    start: Annotated[Start | None, typer.Option(help="By default the runway, or the air for a glider.")] = None,
    record: options.Record = None,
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
    name = "trainer" if source is None else source

    def prepare() -> "Lobby":
        aircraft = options.loaded(name, forward, up, span, mass, engine, allow_outside, physics)

        from hingeline.flight.landscape import landscape
        from hingeline.flight.world import World
        from hingeline.loading.options import checked_options
        from hingeline.net.lobby.opening import open_lobby
        from hingeline.net.lobby.sources import Source
        from hingeline.record.target import check_target

        if record:
            check_target(record, aircraft.sources)
        return open_lobby(
            Source(name, name, allow_outside),
            aircraft,
            World(terrain=landscape()),
            checked_options(forward, up, span, mass, engine),
            physics,
            start.value if start else None,
            opens_menu=source is None,
        )

    try:
        import asyncio

        from hingeline.net.clock import wall_clock
        from hingeline.net.lobby.upload_route import upload_route
        from hingeline.net.server import serve_stage
        from hingeline.net.site import listen
        from hingeline.net.taping import taping

        with listen(port) as listener, closing(lobby := interruptibly(prepare)), stopped_as_by_ctrl_c():
            invite = partial(announce, invitation="Fly at that link.", no_browser=no_browser)
            routes = [upload_route(lobby.catalogue.uploads)]
            with taping(lobby, record) if record else nullcontext():
                asyncio.run(serve_stage(lobby, listener, wall_clock(), invite, routes))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr, flush=True)
        exit_if_threads_are_working()
