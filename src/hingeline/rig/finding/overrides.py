"""Apply an overrides file: to helpers and clips before the search for parts, and to the parts after it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import distances_from_line
from hingeline.common.toml import SchemaError, error_context, item_path
from hingeline.gltf.clips import Clip
from hingeline.gltf.scene import Scene
from hingeline.rig.finding.aligned_mesh import AlignedMesh
from hingeline.rig.finding.animation import Track, animated_rotation, tracks_by_node
from hingeline.rig.finding.extras import pedal_sense
from hingeline.rig.finding.plates import Classification, PlateFit, is_inverted_v
from hingeline.rig.finding.spinners import spin_axis
from hingeline.rig.finding.surfaces import fit_plate, hinge_line, opening_direction, travel_deg
from hingeline.rig.kinds import (
    DEFAULT_LIMITS_DEG,
    FALLBACK_LIMITS_DEG,
    ONE_WAY,
    SPINNING,
    SURFACES,
    ParsedName,
    parse_name,
)
from hingeline.rig.metadata import parsed_role
from hingeline.rig.overrides_file import (
    Overrides,
    PartOverride,
    matches_pattern,
    matching_indices,
    require_indices,
    unknown_name_error,
)
from hingeline.rig.part import Part, Skipped, Unit, make_hinge

SKIPPED = "skipped by the overrides file"
_REVERSED_BY_HINGE = ONE_WAY | {"gear", "gear_door", "nozzle_petal", "throttle_lever", "other"}
"""Reversing these kinds' commands would leave them fully deployed at rest, so the hinge is reversed."""

_OTHER_LIMITS_DEG = {
    **dict.fromkeys(SPINNING, (0.0, 360.0)),
    **dict.fromkeys(["gear", "gear_door"], (0.0, 90.0)),
    **dict.fromkeys(["nozzle_petal", "gear_lever", "throttle_lever"], (0.0, 25.0)),
}


def override_helpers(scene: Scene, found: Mapping[int, str], overrides: Overrides) -> dict[int, str]:
    """The helpers after the file's `helpers` and `not_helpers`. A node that it makes a part is no helper."""
    names, descend = _node_names(scene), scene.document.tree.descend
    stated = descend(require_indices(overrides.helpers, names, "node", "helpers"))
    taken = [
        n for part in overrides.parts for typed in part.nodes or [part.name] for n in matching_indices(typed, names)
    ]
    real = set(descend(require_indices(overrides.not_helpers, names, "node", "not_helpers")))
    helpers = {node: why for node, why in found.items() if node not in taken}
    helpers |= {node: "the overrides file says so" for node in stated if scene.document.nodes[node].mesh is not None}
    return {node: helpers[node] for node in sorted(helpers) if node not in real}


def skipped_nodes(scene: Scene, overrides: Overrides) -> list[int]:
    names = _node_names(scene)
    return [node for typed in overrides.skip for node in matching_indices(typed, names)]


def clip_roles(clips: Sequence[Clip], tracks: Sequence[Track], overrides: Overrides) -> dict[int, ParsedName]:
    """The parsed name to use for each clip that has a stated role."""
    names, roles = {clip.index: clip.name for clip in clips}, {}
    moving = {track.clip.index for track in tracks}
    for number, entry in enumerate(overrides.clips):
        place = item_path("clips", number, entry.name)
        for clip in require_indices([entry.name], names, "clip", place):
            if entry.role != "none" and clip not in moving:
                raise SchemaError(place, "This clip moves no node. Give another.")
            side = entry.side or parse_name(names[clip]).side
            roles[clip] = parsed_role(entry.role, side)
    return roles


def _node_names(scene: Scene) -> dict[int, str]:
    return {node: scene.document.nodes[node].name for node in scene.nodes}


