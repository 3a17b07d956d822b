"""Who is whose parent, and which nodes the default scene holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from hingeline.common.errors import HingelineError
from hingeline.gltf import limits
from hingeline.gltf.schema import Gltf


@dataclass(frozen=True)
class Tree:
    parent: list[int | None]
    children: list[list[int]]
    roots: list[int]  # of the default scene
    shared: list[int]  # nodes that the file puts in more than one place

    def descend(self, starts: Iterable[int]) -> list[int]:
        """The nodes and all below them, depth first, parents before children."""
        found, pending = [], list(starts)[::-1]
        while pending:
            found.append(node := pending.pop())
            pending += reversed(self.children[node])
        return found


def read_tree(gltf: Gltf, name: str) -> Tree:
    """A node that the file puts in several places stays under its last parent."""
    _require_no_cycle(gltf, name)
    parent: list[int | None] = [None] * len(gltf.nodes)
    shared = set()
    for index, node in enumerate(gltf.nodes):
        for child in node.children:
            if parent[child] is not None:
                shared.add(child)
            parent[child] = index
    if gltf.scenes:
        listed = gltf.scenes[gltf.scene if gltf.scene < len(gltf.scenes) else 0].nodes
    else:
        listed = [node for node, above in enumerate(parent) if above is None]
    roots = _settle_roots(listed, parent, shared)
    children = [
        [child for child in dict.fromkeys(node.children) if parent[child] == index]
        for index, node in enumerate(gltf.nodes)
    ]
    return Tree(parent, children, roots, sorted(shared))


def _settle_roots(listed: list[int], parent: list[int | None], shared: set[int]) -> list[int]:
    """Some exporters list children in the scene too. They stay children if the scene holds them anyway."""
    roots, in_scene = [], set(listed)
    for node in dict.fromkeys(listed):
        above = parent[node]
        if above is not None:
            shared.add(node)
        while above is not None and above not in in_scene:
            above = parent[above]
        if above is None:
            parent[node] = None
            roots.append(node)
    return roots


def _require_no_cycle(gltf: Gltf, name: str) -> None:
    """Peel off the nodes without a parent, a level at a time (Kahn, 1962). A cycle never peels."""
    parents = [0] * len(gltf.nodes)
    for node in gltf.nodes:
        for child in node.children:
            parents[child] += 1
    level, depth = [node for node, count in enumerate(parents) if not count], 0
    while level:
        depth += 1
        below = []
        for index in level:
            for child in gltf.nodes[index].children:
                parents[child] -= 1
                if not parents[child]:
                    below.append(child)
        level = below
    if any(parents):
        above = {child: index for index, node in enumerate(gltf.nodes) if parents[index] for child in node.children}
        looped = next(iter(above))
        for _ in above:
            looped = above[looped]
        raise HingelineError(f"{name}: nodes[{looped}] is its own ancestor, in a cycle. Mend its 'children'.")
    limits.require_within(limits.NODE_DEPTH, depth, "levels of nodes", name)
