"""The arguments that several commands share, their checks, and loading the aircraft that they name."""

import inspect
import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, TypeVar

import typer

from hingeline.cli.terminal import short_stage, stage_display
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft
    from hingeline.dynamics.models.base import Physics
    from hingeline.dynamics.models.options import PhysicsOptions
    from hingeline.estimate.options import ModelKeywords

Command = TypeVar("Command", bound=Callable[..., None])

AircraftArgument = Annotated[
    str, typer.Argument(metavar="AIRCRAFT", help="A built-in name, a .toml description, an .avl file or a 3D model.")
]
Forward = Annotated[str | None, typer.Option(metavar="AXIS", help="Where the model's nose points, such as -Z.")]
Up = Annotated[str | None, typer.Option(metavar="AXIS", help="The model's up, such as +Y.")]
Record = Annotated[Path | None, typer.Option(metavar="FILE", help="Record the flight, for hingeline replay.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that Hingeline did not write, or that was edited.")
]
AllowOutside = Annotated[bool, typer.Option("--allow-outside", help="Let a model use files outside its own folder.")]

_MODEL_FLAGS = {
    "forward": Forward,
    "up": Up,
    "span": Annotated[float | None, typer.Option(metavar="M", help="Scale the model to this wingspan, in metres.")],
    "mass": Annotated[float | None, typer.Option(metavar="KG", help="The model's flying mass.")],
    "engine": Annotated[str | None, typer.Option(metavar="prop|jet|none", help="What drives the model.")],
    "like": Annotated[str | None, typer.Option(metavar="TYPE|none", help="The real type that it shows, such as A320.")],
    "engines": Annotated[int | None, typer.Option(metavar="N", help="How many engines the model has.")],
    "power": Annotated[float | None, typer.Option(metavar="KW", help="Each propeller engine's shaft power.")],
    "thrust": Annotated[float | None, typer.Option(metavar="N", help="Each jet's thrust, without reheat.")],
}
_MODEL_ENDINGS = (
    ".glb",
    ".gltf",
    ".bin",
    ".zip",
    ".png",
    ".jpg",
    ".toml",
    ".avl",
    ".mass",
    ".obj",
    ".mtl",
    ".stl",
    ".ply",
    ".dae",
    ".fbx",
    ".ac",
    ".blend",
)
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


def with_model_flags(command: Command) -> Command:
    """Give a command a flag for each of `ModelKeywords`. It receives them in its `**model_options`."""
    *parameters, keywords = inspect.signature(command).parameters.values()
    del command.__annotations__[keywords.name]
    for name, flag in _MODEL_FLAGS.items():
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag))
    vars(command)["__signature__"] = inspect.Signature(parameters)
    return command


def load_unfitted(source: str, allow_outside: bool, model_options: "ModelKeywords") -> "Aircraft":
    """Load an aircraft without fitting it to its handbook, showing the stages."""
    with short_stage("Starting"):
        from hingeline.loading.load import load

    with stage_display() as progress:
        return load(source, allow_outside=allow_outside, fit=False, progress=progress, **model_options)


def ready_to_fly(aircraft: "Aircraft", chosen: "PhysicsOptions") -> tuple["Aircraft", "Physics"]:
    """Fit the aircraft and its flight model. The model is traced here, so that an error in it comes before any note."""
    from hingeline.loading.load import fit_aircraft
    from hingeline.simulation.compiling import compile_model

    chosen.parameters_of(chosen.model_for(aircraft))
    with short_stage("Fitting it to its handbook"):
        aircraft = fit_aircraft(aircraft)
    with short_stage("Compiling the flight model"):
        physics = chosen.physics_for(aircraft)
        if chosen.is_variant:
            compile_model(aircraft, physics)
    return aircraft, physics


def takeoff_warning(aircraft: "Aircraft", physics: "Physics | None" = None) -> str | None:
    """A sentence that says why the aircraft cannot take off, or None if it can."""
    from hingeline.analysis.performance import takeoff_failure
    from hingeline.analysis.report import evaluator_for

    with short_stage("Checking that it can take off"):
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
