"""The error that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class HingelineError(ValueError):
    """Bad input. The message is one line that names the file, the place and the mend."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The sentence that follows a complaint about an unknown name."""
    names = list(known)
    if close := get_close_matches(typed.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
