"""The geometry of lifting surfaces: reference dimensions, and the strips of strip theory."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import BODY_FROM_DRAWING, sides_of
from hingeline.aircraft.description import Control, Description, Surface
from hingeline.aircraft.fins import fin_ends
from hingeline.common.arrays import Floats
from hingeline.rig.part import Side

FORWARD = np.array([1.0, 0.0, 0.0])
FLAP_VISCOUS_SHARE = 0.85
_STRIPS_PER_SIDE = {"wing": 6, "tailplane": 3, "canard": 3, "fin": 2}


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
    """Its inner and outer edge, as fractions of the surface's length. A fin's may pass 0 and 1: see `fin_ends`."""
    start: Floats
    end: Floats
    """The ends of its quarter-chord line, in the order that makes `normal` the upper side."""
    flow_point: Floats
    """The control point, at three-quarter chord, where thin-aerofoil theory takes the angle of attack."""
    area: float
    twist: float

    @cached_property
    def centre(self) -> Floats:
        return (self.start + self.end) / 2

    @cached_property
    def width(self) -> float:
        return float(np.hypot(*(self.end - self.start)[1:]))

    @cached_property
    def chord(self) -> float:
        return self.area / self.width

    @cached_property
    def span_axis(self) -> Floats:
        return (self.end - self.start) * [0.0, 1.0, 1.0] / self.width

    @cached_property
    def normal(self) -> Floats:
        _, right, down = self.span_axis
        return np.array([0.0, down, -right])

    @cached_property
    def sweep_tangent(self) -> float:
        """How far aft the quarter-chord line runs for each metre along `span_axis`."""
        return float(self.start[0] - self.end[0]) / self.width

    def covered_by(self, control: Control) -> float:
        """The fraction of its width that a control of its surface spans."""
        covered = min(control.span[1], self.span[1]) - max(control.span[0], self.span[0])
        return max(covered, 0.0) / (self.span[1] - self.span[0])


class Planform:
    """One side of a surface, as functions of `share`: the fraction of its length from root to tip.

    Beyond 0 and 1 the end's section is carried on, without sweep.
    """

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
        edge[1:] += (share - min(max(share, 0.0), 1.0)) * (self._edges[-1] - self._edges[0])[1:]
        return np.asarray(edge - FORWARD * along_chord * self.chord(share))

    def area(self, inner: float = 0.0, outer: float = 1.0) -> float:
        shares = np.clip([inner, *self.section_shares, outer], inner, outer)
        return self.length * float(np.trapezoid(np.interp(shares, self.section_shares, self._chords), shares))


def flap_effect(chord_share: float) -> tuple[float, float]:
    """The change in a section's effective angle of attack and in its Cm, per radian of a plain flap.

    From thin-aerofoil theory, with a factor for viscosity.
    """
    if chord_share == 1:
        return 1.0, 0.0
    hinge = math.acos(2 * chord_share - 1)  # Glauert's angle
    angle, moment = 1 - (hinge - math.sin(hinge)) / math.pi, -math.sin(hinge) * (1 - math.cos(hinge)) / 2
    return FLAP_VISCOUS_SHARE * angle, FLAP_VISCOUS_SHARE * moment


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
    measured = (area, span, chord_squared / area) if area else (1.0, 1.0, 1.0)
    if not (given := description.aerodynamics):
        return ReferenceGeometry(*measured)
    return ReferenceGeometry(given.area_m2 or measured[0], given.span_m or measured[1], given.chord_m or measured[2])


def strips_of(description: Description) -> list[Strip]:
    return [strip for surface in description.surfaces for strip in _surface_strips(surface, description)]


def _strip_shares(surface: Surface, description: Description) -> Floats:
    """The strips' edges and control points in turn. Sine spacing toward each free end converges with very few."""
    count = _STRIPS_PER_SIDE[surface.role]
    if surface.role == "fin":
        root, tip = fin_ends(surface, description)
        first, last = -math.pi / 2 * (root.end_plate is None), math.pi / 2 * (tip.end_plate is None)
        spaced = np.sin(np.linspace(first, last, 2 * count + 1)) if first < last else np.linspace(0, 1, 2 * count + 1)
        return np.asarray(np.interp(spaced, spaced[[0, -1]], (root.share, tip.share)))
    if surface.mirrored:
        return np.sin(np.linspace(0.0, np.pi / 2, 2 * count + 1))
    return np.asarray((1 - np.cos(np.linspace(0.0, np.pi, 4 * count + 1))) / 2)  # given from tip to tip


def _surface_strips(surface: Surface, description: Description) -> list[Strip]:
    outline, shares = Planform(surface), _strip_shares(surface, description)
    edges = [(share, outline.point(share, 0.25)) for share in shares[::2]]
    side, strips = sides_of(surface)[-1], []
    for ((inner, start), (outer, end)), middle in zip(pairwise(edges), shares[1::2], strict=True):
        flow_point = start + (end - start) * (middle - inner) / (outer - inner) - FORWARD * outline.chord(middle) / 2
        if not surface.mirrored and surface.role != "fin" and end[1] < start[1]:
            start, end = end, start
        area = outline.area(inner, outer)
        strips.append(Strip(surface, side, (inner, outer), start, end, flow_point, area, outline.twist(middle)))
    return [*map(_left_image, strips), *strips] if surface.mirrored else strips


def _left_image(strip: Strip) -> Strip:
    end, start, flow_point = np.array([strip.start, strip.end, strip.flow_point]) * [1.0, -1.0, 1.0]
    return replace(strip, side="left", start=start, end=end, flow_point=flow_point)
