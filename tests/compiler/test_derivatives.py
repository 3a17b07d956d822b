"""Forward and reverse slopes of traced functions, against their closed forms."""

import math

import numpy as np
import pytest

from hingeline.common.errors import HingelineError
from hingeline.compiler.kernel import traced
from hingeline.compiler.pure_function import address_of, pure_function, run_every_side
from hingeline.physics.maths import any_lane, clip, first_order_lag, maximum
from hingeline.simulation.gradients.kernels import FunctionKernels

TABLE = np.array([0.0, 1.0, 4.0, 9.0, 16.0, 25.0, 36.0])


def slopes(function, points):
    """The values, and the slopes by x and y of `function(x, y)` at each point. Both directions must agree."""

    def program(index, xs):
        xs[index, 2] = function(xs[index, 0], xs[index, 1])

    numbers = np.zeros((1, 3))
    kernel, values = traced(program, numbers)

    def body(xs):
        memory = {address_of(numbers, n): x for n, x in enumerate(xs)}
        return [run_every_side(kernel.program, values, memory, {}, 10_000)[address_of(numbers, 2)]]

    kernels, rows = FunctionKernels(pure_function(body, 2), 2, np.zeros(1), 1), np.array(points, float).T
    forward = kernels.jacobian(rows, 0, 2)[:, 0].T
    np.testing.assert_allclose(kernels.reverse(np.vstack([rows, np.ones(len(points))])).T, forward, rtol=1e-13)
    return kernels.value(rows)[0], forward


def test_each_operation():
    def function(x, y):
        return math.sin(x * y) + math.exp(-x) / y - math.log(y) * math.cos(x) + math.atan2(x, y) + math.sqrt(y) * abs(x)

    x, y = np.random.default_rng(0).uniform((-2, 0.2), 2, (50, 2)).T
    by_x = y * np.cos(x * y) - np.exp(-x) / y + np.log(y) * np.sin(x) + y / (x * x + y * y) + np.sqrt(y) * np.sign(x)
    by_y = x * np.cos(x * y) - np.exp(-x) / y**2 - np.cos(x) / y - x / (x * x + y * y) + 0.5 * abs(x) / np.sqrt(y)
    np.testing.assert_allclose(slopes(function, np.c_[x, y])[1], np.c_[by_x, by_y], atol=1e-11)


def test_a_side_that_is_not_taken_spoils_nothing():
    def function(x, y):
        total = y * math.sqrt(x) if x > 0 else y
        if y != 0:
            total += x * math.log(abs(y)) / y
        return total

    assert slopes(function, [(-4, 0), (0, 0), (4, 0)])[1].tolist() == [[0, 1], [0, 1], [0, 2]]


def test_a_region_that_is_skipped_at_zero_and_a_lag_that_has_ended_keep_their_slopes():
    def function(x, y):
        shortcut = 3.0 * x if any_lane(x != 0.0) else 0.0
        return shortcut + first_order_lag(y, 0.0, 3.0, 1.0)

    assert slopes(function, [(0, 0)])[1].tolist() == [[3, 0.75]]


def test_the_slopes_at_kinks():
    assert slopes(lambda x, y: maximum(x, 0.0) + clip(y, 0.0, 1.0), [(0, 0), (0, 1)])[1].tolist() == [[0.5, 1]] * 2
    assert slopes(lambda x, y: x * math.hypot(x, y) + math.atan2(x, y) + abs(y), [(0, 0)])[1].tolist() == [[0, 0]]


def test_a_table_and_a_loop_that_ends_as_the_values_decide():
    def function(x, y):
        power = 1.0
        for _ in range(10):
            power *= y
            if power > 5.0:
                break
        return np.interp(x, np.arange(7.0), TABLE) + power

    values, found = slopes(function, [(0.5, 2), (4.5, 3), (9, 1), (-1e300, 6)])
    assert values.tolist() == [8.5, 29.5, 37, 6]
    assert found.tolist() == [[1, 12], [9, 6], [0, 10], [0, 1]]


def test_a_loop_with_no_bound_is_refused():
    def function(x, y):
        while x < y:
            x *= 2.0
        return x

    with pytest.raises(HingelineError, match="over a range"):
        slopes(function, [(1, 2)])
