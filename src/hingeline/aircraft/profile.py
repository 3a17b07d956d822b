"""Each strip's aerofoil: blended between its surface's sections, at the Reynolds numbers at which it flies."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.aerofoil import SectionCoefficients, section_coefficients
from hingeline.aircraft.description import Description
from hingeline.aircraft.planform import Planform, Strip, reference, strips_of
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, STANDARD_GRAVITY

KINEMATIC_VISCOSITY_M2_S = 1.46e-5  # at sea level
_WING_SHARE_OF_MAX_LIFT = 0.88
_SLOW, _FAST = 1.25, 2.5  # in stall speeds: where the drag is matched


class ProfileDrag(NamedTuple):
    """Cd = cd0 + cd_times_speed / V + cd_per_cl Cl + cd_per_cl2 Cl²."""

    cd0: float
    cd_times_speed: float
    """In m/s: the effect of Reynolds number."""
    cd_per_cl: float
    cd_per_cl2: float


def strip_section(strip: Strip, speed_m_s: float = math.inf) -> SectionCoefficients:
    """Only the lift limits and the drag depend on the speed.

    A section with no aerofoil lies between its neighbours' aerofoils. At either end, it has the surface's.
    """
    surface, reynolds = strip.surface, strip.chord * speed_m_s / KINEMATIC_VISCOSITY_M2_S
    if not any(section.aerofoil for section in surface.sections):
        return section_coefficients(surface.aerofoil, reynolds)
    known = [
        (share, section_coefficients(section.aerofoil or surface.aerofoil, reynolds))
        for share, section in zip(Planform(surface).section_shares, surface.sections, strict=True)
        if section.aerofoil or share in (0.0, 1.0)
    ]
    shares, sections = zip(*known, strict=True)
    middle = sum(strip.span) / 2
    return SectionCoefficients(*(float(np.interp(middle, shares, column)) for column in zip(*sections, strict=True)))


def rough_stall_speed(description: Description) -> float:
    """At sea level, in m/s. Maximum lift changes so slowly with Reynolds number that two passes settle it."""
    strips, speed = strips_of(description), math.inf
    strips = [strip for strip in strips if strip.surface.role == "wing"] or strips
    loading = description.mass.mass_kg * STANDARD_GRAVITY / reference(description).area_m2
    for _ in range(2):
        limits = (_WING_SHARE_OF_MAX_LIFT * strip_section(strip, speed).max_lift for strip in strips)
        speed = math.sqrt(2 * loading / (SEA_LEVEL_DENSITY * max(limits, default=1.0)))
    return speed


def profile_drag_area(description: Description, stall_speed: float, stall_speeds: float = _FAST) -> float:
    """The lifting surfaces' least drag over dynamic pressure, at so many times the stall speed."""
    return sum(
        strip.area * strip_section(strip, stall_speeds * stall_speed).min_drag for strip in strips_of(description)
    )


def profile_drag(strip: Strip, stall_speed: float) -> ProfileDrag:
    """The drag polar, with a + b / V through the least drag at a slow and a fast speed, which costs a step nothing."""
    slow_speed, fast_speed = _SLOW * stall_speed, _FAST * stall_speed
    slow, fast = strip_section(strip, slow_speed), strip_section(strip, fast_speed)
    times_speed = (slow.min_drag - fast.min_drag) / (1 / slow_speed - 1 / fast_speed)
    times_speed = min(max(times_speed, 0.0), 0.8 * fast.min_drag * fast_speed)  # a fast dive must still have drag
    per_cl2 = slow.drag_rise * (slow.min_drag + fast.min_drag) / 2
    cd0 = fast.min_drag - times_speed / fast_speed + per_cl2 * slow.min_drag_lift**2
    return ProfileDrag(cd0, times_speed, -2 * per_cl2 * slow.min_drag_lift, per_cl2)
