"""Write a model with its rig: a pivot and extras for each part, baked clips, and metadata.

A pivot is three nested nodes above the part's own: HINGE_ on the hinge, CTRL_ to move, and MOUNT_ to return to the
parent's axes. The part's nodes keep their transforms, so clips, skins and extensions work as before.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import msgspec
import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import invert_transform, unit
from hingeline.gltf.build import Draft
from hingeline.gltf.parse import Json, json_list, normalize_json
from hingeline.gltf.prune import can_renumber, prune_data
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import (
    IDENTITY_POSE,
    NodePose,
    is_sheared,
    pose_chain_and_inverse,
    rest_pose,
    scale_anisotropy,
)
from hingeline.gltf.write import texture_slots, to_draft
from hingeline.rig.baking import AnimatedNode, bake, baked_clips
from hingeline.rig.finding.aligned_mesh import AlignedMesh, triangles_by_node
from hingeline.rig.finding.extras import BadExtrasError, declared_part, is_rigged
from hingeline.rig.metadata import (
    EXTRAS_KEY,
    Axis,
    PivotMetadata,
    RigMetadata,
    apply_pivot_metadata,
    is_cap,
    metadata_holders,
    names_crc32,
)
from hingeline.rig.part import Part, Side
from hingeline.rig.resaved import store_by_name
from hingeline.rig.rig import Rig
from hingeline.rig.senses import stated_sense, with_group_and_positive
from hingeline.shape.frame import Frame

_FLATTENED = "its parent is scaled flat, so no pivot can stand there: apply the scale"

RIG_KEYS = (
    "ctrl_type",
    "axis",
    "unit",
    "deg_per_unit",
    "min",
    "max",
    "rest",
    "group",
    "positive",
    "rate",
    "kind",
    "side",
    EXTRAS_KEY,
)


@dataclass(frozen=True)
class WrittenRig:
    parts: tuple[Part, ...]
    """As they were found in the source."""
    clips: tuple[str, ...]
    """The names of the baked clips."""
    forward: str
    up: str
    warnings: tuple[str, ...]


def rigged_glb(rig: Rig, *, clips: bool = False) -> tuple[bytes, WrittenRig]:
    """The GLB, and what was written. Clips that were baked before are updated, even without `clips`."""
    draft, scene = to_draft(rig.document), rig.scene
    pivots, declared = PivotWriter(draft, scene, rig.frame), declared_parts(rig)
    moving_nodes: dict[str, list[AnimatedNode]] = {}
    flattened = []
    for part in (part for part in rig.parts if part.motion != "clip"):
        is_declared = part.nodes in declared and is_same_part(declared[part.nodes], part)
        if is_flattened(scene, part):
            flattened.append(part)
        elif is_declared and moves_without_shear(scene, part):
            moving_nodes[part.name] = animated_nodes(scene, part)
        else:
            moving_nodes[part.name] = pivots.add(part, part_extras(part))
    moving = {moving_node.node for each in moving_nodes.values() for moving_node in each}
    for node in (node for nodes in declared for node in nodes if node not in moving):
        extras = draft.json["nodes"][node]["extras"]
        draft.json["nodes"][node]["extras"] = {key: value for key, value in extras.items() if key not in RIG_KEYS}
    baked = bake(draft, rig, moving_nodes) if clips or baked_clips(rig) else []
    parts = tuple(part for part in rig.parts if part not in flattened)
    draft.json = normalize_json(draft.json)  # as it will be read, so that rigging it again gives the same bytes
    if can_renumber(draft.json):
        drop_unused_cap_uvs(draft.json)
        prune_data(draft, rig.document.name)
    _write_metadata(draft, rig, parts, [(part.nodes[0], part.name, _FLATTENED) for part in flattened])
    warnings = [f"{rig.document.name}: {part.name} is left out: {_FLATTENED}." for part in flattened]
    return draft.glb(), WrittenRig(parts, tuple(baked), rig.forward, rig.up, (*rig.document.warnings, *warnings))


def drop_unused_cap_uvs(content: Json) -> None:
    """A cap face has the texture coordinates of the skin beside it, which keep its vertices from merging."""
    caps = (node["mesh"] for node in json_list(content, "nodes") if "mesh" in node and is_cap(node.get("extras")))
    for primitive in (each for mesh in caps for each in json_list(content["meshes"][mesh], "primitives")):
        if "material" not in primitive or not any(texture_slots(content["materials"][primitive["material"]])):
            attributes = primitive.get("attributes", {}).items()
            primitive["attributes"] = {key: n for key, n in attributes if not key.startswith(("TEXCOORD_", "TANGENT"))}


def _write_metadata(draft: Draft, rig: Rig, parts: tuple[Part, ...], left_out: list[tuple[int, str, str]]) -> None:
    names = [node.name for node in rig.document.nodes]
    names += [node["name"] for node in json_list(draft.json, "nodes")[len(names) :]]
    helpers, skipped = dict.fromkeys(rig.helpers, "a helper"), list(left_out)
    for each in rig.skipped:
        if each.node in helpers and each.why.startswith("set aside: "):
            helpers[each.node] = each.why.removeprefix("set aside: ")
        elif not is_rigged(draft.json["nodes"][each.node].get("extras")):  # bad extras are reported again on each read
            skipped.append((each.node, each.name, each.why))
    metadata = RigMetadata(
        forward=cast(Axis, rig.forward),
        up=cast(Axis, rig.up),
        parts=tuple(part.name for part in parts),
        nodes=len(names),
        names_crc32=names_crc32(names),
        helpers=tuple(sorted((int(node), why) for node, why in helpers.items())),
        skipped=tuple(sorted({(int(node), name, why) for node, name, why in skipped})),
        clips=tuple(_clip_roles(rig)),
    )
    holders = metadata_holders(draft.json)
    if not holders:
        raise HingelineError(
            f"{rig.document.name}: its extras are no JSON object, so the rig has no room. Remove them."
        )
    holders[0]["extras"] = (holders[0].get("extras") or {}) | {EXTRAS_KEY: msgspec.to_builtins(metadata)}
    store_by_name(draft, metadata)


def _clip_roles(rig: Rig) -> Iterator[tuple[int, str, str, Side | None]]:
    driven, baked = {part.clip: part for part in rig.parts if part.motion == "clip"}, baked_clips(rig)
    for clip in rig.clips:
        if (part := driven.get(clip.index)) and part.is_manual_clip:
            yield clip.index, clip.name, "manual", None
        elif part:
            roles = ("gear_retract", "gear_extend") if part.kind == "gear" else ("nozzle_open", "nozzle_close")
            yield clip.index, clip.name, roles[part.sense < 0], part.side
        elif clip.index not in baked:
            yield clip.index, clip.name, "none", None


def part_extras(part: Part) -> Json:
    """The extras that declare a part, such that reading them gives the same part."""
    positive = with_group_and_positive(part).positive
    sense = None if stated_sense(part.kind, part.side, positive) == part.sense else part.sense
    extras: Json = {"ctrl_type": part.motion, "axis": "X", "unit": part.unit}
    if part.unit == "normalized" and part.motion == "rotation":
        extras["deg_per_unit"] = part.deg_per_unit
    extras |= {"min": part.min, "max": part.max, "rest": part.rest, "kind": part.kind, "side": part.side}
    extras |= {
        key: value for key, value in (("group", part.group), ("positive", positive), ("rate", part.rate)) if value
    }
    kept = {key: value for key, value in part.extras.items() if key not in RIG_KEYS}
    pivot = PivotMetadata(part.name, part.radius, sense, part.left_to_clip is not None)
    return extras | kept | {EXTRAS_KEY: msgspec.to_builtins(pivot)}


def declared_parts(rig: Rig) -> dict[tuple[int, ...], Part]:
    """The parts that the model's extras declare, before any overrides, by their nodes."""
    declared = [node for node in rig.scene.nodes if is_rigged(rig.document.nodes[node].extras)]
    airframe = AlignedMesh(rig.scene, rig.frame, triangles_by_node(rig.scene, rig.helpers) if declared else {})
    parts = []
    for node in declared:
        try:
            parts.append(declared_part(airframe, node))
        except BadExtrasError:
            continue
    return {part.nodes: with_group_and_positive(part) for part in apply_pivot_metadata(rig.scene, parts)}


