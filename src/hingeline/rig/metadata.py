"""The metadata that `hingeline rig` stores under the glTF extra `hingeline`.

It is on the file, on each pivot, on each baked clip and on cap faces, so that a rigged file reads back the same.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import structs

from hingeline.common.errors import HingelineError
from hingeline.gltf.clips import Clip
from hingeline.gltf.document import Document
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.scene import Scene
from hingeline.rig.kinds import ParsedName, parse_name
from hingeline.rig.part import Part, Side, Skipped

EXTRAS_KEY = "hingeline"
RIG_VERSION = 1
CAP_EXTRAS = {EXTRAS_KEY: {"lining": True}}
"""The extras of a node of cap faces, which close a cut. It is drawn, but not measured."""

Axis = Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z"]


class RigMetadata(msgspec.Struct, frozen=True):
    """What was decided about the file's first `nodes` nodes. Helpers and skipped nodes have their reasons."""

    rig_version: int = RIG_VERSION
    forward: Axis | None = None
    up: Axis | None = None
    parts: tuple[str, ...] = ()
    nodes: Annotated[int, msgspec.Meta(ge=0)] = 0
    names_crc32: int = 0
    helpers: tuple[tuple[int, str], ...] = ()
    skipped: tuple[tuple[int, str, str], ...] = ()
    clips: tuple[tuple[int, str, str, Side | None], ...] = ()
    """The index, name, role and side of each authored clip."""
    added: tuple[int, ...] = ()
    """Those of the first `nodes` nodes that an editor has added or renamed since."""

    def covers(self, node: int) -> bool:
        return node < self.nodes and node not in self.added

    def clip_roles(self, clips: Sequence[Clip]) -> dict[int, ParsedName]:
        names = {clip.index: clip.name for clip in clips}
        return {index: parsed_role(role, side) for index, name, role, side in self.clips if names.get(index) == name}

    def still_skipped(self, parts: Iterable[Part]) -> list[Skipped]:
        taken = {node for part in parts if part.source == "overrides" for node in part.nodes}
        return [Skipped(node, name, why) for node, name, why in self.skipped if node not in taken]

    def sorted_parts(self, parts: Iterable[Part]) -> tuple[Part, ...]:
        places = {name: place for place, name in enumerate(self.parts)}
        return tuple(sorted(parts, key=lambda part: places.get(part.name, len(places))))


def parsed_role(role: str, side: Side | None) -> ParsedName:
    """What a clip's stated role puts in place of its name. "none" gives an empty one."""
    return {"none": ParsedName(), "manual": ParsedName("other")}.get(role) or replace(parse_name(role), side=side)


