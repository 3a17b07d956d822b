"""From what an overrides file calls a node, a clip or a part to the thing itself."""

import reprlib
import unicodedata
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from hingeline.common.toml import SchemaError
from hingeline.rig.drive import name_suggestion


def fits(name: str, pattern: str) -> bool:
    """In any letter case. Only * and ? are special, since exporters put brackets in names."""
    return fnmatchcase(_folded(name), _folded(pattern).strip().replace("[", "[[]"))


def matching(typed: object, names: Mapping[int, str]) -> list[int]:
    """The indices of those with exactly that name, or failing that of all that fit it."""
    if not isinstance(typed, str):
        return [typed] if type(typed) is int and typed in names else []
    exact = [index for index, name in names.items() if name and name == typed]
    return exact or [index for index, name in names.items() if name and fits(name, typed)]


def required(given: Iterable[object], names: Mapping[int, str], what: str, place: str) -> list[int]:
    found = []
    for typed in given:
        if not (indices := matching(typed, names)):
            raise unknown(typed, names.values(), what, place)
        found += indices
    return list(dict.fromkeys(found))


def unknown(typed: object, names: Iterable[str], what: str, place: str) -> SchemaError:
    if isinstance(typed, str):
        return SchemaError(place, f"The model has no {what} {typed[:80]!r}. {name_suggestion(typed, names)}")
    return SchemaError(place, f'The model has no {what} {reprlib.repr(typed)}. Give a name in "quotes", or an index.')


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
