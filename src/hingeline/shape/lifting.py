"""Find lifting surfaces in slices: chain aerofoil sections from slice to slice, then fit straight panels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.shape.slices import AFT, RIGHT, UP, SectionCut

CutChain = list[SectionCut]
"""The sections of one surface, by ascending station. Stations that a nacelle or a strut obscures are missing."""

_MAX_THICKNESS = 0.36
_MAX_EDGE_SLOPE = 3.2  # 73° of sweep; beyond it lie strakes, dorsal fins and the sides of bodies
_MAX_DIHEDRAL_SLOPE = 2.0
_MAX_CHORD_SLOPE = 0.5
_MAX_TIP_SLICES = 12  # a longer chain is a surface of its own

MAX_DIHEDRAL_DEG = 55.0
"""A surface with more dihedral than this is a fin."""
_MAX_SECTIONS = 6
_MIN_FACETS_FOR_CAMBER = 9


def find_chains(slices: Sequence[Sequence[SectionCut]], step: float) -> list[CutChain]:
    """The chains in slices that are `step` apart, largest first."""
    runs = [run for run in _runs(slices, step) if _is_flat(run, step)]
    runs.sort(key=lambda run: -sum(cut.chord for cut in run))
    chains = []
    while runs:
        chain = runs.pop(0)
        while joining := [run for run in runs if _continues(chain, run)]:
            nearest = min(joining, key=lambda run: _spanwise_gap(chain, run))
            runs.remove(nearest)
            chain = sorted(chain + nearest)
        chains.append(chain)
    taken = {cut for chain in chains if len(chain) > _MAX_TIP_SLICES for cut in chain}
    free = [[cut for cut in cuts if cut not in taken] for cuts in slices]
    chains = [_with_tip(chain, free, step) for chain in chains]
    return sorted(chains, key=lambda chain: -sum(cut.chord for cut in chain))


def edge_table(cuts: Sequence[SectionCut]) -> Floats:
    """One row per cut: station, front, back, level."""
    return np.array([(cut.station, cut.front, cut.back, cut.level) for cut in cuts])


def extrapolate_edges(edges: Floats, station: float) -> Floats:
    """The row of `edges` at `station`, by Theil-Sen regression, which a fillet or a notch does not bias."""
    first, second = np.tri(len(edges), k=-1, dtype=bool).T.nonzero()
    change = edges[second] - edges[first]
    slopes = np.median(change / change[:, :1], axis=0)
    row: Floats = np.median(edges + slopes * (station - edges[:, :1]), axis=0)
    return row


def _is_aerofoil(cut: SectionCut) -> bool:
    return (
        cut.depth < _MAX_THICKNESS * cut.chord and abs(cut.front_level - cut.back_level) < _MAX_CHORD_SLOPE * cut.chord
    )


def _follows(before: SectionCut, cut: SectionCut, step: float) -> bool:
    slack = min(_MAX_EDGE_SLOPE * step + 0.02 * cut.chord, 0.6 * max(cut.chord, before.chord))
    return (
        max(abs(cut.front - before.front), abs(cut.back - before.back)) < slack
        and abs(cut.level - before.level) < _MAX_DIHEDRAL_SLOPE * step
        and abs(cut.depth - before.depth) < 0.7 * step + 0.01 * cut.chord
    )


def _runs(slices: Sequence[Sequence[SectionCut]], step: float) -> list[CutChain]:
    """Chains with no gaps: each cut follows one in the slice before."""
    runs: list[CutChain] = []
    growing: list[CutChain] = []
    for cuts in slices:
        ends, growing = growing, []
        for cut in sorted(filter(_is_aerofoil, cuts), key=lambda cut: -cut.chord):
            run = next((run for run in ends if _follows(run[-1], cut, step)), None)
            if run is None:
                runs.append(run := [])
            else:
                ends.remove(run)
            run.append(cut)
            growing.append(run)
    return runs


def _is_flat(run: CutChain, step: float) -> bool:
    """A fuselage's or a nacelle's section can be as slender as an aerofoil, but the body is as deep as it is wide."""
    return len(run) >= 3 and len(run) * step > 1.2 * sorted(cut.depth for cut in run)[len(run) // 2]


def _spanwise_gap(chain: CutChain, run: CutChain) -> float:
    return max(run[0].station - chain[-1].station, chain[0].station - run[-1].station)


def _continues(chain: CutChain, run: CutChain) -> bool:
    """Whether a run lies where the chain's edges lead, beyond a gap."""
    distance = _spanwise_gap(chain, run)
    if distance <= 0:
        return False
    outward = run[0].station > chain[-1].station
    near, met = (chain[-12:], run[1]) if outward else (chain[:12], run[-2])
    _, front, back, level = extrapolate_edges(edge_table(near), met.station)
    chord = max(cut.chord for cut in near)
    return bool(
        distance < 2.0 * chord
        and abs(met.front - front) + abs(met.back - back) < 0.4 * chord + 0.4 * distance
        and abs(met.level - level) < 0.1 * chord + 0.25 * distance
        and 0.5 * chord < met.chord < 2.0 * chord
    )


