"""hingeline view: check an aircraft in the browser's hangar."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from hingeline.cli.options import AircraftArgument, AllowOutside, with_model_flags
from hingeline.cli.serving import NoBrowser, Port, announce
from hingeline.cli.terminal import stage_display

if TYPE_CHECKING:
    from hingeline.estimate.options import ModelKeywords


@with_model_flags
def view(
    model: AircraftArgument,
    port: Port = None,
    no_browser: NoBrowser = False,
    allow_outside: AllowOutside = False,
    **model_options: "Unpack[ModelKeywords]",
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
        read = partial(inspect_model, model, allow_outside=allow_outside, **model_options)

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
