"""Slice and clip triangles with planes. Points are [aft, right, up].

A slice is (n, 2, 2) segments, in the two coordinates that lie in its plane. Clipping (Sutherland and Hodgman, 1974)
gives the exact extent of a surface in a region, where its vertices would not: a large triangle may cross a region with
no vertex inside it.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
    order = station_index.argsort(kind="stable")
    station_index, triangle_index = station_index[order], triangle_index[order]
    planes = stations[station_index]
    corner_order = lone_corner_first(triangles[triangle_index, :, axis] >= planes[:, None])
    corners = triangles.reshape(-1, 3).take(3 * triangle_index + corner_order.T, axis=0)
    beyond = corners[:, :, axis] - planes
    share = beyond[0] / (beyond[0] - beyond[1:])
    coordinates = (corners[:, :, other] for other in range(3) if other != axis)
    ends = np.stack([(each[0] + share * (each[1:] - each[0])).T for each in coordinates], axis=2)
    return _split(ends, station_index.searchsorted(np.arange(1, len(stations))))


def evenly_spaced_cuts(triangles: Floats, axis: int, start: float, count: int) -> tuple[list[list[SectionCut]], float]:
    """The cuts of `count` slices from `start` to the far side of the mesh, and the distance between slices."""
    step = (float(triangles[:, :, axis].max()) - start) / count
    stations = start + step * (np.arange(count) + 0.5)
    gap = _GAP_SHARE * float(np.ptp(triangles[:, :, AFT]))
    return section_cuts(slice_triangles(triangles, axis, stations), stations, gap), step


def line_hits(segments: Floats, columns: Floats) -> tuple[Ints, Floats]:
    """Where lines at the ascending first coordinates `columns` cross segments: each column and second coordinate."""
    ends = segments[:, 0, 0], segments[:, 1, 0]
    column_index, segment_index = _crossings(np.minimum(*ends), np.maximum(*ends), columns)
    start, start_level, end, end_level = segments.take(segment_index, axis=0).reshape(-1, 4).T
    share = (columns[column_index] - start) / (end - start)
    return column_index, start_level + share * (end_level - start_level)


def probe_hits(slices: list[Floats], probes: Floats) -> tuple[Ints, Floats]:
    """As `line_hits`, for each slice with its own row of `probes`, all at once. A hit's column is a flat index."""
    owners = np.arange(len(slices)).repeat([len(segments) for segments in slices])
    start, start_level, end, end_level = np.concatenate(slices).reshape(-1, 4).T
    own = probes[owners]
    hit, column = np.nonzero((np.minimum(start, end)[:, None] < own) & (own <= np.maximum(start, end)[:, None]))
    share = (own[hit, column] - start[hit]) / (end - start)[hit]
    return owners[hit] * probes.shape[1] + column, start_level[hit] + share * (end_level - start_level)[hit]


def envelope(column_index: Ints, levels: Floats, count: int) -> tuple[Floats, Floats]:
    """The lowest and the highest hit in each column; NaN where there is none."""
    low, high = np.full(count, np.nan), np.full(count, np.nan)
    np.fmin.at(low, column_index, levels)
    np.fmax.at(high, column_index, levels)
    return low, high


def section_cuts(slices: list[Floats], stations: Floats, gap: float) -> list[list[SectionCut]]:
    """Split each slice into separate outlines at gaps wider than `gap`. Outlines shorter than that are dropped."""
    cuts: list[list[SectionCut]] = [[] for _ in slices]
    if found := [(number, outline) for number, each in enumerate(slices) for outline in _outlines(each, gap)]:
        numbers, outlines = map(list, zip(*found, strict=True))
        for number, cut in zip(numbers, _measure_sections(outlines, stations[numbers]), strict=True):
            cuts[number] += [cut] if cut else []
    return cuts


