"""The fuselage's aerodynamic terms from its stations: moments, side force, interference with the wing, and drag."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Description, Surface
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats

# Munk's slender-body moment, less what the flow's separation from the rear of a real fuselage takes away.
_VISCOUS_SHARE = 0.65
# Munk's k2 - k1 of a spheroid, against its fineness ratio.
_APPARENT_MASS_FACTORS = (1, 2, 3, 4, 6, 10, 20), (0.0, 0.49, 0.68, 0.78, 0.87, 0.94, 0.98)


class FuselageShape(NamedTuple):
    """The fuselage's aerodynamic terms. A volume is a moment over dynamic pressure per radian of alpha or beta."""

    pitch_volume: float = 0.0
    yaw_volume: float = 0.0
    roll_volume: float = 0.0
    """The dihedral effect of a wing set high on the fuselage."""
    side_lift_area: float = 0.0
    sidewash: float = 0.0
    """What the wing's height on the fuselage adds to the sideslip at the fin, per unit of sideslip."""
    side_area: float = 0.0
    plan_area: float = 0.0
    centre_aft_m: float = 0.0
    centre_up_m: float = 0.0
    spread_m: float = 0.0
    """The side area's radius of gyration about its centre."""


def fuselage_shape(description: Description) -> FuselageShape:
    stations = _station_table(description)
    if len(stations) < 2 or not stations[:, 3].any():
        return FuselageShape()
    edges = np.linspace(stations[0, 0], stations[-1, 0], 65)
    aft, step = (edges[1:] + edges[:-1]) / 2, float(edges[1] - edges[0])
    up, width, height = (np.interp(aft, stations[:, 0], column) for column in stations[:, 1:].T)

    flow_angle, roll_volume, wing_height, sidewash = np.full_like(aft, _VISCOUS_SHARE), 0.0, 0.0, 0.0
    if wings := [surface for surface in description.surfaces if surface.role == "wing"]:
        roots = [wing.sections[0] for wing in wings]
        front = min(root.leading_edge_m[0] for root in roots)
        back = max(root.leading_edge_m[0] + root.chord_m for root in roots)
        # Multhopp: upwash ahead of the wing, no turning of the flow along its root, downwash behind it.
        flow_angle = np.where(aft < front, 1.25, 0.55 * np.clip((aft - back) / max(edges[-1] - back, step), 0, 1))
        axis, breadth, depth = (float(np.interp((front + back) / 2, aft, column)) for column in (up, width, height))
        above_axis = float(np.clip(_junction_up_m(wings, breadth / 2) - axis, -depth / 2, depth / 2))
        wing_height = above_axis / max(depth, 1e-9)
        # USAF DATCOM 5.4.1 has -0.4 z / d. A fin that is taller than the body is deep stands partly clear of it.
        tips = [abs(s.sections[-1].leading_edge_m[2] - axis) for s in description.surfaces if s.role == "fin"]
        sidewash = -0.4 * above_axis / max(depth, *tips, 1e-9)
        # USAF DATCOM 5.2.2.1: Cl_beta = -1.2 sqrt(A) (z / b) (2 d / b).
        roll_volume = 2.4 * math.sqrt(reference(description).area_m2) * above_axis * (breadth + depth) / 2

    # Slender-body theory holds until the flow leaves the tapering body (Hopkins; USAF DATCOM 4.2.1.1 and 4.2.2.1).
    sections = np.pi / 4 * width * height
    steepest = np.average(aft, weights=np.minimum(np.gradient(sections), 0.0) ** 2 + 1e-30)
    leaves = edges[0] + 0.378 * (edges[-1] - edges[0]) + 0.527 * (steepest - edges[0])
    apparent = np.pi / 4 * height**2 * np.interp((edges[-1] - edges[0]) / height.max(), *_APPARENT_MASS_FACTORS)
    attached_volume = float(apparent @ np.clip(leaves - edges[:-1], 0.0, step))
    yaw_volume = 2 * (attached_volume - np.interp(leaves, aft, apparent) * (leaves - description.mass.centre_m[0]))
    interference = 1 + max(1.7 * wing_height, -wing_height)  # on the side force (USAF DATCOM 5.2.1.1)
    centre_aft = float(np.average(aft, weights=height))
    return FuselageShape(
        pitch_volume=np.pi / 2 * float(width**2 @ flow_angle) * step,
        yaw_volume=float(yaw_volume),
        roll_volume=roll_volume,
        side_lift_area=2 * interference * float(np.interp(leaves, aft, sections)),
        sidewash=sidewash,
        side_area=float(height.sum()) * step,
        plan_area=float(width.sum()) * step,
        centre_aft_m=centre_aft,
        centre_up_m=float(np.average(up, weights=height)),
        spread_m=float(np.sqrt(np.average((aft - centre_aft) ** 2, weights=height))),
    )


def _station_table(description: Description) -> Floats:
    return np.array([(s.aft_m, s.up_m, s.width_m, s.height_m) for s in description.fuselage.stations])


def _junction_up_m(wings: list[Surface], half_width: float) -> float:
    """The mean height at which the wings leave the fuselage's side. Outer panels do not count."""
    outlines = [np.array(sorted((abs(s.leading_edge_m[1]), s.leading_edge_m[2]) for s in w.sections)) for w in wings]
    innermost = min(outline[0, 0] for outline in outlines)
    return float(np.mean([np.interp(half_width, *o.T) for o in outlines if o[0, 0] <= innermost + half_width]))
