"""The default scene as loaded: where each node is, and its triangles in world space."""

from functools import cached_property

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.gltf.document import Document
from hingeline.gltf.placing import FARTHEST, NOTHING, place_meshes
from hingeline.gltf.transforms import local_matrices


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
        return self._placed.get(node, NOTHING).triangles

    def materials(self, node: int) -> Ints:
        """The material of each of `triangles(node)`, or -1."""
        return self._placed.get(node, NOTHING).materials

    def joints(self, node: int) -> Ints:
        """The node of the joint that most moves each of `triangles(node)`, or -1 where no skin does."""
        return self._placed.get(node, NOTHING).joints

    def joint_triangles(self, joint: int) -> Floats:
        """The triangles, of any skinned mesh, that this joint moves more than any other does."""
        pieces = [self.triangles(node)[rows] for node, rows in self._skinned.get(joint, [])]
        return np.concatenate([NOTHING.triangles, *pieces])

    def carried(self, node: int) -> tuple[Floats, Ints]:
        """The triangles that follow this node, as a rigid mesh or as a joint, and their materials.

        Each triangle of the scene is carried by exactly one node.
        """
        own = self._placed.get(node, NOTHING)
        if node not in self._skinned and (own.joints < 0).all():
            return own.triangles, own.materials
        pieces = [(node, np.flatnonzero(own.joints < 0)), *self._skinned.get(node, [])]
        return (
            np.concatenate([self.triangles(mesh_node)[rows] for mesh_node, rows in pieces]),
            np.concatenate([self.materials(mesh_node)[rows] for mesh_node, rows in pieces]),
        )

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and the highest corner of all triangles; zeros if there are none."""
        low, high = np.full(3, np.inf), np.full(3, -np.inf)
        for placed in self._placed.values():
            if len(placed.triangles):
                by_axis = placed.triangles.reshape(-1, 3).T.copy()  # rows reduce many times faster than columns
                low, high = np.minimum(low, by_axis.min(axis=1)), np.maximum(high, by_axis.max(axis=1))
        return np.array([low, high]) if self.triangle_count else np.zeros((2, 3))

    @cached_property
    def _skinned(self) -> dict[int, list[tuple[int, Ints]]]:
        """For each joint, the mesh nodes that it moves and the rows of their triangles."""
        moved: dict[int, list[tuple[int, Ints]]] = {}
        for node, placed in self._placed.items():
            rows = np.flatnonzero(placed.joints >= 0)
            if len(rows):
                rows = rows[np.argsort(placed.joints[rows], kind="stable")]
                joints, starts = np.unique(placed.joints[rows], return_index=True)
                for joint, group in zip(joints.tolist(), np.split(rows, starts[1:]), strict=True):
                    moved.setdefault(joint if joint in self.parent else node, []).append((node, group))
        return moved


def _matrices(document: Document) -> tuple[Floats, Floats]:
    """Local and world transforms of every node in the file, since a skin's joints may lie outside the scene."""
    tree = document.tree
    with np.errstate(all="ignore"):
        local = local_matrices(document.nodes)
        world = local.copy()
        for node in tree.descend(node for node, parent in enumerate(tree.parent) if parent is None):
            if (parent := tree.parent[node]) is not None:
                world[node] = world[parent] @ local[node]
    sound = ((np.abs(local) < FARTHEST) & (np.abs(world) < FARTHEST)).all(axis=(1, 2))
    if not sound.all():
        raise HingelineError(
            f"{document.name}: nodes[{sound.argmin()}] is moved or scaled beyond {FARTHEST:g}. Mend its transform."
        )
    return local, world
