"""Fit factors on maximum lift, drag and propeller efficiency, so that an aircraft meets its handbook's figures."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from hingeline.aircraft.aircraft import BOUNDS, Aircraft, Fit
from hingeline.aircraft.description import Handbook
from hingeline.aircraft.engines import Propeller
from hingeline.analysis import performance
from hingeline.analysis.report import evaluator_for
from hingeline.common.arrays import Floats
from hingeline.common.least_squares import broyden_least_squares
from hingeline.simulation.forces import ForceEvaluator

_DIFFERENCE = 0.1  # in a factor: enough to stand out from the grids of speeds on which the figures are found
_SETTLED = 0.025  # in tolerances: the fit stops when no figure would change by more
_FigureWith = Callable[[Fit, str], float | None]


def _first(pair: tuple[float, float] | None) -> float | None:
    return pair[0] if pair else None


# How each figure is found, and the share by which handbooks' own figures are uncertain.
_FIGURES: dict[str, tuple[Callable[[ForceEvaluator], float | None], float]] = {
    "stall_speed_m_s": (performance.stall_speed, 0.05),
    "stall_speed_flaps_m_s": (lambda evaluator: performance.stall_speed(evaluator, flaps=1.0), 0.05),
    "top_speed_m_s": (performance.top_speed, 0.03),
    "best_climb_m_s": (lambda evaluator: _first(performance.best_climb(evaluator)), 0.08),
    "best_glide_ratio": (lambda evaluator: _first(performance.best_glide(evaluator)), 0.12),
}
_STALLS = ("stall_speed_m_s", "stall_speed_flaps_m_s")
_POWERED = ("top_speed_m_s", "best_climb_m_s")


def _figure(evaluator: ForceEvaluator, name: str, handbook: Handbook) -> float | None:
    if name == "top_speed_m_s" and handbook.top_speed_altitude_m:
        return performance.top_speed(evaluator, handbook.top_speed_altitude_m)
    return _FIGURES[name][0](evaluator)


def fit_to_handbook(aircraft: Aircraft) -> Fit:
    """The stall speeds set the maximum lift; then top speed, climb and glide set the drag and propeller efficiency."""
    description = aircraft.description
    evaluator_with = cache(lambda fit: evaluator_for(replace(aircraft, fit=fit)))
    figure = cache(lambda fit, name: _figure(evaluator_with(fit), name, description.handbook))
    wanted = [name for name in _FIGURES if getattr(description.handbook, name) is not None]
    inapplicable = [*_POWERED] * (not description.engines) + ["stall_speed_flaps_m_s"] * (
        not performance.has_flaps(evaluator_with(Fit()))
    )
    given = [name for name in wanted if name not in inapplicable]
    stalls, others = ([name for name in given if (name in _STALLS) == is_stall] for is_stall in (True, False))
    has_propeller = any(isinstance(engine, Propeller) for engine in description.engines)
    fits_propeller = has_propeller and any(name in _POWERED for name in given)
    fit = _fit_factors(figure, description.handbook, Fit(), ["max_lift"], stalls)
    factors = ["drag", "propeller_efficiency"][: 1 + fits_propeller]
    if has_propeller and len(others) > len(factors):  # only all three figures can tell the two drags apart
        factors.append("drag_due_to_lift")
    fit = _fit_factors(figure, description.handbook, fit, factors, others)
    evaluator, found = evaluator_with(fit), {name: figure(fit, name) for name in given}
    reasons = [
        (name, _why_not_met(evaluator, name, found.get(name), getattr(description.handbook, name))) for name in wanted
    ]
    return replace(
        fit,
        figures=tuple(name for name in given if found[name] is not None),
        not_fitted=tuple((name, reason) for name, reason in reasons if reason),
    )


def _why_not_met(evaluator: ForceEvaluator, name: str, ours: float | None, handbook: float) -> str:
    if ours is None:
        return performance.why_missing(evaluator, name)
    if abs(ours / handbook - 1) > _FIGURES[name][1]:
        return f"the best fit to all the figures gives {ours:.3g}, and the handbook {handbook:.3g}"
    return ""


def _fit_factors(figure: _FigureWith, handbook: Handbook, start: Fit, factors: list[str], figures: list[str]) -> Fit:
    """Bounded least squares on the figures' relative errors, each over its tolerance."""
    if not figures:
        return start
    wanted, tolerances = np.array([(getattr(handbook, name), _FIGURES[name][1]) for name in figures]).T
    # Weak regularisation toward no change. A propeller's efficiency is better known than the drag.
    weights = np.array([0.4 if name == "propeller_efficiency" else 0.2 for name in factors])

    def with_factors(values: Floats) -> Fit:
        return replace(start, **dict(zip(factors, values.round(3).tolist(), strict=True)))

    def residuals(values: Floats) -> Floats:
        found = np.array([figure(with_factors(values), name) for name in figures], float)
        return np.append((found / wanted - 1) / tolerances, weights * (values - 1))

    bounds, ones = np.array([BOUNDS[name] for name in factors]).T, np.ones(len(factors))
    return with_factors(broyden_least_squares(residuals, ones, bounds, _DIFFERENCE, _SETTLED))
