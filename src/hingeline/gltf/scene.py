"""The default scene in its saved pose: each node's transform, and its triangles in world space.

Morph targets, skins and GPU instances are all applied.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import NO_TRIANGLES, bounding_box
from hingeline.gltf import limits
from hingeline.gltf.accessors import WIDTHS, Stored, as_floats
from hingeline.gltf.document import Document
from hingeline.gltf.schema import FAN, TRIANGLES, Node, Primitive
from hingeline.gltf.transforms import IDENTITY_QUATERNION, compose, local_matrices

BATCH = 4096  # triangles at a time: bounds the working memory, and is too few for BLAS to start threads

MAX_COORDINATE = 1e30  # beyond this, areas and moments would overflow


def declared_triangle_count(document: Document, primitive: Primitive) -> int:
    """The count according to the JSON, without decoding any data."""
    if not primitive.has_faces:
        return 0
    counted = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    count = document.gltf.accessors[counted].count
    return count // 3 if primitive.mode == TRIANGLES else max(count - 2, 0)


def triangle_count(document: Document, primitive: Primitive) -> int:
    """The true count, which for Draco data may differ from what the accessors declare."""
    if (draco := primitive.extensions.draco) and primitive.has_faces:
        return len(document.draco[draco.buffer_view].faces)
    return declared_triangle_count(document, primitive)


def corner_indices(indices: Ints, mode: int) -> Ints:
    """(n, 3) vertex indices from a triangle list, strip or fan, all with the same winding."""
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    if mode == FAN:
        return np.column_stack([indices[1:-1], indices[2:], np.full(len(indices) - 2, indices[0])])
    corners = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    corners[1::2] = corners[1::2][:, [0, 2, 1]]
    return corners


class TriangleCorners:
    """A primitive's attributes at each triangle's corners. Vertices that no triangle uses are never read."""

    def __init__(self, document: Document, primitive: Primitive, place: str) -> None:
        self.document, self.primitive, self.place = document, primitive, place
        vertex_count = len(self._stored("POSITION", "VEC3"))
        if draco := primitive.extensions.draco:
            corners = document.draco[draco.buffer_view].faces.astype(np.int64)
        elif primitive.indices is None:
            corners = corner_indices(np.arange(vertex_count), primitive.mode)
        else:
            indices = document.accessors.stored(primitive.indices, "SCALAR")[:, 0]
            corners = corner_indices(indices.astype(np.int64), primitive.mode)
        if corners.size and (corners.min() < 0 or corners.max() >= vertex_count):
            document.warn(f"{place} has triangles with vertices that do not exist; they are left out.")
            corners = corners[((corners >= 0) & (corners < vertex_count)).all(axis=1)]
        self.indices, self.vertex_count = corners, vertex_count

    def attribute(self, semantic: str, kind: str) -> Floats:
        """(n, 3, width)"""
        return self._gather(self._stored(semantic, kind), self.primitive.attributes[semantic])

    def positions(self, morph_weights: list[float]) -> Floats:
        """(n, 3, 3), in the mesh's own space."""
        positions = self.attribute("POSITION", "VEC3")
        for weight, target in zip(morph_weights, self.primitive.targets, strict=False):
            if weight and (index := target.get("POSITION")) is not None:
                positions += weight * self._gather(self.document.accessors.stored(index, "VEC3"), index)
        return positions

    def _stored(self, semantic: str, kind: str) -> Stored:
        draco = self.primitive.extensions.draco
        if not draco or semantic not in draco.attributes:
            return self.document.accessors.stored(self.primitive.attributes[semantic], kind)
        values = self.document.draco[draco.buffer_view].attributes[draco.attributes[semantic]]
        if values.shape[1:] != (WIDTHS[kind],):
            raise HingelineError(
                f"{self.document.name}: the Draco {semantic} of {self.place} is not {kind}. Export the model again."
            )
        return values

    def _gather(self, stored: Stored, accessor: int) -> Floats:
        if len(stored) < self.vertex_count:
            raise HingelineError(
                f"{self.document.name}: accessors[{accessor}] is shorter than the positions of {self.place}. "
                "Export the model again."
            )
        return as_floats(stored[self.indices], self.document.gltf.accessors[accessor].normalized)


