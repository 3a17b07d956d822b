"""Lay a file's values over an estimate."""

from typing import Any

import msgspec
from msgspec.structs import replace

from hingeline.aircraft.description import Description
from hingeline.aircraft.validation import check_rules
from hingeline.common.schema import Fault, conformed
from hingeline.loading.imported.tables import NAMED_LISTS, Place, Tables, is_rows, item_key, leaves

_LATER_LISTS = ("engines", "wheels")


class Wingless(Fault):
    """A description may have no wing, but then nothing can be estimated from it."""


class Overlay:
    """All that is written is final: each value, and which items each list has."""

    def __init__(self, tables: Tables) -> None:
        self._written = {key: value for key, value in tables.items() if key != "model"}
        self.kept: set[Place] = set()
        """The values that came from the file."""
        self.dropped: set[Place] = set()
        """The estimated items that the file does without."""

    def is_final(self, place: Place, value: Any) -> bool:
        return True

    def is_removed(self, item: Place) -> bool:
        return True

    def has_own_rows(self, place: Place, count: int) -> bool:
        return True

    def settle(self, estimate: Description) -> Description:
        """For an estimate that is still being made: an engine or a wheel may lack what a later stage will fill in."""
        tables = self._laid_over(estimate)
        for key in _LATER_LISTS:
            tables[key] = [item for item in tables[key] if _is_whole(key, item, estimate)]
        description = _typed(tables)
        check_rules(replace(description, engines=(), wheels=()))
        if not any(surface.role == "wing" for surface in description.surfaces):
            raise Wingless("surfaces", 'None has role = "wing". Give a wing, or delete them all to get the mesh\'s.')
        return description

    def finished(self, estimate: Description | None) -> Description:
        description = _typed(self._laid_over(estimate) if estimate else self._written)
        check_rules(description)
        return description

    def _laid_over(self, estimate: Description) -> Tables:
        self.kept.clear()
        tables: Tables = self._over(msgspec.to_builtins(estimate, enc_hook=float), self._written, ())
        return tables

    def _over(self, estimate: Any, written: Any, place: Place) -> Any:
        if isinstance(written, dict):
            estimate = estimate or {}
            laid = {key: self._over(estimate.get(key), value, (*place, key)) for key, value in written.items()}
            return estimate | {key: value for key, value in laid.items() if key in estimate or value is not None}
        if is_rows(written):
            merge = self._items if place[-1] in NAMED_LISTS else self._rows
            return merge(list(estimate or ()), written, place)
        return self._keep(written, place) if self.is_final(place, written) else estimate

    def _items(self, estimate: list[Tables], written: list[Tables], place: Place) -> list[Tables]:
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

    def _rows(self, estimate: list[Tables], written: list[Tables], place: Place) -> list[Tables]:
        """Sections and stations go by their order, so they mix with the estimate's only if there are as many."""
        if len(estimate) == len(written) and not self.has_own_rows(place, len(written)):
            return [self._over(row, written[index], (*place, index)) for index, row in enumerate(estimate)]
        if not (self.has_own_rows(place, len(written)) or self._has_final(written, place)):
            return estimate
        stride = (len(estimate) - 1) / max(len(written) - 1, 1)
        rows = self._keep(written, place)
        return [(estimate[round(index * stride)] if estimate else {}) | row for index, row in enumerate(rows)]

    def _has_final(self, written: Any, place: Place) -> bool:
        return any(self.is_final(*leaf) for leaf in leaves(written, place))

    def _keep(self, written: Any, place: Place) -> Any:
        self.kept |= {leaf for leaf, _ in leaves(written, place)}
        return written


def _typed(tables: Tables) -> Description:
    return msgspec.convert(conformed(tables, Description), Description)


def _is_whole(key: str, item: Tables, estimate: Description) -> bool:
    try:
        conformed({"name": "", "mass": msgspec.to_builtins(estimate.mass, enc_hook=float), key: [item]}, Description)
    except Fault:
        return False
    return True
