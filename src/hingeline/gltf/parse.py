"""Parse the GLB container and glTF's JSON, and explain the files that people mistake for glTF."""

import json
import math
import re
import struct
from pathlib import PurePosixPath
from typing import Any

import msgspec

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import decode
from hingeline.gltf import limits
from hingeline.gltf.schema import DRACO, INSTANCING, MESHOPT, Gltf

GLB_MAGIC = b"glTF"
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
JSON_CHUNK, BINARY_CHUNK = b"JSON", b"BIN\0"
MAX_CHUNKS = 16
BLENDER_EXPORT_MENU = "File > Export > glTF 2.0"
VERSION_1_MESSAGE = "is glTF 1.0, which is not read. Convert it to glTF 2.0, for example with gltf-pipeline."
UNREAD_FORMATS = {
    ".3ds": "a 3DS file",
    ".usdz": "a USD file",
    ".usdc": "a USD file",
    ".usda": "a USD file",
}
FORMAT_SIGNATURES = {
    b"Kaydara FBX": ".fbx",
    b"; FBX": ".fbx",
    b"BLENDER": ".blend",
    b"AC3D": ".ac",
    b"mtllib ": ".obj",
    b"ply\n": ".ply",
    b"ply\r": ".ply",
    b"PXR-USDC": ".usdc",
}

