"""hingeline export: an aircraft that flies without Python."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.physics import PhysicsOption, SetOption, physics_options
from hingeline.cli.terminal import short_stage
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.estimate.options import ModelKeywords


class ExportTarget(StrEnum):
    js = "js"
    c = "c"
    csharp = "csharp"
    jsbsim = "jsbsim"


@options.with_model_flags
def export(
    source: options.AircraftArgument,
    to: Annotated[ExportTarget, typer.Option(case_sensitive=False, help="What to write.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write it.")],
    prefix: Annotated[
        str | None, typer.Option(metavar="NAME", help="C's prefix or C#'s namespace, for a game with several aircraft.")
    ] = None,
    physics: PhysicsOption = None,
    settings: SetOption = None,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Write an aircraft as source code with no dependencies, and its model for a game; or as JSBSim's XML."""
    from hingeline.export.folder import check_folder, write_source_folder
    from hingeline.export.jsbsim.root import write_jsbsim_root
    from hingeline.export.languages import check_prefix

    check_prefix(prefix)
    chosen = physics_options(physics, settings)
    aircraft = options.load_unfitted(source, allow_outside, model_options)
    sources = [*aircraft.sources, *chosen.sources]
    if to is ExportTarget.jsbsim:
        aircraft, model = options.ready_to_fly(aircraft, chosen)
        with short_stage("Writing it for JSBSim"):
            summary = write_jsbsim_root(aircraft, model, output, sources, force)
        for note in (*aircraft.notes, *summary):
            say(note)
        return
    check_folder(output, to, sources, force)
    aircraft, model = options.ready_to_fly(aircraft, chosen)
    with short_stage("Writing it as source code"):
        written = write_source_folder(aircraft, model, to, output, prefix, sources, force)
    for note in aircraft.notes:
        say(note)
    say(f"Wrote {', '.join(written)} in {output}.")
