"""The search for a model's rig: its helper meshes, then its axes, then its parts.

Parts come from extras, clips and names, and are then changed by the overrides file. If a mesh holds several parts, it
is split and the search runs again.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import NO_TRIANGLES
from hingeline.gltf.clips import Clip, read_clips
from hingeline.gltf.parse import json_list
from hingeline.gltf.scene import Scene
from hingeline.rig.finding.aligned_mesh import AlignedMesh, triangles_by_node
from hingeline.rig.finding.animation import (
    Track,
    clip_parts,
    manual_clip_parts,
    mark_clip_driven,
    moving_tracks,
)
from hingeline.rig.finding.extras import BadExtrasError, declared_part, is_rigged
from hingeline.rig.finding.named import find_landmarks, named_parts, node_labels
from hingeline.rig.finding.overrides import SKIPPED, OverrideApplier, clip_roles, override_helpers, skipped_nodes
from hingeline.rig.finding.plates import with_canards
from hingeline.rig.finding.splitting import plan_splits, split_meshes
from hingeline.rig.kinds import SPINNING, SURFACES, ParsedName, parse_name
from hingeline.rig.metadata import (
    RigMetadata,
    apply_pivot_metadata,
    before_cutting,
    mark_clip_driven_pivots,
    read_metadata,
)
from hingeline.rig.overrides_file import Overrides
from hingeline.rig.part import Part, Skipped
from hingeline.rig.senses import with_group_and_positive
from hingeline.shape.axes import find_axes
from hingeline.shape.frame import Frame, with_default_axes
from hingeline.shape.helpers import find_helpers, hidden_meshes


@dataclass(frozen=True)
class SearchOptions:
    """What the user states, and which ways of finding parts are on."""

    forward: str | None = None
    up: str | None = None
    names: bool = True
    extras: bool = True
    filter: Callable[[str], bool] | None = None
    overrides: Overrides = field(default_factory=Overrides)


@dataclass(frozen=True, eq=False)
class SearchResult:
    scene: Scene
    """With a new child node for each piece of a mesh that had to be split."""
    origins: dict[int, int]
    """The original node of each of those children."""
    frame: Frame
    helpers: dict[int, str]
    carried: dict[int, Floats]
    """The world triangles that move with each node."""
    uncut: dict[int, Floats]
    """The same before controls were cut out; empty if none were."""
    parts: tuple[Part, ...]
    skipped: tuple[Skipped, ...]
    awaiting_cut: dict[str, str]
    """As `OverrideApplier` has it."""


@dataclass(frozen=True, eq=False)
class _SearchContext:
    """What is known of a model's nodes, and stays valid when its meshes are split."""

    search: SearchOptions
    labels: Mapping[int, str]
    declared: Sequence[int]
    left_out: Mapping[int, str]
    tracks: Sequence[Track]
    """Those that move a node, and do not only morph it."""
    roles: Mapping[int, ParsedName]
    metadata: RigMetadata


