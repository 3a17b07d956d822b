"""hingeline report"""

from typing import Annotated

import typer

from hingeline.cli import options


def report(
    source: options.AircraftArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
    altitude: Annotated[float, typer.Option(metavar="M", help="For the derivatives and modes.")] = 0.0,
    airspeed: Annotated[float | None, typer.Option(metavar="M_S", help="True. By default, a cruise.")] = None,
    forward: options.Forward = None,
    up: options.Up = None,
    span: options.Span = None,
    mass: options.MassKg = None,
    engine: options.EngineKind = None,
    allow_outside: options.AllowOutside = False,
) -> None:
    """Work out an aircraft's performance and stability."""
    aircraft = options.loaded(source, forward, up, span, mass, engine, allow_outside)

    import json

    import msgspec

    from hingeline.analysis.report import report as report_of
    from hingeline.analysis.tables import as_text

    found = report_of(aircraft, altitude, airspeed)
    print(json.dumps(msgspec.to_builtins(found), indent=2) if as_json else as_text(found))
