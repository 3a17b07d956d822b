"""Where a control is to be cut. Its own axes are aft, outward along the surface, and out of the upper skin."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.rig.part import Part
from hingeline.shape.slices import envelope, line_hits, slice_triangles

X, SPAN, HEIGHT = 0, 1, 2
Construction = Literal["trailing", "leading", "whole", "plate", "split"]

_STATIONS, _COLUMNS = 40, 12
_REACH = 0.25
"""How far from the leading edge's level the skin is looked for, in chords."""
_BEHIND = 1.07
"""Skin at this share of the chord, by the root, is a fillet's."""


@dataclass(frozen=True, eq=False)
class CutRegion:
    part: Part
    """All but its nodes and its hinge."""
    build: Construction
    axes: Floats
    """Rows, on the drawing. They may be left-handed. A rising value takes a trailing edge toward minus the third."""
    leading_edges: Floats
    """(n, 3), from the surface's root to its tip, in the site's axes."""
    chords: Floats
    span: tuple[float, float]
    """Its ends, along the second axis."""
    shares: tuple[float, float]
    """Its front and its back, as shares of the chord."""

    @property
    def reaches_tip(self) -> bool:
        root, tip = self.leading_edges[[0, -1], SPAN]
        return bool(self.span[1] > tip - 0.005 * (tip - root))

    def shares_surface(self, other: "CutRegion") -> bool:
        return np.array_equal(self.axes, other.axes) and np.array_equal(self.leading_edges, other.leading_edges)

    def is_like(self, other: "CutRegion") -> bool:
        """Whether it is the same control, on either side."""
        is_placed_alike = np.allclose(self.span, other.span) and self.shares == other.shares
        return is_placed_alike and np.array_equal(self.chords, other.chords)

    def outline(self, stations: Floats) -> tuple[Floats, Floats, Floats]:
        """The leading edge's place aft, its height, and the chord."""
        aft, along, height = self.leading_edges.T
        front, level, chord = (np.interp(stations, along, column) for column in (aft, height, self.chords))
        return front, level, chord

    def scale(self, stations: Floats) -> Floats:
        """The chord, but never as short as at a pointed tip. Margins are shares of it."""
        middle = self.outline(np.linspace(*self.span, 5))[2].mean()
        scale: Floats = np.maximum(np.interp(stations, self.leading_edges[:, SPAN], self.chords), 0.6 * middle)
        return scale

    def box(self) -> Floats:
        """(2, 3), on the drawing: holds all that may bear on the cut."""
        stations = np.linspace(*self.span, 17)
        (front, level, chord), room = self.outline(stations), 0.3 * self.scale(stations)
        corners = [
            np.column_stack([front + share * chord + along * room, stations + out * room, level + up * room])
            for share, along in zip(self.shares, (-0.4 if self.shares[0] else -1.0, 1.0), strict=True)
            for out in (-0.1, 1.0 if self.reaches_tip else 0.1)
            for up in (-1, 1)
        ]
        points = np.concatenate(corners) @ self.axes
        return np.array([points.min(axis=0), points.max(axis=0)])