def find_rig(scene: Scene, clips: Sequence[Clip], search: SearchOptions) -> SearchResult:
    context, nodes, overrides = _search_context(scene, clips, search), scene.document.nodes, search.overrides
    named = [node for node, label in context.labels.items() if parse_name(label).kind in SURFACES | SPINNING]
    metadata, likely = context.metadata, set(scene.document.tree.descend([*context.declared, *named]))
    helpers = _recorded_helpers(scene, metadata, likely) if metadata.nodes else find_helpers(scene, keep=likely)
    helpers = override_helpers(scene, helpers, overrides)
    carried = triangles_by_node(scene, helpers)
    forward, up = with_default_axes(overrides.axes(search.forward, search.up), (metadata.forward, metadata.up))
    if metadata.nodes and (forward, up) != (metadata.forward, metadata.up):
        scene.document.warn(
            f"it was rigged with forward {metadata.forward} and up {metadata.up}, and its parts keep those sides and "
            "hinges. To change the axes, rig the original again."
        )
    original = before_cutting(scene.document) if metadata.nodes else None
    uncut = triangles_by_node(Scene(original), helpers) if original else {}
    marks = find_landmarks(scene, context.labels, carried)
    frame = find_axes(np.concatenate([NO_TRIANGLES, *(uncut or carried).values()]), forward, up, marks)

    airframe = AlignedMesh(scene, frame, carried)
    parts, skipped, applier = _find_parts(airframe, clips, context, {})
    # A clip that turns both sides as one shows how their author meant them to move.
    turned = scene.document.tree.descend({track.node for track in context.tracks} & _symmetric_nodes(parts))
    stated = {str(name).lower() for name in (*overrides.skip, *(part.name for part in overrides.parts))}
    cuts = plan_splits(airframe, parts, skipped, {*applier.unsplittable, *turned}, stated)
    document, origins = split_meshes(scene, cuts)
    if origins:
        del airframe, applier
        scene, clips = Scene(document), read_clips(document)  # a split mesh's pieces take over its morph channels
        carried = triangles_by_node(scene, helpers)
        parts, skipped, applier = _find_parts(AlignedMesh(scene, frame, carried), clips, context, origins)
        parts = [_with_split_note(part, origins) for part in parts]
    if applier.unmatched:
        raise applier.unmatched[0]

    moving = {node for part in parts if part.source == "overrides" for node in part.nodes}
    moving |= {origins[node] for node in moving if node in origins}
    skipped = [each for each in skipped if each.node not in moving]
    skipped += [Skipped(node, nodes[node].name, f"set aside: {what}") for node, what in helpers.items()]
    skipped += [
        Skipped(n, nodes[n].name, why) for n, why in context.left_out.items() if _is_worth_reporting(n, why, context)
    ]
    is_bare = search.names and not metadata.nodes and not any(part.kind in SURFACES for part in parts)
    skipped += _surfaces_named_by_material(scene) if is_bare else metadata.still_skipped(parts)
    skipped += _unplayed_shape_keys(scene, parts, metadata) if search.names else []
    skipped.sort(key=lambda each: each.node)
    found = metadata.sorted_parts(map(with_group_and_positive, parts))
    return SearchResult(scene, origins, frame, helpers, carried, uncut, found, tuple(skipped), applier.awaiting_cut)


def _recorded_helpers(scene: Scene, metadata: RigMetadata, likely: Collection[int]) -> dict[int, str]:
    """The helpers in the metadata, and those among the nodes that it does not cover."""
    found = find_helpers(scene, keep=likely) if metadata.added else hidden_meshes(scene)
    unseen = {node: why for node, why in found.items() if not metadata.covers(node) or not len(scene.triangles(node))}
    return unseen | dict(metadata.helpers)


def _search_context(scene: Scene, clips: Sequence[Clip], search: SearchOptions) -> _SearchContext:
    nodes, tracks = scene.document.nodes, moving_tracks(scene, clips)
    metadata = read_metadata(scene.document) if search.extras else RigMetadata()
    roles = metadata.clip_roles(clips) | clip_roles(clips, tracks, search.overrides)
    tracks = [track for track in tracks if roles.get(track.clip.index) != ParsedName() and not track.only_morphs]
    left_out = {n: "left out by the filter" for n in scene.nodes if search.filter and not search.filter(nodes[n].name)}
    left_out |= dict.fromkeys(skipped_nodes(scene, search.overrides), SKIPPED)
    declared = [node for node in scene.nodes if is_rigged(nodes[node].extras)]
    moving = [track for track in tracks if track.node not in left_out]
    labels = {node: label for node, label in node_labels(scene, tracks).items() if not metadata.covers(node)}
    return _SearchContext(search, labels, declared, left_out, moving, roles, metadata)


