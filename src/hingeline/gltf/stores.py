"""The files that come with a model, in a folder or a zip: resolve its URIs, and find its .rig.toml.

Paths are relative, with forward slashes. Nothing is fetched from the network.
"""

import base64
import io
import os
import posixpath
import re
import unicodedata
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.gltf import limits

ZIP_ENTRY = b"PK\x01\x02"

# A scheme has two letters or more, which leaves out a Windows drive. "//" and "/??/" can name a network share.
REMOTE = re.compile(r"(?!file:///[^/?])[a-z][a-z0-9+.-]+:|/[/?]", re.IGNORECASE)
FILE_SCHEME = re.compile(r"^file://(/(?=[a-z]:))?", re.IGNORECASE)

ENDING = ".rig.toml"
GLTF_ENDINGS = (".glb", ".gltf")
CONVERTED_ENDINGS = (".fbx", ".dae", ".ac", ".obj", ".ply", ".stl", ".blend")
"""In order of preference: those that keep the most of a model first, and last the one that needs Blender."""
MODEL_ENDINGS = (*GLTF_ENDINGS, *CONVERTED_ENDINGS, ".zip")


class Store(ABC):
    """A set of files that a model may refer to."""

    advice = "$Put_beside_model."  # for a file that is not here

    def __init__(self, name: str, budget: limits.Budget) -> None:
        self.name, self.budget = name, budget
        self.sources: list[Path] = []

    @property
    @abstractmethod
    def files(self) -> list[str]: ...

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def read(self, path: str) -> bytes: ...

    def forbids(self, path: str) -> bool:
        """Whether the path leads outside the store."""
        return False


class EmptyStore(Store):
    """For a model that was given as bytes, with no other files."""

    advice = "Put it in one zip with the model."

    @property
    def files(self) -> list[str]:
        return []

    def has(self, path: str) -> bool:
        return False

    def read(self, path: str) -> bytes:
        raise HingelineError(UserMessage(f"{self.name} came without {path!r}.", self.advice))


class FolderStore(Store):
    def __init__(self, root: Path, budget: limits.Budget, allow_outside: bool) -> None:
        super().__init__(str(root), budget)
        self.root, self.allow_outside = Path(os.path.realpath(root)), allow_outside

    @cached_property
    def files(self) -> list[str]:
        """The shallowest files first, up to a limit, since the model may lie in a user's home folder."""
        found: list[str] = []
        folders = [""]
        for folder in folders:
            try:
                with os.scandir(self.root / folder) as entries:
                    for entry in entries:
                        if len(found) + len(folders) > limits.FOLDER_ENTRIES:
                            return found
                        if entry.name.startswith("."):
                            continue
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(f"{folder}{entry.name}/")
                        else:
                            found.append(folder + entry.name)
            except OSError:
                continue
        return found

    def forbids(self, path: str) -> bool:
        if self.allow_outside:
            return False
        try:
            # Check the text first, so that a path outside is never accessed; then check it with symlinks resolved.
            forms = (os.path.normpath, os.path.realpath)
            return not all(Path(form(str(self.root / path))).is_relative_to(self.root) for form in forms)
        except (OSError, ValueError):
            return True

    def has(self, path: str) -> bool:
        try:
            return not self.forbids(path) and (self.root / path).is_file()
        except (OSError, ValueError):
            return False

    def read(self, path: str) -> bytes:
        file = self.root / path
        try:
            self.budget.spend(size := file.stat().st_size)
            with file.open("rb") as stream:
                data = stream.read(size)
        except OSError as error:
            raise HingelineError(f"Cannot read {file}: {error.strerror}. Check the file's permissions.") from None
        self.sources.append(file)
        return data


class ZipStore(Store):
    def __init__(self, data: bytes, name: str, budget: limits.Budget) -> None:
        super().__init__(name, budget)
        limits.require_within(limits.FOLDER_ENTRIES, data.count(ZIP_ENTRY), "files", name)
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(data))
        except Exception:  # zipfile lets many kinds of error through
            raise HingelineError(f"{name} is a truncated or damaged zip. Download it again.") from None
        self.members = {_member_path(info): info for info in self.archive.infolist() if not info.filename.endswith("/")}

    @property
    def files(self) -> list[str]:
        return [path for path in self.members if not path.rpartition("/")[2].startswith(".")]

    def has(self, path: str) -> bool:
        return path in self.members

    def read(self, path: str) -> bytes:
        info = self.members[path]
        # zipfile bounds what it inflates at a time, but not what it expands from bzip2 or LZMA.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise HingelineError(
                UserMessage(
                    f"{path!r} has a password or an unusual compression.",
                    "Unpack the zip and $give the folder.",
                    place=self.name,
                )
            )
        self.budget.spend(info.file_size)
        try:
            with self.archive.open(info) as stream:
                return stream.read(info.file_size + 1)
        except Exception:
            raise HingelineError(f"{self.name}: {path!r} is damaged. Download the zip again.") from None


