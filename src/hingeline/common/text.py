"""Text from a user's file or another machine, made safe to show."""

import sys
import unicodedata
from collections.abc import Callable


def printable(text: str, stand_in: str | Callable[[str], str] = "?") -> str:
    """One line that cannot steer a terminal or hide a letter. Each unprintable letter gives way to `stand_in`."""
    replaced = stand_in if callable(stand_in) else lambda _: stand_in
    return "".join(letter if letter.isprintable() else replaced(letter) for letter in text)


def terminal_line(text: str) -> str:
    """`printable`, but with the wide and no-break spaces that are common in file names."""
    return printable(text, lambda letter: letter if unicodedata.category(letter) == "Zs" else "?")


def say(text: str) -> None:
    """Print one line on standard error."""
    print(terminal_line(text), file=sys.stderr, flush=True)
