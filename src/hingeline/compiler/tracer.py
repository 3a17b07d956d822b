"""Traces a call of a Python function on traced values.

Whatever is known while tracing is simply computed, and a library's function has its own traced form. Any other function
goes to `evaluator`. A user's that has no source, or whose paths cannot be merged, is left to `replay`.
"""

import builtins
import inspect
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.compiler.assumptions import OutsideRead
from hingeline.compiler.builder import TraceError, current
from hingeline.compiler.control import AMBIGUOUS, Variables, View
from hingeline.compiler.evaluator import ALLOWED, Evaluator
from hingeline.compiler.library import GENERIC, TRACED, Native
from hingeline.compiler.memory import Items, Record, kind_of
from hingeline.compiler.operators import is_traced, item, set_attribute, set_item
from hingeline.compiler.replay import TracerRules, replay, unproxied, why_not_replayed
from hingeline.compiler.sequences import STAND_INS
from hingeline.compiler.source import is_ours, syntax_of
from hingeline.compiler.values import Value, plain

_DEEPEST_CALL = 30
_STARRED = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_LIBRARIES = {"numpy", "scipy", *sys.stdlib_module_names}
_IMPURE_IN_NUMPY = ("fill", "put", "place", "copyto", "resize", "itemset", "save", "tofile", "dump")


class LocatedError(Exception):
    """A `TraceError`, with the innermost line of a user's code that led to it."""

    def __init__(self, function: FunctionType, line: int, reason: object) -> None:
        words = " ".join(str(reason).split()).rstrip(".") or f"it raises {type(reason).__name__}"
        super().__init__(f"{place_of(function, line)} cannot be compiled: {words}.".replace("?.", "?"))


def place_of(function: FunctionType, line: int | None = None) -> str:
    name = function.__qualname__.rpartition("<locals>.")[2]
    return f"{function.__code__.co_filename}, line {line or function.__code__.co_firstlineno}: {name}"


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
    is_known = not any(map(is_traced, (*arguments, *named.values())))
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
        raise TraceError(f"'{name}' cannot be used {'in a step' if is_known else 'on those values'}. {ALLOWED}")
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
    parameters = _parameters(function, arguments, named)
    frame = Evaluator(_rules_for(function, parameters), parameters, function.__code__.co_firstlineno)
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
    rules = _rules_for(function, parameters)
    if syntax := syntax_of(function):
        frame, before = Evaluator(rules, parameters, code.co_firstlineno), scope.copy()
        try:
            return frame.result_of(syntax)
        except (LocatedError, HingelineError):
            raise
        except Exception as error:
            failures.append((frame.line, error))
            scope.roll_back_to(before)
    if refusal := why_not_replayed(code):
        raise LocatedError(function, *(failures or [refusal])[0])
    try:
        return replay(function, arguments, named, rules)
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
    if isinstance(found := getattr(kind, name, None), (property, cached_property)):
        getter = found.fget if isinstance(found, property) else found.func
        if _is_users(getter):
            outside_value(partial(getattr, kind, name))
        if isinstance(owner, Record | tuple) or (isinstance(found, property) and _is_users(getter)):
            return call(getter, owner)
    if isinstance(owner, (Items, Value)):
        if name == "shape" and isinstance(owner, Items):
            return (owner.length, *(attribute(first, name) if isinstance(first := owner.get(0), Items) else ()))
        raise TraceError(f"there is no '{name}' there")
    if isinstance(owner, (View, tuple, np.ndarray)):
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


def _rules_for(function: FunctionType, parameters: Variables) -> TracerRules:
    lookup = partial(_lookup, function, next(iter(parameters.values()), None))
    return TracerRules(call, attribute, item, set_attribute, set_item, lookup)


def _lookup(function: FunctionType, first_argument: Any, name: str) -> Any:
    """A name that is not among the function's variables."""
    code = function.__code__
    if name in code.co_freevars and function.__closure__:
        cell = function.__closure__[code.co_freevars.index(name)]
        return unproxied(_outside(partial(getattr, cell, "cell_contents")))
    if name in code.co_varnames or name in code.co_cellvars:
        raise TraceError(f"'{name}' is not set yet")
    with suppress(KeyError):
        return unproxied(_outside(partial(function.__globals__.__getitem__, name)))
    if name == "super":
        return Native(lambda *given: _Parent(*given or (_lookup(function, None, "__class__"), first_argument)))
    if not hasattr(builtins, name):
        raise TraceError(f"'{name}' is undefined")
    return getattr(builtins, name)
