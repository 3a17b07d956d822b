"""The description's lifting surfaces and fuselage, with maximum lift and drag by the methods of conceptual design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.description import Fuselage, Section, Station, Surface
from hingeline.aircraft.drag import (
    GLIDE_CL,
    NACELLE_INTERFERENCE,
    body_drag_area_m2,
    level_flight_reynolds,
    skin_friction,
    wetted_area_m2,
)
from hingeline.estimate.categories import Category
from hingeline.estimate.real_types.proportions import wing_area
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.estimate.tail import assumed_fin, assumed_tailplane
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import AFT, RIGHT, UP

Role = Literal["wing", "tailplane", "canard", "fin"]

_V_TAIL_DEG = 22.0
_TAIL_MAX_LIFT = 1.2
_CANARD_MAX_LIFT_SHARE = 0.85  # of the wing's: it must stall first, or the nose rears up
_WASHOUT_DEG = 2.0

_STALL_CL = 1.4
# The maximum lift of NACA four-digit sections, as shares of the 12% one's (Abbott and von Doenhoff).
_THICKNESSES, _LIFT_SHARES = (0.06, 0.09, 0.12, 0.16, 0.24), (0.65, 0.87, 1.0, 1.0, 0.85)
_LIFT_PER_CAMBER = 3.0
_FULL_SIZE_REYNOLDS = 3e6


@dataclass(frozen=True, eq=False)
class MeasuredSurface:
    """A measured lifting surface, with the name and role that it has in the description."""

    name: str
    role: Role
    geometry: LiftingSurface

    @property
    def mirrored(self) -> bool:
        right = self.geometry.leading_edges[:, RIGHT]
        return bool(right[-1] > 0 and right.min() >= -1e-6)  # one that leans across the centreline has no twin

    @property
    def is_v_tail(self) -> bool:
        return self.role == "tailplane" and abs(self.geometry.dihedral_deg) > _V_TAIL_DEG


def measured_surfaces(shape: MeasuredShape) -> list[MeasuredSurface]:
    """The shape's lifting surfaces, with the main wing first, and any tail that must be assumed."""
    layout = shape.layout
    found = [MeasuredSurface(_numbered("wing", index), "wing", wing) for index, wing in enumerate(layout.wings)]
    if tailplane := layout.tailplane or assumed_tailplane(shape):
        found.append(MeasuredSurface("tailplane", "tailplane", tailplane))
    if layout.canard:
        found.append(MeasuredSurface("canard", "canard", layout.canard))
    found += [
        MeasuredSurface(_numbered("fin", index), "fin", _extended_into_fuselage(fin, shape))
        for index, fin in enumerate(layout.fins)
    ]
    if fin := assumed_fin(shape):
        found.append(MeasuredSurface("fin", "fin", fin))
    return found


def front_of_tandem(surfaces: Sequence[MeasuredSurface]) -> MeasuredSurface | None:
    """The front wing of a tandem pair, or None for any other layout."""
    wings = sorted((p for p in surfaces if p.role == "wing"), key=lambda surface: surface.geometry.quarter_chord[AFT])
    stagger = wings[-1].geometry.quarter_chord[AFT] - wings[0].geometry.quarter_chord[AFT]
    return wings[0] if stagger > 1.5 * wings[0].geometry.mean_chord else None


def estimate_surface(surface: MeasuredSurface, shape: MeasuredShape, category: Category) -> Surface:
    """Its sections and aerofoil. Controls are added later."""
    geometry = surface.geometry
    thickness = round_figures(_drawn_thickness(geometry) or 0.12)
    camber, lift = 0.0, _TAIL_MAX_LIFT
    twists = np.zeros(len(geometry.chords))
    if surface.role == "wing":
        # Artists seldom model camber or washout, and without washout a tapered wing drops a tip at the stall.
        camber = round_figures(np.clip(geometry.camber or 0.0, category.camber, 2 * category.camber))
        lift = _max_section_lift(geometry, camber, category)
        root_deg, tip_deg = geometry.incidences_deg[[0, -1]]
        washout = np.clip(root_deg - tip_deg, _WASHOUT_DEG, 2.5 * _WASHOUT_DEG)
        incidence_deg = np.mean([wing.incidence_deg for wing in shape.layout.wings])
        twists = np.clip(incidence_deg, 0.0, 5.0) + washout * (0.4 - geometry.stations / geometry.span)
    elif surface.role == "canard":
        lift = _CANARD_MAX_LIFT_SHARE * _max_section_lift(shape.layout.wing, category.camber, category)
    drag = _section_drag(geometry, category)
    aerofoil = Aerofoil(thickness=thickness, camber=camber, max_lift=round(lift, 3), drag=round(drag, 5))
    sections = tuple(
        Section(
            leading_edge_m=round_point(edge),
            chord_m=round_figures(max(chord, 0.02 * geometry.mean_chord)),
            twist_deg=round_figures(twist),
        )
        for edge, chord, twist in zip(geometry.leading_edges, geometry.chords, twists, strict=True)
    )
    return Surface(
        name=surface.name, role=surface.role, sections=sections, mirrored=surface.mirrored, aerofoil=aerofoil
    )


