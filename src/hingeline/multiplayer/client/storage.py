"""What an owner keeps on disk so that a restarted process gets its flight back: the ticket, and the chosen aircraft."""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath

import platformdirs
from filelock import lock_descriptor

from hingeline.multiplayer.client.http import ServerLink
from hingeline.multiplayer.client.offer import AircraftOffer
from hingeline.server.choice import AircraftChoice
from hingeline.server.lobby.uploads import UPLOAD_FOLDER_NAME, Upload, safe_path

MAX_CHOICES = 5
EXPIRY_S = 7 * 24 * 3600
_MAX_NAMESAKES = 64
_TICKET_BYTES = 64


def state_folder() -> Path:
    return platformdirs.user_state_path("hingeline")


class TicketStore:
    """A private file that is locked while its process lives, so that a pilot of the same name takes another.

    If there is no such file to be had, the ticket is kept in memory.
    """

    def __init__(self, link: ServerLink, name: str) -> None:
        self.ticket = ""
        self._file: int | None = None
        with suppress(OSError):
            folder = _open_folder("tickets")
            files = (_open_locked(folder / f"{_digest(link.root, name)}-{number}") for number in range(_MAX_NAMESAKES))
            self._file = next((file for file in files if file is not None), None)
            if self._file is not None:
                self.ticket = os.read(self._file, _TICKET_BYTES).decode("ascii", "ignore").strip()

    def save(self, ticket: str) -> None:
        self.ticket = ticket
        if self._file is not None:
            with suppress(OSError):
                os.lseek(self._file, 0, os.SEEK_SET)
                os.write(self._file, ticket.encode().ljust(_TICKET_BYTES))

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            os.close(file)


class ChoiceStore:
    """The aircraft chosen or dropped on the page under one command: its link, its name and its own aircraft."""

    def __init__(self, link: ServerLink, name: str, commanded: AircraftChoice) -> None:
        self._command = link.root, name, commanded
        with suppress(OSError):
            _open_folder("choices")

    def save(self, offer: AircraftOffer) -> None:
        """Copy the files that the server was sent, if the disk allows."""
        entry = self._entry(offer.choice.source)
        with suppress(OSError):
            if not entry.exists():
                with tempfile.TemporaryDirectory(dir=entry.parent) as draft:
                    (folder := Path(draft, "whole", UPLOAD_FOLDER_NAME)).mkdir(parents=True)
                    for name, path in offer.files.items():
                        (copy := folder / safe_path(name)).parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(path, copy)
                    folder.parent.rename(entry)
            os.utime(entry)
            for old in sorted(entry.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-MAX_CHOICES]:
                shutil.rmtree(old)

    def find(self, source: str) -> Upload | None:
        """By the server's key. That of a built-in has no files."""
        if not (folder := self._entry(source) / UPLOAD_FOLDER_NAME).is_dir():
            return None
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = tuple(PurePosixPath(path.relative_to(folder).as_posix()) for path in paths)
        return Upload(folder.resolve(), files, sum(path.stat().st_size for path in paths))

    def _entry(self, source: str) -> Path:
        return state_folder() / "choices" / _digest(*self._command, source)


def _digest(*parts: object) -> str:
    """A file name that does not show the link's token."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _open_folder(name: str) -> Path:
    """Create it, and remove what has expired in it."""
    (folder := state_folder() / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in folder.iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > EXPIRY_S:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    return folder


def _open_locked(path: Path) -> int | None:
    """None if another process has it. The system frees the lock however a process ends."""
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    with suppress(OSError):
        if lock_descriptor(file, blocking=False):
            return file
    os.close(file)
    return None