def joint_sets(primitive: Primitive) -> list[int]:
    """The numbers n of its JOINTS_n and WEIGHTS_n pairs, each of which holds four joints per vertex."""
    return [n for n in range(4) if {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= primitive.attributes.keys()]


class PosedSkin:
    """Linear blend skinning, in the pose that the file was saved in."""

    def __init__(self, document: Document, index: int, world: Floats) -> None:
        skin = document.skins[index]
        self.joints: Ints = np.array(skin.joints, dtype=np.int64)
        self.matrices = world[self.joints]
        if skin.inverse_bind_matrices is not None:
            if document.gltf.accessors[skin.inverse_bind_matrices].count < len(self.joints):
                raise HingelineError(
                    f"{document.name}: skins[{index}] has fewer bind matrices than joints. Export the model again."
                )
            by_column = document.accessors.floats(skin.inverse_bind_matrices, "MAT4", np.arange(len(self.joints)))
            self.matrices = self.matrices @ by_column.reshape(-1, 4, 4).transpose(0, 2, 1)
        self.mirrored: Bools = np.linalg.det(self.matrices[:, :3, :3]) < 0

    def deform(self, corners: TriangleCorners, positions: Floats) -> tuple[Floats, Ints]:
        """World triangles, and for each the node of the joint with the most weight on it."""
        sets = joint_sets(corners.primitive)
        slots = np.concatenate([corners.attribute(f"JOINTS_{n}", "VEC4").astype(np.int32) for n in sets], axis=-1)
        weights = np.concatenate([corners.attribute(f"WEIGHTS_{n}", "VEC4") for n in sets], axis=-1)
        unknown = (slots < 0) | (slots >= len(self.joints))
        slots[unknown], weights[unknown] = 0, 0.0
        weights[weights.sum(axis=-1) == 0, 0] = 1.0  # as three.js does
        weights /= weights.sum(axis=-1, keepdims=True)
        triangles, dominant = np.empty_like(positions), np.empty(len(positions), dtype=np.int64)
        for start in range(0, len(positions), BATCH):
            batch = slice(start, start + BATCH)
            blend = np.einsum("tcj,tcjab->tcab", weights[batch], self.matrices[:, :3][slots[batch]])
            triangles[batch] = np.einsum("tcab,tcb->tca", blend[..., :3], positions[batch]) + blend[..., 3]
            dominant[batch] = _dominant_slots(slots[batch], weights[batch])
        flipped = self.mirrored[dominant]
        triangles[flipped] = triangles[flipped][:, [0, 2, 1]]
        return triangles, self.joints[dominant]


def _dominant_slots(slots: Ints, weights: Floats) -> Ints:
    """For each triangle, the joint slot with the most weight, summed over its corners."""
    slots, weights = slots.reshape(len(slots), -1), weights.reshape(len(slots), -1)
    totals = np.stack([(weights * (slots == slot[:, None])).sum(axis=1) for slot in slots.T], axis=1)
    heaviest: Ints = slots[np.arange(len(slots)), totals.argmax(axis=1)]
    return heaviest


@dataclass(frozen=True)
class PlacedMesh:
    """One node's mesh in world space."""

    triangles: Floats  # (n, 3, 3)
    materials: Ints  # (n,), -1 for none
    joints: Ints  # (n,), -1 where no skin moves the triangle


EMPTY_MESH = PlacedMesh(NO_TRIANGLES, np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64))


def place_meshes(document: Document, nodes: list[int], world: Floats) -> dict[int, PlacedMesh]:
    """The world-space mesh of each of the nodes that has one. `world` holds every node's transform."""
    meshes = {node: mesh for node in nodes if (mesh := document.nodes[node].mesh) is not None}
    _require_within_limits(document, meshes, declared_triangle_count)
    if document.draco:
        _require_within_limits(document, meshes, triangle_count)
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
                if triangle_count(document, primitive):
                    corners = TriangleCorners(document, primitive, f"meshes[{mesh}].primitives[{number}]")
                    weights = document.meshes[mesh].weights if node.weights is None else node.weights
                    pieces.append(_place_primitive(corners, weights, matrices, skin))
            placed[index] = _concatenate(pieces)
    return placed


def _place_primitive(
    corners: TriangleCorners, morph_weights: list[float], matrices: Floats, skin: PosedSkin | None
) -> PlacedMesh:
    document, material = corners.document, corners.primitive.material
    positions = corners.positions(morph_weights)
    if skin and joint_sets(corners.primitive):  # the joints place a skinned mesh, not its own node
        triangles, joints = skin.deform(corners, positions)
    else:
        triangles = _place_instances(positions, matrices)
        joints = np.full(len(triangles), -1)
    if triangles.size and not (triangles.min() > -MAX_COORDINATE and triangles.max() < MAX_COORDINATE):
        document.warn(f"{corners.place} has triangles at no finite place; they are left out.")
        is_finite = (np.abs(triangles) < MAX_COORDINATE).all(axis=(1, 2))
        triangles, joints = triangles[is_finite], joints[is_finite]
    known = material is not None and 0 <= material < len(document.materials)
    return PlacedMesh(triangles, np.full(len(triangles), material if known else -1), joints)


def _place_instances(positions: Floats, matrices: Floats) -> Floats:
    """A copy of the triangles for each matrix. Mirrored copies are rewound, to keep facing outward."""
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


def _concatenate(pieces: list[PlacedMesh]) -> PlacedMesh:
    if len(pieces) < 2:
        return pieces[0] if pieces else EMPTY_MESH
    return PlacedMesh(
        np.concatenate([piece.triangles for piece in pieces]),
        np.concatenate([piece.materials for piece in pieces]),
        np.concatenate([piece.joints for piece in pieces]),
    )


