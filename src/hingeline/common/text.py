"""Text from a user's file or another machine, made safe to show."""

import sys
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from charset_normalizer import from_bytes

# Latin-1 has a letter for the five bytes that Windows-1252 lacks, so that no byte of any file is lost.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


class DecodedText(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes) -> DecodedText:
    """By the first of the encodings that fits every byte."""
    # An empty sample switches off the guess by language, which misreads files with few accents.
    match = from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    assert match is not None
    return DecodedText(str(match), match.encoding)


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
