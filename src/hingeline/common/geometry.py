"""Area, centroid and spread of a triangle soup, and points spread evenly over it."""

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats, Ints


def area_vectors(triangles: Floats) -> Floats:
    """Each triangle's normal, as long as its area."""
    return 0.5 * np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def areas(triangles: Floats) -> Floats:
    vectors = area_vectors(triangles)
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths


def plane_count(triangles: Floats, size: float) -> int:
    """How many planes the triangles lie in: a measure of detail that subdividing leaves alone."""
    vectors, lengths = area_vectors(triangles), areas(triangles)
    has_area = lengths > 1e-12 * size**2
    normals = vectors[has_area] / lengths[has_area, None]
    normals *= np.sign(normals @ [0.31, 0.57, 0.76])[:, None]  # whichever way they are wound
    offsets = np.einsum("ij,ij->i", normals, triangles[has_area, 0] - triangles[0, 0]) / size
    cells = np.floor(100.0 * np.column_stack([normals, offsets]) + 0.37)
    return len(np.unique(cells @ [1.0, 1e3, 1e6, 1e9]))


def bounding_box(triangles: Floats) -> Floats:
    """The lowest and the highest corner."""
    columns = [triangles[..., axis] for axis in range(3)]  # several times quicker than reducing across rows
    return np.array([[column.min() for column in columns], [column.max() for column in columns]])


def centroid(triangles: Floats) -> Floats:
    middle: Floats = _area_fractions(triangles) @ triangles.sum(axis=1) / 3.0
    return middle


def covariance(triangles: Floats) -> Floats:
    """The second moments about the centroid, exact for flat triangles (Gottschalk, Lin and Manocha, 1996)."""
    corners = triangles - centroid(triangles)
    points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    moments: Floats = (points.T * np.repeat(_area_fractions(triangles), 4)) @ points / 12.0
    return moments


def sample_surface(triangles: Floats, count: int) -> tuple[Floats, Ints]:
    """Points spread by area, the same ones however the mesh is turned, and the triangle that each lies on."""
    ticks = (np.arange(count) + 0.5) / count
    which = np.minimum(np.searchsorted(np.cumsum(_area_fractions(triangles)), ticks), len(triangles) - 1)
    weights = np.random.default_rng(0).dirichlet(np.ones(3), count)
    return np.einsum("ij,ijk->ik", weights, triangles[which]), which


def _area_fractions(triangles: Floats) -> Floats:
    each = areas(triangles)
    total = each.sum()
    return each / total if total > 0.0 else np.full(len(each), 1.0 / len(each))


def unit(vectors: Floats, fallback: ArrayLike = 0.0) -> Floats:
    """Vectors along the last axis, scaled to length one. One of no length becomes `fallback`."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 0.0, vectors / np.maximum(lengths, 1e-300), fallback)


def rotate_points(points: Floats, pivot: Floats, axis: Floats, angle: float) -> Floats:
    """Points rotated right-handed about the line through `pivot` along the unit `axis` (Rodrigues' formula)."""
    x, y, z = axis
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.asarray(points + (points - pivot) @ (np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross).T)


def invert_transform(matrix: Floats) -> Floats:
    """Of a 4x4 transform, also of one that is scaled flat."""
    undone = np.eye(4)
    undone[:3, :3] = np.linalg.pinv(matrix[:3, :3])
    undone[:3, 3] = -undone[:3, :3] @ matrix[:3, 3]
    return undone


def transformed(points: Floats, matrix: Floats) -> Floats:
    moved: Floats = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).reshape(points.shape)
    return moved
