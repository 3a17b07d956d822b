"""Noticing that a model's files have been saved."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hingeline.gltf.stores import ENDING, MODEL_ENDINGS, sidecar_names
from hingeline.rig.overrides_file import files_named
from hingeline.server.hangar.inspection import InspectedModel

FileStamps = dict[Path, tuple[int, ...] | None]

_MAX_ENTRIES = 2_000  # the model may lie loose in a home folder
_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".avif", ".ktx2", ".dds", ".bmp", ".rgb", ".tga", ".tif", ".tiff")
_USABLE = {*MODEL_ENDINGS, *_IMAGES, ".bin", ".mtl", ".toml", ".dat", ".mass"}


class ModelWatcher:
    """Reads a model, and tells when to read it again.

    It polls, which also works on network drives, and for programs that save by renaming. `path` is None for a built-in.
    """

    def __init__(self, path: Path | None, read: Callable[[], InspectedModel]) -> None:
        self._path, self._read = path and _resolved(path), read
        self._files: set[Path] = set()
        self._may_lack_a_file = True
        self._as_read: FileStamps = {}
        self._as_polled: FileStamps = {}

    def read(self) -> InspectedModel:
        self._may_lack_a_file = True
        self._as_read = self._stamps()  # before reading, so that a save in the meantime is not missed
        inspection = self._read()
        self._files = set(map(_resolved, inspection.files))
        self._may_lack_a_file = bool(inspection.shown.warnings)  # a missing texture gives a warning
        self._as_read = {path: self._as_read.get(path) for path in self._paths()}
        return inspection

    def is_stale(self) -> bool:
        """Whether a file has changed, and has then stayed the same between two calls."""
        earlier, self._as_polled = self._as_polled, self._stamps()
        return earlier == self._as_polled != self._as_read

    def _stamps(self) -> FileStamps:
        return {path: _stamp(path) for path in self._paths()}

    def _paths(self) -> set[Path]:
        if not (model := self._path):
            return set()
        # A .toml may name a model.
        models = {model} | {path for path in self._files if path.suffix.lower() in MODEL_ENDINGS}
        places = [
            each.parent / name for each in models for name in (*sidecar_names(each.name), each.parent.name + ENDING)
        ]
        paths = self._files | {*places, *files_named(places)}
        is_folder = os.path.isdir(model)  # noqa: PTH112 (Path.is_dir can raise)
        if is_folder or self._may_lack_a_file:
            for folder in {model} if is_folder else {each.parent for each in models}:
                paths |= {path for path in islice(_entries(folder), _MAX_ENTRIES) if path.suffix.lower() in _USABLE}
        return paths if is_folder else paths | {model}


def _resolved(path: Path) -> Path:
    """One spelling for each file. A link to a file is kept, since it may be pointed at another."""
    if os.path.isdir(path):  # noqa: PTH112
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _entries(root: Path) -> Iterator[Path]:
    """The shallowest first."""
    folders = [root]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith("."):
                    folders += [Path(entry)] * entry.is_dir(follow_symlinks=False)
                    yield Path(entry)
