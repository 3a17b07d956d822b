"""Put each node's mesh into the world."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.gltf import limits
from hingeline.gltf.document import Document
from hingeline.gltf.primitives import Corners, actual_triangles, stated_triangles
from hingeline.gltf.schema import Node, Primitive
from hingeline.gltf.skins import BATCH, PosedSkin, joint_sets
from hingeline.gltf.transforms import NO_TURN, compose

FARTHEST = 1e30  # beyond this, areas and moments would overflow


@dataclass(frozen=True)
class Placed:
    triangles: Floats  # (n, 3, 3)
    materials: Ints  # (n,), -1 for none
    joints: Ints  # (n,), -1 where no skin moves the triangle


NOTHING = Placed(np.zeros((0, 3, 3)), np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64))


def place_meshes(document: Document, nodes: list[int], world: Floats) -> dict[int, Placed]:
    meshes = {node: mesh for node in nodes if (mesh := document.nodes[node].mesh) is not None}
    _require_within_limits(document, meshes, stated_triangles)
    if document.draco:
        _require_within_limits(document, meshes, actual_triangles)
    skins: dict[int, PosedSkin] = {}
    placed = {}
    with np.errstate(all="ignore"):  # what overflows is left out below
        for index, mesh in meshes.items():
            node, pieces = document.nodes[index], []
            if node.skin is not None and node.skin not in skins and document.skins[node.skin].joints:
                skins[node.skin] = PosedSkin(document, node.skin, world)
            skin = None if node.skin is None else skins.get(node.skin)
            matrices = world[index] @ instance_matrices(document, node)
            for number, primitive in enumerate(document.meshes[mesh].primitives):
                if actual_triangles(document, primitive):
                    corners = Corners(document, primitive, f"meshes[{mesh}].primitives[{number}]")
                    weights = document.meshes[mesh].weights if node.weights is None else node.weights
                    pieces.append(_place(corners, weights, matrices, skin))
            placed[index] = _joined(pieces)
    return placed


def _place(corners: Corners, morph_weights: list[float], matrices: Floats, skin: PosedSkin | None) -> Placed:
    document, material = corners.document, corners.primitive.material
    positions = corners.positions(morph_weights)
    if skin and joint_sets(corners.primitive):  # the joints place a skinned mesh, not its own node
        triangles, joints = skin.deform(corners, positions)
    else:
        triangles = _transformed(positions, matrices)
        joints = np.full(len(triangles), -1)
    if triangles.size and not (triangles.min() > -FARTHEST and triangles.max() < FARTHEST):
        document.warn(f"{corners.place} has triangles at no finite place; they are left out.")
        sound = (np.abs(triangles) < FARTHEST).all(axis=(1, 2))
        triangles, joints = triangles[sound], joints[sound]
    known = material is not None and 0 <= material < len(document.materials)
    return Placed(triangles, np.full(len(triangles), material if known else -1), joints)


def _transformed(positions: Floats, matrices: Floats) -> Floats:
    """A copy of the triangles for each matrix. A mirror reverses the winding, which is put back."""
    copies = np.empty((len(matrices), len(positions), 3, 3))
    linear = matrices[:, :3, :3].transpose(0, 2, 1).copy()
    mirrored = np.flatnonzero(np.linalg.det(linear) < 0)
    for start in range(0, len(positions), BATCH):
        points = positions[start : start + BATCH].reshape(-1, 3) @ linear + matrices[:, None, :3, 3]
        triangles = points.reshape(len(matrices), points.shape[1] // 3, 3, 3)
        if len(mirrored):
            triangles[mirrored] = triangles[mirrored][:, :, [0, 2, 1]]
        copies[:, start : start + BATCH] = triangles
    return copies.reshape(-1, 3, 3)


def _joined(pieces: list[Placed]) -> Placed:
    if len(pieces) < 2:
        return pieces[0] if pieces else NOTHING
    return Placed(
        np.concatenate([piece.triangles for piece in pieces]),
        np.concatenate([piece.materials for piece in pieces]),
        np.concatenate([piece.joints for piece in pieces]),
    )


def _instance_count(document: Document, node: Node) -> int | None:
    attributes = node.extensions.instancing.attributes if node.extensions.instancing else {}
    return min((document.gltf.accessors[index].count for index in attributes.values()), default=None)


def instance_matrices(document: Document, node: Node) -> Floats:
    count, instancing = _instance_count(document, node), node.extensions.instancing
    if count is None or instancing is None:
        return np.eye(4)[None]

    def values(semantic: str, default: Floats) -> Floats:
        if semantic not in instancing.attributes:
            return np.tile(default, (count, 1))
        return document.accessors.floats(instancing.attributes[semantic], f"VEC{len(default)}", np.arange(count))

    return compose(values("TRANSLATION", np.zeros(3)), values("ROTATION", NO_TURN), values("SCALE", np.ones(3)))


def _require_within_limits(
    document: Document, meshes: dict[int, int], counter: Callable[[Document, Primitive], int]
) -> None:
    name, triangles, instances, deformations = document.name, 0, 0, 0
    primitives = sum(len(document.meshes[mesh].primitives) for mesh in meshes.values())
    limits.require_within(limits.PRIMITIVES, primitives, "primitives in its scene", name)
    for node, mesh in meshes.items():
        copies = _instance_count(document, document.nodes[node]) or 0
        instances += copies
        for primitive in document.meshes[mesh].primitives:
            count = counter(document, primitive)
            triangles += count * max(copies, 1)
            deformations += max(count, 100) * len(primitive.targets)
    limits.require_within(limits.INSTANCES, instances, "instances", name)
    limits.require_within(limits.TRIANGLES, triangles, "triangles", name)
    limits.require_within(limits.MORPHED_TRIANGLES, deformations, "triangles over all its morph targets", name)