Json = dict[str, Any]
SURROGATE = re.compile("[\ud800-\udfff]")
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)')
_JSON_START = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{")  # after any byte order mark
SUPPORTED_EXTENSIONS = {DRACO, INSTANCING, *MESHOPT, "KHR_mesh_quantization", "KHR_animation_pointer"}
# Words that mark an extension as one that leaves the triangles alone.
APPEARANCE_EXTENSION = re.compile(
    "material|texture|light|technique|shader|blend|image|audio|xmp|metadata|visibility|selectab|hoverab|interactiv",
    re.IGNORECASE,
)


def split_glb(data: bytes, name: str) -> tuple[memoryview, memoryview | None]:
    """The JSON chunk, and the binary chunk if there is one."""
    truncated = HingelineError(f"{name} is truncated: it ends after {len(data):,} bytes. Download or export it again.")
    if len(data) < 20:
        raise truncated
    version, length = struct.unpack_from("<II", data, 4)
    if version < 2:
        raise HingelineError(f"{name} {VERSION_1_MESSAGE}")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    for _ in range(MAX_CHUNKS):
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
    return f"{UNREAD_FORMATS[suffix]}, which is not read. Import it in Blender and choose {BLENDER_EXPORT_MENU}."


def format_suffix(head: bytes, name: str) -> str:
    """The usual suffix of a file's format, from its first bytes or else its name."""
    if (by_name := PurePosixPath(name).suffix.lower()) == ".stl":  # a binary one may start with any bytes
        return by_name
    return next((suffix for signature, suffix in FORMAT_SIGNATURES.items() if head.startswith(signature)), by_name)


def no_model_error(head: bytes, name: str) -> HingelineError | None:
    """The error for a file that is plainly no model that can be read, whatever its name says."""
    suffix = format_suffix(head, name)
    if not head:
        return HingelineError(f"{name} is empty. Download or export it again.")
    if suffix in UNREAD_FORMATS:
        return HingelineError(f"{name} is {how_to_convert(suffix)}")
    if head.startswith(b"version https://git-lfs"):
        return HingelineError(f"{name} is a Git LFS pointer, not the model. Fetch the model with 'git lfs pull'.")
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return HingelineError(f"{name} is a web page, not a model. Download the model's own file.")
    if head.startswith((b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")) and suffix != ".blend":  # older ones are gzipped
        return HingelineError(UserMessage(f"{name} is an archive, but not a zip.", "Unpack it and $give the folder."))
    return None


def looks_like_json(data: bytes) -> bool:
    return _JSON_START.match(data[:4096]) is not None


def parse(data: bytes | memoryview, name: str) -> tuple[Json, Gltf, list[UserMessage]]:
    """The JSON as plain values and as the typed schema, and any warning about its encoding."""
    decoded = decode(bytes(data))
    raw = normalize_json(_load_json(decoded.text, name))
    _require_version_2(raw, name)
    try:
        gltf = msgspec.convert(raw, Gltf, strict=False)
    except msgspec.ValidationError as error:
        fault = " ".join(str(error).replace("`", "").replace("$.", "").replace(" - at ", " at ").split())
        raise HingelineError(f"{name} is not valid glTF: {fault[:200]}. Export it again.") from None
    for extension in gltf.extensions_required:
        if extension not in SUPPORTED_EXTENSIONS and not APPEARANCE_EXTENSION.search(extension):
            raise HingelineError(
                f"{name} requires the extension {extension[:80]!r}, which may change its geometry and is not read. "
                "Export it without that extension."
            )
    return raw, gltf, decoded.name_warnings(found[1] for found in _NAME.finditer(decoded.text))


def _load_json(text: str, name: str) -> Json:
    limits.require_within(limits.JSON_VALUES, text.count(",") + text.count("[") + text.count("{"), "JSON values", name)
    try:
        raw = _sanitize(json.loads(text.rstrip("\0 \t\r\n"), strict=False), limits.JSON_DEPTH)
    except RecursionError:
        raise HingelineError(f"{name} nests its JSON deeper than {limits.JSON_DEPTH}. Flatten its extras.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise HingelineError(f"{name} is truncated or damaged at {place}: {error.msg}. Export it again.") from None
    except ValueError:
        raise HingelineError(f"{name} holds a number with too many digits. Export it again.") from None
    if not isinstance(raw, dict):
        raise HingelineError(f"{name} is not glTF: its JSON is not an object. Export it again.")
    return raw


def _sanitize(value: Any, depth: int) -> Any:
    """The value without what cannot be printed or written back: lone surrogates, NaN and infinity."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, str):
        return value if value.isascii() else SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_sanitize(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {_sanitize(key, depth): _sanitize(item, depth - 1) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def normalize_json(value: Any, within: str = "") -> Any:
    """Undo exporters' quirks: null for an absent key, 3.0 for 3, and a number for a name.

    Extras and unknown extensions stay as they are.
    """
    if isinstance(value, list):
        return [normalize_json(item) for item in value]
    if not isinstance(value, dict):
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
    tidy = {}
    for key, item in value.items():
        if item is not None:
            foreign = key == "extras" or (within == "extensions" and key not in SUPPORTED_EXTENSIONS)
            tidy[key] = item if foreign else normalize_json(item, key)
    if isinstance(tidy.get("name"), int | float):
        tidy["name"] = str(tidy["name"])
    return tidy


def _require_version_2(raw: Json, name: str) -> None:
    asset = raw.get("asset")
    version = str(asset.get("version", "2.0")) if isinstance(asset, dict) else ""
    if re.match(r"[01](?!\d)", version) or isinstance(raw.get("meshes"), dict):
        raise HingelineError(f"{name} {VERSION_1_MESSAGE}")
    if not version:
        raise HingelineError(
            UserMessage(f"{name} is JSON, but not glTF: it has no 'asset'.", "$Give a .glb or .gltf file.")
        )
    if not re.match(r"2(?!\d)", version):
        raise HingelineError(f"{name} has the glTF version {version[:20]!r}. Export it as glTF 2.0.")
    # A later 2.x can be read as 2.0, unless its minVersion says otherwise (glTF 2.0, "Asset").
    least = str(raw["asset"].get("minVersion", "")).strip()
    if not re.fullmatch(r"|[01](\.\d+)*|2(\.0+)*", least):
        raise HingelineError(
            f"{name} needs glTF {least[:20]!r} or later (asset.minVersion), and Hingeline reads 2.0. "
            "Export it as glTF 2.0."
        )


def json_member(value: Any, *keys: str) -> Any:
    """`value[key][key]...`, or None where the JSON has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def json_list(value: Any, key: str) -> list[Any]:
    """`value[key]` if it is a list, else an empty list."""
    found = json_member(value, key)
    return found if isinstance(found, list) else []
