import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hingeline import HingelineError, sweep


def inputs(*cases, **options):
    return sweep(lambda _: {}, *cases, **options)


def test_cases_are_in_the_order_of_nested_loops():
    table = inputs({"name": ["a", "b"], "flaps": [0, 1]}, grid={"x": range(3), "y": [0.5, 1.5]}, repeats=2)
    loops = itertools.product(range(2), [("a", 0), ("b", 1)], range(3), [0.5, 1.5])
    assert list(table) == ["case", "seed", "name", "flaps", "x", "y"]
    assert list(zip(*list(table.values())[2:], strict=True)) == [(*listed, x, y) for _, listed, x, y in loops]
    assert table["case"].tolist() == list(range(24))


@given(st.integers(0, 2**64), st.integers(1, 300), st.integers(1, 300))
def test_a_seed_depends_only_on_the_studys_seed_and_the_cases_number(seed, few, more):
    short, long = inputs(repeats=few, seed=seed), inputs(grid={"x": range(few + more)}, seed=seed)
    assert short["seed"].tolist() == long["seed"][:few].tolist()
    assert len({*long["seed"], *inputs(repeats=few, seed=seed + 1)["seed"]}) == 2 * few + more


def test_draws_follow_their_distributions_and_not_each_other():
    table = inputs(random={"a": stats.norm(3, 2), "b": stats.norm(3, 2), "c": stats.uniform(1, 4)}, repeats=5000)
    assert stats.kstest(table["a"], stats.norm(3, 2).cdf).pvalue > 0.001
    assert stats.kstest(table["c"], stats.uniform(1, 4).cdf).pvalue > 0.001
    assert abs(np.corrcoef(table["a"], table["b"])[0, 1]) < 0.05
    assert inputs(random={"b": stats.norm(3, 2)}, repeats=9)["b"].tolist() == table["b"][:9].tolist()
    assert inputs(random={"b": stats.norm(3, 2)}, seed=1)["b"] != table["b"][0]


@pytest.mark.parametrize("count", [1, 5])
def test_every_kind_of_distribution_is_seeded(count):
    random = {
        "wind": stats.multivariate_normal([0, 5, 0]),
        "new": stats.Normal(mu=2),
        "text": lambda rng, count: rng.choice(["wet", "dry"], count),
    }
    first, second = (inputs(random=random, repeats=count) for _ in range(2))
    assert first["wind"].shape == (count, 3)
    assert all(np.array_equal(first[name], second[name]) for name in random)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cases": [1, 2]}, "cases must be a dictionary"),
        ({"cases": {"a": [1, 2], "b": [1]}}, "each of the 2 cases, but has 1"),
        ({"grid": {"a": 3}}, "a lone value"),
        ({"grid": {"a": "text"}}, "a lone value"),
        ({"grid": {"a": []}}, "one or more"),
        ({"grid": {1: [1]}}, "text for its names"),
        ({"grid": {"a": [[1], [1, 2]]}}, "different lengths"),
        ({"grid": {"a": [object()]}}, "name or index"),
        ({"cases": {"a": np.ma.masked_equal([1, -999], -999)}}, "has masked values"),
        ({"grid": {"a": stats.norm()}}, "Pass it as random"),
        ({"grid": {"case": [1]}}, "another name"),
        ({"grid": {"seed": [0.5]}}, "whole numbers"),
        ({"grid": {"a": [1]}, "random": {"a": stats.norm()}}, "given twice"),
        ({"grid": dict.fromkeys("abcdefgh", range(1000))}, "up to 10,000,000"),
        ({"grid": {"a": range(10**12)}}, "up to 10,000,000"),
        ({"random": {"a": [1, 2]}}, "A list goes in grid"),
        ({"random": {"a": stats.norm(0, -1)}}, "could not be drawn from"),
        ({"random": {"a": lambda rng, count: 1.0}}, "a lone value"),
        ({"repeats": 0}, "repeats must be a whole number"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"workers": 1000}, "from 1 to 256"),
        ({"batch_size": 2.5}, "batch_size must be a whole number"),
        ({"ray": "auto"}, "ray.init"),
        ({"checkpoint": True}, "name of a folder"),
    ],
)
def test_bad_input_gets_one_line(options, message):
    with pytest.raises(HingelineError, match=message) as caught:
        inputs(**options)
    assert "\n" not in str(caught.value)
