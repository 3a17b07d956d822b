"""Write files whole or not at all, and never over an input."""

import os
import reprlib
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hingeline.errors import HingelineError


def as_path(value: object, what: str) -> Path:
    """A path that a caller of the Python API gave. `what` names the argument in the refusal."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise HingelineError(f"{what} must be a file's path, as a str or a Path, not {reprlib.repr(value)}.")
    return Path(text)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    if path.is_dir():
        raise HingelineError(f"{path} is a folder. Give a file name to write to.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise HingelineError(f"{path} is an input, and would be overwritten. Choose another name for the output.")
    if path.is_file() and not path.stat().st_mode & 0o222:  # replacing it would ask only the folder's leave
        raise HingelineError(f"{path} is read-only. Choose another name for the output, or make it writable.")
    if not path.parent.is_dir():
        raise HingelineError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")


def create_like(path: Path, replaced: Path) -> BinaryIO:
    """Create `path` with the owner and permissions of `replaced`, if that exists. It is never more open than that."""
    try:
        old = replaced.stat()
    except FileNotFoundError:
        return path.open("xb")
    mode = stat.S_IMODE(old.st_mode)
    stream = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode & stat.S_IRWXU))  # noqa: SIM115
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.fchown(stream.fileno(), old.st_uid, -1)
        with suppress(OSError):
            os.fchown(stream.fileno(), -1, old.st_gid)
        if os.fstat(stream.fileno()).st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG  # they were another group's
        with suppress(OSError):  # FAT has no modes
            os.fchmod(stream.fileno(), mode)
    return stream


@contextmanager
def atomic_output(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    check_output(path, inputs)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with create_like(draft, target) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise HingelineError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
