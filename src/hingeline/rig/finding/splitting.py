"""Split a mesh that holds several parts, such as both ailerons, into a child node for each.

The model is copied, and its existing nodes keep their indices.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.common.geometry import areas
from hingeline.gltf.document import Document
from hingeline.gltf.editing import Editor, mesh_corners, pose_json
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.scene import Scene, TriangleCorners, instance_matrices
from hingeline.gltf.schema import INSTANCING
from hingeline.rig.finding.aligned_mesh import AlignedMesh, group_by_gaps
from hingeline.rig.finding.gear import gear_pieces
from hingeline.rig.finding.named import MAX_CANDIDATES
from hingeline.rig.finding.plates import NoPartError, PlateFit
from hingeline.rig.finding.spinners import spin_fit
from hingeline.rig.fragments import Fragments, fragments_to_primitive, split_by_plane
from hingeline.rig.kinds import GEAR, SPINNING, SURFACES
from hingeline.rig.part import Part, Skipped

_DIFFERENTIAL_KINDS = ("aileron", "elevon", "stabilator", "ruddervator", "drag_rudder")
_MAX_HINGE_DRIFT = 0.25
"""How far, in chords, one side's own hinge may deviate over its length from a hinge shared by both sides."""
_MAX_SPINNERS, _MAX_GEAR_PIECES = 32, 12
_ON_CENTRELINE = 1e-6

_POINTER = "KHR_animation_pointer"


@dataclass(frozen=True, eq=False)
class MeshSplit:
    fragments: Fragments
    """A node's triangles, in their order. Those that cross the centreline may be divided there."""
    pieces: Ints
    """For each fragment, an index into `names`."""
    names: Sequence[str]


def plan_splits(
    airframe: AlignedMesh,
    parts: Sequence[Part],
    skipped: Sequence[Skipped],
    unsplittable: Collection[int],
    stated_names: Collection[str],
) -> dict[int, MeshSplit]:
    """The splits, by mesh node. Parts declared in extras and `unsplittable` nodes stay whole.

    `stated_names` are the names in the overrides file, in lower case.
    """
    cuts: dict[int, MeshSplit] = {}
    owned = {node for part in parts if part.motion != "clip" for node in part.nodes}
    for name, kind, tops, was_skipped in _split_candidates(parts, skipped, unsplittable):
        meshes = _meshes(airframe, tops, owned)
        if not meshes or not airframe.frame.is_aircraft:
            continue
        triangles = airframe.triangles(meshes)
        if kind in SPINNING:
            cut = _split_spinners(airframe, triangles, kind)
        elif kind in GEAR:
            cut = _split_gear(airframe, triangles, kind)
        else:
            is_asked = any(f"{name}_{side}".lower() in stated_names for side in ("left", "right"))
            cut = _split_sides(airframe, _split_at_centreline(triangles, airframe.size), kind, was_skipped, is_asked)
        if cut is not None:
            cuts |= _splits_by_node(cut, name, {node: len(airframe.own[node]) for node in meshes})
    return cuts


def _split_candidates(
    parts: Sequence[Part], skipped: Sequence[Skipped], unsplittable: Collection[int]
) -> Iterator[tuple[str, str, tuple[int, ...], bool]]:
    for part in parts:
        is_free = part.source in ("name", "overrides") and not any(node in unsplittable for node in part.nodes)
        may_be_two = part.kind in SURFACES or (part.kind in SPINNING and part.source == "overrides")
        if is_free and may_be_two and part.side == "centre" and part.motion == "rotation":
            yield part.name, part.kind, part.nodes, False
    for each in skipped:
        if each.may_hold_several:
            yield each.name, each.may_hold_several, (each.node,), True


def _meshes(airframe: AlignedMesh, tops: Sequence[int], owned: Collection[int]) -> list[int]:
    """The mesh nodes at and below `tops`, leaving out other parts."""
    meshes, waiting = [], list(tops)
    while waiting:
        node = waiting.pop()
        meshes += [node] if node in airframe.own else []
        waiting += [child for child in airframe.scene.children[node] if child not in owned]
    return meshes


def _split_at_centreline(triangles: Floats, size: float) -> Fragments:
    """The triangles, with those that cross the centreline divided there."""
    fragments = split_by_plane(
        Fragments.whole(triangles / size, np.arange(len(triangles))), np.array([0.0, 1.0, 0.0, 0.0])
    )[0]
    return replace(fragments, points=size * fragments.points)[np.argsort(fragments.sources, kind="stable")]


