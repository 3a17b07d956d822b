"""Write an AVL model as a description that stands by itself."""

import textwrap
from typing import Any

import msgspec

from hingeline.aircraft.description import FORMAT_VERSION
from hingeline.common.text import printable
from hingeline.loading.avl.description import AvlAircraft
from hingeline.loading.imported.tables import KeyPath, leaves
from hingeline.loading.imported.text import marked_lines

_WIDTH = 114
_HEADING = "An aircraft for Hingeline, from AVL's files. Points are [aft, right, up] in metres."


def description_text(aircraft: AvlAircraft) -> tuple[str, dict[KeyPath, str]]:
    """The TOML, and each value's mark: "given" or "estimated"."""
    tables = {"version": FORMAT_VERSION} | _without_defaults(aircraft.description)
    marks = {path: "given" if aircraft.estimated.isdisjoint(path) else "estimated" for path, _ in leaves(tables)}
    notes = [note.cause for note in aircraft.files.notes]
    comments = [f"# {line}" for text in (_HEADING, *notes) for line in textwrap.wrap(printable(text), _WIDTH)]
    return "\n".join([*comments, *marked_lines(tables, marks), ""]), marks


def _without_defaults(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_without_defaults, value))
    if not isinstance(value, msgspec.Struct):
        return value
    config, table = value.__struct_config__, dict[str, Any]()
    for field in msgspec.structs.fields(value):
        # An aerofoil's drag and lift are always written, since a file that leaves them out gets other defaults.
        if (item := getattr(value, field.name)) != field.default or field.name in ("max_lift", "drag"):
            table[field.name] = _without_defaults(item)
    return table | ({config.tag_field: config.tag} if config.tag else {})
