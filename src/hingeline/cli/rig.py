"""hingeline rig: write the rig into a new GLB."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hingeline.cli import options
from hingeline.cli.printing import plain


def rig(
    source: options.AircraftArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.glb", help="The new file.")],
    clips: Annotated[
        bool, typer.Option("--clips", help="Also bake a clip for each control, to play in any engine.")
    ] = False,
    forward: options.Forward = None,
    up: options.Up = None,
    allow_outside: options.AllowOutside = False,
) -> None:
    """Write a copy of a model with pivots and extras for its moving parts."""
    from hingeline.loading.rigged import write_rig

    written = write_rig(source, output, clips=clips, forward=forward, up=up, allow_outside=allow_outside)
    for warning in written.warnings:
        print(plain(warning), file=sys.stderr)
    count = len(written.parts)
    print(
        f"Wrote {output}: {count} moving part{'' if count == 1 else 's'}, forward {written.forward}, up {written.up}."
    )
    if written.clips:
        print(plain(f"Baked clips: {', '.join(written.clips)}."))
    if not count:
        print("Nothing in it moves. 'hingeline inspect' says why, and what to do.")
