"""Merge an imported description's values with an estimate, and tell the user's edits from what `import` wrote."""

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

_LISTS_COMPLETED_LATER = ("engines", "wheels")

GIVEN = "given"
_DIGEST_BYTES = 5
_DIGESTS_PER_LINE = 12


class NoWingError(SchemaError):
    """The description has no wing. That is valid, but nothing can be estimated from it."""


class FileOverlay:
    """Lays a file's values over an estimate. For loading, every written value and every list's membership is final."""

    def __init__(self, tables: Tables) -> None:
        self._written = {key: value for key, value in tables.items() if key != "model"}
        self.kept: set[KeyPath] = set()
        """The values that came from the file."""
        self.dropped: set[KeyPath] = set()
        """The estimated items that the file does without."""

    def is_final(self, key_path: KeyPath, value: Any) -> bool:
        """Whether a written value replaces its estimate."""
        return True

    def is_removed(self, item: KeyPath) -> bool:
        """Whether an estimated item that the file lacks is to be left out."""
        return True

    def has_own_rows(self, key_path: KeyPath, count: int) -> bool:
        """Whether the file's number of sections or stations replaces the estimate's."""
        return True

    def override(self, estimate: Description) -> Description:
        """Merge with an unfinished estimate. An incomplete engine or wheel is left out until its stage has run."""
        tables = self._merge_tables(estimate)
        for key in _LISTS_COMPLETED_LATER:
            tables[key] = [item for item in tables[key] if _is_complete(key, item, estimate)]
        description = _to_description(tables)
        check_rules(replace(description, engines=(), battery=None, wheels=()))
        if not any(surface.role == "wing" for surface in description.surfaces):
            raise NoWingError("surfaces", 'None has role = "wing". Give a wing, or delete them all to get the mesh\'s.')
        return description

    def finished(self, estimate: Description | None) -> Description:
        """Merge with the finished estimate, or with None use the file alone, and validate the result."""
        description = _to_description(self._merge_tables(estimate) if estimate else self._written)
        check_rules(description)
        return description

    def _merge_tables(self, estimate: Description) -> Tables:
        self.kept.clear()
        tables: Tables = self._merge(msgspec.to_builtins(estimate, enc_hook=float), self._written, ())
        return tables

    def _merge(self, estimate: Any, written: Any, key_path: KeyPath) -> Any:
        if isinstance(written, dict):
            estimate = estimate or {}
            merged = {key: self._merge(estimate.get(key), value, (*key_path, key)) for key, value in written.items()}
            return estimate | {key: value for key, value in merged.items() if key in estimate or value is not None}
        if is_rows(written):
            merge = self._merge_named_items if key_path[-1] in NAMED_LISTS else self._merge_rows
            return merge(list(estimate or ()), written, key_path)
        return self._keep(written, key_path) if self.is_final(key_path, written) else estimate

    def _merge_named_items(self, estimate: list[Tables], written: list[Tables], key_path: KeyPath) -> list[Tables]:
        """Match items by name, and unnamed ones in order."""
        unclaimed = {item["name"]: item for item in estimate}
        named = {item.get("name") for item in written}
        nameless = iter([name for name in unclaimed if name not in named])
        items = []
        for index, item in enumerate(written):
            here = (*key_path, item_key(key_path, index, item))
            match = unclaimed.pop(item["name"] if "name" in item else next(nameless, None), None)
            if match and key_path == ("engines",) and item.get("kind", match["kind"]) != match["kind"]:
                items.append(self._keep(item, here) if self._has_final(item, here) else match)
            elif match:
                items.append(self._merge(match, item, here))
            elif self._has_final(item, here):
                items.append(self._keep(item, here))
        self.dropped |= {(*key_path, name) for name in unclaimed if self.is_removed((*key_path, name))}
        for index, item in enumerate(estimate):
            if item["name"] in unclaimed and (*key_path, item["name"]) not in self.dropped:
                items.insert(index, item)
        return items

    def _merge_rows(self, estimate: list[Tables], written: list[Tables], key_path: KeyPath) -> list[Tables]:
        """Sections and stations have no names, so they are merged row by row only if there are as many in each."""
        if len(estimate) == len(written) and not self.has_own_rows(key_path, len(written)):
            return [self._merge(row, written[index], (*key_path, index)) for index, row in enumerate(estimate)]
        if not (self.has_own_rows(key_path, len(written)) or self._has_final(written, key_path)):
            return estimate
        stride = (len(estimate) - 1) / max(len(written) - 1, 1)
        rows = self._keep(written, key_path)
        return [(estimate[round(index * stride)] if estimate else {}) | row for index, row in enumerate(rows)]

    def _has_final(self, written: Any, key_path: KeyPath) -> bool:
        return any(self.is_final(*leaf) for leaf in leaves(written, key_path))

    def _keep(self, written: Any, key_path: KeyPath) -> Any:
        self.kept |= {leaf for leaf, _ in leaves(written, key_path)}
        return written