@dataclass(frozen=True, eq=False)
class SkinEnvelope:
    site: CutRegion
    stations: Floats
    shares: Floats
    lower: Floats
    upper: Floats
    """(stations, shares): heights above the leading edge, in units of the site's scale."""
    span: tuple[float, float]
    """The site's, short of any body that its root is buried in."""

    def at(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The share of the chord at each point, and the heights of the lower and the upper skin there."""
        stations = points[..., SPAN]
        front, level, chord = self.site.outline(stations)
        share, scale = (points[..., X] - front) / chord, self.site.scale(stations)
        row, down = _grid_cell(stations, self.stations)
        column, across = _grid_cell(share, self.shares)

        def height(grid: Floats) -> Floats:
            inner, outer = (grid[r, column] * (1 - across) + grid[r, column + 1] * across for r in (row, row + 1))
            return np.asarray(level + scale * (inner * (1 - down) + outer * down))

        return share, height(self.lower), height(self.upper)

    def distance(self, points: Floats) -> tuple[Floats, Floats]:
        """How far outside the surface each point is, in units of the scale: through its skin, and past its edges."""
        share, lower, upper = self.at(points)
        scale, chord = self.site.scale(points[..., SPAN]), self.site.outline(points[..., SPAN])[2]
        through = np.maximum(points[..., HEIGHT] - upper, lower - points[..., HEIGHT]) - 0.15 * (upper - lower)
        return through / scale, np.maximum(share - 1.0, -share) * chord / scale


def find_skin_envelope(site: CutRegion, triangles: Floats) -> SkinEnvelope | None:
    """`triangles` are in the site's axes. None if there is no skin there."""
    inset = 0.001 * (site.span[1] - site.span[0])
    stations = np.linspace(site.span[0] + inset, site.span[1] - inset, _STATIONS)
    shares = np.linspace(max(site.shares[0] - 0.1, 0.02), min(site.shares[1] + 0.1, 0.97), _COLUMNS)
    lower, upper = _probe_heights(site, triangles, stations, np.append(shares, _BEHIND))
    runs_on, lower, upper = ~np.isnan(lower[:, -1]), lower[:, :-1], upper[:, :-1]
    own = (shares >= site.shares[0] - 0.05) & (shares <= site.shares[1] + 0.05)
    is_found = ~np.isnan(lower)
    if is_found[:, own].mean() < 0.15:
        return None
    is_clean = np.column_stack([_is_regular_section(low, high) for low, high in zip(lower.T, upper.T, strict=True)])
    is_spoilt = (is_found & ~is_clean)[:, own].sum(axis=1) > 0.4 * is_found[:, own].sum(axis=1)
    if site.shares[1] == 1.0 and (fillet := int(runs_on.argmin())) < _STATIONS // 4:
        is_spoilt[:fillet] = True
    is_empty = ~is_found[:, own].any(axis=1)
    usable = np.flatnonzero(~is_spoilt & ~is_empty)
    if len(usable) < 4:
        return None
    inner = stations[usable[0]] if is_spoilt[: usable[0]].any() or usable[0] > 2 else site.span[0]
    lower, upper = (_fill_gaps(np.where(is_clean, grid, np.nan)) for grid in (lower, upper))
    return SkinEnvelope(site, stations, shares, lower, upper, (float(inner), site.span[1]))


def _probe_heights(site: CutRegion, triangles: Floats, stations: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest crossing within reach of each grid point; NaN where there is none."""
    rows = []
    slices = slice_triangles(triangles, SPAN, stations)
    for segments, front, level, chord, scale in zip(slices, *site.outline(stations), site.scale(stations), strict=True):
        columns, crossings = line_hits(segments, front + shares * chord)
        above = (crossings - level) / scale
        rows.append(envelope(columns[np.abs(above) < _REACH], above[np.abs(above) < _REACH], len(shares)))
    lower, upper = np.array(rows).transpose(1, 0, 2)
    return lower, upper


def _is_regular_section(lower: Floats, upper: Floats) -> Bools:
    """Along one line of the span: where the section is about as thick, and as high, as it mostly is."""
    is_found, thickness, middle = ~np.isnan(lower), upper - lower, (upper + lower) / 2
    if not is_found.any():
        return is_found
    usual = np.quantile(thickness[is_found], 0.4)
    is_thin = thickness <= 1.7 * usual + 0.015
    clean: Bools = is_thin & (np.abs(middle - np.median(middle[is_thin])) < 0.06 + 0.5 * usual)
    return clean


def _fill_gaps(grid: Floats) -> Floats:
    """Gaps are bridged along the span, and then along the chord."""
    for line in (*grid.T, *grid):
        if len(known := np.flatnonzero(~np.isnan(line))):
            line[:] = np.interp(np.arange(len(line)), known, line[known])
    return grid


def _grid_cell(values: Floats, marks: Floats) -> tuple[Ints, Floats]:
    place = np.clip((values - marks[0]) / (marks[1] - marks[0]), 0.0, len(marks) - 1.0)
    index = np.minimum(place.astype(np.int64), len(marks) - 2)
    return index, place - index