def _with_tip(chain: CutChain, slices: Sequence[Sequence[SectionCut]], step: float) -> CutChain:
    """Add the sections of a rounded or raked tip, which narrows too fast to be part of a run."""
    chain = list(chain)
    for cuts in slices:
        last = chain[-1]
        slack = _MAX_EDGE_SLOPE * step
        chain += [
            cut
            for cut in cuts
            if 0 < cut.station - last.station < 1.5 * step
            and last.front - slack < cut.front < cut.back < last.back + slack
            and abs(cut.level - last.level) < _MAX_DIHEDRAL_SLOPE * step
            and cut.depth < last.depth + step
        ][:1]
    return chain


@dataclass(frozen=True, eq=False)
class LiftingSurface:
    """The right half of a wing or tail, or one fin, as sections from root to tip. Points are [aft, right, up]."""

    span_axis: int
    """RIGHT, or UP for a fin."""
    leading_edges: Floats
    chords: Floats
    incidences_deg: Floats
    exposed_from: float
    """The station at which it leaves the fuselage."""
    thickness: float
    camber: float | None
    """Thickness and camber are fractions of the chord. The camber is None if the mesh is too coarse."""

    @property
    def stations(self) -> Floats:
        return self.leading_edges[:, self.span_axis]

    @property
    def level_axis(self) -> int:
        """The axis normal to it: UP, or RIGHT for a fin."""
        return RIGHT + UP - self.span_axis

    @property
    def span(self) -> float:
        return float(self.stations[-1] - self.stations[0])

    @cached_property
    def area(self) -> float:
        """Of this one half, as seen from above, or from the side for a fin."""
        return float(np.trapezoid(self.chords, self.stations))

    @property
    def mean_chord(self) -> float:
        return self.area / self.span

    @cached_property
    def quarter_chord(self) -> Floats:
        """The area-weighted centre of the quarter-chord line."""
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

    @cached_property
    def incidence_deg(self) -> float:
        return float(np.interp(self.stations[0] + 0.4 * self.span, self.stations, self.incidences_deg))

    def at(self, stations: Floats) -> tuple[Floats, Floats]:
        """The leading edges and chords at some stations."""
        edges = np.array([np.interp(stations, self.stations, column) for column in self.leading_edges.T]).T
        return edges, np.interp(stations, self.stations, self.chords)

    def arm_from(self, wing: "LiftingSurface") -> float:
        """The moment arm: how far its quarter chord lies behind the wing's."""
        return float(self.quarter_chord[AFT] - wing.quarter_chord[AFT])

    def holds(self, points: Floats, buried: bool = False) -> Bools:
        """Which points lie within the exposed surface; with `buried`, within the part in the fuselage too."""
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


