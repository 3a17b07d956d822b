"""Runs `function(row, shared)` over a batch in every way that there is: in Python, as a graph, and as machine code."""

import copy
import itertools
import linecache
import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Annotated, NamedTuple

import numpy as np

from hingeline.common.devices import cupy
from hingeline.compiler.arguments import Signature
from hingeline.compiler.builder import building
from hingeline.compiler.cuda_call import CudaCall
from hingeline.compiler.cuda_source import cuda_source
from hingeline.compiler.kernel import TILE_BITS, Call, Kernel
from hingeline.compiler.memory import read, row_records
from hingeline.compiler.schemas import list_places, pack, row_fields
from hingeline.compiler.tracer import call
from hingeline.physics.vectors import Vec3
from tests.support.graph_interpreter import interpret

_cell_numbers = itertools.count()


class Row:
    """What each item has to itself."""

    x: float
    y: float
    z: float
    n: int
    m: int
    flag: bool
    vector: Vec3
    values: Annotated[list[float], "things"]
    others: Annotated[list[float], "things"]


class Thing(NamedTuple):
    number: int
    weight: float


class Shared(NamedTuple):
    gain: float = 1.5
    count: int = 3
    switch: bool = True
    knots: Sequence[float] = (0.5, -2.0, 3.25, 7.0)
    things: Sequence[Thing] = (Thing(0, 0.75), Thing(1, -1.5), Thing(2, 2.0))


SHARED = Shared()


def random_rows(count, seed=0, things=3):
    """In sixteenths, which float32 holds exactly."""
    rng = np.random.default_rng(seed)

    def floats(size):
        return (rng.integers(-128, 128, size) / 16).tolist()

    def row():
        x, y, z, *vector = floats(6)
        n, m, flag = rng.integers((-6, 0, 0), (7, 5, 2)).tolist()
        lists = {"values": floats(things), "others": floats(things)}
        return SimpleNamespace(x=x, y=y, z=z, n=n, m=m, flag=bool(flag), vector=Vec3(*vector), **lists)

    return [row() for _ in range(count)]


def rows_with(things=3, **columns):
    rows = random_rows(len(next(iter(columns.values()))), things=things)
    for name, column in columns.items():
        for row, value in zip(rows, column, strict=True):
            setattr(row, name, value)
    return rows


def define(text, has_source=True, **names):
    """The names that the text defines, when it is run as a notebook's cell is, or with no source as at a prompt."""
    file = f"<cell {next(_cell_numbers)}>"
    if has_source:
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    namespace = {"__name__": "cell", "math": math, "np": np, "Vec3": Vec3, **names}
    exec(compile(text, file, "exec"), namespace)
    return namespace


def in_python(function, rows, shared=SHARED):
    rows = copy.deepcopy(rows)
    for row in rows:
        function(row, shared)
    return [{name: np.ravel(value).astype(float).tolist() for name, value in vars(row).items()} for row in rows]


class Compiled:
    """Each way to run it gives, for each row, a dict of lists of floats, as `in_python` does."""

    def __init__(self, function, bits=64, shared=SHARED):
        self.function, self.bits, self.shared, self.tile = function, bits, shared, TILE_BITS // bits
        self.kernel = Kernel(self._trace, bits)

    def constants(self, shared):
        return pack(Shared, shared, self.bits), np.array(list_places([Row], {"things": len(shared.things)}))

    def _trace(self, signature):
        shared, places = (signature.constants(self.bits, example) for example in self.constants(self.shared))
        call(self.function, *row_records([Row], signature.rows(), places, self.bits), read(Shared, shared))

    def in_graph(self, rows, is_optimised=True):
        if is_optimised:
            return self.run(rows, lambda values: interpret(self.kernel.program, len(rows), values))
        with building(self.bits) as builder:
            self._trace(Signature())
        return self.run(rows, lambda values: interpret(builder.scope.block, len(rows), values))

    def in_machine_code(self, rows, width=None, threads=1):
        def run(values):
            bound = Call(self.kernel, width or self.tile, len(rows), values)
            bound.run() if threads == 1 else bound.run_on_threads(threads)

        return self.run(rows, run)

    def in_cuda(self, rows, is_unrolled):
        """Needs the `cupy` fixture."""

        def run(values):
            *constants, table = values
            copy = cupy().asarray(table)
            addresses = np.array([[row.data.ptr] for row in copy])
            source = cuda_source(self.kernel.program, [*constants, addresses], len(constants) * is_unrolled)
            CudaCall(source, len(rows), [*constants, addresses]).run()
            table[:] = copy.get()

        return self.run(rows, run)

    def run(self, rows, run):
        (fields,) = row_fields([Row], {"things": len(self.shared.things)})
        table = np.zeros((sum(field.rows for field in fields), -(-len(rows) // self.tile) * self.tile))
        views = {
            name: table[first : first + size].view(np.int64 if kind in (int, bool) else f"f{self.bits // 8}")
            for name, kind, first, size in fields
        }
        for column, row in enumerate(rows):
            for name, view in views.items():
                view[:, column] = getattr(row, name)
        run([*self.constants(self.shared), table])
        return [{name: view[:, n].astype(float).tolist() for name, view in views.items()} for n in range(len(rows))]
