"""Find a model's helpers, axes and parts, in that order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.clips import Clip
from hingeline.gltf.scene import Scene
from hingeline.rig.finding.aligned_mesh import NO_TRIANGLES, AlignedMesh, triangles_by_node
from hingeline.rig.finding.animation import (
    Track,
    clip_parts,
    gear_extension_transforms,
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
from hingeline.shape.axes import find_axes
from hingeline.shape.frame import Frame
from hingeline.shape.helpers import find_helpers, hidden_meshes


@dataclass(frozen=True)
class SearchOptions:
    """What the user states, and where to look."""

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
    frame: Frame
    helpers: dict[int, str]
    carried: dict[int, Floats]
    uncut: dict[int, Floats]
    """What the nodes carried before controls were cut out of them, if any were."""
    parts: tuple[Part, ...]
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True, eq=False)
class _SearchContext:
    """What holds for a model's nodes both before and after its meshes are split."""

    search: SearchOptions
    labels: Mapping[int, str]
    declared: Sequence[int]
    left_out: Mapping[int, str]
    tracks: Sequence[Track]
    roles: Mapping[int, ParsedName]
    stamp: RigMetadata


def find_rig(scene: Scene, clips: Sequence[Clip], search: SearchOptions) -> SearchResult:
    clues, nodes, overrides = _search_context(scene, clips, search), scene.document.nodes, search.overrides
    named = [node for node, label in clues.labels.items() if parse_name(label).kind in SURFACES | SPINNING]
    stamp, likely = clues.stamp, set(scene.document.tree.descend([*clues.declared, *named]))
    helpers = _recorded_helpers(scene, stamp) if stamp.nodes else find_helpers(scene, keep=likely)
    helpers = override_helpers(scene, helpers, overrides)
    carried = triangles_by_node(scene, helpers)
    forward, up = stamp.axes(*overrides.axes(search.forward, search.up))
    if stamp.nodes and (forward, up) != (stamp.forward, stamp.up):
        scene.document.warn(
            f"it was rigged with forward {stamp.forward} and up {stamp.up}, and its parts keep those sides and "
            "hinges. To change the axes, rig the original again."
        )
    original = before_cutting(scene.document) if stamp.nodes else None
    uncut = triangles_by_node(Scene(original), helpers) if original else {}
    marks = find_landmarks(scene, clues.labels, carried)
    frame = find_axes(np.concatenate([NO_TRIANGLES, *(uncut or carried).values()]), forward, up, marks)

    airframe = AlignedMesh(scene, frame, carried)
    parts, skipped, overruler = _find_parts(airframe, clues, {})
    # A clip that turns both sides as one shows how their author meant them to move.
    turned = scene.document.tree.descend({track.node for track in clues.tracks} & _symmetric_nodes(parts))
    stated = {str(name).lower() for name in (*overrides.skip, *(part.name for part in overrides.parts))}
    cuts = plan_splits(airframe, parts, skipped, {*overruler.kept_whole, *turned}, stated)
    document, origins = split_meshes(scene, cuts)
    if origins:
        del airframe, overruler
        scene = Scene(document)
        carried = triangles_by_node(scene, helpers)
        parts, skipped, overruler = _find_parts(AlignedMesh(scene, frame, carried), clues, origins)
        parts = [_with_split_note(part, origins) for part in parts]
    if overruler.unmet:
        raise overruler.unmet[0]

    moving = {node for part in parts if part.source == "overrides" for node in part.nodes}
    moving |= {origins[node] for node in moving if node in origins}
    skipped = [each for each in skipped if each.node not in moving]
    skipped += [Skipped(node, nodes[node].name, f"set aside: {what}") for node, what in helpers.items()]
    skipped += [
        Skipped(n, nodes[n].name, why) for n, why in clues.left_out.items() if _is_worth_reporting(n, why, clues)
    ]
    is_bare = search.names and not stamp.nodes and not any(part.kind in SURFACES for part in parts)
    skipped += _surfaces_named_by_material(scene) if is_bare else stamp.still_skipped(parts)
    skipped.sort(key=lambda each: each.node)
    return SearchResult(scene, origins, frame, helpers, carried, uncut, stamp.in_order(parts), tuple(skipped))


