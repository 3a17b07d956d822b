"""A specialised graph, written in each language, gives what Python does."""

import json

import numpy as np
import pytest

from hingeline.compiler import source_code
from hingeline.compiler.graph import Branch, Loop, statements_within
from hingeline.compiler.kernel import traced
from hingeline.compiler.specialise import FlatProgram, invoke, numbers_in
from hingeline.export.languages import LANGUAGES, generated_code
from hingeline.physics.maths import hash_bits
from tests.support.kernels import SHARED, Compiled, define, in_python, random_rows
from tests.support.random_programs import random_program
from tests.support.toolchains import run_c, run_csharp, run_node

WITH_COMPILERS_SLOW = ["js", *(pytest.param(name, marks=pytest.mark.slow) for name in ("c", "csharp"))]
MAINS = {
    "js": "const m = Float64Array.from([START]); CALLS console.log(m.join(' '));",
    "c": 'int main(void) { static double m[] = {START}; CALLS for (size_t n = 0; n < sizeof m / 8; n++) printf("%.17g ", m[n]); }',  # noqa: E501
    "csharp": 'static void Main() { double[] m = {START}; CALLS foreach (var x in m) Console.Write(x.ToString("G17") + " "); }',  # noqa: E501
}


def run(program, language, folder, names, longest_function=None):
    """The variables after those routines have run in turn."""
    chosen = LANGUAGES[language]
    if longest_function:
        chosen = chosen._replace(dialect=chosen.dialect._replace(longest_function=longest_function))
    code, count = generated_code(program, chosen)
    start = np.pad(program.variables.numbers(), (0, count - program.variables.size))
    main = MAINS[language].replace("START", json.dumps(start.tolist())[1:-1])
    text = code + main.replace("CALLS", "".join(f"{name}(m);" for name in names))
    if language == "js":
        printed = run_node(folder, text)
    elif language == "c":
        headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stdbool", "stdio", "stdlib"))
        printed = run_c(folder, headers + text, flags=("-O0", "-Wno-unused"))
    else:
        printed = run_csharp(folder, f"using System; class Program {{ {text} }}")
    return np.array(printed.split(), float)[: program.variables.size]


@pytest.fixture(scope="module")
def random_routines():
    program, expected = FlatProgram(), []
    for seed in range(12):
        function = define(random_program(seed, True, seed % 2 == 0, False))["program"]
        compiled, row = Compiled(function), random_rows(1, seed)

        def add(values, compiled=compiled, seed=seed):
            column = program.variables.add(values[-1][:, :1].copy())
            program.add(f"routine{seed}", compiled.kernel.program, [*compiled.constants(SHARED), column])

        compiled.run(row, add)
        expected += [x for values in sorted(in_python(function, row)[0].items(), key=row_order) for x in values[1]]
    return program, expected


def row_order(item):
    return ["x", "y", "z", "n", "m", "flag", "vector", "values", "others"].index(item[0])


@pytest.mark.parametrize("language", WITH_COMPILERS_SLOW)
@pytest.mark.parametrize("longest_function", [None, 12])
def test_random_programs_whole_and_cut_into_short_functions(random_routines, language, longest_function, tmp_path):
    program, expected = random_routines
    assert run(program, language, tmp_path, program.routines, longest_function).tolist() == expected


def hash_all(index, counters, hashes):
    for n in range(len(counters)):
        for k in range(3):
            hashes[n, k] = hash_bits(counters[n], 21 * k)


@pytest.mark.parametrize("language", WITH_COMPILERS_SLOW)
def test_each_language_hashes_as_python_does(language, tmp_path):
    program = FlatProgram()
    counters = program.variables.add(np.array([0, 1, 2**32, 2**53 - 1, *np.random.default_rng(0).integers(2**52, size=8)], float))  # fmt: skip  # noqa: E501
    kernel, values = traced(hash_all, counters, program.variables.add(np.zeros((len(counters), 3))))
    program.add("hash_all", kernel.program, values)
    found = run(program, language, tmp_path, ["hash_all"])[len(counters) :]
    assert found.tolist() == [hash_bits(counter, 21 * k) for counter in counters for k in range(3)]


weigh = define(
    """
def weigh(index, is_on, weights, xs):
    if is_on:
        for n in range(len(weights)):
            xs[0] += weights[n] * xs[1 + n % 2]
""",
    __name__="hingeline.cell",  # a user's product with 0 is kept, since it may be NaN
)["weigh"]


def specialised(weights):
    program = FlatProgram()
    kernel, values = traced(weigh, 1, weights, program.variables.add(np.array([0.0, 2.0, 3.0])))
    program.add("weigh", kernel.program, values)
    return program


def test_constants_are_folded_in_and_a_short_loop_is_unrolled(tmp_path):
    program = specialised(np.array([0.5, 0.0, 0.0, 4.0]))
    assert not any(isinstance(statement, Branch | Loop) for statement in statements_within(program.routines["weigh"]))
    assert program.constants.size == 0
    assert source_code.source_code(program, source_code.C).functions.count(" * ") == 2
    assert run(program, "js", tmp_path, ["weigh"])[0] == 13.0


def test_a_long_loop_stays_one_and_reads_a_table(tmp_path):
    program = specialised(np.arange(5000.0))
    assert len(statements_within(program.routines["weigh"])) < 50
    assert run(program, "js", tmp_path, ["weigh"])[0] == np.arange(5000.0) @ np.resize([2.0, 3.0], 5000)


def double(index, xs):
    xs[0] *= 2.0


def call_double(index, xs):
    xs[0] = 3.0
    invoke("twice")
    xs[1] = xs[0]
    if xs[1] > 0.0:
        invoke("twice")
    xs[2] = xs[0]
    xs[0] = 0.0


def test_a_routine_sees_what_one_that_it_invokes_has_written(tmp_path):
    program = FlatProgram()
    xs = program.variables.add(np.zeros(3))
    for name, function in (("twice", double), ("outer", call_double)):
        kernel, values = traced(function, xs)
        program.add(name, kernel.program, values)
    assert run(program, "js", tmp_path, ["outer"]).tolist() == [0.0, 6.0, 12.0]


def test_ints_and_bools_among_floats_become_floats():
    mixed = np.array([1.5, -0.0, 0.0, 0.0, np.inf, 1e-300])
    mixed.view(np.int64)[2:4] = 7, -1
    assert numbers_in(mixed).tolist() == [1.5, 0.0, 7.0, -1.0, np.inf, 1e-300]
