"""hingeline export: an aircraft that flies without Python."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.physics import PhysicsOption, SetOption, physics_options
from hingeline.cli.terminal import short_stage
from hingeline.common.errors import HingelineError
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft
    from hingeline.dynamics.models.options import PhysicsOptions
    from hingeline.estimate.options import ModelKeywords


class ExportTarget(StrEnum):
    web = "web"
    js = "js"
    c = "c"
    csharp = "csharp"
    jsbsim = "jsbsim"


@options.with_model_flags
def export(
    source: options.AircraftArgument,
    to: Annotated[ExportTarget, typer.Option(case_sensitive=False, help="What to write.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PATH", help="A folder, or for web an .html file.")],
    prefix: Annotated[
        str | None, typer.Option(metavar="NAME", help="C's prefix or C#'s namespace, for a game with several aircraft.")
    ] = None,
    physics: PhysicsOption = None,
    settings: SetOption = None,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Write an aircraft as one web page, as source code and a model for a game, or as JSBSim's XML."""
    from hingeline.export.folder import check_folder, write_source_folder
    from hingeline.export.jsbsim.root import write_jsbsim_root
    from hingeline.export.languages import check_prefix

    check_prefix(prefix)
    if prefix and to not in (ExportTarget.c, ExportTarget.csharp):
        raise HingelineError(f"--prefix is only for c and csharp. Leave it out with --to {to}.")
    chosen = physics_options(physics, settings)
    aircraft = options.load_unfitted(source, allow_outside, model_options)
    sources = [*aircraft.sources, *chosen.sources]
    if to is ExportTarget.web:
        _export_page(aircraft, chosen, output, sources, force)
        return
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


def _export_page(aircraft: "Aircraft", chosen: "PhysicsOptions", path: Path, sources: list[Path], force: bool) -> None:
    from hingeline.common.files import check_output, check_replaceable, guarded_output
    from hingeline.export.credits import licence_files
    from hingeline.export.page import PAGE, page_html

    check_output(path, sources)
    if path.suffix.lower() not in (".html", ".htm"):
        raise HingelineError(f"A browser would not open {path} as a page. End its name in .html.")
    check_replaceable(path, PAGE, force)
    licences = [licence.label for licence in licence_files(aircraft.sources)]
    aircraft, model = options.ready_to_fly(aircraft, chosen)
    with short_stage("Writing it as a web page"):
        page = page_html(aircraft, model)
    with guarded_output(path, PAGE, sources, force) as stream:
        stream.write(page)
    for note in aircraft.notes:
        say(note)
    carried = f", with the text of {', '.join(licences)}" if licences else ""
    say(f"Wrote {path} ({len(page) / 1e6:.1f} MB){carried}. Open it in a browser.")
