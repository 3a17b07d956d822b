"""A kernel as a pure function, with no memory, branch or loop. This is the form that is differentiated."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from hingeline.common.errors import HingelineError
from hingeline.compiler.builder import building, current
from hingeline.compiler.graph import Address, Block, DType, GraphNode, Loop, MemoryBuffer, SelectKind
from hingeline.compiler.interpreter import GraphInterpreter, rebuilt
from hingeline.compiler.values import Value, cast, negate, operand, select, value_of

_MOST_UNCERTAIN_ITERATIONS = 64


class TooLargeError(Exception):
    """The function would have more operations than were allowed."""


class PureFunction(NamedTuple):
    inputs: list[GraphNode]
    nodes: list[GraphNode]
    """In order. A load among them is from a constant table, at an index that varies."""
    outputs: list[GraphNode]

    def __call__(self, xs: Sequence[Any], operate: Callable[[GraphNode, list[Any]], Any] | None = None) -> list[Any]:
        """By default, on traced values."""
        known = dict(zip(self.inputs, xs, strict=True))
        for node in self.nodes:
            operands = [x.data if x.op == "constant" else known[x] for x in node.operands]
            known[node] = (operate or _traced)(node, operands)
        return [x.data if x.op == "constant" else known[x] for x in self.outputs]


def _traced(node: GraphNode, xs: list[Any]) -> Any:
    if node.op == "load":
        return value_of(current().load(node.data, current().cast(operand(xs[0]), DType.INT), node.dtype))
    return rebuilt(node, xs)


def pure_function(body: Callable[[list[Value]], Sequence[Any]], count: int) -> PureFunction:
    """Of `count` floats. `body` may use only operators, `select` and `run_every_side`."""
    inputs = [GraphNode("input", DType.FLOAT64, True) for _ in range(count)]
    with building() as builder:
        outputs = [builder.cast(operand(x), DType.FLOAT64) for x in body(list(map(Value, inputs)))]
    needed = needed_by(outputs)
    return PureFunction(inputs, [x for x in builder.scope.block.statements if x in needed], outputs)


def needed_by(nodes: Sequence[GraphNode], needed: set[GraphNode] | None = None) -> set[GraphNode]:
    """Those nodes and all that they depend on, added to any that are `needed` already."""
    needed, waiting = set() if needed is None else needed, list(nodes)
    while waiting:
        if (node := waiting.pop()) not in needed:
            needed.add(node)
            waiting += node.operands
    return needed


def address_of(array: NDArray[Any], slot: int) -> int:
    """A key of the memory that `run_every_side` takes."""
    return int(array.ctypes.data) + 8 * slot


def run_every_side(
    graph: Block, values: Sequence[Any], memory: Mapping[int, Any], tables: Mapping[int, MemoryBuffer], limit: int
) -> dict[int, Any]:
    """Runs both sides of each branch and selects between them, and unrolls each loop. Returns the memory after.

    `memory` has values that stand in for the arrays' own, by their addresses. An array that is read at an index that
    varies becomes part of the graph, unless `tables` has a buffer for its address: that is read as it is, with no
    stand-ins. `limit` is the most operations to build.
    """
    interpreter = _EverySide(values, dict(memory), tables, limit)
    interpreter.run(graph)
    return interpreter.memory


class _EverySide(GraphInterpreter):
    def __init__(
        self, values: Sequence[Any], memory: dict[int, Any], tables: Mapping[int, MemoryBuffer], limit: int
    ) -> None:
        super().__init__(values)
        self.memory, self._given_tables, self._tables = memory, tables, dict(tables)
        self._limit, self._condition = limit, True

    def evaluate(self, node: GraphNode, xs: list[Any]) -> Any:
        if len(current().scope.block.statements) > self._limit:
            raise TooLargeError
        if node.op == "any":  # a region that can be skipped has the right value without it, but not the right slope
            return True
        if node.op == "select" and node.data == SelectKind.FLUSH:
            return xs[2]
        return super().evaluate(node, xs)

    def _key(self, address: Address, base: int) -> int:
        return int(self.array_of(address.buffer).ctypes.data) + (address.offset + base) * self.bytes_a_unit(
            address.buffer
        )

    def load(self, address: Address, base: Any, dtype: DType) -> Any:
        if not isinstance(base, Value):
            key = self._key(address, base)
            return cast(self.memory[key] if key in self.memory else self.element(address, base), dtype)
        array, unit = self.array_of(address.buffer), address.buffer.unit
        if (start := int(array.ctypes.data)) not in self._tables:
            self._tables[start] = MemoryBuffer(None, unit, is_constant=True, contents=array.tobytes())
        # A side that is not taken may have any index.
        index = select(self._condition, base + address.offset, 0)
        found = _traced(GraphNode("load", dtype, True, (), Address(self._tables[start], 0, address.stored)), [index])
        for key, stand_in in self.memory.items() if start not in self._given_tables else ():
            if 0 <= key - start < array.nbytes:
                found = select(index == (key - start) // unit, cast(stand_in, dtype), found)
        return found

    def store(self, address: Address, base: Any, value: Any) -> None:
        before = value if self._condition is True else self.load(address, base, current().common_type(operand(value)))
        self.memory[self._key(address, base)] = select(self._condition, value, before)

    def _where(self, condition: Any, action: Callable[[], Any]) -> Any:
        """On a side that is not taken a product may be NaN, so it is marked as a user's, whose slope allows that."""
        builder, outer = current(), self._condition
        was_users_code, self._condition = builder.is_users_code, outer & condition
        builder.is_users_code |= isinstance(condition, Value)
        found = action()
        self._condition, builder.is_users_code = outer, was_users_code
        return found

    def branch(self, condition: Value, then: Block, otherwise: Block) -> Sequence[Any]:
        sides = (
            self._where(condition, lambda: self.run(then)),
            self._where(negate(condition), lambda: self.run(otherwise)),
        )
        return [select(condition, a, b) for a, b in zip(*sides, strict=True)]

    def loop(self, loop: Loop) -> Sequence[Any]:
        carried, outputs, goes_on = self.iterate(loop, [self.value(one.first) for one in loop.carried])
        uncertain = 0
        while goes_on is not False:
            if (uncertain := uncertain + isinstance(goes_on, Value)) > _MOST_UNCERTAIN_ITERATIONS:
                raise HingelineError(
                    f"A hook's loop may repeat over {_MOST_UNCERTAIN_ITERATIONS} times, as the flight decides, so it "
                    "cannot be differentiated. Write it over a range, with a break."
                )
            carried, latest, again = self._where(goes_on, lambda now=carried: self.iterate(loop, now))  # type: ignore[misc]
            outputs, goes_on = (
                tuple(select(goes_on, a, b) for a, b in zip(latest, outputs, strict=True)),
                goes_on & again,
            )
        return outputs
