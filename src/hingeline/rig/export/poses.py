"""Transforms as glTF nodes can hold them: translation, rotation and scale, with no shear."""

from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.parse import Json
from hingeline.gltf.transforms import NO_TURN, compose, decompose
from hingeline.rig.motion import inverse


class Pose(NamedTuple):
    translation: Floats
    rotation: Floats
    scale: Floats

    def json(self) -> Json:
        """Without what is glTF's default."""
        return {
            key: (value + 0.0).tolist()
            for key, value, default in zip(self._fields, self, IDENTITY, strict=True)
            if not np.allclose(value, default, rtol=0.0, atol=0.0 if key == "translation" else 1e-14)
        }


IDENTITY = Pose(np.zeros(3), NO_TURN, np.ones(3))


def unevenness(matrix: Floats) -> float:
    """0 for a transform that scales all directions alike, and 1 for one that flattens."""
    longest, _, shortest = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return float(1.0 - shortest / longest) if longest > 0.0 else 1.0


def is_sheared(matrix: Floats) -> bool:
    linear = matrix[:3, :3]
    return bool(np.abs(compose(*decompose(matrix))[:3, :3] - linear).max() > 1e-5 * np.abs(linear).max())


def there_and_back(matrix: Floats) -> tuple[list[Pose], list[Pose]]:
    """Nested nodes that together make `matrix`, and others that undo them exactly; outermost first."""
    if unevenness(matrix) < 1e-6:
        translation, rotation, scale = decompose(matrix)
        there = Pose(translation, rotation, np.sign(scale) * np.abs(scale).mean())
        return [there], [Pose(*decompose(inverse(compose(*there))))]
    # Any linear map is a turn, a scale and a turn: its singular value decomposition.
    outer, scale, inner = np.linalg.svd(matrix[:3, :3])
    for turn in (outer.T, inner):
        if np.linalg.det(turn) < 0.0:
            turn[0] *= -1.0
            scale[0] *= -1.0
    origin, shift = IDENTITY.translation, matrix[:3, 3]
    return (
        [Pose(shift, _quaternion(outer), scale), Pose(origin, _quaternion(inner), IDENTITY.scale)],
        [Pose(origin, _quaternion(inner.T), 1.0 / scale), Pose(-shift @ outer, _quaternion(outer.T), IDENTITY.scale)],
    )


def _quaternion(turn: Floats) -> Floats:
    return decompose(np.column_stack([turn, np.zeros(3)]))[1]
