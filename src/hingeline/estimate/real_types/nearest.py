"""Estimate an unknown aircraft from the real types that are nearest in proportions and size: a kernel regression."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from hingeline.common.arrays import Floats
from hingeline.estimate.real_types.proportions import Proportions, mismatch, proportions_of_types
from hingeline.estimate.real_types.table import AircraftType, real_types

MODEL_SPANS_M = (0.3, 4.5)

_SPAN_SPREAD = 0.15  # in its logarithm
_BANDWIDTH = 2.5  # the mismatch over which a type's weight falls by e
# Between neighbours, mass goes as span, length and wing area to these powers.
_MASS_EXPONENTS = np.array([0.2, 1.4, 0.6])
_MOST_STRETCH = 0.2  # in the logarithm of length over span: the power law holds no further
_UNSEEN_PROPELLER, _UNSEEN_JET, _STUBBY_GLIDER = 1.5, 3.5, 8.0
"""Added to the mismatch where a mesh shows no engine. Artists often leave out a propeller."""
_GLIDER_MIN_ASPECT = 12.0
_OTHER_LAYOUT, _AIRLINER_SWEEP_DEG = 40.0, 20.0
"""Added to types with no propeller if the mesh is a biplane, and to all but transports if it has jets under a swept
wing. A cartoon keeps those features, but may have a fighter's proportions."""
_USUAL_MISMATCH = 8.0


@cache
def _table() -> tuple[Proportions, Floats]:
    """Every type's proportions, and the logarithms of its span, length and wing area."""
    sizes = [(real.span_m, real.length_m, real.area_m2) for real in real_types()]
    return proportions_of_types(real_types()), np.log(sizes)


class NearestTypes:
    """The real types, by their mismatch with one aircraft. `engine` keeps only those with that kind of engine."""

    def __init__(self, own: Proportions, engine: str | None = None, left_out: Sequence[AircraftType] = ()) -> None:
        self._own, (proportions, self._log_sizes) = own, _table()
        self._mismatch = mismatch(own, proportions)
        if math.isnan(own.is_prop):
            unpowered = _STUBBY_GLIDER * (math.exp(own.log_aspect) < _GLIDER_MIN_ASPECT)
            kinds = [proportions.is_prop > 0, proportions.is_jet > 0]
            self._mismatch += np.select(kinds, [_UNSEEN_PROPELLER, _UNSEEN_JET], unpowered)
        if own.has_wing_pylons == 1 and own.is_jet == 1 and own.sweep_deg > _AIRLINER_SWEEP_DEG:
            self._mismatch += _where(lambda real: real.category != "jet transport", _OTHER_LAYOUT)
        if own.wings > 1:
            self._mismatch += _OTHER_LAYOUT * (proportions.is_prop == 0)
        self._mismatch[[engine not in (None, real.engine) or real in left_out for real in real_types()]] = np.inf

    def at_full_size(self) -> AircraftType:
        """The nearest by proportions alone that is larger than a model, among those of the likeliest class and size."""
        weights = _weights(self._mismatch + _where(lambda real: real.span_m < MODEL_SPANS_M[1], np.inf))
        weights = _likeliest(weights, lambda real: real.category)
        order = np.argsort(self._log_sizes[:, 0])
        return real_types()[int(order[np.searchsorted(np.cumsum(weights[order]), 0.5)])]

    def doubt(self, span_m: float) -> float:
        """How much worse the best match is for having to be near this span. A jet is seldom a model."""
        mismatches = self._mismatch + _where(lambda real: real.is_model and real.engine == "jet", np.inf)
        oddness = max(1.0, mismatches.min() / _USUAL_MISMATCH)  # a shape that is like no type says little of its size
        return float(((mismatches / oddness) + self._size_mismatch(span_m)).min() - mismatches.min() / oddness)

    def ranked(self, span_m: float, count: int) -> list[AircraftType]:
        return [real_types()[index] for index in np.argsort(self._mismatch + self._size_mismatch(span_m))[:count]]

    def estimate(self, span_m: float) -> AircraftType:
        """The figures that are usual at this span. It has the layout of the nearest type of the likeliest class."""
        weights = _likeliest(_weights(self._mismatch + self._size_mismatch(span_m)), lambda real: real.engine)
        of_class = _likeliest(_likeliest(weights, lambda real: real.category), lambda real: real.motor)
        nearest = real_types()[_likeliest(of_class, lambda real: (real.engines, real.gear)).argmax()]

        def mean(figure: Callable[[AircraftType], float]) -> float:
            """The weighted geometric mean."""
            values = np.array([figure(real) for real in real_types()])
            known = (values > 0) & (weights > 0)
            return float(np.exp(np.average(np.log(values[known]), weights=weights[known]))) if known.any() else 0.0

        length_m, area_m2 = span_m * math.exp(self._own.log_length), span_m**2 / math.exp(self._own.log_aspect)
        growth = np.log([span_m, length_m, area_m2]) - self._log_sizes
        growth[:, 1] = np.clip(growth[:, 1], growth[:, 0] - _MOST_STRETCH, growth[:, 0] + _MOST_STRETCH)
        mass_kg = mean(lambda real: real.mass_kg) * math.exp(weights @ growth @ _MASS_EXPONENTS)
        each = mass_kg / max(nearest.engines, 1)
        thrust_n = each * mean(lambda real: real.engines * real.thrust_n / real.mass_kg)
        reheat = mean(lambda real: real.reheat_thrust_n / (real.thrust_n or 1)) if nearest.reheat_thrust_n else 0.0
        return replace(
            nearest,
            span_m=span_m,
            length_m=length_m,
            area_m2=area_m2,
            mass_kg=mass_kg,
            power_kw=each * mean(lambda real: real.engines * real.power_kw / real.mass_kg),
            thrust_n=thrust_n,
            reheat_thrust_n=reheat * thrust_n,
        )

    def _size_mismatch(self, span_m: float) -> Floats:
        return ((self._log_sizes[:, 0] - math.log(span_m)) / _SPAN_SPREAD) ** 2


def _where(condition: Callable[[AircraftType], bool], value: float) -> Floats:
    return np.where([condition(real) for real in real_types()], value, 0.0)


def _weights(mismatches: Floats) -> Floats:
    weights: Floats = np.exp((mismatches.min() - mismatches) / _BANDWIDTH)
    return np.asarray(weights / weights.sum())


def _likeliest(weights: Floats, key: Callable[[AircraftType], Hashable]) -> Floats:
    """The weights of only the types whose key has the most weight in all."""
    keys, totals = [key(real) for real in real_types()], defaultdict[Hashable, float](float)
    for each, weight in zip(keys, weights.tolist(), strict=True):
        totals[each] += weight
    winner = max(totals, key=totals.__getitem__)
    return np.where([each == winner for each in keys], weights / totals[winner], 0.0)
