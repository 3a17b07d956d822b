"""The fixed triangles of a model, from which controls are cut one after another."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import area_vectors, invert_transform, transformed
from hingeline.gltf.editing import Editor, mesh_corners, pose_json
from hingeline.gltf.parse import Json
from hingeline.gltf.scene import Scene, triangle_count
from hingeline.gltf.transforms import compose, decompose
from hingeline.rig.fragments import NO_FRAGMENTS, Fragments, fragments_to_primitive, join_fragments
from hingeline.rig.metadata import CAP_EXTRAS, mark_as_uncut, piece_extras
from hingeline.rig.rig import Rig

_REVERSED_WINDING = [0, 2, 1]


class UncutMesh:
    """Points are on the drawing. A source is a place in `nodes` and `rows`."""

    def __init__(self, rig: Rig, drawing_from_model: Floats) -> None:
        scene, document = rig.scene, rig.document
        moving = document.tree.descend(node for part in rig.parts for node in part.nodes)
        free_joints = [-1, *(set(scene.nodes) - set(moving))]
        rows = {
            node: np.flatnonzero(np.isin(joints, free_joints) & ((joints >= 0) | (node not in moving)))
            for node in scene.nodes
            if len(joints := scene.joints(node)) and node not in rig.helpers and _is_cuttable(rig, node)
        }
        none = np.zeros(0, np.int64)
        self.nodes: Ints = np.repeat(np.array(list(rows), np.int64), [len(own) for own in rows.values()])
        self.rows: Ints = np.concatenate([none, *rows.values()])
        """Which of its node's triangles each source is."""
        materials = np.concatenate([none, *(scene.materials(node)[own] for node, own in rows.items())])
        self.materials: Ints = materials
        opaque = [material.alpha_mode == "OPAQUE" and not material.transmission for material in document.materials]
        self.is_opaque: Bools = np.array([*opaque, True])[materials]
        placed = (transformed(scene.triangles(node)[own], drawing_from_model) for node, own in rows.items())
        self._points = np.concatenate([NO_FRAGMENTS.points, *placed])
        a, b, c = self._points.transpose(1, 2, 0)
        self._low, self._high = np.minimum(np.minimum(a, b), c, order="C"), np.maximum(np.maximum(a, b), c, order="C")
        self.is_whole: Bools = np.ones(len(self._points), bool)
        self.remnants = NO_FRAGMENTS
        """What is left of the sources that are no longer whole."""

    def uncut(self, box: Floats) -> Fragments:
        """The triangles that met a box before any cut."""
        sources = np.flatnonzero(self._meeting(box))
        return Fragments.whole(self._points[sources], sources)

    def near(self, box: Floats) -> Fragments:
        """All the remnants, and then the whole triangles that meet a box."""
        sources = np.flatnonzero(self._meeting(box) & self.is_whole)
        return join_fragments([self.remnants, Fragments.whole(self._points[sources], sources)])

    def take(self, near: Fragments, used: Bools, remnants: Fragments) -> None:
        """Put `remnants` in place of the `used` ones of the latest `near`."""
        self.is_whole[near.sources[used]] = False
        self.remnants = join_fragments([self.remnants[~used[: len(self.remnants)]], remnants])

    def _meeting(self, box: Floats) -> Bools:
        meets: Bools = np.logical_and.reduce((self._low <= box[1, :, None]) & (self._high >= box[0, :, None]))
        return meets


def _is_cuttable(rig: Rig, node: int) -> bool:
    """Whether its placed triangles can be traced to its mesh's: none was left out, and it is not scaled flat."""
    document, record = rig.document, rig.document.nodes[node]
    assert record.mesh is not None
    count = sum(triangle_count(document, primitive) for primitive in document.meshes[record.mesh].primitives)
    placed = len(rig.scene.triangles(node))
    is_complete = placed % count == 0 if record.extensions.instancing else placed == count
    return is_complete and (record.skin is not None or np.linalg.cond(rig.scene.world[node][:3, :3]) < 1e9)


