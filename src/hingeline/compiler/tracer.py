"""Traces a Python function by evaluating its syntax tree on traced values.

Whatever is known while tracing is simply computed. An `if`, `for` or `while` on a traced value becomes a branch or a
loop of the graph, and `return`, `break` and `continue` become flags that guard the statements after them. A function
with no source, as one typed at a prompt, is run as it is, once for each way through it.
"""

import ast
import builtins
import inspect
import math
import operator
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from hingeline.compiler import control
from hingeline.compiler.builder import TraceError, current
from hingeline.compiler.control import AMBIGUOUS, View, effect
from hingeline.compiler.graph import DType
from hingeline.compiler.library import GENERIC, STAND_INS, TRACED, as_items
from hingeline.compiler.memory import Items, Record, kind_of
from hingeline.compiler.source import is_ours, syntax_of
from hingeline.compiler.values import Value, apply, cast, negate

_LONGEST_UNROLLED_RANGE = 4
_DEEPEST_CALL = 40
_NOT_LEFT = {"return": False, "break": False, "continue": False}  # keywords, so no variable has these names
_RESULT = "return value"
_ALLOWED = "Use numbers, tuples, Vec3, math, constant NumPy arrays, and functions that keep to the same"
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.LShift: operator.lshift, ast.RShift: operator.rshift,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.is_, ast.IsNot: operator.is_not,
    ast.In: lambda x, xs: _is_among(x, xs), ast.NotIn: lambda x, xs: negate(_is_among(x, xs)),
}  # fmt: skip


class LocatedError(Exception):
    """A `TraceError`, with the innermost line of a user's code that led to it."""

    def __init__(self, function: FunctionType, line: int, reason: object) -> None:
        super().__init__(
            f"{place_of(function, line)} cannot be compiled: {str(reason).rstrip('. ')}.".replace("?.", "?")
        )


def place_of(function: FunctionType, line: int | None = None) -> str:
    name = function.__qualname__.rpartition("<locals>.")[2]
    return f"{function.__code__.co_filename}, line {line or function.__code__.co_firstlineno}: {name}"


@dataclass(frozen=True)
class Native:
    """A function that works on traced values, and is to be called and not traced."""

    function: Callable[..., Any]

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)


@effect
def call(function: Any, *arguments: Any, **named: Any) -> Any:
    """Adds what the call does to the graph that is being built."""
    if isinstance(function, _Intercepted):
        function = function.target
    arguments = tuple(x.target if isinstance(x, _Intercepted) else x for x in arguments)
    if isinstance(function, MethodType):
        return call(function.__func__, function.__self__, *arguments, **named)
    if isinstance(function, partial):
        return call(function.func, *function.args, *arguments, **function.keywords | named)
    if isinstance(function, Native):
        return function(*arguments, **named)
    if not callable(function):
        raise TraceError(f"a {type(function).__name__} cannot be called")
    is_known = not _is_traced((arguments, tuple(named.values())))
    if function in TRACED:
        try:
            return (function if is_known else TRACED[function])(*arguments, **named)
        except (
            ArithmeticError,
            ValueError,
        ):  # perhaps on a side that is never taken: it gives inf or NaN, as in flight
            return TRACED[function](*arguments, **named)
    if function in GENERIC or _is_constructor(function) or (is_known and _is_pure(function)):
        return function(*arguments, **named)
    if not isinstance(function, FunctionType):  # as functools.cache wraps one
        function = STAND_INS.get(function) or getattr(function, "__wrapped__", function)
    if not isinstance(function, FunctionType) or _package_of(function) in ("numpy", "scipy", *sys.stdlib_module_names):
        name = getattr(function, "__name__", type(function).__name__)
        raise TraceError(f"'{name}' cannot be used {'in a step' if is_known else 'on those values'}. {_ALLOWED}")
    return _trace_function(function, arguments, named)


