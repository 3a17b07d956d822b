"""`import_model`: write a model's description as an editable file, or refresh one and keep the user's edits."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import msgspec
import numpy as np

from hingeline.aircraft.aircraft import Aircraft, assemble
from hingeline.aircraft.description import Description
from hingeline.aircraft.file import WHAT, refers_to_model
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import as_path, atomic_output, check_output
from hingeline.common.text import decode
from hingeline.common.toml import (
    encoding_warnings,
    error_context,
    parse_toml,
    read_limited,
    strings_in,
    with_plain_line_ends,
)
from hingeline.convert.read import read_model
from hingeline.estimate.description import Estimate, FileValues, estimate_model
from hingeline.estimate.options import NO_TYPE, ModelKeywords, ModelOptions, Progress, checked_options, no_progress
from hingeline.estimate.wingless import no_aeroplane_message
from hingeline.gltf.stores import ENDING
from hingeline.loading.avl.description import is_avl, read_avl
from hingeline.loading.avl.write import description_text
from hingeline.loading.imported.aerofoils import restore_named_aerofoils, take_named_aerofoils
from hingeline.loading.imported.overlay import GIVEN, RefreshOverlay
from hingeline.loading.imported.tables import (
    NOT_ESTIMATED,
    OPTION_KEYS,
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
from hingeline.loading.imported.text import UserComments, format_description, guide_comments
from hingeline.loading.load import is_model
from hingeline.loading.model import find_rig
from hingeline.shape.layout import NoAircraftError

# In another code page these are bytes of letters, but they would be written back as an escape or a plain space.
_REWRITTEN_BYTE = re.compile(r"[\x80-\x9f\xad]|[^\0-\x7f]\xa0")
_STRENGTHS = {"power_kw": "power", "thrust_n": "thrust"}
_ESTIMATED_LISTS = ("surfaces", "engines", "wheels")

_UNSET_VALUES = {"axis": ""}
_UNSET_BUT_FOR_FLAPS = {"slotted": False}
_WRITTEN_WHEN_NONE = ("reheat_thrust_n",)

MEASURED, ESTIMATED = "measured", "estimated"

_POINT_KEYS = ("leading_edge_m", "position_m", "contact_m")
_SIZE_KEYS = ("chord_m", "twist_deg", "thickness", "camber", "diameter_m", "radius_m")
_IDENTITY_KEYS = ("name", "role", "mirrored")


@dataclass(frozen=True)
class WrittenDescription:
    path: Path
    notes: tuple[str, ...]
    """What was guessed, in words for the user."""
    marks: dict[str, int]
    """How many values are "measured", "estimated" and "given"."""
    aircraft: Aircraft
    """As it is described, with no mesh."""


def import_model(
    source: str | Path,
    output: str | Path | None = None,
    *,
    refresh: bool = False,
    allow_outside: bool = False,
    force: bool = False,
    progress: Progress | None = None,
    **options: Unpack[ModelKeywords],
) -> WrittenDescription:
    """Write an editable .toml description of a model or an .avl file, by default beside it. The rest are `load`'s.

    With `refresh`, all that the user did not give or change in an existing description is estimated again.
    `source` is then that description, or the model with the description as `output`. `force` replaces any other file.
    """
    given_options, progress = checked_options(**options), progress or no_progress
    model, old, path = _resolve_paths(source, output, refresh, force)
    if model and is_avl(model):
        return _import_avl(model, path, given_options, allow_outside, refresh, force)
    content = read_limited(old, WHAT) if old else b""
    file, user_comments, encoding = (
        _read_existing(old, content) if old else (ImportedDescription(path, {}, ""), UserComments(), "utf_8")
    )
    model = model or file.model_path
    overlay = RefreshOverlay(
        _without_strengths(file, given_options), user_comments.marks, _options_by_key(given_options)
    )
    for comments in user_comments.above.values():
        comments[:] = filter(overlay.is_own_comment, comments)
    given = _given_inputs(overlay, given_options)
    strengths = {
        key: getattr(given_options, option) or _given_strength(overlay, key) for key, option in _STRENGTHS.items()
    }
    stated = replace(options_of(given), power=strengths["power_kw"], thrust=strengths["thrust_n"])

    progress("Reading the model")
    document = read_model(model, allow_outside=allow_outside)
    rig = find_rig(document, stated, progress)
    with error_context(str(old or model)):
        named_aerofoils = take_named_aerofoils(overlay, NearbyFiles(file.path, allow_outside))
        try:
            found = estimate_model(model, rig, stated, progress, FileValues(placement_in(given), overlay.override))
        except NoAircraftError as error:
            raise NoAircraftError(no_aeroplane_message(model, rig, str(error))) from None
        description = overlay.finished(found.description)

    progress("Writing the description")
    kept = overlay.kept | {key_path for key_path, _ in leaves(given)} | {("model", "file")}
    kept |= {("engines", engine.name, key) for engine in description.engines for key in strengths if strengths[key]}
    tables = {"model": _model_table(found, _relative_model_path(path, model), given["model"])}
    tables |= _description_tables(description, kept, overlay.tables)
    kept |= restore_named_aerofoils(tables, named_aerofoils)
    marks = _provenance_marks(tables, kept, found)
    is_edited = bool(overlay.dropped or {key_path for key_path in overlay.kept if key_path[0] in _ESTIMATED_LISTS})
    notes = (*document.warnings, *(found.placed.notes if is_edited else found.notes))
    text = format_description(
        tables, marks, overlay.dropped, guide_comments(tables, notes, found.placed.shape.span), user_comments, encoding
    )
    if decode(encoded := text.encode(encoding)).text != text:
        raise _encoding_error(old or path)
    with atomic_output(path, document.sources) as stream:
        stream.write(encoded)
        if old and old.resolve() == path.resolve():
            _require_unchanged(path, content)
        elif not force:
            _require_unchanged(path, None)
    notes += tuple(encoding_warnings(content, str(old)))
    if not file.digests and set(user_comments.marks.values()) - {GIVEN}:
        notes += (f"{old} had no [record] to tell your changes by, so all its values were kept as given.",)
    counts = {mark: list(marks.values()).count(mark) for mark in (MEASURED, ESTIMATED, GIVEN)}
    return WrittenDescription(path, notes, counts, assemble(description, rig.parts))


def _import_avl(
    source: Path, path: Path, options: ModelOptions, allow_outside: bool, refresh: bool, force: bool
) -> WrittenDescription:
    if refresh:
        raise HingelineError(UserMessage("An AVL model is only imported anew.", "Leave out $refresh."))
    found = read_avl(source, options, allow_outside)
    text, marks = description_text(found)
    with atomic_output(path, found.files.sources) as stream:
        stream.write(text.encode())
        if not force:
            _require_unchanged(path, None)
    return WrittenDescription(
        path, tuple(found.files.notes), dict(Counter(marks.values())), assemble(found.description)
    )


def _read_existing(path: Path, content: bytes) -> tuple[ImportedDescription, UserComments, str]:
    """A description, its comments, and the encoding to write it back in.

    Legacy code pages cannot be told apart, so such a file is decoded a byte to a character and written back likewise.
    """
    text, encoding = decode(content)
    text, encoding = with_plain_line_ends(text), "utf_8" if encoding.startswith("utf") else encoding
    with error_context(str(path)):
        raw = parse_toml(content, WHAT)
        if not refers_to_model(raw):
            raise HingelineError(f"{path} has no [model], so it has nothing to refresh from. Import to another name.")
        if encoding != "utf_8" and any(map(_REWRITTEN_BYTE.search, strings_in(text))):
            raise _encoding_error(path)
        return validate_imported(path, raw), UserComments(text), encoding


def _encoding_error(path: Path) -> HingelineError:
    return HingelineError(
        f"{path} has text that is not UTF-8 or Windows-1252, and would be garbled. Save it as UTF-8 and refresh again."
    )


def _require_unchanged(path: Path, content: bytes | None) -> None:
    """Raise an error unless the file still holds `content`, or with None, still does not exist."""
    if os.path.lexists(path) and read_limited(path, WHAT) != content:
        raise HingelineError(
            UserMessage(
                f"{path} was saved while the model was being measured, and is left as it was saved.",
                "Import again with $refresh.",
            )
        )


def _options_by_key(given_options: ModelOptions) -> dict[KeyPath, Any]:
    return {
        key_path: getattr(given_options, name)
        for name, key_path in OPTION_KEYS.items()
        if getattr(given_options, name) is not None
    }


def _without_strengths(file: ImportedDescription, given_options: ModelOptions) -> ImportedDescription:
    """A power or thrust that is given now replaces those that the file's engines have."""
    if not (given_options.power or given_options.thrust) or "engines" not in file.tables:
        return file
    engines = [{key: each[key] for key in each if key not in _STRENGTHS} for each in file.tables["engines"]]
    return replace(file, tables=file.tables | {"engines": engines})


