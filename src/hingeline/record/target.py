"""The file that a new recording goes to."""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

from hingeline.errors import HingelineError
from hingeline.files import check_output
from hingeline.record.chunks import MAGIC


def is_recording(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def check_target(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_output(path, inputs)
    if path.suffix.lower() in (".csv", ".acmi"):
        raise HingelineError(
            f"A recording is no {path.suffix} file. Name it {path.stem}.hlrec, and export it with hingeline replay -o."
        )
    if path.is_file() and path.stat().st_size and not is_recording(path):
        raise HingelineError(f"{path} exists and is no recording. Choose another name, such as flight.hlrec.")


def opened_target(path: Path, say: Callable[[str], object]) -> BinaryIO:
    """A recording grows in place, so an older one of the same name is first given a number."""
    try:
        check_target(path)
        if is_recording(path):
            older = path.resolve()
            names = (older.with_name(f"{older.stem}.{number}{older.suffix}") for number in itertools.count(1))
            kept = older.rename(next(name for name in names if not name.exists()))
            say(f"The older {path} is kept as {kept.name}.")
        return path.open("wb")
    except OSError as error:
        raise HingelineError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