def _member_path(info: zipfile.ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
        try:
            path = path.encode("cp437").decode()
        except UnicodeError:
            path = info.filename
    return path.replace("\\", "/").removeprefix("./")


class UnavailableError(Exception):
    """A file that a model refers to cannot be read. `cause` completes "the buffer ..." or "the texture ..."."""

    def __init__(self, cause: str, *remedies: str) -> None:
        self.cause, self.remedies = cause, remedies


class Resolver:
    """Reads the data that a URI names: a data URI, or a file in the store, relative to `folder`."""

    def __init__(self, store: Store, folder: str) -> None:
        self.store, self.folder = store, folder
        self.loaded: dict[str, bytes] = {}

    def fetch(self, uri: str, *, any_folder: bool = False) -> bytes:
        """`any_folder` accepts a file of that name anywhere in the store, for paths from the artist's own disk."""
        if uri[:5].lower() == "data:":
            return _decode_data(uri)
        path = self._locate(uri, any_folder)
        if path not in self.loaded:
            self.loaded[path] = self.store.read(path)
        return self.loaded[path]

    def _locate(self, uri: str, any_folder: bool) -> str:
        spellings = [spelling.replace("\\", "/") for spelling in (unquote(uri), uri)]
        remote = any(REMOTE.match(spelling) for spelling in spellings)
        if remote:  # only a copy beside the model will do
            spellings = [posixpath.basename(spelling).partition("?")[0] for spelling in spellings]
        paths = [posixpath.normpath(posixpath.join(self.folder, FILE_SCHEME.sub("", path))) for path in spellings]
        for path in paths:
            if self.store.has(path):
                return path
        for path in paths:
            if (match := self._fuzzy_match(path)) and self.store.has(match):
                return match
        if any_folder:
            same_name = self._by_name.get(_casefold(posixpath.basename(paths[-1])), [])
            if match := min(filter(self.store.has, same_name), key=len, default=None):
                return match
        shown = repr(uri[:200])
        if remote:
            raise UnavailableError(f"{shown} is on the network, and is never fetched.", self.store.advice)
        if self.store.forbids(paths[0]):
            raise UnavailableError(
                f"{shown} is outside the model's folder.", "Move it inside.", "Or pass $allow_outside."
            )
        shown = repr(posixpath.basename(paths[-1])[:200]) if any_folder else shown
        raise UnavailableError(f"{shown} is missing.", self.store.advice)

    def _fuzzy_match(self, path: str) -> str | None:
        """A file of that name in any letter case: at that path, beside the model, or in a textures folder."""
        near = {posixpath.join(folder, "textures") for folder in (self.folder, posixpath.dirname(self.folder))}
        same_name = self._by_name.get(_casefold(posixpath.basename(path)), [])
        for folders in ({posixpath.dirname(path)}, {self.folder}, near):
            if matches := [file for file in same_name if _casefold(posixpath.dirname(file)) in map(_casefold, folders)]:
                return min(matches)
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file in self.store.files:
            files.setdefault(_casefold(posixpath.basename(file)), []).append(file)
        return files


def _casefold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _decode_data(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    if not header.lower().endswith(";base64"):
        return data
    try:
        return base64.b64decode(data + b"==", altchars=b"-_")
    except ValueError:
        raise UnavailableError("in a data URI is damaged.", "Export the model again.") from None


def is_sidecar(file: str) -> bool:
    """Whether it is an overrides file (MODEL.rig.toml), by its name."""
    return _comparable_name(file).endswith(ENDING)


def sidecar_names(model: str) -> list[str]:
    """plane.rig.toml and plane.glb.rig.toml, for plane.glb."""
    return [posixpath.splitext(model)[0] + ENDING, model + ENDING]


def sidecars_named(names: Sequence[str], files: Sequence[str]) -> list[str]:
    """The files that have one of the `names` in any letter case, exact spellings first.

    A file that is spelt exactly for another model is left to that model.
    """
    present, wanted = set(files), set(map(_comparable_name, names))
    near = sorted(file for file in present.difference(names) if _comparable_name(file) in wanted)
    taken = {name for model in _models(files) for name in sidecar_names(model)} if near else set()
    return [name for name in dict.fromkeys(names) if name in present] + [file for file in near if file not in taken]


def stray_sidecars(files: Sequence[str]) -> list[str]:
    """The overrides files that are named after none of the models among the files."""
    taken = {_comparable_name(name) for model in _models(files) for name in sidecar_names(model)}
    return sorted(file for file in files if is_sidecar(file) and _comparable_name(file) not in taken)


def _models(files: Sequence[str]) -> list[str]:
    return [file for file in files if file.lower().endswith(MODEL_ENDINGS)]


def _comparable_name(file: str) -> str:
    """A name without what systems change unasked: letter case, macOS's decomposed accents, Notepad's .txt."""
    return _casefold(file).removesuffix(".txt")
