import numpy as np
import pytest

from hingeline.common.regression import stepwise_regression


def test_it_finds_the_few_columns_that_make_the_targets_even_if_a_sum_of_them_looks_best_at_first():
    random = np.random.default_rng(0)
    columns = random.normal(size=(400, 30))
    columns[:, 0] = columns[:, 3] + columns[:, 7] + 0.3 * columns[:, 0]
    columns[:, 1] = 0.0
    targets = columns[:, [3, 7]] @ [[2.0, 1.0], [2.5, 1.0]] + 1e-3 * random.normal(size=(400, 2))
    found = stepwise_regression(columns, targets, 0.01)
    assert list(found) == [3, 7]
    assert np.array(list(found.values())) == pytest.approx(np.array([[2.0, 1.0], [2.5, 1.0]]), abs=1e-3)
    assert stepwise_regression(columns, 1e-4 * targets, 0.01) == {}
