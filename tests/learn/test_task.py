import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hingeline.learn.task import BatchRng
from hingeline.simulation.reset import splitmix64


def test_branches_are_splitmix64s_published_sequence():
    found = splitmix64(np.array([1234567], np.uint64), np.arange(2)).tolist()
    assert found == [6457827717110365317, 3203168211198807973]


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=20))
def test_a_keys_draws_do_not_depend_on_its_neighbours(keys):
    together, alone = BatchRng(np.array(keys, np.uint64)), BatchRng(np.array(keys[-1:], np.uint64))
    for draw in (lambda d: d.uniform(2, 3), lambda d: d.normal(size=(2, 3)), lambda d: d.choice([4, 5, 6])):
        np.testing.assert_array_equal(draw(together)[-1], draw(alone)[0])
