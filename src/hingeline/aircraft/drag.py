"""The drag of skin and of bodies, by component build-up. A mesh and a file that types no drag both get it from here."""

import math

import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.aircraft.planform import reference
from hingeline.aircraft.profile import KINEMATIC_VISCOSITY_M2_S
from hingeline.common.arrays import Floats
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY

GLIDE_CL = 0.7
"""The lift coefficient at whose speed the skin friction is taken."""
NACELLE_INTERFERENCE = 1.3  # Raymer, section 12.5
_GLIDER_LAMINAR_SHARE = 0.26
_TRANSPORT_KG, _LIGHT_SINGLE_KG = 15_000.0, 2_000.0


def level_flight_reynolds(length_m: float, lift_coefficient: float, wing_loading_kg_m2: float) -> float:
    """At sea level."""
    speed_m_s = math.sqrt(2 * wing_loading_kg_m2 * STANDARD_GRAVITY / (SEA_LEVEL_DENSITY * lift_coefficient))
    return max(speed_m_s * length_m / KINEMATIC_VISCOSITY_M2_S, 1e4)


def skin_friction(reynolds: float, laminar_share: float) -> float:
    """A flat plate's friction coefficient: Blasius's for laminar flow, and Prandtl-Schlichting's for turbulent."""
    laminar, turbulent = 1.328 / math.sqrt(reynolds), 0.455 / math.log10(reynolds) ** 2.58
    return float(laminar_share * laminar + (1 - laminar_share) * turbulent)


def wetted_area_m2(aft: Floats, widths: Floats, heights: Floats) -> float:
    """Of a body of oval sections."""
    return float(np.trapezoid(math.pi * (widths + heights) / 2, aft))


def body_drag_area_m2(length_m: float, wetted_m2: float, wing_loading_kg_m2: float, laminar_share: float) -> float:
    """A smooth body's drag over dynamic pressure: skin friction times Hoerner's form factor."""
    friction = skin_friction(level_flight_reynolds(length_m, GLIDE_CL, wing_loading_kg_m2), laminar_share)
    diameter_over_length = min(wetted_m2 / (0.75 * math.pi * length_m**2), 0.35)
    return float(friction * (1 + 1.5 * diameter_over_length**1.5 + 7 * diameter_over_length**3) * wetted_m2)


def with_fuselage_drag(description: Description) -> Description:
    """Fills in `drag_area_m2` where the file leaves it out."""
    if description.fuselage.drag_area_m2 is not None:
        return description
    return replace(description, fuselage=replace(description.fuselage, drag_area_m2=_estimate_m2(description)))


def _estimate_m2(description: Description) -> float:
    """The fuselage, and a nacelle for each engine that lies beside it. With no stations it is 0."""
    stations = description.fuselage.stations
    if len(stations) < 2:
        return 0.0
    aft, widths, heights = np.array([(s.aft_m, s.width_m, s.height_m) for s in stations]).T
    loading = description.mass.mass_kg / reference(description).area_m2
    laminar_share = 0.0 if description.engines else _GLIDER_LAMINAR_SHARE
    fuselage_m2 = body_drag_area_m2(float(np.ptp(aft)), wetted_area_m2(aft, widths, heights), loading, laminar_share)
    nacelles_m2 = 0.0
    for engine in (engine for engine in description.engines if abs(engine.position_m[1]) > widths.max() / 2):
        diameter, length = (engine.diameter_m * share for share in _nacelle_proportions(engine))
        nacelles_m2 += (1 + engine.mirrored) * body_drag_area_m2(length, math.pi * diameter * length, loading, 0.0)
    return _roughness_factor(description) * fuselage_m2 + NACELLE_INTERFERENCE * nacelles_m2


def _nacelle_proportions(engine: Propeller | Jet) -> tuple[float, float]:
    """Its usual diameter and length, over the engine's `diameter_m`."""
    if isinstance(engine, Jet):
        return 1.1, 2.2
    return (0.12, 0.5) if engine.motor == "electric" else (0.33, 1.3)


def _roughness_factor(description: Description) -> float:
    """The fuselage's drag over a smooth body's, for cooling, leaks and joints: that of the importer's nearest class."""
    engines, mass_kg = description.engines, description.mass.mass_kg
    if not engines:
        return 1.0
    if mass_kg > _TRANSPORT_KG:
        return 1.3 if isinstance(engines[0], Jet) else 1.6
    is_single = len(engines) == 1 and isinstance(engines[0], Propeller) and not engines[0].mirrored
    return 2.8 if is_single and mass_kg < _LIGHT_SINGLE_KG else 2.0