def fit_lifting_surface(chain: CutChain, span_axis: int, step: float, root: float, tip: float) -> LiftingSurface:
    """Extend a chain's edges to the stations `root` and `tip`, and simplify them to a few sections."""
    edges = _running_median(edge_table(chain))
    inner = edges[: max(3, len(edges) // 3)]
    root_row = extrapolate_edges(inner, root)
    if edges[0, 0] - root < 1.5 * step:
        root_row = np.array([root, *edges[0, 1:]])
    else:
        if not 0.8 < (root_row[2] - root_row[1]) / (inner[:, 2] - inner[:, 1]).max() < 2.5:
            root_row[1:3] = np.median(inner[:, 1:3], axis=0)
        _remove_fillet(edges, inner.copy())
    edges[-1, 0] = tip
    stations, fronts, backs, levels = _simplify_outline(np.vstack([root_row, edges[edges[:, 0] > root + 0.1 * step]])).T
    chords = backs - fronts

    body = chain[: max(3, round(0.9 * len(chain)))]
    slopes = np.array([(cut.station, (cut.front_level - cut.back_level) / cut.chord) for cut in body])
    twist = np.interp(stations, [root, tip], [extrapolate_edges(slopes, root)[1], extrapolate_edges(slopes, tip)[1]])
    twist = np.clip(twist, *np.quantile(slopes[:, 1], [0.1, 0.9])) if span_axis == RIGHT else 0.0 * twist
    leading_edges = np.empty((len(stations), 3))
    leading_edges[:, [AFT, span_axis, RIGHT + UP - span_axis]] = np.c_[fronts, stations, levels + 0.5 * chords * twist]

    squarely = math.cos(math.atan2(levels[-1] - levels[0], tip - root))
    thickness, camber, facets = np.median([(c.depth / c.chord, c.camber / c.chord, c.facets) for c in body], axis=0)
    return LiftingSurface(
        span_axis,
        leading_edges,
        chords,
        np.degrees(np.arctan(twist * squarely)),
        exposed_from=chain[0].station - 0.5 * step,
        thickness=float(thickness * squarely),
        camber=float(camber * squarely) if facets >= _MIN_FACETS_FOR_CAMBER else None,
    )


def _remove_fillet(edges: Floats, inner: Floats) -> None:
    """Next to the fuselage, clamp the edges to the lines that the inner panel follows."""
    for row in edges[: len(inner) // 3]:
        _, front, back, _ = extrapolate_edges(inner, row[0])
        if front < row[2] and row[1] < back and front < back:
            row[1], row[2] = max(row[1], front), min(row[2], back)


def _running_median(edges: Floats) -> Floats:
    """It removes flap tracks, pitot tubes and the gaps between controls, and keeps slopes."""
    smooth = edges.copy()
    for reach in (1, 2):
        if len(edges) > 2 * reach:
            windows = np.lib.stride_tricks.sliding_window_view(edges, 2 * reach + 1, axis=0)
            smooth[reach:-reach] = np.median(windows, axis=-1)
    return smooth


def _simplify_outline(edges: Floats) -> Floats:
    """Douglas-Peucker, splitting the segment with the largest area error."""
    stations, kept = edges[:, 0], [0, len(edges) - 1]
    widths = np.gradient(stations)
    area = np.trapezoid(edges[:, 2] - edges[:, 1], stations)
    while len(kept) < _MAX_SECTIONS:
        miss = sum(np.abs(np.interp(stations, stations[kept], column[kept]) - column) for column in edges.T[1:])
        missed_areas = np.add.reduceat(miss * widths, kept[:-1])
        worst = int(np.argmax(missed_areas))
        if missed_areas[worst] < 0.012 * area:
            break
        kept.insert(worst + 1, kept[worst] + int(np.argmax(np.asarray(miss)[kept[worst] : kept[worst + 1]])))
    return edges[kept]
