"""hingeline report: an aircraft's performance and stability."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hingeline.cli import options
from hingeline.cli.options import PAGE, check_ending
from hingeline.cli.physics import PhysicsOption, SetOption, physics_options
from hingeline.cli.terminal import short_stage
from hingeline.common.errors import UserMessage
from hingeline.common.files import check_output, guarded_output
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.estimate.options import ModelKeywords


@options.with_model_flags
def report(
    source: options.AircraftArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.html", help="Also write a page with charts.")
    ] = None,
    altitude: Annotated[float, typer.Option(metavar="M", help="For the derivatives and modes.")] = 0.0,
    airspeed: Annotated[float | None, typer.Option(metavar="M_S", help="True. By default, a cruise.")] = None,
    physics: PhysicsOption = None,
    settings: SetOption = None,
    allow_outside: options.AllowOutside = False,
    force: options.Force = False,
    **model_options: "Unpack[ModelKeywords]",
) -> None:
    """Work out an aircraft's performance and stability."""
    options.require("--altitude", altitude, -500, 32_000)
    options.require("--airspeed", airspeed, 0.1, 1_000)

    chosen = physics_options(physics, settings)
    # The fit is slow, so it waits until the output is known to be good.
    aircraft = options.load_unfitted(source, allow_outside, model_options)
    sources = [*aircraft.sources, *chosen.sources]
    if output:
        check_output(output, sources)
        check_ending(output, ".html", "the report's page")
    with guarded_output(output, PAGE, sources, force) if output else nullcontext() as stream:
        import json

        import msgspec

        from hingeline.analysis.report import report as report_of
        from hingeline.analysis.report import report_text

        aircraft, model = options.ready_to_fly(aircraft, chosen)
        if aircraft.description.engines and (warning := options.takeoff_warning(aircraft, model)):
            aircraft = replace(aircraft, notes=(UserMessage(warning), *aircraft.notes))
        with short_stage("Working out its performance and stability"):
            found = report_of(aircraft, altitude, airspeed, model)
            if stream:
                from hingeline.analysis.report_page import report_page

                stream.write(report_page(aircraft, found, model).encode())
    for note in aircraft.notes:
        say(note)
    print(json.dumps(msgspec.to_builtins(found), indent=2) if as_json else report_text(found))
    if output:
        say(f"Wrote {output}.")
