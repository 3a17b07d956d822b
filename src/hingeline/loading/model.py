"""From a glTF model to an aircraft: rig it, measure it, and guess the rest."""

from dataclasses import replace
from pathlib import Path

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, assemble
from hingeline.aircraft.description import Description
from hingeline.gltf.document import Document
from hingeline.gltf.read import read
from hingeline.gltf.write import to_glb
from hingeline.loading.cache import remembered
from hingeline.loading.cutting import with_cut_controls
from hingeline.loading.legs import legs_of
from hingeline.loading.options import Options, Progress, quiet
from hingeline.loading.placement import Placement
from hingeline.loading.stand_in import stand_in_aircraft
from hingeline.loading.survey import name_of, survey
from hingeline.rig.rig import Rig
from hingeline.shape.layout import NoAircraftError


def model_aircraft(path: Path, options: Options, allow_outside: bool, progress: Progress = quiet) -> Aircraft:
    progress("Reading the model")
    document = read(path, allow_outside=allow_outside)
    return remembered(document, (path, name_of(path), options), lambda: _estimated(path, document, options, progress))


def rig_of(document: Document, options: Options, progress: Progress) -> Rig:
    progress("Finding the moving parts")
    return Rig(document, forward=options.forward, up=options.up)


def aircraft_of(
    rig: Rig, description: Description, placement: Placement, notes: tuple[str, ...], progress: Progress
) -> Aircraft:
    """Join a final description to its model, whether it was estimated or read from a file."""
    progress("Preparing the mesh")
    drawing_from_model = placement.drawing_from_model
    rig = with_cut_controls(rig, description, drawing_from_model)
    model = AircraftMesh.of(rig, to_glb(rig.document), drawing_from_model)
    model = replace(model, legs=legs_of(rig, description, drawing_from_model))
    return assemble(description, rig.parts, model, (*rig.document.warnings, *notes))


def _estimated(path: Path, document: Document, options: Options, progress: Progress) -> Aircraft:
    rig = rig_of(document, options, progress)
    try:
        found = survey(path, rig, options, progress)
    except NoAircraftError as error:
        if rig.stated_up is None and rig.up != "+Y" and "Y" not in (rig.stated_forward or ""):
            rig = rig_of(document, replace(options, up="+Y"), progress)  # with no wing to go by, as glTF has it
        return stand_in_aircraft(name_of(path), path, rig, str(error), options)
    aircraft = aircraft_of(rig, found.description, found.placement, found.notes, progress)
    return replace(aircraft, category=found.placed.category.name)
