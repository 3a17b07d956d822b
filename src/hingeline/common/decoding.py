"""Bytes to text, for every text file that is read."""

from typing import NamedTuple

from charset_normalizer import from_bytes

# Latin-1 has a letter for the five bytes that Windows-1252 lacks, so that no byte of any file is lost.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


class Text(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes) -> Text:
    """By the first of the encodings that fits every byte."""
    # An empty sample switches off the guess by language, which misreads files with few accents.
    match = from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    assert match is not None
    return Text(str(match), match.encoding)
