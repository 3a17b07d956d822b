"""Opens a new recording's file without losing another: an older or a concurrent recording is renamed first."""

import glob
import itertools
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import check_output, create_like, is_device, lock, rename_open, unlock, write_errors
from hingeline.record.chunks import FILE_HEADER, MAGIC


def check_recording_path(path: Path, inputs: Iterable[Path] = (), force: bool = False) -> None:
    check_output(path, inputs)
    if path.suffix.lower() in (".csv", ".acmi"):
        raise HingelineError(
            f"A recording is no {path.suffix} file. Name it {path.stem}.hlrec, and export it with hingeline replay -o."
        )
    if not force and _is_another_file(path):
        raise HingelineError(
            UserMessage(
                f"{path} exists and is no recording.",
                "Choose another name, such as flight.hlrec, or add $force to replace it.",
            )
        )


def clear_other_file(path: Path) -> None:
    """For `--force`: empty a file that is not a recording, so that one may take its place."""
    check_recording_path(path, force=True)
    if _is_another_file(path):
        with write_errors(path):
            os.truncate(path, 0)


def _is_another_file(path: Path) -> bool:
    with write_errors(path), suppress(FileNotFoundError):
        if not is_device(path):
            with path.open("rb") as stream:
                return stream.read(len(MAGIC)) not in (b"", MAGIC)
    return False


def open_new_recording(path: Path, say: Callable[[str], object]) -> BinaryIO:
    """An unbuffered file that no other recorder has. An older recording of that name is first given a number."""
    with write_errors(path):
        while True:
            check_recording_path(path)
            if stream := path.open("wb", buffering=0) if is_device(path) else _claim(path, say):
                return stream


def _claim(path: Path, say: Callable[[str], object]) -> BinaryIO | None:
    """None if the name has to be tried again. A file is claimed by writing its header, under its lock."""
    target = path.resolve()
    with ExitStack() as cleanup:
        stream = open(target, "r+b", 0, opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o666))  # noqa: SIM115
        lock(cleanup.enter_context(stream))
        if not _is_same_file(os.fstat(stream.fileno()), target):
            return None
        if (magic := stream.read(len(MAGIC))) == MAGIC:
            kept = _reserve_numbered(target)
            try:
                rename_open(stream, target, kept)
            except OSError:
                kept.unlink()
                raise
            say(f"The older {path} is kept as {kept.name}.")
            with suppress(FileExistsError):
                create_like(target, kept).close()
            return None
        if magic:
            return None
        stream.write(FILE_HEADER)
        stream.seek(0)
        unlock(stream)
        cleanup.pop_all()
        return stream


def _is_same_file(status: os.stat_result, path: Path) -> bool:
    try:
        return os.path.samestat(status, path.stat())
    except OSError:
        return False


def renamed_to(stream: BinaryIO, path: Path) -> str | None:
    """The numbered name of an open recording, if a later one has taken `path` from it."""
    with suppress(OSError):
        status, target = os.fstat(stream.fileno()), path.resolve()
        if not _is_same_file(status, target):
            numbered = target.parent.glob(f"{glob.escape(target.stem)}.*{glob.escape(target.suffix)}")
            return next((each.name for each in numbered if _is_same_file(status, each)), None)
    return None


def _reserve_numbered(path: Path) -> Path:
    for number in itertools.count(1):
        with suppress(FileExistsError):
            (numbered := path.with_name(f"{path.stem}.{number}{path.suffix}")).touch(exist_ok=False)
            break
    return numbered
