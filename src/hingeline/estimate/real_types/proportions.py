"""What can be told of an aircraft without knowing its size, and how far that is from each real type."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.estimate.real_types.table import AircraftType
from hingeline.shape.engines import seen_engines
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import AFT, RIGHT, UP

UNKNOWN = math.nan
_WING_HEIGHTS = {"low": 0.0, "mid": 0.5, "high": 1.0}
_ALL_TAPERED_M_S = 110.0  # the table has no taper, but a type that is faster has some
_WINGS = {"biplane": 2, "triplane": 3}


class Proportions(NamedTuple):
    """Each is a number, `UNKNOWN`, or for several aircraft an array. A flag is 0 or 1."""

    log_length: Any
    """Over the span."""
    log_aspect: Any
    sweep_deg: Any
    is_tapered: Any
    wings: Any
    """One above the other."""
    wing_height: Any
    """From 0 at the fuselage's bottom to 1 at its top."""
    has_canard: Any
    has_tailplane: Any
    has_tailwheel: Any
    is_prop: Any
    is_jet: Any
    may_be_jet: Any
    """From weaker signs, such as nozzles."""
    has_wing_engines: Any
    has_wing_pylons: Any
    has_tail_engines: Any
    engines: Any
    """Up to four, since more are often paired in one nacelle."""
    log_propeller: Any
    """Its diameter over the span."""


# How much a mesh usually differs from the type that it shows, and the most that one difference may count, since artists
# leave things out and measuring can fail. A flag that differs counts its most.
_FLAG = 0.1
_SPREADS_AND_LIMITS = Proportions(
    log_length=(0.07, 20.0),
    log_aspect=(0.12, 14.0),
    sweep_deg=(5.0, 14.0),
    is_tapered=(_FLAG, 5.0),
    wings=(0.4, 10.0),
    wing_height=(0.45, 5.0),
    has_canard=(_FLAG, 3.0),
    has_tailplane=(_FLAG, 3.0),
    has_tailwheel=(_FLAG, 3.0),
    is_prop=(_FLAG, 8.0),
    is_jet=(_FLAG, 8.0),
    may_be_jet=(_FLAG, 5.0),
    has_wing_engines=(_FLAG, 5.0),
    has_wing_pylons=(_FLAG, 3.0),
    has_tail_engines=(_FLAG, 5.0),
    engines=(0.5, 5.0),
    log_propeller=(0.2, 4.0),
)


def mismatch(one: Proportions, others: Proportions) -> Floats:
    """The sum of the squared differences, each over its spread: a chi-squared. What is unknown adds nothing."""
    terms = [
        np.minimum(((np.asarray(theirs, dtype=float) - ours) / spread) ** 2, most)
        for ours, theirs, (spread, most) in zip(one, others, _SPREADS_AND_LIMITS, strict=True)
    ]
    total: Floats = np.nansum(terms, axis=0)
    return total


def usual_propeller_m(power_kw: float, span_m: float) -> float:
    """The diameter, by Raymer's equation 10.23. It overstates a model's."""
    return float(min(0.56 * power_kw**0.25, 0.3 * span_m))


def proportions_of_types(types: Sequence[AircraftType]) -> Proportions:
    return Proportions(*np.array([proportions_of_type(real) for real in types], dtype=float).T)


def proportions_of_type(real: AircraftType) -> Proportions:
    diameter_m = usual_propeller_m(real.power_kw, real.span_m)
    return Proportions(
        log_length=math.log(real.length_m / real.span_m),
        log_aspect=math.log(real.span_m**2 / real.area_m2),
        sweep_deg=real.sweep_deg,
        is_tapered=True if real.top_speed_m_s > _ALL_TAPERED_M_S else UNKNOWN,
        wings=_WINGS.get(real.wing, 1),
        wing_height=_WING_HEIGHTS.get(real.wing, UNKNOWN),
        has_canard=real.layout == "canard",
        has_tailplane=real.layout not in ("canard", "tailless"),
        has_tailwheel="tailwheel" in real.gear if real.gear else UNKNOWN,
        is_prop=real.engine == "prop",
        is_jet=real.engine == "jet",
        may_be_jet=real.engine == "jet",
        has_wing_engines=real.mount == "wing",
        has_wing_pylons=real.mount == "wing" and real.category == "jet transport",
        has_tail_engines=real.mount == "tail",
        engines=min(real.engines, 4),
        log_propeller=math.log(diameter_m / real.span_m) if diameter_m else UNKNOWN,
    )


def proportions_of_shape(shape: MeasuredShape) -> Proportions:
    layout, wing, seen = shape.layout, shape.layout.wing, seen_engines(shape)
    is_sure = seen is not None and seen.is_sure
    stacked = [
        other
        for other in layout.wings
        if abs(other.quarter_chord[AFT] - wing.quarter_chord[AFT]) < 1.5 * wing.mean_chord
    ]
    inner_chord, outer_chord = wing.at(wing.span * np.array([0.2, 0.8]))[1]
    pairs = [nacelle for nacelle in shape.nacelles if nacelle.intake[RIGHT]]
    on_wing = [each for each in pairs if each.intake[AFT] < wing.quarter_chord[AFT] or shape.propellers]
    return Proportions(
        log_length=math.log(shape.length / shape.span),
        log_aspect=math.log(shape.span**2 / wing_area(shape)),
        sweep_deg=wing.sweep_deg,
        is_tapered=outer_chord < 0.85 * inner_chord,
        wings=len(stacked),
        wing_height=_wing_height(shape) if len(stacked) == 1 else UNKNOWN,
        has_canard=layout.canard is not None,
        has_tailplane=layout.tailplane is not None or shape.lacks_tailplane,
        has_tailwheel=not shape.gear.is_tricycle if shape.gear and shape.gear.has_third else UNKNOWN,
        is_prop=seen.kind == "prop" if seen and is_sure else UNKNOWN,
        is_jet=seen.kind == "jet" if seen and is_sure else UNKNOWN,
        may_be_jet=True if seen and seen.kind == "jet" and not is_sure else UNKNOWN,
        has_wing_engines=bool(on_wing) or any(disc.hub[RIGHT] for disc in shape.propellers),
        has_wing_pylons=any(nacelle.mount == "pylon" for nacelle in on_wing) if on_wing else UNKNOWN,
        has_tail_engines=bool(pairs) and not on_wing,
        engines=min(seen.count, 4) if seen and (is_sure or pairs) else UNKNOWN,
        log_propeller=math.log(shape.propellers[0].diameter / shape.span) if shape.propellers else UNKNOWN,
    )


def wing_area(shape: MeasuredShape) -> float:
    return sum(2 * wing.area for wing in shape.layout.wings)


def _wing_height(shape: MeasuredShape) -> float:
    if (body := shape.body) is None:
        return UNKNOWN
    root = shape.layout.wing.leading_edges[0]
    centre, height = (np.interp(root[AFT], body.aft, values) for values in (body.up, body.heights))
    return float(np.clip(0.5 + 1.5 * (root[UP] - centre) / height, 0.0, 1.0))
