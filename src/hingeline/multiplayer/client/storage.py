"""Where a pilot's ticket waits for a process that is started again."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath

import platformdirs

from hingeline.multiplayer.client.http import ServerLink
from hingeline.multiplayer.client.offer import AircraftOffer
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.uploads import Upload, safe_path

_MOST_NAMESAKES = 64
_STALE_S = 7 * 24 * 3600
_TICKET_BYTES = 64


def folder() -> Path:
    return platformdirs.user_state_path("hingeline") / "tickets"


class TicketStore:
    """A private file, locked while its process lives, so that a namesake takes another. With no disk, it is memory."""

    def __init__(self, link: ServerLink, name: str) -> None:
        self.ticket = ""
        self._file: int | None = None
        key = hashlib.sha256(ascii((link.root, name)).encode()).hexdigest()[:32]
        with suppress(OSError):
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            _sweep()
            files = (_locked(folder() / f"{key}-{number}") for number in range(_MOST_NAMESAKES))
            self._file = next((file for file in files if file is not None), None)
            if self._file is not None:
                self.ticket = os.read(self._file, _TICKET_BYTES).decode("ascii", "ignore").strip()

    def keep(self, ticket: str) -> None:
        self.ticket = ticket
        if self._file is not None:
            with suppress(OSError):
                os.lseek(self._file, 0, os.SEEK_SET)
                os.write(self._file, ticket.encode().ljust(_TICKET_BYTES))

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            os.close(file)


def _locked(path: Path) -> int | None:
    """The system frees the lock however the process ends."""
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(file)
        return None
    return file


def _sweep() -> None:
    for path in folder().iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _STALE_S:
                path.unlink()


MOST_KEPT = 5
_FOLDER_NAME = "Aircraft"  # as an upload's, after which a loose scene.gltf is named


class ChoiceStore:
    """Those of one command: its link, its pilot's name, and the aircraft that it starts with."""

    def __init__(self, link: ServerLink, name: str, commanded: AircraftChoice) -> None:
        self._command = link.root, name, commanded
        self._root = folder().with_name("picks")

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
