"""The aircraft that an owner has picked or dropped on the page, kept for a process that is started again."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from hingeline.multiplayer.client import tickets
from hingeline.multiplayer.client.entry import AircraftOffer
from hingeline.multiplayer.client.link import ServerLink
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.names import safe_path
from hingeline.server.lobby.uploads import Upload

MOST_KEPT = 5
_FOLDER_NAME = "Aircraft"  # as an upload's, after which a loose scene.gltf is named


class ChoiceStore:
    """Those of one command: its link, its pilot's name, and the aircraft that it starts with."""

    def __init__(self, link: ServerLink, name: str, commanded: AircraftChoice) -> None:
        self._command = link.root, name, commanded
        self._root = tickets.folder().with_name("picks")

    def keep(self, entry: AircraftOffer) -> None:
        """Only the files that the server was sent. With no disk, nothing is kept."""
        holder = self._holder(entry.choice.source)
        with suppress(OSError):
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not holder.exists():
                with tempfile.TemporaryDirectory(dir=self._root) as draft:
                    (folder := Path(draft, "whole", _FOLDER_NAME)).mkdir(parents=True)
                    for name, path in entry.files.items():
                        (copy := folder / safe_path(name)).parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(path, copy)
                    folder.parent.rename(holder)
            os.utime(holder)
            for old in sorted(self._root.iterdir(), key=lambda each: each.stat().st_mtime)[:-MOST_KEPT]:
                shutil.rmtree(old)

    def kept(self, source: str) -> Upload | None:
        """By the server's name for it. A built-in's has no files."""
        if not (folder := self._holder(source) / _FOLDER_NAME).is_dir():
            return None
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = tuple(PurePosixPath(path.relative_to(folder).as_posix()) for path in paths)
        return Upload(folder.resolve(), files, sum(path.stat().st_size for path in paths))

    def _holder(self, source: str) -> Path:
        return self._root / hashlib.sha256(ascii((*self._command, source)).encode()).hexdigest()[:32]