def _recorded_helpers(scene: Scene, stamp: RigMetadata) -> dict[int, str]:
    """The stamp rules on each mesh with triangles that it has seen."""
    hidden = hidden_meshes(scene).items()
    unseen = {node: why for node, why in hidden if node >= stamp.nodes or not len(scene.triangles(node))}
    return unseen | dict(stamp.helpers)


def _search_context(scene: Scene, clips: Sequence[Clip], search: SearchOptions) -> _SearchContext:
    nodes, tracks = scene.document.nodes, moving_tracks(scene, clips)
    stamp = read_metadata(scene.document) if search.extras else RigMetadata()
    roles = stamp.clip_roles(clips) | clip_roles(clips, tracks, search.overrides)
    tracks = [track for track in tracks if roles.get(track.clip.index) != ParsedName()]
    left_out = {n: "left out by the filter" for n in scene.nodes if search.filter and not search.filter(nodes[n].name)}
    left_out |= dict.fromkeys(skipped_nodes(scene, search.overrides), SKIPPED)
    declared = [node for node in scene.nodes if is_rigged(nodes[node].extras)]
    moving = [track for track in tracks if track.node not in left_out]
    labels = {node: label for node, label in node_labels(scene, tracks).items() if node >= stamp.nodes}
    return _SearchContext(search, labels, declared, left_out, moving, roles, stamp)


def _find_parts(
    airframe: AlignedMesh, clues: _SearchContext, origins: Mapping[int, int]
) -> tuple[list[Part], list[Skipped], OverrideApplier]:
    parts, skipped = [], []
    for node in clues.declared if clues.search.extras else ():
        try:
            parts += [] if node in clues.left_out else [declared_part(airframe, node)]
        except BadExtrasError as error:
            skipped.append(Skipped(node, airframe.scene.document.nodes[node].name, str(error)))
    parts = apply_pivot_metadata(airframe.scene, parts)
    driven = clip_parts(airframe, clues.tracks, clues.roles)
    if clues.search.names:
        lowering = gear_extension_transforms(airframe, clues.tracks, driven)
        named, look_alikes = named_parts(airframe, clues.labels, clues.tracks, parts, clues.left_out, lowering)
        parts += sorted(named, key=lambda part: (origins.get(part.nodes[0], part.nodes[0]), part.nodes[0]))
        skipped += look_alikes
    overruler = OverrideApplier(airframe, clues.tracks, origins)
    parts, dropped = overruler.overrule(clues.search.overrides, _uniquely_named(parts + driven))
    driven = [part for part in parts if part.motion == "clip"]
    parts = mark_clip_driven(with_canards(airframe, [part for part in parts if part.motion != "clip"]), driven) + driven
    return _uniquely_named(mark_clip_driven_pivots(airframe.scene, parts)), skipped + dropped, overruler


def _with_split_note(part: Part, origins: Mapping[int, int]) -> Part:
    is_split = any(node in origins for node in part.nodes)
    return replace(part, why=f"{part.why}; split from a mesh that holds several") if is_split else part


def _symmetric_nodes(parts: Sequence[Part]) -> set[int]:
    return {node for part in parts if part.kind in ("elevator", "flap", "le_flap", "canard") for node in part.nodes}


def _is_worth_reporting(node: int, why: str, clues: _SearchContext) -> bool:
    return why == SKIPPED or node in clues.labels or node in clues.declared


def _surfaces_named_by_material(scene: Scene) -> list[Skipped]:
    """Meshes whose surfaces are told apart only by their materials."""
    names = {i: m.name for i, m in enumerate(scene.document.materials) if parse_name(m.name).kind in SURFACES}
    skipped = []
    for node in scene.nodes if names else ():
        worn = np.unique(scene.materials(node)).tolist()
        if len(worn) > 1 and (listed := ", ".join(names[index] for index in worn if index in names)):
            why = f"one mesh with the materials {listed}: separate it by material, and name the objects so"
            skipped.append(Skipped(node, scene.document.nodes[node].name, why))
    return skipped


def _uniquely_named(parts: Sequence[Part]) -> list[Part]:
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
    return unique
