"""A model's triangles in the aircraft's own axes, and which node carries each."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import area_vectors, bounding_box, centroid
from hingeline.gltf.scene import Scene
from hingeline.rig.kinds import ParsedName
from hingeline.rig.metadata import is_cap
from hingeline.rig.part import Side
from hingeline.shape.frame import Frame

NO_TRIANGLES = np.zeros((0, 3, 3))


def triangles_by_node(scene: Scene, helpers: Collection[int]) -> dict[int, Floats]:
    """The world triangles that follow each node, as its mesh or as a bone, helpers and linings aside."""
    pieces: dict[int, list[Floats]] = {}
    for node in scene.nodes:
        triangles, joints = scene.triangles(node), scene.joints(node)
        if node in helpers or not len(triangles) or is_cap(scene.document.nodes[node].extras):
            continue
        if (joints < 0).all():
            pieces.setdefault(node, []).append(triangles)
            continue
        order = np.argsort(joints, kind="stable")
        bones, starts = np.unique(joints[order], return_index=True)
        for bone, rows in zip(bones.tolist(), np.split(order, starts[1:]), strict=True):
            pieces.setdefault(bone if bone in scene.parent else node, []).append(triangles[rows])
    return {node: each[0] if len(each) == 1 else np.concatenate(each) for node, each in pieces.items()}


class AlignedMesh:
    """Points are [aft, right, up] in the file's units, with right = 0 on the centreline."""

    def __init__(self, scene: Scene, frame: Frame, carried: dict[int, Floats]) -> None:
        self.scene, self.frame = scene, frame.squared()
        self.own = {node: self.frame.from_world(triangles) for node, triangles in carried.items()}
        self._boxes = {node: bounding_box(triangles) for node, triangles in self.own.items()}
        self._reaches: dict[int, tuple[Floats, Floats]] = {}
        self.box = bounding_box(np.array(list(self._boxes.values()))) if self.own else np.zeros((2, 3))
        self.length, self.span, self.height = (self.box[1] - self.box[0]).tolist()
        self.size: float = max(self.length, self.span)

    def triangles(self, nodes: Iterable[int]) -> Floats:
        return np.concatenate([NO_TRIANGLES, *(self.own[node] for node in nodes if node in self.own)])

    def with_descendants(self, nodes: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(below for node in nodes for below in self.scene.subtree(node)))

    @cached_property
    def meshes_below(self) -> dict[int, int]:
        """How many nodes carry triangles in each node's subtree."""
        counts = {node: int(node in self.own) for node in self.scene.nodes}
        for node in reversed(self.scene.nodes):
            if (parent := self.scene.parent[node]) is not None:
                counts[parent] += counts[node]
        return counts

    @cached_property
    def planform_aft(self) -> float:
        """The middle of the area that shows from above and below, which is a little behind the centre of mass."""
        triangles = self.triangles(self.own)
        shown = np.abs(area_vectors(triangles)[:, 2])
        return float(shown @ triangles[..., 0].mean(axis=1) / shown.sum()) if shown.any() else 0.0

    def station(self, point: Floats) -> float:
        """0 at the nose and 1 at the tail."""
        return float((point[0] - self.box[0, 0]) / self.length) if self.length > 0.0 else 0.5

    def side_of(self, triangles: Floats) -> Side:
        """Centre also stands for both sides at once."""
        leftmost, rightmost = triangles[..., 1].min(), triangles[..., 1].max()
        right = float(centroid(triangles)[1])
        straddles = min(-leftmost, rightmost) > 0.35 * max(-leftmost, rightmost)
        is_upright = rightmost - leftmost < 0.3 * np.ptp(triangles[..., 2])
        if straddles or abs(right) <= (0.02 if is_upright else 0.004) * self.span:
            return "centre"
        return "right" if right > 0.0 else "left"

    def near(self, region: Floats, without: Collection[int]) -> Floats:
        """The triangles whose boxes meet a box, but for those of some nodes."""
        nodes, boxes = self._index
        found = [NO_TRIANGLES]
        for place in np.flatnonzero(_meets(boxes[:, 0].T, boxes[:, 1].T, region)):
            if (node := nodes[place]) not in without:
                found.append(self.own[node][_meets(*self._reach(node), region)])
        return np.concatenate(found)

    @cached_property
    def _index(self) -> tuple[list[int], Floats]:
        return list(self._boxes), np.array(list(self._boxes.values())).reshape(-1, 2, 3)

    def _reach(self, node: int) -> tuple[Floats, Floats]:
        if node not in self._reaches:
            a, b, c = self.own[node].transpose(1, 2, 0)
            self._reaches[node] = np.minimum(np.minimum(a, b), c, order="C"), np.maximum(np.maximum(a, b), c, order="C")
        return self._reaches[node]


def _meets(low: Floats, high: Floats, region: Floats) -> Bools:
    """`low` and `high` are (3, n)."""
    meets: Bools = np.logical_and.reduce((low <= region[1, :, None]) & (high >= region[0, :, None]))
    return meets


@dataclass(frozen=True, eq=False)
class Candidate:
    node: int
    """The one whose name was read."""
    name: str
    reading: ParsedName
    movers: tuple[int, ...]
    """The nodes to move."""
    meshes: tuple[int, ...]
    """The nodes at and below those that carry its triangles. What has a name of its own is not among them."""
    triangles: Floats

    @property
    def kind(self) -> str:
        return self.reading.kind or "other"


class CandidateBuilder:
    def __init__(self, airframe: AlignedMesh, readings: Mapping[int, ParsedName], claimed: Collection[int]) -> None:
        """`claimed` are the nodes that speak for themselves: those named like parts, and those rigged."""
        self._airframe, self._readings, self._claimed = airframe, readings, claimed

    def whole(self, node: int, name: str) -> Candidate | None:
        """All that a name covers, if it can be moved without moving another's geometry."""
        meshes = self._meshes(node)
        if not meshes or (node not in self._airframe.own and len(meshes) < self._airframe.meshes_below[node]):
            return None
        return self._candidate(node, name, node)

    def pieces(self, node: int, name: str) -> list[Candidate]:
        """What a name covers, one candidate for each mesh nearest below it."""
        return [self._candidate(node, name, mover) for mover in self._walk(node, into_meshes=False)]

    def _candidate(self, node: int, name: str, mover: int) -> Candidate:
        meshes = self._meshes(mover)
        return Candidate(node, name, self._readings[node], (mover,), meshes, self._airframe.triangles(meshes))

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
