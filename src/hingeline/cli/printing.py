"""Text from a user's file, made safe for a terminal."""


def plain(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
