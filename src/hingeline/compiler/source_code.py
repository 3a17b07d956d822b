"""Writes a flat program as functions in C, C# or JavaScript. Each takes the array of variables, `m`.

The text expects a table of constants `K`, and a function `hash_bits`, from the file that it is put in.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hingeline.compiler.graph import (
    Address,
    Block,
    Branch,
    DType,
    GraphNode,
    Invocation,
    Loop,
    MemoryStore,
    Statement,
    blocks_of,
    blocks_within,
    operands_of,
    statements_within,
)
from hingeline.compiler.specialise import VARIABLES, FlatProgram

_LONGEST_INLINED = 70  # characters
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "lt": "<", "le": "<=", "eq": "==", "ne": "!="}
_MATHS = ("sqrt", "floor", "exp", "log", "sin", "cos", "atan2", "abs")


class Dialect(NamedTuple):
    """Each text is a format string."""

    function: str
    types: Mapping[DType, str]
    maths: Mapping[str, str]
    infinity: str
    nan: str
    int_literal: str
    to_int: str
    to_float: str
    stored_int: str
    """From the float that holds it in an array."""
    int_abs: str
    quotient: str
    longest_function: int
    """In statements. A just-in-time compiler does not optimise a very long function."""


C = Dialect(
    "static void {}(double *m)",
    {DType.BOOL: "bool", DType.INT: "long long", DType.FLOAT64: "double"},
    {name: name for name in _MATHS} | {"abs": "fabs"},
    *("INFINITY", "NAN", "{}LL", "(long long){}", "(double){}", "(long long){}", "llabs({})", "{} / {}", 4000),
)
CSHARP = Dialect(
    "internal static void {}(double[] m)",
    {DType.BOOL: "bool", DType.INT: "long", DType.FLOAT64: "double"},
    {name: f"Math.{name.title()}" for name in _MATHS},
    *("double.PositiveInfinity", "double.NaN", "{}L", "(long){}", "(double){}", "(long){}", "Math.Abs({})"),
    *("{} / {}", 800),
)
JAVASCRIPT = Dialect(
    "function {}(m)",
    dict.fromkeys(DType, "let"),
    {name: f"Math.{name}" for name in _MATHS},
    *("Infinity", "NaN", "{}", "Math.trunc({}) || 0", "{}", "{} | 0", "Math.abs({})", "Math.trunc({} / {})", 800),
)


class SourceCode(NamedTuple):
    functions: str
    """Each comes after those that it calls."""
    variable_count: int
    """The program's own, and then those that pass values between the parts of a long routine."""


def float_literal(x: float, dialect: Dialect) -> str:
    if math.isnan(x):
        return dialect.nan
    return f"{'-' if x < 0 else ''}{dialect.infinity}" if math.isinf(x) else repr(float(x))


def source_code(program: FlatProgram, dialect: Dialect) -> SourceCode:
    """A routine's function has its name. A routine must be added after those that it invokes."""
    lines, variable_count = list[str](), program.variables.size
    for name, routine in program.routines.items():
        functions: dict[str, Block] = {}
        functions[name] = _outlined(routine, name, functions, dialect.longest_function)
        writer = SourceWriter(dialect, functions, variable_count)
        for function, block in functions.items():
            lines += [f"{dialect.function.format(function)} {{", *writer.body(block), "}", ""]
        variable_count += len(writer.passed)
    return SourceCode("\n".join(lines), variable_count)


def _outlined(block: Block, name: str, functions: dict[str, Block], longest: int) -> Block:
    """A copy in which runs of statements have become functions of their own, if it is too long for one."""
    if len(statements_within(block)) <= longest:
        return block
    kept: list[Statement] = []
    room = 0
    for statement in block.statements:
        size = len(statements_within(Block([statement])))
        if size > longest:
            sides = [_outlined(side, name, functions, longest) for side in blocks_of(statement)]
            if isinstance(statement, Branch):
                kept.append(Branch(statement.condition, sides[0], sides[1], statement.results))
            elif isinstance(statement, Loop):
                kept.append(Loop(statement.carried, sides[0], statement.again, statement.results))
            room = 0
            continue
        if size > room:
            part, room = f"{name}_{len(functions) + 1}", longest
            functions[part] = Block()
            kept.append(Invocation(part))
        functions[part].statements.append(statement)
        room -= size
    return Block(kept, block.outputs)


def _defined_by(statement: Statement) -> list[GraphNode]:
    if isinstance(statement, Loop):
        return [*statement.results, *(carried.node for carried in statement.carried)]
    return statement.results if isinstance(statement, Branch) else [statement] * isinstance(statement, GraphNode)  # type: ignore[list-item]


def _uses(function: Block) -> list[GraphNode]:
    found = [x for statement in statements_within(function) for x in operands_of(statement)]
    return [x for x in found + [x for block in blocks_within(function) for x in block.outputs] if x.op != "constant"]


