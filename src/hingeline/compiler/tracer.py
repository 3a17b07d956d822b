"""Traces a Python function by evaluating its syntax tree on traced values.

Whatever is known while tracing is simply computed. An `if`, `for` or `while` on a traced value becomes a branch or a
loop of the graph, and `return`, `break` and `continue` become flags that guard the statements after them. A user's
function that has no source, or whose paths cannot be merged so, is left to `replay`.
"""

import ast
import builtins
import inspect
import math
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.compiler import control
from hingeline.compiler.assumptions import OutsideRead
from hingeline.compiler.builder import TraceError, current
from hingeline.compiler.control import AMBIGUOUS, Variables, View
from hingeline.compiler.graph import DType
from hingeline.compiler.library import GENERIC, STAND_INS, TRACED, as_items
from hingeline.compiler.memory import Items, Record, kind_of
from hingeline.compiler.operators import CHANGES_NOTHING, is_traced, item, operate, set_attribute, set_item, truth
from hingeline.compiler.replay import TracerRules, replay, unproxied, why_not_replayed
from hingeline.compiler.source import is_ours, syntax_of
from hingeline.compiler.values import Value, negate, plain

_LONGEST_UNROLLED_RANGE = 4
_DEEPEST_CALL = 30
_STARRED = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_LIBRARIES = {"numpy", "scipy", *sys.stdlib_module_names}
_NOT_LEFT = {"return": False, "break": False, "continue": False}  # keywords, so no variable has these names
_RESULT, _CHOSEN = "return value", "chosen value"
_IMPURE_IN_NUMPY = ("fill", "put", "place", "copyto", "resize", "itemset", "save", "tofile", "dump")
_ALLOWED = "Use numbers, tuples, Vec3, math, constant NumPy arrays, and functions that keep to the same"


class LocatedError(Exception):
    """A `TraceError`, with the innermost line of a user's code that led to it."""

    def __init__(self, function: FunctionType, line: int, reason: object) -> None:
        words = " ".join(str(reason).split()).rstrip(".") or f"it raises {type(reason).__name__}"
        super().__init__(f"{place_of(function, line)} cannot be compiled: {words}.".replace("?.", "?"))


def place_of(function: FunctionType, line: int | None = None) -> str:
    name = function.__qualname__.rpartition("<locals>.")[2]
    return f"{function.__code__.co_filename}, line {line or function.__code__.co_firstlineno}: {name}"


@dataclass(frozen=True)
class Native:
    """A function that works on traced values, and is to be called and not traced."""

    function: Callable[..., Any]

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)


def call(function: Any, /, *arguments: Any, **named: Any) -> Any:
    """Adds what the call does to the graph that is being built."""
    if isinstance(function, MethodType):
        return call(function.__func__, function.__self__, *arguments, **named)
    if isinstance(function, partial):
        return call(function.func, *function.args, *arguments, **function.keywords | named)
    if isinstance(function, Native):
        return function(*arguments, **named)
    if not callable(function):
        raise TraceError(f"a {type(function).__name__} cannot be called")
    if not isinstance(function, type) and _is_users(method := type(function).__call__):
        return call(method, function, *arguments, **named)
    is_known = not is_traced((arguments, tuple(named.values())))
    if is_known and function in TRACED:
        with suppress(ArithmeticError, ValueError):  # perhaps on a side that is never taken: it gives inf or NaN
            return _lasting(function(*arguments, **named))
    if function in TRACED:
        return TRACED[function](*arguments, **named)
    if function in GENERIC or _is_constructor(function) or (is_known and _is_pure(function) and "out" not in named):
        return _lasting(function(*arguments, **named))
    if not isinstance(function, FunctionType):  # as functools.cache wraps one
        function = STAND_INS.get(function) or getattr(function, "__wrapped__", function)
    if not isinstance(function, FunctionType) or _package_of(function) in _LIBRARIES:
        name = getattr(function, "__name__", type(function).__name__)
        raise TraceError(f"'{name}' cannot be used {'in a step' if is_known else 'on those values'}. {_ALLOWED}")
    builder = current()
    was_users_code, builder.is_users_code = builder.is_users_code, not is_ours(function)
    builder.depth += 1
    try:
        if builder.depth > _DEEPEST_CALL:
            raise TraceError(f"'{function.__name__}' calls itself without end. Write it as a loop")
        result = (_trace_users if builder.is_users_code else _trace_ours)(function, arguments, named)
    finally:
        builder.is_users_code, builder.depth = was_users_code, builder.depth - 1
    if result is AMBIGUOUS and was_users_code:
        raise LocatedError(function, 0, "it must return the same kind of numbers on every path through it")
    return result