def _given_strength(overlay: RefreshOverlay, key: str) -> float | None:
    """The power or thrust that the user gave to all the engines alike, if they did."""
    written = [leaf for leaf in leaves(overlay.tables) if leaf[0][0] == "engines" and leaf[0][-1] == key]
    values = {value if overlay.is_final(key_path, value) else None for key_path, value in written}
    return values.pop() if len(values) == 1 else None


def _given_inputs(overlay: RefreshOverlay, given_options: ModelOptions) -> Tables:
    """The values in [model] and [mass] that the user gave, from which the estimate starts."""
    given = {
        name: {
            key: value for key, value in overlay.tables.get(name, {}).items() if overlay.is_final((name, key), value)
        }
        for name in ("model", "mass")
    }
    if given_options.span:
        given["model"].pop("metres_per_unit", None)
    return given


def _resolve_paths(
    source: str | Path, output: str | Path | None, refresh: bool, force: bool
) -> tuple[Path | None, Path | None, Path]:
    """The model, if the source is one; the description to refresh, if there is one; and the file to write."""
    is_description = as_path(source, "source").suffix.lower() == ".toml"
    if is_description and not refresh:
        raise HingelineError(UserMessage(f"{source} is a description already.", "Give a model, or add $refresh."))
    if not (is_description or is_model(source) or is_avl(source)):
        raise HingelineError(f"There is no model {str(source)!r}. Give a model's file, .zip or folder.")
    source = Path(source)
    if output is None:
        whole = source if source.name not in ("", "..") else source.resolve()
        output = source if is_description else whole.parent / f"{whole.name if whole.is_dir() else whole.stem}.toml"
    path = as_path(output, "output")
    if path.suffix.lower() != ".toml" or path.name.lower().endswith(ENDING):
        raise HingelineError(f"Cannot write {path}. Give a name that ends in .toml, but not in {ENDING}.")
    old = source if is_description else path if refresh else None
    if os.path.lexists(path) and not force and not (old and old.resolve() == path.resolve()):
        remedy = (
            "Choose another name" if refresh or is_avl(source) else "Add $refresh to update it and keep your changes"
        )
        raise HingelineError(UserMessage(f"{path} exists already.", f"{remedy}, or add $force to replace it."))
    check_output(path)
    return None if is_description else source, old, path


