"""Partial evaluation: folds a kernel's constant arguments into its graph, and moves the rest into one flat array.

The result needs no pointers, so it can be written as source code in any language.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats
from hingeline.compiler import control
from hingeline.compiler.builder import building, current
from hingeline.compiler.graph import (
    Address,
    Block,
    DType,
    GraphNode,
    Loop,
    MemoryBuffer,
    statements_within,
)
from hingeline.compiler.interpreter import GraphInterpreter
from hingeline.compiler.library import Native
from hingeline.compiler.optimise import optimise
from hingeline.compiler.values import Value, apply, operand, value_of

VARIABLES, CONSTANTS = MemoryBuffer(1, has_lanes=True), MemoryBuffer(2, is_constant=True)
"""The only buffers of a specialised graph. Both hold float64, whatever the type that an address says is stored."""

invoke = Native(lambda name: current().invoke(name))
"""In traced code, runs another of the program's routines."""

_MOST_UNROLLED = 200  # statements from one loop; more makes the code longer and no faster
_LARGEST_INT = 2**40


class FlatArray:
    """NumPy arrays laid end to end. Each must be contiguous, with each element at the start of 8 bytes."""

    def __init__(self) -> None:
        self._placed: list[tuple[NDArray[Any], int]] = []
        self.size = 0

    def add(self, array: NDArray[Any]) -> NDArray[Any]:
        assert array.flags.c_contiguous and array.nbytes % 8 == 0
        self._placed.append((array, self.size))
        self.size += array.nbytes // 8
        return array

    def slot_of(self, view: NDArray[Any]) -> int | None:
        """Of its first element, if it is part of an array that was added."""
        for array, slot in self._placed:
            if 0 <= (offset := view.ctypes.data - array.ctypes.data) < array.nbytes:
                return slot + _whole_slots(offset)
        return None

    def numbers(self) -> Floats:
        return numbers_in(*(array for array, _ in self._placed))


def numbers_in(*arrays: NDArray[Any]) -> Floats:
    """Each 8 bytes as a float. An int or a bool is told by its bits, which as a float's are subnormal or NaN."""
    bits = np.frombuffer(b"".join(array.tobytes() for array in arrays), np.int64)
    return np.where((bits > -_LARGEST_INT) & (bits < _LARGEST_INT), bits, bits.view(np.float64))


class FlatProgram:
    """Routines that take no arguments, and share one array of variables and one of constants."""

    def __init__(self) -> None:
        self.variables, self.constants = FlatArray(), FlatArray()
        self.routines: dict[str, Block] = {}

    def add(self, name: str, graph: Block, values: Sequence[Any]) -> None:
        """A kernel's graph for its first item, with the values that a `Call` would take.

        Whatever is not among the `variables` is folded in. A 0-d array of them may stand in for a number.
        """
        with building() as builder:
            _Specialiser(self, values).run(graph)
        self.routines[name] = optimise(builder.scope.block)


def _whole_slots(size_bytes: int) -> int:
    assert size_bytes % 8 == 0, "Each element must start at a multiple of 8 bytes."
    return size_bytes // 8


class _Specialiser(GraphInterpreter):
    def __init__(self, program: FlatProgram, values: Sequence[Any]) -> None:
        super().__init__(values)
        self._program, self._tables = program, dict[object, int]()

    def load(self, address: Address, base: Any, dtype: DType) -> Any:
        if not isinstance(base, Value) and self._program.variables.slot_of(self.array_of(address.buffer)) is None:
            return self.element(address, base)
        place = self._locate(address, base) if address.buffer.contents is None else self._in_table(address, base)
        return value_of(current().load(*place, dtype))

    def store(self, address: Address, base: Any, value: Any) -> None:
        place = self._locate(address, base)
        assert place[0].buffer is VARIABLES, "An array that is written must be among the variables."
        current().store(*place, operand(value))

    def branch(self, condition: Value, then: Block, otherwise: Block) -> Sequence[Any]:
        results: Sequence[Any] = control.branch(condition, lambda: self.run(then), lambda: self.run(otherwise))
        return results

    def loop(self, loop: Loop) -> Sequence[Any]:
        """Unrolled, if the number of iterations is known and the result is short."""

        def body(variables: control.Variables) -> tuple[control.Variables, Any]:
            carried, outputs, again = self.iterate(loop, variables["carried"])
            return {"carried": carried, "outputs": outputs}, again

        first = {"carried": tuple(self.value(carried.first) for carried in loop.carried)}
        scope, variables, again, size = current().scope, first, True, 0
        before = scope.copy()
        while again is True and size <= _MOST_UNROLLED:
            done = len(scope.block.statements)
            variables, again = body(variables)
            size += 1 + len(statements_within(Block(scope.block.statements[done:])))
        if again is not False:
            scope.roll_back_to(before)
            variables = control.loop(loop, first, body, set())
        return variables["outputs"]

    def _locate(self, address: Address, base: Any) -> tuple[Address, GraphNode | None]:
        array, unit = self.array_of(address.buffer), self.bytes_a_unit(address.buffer)
        buffer, first = VARIABLES, self._program.variables.slot_of(array)
        if first is None:
            buffer, constants = CONSTANTS, self._program.constants
            if constants.slot_of(array) is None:
                constants.add(array)
            first = constants.slot_of(array) or 0
        known, traced = _split_sum(base)
        if traced is not None:
            traced = operand(traced * (unit // 8) if unit % 8 == 0 else apply("quotient", traced * unit, 8))
        offset = first + _whole_slots((address.offset + known) * unit)
        return Address(buffer, offset, address.stored, f"{address.buffer.slot} {address.region}"), traced

    def _in_table(self, address: Address, base: Value) -> tuple[Address, GraphNode]:
        """For a table that is part of the graph."""
        if (key := (address.buffer, address.stored)) not in self._tables:
            table = self.array_of(address.buffer).view(address.stored).astype(float)
            self._tables[key] = self._program.constants.size
            self._program.constants.add(np.where(np.abs(table) < 1e-300, 0.0, table))  # or it would be taken for an int
        index = apply("quotient", base + address.offset, int(address.stored[1]))
        return Address(CONSTANTS, self._tables[key], address.stored), index.node


def _split_sum(x: Any) -> tuple[int, Any]:
    """An int as a known part and a traced one, or None."""
    if not isinstance(x, Value):
        return x, None
    if x.node.op == "add" and any(term.op == "constant" for term in x.node.operands):
        known, traced = sorted(x.node.operands, key=lambda term: term.op != "constant")
        more, rest = _split_sum(Value(traced))
        return known.data + more, rest
    return 0, x
