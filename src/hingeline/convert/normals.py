"""Vertex normals for a mesh that has none: smooth, but for the edges that are sharper than a crease angle."""

import numpy as np
from scipy import sparse

from hingeline.common.arrays import Floats, Ints
from hingeline.common.geometry import area_vectors, unit

CREASE_ANGLE = np.radians(45)  # AC3D's default
_UP = (0.0, 1.0, 0.0)  # for a triangle of no area
_MAX_PAIRS = 10_000_000  # of triangles at one point. Past it the mesh gets no normals, and is drawn flat


def crease_normals(positions: Floats, triangles: Ints) -> tuple[Ints, Ints, Floats | None]:
    """The old index of each new vertex, the triangles' new indices, and the new vertices' unit normals.

    A corner's normal is the area-weighted mean over the triangles at its point that face within the angle of its own.
    """
    vertices = triangles.ravel()
    points = np.unique(positions, axis=0, return_inverse=True)[1].ravel()[vertices]
    if np.square(np.bincount(points)).sum() > _MAX_PAIRS:
        return *np.unique(vertices, return_inverse=True), None
    areas = np.repeat(area_vectors(positions[triangles]), 3, axis=0)  # by corner
    facing = unit(areas, _UP).astype(np.float32)
    at_point = sparse.csr_array((np.ones(len(points)), (np.arange(len(points)), points)))
    pairs = (at_point @ at_point.T).tocoo()
    pairs.data *= np.einsum("ij,ij->i", facing[pairs.row], facing[pairs.col]) > np.cos(CREASE_ANGLE)
    normals = unit(np.asarray(pairs @ areas), _UP)
    distinct = np.column_stack([vertices, np.round(normals * 1000).astype(np.int64)])
    _, first, indices = np.unique(distinct, axis=0, return_index=True, return_inverse=True)
    return vertices[first], indices, normals[first]
