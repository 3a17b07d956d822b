"""Write cut pieces into a copy of the model, each below the node or the bone that it followed before."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.gltf.editing import Editor, mesh_corners, pose_json
from hingeline.gltf.parse import Json
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose, decompose
from hingeline.rig.cutting.soup import Soup
from hingeline.rig.cutting.stock import Stock
from hingeline.rig.cutting.vertices import primitive_of
from hingeline.rig.motion import inverse, transformed
from hingeline.rig.stamp import LINING
from hingeline.rig.uncut import mark_as_uncut, piece_extras
from hingeline.shape.moments import area_vectors

_OTHER_WAY = [0, 2, 1]


class Nodes:
    def __init__(self, scene: Scene, stock: Stock, drawing_from_model: Floats) -> None:
        self._scene, self._stock, self._drawing_from_model = scene, stock, drawing_from_model
        document = scene.document
        meshes = {node: document.nodes[node].mesh or 0 for node in np.unique(stock.nodes[~stock.is_whole]).tolist()}
        self._corners = {node: mesh_corners(document, mesh) for node, mesh in meshes.items()}
        self._raw = {node: document.json["meshes"][mesh] for node, mesh in meshes.items()}
        self.editor = Editor(document, [each.primitive for own in self._corners.values() for each in own.values()])
        for node in meshes:
            self._keep_the_rest(node)

    def add(self, name: str, skin: Soup, lining: Soup) -> tuple[int, ...]:
        """The new nodes that hold a piece: one below each node or bone that it comes from."""
        tops: dict[tuple[int, int], int] = {}
        for soup, record in ((skin, {"name": name}), (lining, {"name": f"{name}_lining", "extras": deepcopy(LINING)})):
            for node, joint, own in self._by_holder(soup):
                pose = self._bind_pose(node, joint)
                holder = node if joint < 0 else joint
                local = _in_axes(own, self._drawing_from_model @ self._scene.world[holder] @ pose)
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
            primitives += self._primitives(node, _in_axes(remnants, self._drawing_from_model @ holder), is_rigid=False)
        record = draft.json["nodes"][node]
        if primitives or "skin" not in record:
            mark_as_uncut(draft.json["meshes"][record["mesh"]], node)
        if primitives:
            record["mesh"] = draft.add("meshes", raw | {"primitives": primitives})
        else:
            for key in ("mesh", "skin", "weights"):
                record.pop(key, None)

    def _by_holder(self, soup: Soup) -> Iterator[tuple[int, int, Soup]]:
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

    def _primitives(self, node: int, soup: Soup, is_rigid: bool) -> Iterator[Json]:
        rows: Ints = self._stock.rows[soup.sources]
        for number, corners in self._corners[node].items():
            own: Bools = (rows >= 0) & (rows < len(corners.indices))
            if own.any():
                raw = self._raw[node]["primitives"][number]
                yield primitive_of(self.editor, raw, corners.primitive, corners.indices[rows[own]], soup[own], is_rigid)
            rows = rows - len(corners.indices)


def _in_axes(soup: Soup, drawing_from_local: Floats) -> Soup:
    """Wound as the file has it: the scene turns the triangles of a mirrored mesh over, and this turns them back."""
    points, linear = transformed(soup.points, inverse(drawing_from_local)), drawing_from_local[:3, :3]
    is_mirrored = np.linalg.det(linear) < 0.0
    soup = replace(soup, points=points, weights=soup.weights[:, :, _OTHER_WAY] if is_mirrored else soup.weights)
    if soup.normals is None:
        return replace(soup, points=points[:, _OTHER_WAY], weights=soup.weights[:, _OTHER_WAY]) if is_mirrored else soup
    normals = soup.normals @ linear
    faces_away = (area_vectors(points) * normals.sum(axis=1)).sum(axis=1) < 0.0
    order = np.arange(len(soup))[:, None], np.where(faces_away[:, None], _OTHER_WAY, [0, 1, 2])
    return Soup(points[order], soup.sources, soup.weights[order], normals[order])
