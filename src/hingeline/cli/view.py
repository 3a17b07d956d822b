"""hingeline view: check an aircraft in the browser's hangar."""

import sys
from functools import partial
from pathlib import Path

from hingeline.cli.options import AircraftArgument, AllowOutside, EngineKind, Forward, MassKg, Span, Up
from hingeline.cli.serving import NoBrowser, Port, announce
from hingeline.cli.terminal import stage_display


def view(
    model: AircraftArgument,
    port: Port = None,
    no_browser: NoBrowser = False,
    forward: Forward = None,
    up: Up = None,
    span: Span = None,
    mass: MassKg = None,
    engine: EngineKind = None,
    allow_outside: AllowOutside = False,
) -> None:
    """Check an aircraft in the browser: its rig, panels, balance and wheels."""
    try:
        import asyncio

        from hingeline.aircraft.file import builtin_names
        from hingeline.server.hangar.hangar import Hangar, serve_hangar
        from hingeline.server.hangar.inspection import InspectedModel, inspect_model
        from hingeline.server.hangar.watcher import ModelWatcher
        from hingeline.server.session import wall_clock
        from hingeline.server.site import listen

        path = None if model.lower() in builtin_names() else Path(model)
        read = partial(
            inspect_model,
            model,
            forward=forward,
            up=up,
            span=span,
            mass=mass,
            engine=engine,
            allow_outside=allow_outside,
        )

        def read_in_stages() -> InspectedModel:
            with stage_display() as progress:
                return read(progress=progress)

        watch = ModelWatcher(path, read_in_stages)
        invitation = "The hangar is at that link" + (", and reloads when you save." if path else ".")
        with listen(port) as listener:
            invite = partial(announce, invitation=invitation, no_browser=no_browser)
            asyncio.run(serve_hangar(Hangar(watch.read()), watch, listener, wall_clock(), invite))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
