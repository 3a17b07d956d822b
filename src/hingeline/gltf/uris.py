"""Find what a URI means, in the model's own files and nowhere else."""

import base64
import posixpath
import re
import unicodedata
from functools import cached_property
from urllib.parse import unquote, unquote_to_bytes

from hingeline.gltf.stores import Store

# A scheme has two letters or more, which leaves out a Windows drive. "//" and "/??/" can name a network share.
REMOTE = re.compile(r"(?!file:///[^/?])[a-z][a-z0-9+.-]+:|/[/?]", re.IGNORECASE)
FILE_SCHEME = re.compile(r"^file://(/(?=[a-z]:))?", re.IGNORECASE)


class UnavailableError(Exception):
    """Its text completes "the buffer ..." or "the texture ..."."""


class Resolver:
    def __init__(self, store: Store, folder: str) -> None:
        self.store, self.folder = store, folder
        self.loaded: dict[str, bytes] = {}

    def fetch(self, uri: str) -> bytes:
        if uri[:5].lower() == "data:":
            return _decode_data(uri)
        path = self._locate(uri)
        if path not in self.loaded:
            self.loaded[path] = self.store.read(path)
        return self.loaded[path]

    def _locate(self, uri: str) -> str:
        spellings = [spelling.replace("\\", "/") for spelling in (unquote(uri), uri)]
        remote = any(REMOTE.match(spelling) for spelling in spellings)
        if remote:  # only a copy beside the model will do
            spellings = [posixpath.basename(spelling).partition("?")[0] for spelling in spellings]
        paths = [posixpath.normpath(posixpath.join(self.folder, FILE_SCHEME.sub("", path))) for path in spellings]
        for path in paths:
            if self.store.has(path):
                return path
        for path in paths:
            if (match := self._nearest(path)) and self.store.has(match):
                return match
        shown = repr(uri[:200])
        if remote:
            raise UnavailableError(f"{shown} is on the network, and is never fetched. {self.store.advice}")
        if self.store.forbids(paths[0]):
            raise UnavailableError(f"{shown} is outside the model's folder. Move it inside, or pass --allow-outside")
        raise UnavailableError(f"{shown} is missing. {self.store.advice}")

    def _nearest(self, path: str) -> str | None:
        """The file that differs only in letter case, or one of that name beside the model or among its textures."""
        near = {posixpath.join(folder, "textures") for folder in (self.folder, posixpath.dirname(self.folder))}
        namesakes = self._by_name.get(_folded(posixpath.basename(path)), [])
        for folders in ({posixpath.dirname(path)}, {self.folder}, near):
            if matches := [file for file in namesakes if _folded(posixpath.dirname(file)) in map(_folded, folders)]:
                return min(matches)
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file in self.store.files:
            files.setdefault(_folded(posixpath.basename(file)), []).append(file)
        return files


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _decode_data(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    if not header.lower().endswith(";base64"):
        return data
    try:
        return base64.b64decode(data + b"==", altchars=b"-_")
    except ValueError:
        raise UnavailableError("in a data URI is damaged. Export the model again") from None
