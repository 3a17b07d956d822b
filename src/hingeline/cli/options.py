"""The arguments that several commands share, their checks, and loading the aircraft that they name."""

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from hingeline.cli.terminal import stage_display
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat
from hingeline.common.text import say

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft

AircraftArgument = Annotated[
    str, typer.Argument(metavar="AIRCRAFT", help="A built-in name, a .toml description or a glTF model.")
]
Forward = Annotated[str | None, typer.Option(metavar="AXIS", help="Where the model's nose points, such as -Z.")]
Up = Annotated[str | None, typer.Option(metavar="AXIS", help="The model's up, such as +Y.")]
Span = Annotated[float | None, typer.Option(metavar="M", help="Scale the model to this wingspan, in metres.")]
MassKg = Annotated[float | None, typer.Option(metavar="KG", help="The model's flying mass.")]
EngineKind = Annotated[str | None, typer.Option(metavar="prop|jet|none", help="What drives the model.")]
PhysicsName = Annotated[str | None, typer.Option(metavar="NAME", help="The flight model. By default, the engine's.")]
Record = Annotated[Path | None, typer.Option(metavar="FILE", help="Record the flight, for hingeline replay.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that Hingeline did not write, or that was edited.")
]
AllowOutside = Annotated[bool, typer.Option("--allow-outside", help="Let a model use files outside its own folder.")]

_MODEL_ENDINGS = (".glb", ".gltf", ".bin", ".zip", ".png", ".jpg", ".toml")
_KNOWN_ENDINGS = (*_MODEL_ENDINGS, ".hlrec", ".acmi", ".csv", ".xlsx", ".ods", ".json", ".html", ".pdf")
_PAGE_START = b'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
_PAGE_END = re.compile(rb"</main><footer>Made by Hingeline [^<]*</footer></body></html>\n\Z")


class Start(StrEnum):
    runway = "runway"
    air = "air"


def require(flag: str, value: float | None, low: float, high: float) -> None:
    """Raise an error if a flag's value is out of range."""
    if value is not None and not low <= value <= high:
        raise HingelineError(f"{flag} must be from {low:,.10g} to {high:,.10g}, not {value:g}.")


def load_unfitted(
    source: str,
    forward: str | None,
    up: str | None,
    span: float | None,
    mass: float | None,
    engine: str | None,
    allow_outside: bool,
) -> "Aircraft":
    """Load an aircraft without fitting it to its handbook, showing the stages."""
    from hingeline.loading.load import load

    with stage_display() as progress:
        return load(
            source,
            forward=forward,
            up=up,
            span=span,
            mass=mass,
            engine=engine,
            allow_outside=allow_outside,
            fit=False,
            progress=progress,
        )


def load_aircraft(
    source: str,
    forward: str | None,
    up: str | None,
    span: float | None,
    mass: float | None,
    engine: str | None,
    allow_outside: bool,
    physics: str | None = None,
) -> "Aircraft":
    """Load and fit an aircraft, and print its notes."""
    from hingeline.loading.load import fit_aircraft

    aircraft = load_unfitted(source, forward, up, span, mass, engine, allow_outside)
    aircraft = fit_aircraft(aircraft)  # after the stages, since compiling shows its own progress
    if aircraft.why_no_aeroplane:  # so that the error is printed alone, with no notes before it
        from hingeline.dynamics.models.choose import chosen_physics

        chosen_physics(aircraft, physics)
    for note in aircraft.notes:
        say(note)
    return aircraft


def takeoff_warning(aircraft: "Aircraft", physics: str | None = None) -> str | None:
    """A sentence that says why the aircraft cannot take off, or None if it can."""
    from hingeline.analysis.performance import takeoff_failure
    from hingeline.analysis.report import evaluator_for

    cause = takeoff_failure(evaluator_for(aircraft, physics))
    return cause and f"{aircraft.name} cannot take off: {cause}."


def check_ending(output: Path, ending: str, what: str) -> None:
    """Refuse the ending of another kind of file. One that implies no format, such as .txt or none, is accepted."""
    if (given := output.suffix.lower()) != ending and given in _KNOWN_ENDINGS:
        raise HingelineError(f"Cannot write {output}: {what} is no {given} file. Give -o a name that ends in {ending}.")


def _is_own_page(stream: BinaryIO) -> bool:
    if stream.read(len(_PAGE_START)) != _PAGE_START:
        return False
    return bool(_PAGE_END.search(stream.read()))


PAGE = OutputFormat("a report's page", _is_own_page)