class PieceWriter:
    def __init__(self, scene: Scene, stock: UncutMesh, drawing_from_model: Floats) -> None:
        self._scene, self._stock, self._drawing_from_model = scene, stock, drawing_from_model
        document = scene.document
        meshes = {node: document.nodes[node].mesh or 0 for node in np.unique(stock.nodes[~stock.is_whole]).tolist()}
        self._corners = {node: mesh_corners(document, mesh) for node, mesh in meshes.items()}
        self._raw = {node: document.json["meshes"][mesh] for node, mesh in meshes.items()}
        self.editor = Editor(document, [each.primitive for own in self._corners.values() for each in own.values()])
        for node in meshes:
            self._keep_the_rest(node)

    def add(self, name: str, skin: Fragments, lining: Fragments) -> tuple[int, ...]:
        """The new nodes that hold a piece: one below each node or bone that it comes from."""
        tops: dict[tuple[int, int], int] = {}
        for soup, record in (
            (skin, {"name": name}),
            (lining, {"name": f"{name}_lining", "extras": deepcopy(CAP_EXTRAS)}),
        ):
            for node, joint, own in self._by_holder(soup):
                pose = self._bind_pose(node, joint)
                holder = node if joint < 0 else joint
                local = _to_local_axes(own, self._drawing_from_model @ self._scene.world[holder] @ pose)
                primitives = list(self._primitives(node, local, is_rigid=True))
                content = {"name": record["name"], "primitives": primitives, "extras": piece_extras(node)}
                mesh = self.editor.draft.add("meshes", content)
                if (node, joint) in tops:
                    self.editor.add_child(tops[node, joint], record | {"mesh": mesh})
                else:
                    placed = {"mesh": mesh} | (pose_json(pose) if joint >= 0 else {})
                    tops[node, joint] = self.editor.add_child(holder, record | placed)
        return tuple(tops.values())

    def _keep_the_rest(self, node: int) -> None:
        stock, draft, raw = self._stock, self.editor.draft, self._raw[node]
        is_whole = np.ones(len(self._scene.triangles(node)), bool)
        is_whole[stock.rows[(stock.nodes == node) & ~stock.is_whole]] = False
        primitives, start = [], 0
        for number, primitive in enumerate(raw["primitives"]):
            corners = self._corners[node].get(number)
            own = is_whole[start : start + (len(corners.indices) if corners else 0)]
            start += len(own)
            if corners is None or own.all():
                primitives.append(deepcopy(primitive))
            elif own.any():
                plain = self.editor.plain(primitive, corners.primitive)
                primitives.append(self.editor.indexed(plain, corners.indices[own]))
        for _, joint, remnants in self._by_holder(stock.remnants[stock.nodes[stock.remnants.sources] == node]):
            holder = self._scene.world[node if joint < 0 else joint] @ self._bind_pose(node, joint)
            primitives += self._primitives(
                node, _to_local_axes(remnants, self._drawing_from_model @ holder), is_rigid=False
            )
        record = draft.json["nodes"][node]
        if primitives or "skin" not in record:
            mark_as_uncut(draft.json["meshes"][record["mesh"]], node)
        if primitives:
            record["mesh"] = draft.add("meshes", raw | {"primitives": primitives})
        else:
            for key in ("mesh", "skin", "weights"):
                record.pop(key, None)

    def _by_holder(self, soup: Fragments) -> Iterator[tuple[int, int, Fragments]]:
        """With its mesh's node, and its bone or -1."""
        nodes = self._stock.nodes[soup.sources]
        for node in np.unique(nodes).tolist():
            own = soup[nodes == node]
            joints = self._scene.joints(node)[self._stock.rows[own.sources]]
            for joint in np.unique(joints).tolist():
                yield node, joint, own[joints == joint]

    def _bind_pose(self, node: int, joint: int) -> Floats:
        """From a mesh's own axes to those of a bone."""
        document, skin = self._scene.document, self._scene.document.nodes[node].skin
        if joint < 0 or skin is None or (matrices := document.skins[skin].inverse_bind_matrices) is None:
            return np.eye(4)
        by_column = document.accessors.floats(matrices, "MAT4", np.array([document.skins[skin].joints.index(joint)]))
        return compose(*decompose(by_column.reshape(4, 4).T))

    def _primitives(self, node: int, soup: Fragments, is_rigid: bool) -> Iterator[Json]:
        rows: Ints = self._stock.rows[soup.sources]
        for number, corners in self._corners[node].items():
            own: Bools = (rows >= 0) & (rows < len(corners.indices))
            if own.any():
                raw = self._raw[node]["primitives"][number]
                yield fragments_to_primitive(
                    self.editor, raw, corners.primitive, corners.indices[rows[own]], soup[own], is_rigid
                )
            rows = rows - len(corners.indices)


def _to_local_axes(soup: Fragments, drawing_from_local: Floats) -> Fragments:
    """Wound as the file has it: the scene turns the triangles of a mirrored mesh over, and this turns them back."""
    points, linear = transformed(soup.points, invert_transform(drawing_from_local)), drawing_from_local[:3, :3]
    is_mirrored = np.linalg.det(linear) < 0.0
    soup = replace(soup, points=points, weights=soup.weights[:, :, _REVERSED_WINDING] if is_mirrored else soup.weights)
    if soup.normals is None:
        return (
            replace(soup, points=points[:, _REVERSED_WINDING], weights=soup.weights[:, _REVERSED_WINDING])
            if is_mirrored
            else soup
        )
    normals = soup.normals @ linear
    faces_away = (area_vectors(points) * normals.sum(axis=1)).sum(axis=1) < 0.0
    order = np.arange(len(soup))[:, None], np.where(faces_away[:, None], _REVERSED_WINDING, [0, 1, 2])
    return Fragments(points[order], soup.sources, soup.weights[order], normals[order])
