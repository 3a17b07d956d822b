"""Atomic writes that never replace an input or a file of the user's own."""

import hashlib
import os
import re
import reprlib
import shutil
import stat
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import platformdirs

from hingeline.common.errors import HingelineError, UserMessage

_TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{32}\.part")
_JUST_CREATED_S = 60.0
_MAX_DIGESTS = 10_000


class OutputFormat(NamedTuple):
    name: str
    """With its article: "a flight's log"."""
    is_as_written: Callable[[BinaryIO], bool]
    """Whether a file is laid out exactly as Hingeline writes it. It may raise ValueError for one that is not."""


def as_path(value: object, what: str) -> Path:
    """Check a path that was passed to the Python API. `what` names the argument in the error."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise HingelineError(f"{what} must be a file's path, as a str or a Path, not {reprlib.repr(value)}.")
    return Path(text)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise an error if `path` is in no folder, is a folder, is read-only or is one of the inputs."""
    if not os.path.isdir(path.parent):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise HingelineError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
    with write_errors(path), suppress(FileNotFoundError):
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise HingelineError(f"{path} is a folder. Give a file name to write to.")
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise HingelineError(f"{path} is an input, and would be overwritten. Choose another name for the output.")
        if stat.S_ISREG(mode) and not mode & 0o222:  # a rename would replace it all the same
            raise HingelineError(f"{path} is read-only. Choose another name for the output, or make it writable.")


def is_device(path: Path) -> bool:
    """Whether it is a device or a pipe, which must be written in place and cannot be replaced."""
    try:
        return not stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return False


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turn an OSError into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise HingelineError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


@contextmanager
def atomic_output(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    check_output(path, inputs)
    with write_errors(path):
        if is_device(path):
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        _remove_abandoned_temporaries(target.parent)
        with tempfile.TemporaryFile(dir=target.parent) as content:  # the system removes it, however the process ends
            yield cast(BinaryIO, content)
            content.seek(0)
            _replace(target, cast(BinaryIO, content))


def _replace(target: Path, content: BinaryIO) -> None:
    temporary = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with create_like(temporary, target) as stream:
            lock(stream)
            shutil.copyfileobj(content, stream)
            stream.flush()
            os.fsync(stream.fileno())
            rename_open(stream, temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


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
            mode &= ~stat.S_IRWXG  # those permissions were meant for another group
        with suppress(OSError):  # FAT has no modes
            os.fchmod(stream.fileno(), mode)
    return stream


def lock(stream: BinaryIO) -> None:
    """Wait for an exclusive lock, which ends with the stream or the process. Windows protects any open file."""
    from filelock import lock_descriptor  # here, since it imports asyncio, which would slow every command's start

    if sys.platform != "win32":
        with suppress(OSError):  # some network file systems have no locks
            lock_descriptor(stream.fileno())


def unlock(stream: BinaryIO) -> None:
    from filelock import unlock_descriptor

    if sys.platform != "win32":
        with suppress(OSError):
            unlock_descriptor(stream.fileno())


def rename_open(stream: BinaryIO, path: Path, new_path: Path) -> None:
    """Rename the file that `stream` has open, still under its lock."""
    if sys.platform == "win32":  # Windows cannot rename an open file
        stream.close()
    path.replace(new_path)


def remove_if_abandoned(path: Path) -> bool:
    """Remove a file whose writer, which locked it before writing to it, has ended."""
    from filelock import lock_descriptor

    with suppress(OSError):
        status = path.lstat()
        may_be_starting = not status.st_size or sys.platform == "win32"
        if not stat.S_ISREG(status.st_mode) or (may_be_starting and time.time() - status.st_mtime < _JUST_CREATED_S):
            return False
        if sys.platform != "win32":
            with path.open("r+b") as stream:
                if not lock_descriptor(stream.fileno(), blocking=False):
                    return False
        path.unlink()
        return True
    return False


def _remove_abandoned_temporaries(folder: Path) -> None:
    with suppress(OSError):  # a folder may be writable and not readable
        for name in filter(_TEMPORARY_NAME.fullmatch, os.listdir(folder)):  # noqa: PTH208
            remove_if_abandoned(folder / name)


@contextmanager
def guarded_output(
    path: Path, file_format: OutputFormat, inputs: Iterable[Path] = (), force: bool = False
) -> Iterator[BinaryIO]:
    """`atomic_output` to a name that the user chose. Without `force` it replaces only Hingeline's own output."""
    with atomic_output(path, inputs) as stream:
        check_replaceable(path, file_format, force)
        yield stream
        check_replaceable(path, file_format, force)  # it may have been saved meanwhile
        if stream.readable():
            record_written(path, file_format, stream)


def check_replaceable(path: Path, file_format: OutputFormat, force: bool = False) -> None:
    """Refuse a file that is not Hingeline's own unchanged output in this format.

    An edit need not show in the layout, so the state folder keeps a digest of each output's path and content. The
    layout decides only for a path that is not there, such as an output of another computer or release.
    """
    remedy = "Choose another name, or add $force to replace it."
    with write_errors(path):
        if force or not path.is_file() or not path.stat().st_size:
            return
        with path.open("rb") as stream:
            if (content := _content_entry(file_format, stream)).name in (known := _digests()):
                return
            if _path_entry(file_format, path).name in known:
                raise HingelineError(UserMessage(f"{path} has been changed since Hingeline wrote it.", remedy))
            stream.seek(0)
            with suppress(ValueError, RecursionError):
                if file_format.is_as_written(stream):
                    _add_digests(content)  # so that it is still known if version control brings it back
                    return
    raise HingelineError(UserMessage(f"{path} exists, and is not {file_format.name} as Hingeline wrote it.", remedy))


def record_written(path: Path, file_format: OutputFormat, content: BinaryIO) -> None:
    """Remember an output's path and content, for `check_replaceable`."""
    _add_digests(_path_entry(file_format, path), _content_entry(file_format, content))


def _digest_folder() -> Path:
    return platformdirs.user_state_path("hingeline") / "written"


def _path_entry(file_format: OutputFormat, path: Path) -> Path:
    return (
        _digest_folder() / f"path-{hashlib.sha256(file_format.name.encode() + os.fsencode(path.resolve())).hexdigest()}"
    )


def _content_entry(file_format: OutputFormat, stream: BinaryIO) -> Path:
    stream.seek(0)
    digest = hashlib.sha256(file_format.name.encode())
    while block := stream.read(1 << 20):
        digest.update(block)
    return _digest_folder() / f"content-{digest.hexdigest()}"


def _digests() -> list[str]:
    try:
        return os.listdir(_digest_folder())  # noqa: PTH208
    except OSError:
        return []


def _add_digests(*entries: Path) -> None:
    """Store each digest as the name of an empty file, so that writers need no lock."""
    with suppress(OSError):  # with no state folder, the layout alone decides
        _digest_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        for entry in entries:
            entry.touch()
        if len(_digests()) > _MAX_DIGESTS:
            oldest_first = sorted(_digest_folder().iterdir(), key=lambda entry: entry.stat().st_mtime_ns)
            for entry in oldest_first[: -_MAX_DIGESTS // 2]:
                entry.unlink()
