"""Follow a fin past its last clean cut: a slice that grazes the body or a tailplane may still be mostly fin."""

import math

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.moments import area_vectors
from hingeline.shape.sheets import Sheet, edges_of, trend
from hingeline.shape.slices import AFT, UP, Cut, between, envelope, hits, slice_triangles

_SLICES = 24
_COLUMNS = (np.arange(16) + 0.5) / 16
_PARALLEL = 0.97
_LONGEST_INTERRUPTION = 0.3  # chords


def square_end(triangles: Floats, sheet: Sheet, step: float, on_body: bool) -> Cut:
    """The cut beyond the sheet's last that would give it all the area which stands clear of the body."""
    last, edges = sheet[-1], edges_of(sheet)
    start, slopes = edges[-1], trend(edges, 1.0) - trend(edges, 0.0)
    length = last.station - sheet[0].station
    pace = math.copysign(max(0.7 * abs(length), 2 * step), length) / _SLICES
    rows = start + slopes * pace * (np.arange(_SLICES)[:, None] + 0.5)
    half_depths = 1.3 * _profile(triangles, sheet[len(sheet) // 2]) + 0.01

    triangles = between(between(triangles, UP, *np.sort(rows[[0, -1], 0])), AFT, rows[:, 1].min(), rows[:, 2].max())
    normals = area_vectors(triangles)[:, 1:]
    is_flank = np.abs(normals @ [1.0, -slopes[3]]) > _PARALLEL * math.hypot(1, slopes[3]) * np.hypot(*normals.T)
    rising = slice(None, None, 1 if pace > 0 else -1)
    flanks, others = (slice_triangles(triangles[each], UP, rows[rising, 0])[rising] for each in (is_flank, ~is_flank))
    clear, hidden = 0.0, list[float]()
    for (_, front, back, level), flank, other in zip(rows, flanks, others, strict=True):
        if back <= front or len(hidden) * abs(pace) > _LONGEST_INTERRUPTION * last.chord:
            break
        columns, middle = front + _COLUMNS * (back - front), np.array([0.0, level])
        share = _clear_share(flank - middle, other - middle, columns, half_depths * (back - front), on_body)
        if share > 0.9:  # it goes on beyond a tailplane, and so through it
            clear, hidden = clear + sum(hidden), []
        clear += share
        if share < 0.6:
            hidden.append(1 - share)
    station, front, back, level = (start + slopes * pace * max(clear, 0.1)).tolist()
    back = max(back, front + 0.1 * last.chord)
    return last._replace(station=station, front=front, back=back, front_level=level, back_level=level)


def _profile(triangles: Floats, cut: Cut) -> Floats:
    """How far a clean cut's skin lies from its middle in each column, in chords."""
    [segments] = slice_triangles(triangles, UP, np.array([cut.station]))
    column, right = hits(segments, cut.front + _COLUMNS * cut.chord)
    aside = np.abs(right - cut.level)
    own = aside < cut.depth + 0.1 * cut.chord
    profile: Floats = (
        np.nan_to_num(envelope(column[own], aside[own], len(_COLUMNS))[1], nan=0.5 * cut.depth) / cut.chord
    )
    return profile


def _clear_share(flank: Floats, other: Floats, columns: Floats, half_depths: Floats, on_body: bool) -> float:
    """Of the columns across a slice, those that meet the fin's own skin and are not shut in by the body."""
    (flank_column, flank_aside), (other_column, other_aside) = hits(flank, columns), hits(other, columns)
    own = np.abs(flank_aside) <= half_depths[flank_column]
    column, aside = np.r_[flank_column[~own], other_column], np.r_[flank_aside[~own], other_aside]
    left, right = envelope(column, aside, len(columns))
    # A third skin is the flank of a body that the fin is let into.
    skins = np.unique(np.c_[flank_column, np.round(flank_aside / half_depths[flank_column], 3)][own], axis=0)
    counts = np.bincount(skins[:, 0].astype(np.int64), minlength=len(columns))
    shut_in = (counts > 2) | ((left < 0) & (right > 0))
    return float(np.mean((counts > 0) & ~(shut_in & on_body)))
