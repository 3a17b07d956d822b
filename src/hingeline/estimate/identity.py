"""Which real type a shape shows, how large it is, and the figures that follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import structs

from hingeline.common.errors import UserMessage
from hingeline.estimate.categories import PROP_TRANSPORT
from hingeline.estimate.options import NO_TYPE, SPAN_LIMITS_M, ModelOptions
from hingeline.estimate.real_types.names import ModelNames, NameMatch, types_in, types_named
from hingeline.estimate.real_types.nearest import MODEL_SPANS_M, NearestTypes
from hingeline.estimate.real_types.proportions import Proportions, mismatch, proportions_of_shape, proportions_of_type
from hingeline.estimate.real_types.table import AircraftType
from hingeline.shape.engines import seen_engines
from hingeline.shape.measure import MeasuredShape

_UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "feet": 0.3048}

# The most mismatch of proportions at which a name is believed: a file's or a folder's, and then an inner one.
_MAX_MISMATCH = {True: 10.0, False: 7.0}
_RIGHT_SIZE_ALLOWANCE = 11.0  # more, where the file has the type's size too
_MISMATCH_PER_LETTER = 0.7  # what each matched letter is worth, in choosing between variants
_MIN_INNER_EVIDENCE = 2.5  # a shorter inner name needs the right size too
_DOUBT_TO_ASK, _DOUBT_TO_RESCALE = 4.0, 10.0
_DOUBT_IN_UNITS = {"centimetres": 5.0, "millimetres": 5.0, "inches": 1.5, "feet": 1.5}  # the most; the last are rarer

_SAME_SPAN, _NEAR_SPAN = 0.05, 0.15  # in its logarithm
_FULL_SIZE_MASS_SHARES = (0.4, 1.7)
_SWEPT_BACK_DEG, _SWEPT_BACK_SPAN = 55.0, 0.62  # usual for a swing wing
_USUAL_LOAD = 0.9  # of the nearest types' masses, which are mostly maxima
_LISTED_TYPES = 12


@dataclass(frozen=True)
class Identity:
    figures: AircraftType
    """The real type's, or else estimated from the nearest. Its span is the one to scale the mesh to."""
    like: AircraftType | None
    """The type that it shows, at any scale."""
    is_full_size: bool
    """Whether it has that type's size and mass, and so its speeds."""
    nearest: tuple[str, ...]
    """The types that are nearest in proportions and size."""
    other_span_m: float | None
    """Where the size is in doubt: the span that was not chosen."""
    notes: tuple[str, ...]


def identify(shape: MeasuredShape, names: ModelNames, options: ModelOptions) -> Identity:
    """`shape` is level, and in the file's units."""
    own = proportions_of_shape(shape)
    like, notes = _recognise(own, options.span or shape.span, names, options.like)
    kind = options.stated_engine or (like.engine if like else _engine_seen(shape))
    if options.engines and kind in (None, "none"):
        kind = "jet" if NearestTypes(own).at_full_size().engine == "jet" else "prop"
    nearest = NearestTypes(own, kind)
    if like:
        if (swept := _as_drawn(like, own)) is not like:
            like = structs.replace(swept, span_m=like.length_m * shape.span / shape.length)
        span_m, other_m, why = _span_of_type(like, shape.span, nearest, names, options)
    else:
        span_m, other_m, why = (options.span, None, None) if options.span else _plausible_span(shape.span, nearest)
    figures = nearest.estimate(span_m)
    figures = _with_mass(figures, float(f"{_USUAL_LOAD * figures.mass_kg:.3g}"))
    if own.wings > 1 and figures.category.endswith("light aircraft"):  # the table has few small biplanes
        figures = structs.replace(figures, category="biplane")
    is_full_size = like is not None and _is_near(span_m, like.span_m) and _suits_mass(like, options.mass)
    if like:
        figures = _with_figures_of(like, figures, is_full_size)
        notes += [f"It is taken for a scale model of it, at 1:{like.span_m / span_m:.3g}."] * (
            not _is_near(span_m, like.span_m)
        )
    ranked = tuple(real.name for real in nearest.ranked(span_m, _LISTED_TYPES))
    return Identity(figures, like, is_full_size, ranked, other_m, (*notes, *filter(None, [why])))


