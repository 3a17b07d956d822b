"""Which .rig.toml belongs to a model, among the files of a folder or a zip. Paths have forward slashes."""

import posixpath
import unicodedata
from collections.abc import Sequence

ENDING = ".rig.toml"
_MODEL_ENDINGS = (".glb", ".gltf", ".zip")


def is_sidecar(file: str) -> bool:
    return _folded(file).endswith(ENDING)


def sidecar_names(model: str) -> list[str]:
    return [posixpath.splitext(model)[0] + ENDING, model + ENDING]


def sidecars_named(names: Sequence[str], files: Sequence[str]) -> list[str]:
    """The files that have one of the `names`, exact spellings first. One spelt exactly for another model is not."""
    present, wanted = set(files), set(map(_folded, names))
    near = sorted(file for file in present.difference(names) if _folded(file) in wanted)
    taken = {name for model in _models(files) for name in sidecar_names(model)} if near else set()
    return [name for name in dict.fromkeys(names) if name in present] + [file for file in near if file not in taken]


def stray_sidecars(files: Sequence[str]) -> list[str]:
    """Those that are named for no model among the files."""
    taken = {_folded(name) for model in _models(files) for name in sidecar_names(model)}
    return sorted(file for file in files if is_sidecar(file) and _folded(file) not in taken)


def _models(files: Sequence[str]) -> list[str]:
    return [file for file in files if file.lower().endswith(_MODEL_ENDINGS)]


def _folded(file: str) -> str:
    """Without what systems change unasked: letter case, macOS's decomposed accents, and Notepad's .txt."""
    return unicodedata.normalize("NFC", file).casefold().removesuffix(".txt")
