"""Build a cut control's moving pieces, and the cap faces that close the cut on both sides.

Each cap face takes its material and colour from the skin beside it. Points are in the region's axes.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import area_vectors, areas, connected_components, cross, unit, weld_vertices
from hingeline.rig.cutting.region import HEIGHT, SPAN, SkinEnvelope, X
from hingeline.rig.cutting.selection import ControlSelection, is_upper
from hingeline.rig.finding.plates import HingeLine
from hingeline.rig.fragments import (
    NO_FRAGMENTS,
    ON_PLANE,
    Fragments,
    clip_to_planes,
    edge_keys,
    join_fragments,
    plane_distances,
)
from hingeline.shape.slices import slice_triangles

# As fractions of the surface's thickness.
_SPOILER_THICKNESS, _WELL_DEPTH, _SPLIT_THICKNESS = 0.05, 0.1, 0.3

_NOSE_ANGLES = np.radians([0.0, 30.0, 65.0])
_STRAIGHT = 20 * ON_PLANE
"""How far an outline may stray from the one cap face that closes it."""


@dataclass(frozen=True, eq=False)
class ControlPiece:
    """One moving piece. A split control has two."""

    skin: Fragments
    cap_faces: Fragments
    swing: float
    """1 if a rising value lifts what is aft of the hinge, else -1."""
    suffix: str = ""


@dataclass(frozen=True, eq=False)
class ControlGeometry:
    pieces: tuple[ControlPiece, ...]
    cap_faces: Fragments
    """Those of the fixed side."""
    end_walls: tuple[tuple[Floats, Fragments], ...] = ()
    """The fixed side's end caps, each with its plane. They are needed only where no control adjoins."""


def build_control(skin: SkinEnvelope, choice: ControlSelection, is_opaque: Bools) -> ControlGeometry:
    """`is_opaque` is by source. A decal moves with the skin, but does not shape or colour the cap faces."""
    region, bounds, moving = skin.region, choice.bounds, join_fragments([choice.skin, choice.fittings])
    sizes, is_solid = areas(choice.skin.points), is_opaque[choice.skin.sources]
    solid = choice.skin[is_solid | (sizes[is_solid].sum() < 0.45 * sizes.sum())]
    handedness = float(np.linalg.det(region.axes))
    if region.build == "plate":
        piece = ControlPiece(
            moving, _back_faces(solid, _inset_points(skin, solid, _SPOILER_THICKNESS), handedness, is_hollow=False), 1.0
        )
        return ControlGeometry(
            (piece,), _back_faces(solid, _inset_points(skin, solid, _WELL_DEPTH), handedness, is_hollow=True)
        )
    ends = [_flat_cap(*_section_outlines(choice.skin, plane, X, is_opaque), -plane[:3]) for plane in bounds.ends]
    fronts = [(_section_outlines(choice.skin, plane, SPAN, is_opaque), -plane[:3]) for plane in bounds.along]
    closing = [_flat_cap(*outline, outward) for outline, outward in fronts]
    closing.append(patches := _hole_patches(choice.skin, choice.passed_over, handedness))
    if region.build == "split":
        pieces = []
        for swing, suffix in ((1.0, ""), (-1.0, "_lower")):
            own = solid[is_upper(skin, solid) == (swing > 0)]
            cap_faces = _back_faces(
                own, _inset_points(skin, own, swing * _SPLIT_THICKNESS), handedness, is_hollow=False
            )
            pieces.append(ControlPiece(moving[is_upper(skin, moving) == (swing > 0)], cap_faces, swing, suffix))
    else:
        noses = [_rounded_cap(*outline, bounds.hinge, outward) for outline, outward in fronts]
        pieces = [
            ControlPiece(moving, join_fragments([*ends, patches, *noses]), 1.0 if region.build == "leading" else -1.0)
        ]
    end_walls = tuple((plane, _flipped(end)) for plane, end in zip(bounds.ends, ends, strict=True))
    return ControlGeometry(
        tuple(piece for piece in pieces if len(piece.skin)), _flipped(join_fragments(closing)), end_walls
    )


def trim_end_wall(skin: SkinEnvelope, plane: Floats, end_wall: Fragments, fixed: Floats) -> Fragments:
    """The part of an end cap that has `fixed` triangles just beyond it."""
    station = -(plane[3] + 100 * ON_PLANE) * plane[SPAN]
    (segments,) = slice_triangles(fixed, SPAN, np.array([station]))
    points = np.insert(segments, SPAN, station, axis=2)
    beside = points[skin.distance(points.mean(axis=1))[0] < 0.05][..., X]
    if not beside.size:
        return end_wall[np.zeros(len(end_wall), bool)]
    slack = 500 * ON_PLANE
    limits = np.array([[1.0, 0.0, 0.0, slack - beside.min()], [-1.0, 0.0, 0.0, slack + beside.max()]])
    return clip_to_planes(end_wall, limits)[0]


