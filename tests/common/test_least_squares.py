import numpy as np
import pytest
from scipy.optimize import least_squares

from hingeline.common.least_squares import broyden_least_squares

ONES, BOUNDS = np.ones(3), np.array([[0.6, 0.5, 0.8], [1.5, 2.0, 1.2]])


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_the_minimum_that_scipy_does_for_power_laws_within_bounds(seed):
    random = np.random.default_rng(seed)
    exponents, best = 0.5 * np.eye(3) + random.uniform(-0.15, 0.15, (3, 3)), random.uniform(0.7, 1.4, 3)

    def residuals(x):
        return np.prod((x / best) ** exponents, axis=1) - 1

    found = broyden_least_squares(residuals, ONES, BOUNDS, 0.05, 1e-5)
    assert found == pytest.approx(least_squares(residuals, ONES, bounds=BOUNDS).x, abs=0.01)


def test_it_stays_where_the_residuals_exist():
    found = broyden_least_squares(lambda x: np.where(x < 1.3, x - 2, np.nan), ONES[:1], BOUNDS[:, :1], 0.05, 1e-3)
    assert 1.28 < found[0] < 1.3


def test_a_residual_that_never_exists_does_not_stop_the_others_being_met():
    found = broyden_least_squares(lambda x: np.append(x - 1.1, np.nan), ONES, BOUNDS, 0.05, 1e-6)
    assert found == pytest.approx(1.1)


def test_it_does_not_follow_a_slope_that_is_only_noise():
    found = broyden_least_squares(lambda x: np.array([x[0] - 1.1, 2 + 1e-3 * x[1]]), ONES, BOUNDS, 0.05, 1e-3)
    assert found == pytest.approx([1.1, 1, 1])