def estimate_fuselage(shape: MeasuredShape, category: Category) -> Fuselage:
    drag_m2 = round_figures(_body_drag_area_m2(shape, category))
    if (body := shape.body) is None:
        return Fuselage(drag_area_m2=drag_m2)
    stations = tuple(
        Station(
            aft_m=round(float(aft), 5),
            up_m=round(float(up), 5),
            width_m=round_figures(width),
            height_m=round_figures(height),
        )
        for aft, up, width, height in zip(body.aft, body.up, body.widths, body.heights, strict=True)
    )
    return Fuselage(stations=stations, drag_area_m2=drag_m2)


def _numbered(name: str, index: int) -> str:
    return f"{name}_{index + 1}" if index else name


def _extended_into_fuselage(fin: LiftingSurface, shape: MeasuredShape) -> LiftingSurface:
    """Extend a fin towards the fuselage's axis: the body under it adds to its lift, as it does to a wing's."""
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


def _max_section_lift(surface: LiftingSurface, camber: float, category: Category) -> float:
    """The section's maximum lift coefficient, from thickness, camber, Reynolds number and sweep (Raymer, eq. 12.15)."""
    reynolds = level_flight_reynolds(surface.mean_chord, _STALL_CL, category.wing_loading_kg_m2)
    scale_effect = float(np.clip(reynolds / _FULL_SIZE_REYNOLDS, 0.02, 1.0)) ** 0.1
    if category.is_supersonic:  # strakes and nose flaps make up for its thin, swept wing
        return float(category.max_lift * scale_effect)
    section = category.max_lift * np.interp(_thickness(surface, category), _THICKNESSES, _LIFT_SHARES)
    section += _LIFT_PER_CAMBER * (camber - category.camber)
    return float(section * scale_effect * math.cos(math.radians(min(abs(surface.sweep_deg), 40.0))))


def _section_drag(surface: LiftingSurface, category: Category) -> float:
    """Drag coefficient at zero lift: skin friction on both sides of the exposed area, times Hoerner's form factor."""
    stations = np.linspace(max(surface.exposed_from, surface.stations[0]), surface.stations[-1], 17)
    exposed = np.clip(np.trapezoid(surface.at(stations)[1], stations) / surface.area, 0.5, 1.0)
    thickness = _thickness(surface, category)
    reynolds = level_flight_reynolds(surface.mean_chord, GLIDE_CL, category.wing_loading_kg_m2)
    friction = skin_friction(reynolds, category.laminar_share)
    return float(2 * friction * (1 + 2 * thickness + 60 * thickness**4) * exposed * category.surface_drag_factor)


def _body_drag_area_m2(shape: MeasuredShape, category: Category) -> float:
    """Drag over dynamic pressure of the fuselage, nacelles, booms, struts and wires, by component build-up."""

    def body_drag_area(length_m: float, wetted_m2: float) -> float:
        return body_drag_area_m2(length_m, wetted_m2, category.wing_loading_kg_m2, 0.4 * category.laminar_share)

    nacelles_m2 = sum(2 * body_drag_area(n.length, math.pi * n.diameter * n.length) for n in shape.nacelles)
    total_m2 = NACELLE_INTERFERENCE * nacelles_m2 + category.bracing_drag * wing_area(shape)
    total_m2 += sum(
        2 * body_drag_area(boom.length, 0.75 * math.pi * boom.diameter * boom.length) for boom in shape.booms
    )
    if (body := shape.body) is None:
        return total_m2 + 0.001 * wing_area(shape)
    wetted_m2 = wetted_area_m2(body.aft, body.widths, body.heights)
    return total_m2 + category.body_drag_factor * body_drag_area(float(np.ptp(body.aft)), wetted_m2)


def _thickness(surface: LiftingSurface, category: Category) -> float:
    """The mean of the mesh's thickness ratio and the class's, since artists draw wings too thin or too thick."""
    return ((_drawn_thickness(surface) or category.thickness) + category.thickness) / 2


def _drawn_thickness(surface: LiftingSurface) -> float | None:
    """The mesh's thickness ratio, within what aerofoils have. None for a surface that is modelled as a sheet."""
    return float(np.clip(surface.thickness, 0.04, 0.2)) if surface.thickness > 0.02 else None
