"""The compiled maths, against the C library's."""

import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.extending import intrinsic

from hingeline.compiler.lanes import TILE_BITS, working_lanes
from hingeline.compiler.register import register_laws


def _lanes(array):
    return working_lanes(TILE_BITS // array.dtype.bitwidth)


def _address(context, builder, kind, array):
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, _lanes(kind).vector.as_pointer())


@intrinsic
def load(_typing, array):
    def emit(context, builder, _, args):
        return builder.load(_address(context, builder, array, args[0]), align=4)

    return _lanes(array)(array), emit


@intrinsic
def store(_typing, array, value):
    def emit(context, builder, _, args):
        builder.store(args[1], _address(context, builder, array, args[0]), align=4)
        return context.get_dummy_value()

    return numba.types.none(array, value), emit


def formulas(x, y):
    size = abs(x) + 1e-9
    return (
        math.sin(x), math.cos(x), math.exp(x), math.log(size), math.atan2(y, x), math.tanh(x), size**1.7, x**3, x**2.0,
        math.sqrt(size), max(x, y) - min(x, 2), (x > y) * 3 + -x / 2,
    )  # fmt: skip


@pytest.fixture(scope="module")
def on_lanes():
    register_laws()
    compiled = numba.njit(formulas)

    @numba.njit
    def run(x, y, out):
        for row, value in enumerate(compiled(load(x), load(y))):
            store(out[row], value)

    return run


def tiles(width, most):
    numbers = st.floats(-most, most).map(lambda x: round(x, 9) + 0.0)
    return st.lists(st.tuples(numbers, numbers), min_size=width, max_size=width)


def check(on_lanes, pairs, dtype, **tolerances):
    x, y = np.array(pairs, dtype).T.copy()
    found = np.empty((12, len(x)), dtype)
    on_lanes(x, y, found)
    wanted = [formulas(*pair) for pair in zip(x.tolist(), y.tolist(), strict=True)]
    np.testing.assert_allclose(found.T, wanted, **tolerances)


@given(tiles(8, 200))
def test_each_lane_gets_what_python_would(on_lanes, pairs):
    check(on_lanes, pairs, np.float64, rtol=1e-9, atol=1e-10)


@given(tiles(16, 20))
def test_float32_lanes_lose_only_their_last_digits(on_lanes, pairs):
    check(on_lanes, pairs, np.float32, rtol=1e-5, atol=3e-6)
