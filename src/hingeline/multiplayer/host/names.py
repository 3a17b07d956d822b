"""Pilots' names, made fit to show."""

import itertools
import unicodedata
from collections.abc import Iterable

MAX_NAME_LENGTH = 32
_MOST_MARKS = 3
"""On one letter. A taller stack would spill over its neighbours' lines."""
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that draw nothing


def clean_name(name: str) -> str:
    """With no control, direction or invisible characters, and single spaces."""
    kept, marks = [], 0
    for character in unicodedata.normalize("NFC", name):
        category = unicodedata.category(character)
        if character.isspace() or character in _BLANKS:
            kept.append(" ")
            marks = _MOST_MARKS
        elif category[0] == "M":
            if kept and (marks := marks + 1) <= _MOST_MARKS:
                kept.append(character)
        elif category not in ("Cc", "Cf", "Cs", "Co"):
            kept.append(character)
            marks = 0
    return " ".join("".join(kept).split())[:MAX_NAME_LENGTH].rstrip()


def unique_name(wanted: str, taken: Iterable[str]) -> str:
    name, folded = clean_name(wanted) or "Pilot", set(map(_folded, taken))
    numbered = (f"{name[: LONGEST_NAME - 1 - len(str(number))]} {number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if _folded(each) not in folded)


def is_same_name(one: str, other: str) -> bool:
    return _folded(one) == _folded(other)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
