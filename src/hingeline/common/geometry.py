"""Geometry on NumPy arrays: vectors, 4x4 transforms for column vectors, and (n, 3, 3) triangles."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Bools, Floats, Ints

NO_TRIANGLES = np.zeros((0, 3, 3))


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Points of any shape (..., 3), moved by a 4x4 affine transform."""
    moved: Floats = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).reshape(points.shape)
    return moved


def invert_transform(matrix: Floats) -> Floats:
    """The inverse of a 4x4 affine transform; the pseudo-inverse if it has a zero scale."""
    undone = np.eye(4)
    undone[:3, :3] = np.linalg.pinv(matrix[:3, :3])
    undone[:3, 3] = -undone[:3, :3] @ matrix[:3, 3]
    return undone


def rotate_points(points: Floats, pivot: Floats, axis: Floats, angle: float) -> Floats:
    """Points rotated right-handed about the line through `pivot` along the unit `axis` (Rodrigues' formula)."""
    x, y, z = axis
    skew = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.asarray(points + (points - pivot) @ (np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew).T)


def unit(vectors: Floats, fallback: ArrayLike = 0.0) -> Floats:
    """Vectors along the last axis, scaled to length one. One of no length becomes `fallback`."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-300)
    return scaled if (lengths > 0.0).all() else np.where(lengths > 0.0, scaled, fallback)


def cross(a: Floats, b: Floats) -> Floats:
    """The cross product along the last axis: `np.cross`, without its overhead, which is most of its time here."""
    (ax, ay, az), (bx, by, bz) = ((each[..., 0], each[..., 1], each[..., 2]) for each in (a, b))
    product = np.empty(np.broadcast(a, b).shape)
    product[..., 0], product[..., 1], product[..., 2] = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    return product


def distances_from_line(points: Floats, origin: Floats, axis: Floats) -> Floats:
    """The distance of each point from the line through `origin` along the unit `axis`."""
    return np.asarray(np.linalg.norm(cross(points - origin, axis), axis=-1))


def area_vectors(triangles: Floats) -> Floats:
    """Each triangle's normal, with the triangle's area as its length."""
    return 0.5 * cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def areas(triangles: Floats) -> Floats:
    vectors = area_vectors(triangles)
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths


def plane_count(triangles: Floats, size: float) -> int:
    """The number of distinct planes that the triangles lie in: a measure of detail that subdivision keeps."""
    vectors, lengths = area_vectors(triangles), areas(triangles)
    has_area = lengths > 1e-12 * size**2
    normals = vectors[has_area] / lengths[has_area, None]
    normals *= np.sign(normals @ [0.31, 0.57, 0.76])[:, None]  # whichever way they are wound
    offsets = np.einsum("ij,ij->i", normals, triangles[has_area, 0] - triangles[0, 0]) / size
    cells = np.floor(100.0 * np.column_stack([normals, offsets]) + 0.37)
    return len(np.unique(cells @ [1.0, 1e3, 1e6, 1e9]))


def bounding_box(triangles: Floats) -> Floats:
    """(2, 3): the lowest and the highest corner of the axis-aligned box round points of any shape (..., 3)."""
    columns = [triangles[..., axis] for axis in range(3)]  # several times quicker than reducing across rows
    return np.array([[column.min() for column in columns], [column.max() for column in columns]])


def extents(points: Floats) -> Floats:
    """The lengths of the bounding box's sides."""
    return np.asarray(np.ptp(bounding_box(points), axis=0))


def triangle_bounds(triangles: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest corner of each triangle's bounding box, both (3, n)."""
    a, b, c = triangles.transpose(1, 2, 0)
    return np.minimum(np.minimum(a, b), c, order="C"), np.maximum(np.maximum(a, b), c, order="C")


def overlaps_box(low: Floats, high: Floats, box: Floats) -> Bools:
    """Which of the boxes with the (3, n) corners `low` and `high` touch a (2, 3) box."""
    overlaps: Bools = np.logical_and.reduce((low <= box[1, :, None]) & (high >= box[0, :, None]))
    return overlaps


def centroid(triangles: Floats) -> Floats:
    """The centre of area."""
    middle: Floats = _area_fractions(triangles) @ triangles.sum(axis=1) / 3.0
    return middle


def covariance(triangles: Floats) -> Floats:
    """The 3x3 covariance of the surface about its centroid, exact for triangles (Gottschalk et al., 1996)."""
    corners = triangles - centroid(triangles)
    points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    moments: Floats = (points.T * np.repeat(_area_fractions(triangles), 4)) @ points / 12.0
    return moments


def sample_surface(triangles: Floats, count: int) -> tuple[Floats, Ints]:
    """Points spread uniformly by area, and the triangle that each lies on. They rotate with the mesh."""
    ticks = (np.arange(count) + 0.5) / count
    which = np.minimum(np.searchsorted(np.cumsum(_area_fractions(triangles)), ticks), len(triangles) - 1)
    return np.einsum("ij,ijk->ik", _barycentric_weights(count), triangles.take(which, axis=0)), which


@lru_cache(maxsize=16)
def _barycentric_weights(count: int) -> Floats:
    return np.random.default_rng(0).dirichlet(np.ones(3), count)


def lone_corner_first(sides: Bools) -> Ints:
    """For triangles that a plane crosses, the (n, 3) corner order that starts at the corner alone on its side."""
    lone = np.where(sides[:, 0] == sides[:, 1], 2, np.where(sides[:, 0] == sides[:, 2], 1, 0))
    order: Ints = (lone[:, None] + np.arange(3)) % 3
    return order


def weld_vertices(points: Floats, tolerance: float) -> Ints:
    """A vertex number for each point, shared by the points that round to one cell of a grid this fine."""
    cells = np.rint(points.reshape(-1, 3) / tolerance).clip(-1e15, 1e15).astype(np.int64)
    keys = cells[:, 0] * 0x1F3D5B79A1C3E5 + cells[:, 1] * 0x2545F4914F + cells[:, 2]
    numbers: Ints = np.unique(keys, return_inverse=True)[1].reshape(points.shape[:-1])
    return numbers


def connected_components(vertices: Ints) -> Ints:
    """A component number for each row of vertex numbers (a triangle or an edge). Rows that share a vertex connect."""
    from scipy.sparse import coo_matrix, csgraph  # slow to import, and few models need it

    count, starts, ends = int(vertices.max(initial=0)) + 1, vertices[:, :-1].ravel(), vertices[:, 1:].ravel()
    links = coo_matrix((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return csgraph.connected_components(links, directed=False)[1][vertices[:, 0]].astype(np.int64)


def _area_fractions(triangles: Floats) -> Floats:
    each = areas(triangles)
    total = each.sum()
    return each / total if total > 0.0 else np.full(len(each), 1.0 / len(each))
