"""The overrides file (MODEL.rig.toml): its schema, where it is looked for, and how its names are matched."""

import os
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from hingeline.common.arrays import Triple
from hingeline.common.errors import HingelineError
from hingeline.common.toml import (
    MAX_FILE_BYTES,
    SchemaError,
    convert_tables,
    encoding_warnings,
    parse_toml,
    read_limited,
)
from hingeline.gltf.document import Document
from hingeline.gltf.stores import ENDING, is_sidecar, sidecar_names, sidecars_named, stray_sidecars
from hingeline.rig.drives import name_suggestion
from hingeline.rig.kinds import Kind
from hingeline.rig.part import Side
from hingeline.shape.frame import stated_axes, with_default_axes

FORMAT_VERSION = 1
WHAT = f"a model's {ENDING} file"

NodeNames = Annotated[tuple[Any, ...], Meta(max_length=1000)]
"""Each is a name, a pattern with * and ?, or an index in the model's file."""
Value = Annotated[float, Meta(ge=-1e6, le=1e6)]
Role = Literal["gear_retract", "gear_extend", "nozzle_open", "nozzle_close", "manual", "none"]


class PartOverride(Struct, frozen=True, kw_only=True):
    name: str
    nodes: NodeNames = ()
    kind: Kind | None = None
    side: Side | None = None
    group: str | None = None
    motion: Literal["rotation", "translation"] | None = None
    hinge_point: Triple | None = None
    hinge_axis: Triple | None = None
    min: Value | None = None
    max: Value | None = None
    rest: Value | None = None
    rate: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    reverse: bool = False


class ClipOverride(Struct, frozen=True, kw_only=True):
    name: Any
    role: Role
    side: Side | None = None


class Overrides(Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    forward: str | None = None
    up: str | None = None
    helpers: NodeNames = ()
    not_helpers: NodeNames = ()
    skip: NodeNames = ()
    parts: Annotated[tuple[PartOverride, ...], Meta(max_length=1000)] = ()
    clips: Annotated[tuple[ClipOverride, ...], Meta(max_length=1000)] = ()

    def axes(self, forward: str | None, up: str | None) -> tuple[str | None, str | None]:
        """Forward and up: the caller's, or else the file's."""
        try:
            return with_default_axes((forward, up), stated_axes(self.forward, self.up))
        except HingelineError as error:
            raise SchemaError("", str(error)) from None


def parse_overrides(content: bytes) -> Overrides:
    return convert_tables(parse_toml(content, WHAT), Overrides, FORMAT_VERSION)


class OverridesFile(NamedTuple):
    name: str
    """For messages."""
    path: Path | None
    """The file, or the zip that holds it. None for a zip given as bytes."""
    content: bytes


def overrides_at(path: Path) -> OverridesFile:
    return OverridesFile(str(path), path, read_limited(path, WHAT))


def overrides_of(document: Document) -> OverridesFile | None:
    """The model's file. One beside a zip is preferred to one inside it, and each unused one gives a warning."""
    places = overrides_places(document)
    on_disk = files_named(places)
    if len(on_disk) > 1 and on_disk[0] not in places:
        raise _ambiguous(document, map(str, on_disk))
    found = overrides_at(on_disk[0]) if on_disk else _zipped(document)
    for name in [*map(str, on_disk), *document.sidecars]:
        if found and name != found.name:
            document.warn(f"{name} is not used, since {found.name} goes before it. Keep one.")
    for warning in encoding_warnings(found.content, found.name) if found else ():
        document.warn(warning)
    if not found and document.path and document.path.is_dir():
        for name in stray_sidecars(_names_in(document.sources[0].parent)):
            document.warn(f"{name} is not used. Rename it {document.sources[0].stem}{ENDING} if it should be.")
    return found


def overrides_places(document: Document) -> list[Path]:
    """Where the file may be, the usual place first: plane.rig.toml for plane.glb or for a folder plane."""
    if document.path is None:
        return []
    path = document.path.resolve() if document.path.name in ("", "..") else document.path
    model = document.sources[0] if path.is_dir() else path
    places = [path.parent / (path.name + ENDING)] if path.is_dir() else []
    places += [model.with_name(name) for name in sidecar_names(model.name)]
    if model.stem.lower() == "scene":  # model sites call every file "scene", in a folder with the real name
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


def matches_pattern(name: str, pattern: str) -> bool:
    """A wildcard match in any letter case. Only * and ? are special, since exporters put brackets in names."""
    return fnmatchcase(_casefold(name), _casefold(pattern).strip().replace("[", "[[]"))


def matching_indices(pattern: object, names: Mapping[int, str]) -> list[int]:
    """The index given, or the indices with exactly that name, or else all that match it as a pattern."""
    if not isinstance(pattern, str):
        return [pattern] if type(pattern) is int and pattern in names else []
    exact = [index for index, name in names.items() if name and name == pattern]
    return exact or [index for index, name in names.items() if name and matches_pattern(name, pattern)]


def require_indices(given: Iterable[object], names: Mapping[int, str], what: str, place: str) -> list[int]:
    found = []
    for pattern in given:
        if not (indices := matching_indices(pattern, names)):
            raise unknown_name_error(pattern, names.values(), what, place)
        found += indices
    return list(dict.fromkeys(found))


def unknown_name_error(pattern: object, names: Iterable[str], what: str, place: str) -> SchemaError:
    if isinstance(pattern, str):
        return SchemaError(place, f"The model has no {what} {pattern[:80]!r}. {name_suggestion(pattern, names)}")
    return SchemaError(place, f'The model has no {what} {reprlib.repr(pattern)}. Give a name in "quotes", or an index.')


def _casefold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