class PivotMetadata(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a CTRL_ node stores beyond the documented extras."""

    name: str = ""
    radius: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    sense: Annotated[int, msgspec.Meta(ge=-1, le=1)] | None = None
    left_to_clip: bool = False


def metadata_holders(content: Json) -> list[Json]:
    """The JSON objects whose extras may hold the metadata. Extras that are not an object cannot."""
    holders = [content, content.get("asset"), *(content.get("scenes") or [])]
    return [each for each in holders if isinstance(each, dict) and isinstance(each.get("extras") or {}, dict)]


def read_metadata(document: Document) -> RigMetadata:
    """Empty for a file that has none. If another tool has renumbered or renamed the nodes, only the axes are kept."""
    found = (json_member(holder, "extras", EXTRAS_KEY) for holder in metadata_holders(document.json))
    raw = next((each for each in found if isinstance(each, dict) and "rig_version" in each), None)
    if raw is None:
        return RigMetadata()
    if isinstance(version := raw["rig_version"], int | float) and version > RIG_VERSION:
        raise HingelineError(
            f"{document.name}: extras.{EXTRAS_KEY}.rig_version is {version}, "
            f"and this Hingeline reads up to {RIG_VERSION}. Upgrade Hingeline to use it."
        )
    try:
        metadata = msgspec.convert(raw, RigMetadata)
    except msgspec.ValidationError:
        document.warn(f"extras.{EXTRAS_KEY} is damaged, and is not used. Rig the model again.")
        return RigMetadata()
    in_scene = set(document.tree.descend(document.tree.roots))
    is_current = metadata.names_crc32 == names_crc32(node.name for node in document.nodes[: metadata.nodes])
    if is_current and in_scene.issuperset(entry[0] for entry in (*metadata.helpers, *metadata.skipped)):
        return metadata
    return RigMetadata(forward=metadata.forward, up=metadata.up, parts=metadata.parts)


def names_crc32(names: Iterable[str]) -> int:
    return zlib.crc32("\n".join(names).encode(errors="replace"))


def is_cap(extras: Any) -> bool:
    return json_member(extras, EXTRAS_KEY, "lining") is True


def baked_control(extras: Any) -> str | None:
    """The control that a clip with these extras was baked for."""
    control = json_member(extras, EXTRAS_KEY, "control")
    return control if isinstance(control, str) else None


def apply_pivot_metadata(scene: Scene, declared: Iterable[Part]) -> list[Part]:
    """Restore each part's stored name and values, and merge the pivots of one part.

    A part whose nodes have different parents was written with a pivot under each, all with one name and one hinge.
    """
    parts: list[Part] = []
    places: dict[str, int] = {}
    for part in declared:
        pivot = _pivot_metadata(scene, part)
        if pivot.name:
            part = replace(
                part,
                name=pivot.name,
                radius=pivot.radius or part.radius,
                sense=part.sense if pivot.sense is None else pivot.sense,
                extras={key: value for key, value in part.extras.items() if key not in (EXTRAS_KEY, "kind", "side")},
            )
            place = places.setdefault(pivot.name, len(parts))
            if place < len(parts) and _share_a_hinge(scene, parts[place], part):
                parts[place] = replace(parts[place], nodes=parts[place].nodes + part.nodes)
                continue
        parts.append(part)
    return parts


def mark_clip_driven_pivots(scene: Scene, parts: Iterable[Part]) -> list[Part]:
    """Restore `left_to_clip`. It is stored because a clip animates the pivot's children, not the pivot."""
    parts = list(parts)
    owners = {
        node: part.clip for part in parts if part.motion == "clip" and part.kind != "other" for node in part.nodes
    }
    for place, part in enumerate(parts):
        if part.motion != "clip" and _pivot_metadata(scene, part).left_to_clip:
            below = scene.document.tree.descend(part.nodes)
            parts[place] = replace(part, left_to_clip=next((owners[n] for n in below if n in owners), None))
    return parts


def _pivot_metadata(scene: Scene, part: Part) -> PivotMetadata:
    try:
        return msgspec.convert(json_member(scene.document.nodes[part.nodes[0]].extras, EXTRAS_KEY) or {}, PivotMetadata)
    except msgspec.ValidationError:
        return PivotMetadata()


def _share_a_hinge(scene: Scene, one: Part, other: Part) -> bool:
    slack = 1e-5 * float(np.abs(scene.bounds).max())
    is_at_one_point = np.allclose(one.hinge.point, other.hinge.point, rtol=0.0, atol=slack)
    return one.kind == other.kind and is_at_one_point and np.allclose(one.hinge.axis, other.hinge.axis, atol=1e-4)


def before_cutting(document: Document) -> Document | None:
    """The document with its original meshes, only for measuring. None if it does not hold them.

    Only files of earlier releases do. It is valid only while the nodes keep their indices.
    """
    whole: dict[int, int] = {}
    for index, mesh in enumerate(document.meshes):
        for node in json_list(json_member(mesh.extras, EXTRAS_KEY), "uncut_of"):
            if isinstance(node, int):
                whole.setdefault(node, index)
    if not whole:
        return None
    nodes = []
    for index, record in enumerate(document.nodes):
        source = (
            None if record.mesh is None else json_member(document.meshes[record.mesh].extras, EXTRAS_KEY, "cut_from")
        )
        is_piece = isinstance(source, int) and source in whole
        nodes.append(structs.replace(record, mesh=None if is_piece else whole.get(index, record.mesh)))
    uncut = replace(document, gltf=structs.replace(document.gltf, nodes=nodes))
    uncut.draco = document.draco
    return uncut
