"""Turns the compiler's pages of complaint about a hook into one line."""

import re
from pathlib import PurePath
from types import FunctionType

_REASONS = (
    (r"Unknown attribute '(\w+)'", "there is no '{}' there"),
    (r"Cannot resolve setattr: \(\w+\)\.(\w+)", "there is no '{}' to set. Declare new state in the class's `states`"),
    (r"No definition for lowering \w+\.(\w+) =", "'{}' is a constant. Keep what changes in the class's `states`"),
    (r"(?:NameError: name|Untyped global name) '(\w+)'", "'{}' is undefined, or is no number, array or plain function"),
    (r"Cannot bind .* to signature '(\(.*?\))'", "the step calls it with other arguments than {}"),
    (r"unexpected keyword argument '(\w+)'", "pass '{}' by its place, without its name"),
    (r"Cannot cast .* to (Vec3|Quat)", "that needs a {}"),
    (
        r"No implementation of function Function\(<[\w -]+ '?(\w+)",
        "'{}' cannot be used on those values. A hook may use numbers, Vec3, math, and functions that do the same",
    ),
)


def place_of(hook: FunctionType, line: str | None = None) -> str:
    name = hook.__qualname__.rpartition("<locals>.")[2]
    return f"{hook.__code__.co_filename}, line {line or hook.__code__.co_firstlineno}: {name}"


def explained(hook: FunctionType, error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    line = re.search(rf'{re.escape(PurePath(hook.__code__.co_filename).name)}"?,? \(?(?:line )?(\d+)', text)
    first = next((part for part in text.splitlines() if part.strip() and not part.startswith("Failed in")), repr(error))
    reasons = (words.format(*found.groups()) for pattern, words in _REASONS if (found := re.search(pattern, text)))
    reason = next(reasons, first[:160].strip(".: -"))
    return f"{place_of(hook, line[1] if line else None)} cannot be compiled: {reason}."
