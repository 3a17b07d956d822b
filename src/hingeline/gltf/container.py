"""The GLB container, and telling glTF from the files that people mistake for it."""

import struct
from pathlib import PurePosixPath

from hingeline.common.errors import HingelineError

GLB_MAGIC = b"glTF"
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
JSON_CHUNK, BINARY_CHUNK = b"JSON", b"BIN\0"
MOST_CHUNKS = 16
EXPORT = "File > Export > glTF 2.0"
VERSION_1 = "is glTF 1.0, which is not read. Convert it to glTF 2.0, for example with gltf-pipeline."
OTHER_FORMATS = {
    ".fbx": "an FBX file",
    ".obj": "an OBJ file",
    ".blend": "a Blender file",
    ".dae": "a COLLADA file",
    ".stl": "an STL file",
    ".ply": "a PLY file",
    ".3ds": "a 3DS file",
    ".ac": "an AC3D file",
    ".usdz": "a USD file",
    ".usdc": "a USD file",
    ".usda": "a USD file",
}
SIGNATURES = {
    b"Kaydara FBX": ".fbx",
    b"; FBX": ".fbx",
    b"BLENDER": ".blend",
    b"AC3D": ".ac",
    b"mtllib ": ".obj",
    b"PXR-USDC": ".usdc",
}


def split_glb(data: bytes, name: str) -> tuple[memoryview, memoryview | None]:
    """The JSON chunk and the binary chunk."""
    truncated = HingelineError(f"{name} is truncated: it ends after {len(data):,} bytes. Download or export it again.")
    if len(data) < 20:
        raise truncated
    version, length = struct.unpack_from("<II", data, 4)
    if version < 2:
        raise HingelineError(f"{name} {VERSION_1}")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    for _ in range(MOST_CHUNKS):
        if start + 8 > min(length, len(data)) or BINARY_CHUNK in chunks:
            break
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > len(data):
            raise truncated
        chunks.setdefault(kind, memoryview(data)[start + 8 : start + 8 + size])
        start += 8 + size
    if BINARY_CHUNK not in chunks and length > len(data):
        raise truncated
    if JSON_CHUNK not in chunks:
        raise HingelineError(f"{name} is a GLB file without its JSON chunk. Export it again.")
    return chunks[JSON_CHUNK], chunks.get(BINARY_CHUNK)


def join_glb(text: bytes, binary: bytes | bytearray) -> bytes:
    text += b" " * (-len(text) % 4)
    pieces = [struct.pack("<I4s", len(text), JSON_CHUNK), text]
    if binary:
        padding = bytes(-len(binary) % 4)
        pieces += [struct.pack("<I4s", len(binary) + len(padding), BINARY_CHUNK), bytes(binary), padding]
    return b"".join([struct.pack("<4sII", GLB_MAGIC, 2, 12 + sum(map(len, pieces))), *pieces])


def how_to_convert(suffix: str) -> str:
    verb = "Open" if suffix == ".blend" else "Import"
    return f"{OTHER_FORMATS[suffix]}, not glTF. {verb} it in Blender and choose {EXPORT}."


def not_gltf(head: bytes, name: str) -> HingelineError:
    """The refusal for a file that starts with `head`."""
    by_content = (suffix for signature, suffix in SIGNATURES.items() if head.startswith(signature))
    suffix = next(by_content, PurePosixPath(name).suffix.lower())
    if not head:
        return HingelineError(f"{name} is empty. Download or export it again.")
    if suffix in OTHER_FORMATS:
        return HingelineError(f"{name} is {how_to_convert(suffix)}")
    if head.startswith(b"version https://git-lfs"):
        return HingelineError(f"{name} is a Git LFS pointer, not the model. Fetch the model with 'git lfs pull'.")
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return HingelineError(f"{name} is a web page, not glTF. Download the model's own file.")
    if head.startswith((b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")):
        return HingelineError(f"{name} is an archive, but not a zip. Unpack it and give the folder.")
    return HingelineError(f"{name} is not glTF. Give a .glb or .gltf file, or a folder or .zip that holds one.")
