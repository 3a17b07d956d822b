"""Build a GLB: `Draft` edits the JSON and the binary buffer directly, and `Builder` makes a scene in code."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.gltf.accessors import DTYPES
from hingeline.gltf.clips import Channel
from hingeline.gltf.parse import Json, join_glb

VERTICES, INDICES = 34962, 34963  # buffer view targets
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENT_TYPES = {np.dtype(dtype): code for code, dtype in DTYPES.items()}


class Draft:
    """An unfinished GLB: JSON to edit freely, and one binary buffer to append to."""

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
            output = values.ravel() if channel.path == "weights" else values
            keys = {"input": self.add_accessor(channel.times), "output": self.add_accessor(output)}
            clip["samplers"].append(keys | {"interpolation": channel.interpolation})
            clip["channels"].append({"sampler": number, "target": {"node": int(channel.node), "path": channel.path}})
        return self.add("animations", clip)

    def glb(self) -> bytes:
        content = {key: value for key, value in self.json.items() if value != []}  # glTF forbids empty lists
        if self.binary:
            first, *others = content.get("buffers") or [{}]
            content["buffers"] = [first | {"byteLength": len(self.binary) + -len(self.binary) % 4}, *others]
        text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_numpy_to_json)
        return join_glb(text.encode(), self.binary)


def _numpy_to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


@dataclass(frozen=True, eq=False)
class PrimitiveData:
    """One primitive's arrays. Without indices, every three positions make a triangle."""

    positions: ArrayLike
    indices: ArrayLike | None = None
    material: int | None = None
    normals: ArrayLike | None = None
    uv: ArrayLike | None = None
    colours: ArrayLike | None = None  # linear RGB or RGBA
    joints: ArrayLike | None = None  # (vertices, 4) places in the skin's list of joints
    weights: ArrayLike | None = None  # (vertices, 4)


class Builder(Draft):
    """Each method returns the index of what it made. `glb()` gives the file."""

    def __init__(self, **asset: Any) -> None:
        """Keywords go into glTF's `asset`: copyright, extras."""
        super().__init__()
        self.json["asset"] |= asset
        self.json |= {"scene": 0, "scenes": [{}]}

    def material(
        self,
        name: str = "",
        colour: Sequence[float] = (0.8, 0.8, 0.8),
        *,
        metallic: float = 0.0,
        roughness: float = 0.6,
        alpha: float = 1.0,
        double_sided: bool = False,
        emissive: Sequence[float] | None = None,
    ) -> int:
        """Colours are linear RGB."""
        surface = {"baseColorFactor": [*colour[:3], alpha], "metallicFactor": metallic, "roughnessFactor": roughness}
        material = _without_none(
            name=name or None,
            pbrMetallicRoughness=surface,
            alphaMode="BLEND" if alpha < 1 else None,
            doubleSided=double_sided or None,
            emissiveFactor=emissive,
        )
        return self.add("materials", material)

    def mesh(self, *primitives: PrimitiveData, name: str = "") -> int:
        return self.add("meshes", _without_none(name=name or None, primitives=[self._primitive(p) for p in primitives]))

    def node(
        self,
        name: str = "",
        *,
        parent: int | None = None,
        mesh: int | None = None,
        skin: int | None = None,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        extras: Any = None,
    ) -> int:
        """`rotation` is a quaternion (x, y, z, w). `matrix` is 4x4, with the translation in its last column."""
        pose = _without_none(translation=translation, rotation=rotation, scale=scale, matrix=matrix)
        node = _without_none(name=name or None, mesh=mesh, skin=skin, extras=extras)
        node |= {key: np.asarray(value, dtype=float).ravel(order="F").tolist() for key, value in pose.items()}
        index = self.add("nodes", node)
        if parent is None:
            self.json["scenes"][0].setdefault("nodes", []).append(index)
        else:
            self.json["nodes"][parent].setdefault("children", []).append(index)
        return index

    def skin(self, joints: Sequence[int], inverse_bind_matrices: ArrayLike | None = None) -> int:
        skin: Json = {"joints": list(joints)}
        if inverse_bind_matrices is not None:
            skin["inverseBindMatrices"] = self.add_accessor(np.swapaxes(np.asarray(inverse_bind_matrices), 1, 2))
        return self.add("skins", skin)

    def clip(self, name: str, channels: Iterable[Channel], extras: Any = None) -> int:
        return self.add_clip(name, channels, extras)

    def _primitive(self, geometry: PrimitiveData) -> Json:
        count = np.size(geometry.positions) // 3
        given = _without_none(
            POSITION=geometry.positions,
            NORMAL=geometry.normals,
            TEXCOORD_0=geometry.uv,
            COLOR_0=geometry.colours,
            JOINTS_0=geometry.joints,
            WEIGHTS_0=geometry.weights,
        )
        attributes = {
            key: self.add_accessor(np.reshape(values, (count, -1)), "<u2" if key == "JOINTS_0" else "<f4", VERTICES)
            for key, values in given.items()
        }
        indices = None
        if geometry.indices is not None:
            indices = self.add_accessor(np.ravel(geometry.indices), "<u2" if count < 0xFFFF else "<u4", INDICES)
        return _without_none(attributes=attributes, indices=indices, material=geometry.material)


def _without_none(**values: Any) -> Json:
    return {key: value for key, value in values.items() if value is not None}
