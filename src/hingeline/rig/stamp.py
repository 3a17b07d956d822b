"""What `hingeline rig` records under the extra `hingeline`: of the whole file, of each pivot and of each baked clip."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.gltf.clips import Clip
from hingeline.gltf.document import Document
from hingeline.gltf.materials import member
from hingeline.gltf.parse import Json
from hingeline.gltf.scene import Scene
from hingeline.rig.part import Part, Side, Skipped
from hingeline.rig.vocabulary import Reading, read_name

KEY = "hingeline"
RIG_VERSION = 1
LINING = {KEY: {"lining": True}}
"""The extras of a node whose mesh only closes a cut. It is drawn, but is no part of the aircraft's shape."""

Axis = Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z"]


class Stamp(msgspec.Struct, frozen=True):
    """The decisions about the first `nodes` nodes. Helpers and skipped nodes come with their reasons."""

    rig_version: int = RIG_VERSION
    forward: Axis | None = None
    up: Axis | None = None
    parts: tuple[str, ...] = ()
    nodes: Annotated[int, msgspec.Meta(ge=0)] = 0
    names_crc32: int = 0
    helpers: tuple[tuple[int, str], ...] = ()
    skipped: tuple[tuple[int, str, str], ...] = ()
    clips: tuple[tuple[int, str, str, Side | None], ...] = ()
    """The index, name, role and side of each authored clip that a control drives, or that only sounds so."""

    def axes(self, forward: str | None, up: str | None) -> tuple[str | None, str | None]:
        """What the user states wins, and a recorded axis that lies along it is dropped."""
        forward = forward or (None if up and self.forward and up[1] == self.forward[1] else self.forward)
        return forward, up or (None if forward and self.up and forward[1] == self.up[1] else self.up)

    def clip_roles(self, clips: Sequence[Clip]) -> dict[int, Reading]:
        names = {clip.index: clip.name for clip in clips}
        return {
            index: Reading() if role == "none" else replace(read_name(role), side=side)
            for index, name, role, side in self.clips
            if names.get(index) == name
        }

    def still_skipped(self, parts: Iterable[Part]) -> list[Skipped]:
        taken = {node for part in parts if part.source == "overrides" for node in part.nodes}
        return [Skipped(node, name, why) for node, name, why in self.skipped if node not in taken]

    def in_order(self, parts: Iterable[Part]) -> tuple[Part, ...]:
        places = {name: place for place, name in enumerate(self.parts)}
        return tuple(sorted(parts, key=lambda part: places.get(part.name, len(places))))


class Pivot(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a CTRL_ node says beyond the usual extras."""

    name: str = ""
    radius: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    sense: Annotated[int, msgspec.Meta(ge=-1, le=1)] | None = None
    left_to_clip: bool = False


def stamp_holders(content: Json) -> list[Json]:
    """Where a stamp may lie. Extras that are no JSON object have no room for one."""
    holders = [content, content.get("asset"), *(content.get("scenes") or [])]
    return [each for each in holders if isinstance(each, dict) and isinstance(each.get("extras") or {}, dict)]


def read_stamp(document: Document) -> Stamp:
    """Empty for a file that has none. Once another tool has renumbered or renamed the nodes, only the axes hold."""
    found = (member(holder, "extras", KEY) for holder in stamp_holders(document.json))
    raw = next((each for each in found if isinstance(each, dict) and "rig_version" in each), None)
    if raw is None:
        return Stamp()
    if isinstance(version := raw["rig_version"], int | float) and version > RIG_VERSION:
        raise HingelineError(
            f"{document.name}: extras.{KEY}.rig_version is {version}, and this Hingeline reads up to {RIG_VERSION}. "
            "Upgrade Hingeline to use it."
        )
    try:
        stamp = msgspec.convert(raw, Stamp)
    except msgspec.ValidationError:
        document.warn(f"extras.{KEY} is damaged, and is not used. Rig the model again.")
        return Stamp()
    in_scene = set(document.tree.descend(document.tree.roots))
    is_current = stamp.names_crc32 == names_crc32(node.name for node in document.nodes[: stamp.nodes])
    if is_current and in_scene.issuperset(entry[0] for entry in (*stamp.helpers, *stamp.skipped)):
        return stamp
    return Stamp(forward=stamp.forward, up=stamp.up, parts=stamp.parts)


def names_crc32(names: Iterable[str]) -> int:
    return zlib.crc32("\n".join(names).encode(errors="replace"))


def is_lining(extras: Any) -> bool:
    return member(extras, KEY, "lining") is True


def baked_control(extras: Any) -> str | None:
    """The control that a clip with these extras was baked for."""
    control = member(extras, KEY, "control")
    return control if isinstance(control, str) else None


def as_written(scene: Scene, declared: Iterable[Part]) -> list[Part]:
    """A part whose nodes have different parents has a pivot under each: of one name, and on one hinge."""
    parts: list[Part] = []
    places: dict[str, int] = {}
    for part in declared:
        pivot = _pivot(scene, part)
        if pivot.name:
            part = replace(
                part,
                name=pivot.name,
                radius=pivot.radius or part.radius,
                sense=part.sense if pivot.sense is None else pivot.sense,
                extras={key: value for key, value in part.extras.items() if key not in (KEY, "kind", "side")},
            )
            place = places.setdefault(pivot.name, len(parts))
            if place < len(parts) and _share_a_hinge(scene, parts[place], part):
                parts[place] = replace(parts[place], nodes=parts[place].nodes + part.nodes)
                continue
        parts.append(part)
    return parts


def pivots_left_to_clips(scene: Scene, parts: Iterable[Part]) -> list[Part]:
    """A clip moves the nodes below a pivot, not the pivot, so the pivot says when it is left to one."""
    parts = list(parts)
    owners = {node: part.clip for part in parts if part.motion == "clip" for node in part.nodes}
    for place, part in enumerate(parts):
        if part.motion != "clip" and _pivot(scene, part).left_to_clip:
            below = scene.document.tree.descend(part.nodes)
            parts[place] = replace(part, left_to_clip=next((owners[n] for n in below if n in owners), None))
    return parts


def _pivot(scene: Scene, part: Part) -> Pivot:
    try:
        return msgspec.convert(member(scene.document.nodes[part.nodes[0]].extras, KEY) or {}, Pivot)
    except msgspec.ValidationError:
        return Pivot()


def _share_a_hinge(scene: Scene, one: Part, other: Part) -> bool:
    slack = 1e-5 * float(np.abs(scene.bounds).max())
    is_at_one_point = np.allclose(one.hinge.point, other.hinge.point, rtol=0.0, atol=slack)
    return one.kind == other.kind and is_at_one_point and np.allclose(one.hinge.axis, other.hinge.axis, atol=1e-4)
