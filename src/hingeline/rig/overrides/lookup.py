"""Find a model's overrides file: beside it, or in the zip that it came in."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hingeline.common.errors import HingelineError
from hingeline.common.toml import MAX_FILE_BYTES, read_limited
from hingeline.gltf.document import Document
from hingeline.gltf.sidecars import ENDING, is_sidecar, sidecar_names, sidecars_named, stray_sidecars
from hingeline.rig.overrides.file import WHAT


class OverridesFile(NamedTuple):
    name: str
    """For messages."""
    path: Path | None
    """The file, or the zip that holds it. None for a zip given as bytes."""
    content: bytes


def overrides_at(path: Path) -> OverridesFile:
    return OverridesFile(str(path), path, read_limited(path, WHAT))


def overrides_of(document: Document) -> OverridesFile | None:
    """One beside a zip goes before one inside it. The document is warned of each that is passed over."""
    places = overrides_places(document)
    on_disk = files_named(places)
    if len(on_disk) > 1 and on_disk[0] not in places:
        raise _ambiguous(document, map(str, on_disk))
    found = overrides_at(on_disk[0]) if on_disk else _zipped(document)
    for name in [*map(str, on_disk), *document.sidecars]:
        if found and name != found.name:
            document.warn(f"{name} is not used, since {found.name} goes before it. Keep one.")
    if not found and document.path and document.path.is_dir():
        for name in stray_sidecars(_names_in(document.sources[0].parent)):
            document.warn(f"{name} is not used. Rename it {document.sources[0].stem}{ENDING} if it should be.")
    return found


def overrides_places(document: Document) -> list[Path]:
    """Where the file may lie, the usual place first: plane.rig.toml for plane.glb or for a folder plane."""
    if document.path is None:
        return []
    path = document.path.resolve() if document.path.name in ("", "..") else document.path
    model = document.sources[0] if path.is_dir() else path
    places = [path.parent / (path.name + ENDING)] if path.is_dir() else []
    places += [model.with_name(name) for name in sidecar_names(model.name)]
    if model.stem.lower() == "scene":  # model sites call every file so, in a folder that has the real name
        places.append(model.with_name(model.resolve().parent.name + ENDING))
    return places


def files_named(places: list[Path]) -> list[Path]:
    """The overrides files at some places, whatever their letter case. Exact spellings come first."""
    found = [place for place in places if os.path.isfile(place)]  # noqa: PTH113 (Path.is_file can raise)
    for folder in dict.fromkeys(place.parent for place in places):
        wanted = [place.name for place in places if place.parent == folder]
        found += [folder / name for name in sidecars_named(wanted, _names_in(folder))]
    distinct: list[Path] = []
    for file in found:
        if os.path.isfile(file) and not any(map(file.samefile, distinct)):  # noqa: PTH113
            distinct.append(file)
    return distinct


def _zipped(document: Document) -> OverridesFile | None:
    if len(set(document.sidecars.values())) > 1:
        raise _ambiguous(document, document.sidecars)
    for name, content in document.sidecars.items():
        if len(content) > MAX_FILE_BYTES:
            raise HingelineError(f"{name} is over {MAX_FILE_BYTES:,} bytes, the limit for {WHAT}.")
        return OverridesFile(name, next(iter(document.sources), None), content)
    return None


def _names_in(folder: Path) -> list[str]:
    try:
        names = os.listdir(folder)  # noqa: PTH208 (a folder may hold very many)
    except OSError:
        return []
    return [name for name in names if not name.startswith(".")] if any(map(is_sidecar, names)) else []


def _ambiguous(document: Document, names: Iterable[str]) -> HingelineError:
    return HingelineError(f"{document.name} has several overrides files: {', '.join(list(names)[:5])}. Keep one.")
