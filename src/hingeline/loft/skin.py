"""Loft the skin of a lifting surface, and close pieces of it into solids.

Sections are NACA four-digit, ruled from one to the next, with rounded tips.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.description import Surface
from hingeline.aircraft.sections.outline import four_digit_thickness
from hingeline.common.arrays import Floats, Ints
from hingeline.loft.mesh import AFT, Paint, PaintedMesh, flat_quads, grid_mesh, join_meshes, smooth_normals, unit_or_up

_CHORD_SHARES = (0.0, 0.004, 0.016, 0.04, 0.085, 0.15, 0.24, 0.35, 0.48, 0.64, 0.82, 1.0)
_TIP_ANGLES = np.radians([0.0, 30.0, 55.0, 75.0, 90.0])
_CREST = 0.4
"""Where along the chord the camber is greatest."""


@dataclass(frozen=True, eq=False)
class SkinGrid:
    """Grids of points and normals, with a row for each of `spans` and a column for each of `chords` (both 0 to 1)."""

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


class LoftedSurface:
    """One side of a surface, as it is described. Its upper side faces along aft × (root to tip)."""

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
        self._normals = self._mitred(unit_or_up(np.cross(AFT, steps)))

    def _mitred(self, normals: Floats) -> Floats:
        """At each section, the mitre direction that keeps the thickness of the panels on both sides."""
        before, after = np.concatenate([normals[:1], normals]), np.concatenate([normals, normals[-1:]])
        if self.joins_twin:
            before[0, 1] *= -1.0
        mitres: Floats = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.5)
        return mitres

    def chord(self, span: float) -> float:
        return float(np.interp(span, self.shares, self.chords))

    def points(self, spans: Floats, chords: Floats, heights: Floats | float = 0.0) -> Floats:
        """A row of points for each span fraction. `chords` and `heights` are fractions of the local chord."""

        def along_span(vectors: Floats) -> Floats:
            return np.column_stack([np.interp(spans, self.shares, column) for column in vectors.T])[:, None]

        cos, sin = (self.chords[:, None] * turn(self._twists)[:, None] for turn in (np.cos, np.sin))
        rearward, upward = along_span(AFT * cos - self._normals * sin), along_span(AFT * sin + self._normals * cos)
        offsets = rearward * (chords - 0.25)[..., None] + upward * np.asarray(heights)[..., None]
        points: Floats = along_span(self._quarter_chords) + offsets
        return points

    def skin(self, span_cuts: Iterable[float], chord_cuts: Iterable[float]) -> SkinGrid:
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
        return SkinGrid(spans, chords, upper, lower, normals[:, nose:], normals[:, nose::-1])

    def _tip_length(self, end: int) -> float:
        return min(0.16 * float(self.chords[end]) / self.length, 0.06)

    def _beside_bends(self) -> list[float]:
        """Extra rows close to each sharp bend, which keep smooth shading from spreading it."""
        bent = np.linalg.norm(self._normals[1:-1], axis=1) > 1.003
        return [share + step for share in self.shares[1:-1][bent] for step in (-0.01, 0.01)]


def _distinct(shares: list[float]) -> Floats:
    distinct: Floats = np.unique(np.clip(shares, 0.0, 1.0).round(9))
    return distinct


def _naca(aerofoil: Aerofoil, x: Floats) -> tuple[Floats, Floats]:
    """The camber line and half thickness of NACA Report 460, with the last term changed to close the trailing edge."""
    camber = aerofoil.camber * (1 - ((x - _CREST) / np.where(x < _CREST, _CREST, 1 - _CREST)) ** 2)
    return camber, aerofoil.thickness / 2 * np.maximum(four_digit_thickness(x).round(11), 0.0)


def closed_solid(
    skin: SkinGrid, paints: Ints, walls: Paint, *, top: Paint | None = None, joins_twin: bool = False
) -> PaintedMesh:
    """The cells that have a paint, as a solid between the lower and the upper skin, with walls where they end."""
    filled = np.pad(paints > 0, 1)
    filled[0] = joins_twin  # a wall between the two would show as a line
    meshes = [
        grid_mesh(skin.upper, paints if top is None else (paints > 0) * top, -skin.upper_normals).inside_out(),
        grid_mesh(skin.lower, paints, skin.lower_normals),
    ]
    rows, columns = np.nonzero(paints)
    corners = [(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)]
    quads = []
    for side, (row_step, column_step) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
        exposed = ~filled[rows + 1 + row_step, columns + 1 + column_step]
        start, end = ((rows[exposed] + row, columns[exposed] + column) for row, column in corners[side : side + 2])
        quads.append(np.stack([skin.lower[start], skin.lower[end], skin.upper[end], skin.upper[start]], axis=1))
    return join_meshes([*meshes, flat_quads(np.concatenate(quads), walls)])


def thickness_layer(skin: SkinGrid, low: float, high: float) -> SkinGrid:
    """The part of the thickness between two fractions of it, counted from the lower skin."""
    depth = skin.upper - skin.lower
    return replace(skin, lower=skin.lower + low * depth, upper=skin.lower + high * depth)


def hinge_nose(skin: SkinGrid, rows: slice, column: int, *, forward: bool) -> PaintedMesh:
    """A half cylinder along a hinge, inside the fixed surface, which fills the gap as the control deflects."""
    centres = skin.middle[rows, column, None]
    upward = 0.97 * (skin.upper[rows, column, None] - centres)
    angles = np.linspace(0.0, np.pi, 7)[:, None]
    bulge = (-AFT if forward else AFT) * np.linalg.norm(upward, axis=-1, keepdims=True)
    arcs = centres + upward * np.cos(angles) + bulge * np.sin(angles)
    ends = flat_quads(np.array([*_fan(arcs[0]), *_fan(arcs[-1, ::-1])]), Paint.BODY)
    mesh = join_meshes([grid_mesh(arcs, Paint.BODY), grid_mesh(arcs[:, [-1, 0]], Paint.BODY), ends])
    return mesh if forward else mesh.inside_out()


def _fan(arc: Floats) -> list[Floats]:
    return [arc[[0, 1, 2, 3]], arc[[3, 4, 5, 6]], arc[[0, 3, 6, 6]]]
