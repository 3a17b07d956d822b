"""Slice and clip triangles with planes. Points are [aft, right, up].

A slice is (n, 2, 2) segments, in the two coordinates that lie in its plane. Clipping (Sutherland and Hodgman, 1974)
gives the exact extent of a surface in a region, where its vertices would not: a large triangle may cross a region with
no vertex inside it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats, Ints
from hingeline.common.geometry import lone_corner_first

AFT, RIGHT, UP = 0, 1, 2
_GAP_SHARE = 0.01
_DEFLECTED = 0.3
"""The change of slope at which the rear of a mean line is taken for a control that is modelled deflected."""
_CHORD_SHARES = np.array([0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.99])


class SectionCut(NamedTuple):
    """One connected outline in a chordwise slice, measured as an aerofoil section."""

    station: float
    """The slice's position along the span."""
    front: float
    back: float
    front_level: float
    back_level: float
    """The mean line's position at each end: its height on a wing, and how far right it is on a fin."""
    depth: float
    """The greatest thickness."""
    camber: float
    """The mean line's height above the chord, at 40% of the chord."""
    facets: int
    """The number of distinct slopes in the outline, which subdivision does not change."""

    @property
    def chord(self) -> float:
        return self.back - self.front

    @property
    def level(self) -> float:
        return 0.5 * (self.front_level + self.back_level)


def slice_triangles(triangles: Floats, axis: int, stations: Floats) -> list[Floats]:
    """For each of the ascending `stations` along `axis`, the segments in which its plane meets the mesh."""
    station_index, triangle_index = _crossings(*_reach(triangles, axis), stations)
    corners = triangles[triangle_index]
    beyond = corners[:, :, axis] - stations[station_index, None]
    lone, others = np.split(lone_corner_first(beyond >= 0), [1], axis=1)
    rows = np.arange(len(corners))[:, None]
    share = beyond[rows, lone] / (beyond[rows, lone] - beyond[rows, others])
    ends = corners[rows, lone] + share[:, :, None] * (corners[rows, others] - corners[rows, lone])
    order = np.argsort(station_index, kind="stable")
    starts = np.searchsorted(station_index[order], np.arange(1, len(stations)))
    return np.split(np.delete(ends, axis, axis=2)[order], starts)


def evenly_spaced_cuts(triangles: Floats, axis: int, start: float, count: int) -> tuple[list[list[SectionCut]], float]:
    """The cuts of `count` slices from `start` to the far side of the mesh, and the distance between slices."""
    step = (float(triangles[:, :, axis].max()) - start) / count
    stations = start + step * (np.arange(count) + 0.5)
    gap = _GAP_SHARE * float(np.ptp(triangles[:, :, AFT]))
    slices = slice_triangles(triangles, axis, stations)
    return [
        section_cuts(segments, float(station), gap) for segments, station in zip(slices, stations, strict=True)
    ], step


def line_hits(segments: Floats, columns: Floats) -> tuple[Ints, Floats]:
    """Where lines at the ascending first coordinates `columns` cross segments: each column and second coordinate."""
    first = segments[:, :, 0].T
    column_index, segment_index = _crossings(np.minimum(*first), np.maximum(*first), columns)
    start, end = segments[segment_index, 0], segments[segment_index, 1]
    share = (columns[column_index] - start[:, 0]) / (end[:, 0] - start[:, 0])
    return column_index, start[:, 1] + share * (end[:, 1] - start[:, 1])


def envelope(column_index: Ints, levels: Floats, count: int) -> tuple[Floats, Floats]:
    """The lowest and the highest hit in each column; NaN where there is none."""
    low, high = np.full(count, np.nan), np.full(count, np.nan)
    np.fmin.at(low, column_index, levels)
    np.fmax.at(high, column_index, levels)
    return low, high


def section_cuts(segments: Floats, station: float, gap: float) -> list[SectionCut]:
    """Split a slice into separate outlines at gaps wider than `gap`. Outlines shorter than that are dropped."""
    low, high = np.minimum(segments[:, 0], segments[:, 1]), np.maximum(segments[:, 0], segments[:, 1])
    cuts, waiting = [], [np.arange(len(segments))] if len(segments) else []
    while waiting:
        group = waiting.pop()
        if high[group, 0].max() - low[group, 0].min() <= gap:
            continue
        pieces = _split_at_gaps(group, low[group, 0], high[group, 0], gap)
        if len(pieces) == 1:
            pieces = _split_at_gaps(group, low[group, 1], high[group, 1], 0.5 * gap)
        if len(pieces) > 1:
            waiting += pieces
        elif cut := _measure_section(segments[group], station):
            cuts.append(cut)
    return cuts


def triangles_in_range(triangles: Floats, axis: int, start: float, end: float) -> Floats:
    """The whole triangles that overlap a range along an axis."""
    low, high = _reach(triangles, axis)
    inside: Floats = triangles[(high >= start) & (low <= end)]
    return inside


