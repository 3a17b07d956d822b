"""Put a pivot above a part's nodes: HINGE_ on the hinge, CTRL_ to move, and MOUNT_ to lead back to the parent's axes.

The nodes keep their own transforms, so clips, skins and extensions that name them work as before.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.draft import Draft
from hingeline.gltf.materials import entries
from hingeline.gltf.parse import Json
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import rest_pose
from hingeline.rig.export.poses import IDENTITY, Pose, is_sheared, there_and_back, unevenness
from hingeline.rig.motion import inverse, unit
from hingeline.rig.part import Part
from hingeline.shape.frame import Frame


@dataclass(frozen=True, eq=False)
class Mover:
    """A node of the written file that moves for a part."""

    node: int
    rest: Pose
    axis_parent: Floats
    """What it turns about, or how far it slides for one unit of the file's world."""


def is_flattened(scene: Scene, part: Part) -> bool:
    """Below a parent that is scaled flat, no pivot can stand square."""
    return any(unevenness(_above(scene, node)) > 1.0 - 1e-9 for node in part.nodes)


def moves_true(scene: Scene, part: Part) -> bool:
    """Whether an engine can move the part's own nodes without shearing them."""
    is_even = part.motion == "translation" or all(unevenness(_above(scene, node)) < 1e-4 for node in part.nodes)
    return is_even and not any(is_sheared(scene.local[node]) for node in part.nodes)


def own_movers(scene: Scene, part: Part) -> list[Mover]:
    movers = []
    for node in part.nodes:
        above = _above(scene, node)
        axis = inverse(above)[:3, :3] @ np.array(part.hinge.axis)
        if part.motion == "rotation":
            axis = unit(axis) * np.sign(np.linalg.det(above))
        movers.append(Mover(node, Pose(*rest_pose(scene.document.nodes[node])), axis))
    return movers


class Pivots:
    def __init__(self, draft: Draft, scene: Scene, frame: Frame) -> None:
        self._draft, self._scene, self._frame = draft, scene, frame
        self._names = {node.name for node in scene.document.nodes}

    def add(self, part: Part, extras: Json) -> list[Mover]:
        """One pivot for each parent, so that every node still follows what it followed."""
        scenes = entries(self._draft.json, "scenes")
        siblings: dict[tuple[int | None, tuple[bool, ...]], list[int]] = {}
        for node in part.nodes:
            listed = tuple(node in entries(scene, "nodes") for scene in scenes)
            siblings.setdefault((self._scene.parent[node], listed), []).append(node)
        return [self._pivot(part, nodes, extras) for nodes in siblings.values()]

    def _pivot(self, part: Part, nodes: list[int], extras: Json) -> Mover:
        above = _above(self._scene, nodes[0])
        # A slide is measured in the file's world units; a turn may as well keep its parent's scale.
        size = 1.0 if part.motion == "translation" else float(np.cbrt(abs(np.linalg.det(above))))
        (*evening, hinge), back = there_and_back(inverse(above) @ self._world_from_hinge(part, size))
        chain = [
            *(("SCALE", pose) for pose in evening),
            ("HINGE", hinge),
            ("CTRL", IDENTITY),
            *zip(("UNSCALE", "MOUNT")[-len(back) :], back, strict=True),
        ]
        content, name = self._draft.json, self._unused(part.name.removeprefix("CTRL_"))
        first = len(content["nodes"])
        parent = self._scene.parent[nodes[0]]
        if parent is None:
            for scene in entries(content, "scenes"):
                _replace(entries(scene, "nodes"), nodes, first)
        else:
            _replace(content["nodes"][parent]["children"], nodes, first)
        for index, (role, pose) in enumerate(chain, first):
            node = {"name": f"{role}_{name}", **pose.json(), "children": nodes if role == "MOUNT" else [index + 1]}
            self._draft.add("nodes", node | ({"extras": extras} if role == "CTRL" else {}))
        return Mover(first + len(evening) + 1, IDENTITY, np.array([1.0, 0.0, 0.0]))

    def _world_from_hinge(self, part: Part, size: float) -> Floats:
        """X runs along the hinge. Y is up, or aft for a hinge that stands upright."""
        axis = np.array(part.hinge.axis)
        aft, _, up = self._frame.rotation
        third = unit(np.cross(axis, up if abs(axis @ up) < 0.7 or abs(axis @ aft) > 0.7 else aft))
        matrix = np.eye(4)
        matrix[:3, :3] = size * np.column_stack([axis, np.cross(third, axis), third])
        matrix[:3, 3] = part.hinge.point
        return matrix

    def _unused(self, wanted: str) -> str:
        name, count = wanted, 1
        while f"CTRL_{name}" in self._names or f"HINGE_{name}" in self._names:
            count += 1
            name = f"{wanted}_{count}"
        self._names.add(f"CTRL_{name}")
        return name


def _above(scene: Scene, node: int) -> Floats:
    return np.eye(4) if (parent := scene.parent[node]) is None else scene.world[parent]


def _replace(siblings: list[int], nodes: Sequence[int], pivot: int) -> None:
    siblings[:] = dict.fromkeys(pivot if node in nodes else node for node in siblings)
