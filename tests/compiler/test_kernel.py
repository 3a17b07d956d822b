"""Kernels never go stale, and run alike on any width, batch size and number of threads."""

import os
import runpy
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

import numpy as np
import pytest

from hingeline.compiler import kernel
from hingeline.compiler.kernel import bind
from hingeline.compiler.source import is_ours
from hingeline.physics import maths
from tests.support.kernels import Compiled, Shared, define, in_python, random_rows

READS_EVERYTHING = """
import types
SIZE, TABLE, NESTED, settings = 1.0, np.ones(3), {"tables": ([1.0], np.ones(2))}, types.SimpleNamespace(gain=2.0)

def helper(x, table=np.ones(2)):
    return x * table[0]

def made(scale):
    return lambda x: x * scale
scaled = made(2.0)

def program(row, shared):
    row.x = scaled(helper(SIZE)) + TABLE[row.m] + NESTED["tables"][0][0] + NESTED["tables"][1][0] + settings.gain
"""


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize(
    "edit",
    [
        "SIZE = 2.0",
        "del SIZE",
        "TABLE[1] = 0",
        "NESTED['tables'][0][0] = 0.0",
        "NESTED['tables'][1][0] = 0.0",
        "settings.gain = 0.0",
        "helper = abs",
        "helper.__defaults__[0][0] = 0.0",
        "helper.__code__ = (lambda x, table: x).__code__",  # as a notebook's autoreload does
        "scaled.__closure__[0].cell_contents = 3.0",
    ],
)
def test_a_kernel_no_longer_suits_once_what_it_read_has_changed(edit, has_source):
    names = define(READS_EVERYTHING, has_source)
    compiled = Compiled(names["program"])
    exec("SIZE, TABLE, unused = 2 / 2, np.ones(3), 5", names)
    assert compiled.kernel.suits(*compiled.constants(Shared(gain=9.0, knots=[], things=[])))
    exec(edit, names)
    assert not compiled.kernel.suits(*compiled.constants(Shared()))


def test_a_kernel_suits_only_the_lengths_that_it_unrolled():
    compiled = Compiled(define("def program(row, shared):\n    row.x = sum(shared.knots)")["program"])
    assert compiled.kernel.suits(*compiled.constants(Shared(knots=[9.0] * 4, things=[])))
    assert not compiled.kernel.suits(*compiled.constants(Shared(knots=[9.0] * 5)))


@pytest.mark.parametrize("edited", ["def program(row, shared):\n    row.x = 2.0\n", "def program(:", ""])
def test_a_file_that_is_edited_after_its_import_gives_the_code_that_was_imported(edited, tmp_path):
    (file := tmp_path / "module.py").write_text("def program(row, shared):\n    row.x = 1.0\n", encoding="utf-8")
    program = runpy.run_path(str(file))["program"]
    file.write_text(edited, encoding="utf-8")
    assert Compiled(program).in_machine_code(random_rows(1))[0]["x"] == [1.0]


def test_a_users_wrapper_of_our_function_is_the_users():
    assert is_ours(maths.clip)
    assert not is_ours(wraps(maths.clip)(lambda *_: 0.0))


def _uneven(row, shared):
    while abs(row.x) > 0.01:
        row.x, row.y = 0.7 * np.sin(row.x), row.y + np.exp(row.x) * np.arctan2(row.z, row.y)


@pytest.mark.parametrize("bits", [64, 32])
def test_widths_batch_sizes_and_threads_agree_bit_for_bit(bits):
    compiled, rows = Compiled(_uneven, bits), random_rows(203)
    expected = compiled.in_machine_code(rows, width=1)
    for count, threads in ((203, 1), (203, 2), (203, 7), (16, 4), (1, 2), (17, 1)):
        assert compiled.in_machine_code(rows[-count:], threads=threads) == expected[-count:]


def test_threads_may_compile_and_run_at_once():
    def run(number):
        program, rows = define(f"def f(row, shared):\n    row.x *= {number % 2 + 2}")["f"], random_rows(40, number)
        return Compiled(program).in_machine_code(rows, threads=2) == in_python(program, rows)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(run, range(8)))


def test_the_calling_thread_does_it_all_when_the_pool_has_shut_down(monkeypatch):
    (pool := ThreadPoolExecutor()).shutdown()
    monkeypatch.setattr(kernel, "_workers", lambda _: pool)
    compiled, rows = Compiled(_uneven), random_rows(40)
    assert compiled.in_machine_code(rows, threads=3) == compiled.in_machine_code(rows)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_while_a_thread_compiles_can_compile_and_use_threads():
    compiled, rows, is_held = Compiled(_uneven), random_rows(40), threading.Event()
    expected = compiled.in_machine_code(rows, threads=2)

    def hold():
        with kernel.compiling:
            is_held.set()
            threading.Event().wait(0.1)

    threading.Thread(target=hold).start()
    is_held.wait()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(60)
            os._exit(compiled.in_machine_code(rows, width=1, threads=2) != expected)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def _gather(index, scale, records, columns, table):
    record = records[index]
    record.total = scale * (table[index, 1] + columns[index].speed) + record.sizes[1]
    columns[index].is_fast = columns[index].speed > 1


def test_bind_takes_numbers_records_and_arrays_with_any_strides():
    records = np.zeros(3, [("total", "f4"), ("sizes", "i8", 2)])
    records["sizes"] = 10, 20
    columns = {"speed": np.arange(6.0)[::2], "is_fast": np.zeros(3, bool)}
    bound = bind(_gather, 3, np.float32(1), records, columns, np.arange(6.0).reshape(2, 3).T[::-1])
    bound.set(0, 2)  # an int, where a float was bound
    bound.run()
    assert records["total"].tolist() == [30, 32, 34]
    assert columns["is_fast"].tolist() == [False, True, True]
