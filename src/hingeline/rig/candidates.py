"""From named nodes to the pieces of geometry that each name may stand for."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.vocabulary import Reading


@dataclass(frozen=True, eq=False)
class Candidate:
    node: int
    """The one whose name was read."""
    name: str
    reading: Reading
    movers: tuple[int, ...]
    """The nodes to move."""
    meshes: tuple[int, ...]
    """The nodes at and below those that carry its triangles. What has a name of its own is not among them."""
    triangles: Floats

    @property
    def kind(self) -> str:
        return self.reading.kind or "other"


class Gatherer:
    def __init__(self, airframe: Airframe, readings: Mapping[int, Reading], claimed: Collection[int]) -> None:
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
