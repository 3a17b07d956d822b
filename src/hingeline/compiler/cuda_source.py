"""Writes a graph as a CUDA C kernel, with one thread for each item.

The kernel takes one structure by value: the block of arguments, and then the constants that it reads at fixed
addresses. A GPU reads those as operands of its instructions, with no load and no register.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hingeline.compiler.arguments import ARGUMENTS, element_at, first_slots
from hingeline.compiler.graph import Address, Block, DType, GraphNode, MemoryBuffer
from hingeline.compiler.source_code import C, SourceWriter, float_literal
from hingeline.compiler.unroll import unrolled
from hingeline.physics.maths import SPLITMIX64

THREADS_A_BLOCK = 128
OPTIONS = ("--fmad=false", "--prec-div=false", "--prec-sqrt=false")
"""The graph says which products are fused. A float32 quotient or root may be 2 ulps out, and then needs no branch."""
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


class CudaSource(NamedTuple):
    text: str
    """It defines `run`."""
    structure: np.dtype[np.void]
    """Its parameter: `slots`, and then an array for each type of constant."""
    constants: dict[str, list[tuple[int, int]]]
    """Where each element of those arrays comes from: an argument's slot, and the offset in bytes."""


def cuda_source(program: Block, values: Sequence[Any], fixed: int = 0, row_types: Sequence[str] = ()) -> CudaSource:
    """For a `CudaCall` with values like these. The ints in the first `fixed` of them become part of the code.

    A table of rows is given as a column of their addresses. `row_types` has the NumPy type that each is kept in.
    """
    program, slots = unrolled(program, _known_ints(values[:fixed])), first_slots(values)[-1]
    writer = _CudaWriter(program, values, row_types)
    body = writer.body(program)
    constants = {stored: list(found) for stored, found in writer.constants.items() if found}
    members = [f"  {_STORED[stored]} {stored}[{len(found)}];" for stored, found in constants.items()]
    lines = [
        "union Slot { long long i8; double f8; char *address; };",
        *("struct Arguments {", f"  Slot slots[{slots}];", *members, "};"),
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
    fields = [("slots", "i8", (slots,)), *((stored, stored, (len(x),)) for stored, x in constants.items())]
    return CudaSource("\n".join(lines), np.dtype(fields, align=True), constants)


def _known_ints(fixed: Sequence[NDArray[Any]]) -> Callable[[Address], int | None]:
    arrays = dict(zip(first_slots(fixed), fixed, strict=False))
    sizes = {n: x for slot, array in arrays.items() for n, x in enumerate((*array.shape, *array.strides), slot + 1)}

    def known_int(address: Address) -> int | None:
        if address.buffer.slot in arrays:
            return int(element_at(arrays[address.buffer.slot], address.offset * address.buffer.unit, "i8"))
        return sizes.get(address.offset) if address.buffer is ARGUMENTS else None

    return known_int


class _CudaWriter(SourceWriter):
    def __init__(self, program: Block, values: Sequence[Any], row_types: Sequence[str]) -> None:
        super().__init__(_CUDA, {"run": program}, 0)
        self._values: dict[int | None, Any] = dict(zip(first_slots(values), values, strict=False))
        self._row_types, self._argument_bytes = row_types, 8 * first_slots(values)[-1]
        self.constants: dict[str, dict[tuple[int, int], int]] = {stored: {} for stored in _STORED}
        self.tables: dict[bytes, str] = {}
        self.declarations: dict[str, str] = {}

    def _text(self, node: GraphNode) -> str:
        if node.op == "constant" and node.dtype == DType.FLOAT32:
            return f"(float){float_literal(node.data, _CUDA)}"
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
        elif not base and (constant := self._constant(buffer.slot, address)):
            return constant
        else:
            start = f"given.slots[{buffer.slot}].address"
        return f"(*({kind} *)({start} + {units} * {buffer.unit}LL))"

    def _constant(self, slot: int, address: Address) -> str:
        """Empty for an array that is on the GPU, or once the structure is full."""
        if not isinstance(self._values[slot], np.ndarray):
            return ""
        found, place = self.constants[address.stored], (slot, address.offset * address.buffer.unit)
        if place not in found and self._argument_bytes < _MOST_ARGUMENT_BYTES:
            found[place] = len(found)
            self._argument_bytes += int(address.stored[1])
        return f"given.{address.stored}[{found[place]}]" if place in found else ""

    def _in_row(self, address: Address, base: GraphNode | None) -> str:
        """The threads of a warp read neighbouring elements of a row."""
        start = self._element(Address(MemoryBuffer(address.buffer.slot), address.offset, "i8"), base)
        types = self._row_types
        stored = types[address.offset] if not base and 0 <= address.offset < len(types) else address.stored
        return f"(({_STORED[stored]} *){start})[item]"

    def _in_scratch(self, address: Address, row: str) -> str:
        """A thread's own array, which the compiler keeps in registers if every index is fixed."""
        name = f"scratch{address.buffer.slot}"
        rows = self._values[address.buffer.slot].size_bytes // address.buffer.unit
        self.declarations[name] = f"{_STORED[address.stored]} {name}[{rows}] = {{}};"
        return f"{name}[{row}]"