def _engine_seen(shape: MeasuredShape) -> str | None:
    seen = seen_engines(shape)
    return seen.kind if seen and seen.is_sure else None


def _recognise(
    own: Proportions, span: float, names: ModelNames, like: str | None
) -> tuple[AircraftType | None, list[str]]:
    """The type that the user named, or else one that the names suggest and the shape agrees with."""
    if like == NO_TYPE:
        return None, []
    matches = [NameMatch(real, like, 0.0, True) for real in types_named(like)] if like else types_in(names)
    believed = [match for match in matches if _is_believed(match, own, span)]
    if like:
        real = _likeliest(believed or matches, own, span).real
        doubt = "" if believed else " Its shape is not much like one."
        return real, [f"Taken for the {real.name}, as given.{doubt}"]
    if believed:
        real, text = (best := _likeliest(believed, own, span)).real, best.text
        cause = f"Recognised as the {real.name}, by the name {text!r} and its shape."
        return real, [UserMessage(cause, "To name another type, or none, use $like.")]
    if titled := [match for match in matches if match.is_titled]:
        best = _likeliest(titled, own, span)
        cause = f"The name {best.text!r} suggests the {best.real.name}, but the shape does not agree."
        return None, [UserMessage(cause, "If it is one, say so with $like.")]
    return None, []


def _is_believed(match: NameMatch, own: Proportions, span: float) -> bool:
    real = _as_drawn(match.real, own)
    has_its_size = _size_error(span, real) < 2 * _SAME_SPAN
    if not (match.is_titled or has_its_size or match.evidence >= _MIN_INNER_EVIDENCE):
        return False
    limit = _MAX_MISMATCH[match.is_titled] + _RIGHT_SIZE_ALLOWANCE * has_its_size
    return bool(mismatch(own, proportions_of_type(real)) < limit)


def _likeliest(matches: Sequence[NameMatch], own: Proportions, span: float) -> NameMatch:
    def cost(match: NameMatch) -> float:
        real = _as_drawn(match.real, own)
        size = min((_size_error(span, real) / _SAME_SPAN) ** 2, 4.0)
        return float(mismatch(own, proportions_of_type(real))) + size - _MISMATCH_PER_LETTER * match.evidence

    return min(matches, key=cost)


def _size_error(span: float, real: AircraftType) -> float:
    """In the logarithm, with the file in whichever unit suits best."""
    return min(abs(math.log(span * unit_m / real.span_m)) for unit_m in _UNITS_M.values())


def _as_drawn(real: AircraftType, own: Proportions) -> AircraftType:
    """A swing wing, swept back if the mesh's is."""
    if real.layout != "swing wing" or own.sweep_deg < 0.5 * (real.sweep_deg + _SWEPT_BACK_DEG):
        return real
    return structs.replace(real, span_m=_SWEPT_BACK_SPAN * real.span_m, sweep_deg=_SWEPT_BACK_DEG)


def _span_of_type(
    like: AircraftType, drawn: float, nearest: NearestTypes, names: ModelNames, options: ModelOptions
) -> tuple[float, float | None, str | None]:
    """The span of a mesh of a known type, the other that it might have, and a note if it is rescaled."""
    if options.span:
        return options.span, None, None
    if options.mass and not _suits_mass(like, options.mass):
        span_m = span_for_mass(options.mass, drawn, nearest)
        return span_m, None, None if span_m == drawn else _rescaled(drawn, span_m, "to suit the mass")
    if abs(math.log(drawn / like.span_m)) < _SAME_SPAN:
        return drawn, None, None
    if names.says_radio_control and _is_model_size(drawn):
        return drawn, like.span_m, None
    could_be_meant = MODEL_SPANS_M[0] <= drawn < like.span_m and not _is_near(drawn, like.span_m)
    return like.span_m, drawn if could_be_meant else None, _rescaled(drawn, like.span_m, "the type's own")