def _inset_points(skin: SkinEnvelope, pieces: Fragments, share_of_thickness: float) -> Floats:
    """The corners moved into the surface by a fraction of its thickness, fading out at the trailing edge."""
    share, lower, upper = skin.at(pieces.points)
    points = pieces.points.copy()
    points[..., HEIGHT] -= share_of_thickness * (upper - lower) * np.clip((0.95 - share) / 0.1, 0.0, 1.0)
    return points


@dataclass(frozen=True, eq=False)
class Edges:
    ends: Floats
    """(n, 2, 3)"""
    sources: Ints
    weights: Floats
    """(n, 3): a barycentric point in each source, inset from the edge, where the texture may have a seam."""

    def __getitem__(self, rows: Ints | Bools) -> "Edges":
        return Edges(self.ends[rows], self.sources[rows], self.weights[rows])


def _select_edges(fragments: Fragments, chosen: Bools) -> Edges:
    """`chosen` is (n, 3), for the edge from each corner to the next."""
    rows, corners = np.nonzero(chosen)
    pairs = rows[:, None], (corners[:, None] + np.arange(2)) % 3
    weights = 0.7 * fragments.weights[pairs].mean(axis=1) + 0.3 * fragments.weights[rows].mean(axis=1)
    return Edges(fragments.points[pairs], fragments.sources[rows], weights)


def _section_outlines(skin: Fragments, plane: Floats, axis: int, is_opaque: Bools) -> tuple[Edges, Edges]:
    """The lower and the upper outline of a skin on a plane, divided into matching steps along an axis.

    The outlines need not form a closed loop, so open and doubled skins work too. `is_opaque` is by source: a decal is
    used only where there is nothing else.
    """
    is_on = plane_distances(skin.points, plane) == 0.0
    edges = _select_edges(skin, is_on & np.roll(is_on, -1, axis=1))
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
    return _straight_runs(lower[is_thick], upper[is_thick])


def _straight_runs(lower: Edges, upper: Edges) -> tuple[Edges, Edges]:
    """Joins the steps along which both outlines run straight. A run takes the colour of its longest step."""
    ends = np.stack([lower.ends, upper.ends])
    starts = [0] if len(lower.ends) else []
    jumps = np.abs(ends[:, 1:, 0] - ends[:, :-1, 1]).max(axis=(0, 2))
    bends = _bend(np.stack([ends[:, :-1], ends[:, 1:]], axis=2))
    for step, (jump, bend) in enumerate(zip(jumps, bends, strict=True), 1):
        if max(jump, bend if starts[-1] == step - 1 else _bend(ends[:, None, starts[-1] : step + 1])[0]) > _STRAIGHT:
            starts.append(step)
    lengths = np.linalg.norm(ends[0, :, 1] - ends[0, :, 0], axis=1)
    runs = np.array(list(pairwise([*starts, len(lengths)])), np.int64).reshape(-1, 2)
    longest = np.array([start + lengths[start:end].argmax() for start, end in runs], np.int64)
    joined = np.stack([ends[:, runs[:, 0], 0], ends[:, runs[:, 1] - 1, 1]], axis=2)
    return replace(lower[longest], ends=joined[0]), replace(upper[longest], ends=joined[1])


def _bend(runs: Floats) -> Floats:
    """How far each run strays from the line between its ends. They are (outlines, runs, steps, 2, 3)."""
    first, last = runs[:, :, :1, :1], runs[:, :, -1:, 1:]
    return np.asarray(np.abs(cross(runs - first, unit(last - first))).max(axis=(0, 2, 3, 4)))


def _flat_cap(lower: Edges, upper: Edges, outward: Floats) -> Fragments:
    middle = (lower.ends + upper.ends) / 2
    return join_fragments(_quad_strip(edges, edges.ends, middle, outward, outward) for edges in (lower, upper))


