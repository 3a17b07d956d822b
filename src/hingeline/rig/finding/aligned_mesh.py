"""A model's triangles in the aircraft's axes, by node, and the candidates for parts among them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.common.geometry import NO_TRIANGLES, area_vectors, bounding_box, centroid, overlaps_box, triangle_bounds
from hingeline.gltf.scene import Scene
from hingeline.rig.kinds import ParsedName
from hingeline.rig.metadata import is_cap
from hingeline.rig.part import Hinge, Side, make_hinge
from hingeline.shape.frame import Frame


def triangles_by_node(scene: Scene, helpers: Collection[int]) -> dict[int, Floats]:
    """The world triangles that move with each node, without helper meshes and cap faces."""
    caps = [node for node in scene.nodes if is_cap(scene.document.nodes[node].extras)]
    return scene.carried_triangles(without={*helpers, *caps})


def group_by_gaps(coordinates: Floats, gap: float) -> Ints:
    """A group number for each triangle, from its (n, 3) coordinates on one axis. Gaps separate the groups."""
    starts, ends = coordinates.min(axis=1), coordinates.max(axis=1)
    order = np.argsort(starts, kind="stable")
    runs = np.zeros(len(order), np.int64)
    runs[order[1:]] = np.cumsum(starts[order[1:]] > np.maximum.accumulate(ends[order])[:-1] + gap)
    return runs


class AlignedMesh:
    """Points are [aft, right, up] in the file's units, with right = 0 on the centreline.

    `own` holds the triangles that move with each node, without its descendants'.
    """

    def __init__(self, scene: Scene, frame: Frame, carried: dict[int, Floats]) -> None:
        self.scene, self.frame = scene, frame.squared()
        self.own = {node: self.frame.from_world(triangles) for node, triangles in carried.items()}
        self.boxes = {node: bounding_box(triangles) for node, triangles in self.own.items()}
        self._triangle_bounds: dict[int, tuple[Floats, Floats]] = {}
        self.box = bounding_box(np.array(list(self.boxes.values()))) if self.own else np.zeros((2, 3))
        self.length, self.span, self.height = (self.box[1] - self.box[0]).tolist()
        self.size: float = max(self.length, self.span)

    def triangles(self, nodes: Iterable[int]) -> Floats:
        return np.concatenate([NO_TRIANGLES, *(self.own[node] for node in nodes if node in self.own)])

    def subtree_triangles(self, *nodes: int) -> Floats:
        """The triangles of these nodes and of all their descendants."""
        return self.triangles(self.with_descendants(nodes))

    def world_hinge(self, point: Floats, direction: Floats) -> Hinge:
        """A line in these axes, as a hinge in the file's world."""
        return make_hinge(self.frame.to_world(point), direction @ self.frame.rotation)

    def with_descendants(self, nodes: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(below for node in nodes for below in self.scene.subtree(node)))

    @cached_property
    def meshes_below(self) -> dict[int, int]:
        """How many nodes carry triangles in each node's subtree."""
        return self.scene.count_in_subtrees(self.own)

    @cached_property
    def planform_aft(self) -> float:
        """The centre of the plan area, which is a little behind the centre of mass."""
        triangles = self.triangles(self.own)
        shown = np.abs(area_vectors(triangles)[:, 2])
        return float(shown @ triangles[..., 0].mean(axis=1) / shown.sum()) if shown.any() else 0.0

    def station(self, point: Floats) -> float:
        """A point's position along the length: 0 at the nose and 1 at the tail."""
        return float((point[0] - self.box[0, 0]) / self.length) if self.length > 0.0 else 0.5

    def side_of(self, triangles: Floats) -> Side:
        """ "centre" also for triangles that are on both sides."""
        leftmost, rightmost = triangles[..., 1].min(), triangles[..., 1].max()
        right = float(centroid(triangles)[1])
        straddles = min(-leftmost, rightmost) > 0.35 * max(-leftmost, rightmost)
        is_upright = rightmost - leftmost < 0.3 * np.ptp(triangles[..., 2])
        if straddles or abs(right) <= (0.02 if is_upright else 0.004) * self.span:
            return "centre"
        return "right" if right > 0.0 else "left"

    def near(self, region: Floats, without: Collection[int]) -> Floats:
        """The triangles whose bounding boxes overlap a box, leaving out the nodes in `without`."""
        nodes, boxes = self._index
        found = [NO_TRIANGLES]
        for place in np.flatnonzero(overlaps_box(boxes[:, 0].T, boxes[:, 1].T, region)):
            if (node := nodes[place]) not in without:
                found.append(self.own[node][overlaps_box(*self._bounds(node), region)])
        return np.concatenate(found)

    @cached_property
    def _index(self) -> tuple[list[int], Floats]:
        return list(self.boxes), np.array(list(self.boxes.values())).reshape(-1, 2, 3)

    def _bounds(self, node: int) -> tuple[Floats, Floats]:
        if node not in self._triangle_bounds:
            self._triangle_bounds[node] = triangle_bounds(self.own[node])
        return self._triangle_bounds[node]


@dataclass(frozen=True, eq=False)
class Candidate:
    """Geometry that a node's name suggests is a part."""

    node: int
    """The node whose name was parsed."""
    name: str
    parsed: ParsedName
    moving_nodes: tuple[int, ...]
    """The nodes to move."""
    meshes: tuple[int, ...]
    """The nodes at and below those that hold its triangles, leaving out any that is named as a part itself."""
    triangles: Floats

    @property
    def kind(self) -> str:
        return self.parsed.kind or "other"


class CandidateBuilder:
    def __init__(self, airframe: AlignedMesh, parsed_names: Mapping[int, ParsedName], claimed: Collection[int]) -> None:
        """`claimed` are the nodes that never join an ancestor's candidate: named or declared parts."""
        self._airframe, self._readings, self._claimed = airframe, parsed_names, claimed

    def whole(self, node: int, name: str) -> Candidate | None:
        """One candidate for the whole subtree. None if moving it would also move another part's geometry."""
        meshes = self._meshes(node)
        if not meshes or (node not in self._airframe.own and len(meshes) < self._airframe.meshes_below[node]):
            return None
        return self._candidate(node, name, node)

    def pieces(self, node: int, name: str) -> list[Candidate]:
        """One candidate for each of the topmost meshes in the subtree."""
        return [self._candidate(node, name, moving_node) for moving_node in self._walk(node, into_meshes=False)]

    def _candidate(self, node: int, name: str, moving_node: int) -> Candidate:
        meshes = self._meshes(moving_node)
        return Candidate(node, name, self._readings[node], (moving_node,), meshes, self._airframe.triangles(meshes))

    def _meshes(self, node: int) -> tuple[int, ...]:
        return tuple(self._walk(node, into_meshes=True))

    def _walk(self, top: int, *, into_meshes: bool) -> Iterator[int]:
        waiting = [top]
        while waiting:
            node = waiting.pop()
            if node in self._airframe.own:
                yield node
            if into_meshes or node not in self._airframe.own:
                waiting += [
                    child for child in reversed(self._airframe.scene.children[node]) if child not in self._claimed
                ]