def _split_sides(
    airframe: AlignedMesh, fragments: Fragments, kind: str, was_skipped: bool, is_asked: bool
) -> MeshSplit | None:
    triangles, across = fragments.points, fragments.points[..., 1]
    reach, groups = float(np.abs(across).max()), group_by_gaps(across, 0.002 * airframe.span)
    pieces = (across.sum(axis=1) < 0.0).astype(np.int64)
    in_middle = groups == groups[np.abs(across).min(axis=1).argmin()]
    is_joined = across[in_middle].min() <= 0.0 <= across[in_middle].max()
    if kind == "rudder" or (is_joined and kind in ("airbrake", "spoiler", "drag_rudder")):
        is_one = is_joined and in_middle.all()
        is_v = was_skipped and kind == "rudder" and _is_canted(triangles[pieces == 0])
        if is_one and not is_v:
            return None
        pieces[in_middle & is_joined & (not is_one)] = 2
    if not ((pieces == 0).any() and (pieces == 1).any()) or reach < 0.02 * airframe.span:
        return None
    # A stabilator may be one piece, as a Cherokee's is. Two halves that only touch have faces on the centreline.
    is_one_slab = is_joined and not areas(triangles[np.abs(across).max(axis=1) < _ON_CENTRELINE * airframe.span]).any()
    is_opposed = kind in (*_DIFFERENTIAL_KINDS, "rudder") and not (kind == "stabilator" and is_one_slab)
    must_split = was_skipped or is_asked or is_opposed or _hinges_differ(PlateFit(triangles[pieces == 0]), kind)
    return MeshSplit(fragments, pieces, ("right", "left", "centre")) if must_split else None


def _is_canted(half: Floats) -> bool:
    return bool(len(half)) and 20.0 < PlateFit(half).cant_deg < 80.0


def _hinges_differ(half: PlateFit, kind: str) -> bool:
    if len(half.sections) < 3:
        return False
    line = half.quarter_chord() if kind == "canard" else half.edge(aft=kind == "le_flap")
    drift = np.hypot(line.direction[0], line.direction[2]) * np.ptp(half.triangles @ line.direction)
    return bool(drift > _MAX_HINGE_DRIFT * half.chord)


def _split_spinners(airframe: AlignedMesh, triangles: Floats, kind: str) -> MeshSplit | None:
    pieces = group_by_gaps(triangles[..., 1], 0.002 * airframe.span)
    if pieces.max() >= _MAX_SPINNERS:
        return None
    for run in range(pieces.max() + 1) if kind == "wheel" else ():  # a bogie's wheels stand one behind another
        behind = group_by_gaps(triangles[pieces == run][..., 0], 0.0)
        pieces[pieces == run] = np.where(behind > 0, pieces.max() + behind, run)
    if not 0 < pieces.max() < _MAX_SPINNERS:
        return None
    each = [triangles[pieces == piece] for piece in range(pieces.max() + 1)]
    if sum(_spins(airframe, own, kind) for own in each) < 2:
        return None
    return MeshSplit(
        Fragments.whole(triangles, np.arange(len(triangles))), pieces, [airframe.side_of(own) for own in each]
    )


def _split_gear(airframe: AlignedMesh, triangles: Floats, kind: str) -> MeshSplit | None:
    pieces = gear_pieces(airframe, triangles, kind)
    if not 0 < pieces.max() < _MAX_GEAR_PIECES:
        return None
    sides = [airframe.side_of(triangles[pieces == piece]) for piece in range(pieces.max() + 1)]
    return MeshSplit(Fragments.whole(triangles, np.arange(len(triangles))), pieces, sides)


def _spins(airframe: AlignedMesh, triangles: Floats, kind: str) -> bool:
    try:
        spin_fit(airframe, triangles, kind)
    except NoPartError:
        return False
    return True


def _splits_by_node(cut: MeshSplit, name: str, counts: Mapping[int, int]) -> dict[int, MeshSplit]:
    names, cuts, first = [f"{name}_{ending}" for ending in cut.names], {}, 0
    for node, count in counts.items():
        rows = np.arange(*np.searchsorted(cut.fragments.sources, [first, first + count]))
        if np.ptp(cut.pieces[rows]):
            cuts[node] = MeshSplit(
                replace(cut.fragments[rows], sources=cut.fragments.sources[rows] - first), cut.pieces[rows], names
            )
        first += count
    return cuts


def split_meshes(scene: Scene, cuts: Mapping[int, MeshSplit]) -> tuple[Document, dict[int, int]]:
    """The new model, and the original node of each new one. A skinned mesh stays whole."""
    document = scene.document
    corners = {node: found for node in cuts if (found := _splittable_corners(scene, node))}
    if not corners:
        return document, {}
    editor = Editor(document, [each.primitive for own in corners.values() for each in own.values()])
    draft = editor.draft
    for node, own in corners.items():
        record = draft.json["nodes"][node]
        mesh = draft.json["meshes"][record["mesh"]]
        weights = {"weights": record["weights"]} if "weights" in record else {}
        pieces = _Splitter(editor, mesh, own, cuts[node]).children(scene, node)
        children = [editor.add_child(node, child | weights) for child in pieces]
        if lines := [raw for number, raw in enumerate(mesh["primitives"]) if number not in own]:
            record["mesh"] = draft.add("meshes", mesh | {"primitives": deepcopy(lines)})
        else:
            for holder, key in ((record, "mesh"), (record, "weights"), (record.get("extensions", {}), INSTANCING)):
                holder.pop(key, None)
        _share_morph_channels(draft.json, node, children + [node] * bool(lines))
    return editor.finished(), editor.origins


