"""Text from a user's file or another machine, made safe to show."""

from collections.abc import Callable


def printable(text: str, stand_in: str | Callable[[str], str] = "?") -> str:
    """One line that cannot steer a terminal or hide a letter. Each unprintable letter gives way to `stand_in`."""
    replaced = stand_in if callable(stand_in) else lambda _: stand_in
    return "".join(letter if letter.isprintable() else replaced(letter) for letter in text)
