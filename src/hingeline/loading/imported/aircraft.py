"""Load an imported description: estimate from its model, and lay the file's values over that."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.propeller_files import resolve_propellers
from hingeline.aircraft.sections.resolve import resolve_aerofoils
from hingeline.common.errors import HingelineError, UserMessage, Wording
from hingeline.common.toml import SchemaError
from hingeline.convert.read import read_model
from hingeline.estimate.description import FileValues, estimate_model
from hingeline.estimate.options import Progress
from hingeline.estimate.placement import Placement
from hingeline.gltf.document import Document
from hingeline.loading.imported.overlay import FileOverlay, NoWingError, changed_since_import, keys_set_by_user
from hingeline.loading.imported.tables import ImportedDescription, options_of, placement_in, with_first_defaults
from hingeline.loading.model import assemble_with_mesh, cached_aircraft, find_rig
from hingeline.rig.rig import Rig

_LIFT_KEYS, _DRAG_KEYS = {"max_lift", "chord_m"}, {"drag", "drag_area_m2", "chord_m"}
_KEYS_BEHIND_FIGURES = {
    "stall_speed_m_s": _LIFT_KEYS,
    "stall_speed_flaps_m_s": _LIFT_KEYS,
    "top_speed_m_s": _DRAG_KEYS | {"motor", "efficiency", "pitch_m", "critical_altitude_m"},
    "best_glide_ratio": _DRAG_KEYS,
}


def imported_aircraft(file: ImportedDescription, allow_outside: bool, progress: Progress) -> Aircraft:
    progress("Reading the model")
    model, files = file.model_path, NearbyFiles(file.path, allow_outside)
    resolve_aerofoils(file.tables, files, is_complete=False)
    resolve_propellers(file.tables, files)
    document = read_model(model, allow_outside=allow_outside)
    request = file.tables, None if "name" in file.tables and "like" in file.tables["model"] else model.resolve()
    aircraft = cached_aircraft(document, request, lambda: _merged_aircraft(file, model, document, progress))
    aircraft = aircraft if "handbook" in file.tables else _without_overruled_figures(aircraft, file)
    notes = (*aircraft.notes, *files.notes, *_notes_on_stale_values(file))
    return replace(aircraft, notes=notes, sources=(*files.sources, *aircraft.sources))


def _without_overruled_figures(aircraft: Aircraft, file: ImportedDescription) -> Aircraft:
    """Leave out each of its type's figures whose fit would undo a value that the user has set."""
    handbook, own = aircraft.description.handbook, keys_set_by_user(file)
    figures = [name for name, keys in _KEYS_BEHIND_FIGURES.items() if keys & own and getattr(handbook, name)]
    if not figures:
        return aircraft
    description = structs.replace(aircraft.description, handbook=structs.replace(handbook, **dict.fromkeys(figures)))
    cause = f"It is not fitted to its type's {' or '.join(figures)}, since that would undo your changes."
    return replace(aircraft, description=description, notes=(*aircraft.notes, UserMessage(cause, place=str(file.path))))


def _notes_on_stale_values(file: ImportedDescription) -> Iterator[UserMessage]:
    """For an edited value from which other values in the file were estimated."""
    if changed := [key for key in changed_since_import(file, "model") if key != "file"]:
        cause = f"model.{changed[0]} was changed, but the other values stand as they are written."
        yield UserMessage(cause, "To make them follow, run: $refresh_command", place=str(file.path))
    elif "inertia_kg_m2" in file.tables.get("mass", {}):
        changed = changed_since_import(file, "mass")
        if "mass_kg" in changed and "inertia_kg_m2" not in changed:
            cause = "mass_kg was changed, but inertia_kg_m2 is as it was."
            yield UserMessage(cause, "Delete that line.", "Or run: $refresh_command", place=str(file.path))


def _merged_aircraft(file: ImportedDescription, model: Path, document: Document, progress: Progress) -> Aircraft:
    tables = with_first_defaults(file.tables)
    options, overlay = options_of(tables), FileOverlay(tables)
    rig = find_rig(document, options, progress)
    try:
        found = estimate_model(model, rig, options, progress, FileValues(placement_in(file.tables), overlay.override))
    except (HingelineError, NoWingError) as error:
        return _aircraft_as_written(file, rig, error, progress)
    description = overlay.finished(found.description)
    aircraft = assemble_with_mesh(
        rig, description, found.placement, tuple(_notes_on_missing_parts(description, rig)), progress
    )
    return replace(found.labelled(aircraft), other_span_m=None)


def _aircraft_as_written(file: ImportedDescription, rig: Rig, why: Exception, progress: Progress) -> Aircraft:
    """For a mesh that cannot be measured: a complete file needs no estimate, so it still flies."""
    # No option can be given with a description, so remedies that name one are left out.
    reason = Wording("the {}", {}).render(why).rstrip(".")
    try:
        description = FileOverlay(file.tables).finished(None)
        placement = msgspec.convert(placement_in(file.tables), Placement)
    except (SchemaError, msgspec.ValidationError):
        raise SchemaError("", f"What it leaves out cannot be estimated: {reason}.") from None
    note = f"It flies as it is written, with nothing estimated: {reason}."
    return assemble_with_mesh(rig, description, placement, (note,), progress)


def _notes_on_missing_parts(description: Description, rig: Rig) -> Iterator[str]:
    names = {part.name for part in rig.parts}
    for surface in description.surfaces:
        for control in surface.controls:
            if control.parts and names.isdisjoint(control.parts):
                yield UserMessage(
                    f"The model has no part {control.parts[0]!r}, which the control {control.name!r} follows.",
                    "If the model has changed, import it again with $refresh.",
                )
