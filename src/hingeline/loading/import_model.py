"""Write a model's description, or bring one up to date."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hingeline.aircraft.description import Description
from hingeline.aircraft.file import WHAT, refers_to_model
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import as_path, atomic_output
from hingeline.common.text import decode
from hingeline.common.toml import error_context, parse_toml, read_limited, with_plain_line_ends
from hingeline.estimate.description import Estimate, FileValues, estimate_model
from hingeline.estimate.options import ModelOptions, Progress, checked_options, no_progress
from hingeline.estimate.wingless import no_aeroplane_message
from hingeline.gltf.read import read
from hingeline.gltf.stores import ENDING
from hingeline.loading.imported.overlay import GIVEN, RefreshOverlay
from hingeline.loading.imported.tables import (
    NOT_ESTIMATED,
    ImportedDescription,
    KeyPath,
    Tables,
    is_rows,
    item_key,
    leaves,
    options_of,
    placement_in,
    validate_imported,
)
from hingeline.loading.imported.text import UserComments, format_description, guide_comments, quoted_texts
from hingeline.loading.load import is_model
from hingeline.loading.model import find_rig
from hingeline.shape.layout import NoAircraftError
from hingeline.shape.measure import MeasuredShape

_FLAGS: dict[str, KeyPath] = {
    "forward": ("model", "forward"),
    "up": ("model", "up"),
    "span": ("model", "span_m"),
    "engine": ("model", "engine"),
    "mass": ("mass", "mass_kg"),
}
_ESTIMATED_LISTS = ("surfaces", "engines", "wheels")


@dataclass(frozen=True)
class WrittenDescription:
    path: Path
    notes: tuple[str, ...]
    """What was guessed, in words for the user."""
    marks: dict[str, int]
    """How many values are "measured", "estimated" and "given"."""


def import_model(
    source: str | Path,
    output: str | Path | None = None,
    *,
    refresh: bool = False,
    forward: str | None = None,
    up: str | None = None,
    span: float | None = None,
    mass: float | None = None,
    engine: str | None = None,
    allow_outside: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> WrittenDescription:
    """Write an editable .toml description of a glTF model, by default beside it. The other options are `load`'s.

    With `refresh`, all that the user did not give or change in an existing description is estimated again.
    `source` is then that description, or the model with the description as `output`. `force` replaces any other file.
    """
    flags, progress = checked_options(forward, up, span, mass, engine), progress or no_progress
    model, old, path = files_of(source, output, refresh, force)
    content = read_limited(old, WHAT) if old else b""
    file, own, encoding = (
        _existing(old, content) if old else (ImportedDescription(path, {}, ""), UserComments(), "utf_8")
    )
    model = model or file.model_path
    overlay = RefreshOverlay(file, own.marks, _flagged(flags))
    for comments in own.above.values():
        comments[:] = filter(overlay.is_own_comment, comments)
    given = _given_inputs(overlay, flags)
    options = options_of(given)

    progress("Reading the model")
    document = read(model, allow_outside=allow_outside)
    rig = find_rig(document, options, progress)
    with error_context(str(old or model)):
        try:
            found = estimate_model(model, rig, options, progress, FileValues(placement_in(given), overlay.settle))
        except NoAircraftError as error:
            raise NoAircraftError(no_aeroplane_message(model, rig, str(error))) from None
        description = overlay.finished(found.description)

    progress("Writing the description")
    kept = overlay.kept | {place for place, _ in leaves(given)} | {("model", "file")}
    tables = {"model": model_table(found, path_from(path, model), given["model"])}
    tables |= description_tables(description, kept, overlay.tables)
    marks = marks_of(tables, kept, found.placed.shape)
    is_edited = bool(overlay.dropped or {place for place in overlay.kept if place[0] in _ESTIMATED_LISTS})
    notes = (*document.warnings, *(found.placed.notes if is_edited else found.notes))
    text = format_description(
        tables, marks, overlay.dropped, guide_comments(tables, notes, found.placed.shape.span), own, encoding
    )
    if decode(encoded := text.encode(encoding)).text != text:
        raise _not_unicode(old or path)
    with atomic_output(path, document.sources) as stream:
        stream.write(encoded)
        if old and old.resolve() == path.resolve():
            _require_unchanged(path, content)
        elif not force:
            _require_unchanged(path, None)
    if not file.digests and set(own.marks.values()) - {GIVEN}:
        notes += (f"{old} had no [record] to tell your changes by, so all its values were kept as given.",)
    counts = {mark: list(marks.values()).count(mark) for mark in ("measured", "estimated", "given")}
    return WrittenDescription(path, notes, counts)


def _existing(path: Path, content: bytes) -> tuple[ImportedDescription, UserComments, str]:
    """With the encoding to write. Code pages cannot be told apart, so a file in one is written back byte for byte."""
    text, encoding = decode(content)
    text, encoding = with_plain_line_ends(text), "utf_8" if encoding.startswith("utf") else encoding
    with error_context(str(path)):
        raw = parse_toml(content, WHAT)
        if not refers_to_model(raw):
            raise HingelineError(f"{path} has no [model], so it has nothing to refresh from. Import to another name.")
        letters = (letter for quoted in quoted_texts(text) for letter in quoted if not letter.isascii())
        if encoding != "utf_8" and not all(letter.isprintable() for letter in letters):
            raise _not_unicode(path)
        return validate_imported(path, raw), UserComments(text), encoding


def _not_unicode(path: Path) -> HingelineError:
    return HingelineError(
        f"{path} has text that is not UTF-8 or Windows-1252, and would be garbled. Save it as UTF-8 and refresh again."
    )


def _require_unchanged(path: Path, content: bytes | None) -> None:
    """`content` is what the file held before the model was measured, or None if there was no file."""
    if os.path.lexists(path) and read_limited(path, WHAT) != content:
        raise HingelineError(
            UserMessage(
                f"{path} was saved while the model was being measured, and is left as it was saved.",
                "Import again with $refresh.",
            )
        )


def _flagged(flags: ModelOptions) -> dict[KeyPath, Any]:
    return {place: getattr(flags, name) for name, place in _FLAGS.items() if getattr(flags, name) is not None}


def _given_inputs(overlay: RefreshOverlay, flags: ModelOptions) -> Tables:
    """The given values that estimating starts from."""
    given = {
        name: {
            key: value for key, value in overlay.tables.get(name, {}).items() if overlay.is_final((name, key), value)
        }
        for name in ("model", "mass")
    }
    if flags.span:
        given["model"].pop("metres_per_unit", None)
    return given


def files_of(
    source: str | Path, output: str | Path | None, refresh: bool, force: bool
) -> tuple[Path | None, Path | None, Path]:
    """The model if it is named, the description to refresh if there is one, and the file to write."""
    is_description = as_path(source, "source").suffix.lower() == ".toml"
    if is_description and not refresh:
        raise HingelineError(UserMessage(f"{source} is a description already.", "Give a glTF model, or add $refresh."))
    if not is_description and not is_model(source):
        raise HingelineError(f"There is no model {str(source)!r}. Give a .glb, a .gltf, a .zip or a folder.")
    source = Path(source)
    if output is None:
        whole = source if source.name not in ("", "..") else source.resolve()
        output = source if is_description else whole.parent / f"{whole.name if whole.is_dir() else whole.stem}.toml"
    path = as_path(output, "output")
    if path.suffix.lower() != ".toml" or path.name.lower().endswith(ENDING):
        raise HingelineError(f"Cannot write {path}. Give a name that ends in .toml, but not in {ENDING}.")
    old = source if is_description else path if refresh else None
    if os.path.lexists(path) and not force and not (old and old.resolve() == path.resolve()):
        mend = "Choose another name" if refresh else "Add $refresh to update it and keep your changes"
        raise HingelineError(UserMessage(f"{path} exists already.", f"{mend}, or add $force to replace it."))
    if not path.parent.is_dir():
        raise HingelineError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
    return None if is_description else source, old, path


def path_from(description: Path, model: Path) -> str:
    """Through links as they were typed, where that leads to the model, so that the two can move together."""
    folder = description.resolve().parent
    real = model.resolve() if model.is_dir() else model.parent.resolve() / model.name
    path = str(real)
    with suppress(ValueError):  # there is no relative path to another drive
        typed = os.path.relpath(model, description.parent)
        ways = [typed] if (folder / typed).resolve() == real.resolve() else []
        path = min([*ways, os.path.relpath(real, folder)], key=lambda way: Path(way).parts.count(".."))
    if path != path.encode(errors="replace").decode() or "\\" in Path(path).as_posix():
        raise HingelineError(f"A description cannot hold the path {path!r}. Rename it in ordinary letters.")
    return Path(path).as_posix()


_UNSET = {"axis": "", "blades": 2}
_UNSET_BUT_FOR_FLAPS = {"slotted": False}
_NONE_IS_A_CHOICE = ("reheat_thrust_n",)


def model_table(found: Estimate, file: str, given: Tables) -> Tables:
    placement: Tables = msgspec.to_builtins(found.placement)
    table = {"file": file, "forward": placement["forward"], "up": placement["up"]}
    table["engine"] = given.get("engine", found.placed.category.engine)
    if given.get("span_m"):
        table["span_m"] = given["span_m"]
    return table | placement


def description_tables(description: Description, given: set[KeyPath], stated: Tables) -> Tables:
    """Defaults are written too, since a key that is left out is estimated. What never is, stays as it was stated."""
    tables = _worth_writing(msgspec.to_builtins(description, enc_hook=float), (), given)
    estimated = {key: value for key, value in tables.items() if key not in ("version", *NOT_ESTIMATED)}
    return estimated | {key: stated[key] for key in NOT_ESTIMATED if key in stated}


def _worth_writing(value: Any, place: KeyPath, given: set[KeyPath]) -> Any:
    if is_rows(value):
        return [_worth_writing(item, (*place, item_key(place, i, item)), given) for i, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    unset = _UNSET if value.get("kind") == "flap" else _UNSET | _UNSET_BUT_FOR_FLAPS
    return {
        key: _worth_writing(value[key], (*place, key), given)
        for key in sorted(value, key=lambda key: key != "name")
        if value[key] != unset.get(key) or key in _NONE_IS_A_CHOICE or (*place, key) in given
    }


MEASURED, ESTIMATED = "measured", "estimated"

_POINTS = ("leading_edge_m", "position_m", "contact_m")
_SIZES = ("chord_m", "twist_deg", "thickness", "camber", "diameter_m", "radius_m")
_FOUND_WITH_THE_ITEM = ("name", "role", "mirrored")


def marks_of(tables: Tables, given: set[KeyPath], shape: MeasuredShape) -> dict[KeyPath, str]:
    """A size or a point counts as measured only if the shape has that very one, unmoved and unclipped."""
    arrays = list(_arrays(shape))
    points = np.concatenate([array.reshape(-1, 3) for array in arrays if array.shape[-1:] == (3,)])
    sizes = np.concatenate([array.ravel() for array in arrays])
    values = dict(leaves(tables))
    measured = set()
    for place, value in values.items():
        if place[-1] in _POINTS:
            is_measured = bool((np.abs(points - value).max(axis=1) < 2e-5).any())
        elif place[-1] in _SIZES:
            is_measured = bool(value) and bool((np.abs(sizes - value) < 6e-5 * abs(value)).any())
        elif place[2:3] == ("controls",):
            is_measured = bool(values.get((*place[:4], "parts")))
        else:
            is_measured = place[:2] == ("fuselage", "stations") or (place[0] == "model" and _is_seen(place, values))
        if is_measured:
            measured.add(place)
    seen_items = {place[:2] for place in measured if place[-1] in _POINTS}
    measured |= {p for p in values if len(p) == 3 and p[:2] in seen_items and p[2] in _FOUND_WITH_THE_ITEM}
    return {place: GIVEN if place in given else MEASURED if place in measured else ESTIMATED for place in values}


def _is_seen(place: KeyPath, values: dict[KeyPath, Any]) -> bool:
    if place[1] == "metres_per_unit":
        return values[place] == 1 or ("model", "span_m") in values
    return place[1] != "engine"


def _arrays(value: object) -> Iterator[Floats]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _arrays(getattr(value, field.name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _arrays(item)
    elif isinstance(value, float | np.ndarray):
        yield np.asarray(value, dtype=float)
