"""Paint a region of a mesh with a crisp edge, by cutting its triangles along that edge."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.loft.mesh import Mesh, Paint, unit

Border = Callable[[Floats], Floats]
"""For each of some points, a level that is positive on the painted side."""


def beyond(point: Floats, direction: Floats) -> Border:
    return lambda points: (points - point) @ direction


def painted(mesh: Mesh, paint: Paint, borders: Sequence[Border]) -> Mesh:
    """Paint whatever lies inside all the borders, seams and glass aside."""
    inside = mesh.paints < Paint.SEAM
    for border in borders:
        inside &= (border(mesh.points) > 0.0)[mesh.triangles].any(axis=1)
    for border in borders:
        if inside.any():
            mesh, inside = _cut(mesh, border(mesh.points), inside)
    return replace(mesh, paints=np.where(inside, paint, mesh.paints))


def _cut(mesh: Mesh, levels: Floats, inside: Bools) -> tuple[Mesh, Bools]:
    """Split each edge of the `inside` triangles where the level is zero. Their neighbours split too: no cracks."""
    count, triangles, paints = len(mesh.points), mesh.triangles, mesh.paints
    starts, ends = triangles[inside].ravel(), triangles[inside][:, [1, 2, 0]].ravel()
    crossing = levels[starts] * levels[ends] < 0.0
    keys = np.unique(np.minimum(starts, ends)[crossing] * count + np.maximum(starts, ends)[crossing])
    low, high = np.divmod(keys, count)
    share = (levels[low] / (levels[low] - levels[high]))[:, None]
    points = np.concatenate([mesh.points, mesh.points[low] * (1 - share) + mesh.points[high] * share])
    normals = np.concatenate([mesh.normals, unit(mesh.normals[low] * (1 - share) + mesh.normals[high] * share)])
    on_cut_edge = np.zeros(len(points), np.bool_)
    on_cut_edge[low] = True
    for _ in range(2):  # a border crosses at most two edges of a triangle
        near = np.flatnonzero(on_cut_edge[triangles.T].any(axis=0))
        starts, ends = triangles[near], triangles[near][:, [1, 2, 0]]
        edge_keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
        found = np.searchsorted(keys, edge_keys)
        is_cut = (np.take(keys, found, mode="clip") == edge_keys) & (np.maximum(starts, ends) < count)
        rows = np.flatnonzero(is_cut.any(axis=1))
        edge, split = is_cut[rows].argmax(axis=1), near[rows]
        middle = count + found[rows, edge]
        first, second, opposite = (triangles[split, (edge + step) % 3] for step in range(3))
        triangles = np.concatenate([triangles, np.column_stack([middle, second, opposite])])
        triangles[split] = np.column_stack([first, middle, opposite])
        paints, inside = np.concatenate([paints, paints[split]]), np.concatenate([inside, inside[split]])
    levels = np.concatenate([levels, np.zeros(len(keys))])
    return Mesh(points, normals, triangles, paints), inside & (levels[triangles.T].sum(axis=0) > 0.0)
