"""Measure a lofted GLB from its own nodes and triangles, in [aft, right, up] metres."""

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from hingeline.aircraft.description import Fuselage
from hingeline.common.geometry import NO_TRIANGLES, transformed
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.loft.model import loft
from hingeline.rig.mixing import Inputs
from hingeline.rig.rig import Rig

_DRAWING_ORDER = [2, 0, 1]
_glbs = {}


def lofted_once(description):
    if (key := repr(description)) not in _glbs:
        _glbs[key] = loft(description)
    return _glbs[key]


class Lofted:
    def __init__(self, description, glb=None):
        self.document = read_bytes(glb or lofted_once(description), description.name)
        self._scene = Scene(self.document)
        self._nodes = {node["name"]: index for index, node in enumerate(self.document.json["nodes"])}
        self.extras = {node["name"]: node["extras"] for node in self.document.json["nodes"] if "extras" in node}

    def hinge(self, name):
        """The node's origin and its local X."""
        world = self._scene.world[self._nodes[name]]
        return world[_DRAWING_ORDER, 3], world[_DRAWING_ORDER, 0]

    def triangles(self, name="aircraft", turned_deg=0.0):
        nodes = self._scene.subtree(self._nodes[name])
        triangles = np.concatenate([self._scene.triangles(node) for node in nodes])[..., _DRAWING_ORDER]
        pivot, axis = self.hinge(name)
        return (triangles - pivot) @ Rotation.from_rotvec(axis * np.radians(turned_deg)).as_matrix().T + pivot

    def points(self, name="aircraft", turned_deg=0.0):
        return self.triangles(name, turned_deg).reshape(-1, 3)


def alone(description, surface):
    return replace(description, surfaces=(surface,), fuselage=Fuselage(), engines=(), wheels=())


def area_vectors(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def volume(triangles):
    return (area_vectors(triangles) * (triangles[:, 0] - triangles.mean(axis=(0, 1)))).sum() / 3


def shadow(triangles, across, level):
    """Where the plane `across = level` cuts each triangle, as (first, last) distances aft, sorted."""
    following = np.roll(triangles, -1, axis=1)
    near, far = triangles[..., across] - level, following[..., across] - level
    crossing = (near > 0) != (far > 0)
    share = near[crossing] / (near - far)[crossing]
    cuts = np.sort((triangles[crossing][:, 0] * (1 - share) + following[crossing][:, 0] * share).reshape(-1, 2))
    return cuts[cuts[:, 0].argsort()]


def outline_area(triangles, across=1):
    """The area inside the outline as seen from above, or from the side with `across=2`."""
    edges = np.linspace(triangles[..., across].min(), triangles[..., across].max(), 61)
    return sum(np.ptp(shadow(triangles, across, level)) for level in (edges[:-1] + edges[1:]) / 2) * np.ptp(edges) / 60


class Posed:
    """A lofted model as its rig moves it."""

    def __init__(self, description):
        self.rig = Rig(read_bytes(lofted_once(description), description.name), forward="-Z", up="+Y", names=False)
        self.nodes = {node.name: index for index, node in enumerate(self.rig.document.nodes)}

    def triangles(self, name, **inputs):
        """All that a node carries, skinned or not, with every input that is not given at its default."""
        scene = self.rig.scene
        self.rig.inputs = Inputs()
        self.rig.update(**inputs)
        moved, own = self.rig.node_transforms(), scene.carried_triangles()

        def world(node):
            return np.eye(4) if node is None else world(scene.parent[node]) @ moved.get(node, scene.local[node])

        def carried(node):
            return transformed(own.get(node, NO_TRIANGLES), world(node) @ np.linalg.inv(scene.world[node]))

        return np.concatenate([carried(node) for node in scene.subtree(self.nodes[name])])[..., _DRAWING_ORDER]

    def points(self, name, **inputs):
        return self.triangles(name, **inputs).reshape(-1, 3)

    def travel(self, name, **inputs):
        """How far the inputs move the middle of a node's mesh."""
        return (self.points(name, **inputs) - self.points(name)).mean(axis=0)


def winding_number(triangles, point):
    """1 inside a closed surface and 0 outside, by Van Oosterom and Strackee's solid angle of a triangle."""
    a, b, c = ((triangles - point) / np.linalg.norm(triangles - point, axis=2, keepdims=True)).swapaxes(0, 1)
    return np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1)).sum() / (2 * np.pi)
