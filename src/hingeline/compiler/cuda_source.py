"""Writes a graph as a CUDA C kernel, with one thread for each item.

The kernel takes one structure by value: the block of arguments, and then the constants that it reads at fixed
addresses. A GPU reads those as operands of its instructions, with no load and no register.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hingeline.compiler.graph import Address, Block, DType, GraphNode, MemoryBuffer
from hingeline.compiler.source_code import C, SourceWriter, float_literal
from hingeline.physics.maths import SPLITMIX64

THREADS_A_BLOCK = 128
_MOST_ARGUMENT_BYTES = 32_000  # from CUDA 12.1, a kernel's parameters may take 32,764
_STORED = {"f8": "double", "i8": "long long", "f4": "float", "b1": "bool"}  # by size, so that they need no padding
_CUDA = C._replace(
    types={**C.types, DType.FLOAT32: "float"},
    infinity="__longlong_as_double(0x7ff0000000000000LL)",
    nan="__longlong_as_double(0x7ff8000000000000LL)",
)
_HASH = [
    "__device__ static int hash_bits(double counter, int lowest) {",
    "  unsigned long long bits = __double2ll_rz(counter);",
    *(f"  bits *= {factor:#x}ULL; bits ^= bits >> {shift};" for factor, shift in SPLITMIX64),
    "  return (bits >> lowest) & 0x1fffff;",
    "}",
]


class ArgumentLayout(NamedTuple):
    """What the source depends on, of the values that a call takes."""

    slots: int
    """In the block of arguments."""
    by_value: Collection[int]
    """The slots of the arrays whose elements may be passed in the structure."""
    scratch_bytes: Mapping[int | None, int]
    """By slot."""
    row_types: Sequence[str]
    """For a table of rows, whose argument holds the address of each: the NumPy type that each is kept in."""


class CudaSource(NamedTuple):
    text: str
    """It defines `run`."""
    structure: np.dtype[np.void]
    """Its parameter: `slots`, and then an array for each type of constant."""
    constants: dict[str, list[tuple[int, int]]]
    """Where each element of those arrays comes from: an argument's slot, and the offset in bytes."""


def cuda_source(program: Block, layout: ArgumentLayout) -> CudaSource:
    writer = _CudaWriter(program, layout)
    body = writer.body(program)
    constants = {stored: list(found) for stored, found in writer.constants.items() if found}
    members = [f"  {_STORED[stored]} {stored}[{len(found)}];" for stored, found in constants.items()]
    lines = [
        "union Slot { long long i8; double f8; char *address; };",
        *("struct Arguments {", f"  Slot slots[{layout.slots}];", *members, "};"),
        *_HASH,
        *(
            f"__device__ __align__(8) const unsigned char {name}[] = {{{','.join(map(str, contents))}}};"
            for contents, name in writer.tables.items()
        ),
        f'extern "C" __global__ void __launch_bounds__({THREADS_A_BLOCK}) run(const Arguments given) {{',
        "  const long long item = (long long)blockIdx.x * blockDim.x + threadIdx.x;",
        "  if (item >= given.slots[0].i8) return;",
        *(f"  {declaration}" for declaration in writer.declarations.values()),
        *body,
        "}\n",
    ]
    fields = [("slots", "i8", (layout.slots,)), *((stored, stored, (len(x),)) for stored, x in constants.items())]
    return CudaSource("\n".join(lines), np.dtype(fields, align=True), constants)


class _CudaWriter(SourceWriter):
    def __init__(self, program: Block, layout: ArgumentLayout) -> None:
        super().__init__(_CUDA, {"run": program}, 0)
        self._layout, self._argument_bytes = layout, 8 * layout.slots
        self.constants: dict[str, dict[tuple[int, int], int]] = {stored: {} for stored in _STORED}
        self.tables: dict[bytes, str] = {}
        self.declarations: dict[str, str] = {}

    def _text(self, node: GraphNode) -> str:
        if node.op == "constant" and node.dtype == DType.FLOAT32:
            return f"(float){float_literal(node.data, _CUDA)}"
        if node.op == "constant" and node.dtype == DType.BOOL:
            return "true" if node.data else "false"
        return super()._text(node)

    def _expression(self, node: GraphNode) -> str:
        xs, kind = list(map(self._term, node.operands)), _CUDA.types[node.dtype]
        match node.op:
            case "index":
                return "item"
            case "load":
                return f"({kind}){self._element(node.data, node.operands[0] if xs else None)}"
            case "fma":
                return f"fma({', '.join(xs)})"
            case "hash":
                return f"({kind})hash_bits({xs[0]}, {node.data})"
            case "cast" if node.dtype == DType.INT and node.operands[0].dtype.is_float:
                return f"__double2ll_rz({xs[0]})"  # a plain cast of NaN is undefined
            case "cast":
                return f"({kind}){xs[0]}"
        return super()._expression(node)

    def _element(self, address: Address, base: GraphNode | None) -> str:
        buffer, kind = address.buffer, _STORED[address.stored]
        units = f"({self._term(base)} + {address.offset})" if base else str(address.offset)
        if buffer.stride_slot is not None:
            return self._in_row(address, base)
        if buffer.has_lanes:
            return self._in_scratch(address, units)
        if buffer.contents is not None:
            start = self.tables.setdefault(buffer.contents, f"table{len(self.tables)}")
        elif buffer.slot is None:
            return f"given.slots[{units}].{address.stored}"
        elif not base and buffer.slot in self._layout.by_value and (constant := self._constant(buffer.slot, address)):
            return constant
        else:
            start = f"given.slots[{buffer.slot}].address"
        return f"(*({kind} *)({start} + {units} * {buffer.unit}LL))"

    def _constant(self, slot: int, address: Address) -> str:
        """Empty once the structure is full."""
        found, place = self.constants[address.stored], (slot, address.offset * address.buffer.unit)
        if place not in found and self._argument_bytes < _MOST_ARGUMENT_BYTES:
            found[place] = len(found)
            self._argument_bytes += int(address.stored[1])
        return f"given.{address.stored}[{found[place]}]" if place in found else ""

    def _in_row(self, address: Address, base: GraphNode | None) -> str:
        """The threads of a warp read neighbouring elements of a row."""
        start = self._element(Address(MemoryBuffer(address.buffer.slot), address.offset, "i8"), base)
        types = self._layout.row_types
        stored = types[address.offset] if not base and 0 <= address.offset < len(types) else address.stored
        return f"(({_STORED[stored]} *){start})[item]"

    def _in_scratch(self, address: Address, row: str) -> str:
        """A thread's own array, which the compiler keeps in registers if every index is fixed."""
        name, rows = (
            f"scratch{address.buffer.slot}",
            self._layout.scratch_bytes[address.buffer.slot] // address.buffer.unit,
        )
        self.declarations[name] = f"{_STORED[address.stored]} {name}[{rows}] = {{}};"
        return f"{name}[{row}]"
