"""A GLB in the making: JSON to edit freely, and one binary buffer to append to."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.gltf.accessors import DTYPES
from hingeline.gltf.clips import Channel
from hingeline.gltf.container import join_glb
from hingeline.gltf.parse import Json

VERTICES, INDICES = 34962, 34963  # buffer view targets
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENT_TYPES = {np.dtype(dtype): code for code, dtype in DTYPES.items()}


class Draft:
    def __init__(self, content: Json | None = None) -> None:
        self.json: Json = content or {"asset": {"version": "2.0", "generator": "Hingeline"}}
        self.binary = bytearray()  # buffers[0]

    def add(self, collection: str, entry: Json) -> int:
        """Append to one of glTF's top-level lists, and return the index."""
        entries = self.json[collection] = self.json.get(collection) or []
        entries.append(entry)
        return len(entries) - 1

    def add_bytes(self, data: bytes | memoryview) -> int:
        """Returns the offset, which is a multiple of four."""
        self.binary += bytes(-len(self.binary) % 4)
        offset = len(self.binary)
        self.binary += data
        return offset

    def add_view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.add_bytes(data), "byteLength": len(data)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def add_accessor(self, values: ArrayLike, dtype: str = "<f4", target: int | None = None) -> int:
        """`values` is (count,) or (count, width)."""
        array = np.asarray(values).astype(dtype)
        array = array.reshape(len(array), -1)
        accessor = {
            "bufferView": self.add_view(array.tobytes(), target),
            "componentType": COMPONENT_TYPES[array.dtype],
            "count": len(array),
            "type": TYPES[array.shape[1]],
            "min": array.min(axis=0).tolist(),
            "max": array.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def add_clip(self, name: str, channels: Iterable[Channel], extras: Any = None) -> int:
        clip: Json = {"name": name, "channels": [], "samplers": []} | ({} if extras is None else {"extras": extras})
        for number, channel in enumerate(channels):
            values = np.asarray(channel.values)
            if channel.tangents is not None:
                arriving, leaving = np.moveaxis(channel.tangents, 1, 0)
                values = np.stack([arriving, values, leaving], axis=1).reshape(-1, values.shape[1])
            keys = {"input": self.add_accessor(channel.times), "output": self.add_accessor(values)}
            clip["samplers"].append(keys | {"interpolation": channel.interpolation})
            clip["channels"].append({"sampler": number, "target": {"node": int(channel.node), "path": channel.path}})
        return self.add("animations", clip)

    def glb(self) -> bytes:
        content = {key: value for key, value in self.json.items() if value != []}  # glTF forbids empty lists
        if self.binary:
            first, *others = content.get("buffers") or [{}]
            content["buffers"] = [first | {"byteLength": len(self.binary) + -len(self.binary) % 4}, *others]
        text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
        return join_glb(text.encode(), self.binary)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")
