"""New faces that close a cut. Each takes its colour from the skin beside it. All in the site's axes."""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.rig.cutting.site import HEIGHT, SPAN
from hingeline.rig.cutting.soup import (
    EMPTY,
    ON_PLANE,
    Soup,
    edge_keys,
    heights,
    islands,
    joined,
    welded,
)
from hingeline.rig.panel import Line
from hingeline.shape.moments import area_vectors

_NOSE_ANGLES = np.radians([0.0, 15.0, 30.0, 45.0, 65.0])


@dataclass(frozen=True, eq=False)
class Edges:
    ends: Floats
    """(n, 2, 3)"""
    sources: Ints
    weights: Floats
    """(n, 3): a place in each one's source, a little way in from the edge, where the texture may have a seam."""

    def __getitem__(self, rows: Ints | Bools) -> "Edges":
        return Edges(self.ends[rows], self.sources[rows], self.weights[rows])


def edges_of(soup: Soup, chosen: Bools) -> Edges:
    """`chosen` is (n, 3), for the edge from each corner to the next."""
    rows, corners = np.nonzero(chosen)
    pairs = rows[:, None], (corners[:, None] + np.arange(2)) % 3
    weights = 0.7 * soup.weights[pairs].mean(axis=1) + 0.3 * soup.weights[rows].mean(axis=1)
    return Edges(soup.points[pairs], soup.sources[rows], weights)


def section(skin: Soup, plane: Floats, axis: int, is_opaque: Bools) -> tuple[Edges, Edges]:
    """The lower and the upper outline of a skin where it ends on a plane, in matching steps along an axis.

    Outlines need no closed loop, so an open or a doubled skin does as well as a sound one. `is_opaque` is by source:
    a decal neither shapes an outline nor colours one, unless there is nothing else.
    """
    is_on = heights(skin.points, plane) == 0.0
    edges = edges_of(skin, is_on & np.roll(is_on, -1, axis=1))
    along = np.rint(edges.ends[:, :, axis] / ON_PLANE)
    marks = np.unique(along)
    first, last = np.searchsorted(marks, along.min(axis=1)), np.searchsorted(marks, along.max(axis=1))
    edge = np.repeat(np.arange(len(first)), last - first)
    step = np.arange(len(edge)) + (last - np.cumsum(last - first))[edge]
    is_solid = is_opaque[edges.sources[edge]]
    counts = is_solid | (np.bincount(step, is_solid)[step] < 2)
    edge, step = edge[counts], step[counts]
    shares = (marks[step[:, None] + np.arange(2)] - along[edge, :1]) / np.diff(along[edge], axis=1)
    start, end = edges.ends[edge, :1], edges.ends[edge, 1:]
    pieces = replace(edges[edge], ends=start + shares[:, :, None] * (end - start))
    order = np.lexsort((pieces.ends[:, :, HEIGHT].sum(axis=1), step))
    lower = pieces[order[np.diff(step[order], prepend=-1) > 0]]
    upper = pieces[order[np.diff(step[order], append=len(marks)) > 0]]
    is_thick = (upper.ends - lower.ends)[:, :, HEIGHT].max(axis=1, initial=0.0) > ON_PLANE
    return lower[is_thick], upper[is_thick]


def wall(lower: Edges, upper: Edges, outward: Floats) -> Soup:
    middle = (lower.ends + upper.ends) / 2
    return joined(_band(edges, edges.ends, middle, outward, outward) for edges in (lower, upper))


