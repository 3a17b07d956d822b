"""From a glTF model to an aircraft: rig it, measure it, and guess the rest."""

from dataclasses import replace
from pathlib import Path

from hingeline.aircraft.aircraft import Aircraft, Model, assemble
from hingeline.gltf.read import read
from hingeline.gltf.write import to_glb
from hingeline.loading.describe import describe, guesses
from hingeline.loading.options import Options
from hingeline.loading.placing import place
from hingeline.loading.stand_in import stand_in_aircraft
from hingeline.rig.motion import transformed
from hingeline.rig.rig import Rig
from hingeline.shape.layout import NoAircraftError


def model_aircraft(path: Path, options: Options, allow_outside: bool) -> Aircraft:
    document = read(path, allow_outside=allow_outside)
    rig = Rig(document, forward=options.forward, up=options.up)
    triangles = rig.airframe_triangles()
    spinning = [rig.part_triangles(part) for part in rig.parts if part.kind == "propeller"]
    try:
        placed = place(triangles, spinning, rig.frame, options)
    except NoAircraftError as error:
        return stand_in_aircraft(_name(path), path, rig, str(error), options)
    rigged = [(part, transformed(rig.part_triangles(part), placed.drawing_from_model)) for part in rig.parts]
    description = describe(_name(path), placed.shape, placed.category, rigged, options.mass)
    model = Model.of(rig, to_glb(rig.document), placed.drawing_from_model)
    notes = (*document.warnings, *placed.notes, *guesses(description, placed.shape, placed.category, options))
    aircraft = assemble(description, rig.parts, model, notes)
    return replace(aircraft, sources=tuple(document.sources), category=placed.category.name)


def _name(path: Path) -> str:
    """Model sites call every file "scene", in a folder that has the real name."""
    whole = path.resolve()
    return (whole.parent.name if whole.stem.lower() == "scene" else whole.stem).strip() or "Aircraft"
