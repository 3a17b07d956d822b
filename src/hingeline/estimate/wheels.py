"""Wheels on which an aircraft stands, steers and can rotate for take-off, by the rules of Raymer's section 11.2."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Description, Wheel
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.estimate.categories import Category
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.shape.gear import Gear
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import AFT, RIGHT, UP

_NOSE_LOAD_RANGE = (0.08, 0.18)  # as shares of the weight
_TAIL_LOAD_RANGE = (0.08, 0.25)
_TIP_OVER_DEG = {True: 10.0, False: 25.0}  # by whether it is a tricycle
_MIN_NOSE_WHEEL_ARM = 0.15  # of the span, so that a very short aircraft does not rock on its wheels
_ROTATION_DEG, _MIN_PARKED_DEG = 12.0, 9.0
_OVERTURN_DEG = 55.0
_CLEARANCE = 0.025  # of the length
# A Spitfire's propeller is 0.29 of its span and a Bonanza's 0.2. A PC-21's centre of mass is 0.43 of its length aft.
_LARGE_PROPELLER, _SHORT_NOSE = 0.24, 0.37


class _Extent(NamedTuple):
    """All that assumed wheels need of a `MeasuredShape`."""

    nose: float
    length: float
    span: float
    pod_bottoms: Floats


def estimate_wheels(description: Description, shape: MeasuredShape, category: Category) -> tuple[Wheel, ...]:
    assumed = _assumed_tailwheel if _is_taildragger(description, shape, category) else _assumed_tricycle
    gear = usable_gear(description, shape) or assumed(description, shape)
    if not gear.has_third:
        gear = _with_third_wheel(gear, assumed(description, shape))
    retracts = shape.gear is None or shape.gear.was_stowed or not category.fixed_gear
    return _wheels_of(gear, description, shape.span, retracts)


def assumed_wheels(description: Description, nose_m: float, tail_m: float, retracts: bool) -> tuple[Wheel, ...]:
    """Tricycle gear for an aircraft with no mesh."""
    jets = [engine for engine in description.engines if not isinstance(engine, Propeller)]
    bottoms = np.array([(jet.position_m[AFT], jet.position_m[UP] - 0.6 * jet.diameter_m) for jet in jets])
    extent = _Extent(nose_m, tail_m - nose_m, reference(description).span_m, bottoms)
    return _wheels_of(_assumed_tricycle(description, extent), description, extent.span, retracts)


def _wheels_of(gear: Gear, description: Description, span_m: float, retracts: bool) -> tuple[Wheel, ...]:
    third, main = gear.third, _main_wheel_position(gear, np.array(description.mass.centre_m))
    # Raymer's table 11.1: a tyre's diameter in centimetres from the kilograms on it.
    radius_m = min(0.051 * (0.45 * description.mass.mass_kg) ** 0.349 / 2, 0.025 * span_m, 0.7)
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
    """The mesh's wheels, if the centre of mass is above them and well clear of the nose or tail wheel."""
    if (gear := shape.gear) is None:
        return None
    aft, _, up = description.mass.centre_m
    along = (aft - gear.third[AFT]) / (gear.main[AFT] - gear.third[AFT])
    return gear if 0.3 < along < 1.4 and up > gear.main[UP] else None


def _with_third_wheel(drawn: Gear, assumed: Gear) -> Gear:
    """The drawn main wheels, with the assumed nose wheel level with them, or the assumed tail wheel as it is."""
    up = drawn.main[UP] if assumed.is_tricycle else max(assumed.third[UP], drawn.main[UP])
    return Gear(drawn.main, np.array([assumed.third[AFT], 0.0, up]))


def _main_wheel_position(gear: Gear, centre: Floats) -> Floats:
    """The main wheel, moved along the ground until the nose or tail wheel carries its usual share of the weight."""
    ground = (gear.main - gear.third) * [1.0, 0.0, 1.0]
    wheelbase = float(np.linalg.norm(ground))
    along = ground / wheelbase
    arm = float((centre - gear.third) @ along)
    height = float(np.linalg.norm(centre - gear.third - arm * along))
    least, most = _NOSE_LOAD_RANGE if gear.is_tricycle else _TAIL_LOAD_RANGE
    # Far enough from the centre of mass not to sit back on its tail, or to go over on its nose.
    least = np.clip(1 - arm / (arm + height * math.tan(math.radians(_TIP_OVER_DEG[gear.is_tricycle]))), least, most)
    main: Floats = gear.third + along * arm / (1 - np.clip(1 - arm / wheelbase, least, most))
    main[RIGHT] = max(gear.main[RIGHT], height / math.tan(math.radians(_OVERTURN_DEG)))
    return main


