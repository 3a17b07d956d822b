"""4x4 transforms for column vectors, and glTF's quaternions (x, y, z, w)."""

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats
from hingeline.gltf.schema import Node

NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])


def unit_quaternion(quaternion: ArrayLike) -> Floats:
    """Of length one. All zeros mean no turn."""
    values = np.asarray(quaternion, dtype=np.float64)
    largest = np.abs(values).max(axis=-1, keepdims=True)
    values = np.where(largest > 0, values / np.where(largest > 0, largest, 1.0), NO_TURN)
    unit: Floats = values / np.linalg.norm(values, axis=-1, keepdims=True)
    return unit


def compose(translation: ArrayLike, rotation: ArrayLike, scale: ArrayLike) -> Floats:
    """Scale, then turn, then shift. Takes one of each, or stacks."""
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
