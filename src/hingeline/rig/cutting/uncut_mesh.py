"""The fixed triangles that controls are cut from, and writing the result to a copy of the model."""

from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import (
    NO_TRIANGLES,
    area_vectors,
    invert_transform,
    overlaps_box,
    transformed,
    triangle_bounds,
)
from hingeline.gltf.editing import Editor, mesh_corners, pose_json
from hingeline.gltf.parse import Json
from hingeline.gltf.scene import Scene, triangle_count
from hingeline.gltf.transforms import compose, decompose
from hingeline.rig.fragments import NO_FRAGMENTS, Fragments, fragments_to_primitive, join_fragments
from hingeline.rig.metadata import CAP_EXTRAS
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig

_REVERSED_WINDING = [0, 2, 1]


class UncutMesh:
    """A model's fixed triangles in [aft, right, up], and what remains of them as controls are cut out.

    A fragment's source is an index into `nodes` and `rows`.
    """

    def __init__(self, rig: Rig, drawing_from_model: Floats) -> None:
        scene, document = rig.scene, rig.document
        moving = document.tree.descend(node for part in rig.parts for node in _controlled_nodes(rig, part))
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
        self._points = np.concatenate([NO_TRIANGLES, *placed])
        self._bounds = triangle_bounds(self._points)
        self.is_whole: Bools = np.ones(len(self._points), bool)
        self.remnants = NO_FRAGMENTS
        """What is left of the sources that are no longer whole."""

    def uncut(self, box: Floats) -> Fragments:
        """The original triangles that overlap a box, ignoring all cuts."""
        sources = np.flatnonzero(overlaps_box(*self._bounds, box))
        return Fragments.whole(self._points[sources], sources)

    def near(self, box: Floats) -> Fragments:
        """All the remnants, followed by the uncut triangles that overlap a box."""
        sources = np.flatnonzero(overlaps_box(*self._bounds, box) & self.is_whole)
        return join_fragments([self.remnants, Fragments.whole(self._points[sources], sources)])

    def take(self, near: Fragments, used: Bools, remnants: Fragments) -> None:
        """Replace the `used` fragments of the latest `near` by `remnants`."""
        self.is_whole[near.sources[used]] = False
        self.remnants = join_fragments([self.remnants[~used[: len(self.remnants)]], remnants])


def _controlled_nodes(rig: Rig, part: Part) -> Collection[int]:
    """The nodes that a control moves bodily. What is cut from any other is its child, and so follows its clips."""
    if part.clip is None or part.motion != "clip":
        return part.nodes
    return () if part.is_manual_clip else rig.clips[part.clip].transformed_nodes.intersection(part.nodes)


def _is_cuttable(rig: Rig, node: int) -> bool:
    """Whether its world triangles map back to its mesh's: none was dropped, and no scale is zero."""
    document, record = rig.document, rig.document.nodes[node]
    assert record.mesh is not None
    count = sum(triangle_count(document, primitive) for primitive in document.meshes[record.mesh].primitives)
    placed = len(rig.scene.triangles(node))
    is_complete = placed % count == 0 if record.extensions.instancing else placed == count
    return is_complete and (record.skin is not None or np.linalg.cond(rig.scene.world[node][:3, :3]) < 1e9)


