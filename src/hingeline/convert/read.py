"""`read_model`: a model in any format, as a glTF document."""

from pathlib import Path

from hingeline.gltf.document import Document
from hingeline.gltf.read import Converted, read
from hingeline.gltf.stores import Resolver


def read_model(path: Path | str, *, allow_outside: bool = False) -> Document:
    """A file, or a folder or .zip that holds one. `allow_outside` lets it name files outside its own folder."""
    return read(path, allow_outside=allow_outside, convert=_convert)


def _convert(data: bytes, name: str, ending: str, resolver: Resolver) -> Converted:
    from hingeline.convert import assimp, blender  # here, so that reading glTF never imports them

    if ending == ".blend":
        return blender.convert(data, name, resolver)
    return assimp.convert(data, name, ending, resolver)
