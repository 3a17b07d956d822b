"""Centre of mass, moments of inertia, and the tail incidence that trims the aircraft in cruise."""

import math

import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.description import Description, Mass
from hingeline.aircraft.lattice import Lattice, neutral_point_aft_m
from hingeline.aircraft.planform import (
    flap_effect,
    reference,
)
from hingeline.common.arrays import Triple
from hingeline.estimate.categories import Category
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.rig.kinds import PITCHING
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import UP

_TAILLESS_STATIC_MARGIN, _MIN_STATIC_MARGIN = 0.07, 0.055
_USEFUL_DEFLECTION = math.radians(13.0)  # of about 25°: the rest goes to separation, and to a reserve
_MAX_INCIDENCE_DEG = {"tailplane": 5.0, "canard": 8.0}
_MAX_CAMBER = 0.06


def estimate_mass(airframe: Description, shape: MeasuredShape, category: Category) -> Mass:
    """The centre of mass, a static margin ahead of the neutral point, and the class's typical moments of inertia."""
    mass_kg, (_, span_m, chord_m) = airframe.mass.mass_kg, reference(airframe)
    has_tail = any(surface.role == "tailplane" for surface in airframe.surfaces)
    margin = category.static_margin if has_tail else min(category.static_margin, _TAILLESS_STATIC_MARGIN)
    neutral_point = neutral_point_aft_m(airframe)
    # Full back stick must still reach the stall: the forward limit of the centre of mass.
    cl_to_stall = max(surface.aerofoil.max_lift for surface in airframe.surfaces) - category.cruise_cl
    margin = min(margin, max(_pitch_authority(airframe, neutral_point) / max(cl_to_stall, 0.1), _MIN_STATIC_MARGIN))
    aft = neutral_point - margin * chord_m
    up = float(np.mean([wing.quarter_chord[UP] for wing in shape.layout.wings]))
    if shape.body:
        up = 0.25 * up + 0.75 * float(np.average(shape.body.up, weights=shape.body.widths * shape.body.heights))
    inertia = usual_inertia(mass_kg, span_m, shape.length, category)
    return Mass(mass_kg=mass_kg, centre_m=round_point((aft, 0, up)), inertia_kg_m2=inertia)


def usual_inertia(mass_kg: float, span_m: float, length_m: float, category: Category) -> Triple:
    sizes = np.array([span_m, length_m, 0.5 * (span_m + length_m)])
    roll, pitch, yaw = mass_kg * (0.5 * sizes * category.gyration_ratios) ** 2
    # An aircraft is nearly flat, so its inertia in yaw is a little under the sum of the others.
    yaw = np.clip(yaw, max(roll, pitch, 0.85 * (roll + pitch)), 0.98 * (roll + pitch))
    return round_figures(roll), round_figures(pitch), round_figures(yaw)


def _pitch_authority(airframe: Description, neutral_aft_m: float) -> float:
    """The pitching moment coefficient, about the neutral point, that the pitch controls give with the stick back."""
    lattice, (area_m2, _, chord_m) = Lattice(airframe), reference(airframe)
    effects = np.zeros((len(lattice.strips), 2))  # each strip's change of angle of attack, and of section moment
    for effect, strip in zip(effects, lattice.strips, strict=True):
        for control in (control for control in strip.surface.controls if control.kind in PITCHING):
            deflection = {"elevator": -1.0, "canard": 1.0}.get(control.kind, -airframe.pitch_share) * _USEFUL_DEFLECTION
            effect += np.multiply(deflection * strip.covered_by(control), flap_effect(control.chord_share))
    lift, moments = lattice.loads(effects[:, 0], effects[:, 1])
    return float(moments[1] + lift * (neutral_aft_m - airframe.mass.centre_m[0])) / (area_m2 * chord_m)


def cruise_lift(airframe: Description, category: Category) -> float:
    """The cruise lift coefficient: the class's, scaled down for a wing whose maximum lift is below the class's."""
    wings = [surface.aerofoil.max_lift for surface in airframe.surfaces if surface.role == "wing"]
    return category.cruise_cl * min(max(wings, default=category.max_lift) / category.max_lift, 1.0)


def trim_for_cruise(description: Description, lift_coefficient: float) -> Description:
    """Zero the pitching moment with the stick central: by the tailplane's or canard's incidence, or else by camber."""
    roles = [surface.role for surface in description.surfaces]
    for index in [roles.index(role) for role in ("tailplane", "canard", "wing") if role in roles]:
        at_zero, at_one = (
            _moment_at_lift(_with_setting(description, index, setting), lift_coefficient) for setting in (0, 1)
        )
        setting = at_zero / (at_zero - at_one) if at_zero != at_one else 0.0
        description = _with_setting(description, index, min(max(setting, -1.0), 1.0))
        if abs(setting) <= 1:
            break
    return description


def _with_setting(description: Description, index: int, setting: float) -> Description:
    """Set a surface's incidence, or a wing's camber, to a fraction of its limit. Negative camber stands for reflex."""
    surfaces = list(description.surfaces)
    surface = surfaces[index]
    if surface.role == "wing":
        surfaces[index] = replace(surface, aerofoil=replace(surface.aerofoil, camber=round(setting * _MAX_CAMBER, 4)))
    else:
        twist_deg = round(setting * _MAX_INCIDENCE_DEG[surface.role], 2)
        surfaces[index] = replace(surface, sections=tuple(replace(s, twist_deg=twist_deg) for s in surface.sections))
    return replace(description, surfaces=tuple(surfaces))


def _moment_at_lift(description: Description, lift_coefficient: float) -> float:
    """The pitching moment over dynamic pressure, about the centre of mass, at the angle of attack for that lift."""
    lattice = Lattice(description)
    lift_at_zero, moments_at_zero = lattice.loads(lattice.incidences, lattice.cm0)
    lift_slope, pitch_stiffness, _ = lattice.static_derivatives()
    alpha = (lift_coefficient * reference(description).area_m2 - lift_at_zero) / lift_slope
    return float(moments_at_zero[1] - pitch_stiffness * alpha)
