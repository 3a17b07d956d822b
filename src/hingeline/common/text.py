"""Text from a user's file or another machine: decoded from bytes, and made safe to show."""

import sys
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from charset_normalizer import from_bytes

from hingeline.common.errors import COMMAND_LINE, UserMessage

# Latin-1 has a character for the five bytes that Windows-1252 lacks, so that no byte of any file is lost.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of the spelling of Persian, Indic scripts and emoji


class DecodedText(NamedTuple):
    text: str
    encoding: str

    def name_warnings(self, names: Iterable[str]) -> list[UserMessage]:
        """A few names cannot tell one code page from another, so show the user how the first in doubt was read."""
        if self.encoding.startswith("utf") or not (name := next((name for name in names if not name.isascii()), "")):
            return []
        cause = f"it is not UTF-8, so its names were read as Windows-1252, such as {name.strip()[:60]!r}."
        return [UserMessage(cause, "If that is wrong, save it as UTF-8 in a text editor.")]


def decode(content: bytes) -> DecodedText:
    """Decode by the first of `_ENCODINGS` that fits every byte."""
    # An empty sample switches off the guess by language, which misreads files with few accents.
    match = from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    assert match is not None
    return DecodedText(str(match), match.encoding)


def printable(text: str, replacement: str = "?") -> str:
    """One line of valid Unicode with no control or invisible characters, but for spaces and `_JOINERS`."""
    return "".join(
        char if char.isprintable() or char in _JOINERS or unicodedata.category(char) == "Zs" else replacement
        for char in text
    )


def say(text: str | Exception) -> None:
    """Print one line on standard error, in the command line's wording."""
    print(printable(COMMAND_LINE.render(text)), file=sys.stderr, flush=True)
