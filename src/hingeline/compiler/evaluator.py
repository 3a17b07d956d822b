"""Evaluates a function's syntax tree on traced values.

An `if`, `for` or `while` on a traced value becomes a branch or a loop of the graph, and `return`, `break` and
`continue` become flags that guard the statements after them.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from hingeline.compiler import control
from hingeline.compiler.builder import TraceError
from hingeline.compiler.control import AMBIGUOUS, Variables
from hingeline.compiler.graph import DType
from hingeline.compiler.library import TRACED, Native
from hingeline.compiler.memory import Items
from hingeline.compiler.operators import CHANGES_NOTHING, item, operate, set_attribute, set_item, truth
from hingeline.compiler.replay import TracerRules
from hingeline.compiler.sequences import as_items
from hingeline.compiler.values import Value, negate

ALLOWED = "Use numbers, tuples, Vec3, math, constant NumPy arrays, and functions that keep to the same"
_LONGEST_UNROLLED_RANGE = 4
_NOT_LEFT = {"return": False, "break": False, "continue": False}  # keywords, so no variable has these names
_RESULT, _CHOSEN = "return value", "chosen value"


class Evaluator:
    """One call. A function that is defined within it shares its globals and reads its variables."""

    def __init__(self, rules: TracerRules, variables: Variables, line: int, is_inner: bool = False) -> None:
        self._rules, self.variables, self.line, self._is_inner = rules, variables | _NOT_LEFT, line, is_inner
        self._partly_set: set[str] = set()

    def _inner(self, variables: Variables) -> "Evaluator":
        return Evaluator(self._rules._replace(lookup=self.lookup), variables, self.line, is_inner=True)

    def result_of(self, syntax: ast.FunctionDef | ast.Lambda) -> Any:
        if isinstance(syntax, ast.Lambda):
            return self.value(syntax.body)
        self._run([*syntax.body, ast.Return(None, lineno=self.line)])
        return self.variables[_RESULT]

    def lookup(self, name: str) -> Any:
        if name in self.variables:
            if self.variables[name] is AMBIGUOUS:
                raise TraceError(f"'{name}' must be the same kind of thing on every path to here")
            return self.variables[name]
        return self._rules.lookup(name)

    def _choose(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if not isinstance(condition := truth(condition), Value):
            return then() if condition else otherwise()
        before = self.variables

        names: list[set[str]] = []

        def side(action: Callable[[], Any]) -> Variables:
            self.variables = dict(before)
            found = action()
            names.append(self.variables.keys() - {_RESULT})
            return self.variables | {_CHOSEN: found}

        self.variables = control.branch_variables(condition, partial(side, then), partial(side, otherwise))
        self._partly_set |= names[0] ^ names[1]
        return self.variables.pop(_CHOSEN)

    def _unless_left(self, action: Callable[[], Any]) -> Any:
        def go_on() -> Any:
            self.variables |= _NOT_LEFT
            return action()

        variables = self.variables
        return self._choose(variables["return"] | variables["break"] | variables["continue"], lambda: False, go_on)

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for index, statement in enumerate(statements):
            self.line, rest = statement.lineno, statements[index + 1 :]
            if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return | ast.Break | ast.Continue):
                then, otherwise = partial(self._run, statement.body), partial(self._run, [*statement.orelse, *rest])
                self._choose(self.value(statement.test), then, otherwise)
                return
            self._execute(statement)
            if any(self.variables[flag] is not False for flag in _NOT_LEFT):
                self._unless_left(partial(self._run, rest))
                return

    def _execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value):
                found = self.value(value)
                for target in targets:
                    self._assign(target, found)
            case ast.Expr(value):
                self.value(value)
            case ast.Return(value):
                found = self.value(value) if value else None
                self.variables |= {_RESULT: found, "return": True}
            case ast.AugAssign(target, op, value):
                self._augment(target, op, value)
            case ast.AnnAssign(target, _, value):
                if value:
                    self._assign(target, self.value(value))
            case ast.If(test, body, orelse):
                self._choose(self.value(test), partial(self._run, body), partial(self._run, orelse))
            case ast.For():
                self._for(statement)
            case ast.While(test, body, _):
                self._repeat(statement, partial(self.value, test), partial(self._run, body))
            case ast.Break() | ast.Continue():
                self.variables[type(statement).__name__.lower()] = True
            case ast.FunctionDef(name=name, decorator_list=[]):
                self.variables[name] = self._inner_function(statement)
            case ast.Pass():
                pass
            case _:
                raise TraceError(
                    f"a step cannot have a statement like '{ast.unparse(statement).split()[0].rstrip(':')}'"
                )

    def _for(self, statement: ast.For) -> None:
        sequence = self.value(statement.iter)
        if isinstance(sequence, range | np.ndarray) and len(sequence) > _LONGEST_UNROLLED_RANGE:
            sequence = as_items(sequence)

        def run_for(member: Any) -> None:
            self._assign(statement.target, member)
            self._run(statement.body)
            self.variables["continue"] = False

        if not isinstance(sequence, Items):
            for member in sequence:
                self._unless_left(partial(run_for, member))
            self._end_loop(statement)
            return

        def run_next() -> None:
            index = self.variables[counter]
            self.variables[counter] = index + 1
            run_for(sequence.get(index))

        self.variables[counter := f"index at line {statement.lineno}"] = 0
        self._repeat(statement, lambda: self.variables[counter] < sequence.length, run_next, counter)

    def _repeat(
        self,
        statement: ast.For | ast.While,
        test: Callable[[], Any],
        body: Callable[[], None],
        counter: str | None = None,
    ) -> None:
        def iterate(variables: dict[str, Any]) -> tuple[dict[str, Any], Any]:
            self.variables = variables | _NOT_LEFT
            body()
            self.variables["continue"] = False
            again = self._unless_left(lambda: truth(test()))
            return self.variables, again

        def start() -> None:
            self.variables = control.loop(statement, self.variables, iterate, self._partly_set, counter)

        self._choose(test(), start, lambda: None)
        self._end_loop(statement)

    def _end_loop(self, statement: ast.For | ast.While) -> None:
        broke, self.variables["break"] = self.variables["break"], False
        if isinstance(statement, ast.While) and getattr(statement.test, "value", None) is True and broke is False:
            self.variables["return"] = True  # there is no other way out of `while True`
        if statement.orelse:
            self._choose(broke, lambda: None, lambda: self._unless_left(partial(self._run, statement.orelse)))

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                members = list(value)
                for index, one in enumerate(targets):
                    if isinstance(one, ast.Starred):
                        end = len(members) - (len(targets) - index - 1)
                        members[index:end] = [members[index:end]]
                if len(members) != len(targets):
                    raise TraceError(f"{len(members)} values cannot be given to {len(targets)} names")
                for one, member in zip(targets, members, strict=True):
                    self._assign(one.value if isinstance(one, ast.Starred) else one, member)
            case ast.Attribute(owner, name):
                set_attribute(self.value(owner), name, value)
            case ast.Subscript(owner, index):
                set_item(self.value(owner), self.value(index), value)

    def _augment(self, target: ast.expr, op: ast.operator, value: ast.expr) -> None:
        if isinstance(target, ast.Attribute):
            owner = self.value(target.value)
            set_attribute(owner, target.attr, operate(op, self._rules.attribute(owner, target.attr), self.value(value)))
        elif isinstance(target, ast.Subscript):
            owner, index = self.value(target.value), self.value(target.slice)
            set_item(owner, index, operate(op, item(owner, index), self.value(value)))
        elif isinstance(before := self.value(target), list | np.ndarray):  # Python would change it under every name
            raise TraceError(f"that {type(before).__name__} {CHANGES_NOTHING}")
        else:
            self._assign(target, operate(op, before, self.value(value)))

    def value(self, expression: ast.expr) -> Any:
        if type(expression) is ast.Name:  # these four are nine in ten, and `match` is slow
            return self.lookup(expression.id)
        if type(expression) is ast.Attribute:
            return self._rules.attribute(self.value(expression.value), expression.attr)
        if type(expression) is ast.BinOp:
            return operate(expression.op, self.value(expression.left), self.value(expression.right))
        if type(expression) is ast.Constant:
            return expression.value
        match expression:
            case ast.Call(function, arguments, keywords):
                named: dict[str, Any] = {}
                called, given = self.value(function), self._values(arguments)
                for keyword in keywords:
                    named |= {keyword.arg: self.value(keyword.value)} if keyword.arg else self.value(keyword.value)
                self.line = expression.lineno
                return self._rules.call(called, *given, **named)
            case ast.Subscript(owner, index):
                return item(self.value(owner), self.value(index))
            case ast.Tuple(members):
                return tuple(self._values(members))
            case ast.List(members):
                return self._values(members)
            case ast.UnaryOp(op, x):
                return negate(truth(self.value(x))) if isinstance(op, ast.Not) else operate(op, self.value(x))
            case ast.Compare(left, ops, others):
                xs = self._values([left, *others])
                found = list(map(operate, ops, xs, xs[1:]))
                return TRACED[all](found) if found[1:] else found[0]
            case ast.BoolOp(op, [first, *others]):
                x, rest = self.value(first), partial(self.value, ast.BoolOp(op, others) if others[1:] else others[0])
                is_or = isinstance(op, ast.Or)
                if isinstance(x, Value) and x.node.dtype == DType.BOOL:
                    return self._either(x if is_or else negate(x), lambda: is_or, rest)
                return self._either(x, lambda: x, rest) if is_or else self._either(x, rest, lambda: x)
            case ast.IfExp(test, then, otherwise):
                return self._either(self.value(test), partial(self.value, then), partial(self.value, otherwise))
            case ast.Slice(lower, upper, step):
                return slice(*(x and self.value(x) for x in (lower, upper, step)))
            case ast.NamedExpr(target, x) if not self._is_inner:
                self._assign(target, found := self.value(x))
                return found
            case ast.ListComp(member, loops) | ast.GeneratorExp(member, loops):
                return list(self._inner({})._comprehend(member, loops))
            case ast.Dict(keys, members) if all(keys):
                return {self.value(key): self.value(x) for key, x in zip(keys, members, strict=True) if key}
            case ast.Lambda():
                return self._inner_function(expression)
        raise TraceError(f"a step cannot work out '{ast.unparse(expression)[:40]}'. {ALLOWED}")

    def _either(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if (found := self._choose(condition, then, otherwise)) is AMBIGUOUS:
            raise TraceError("both sides must give the same kind of thing")
        return found

    def _values(self, expressions: Sequence[ast.expr]) -> list[Any]:
        found: list[Any] = []
        for x in expressions:
            found += list(self.value(x.value)) if isinstance(x, ast.Starred) else [self.value(x)]
        return found

    def _comprehend(self, member: ast.expr, loops: Sequence[ast.comprehension]) -> Iterator[Any]:
        for x in self.value(loops[0].iter):
            self._assign(loops[0].target, x)
            if all(self.value(test) for test in loops[0].ifs):
                yield from self._comprehend(member, loops[1:]) if loops[1:] else [self.value(member)]

    def _inner_function(self, syntax: ast.FunctionDef | ast.Lambda) -> Native:
        if syntax.args.posonlyargs or syntax.args.vararg or syntax.args.kwonlyargs or syntax.args.kwarg:
            raise TraceError("a function within a function can have only plain parameters")
        names = [argument.arg for argument in syntax.args.args]
        defaults = dict(zip(reversed(names), reversed(self._values(syntax.args.defaults)), strict=False))

        def run(*arguments: Any, **named: Any) -> Any:
            variables = defaults | dict(zip(names[: len(arguments)], arguments, strict=True)) | named
            if variables.keys() != set(names):
                raise TraceError(f"that function takes ({', '.join(names)})")
            if (result := self._inner(variables).result_of(syntax)) is AMBIGUOUS:
                raise TraceError("that function must return the same kind of numbers on every path through it")
            return result

        return Native(run)