def _find_parts(
    airframe: AlignedMesh, clips: Sequence[Clip], context: _SearchContext, origins: Mapping[int, int]
) -> tuple[list[Part], list[Skipped], OverrideApplier]:
    parts, skipped = [], []
    for node in context.declared if context.search.extras else ():
        try:
            parts += [] if node in context.left_out else [declared_part(airframe, node)]
        except BadExtrasError as error:
            skipped.append(Skipped(node, airframe.scene.document.nodes[node].name, str(error)))
    parts = apply_pivot_metadata(airframe.scene, parts)
    tracks = [
        track
        for track in moving_tracks(airframe.scene, clips)
        if context.roles.get(track.clip.index) != ParsedName()
        and origins.get(track.node, track.node) not in context.left_out
    ]
    driven = clip_parts(airframe, tracks, context.roles, context.labels if context.search.names else {})
    if context.search.names:
        named, look_alikes = named_parts(airframe, context.labels, context.tracks, parts, driven, context.left_out)
        # A leg comes before the wheel that it carries, since their motions are composed in this order.
        parts += sorted(named, key=lambda p: (p.kind != "gear", origins.get(p.nodes[0], p.nodes[0]), p.nodes[0]))
        skipped += look_alikes
    applier = OverrideApplier(airframe, context.tracks, origins)
    parts += driven
    parts += manual_clip_parts(airframe, tracks, parts)
    parts, dropped = applier.apply(context.search.overrides, _uniquely_named(parts))
    hinged = with_canards(airframe, [part for part in parts if part.motion != "clip"])
    driven = [part for part in parts if part.motion == "clip" and not part.is_manual_clip]
    # The overrides may have hinged some of a manual clip's nodes.
    free = {part.clip: part.nodes for part in manual_clip_parts(airframe, tracks, hinged + driven)}
    manual = [replace(part, nodes=free[part.clip]) for part in parts if part.is_manual_clip and part.clip in free]
    parts = mark_clip_driven(hinged, driven, context.tracks) + driven + manual
    return _uniquely_named(mark_clip_driven_pivots(airframe.scene, parts)), skipped + dropped, applier


def _with_split_note(part: Part, origins: Mapping[int, int]) -> Part:
    is_split = any(node in origins for node in part.nodes)
    return replace(part, why=f"{part.why}; split from a mesh that holds several") if is_split else part


def _symmetric_nodes(parts: Sequence[Part]) -> set[int]:
    return {node for part in parts if part.kind in ("elevator", "flap", "le_flap", "canard") for node in part.nodes}


def _is_worth_reporting(node: int, why: str, context: _SearchContext) -> bool:
    return why == SKIPPED or node in context.labels or node in context.declared


def _surfaces_named_by_material(scene: Scene) -> list[Skipped]:
    """Meshes whose control surfaces are distinguished only by their materials' names."""
    names = {i: m.name for i, m in enumerate(scene.document.materials) if parse_name(m.name).kind in SURFACES}
    skipped = []
    for node in scene.nodes if names else ():
        worn = np.unique(scene.materials(node)).tolist()
        if len(worn) > 1 and (listed := ", ".join(names[index] for index in worn if index in names)):
            why = f"one mesh with the materials {listed}: separate it by material, and name the objects so"
            skipped.append(Skipped(node, scene.document.nodes[node].name, why))
    return skipped


def _unplayed_shape_keys(scene: Scene, parts: Sequence[Part], metadata: RigMetadata) -> list[Skipped]:
    """Shape keys that are named like parts, on meshes that no clip morphs."""
    played, skipped = {node for part in parts if part.motion == "clip" for node in part.nodes}, []
    for node in scene.nodes:
        if (mesh := scene.document.nodes[node].mesh) is not None and node not in played and not metadata.covers(node):
            names = map(str, json_list(scene.document.meshes[mesh].extras, "targetNames"))
            if name := next((name for name in names if parse_name(name).kind), None):
                why = f"its shape key {name[:40]!r} is in no clip: key it in one"
                skipped.append(Skipped(node, scene.document.nodes[node].name, why))
    return skipped


def _uniquely_named(parts: Sequence[Part]) -> list[Part]:
    """The parts with repeated names numbered, from the second on."""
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
    return unique
