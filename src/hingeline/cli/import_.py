"""hingeline import: write an editable description of a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.terminal import stage_display
from hingeline.common.text import printable, say

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft
    from hingeline.estimate.options import ModelKeywords


@options.with_model_flags
def import_(
    source: Annotated[
        str, typer.Argument(metavar="MODEL", help="A 3D model or .avl file, or a description to refresh.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.toml", help="The description. By default, beside the model."),
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Estimate an existing description again, keeping what you gave.")
    ] = False,
    allow_outside: options.AllowOutside = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file, and lose its changes.")] = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Write what was measured and estimated of a model as a description that you can edit and fly."""
    from hingeline.loading.import_model import import_model

    with stage_display() as progress:
        done = import_model(
            source,
            output,
            refresh=refresh,
            allow_outside=allow_outside,
            force=force,
            progress=progress,
            **model_options,
        )
    for note in done.notes:
        say(note)
    if warning := _takeoff_warning(done.aircraft):
        say(warning)
    counts = ", ".join(f"{count} {mark}" for mark, count in done.marks.items())
    print(printable(f"{'Refreshed' if refresh else 'Wrote'} {done.path}: {counts}."))


def _takeoff_warning(aircraft: "Aircraft") -> str | None:
    """The fit to the handbook is slow, so it is made only to confirm a failure."""
    from hingeline.loading.load import fit_aircraft

    if not aircraft.description.engines or not options.takeoff_warning(aircraft):
        return None
    return options.takeoff_warning(fit_aircraft(aircraft))
