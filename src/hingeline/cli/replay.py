"""hingeline replay: play or export a recording."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.cli import options
from hingeline.cli.serving import NoBrowser, Port, announce
from hingeline.cli.terminal import signals_as_interrupt
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.record.acmi import GeodeticOrigin
    from hingeline.record.recording import Recording

_OUTPUT_HELP = "Export it instead, to a name that ends in .csv, .acmi or .zip.acmi."


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording that --record made.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT", help=_OUTPUT_HELP)] = None,
    latitude: Annotated[float, typer.Option(metavar="DEG", help="Where on Earth ACMI puts the origin.")] = 0.0,
    longitude: Annotated[float, typer.Option(metavar="DEG", help="East is positive.")] = 0.0,
    port: Port = None,
    no_browser: NoBrowser = False,
    force: options.Force = False,
) -> None:
    """Play a recording in the browser, or export it as CSV or for Tacview."""
    options.require("--latitude", latitude, -89, 89)
    options.require("--longitude", longitude, -180, 180)

    from hingeline.common.files import guarded_output
    from hingeline.record.acmi import GeodeticOrigin
    from hingeline.record.export import FORMATS, ending_of, export
    from hingeline.record.recording import Recording

    with Recording(file) as recording:
        if output is None:
            _serve(recording, GeodeticOrigin(latitude, longitude), port, no_browser)
        else:
            ending = ending_of(output)
            with signals_as_interrupt(), guarded_output(output, FORMATS[ending], [file], force) as stream:
                export(recording, stream, ending, GeodeticOrigin(latitude, longitude))
            say(f"Wrote {output}. {recording.note}".strip())


def _serve(recording: "Recording", origin: "GeodeticOrigin", port: int | None, no_browser: bool) -> None:
    import asyncio

    from hingeline.server.replay import ReplaySession, export_route
    from hingeline.server.serve import serve_session
    from hingeline.server.session import wall_clock
    from hingeline.server.site import listen

    try:
        session = ReplaySession(recording)
        with listen(port) as listener, signals_as_interrupt():
            invite = partial(
                announce, invitation=f"{recording.note} Watch at that link.".strip(), no_browser=no_browser
            )
            asyncio.run(serve_session(session, listener, wall_clock(), invite, [export_route(recording, origin)]))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
