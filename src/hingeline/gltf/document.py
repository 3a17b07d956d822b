"""A glTF model in memory: its JSON, node hierarchy, materials, buffers and images."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.gltf import limits
from hingeline.gltf.accessors import Accessors, DracoMesh, decode_draco
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.schema import Gltf, Mesh, Node, Skin


@dataclass(frozen=True)
class Tree:
    """The node hierarchy. Lists are by node index."""

    parent: list[int | None]
    children: list[list[int]]
    roots: list[int]  # of the default scene
    shared: list[int]  # nodes that the file puts in more than one place

    def descend(self, starts: Iterable[int]) -> list[int]:
        """The nodes and all their descendants, depth first, parents before children."""
        found, pending = [], list(starts)[::-1]
        while pending:
            found.append(node := pending.pop())
            pending += reversed(self.children[node])
        return found


def read_tree(gltf: Gltf, name: str) -> Tree:
    """A node that the file lists under several parents stays under the last."""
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
    roots = _scene_roots(listed, parent, shared)
    children = [
        [child for child in dict.fromkeys(node.children) if parent[child] == index]
        for index, node in enumerate(gltf.nodes)
    ]
    return Tree(parent, children, roots, sorted(shared))


def _scene_roots(listed: list[int], parent: list[int | None], shared: set[int]) -> list[int]:
    """Some exporters list child nodes in the scene too. They stay children if an ancestor is in the scene."""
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
    """Topological sort (Kahn, 1962): remove parentless nodes level by level. What remains is a cycle."""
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


@dataclass(frozen=True)
class Material:
    """What decides whether a material can be seen through."""

    name: str = ""
    alpha_mode: str = "OPAQUE"
    alpha: float = 1.0
    """The base colour's alpha, which an OPAQUE material ignores."""
    transmission: float = 0.0


def read_material(raw: Any) -> Material:
    """A malformed material gets default values, and never stops a load."""
    rough, glossy = (
        json_member(raw, "pbrMetallicRoughness"),
        json_member(raw, "extensions", "KHR_materials_pbrSpecularGlossiness"),
    )
    colour = json_list(rough, "baseColorFactor") or json_list(glossy, "diffuseFactor")
    return Material(
        name=str(json_member(raw, "name") or ""),
        alpha_mode=str(json_member(raw, "alphaMode") or "OPAQUE"),
        alpha=_fraction([*colour, 1, 1, 1, 1][3], 1.0),
        transmission=_fraction(json_member(raw, "extensions", "KHR_materials_transmission", "transmissionFactor"), 0.0),
    )


def _fraction(value: Any, default: float) -> float:
    return float(min(max(value, 0), 1)) if isinstance(value, int | float) else default


@dataclass(eq=False, repr=False)
class Document:
    """A model that has been read and checked, with the contents of every file that it needs."""

    name: str  # the file's name, for messages
    json: Json  # whole, so that a rewrite loses nothing
    gltf: Gltf  # the same, typed; every index in it has been checked
    tree: Tree
    buffers: list[bytes | memoryview | None]  # None where a buffer is absent and nothing needs it
    images: dict[int, bytes | memoryview] = field(default_factory=dict)  # those that could be found, by image index
    path: Path | None = None
    sources: list[Path] = field(default_factory=list)  # every file that was read
    sidecars: dict[str, bytes] = field(default_factory=dict)  # the .rig.toml files in its zip, by names for messages
    warnings: list[UserMessage] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return self.gltf.nodes

    @property
    def meshes(self) -> list[Mesh]:
        return self.gltf.meshes

    @property
    def skins(self) -> list[Skin]:
        return self.gltf.skins

    @cached_property
    def materials(self) -> list[Material]:
        return [read_material(raw) for raw in json_list(self.json, "materials")]

    @cached_property
    def accessors(self) -> Accessors:
        return Accessors(self.gltf, self.buffers, self.name)

    @cached_property
    def draco(self) -> dict[int, DracoMesh]:
        return decode_draco(self.accessors)

    def warn(self, cause: str, *remedies: str) -> None:
        line = UserMessage(cause, *remedies, place=self.name)
        if len(self.warnings) < 100 and line not in self.warnings:
            self.warnings.append(line)