def is_same_part(declared: Part, part: Part) -> bool:
    """Equal but for how they were found, and for the suffix that makes a repeated name unique."""
    alike = replace(declared, name=part.name, why=part.why, source=part.source, left_to_clip=part.left_to_clip)
    return alike == part and bool(re.fullmatch(rf"{re.escape(declared.name)}(_\d+)?", part.name))


def is_flattened(scene: Scene, part: Part) -> bool:
    """Whether a parent has a zero scale, so that no pivot can be placed under it."""
    return any(scale_anisotropy(scene.parent_world(node)) > 1.0 - 1e-9 for node in part.nodes)


def moves_without_shear(scene: Scene, part: Part) -> bool:
    """Whether an engine can move the part's own nodes without shearing them."""
    is_even = part.motion == "translation" or all(
        scale_anisotropy(scene.parent_world(node)) < 1e-4 for node in part.nodes
    )
    return is_even and not any(is_sheared(scene.local[node]) for node in part.nodes)


def animated_nodes(scene: Scene, part: Part) -> list[AnimatedNode]:
    """For a part that needs no pivot: its own nodes."""
    moving_nodes = []
    for node in part.nodes:
        above = scene.parent_world(node)
        axis = invert_transform(above)[:3, :3] @ np.array(part.hinge.axis)
        if part.motion == "rotation":
            axis = unit(axis) * np.sign(np.linalg.det(above))
        moving_nodes.append(AnimatedNode(node, NodePose(*rest_pose(scene.document.nodes[node])), axis))
    return moving_nodes