def _relative_model_path(description: Path, model: Path) -> str:
    """The model's path from the description's folder, through any links as typed, so that both can move together."""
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


def _model_table(found: Estimate, file: str, given: Tables) -> Tables:
    placement: Tables = msgspec.to_builtins(found.placement)
    table = {"file": file, "forward": placement["forward"], "up": placement["up"]}
    table["engine"] = given.get("engine", found.placed.category.engine)
    table["like"] = like.name if (like := found.placed.identity.like) else NO_TYPE
    table |= {key: given[key] for key in ("span_m", "engine_count") if given.get(key) is not None}
    return table | placement


def _description_tables(description: Description, given: set[KeyPath], stated: Tables) -> Tables:
    """The description as tables. Defaults are written too, since a key that is left out would be estimated."""
    tables = _without_unset_keys(msgspec.to_builtins(description, enc_hook=float), (), given)
    estimated = {key: value for key, value in tables.items() if key not in ("version", *NOT_ESTIMATED)}
    return estimated | {key: stated[key] for key in NOT_ESTIMATED if key in stated}


def _without_unset_keys(value: Any, key_path: KeyPath, given: set[KeyPath]) -> Any:
    if is_rows(value):
        return [
            _without_unset_keys(item, (*key_path, item_key(key_path, i, item)), given) for i, item in enumerate(value)
        ]
    if not isinstance(value, dict):
        return value
    unset = _UNSET_VALUES if value.get("kind") == "flap" else _UNSET_VALUES | _UNSET_BUT_FOR_FLAPS
    return {
        key: _without_unset_keys(value[key], (*key_path, key), given)
        for key in sorted(value, key=lambda key: key != "name")
        if value[key] != unset.get(key) or key in _WRITTEN_WHEN_NONE or (*key_path, key) in given
    }


def _provenance_marks(tables: Tables, given: set[KeyPath], found: Estimate) -> dict[KeyPath, str]:
    """Mark each value as measured, estimated or given. It is measured only if the shape holds that very value."""
    arrays = list(_arrays(found.placed.shape))
    points = np.concatenate([array.reshape(-1, 3) for array in arrays if array.shape[-1:] == (3,)])
    sizes = np.concatenate([array.ravel() for array in arrays])
    values = dict(leaves(tables))
    measured, assumed = set(), {("engines", name) for name in found.assumed_engines}
    for key_path, value in values.items():
        if key_path[:2] in assumed:
            is_measured = False
        elif key_path[-1] in _POINT_KEYS:
            is_measured = bool((np.abs(points - value).max(axis=1) < 2e-5).any())
        elif key_path[-1] in _SIZE_KEYS:
            is_measured = bool(value) and bool((np.abs(sizes - value) < 6e-5 * abs(value)).any())
        elif key_path[2:3] == ("controls",):
            is_measured = bool(values.get((*key_path[:4], "parts")))
        else:
            is_measured = key_path[:2] == ("fuselage", "stations") or (
                key_path[0] == "model" and _is_measured_model_key(key_path, values)
            )
        if is_measured:
            measured.add(key_path)
    seen_items = {key_path[:2] for key_path in measured if key_path[-1] in _POINT_KEYS}
    measured |= {p for p in values if len(p) == 3 and p[:2] in seen_items and p[2] in _IDENTITY_KEYS}
    return {
        key_path: GIVEN if key_path in given else MEASURED if key_path in measured else ESTIMATED for key_path in values
    }


def _is_measured_model_key(key_path: KeyPath, values: dict[KeyPath, Any]) -> bool:
    if key_path[1] == "metres_per_unit":
        return values[key_path] == 1 or ("model", "span_m") in values
    return key_path[1] not in ("engine", "like")


def _arrays(value: object) -> Iterator[Floats]:
    """Every number and array inside a measured shape."""
    if is_dataclass(value):
        for field in fields(value):
            yield from _arrays(getattr(value, field.name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _arrays(item)
    elif isinstance(value, float | np.ndarray):
        yield np.asarray(value, dtype=float)
