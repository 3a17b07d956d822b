"""The geometry of lifting surfaces and the fuselage: reference dimensions, and the strips of strip theory."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import BODY_FROM_DRAWING, sides_of
from hingeline.aircraft.description import Control, Description, Surface
from hingeline.common.arrays import Floats
from hingeline.rig.part import Side

FORWARD = np.array([1.0, 0.0, 0.0])
_FLAP_VISCOUS_SHARE = 0.85
_STRIPS_PER_SIDE = {"wing": 6, "tailplane": 3, "canard": 3, "fin": 2}

# Munk's slender-body moment, less what the flow's separation from the rear of a real fuselage takes away.
_VISCOUS_SHARE = 0.65


class ReferenceGeometry(NamedTuple):
    """The reference dimensions of coefficients: projected wing area S, span b and mean aerodynamic chord c."""

    area_m2: float
    span_m: float
    chord_m: float


@dataclass(frozen=True, eq=False)
class Strip:
    """A spanwise slice of one side of a surface. Points are forward-right-down from the drawing's datum."""

    surface: Surface
    side: Side
    span: tuple[float, float]
    """Its inner and outer edge, as fractions of the surface's length."""
    start: Floats
    end: Floats
    """The ends of its quarter-chord line, in the order that makes `normal` the upper side."""
    flow_point: Floats
    """The control point, at three-quarter chord, where thin-aerofoil theory takes the angle of attack."""
    area: float
    twist: float

    @property
    def centre(self) -> Floats:
        return (self.start + self.end) / 2

    @property
    def width(self) -> float:
        return float(np.hypot(*(self.end - self.start)[1:]))

    @property
    def chord(self) -> float:
        return self.area / self.width

    @property
    def span_axis(self) -> Floats:
        return (self.end - self.start) * [0.0, 1.0, 1.0] / self.width

    @property
    def normal(self) -> Floats:
        _, right, down = self.span_axis
        return np.array([0.0, down, -right])

    @property
    def sweep_tangent(self) -> float:
        """How far aft the quarter-chord line runs for each metre along `span_axis`."""
        return float(self.start[0] - self.end[0]) / self.width

    def covered_by(self, control: Control) -> float:
        """The fraction of its width that a control of its surface spans."""
        covered = min(control.span[1], self.span[1]) - max(control.span[0], self.span[0])
        return max(covered, 0.0) / (self.span[1] - self.span[0])


class Planform:
    """One side of a surface, as functions of `share`: the fraction of its length from root to tip."""

    def __init__(self, surface: Surface) -> None:
        self._edges = np.array([section.leading_edge_m for section in surface.sections]) @ BODY_FROM_DRAWING
        self._chords = np.array([section.chord_m for section in surface.sections])
        self._twists = np.radians([section.twist_deg for section in surface.sections])
        lengths = np.cumsum([0.0, *np.hypot(*np.diff(self._edges[:, 1:], axis=0).T)])
        self.length = float(lengths[-1])
        self.section_shares = lengths / self.length

    def chord(self, share: float) -> float:
        return float(np.interp(share, self.section_shares, self._chords))

    def twist(self, share: float) -> float:
        return float(np.interp(share, self.section_shares, self._twists))

    def point(self, share: float, along_chord: float) -> Floats:
        edge = np.array([np.interp(share, self.section_shares, column) for column in self._edges.T])
        return np.asarray(edge - FORWARD * along_chord * self.chord(share))

    def area(self, inner: float = 0.0, outer: float = 1.0) -> float:
        shares = np.clip(self.section_shares, inner, outer)
        return self.length * float(np.trapezoid(np.interp(shares, self.section_shares, self._chords), shares))


def flap_effect(chord_share: float) -> tuple[float, float]:
    """The change in a section's effective angle of attack and in its Cm, per radian of a plain flap.

    From thin-aerofoil theory, with a factor for viscosity.
    """
    if chord_share == 1:
        return 1.0, 0.0
    hinge = math.acos(2 * chord_share - 1)  # Glauert's angle
    angle, moment = 1 - (hinge - math.sin(hinge)) / math.pi, -math.sin(hinge) * (1 - math.cos(hinge)) / 2
    return _FLAP_VISCOUS_SHARE * angle, _FLAP_VISCOUS_SHARE * moment


def aspect_ratio(surface: Surface) -> float:
    outline = Planform(surface)
    joined = surface.mirrored and surface.role != "fin"
    return (2 if joined else 1) * outline.length**2 / outline.area()


