"""The fixed triangles of a model, from which controls are cut one after another."""

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.gltf.primitives import actual_triangles
from hingeline.rig.cutting.soup import EMPTY, Soup, joined
from hingeline.rig.motion import transformed
from hingeline.rig.rig import Rig


class Stock:
    """Points are on the drawing. A source is a place in `nodes` and `rows`."""

    def __init__(self, rig: Rig, drawing_from_model: Floats) -> None:
        scene, document = rig.scene, rig.document
        moving = document.tree.descend(node for part in rig.parts for node in part.nodes)
        free_joints = [-1, *(set(scene.nodes) - set(moving))]
        rows = {
            node: np.flatnonzero(np.isin(joints, free_joints) & ((joints >= 0) | (node not in moving)))
            for node in scene.nodes
            if len(joints := scene.joints(node)) and node not in rig.helpers and _is_sound(rig, node)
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
        self._points = np.concatenate([EMPTY.points, *placed])
        a, b, c = self._points.transpose(1, 2, 0)
        self._low, self._high = np.minimum(np.minimum(a, b), c, order="C"), np.maximum(np.maximum(a, b), c, order="C")
        self.is_whole: Bools = np.ones(len(self._points), bool)
        self.remnants = EMPTY
        """What is left of the sources that are no longer whole."""

    def uncut(self, box: Floats) -> Soup:
        """The triangles that met a box before any cut."""
        sources = np.flatnonzero(self._meeting(box))
        return Soup.whole(self._points[sources], sources)

    def near(self, box: Floats) -> Soup:
        """All the remnants, and then the whole triangles that meet a box."""
        sources = np.flatnonzero(self._meeting(box) & self.is_whole)
        return joined([self.remnants, Soup.whole(self._points[sources], sources)])

    def take(self, near: Soup, used: Bools, remnants: Soup) -> None:
        """Put `remnants` in place of the `used` ones of the latest `near`."""
        self.is_whole[near.sources[used]] = False
        self.remnants = joined([self.remnants[~used[: len(self.remnants)]], remnants])

    def _meeting(self, box: Floats) -> Bools:
        meets: Bools = np.logical_and.reduce((self._low <= box[1, :, None]) & (self._high >= box[0, :, None]))
        return meets


def _is_sound(rig: Rig, node: int) -> bool:
    """Whether its placed triangles can be traced to its mesh's: none was left out, and it is not scaled flat."""
    document, record = rig.document, rig.document.nodes[node]
    assert record.mesh is not None
    count = sum(actual_triangles(document, primitive) for primitive in document.meshes[record.mesh].primitives)
    placed = len(rig.scene.triangles(node))
    is_complete = placed % count == 0 if record.extensions.instancing else placed == count
    return is_complete and (record.skin is not None or np.linalg.cond(rig.scene.world[node][:3, :3]) < 1e9)
