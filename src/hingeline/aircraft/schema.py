"""Hold a description built in code to its schema."""

import reprlib
from typing import Any

from hingeline.toml.schema import Fault, item_place, spelling


def require_exact(given: Any, spelt: Any, place: str = "") -> None:
    """What is built in code is used as it stands, so it may need none of the forgiveness that a file gets."""
    if isinstance(given, dict) and isinstance(spelt, dict):
        for key, item in given.items():
            require_exact(item, spelt[spelling(key)], f"{place}.{key}".lstrip("."))
    elif isinstance(given, list | tuple):
        for index, item in enumerate(given):
            name = item.get("name") if isinstance(item, dict) else None
            require_exact(item, spelt[index], item_place(place, index, name))
    elif given != spelt:
        mend = "Put it in a tuple" if isinstance(spelt, list) else f"Write {spelt!r}"
        raise Fault(place, f"{reprlib.repr(given)} is not understood. {mend}.")