def _to_description(tables: Tables) -> Description:
    return msgspec.convert(validate_tables(tables, Description), Description)


def _is_complete(key: str, item: Tables, estimate: Description) -> bool:
    try:
        validate_tables(
            {"name": "", "mass": msgspec.to_builtins(estimate.mass, enc_hook=float), key: [item]}, Description
        )
    except SchemaError:
        return False
    return True


class RefreshOverlay(FileOverlay):
    """For refreshing: only values that are marked as given, or were edited, added or removed, are final.

    An edit is recognised by the file's [record], which holds a digest of everything that `import` wrote.
    """

    def __init__(self, file: ImportedDescription, marks: Mapping[KeyPath, str], options: Mapping[KeyPath, Any]) -> None:
        self._digests, self._marks, self._options = set(file.digests.split()), marks, options
        self.tables = {key: dict(value) if isinstance(value, dict) else value for key, value in file.tables.items()}
        for (table, key), value in options.items():
            self.tables.setdefault(str(table), {})[key] = value
        super().__init__(self.tables)

    def is_final(self, key_path: KeyPath, value: Any) -> bool:
        mark = self._marks.get(key_path)
        if mark == GIVEN or key_path in self._options or key_path[0] in NOT_ESTIMATED:
            return True
        was_unmarked = mark is not None and _digest(GIVEN, key_path, value) in self._digests
        return not (was_unmarked or _digest("value", key_path, value) in self._digests)

    def is_removed(self, item: KeyPath) -> bool:
        return not self._digests or _digest("item", item) in self._digests

    def has_own_rows(self, key_path: KeyPath, count: int) -> bool:
        return _digest("rows", key_path, count) not in self._digests

    def is_own_comment(self, comment: str) -> bool:
        return _digest("comment", comment.strip()) not in self._digests


def changed_since_import(file: ImportedDescription, table: str) -> list[str]:
    """The keys of a top-level table whose values the user has edited."""
    digests = set(file.digests.split())
    return [
        key
        for key, value in file.tables[table].items()
        if digests and not digests & {_digest(kind, (table, key), value) for kind in ("value", GIVEN)}
    ]


def keys_set_by_user(file: ImportedDescription) -> set[str | int]:
    """The last key of every value, in any table, that is not as it was measured or estimated."""
    digests = set(file.digests.split())
    return {key_path[-1] for key_path, value in leaves(file.tables) if _digest("value", key_path, value) not in digests}


def record_lines(tables: Tables, given: set[KeyPath], dropped: Iterable[KeyPath], comments: Iterable[str]) -> list[str]:
    """The lines of [record]: a digest of each value, list item, row count and comment that is written."""
    digests = {_digest(GIVEN if key_path in given else "value", key_path, value) for key_path, value in leaves(tables)}
    digests |= {*_list_digests(tables, (), given), *(_digest("item", item) for item in dropped)}
    ordered = sorted(digests | {_digest("comment", comment.strip()) for comment in comments})
    return [" ".join(ordered[start : start + _DIGESTS_PER_LINE]) for start in range(0, len(ordered), _DIGESTS_PER_LINE)]


def _list_digests(table: Tables, key_path: KeyPath, given: set[KeyPath]) -> Iterator[str]:
    for key, value in table.items():
        here = (*key_path, key)
        if isinstance(value, dict):
            yield from _list_digests(value, here, given)
        elif is_rows(value) and key in NAMED_LISTS:
            for index, item in enumerate(value):
                yield _digest("item", (*here, item_key(here, index, item)))
                yield from _list_digests(item, (*here, item_key(here, index, item)), given)
        elif is_rows(value) and not all(leaf in given for leaf, _ in leaves(value, here)):
            yield _digest("rows", here, len(value))


def _digest(*content: Any) -> str:
    """A short hash. Users' files hold these, so the recipe must not change. 1 and 1.0 hash alike."""
    text = json.dumps(json.loads(json.dumps(content), parse_int=float))
    return base64.b32encode(hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES]).decode().lower()
