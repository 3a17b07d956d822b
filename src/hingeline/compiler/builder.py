"""Builds a graph: promotes types, shares equal expressions, forwards stores to loads, and opens branches and loops."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np

from hingeline.compiler.assumptions import OutsideRead, evaluate
from hingeline.compiler.graph import (
    Address,
    Block,
    DType,
    GraphNode,
    Invocation,
    MemoryBuffer,
    MemoryStore,
    SelectKind,
    statements_within,
)

Operand = GraphNode | bool | int | float
_Location = tuple[Address, GraphNode | None]

_COMPARISONS = ("lt", "le", "eq", "ne")
_ON_INTS_TOO = ("add", "sub", "mul", "neg", "abs", "quotient", "and", "or", *_COMPARISONS)
_COMMUTATIVE = ("add", "mul", "eq", "ne", "and", "or")
_is_varying = attrgetter("varying")
_STORED_TYPES = {"b1": DType.BOOL, "i8": DType.INT, "f4": DType.FLOAT32, "f8": DType.FLOAT64}


class TraceError(Exception):
    """Why some code cannot be traced, as a clause for the user."""


@dataclass
class Scope:
    """A block that is being built, and what is known at its end."""

    block: Block = field(default_factory=Block)
    expressions: dict[object, GraphNode] = field(default_factory=dict)
    memory: dict[_Location, GraphNode] = field(default_factory=dict)
    unread: dict[_Location, MemoryStore] = field(default_factory=dict)

    def copy(self) -> "Scope":
        return Scope(Block(list(self.block.statements)), dict(self.expressions), dict(self.memory), dict(self.unread))

    def roll_back_to(self, earlier: "Scope") -> None:
        self.block.statements = earlier.block.statements
        self.expressions, self.memory, self.unread = earlier.expressions, earlier.memory, earlier.unread


class GraphBuilder:
    """A uniform float takes the precision of the varying values that it meets, as a Python float does in NumPy."""

    def __init__(self, bits: int = 64) -> None:
        self.working = DType.FLOAT64 if bits == 64 else DType.FLOAT32
        self.scope = Scope()
        self.is_users_code = False
        """A user's indices are kept in range, and a user's arithmetic rounds exactly as Python's does."""
        self.examples: dict[MemoryBuffer, np.ndarray[Any, Any]] = {}
        self.assumptions: dict[GraphNode, int] = {}
        """The ints and bools that were found from `examples`. The graph is right only where they are the same."""
        self._in_examples: dict[GraphNode, Any] = {}
        self.outside_reads: list[OutsideRead] = []
        self.tables: dict[bytes, MemoryBuffer] = {}
        self.loop_types: dict[object, Any] = {}
        self.replay: Any = None
        self.depth = 0
        self._constants: dict[object, GraphNode] = {}

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[Scope]:
        outer, self.scope = self.scope, scope
        try:
            yield scope
        finally:
            self.scope = outer

    def constant(self, value: float, dtype: DType) -> GraphNode:
        number = bool(value) if dtype == DType.BOOL else int(value) if dtype == DType.INT else float(value)
        if dtype == DType.FLOAT32:
            with np.errstate(over="ignore"):
                number = float(np.float32(number))
        if (key := (repr(number), dtype)) not in self._constants:
            self._constants[key] = GraphNode("constant", dtype, False, (), number)
        return self._constants[key]

    def node(
        self, op: str, dtype: DType, *operands: GraphNode, data: Any = None, varying: bool | None = None
    ) -> GraphNode:
        key = op, dtype, data, frozenset(operands) if op in _COMMUTATIVE else operands
        if (found := self.scope.expressions.get(key)) is None:
            varying = any(map(_is_varying, operands)) if varying is None else varying
            found = self.scope.expressions[key] = GraphNode(op, dtype, varying, operands, data)
            self.scope.block.statements.append(found)
        return found

    def cast(self, x: Operand, dtype: DType) -> GraphNode:
        if not isinstance(x, GraphNode):
            return self.constant(x, dtype)
        if x.dtype == dtype:
            return x
        if x.op == "constant":
            return self.constant(x.data, dtype)
        if dtype == DType.BOOL:
            return self.node("ne", dtype, x, self.constant(0, x.dtype))
        return self.node("cast", dtype, x)

    def common_type(self, *xs: Operand, least: DType = DType.BOOL, varying: bool = False) -> DType:
        for x in xs:
            if type(x) is GraphNode and x.varying and x.dtype is DType.FLOAT64:  # by far the commonest
                return x.dtype
        widest = max(least, *map(type_of, xs))
        if not widest.is_float:
            return widest
        nodes = [x for x in xs if isinstance(x, GraphNode)]
        if varying or any(x.varying for x in nodes):
            return max((x.dtype for x in nodes if x.varying and x.dtype.is_float), default=self.working)
        return max((x.dtype for x in nodes if x.dtype.is_float), default=DType.FLOAT64)

    def arithmetic(self, op: str, *xs: Operand) -> GraphNode:
        dtype = self.common_type(*xs, least=DType.INT if op in _ON_INTS_TOO else DType.FLOAT32)
        a, *others = operands = [self.cast(x, dtype) for x in xs]
        if op in ("add", "mul") and _is_constant(a, op == "mul"):
            return others[0]
        if op in ("add", "sub", "mul", "div") and _is_constant(others[0], op in ("mul", "div")):
            return a
        is_unfused = op == "mul" and self.is_users_code
        return self.node(op, DType.BOOL if op in _COMPARISONS else dtype, *operands, data=is_unfused or None)

    def logic(self, op: str, *xs: Operand) -> GraphNode:
        a, *others = operands = [self.cast(x, DType.BOOL) for x in xs]
        if op == "not":
            if a.op == "constant":
                return self.constant(not a.data, DType.BOOL)
            return a.operands[0] if a.op == "not" else self.node(op, DType.BOOL, a)
        for one, other in ((a, others[0]), (others[0], a)):
            if one.op == "constant":
                return other if one.data == (op == "and") else one
        return self.node(op, DType.BOOL, *operands)

    def select(
        self, condition: Operand, if_true: Operand, if_false: Operand, kind: SelectKind | None = None
    ) -> GraphNode:
        chooser = self.cast(condition, DType.BOOL)
        dtype = self.common_type(if_true, if_false, varying=chooser.varying)
        a, b = self.cast(if_true, dtype), self.cast(if_false, dtype)
        if a is b or chooser.op == "constant":
            return a if a is b or chooser.data else b
        if dtype == DType.BOOL:
            if a is chooser or _is_constant(a, True):
                return self.logic("or", chooser, b)
            return self.logic("or", self.logic("and", chooser, a), self.logic("and", self.logic("not", chooser), b))
        if chooser.op == "not" and not kind:
            chooser, a, b = chooser.operands[0], b, a
        return self.node("select", dtype, chooser, a, b, data=kind)

    def load(self, address: Address, base: GraphNode | None, dtype: DType) -> GraphNode:
        operands, buffer = (base,) if base else (), address.buffer
        stored = _STORED_TYPES[address.stored]
        if buffer.is_constant:
            return self.cast(self.node("load", stored, *operands, data=address), dtype)
        if (known := self.scope.memory.get((address, base))) is None:
            known = GraphNode("load", stored, buffer.has_lanes or bool(base and base.varying), operands, address)
            self.scope.block.statements.append(known)
            self.scope.memory[address, base] = known
            _forget(self.scope.unread, address, base)
        return self.cast(known, dtype)

    def store(self, address: Address, base: GraphNode | None, value: Operand) -> None:
        scope, stored = self.scope, self.cast(value, _STORED_TYPES[address.stored])
        if overwritten := scope.unread.get((address, base)):
            scope.block.statements.remove(overwritten)
        _forget(scope.memory, address, base)
        scope.memory[address, base] = stored
        scope.unread[address, base] = store = MemoryStore(address, base, stored)
        scope.block.statements.append(store)

    def invoke(self, name: str) -> None:
        self.scope.block.statements.append(Invocation(name))
        self.scope.memory.clear()
        self.scope.unread.clear()

    def forget_stores_of(self, block: Block) -> None:
        """After a branch, whatever it may have written must be loaded again."""
        self.scope.unread.clear()
        statements = statements_within(block)
        if any(isinstance(statement, Invocation) for statement in statements):
            self.scope.memory.clear()
        written = {(s.address.buffer, s.address.region) for s in statements if isinstance(s, MemoryStore)}
        for address, base in list(self.scope.memory):
            if (address.buffer, address.region) in written:
                del self.scope.memory[address, base]

    def assume(self, node: GraphNode) -> int | None:
        """The value of an int or a bool that follows from the examples, if it does."""
        found = None if node.dtype.is_float else evaluate(node, self.examples, self._in_examples)
        if found is not None and node not in self.assumptions:
            self.assumptions[node] = int(found)
            for operand in node.operands:  # so that the length of a list is known wherever `range(len(...))` is
                if operand.dtype == DType.INT and operand.op != "constant":
                    self.assume(operand)
        return self.assumptions.get(node)


_current: ContextVar[GraphBuilder] = ContextVar("builder")


def current() -> GraphBuilder:
    return _current.get()


@contextmanager
def building(bits: int = 64) -> Iterator[GraphBuilder]:
    token, was_collecting = _current.set(GraphBuilder(bits)), gc.isenabled()
    gc.disable()  # nearly all that is made is kept, so the searches would find nothing, and take a fifth of the time
    try:
        yield current()
    finally:
        _current.reset(token)
        if was_collecting:
            gc.enable()


def type_of(x: Operand) -> DType:
    if isinstance(x, GraphNode):
        return x.dtype
    if isinstance(x, (bool, np.bool_)):
        return DType.BOOL
    return DType.INT if isinstance(x, (int, np.integer)) else DType.FLOAT64


def _is_constant(node: GraphNode, value: float) -> bool:
    return node.op == "constant" and bool(node.data == value)


def _forget(known: dict[_Location, Any], address: Address, base: GraphNode | None) -> None:
    """Drop each location that may overlap this one."""
    for other, other_base in list(known):
        is_near = other.buffer is address.buffer and other.region == address.region
        if is_near and (other_base is not base or other.offset == address.offset):
            del known[other, other_base]
