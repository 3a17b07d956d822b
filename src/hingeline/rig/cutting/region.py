"""The region in which a control is cut, and the envelope of the lifting surface's skin there.

A region's axes are X aft, SPAN outward along the surface, and HEIGHT out of the upper skin.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Literal

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.rig.part import Part
from hingeline.shape.slices import envelope, probe_hits, slice_triangles

X, SPAN, HEIGHT = 0, 1, 2
Construction = Literal["trailing", "leading", "whole", "plate", "split"]

_STATIONS, _COLUMNS = 40, 12
_PROBE_RANGE = 0.25
"""How far above and below the leading edge to probe for the skin, in chords."""
_FILLET_PROBE = 1.07
"""Skin at this fraction of the chord, near the root, belongs to a fillet."""


@dataclass(frozen=True, eq=False)
class CutRegion:
    part: Part
    """The part to make, without its nodes and its hinge."""
    build: Construction
    """Hinged at the trailing or leading edge, all-moving (whole), a spoiler (plate), or opening both ways (split)."""
    axes: Floats
    """Rows in [aft, right, up], which may be left-handed. A rising value moves a trailing edge toward -HEIGHT."""
    leading_edges: Floats
    """(n, 3), from the surface's root to its tip, in the region's axes."""
    chords: Floats
    span: tuple[float, float]
    """Its inner and outer end, along SPAN."""
    shares: tuple[float, float]
    """Its front and its back, as fractions of the chord."""

    @property
    def reaches_tip(self) -> bool:
        root, tip = self.leading_edges[[0, -1], SPAN]
        return bool(self.span[1] > tip - 0.005 * (tip - root))

    def shares_surface(self, other: "CutRegion") -> bool:
        return np.array_equal(self.axes, other.axes) and np.array_equal(self.leading_edges, other.leading_edges)

    def is_like(self, other: "CutRegion") -> bool:
        """Whether it is the same control, on the same or the other side."""
        is_placed_alike = np.allclose(self.span, other.span) and self.shares == other.shares
        return is_placed_alike and np.array_equal(self.chords, other.chords)

    def outline(self, stations: Floats) -> tuple[Floats, Floats, Floats]:
        """The leading edge's X and HEIGHT, and the chord, at each station."""
        aft, along, height = self.leading_edges.T
        front, level, chord = (np.interp(stations, along, column) for column in (aft, height, self.chords))
        return front, level, chord

    def scale(self, stations: Floats) -> Floats:
        """The length that tolerances are fractions of: the chord, with a lower bound for pointed tips."""
        scale: Floats = np.maximum(np.interp(stations, self.leading_edges[:, SPAN], self.chords), 0.6 * self.mean_chord)
        return scale

    @cached_property
    def mean_chord(self) -> float:
        return float(self.outline(np.linspace(*self.span, 5))[2].mean())

    def box(self) -> Floats:
        """A (2, 3) bounding box in [aft, right, up] of everything that may affect the cut."""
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
    """The heights of the lower and the upper skin, on a grid over a control."""

    region: CutRegion
    stations: Floats
    shares: Floats
    lower: Floats
    upper: Floats
    """(stations, shares): heights above the leading edge, in units of the region's scale."""
    span: tuple[float, float]
    """The region's span, without any part that is buried in the fuselage."""

    def at(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The fraction of the chord at each point, and the heights of the lower and the upper skin there."""
        stations = points[..., SPAN]
        front, level, chord = self.region.outline(stations)
        share, scale = (points[..., X] - front) / chord, self.region.scale(stations)
        row, down = _grid_cell(stations, self.stations)
        column, across = _grid_cell(share, self.shares)

        def height(grid: Floats) -> Floats:
            inner, outer = (grid[r, column] * (1 - across) + grid[r, column + 1] * across for r in (row, row + 1))
            return np.asarray(level + scale * (inner * (1 - down) + outer * down))

        return share, height(self.lower), height(self.upper)

    def distance(self, points: Floats) -> tuple[Floats, Floats]:
        """How far outside each point is, in units of the scale: normal to the skin, and beyond the edges."""
        share, lower, upper = self.at(points)
        scale, chord = self.region.scale(points[..., SPAN]), self.region.outline(points[..., SPAN])[2]
        through = np.maximum(points[..., HEIGHT] - upper, lower - points[..., HEIGHT]) - 0.15 * (upper - lower)
        return through / scale, np.maximum(share - 1.0, -share) * chord / scale


def find_skin_envelope(region: CutRegion, triangles: Floats) -> SkinEnvelope | None:
    """Probe the triangles, which are in the region's axes. None if there is no skin there."""
    inset = 0.001 * (region.span[1] - region.span[0])
    stations = np.linspace(region.span[0] + inset, region.span[1] - inset, _STATIONS)
    shares = np.linspace(max(region.shares[0] - 0.1, 0.02), min(region.shares[1] + 0.1, 0.97), _COLUMNS)
    lower, upper = _probe_heights(region, triangles, stations, np.append(shares, _FILLET_PROBE))
    runs_on, lower, upper = ~np.isnan(lower[:, -1]), lower[:, :-1], upper[:, :-1]
    own = (shares >= region.shares[0] - 0.05) & (shares <= region.shares[1] + 0.05)
    is_found = ~np.isnan(lower)
    if is_found[:, own].mean() < 0.15:
        return None
    is_clean = np.column_stack([_is_regular_section(low, high) for low, high in zip(lower.T, upper.T, strict=True)])
    is_spoilt = (is_found & ~is_clean)[:, own].sum(axis=1) > 0.4 * is_found[:, own].sum(axis=1)
    if region.shares[1] == 1.0 and (fillet := int(runs_on.argmin())) < _STATIONS // 4:
        is_spoilt[:fillet] = True
    is_empty = ~is_found[:, own].any(axis=1)
    usable = np.flatnonzero(~is_spoilt & ~is_empty)
    if len(usable) < 4:
        return None
    inner = stations[usable[0]] if is_spoilt[: usable[0]].any() or usable[0] > 2 else region.span[0]
    lower, upper = (_fill_gaps(np.where(is_clean, grid, np.nan)) for grid in (lower, upper))
    return SkinEnvelope(region, stations, shares, lower, upper, (float(inner), region.span[1]))


def _probe_heights(region: CutRegion, triangles: Floats, stations: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest crossing within reach of each grid point; NaN where there is none."""
    front, level, chord = region.outline(stations)
    probes = front[:, None] + shares * chord[:, None]
    probe, crossings = probe_hits(slice_triangles(triangles, SPAN, stations), probes)
    above = (crossings - level[probe // len(shares)]) / region.scale(stations)[probe // len(shares)]
    is_near = np.abs(above) < _PROBE_RANGE
    lower, upper = envelope(probe[is_near], above[is_near], probes.size)
    return lower.reshape(probes.shape), upper.reshape(probes.shape)


def _is_regular_section(lower: Floats, upper: Floats) -> Bools:
    """Along one spanwise line, where the thickness and the height are close to their usual values."""
    is_found, thickness, middle = ~np.isnan(lower), upper - lower, (upper + lower) / 2
    if not is_found.any():
        return is_found
    rising = np.sort(thickness[is_found])
    usual = np.interp(0.4 * (len(rising) - 1), np.arange(len(rising)), rising)  # as `np.quantile`, which is slow
    is_thin = thickness <= 1.7 * usual + 0.015
    clean: Bools = is_thin & (np.abs(middle - median(middle[is_thin].tolist())) < 0.06 + 0.5 * usual)
    return clean


def _fill_gaps(grid: Floats) -> Floats:
    """Interpolate over NaN along the span, and then along the chord."""
    for line in (*grid.T, *grid):
        if 0 < len(known := (~np.isnan(line)).nonzero()[0]) < len(line):
            line[:] = np.interp(np.arange(len(line)), known, line[known])
    return grid


def _grid_cell(values: Floats, marks: Floats) -> tuple[Ints, Floats]:
    place = np.clip((values - marks[0]) / (marks[1] - marks[0]), 0.0, len(marks) - 1.0)
    index = np.minimum(place.astype(np.int64), len(marks) - 2)
    return index, place - index
