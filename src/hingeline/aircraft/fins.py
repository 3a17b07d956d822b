"""Where a fin ends, as the air meets it: on a tailplane that is an end plate to it, or carried into the fuselage."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Description, Section, Surface

# In fin spans. Stations seldom follow the fairing up to a fin's root, nor a fin's sections the one under a T-tail.
_MAX_FUSELAGE_GAP, _MAX_END_PLATE_GAP = 0.25, 0.12


class FinEnd(NamedTuple):
    share: float
    """As a fraction of the fin's length, from its first section (0) to its last (1)."""
    end_plate: Surface | None = None


def fin_ends(fin: Surface, description: Description) -> tuple[FinEnd, FinEnd]:
    """Its root and its tip."""
    root, tip = fin.sections[0], fin.sections[-1]
    _, right, rise = np.subtract(tip.leading_edge_m, root.leading_edge_m)
    if fin.mirrored or abs(right) >= abs(rise):
        return FinEnd(0.0), FinEnd(1.0)

    def end(section: Section, share: float) -> FinEnd:
        for plate in (surface for surface in description.surfaces if surface.role == "tailplane" and fin.end_plates):
            middle = plate.sections[0]
            aft, aside, _ = np.subtract(middle.leading_edge_m, section.leading_edge_m)
            plate_share = (middle.leading_edge_m[2] - root.leading_edge_m[2]) / rise
            overlaps = -middle.chord_m < aft < section.chord_m
            if overlaps and abs(plate_share - share) + abs(aside / rise) < _MAX_END_PLATE_GAP:
                return FinEnd(plate_share, plate)
        return FinEnd(share)

    return end(root, -_carry_over_m(fin, description) / abs(rise)), end(tip, 1.0)


def _carry_over_m(fin: Surface, description: Description) -> float:
    """How far the fin is carried on past its root, to stand for the side force that it induces on the fuselage.

    By slender-body theory, a fin that reaches s from the axis of a body of radius a adds as much apparent mass as a
    lone plate of span sqrt((s + a)^4 / s² - 16 a²). So it matters little where in the body a file starts its fin.
    """
    stations = np.array([(s.aft_m, s.up_m, s.width_m / 2, s.height_m / 2) for s in description.fuselage.stations])
    (front, right, root_up), tip_up = fin.sections[0].leading_edge_m, fin.sections[-1].leading_edge_m[2]
    if len(stations) < 2 or front > stations[-1, 0]:
        return 0.0
    middle, way = front + fin.sections[0].chord_m / 2, math.copysign(1.0, tip_up - root_up)
    axis, half_width, radius = (float(np.interp(middle, stations[:, 0], column)) for column in stations[:, 1:].T)
    inner, outer = way * (root_up - axis), way * (tip_up - axis)
    if abs(right) > half_width or outer <= radius or inner - radius > _MAX_FUSELAGE_GAP * (outer - inner):
        return 0.0
    span = math.sqrt(max((outer + radius) ** 4 / outer**2 - 16 * radius**2, 0.0))
    for other in description.surfaces:
        base, reach = other.sections[0], other.sections[-1].leading_edge_m[2]
        is_in_line = other.role == "fin" and not other.mirrored and 0 < middle - base.leading_edge_m[0] < base.chord_m
        if is_in_line and way * (reach - root_up) <= 0:  # a ventral fin, or this one's lower part
            span = min(span, outer - max(way * (reach - axis), 0.0))
    return max(span - (outer - inner), 0.0)
