"""The skin of a lifting surface: NACA four-digit sections, ruled from one to the next, with rounded tips."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hingeline.aircraft.description import Aerofoil, Surface
from hingeline.common.arrays import Floats
from hingeline.loft.mesh import AFT, smooth_normals, unit

_CHORD_SHARES = (0.0, 0.004, 0.016, 0.04, 0.085, 0.15, 0.24, 0.35, 0.48, 0.64, 0.82, 1.0)
_TIP_ANGLES = np.radians([0.0, 30.0, 55.0, 75.0, 90.0])
_CREST = 0.4
"""Where along the chord the camber is greatest."""


@dataclass(frozen=True, eq=False)
class Skin:
    """Grids of points and normals: a row for each of `spans`, and a column for each of `chords` (both shares)."""

    spans: Floats
    chords: Floats
    upper: Floats
    lower: Floats
    upper_normals: Floats
    lower_normals: Floats
    """Both point out of the surface."""

    @property
    def middle(self) -> Floats:
        return (self.upper + self.lower) / 2


class Panel:
    """One side of a surface as it is given. Its upper side is the one toward aft × (root to tip)."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        edges = np.array([section.leading_edge_m for section in surface.sections], np.float64)
        self.chords = np.array([section.chord_m for section in surface.sections], np.float64)
        steps = np.diff(edges, axis=0) * [0.0, 1.0, 1.0]
        lengths = np.cumsum([0.0, *np.linalg.norm(steps, axis=1)])
        self.length = float(lengths[-1])
        self.shares: Floats = lengths / self.length
        _, right, up = steps.sum(axis=0)
        self.sense = 1.0 if (up if surface.role == "fin" else right) >= 0.0 else -1.0
        """-1 for a surface given leftward or a fin given downward, whose upper side here is really its lower."""
        self.joins_twin = bool(surface.mirrored and abs(edges[0, 1]) < 1e-6)
        self.tip_to_tip = bool(not surface.mirrored and surface.role != "fin" and edges[0, 1] * edges[-1, 1] < 0.0)
        self._quarter_chords = edges + AFT * self.chords[:, None] / 4
        self._twists = self.sense * np.radians([section.twist_deg for section in surface.sections])
        self._normals = self._mitred(unit(np.cross(AFT, steps)))

    def _mitred(self, normals: Floats) -> Floats:
        """At each section, the direction that keeps the thickness of the bays on both sides."""
        before, after = np.concatenate([normals[:1], normals]), np.concatenate([normals, normals[-1:]])
        if self.joins_twin:
            before[0, 1] *= -1.0
        mitres: Floats = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.5)
        return mitres

    def chord(self, span: float) -> float:
        return float(np.interp(span, self.shares, self.chords))

    def points(self, spans: Floats, chords: Floats, heights: Floats | float = 0.0) -> Floats:
        """A row for each span. `chords` and `heights` place points in its section, as shares of its chord."""

        def along_span(vectors: Floats) -> Floats:
            return np.column_stack([np.interp(spans, self.shares, column) for column in vectors.T])[:, None]

        cos, sin = (self.chords[:, None] * turn(self._twists)[:, None] for turn in (np.cos, np.sin))
        rearward, upward = along_span(AFT * cos - self._normals * sin), along_span(AFT * sin + self._normals * cos)
        offsets = rearward * (chords - 0.25)[..., None] + upward * np.asarray(heights)[..., None]
        points: Floats = along_span(self._quarter_chords) + offsets
        return points

    def skin(self, span_cuts: Iterable[float], chord_cuts: Iterable[float]) -> Skin:
        tips = [(1.0, self._tip_length(-1))] + [(0.0, -self._tip_length(0))] * int(self.tip_to_tip)
        rounding = [end - length * (1 - np.sin(angle)) for end, length in tips for angle in _TIP_ANGLES]
        spans = _distinct([*self.shares, *self._beside_bends(), *rounding, *span_cuts])
        cuts = np.array([0.0, 1.0, *chord_cuts])
        chords = _distinct([*cuts, *(share for share in _CHORD_SHARES if np.abs(cuts - share).min() > 0.1 * share)])
        into_tip = np.clip(np.max([1 - (end - spans) / length for end, length in tips], axis=0), 0.0, 1.0)
        fullness = np.sqrt(1 - into_tip**2)[:, None]
        drawn_in = chords + (1 - fullness) * (0.22 * (1 - chords) ** 4 - 0.07 * chords**8)
        camber, thickness = _naca(self.surface.aerofoil, drawn_in)[0], _naca(self.surface.aerofoil, chords)[1]
        upper, lower = (self.points(spans, drawn_in, self.sense * camber + s * fullness * thickness) for s in (1, -1))
        normals = -smooth_normals(np.concatenate([lower[:, :0:-1], upper], axis=1))
        nose = len(chords) - 1
        return Skin(spans, chords, upper, lower, normals[:, nose:], normals[:, nose::-1])

    def _tip_length(self, end: int) -> float:
        return min(0.16 * float(self.chords[end]) / self.length, 0.06)

    def _beside_bends(self) -> list[float]:
        """Rows close to each sharp bend, which keep its shading from spreading along the bays."""
        bent = np.linalg.norm(self._normals[1:-1], axis=1) > 1.003
        return [share + step for share in self.shares[1:-1][bent] for step in (-0.01, 0.01)]


def _distinct(shares: list[float]) -> Floats:
    distinct: Floats = np.unique(np.clip(shares, 0.0, 1.0).round(9))
    return distinct


def _naca(aerofoil: Aerofoil, x: Floats) -> tuple[Floats, Floats]:
    """The camber line and half thickness of NACA Report 460, with the last term changed to close the trailing edge."""
    camber = aerofoil.camber * (1 - ((x - _CREST) / np.where(x < _CREST, _CREST, 1 - _CREST)) ** 2)
    shape = 0.2969 * np.sqrt(x) - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4
    return camber, 5 * aerofoil.thickness * np.maximum(shape.round(12), 0.0)
