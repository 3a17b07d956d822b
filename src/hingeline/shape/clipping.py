"""The share of a triangle soup that lies in a region (Sutherland and Hodgman, 1974).

Its corners reach exactly as far as the surface does there. The mesh's own vertices in the region do not: a large
triangle may cross it and have none inside.
"""

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats
from hingeline.shape.slices import RIGHT, between


def clipped(triangles: Floats, normal: ArrayLike, least: float) -> Floats:
    """What lies where `point @ normal >= least`. The winding is kept."""
    heights = (triangles.reshape(-1, 3) @ np.asarray(normal, float)).reshape(-1, 3) - least
    a, b, c = heights.T
    is_whole = np.minimum(np.minimum(a, b), c) >= 0.0
    if is_whole.all():
        return triangles
    crossing = np.flatnonzero(~is_whole & (np.maximum(np.maximum(a, b), c) > 0.0))
    inside = heights[crossing] > 0.0
    lone = np.where(inside[:, 0] == inside[:, 1], 2, np.where(inside[:, 0] == inside[:, 2], 1, 0))
    order = crossing[:, None], (lone[:, None] + np.arange(3)) % 3
    (first, second, third), (a, b, c) = triangles[order].transpose(1, 0, 2), heights[order].T[:, :, None]
    near, far = first + a / (a - b) * (second - first), first + a / (a - c) * (third - first)
    is_tip = a[:, 0] > 0.0
    tips, halves = np.stack([first, near, far], axis=1), ((near, second, third), (near, third, far))
    return np.concatenate([triangles[is_whole], tips[is_tip], *(np.stack(each, axis=1)[~is_tip] for each in halves)])


def within(triangles: Floats, axis: int, start: float = -np.inf, end: float = np.inf) -> Floats:
    """What lies in a range along an axis."""
    along = np.eye(3)[axis]
    return clipped(clipped(between(triangles, axis, start, end), along, start), -along, -end)


def in_box(triangles: Floats, low: Floats, high: Floats) -> Floats:
    for axis in range(3):
        triangles = within(triangles, axis, low[axis], high[axis])
    return triangles


def outside_box(triangles: Floats, low: Floats, high: Floats) -> Floats:
    pieces = []
    for axis in range(3):
        pieces += [within(triangles, axis, end=low[axis]), within(triangles, axis, start=high[axis])]
        triangles = within(triangles, axis, low[axis], high[axis])
    return np.concatenate(pieces)


def folded(triangles: Floats) -> Floats:
    """Both halves, laid on the right of the centreline."""
    left = triangles[triangles[:, :, RIGHT].min(axis=1, initial=0.0) < 0.0] * [1.0, -1.0, 1.0]
    return np.concatenate([within(triangles, RIGHT, start=0.0), within(left, RIGHT, start=0.0)])
