"""The compiled maths, against the C library's."""

import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.extending import intrinsic

from hingeline.physics.compiled.lanes import LANES, VECTOR, WIDTH
from hingeline.physics.compiled.register import register_laws


def _address(context, builder, kind, array):
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, VECTOR.as_pointer())


@intrinsic
def load(_typing, array):
    return LANES(array), lambda context, builder, _, args: builder.load(
        _address(context, builder, array, args[0]), align=8
    )


@intrinsic
def store(_typing, array, value):
    def emit(context, builder, _, args):
        builder.store(args[1], _address(context, builder, array, args[0]), align=8)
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


@given(
    st.lists(st.tuples(*[st.floats(-200, 200).map(lambda x: round(x, 9) + 0.0)] * 2), min_size=WIDTH, max_size=WIDTH)
)
def test_each_lane_gets_what_python_would(on_lanes, pairs):
    x, y = np.array(pairs).T.copy()
    found = np.empty((12, WIDTH))
    on_lanes(x, y, found)
    np.testing.assert_allclose(found.T, [formulas(*pair) for pair in pairs], rtol=1e-9, atol=1e-10)
