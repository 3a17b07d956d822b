"""A real type's speeds, as the handbook to which a model of it is fitted."""

import math

from hingeline.aircraft.description import Description, Handbook
from hingeline.aircraft.engines import Propeller
from hingeline.estimate.categories import MILITARY_JET
from hingeline.estimate.identity import Identity

_SUBCRITICAL_M_S = 235.0  # faster, wave drag sets the top speed, and a factor on friction should not be fitted to it


def type_handbook(plane: Description, identity: Identity) -> Handbook:
    """Corrected for a mass or a power that is not the type's. A handbook that the aircraft has already is kept."""
    if not (real := identity.like) or not identity.is_full_size or plane.handbook != Handbook():
        return plane.handbook
    stall_share = math.sqrt(plane.mass.mass_kg / real.mass_kg)
    has_flaps = any(control.kind == "flap" for surface in plane.surfaces for control in surface.controls)
    power_kw = sum((1 + e.mirrored) * (e.power_kw or 0) for e in plane.engines if isinstance(e, Propeller))
    thrust_n = sum((1 + e.mirrored) * e.thrust_n for e in plane.engines if not isinstance(e, Propeller))
    top_share = 0.0  # a civil jet's top speed is a limit, which says nothing of its drag
    if real.engine == "prop":
        top_share = (power_kw / (real.engines * real.power_kw)) ** (1 / 3)
    elif real.category == MILITARY_JET.name and real.top_speed_m_s < _SUBCRITICAL_M_S:
        top_share = math.sqrt(thrust_n / (real.engines * real.thrust_n))
    top_m_s = round(top_share * real.top_speed_m_s, 1) if 0.8 < top_share < 1.2 else 0.0
    return Handbook(
        stall_speed_m_s=round(stall_share * real.stall_m_s, 1) or None,
        stall_speed_flaps_m_s=round(stall_share * real.stall_flaps_m_s * has_flaps, 1) or None,
        top_speed_m_s=top_m_s or None,
        top_speed_altitude_m=real.top_speed_altitude_m if top_m_s and real.top_speed_altitude_m else None,
        best_glide_ratio=real.glide_ratio or None,
    )