class PivotWriter:
    def __init__(self, draft: Draft, scene: Scene, frame: Frame) -> None:
        self._draft, self._scene, self._frame = draft, scene, frame
        self._names = {node.name for node in scene.document.nodes}
        self._parents = dict(scene.parent)  # a wheel's pivot goes under the mount of its leg's

    def add(self, part: Part, extras: Json) -> list[AnimatedNode]:
        """Add one pivot per parent of the part's nodes, so that every node keeps its ancestors."""
        scenes = json_list(self._draft.json, "scenes")
        siblings: dict[tuple[int | None, tuple[bool, ...]], list[int]] = {}
        for node in part.nodes:
            listed = tuple(node in json_list(scene, "nodes") for scene in scenes)
            siblings.setdefault((self._parents[node], listed), []).append(node)
        return [self._pivot(part, nodes, extras) for nodes in siblings.values()]

    def _pivot(self, part: Part, nodes: list[int], extras: Json) -> AnimatedNode:
        above = self._scene.parent_world(nodes[0])
        # A translation is in the file's world units, so its pivot is unscaled. A rotation keeps its parent's scale.
        size = 1.0 if part.motion == "translation" else float(np.cbrt(abs(np.linalg.det(above))))
        (*evening, hinge), back = pose_chain_and_inverse(invert_transform(above) @ self._world_from_hinge(part, size))
        chain = [
            *(("SCALE", pose) for pose in evening),
            ("HINGE", hinge),
            ("CTRL", IDENTITY_POSE),
            *zip(("UNSCALE", "MOUNT")[-len(back) :], back, strict=True),
        ]
        content, name = self._draft.json, self._unused(part.name.removeprefix("CTRL_"))
        first = len(content["nodes"])
        parent = self._parents[nodes[0]]
        self._parents |= dict.fromkeys(nodes, first + len(chain) - 1)
        if parent is None:
            for scene in json_list(content, "scenes"):
                _replace_children(json_list(scene, "nodes"), nodes, first)
        else:
            _replace_children(content["nodes"][parent]["children"], nodes, first)
        for index, (role, pose) in enumerate(chain, first):
            node = {"name": f"{role}_{name}", **pose.json(), "children": nodes if role == "MOUNT" else [index + 1]}
            self._draft.add("nodes", node | ({"extras": extras} if role == "CTRL" else {}))
        return AnimatedNode(first + len(evening) + 1, IDENTITY_POSE, np.array([1.0, 0.0, 0.0]))

    def _world_from_hinge(self, part: Part, size: float) -> Floats:
        """X runs along the hinge. Y is up, or aft for a vertical hinge."""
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


def _replace_children(siblings: list[int], nodes: Sequence[int], pivot: int) -> None:
    siblings[:] = dict.fromkeys(pivot if node in nodes else node for node in siblings)
