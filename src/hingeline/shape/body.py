"""The fuselage, as oval cross-sections."""

from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.layout import Layout
from hingeline.shape.slices import AFT, envelope, hits, slice_triangles

_STATIONS = 24
_COLUMNS = 24
_OVAL_MEDIAN_DEPTH = 0.87  # of an ellipse's height, halfway out to its side


@dataclass(frozen=True, eq=False)
class Body:
    """One entry a cross-section, from nose to tail."""

    aft: Floats
    up: Floats
    widths: Floats
    heights: Floats

    @property
    def bottoms(self) -> Floats:
        return self.up - 0.5 * self.heights


def find_body(triangles: Floats, layout: Layout) -> Body | None:
    """None for a flying wing."""
    nose, tail = float(triangles[:, :, AFT].min()), float(triangles[:, :, AFT].max())
    wing = layout.wing
    if wing.exposed_from < 0.05 * wing.span and wing.chords[0] > 0.7 * (tail - nose):
        return None
    widest = np.clip(1.1 * wing.exposed_from, 0.05 * (tail - nose), 0.16 * (tail - nose))
    columns = widest * (np.arange(_COLUMNS) + 0.5) / _COLUMNS
    stations = nose + (tail - nose) * (np.arange(_STATIONS) + 0.5) / _STATIONS
    slices = slice_triangles(triangles, AFT, stations)
    ovals = [_oval(segments, aft, columns, layout) for segments, aft in zip(slices, stations, strict=True)]
    rows = np.array([oval for oval in ovals if oval])
    if len(rows) < 4:
        return None
    # A running median takes out a wheel, an aerial or a propeller blade that one slice happened to meet.
    rows[1:-1] = np.median([rows[:-2], rows[1:-1], rows[2:]], axis=0)
    return Body(*rows.T)


def _oval(segments: Floats, aft: float, columns: Floats, layout: Layout) -> tuple[float, float, float, float] | None:
    column_index, ups = hits(segments, columns)
    points = np.c_[np.full(len(ups), aft), columns[column_index], ups]
    own = ~np.any([surface.holds(points) for surface in layout.surfaces], axis=0)
    low, high = envelope(column_index[own], ups[own], len(columns))
    depths = np.nan_to_num(high - low)
    if depths[0] <= 0:
        return None
    count = int(np.argmin(np.append(depths, 0.0) > 0.3 * np.median(depths[:3])))
    if count == 0:
        return None
    height = min(np.median(depths[:count]) / _OVAL_MEDIAN_DEPTH, depths[:count].max())
    return aft, float(np.median((low + high)[:count])) / 2, 4 * count * float(columns[0]), float(height)
