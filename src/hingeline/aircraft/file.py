"""Read an aircraft's TOML file, and check descriptions wherever they come from."""

import reprlib
from functools import cache
from importlib import resources
from typing import Any

import msgspec
import numpy as np

from hingeline.aircraft.aerofoil import FILE_KEYS
from hingeline.aircraft.description import FORMAT_VERSION, Description
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.propeller_files import resolve_propellers
from hingeline.aircraft.sections.resolve import resolve_aerofoils, surface_tables
from hingeline.aircraft.validation import check_rules
from hingeline.common.errors import HingelineError, suggestion
from hingeline.common.toml import (
    SchemaError,
    canonical_spelling,
    check_version,
    convert_tables,
    error_context,
    item_path,
    parse_toml,
    validate_tables,
)

_BUILTINS = resources.files("hingeline.aircraft") / "builtin"
WHAT = "the aircraft's .toml file"


def require_exact(given: Any, spelt: Any, place: str = "") -> None:
    """Refuse a value that `validate` had to correct. A description built in code is used as it stands."""
    if isinstance(given, dict) and isinstance(spelt, dict):
        for key, item in given.items():
            require_exact(item, spelt[key if key in spelt else canonical_spelling(key)], f"{place}.{key}".lstrip("."))
    elif isinstance(given, list | tuple):
        for index, item in enumerate(given):
            name = item.get("name") if isinstance(item, dict) else None
            require_exact(item, spelt[index], item_path(place, index, name))
    elif given != spelt:
        mend = "Put it in a tuple" if isinstance(spelt, list) else f"Write {spelt!r}"
        raise SchemaError(place, f"{reprlib.repr(given)} is not understood. {mend}.")


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(file.name.removesuffix(".toml") for file in _BUILTINS.iterdir() if file.name.endswith(".toml")))


@cache
def builtin_description(name: str) -> Description:
    if name.lower() not in builtin_names():
        raise HingelineError(f"There is no built-in aircraft {name!r}. {suggestion(name, builtin_names())}")
    return description_from_tables(parse_toml((_BUILTINS / f"{name.lower()}.toml").read_bytes(), WHAT))


def check_description(description: Description) -> None:
    """Check a description that was built in code, by the same rules as a file."""
    with error_context(f"The aircraft {description.name!r}"):
        tables = msgspec.to_builtins(description, enc_hook=_to_builtin)
        require_exact(tables, validate_tables(tables, Description))
        for place, surface in surface_tables(tables):
            aerofoils = (table["aerofoil"] or {} for table in (surface, *surface["sections"]))
            if key := next((key for aerofoil in aerofoils for key in FILE_KEYS if aerofoil.get(key)), None):
                raise SchemaError(place, f"An aerofoil's {key} is read only from a .toml file. Give its numbers here.")
        description_from_tables(tables)


def _to_builtin(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)


def refers_to_model(tables: dict[str, Any]) -> bool:
    """Whether the tables were written by `hingeline import`, and so need a mesh."""
    return any(canonical_spelling(key) in ("model", "record") for key in tables)


def description_from_tables(tables: dict[str, Any], files: NearbyFiles | None = None) -> Description:
    """Whatever the tables name in other files is read from `files`, and becomes plain numbers."""
    if refers_to_model(tables):
        raise SchemaError("model", "A description that refers to a model needs its mesh. Read it with hingeline.load.")
    check_version(tables, FORMAT_VERSION)
    tables = validate_tables(tables, Description)
    resolve_aerofoils(tables, files)
    resolve_propellers(tables, files)
    description = convert_tables(tables, Description, FORMAT_VERSION)
    check_rules(description)
    return description
