"""From glTF's JSON text to plain values and to the typed schema."""

import json
import math
import re
from typing import Any

import msgspec

from hingeline.common.errors import HingelineError
from hingeline.common.text import decode
from hingeline.gltf import limits
from hingeline.gltf.container import VERSION_1
from hingeline.gltf.schema import DRACO, INSTANCING, MESHOPT, Gltf

Json = dict[str, Any]
SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_START = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{")  # after any byte order mark
UNDERSTOOD = {DRACO, INSTANCING, *MESHOPT, "KHR_mesh_quantization", "KHR_animation_pointer"}
# Words that mark an extension as one that leaves the triangles alone.
APPEARANCE = re.compile(
    "material|texture|light|technique|shader|blend|image|audio|xmp|metadata|visibility|selectab|hoverab|interactiv",
    re.IGNORECASE,
)


def looks_like_json(data: bytes) -> bool:
    return _JSON_START.match(data[:4096]) is not None


def parse(data: bytes | memoryview, name: str) -> tuple[Json, Gltf]:
    raw = tidied(_load(bytes(data), name))
    _require_version_2(raw, name)
    try:
        gltf = msgspec.convert(raw, Gltf, strict=False)
    except msgspec.ValidationError as error:
        fault = " ".join(str(error).replace("`", "").replace("$.", "").replace(" - at ", " at ").split())
        raise HingelineError(f"{name} is not valid glTF: {fault[:200]}. Export it again.") from None
    for extension in gltf.extensions_required:
        if extension not in UNDERSTOOD and not APPEARANCE.search(extension):
            raise HingelineError(
                f"{name} requires the extension {extension[:80]!r}, which may change its geometry and is not read. "
                "Export it without that extension."
            )
    return raw, gltf


def _load(data: bytes, name: str) -> Json:
    text = decode(data).text
    limits.require_within(limits.JSON_VALUES, text.count(",") + text.count("[") + text.count("{"), "JSON values", name)
    try:
        raw = _portable(json.loads(text.rstrip("\0 \t\r\n"), strict=False), limits.JSON_DEPTH)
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


def _portable(value: Any, depth: int) -> Any:
    """The value without what cannot be printed or written back: half surrogate pairs, NaN and infinity."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, str):
        return value if value.isascii() else SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_portable(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {_portable(key, depth): _portable(item, depth - 1) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def tidied(value: Any, within: str = "") -> Any:
    """Exporters write null for what they leave out, 3.0 for 3, and numbers for names.

    Extras and unknown extensions stay as they are.
    """
    if isinstance(value, list):
        return [tidied(item) for item in value]
    if not isinstance(value, dict):
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
    tidy = {}
    for key, item in value.items():
        if item is not None:
            foreign = key == "extras" or (within == "extensions" and key not in UNDERSTOOD)
            tidy[key] = item if foreign else tidied(item, key)
    if isinstance(tidy.get("name"), int | float):
        tidy["name"] = str(tidy["name"])
    return tidy


def _require_version_2(raw: Json, name: str) -> None:
    asset = raw.get("asset")
    version = str(asset.get("version", "2.0")) if isinstance(asset, dict) else ""
    if re.match(r"[01](?!\d)", version) or isinstance(raw.get("meshes"), dict):
        raise HingelineError(f"{name} {VERSION_1}")
    if not version:
        raise HingelineError(f"{name} is JSON, but not glTF: it has no 'asset'. Give a .glb or .gltf file.")
    if not re.match(r"2(?!\d)", version):
        raise HingelineError(f"{name} has the glTF version {version[:20]!r}. Export it as glTF 2.0.")
    # A later 2.x can be read as 2.0, unless its minVersion says otherwise (glTF 2.0, "Asset").
    least = str(raw["asset"].get("minVersion", "")).strip()
    if not re.fullmatch(r"|[01](\.\d+)*|2(\.0+)*", least):
        raise HingelineError(
            f"{name} needs glTF {least[:20]!r} or later (asset.minVersion), and Hingeline reads 2.0. "
            "Export it as glTF 2.0."
        )
