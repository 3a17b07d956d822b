"""What was probably meant by a command line that could not be read."""

from collections.abc import Sequence
from pathlib import Path

from hingeline.common.text import printable

_MOST_WORDS = 16


def advice_on(arguments: Sequence[str]) -> str | None:
    for first in range(len(arguments)):
        for last in range(first + 1, min(first + _MOST_WORDS, len(arguments))):
            if _exists(path := " ".join(arguments[first : last + 1])):
                return printable(f'Put quotes round a path that has spaces: "{path}"')
    if arguments and (ending := Path(arguments[0]).suffix.lower()) and _exists(arguments[0]):
        command = "replay" if ending == ".hlrec" else "fly"
        return printable(f'Name a command first, such as: hingeline {command} "{arguments[0]}"')
    return None


def _exists(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:  # too long for a name
        return False
