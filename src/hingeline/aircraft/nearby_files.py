"""The text files that an aircraft's file names. As for a model, none outside its folder is read unless allowed."""

import os
import posixpath
from functools import cached_property
from pathlib import Path

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.toml import decode_text, read_limited
from hingeline.gltf.limits import Budget
from hingeline.gltf.stores import REMOTE, FolderStore

MAX_FILES = 200


class NearbyFiles:
    def __init__(self, path: Path, allow_outside: bool = False) -> None:
        """`path` is the aircraft's file. A link to it is followed, so that it works from anywhere."""
        self.path, self._folder = path, (path.resolve() if path.is_symlink() else path).parent
        self._store = FolderStore(self._folder, Budget(0, "bytes", str(path)), allow_outside)
        self._texts: dict[Path, str] = {}
        self.notes: list[UserMessage] = []
        """What their readers want the user to know."""

    @property
    def sources(self) -> tuple[Path, ...]:
        """The aircraft's file, and all that were read."""
        return (self.path, *self._texts)

    def find(self, name: str) -> Path | None:
        """Paths are often those of the author's machine, so leading folders are dropped until one fits, in any case."""
        parts = posixpath.normpath(name := name.replace("\\", "/")).split("/")
        paths = [path for start in range(len(parts)) if not REMOTE.match(path := "/".join(parts[start:]))]
        paths = paths[-1:] if REMOTE.match(name) else paths
        found = next(filter(self._store.has, paths), None) or next(
            filter(self._store.has, (self._by_lower_case.get(path.lower(), "") for path in paths)), None
        )
        return Path(os.path.normpath(self._folder / found)) if found else None

    def text(self, name: str, place: str) -> str:
        """`place` says where the aircraft's file names it, for a message."""
        if (path := self.find(name)) is None:
            raise HingelineError(self.why_missing(name, f"{self.path}: {place}"))
        if path not in self._texts:
            if len(self._texts) == MAX_FILES:
                raise HingelineError(f"{self.path} names over {MAX_FILES} other files, the limit. Name fewer.")
            self._texts[path] = decode_text(read_limited(path, "a file that an aircraft names"))
        return self._texts[path]

    def why_missing(self, name: str, place: str = "") -> UserMessage:
        if not REMOTE.match(name.replace("\\", "/")) and self._store.forbids(name):
            cause = f"{name[:200]!r} is outside this file's folder."
            return UserMessage(cause, "Move it inside.", "Or pass $allow_outside.", place=place)
        return UserMessage(f"{name[:200]!r} is missing.", "Keep the two files together.", place=place)

    def note(self, cause: str, *remedies: str) -> None:
        if (note := UserMessage(cause, *remedies)) not in self.notes:
            self.notes.append(note)

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {file.lower(): file for file in self._store.files}
