"""Streaks, tow lines and specks: whatever reaches well outside the box that holds nearly all of a mesh's area."""

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.shape.moments import area_vectors, areas, scatter

_SAMPLES = 12_000
_WISP_SHARE = 0.004
_MARGIN = 0.15
_COPLANAR = 1e-5  # of the mesh's size
_PARALLEL = 0.9999


def without_wisps(triangles: Floats) -> Floats:
    if not areas(triangles).any():
        return triangles[:0]
    low, high = np.quantile(scatter(triangles, _SAMPLES)[0], [_WISP_SHARE, 1 - _WISP_SHARE], axis=0)
    size = float((high - low).max())
    is_out = ~((triangles > low - _MARGIN * size) & (triangles < high + _MARGIN * size)).all(axis=(1, 2))
    kept: Floats = triangles[~_whole_faces(triangles, is_out, size)] if is_out.any() else triangles
    return kept


def _whole_faces(triangles: Floats, chosen: Bools, size: float) -> Bools:
    """The chosen triangles and the rest of their flat faces, so that a finely meshed streak goes whole."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    cells = np.rint(triangles / (_COPLANAR * size)).clip(-1e15, 1e15).astype(np.int64)
    keys = (cells[..., 0] * 0x1F3D5B79A1C3E5 + cells[..., 1] * 0x2545F4914F + cells[..., 2]).ravel()
    normals = area_vectors(triangles) / np.maximum(areas(triangles), 1e-300)[:, None]
    # In this order, the triangles of one face are neighbours at each vertex that they share.
    order = np.lexsort((np.repeat(np.abs(normals @ [0.31, 0.57, 0.76]), 3), keys))
    one, other = order[:-1] // 3, order[1:] // 3
    is_flush = np.abs(np.einsum("ij,ij->i", normals[one], normals[other])) > _PARALLEL
    joins = (np.diff(keys[order]) == 0) & is_flush
    links = coo_matrix((np.ones(joins.sum(), bool), (one[joins], other[joins])), shape=(len(triangles),) * 2)
    faces = connected_components(links, directed=False)[1]
    return np.isin(faces, faces[chosen])
