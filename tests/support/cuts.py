"""Plain wings to cut controls out of, and rays to look at them with. The file's world is the drawing."""

from itertools import pairwise

import numpy as np

from hingeline.aircraft.description import Description
from hingeline.common.geometry import rotate_points
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.editing import Editor, mesh_corners
from hingeline.loading.cutting import with_cut_controls
from hingeline.rig.metadata import is_cap
from tests.support.exports import opened
from tests.support.layouts import mass, surface

AXES = {"forward": "-X", "up": "+Z", "names": False}
PLANK = [(0, 0, 0, 1.0), (0, 4, 0, 1.0)]
MIRROR = np.array([1.0, -1.0, 1.0])
# Round the section from the trailing edge, over the top: a share of the chord, and a height in chords.
_RING = np.array([(1, 0), (0.6, 0.04), (0.25, 0.06), (0, 0), (0.25, -0.06), (0.6, -0.04)])
_UV_FROM_POINT = np.array([[0.11, 0.02], [0.03, 0.09], [0.5, -0.3]])


def shell(sections, upright=False):
    """One side, closed at both ends, with triangles that run from each (aft, right, up, chord) to the next."""
    across = np.array([0, -1.0, 0] if upright else [0, 0, 1.0])
    rings = [np.array(edge) + chord * (_RING[:, :1] * [1, 0, 0] + _RING[:, 1:] * across) for *edge, chord in sections]
    triangles = []
    for inner, outer in pairwise(rings):
        for a in range(len(_RING)):
            b = (a + 1) % len(_RING)
            triangles += [(inner[a], outer[a], outer[b]), (inner[a], outer[b], inner[b])]
    for a in range(1, len(_RING) - 1):
        triangles += [rings[0][[0, a, a + 1]], rings[-1][[0, a + 1, a]]]
    return np.array(triangles)


def with_twin(triangles):
    return np.concatenate([triangles, (triangles * MIRROR)[:, ::-1]])


def uv_at(points):
    return np.asarray(points) @ _UV_FROM_POINT


def painted(triangles, **more):
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals = np.repeat(normals / np.linalg.norm(normals, axis=1, keepdims=True), 3, axis=0)
    return PrimitiveData(triangles, uv=uv_at(triangles), normals=normals, **more)


def model_of(*meshes):
    builder = Builder()
    for triangles in meshes:
        builder.node(mesh=builder.mesh(painted(triangles)))
    return builder


def described(*controls, sections=PLANK, role="wing", mirrored=True):
    only = surface(role, role, sections, *controls, mirrored=mirrored)
    return Description(name="wing", mass=mass(100, 0.25, 8), surfaces=(only,))


def cut(builder, description):
    return with_cut_controls(opened(builder.glb(), **AXES), description, np.eye(4))


def part_named(rig, name):
    return next(part for part in rig.parts if part.name == name)


def drawn(rig, limit=None, linings=True):
    """All triangles, with every part at its "min" or its "max"."""
    triangles = {node: rig.scene.triangles(node) for node in rig.scene.nodes}
    for part in rig.parts if limit else ():
        turn = np.array(part.hinge.point), np.array(part.hinge.axis), np.radians(getattr(part, limit))
        for node in rig.document.tree.descend(part.nodes):
            triangles[node] = rotate_points(triangles[node], *turn)
    nodes = rig.document.nodes
    return np.concatenate([each for node, each in triangles.items() if linings or not is_cap(nodes[node].extras)])


def area(triangles):
    return (
        np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1).sum() / 2
    )


def attributes(rig, linings=False):
    """For each primitive of the skin, or of the linings, every attribute at its triangles' corners."""
    for record in (rig.document.nodes[node] for node in rig.scene.nodes):
        if record.mesh is not None and is_cap(record.extras) == linings:
            for corners in mesh_corners(rig.document, record.mesh).values():
                primitive, editor = corners.primitive, Editor(rig.document, [corners.primitive])
                yield {key: editor.values(primitive, key, corners.indices) for key in primitive.attributes}


def first_hits(triangles, through, directions):
    """For rays from afar: how far past `through` each first meets a face that is turned to it, and one that is not."""
    sides = triangles[:, 1:] - triangles[:, :1]
    normals, offsets = np.cross(sides[:, 0], sides[:, 1]), through[:, None] - triangles[:, 0]
    facing, swept = -directions @ normals.T, np.cross(offsets, directions[:, None])
    with np.errstate(all="ignore"):  # Möller and Trumbore
        u, v = (swept * sides[:, 1]).sum(axis=2) / facing, -(swept * sides[:, 0]).sum(axis=2) / facing
        distance = np.where((u >= 0) & (v >= 0) & (u + v <= 1), (offsets * normals).sum(axis=2) / facing, np.inf)
    return np.where(facing > 0, distance, np.inf).min(axis=1), np.where(facing < 0, distance, np.inf).min(axis=1)


def share_seen_inside(rig, limit, count=400):
    """Of rays aimed at the parts from all round."""
    random = np.random.default_rng(1)
    targets = np.concatenate([rig.part_triangles(part) for part in rig.parts])
    through = np.einsum("nc,ncx->nx", random.dirichlet([0.3] * 3, count), random.choice(targets, count))
    through += random.normal(0, 0.01, (count, 3))
    front, back = first_hits(drawn(rig, limit), through, random.normal(size=(count, 3)))
    return np.mean(back < front - 1e-4)
