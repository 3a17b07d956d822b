"""Loft a lifting surface as a fixed part and a hinged piece for each control, and paint its tips."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hingeline.aircraft.aircraft import part_name, sides_of
from hingeline.aircraft.description import Control, Surface
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.common.arrays import Bools, Floats
from hingeline.loft.engines import in_a_nozzle
from hingeline.loft.export import MovingPiece, rig_extras
from hingeline.loft.mesh import AFT, MIRROR, Border, Paint, PaintedMesh, half_space, join_meshes, painted, unit_or_up
from hingeline.loft.skin import LoftedSurface, SkinGrid, closed_solid, hinge_nose, thickness_layer
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, FALLBACK_LIMITS_DEG

_SEAM_WIDTH = 0.007
"""The width of the dark line round a control, as a fraction of the chord."""
_SPOILER_THICKNESS = 0.15
"""A spoiler's thickness, as a fraction of the wing's."""


@dataclass(frozen=True)
class _Cutout:
    """A control's construction, and its front and back as fractions of the chord."""

    control: Control
    build: Literal["trailing", "leading", "whole", "plate", "split"]
    chords: tuple[float, float]


@dataclass(frozen=True, eq=False)
class _ControlMesh:
    """One moving mesh. A split control has two, which open away from each other."""

    mesh: PaintedMesh
    hinge: Floats
    """Two points. A positive angle is right-handed about the direction from the first to the second."""
    positive: str
    suffix: str = ""


def lofted_surface(
    lofted: LoftedSurface, stripes: bool, engines: Sequence[Propeller | Jet]
) -> tuple[PaintedMesh, list[MovingPiece]]:
    surface = lofted.surface
    cutouts = [_cutout(surface, control) for control in surface.controls]
    outlines = [_seam_outline(lofted, cutout) for cutout in cutouts]
    edges = [
        share for cutout, (spans, _) in zip(cutouts, outlines, strict=True) for share in cutout.control.span + spans
    ]
    skin = lofted.skin(
        edges + _beside_nozzles(lofted, engines),
        [share for cutout, (_, chords) in zip(cutouts, outlines, strict=True) for share in cutout.chords + chords],
    )
    paints = np.full((len(skin.spans) - 1, len(skin.chords) - 1), Paint.BODY)
    for cutout, outline in zip(cutouts, outlines, strict=True):
        if cutout.build not in ("whole", "plate"):
            paints[_cells(skin, *outline)] = Paint.SEAM
    livery = surface_livery(lofted) if stripes else lambda mesh: mesh
    wells: list[PaintedMesh] = []
    pieces: list[MovingPiece] = []
    for cutout in sorted(cutouts, key=lambda cutout: cutout.control.chord_share):  # a tab is cut out of its elevator
        cells = _cells(skin, cutout.control.span, cutout.chords) & (paints > 0)
        paints[cells] = 0
        if not cells.any():
            continue
        if cutout.build == "plate":
            well = (
                thickness_layer(skin, 0.0, 1 - _SPOILER_THICKNESS)
                if lofted.sense > 0
                else thickness_layer(skin, _SPOILER_THICKNESS, 1.0)
            )
            wells.append(
                closed_solid(well, cells * Paint.BODY, Paint.SEAM, top=Paint.SEAM if lofted.sense > 0 else None)
            )
        for control_mesh in _control_meshes(lofted, skin, cutout, cells):
            pieces += _on_each_side(surface, cutout.control, control_mesh, livery(control_mesh.mesh))
    in_the_way = in_a_nozzle((skin.middle[:-1] + skin.middle[1:]) / 2, engines)
    paints[in_the_way[:, :-1] | in_the_way[:, 1:]] = 0
    fixed = join_meshes([closed_solid(skin, paints, Paint.SEAM, joins_twin=lofted.joins_twin), *wells])
    return livery(fixed).with_twin(surface.mirrored), pieces


def _beside_nozzles(lofted: LoftedSurface, engines: Sequence[Propeller | Jet]) -> list[float]:
    """Where to cut a surface that starts on the centreline, and so would run through a nozzle."""
    spans = np.linspace(0.0, 1.0, 101)
    blocked = in_a_nozzle(lofted.points(spans, np.linspace(0.0, 1.0, 9)), engines).any(axis=1)
    return [float(span) for span in spans[1:][np.diff(blocked)]]


def _cutout(surface: Surface, control: Control) -> _Cutout:
    share = control.chord_share
    if control.kind == "drag_rudder" or (control.kind == "airbrake" and surface.role == "fin"):
        return _Cutout(control, "split", (1 - share, 1.0))
    if control.kind in ("spoiler", "airbrake"):
        behind = [
            other.chord_share
            for other in surface.controls
            if other.kind not in ("spoiler", "airbrake", "le_flap")
            and max(other.span[0], control.span[0]) < min(other.span[1], control.span[1])
        ]
        start = max(0.98 - max(behind, default=0.23) - share, min(0.15, 1 - share))
        return _Cutout(control, "plate", (start, start + share))
    if control.kind == "le_flap":
        return _Cutout(control, "leading", (0.0, share))
    return _Cutout(control, "whole" if share == 1.0 else "trailing", (1 - share, 1.0))


