"""Node transforms: between 4x4 matrices and glTF's translation, rotation (x, y, z, w) and scale."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats
from hingeline.common.geometry import invert_transform
from hingeline.gltf.parse import Json
from hingeline.gltf.schema import Node

IDENTITY_QUATERNION = np.array([0.0, 0.0, 0.0, 1.0])


def unit_quaternion(quaternion: ArrayLike) -> Floats:
    """Normalized. An all-zero quaternion becomes the identity."""
    values = np.asarray(quaternion, dtype=np.float64)
    largest = np.abs(values).max(axis=-1, keepdims=True)
    values = np.where(largest > 0, values / np.where(largest > 0, largest, 1.0), IDENTITY_QUATERNION)
    unit: Floats = values / np.linalg.norm(values, axis=-1, keepdims=True)
    return unit


def compose(translation: ArrayLike, rotation: ArrayLike, scale: ArrayLike) -> Floats:
    """The matrix that scales, then rotates, then translates. Takes one of each, or stacks."""
    x, y, z, w = np.moveaxis(unit_quaternion(rotation), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    linear = np.moveaxis(np.array(rows), (0, 1), (-2, -1)) * np.asarray(scale, dtype=np.float64)[..., None, :]
    matrix = np.zeros((*linear.shape[:-2], 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, translation, 1.0
    return matrix


def decompose(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Translation, rotation and scale. A mirror goes into the x scale, as in three.js; shear is lost."""
    linear = matrix[:3, :3]
    scale = np.linalg.norm(linear, axis=0)
    if np.linalg.det(linear) < 0:
        scale[0] = -scale[0]
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = linear / np.where(scale == 0, 1.0, scale)
    # The nearest rotation is this matrix's leading eigenvector (Bar-Itzhack, 2000), also when an axis has collapsed.
    closeness = [
        [xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, yy - xx - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, zz - xx - yy, yx - xy],
        [zy - yz, xz - zx, yx - xy, xx + yy + zz],
    ]
    rotation = np.linalg.eigh(closeness)[1][:, -1]
    return matrix[:3, 3].copy(), rotation if rotation[3] >= 0 else -rotation, scale


def local_matrices(nodes: list[Node]) -> Floats:
    if not nodes:
        return np.zeros((0, 4, 4))
    matrices = compose([n.translation for n in nodes], [n.rotation for n in nodes], [n.scale for n in nodes])
    for matrix, node in zip(matrices, nodes, strict=True):
        if node.matrix is not None:
            matrix[:3] = np.reshape(node.matrix, (4, 4)).T[:3]
    return matrices


def rest_pose(node: Node) -> tuple[Floats, Floats, Floats]:
    """The node's translation, rotation and scale as saved."""
    if node.matrix is not None:
        return decompose(local_matrices([node])[0])
    return np.array(node.translation), unit_quaternion(node.rotation), np.array(node.scale)


class NodePose(NamedTuple):
    """A transform that a glTF node can hold, which excludes shear."""

    translation: Floats
    rotation: Floats
    scale: Floats

    def json(self) -> Json:
        """The node's JSON keys, leaving out those that equal glTF's defaults."""
        return {
            key: (value + 0.0).tolist()
            for key, value, default in zip(self._fields, self, IDENTITY_POSE, strict=True)
            if not np.allclose(value, default, rtol=0.0, atol=0.0 if key == "translation" else 1e-14)
        }


IDENTITY_POSE = NodePose(np.zeros(3), IDENTITY_QUATERNION, np.ones(3))


def scale_anisotropy(matrix: Floats) -> float:
    """0 for a uniform scale, rising to 1 for a transform that flattens."""
    longest, _, shortest = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return float(1.0 - shortest / longest) if longest > 0.0 else 1.0


def is_sheared(matrix: Floats) -> bool:
    linear = matrix[:3, :3]
    return bool(np.abs(compose(*decompose(matrix))[:3, :3] - linear).max() > 1e-5 * np.abs(linear).max())


def pose_chain_and_inverse(matrix: Floats) -> tuple[list[NodePose], list[NodePose]]:
    """The poses of nested nodes that multiply to `matrix`, and those that undo it; outermost first."""
    if scale_anisotropy(matrix) < 1e-6:
        translation, rotation, scale = decompose(matrix)
        there = NodePose(translation, rotation, np.sign(scale) * np.abs(scale).mean())
        return [there], [NodePose(*decompose(invert_transform(compose(*there))))]
    # By the singular value decomposition, any linear map is a rotation, a scale and a rotation.
    outer, scale, inner = np.linalg.svd(matrix[:3, :3])
    for turn in (outer.T, inner):
        if np.linalg.det(turn) < 0.0:
            turn[0] *= -1.0
            scale[0] *= -1.0
    origin, shift = IDENTITY_POSE.translation, matrix[:3, 3]
    return (
        [NodePose(shift, _quaternion(outer), scale), NodePose(origin, _quaternion(inner), IDENTITY_POSE.scale)],
        [
            NodePose(origin, _quaternion(inner.T), 1.0 / scale),
            NodePose(-shift @ outer, _quaternion(outer.T), IDENTITY_POSE.scale),
        ],
    )


def _quaternion(turn: Floats) -> Floats:
    return decompose(np.column_stack([turn, np.zeros(3)]))[1]