class SourceWriter:
    """Writes the functions of one routine."""

    def __init__(self, dialect: Dialect, functions: Mapping[str, Block], first_free: int) -> None:
        self._dialect, self._texts, self._locals = dialect, dict[GraphNode, str](), 0
        self._use_counts = Counter(x for function in functions.values() for x in _uses(function))
        self.passed: dict[GraphNode, int] = {}
        """The slot in `m` of each value that is used outside the function that finds it."""
        self._inlined: set[GraphNode] = set()
        for function in functions.values():
            own = {x for statement in statements_within(function) for x in _defined_by(statement)}
            for node in _uses(function):
                if node not in own:
                    self.passed.setdefault(node, first_free + len(self.passed))
        self._texts |= {node: self._from_stored(f"m[{slot}]", node.dtype) for node, slot in self.passed.items()}

    def body(self, function: Block) -> list[str]:
        self._locals = 0
        return self._indented(function)

    def _indented(self, block: Block, results: list[GraphNode] | None = None) -> list[str]:
        used_here = {x for s in block.statements if not isinstance(s, Loop) for x in operands_of(s)} | {*block.outputs}
        self._inlined |= {x for x in used_here.intersection(block.statements) if self._use_counts[x] == 1}
        lines = [line for statement in block.statements for line in self._statement(statement)]
        lines += [self._assign(result, self._text(x)) for result, x in zip(results or (), block.outputs, strict=True)]
        return [f"  {line}" for line in lines]

    def _statement(self, statement: Statement) -> Iterator[str]:
        match statement:
            case GraphNode():
                text = self._expression(statement)
                may_change = statement.op == "load" and not statement.data.buffer.is_constant
                if statement in self._inlined and not may_change and len(text) <= _LONGEST_INLINED:
                    self._texts[statement] = text
                else:
                    yield from self._declare(statement, text)
            case MemoryStore(address, base, GraphNode() as value):
                yield f"{self._element(address, base)} = {_as_stored(self._text(value), value.dtype)};"
            case Invocation(name):
                yield f"{name}(m);"
            case Branch(condition, then, otherwise, results):
                yield from (line for result in results for line in self._declare(result))
                yield f"if ({self._text(condition)}) {{"
                yield from self._indented(then, results)
                if lines := self._indented(otherwise, results):
                    yield from ("} else {", *lines)
                yield "}"
            case Loop():
                yield from self._loop(statement)

    def _loop(self, loop: Loop) -> Iterator[str]:
        yield from (line for result in loop.results for line in self._declare(result))
        yield from (line for node, first, _ in loop.carried for line in self._declare(node, self._text(first)))
        yield "for (;;) {"
        yield from self._indented(loop.body, loop.results)
        yield f"  if (!{self._term(loop.again)}) break;"
        copies = [GraphNode("carried", carried.node.dtype, False) for carried in loop.carried]  # all change at once
        for copy, carried in zip(copies, loop.carried, strict=True):
            yield from (f"  {line}" for line in self._declare(copy, self._text(carried.following)))
        for copy, carried in zip(copies, loop.carried, strict=True):
            yield f"  {self._assign(carried.node, self._text(copy))}"
        yield "}"

    def _declare(self, node: GraphNode, text: str | None = None) -> list[str]:
        if node in self.passed:
            return [self._assign(node, text)] if text else []
        self._locals += 1
        self._texts[node] = name = f"v{self._locals}"
        return [f"{self._dialect.types[node.dtype]} {name}{f' = {text}' if text else ''};"]

    def _assign(self, node: GraphNode, text: str) -> str:
        if node in self.passed:
            return f"m[{self.passed[node]}] = {_as_stored(text, node.dtype)};"
        return f"{self._texts[node]} = {text};"

    def _text(self, node: GraphNode) -> str:
        if node.op != "constant":
            return self._texts[node]
        if node.dtype.is_float:
            return float_literal(node.data, self._dialect)
        return str(node.data).lower() if node.dtype == DType.BOOL else self._dialect.int_literal.format(node.data)

    def _term(self, node: GraphNode) -> str:
        return _bracketed(self._text(node))

    def _element(self, address: Address, base: GraphNode | None) -> str:
        index = f"{self._term(base)} + {address.offset}" if base else address.offset
        return f"{'m' if address.buffer is VARIABLES else 'K'}[{index}]"

    def _from_stored(self, element: str, dtype: DType) -> str:
        if dtype == DType.BOOL:
            return f"{element} != 0"
        return self._dialect.stored_int.format(element) if dtype == DType.INT else element

    def _expression(self, node: GraphNode) -> str:
        dialect, op = self._dialect, node.op
        if op == "load":
            return self._from_stored(self._element(node.data, node.operands[0] if node.operands else None), node.dtype)
        if op == "abs" and node.dtype == DType.INT:
            return dialect.int_abs.format(self._text(node.operands[0]))
        if op in dialect.maths:
            return f"{dialect.maths[op]}({', '.join(map(self._text, node.operands))})"
        xs = list(map(self._term, node.operands))
        match op:
            case "and" | "or":
                return f" {('&' if op == 'and' else '|') * (2 if node.dtype == DType.BOOL else 1)} ".join(xs)
            case "not" | "neg":
                return f"{'!' if op == 'not' else '-'}{xs[0]}"
            case "fma":
                return "{} * {} + {}".format(*xs)
            case "select":
                return "{} ? {} : {}".format(*xs)
            case "quotient":
                return dialect.quotient.format(*xs)
            case "hash":
                return f"hash_bits({xs[0]}, {node.data})"
            case "cast" if node.operands[0].dtype == DType.BOOL:
                one, zero = (self._text(GraphNode("constant", node.dtype, False, (), x)) for x in (1, 0))
                return f"{xs[0]} ? {one} : {zero}"
            case "cast":
                return (dialect.to_float if node.dtype.is_float else dialect.to_int).format(*xs)
        return f" {_OPERATORS[op]} ".join(xs)


def _bracketed(text: str) -> str:
    return f"({text})" if " " in text or text[0] in "-!(" else text


def _as_stored(text: str, dtype: DType) -> str:
    return f"{_bracketed(text)} ? 1 : 0" if dtype == DType.BOOL else text
