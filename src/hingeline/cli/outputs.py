"""A slip in -o must not put one kind of file in the place of another."""

import re
from pathlib import Path
from typing import BinaryIO

from hingeline.common.errors import HingelineError
from hingeline.common.files import Format

_MODEL_ENDINGS = (".glb", ".gltf", ".bin", ".zip", ".png", ".jpg", ".toml")
_KNOWN_ENDINGS = (*_MODEL_ENDINGS, ".hlrec", ".acmi", ".csv", ".xlsx", ".ods", ".json", ".html", ".pdf")
_PAGE_START = b'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
_PAGE_END = re.compile(rb"</main><footer>Made by Hingeline [^<]*</footer></body></html>\n\Z")


def check_ending(output: Path, ending: str, what: str) -> None:
    """An ending that means nothing, such as .txt or none at all, is the user's own affair."""
    if (given := output.suffix.lower()) != ending and given in _KNOWN_ENDINGS:
        raise HingelineError(f"Cannot write {output}: {what} is no {given} file. Give -o a name that ends in {ending}.")


def _is_own_page(stream: BinaryIO) -> bool:
    if stream.read(len(_PAGE_START)) != _PAGE_START:
        return False
    return bool(_PAGE_END.search(stream.read()))


PAGE = Format("a report's page", _is_own_page)
