"""From a rigged model to its description: place it, measure it, and estimate the rest."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from hingeline.aircraft.description import Description
from hingeline.loading.cutting import was_cut
from hingeline.loading.describe import describe, guesses
from hingeline.loading.options import Options, Progress
from hingeline.loading.placement import Placement, placement_of
from hingeline.loading.placing import Placed, place
from hingeline.rig.motion import transformed
from hingeline.rig.rig import Rig
from hingeline.shape.measure import measure


@dataclass(frozen=True)
class Stated:
    """What a description's file puts in place of the estimates."""

    placement: Mapping[str, Any] = field(default_factory=dict)
    settle: Callable[[Description], Description] = lambda description: description


@dataclass(frozen=True, eq=False)
class Survey:
    placement: Placement
    placed: Placed
    description: Description
    notes: tuple[str, ...]


def survey(path: Path, rig: Rig, options: Options, progress: Progress, stated: Stated | None = None) -> Survey:
    """Raises `NoAircraftError`, with just what the mesh lacks."""
    stated = stated or Stated()
    progress("Measuring the airframe")
    placement, placed = _placed(rig, options, stated.placement)
    progress("Estimating what the mesh cannot show")
    rigged = [(part, transformed(rig.part_triangles(part), placed.drawing_from_model)) for part in rig.parts]
    description = describe(name_of(path), placed.shape, placed.category, rigged, options.mass, stated.settle)
    notes = (*placed.notes, *guesses(description, placed.shape, placed.category, options))
    return Survey(placement, placed, description, notes)


def name_of(path: Path) -> str:
    """Model sites call every file "scene", in a folder that has the real name."""
    whole = path.resolve()
    name = whole.parent.name if whole.stem.lower() == "scene" else whole.stem
    return name.encode(errors="replace").decode().strip() or "Aircraft"


def _placed(rig: Rig, options: Options, stated: Mapping[str, Any]) -> tuple[Placement, Placed]:
    triangles = rig.airframe_triangles()
    # One that was cut is found by its shape again, so that the saved file flies like the original.
    spinning = [rig.part_triangles(part) for part in rig.parts if part.kind == "propeller" and not was_cut(part)]
    placed = place(triangles, spinning, rig.frame, options)
    found = placement_of(placed.drawing_from_model, rig.forward, rig.up)
    growth = stated.get("metres_per_unit", found.metres_per_unit) / found.metres_per_unit
    if not math.isclose(growth, 1.0):  # the class and the offset follow the size
        placed = place(triangles, spinning, rig.frame, replace(options, span=growth * placed.shape.span))
        found = placement_of(placed.drawing_from_model, rig.forward, rig.up)
    placement = structs.replace(found, **stated)
    matrix = placement.drawing_from_model
    if placement != found:
        shape = measure(transformed(triangles, matrix), [transformed(mesh, matrix) for mesh in spinning])
        placed = replace(placed, shape=shape, notes=())
    return placement, replace(placed, drawing_from_model=matrix)