class PieceWriter:
    """Writes cut pieces as new nodes, each below the node or the joint that moved it before."""

    def __init__(self, scene: Scene, uncut_mesh: UncutMesh, drawing_from_model: Floats) -> None:
        self._scene, self._uncut_mesh, self._drawing_from_model = scene, uncut_mesh, drawing_from_model
        document = scene.document
        meshes = {
            node: document.nodes[node].mesh or 0 for node in np.unique(uncut_mesh.nodes[~uncut_mesh.is_whole]).tolist()
        }
        self._corners = {node: mesh_corners(document, mesh) for node, mesh in meshes.items()}
        self._raw = {node: document.json["meshes"][mesh] for node, mesh in meshes.items()}
        self.editor = Editor(document, [each.primitive for own in self._corners.values() for each in own.values()])
        for node in meshes:
            self._write_remainder(node)

    def add(self, name: str, skin: Fragments, cap_faces: Fragments) -> tuple[int, ...]:
        """Add a piece, and return its new nodes: one below each node or joint that it comes from."""
        tops: dict[tuple[int, int], int] = {}
        for fragments, record in (
            (skin, {"name": name}),
            (cap_faces, {"name": f"{name}_lining", "extras": deepcopy(CAP_EXTRAS)}),
        ):
            for node, joint, own in self._by_node_and_joint(fragments):
                pose = self._bind_pose(node, joint)
                holder = node if joint < 0 else joint
                local = _to_local_axes(own, self._drawing_from_model @ self._scene.world[holder] @ pose)
                primitives = list(self._primitives(node, local, is_rigid=True))
                content = {"name": record["name"], "primitives": primitives}
                mesh = self.editor.draft.add("meshes", content)
                if (node, joint) in tops:
                    self.editor.add_child(tops[node, joint], record | {"mesh": mesh})
                else:
                    placed = {"mesh": mesh} | (pose_json(pose) if joint >= 0 else {})
                    tops[node, joint] = self.editor.add_child(holder, record | placed)
        return tuple(tops.values())

    def _write_remainder(self, node: int) -> None:
        uncut_mesh, draft, raw = self._uncut_mesh, self.editor.draft, self._raw[node]
        is_whole = np.ones(len(self._scene.triangles(node)), bool)
        is_whole[uncut_mesh.rows[(uncut_mesh.nodes == node) & ~uncut_mesh.is_whole]] = False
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
        for _, joint, remnants in self._by_node_and_joint(
            uncut_mesh.remnants[uncut_mesh.nodes[uncut_mesh.remnants.sources] == node]
        ):
            holder = self._scene.world[node if joint < 0 else joint] @ self._bind_pose(node, joint)
            primitives += self._primitives(
                node, _to_local_axes(remnants, self._drawing_from_model @ holder), is_rigid=False
            )
        record = draft.json["nodes"][node]
        if primitives:
            record["mesh"] = draft.add("meshes", raw | {"primitives": primitives})
        else:
            for key in ("mesh", "skin", "weights"):
                record.pop(key, None)

    def _by_node_and_joint(self, fragments: Fragments) -> Iterator[tuple[int, int, Fragments]]:
        """Groups of fragments, each with its mesh's node and its joint, or -1."""
        nodes = self._uncut_mesh.nodes[fragments.sources]
        for node in np.unique(nodes).tolist():
            own = fragments[nodes == node]
            joints = self._scene.joints(node)[self._uncut_mesh.rows[own.sources]]
            for joint in np.unique(joints).tolist():
                yield node, joint, own[joints == joint]

    def _bind_pose(self, node: int, joint: int) -> Floats:
        """The inverse bind matrix: from a mesh's axes to a joint's."""
        document, skin = self._scene.document, self._scene.document.nodes[node].skin
        if joint < 0 or skin is None or (matrices := document.skins[skin].inverse_bind_matrices) is None:
            return np.eye(4)
        by_column = document.accessors.floats(matrices, "MAT4", np.array([document.skins[skin].joints.index(joint)]))
        return compose(*decompose(by_column.reshape(4, 4).T))

    def _primitives(self, node: int, fragments: Fragments, is_rigid: bool) -> Iterator[Json]:
        rows: Ints = self._uncut_mesh.rows[fragments.sources]
        for number, corners in self._corners[node].items():
            own: Bools = (rows >= 0) & (rows < len(corners.indices))
            if own.any():
                raw = self._raw[node]["primitives"][number]
                yield fragments_to_primitive(
                    self.editor, raw, corners.primitive, corners.indices[rows[own]], fragments[own], is_rigid
                )
            rows = rows - len(corners.indices)


def _to_local_axes(fragments: Fragments, drawing_from_local: Floats) -> Fragments:
    """The fragments in a node's axes, with the file's winding, which the scene reverses for a mirrored mesh."""
    points, linear = transformed(fragments.points, invert_transform(drawing_from_local)), drawing_from_local[:3, :3]
    is_mirrored = np.linalg.det(linear) < 0.0
    fragments = replace(
        fragments,
        points=points,
        weights=fragments.weights[:, :, _REVERSED_WINDING] if is_mirrored else fragments.weights,
    )
    if fragments.normals is None:
        return (
            replace(fragments, points=points[:, _REVERSED_WINDING], weights=fragments.weights[:, _REVERSED_WINDING])
            if is_mirrored
            else fragments
        )
    normals = fragments.normals @ linear
    faces_away = (area_vectors(points) * normals.sum(axis=1)).sum(axis=1) < 0.0
    order = np.arange(len(fragments))[:, None], np.where(faces_away[:, None], _REVERSED_WINDING, [0, 1, 2])
    return Fragments(points[order], fragments.sources, fragments.weights[order], normals[order])
