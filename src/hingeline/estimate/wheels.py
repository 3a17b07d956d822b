"""Wheels on which an aircraft stands, steers and can rotate for take-off, by the rules of Raymer's section 11.2."""

import math

import numpy as np

from hingeline.aircraft.description import Description, Propeller, Wheel
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.estimate.categories import Category
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.shape.measure import Gear, MeasuredShape
from hingeline.shape.slices import AFT, RIGHT, UP

_NOSE_LOAD = (0.08, 0.18)
_TAIL_LOAD = (0.08, 0.25)
_TIP_OVER_DEG = {True: 10.0, False: 25.0}  # by whether it is a tricycle
_LEAST_REACH = 0.15  # of the span, so that an aircraft with no nose to speak of does not rock on its wheels
_ROTATION_DEG = 12.0
_OVERTURN_DEG = 55.0


def estimate_wheels(description: Description, shape: MeasuredShape, category: Category) -> tuple[Wheel, ...]:
    centre = np.array(description.mass.centre_m)
    gear = usable_gear(description, shape) or _invented(description, shape)
    third, main = gear.third, _balanced_main(gear, centre)

    # Raymer's table 11.1: a tyre's diameter in centimetres from the kilograms on it.
    radius_m = min(0.051 * (0.45 * description.mass.mass_kg) ** 0.349 / 2, 0.025 * shape.span, 0.7)
    retracts = shape.gear is None or not category.fixed_gear
    return (
        Wheel(
            name="nose_wheel" if gear.is_tricycle else "tail_wheel",
            contact_m=round_point(third),
            radius_m=round_figures(radius_m * (0.8 if gear.is_tricycle else 0.4)),
            steer_deg=20.0,
            retracts=retracts,
        ),
        Wheel(
            name="main_wheel",
            contact_m=round_point(main),
            radius_m=round_figures(radius_m),
            mirrored=True,
            brakes=True,
            retracts=retracts,
        ),
    )


def usable_gear(description: Description, shape: MeasuredShape) -> Gear | None:
    """The mesh's wheels, if the centre of mass is above them and well clear of the third one."""
    if (gear := shape.gear) is None:
        return None
    aft, _, up = description.mass.centre_m
    along = (aft - gear.third[AFT]) / (gear.main[AFT] - gear.third[AFT])
    return gear if 0.3 < along < 1.4 and up > gear.main[UP] else None


def _balanced_main(gear: Gear, centre: Floats) -> Floats:
    """The wing and tail fix the centre of mass, so the main wheels move along the ground to share the load rightly."""
    ground = (gear.main - gear.third) * [1.0, 0.0, 1.0]
    wheelbase = float(np.linalg.norm(ground))
    along = ground / wheelbase
    reach = float((centre - gear.third) @ along)
    height = float(np.linalg.norm(centre - gear.third - reach * along))
    least, most = _NOSE_LOAD if gear.is_tricycle else _TAIL_LOAD
    # Far enough from the centre of mass not to sit back on its tail, or to go over on its nose.
    least = np.clip(1 - reach / (reach + height * math.tan(math.radians(_TIP_OVER_DEG[gear.is_tricycle]))), least, most)
    main: Floats = gear.third + along * reach / (1 - np.clip(1 - reach / wheelbase, least, most))
    main[RIGHT] = max(gear.main[RIGHT], height / math.tan(math.radians(_OVERTURN_DEG)))
    return main


def _invented(description: Description, shape: MeasuredShape) -> Gear:
    """A tricycle, just tall enough to clear the belly, the engines and, as it rotates, the tail."""
    aft, _, up = description.mass.centre_m
    reach = max(min(0.7 * (aft - shape.nose), 3 * reference(description).chord_m), _LEAST_REACH * shape.span)
    main_aft = aft + reach * _NOSE_LOAD[0] * 1.2
    underside = _underside(description, shape)
    behind = np.maximum(underside[:, 0] - main_aft, 0.0)
    rotation_deg = _ROTATION_DEG if description.engines else 0.0
    ground = min(
        (underside[:, 1] - behind * math.tan(math.radians(rotation_deg))).min(),
        min(underside[:, 1].min(), up) - 0.025 * shape.length,
    )
    return Gear(np.array([main_aft, 0.1 * shape.span, ground]), np.array([aft - reach, 0.0, ground]))


def _underside(description: Description, shape: MeasuredShape) -> Floats:
    """Aft and up of the points that might strike the ground."""
    points = [(station.aft_m, station.up_m - 0.5 * station.height_m) for station in description.fuselage.stations]
    points += [(nacelle.intake[AFT], nacelle.intake[UP] - 0.5 * nacelle.diameter) for nacelle in shape.nacelles]
    for engine in description.engines:
        if isinstance(engine, Propeller):
            points.append((engine.position_m[0], engine.position_m[2] - 0.5 * engine.diameter_m))
    for surface in description.surfaces:
        for section in surface.sections:
            aft, _, up = section.leading_edge_m
            points.append((aft + section.chord_m, up))
            points.append((aft, up - 0.5 * surface.aerofoil.thickness * section.chord_m))
    return np.array(points)