def _seam_outline(lofted: LoftedSurface, cutout: _Cutout) -> tuple[tuple[float, float], tuple[float, float]]:
    """The spans and chords of a control with the seam round it."""
    (inner, outer), (front, back) = cutout.control.span, cutout.chords
    if cutout.build in ("whole", "plate"):
        return (inner, outer), (front, back)
    margin = _SEAM_WIDTH * lofted.chord((inner + outer) / 2) / lofted.length
    return (inner - margin, outer + margin), (front - _SEAM_WIDTH, back + _SEAM_WIDTH)


def _cells(skin: SkinGrid, spans: tuple[float, float], chords: tuple[float, float]) -> Bools:
    def between(lines: Floats, bounds: tuple[float, float]) -> Bools:
        middles = (lines[:-1] + lines[1:]) / 2
        return (bounds[0] < middles) & (middles < bounds[1])

    return between(skin.spans, spans)[:, None] & between(skin.chords, chords)


def _control_meshes(lofted: LoftedSurface, skin: SkinGrid, cutout: _Cutout, cells: Bools) -> Iterator[_ControlMesh]:
    rows, columns = np.nonzero(cells)
    ends, along = [rows.min(), rows.max() + 1], slice(rows.min(), rows.max() + 2)
    ends = ends if lofted.sense > 0 else ends[::-1]
    column = int(columns.max() + 1 if cutout.build == "leading" else columns.min())
    hinge = skin.middle[ends, column]
    deflected = "trailing_edge_right" if lofted.surface.role == "fin" else "trailing_edge_down"

    def solid(low: float = 0.0, high: float = 1.0) -> PaintedMesh:
        low, high = (low, high) if lofted.sense > 0 else (1 - high, 1 - low)
        return closed_solid(thickness_layer(skin, low, high), cells * Paint.BODY, Paint.BODY)

    match cutout.build:
        case "whole":
            yield _ControlMesh(solid(), _pivot_shaft(lofted, *cutout.control.span)[:: int(lofted.sense)], deflected)
        case "trailing":
            yield _ControlMesh(join_meshes([solid(), hinge_nose(skin, along, column, forward=True)]), hinge, deflected)
        case "leading":
            yield _ControlMesh(
                join_meshes([solid(), hinge_nose(skin, along, column, forward=False)]), hinge[::-1], "leading_edge_down"
            )
        case "plate":
            yield _ControlMesh(
                solid(low=1 - _SPOILER_THICKNESS),
                (skin.upper if lofted.sense > 0 else skin.lower)[ends[::-1], column],
                "open",
            )
        case "split":
            yield _ControlMesh(
                join_meshes([solid(low=0.5), hinge_nose(skin, along, column, forward=True)]), hinge[::-1], "open"
            )
            yield _ControlMesh(solid(high=0.5), hinge, "open", "_lower")


def _pivot_shaft(lofted: LoftedSurface, inner: float, outer: float) -> Floats:
    """An all-moving surface's axis: perpendicular to the flow, through the quarter point of its mean chord."""
    spans = np.linspace(inner, outer, 33)
    quarter_chords = lofted.points(spans, np.array([0.25]))[:, 0]
    chords = np.interp(spans, lofted.shares, lofted.chords)
    shaft = quarter_chords[[0, -1]]
    shaft[:, 0] = np.trapezoid(chords * quarter_chords[:, 0]) / np.trapezoid(chords)
    return shaft


def _on_each_side(
    surface: Surface, control: Control, control_mesh: _ControlMesh, mesh: PaintedMesh
) -> Iterator[MovingPiece]:
    limits = control.limits_deg or DEFAULT_LIMITS_DEG.get(control.kind, FALLBACK_LIMITS_DEG)
    extras = rig_extras("other" if control.axis else control.kind, control_mesh.positive, limits)
    pivot, axis = control_mesh.hinge.mean(axis=0), unit_or_up(control_mesh.hinge[1] - control_mesh.hinge[0])
    for side in sides_of(surface):
        name = part_name(surface, control, side) + control_mesh.suffix
        if surface.mirrored and side == "left":
            # Twin rudders swing the same way; everything else moves as its twin's mirror image.
            mirrored_axis = axis * MIRROR * (1.0 if control_mesh.positive == "trailing_edge_right" else -1.0)
            yield MovingPiece(name, mesh.mirrored(), pivot * MIRROR, mirrored_axis, {**extras, "side": side})
        else:
            yield MovingPiece(name, mesh, pivot, axis, {**extras, "side": side})


def surface_livery(lofted: LoftedSurface) -> Callable[[PaintedMesh], PaintedMesh]:
    """Paints any piece of the surface, so that a band runs on across a control."""
    bands = [band for tip in ([0.0, 1.0] if lofted.tip_to_tip else [1.0]) for band in _tip_bands(lofted, tip)]

    def with_bands(mesh: PaintedMesh) -> PaintedMesh:
        for paint, borders in bands:
            mesh = painted(mesh, paint, borders)
        return mesh

    return with_bands


def _tip_bands(lofted: LoftedSurface, tip: float) -> list[tuple[Paint, list[Border]]]:
    fin = lofted.surface.role == "fin"
    width = 0.45 if fin else min(0.45 * lofted.chord(tip) / lofted.length, 0.12)
    start, end = lofted.points(np.array([abs(tip - width), tip]), np.array([0.25]))[:, 0]
    gap = 0.11 * (end - start) * [0.0, 1.0, 1.0]
    facing = unit_or_up(gap) - 0.3 * AFT if fin else gap
    pinstripe = [half_space(start - 2.6 * gap, facing), half_space(start - gap, -facing)]
    return [(Paint.STRIPE, [half_space(start, facing)]), (Paint.ACCENT, pinstripe)]