class OverrideApplier:
    """Changes, adds and drops parts. `origins` gives the original node of each that was split off a mesh."""

    def __init__(self, airframe: AlignedMesh, tracks: Sequence[Track], origins: Mapping[int, int]) -> None:
        self._airframe, self._tracks, self._origins = airframe, tracks_by_node(tracks), origins
        scene = airframe.scene
        self._names = {node: scene.document.nodes[node].name for node in scene.nodes if node not in origins}
        self.unmatched: list[SchemaError] = []
        """Errors for names that matched nothing. They are raised only if splitting makes no part of that name."""
        self.awaiting_cut: dict[str, str] = {}
        """Names that matched nothing, but are like those of parts that are cut out later, with their places."""
        self.unsplittable: set[int] = set()
        """The nodes of parts whose side or hinge is stated."""

    def apply(self, overrides: Overrides, parts: list[Part]) -> tuple[list[Part], list[Skipped]]:
        for index, entry in enumerate(overrides.parts):
            parts = self._apply_entry(entry, parts, item_path("parts", index, entry.name))
        dropped, names = set[int](), dict(enumerate(part.name for part in parts))
        for typed in overrides.skip:
            if not matching_indices(typed, self._names):
                dropped.update(found := matching_indices(typed, names) if isinstance(typed, str) else [])
                if not found:
                    self._note_unmatched(typed, parts, "skip")
        skipped = [Skipped(parts[index].nodes[0], parts[index].name, SKIPPED) for index in dropped]
        return [part for index, part in enumerate(parts) if index not in dropped], skipped

    def _apply_entry(self, entry: PartOverride, parts: list[Part], place: str) -> list[Part]:
        # Blender names a clip after its object, and an entry with a kind or a hinge means the object.
        names = {n: part.name for n, part in enumerate(parts) if not (part.is_manual_clip and _needs_hinge(entry))}
        chosen = [] if entry.nodes else matching_indices(entry.name, names)
        if not chosen:
            nodes = require_indices(entry.nodes, self._names, "node", f"{place}.nodes") or matching_indices(
                entry.name, self._names
            )
            if not nodes:
                self._note_unmatched(entry.name, parts, place)
                return parts
            moved = self._airframe.with_descendants(nodes)
            if entry.nodes or entry.kind or entry.side or not (chosen := _parts_moving(parts, nodes, moved)):
                return self._add_part(entry, nodes, parts, place)
        return [self._change_part(part, entry, place) if i in chosen else part for i, part in enumerate(parts)]

    def _note_unmatched(self, typed: object, parts: Sequence[Part], place: str) -> None:
        """A cut part is named for its kind, in lower case, and is made only where the model has none of that kind."""
        parsed = parse_name(typed) if isinstance(typed, str) and typed.islower() else ParsedName()
        has_one = any(part.kind == parsed.kind and parsed.side in (None, part.side) for part in parts)
        if parsed.kind in {*SURFACES, "propeller"} and not has_one:
            self.awaiting_cut[str(typed)] = place
        else:
            known = [*(part.name for part in parts), *self._names.values()]
            self.unmatched.append(unknown_name_error(typed, known, "part or node", place))

    def _add_part(self, entry: PartOverride, nodes: list[int], parts: list[Part], place: str) -> list[Part]:
        former = [parts[index] for index in _parts_moving(parts, nodes, self._airframe.with_descendants(nodes))]
        kind = entry.kind or parse_name(entry.name).kind or next((part.kind for part in former), None)
        if kind in (None, "tailplane"):
            raise SchemaError(place, 'Its name does not say what it is. Add its kind, such as kind = "aileron".')
        below = {n for node in nodes for n in self._airframe.scene.subtree(node)[1:]}
        taken = {*nodes, *(n for n, origin in self._origins.items() if origin in nodes)}
        kept = []
        for part in parts:
            # What hangs below a part of its own kind would be turned twice.
            gone = set() if part.motion == "clip" else taken | below if part.kind == kind else taken
            if left := tuple(node for node in part.nodes if node not in gone):
                kept.append(replace(part, nodes=left))
        for suffix, moving_nodes in self._by_side([node for node in nodes if node not in below], entry).items():
            kept.append(
                self._new(self._fitted(entry.name + suffix, str(kind), moving_nodes, entry, place), entry, place)
            )
            self._mark_unsplittable(entry, moving_nodes)
        return kept

    def _by_side(self, nodes: list[int], entry: PartOverride) -> dict[str, tuple[int, ...]]:
        """Nodes on both sides make a part for each side, unless the side or the hinge is stated."""
        airframe, sides = self._airframe, dict[str, tuple[int, ...]]()
        for node in [moving_node for top in nodes for moving_node in self._mesh_roots(top)]:
            triangles = airframe.subtree_triangles(node)
            side = airframe.side_of(triangles) if len(triangles) else "centre"
            sides[f"_{side}"] = (*sides.get(f"_{side}", ()), node)
        return sides if {"_left", "_right"} <= set(sides) and not _states_side_or_hinge(entry) else {"": tuple(nodes)}

    def _mesh_roots(self, node: int) -> list[int]:
        """The topmost nodes with triangles, at or below a node."""
        airframe, waiting, moving_nodes = self._airframe, [node], []
        while waiting:
            if (below := waiting.pop()) in airframe.own:
                moving_nodes.append(below)
            else:
                waiting += reversed(airframe.scene.children[below])
        return moving_nodes

    def _change_part(self, part: Part, entry: PartOverride, place: str) -> Part:
        if part.motion == "clip" and _needs_hinge(entry):
            raise SchemaError(
                place, "This is a clip, which has no kind or hinge of its own. Give its role under [[clips]]."
            )
        self._mark_unsplittable(entry, part.nodes)
        if entry.kind and entry.kind != part.kind:
            is_declared = part.source == "extras"
            refitted = part if is_declared else self._fitted(part.name, entry.kind, part.nodes, entry, place)
            return self._new(replace(refitted, kind=entry.kind, sense=refitted.sense or 1), entry, place)
        return _apply_fields(part, entry, place)

    def _new(self, part: Part, entry: PartOverride, place: str) -> Part:
        """Finish a part whose kind is new. A pedal gets its sense from its geometry, unless it is reversed."""
        part = _apply_fields(part, entry, place)
        is_open = part.kind == "pedal" and not entry.reverse
        return replace(part, sense=pedal_sense(self._airframe, part)) if is_open else part

    def _fitted(self, name: str, kind: str, nodes: tuple[int, ...], entry: PartOverride, place: str) -> Part:
        part, has_hinge = fitted_part(self._airframe, self._tracks, name, kind, nodes)
        if not has_hinge and kind in SURFACES | SPINNING and not entry.hinge_axis:
            raise SchemaError(place, "Its shape gives no hinge. Add hinge_point and hinge_axis.")
        return part

    def _mark_unsplittable(self, entry: PartOverride, nodes: Collection[int]) -> None:
        self.unsplittable.update(nodes if _states_side_or_hinge(entry) else ())


