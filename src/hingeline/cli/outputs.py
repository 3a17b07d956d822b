"""A slip in -o must not put one kind of file in the place of another."""

from pathlib import Path

from hingeline.errors import HingelineError

_MODEL_ENDINGS = (".glb", ".gltf", ".bin", ".zip", ".png", ".jpg", ".toml")
_KNOWN_ENDINGS = (*_MODEL_ENDINGS, ".hlrec", ".acmi", ".csv", ".xlsx", ".ods", ".json", ".html", ".pdf")


def check_ending(output: Path, ending: str, what: str) -> None:
    """An ending that means nothing, such as .txt or none at all, is the user's own affair."""
    if (given := output.suffix.lower()) != ending and given in _KNOWN_ENDINGS:
        raise HingelineError(f"Cannot write {output}: {what} is no {given} file. Give -o a name that ends in {ending}.")
