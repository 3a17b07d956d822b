"""Runs a graph one item at a time, as graph.py defines it. Any access outside a buffer is an error."""

import math
import operator
from fractions import Fraction

import numpy as np

from hingeline.compiler.graph import Branch, DType, Loop, MemoryStore
from hingeline.physics.maths import hash_bits

TYPES = {DType.BOOL: np.bool_, DType.INT: np.int64, DType.FLOAT32: np.float32, DType.FLOAT64: np.float64}


def _fma(a, b, c):
    if not all(map(math.isfinite, (a, b, c))):
        return a * b + c
    return float(Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c)))


def _quotient(a, b):
    assert b not in (0, -1)
    return int(Fraction(int(a), int(b)))


OPERATIONS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq", "ne")},
    **{name: getattr(np, name) for name in ("sqrt", "floor", "exp", "log", "sin", "cos")},
    "atan2": np.arctan2,
    "div": operator.truediv,
    "quotient": _quotient,
    "fma": _fma,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "select": lambda chooser, a, b: a if chooser else b,
    "cast": lambda x: x,
    "any": lambda x: x,
    "frexp": lambda x: math.frexp(x)[1] - 1,
    "ldexp": lambda x: np.exp2(float(x)),
}


def interpret(program, count, values):
    """`values` are those of a `Call`, with contiguous arrays. They are changed in place."""
    slots, arrays = [count], {}
    for value in values:
        if isinstance(value, np.ndarray):
            arrays[len(slots)] = value
            slots += [0, *value.shape, *value.strides]
        else:
            slots.append(np.float64(value).view(np.int64) if isinstance(value, float) else value)
    arrays[None] = np.array(slots, np.int64)
    with np.errstate(all="ignore"):
        for index in range(count):
            _Item(arrays, index).run(program, {})


class _Item:
    def __init__(self, arrays, index):
        self.arrays, self.index = arrays, index

    def element(self, address, base):
        buffer, dtype, units = address.buffer, np.dtype(address.stored), address.offset + int(base)
        memory = self.arrays[buffer.slot] if buffer.contents is None else buffer.contents
        start = units * memory.strides[0] + self.index * dtype.itemsize if buffer.has_lanes else units * buffer.unit
        return np.frombuffer(memory, dtype, 1, start)

    def run(self, block, known):
        """`known` has only the nodes in scope, so a use of any other is an error."""

        def value(node, known=known):
            return TYPES[node.dtype](node.data) if node.op == "constant" else known[node]

        def define(nodes, xs):
            assert [TYPES[node.dtype] for node in nodes] == list(map(type, xs))
            return dict(zip(nodes, xs, strict=True))

        for statement in block.statements:
            if isinstance(statement, MemoryStore):
                if statement.value:
                    base = value(statement.base) if statement.base else 0
                    self.element(statement.address, base)[0] = value(statement.value)
            elif isinstance(statement, Branch):
                side = statement.then if value(statement.condition) else statement.otherwise
                known |= define(statement.results, self.run(side, dict(known)))
            elif isinstance(statement, Loop):
                nodes, xs = [one.node for one in statement.carried], [value(one.first) for one in statement.carried]
                while True:
                    outputs = self.run(statement.body, inner := known | define(nodes, xs))
                    if not value(statement.again, inner):
                        break
                    xs = [value(one.following, inner) for one in statement.carried]
                known |= define(statement.results, outputs)
            else:
                known[statement] = TYPES[statement.dtype](self.compute(statement, list(map(value, statement.operands))))
        return list(map(value, block.outputs))

    def compute(self, node, xs):
        if node.op == "index":
            return self.index
        if node.op == "load":
            return self.element(node.data, sum(xs))[0]
        if node.op == "hash":
            return hash_bits(xs[0], node.data)
        assert len(set(map(type, xs[node.op == "select" :]))) == 1
        return OPERATIONS[node.op](*xs)
