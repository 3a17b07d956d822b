"""Give each piece of a cut mesh a child node of its own, in a copy of the model. All else keeps its index."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Ints
from hingeline.gltf.document import Document
from hingeline.gltf.editing import Editor, mesh_corners, pose_json
from hingeline.gltf.materials import entries, member
from hingeline.gltf.parse import Json
from hingeline.gltf.placing import instance_matrices
from hingeline.gltf.primitives import Corners
from hingeline.gltf.scene import Scene
from hingeline.gltf.schema import INSTANCING
from hingeline.rig.cutting.soup import Soup
from hingeline.rig.cutting.vertices import primitive_of
from hingeline.rig.named import MOST_CANDIDATES
from hingeline.rig.splitting.cuts import Cut

_POINTER = "KHR_animation_pointer"


def split_meshes(scene: Scene, cuts: Mapping[int, Cut]) -> tuple[Document, dict[int, int]]:
    """The new model, and the file's own node for each new one. A skinned mesh stays whole."""
    document = scene.document
    corners = {node: found for node in cuts if (found := _corners(scene, node))}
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


def _corners(scene: Scene, node: int) -> dict[int, Corners]:
    """Of each primitive that has triangles; none if the mesh cannot be cut."""
    document, record = scene.document, scene.document.nodes[node]
    copies = len(instance_matrices(document, record))
    if record.mesh is None or record.skin is not None or copies > MOST_CANDIDATES:
        return {}
    corners = mesh_corners(document, record.mesh)
    return corners if copies * sum(len(each.indices) for each in corners.values()) == len(scene.triangles(node)) else {}


class _Splitter:
    """Of one node's mesh. The scene lists its triangles by primitive, and within that by instance."""

    def __init__(self, editor: Editor, mesh: Json, corners: dict[int, Corners], cut: Cut) -> None:
        self._editor, self._mesh, self._corners, self._cut = editor, mesh, corners, cut
        self._plain = {n: editor.plain(mesh["primitives"][n], each.primitive) for n, each in corners.items()}
        self._uncut: int | None = None

    def children(self, scene: Scene, node: int) -> Iterator[Json]:
        """One for each piece of each instance."""
        record, cut = scene.document.nodes[node], self._cut
        matrices = instance_matrices(scene.document, record)
        counts = np.array([len(each.indices) for each in self._corners.values()])
        for copy, matrix in enumerate(matrices):
            firsts = len(matrices) * (np.cumsum(counts) - counts) + copy * counts
            spans = np.searchsorted(cut.soup.sources, np.column_stack([firsts, firsts + counts]))
            shares = [np.arange(start, end) for start, end in spans]
            pieces = np.unique(cut.pieces[np.concatenate(shares)]).tolist()
            # The scene turns the triangles of a mirrored mesh over.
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
            is_own, rows = cut.pieces[share] == piece, cut.soup.sources[share] - first
            is_shared = np.isin(rows, rows[~is_own])
            if len(whole := np.unique(rows[is_own & ~is_shared])):
                primitives.append(editor.indexed(self._plain[number], corners.indices[whole]))
            if (is_divided := is_own & is_shared).any():
                soup: Soup = cut.soup[share[is_divided]]
                soup = replace(soup, weights=soup.weights[:, winding][:, :, winding])
                raw, parents = self._mesh["primitives"][number], corners.indices[rows[is_divided]]
                primitives.append(primitive_of(editor, raw, corners.primitive, parents, soup, is_rigid=False))
        return editor.draft.add("meshes", self._mesh | {"name": cut.names[piece], "primitives": primitives})


def _share_morph_channels(content: Json, node: int, heirs: list[int]) -> None:
    """What animated a node's morph weights now animates those of its pieces."""
    for animation in entries(content, "animations"):
        channels = []
        for channel in entries(animation, "channels"):
            target = channel["target"]
            pointer, own = member(target, "extensions", _POINTER, "pointer"), f"/nodes/{node}/weights"
            if target.get("node") == node and target.get("path") == "weights":
                channels += [channel | {"target": target | {"node": heir}} for heir in heirs]
            elif isinstance(pointer, str) and pointer.startswith(own):
                moved = ({_POINTER: {"pointer": f"/nodes/{heir}/weights{pointer[len(own) :]}"}} for heir in heirs)
                channels += [channel | {"target": target | {"extensions": each}} for each in moved]
            else:
                channels.append(channel)
        if channels:
            animation["channels"] = channels
