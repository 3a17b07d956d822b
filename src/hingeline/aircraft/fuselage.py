"""The few figures of a fuselage's shape that its aerodynamics need."""

from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Description
from hingeline.aircraft.planform import reference

# Munk's slender-body moment, less what the flow's separation from the rear of a real fuselage takes away.
_VISCOUS_SHARE = 0.65


class FuselageShape(NamedTuple):
    """Volumes are moments over dynamic pressure for a radian of attack or sideslip."""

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
