"""What an imported description holds."""

from typing import Any

import msgspec

from hingeline.aircraft.description import Description
from hingeline.loading.imported.tables import NOT_ESTIMATED, Place, Tables, is_rows, item_key
from hingeline.loading.survey import Survey

_UNSET = {"axis": "", "blades": 2}
_UNSET_BUT_FOR_FLAPS = {"slotted": False}
_NONE_IS_A_CHOICE = ("reheat_thrust_n",)


def model_table(found: Survey, file: str, given: Tables) -> Tables:
    placement: Tables = msgspec.to_builtins(found.placement)
    table = {"file": file, "forward": placement["forward"], "up": placement["up"]}
    table["engine"] = given.get("engine", found.placed.category.engine)
    if given.get("span_m"):
        table["span_m"] = given["span_m"]
    return table | placement


def description_tables(description: Description, given: set[Place], stated: Tables) -> Tables:
    """Defaults are written too, since a key that is left out is estimated. What never is, stays as it was stated."""
    tables = _worth_writing(msgspec.to_builtins(description, enc_hook=float), (), given)
    estimated = {key: value for key, value in tables.items() if key not in ("version", *NOT_ESTIMATED)}
    return estimated | {key: stated[key] for key in NOT_ESTIMATED if key in stated}


def _worth_writing(value: Any, place: Place, given: set[Place]) -> Any:
    if is_rows(value):
        return [_worth_writing(item, (*place, item_key(place, i, item)), given) for i, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    unset = _UNSET if value.get("kind") == "flap" else _UNSET | _UNSET_BUT_FOR_FLAPS
    return {
        key: _worth_writing(value[key], (*place, key), given)
        for key in sorted(value, key=lambda key: key != "name")
        if value[key] != unset.get(key) or key in _NONE_IS_A_CHOICE or (*place, key) in given
    }
