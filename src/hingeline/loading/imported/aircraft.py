"""From an imported description and its model to an aircraft."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description
from hingeline.common.errors import HingelineError
from hingeline.common.schema import Fault
from hingeline.gltf.document import Document
from hingeline.gltf.read import read
from hingeline.loading.cache import remembered
from hingeline.loading.imported.overlay import Overlay, Wingless
from hingeline.loading.imported.record import changed_since_import
from hingeline.loading.imported.tables import Imported, options_of, placement_in
from hingeline.loading.model import aircraft_of, rig_of
from hingeline.loading.options import Progress
from hingeline.loading.placement import Placement
from hingeline.loading.survey import Stated, survey
from hingeline.rig.rig import Rig


def imported_aircraft(file: Imported, allow_outside: bool, progress: Progress) -> Aircraft:
    progress("Reading the model")
    model = file.model_path
    document = read(model, allow_outside=allow_outside)
    asked = file.tables, None if "name" in file.tables else model.resolve()
    aircraft = remembered(document, asked, lambda: _aircraft(file, model, document, progress))
    return replace(aircraft, notes=(*aircraft.notes, *_left_behind(file)), sources=(file.path, *aircraft.sources))


def _left_behind(file: Imported) -> Iterator[str]:
    """Of edits that other written values ought to follow."""
    typed = f'"{file.path}"' if " " in str(file.path) else file.path
    mend = f"run: hingeline import --refresh {typed}"
    if changed := [key for key in changed_since_import(file, "model") if key != "file"]:
        yield (
            f"{file.path}: model.{changed[0]} was changed, but the other values stand as they are written. "
            f"To make them follow, {mend}"
        )
    elif "inertia_kg_m2" in file.tables.get("mass", {}):
        changed = changed_since_import(file, "mass")
        if "mass_kg" in changed and "inertia_kg_m2" not in changed:
            yield f"{file.path}: mass_kg was changed, but inertia_kg_m2 is as it was. Delete that line, or {mend}"


def _aircraft(file: Imported, model: Path, document: Document, progress: Progress) -> Aircraft:
    options, overlay = options_of(file.tables), Overlay(file.tables)
    rig = rig_of(document, options, progress)
    try:
        found = survey(model, rig, options, progress, Stated(placement_in(file.tables), overlay.settle))
    except (HingelineError, Wingless) as error:
        return _as_written(file, rig, error, progress)
    description = overlay.finished(found.description)
    aircraft = aircraft_of(rig, description, found.placement, tuple(_lost_parts(description, rig)), progress)
    return replace(aircraft, category=found.placed.category.name)


def _as_written(file: Imported, rig: Rig, why: Exception, progress: Progress) -> Aircraft:
    """A file that lacks nothing needs no estimate, so it flies whatever is made of its mesh."""
    reason = str(why).rstrip(".")
    try:
        description = Overlay(file.tables).finished(None)
        placement = msgspec.convert(placement_in(file.tables), Placement)
    except (Fault, msgspec.ValidationError):
        raise Fault("", f"What it leaves out cannot be estimated: {reason}.") from None
    note = f"It flies as it is written, with nothing estimated: {reason}."
    return aircraft_of(rig, description, placement, (note,), progress)


def _lost_parts(description: Description, rig: Rig) -> Iterator[str]:
    names = {part.name for part in rig.parts}
    for surface in description.surfaces:
        for control in surface.controls:
            if control.parts and names.isdisjoint(control.parts):
                yield (
                    f"The model has no part {control.parts[0]!r}, which the control {control.name!r} follows. "
                    "If the model has changed, import it again with --refresh."
                )
