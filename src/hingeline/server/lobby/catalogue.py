"""The aircraft that a page may choose: the built-ins, the one from the command line, and those that were uploaded."""

import os
import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import cast

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.file import WHAT, builtin_description, builtin_names, refers_to_model
from hingeline.common.errors import HingelineError, Wording
from hingeline.common.text import printable
from hingeline.common.toml import error_context, parse_toml, read_limited
from hingeline.estimate.options import ModelKeywords, ModelOptions, Progress
from hingeline.gltf.stores import ENDING, MODEL_ENDINGS, is_sidecar, sidecars_named, stray_sidecars
from hingeline.loading.avl.description import is_avl
from hingeline.loading.imported.tables import validate_imported
from hingeline.loading.load import DESCRIPTION_ENDINGS, load
from hingeline.server.choice import CatalogueEntry, ModelCorrections, UploadLimits
from hingeline.server.lobby.uploads import Upload, UploadStore

_CAPTIONS = {
    "trainer": "Four-seater",
    "jet": "Light fighter",
    "delta": "Canard jet",
    "wing": "Electric drone",
}

_CORRECTIONS = dict(zip(ModelKeywords.__annotations__, ModelCorrections.__struct_fields__, strict=True))
"""Each option's name on the wire, which has its unit. Both classes list them in the same order."""
_FIELDS = {
    "forward": "Nose",
    "up": "Up",
    "span": "Span",
    "mass": "Mass",
    "engine": "Engine",
    "like": "Type",
    "engines": "Engines",
    "power": "Power",
    "thrust": "Thrust",
    "physics": "Flight model",
}

START_PAGE = Wording(
    "The {}",
    {option: f"the {label} field" for option, label in _FIELDS.items()}
    | {"Give": "Drop", "give": "drop", "Put_beside_model": "Drop it together with the model"},
)
"""How the start page names options in errors and notes."""

GIVEN = "given"
"""The key of a file that was named on the command line."""


@dataclass(frozen=True)
class AircraftSource:
    location: str | Path
    typed: str
    """Its name on a command line."""
    allow_outside: bool = False
    upload: Upload | None = None


def keywords_of(corrections: ModelCorrections) -> ModelKeywords:
    return cast(ModelKeywords, {option: getattr(corrections, field) for option, field in _CORRECTIONS.items()})


def corrections_of(options: ModelOptions) -> ModelCorrections:
    return msgspec.convert(
        {field: getattr(options, option) for option, field in _CORRECTIONS.items()}, ModelCorrections
    )


def load_source(source: AircraftSource, corrections: ModelCorrections, progress: Progress) -> Aircraft:
    return load(source.location, allow_outside=source.allow_outside, progress=progress, **keywords_of(corrections))


def builtin_entries() -> list[CatalogueEntry]:
    """The easiest to fly first."""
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
    models = [name for name in loose if name.lower().endswith(MODEL_ENDINGS)]
    if not descriptions and not any(file.name.lower().endswith(MODEL_ENDINGS) for file in upload.files):
        descriptions = _lone_description(upload)
    found = descriptions or models or candidates
    for_folders = sidecars_named([name + ENDING for name in (*candidates, upload.folder.name)], loose)
    if strays := [name for name in stray_sidecars(loose) if name not in for_folders]:
        wanted = PurePosixPath(models[0]).stem if models else candidates[0] if not descriptions else "MODEL"
        raise HingelineError(f"{strays[0]} is named for no model that came with it. Rename it {wanted}{ENDING}.")
    if len(found) > 1:
        return AircraftSource(upload.folder, ".", upload=upload)
    if descriptions and not is_avl(found[0]) and not upload.limits:  # only the import subprocess reads an untrusted one
        _confine(upload.folder / found[0], upload)
    return AircraftSource(upload.folder / found[0], found[0], upload=upload)


def _lone_description(upload: Upload) -> list[str]:
    """Among files with no model: a description in a folder, or else an .avl file."""
    for ending in DESCRIPTION_ENDINGS:
        found = sorted(
            str(file) for file in upload.files if file.suffix.lower() == ending and not is_sidecar(file.name)
        )
        if len(found) > 1:
            raise HingelineError(
                f"{found[0]} and {found[1]} came together. Drop one aircraft, with the files that it names."
            )
        if found:
            return found
    return []


def without_folder(text: str, upload: Upload) -> str:
    """Remove the upload's temporary folder from a message."""
    for spelling in (str(upload.folder), repr(str(upload.folder))[1:-1]):
        text = re.sub(re.escape(spelling + os.sep) + r"\\?", "", text).replace(spelling, "what you dropped")
    return re.sub("^what you dropped", "What you dropped", text)


def _confine(description: Path, upload: Upload) -> None:
    """Refuse a description that names a model outside the upload. It goes by the text, and never looks at the disk."""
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


class Catalogue:
    """Maps the keys that a page may send to sources. A key says nothing of the server's disk."""

    def __init__(
        self, given: AircraftSource | None, limits: UploadLimits, in_use: Callable[[], Container[str]]
    ) -> None:
        self.uploads = UploadStore(limits, in_use)
        self._listings = {listing.source: listing for listing in builtin_entries()}
        self._sources = {name: AircraftSource(name, name) for name in self._listings}
        if given:
            self._sources[GIVEN] = given

    @property
    def listings(self) -> tuple[CatalogueEntry, ...]:
        return tuple(each for key, each in self._listings.items() if key in self._sources or key in self.uploads.kept)

    def source(self, key: str) -> AircraftSource:
        if key in self._sources:
            return self._sources[key]
        if upload := self.uploads.kept.get(key):
            return uploaded_source(upload)
        raise HingelineError("The server does not have that aircraft. Drop its files on the page again.")

    def add_entry(self, key: str, name: str) -> None:
        """List an aircraft, once it has loaded."""
        self._listings = {each.source: each for each in self.listings}
        caption = "From the command line" if key == GIVEN else "Dropped here"
        self._listings.setdefault(key, CatalogueEntry(source=key, name=name, caption=caption))

    def word_for_page(self, key: str, text: str) -> str:
        """An error or a note about that aircraft, in the start page's terms."""
        upload = self.uploads.kept.get(key)
        text = START_PAGE.render(text)
        return printable(without_folder(text, upload) if upload else text)
