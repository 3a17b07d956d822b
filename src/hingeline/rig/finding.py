"""Find a model's helpers, axes and parts, in that order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hingeline.arrays import Floats
from hingeline.gltf.scene import Scene
from hingeline.rig.airframe import NO_TRIANGLES, Airframe, carried_triangles
from hingeline.rig.clip_parts import clip_parts, gear_lowering, left_to_clips
from hingeline.rig.extras import BadExtrasError, is_rigged, rigged_part
from hingeline.rig.kinds import SPINNING, SURFACES
from hingeline.rig.labels import node_labels
from hingeline.rig.motion import Track
from hingeline.rig.named import named_parts
from hingeline.rig.part import Part, Skipped
from hingeline.rig.stamp import Stamp, as_written, pivots_left_to_clips, read_stamp
from hingeline.rig.vocabulary import read_name
from hingeline.shape.axes import Landmarks, find_axes
from hingeline.shape.frame import Frame
from hingeline.shape.helpers import find_helpers
from hingeline.shape.moments import box


@dataclass(frozen=True)
class Search:
    """What the user states, and where to look."""

    forward: str | None = None
    up: str | None = None
    names: bool = True
    extras: bool = True
    filter: Callable[[str], bool] | None = None


@dataclass(frozen=True, eq=False)
class Findings:
    frame: Frame
    helpers: dict[int, str]
    carried: dict[int, Floats]
    parts: tuple[Part, ...]
    skipped: tuple[Skipped, ...]


def find_rig(scene: Scene, tracks: Sequence[Track], search: Search) -> Findings:
    nodes = scene.document.nodes
    stamp = read_stamp(scene.document) if search.extras else Stamp()
    labels = {node: label for node, label in node_labels(scene, tracks).items() if node >= stamp.nodes}
    declared = [node for node in scene.nodes if is_rigged(nodes[node].extras)]
    likely = [*declared, *(node for node, label in labels.items() if read_name(label).kind in SURFACES | SPINNING)]
    helpers = dict(stamp.helpers) if stamp.nodes else find_helpers(scene, keep=set(scene.document.tree.descend(likely)))
    carried = carried_triangles(scene, helpers)
    soup = np.concatenate([NO_TRIANGLES, *carried.values()])
    frame = find_axes(soup, *stamp.axes(search.forward, search.up), _landmarks(scene, labels, carried))
    del soup
    airframe = Airframe(scene, frame, carried)

    left_out = {node for node in scene.nodes if search.filter and not search.filter(nodes[node].name)}
    skipped = [Skipped(node, nodes[node].name, f"set aside: {what}") for node, what in helpers.items()]
    skipped += [Skipped(n, nodes[n].name, "left out by the filter") for n in left_out & {*declared, *labels}]
    skipped += [Skipped(node, nodes[node].name, why) for node, why in stamp.skipped]
    parts = []
    for node in declared if search.extras else ():
        try:
            parts += [] if node in left_out else [rigged_part(airframe, node)]
        except BadExtrasError as error:
            skipped.append(Skipped(node, nodes[node].name, str(error)))
    parts = as_written(scene, parts)
    tracks = [track for track in tracks if track.node not in left_out]
    driven = clip_parts(airframe, tracks)
    if search.names:
        lowering = gear_lowering(airframe, tracks, driven)
        named, look_alikes = named_parts(airframe, labels, tracks, parts, left_out, lowering)
        parts += sorted(named, key=lambda part: part.nodes[0])
        skipped += look_alikes
        skipped += [] if parts or stamp.nodes else _painted_on(scene)
    named_once = stamp.in_order(_uniquely_named(pivots_left_to_clips(scene, left_to_clips(parts, driven) + driven)))
    return Findings(frame, helpers, carried, named_once, tuple(sorted(skipped, key=lambda each: each.node)))


def _painted_on(scene: Scene) -> list[Skipped]:
    """Meshes whose surfaces are told apart only by their materials."""
    names = {i: m.name for i, m in enumerate(scene.document.materials) if read_name(m.name).kind in SURFACES}
    skipped = []
    for node in scene.nodes if names else ():
        worn = np.unique(scene.materials(node)).tolist()
        if len(worn) > 1 and (listed := ", ".join(names[index] for index in worn if index in names)):
            why = f"one mesh with the materials {listed}: separate it by material, and name the objects so"
            skipped.append(Skipped(node, scene.document.nodes[node].name, why))
    return skipped


def _landmarks(scene: Scene, labels: Mapping[int, str], carried: Mapping[int, Floats]) -> Landmarks:
    marks = Landmarks()
    for node, triangles in carried.items():
        parent = scene.parent[node]
        reading = read_name(
            labels.get(node) or labels.get(-1 if parent is None else parent) or scene.document.nodes[node].name
        )
        if reading.says("cockpit", "lever", "pedal", "stick"):
            continue
        is_fin = reading.kind == "rudder" or reading.says("fin")
        places = [
            (
                marks.aft,
                is_fin or reading.kind in ("stabilator", "ruddervator", "elevon") or reading.says("tail", "tailplane"),
            ),
            (marks.ahead, reading.says("nose")),
            (marks.high, is_fin or reading.says("canopy")),
            (marks.low, reading.kind in ("wheel", "gear", "gear_door")),
        ]
        for points, applies in places:
            if applies:
                points.append(box(triangles).mean(axis=0))
    return marks


def _uniquely_named(parts: Sequence[Part]) -> tuple[Part, ...]:
    """The first of a name keeps it; the others get a number."""
    taken, seen, unique = {part.name for part in parts}, dict[str, int](), []
    for part in parts:
        name = part.name
        if name in seen:
            while name in taken:
                seen[part.name] += 1
                name = f"{part.name}_{seen[part.name]}"
        seen.setdefault(part.name, 1)
        taken.add(name)
        unique.append(replace(part, name=name))
    return tuple(unique)
