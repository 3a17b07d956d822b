"""The graph: a program for one item of a batch, in static single assignment form with structured control flow.

A back end may run it on several items at once, one in each lane of a vector. A `varying` value differs between lanes,
and any other is uniform. The operands of an operation have one type, except where noted:

    constant, index                   `data`; the item's number
    add sub mul neg abs               on floats or ints. A mul whose `data` is true is never fused with a sum
    quotient                          of ints, rounded toward 0. The divisor is never 0 or -1
    div sqrt floor fma                fma is a * b + c
    exp log sin cos atan2
    lt le eq ne not                   give a bool
    and or                            on bools, or on the bits of ints
    select                            a bool, and the values if it is true and false. `data` may be a `SelectKind`
    cast                              to the node's type; a float is truncated to an int
    any                               a uniform bool: whether it holds in any lane. With one lane, the operand
    hash                              21 bits, from bit `data` up, of the SplitMix64 hash of a whole float64
    load                              `data` is the `Address`, and an operand is added to its offset
    frexp, ldexp                      floor(log2(x)) and 2 ** x, as floats, where 2 ** x is a normal number
"""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple


class DType(IntEnum):
    """In order of promotion."""

    BOOL = 0
    INT = 1
    FLOAT32 = 2
    FLOAT64 = 3

    @property
    def is_float(self) -> bool:
        return self >= DType.FLOAT32


class SelectKind(Enum):
    """What a select stands for, which decides its slope."""

    EXTREME = auto()
    """The larger or the smaller of its two values."""
    BOUND = auto()
    """Its first value, unless that is past the second."""
    FLUSH = auto()
    """Its second value, or 0 in place of a tiny one."""


@dataclass(eq=False, frozen=True)
class MemoryBuffer:
    """Memory that a program reads or writes. No two may overlap where either is written."""

    slot: int | None
    """The argument that holds its address. None is the block of arguments itself, or `contents`."""
    unit: int = 8
    """The bytes in a unit of offset. With `has_lanes` a unit is a row, and these are its bytes for each lane."""
    is_constant: bool = False
    has_lanes: bool = False
    """Each lane has its own column."""
    stride_slot: int | None = None
    """The argument that holds the bytes in a row of the whole batch. Without one, the rows are a thread's scratch."""
    contents: bytes | None = None
    """A table that is part of the program."""


class Address(NamedTuple):
    buffer: MemoryBuffer
    offset: int
    stored: str
    """The element's NumPy type: b1, i8, f4 or f8."""
    region: str = ""
    """Different regions of a buffer never overlap."""


@dataclass(eq=False, slots=True)
class GraphNode:
    """A value. A `constant` is in no block, and a `result` or a `carried` one belongs to its branch or loop."""

    op: str
    dtype: DType
    varying: bool
    operands: tuple["GraphNode", ...] = ()
    data: Any = None


@dataclass(eq=False, slots=True)
class MemoryStore:
    address: Address
    base: GraphNode | None
    """An int that is added to the offset."""
    value: GraphNode | None
    """None only asks for the next lanes' elements to be brought into the cache."""


@dataclass(eq=False, slots=True)
class Block:
    statements: list["Statement"] = field(default_factory=list)
    outputs: list[GraphNode] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Branch:
    """Each of the `results` is the matching output of the side that was taken."""

    condition: GraphNode
    then: Block
    otherwise: Block
    results: list[GraphNode]


class Carried(NamedTuple):
    node: GraphNode
    first: GraphNode
    following: GraphNode


@dataclass(eq=False, slots=True)
class Loop:
    """Runs its body, and repeats it while `again` holds. The `results` are the body's last outputs."""

    carried: list[Carried]
    body: Block
    again: GraphNode
    results: list[GraphNode]


@dataclass(eq=False, slots=True)
class Invocation:
    """Runs another program, which may read and write any memory. Only source code can have one, and no kernel."""

    name: str


Statement = GraphNode | MemoryStore | Branch | Loop | Invocation


def blocks_of(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, Branch):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, Loop) else ()


def operands_of(statement: Statement) -> tuple[GraphNode, ...]:
    """What it uses itself, apart from the statements and outputs of its blocks."""
    if isinstance(statement, GraphNode):
        return statement.operands
    if isinstance(statement, MemoryStore):
        return tuple(node for node in (statement.base, statement.value) if node)
    if isinstance(statement, Branch):
        return (statement.condition,)
    if isinstance(statement, Invocation):
        return ()
    return statement.again, *(node for carried in statement.carried for node in carried[1:])


def blocks_within(block: Block) -> list[Block]:
    """Itself and every block at any depth, each before those within it."""
    blocks = [block]
    for outer in blocks:
        blocks += [inner for x in outer.statements if type(x) is not GraphNode for inner in blocks_of(x)]
    return blocks


def statements_within(block: Block) -> list[Statement]:
    return [statement for inner in blocks_within(block) for statement in inner.statements]
