"""What can be loaded: a built-in, the aircraft from the command line, or the one among a page's files."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import WHAT, builtin_description, builtin_names, refers_to_model
from hingeline.common.errors import HingelineError
from hingeline.common.toml import error_context, parse_toml, read_limited
from hingeline.estimate.options import Progress
from hingeline.gltf.stores import ENDING, is_sidecar, sidecars_named, stray_sidecars
from hingeline.loading.imported.tables import validate_imported
from hingeline.loading.load import load
from hingeline.server.choice import CatalogueEntry, ModelCorrections
from hingeline.server.lobby.uploads import Upload

_CAPTIONS = {"trainer": "Gentle four-seater", "jet": "Light fighter", "delta": "Canard fighter"}
_MODEL_ENDINGS = (".glb", ".gltf", ".zip")


@dataclass(frozen=True)
class AircraftSource:
    location: str | Path
    typed: str
    """What would name it on a command line."""
    allow_outside: bool = False
    upload: Upload | None = None


def load_source(source: AircraftSource, corrections: ModelCorrections, progress: Progress) -> Aircraft:
    return load(
        source.location,
        forward=corrections.forward,
        up=corrections.up,
        span=corrections.span_m,
        mass=corrections.mass_kg,
        engine=corrections.engine,
        allow_outside=source.allow_outside,
        progress=progress,
    )


def builtin_entries() -> list[CatalogueEntry]:
    """The gentlest first."""
    names = dict.fromkeys([*_CAPTIONS, *builtin_names()])
    return [
        CatalogueEntry(source=name, name=builtin_description(name).name, caption=_CAPTIONS.get(name, "Built in"))
        for name in names
    ]


def uploaded_source(upload: Upload) -> AircraftSource:
    """A description if one was dropped, or else the model, or else the folder for the loader to search."""
    tops = sorted({file.parts[0] for file in upload.files})
    loose = [file.name for file in upload.files if len(file.parts) == 1]
    candidates = [name for name in tops if not is_sidecar(name)]
    if not candidates:
        raise HingelineError(f"{tops[0]} only says how a model moves. Drop it together with its model.")
    descriptions = [name for name in candidates if name in loose and name.lower().endswith(".toml")]
    models = [name for name in loose if name.lower().endswith(_MODEL_ENDINGS)]
    found = descriptions or models or candidates
    for_folders = sidecars_named([name + ENDING for name in (*candidates, upload.folder.name)], loose)
    if strays := [name for name in stray_sidecars(loose) if name not in for_folders]:
        wanted = PurePosixPath(models[0]).stem if models else candidates[0] if not descriptions else "MODEL"
        raise HingelineError(f"{strays[0]} is named for no model that came with it. Rename it {wanted}{ENDING}.")
    if len(found) > 1:
        return AircraftSource(upload.folder, ".", upload=upload)
    if descriptions and not upload.limits:  # a stranger's is read by the import worker alone
        _confine(upload.folder / found[0], upload)
    return AircraftSource(upload.folder / found[0], found[0], upload=upload)


def without_folder(text: str, upload: Upload) -> str:
    """With each file named as its owner knows it."""
    for spelling in (str(upload.folder), repr(str(upload.folder))[1:-1]):
        text = re.sub(re.escape(spelling + os.sep) + r"\\?", "", text).replace(spelling, "what you dropped")
    return re.sub("^what you dropped", "What you dropped", text)


def _confine(description: Path, upload: Upload) -> None:
    """By its spelling alone, so that no other place on the disk is even looked at."""
    with error_context(str(description)):
        tables = parse_toml(read_limited(description, WHAT), WHAT)
        if not refers_to_model(tables):
            return
        named = validate_imported(description, tables).tables["model"]["file"]
    path = PurePosixPath(named.replace("\\", "/"))
    if not path.parts or not any(file.is_relative_to(path) for file in upload.files):
        raise HingelineError(
            f"{description.name} refers to {named[:200]!r}, which did not come with it. "
            "Keep the model beside it, name it so in model.file, and drop the two together."
        )
