"""Bounded nonlinear least squares in a few unknowns, where each evaluation is costly."""

from collections.abc import Callable
from itertools import product

import numpy as np

from hingeline.common.arrays import Floats

_MOST_STEPS = 12


def broyden_least_squares(
    residuals: Callable[[Floats], Floats], start: Floats, bounds: Floats, difference: float, tolerance: float
) -> Floats:
    """Gauss-Newton steps, on a Jacobian that is found once by differences and then updated by Broyden's formula.

    `bounds` has the lowest values and the highest. A residual is NaN where it does not exist, which is worse than
    any error. Changes within the tolerance are noise: it stops at a step that would make no greater one, and does not
    move an unknown whose `difference` makes none.
    """

    def differences(x: Floats, errors: Floats) -> Floats:
        changes = np.nan_to_num([residuals(x + step) - errors for step in difference * np.eye(len(x))]).T
        return np.asarray(changes / difference * (np.abs(changes).max(axis=0) > tolerance))

    x, errors = start, residuals(start)
    jacobian, reach = differences(x, errors), np.inf
    for _ in range(_MOST_STEPS):
        step = _bounded_solution(jacobian, -np.nan_to_num(errors), np.clip(bounds - x, -reach, reach))
        if np.abs(jacobian @ step).max() <= tolerance:
            break
        tried = residuals(x + step)
        jacobian += np.outer(np.nan_to_num(tried - errors - jacobian @ step), step) / (step @ step)
        if _cost(tried) >= _cost(errors):
            reach = np.abs(step).max() / 2
            continue
        if (np.isnan(tried) != np.isnan(errors)).any():
            jacobian = differences(x + step, tried)
        x, errors = x + step, tried
    return x


def _cost(errors: Floats) -> tuple[int, float]:
    return int(np.isnan(errors).sum()), float(np.nansum(errors**2))


def _bounded_solution(matrix: Floats, target: Floats, bounds: Floats) -> Floats:
    """Linear least squares: the best of all the ways of leaving each unknown free or holding it at a bound."""
    candidates = []
    for held in product(*((np.nan, low, high) for low, high in bounds.T)):
        x, is_free = np.nan_to_num(held), np.isnan(held)
        x[is_free] = np.linalg.lstsq(matrix[:, is_free], target - matrix @ x)[0]
        candidates.append(np.clip(x, bounds[0], bounds[1]))
    return np.asarray(min(candidates, key=lambda x: float(np.linalg.norm(matrix @ x - target))))
