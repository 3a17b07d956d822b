"""A slip in -o must not put one kind of file in the place of another."""

import json
import re
from pathlib import Path
from typing import BinaryIO

from hingeline.errors import HingelineError
from hingeline.files import Format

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


def _is_own_rigged_glb(stream: BinaryIO) -> bool:
    """Other exporters drop the stamp, renumber the nodes, or spell the JSON in their own way."""
    from hingeline.gltf.container import GLB_MAGIC, join_glb, split_glb
    from hingeline.gltf.materials import member
    from hingeline.rig.stamp import KEY, names_crc32, stamp_holders

    if stream.read(len(GLB_MAGIC)) != GLB_MAGIC:
        return False
    text, binary = split_glb(glb := GLB_MAGIC + stream.read(), "")
    content = json.loads(bytes(text))
    try:
        stamp, nodes = stamp_holders(content)[0]["extras"][KEY], content.get("nodes", [])
        names = [node.get("name") or "" for node in nodes]
        is_current = (stamp["nodes"], stamp["names_crc32"]) == (len(nodes), names_crc32(names))
    except (LookupError, TypeError, AttributeError):
        return False
    rests = [member(node, "extras", "rest") for node in nodes if member(node, "extras", KEY, "name")]
    is_from_javascript = bool(rests) and all(isinstance(rest, int) for rest in rests)  # which writes 0.0 as 0
    written = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
    return is_current and not is_from_javascript and join_glb(written, bytes(binary or b"")) == glb


RIGGED_GLB = Format("a rigged model", _is_own_rigged_glb)
