"""Writes a graph as LLVM IR that runs a tile of `width` items at once, one in each lane of a vector.

Where the lanes disagree at a branch, each side that some lane needs is run under a mask, and a store keeps what the
other lanes had. No fast-math flag is used, so an item's result depends neither on its neighbours nor on the width.
"""

import struct
from functools import cache
from typing import Any

from hingeline.compiler import elementary
from hingeline.compiler.builder import building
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
from hingeline.compiler.optimise import optimise
from hingeline.compiler.values import Value
from hingeline.physics.maths import SPLITMIX64

_TYPES = {DType.BOOL: "i1", DType.INT: "i64", DType.FLOAT32: "float", DType.FLOAT64: "double"}
_STORED = {"b1": "i8", "i8": "i64", "f4": "float", "f8": "double"}
_TYPE_SUFFIXES = {"float": "f32", "double": "f64", "ptr": "p0"}
_ON_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv", "neg": "fneg"}
_ON_FLOATS |= {"lt": "fcmp olt", "le": "fcmp ole", "eq": "fcmp oeq", "ne": "fcmp une"}
_ON_INTS = {"lt": "icmp slt", "le": "icmp sle", "eq": "icmp eq", "ne": "icmp ne", "quotient": "sdiv"}
_ON_INTS |= {name: name for name in ("add", "sub", "mul", "and", "or")}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "floor": "floor", "fma": "fmuladd"}
_FRACTION_BITS, _EXPONENT_BIAS = {DType.FLOAT64: 52, DType.FLOAT32: 23}, {DType.FLOAT64: 1023, DType.FLOAT32: 127}
_ATTRIBUTES = (
    'nounwind alignstack(64) "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm"'
)


def module_for(program: Block, width: int) -> str:
    """It defines `@tile(ptr arguments, i64 first_item)`."""
    shared: dict[str, str] = {}
    writer = _Function(width, shared)
    writer.enter_buffers(program)
    writer.block(program)
    tile = writer.text("void @tile(ptr %arguments, i64 %first)", "ret void")
    return "\n".join([*shared.values(), tile, "!0 = !{}"])


@cache
def _series_graph(op: str, dtype: DType) -> tuple[list[GraphNode], Block]:
    parameters = [GraphNode("carried", dtype, True) for _ in range(2 if op == "atan2" else 1)]
    with building(64 if dtype == DType.FLOAT64 else 32) as builder:
        builder.scope.block.outputs.append(getattr(elementary, op)(*map(Value, parameters)).node)
    return parameters, optimise(builder.scope.block)


