"""Partial evaluation: folds a kernel's constant arguments into its graph, and moves the rest into one flat array.

The result needs no pointers, so it can be written as source code in any language.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats
from hingeline.compiler import control
from hingeline.compiler.assumptions import constant_result
from hingeline.compiler.builder import building, current
from hingeline.compiler.graph import (
    Address,
    Block,
    Branch,
    DType,
    GraphNode,
    Invocation,
    Loop,
    MemoryBuffer,
    MemoryStore,
    statements_within,
)
from hingeline.compiler.kernel import first_slots
from hingeline.compiler.optimise import optimise
from hingeline.compiler.tracer import Native
from hingeline.compiler.values import Value, apply, cast, operand, select, value_of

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


class _Specialiser:
    """Interprets a graph on traced values: what is known is worked out, and the rest is built again."""

    def __init__(self, program: FlatProgram, values: Sequence[Any]) -> None:
        self._program, self._known = program, dict[GraphNode, Any]()
        self._tables: dict[object, int] = {}
        self._arguments: dict[int, Any] = {0: 1}
        for slot, value in zip(first_slots(values), values, strict=False):
            sizes = (*value.shape, *value.strides) if isinstance(value, np.ndarray) else ()
            self._arguments |= enumerate((value, *sizes), slot)

    def _value(self, node: GraphNode) -> Any:
        return node.data if node.op == "constant" else self._known[node]

    def run(self, block: Block) -> tuple[Any, ...]:
        for statement in block.statements:
            match statement:
                case GraphNode():
                    self._known[statement] = self._evaluate(statement, list(map(self._value, statement.operands)))
                case MemoryStore(address, base, GraphNode() as value):
                    place = self._locate(address, self._value(base) if base else 0)
                    assert place[0].buffer is VARIABLES, "An array that is written must be among the variables."
                    current().store(*place, operand(self._value(value)))
                case Branch(condition, then, otherwise, results):
                    sides = (lambda side=side: self.run(side) for side in (then, otherwise))
                    self._known |= zip(results, control.branch(self._value(condition), *sides), strict=True)
                case Loop():
                    self._known |= zip(statement.results, self._loop(statement), strict=True)
                case Invocation(name):
                    current().invoke(name)
        return tuple(map(self._value, block.outputs))

    def _evaluate(self, node: GraphNode, xs: list[Any]) -> Any:
        if not any(isinstance(x, Value) for x in xs) and (found := constant_result(node, xs)) is not None:
            return found
        match node.op:
            case "index":
                return 0
            case "any":
                return xs[0]
            case "load":
                return self._load(node, sum(xs))
            case "cast":
                return cast(xs[0], node.dtype)
            case "select":
                return select(*xs)
            case "not" | "and" | "or" if node.dtype == DType.BOOL:
                return value_of(current().logic(node.op, *map(operand, xs)))
            case "hash":
                return Value(
                    current().node("hash", node.dtype, current().cast(operand(xs[0]), node.dtype), data=node.data)
                )
            case "fma":
                return _product(xs[0], xs[1], node.dtype) + xs[2]
            case "mul" if not node.data:
                return _product(xs[0], xs[1], node.dtype)
        return apply(node.op, *xs)

    def _array_of(self, buffer: MemoryBuffer) -> NDArray[Any]:
        array: NDArray[Any] = self._arguments[buffer.slot or 0]
        return array

    def _bytes_a_unit(self, buffer: MemoryBuffer) -> int:
        return int(self._arguments[buffer.stride_slot]) if buffer.stride_slot else buffer.unit

    def _load(self, node: GraphNode, base: Any) -> Any:
        address: Address = node.data
        if address.buffer.contents is not None:
            return self._look_up(node, address.offset + base)
        if address.buffer.slot is None:
            if not isinstance(number := self._arguments[address.offset], np.ndarray):
                return number
            address = Address(MemoryBuffer(address.offset), 0, address.stored)
        array = self._array_of(address.buffer)
        if isinstance(base, Value) or self._program.variables.slot_of(array) is not None:
            return value_of(current().load(*self._locate(address, base), node.dtype))
        start, size = (address.offset + base) * self._bytes_a_unit(address.buffer), int(address.stored[1])
        return np.frombuffer(array, address.stored, 1, start).item() if 0 <= start <= array.nbytes - size else 0

    def _look_up(self, node: GraphNode, offset_bytes: Any) -> Any:
        """In a table that is part of the graph."""
        buffer, stored = node.data.buffer, np.dtype(node.data.stored)
        if (key := (buffer, stored)) not in self._tables:
            table = np.frombuffer(buffer.contents, stored).astype(float)
            self._tables[key] = self._program.constants.size
            self._program.constants.add(np.where(np.abs(table) < 1e-300, 0.0, table))  # or it would be taken for an int
        index = current().cast(operand(apply("quotient", offset_bytes, stored.itemsize)), DType.INT)
        return value_of(current().load(Address(CONSTANTS, self._tables[key], node.data.stored), index, node.dtype))

    def _locate(self, address: Address, base: Any) -> tuple[Address, GraphNode | None]:
        array, unit = self._array_of(address.buffer), self._bytes_a_unit(address.buffer)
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

    def _loop(self, loop: Loop) -> tuple[Any, ...]:
        """Unrolled, if the number of iterations is known and the result is short."""

        def iterate(variables: control.Variables) -> tuple[control.Variables, Any]:
            self._known |= zip((carried.node for carried in loop.carried), variables["carried"], strict=True)
            outputs, following = self.run(loop.body), tuple(self._value(x.following) for x in loop.carried)
            return {"carried": following, "outputs": outputs}, self._value(loop.again)

        first = {"carried": tuple(self._value(carried.first) for carried in loop.carried)}
        scope, variables, again, size = current().scope, first, True, 0
        before = scope.copy()
        while again is True and size <= _MOST_UNROLLED:
            done = len(scope.block.statements)
            variables, again = iterate(variables)
            size += 1 + len(statements_within(Block(scope.block.statements[done:])))
        if again is not False:
            scope.roll_back_to(before)
            variables = control.loop(loop, first, iterate, set())
        outputs: tuple[Any, ...] = variables["outputs"]
        return outputs


def _product(a: Any, b: Any, dtype: DType) -> Any:
    """A term whose constant factor is zero is dropped."""
    return cast(0, dtype) if any(not isinstance(x, Value) and x == 0 for x in (a, b)) else a * b


def _split_sum(x: Any) -> tuple[int, Any]:
    """An int as a known part and a traced one, or None."""
    if not isinstance(x, Value):
        return x, None
    if x.node.op == "add" and any(term.op == "constant" for term in x.node.operands):
        known, traced = sorted(x.node.operands, key=lambda term: term.op != "constant")
        more, rest = _split_sum(Value(traced))
        return known.data + more, rest
    return 0, x
