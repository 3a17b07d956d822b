"""Digests of what `import` wrote, by which `--refresh` tells it from what the user has written since."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hingeline.loading.imported.overlay import Overlay
from hingeline.loading.imported.tables import (
    NAMED_LISTS,
    NOT_ESTIMATED,
    Imported,
    Place,
    Tables,
    is_rows,
    item_key,
    leaves,
)

GIVEN = "given"
_DIGEST_BYTES = 5
_DIGESTS_A_LINE = 12


class GivenOnly(Overlay):
    """Final are the values that are marked as given, and whatever was edited, added or removed."""

    def __init__(self, file: Imported, marks: Mapping[Place, str], flags: Mapping[Place, Any]) -> None:
        self._digests, self._marks, self._flags = set(file.digests.split()), marks, flags
        self.tables = {key: dict(value) if isinstance(value, dict) else value for key, value in file.tables.items()}
        for (table, key), value in flags.items():
            self.tables.setdefault(str(table), {})[key] = value
        super().__init__(self.tables)

    def is_final(self, place: Place, value: Any) -> bool:
        mark = self._marks.get(place)
        if mark == GIVEN or place in self._flags or place[0] in NOT_ESTIMATED:
            return True
        is_released = mark is not None and _digest(GIVEN, place, value) in self._digests
        return not (is_released or _digest("value", place, value) in self._digests)

    def is_removed(self, item: Place) -> bool:
        return not self._digests or _digest("item", item) in self._digests

    def has_own_rows(self, place: Place, count: int) -> bool:
        return _digest("rows", place, count) not in self._digests

    def is_own_comment(self, comment: str) -> bool:
        return _digest("comment", comment.strip()) not in self._digests


def changed_since_import(file: Imported, table: str) -> list[str]:
    digests = set(file.digests.split())
    return [
        key
        for key, value in file.tables[table].items()
        if digests and not digests & {_digest(kind, (table, key), value) for kind in ("value", GIVEN)}
    ]


def record_of(tables: Tables, given: set[Place], dropped: Iterable[Place], comments: Iterable[str]) -> list[str]:
    """The lines of the record."""
    digests = {_digest(GIVEN if place in given else "value", place, value) for place, value in leaves(tables)}
    digests |= {*_lists(tables, (), given), *(_digest("item", item) for item in dropped)}
    ordered = sorted(digests | {_digest("comment", comment.strip()) for comment in comments})
    return [" ".join(ordered[start : start + _DIGESTS_A_LINE]) for start in range(0, len(ordered), _DIGESTS_A_LINE)]


def _lists(table: Tables, place: Place, given: set[Place]) -> Iterator[str]:
    for key, value in table.items():
        here = (*place, key)
        if isinstance(value, dict):
            yield from _lists(value, here, given)
        elif is_rows(value) and key in NAMED_LISTS:
            for index, item in enumerate(value):
                yield _digest("item", (*here, item_key(here, index, item)))
                yield from _lists(item, (*here, item_key(here, index, item)), given)
        elif is_rows(value) and not all(leaf in given for leaf, _ in leaves(value, here)):
            yield _digest("rows", here, len(value))


def _digest(*content: Any) -> str:
    """Files keep these, so the recipe cannot change. 1 and 1.0 are one value."""
    text = json.dumps(json.loads(json.dumps(content), parse_int=float))
    return base64.b32encode(hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES]).decode().lower()
