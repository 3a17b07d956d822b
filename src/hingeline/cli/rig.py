"""hingeline rig: write the rig into a new GLB."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.terminal import stage_display
from hingeline.common.text import printable, say

if TYPE_CHECKING:
    from hingeline.estimate.options import ModelKeywords


@options.with_model_flags
def rig(
    source: options.AircraftArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.glb", help="The new file.")],
    clips: Annotated[
        bool, typer.Option("--clips", help="Also bake a clip for each control, to play in any engine.")
    ] = False,
    cut: Annotated[
        bool, typer.Option("--cut", help="Also cut the controls that the model lacks out of its mesh.")
    ] = False,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Write a copy of a model with pivots and extras for its moving parts."""
    from hingeline.loading.write_rig import write_rig

    with stage_display() as progress:
        written = write_rig(
            source,
            output,
            clips=clips,
            cut=cut,
            allow_outside=allow_outside,
            force=force,
            progress=progress,
            **model_options,
        )
    for warning in written.warnings:
        say(warning)
    count = len(written.parts)
    parts = f"{count} moving part{'' if count == 1 else 's'}"
    print(printable(f"Wrote {output}: {parts}, forward {written.forward}, up {written.up}."))
    if names := [part.name for part in written.parts if part.source == "cut"]:
        print(printable(f"Cut out of the mesh: {', '.join(names)}."))
    elif cut:
        print("There was nothing to cut.")
    if written.clips:
        print(printable(f"Baked clips: {', '.join(written.clips)}."))
    if not count:
        mend = "" if cut else " Or add --cut, to cut controls out of the mesh."
        print(f"Nothing in it moves. 'hingeline inspect' says why, and what to do.{mend}")