def _rounded_cap(lower: Edges, upper: Edges, hinge: HingeLine, outward: Floats) -> Fragments:
    """The section swept round the hinge into the fixed side, so that no deflection opens a gap."""
    runs = np.abs([edges.ends[:, 1] - edges.ends[:, 0] for edges in (lower, upper)])
    is_gentle = (runs[..., HEIGHT] - runs[..., SPAN]).max(axis=0) < 0.0  # not the face of a tip
    bands, arcs = [_flat_cap(lower[~is_gentle], upper[~is_gentle], outward)], []
    lower, upper = lower[is_gentle], upper[is_gentle]
    for edges, facing in ((lower, -1.0), (upper, 1.0)):
        arms = edges.ends - hinge.point
        arms -= (arms @ hinge.direction)[..., None] * hinge.direction
        radii = np.linalg.norm(arms, axis=-1, keepdims=True)
        rings = [edges.ends + (np.cos(a) - 1.0) * arms + np.sin(a) * radii * outward for a in _NOSE_ANGLES]
        normals = [np.cos(a) * np.array([0.0, 0.0, facing]) + np.sin(a) * outward for a in _NOSE_ANGLES]
        bands += [_quad_strip(edges, rings[n], rings[n + 1], normals[n], normals[n + 1]) for n in range(len(rings) - 1)]
        arcs.append(rings)
    bands.append(_quad_strip(upper, arcs[0][-1], arcs[1][-1], outward, outward))
    jumps = [np.linalg.norm(edges.ends[1:, 0] - edges.ends[:-1, 1], axis=1) for edges in (lower, upper)]
    joints = np.maximum(*jumps) > 100 * ON_PLANE
    for end, sign in ((0, -1.0), (1, 1.0)):
        is_open = np.insert(joints, len(joints) * end, True)[: len(upper.ends)]
        rims = np.stack([np.array(rings)[:, is_open, end] for rings in arcs], axis=2)
        facing_end = sign * hinge.direction
        bands += [
            _quad_strip(upper[is_open], rims[n], rims[n + 1], facing_end, facing_end) for n in range(len(rims) - 1)
        ]
    return join_fragments(bands)


def _back_faces(skin: Fragments, sunk: Floats, handedness: float, is_hollow: bool) -> Fragments:
    """A copy of a skin at the points `sunk`, joined to it by a rim: a spoiler's back, or the well under it."""
    keys = edge_keys(weld_vertices(skin.points, ON_PLANE))
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_rim = counts[numbers].reshape(keys.shape) == 1
    rim, sunk_rim = _select_edges(skin, is_rim), _select_edges(replace(skin, points=sunk), is_rim)
    along, away = rim.ends[:, 1] - rim.ends[:, 0], rim.ends[:, 0] - skin.points[np.nonzero(is_rim)[0]].mean(axis=1)
    outward = np.cross(along, [0.0, 0.0, 1.0])
    outward *= (np.sign((outward * away).sum(axis=1)) * (-1.0 if is_hollow else 1.0))[:, None]
    normals = np.repeat(area_vectors(sunk)[:, None] * (handedness if is_hollow else -handedness), 3, axis=1)
    sides = _quad_strip(rim, rim.ends, sunk_rim.ends, outward[:, None], outward[:, None])
    return join_fragments([_without_degenerate(replace(skin, points=sunk, normals=normals)), sides])


def _hole_patches(taken: Fragments, left: Fragments, handedness: float) -> Fragments:
    """A triangle fan over each hole where a pylon or a strut joined the skin, facing out of `taken`."""
    keys = edge_keys(weld_vertices(np.concatenate([taken.points, left.points]), ON_PLANE))
    torn = _select_edges(taken, np.isin(keys[: len(taken)], keys[len(taken) :]))
    if not len(torn.ends):
        return NO_FRAGMENTS
    hole = np.unique(connected_components(weld_vertices(torn.ends, ON_PLANE)), return_inverse=True)[1]
    middles = torn.ends.mean(axis=1)
    centres = np.column_stack([np.bincount(hole, column) for column in middles.T]) / np.bincount(hole)[:, None]
    points = np.stack([torn.ends[:, 1], torn.ends[:, 0], centres[hole]], axis=1)
    return _faces(torn, points, np.repeat(handedness * area_vectors(points)[:, None], 3, axis=1))


def _flipped(cap_faces: Fragments) -> Fragments:
    return cap_faces if cap_faces.normals is None else replace(cap_faces, normals=-cap_faces.normals)


def _quad_strip(edges: Edges, one: Floats, other: Floats, one_normal: Floats, other_normal: Floats) -> Fragments:
    """A quadrilateral between each segment of `one` and of `other`."""
    points = np.concatenate([one, other], axis=1)
    normals = np.empty_like(points)
    normals[:, :2], normals[:, 2:] = one_normal, other_normal
    halves = (np.concatenate([each[:, [0, 1, 3]], each[:, [0, 3, 2]]]) for each in (points, normals))
    return _faces(edges[np.tile(np.arange(len(one)), 2)], *halves)


def _faces(edges: Edges, points: Floats, normals: Floats) -> Fragments:
    return _without_degenerate(Fragments(points, edges.sources, np.repeat(edges.weights[:, None], 3, axis=1), normals))


def _without_degenerate(cap_faces: Fragments) -> Fragments:
    assert cap_faces.normals is not None
    return cap_faces[(areas(cap_faces.points) > ON_PLANE**2) & cap_faces.normals.any(axis=(1, 2))]