def nose(lower: Edges, upper: Edges, hinge: Line, outward: Floats) -> Soup:
    """The section swept round the hinge into the fixed side, so that no turn of the control opens a slot."""
    runs = np.abs([edges.ends[:, 1] - edges.ends[:, 0] for edges in (lower, upper)])
    is_gentle = (runs[..., HEIGHT] - runs[..., SPAN]).max(axis=0) < 0.0  # not the face of a tip
    lower, upper, bands, arcs = lower[is_gentle], upper[is_gentle], [], []
    for edges, facing in ((lower, -1.0), (upper, 1.0)):
        arms = edges.ends - hinge.point
        arms -= (arms @ hinge.direction)[..., None] * hinge.direction
        radii = np.linalg.norm(arms, axis=-1, keepdims=True)
        rings = [edges.ends + (np.cos(a) - 1.0) * arms + np.sin(a) * radii * outward for a in _NOSE_ANGLES]
        normals = [np.cos(a) * np.array([0.0, 0.0, facing]) + np.sin(a) * outward for a in _NOSE_ANGLES]
        bands += [_band(edges, rings[n], rings[n + 1], normals[n], normals[n + 1]) for n in range(len(rings) - 1)]
        arcs.append(rings)
    bands.append(_band(upper, arcs[0][-1], arcs[1][-1], outward, outward))
    jumps = [np.linalg.norm(edges.ends[1:, 0] - edges.ends[:-1, 1], axis=1) for edges in (lower, upper)]
    joints = np.maximum(*jumps) > 100 * ON_PLANE
    for end, sign in ((0, -1.0), (1, 1.0)):
        is_open = np.insert(joints, len(joints) * end, True)[: len(upper.ends)]
        rims = np.stack([np.array(rings)[:, is_open, end] for rings in arcs], axis=2)
        facing_end = sign * hinge.direction
        bands += [_band(upper[is_open], rims[n], rims[n + 1], facing_end, facing_end) for n in range(len(rims) - 1)]
    return joined(bands)


def backing(skin: Soup, sunk: Floats, handedness: float, is_hollow: bool) -> Soup:
    """A copy of a skin at the points `sunk`, and a rim that joins the two: a plate's back, or the well under it."""
    keys = edge_keys(welded(skin.points))
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_rim = counts[numbers].reshape(keys.shape) == 1
    rim, sunk_rim = edges_of(skin, is_rim), edges_of(replace(skin, points=sunk), is_rim)
    along, away = rim.ends[:, 1] - rim.ends[:, 0], rim.ends[:, 0] - skin.points[np.nonzero(is_rim)[0]].mean(axis=1)
    outward = np.cross(along, [0.0, 0.0, 1.0])
    outward *= (np.sign((outward * away).sum(axis=1)) * (-1.0 if is_hollow else 1.0))[:, None]
    normals = np.repeat(area_vectors(sunk)[:, None] * (handedness if is_hollow else -handedness), 3, axis=1)
    sides = _band(rim, rim.ends, sunk_rim.ends, outward[:, None], outward[:, None])
    return joined([_with_area(replace(skin, points=sunk, normals=normals)), sides])


def patches(taken: Soup, left: Soup, handedness: float) -> Soup:
    """Close the holes where a pylon or a strut grew out of the skin, with a fan over each. They face out of `taken`."""
    keys = edge_keys(welded(np.concatenate([taken.points, left.points])))
    torn = edges_of(taken, np.isin(keys[: len(taken)], keys[len(taken) :]))
    if not len(torn.ends):
        return EMPTY
    hole = np.unique(islands(welded(torn.ends)), return_inverse=True)[1]
    middles = torn.ends.mean(axis=1)
    centres = np.column_stack([np.bincount(hole, column) for column in middles.T]) / np.bincount(hole)[:, None]
    points = np.stack([torn.ends[:, 1], torn.ends[:, 0], centres[hole]], axis=1)
    return _faces(torn, points, np.repeat(handedness * area_vectors(points)[:, None], 3, axis=1))


def reversed_faces(lining: Soup) -> Soup:
    return lining if lining.normals is None else replace(lining, normals=-lining.normals)


def _band(edges: Edges, one: Floats, other: Floats, one_normal: Floats, other_normal: Floats) -> Soup:
    """A quadrilateral between each segment of `one` and of `other`."""
    points = np.concatenate([one, other], axis=1)
    normals = np.concatenate([np.broadcast_to(each, one.shape) for each in (one_normal, other_normal)], axis=1)
    return joined(_faces(edges, points[:, corners], normals[:, corners]) for corners in ([0, 1, 3], [0, 3, 2]))


def _faces(edges: Edges, points: Floats, normals: Floats) -> Soup:
    return _with_area(Soup(points, edges.sources, np.repeat(edges.weights[:, None], 3, axis=1), normals))


def _with_area(lining: Soup) -> Soup:
    assert lining.normals is not None
    return lining[(np.linalg.norm(area_vectors(lining.points), axis=1) > ON_PLANE**2) & lining.normals.any(axis=(1, 2))]
