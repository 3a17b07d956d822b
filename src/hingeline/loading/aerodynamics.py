"""The greatest lift and the least drag of a measured shape, by the usual relations of conceptual design."""

import math

import numpy as np

from hingeline.loading.categories import FIGHTER, Category
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.measure import Shape

_VISCOSITY_M2_S = 1.46e-5
_STALL_LIFT, _GLIDE_LIFT = 1.4, 0.7
# The greatest lift of NACA four-digit sections, as shares of the 12% one's (Abbott and von Doenhoff).
_THICKNESSES, _LIFT_SHARES = (0.06, 0.09, 0.12, 0.16, 0.24), (0.65, 0.87, 1.0, 1.0, 0.85)
_LIFT_PER_CAMBER = 3.0
_FULL_SIZE_REYNOLDS = 3e6
_NACELLE_INTERFERENCE = 1.3  # Raymer, section 12.5


def max_lift(surface: LiftingSurface, camber: float, shape: Shape, category: Category) -> float:
    """The section's, in the plane of flight: so it falls with the cosine of the sweep (Raymer, equation 12.15)."""
    reynolds = _reynolds(surface.mean_chord, _STALL_LIFT, shape, category)
    scale_effect = float(np.clip(reynolds / _FULL_SIZE_REYNOLDS, 0.02, 1.0)) ** 0.1
    if category is FIGHTER:  # strakes and nose flaps make up for its thin, swept wing
        return float(category.max_lift * scale_effect)
    section = category.max_lift * np.interp(_thickness(surface, category), _THICKNESSES, _LIFT_SHARES)
    section += _LIFT_PER_CAMBER * (camber - category.camber)
    return float(section * scale_effect * math.cos(math.radians(min(abs(surface.sweep_deg), 40.0))))


def section_drag(surface: LiftingSurface, shape: Shape, category: Category) -> float:
    """Friction on both sides of the part outside the fuselage, times Hoerner's form factor for an aerofoil."""
    stations = np.linspace(max(surface.exposed_from, surface.stations[0]), surface.stations[-1], 17)
    exposed = np.clip(np.trapezoid(surface.at(stations)[1], stations) / surface.area, 0.5, 1.0)
    thickness = _thickness(surface, category)
    friction = _friction(_reynolds(surface.mean_chord, _GLIDE_LIFT, shape, category), category.laminar_share)
    return float(2 * friction * (1 + 2 * thickness + 60 * thickness**4) * exposed * category.skin_roughness)


def drag_area_m2(shape: Shape, category: Category) -> float:
    """Of the fuselage, nacelles, booms, struts and wires."""

    def of_body(length_m: float, wetted_m2: float) -> float:
        friction = _friction(_reynolds(length_m, _GLIDE_LIFT, shape, category), 0.4 * category.laminar_share)
        stoutness = min(wetted_m2 / (0.75 * math.pi * length_m**2), 0.35)
        return float(friction * (1 + 1.5 * stoutness**1.5 + 7 * stoutness**3) * wetted_m2)  # Hoerner

    nacelles_m2 = sum(2 * of_body(n.length, math.pi * n.diameter * n.length) for n in shape.nacelles)
    total_m2 = _NACELLE_INTERFERENCE * nacelles_m2 + category.bracing_drag * _wing_area_m2(shape)
    total_m2 += sum(2 * of_body(boom.length, 0.75 * math.pi * boom.diameter * boom.length) for boom in shape.booms)
    if (body := shape.body) is None:
        return total_m2 + 0.001 * _wing_area_m2(shape)
    wetted_m2 = float(np.trapezoid(math.pi * (body.widths + body.heights) / 2, body.aft))
    return total_m2 + category.roughness * of_body(float(np.ptp(body.aft)), wetted_m2)


def _thickness(surface: LiftingSurface, category: Category) -> float:
    """Artists draw wings as sheets or as slabs, so the mesh counts for half and the class for half."""
    drawn = np.clip(surface.thickness, 0.04, 0.2) if surface.thickness > 0.02 else category.thickness
    return float(drawn + category.thickness) / 2


def _reynolds(length_m: float, lift_coefficient: float, shape: Shape, category: Category) -> float:
    """At sea level, at the class's usual mass."""
    area_m2 = _wing_area_m2(shape)
    speed_m_s = 4.0 * math.sqrt(category.mass_kg(area_m2) / area_m2 / lift_coefficient)  # 4 is the root of 2 g / rho
    return max(speed_m_s * length_m / _VISCOSITY_M2_S, 1e4)


def _friction(reynolds: float, laminar_share: float) -> float:
    """A flat plate's: Blasius's where the flow is laminar, and Prandtl and Schlichting's elsewhere."""
    laminar, turbulent = 1.328 / math.sqrt(reynolds), 0.455 / math.log10(reynolds) ** 2.58
    return float(laminar_share * laminar + (1 - laminar_share) * turbulent)


def _wing_area_m2(shape: Shape) -> float:
    return sum(2 * wing.area for wing in shape.layout.wings)