@dataclass(frozen=True)
class CutOverrides:
    """What an overrides file says of the parts that are cut out of the mesh, which are made after the search."""

    file_name: str
    overrides: Overrides
    awaiting: Mapping[str, str]
    """As `OverrideApplier.awaiting_cut`."""

    def check_names(self, names: Collection[str]) -> None:
        """Raise an error for an awaited name that is none of these."""
        with error_context(self.file_name):
            for typed, place in self.awaiting.items():
                require_indices([typed], dict(enumerate(names)), "part or node", place)

    def skips(self, name: str) -> bool:
        return any(isinstance(typed, str) and matches_pattern(name, typed) for typed in self.overrides.skip)

    def applied_to(self, part: Part) -> Part:
        for index, entry in enumerate(self.overrides.parts):
            if not entry.nodes and matches_pattern(part.name, entry.name):
                with error_context(self.file_name):
                    place = item_path("parts", index, entry.name)
                    if entry.kind not in (None, part.kind) or entry.side not in (None, part.side):
                        raise SchemaError(
                            place, "A cut part has its control's kind and side. Import the model to edit them."
                        )
                    part = _apply_fields(part, entry, place)
        return part


def _needs_hinge(entry: PartOverride) -> bool:
    return bool(entry.kind or entry.motion or entry.hinge_axis or entry.hinge_point)


def _states_side_or_hinge(entry: PartOverride) -> bool:
    return bool(entry.side or entry.hinge_point or entry.hinge_axis)