def _trace_function(function: FunctionType, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
    builder, code = current(), function.__code__
    if builder.depth > _DEEPEST_CALL:
        raise TraceError(f"'{function.__name__}' calls itself without end. Write it as a loop")
    if len(arguments) == code.co_argcount and not (named or code.co_kwonlyargcount or code.co_flags & 0x0C):
        variables = dict(zip(code.co_varnames, arguments, strict=False))
    else:
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            bound = signature.bind(*arguments, **named)
        except TypeError:
            if is_ours(function):
                raise
            raise LocatedError(function, 0, f"it is called with other arguments than {signature}") from None
        bound.apply_defaults()
        variables = dict(bound.arguments)
    was_users_code, builder.is_users_code, builder.depth = (
        builder.is_users_code,
        not is_ours(function),
        builder.depth + 1,
    )
    frame = _Frame(function, variables)
    try:
        if (syntax := syntax_of(function)) is None:
            return control.follow_every_path(partial(_intercepting(frame), *arguments, **named))
        return frame.result_of(syntax)
    except (TraceError, ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError) as error:
        if is_ours(function):
            error.add_note(f"while tracing {place_of(function, frame.line)}")
            raise
        run_lines = [line for at, line in traceback.walk_tb(error.__traceback__) if at.f_code is code]
        raise LocatedError(function, run_lines[-1] if run_lines else frame.line, error) from None
    finally:
        builder.is_users_code, builder.depth = was_users_code, builder.depth - 1


def _is_traced(x: Any) -> bool:
    return any(map(_is_traced, x)) if isinstance(x, tuple | list) else isinstance(x, Value | View)


def _package_of(function: Any) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _is_constructor(function: Any) -> bool:
    """Of a named tuple, or of a changed copy of one."""
    is_tuple = isinstance(function, type) and issubclass(function, tuple)
    return is_tuple or getattr(function, "__name__", "") in ("_replace", "_make")


def _is_pure(function: Any) -> bool:
    """Whether its result follows from its arguments alone, and so can be found once while tracing."""
    owner = function.__self__ if isinstance(function, BuiltinFunctionType) else None
    return (
        function in (isinstance, sorted, str, dict, type)
        or (isinstance(function, type) and issubclass(function, Enum))
        or owner is math
        or isinstance(owner, np.ndarray | np.generic | tuple | str | float | int)
        or (isinstance(owner, dict) and function.__name__ in ("get", "items", "keys", "values"))
        or isinstance(function, np.ufunc)
        or (_package_of(function) == "numpy" and "random" not in function.__module__)
    )


def _is_among(x: Any, xs: Any) -> Any:
    return TRACED[any]([x == other for other in xs]) if _is_traced((x, xs)) else x in xs


def outside_value(read: Callable[[], Any]) -> Any:
    """A global or an attribute that becomes a constant of the graph, and that a user may later change."""
    found = read()
    current().outside_reads.append((read, found.copy() if isinstance(found, np.ndarray | list | dict) else found))
    return found


def _outside(read: Callable[[], Any]) -> Any:
    return outside_value(read) if current().is_users_code else read()


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Record) and isinstance(found := getattr(kind_of(owner), name, None), property):
        return call(found.fget, owner)
    if isinstance(owner, Items | Value):
        if name == "shape" and isinstance(owner, Items):
            return (owner.length, *(attribute(first, name) if isinstance(first := owner.get(0), Items) else ()))
        raise TraceError(f"there is no '{name}' there")
    if isinstance(owner, tuple) and isinstance(found := getattr(type(owner), name, None), property):
        return call(found.fget, owner)
    return (
        getattr(owner, name)
        if isinstance(owner, View | tuple | np.ndarray)
        else _outside(partial(getattr, owner, name))
    )


def item(owner: Any, index: Any) -> Any:
    if isinstance(index, Value) or (isinstance(index, tuple) and _is_traced(index)):
        return as_items(owner)[index]
    return owner[index]


class _Parent(View):
    """What `super()` gives."""

    def __init__(self, below: type, instance: Any) -> None:
        lineage = (kind_of(instance) or object if isinstance(instance, Record) else type(instance)).__mro__
        self._owners, self._instance = lineage[lineage.index(below) + 1 :], instance

    def __getattr__(self, name: str) -> Any:
        for owner in self._owners:
            if isinstance(vars(owner).get(name), FunctionType):
                return MethodType(attribute(owner, name), self._instance)
        raise TraceError(f"its parent has no method '{name}'")