def _outlines(segments: Floats, gap: float) -> Iterator[Floats]:
    lows, highs = np.minimum(segments[:, 0], segments[:, 1]).T, np.maximum(segments[:, 0], segments[:, 1]).T
    waiting = [np.arange(len(segments))] if len(segments) else []
    while waiting:
        group = waiting.pop()
        fronts, backs = lows[0][group], highs[0][group]
        if backs.max() - fronts.min() <= gap:
            continue
        pieces = _split_at_gaps(group, fronts, backs, gap)
        if len(pieces) == 1:
            pieces = _split_at_gaps(group, lows[1][group], highs[1][group], 0.5 * gap)
        if len(pieces) > 1:
            waiting += pieces
        else:
            yield segments[group]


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
    first, beyond = marks.searchsorted(low, side="right"), marks.searchsorted(high, side="right")
    counts = beyond - first
    interval = np.arange(len(low)).repeat(counts)
    return np.arange(len(interval)) + (beyond - counts.cumsum())[interval], interval


def _split_at_gaps(group: Ints, low: Floats, high: Floats, gap: float) -> list[Ints]:
    order = low.argsort()
    [gaps] = (low[order[1:]] - np.maximum.accumulate(high[order])[:-1] > gap).nonzero()
    return _split(group[order], gaps + 1) if len(gaps) else [group]


def _split(rows: NDArray[Any], starts: Ints) -> list[NDArray[Any]]:
    """As `np.split`, and several times quicker."""
    return [rows[start:end] for start, end in pairwise([0, *starts.tolist(), len(rows)])]


def _measure_sections(outlines: list[Floats], stations: Floats) -> Iterator[SectionCut | None]:
    """All at once, since a mesh has hundreds of them. One that is mostly gaps is None."""
    sizes = np.array([len(outline) for outline in outlines])
    segments, owners, starts = np.concatenate(outlines), np.arange(len(sizes)).repeat(sizes), sizes.cumsum() - sizes
    fronts, backs = (extreme.reduceat(segments[:, :, 0].ravel(), 2 * starts) for extreme in (np.minimum, np.maximum))
    probes = fronts[:, None] + _CHORD_SHARES * (backs - fronts)[:, None]
    low, high = (each.reshape(probes.shape) for each in envelope(*probe_hits(outlines, probes), probes.size))
    depths, facets = np.fmax.reduce(high - low, axis=1), _facet_counts(segments, owners)
    columns = (column.tolist() for column in (stations, fronts, backs, depths, facets))
    return map(_section_cut, 0.5 * (low + high), *columns)


def _section_cut(
    mean_line: Floats, station: float, front: float, back: float, depth: float, facets: int
) -> SectionCut | None:
    found = ~np.isnan(mean_line)
    if np.count_nonzero(found) < 0.6 * len(found):
        return None
    shares = [0.0, 0.4, 0.65, 0.8, 1.0]
    nose, crest, spar, hinge, tail = np.interp(shares, _CHORD_SHARES[found], mean_line[found]).tolist()
    if abs((tail - hinge) / 0.2 - (spar - crest) / 0.25) > _DEFLECTED * (back - front):
        tail = spar + (spar - crest) * 0.35 / 0.25  # as it would be with the flap or the rudder straight
    return SectionCut(station, front, back, nose, tail, depth, crest - 0.6 * nose - 0.4 * tail, facets)


def _facet_counts(segments: Floats, owners: Ints) -> Ints:
    along, across = (segments[:, 1] - segments[:, 0]).T
    slopes = (np.degrees(np.arctan2(across, along)) + 0.37) % 180.0  # so that no usual slope lies between two bins
    bins, count = 180 * owners + slopes.astype(np.int64) % 180, 180 * (owners[-1] + 1)
    lengths = np.bincount(bins, np.hypot(along, across), count).reshape(-1, 180)
    counts: Ints = (lengths > 1e-3 * lengths.sum(axis=1, keepdims=True)).sum(axis=1)
    return counts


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