def _lasting(result: Any) -> Any:
    """An iterator would be used up by the first of the times that a loop's body is traced."""
    return list(result) if isinstance(result, Iterator) else plain(result)


def _parameters(function: FunctionType, arguments: tuple[Any, ...], named: dict[str, Any]) -> Variables:
    code = function.__code__
    if len(arguments) == code.co_argcount and not (named or code.co_kwonlyargcount or code.co_flags & _STARRED):
        return dict(zip(code.co_varnames, arguments, strict=False))
    signature = inspect.signature(function, follow_wrapped=False)
    try:
        bound = signature.bind(*arguments, **named)
    except TypeError:
        names = f"({', '.join(signature.parameters)})"
        if is_ours(function):
            raise TraceError(f"'{function.__name__}' takes {names}") from None
        raise LocatedError(function, 0, f"it is called with other arguments than {names}") from None
    bound.apply_defaults()
    return dict(bound.arguments)


def _trace_ours(function: FunctionType, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    frame = _Frame(function, _parameters(function, arguments, named))
    try:
        if (syntax := syntax_of(function)) is None:
            raise HingelineError(
                f"Hingeline compiles its own source, and {function.__code__.co_filename} is missing or has changed "
                "since it was imported. Start again, with the package's .py files in place."
            )
        return frame.result_of(syntax)
    except Exception as error:
        error.add_note(f"while tracing {place_of(function, frame.line)}")
        raise


def _trace_users(function: FunctionType, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """If both ways of tracing it fail, the one that got further says why."""
    scope, code, failures = current().scope, function.__code__, list[tuple[int, object]]()
    outside_value(lambda: (function.__code__, function.__defaults__, function.__kwdefaults__))
    parameters = {name: unproxied(x) for name, x in _parameters(function, arguments, named).items()}
    if syntax := syntax_of(function):
        frame, before = _Frame(function, parameters), scope.copy()
        try:
            return frame.result_of(syntax)
        except (LocatedError, HingelineError):
            raise
        except Exception as error:
            failures.append((frame.line, error))
            scope.roll_back_to(before)
    if refusal := why_not_replayed(code):
        raise LocatedError(function, *(failures or [refusal])[0])
    lookup = _Frame(function, {"": next(iter(parameters.values()), None)}).lookup
    try:
        return replay(function, arguments, named, TracerRules(call, attribute, item, set_attribute, set_item, lookup))
    except (LocatedError, HingelineError):
        raise
    except Exception as error:
        lines = [n for at, n in traceback.walk_tb(error.__traceback__) if at.f_code.co_filename == code.co_filename]
        failures.append((lines[-1] if lines else 0, error))
    raise LocatedError(function, *max(failures, key=lambda failure: failure[0]))


def _is_users(function: Any) -> bool:
    return isinstance(function, FunctionType) and not is_ours(function) and _package_of(function) not in _LIBRARIES


def _package_of(function: Any) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _is_constructor(function: Any) -> bool:
    """Of a named tuple, or of a changed copy of one."""
    is_tuple = isinstance(function, type) and issubclass(function, tuple)
    return is_tuple or getattr(function, "__name__", "") in ("_replace", "_make")


def _is_pure(function: Any) -> bool:
    """Whether its result follows from its arguments alone, and so can be found once while tracing."""
    owner = function.__self__ if isinstance(function, BuiltinFunctionType) else None
    name = getattr(function, "__name__", "")
    if name.startswith(_IMPURE_IN_NUMPY) or (owner is not None and name in ("sort", "partition")):
        return False
    return (
        function in (isinstance, sorted, str, dict, type)
        or (isinstance(function, type) and issubclass(function, Enum))
        or owner is math
        or isinstance(owner, np.ndarray | np.generic | tuple | str | float | int)
        or (isinstance(owner, dict) and name in ("get", "items", "keys", "values"))
        or isinstance(function, np.ufunc)
        or (_package_of(function) == "numpy" and "random" not in function.__module__)
    )


def outside_value(read: Callable[[], Any]) -> Any:
    """A global or an attribute that becomes a constant of the graph, and that a user may later change."""
    current().outside_reads.append(found := OutsideRead(read))
    return found.value


def _outside(read: Callable[[], Any]) -> Any:
    return outside_value(read) if current().is_users_code else read()


def attribute(owner: Any, name: str) -> Any:
    kind = kind_of(owner) if isinstance(owner, Record) else type(owner)
    if isinstance(found := getattr(kind, name, None), property | cached_property):
        getter = found.fget if isinstance(found, property) else found.func
        if _is_users(getter):
            outside_value(partial(getattr, kind, name))
        if isinstance(owner, Record | tuple) or (isinstance(found, property) and _is_users(getter)):
            return call(getter, owner)
    if isinstance(owner, Items | Value):
        if name == "shape" and isinstance(owner, Items):
            return (owner.length, *(attribute(first, name) if isinstance(first := owner.get(0), Items) else ()))
        raise TraceError(f"there is no '{name}' there")
    if isinstance(owner, View | tuple | np.ndarray):
        return getattr(owner, name)
    return _outside(partial(getattr, owner, name))


class _Parent(View):
    """What `super()` gives."""

    def __init__(self, below: type, instance: Any) -> None:
        self._kind = kind_of(instance) or object if isinstance(instance, Record) else type(instance)
        self._owners, self._instance = self._kind.__mro__[self._kind.__mro__.index(below) + 1 :], instance

    def __getattr__(self, name: str) -> Any:
        found = _outside(lambda: next((vars(owner)[name] for owner in self._owners if name in vars(owner)), None))
        if isinstance(found, property):
            return call(found.fget, self._instance)
        if not isinstance(found, FunctionType | staticmethod | classmethod):
            raise TraceError(f"its parent has no method '{name}'")
        return found.__get__(self._instance, self._kind)


class _Frame:
    """One call. A function that is defined within it shares its globals and reads its variables."""

    def __init__(self, function: FunctionType, variables: dict[str, Any], outer: "_Frame | None" = None) -> None:
        self.function, self.variables, self._outer = function, variables | _NOT_LEFT, outer
        self._first_argument: Any = outer._first_argument if outer else next(iter(variables.values()), None)
        self._partly_set: set[str] = set()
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
            return unproxied(_outside(partial(getattr, cell, "cell_contents")))
        if name in function.__code__.co_varnames or name in function.__code__.co_cellvars:
            raise TraceError(f"'{name}' is not set yet")
        with suppress(KeyError):
            return unproxied(_outside(partial(function.__globals__.__getitem__, name)))
        if name == "super":
            return Native(lambda *given: _Parent(*given or (self.lookup("__class__"), self._first_argument)))
        if not hasattr(builtins, name):
            raise TraceError(f"'{name}' is undefined")
        return getattr(builtins, name)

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
        self._repeat(statement, lambda: self.variables[counter] < sequence.length, run_next)

    def _repeat(self, statement: ast.For | ast.While, test: Callable[[], Any], body: Callable[[], None]) -> None:
        def iterate(variables: dict[str, Any]) -> tuple[dict[str, Any], Any]:
            self.variables = variables | _NOT_LEFT
            body()
            self.variables["continue"] = False
            again = self._unless_left(lambda: truth(test()))
            return self.variables, again

        def start() -> None:
            self.variables = control.loop(statement, self.variables, iterate, self._partly_set)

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
            set_attribute(owner, target.attr, operate(op, attribute(owner, target.attr), self.value(value)))
        elif isinstance(target, ast.Subscript):
            owner, index = self.value(target.value), self.value(target.slice)
            set_item(owner, index, operate(op, item(owner, index), self.value(value)))
        elif isinstance(before := self.value(target), list | np.ndarray):  # Python would change it under every name
            raise TraceError(f"that {type(before).__name__} {CHANGES_NOTHING}")
        else:
            self._assign(target, operate(op, before, self.value(value)))

    def value(self, expression: ast.expr) -> Any:
        match expression:
            case ast.Name(name):
                return self.lookup(name)
            case ast.Attribute(owner, name):
                return attribute(self.value(owner), name)
            case ast.BinOp(left, op, right):
                return operate(op, self.value(left), self.value(right))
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
            case ast.NamedExpr(target, x) if not self._outer:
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
        if syntax.args.posonlyargs or syntax.args.vararg or syntax.args.kwonlyargs or syntax.args.kwarg:
            raise TraceError("a function within a function can have only plain parameters")
        names = [argument.arg for argument in syntax.args.args]
        defaults = dict(zip(reversed(names), reversed(self._values(syntax.args.defaults)), strict=False))

        def run(*arguments: Any, **named: Any) -> Any:
            variables = defaults | dict(zip(names[: len(arguments)], arguments, strict=True)) | named
            if variables.keys() != set(names):
                raise TraceError(f"that function takes ({', '.join(names)})")
            if (result := _Frame(self.function, variables, self).result_of(syntax)) is AMBIGUOUS:
                raise TraceError("that function must return the same kind of numbers on every path through it")
            return result

        return Native(run)
