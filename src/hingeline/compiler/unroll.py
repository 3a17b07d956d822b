"""Folds the sizes and switches that are known into a graph for one lane, and unrolls the loops that they bound.

Floats stay data, and no arithmetic on them changes. Most addresses become fixed, so a GPU can use registers for them.
"""

from collections.abc import Callable, Sequence

from hingeline.compiler.assumptions import constant_result
from hingeline.compiler.graph import (
    Address,
    Block,
    Branch,
    Carried,
    DType,
    GraphNode,
    Loop,
    MemoryStore,
    Statement,
)
from hingeline.compiler.optimise import remove_dead_code

_MOST_UNROLLED = 12_000  # statements from one loop: about 40 panels


def unrolled(program: Block, known_int: Callable[[Address], int | None]) -> Block:
    """`known_int` gives the int at an address, or None if it is data."""
    copy = _Unroller(known_int).block(program)
    remove_dead_code(copy)
    return copy


def _constant(dtype: DType, value: int) -> GraphNode:
    return GraphNode("constant", dtype, False, (), value)


class _Unroller:
    def __init__(self, known_int: Callable[[Address], int | None]) -> None:
        self._known_int, self._size = known_int, 0
        self._copies: dict[GraphNode, GraphNode] = {}

    def _copy_of(self, node: GraphNode) -> GraphNode:
        return self._copies.get(node, node)

    def _declare(self, nodes: Sequence[GraphNode]) -> list[GraphNode]:
        self._copies |= {node: GraphNode(node.op, node.dtype, node.varying) for node in nodes}
        return [self._copies[node] for node in nodes]

    def block(self, block: Block) -> Block:
        statements: list[Statement] = []
        return Block(statements, self._inline(block, statements))

    def _inline(self, block: Block, into: list[Statement]) -> list[GraphNode]:
        """Returns the block's outputs."""
        for statement in block.statements:
            before = len(into)
            match statement:
                case GraphNode():
                    self._copies[statement] = self._expression(statement, into)
                    self._size += len(into) - before
                case MemoryStore(address, base, GraphNode() as value):
                    into.append(MemoryStore(*self._place(address, base), self._copy_of(value)))
                case Branch():
                    self._branch(statement, into)
                case Loop() if not self._unroll(statement, into):
                    into.append(self._loop(statement))
        return list(map(self._copy_of, block.outputs))

    def _place(self, address: Address, base: GraphNode | None) -> tuple[Address, GraphNode | None]:
        base = base and self._copy_of(base)
        if base and base.op == "constant":
            return address._replace(offset=address.offset + base.data), None
        return address, base

    def _expression(self, node: GraphNode, into: list[Statement]) -> GraphNode:
        operands, data = tuple(map(self._copy_of, node.operands)), node.data
        known = [x for x in operands if x.op == "constant" and not x.dtype.is_float]
        if node.op == "load":
            data, base = self._place(data, node.operands[0] if operands else None)
            if not base and data.stored == "i8" and (number := self._known_int(data)) is not None:
                return _constant(node.dtype, number)
            operands = (base,) if base else ()
        elif node.op == "any":
            return operands[0]
        elif node.op == "select" and operands[0] in known:
            return operands[1 if operands[0].data else 2]
        elif known and len(known) == len(operands) and not node.dtype.is_float:
            return _constant(node.dtype, constant_result(node, [x.data for x in operands]) or 0)
        elif known and node.op in ("and", "or") and node.dtype == DType.BOOL:
            decides = bool(known[0].data) == (node.op == "or")
            return known[0] if decides else operands[operands[0] is known[0]]
        into.append(copy := GraphNode(node.op, node.dtype, node.varying, operands, data))
        return copy

    def _branch(self, branch: Branch, into: list[Statement]) -> None:
        if (condition := self._copy_of(branch.condition)).op == "constant":
            outputs = self._inline(branch.then if condition.data else branch.otherwise, into)
            self._copies |= zip(branch.results, outputs, strict=True)
        else:
            then, otherwise = self.block(branch.then), self.block(branch.otherwise)
            into.append(Branch(condition, then, otherwise, self._declare(branch.results)))

    def _unroll(self, loop: Loop, into: list[Statement]) -> bool:
        """It adds nothing, and returns False, if the number of iterations is data or the result is too long."""
        start, statements = self._size, list[Statement]()
        values = [self._copy_of(carried.first) for carried in loop.carried]
        while self._size - start < _MOST_UNROLLED:
            self._copies |= zip((carried.node for carried in loop.carried), values, strict=True)
            outputs, again = self._inline(loop.body, statements), self._copy_of(loop.again)
            if again.op != "constant":
                break
            if not again.data:
                self._copies |= zip(loop.results, outputs, strict=True)
                into += statements
                return True
            values, self._size = [self._copy_of(carried.following) for carried in loop.carried], self._size + 1
        self._size = start
        return False

    def _loop(self, loop: Loop) -> Loop:
        firsts = [self._copy_of(carried.first) for carried in loop.carried]
        nodes, body = self._declare([carried.node for carried in loop.carried]), self.block(loop.body)
        carried = map(Carried, nodes, firsts, (self._copy_of(carried.following) for carried in loop.carried))
        return Loop(list(carried), body, self._copy_of(loop.again), self._declare(loop.results))
