"""The description's surfaces and fuselage, from a measured shape."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hingeline.aircraft.description import Aerofoil, Fuselage, Section, Station, Surface
from hingeline.loading.categories import Category
from hingeline.loading.rounding import point, short
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.measure import Shape
from hingeline.shape.slices import AFT, RIGHT, UP

Role = Literal["wing", "tailplane", "canard", "fin"]

_V_TAIL_DEG = 22.0
_TAIL_MAX_LIFT = 1.2
_STAND_IN_FIN_VOLUME = 0.02  # the least in Raymer's table 6.4, a sailplane's
_WASHOUT_DEG = 2.0


@dataclass(frozen=True, eq=False)
class Piece:
    """A surface of the description, with the measurements behind it."""

    name: str
    role: Role
    measured: LiftingSurface
    stands_in: bool = False
    """The mesh has no such surface."""

    @property
    def mirrored(self) -> bool:
        right = self.measured.leading_edges[:, RIGHT]
        return bool(right[-1] > 0 and right.min() >= -1e-6)  # one that leans across the centreline has no twin

    @property
    def is_v_tail(self) -> bool:
        return self.role == "tailplane" and abs(self.measured.dihedral_deg) > _V_TAIL_DEG


def pieces_of(shape: Shape) -> list[Piece]:
    layout = shape.layout
    pieces = [Piece(_numbered("wing", index), "wing", wing) for index, wing in enumerate(layout.wings)]
    if layout.tailplane:
        pieces.append(Piece("tailplane", "tailplane", layout.tailplane))
    if layout.canard:
        pieces.append(Piece("canard", "canard", layout.canard))
    pieces += [Piece(_numbered("fin", index), "fin", _rooted(fin, shape)) for index, fin in enumerate(layout.fins)]
    if not layout.fins and not any(piece.is_v_tail for piece in pieces):
        pieces.append(Piece("fin", "fin", _stand_in_fin(shape), stands_in=True))
    return pieces


def surface_of(piece: Piece, shape: Shape, category: Category) -> Surface:
    measured = piece.measured
    thickness = short(np.clip(measured.thickness, 0.04, 0.2) if measured.thickness > 0.02 else 0.12)
    aerofoil = Aerofoil(thickness=thickness, max_lift=_TAIL_MAX_LIFT, drag=category.section_drag)
    twists = np.zeros(len(measured.chords))
    if piece.role == "wing":
        # Artists seldom model camber or washout, and without washout a tapered wing drops a tip at the stall.
        camber = short(np.clip(measured.camber or 0.0, category.camber, 2 * category.camber))
        aerofoil = Aerofoil(thickness=thickness, camber=camber, max_lift=category.max_lift, drag=category.section_drag)
        root_deg, tip_deg = measured.incidences_deg[[0, -1]]
        washout = np.clip(root_deg - tip_deg, _WASHOUT_DEG, 2.5 * _WASHOUT_DEG)
        incidence_deg = np.mean([wing.incidence_deg for wing in shape.layout.wings])
        twists = np.clip(incidence_deg, 0.0, 5.0) + washout * (0.4 - measured.stations / measured.span)
    elif piece.role == "canard":
        aerofoil = Aerofoil(thickness=thickness, max_lift=category.max_lift, drag=category.section_drag)
    sections = tuple(
        Section(
            leading_edge_m=point(edge), chord_m=short(max(chord, 0.02 * measured.mean_chord)), twist_deg=short(twist)
        )
        for edge, chord, twist in zip(measured.leading_edges, measured.chords, twists, strict=True)
    )
    return Surface(name=piece.name, role=piece.role, sections=sections, mirrored=piece.mirrored, aerofoil=aerofoil)


def fuselage_of(shape: Shape, category: Category) -> Fuselage:
    nacelles_m2 = sum(2 * _body_drag_area(n.length, math.pi * n.diameter * n.length, shape) for n in shape.nacelles)
    if (body := shape.body) is None:
        return Fuselage(drag_area_m2=short(nacelles_m2 + 0.002 * shape.layout.wing.area))
    wetted_m2 = float(np.trapezoid(math.pi * (body.widths + body.heights) / 2, body.aft))
    body_m2 = category.roughness * _body_drag_area(float(np.ptp(body.aft)), wetted_m2, shape)
    bracing_m2 = 0.01 * sum(2 * wing.area for wing in shape.layout.wings[1:])
    stations = tuple(
        Station(aft_m=round(float(aft), 5), up_m=round(float(up), 5), width_m=short(width), height_m=short(height))
        for aft, up, width, height in zip(body.aft, body.up, body.widths, body.heights, strict=True)
    )
    return Fuselage(stations=stations, drag_area_m2=short(body_m2 + nacelles_m2 + bracing_m2))


def _body_drag_area(length_m: float, wetted_m2: float, shape: Shape) -> float:
    """Turbulent skin friction (Prandtl-Schlichting) times Hoerner's form factor for a streamlined body."""
    speed_m_s = 15.0 * math.sqrt(shape.span)
    friction = 0.455 / math.log10(max(speed_m_s * length_m / 1.5e-5, 1e4)) ** 2.58
    stoutness = min(wetted_m2 / (0.75 * math.pi * length_m**2), 0.35)
    return float(friction * (1 + 1.5 * stoutness**1.5 + 7 * stoutness**3) * wetted_m2)


def _numbered(name: str, index: int) -> str:
    return f"{name}_{index + 1}" if index else name


def _rooted(fin: LiftingSurface, shape: Shape) -> LiftingSurface:
    """Carry a fin down towards the fuselage's axis: the body under it adds to its lift, as it does to a wing's."""
    if shape.body is None:
        return fin
    root = fin.leading_edges[0]
    buried = min(root[UP] - np.interp(root[AFT] + 0.5 * fin.chords[0], shape.body.aft, shape.body.up), 0.3 * fin.span)
    if buried < 0.05 * fin.span:
        return fin
    return replace(
        fin,
        leading_edges=np.vstack([root - [0.0, 0.0, buried], fin.leading_edges]),
        chords=np.r_[fin.chords[0], fin.chords],
        incidences_deg=np.r_[0.0, fin.incidences_deg],
    )


def _stand_in_fin(shape: Shape) -> LiftingSurface:
    wing = shape.layout.wing
    aft, _, up = wing.quarter_chord
    arm = max(shape.tail - aft, 0.5 * wing.span)
    side = math.sqrt(_STAND_IN_FIN_VOLUME * 2 * wing.area * shape.span / arm / 1.5)
    edges = np.array([[aft + arm - 0.25 * side, 0.0, up + rise * side] for rise in (-0.25, 1.25)])
    return LiftingSurface(UP, edges, np.full(2, side), np.zeros(2), edges[0, UP], thickness=0.09, camber=None)