def span_for_mass(mass_kg: float, drawn: float, nearest: NearestTypes) -> float:
    """The file's own span if it suits the mass, or else the one at which such a shape usually has that mass."""
    low, high = SPAN_LIMITS_M
    span_m = min(max(drawn, low), high)
    if span_m == drawn and 1 / 3 < mass_kg / nearest.estimate(drawn).mass_kg < 3:
        return drawn
    for _ in range(8):
        span_m = min(max(span_m * (mass_kg / nearest.estimate(span_m).mass_kg) ** 0.25, low), high)
    return float(f"{span_m:.3g}")


def _plausible_span(drawn: float, nearest: NearestTypes) -> tuple[float, float | None, str | None]:
    """The span of a mesh of no known type. The file's is kept unless no type of its proportions is near that size."""
    usual = nearest.at_full_size()
    if _is_model_size(drawn) and usual.engine != "jet" and usual.category != PROP_TRANSPORT.name:
        return drawn, usual.span_m, None
    doubt = nearest.doubt(drawn)
    if doubt < _DOUBT_TO_ASK or _is_near(drawn, usual.span_m):
        return drawn, None, None
    if doubt < _DOUBT_TO_RESCALE:
        cause = f"Its size is in doubt: its proportions are the {usual.name}'s, whose span is {usual.span_m:.3g} m."
        return drawn, usual.span_m, cause
    unlikely = f"A span of {drawn:.4g} m is unlikely for the proportions of a {usual.category}, so it is"
    doubts = {unit: nearest.doubt(drawn * _UNITS_M[unit]) for unit in _DOUBT_IN_UNITS}
    plausible = [unit for unit, most in _DOUBT_IN_UNITS.items() if doubts[unit] < most]
    if unit := min(plausible, key=lambda unit: (_is_model_size(drawn * _UNITS_M[unit]), doubts[unit]), default=None):
        span_m, reason = drawn * _UNITS_M[unit], f"as if the file were in {unit}"
    else:
        span_m, reason = usual.span_m, f"as the {usual.name}'s is"
    other_m = drawn if MODEL_SPANS_M[0] <= drawn <= SPAN_LIMITS_M[1] else None
    return span_m, other_m, UserMessage(f"{unlikely} {span_m:.3g} m, {reason}.", "Set it with $span.")


def _with_figures_of(like: AircraftType, estimate: AircraftType, is_full_size: bool) -> AircraftType:
    """The type's layout, and at full size its mass and power. Engines of another kind stay as they are estimated."""
    if like.engine != estimate.engine:
        return _with_mass(estimate, like.mass_kg) if is_full_size else estimate
    if is_full_size:
        return structs.replace(like, span_m=estimate.span_m)
    layout = structs.replace(estimate, category=like.category, gear=like.gear, mount=like.mount)
    return layout.with_engines(like.engines)


def _with_mass(figures: AircraftType, mass_kg: float) -> AircraftType:
    return structs.replace(figures.with_strength(mass_kg / figures.mass_kg), mass_kg=mass_kg)


def _rescaled(drawn: float, span_m: float, reason: str) -> UserMessage:
    cause = f"It is drawn with a span of {drawn:.4g} m, and was rescaled to {span_m:.3g} m, {reason}."
    return UserMessage(cause, "For another size, give $span.")


def _is_near(span_m: float, other_m: float) -> bool:
    return abs(math.log(span_m / other_m)) < _NEAR_SPAN


def _is_model_size(span_m: float) -> bool:
    return MODEL_SPANS_M[0] <= span_m <= MODEL_SPANS_M[1]


def _suits_mass(like: AircraftType, mass_kg: float | None) -> bool:
    return mass_kg is None or _FULL_SIZE_MASS_SHARES[0] < mass_kg / like.mass_kg < _FULL_SIZE_MASS_SHARES[1]
