"""The arguments that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class Start(StrEnum):
    runway = "runway"
    air = "air"


AircraftArgument = Annotated[
    str, typer.Argument(metavar="AIRCRAFT", help="A built-in name, a .toml description or a glTF model.")
]
Forward = Annotated[str | None, typer.Option(metavar="AXIS", help="Where the model's nose points, such as -Z.")]
Up = Annotated[str | None, typer.Option(metavar="AXIS", help="The model's up, such as +Y.")]
Span = Annotated[float | None, typer.Option(metavar="M", help="Scale the model to this wingspan, in metres.")]
MassKg = Annotated[float | None, typer.Option(metavar="KG", help="The model's flying mass.")]
EngineKind = Annotated[str | None, typer.Option(metavar="prop|jet|none", help="What drives the model.")]
PhysicsName = Annotated[str | None, typer.Option(metavar="NAME", help="The flight model. By default, the engine's.")]