def _instance_count(document: Document, node: Node) -> int | None:
    attributes = node.extensions.instancing.attributes if node.extensions.instancing else {}
    return min((document.gltf.accessors[index].count for index in attributes.values()), default=None)


def instance_matrices(document: Document, node: Node) -> Floats:
    """(instances, 4, 4) from EXT_mesh_gpu_instancing; one identity matrix for an ordinary node."""
    count, instancing = _instance_count(document, node), node.extensions.instancing
    if count is None or instancing is None:
        return np.eye(4)[None]

    def values(semantic: str, default: Floats) -> Floats:
        if semantic not in instancing.attributes:
            return np.tile(default, (count, 1))
        return document.accessors.floats(instancing.attributes[semantic], f"VEC{len(default)}", np.arange(count))

    return compose(
        values("TRANSLATION", np.zeros(3)), values("ROTATION", IDENTITY_QUATERNION), values("SCALE", np.ones(3))
    )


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


class Scene:
    """Nodes are the file's own indices. The arrays are shared between callers: copy one before changing it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        tree = document.tree
        local, world = _matrices(document)
        self.roots: list[int] = tree.roots
        self.nodes: list[int] = tree.descend(tree.roots)
        self.parent: dict[int, int | None] = {node: tree.parent[node] for node in self.nodes}
        self.children: dict[int, list[int]] = {node: tree.children[node] for node in self.nodes}
        self.local: dict[int, Floats] = {node: local[node] for node in self.nodes}
        self.world: dict[int, Floats] = {node: world[node] for node in self.nodes}
        self._placed = place_meshes(document, self.nodes, world)
        self.triangle_count: int = sum(len(placed.triangles) for placed in self._placed.values())

    def subtree(self, node: int) -> list[int]:
        """The node and all below it, parents first."""
        return self.document.tree.descend([node])

    def triangles(self, node: int) -> Floats:
        """(n, 3, 3): the node's own mesh, anticlockwise from outside, with skin, morphs and instances applied."""
        return self._placed.get(node, EMPTY_MESH).triangles

    def materials(self, node: int) -> Ints:
        """The material of each of `triangles(node)`, or -1."""
        return self._placed.get(node, EMPTY_MESH).materials

    def joints(self, node: int) -> Ints:
        """For each of `triangles(node)`, the node of its dominant joint, or -1 if it is not skinned."""
        return self._placed.get(node, EMPTY_MESH).joints

    def carried_triangles(self, without: Collection[int] = ()) -> dict[int, Floats]:
        """The triangles that move with each node: its own rigid mesh, and the skinned ones that it dominates.

        Each triangle belongs to exactly one node. The meshes of the nodes in `without` are left out.
        """
        pieces: dict[int, list[Floats]] = {}
        for node, placed in self._placed.items():
            if node in without or not len(placed.triangles):
                continue
            if (placed.joints < 0).all():
                pieces.setdefault(node, []).append(placed.triangles)
                continue
            order = np.argsort(placed.joints, kind="stable")
            joints, starts = np.unique(placed.joints[order], return_index=True)
            for joint, rows in zip(joints.tolist(), np.split(order, starts[1:]), strict=True):
                pieces.setdefault(joint if joint in self.parent else node, []).append(placed.triangles[rows])
        return {node: each[0] if len(each) == 1 else np.concatenate(each) for node, each in pieces.items()}

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the bounding box of all triangles; zeros if there are none."""
        boxes = [bounding_box(placed.triangles) for placed in self._placed.values() if len(placed.triangles)]
        return bounding_box(np.array(boxes)) if boxes else np.zeros((2, 3))

    def parent_world(self, node: int) -> Floats:
        """The world transform of the node's parent; the identity for a root."""
        return np.eye(4) if (parent := self.parent[node]) is None else self.world[parent]

    def count_in_subtrees(self, counted: Collection[int]) -> dict[int, int]:
        """For each node, how many of the `counted` nodes lie at or below it."""
        counts = {node: int(node in counted) for node in self.nodes}
        for node in reversed(self.nodes):
            if (parent := self.parent[node]) is not None:
                counts[parent] += counts[node]
        return counts


def _matrices(document: Document) -> tuple[Floats, Floats]:
    """Local and world transforms of every node in the file, since a skin's joints may lie outside the scene."""
    tree = document.tree
    with np.errstate(all="ignore"):
        local = local_matrices(document.nodes)
        world = local.copy()
        for node in tree.descend(node for node, parent in enumerate(tree.parent) if parent is None):
            if (parent := tree.parent[node]) is not None:
                world[node] = world[parent] @ local[node]
    is_finite = ((np.abs(local) < MAX_COORDINATE) & (np.abs(world) < MAX_COORDINATE)).all(axis=(1, 2))
    if not is_finite.all():
        raise HingelineError(
            f"{document.name}: nodes[{is_finite.argmin()}] is moved or scaled beyond {MAX_COORDINATE:g}. "
            "Mend its transform."
        )
    return local, world