def reference(description: Description) -> ReferenceGeometry:
    area = span = chord_squared = 0.0
    for wing in (surface for surface in description.surfaces if surface.role == "wing"):
        right = np.array([section.leading_edge_m[1] for section in wing.sections])
        chords = np.array([section.chord_m for section in wing.sections])
        inner, outer, widths = chords[:-1], chords[1:], np.abs(np.diff(right)) * len(sides_of(wing))
        area += float(widths @ (inner + outer)) / 2
        chord_squared += float(widths @ (inner**2 + inner * outer + outer**2)) / 3
        span = max(span, 2 * float(np.abs(right).max()))
    return ReferenceGeometry(area, span, chord_squared / area) if area else ReferenceGeometry(1.0, 1.0, 1.0)


def strips_of(description: Description) -> list[Strip]:
    return [strip for surface in description.surfaces for strip in _surface_strips(surface)]


def _surface_strips(surface: Surface) -> list[Strip]:
    """Sine spacing, with each control point midway in the sine's angle, converges with very few strips."""
    outline, count = Planform(surface), _STRIPS_PER_SIDE[surface.role]
    shares = np.sin(np.linspace(0.0, np.pi / 2, 2 * count + 1))
    if not surface.mirrored and surface.role != "fin":  # given from tip to tip
        shares = (1 - np.cos(np.linspace(0.0, np.pi, 4 * count + 1))) / 2
    strips = []
    for side in sides_of(surface):
        for inner, middle, outer in zip(shares[:-1:2], shares[1::2], shares[2::2], strict=True):
            start, end = outline.point(inner, 0.25), outline.point(outer, 0.25)
            flow_point = start + (end - start) * (middle - inner) / (outer - inner)
            flow_point -= FORWARD * outline.chord(middle) / 2
            if surface.mirrored and side == "left":
                end, start, flow_point = np.array([start, end, flow_point]) * [1.0, -1.0, 1.0]
            elif not surface.mirrored and surface.role != "fin" and end[1] < start[1]:
                start, end = end, start
            area = outline.area(inner, outer)
            strips.append(Strip(surface, side, (inner, outer), start, end, flow_point, area, outline.twist(middle)))
    return strips


class FuselageShape(NamedTuple):
    """The fuselage's aerodynamic terms. A volume is a moment over dynamic pressure per radian of alpha or beta."""

    pitch_volume: float = 0.0
    yaw_volume: float = 0.0
    roll_volume: float = 0.0
    """The dihedral effect of a wing set high on the fuselage."""
    side_lift_area: float = 0.0
    side_area: float = 0.0
    plan_area: float = 0.0
    centre_aft_m: float = 0.0
    centre_up_m: float = 0.0
    spread_m: float = 0.0
    """The side area's radius of gyration about its centre."""


def fuselage_shape(description: Description) -> FuselageShape:
    stations = np.array([(s.aft_m, s.up_m, s.width_m, s.height_m) for s in description.fuselage.stations])
    if len(stations) < 2 or not stations[:, 3].any():
        return FuselageShape()
    edges = np.linspace(stations[0, 0], stations[-1, 0], 65)
    aft, step = (edges[1:] + edges[:-1]) / 2, float(edges[1] - edges[0])
    up, width, height = (np.interp(aft, stations[:, 0], column) for column in stations[:, 1:].T)

    flow_angle, roll_volume = np.full_like(aft, _VISCOUS_SHARE), 0.0
    if wings := [surface for surface in description.surfaces if surface.role == "wing"]:
        area = reference(description).area_m2
        roots = [wing.sections[0] for wing in wings]
        front = min(root.leading_edge_m[0] for root in roots)
        back = max(root.leading_edge_m[0] + root.chord_m for root in roots)
        # Multhopp: upwash ahead of the wing, no turning of the flow along its root, downwash behind it.
        flow_angle = np.where(aft < front, 1.25, 0.55 * np.clip((aft - back) / max(edges[-1] - back, step), 0, 1))
        middle = (front + back) / 2
        wing_height = np.mean([root.leading_edge_m[2] for root in roots]) - np.interp(middle, aft, up)
        diameter = float(np.interp(middle, aft, (width + height) / 2))
        # USAF DATCOM 5.2.2.1: Cl_beta = -1.2 sqrt(A) (z / b) (2 d / b).
        roll_volume = 2.4 * float(np.sqrt(area) * np.clip(wing_height, -diameter / 2, diameter / 2)) * diameter

    centre_aft = float(np.average(aft, weights=height))
    return FuselageShape(
        pitch_volume=np.pi / 2 * float(width**2 @ flow_angle) * step,
        yaw_volume=_VISCOUS_SHARE * np.pi / 2 * float(height @ height) * step,
        roll_volume=roll_volume,
        side_lift_area=(1 - _VISCOUS_SHARE) * np.pi / 2 * float(height.max()) ** 2,
        side_area=float(height.sum()) * step,
        plan_area=float(width.sum()) * step,
        centre_aft_m=centre_aft,
        centre_up_m=float(np.average(up, weights=height)),
        spread_m=float(np.sqrt(np.average((aft - centre_aft) ** 2, weights=height))),
    )
