"""Write a model's description, or bring one up to date."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hingeline.aircraft.file import WHAT, refers_to_model
from hingeline.common.decoding import decode
from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.common.toml import blaming, parsed, read_small, with_plain_line_ends
from hingeline.gltf.read import read
from hingeline.loading.imported.comments import Comments, quoted_texts
from hingeline.loading.imported.contents import description_tables, model_table
from hingeline.loading.imported.guide import guide
from hingeline.loading.imported.marks import marks_of
from hingeline.loading.imported.paths import files_of, path_from
from hingeline.loading.imported.record import GIVEN, GivenOnly
from hingeline.loading.imported.tables import (
    Imported,
    Place,
    Tables,
    imported,
    leaves,
    options_of,
    placement_in,
)
from hingeline.loading.imported.writing import written
from hingeline.loading.model import rig_of
from hingeline.loading.options import Options, Progress, checked_options, quiet
from hingeline.loading.stand_in import no_aeroplane
from hingeline.loading.survey import Stated, survey
from hingeline.shape.layout import NoAircraftError

_FLAGS: dict[str, Place] = {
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
    flags, progress = checked_options(forward, up, span, mass, engine), progress or quiet
    model, old, path = files_of(source, output, refresh, force)
    content = read_small(old, WHAT) if old else b""
    file, own, encoding = _existing(old, content) if old else (Imported(path, {}, ""), Comments(), "utf_8")
    model = model or file.model_path
    overlay = GivenOnly(file, own.marks, _flagged(flags))
    for comments in own.above.values():
        comments[:] = filter(overlay.is_own_comment, comments)
    given = _given_inputs(overlay, flags)
    options = options_of(given)

    progress("Reading the model")
    document = read(model, allow_outside=allow_outside)
    rig = rig_of(document, options, progress)
    with blaming(str(old or model)):
        try:
            found = survey(model, rig, options, progress, Stated(placement_in(given), overlay.settle))
        except NoAircraftError as error:
            raise NoAircraftError(no_aeroplane(model, rig, str(error))) from None
        description = overlay.finished(found.description)

    progress("Writing the description")
    kept = overlay.kept | {place for place, _ in leaves(given)} | {("model", "file")}
    tables = {"model": model_table(found, path_from(path, model), given["model"])}
    tables |= description_tables(description, kept, overlay.tables)
    marks = marks_of(tables, kept, found.placed.shape)
    is_edited = bool(overlay.dropped or {place for place in overlay.kept if place[0] in _ESTIMATED_LISTS})
    notes = (*document.warnings, *(found.placed.notes if is_edited else found.notes))
    text = written(tables, marks, overlay.dropped, guide(tables, notes, found.placed.shape.span), own, encoding)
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


def _existing(path: Path, content: bytes) -> tuple[Imported, Comments, str]:
    """With the encoding to write. Code pages cannot be told apart, so a file in one is written back byte for byte."""
    text, encoding = decode(content)
    text, encoding = with_plain_line_ends(text), "utf_8" if encoding.startswith("utf") else encoding
    with blaming(str(path)):
        raw = parsed(content, WHAT)
        if not refers_to_model(raw):
            raise HingelineError(f"{path} has no [model], so it has nothing to refresh from. Import to another name.")
        letters = (letter for quoted in quoted_texts(text) for letter in quoted if not letter.isascii())
        if encoding != "utf_8" and not all(letter.isprintable() for letter in letters):
            raise _not_unicode(path)
        return imported(path, raw), Comments(text), encoding


def _not_unicode(path: Path) -> HingelineError:
    return HingelineError(
        f"{path} has text that is not UTF-8 or Windows-1252, and would be garbled. Save it as UTF-8 and refresh again."
    )


def _require_unchanged(path: Path, content: bytes | None) -> None:
    """`content` is what the file held before the model was measured, or None if there was no file."""
    if os.path.lexists(path) and read_small(path, WHAT) != content:
        raise HingelineError(
            f"{path} was saved while the model was being measured, and is left as it was saved. "
            "Import again with --refresh."
        )


def _flagged(flags: Options) -> dict[Place, Any]:
    return {place: getattr(flags, name) for name, place in _FLAGS.items() if getattr(flags, name) is not None}


def _given_inputs(overlay: GivenOnly, flags: Options) -> Tables:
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
