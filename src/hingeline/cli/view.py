"""hingeline view"""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hingeline.cli.options import AllowOutside, Forward, Up
from hingeline.cli.serving import NoBrowser, Port, announce


def view(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="Any glTF model, a built-in name or a .toml description.")
    ],
    port: Port = None,
    no_browser: NoBrowser = False,
    forward: Forward = None,
    up: Up = None,
    allow_outside: AllowOutside = False,
) -> None:
    """Check a model's rig in the browser, with sliders and hinge lines."""
    try:
        import asyncio

        from hingeline.aircraft.file import builtin_names
        from hingeline.net.clock import wall_clock
        from hingeline.net.hangar.exhibit import read_exhibit
        from hingeline.net.hangar.hangar import Hangar
        from hingeline.net.hangar.server import serve_hangar
        from hingeline.net.hangar.watch import Watch
        from hingeline.net.site import listen

        path = None if model.lower() in builtin_names() else Path(model)
        watch = Watch(path, partial(read_exhibit, model, forward, up, allow_outside))
        invitation = "The hangar is at that link" + (", and reloads when you save the model." if path else ".")
        with listen(port) as listener:
            invite = partial(announce, invitation=invitation, no_browser=no_browser)
            asyncio.run(serve_hangar(Hangar(watch.read()), watch, listener, wall_clock(), invite))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
