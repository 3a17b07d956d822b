"""File names from a page, made safe to write on any system."""

import re
from pathlib import PurePosixPath

from hingeline.common.errors import HingelineError
from hingeline.common.text import printable

MAX_DEPTH = 16
MAX_NAME_BYTES = 200

_FORBIDDEN = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)


def safe_path(sent: str) -> PurePosixPath:
    """A relative path that cannot leave its folder, and names no drive, stream or device."""
    names = [name for name in map(_safe_name, re.split(r"[/\\]", sent)) if name]
    if not names or len(names) > MAX_DEPTH or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise HingelineError(f"The name {sent[:60]!r} is empty, too long or too many folders deep. Rename the file.")
    return PurePosixPath(*names)


def _safe_name(name: str) -> str:
    name = printable(_FORBIDDEN.sub("_", name), "_")
    name = name.rstrip(". ")  # as Windows would, which also leaves nothing of ".."
    return f"_{name}" if _DEVICE.match(name) else name
