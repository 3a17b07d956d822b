"""The secret in a link."""

import os
import re
import secrets
from contextlib import suppress

import platformdirs

from hingeline.common.errors import HingelineError

SHORTEST_TOKEN = 16

_TOKEN = re.compile(rf"[A-Za-z0-9_-]{{{SHORTEST_TOKEN},128}}")


def new_token() -> str:
    return secrets.token_urlsafe(16)


def checked_token(token: str) -> str:
    if not _TOKEN.fullmatch(token) or len(set(token)) < SHORTEST_TOKEN // 2:
        raise HingelineError(
            f"A token is {SHORTEST_TOKEN} to 128 letters, digits, - and _, which nobody could guess. "
            f"This one would do: {new_token()}"
        )
    return token


def persistent_token() -> str:
    """Kept, so that an open page finds a command that is started again. A new one if it cannot be kept."""
    file, token = platformdirs.user_state_path("hingeline") / "token", new_token()
    with suppress(OSError, UnicodeError, HingelineError):
        if os.name == "nt" or not file.stat().st_mode & 0o077:  # Windows guards the folder instead
            return checked_token(file.read_text(encoding="ascii").strip())
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii") as stream:
            stream.write(token)
    return token