def longest_run(triangles: Floats, axis: int) -> float:
    """The longest stretch along an axis that the triangles cover without a gap."""
    low, high = _reach(triangles, axis)
    runs = _split_at_gaps(np.arange(len(low)), low, high, 1e-6 * (high.max() - low.min()))
    return max(float(high[run].max() - low[run].min()) for run in runs)


def _reach(triangles: Floats, axis: int) -> tuple[Floats, Floats]:
    a, b, c = triangles[:, :, axis].T  # several times quicker than reducing across rows
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _crossings(low: Floats, high: Floats, marks: Floats) -> tuple[Ints, Ints]:
    """Every pair of a mark and an interval with low < mark <= high."""
    first = np.searchsorted(marks, low, side="right")
    counts = np.searchsorted(marks, high, side="right") - first
    interval = np.repeat(np.arange(len(low)), counts)
    return np.arange(len(interval)) + (first - np.cumsum(counts) + counts)[interval], interval


def _split_at_gaps(group: Ints, low: Floats, high: Floats, gap: float) -> list[Ints]:
    order = np.argsort(low)
    clear = low[order[1:]] - np.maximum.accumulate(high[order])[:-1] > gap
    return np.split(group[order], np.flatnonzero(clear) + 1) if clear.any() else [group]


def _measure_section(segments: Floats, station: float) -> SectionCut | None:
    front, back = float(segments[:, :, 0].min()), float(segments[:, :, 0].max())
    low, high = envelope(*line_hits(segments, front + _CHORD_SHARES * (back - front)), len(_CHORD_SHARES))
    found = ~np.isnan(low)
    if found.sum() < 0.6 * len(found):
        return None
    shares = [0.0, 0.4, 0.65, 0.8, 1.0]
    nose, crest, spar, hinge, tail = np.interp(shares, _CHORD_SHARES[found], 0.5 * (low + high)[found]).tolist()
    if abs((tail - hinge) / 0.2 - (spar - crest) / 0.25) > _DEFLECTED * (back - front):
        tail = spar + (spar - crest) * 0.35 / 0.25  # as it would be with the flap or the rudder straight
    depth = float((high - low)[found].max())
    return SectionCut(station, front, back, nose, tail, depth, crest - 0.6 * nose - 0.4 * tail, _facet_count(segments))


def _facet_count(segments: Floats) -> int:
    along, across = (segments[:, 1] - segments[:, 0]).T
    slopes = (np.degrees(np.arctan2(across, along)) + 0.37) % 180.0  # so that no usual slope lies between two bins
    lengths = np.bincount(slopes.astype(np.int64), np.hypot(along, across))
    return int((lengths > 1e-3 * lengths.sum()).sum())


def clip_to_half_space(triangles: Floats, normal: ArrayLike, least: float) -> Floats:
    """The parts of the triangles where `point @ normal >= least`. The winding is kept."""
    heights = (triangles.reshape(-1, 3) @ np.asarray(normal, float)).reshape(-1, 3) - least
    a, b, c = heights.T
    is_whole = np.minimum(np.minimum(a, b), c) >= 0.0
    if is_whole.all():
        return triangles
    crossing = np.flatnonzero(~is_whole & (np.maximum(np.maximum(a, b), c) > 0.0))
    order = crossing[:, None], lone_corner_first(heights[crossing] > 0.0)
    (first, second, third), (a, b, c) = triangles[order].transpose(1, 0, 2), heights[order].T[:, :, None]
    near, far = first + a / (a - b) * (second - first), first + a / (a - c) * (third - first)
    is_tip = a[:, 0] > 0.0
    tips, halves = np.stack([first, near, far], axis=1), ((near, second, third), (near, third, far))
    return np.concatenate([triangles[is_whole], tips[is_tip], *(np.stack(each, axis=1)[~is_tip] for each in halves)])


def clip_to_range(triangles: Floats, axis: int, start: float = -np.inf, end: float = np.inf) -> Floats:
    """The parts of the triangles within a range along an axis."""
    along = np.eye(3)[axis]
    return clip_to_half_space(
        clip_to_half_space(triangles_in_range(triangles, axis, start, end), along, start), -along, -end
    )


def clip_to_box(triangles: Floats, low: Floats, high: Floats) -> Floats:
    for axis in range(3):
        triangles = clip_to_range(triangles, axis, low[axis], high[axis])
    return triangles


def clip_outside_box(triangles: Floats, low: Floats, high: Floats) -> Floats:
    pieces = []
    for axis in range(3):
        pieces += [clip_to_range(triangles, axis, end=low[axis]), clip_to_range(triangles, axis, start=high[axis])]
        triangles = clip_to_range(triangles, axis, low[axis], high[axis])
    return np.concatenate(pieces)


def fold_to_right(triangles: Floats) -> Floats:
    """The right half, together with the mirror image of the left half."""
    left = triangles[triangles[:, :, RIGHT].min(axis=1, initial=0.0) < 0.0] * [1.0, -1.0, 1.0]
    return np.concatenate([clip_to_range(triangles, RIGHT, start=0.0), clip_to_range(left, RIGHT, start=0.0)])
