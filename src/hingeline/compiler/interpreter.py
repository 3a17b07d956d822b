"""Runs a kernel's graph on traced values, for its first item. It works out what is known, and builds the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.compiler.arguments import element_at, first_slots
from hingeline.compiler.assumptions import constant_result
from hingeline.compiler.builder import current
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
)
from hingeline.compiler.values import Value, apply, cast, operand, select, value_of


class GraphInterpreter:
    """`values` are those that a `Call` would take. A subclass says what memory, branches and loops become."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.known: dict[GraphNode, Any] = {}
        self.arguments: dict[int, Any] = {0: 1}
        for slot, value in zip(first_slots(values), values, strict=False):
            sizes = (*value.shape, *value.strides) if isinstance(value, np.ndarray) else ()
            self.arguments |= enumerate((value, *sizes), slot)

    def load(self, address: Address, base: Any, dtype: DType) -> Any:
        raise NotImplementedError

    def store(self, address: Address, base: Any, value: Any) -> None:
        raise NotImplementedError

    def branch(self, condition: Value, then: Block, otherwise: Block) -> Sequence[Any]:
        raise NotImplementedError

    def loop(self, loop: Loop) -> Sequence[Any]:
        raise NotImplementedError

    def value(self, node: GraphNode) -> Any:
        return node.data if node.op == "constant" else self.known[node]

    def run(self, block: Block) -> tuple[Any, ...]:
        for statement in block.statements:
            match statement:
                case GraphNode():
                    self.known[statement] = self.evaluate(statement, list(map(self.value, statement.operands)))
                case MemoryStore(address, base, GraphNode() as value):
                    self.store(address, self.value(base) if base else 0, self.value(value))
                case Branch(condition, then, otherwise, results) if isinstance(self.value(condition), Value):
                    self.known |= zip(results, self.branch(self.value(condition), then, otherwise), strict=True)
                case Branch(condition, then, otherwise, results):
                    self.known |= zip(results, self.run(then if self.value(condition) else otherwise), strict=True)
                case Loop():
                    self.known |= zip(statement.results, self.loop(statement), strict=True)
                case Invocation(name):
                    current().invoke(name)
        return tuple(map(self.value, block.outputs))

    def iterate(self, loop: Loop, carried: Sequence[Any]) -> tuple[tuple[Any, ...], tuple[Any, ...], Any]:
        """One iteration: what it carries to the next, its outputs, and whether there is a next."""
        self.known |= zip((one.node for one in loop.carried), carried, strict=True)
        outputs = self.run(loop.body)
        return tuple(self.value(one.following) for one in loop.carried), outputs, self.value(loop.again)

    def evaluate(self, node: GraphNode, xs: list[Any]) -> Any:
        if node.op != "load":
            return rebuilt(node, xs)
        address: Address = node.data
        if address.buffer.slot is None and address.buffer.contents is None:
            if not isinstance(number := self.arguments[address.offset], np.ndarray):
                return number
            address = Address(MemoryBuffer(address.offset), 0, address.stored)  # a 0-d array stands in for a number
        return self.load(address, sum(xs), node.dtype)

    def array_of(self, buffer: MemoryBuffer) -> NDArray[Any]:
        array: NDArray[Any] = (
            self.arguments[buffer.slot] if buffer.slot else np.frombuffer(buffer.contents or b"", "u1")
        )
        return array

    def bytes_a_unit(self, buffer: MemoryBuffer) -> int:
        return int(self.arguments[buffer.stride_slot]) if buffer.stride_slot else buffer.unit

    def element(self, address: Address, base: int) -> Any:
        """What the array holds there now."""
        start_bytes = (address.offset + base) * self.bytes_a_unit(address.buffer)
        return element_at(self.array_of(address.buffer), start_bytes, address.stored)


def rebuilt(node: GraphNode, xs: list[Any]) -> Any:
    """The same operation on other operands. It is not a load."""
    if not any(isinstance(x, Value) for x in xs) and (found := constant_result(node, xs)) is not None:
        return found
    builder = current()
    match node.op:
        case "index":
            return 0
        case "any":
            return xs[0]
        case "cast":
            return cast(xs[0], node.dtype)
        case "select":
            return select(xs[0], xs[1], xs[2], node.data)
        case "not" | "and" | "or" if node.dtype == DType.BOOL:
            return value_of(builder.logic(node.op, *map(operand, xs)))
        case "hash":
            return Value(builder.node("hash", node.dtype, builder.cast(operand(xs[0]), node.dtype), data=node.data))
        case "mul" if node.data:
            return Value(
                builder.node("mul", node.dtype, *(builder.cast(operand(x), node.dtype) for x in xs), data=True)
            )
        case "mul" | "fma":
            is_zero = any(not isinstance(x, Value) and x == 0 for x in xs[:2])
            return sum(xs[2:], cast(0, node.dtype) if is_zero else xs[0] * xs[1])
    return apply(node.op, *xs)
