"""Lay a file's values over an estimate."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from hingeline.aircraft.description import Description
from hingeline.aircraft.validation import check_rules
from hingeline.common.toml import SchemaError, validate_tables
from hingeline.loading.imported.tables import (
    NAMED_LISTS,
    NOT_ESTIMATED,
    ImportedDescription,
    KeyPath,
    Tables,
    is_rows,
    item_key,
    leaves,
)

_LATER_LISTS = ("engines", "wheels")


class NoWingError(SchemaError):
    """A description may have no wing, but then nothing can be estimated from it."""


class FileOverlay:
    """All that is written is final: each value, and which items each list has."""

    def __init__(self, tables: Tables) -> None:
        self._written = {key: value for key, value in tables.items() if key != "model"}
        self.kept: set[KeyPath] = set()
        """The values that came from the file."""
        self.dropped: set[KeyPath] = set()
        """The estimated items that the file does without."""

    def is_final(self, place: KeyPath, value: Any) -> bool:
        return True

    def is_removed(self, item: KeyPath) -> bool:
        return True

    def has_own_rows(self, place: KeyPath, count: int) -> bool:
        return True

    def settle(self, estimate: Description) -> Description:
        """For an estimate that is still being made: an engine or a wheel may lack what a later stage will fill in."""
        tables = self._laid_over(estimate)
        for key in _LATER_LISTS:
            tables[key] = [item for item in tables[key] if _is_whole(key, item, estimate)]
        description = _typed(tables)
        check_rules(replace(description, engines=(), wheels=()))
        if not any(surface.role == "wing" for surface in description.surfaces):
            raise NoWingError("surfaces", 'None has role = "wing". Give a wing, or delete them all to get the mesh\'s.')
        return description

    def finished(self, estimate: Description | None) -> Description:
        description = _typed(self._laid_over(estimate) if estimate else self._written)
        check_rules(description)
        return description

    def _laid_over(self, estimate: Description) -> Tables:
        self.kept.clear()
        tables: Tables = self._over(msgspec.to_builtins(estimate, enc_hook=float), self._written, ())
        return tables

    def _over(self, estimate: Any, written: Any, place: KeyPath) -> Any:
        if isinstance(written, dict):
            estimate = estimate or {}
            laid = {key: self._over(estimate.get(key), value, (*place, key)) for key, value in written.items()}
            return estimate | {key: value for key, value in laid.items() if key in estimate or value is not None}
        if is_rows(written):
            merge = self._items if place[-1] in NAMED_LISTS else self._rows
            return merge(list(estimate or ()), written, place)
        return self._keep(written, place) if self.is_final(place, written) else estimate

    def _items(self, estimate: list[Tables], written: list[Tables], place: KeyPath) -> list[Tables]:
        unclaimed = {item["name"]: item for item in estimate}
        named = {item.get("name") for item in written}
        nameless = iter([name for name in unclaimed if name not in named])
        items = []
        for index, item in enumerate(written):
            here = (*place, item_key(place, index, item))
            match = unclaimed.pop(item["name"] if "name" in item else next(nameless, None), None)
            if match and place == ("engines",) and item.get("kind", match["kind"]) != match["kind"]:
                items.append(self._keep(item, here) if self._has_final(item, here) else match)
            elif match:
                items.append(self._over(match, item, here))
            elif self._has_final(item, here):
                items.append(self._keep(item, here))
        self.dropped |= {(*place, name) for name in unclaimed if self.is_removed((*place, name))}
        for index, item in enumerate(estimate):
            if item["name"] in unclaimed and (*place, item["name"]) not in self.dropped:
                items.insert(index, item)
        return items

    def _rows(self, estimate: list[Tables], written: list[Tables], place: KeyPath) -> list[Tables]:
        """Sections and stations go by their order, so they mix with the estimate's only if there are as many."""
        if len(estimate) == len(written) and not self.has_own_rows(place, len(written)):
            return [self._over(row, written[index], (*place, index)) for index, row in enumerate(estimate)]
        if not (self.has_own_rows(place, len(written)) or self._has_final(written, place)):
            return estimate
        stride = (len(estimate) - 1) / max(len(written) - 1, 1)
        rows = self._keep(written, place)
        return [(estimate[round(index * stride)] if estimate else {}) | row for index, row in enumerate(rows)]

    def _has_final(self, written: Any, place: KeyPath) -> bool:
        return any(self.is_final(*leaf) for leaf in leaves(written, place))

    def _keep(self, written: Any, place: KeyPath) -> Any:
        self.kept |= {leaf for leaf, _ in leaves(written, place)}
        return written


def _typed(tables: Tables) -> Description:
    return msgspec.convert(validate_tables(tables, Description), Description)


def _is_whole(key: str, item: Tables, estimate: Description) -> bool:
    try:
        validate_tables(
            {"name": "", "mass": msgspec.to_builtins(estimate.mass, enc_hook=float), key: [item]}, Description
        )
    except SchemaError:
        return False
    return True


GIVEN = "given"
_DIGEST_BYTES = 5
_DIGESTS_A_LINE = 12


class RefreshOverlay(FileOverlay):
    """Final are the values that are marked as given, and whatever was edited, added or removed."""

    def __init__(self, file: ImportedDescription, marks: Mapping[KeyPath, str], flags: Mapping[KeyPath, Any]) -> None:
        self._digests, self._marks, self._flags = set(file.digests.split()), marks, flags
        self.tables = {key: dict(value) if isinstance(value, dict) else value for key, value in file.tables.items()}
        for (table, key), value in flags.items():
            self.tables.setdefault(str(table), {})[key] = value
        super().__init__(self.tables)

    def is_final(self, place: KeyPath, value: Any) -> bool:
        mark = self._marks.get(place)
        if mark == GIVEN or place in self._flags or place[0] in NOT_ESTIMATED:
            return True
        is_released = mark is not None and _digest(GIVEN, place, value) in self._digests
        return not (is_released or _digest("value", place, value) in self._digests)

    def is_removed(self, item: KeyPath) -> bool:
        return not self._digests or _digest("item", item) in self._digests

    def has_own_rows(self, place: KeyPath, count: int) -> bool:
        return _digest("rows", place, count) not in self._digests

    def is_own_comment(self, comment: str) -> bool:
        return _digest("comment", comment.strip()) not in self._digests


def changed_since_import(file: ImportedDescription, table: str) -> list[str]:
    digests = set(file.digests.split())
    return [
        key
        for key, value in file.tables[table].items()
        if digests and not digests & {_digest(kind, (table, key), value) for kind in ("value", GIVEN)}
    ]


def record_lines(tables: Tables, given: set[KeyPath], dropped: Iterable[KeyPath], comments: Iterable[str]) -> list[str]:
    """The lines of the record."""
    digests = {_digest(GIVEN if place in given else "value", place, value) for place, value in leaves(tables)}
    digests |= {*_lists(tables, (), given), *(_digest("item", item) for item in dropped)}
    ordered = sorted(digests | {_digest("comment", comment.strip()) for comment in comments})
    return [" ".join(ordered[start : start + _DIGESTS_A_LINE]) for start in range(0, len(ordered), _DIGESTS_A_LINE)]


def _lists(table: Tables, place: KeyPath, given: set[KeyPath]) -> Iterator[str]:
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
