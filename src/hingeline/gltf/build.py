"""Make a GLB in code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.gltf.clips import Channel
from hingeline.gltf.draft import INDICES, VERTICES, Draft
from hingeline.gltf.parse import Json


@dataclass(frozen=True, eq=False)
class Geometry:
    """One primitive. Without indices, every three positions make a triangle, so (n, 3, 3) triangles will do."""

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
        material = _given(
            name=name or None,
            pbrMetallicRoughness=surface,
            alphaMode="BLEND" if alpha < 1 else None,
            doubleSided=double_sided or None,
            emissiveFactor=emissive,
        )
        return self.add("materials", material)

    def mesh(self, *primitives: Geometry, name: str = "") -> int:
        return self.add("meshes", _given(name=name or None, primitives=[self._primitive(p) for p in primitives]))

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
        pose = _given(translation=translation, rotation=rotation, scale=scale, matrix=matrix)
        node = _given(name=name or None, mesh=mesh, skin=skin, extras=extras)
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

    def _primitive(self, geometry: Geometry) -> Json:
        count = np.size(geometry.positions) // 3
        given = _given(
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
        return _given(attributes=attributes, indices=indices, material=geometry.material)


def _given(**values: Any) -> Json:
    return {key: value for key, value in values.items() if value is not None}