def _parts_moving(parts: Sequence[Part], nodes: Collection[int], moved: Collection[int]) -> list[int]:
    """The indices of the parts that move these nodes, or else of those that move their descendants."""
    free = {index: set(part.nodes) for index, part in enumerate(parts) if part.motion != "clip"}
    own = [index for index, moving_nodes in free.items() if not moving_nodes.isdisjoint(nodes)]
    return own or [index for index, moving_nodes in free.items() if not moving_nodes.isdisjoint(moved)]


def _apply_fields(part: Part, entry: PartOverride, place: str) -> Part:
    if entry.motion and entry.motion != part.motion:
        if entry.hinge_axis is None or entry.max is None:
            raise SchemaError(place, f"As a {entry.motion} it needs hinge_axis and max. Add them.")
        own_unit: Unit = "deg" if entry.motion == "rotation" else "m"
        part = replace(part, motion=entry.motion, unit=own_unit, min=0.0, rest=0.0, rate=None)
    given = {
        key: value
        for key in ("side", "group", "min", "max", "rest", "rate")
        if (value := getattr(entry, key)) is not None
    }
    axis = np.array(entry.hinge_axis or part.hinge.axis)
    if not np.linalg.norm(axis) > 0.0:
        raise SchemaError(f"{place}.hinge_axis", "It points nowhere. Give a direction, such as [1, 0, 0].")
    if entry.reverse and part.kind in _REVERSED_BY_HINGE and part.motion != "clip":
        axis = -axis
    elif entry.reverse:
        given["sense"] = -part.sense
    why = f"{part.why}; changed by the overrides file" if part.why else "the overrides file declares it"
    part = replace(part, **given, hinge=make_hinge(np.array(entry.hinge_point or part.hinge.point), axis), why=why)
    if part.min > part.max:
        raise SchemaError(place, f"Its min, {part.min:g}, is above its max, {part.max:g}. Give both, the lower as min.")
    return part


def fitted_part(
    airframe: AlignedMesh, tracks: Mapping[int, Sequence[Track]], name: str, kind: str, nodes: tuple[int, ...]
) -> tuple[Part, bool]:
    """A part of the stated kind, and whether its shape gave the hinge. If not, that is the first node's local X."""
    triangles = airframe.subtree_triangles(*nodes)
    world = airframe.scene.world[nodes[0]]
    pivot = airframe.frame.from_world(world[:3, 3])
    low, high = DEFAULT_LIMITS_DEG.get(kind, _OTHER_LIMITS_DEG.get(kind, FALLBACK_LIMITS_DEG))
    side = airframe.side_of(triangles if len(triangles) else np.tile(pivot, (1, 3, 1)))
    hinge = make_hinge(world[:3, 3], world[:3, 0] if world[:3, 0].any() else np.array([1.0, 0.0, 0.0]))
    part = Part(name, kind, side, low, high, source="overrides", nodes=nodes, hinge=hinge)
    if not len(triangles) or kind not in SURFACES | SPINNING:
        return part, False
    if kind in SPINNING:
        hub, axis = spin_axis(triangles, kind)
        radius = float(distances_from_line(triangles, hub, axis).max())
        return replace(part, hinge=airframe.world_hinge(hub, axis), radius=radius), True
    turn = animated_rotation(airframe, tracks, nodes[0], triangles, kind)
    plate = fit_plate(turn.at_neutral(triangles) if turn else triangles, side)
    if len(plate.sections) < 3:
        return part, False
    classification = Classification(kind, "", all_moving=kind in ("stabilator", "canard"))
    line = hinge_line(plate, classification, _brake_opening(plate, airframe, part), turn)
    low, high, rest = travel_deg(kind, line, turn)
    extras = {"inverted_v": True} if is_inverted_v(plate, kind) else {}
    return replace(part, hinge=airframe.world_hinge(*line), min=low, max=high, rest=rest, extras=extras), True


def _brake_opening(plate: PlateFit, airframe: AlignedMesh, part: Part) -> Floats:
    rises = part.kind == "spoiler"
    offset = 0.0 if rises else plate.surroundings(airframe, airframe.with_descendants(part.nodes)).offset
    return opening_direction(plate, offset, named_lower=False)