def _splittable_corners(scene: Scene, node: int) -> dict[int, TriangleCorners]:
    """The corners of each primitive that has triangles; none if the mesh cannot be split."""
    document, record = scene.document, scene.document.nodes[node]
    copies = len(instance_matrices(document, record))
    if record.mesh is None or record.skin is not None or copies > MAX_CANDIDATES:
        return {}
    corners = mesh_corners(document, record.mesh)
    return corners if copies * sum(len(each.indices) for each in corners.values()) == len(scene.triangles(node)) else {}


class _Splitter:
    """Writes the pieces of one node's mesh. The scene orders its triangles by primitive, then by instance."""

    def __init__(self, editor: Editor, mesh: Json, corners: dict[int, TriangleCorners], cut: MeshSplit) -> None:
        self._editor, self._mesh, self._corners, self._cut = editor, mesh, corners, cut
        self._plain = {n: editor.plain(mesh["primitives"][n], each.primitive) for n, each in corners.items()}
        self._uncut: int | None = None

    def children(self, scene: Scene, node: int) -> Iterator[Json]:
        """A node's JSON for each piece of each instance."""
        record, cut = scene.document.nodes[node], self._cut
        matrices = instance_matrices(scene.document, record)
        counts = np.array([len(each.indices) for each in self._corners.values()])
        for copy, matrix in enumerate(matrices):
            firsts = len(matrices) * (np.cumsum(counts) - counts) + copy * counts
            spans = np.searchsorted(cut.fragments.sources, np.column_stack([firsts, firsts + counts]))
            shares = [np.arange(start, end) for start, end in spans]
            pieces = np.unique(cut.pieces[np.concatenate(shares)]).tolist()
            # The scene reverses the winding of a mirrored mesh.
            winding = [0, 2, 1] if np.linalg.det((scene.world[node] @ matrix)[:3, :3]) < 0.0 else [0, 1, 2]
            for piece in pieces:
                name = cut.names[piece]
                mesh = self._piece(piece, shares, firsts, winding) if len(pieces) > 1 else self._whole()
                yield {"name": name, "mesh": mesh} | (pose_json(matrix) if record.extensions.instancing else {})

    def _whole(self) -> int:
        if self._uncut is None:
            primitives = [deepcopy(self._mesh["primitives"][number]) for number in self._corners]
            self._uncut = self._editor.draft.add("meshes", self._mesh | {"primitives": primitives})
        return self._uncut

    def _piece(self, piece: int, shares: list[Ints], firsts: Ints, winding: list[int]) -> int:
        cut, editor, primitives = self._cut, self._editor, []
        for (number, corners), share, first in zip(self._corners.items(), shares, firsts, strict=True):
            is_own, rows = cut.pieces[share] == piece, cut.fragments.sources[share] - first
            is_shared = np.isin(rows, rows[~is_own])
            if len(whole := np.unique(rows[is_own & ~is_shared])):
                primitives.append(editor.indexed(self._plain[number], corners.indices[whole]))
            if (is_divided := is_own & is_shared).any():
                fragments: Fragments = cut.fragments[share[is_divided]]
                fragments = replace(fragments, weights=fragments.weights[:, winding][:, :, winding])
                raw, parents = self._mesh["primitives"][number], corners.indices[rows[is_divided]]
                primitives.append(
                    fragments_to_primitive(editor, raw, corners.primitive, parents, fragments, is_rigid=False)
                )
        return editor.draft.add("meshes", self._mesh | {"name": cut.names[piece], "primitives": primitives})


def _share_morph_channels(content: Json, node: int, successors: list[int]) -> None:
    """Retarget the animation of a node's morph weights to its pieces."""
    for animation in json_list(content, "animations"):
        channels = []
        for channel in json_list(animation, "channels"):
            target = channel["target"]
            pointer, own = json_member(target, "extensions", _POINTER, "pointer"), f"/nodes/{node}/weights"
            if target.get("node") == node and target.get("path") == "weights":
                channels += [channel | {"target": target | {"node": successor}} for successor in successors]
            elif isinstance(pointer, str) and pointer.startswith(own):
                moved = (
                    {_POINTER: {"pointer": f"/nodes/{successor}/weights{pointer[len(own) :]}"}}
                    for successor in successors
                )
                channels += [channel | {"target": target | {"extensions": each}} for each in moved]
            else:
                channels.append(channel)
        if channels:
            animation["channels"] = channels
