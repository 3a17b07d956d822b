"""Mass, inertia, a stable centre of mass, and the tail setting that trims it."""

import math

import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.description import Description, Mass
from hingeline.aircraft.lattice import Lattice, neutral_point_aft_m
from hingeline.aircraft.planform import (
    LIFT_ANGLE_PER_CAMBER,
    MOMENT_PER_CAMBER,
    flap_effect,
    fuselage_shape,
    reference,
    strips_of,
)
from hingeline.common.arrays import Floats
from hingeline.estimate.categories import Category
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.rig.kinds import PITCHING
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import UP

_TAILLESS_MARGIN, _LEAST_MARGIN = 0.07, 0.055
_USEFUL_THROW = math.radians(13.0)  # of about 25°: the rest goes to separation, and to a reserve
_MOST_INCIDENCE_DEG = {"tailplane": 5.0, "canard": 8.0}
_MOST_CAMBER = 0.06


def estimate_mass(airframe: Description, shape: MeasuredShape, category: Category) -> Mass:
    """A centre and an inertia for the airframe's mass."""
    mass_kg, (_, span_m, chord_m) = airframe.mass.mass_kg, reference(airframe)
    has_tail = any(surface.role == "tailplane" for surface in airframe.surfaces)
    margin = category.static_margin if has_tail else min(category.static_margin, _TAILLESS_MARGIN)
    neutral_point = neutral_point_aft_m(airframe)
    # Full back stick must still reach the stall: the forward limit of the centre of mass.
    to_stall = max(surface.aerofoil.max_lift for surface in airframe.surfaces) - category.cruise_lift
    margin = min(margin, max(_pitch_authority(airframe, neutral_point) / max(to_stall, 0.1), _LEAST_MARGIN))
    aft = neutral_point - margin * chord_m
    up = float(np.mean([wing.quarter_chord[UP] for wing in shape.layout.wings]))
    if shape.body:
        up = 0.25 * up + 0.75 * float(np.average(shape.body.up, weights=shape.body.widths * shape.body.heights))
    sizes = np.array([span_m, shape.length, 0.5 * (span_m + shape.length)])
    roll, pitch, yaw = mass_kg * (0.5 * sizes * category.gyration) ** 2
    # An aircraft is nearly flat, so its inertia in yaw is a little under the sum of the others.
    yaw = np.clip(yaw, max(roll, pitch, 0.85 * (roll + pitch)), 0.98 * (roll + pitch))
    return Mass(
        mass_kg=mass_kg,
        centre_m=round_point((aft, 0, up)),
        inertia_kg_m2=(round_figures(roll), round_figures(pitch), round_figures(yaw)),
    )


def _pitch_authority(airframe: Description, neutral_point_aft_m: float) -> float:
    """The pitching moment coefficient of the pitch controls, by the lattice and thin-aerofoil theory."""
    strips, (area_m2, _, chord_m) = strips_of(airframe), reference(airframe)
    angles, own_moment = np.zeros(len(strips)), 0.0
    for number, strip in enumerate(strips):
        for control in (control for control in strip.surface.controls if control.kind in PITCHING):
            throw = {"elevator": -1.0, "canard": 1.0}.get(control.kind, -airframe.pitch_share) * _USEFUL_THROW
            angle, moment = (throw * strip.covered_by(control) * effect for effect in flap_effect(control.chord_share))
            angles[number] += angle
            own_moment += moment * strip.area * strip.chord
    levers = np.array([-strip.normal[2] * strip.area * (neutral_point_aft_m + strip.centre[0]) for strip in strips])
    return float(2 * math.pi * levers @ (angles - Lattice(airframe).influence_matrix @ angles) + own_moment) / (
        area_m2 * chord_m
    )


def cruise_lift(airframe: Description, category: Category) -> float:
    """A cruise is so many times the stall speed, so a wing with less lift than its class's cruises at less too."""
    wings = [surface.aerofoil.max_lift for surface in airframe.surfaces if surface.role == "wing"]
    return category.cruise_lift * min(max(wings, default=category.max_lift) / category.max_lift, 1.0)


def trim_for_cruise(description: Description, lift_coefficient: float) -> Description:
    """Make it cruise with the stick central: by setting the tailplane or canard, and failing that the wing's camber."""
    roles = [surface.role for surface in description.surfaces]
    for index in [roles.index(role) for role in ("tailplane", "canard", "wing") if role in roles]:
        at_zero, at_one = (_moment_at_lift(_set(description, index, setting), lift_coefficient) for setting in (0, 1))
        setting = at_zero / (at_zero - at_one) if at_zero != at_one else 0.0
        description = _set(description, index, min(max(setting, -1.0), 1.0))
        if abs(setting) <= 1:
            break
    return description


def _set(description: Description, index: int, setting: float) -> Description:
    """`setting` is from -1 to 1. Negative camber stands for a reflexed aerofoil."""
    surfaces = list(description.surfaces)
    surface = surfaces[index]
    if surface.role == "wing":
        surfaces[index] = replace(surface, aerofoil=replace(surface.aerofoil, camber=round(setting * _MOST_CAMBER, 4)))
    else:
        twist_deg = round(setting * _MOST_INCIDENCE_DEG[surface.role], 2)
        surfaces[index] = replace(surface, sections=tuple(replace(s, twist_deg=twist_deg) for s in surface.sections))
    return replace(description, surfaces=tuple(surfaces))


def _moment_at_lift(description: Description, lift_coefficient: float) -> float:
    """Nose up about the centre of mass, over dynamic pressure, by the lattice."""
    strips = strips_of(description)
    induced = Lattice(description).influence_matrix
    upward, area, chord, twist, camber, aft = np.array(
        [(-s.normal[2], s.area, s.chord, s.twist, s.surface.aerofoil.camber, -s.centre[0]) for s in strips]
    ).T

    def lift(angles: Floats) -> Floats:
        return np.asarray(2 * math.pi * area * upward * (angles - induced @ angles))

    built_in = lift(twist + LIFT_ANGLE_PER_CAMBER * camber)
    alpha = (lift_coefficient * reference(description).area_m2 - built_in.sum()) / lift(upward).sum()
    lifts = built_in + alpha * lift(upward)
    of_camber = MOMENT_PER_CAMBER * (camber * area * chord * upward).sum()
    of_fuselage = fuselage_shape(description).pitch_volume * alpha
    return float(lifts @ (description.mass.centre_m[0] - aft) + of_camber + of_fuselage)