class _Frame:
    """One call. A function that is defined within it shares its globals and reads its variables."""

    def __init__(self, function: FunctionType, variables: dict[str, Any], outer: "_Frame | None" = None) -> None:
        self.function, self.variables, self._outer = function, variables | _NOT_LEFT, outer
        self._first_argument = next(iter(variables.values()), None)
        self.line = function.__code__.co_firstlineno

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
        if self._outer:
            return self._outer.lookup(name)
        function = self.function
        if name in function.__code__.co_freevars and function.__closure__:
            cell = function.__closure__[function.__code__.co_freevars.index(name)]
            return _outside(partial(getattr, cell, "cell_contents"))
        if name in function.__globals__ and name not in function.__code__.co_varnames:
            return _outside(partial(function.__globals__.get, name))
        if name == "super":
            return Native(lambda *given: _Parent(*given or (self.lookup("__class__"), self._first_argument)))
        if not hasattr(builtins, name):
            raise TraceError(f"'{name}' is undefined")
        return getattr(builtins, name)

    def _choose(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if not isinstance(condition := _truth(condition), Value):
            return then() if condition else otherwise()
        before = self.variables

        def side(action: Callable[[], Any]) -> tuple[dict[str, Any], Any]:
            self.variables = dict(before)
            found = action()
            return self.variables, found

        self.variables, found = control.branch(condition, partial(side, then), partial(side, otherwise))
        return found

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
                self._assign(target, _operate(op, self.value(target), self.value(value)))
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
        self._repeat(statement, lambda: self.variables[counter] < sequence.length, run_next)

    def _repeat(self, statement: ast.For | ast.While, test: Callable[[], Any], body: Callable[[], None]) -> None:
        def iterate(variables: dict[str, Any]) -> tuple[dict[str, Any], Any]:
            self.variables = variables | _NOT_LEFT
            body()
            self.variables["continue"] = False
            again = self._unless_left(lambda: _truth(test()))
            return self.variables, again

        def start() -> None:
            self.variables = control.loop(statement, self.variables, iterate)

        self._choose(test(), start, lambda: None)
        self._end_loop(statement)

    def _end_loop(self, statement: ast.For | ast.While) -> None:
        broke, self.variables["break"] = self.variables["break"], False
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
            case ast.Attribute(owner, name) if isinstance(record := self.value(owner), Record):
                setattr(record, name, value)
            case ast.Subscript(owner, index) if isinstance(items := self.value(owner), Items):
                items[self.value(index)] = value
            case _:
                raise TraceError(
                    f"'{ast.unparse(target)}' cannot be changed. Keep what changes in the class's `states`"
                )

    def value(self, expression: ast.expr) -> Any:
        match expression:
            case ast.Name(name):
                return self.lookup(name)
            case ast.Attribute(owner, name):
                return attribute(self.value(owner), name)
            case ast.BinOp(left, op, right):
                return _operate(op, self.value(left), self.value(right))
            case ast.Constant(constant):
                return constant
            case ast.Call(function, arguments, keywords):
                named: dict[str, Any] = {}
                called, given = self.value(function), self._values(arguments)
                for keyword in keywords:
                    named |= {keyword.arg: self.value(keyword.value)} if keyword.arg else self.value(keyword.value)
                self.line = expression.lineno
                return call(called, *given, **named)
            case ast.Subscript(owner, index):
                return item(self.value(owner), self.value(index))
            case ast.Tuple(members):
                return tuple(self._values(members))
            case ast.List(members):
                return self._values(members)
            case ast.UnaryOp(op, x):
                return negate(_truth(self.value(x))) if isinstance(op, ast.Not) else _operate(op, self.value(x))
            case ast.Compare(left, ops, others):
                xs = self._values([left, *others])
                found = list(map(_operate, ops, xs, xs[1:]))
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
            case ast.NamedExpr(target, x):
                self._assign(target, found := self.value(x))
                return found
            case ast.ListComp(member, loops) | ast.GeneratorExp(member, loops):
                return list(_Frame(self.function, {}, self)._comprehend(member, loops))
            case ast.Dict(keys, members) if all(keys):
                return {self.value(key): self.value(x) for key, x in zip(keys, members, strict=True) if key}
            case ast.Lambda():
                return self._inner_function(expression)
        raise TraceError(f"a step cannot work out '{ast.unparse(expression)[:40]}'. {_ALLOWED}")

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
        names = [argument.arg for argument in syntax.args.args]
        defaults = dict(zip(reversed(names), reversed(self._values(syntax.args.defaults)), strict=False))

        def run(*arguments: Any, **named: Any) -> Any:
            variables = defaults | dict(zip(names[: len(arguments)], arguments, strict=True)) | named
            return _Frame(self.function, variables, self).result_of(syntax)

        return Native(run)


def _truth(x: Any) -> Any:
    if isinstance(x, Items):
        return x.length > 0
    return cast(x, DType.BOOL) if isinstance(x, Value) else bool(x)


def _operate(op: ast.AST, *xs: Any) -> Any:
    try:
        return _OPERATORS[type(op)](*xs)
    except ZeroDivisionError:
        return apply("div", *xs)


class _Intercepted:
    """Stands for a module, function or table in code with no source, so that its calls and indexing are traced."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __getattr__(self, name: str) -> Any:
        return _intercept(attribute(self.target, name))

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return _intercept(found) if isinstance(found := call(self.target, *arguments, **named), _Parent) else found

    def __getitem__(self, index: Any) -> Any:
        return _intercept(item(self.target, index))

    def __len__(self) -> int:
        return len(self.target)

    def __iter__(self) -> Iterator[Any]:
        return map(_intercept, self.target)


def _intercept(x: Any) -> Any:
    is_table = isinstance(x, np.ndarray) or type(x) in (tuple, list)
    return _Intercepted(x) if is_table or callable(x) or isinstance(x, ModuleType | _Parent) else x


def _intercepting(frame: _Frame) -> FunctionType:
    """A copy of the frame's function that sees its globals and closure through `_intercept`."""

    class Globals(dict[str, Any]):
        def __missing__(self, name: str) -> Any:
            return _intercept(globals_only.lookup(name))

    function, code = frame.function, frame.function.__code__
    globals_only = _Frame(function, {"": next(iter(frame.variables.values()))})
    closure = tuple(CellType(_intercept(globals_only.lookup(name))) for name in code.co_freevars)
    copy = FunctionType(code, Globals(), function.__name__, function.__defaults__, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
