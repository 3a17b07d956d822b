"""Measure the fuselage as elliptical cross-sections, and any tail booms beside it."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.layout import SurfaceLayout
from hingeline.shape.slices import AFT, SectionCut, envelope, line_hits, slice_triangles

_STATIONS = 24
_COLUMNS = 24
_OVAL_MEDIAN_DEPTH = 0.87  # of an ellipse's height, halfway out to its side


@dataclass(frozen=True, eq=False)
class MeasuredFuselage:
    """Each array has one entry per cross-section, from nose to tail."""

    aft: Floats
    up: Floats
    widths: Floats
    heights: Floats

    @property
    def bottoms(self) -> Floats:
        return self.up - 0.5 * self.heights


def find_fuselage(triangles: Floats, layout: SurfaceLayout) -> MeasuredFuselage | None:
    """None for a flying wing."""
    nose, tail = float(triangles[:, :, AFT].min()), float(triangles[:, :, AFT].max())
    wing = layout.wing
    if wing.exposed_from < 0.05 * wing.span and wing.chords[0] > 0.7 * (tail - nose):
        return None
    widest = np.clip(1.1 * wing.exposed_from, 0.05 * (tail - nose), 0.16 * (tail - nose))
    columns = widest * (np.arange(_COLUMNS) + 0.5) / _COLUMNS
    stations = nose + (tail - nose) * (np.arange(_STATIONS) + 0.5) / _STATIONS
    slices = slice_triangles(triangles, AFT, stations)
    ovals = [_fit_ellipse(segments, aft, columns, layout) for segments, aft in zip(slices, stations, strict=True)]
    rows = np.array([oval for oval in ovals if oval])
    if len(rows) < 4:
        return None
    # A running median takes out a wheel, an aerial or a propeller blade that one slice happened to meet.
    rows[1:-1] = np.median([rows[:-2], rows[1:-1], rows[2:]], axis=0)
    return MeasuredFuselage(*rows.T)


def _fit_ellipse(
    segments: Floats, aft: float, columns: Floats, layout: SurfaceLayout
) -> tuple[float, float, float, float] | None:
    """The aft, up, width and height of one slice, leaving out the lifting surfaces."""
    column_index, ups = line_hits(segments, columns)
    points = np.column_stack([np.full(len(ups), aft), columns[column_index], ups])
    own = ~np.any([surface.holds(points) for surface in layout.surfaces], axis=0)
    low, high = envelope(column_index[own], ups[own], len(columns))
    depths = np.fmax(high - low, 0.0)
    if depths[0] <= 0:
        return None
    count = int(np.argmin(np.append(depths, 0.0) > 0.3 * median(depths[:3])))
    if count == 0:
        return None
    height = min(median(depths[:count]) / _OVAL_MEDIAN_DEPTH, depths[:count].max())
    return aft, float(np.median((low + high)[:count])) / 2, 4 * count * float(columns[0]), float(height)


@dataclass(frozen=True, eq=False)
class Boom:
    """The right one of a pair."""

    front: Floats
    length: float
    diameter: float


def find_booms(spanwise: list[list[SectionCut]], step: float, layout: SurfaceLayout) -> tuple[Boom, ...]:
    """A boom runs from the wing back to the tail, with open air between it and the centreline."""
    tail = layout.tailplane or next(iter(layout.fins), None)
    if tail is None:
        return ()
    wing, pieces, is_open = layout.wing, list[SectionCut](), False
    for cuts in spanwise:
        edges, chords = wing.at(np.array([cut.station for cut in cuts]))
        backs, front = edges[:, AFT] + chords, tail.leading_edges[:, AFT].min()
        linking = [
            c
            for c, back in zip(cuts, backs, strict=True)
            if c.front < back < front - 0.5 * wing.mean_chord and c.back > front
        ]
        if pieces and not linking:
            break
        is_open = is_open or not linking
        pieces += linking[:1] if is_open else []
    if not pieces or pieces[0].station < 2 * len(pieces) * step or pieces[0].station < 0.12 * wing.span:
        return ()
    front, back = min(cut.front for cut in pieces), max(cut.back for cut in pieces)
    middle = pieces[len(pieces) // 2]
    right = 0.5 * (pieces[0].station + pieces[-1].station)
    return (Boom(np.array([front, right, middle.front_level]), back - front, len(pieces) * step),)
