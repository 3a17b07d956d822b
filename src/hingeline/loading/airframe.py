"""The description's surfaces and fuselage, from a measured shape."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hingeline.aircraft.description import Aerofoil, Fuselage, Section, Station, Surface
from hingeline.loading.aerodynamics import drag_area_m2, max_lift, section_drag
from hingeline.loading.categories import Category
from hingeline.loading.rounding import point, short
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.measure import Shape
from hingeline.shape.slices import AFT, RIGHT, UP

Role = Literal["wing", "tailplane", "canard", "fin"]

_V_TAIL_DEG = 22.0
_TAIL_MAX_LIFT = 1.2
_CANARD_MAX_LIFT_SHARE = 0.85  # of the wing's: it must stall first, or the nose rears up
_WASHOUT_DEG = 2.0


@dataclass(frozen=True, eq=False)
class Piece:
    """A surface of the description, with the measurements behind it."""

    name: str
    role: Role
    measured: LiftingSurface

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
    return pieces


def front_of_tandem(pieces: Sequence[Piece]) -> Piece | None:
    wings = sorted((p for p in pieces if p.role == "wing"), key=lambda piece: piece.measured.quarter_chord[AFT])
    stagger = wings[-1].measured.quarter_chord[AFT] - wings[0].measured.quarter_chord[AFT]
    return wings[0] if stagger > 1.5 * wings[0].measured.mean_chord else None


def surface_of(piece: Piece, shape: Shape, category: Category) -> Surface:
    measured = piece.measured
    thickness = short(np.clip(measured.thickness, 0.04, 0.2) if measured.thickness > 0.02 else 0.12)
    camber, lift = 0.0, _TAIL_MAX_LIFT
    twists = np.zeros(len(measured.chords))
    if piece.role == "wing":
        # Artists seldom model camber or washout, and without washout a tapered wing drops a tip at the stall.
        camber = short(np.clip(measured.camber or 0.0, category.camber, 2 * category.camber))
        lift = max_lift(measured, camber, shape, category)
        root_deg, tip_deg = measured.incidences_deg[[0, -1]]
        washout = np.clip(root_deg - tip_deg, _WASHOUT_DEG, 2.5 * _WASHOUT_DEG)
        incidence_deg = np.mean([wing.incidence_deg for wing in shape.layout.wings])
        twists = np.clip(incidence_deg, 0.0, 5.0) + washout * (0.4 - measured.stations / measured.span)
    elif piece.role == "canard":
        lift = _CANARD_MAX_LIFT_SHARE * max_lift(shape.layout.wing, category.camber, shape, category)
    drag = section_drag(measured, shape, category)
    aerofoil = Aerofoil(thickness=thickness, camber=camber, max_lift=round(lift, 3), drag=round(drag, 5))
    sections = tuple(
        Section(
            leading_edge_m=point(edge), chord_m=short(max(chord, 0.02 * measured.mean_chord)), twist_deg=short(twist)
        )
        for edge, chord, twist in zip(measured.leading_edges, measured.chords, twists, strict=True)
    )
    return Surface(name=piece.name, role=piece.role, sections=sections, mirrored=piece.mirrored, aerofoil=aerofoil)


def fuselage_of(shape: Shape, category: Category) -> Fuselage:
    drag_m2 = short(drag_area_m2(shape, category))
    if (body := shape.body) is None:
        return Fuselage(drag_area_m2=drag_m2)
    stations = tuple(
        Station(aft_m=round(float(aft), 5), up_m=round(float(up), 5), width_m=short(width), height_m=short(height))
        for aft, up, width, height in zip(body.aft, body.up, body.widths, body.heights, strict=True)
    )
    return Fuselage(stations=stations, drag_area_m2=drag_m2)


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
