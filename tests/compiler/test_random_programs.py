"""Python, the graph before and after its passes, and machine code of each width all give exactly the same."""

import pytest

from tests.support.kernels import Compiled, define, in_python, random_rows
from tests.support.random_programs import random_program


def check(seed, bits, has_source=True, is_users=True, rounds=False):
    text = random_program(seed, has_source, is_users, rounds)
    program = define(text, has_source, __name__="cell" if is_users else "hingeline.cell")["program"]
    rows, compiled = random_rows(21, seed), Compiled(program, bits)
    expected = compiled.in_graph(rows) if rounds and bits == 32 else in_python(program, rows)
    assert compiled.in_graph(rows[:4], is_optimised=False) == expected[:4], text
    assert compiled.in_graph(rows[:4]) == expected[:4], text
    assert compiled.in_machine_code(rows, width=1) == expected, text
    assert compiled.in_machine_code(rows) == expected, text
    assert compiled.in_machine_code(rows[3:], threads=3) == expected[3:], text


@pytest.mark.parametrize("seed", range(7))
def test_a_users_program(seed):
    check(seed, 32 if seed % 2 else 64)


@pytest.mark.parametrize("seed", range(100, 106))
def test_the_packages_own_code_whose_products_are_fused_and_indices_trusted(seed):
    check(seed, 32 if seed % 2 else 64, is_users=False)


@pytest.mark.parametrize("seed", range(202, 206))
def test_a_users_arithmetic_rounds_as_pythons_does_and_in_float32_as_numpys(seed):
    check(seed, 32 if seed % 2 else 64, rounds=True)


@pytest.mark.parametrize("seed", range(300, 306))
def test_a_program_with_no_source(seed):
    check(seed, 32 if seed % 2 else 64, has_source=False)
