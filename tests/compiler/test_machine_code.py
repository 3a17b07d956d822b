"""Object code for each kind of processor, and its cache."""

import struct

import llvmlite.binding as llvm
import numpy as np
import pytest

from hingeline.common import cache as disk_cache
from hingeline.compiler import machine_code
from hingeline.compiler.kernel import Call, traced
from hingeline.compiler.llvm_ir import module_for
from hingeline.simulation.compiling import compile_model
from tests.support.kernels import Compiled, define, in_python, random_rows
from tests.support.random_programs import random_program
from tests.support.toys import brick

AVX2 = "x86_64-unknown-linux-gnu", "haswell", ""
AVX512 = "x86_64-unknown-linux-gnu", "skylake-avx512", ""
ARM = "aarch64-unknown-linux-gnu", "generic", ""
SERIES = """
def program(row, shared):
    row.x = math.exp(row.x) + math.log(row.y) * math.sin(row.z) - math.atan2(row.x, math.cos(row.y)) // row.z
    row.n = round(math.sqrt(row.x)) % row.m
"""


@pytest.fixture(scope="module", autouse=True)
def _all_targets():
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()


def undefined_symbols(elf):
    """Their names. A function of the C library would be one, and would differ between systems."""
    (start,), (size, count) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<HH", elf, 58)
    sections = [struct.unpack_from("<IIQQQQI", elf, start + size * number) for number in range(count)]
    ((*_, offset, length, link),) = (section for section in sections if section[1] == 2)
    names, symbols = elf[sections[link][4] :], struct.iter_unpack("<IBBHQQ", elf[offset : offset + length])
    return [names[name:].partition(b"\0")[0] for name, _, _, section, *_ in symbols if name and not section]


def test_a_processor_that_lacks_an_instruction_shows_as_an_undefined_symbol():
    module = module_for(Compiled(define(SERIES)["program"]).kernel.program, 1)
    assert b"floor" in undefined_symbols(machine_code.object_code(module, 1, (AVX2[0], "x86-64", "")))


@pytest.mark.parametrize(("target", "register"), [(AVX2, "%ymm"), (AVX512, "%zmm"), (ARM, ".4s")])
def test_each_processor_gets_its_own_vectors_and_needs_no_library(target, register):
    for text, bits, width in ((random_program(3), 64, 8), (SERIES, 64, 1), (SERIES, 64, 8), (SERIES, 32, 16)):
        module = module_for(Compiled(define(text)["program"], bits).kernel.program, width)
        assert undefined_symbols(machine_code.object_code(module, width, target)) == []
    machine = llvm.Target.from_triple(target[0]).create_target_machine(cpu=target[1])
    assert register in machine.emit_assembly(llvm.parse_assembly(module))


@pytest.mark.parametrize(("target", "bits"), [(AVX2, 64), (AVX512, 32), (ARM, 64)])
def test_the_trainers_step_needs_no_library(target, bits):
    """One kernel serves every aircraft of a flight model."""
    module = module_for(compile_model(brick(), "prop").kernel(bits)[0].program, 512 // bits)
    assert undefined_symbols(machine_code.object_code(module, 512 // bits, target)) == []


def _scatter(index, places, table, is_odd, has_odd):
    place = places[index]
    table[place, 1] += place
    if place % 2:
        is_odd[place], has_odd[0] = True, True


@pytest.mark.parametrize("target", [AVX2, AVX512, ARM])
def test_each_lane_writes_to_its_own_place_in_an_array(target):
    places, table, is_odd, has_odd = np.arange(9, 1, -1), np.ones((10, 2), "f4"), np.zeros(10, bool), np.zeros(1, bool)
    kernel, values = traced(_scatter, places, table, is_odd, has_odd)
    assert undefined_symbols(machine_code.object_code(module_for(kernel.program, 8), 8, target)) == []
    Call(kernel, 8, 8, values).run()
    assert table.T.tolist() == [[1] * 10, [1, 1, *range(3, 11)]]
    assert np.flatnonzero(is_odd).tolist() == [3, 5, 7, 9] and has_odd[0]


def runs_rightly(factor=2):
    program, rows = define(f"def program(row, shared):\n    row.x *= {factor}")["program"], random_rows(3)
    return Compiled(program).in_machine_code(rows) == in_python(program, rows)


def test_the_same_code_is_taken_from_the_cache(monkeypatch):
    assert runs_rightly()
    monkeypatch.delattr(machine_code, "object_code")
    assert runs_rightly()


@pytest.mark.parametrize("damage", [lambda _: b"", lambda x: x[:-1], lambda x: x[:100] + bytes(100) + x[200:]])
def test_a_damaged_entry_is_made_again(damage, cache):
    assert runs_rightly()
    (entry,) = cache.iterdir()
    entry.write_bytes(damage(whole := entry.read_bytes()))
    assert runs_rightly()
    assert entry.read_bytes() == whole


def test_an_entry_or_a_folder_that_cannot_be_written_is_no_error(cache):
    cache.touch()
    assert runs_rightly()
    cache.unlink()
    assert runs_rightly()
    (entry,) = cache.iterdir()
    entry.unlink()
    entry.mkdir()
    assert runs_rightly()


def test_the_cache_stays_bounded(cache, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_ENTRIES", 3)
    assert all(map(runs_rightly, range(2, 8)))
    assert len(list(cache.iterdir())) == 3
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 2.5 * max(entry.stat().st_size for entry in cache.iterdir()))
    assert runs_rightly(9)
    assert len(list(cache.iterdir())) == 2
