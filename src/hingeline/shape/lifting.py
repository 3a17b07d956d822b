"""A lifting surface, reduced from a sheet of cuts to a few straight-edged panels."""

import math
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.shape.sheets import Sheet, edges_of, trend
from hingeline.shape.slices import AFT, RIGHT, UP

STEEPEST_DIHEDRAL_DEG = 55.0
"""Anything steeper is a fin."""
_MOST_SECTIONS = 6
_FINE_FACETS = 9


@dataclass(frozen=True, eq=False)
class LiftingSurface:
    """The right half of a wing or tail, or one fin, as sections from root to tip. Points are [aft, right, up]."""

    span_axis: int
    """RIGHT, or UP for a fin."""
    leading_edges: Floats
    chords: Floats
    incidences_deg: Floats
    exposed_from: float
    """The station at which it leaves the body."""
    thickness: float
    camber: float | None
    """Both as shares of the chord. A coarse mesh shows no camber."""

    @property
    def stations(self) -> Floats:
        return self.leading_edges[:, self.span_axis]

    @property
    def level_axis(self) -> int:
        return RIGHT + UP - self.span_axis

    @property
    def span(self) -> float:
        return float(self.stations[-1] - self.stations[0])

    @property
    def area(self) -> float:
        """Of this one half, as seen from above, or from the side for a fin."""
        return float(np.trapezoid(self.chords, self.stations))

    @property
    def mean_chord(self) -> float:
        return self.area / self.span

    @property
    def quarter_chord(self) -> Floats:
        """The area-weighted middle of the quarter-chord line."""
        stations = np.linspace(self.stations[0], self.stations[-1], 33)
        edges, chords = self.at(stations)
        edges[:, AFT] += 0.25 * chords
        middle: Floats = np.average(edges, axis=0, weights=chords)
        return middle

    @property
    def sweep_deg(self) -> float:
        """Of the quarter-chord line, over the middle of the span."""
        return self._slope_deg(self.leading_edges[:, AFT] + 0.25 * self.chords)

    @property
    def dihedral_deg(self) -> float:
        """For a fin, its lean to the right."""
        return self._slope_deg(self.leading_edges[:, self.level_axis])

    @property
    def incidence_deg(self) -> float:
        return float(np.interp(self.stations[0] + 0.4 * self.span, self.stations, self.incidences_deg))

    def at(self, stations: Floats) -> tuple[Floats, Floats]:
        """The leading edges and chords at some stations."""
        edges = np.stack([np.interp(stations, self.stations, column) for column in self.leading_edges.T], axis=-1)
        return edges, np.interp(stations, self.stations, self.chords)

    def arm_from(self, wing: "LiftingSurface") -> float:
        """How far behind the wing it lies."""
        return float(self.quarter_chord[AFT] - wing.quarter_chord[AFT])

    def holds(self, points: Floats, buried: bool = False) -> Bools:
        """Which points lie on the exposed surface, or with `buried` on any of it from root to tip."""
        stations = points[:, self.span_axis]
        edges, chords = self.at(stations)
        behind = points[:, AFT] - edges[:, AFT]
        level = edges[:, self.level_axis] - behind * math.tan(math.radians(self.incidence_deg))
        on_chord = (behind > -0.1 * chords) & (behind < 1.1 * chords)
        within = np.abs(points[:, self.level_axis] - level) < (self.thickness + 0.04) * chords
        along = (
            (stations >= self.stations[0]) & (stations <= self.stations[-1])
            if buried
            else stations >= self.exposed_from
        )
        held: Bools = along & on_chord & within
        return held

    def _slope_deg(self, values: Floats) -> float:
        inner, outer = np.interp(self.stations[0] + self.span * np.array([0.15, 0.85]), self.stations, values)
        return math.degrees(math.atan2(outer - inner, 0.7 * self.span))


def surface_of(sheet: Sheet, span_axis: int, step: float, root: float, tip: float) -> LiftingSurface:
    """Carry a sheet's edges in to the station `root` and out to `tip`, and keep their corners."""
    edges = _smoothed(edges_of(sheet))
    inner = edges[: max(3, len(edges) // 3)]
    root_row = trend(inner, root)
    if edges[0, 0] - root < 1.5 * step:
        root_row = np.array([root, *edges[0, 1:]])
    else:
        if not 0.8 < (root_row[2] - root_row[1]) / (inner[:, 2] - inner[:, 1]).max() < 2.5:
            root_row[1:3] = np.median(inner[:, 1:3], axis=0)
        _pare_fillet(edges, inner.copy())
    edges[-1, 0] = tip
    stations, fronts, backs, levels = _corners(np.vstack([root_row, edges[edges[:, 0] > root + 0.1 * step]])).T
    chords = backs - fronts

    body = sheet[: max(3, round(0.9 * len(sheet)))]
    slopes = np.array([(cut.station, (cut.front_level - cut.back_level) / cut.chord) for cut in body])
    twist = np.interp(stations, [root, tip], [trend(slopes, root)[1], trend(slopes, tip)[1]])
    twist = np.clip(twist, *np.quantile(slopes[:, 1], [0.1, 0.9])) if span_axis == RIGHT else 0.0 * twist
    leading_edges = np.empty((len(stations), 3))
    leading_edges[:, [AFT, span_axis, RIGHT + UP - span_axis]] = np.c_[fronts, stations, levels + 0.5 * chords * twist]

    squarely = math.cos(math.atan2(levels[-1] - levels[0], tip - root))
    thickness, camber, facets = np.median([(c.depth / c.chord, c.arch / c.chord, c.facets) for c in body], axis=0)
    return LiftingSurface(
        span_axis,
        leading_edges,
        chords,
        np.degrees(np.arctan(twist * squarely)),
        exposed_from=sheet[0].station - 0.5 * step,
        thickness=float(thickness * squarely),
        camber=float(camber * squarely) if facets >= _FINE_FACETS else None,
    )


def _pare_fillet(edges: Floats, inner: Floats) -> None:
    """Next to the body, keep the edges within the lines that the inner panel follows."""
    for row in edges[: len(inner) // 3]:
        _, front, back, _ = trend(inner, row[0])
        if front < row[2] and row[1] < back and front < back:
            row[1], row[2] = max(row[1], front), min(row[2], back)


def _smoothed(edges: Floats) -> Floats:
    """A running median takes out flap tracks, pitot tubes and the gaps between controls, and keeps slopes."""
    smooth = edges.copy()
    for reach in (1, 2):
        if len(edges) > 2 * reach:
            windows = np.lib.stride_tricks.sliding_window_view(edges, 2 * reach + 1, axis=0)
            smooth[reach:-reach] = np.median(windows, axis=-1)
    return smooth


def _corners(edges: Floats) -> Floats:
    """Douglas-Peucker, splitting where the outline is missed by the most area."""
    stations, kept = edges[:, 0], [0, len(edges) - 1]
    widths = np.gradient(stations)
    area = np.trapezoid(edges[:, 2] - edges[:, 1], stations)
    while len(kept) < _MOST_SECTIONS:
        miss = sum(np.abs(np.interp(stations, stations[kept], column[kept]) - column) for column in edges.T[1:])
        missed_areas = np.add.reduceat(miss * widths, kept[:-1])
        worst = int(np.argmax(missed_areas))
        if missed_areas[worst] < 0.012 * area:
            break
        kept.insert(worst + 1, kept[worst] + int(np.argmax(np.asarray(miss)[kept[worst] : kept[worst + 1]])))
    return edges[kept]
