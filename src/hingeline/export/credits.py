"""Who made a model and under what licence, as its files say."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import decode, printable
from hingeline.gltf.limits import MODEL_BYTES, Budget
from hingeline.gltf.parse import Json, json_member
from hingeline.gltf.stores import MODEL_ENDINGS, FolderStore, Store, ZipStore

MAX_LICENCE_BYTES = 1_000_000
# A model may lie among downloads, where a license.key or a "License key.txt" is the secret of some other program.
_QUALIFIER = r"(notes?|notice|models?|textures?|lesser|[al]?gpl|mit|bsd|apache|cc|by|sa|nc|nd)([-_ ]?v?\d(\.\d)?)?"
_LICENCE_NAME = re.compile(
    rf"(licen[cs]es?|copying|copyright|authors|credits)([-_. ]{_QUALIFIER})*(-\d\.\d)?(\.(txt|md|rst))?",
    re.IGNORECASE,
)


class Credit(Struct, frozen=True):
    """Both are plain text."""

    label: str
    text: str


def asset_credits(gltf: Json) -> tuple[Credit, ...]:
    """The asset's copyright and the text in its extras, where model sites put the author, licence and source."""
    extras = json_member(gltf, "asset", "extras")
    stated = [("copyright", json_member(gltf, "asset", "copyright"))]
    stated += extras.items() if isinstance(extras, dict) else [("note", extras)]
    return tuple(Credit(key.capitalize(), text) for key, text in stated if isinstance(text, str) and text.strip())


def licence_files(sources: Sequence[Path]) -> tuple[Credit, ...]:
    """Those beside the model, and in its zip."""
    found: list[Credit] = []
    for model in (path for path in sources if path.suffix.lower() in MODEL_ENDINGS):
        budget = Budget(MODEL_BYTES, "bytes", model.name)
        if model.suffix.lower() == ".zip":
            content = FolderStore(model.parent, budget, allow_outside=True).read(model.name)
            archive = ZipStore(content, model.name, budget)
            found += _licences_among(archive.files, archive)
        folder = FolderStore(model.parent, budget, allow_outside=False)
        found += _licences_among([path.name for path in model.parent.glob("*")], folder)
    return tuple(dict.fromkeys(found))


def _licences_among(files: Sequence[str], store: Store) -> Iterator[Credit]:
    for file in sorted(files):
        if _LICENCE_NAME.fullmatch(file.rpartition("/")[2]) and store.has(file):
            if len(content := store.read(file)) > MAX_LICENCE_BYTES:
                cause = f"{file!r} is over {MAX_LICENCE_BYTES:,} bytes, the limit for a licence that a page carries."
                raise HingelineError(UserMessage(cause, "Shorten it, or move it away.", place=store.name))
            yield Credit(printable(file), decode(content).text)