class _Function:
    def __init__(self, width: int, shared: dict[str, str]) -> None:
        self._width, self._shared = width, shared
        self._lines: list[str] = ["entry:"]
        self._label, self._mask = "entry", ""
        self.names: dict[GraphNode, str] = {}
        self._pointers: dict[object, str] = {}
        self._splats: dict[tuple[GraphNode, bool], str] = {}

    def text(self, heading: str, last_line: str) -> str:
        return "\n".join([f"define internal {heading} {_ATTRIBUTES} {{", *self._lines, last_line, "}"])

    def _emit(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def _start(self, label: str) -> None:
        self._lines.append(f"{label}:")
        self._label, self._splats = label, {}

    def _is_wide(self, node: GraphNode) -> bool:
        return node.varying and self._width > 1

    def _type(self, element: DType | str, wide: bool) -> str:
        name = element if isinstance(element, str) else _TYPES[element]
        return f"<{self._width} x {name}>" if wide else name

    def _suffix(self, element: str, wide: bool) -> str:
        """A type as an intrinsic's name spells it, such as v8f64."""
        return f"v{self._width}" * wide + _TYPE_SUFFIXES.get(element, element)

    def _literal(self, value: Any, element: str, wide: bool) -> str:
        text = f"0x{struct.pack('>d', value).hex()}" if element in ("float", "double") else str(int(value))
        return f"splat ({element} {text})" if wide else text

    def operand(self, node: GraphNode, wide: bool) -> str:
        if node.op == "constant":
            return self._literal(node.data, _TYPES[node.dtype], wide)
        if node in self.names and (self._is_wide(node) or not wide):
            return self.names[node]
        if (node, wide) not in self._splats:
            scalar = self.names.get(node) or self._load(node)
            self._splats[node, wide] = self._splat(scalar, _TYPES[node.dtype]) if wide else scalar
        return self._splats[node, wide]

    def _splat(self, scalar: str, element: str) -> str:
        vector = self._type(element, True)
        first = self._emit(f"insertelement {vector} poison, {element} {scalar}, i64 0")
        return self._emit(f"shufflevector {vector} {first}, {vector} poison, <{self._width} x i32> zeroinitializer")

    def _call(self, result: str, function: str, *arguments: tuple[str, str]) -> str:
        self._shared.setdefault(function, f"declare {result} @{function}({', '.join(kind for kind, _ in arguments)})")
        instruction = f"call {result} @{function}({', '.join(map(' '.join, arguments))})"
        if result != "void":
            return self._emit(instruction)
        self._lines.append(instruction)
        return ""

    def block(self, block: Block) -> None:
        for statement in block.statements:
            if isinstance(statement, MemoryStore):
                self._store(statement)
            elif isinstance(statement, Branch):
                self._masked_branch(statement) if self._is_wide(statement.condition) else self._branch(statement)
            elif isinstance(statement, Loop):
                self._loop(statement)
            elif isinstance(statement, Invocation):
                raise NotImplementedError("A kernel cannot run another.")
            elif statement.op != "load":
                self.names[statement] = self._expression(statement)
            elif self._is_wide(statement) or not (statement.data.buffer.is_constant and statement.dtype.is_float):
                self.names[statement] = self._load(statement)
            # A uniform constant is loaded where it is used, so that one instruction loads and broadcasts it.

    def _expression(self, node: GraphNode) -> str:
        op, wide = node.op, self._is_wide(node)
        if op == "index":
            lanes = f"<{', '.join(f'i64 {lane}' for lane in range(self._width))}>"
            return (
                self._emit(f"add {self._type('i64', True)} {self._splat('%first', 'i64')}, {lanes}")
                if wide
                else "%first"
            )
        source = node.operands[-1].dtype
        if op == "any":
            return self._any(self.operand(node.operands[0], self._width > 1))
        kind, result = self._type(source, wide), self._type(node.dtype, wide)
        if op == "select":
            chooser = node.operands[0]
            a, b = (self.operand(x, wide) for x in node.operands[1:])
            condition = f"{self._type('i1', self._is_wide(chooser))} {self.operand(chooser, self._is_wide(chooser))}"
            return self._emit(f"select {condition}, {kind} {a}, {kind} {b}")
        xs = [self.operand(x, wide) for x in node.operands]
        if instruction := (_ON_FLOATS if source.is_float else _ON_INTS).get(op):
            return self._emit(f"{instruction} {kind} {', '.join(xs)}")
        suffix = self._suffix(_TYPES[source], wide)
        if op in _INTRINSICS and source.is_float:
            return self._call(kind, f"llvm.{_INTRINSICS[op]}.{suffix}", *((kind, x) for x in xs))
        match op:
            case "not":
                return self._not(xs[0], wide)
            case "neg":
                return self._emit(f"sub {kind} zeroinitializer, {xs[0]}")
            case "abs":
                return self._call(kind, f"llvm.abs.{suffix}", (kind, xs[0]), ("i1", "false"))
            case "cast":
                return self._cast(xs[0], source, node.dtype, wide)
            case "hash":
                return self._hash(xs[0], node.data, result, wide)
            case "ldexp" | "frexp":
                return self._on_exponent(op, xs[0], source, wide)
        return self._call(kind, self._series(op, source, wide, f"{op}.{suffix}"), *((kind, x) for x in xs))

    def _not(self, x: str, wide: bool) -> str:
        return self._emit(f"xor {self._type('i1', wide)} {x}, {self._literal(1, 'i1', wide)}")

    def _any(self, mask: str) -> str:
        if self._width == 1:
            return mask
        bits = self._emit(f"bitcast {self._type('i1', True)} {mask} to i{self._width}")
        return self._emit(f"icmp ne i{self._width} {bits}, 0")

    def _cast(self, x: str, source: DType, target: DType, wide: bool) -> str:
        kind, result = self._type(source, wide), self._type(target, wide)
        if source == DType.BOOL:
            return self._emit(
                f"select {kind} {x}, {result} {self._literal(1, _TYPES[target], wide)}, {result} zeroinitializer"
            )
        if target == DType.INT:  # out of range the result is poison, until it is frozen
            return self._emit(f"freeze {result} {self._emit(f'fptosi {kind} {x} to {result}')}")
        instruction = "sitofp" if source == DType.INT else "fpext" if target > source else "fptrunc"
        return self._emit(f"{instruction} {kind} {x} to {result}")

    def _hash(self, x: str, lowest: int, result: str, wide: bool) -> str:
        kind, short = self._type("i64", wide), self._type("i32", wide)
        bits = self._cast(x, DType.FLOAT64, DType.INT, wide)
        for factor, shift in SPLITMIX64:
            bits = self._emit(f"mul {kind} {bits}, {self._literal(factor - 2**64, 'i64', wide)}")
            bits = self._emit(
                f"xor {kind} {bits}, {self._emit(f'lshr {kind} {bits}, ' + self._literal(shift, 'i64', wide))}"
            )
        bits = self._emit(f"lshr {kind} {bits}, {self._literal(lowest, 'i64', wide)}")
        bits = self._emit(f"and {kind} {bits}, {self._literal(2**21 - 1, 'i64', wide)}")
        return self._emit(f"sitofp {short} {self._emit(f'trunc {kind} {bits} to {short}')} to {result}")

    def _on_exponent(self, op: str, x: str, dtype: DType, wide: bool) -> str:
        """A whole number that is added to 2 ** fraction_bits lands in the low bits of the sum."""
        integer, fraction = "i64" if dtype == DType.FLOAT64 else "i32", _FRACTION_BITS[dtype]
        floats, ints, shift = self._type(dtype, wide), self._type(integer, wide), self._literal(fraction, integer, wide)
        biased = self._literal(2.0**fraction + _EXPONENT_BIAS[dtype], _TYPES[dtype], wide)
        if op == "ldexp":
            bits = self._emit(f"bitcast {floats} {self._emit(f'fadd {floats} {x}, {biased}')} to {ints}")
            return self._emit(f"bitcast {ints} {self._emit(f'shl {ints} {bits}, {shift}')} to {floats}")
        bits = self._emit(f"lshr {ints} {self._emit(f'bitcast {floats} {x} to {ints}')}, {shift}")
        bits = self._emit(
            f"or {ints} {bits}, {self._literal((fraction + _EXPONENT_BIAS[dtype]) << fraction, integer, wide)}"
        )
        return self._emit(f"fsub {floats} {self._emit(f'bitcast {ints} {bits} to {floats}')}, {biased}")

    def _series(self, op: str, dtype: DType, wide: bool, name: str) -> str:
        if name not in self._shared:
            (parameters, graph), kind = _series_graph(op, dtype), self._type(dtype, wide)
            inner = _Function(self._width if wide else 1, self._shared)
            inner.names = {node: f"%x{index}" for index, node in enumerate(parameters)}
            heading = f"{kind} @{name}({', '.join(f'{kind} {x}' for x in inner.names.values())}) memory(none)"
            inner.block(graph)
            self._shared[name] = inner.text(heading, f"ret {kind} {inner.names[graph.outputs[0]]}")
        return name

    def enter_buffers(self, program: Block) -> None:
        """Finds the start of each buffer, and in a table of rows, this tile's start for each size of element."""
        for statement in statements_within(program):
            address = statement.address if isinstance(statement, MemoryStore) else getattr(statement, "data", None)
            if not isinstance(address, Address) or (address.buffer, address.stored) in self._pointers:
                continue
            buffer = address.buffer
            if buffer.contents is not None:
                start, text = f"@table{len(self._shared)}", "".join(f"\\{byte:02x}" for byte in buffer.contents)
                self._shared[start] = f'{start} = private constant [{len(buffer.contents)} x i8] c"{text}", align 8'
            else:
                start = "%arguments" if buffer.slot is None else self._argument("ptr", buffer.slot)
            if buffer.stride_slot is not None:
                self._pointers[buffer] = self._argument("i64", buffer.stride_slot)
                start = self._emit(f"getelementptr {_STORED[address.stored]}, ptr {start}, i64 %first")
            self._pointers[buffer, address.stored] = start

    def _argument(self, kind: str, slot: int) -> str:
        place = self._emit(f"getelementptr i64, ptr %arguments, i64 {slot}")
        return self._emit(f"load {kind}, ptr {place}, !invariant.load !0")

    def _pointer(self, address: Address, base: str | None) -> str:
        buffer: MemoryBuffer = address.buffer
        pointer = self._pointers[buffer, address.stored]
        unit = self._pointers.get(buffer) or buffer.unit * (self._width if buffer.has_lanes else 1)
        for units in filter(None, (base, address.offset)):
            if isinstance(unit, int):
                pointer = self._emit(f"getelementptr [{unit} x i8], ptr {pointer}, i64 {units}")
            else:
                pointer = self._emit(f"getelementptr i8, ptr {pointer}, i64 {self._emit(f'mul i64 {unit}, {units}')}")
        return pointer

    def _offset(self, base: GraphNode | None) -> str | None:
        return self.operand(base, False) if base else None

    def _alignment(self, buffer: MemoryBuffer) -> str:
        return "align 1" + ", !invariant.load !0" * buffer.is_constant

    def _load(self, node: GraphNode) -> str:
        address, base = node.data, node.operands[0] if node.operands else None
        element, wide = _STORED[address.stored], self._is_wide(node)
        kind, notes = self._type(element, wide), self._alignment(address.buffer)
        if base and self._is_wide(base):  # a gather. A masked lane's index may be anything, so it reads from the start
            indices, found = (
                self._masked(self.operand(base, True), "zeroinitializer", self._type("i64", True)),
                "poison",
            )
            for lane in range(self._width):
                index = self._emit(f"extractelement {self._type('i64', True)} {indices}, i64 {lane}")
                member = self._emit(f"load {element}, ptr {self._pointer(address, index)}, {notes}")
                found = self._emit(f"insertelement {kind} {found}, {element} {member}, i64 {lane}")
        else:
            found = self._emit(f"load {kind}, ptr {self._pointer(address, self._offset(base))}, {notes}")
        return self._emit(f"icmp ne {kind} {found}, zeroinitializer") if address.stored == "b1" else found

    def _masked(self, value: str, otherwise: str, kind: str) -> str:
        mask = f"{self._type('i1', True)} {self._mask}"
        return self._emit(f"select {mask}, {kind} {value}, {kind} {otherwise}") if self._mask else value

    def _store(self, store: MemoryStore) -> None:
        address = store.address
        if self._width > 1 and not address.buffer.has_lanes:
            self._scatter(store)
            return
        pointer = self._pointer(address, self._offset(store.base))
        if store.value is None:
            tile_bytes = self._width * int(address.stored[1])
            for ahead in range(tile_bytes, 2 * tile_bytes, 64):
                place = self._emit(f"getelementptr i8, ptr {pointer}, i64 {ahead}")
                self._call("void", "llvm.prefetch.p0", ("ptr", place), ("i32", "0"), ("i32", "2"), ("i32", "1"))
            return
        kind, value = self._stored_value(store)
        if self._mask:
            value = self._masked(value, self._emit(f"load {kind}, ptr {pointer}, align 1"), kind)
        self._lines.append(f"store {kind} {value}, ptr {pointer}, align 1")

    def _scatter(self, store: MemoryStore) -> None:
        """Each lane writes to its own address. Where two have the same one, the later lane's value stays."""
        address, indices = store.address, self.operand(store.base, True) if store.base else "zeroinitializer"
        start = f"[{address.buffer.unit} x i8], ptr {self._pointer(address, None)}"
        pointers = self._type("ptr", True), self._emit(f"getelementptr {start}, {self._type('i64', True)} {indices}")
        name = f"llvm.masked.scatter.{self._suffix(_STORED[address.stored], True)}.{self._suffix('ptr', True)}"
        mask = self._type("i1", True), self._mask or self._literal(1, "i1", True)
        self._call("void", name, self._stored_value(store), pointers, ("i32", "1"), mask)

    def _stored_value(self, store: MemoryStore) -> tuple[str, str]:
        """Its type and name. A boolean is stored as a byte."""
        assert store.value
        stored, wide = store.address.stored, self._width > 1
        kind, value = self._type(_STORED[stored], wide), self.operand(store.value, wide)
        return kind, self._emit(f"zext {self._type('i1', wide)} {value} to {kind}") if stored == "b1" else value

    def _new_labels(self, *roles: str) -> list[str]:
        return [f"{role}{len(self._lines)}" for role in roles]

    def _side(self, label: str, block: Block, results: list[GraphNode], end: str) -> list[str]:
        """Returns what each result's phi takes from this side."""
        self._start(label)
        self.block(block)
        values = [self.operand(x, self._is_wide(result)) for x, result in zip(block.outputs, results, strict=True)]
        self._lines.append(f"br label %{end}")
        return [f"[{value}, %{self._label}]" for value in values]

    def _type_of(self, node: GraphNode) -> str:
        return self._type(node.dtype, self._is_wide(node))

    def _branch(self, branch: Branch) -> None:
        condition = self.operand(branch.condition, False)
        then, otherwise, end = self._new_labels("then", "else", "end")
        self._lines.append(f"br i1 {condition}, label %{then}, label %{otherwise}")
        sides = (
            self._side(then, branch.then, branch.results, end),
            self._side(otherwise, branch.otherwise, branch.results, end),
        )
        self._start(end)
        for result, a, b in zip(branch.results, *sides, strict=True):
            self.names[result] = self._emit(f"phi {self._type_of(result)} {a}, {b}")

    def _masked_branch(self, branch: Branch) -> None:
        masks, outer, found = self._type("i1", True), self._mask, []
        condition = self.operand(branch.condition, True)
        for block, wanted in ((branch.then, condition), (branch.otherwise, self._not(condition, True))):
            if not block.statements:
                found.append([self.operand(x, True) for x in block.outputs])
                continue
            self._mask = self._emit(f"and {masks} {outer}, {wanted}") if outer else wanted
            is_needed, skipped_from = self._any(self._mask), self._label
            side, end = self._new_labels("side", "end")
            self._lines.append(f"br i1 {is_needed}, label %{side}, label %{end}")
            taken = self._side(side, block, branch.results, end)
            self._start(end)
            phis = zip(map(self._type_of, branch.results), taken, strict=True)
            found.append([self._emit(f"phi {kind} {x}, [zeroinitializer, %{skipped_from}]") for kind, x in phis])
        self._mask = outer
        for result, a, b in zip(branch.results, *found, strict=True):
            kind = self._type_of(result)
            self.names[result] = self._emit(f"select {masks} {condition}, {kind} {a}, {kind} {b}")

    def _loop(self, loop: Loop) -> None:
        """Where lanes leave at different times, each keeps the outputs of its own last iteration."""
        masks, outer, diverges = self._type("i1", True), self._mask, self._is_wide(loop.again)
        phis = [(self._type_of(node), self.operand(first, self._is_wide(node))) for node, first, _ in loop.carried]
        if diverges:
            phis += [(self._type_of(result), "zeroinitializer") for result in loop.results]
            phis.append((masks, outer or self._literal(1, "i1", True)))
        before, (top, end) = self._label, self._new_labels("loop", "end")
        self._lines.append(f"br label %{top}")
        self._start(top)
        first_line, names = len(self._lines), [self._emit(f"phi {kind} [{x}, %{before}]") for kind, x in phis]
        self.names |= zip((carried.node for carried in loop.carried), names, strict=False)
        self._mask = names[-1] if diverges else outer
        self.block(loop.body)
        following = [self.operand(x, self._is_wide(node)) for node, _, x in loop.carried]
        outputs = [
            self.operand(x, self._is_wide(result)) for x, result in zip(loop.body.outputs, loop.results, strict=True)
        ]
        again = self.operand(loop.again, diverges)
        if diverges:
            kept = zip(outputs, names[len(following) : -1], map(self._type_of, loop.results), strict=True)
            outputs = [self._masked(*one) for one in kept]
            following += [*outputs, self._emit(f"and {masks} {self._mask}, {again}")]
            again = self._any(following[-1])
        for line, value in enumerate(following, first_line):
            self._lines[line] += f", [{value}, %{self._label}]"
        self._lines.append(f"br i1 {again}, label %{top}, label %{end}")
        self._start(end)
        self._mask = outer
        self.names |= zip(loop.results, outputs, strict=True)