def _is_taildragger(description: Description, shape: MeasuredShape, category: Category) -> bool:
    """As the mesh or the real type is. Otherwise a biplane is, and so is a short nose behind a large propeller."""
    if shape.gear and shape.gear.has_third:
        return not shape.gear.is_tricycle
    if category.engine != "prop":
        return False
    if category.tailwheel is not None:
        return category.tailwheel
    aft = description.mass.centre_m[AFT]
    is_large = any(
        not disc.hub[RIGHT] and disc.hub[AFT] < aft and disc.diameter > _LARGE_PROPELLER * shape.span
        for disc in shape.propellers
    )
    return (is_large or len(shape.layout.wings) > 1) and aft - shape.nose < _SHORT_NOSE * shape.length


def _assumed_tailwheel(description: Description, shape: MeasuredShape) -> Gear:
    """Main wheels that clear the propeller with the tail up, and a tail wheel that parks it below the stall."""
    aft, _, up = description.mass.centre_m
    underside = _underside(description, shape) - [0.0, _CLEARANCE * shape.length]
    ground = min(underside[:, 1].min(), up - _CLEARANCE * shape.length)
    main_aft, tail_aft = aft - 0.25 * (up - ground), max(shape.tail - 0.08 * shape.length, aft + 0.3 * shape.length)
    behind = underside[underside[:, 0] > 0.5 * (main_aft + tail_aft)]
    # It cannot rotate beyond its parked attitude, so a deep tail needs long main legs.
    least, most = np.tan(np.radians([_MIN_PARKED_DEG, _ROTATION_DEG]))
    ground = (behind[:, 1] - least * (behind[:, 0] - main_aft)).min(initial=ground)
    slope = ((behind[:, 1] - ground) / (behind[:, 0] - main_aft)).min(initial=most)
    tail = np.array([tail_aft, 0.0, ground + slope * (tail_aft - main_aft)])
    return Gear(np.array([main_aft, 0.12 * shape.span, ground]), tail)


def _assumed_tricycle(description: Description, shape: MeasuredShape | _Extent) -> Gear:
    """Tricycle gear, just tall enough to clear the belly, the engines and, as the aircraft rotates, the tail."""
    aft, _, up = description.mass.centre_m
    arm = max(min(0.7 * (aft - shape.nose), 3 * reference(description).chord_m), _MIN_NOSE_WHEEL_ARM * shape.span)
    main_aft = aft + arm * _NOSE_LOAD_RANGE[0] * 1.2
    underside = _underside(description, shape)
    behind = np.maximum(underside[:, 0] - main_aft, 0.0)
    rotation_deg = _ROTATION_DEG if description.engines else 0.0
    ground = min(
        (underside[:, 1] - behind * math.tan(math.radians(rotation_deg))).min(),
        min(underside[:, 1].min(), up) - _CLEARANCE * shape.length,
    )
    return Gear(np.array([main_aft, 0.1 * shape.span, ground]), np.array([aft - arm, 0.0, ground]))


def _underside(description: Description, shape: MeasuredShape | _Extent) -> Floats:
    """Rows of [aft, up] for the points that might strike the ground."""
    points = [(station.aft_m, station.up_m - 0.5 * station.height_m) for station in description.fuselage.stations]
    points += map(tuple, shape.pod_bottoms)
    for engine in description.engines:
        if isinstance(engine, Propeller):
            points.append((engine.position_m[0], engine.position_m[2] - 0.5 * engine.diameter_m))
    for surface in description.surfaces:
        for section in surface.sections:
            aft, _, up = section.leading_edge_m
            points.append((aft + section.chord_m, up))
            points.append((aft, up - 0.5 * surface.aerofoil.thickness * section.chord_m))
    return np.array(points)
