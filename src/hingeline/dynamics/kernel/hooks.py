"""Turns a flight model's plain-Python methods, and whatever they call, into functions that the kernel can inline."""

import ast
import dis
import hashlib
import inspect
import pickle
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import wraps
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload, overload_method

from hingeline.common.errors import HingelineError
from hingeline.compiler.each_lane import for_every_lane, narrowed
from hingeline.compiler.lanes import Wide
from hingeline.compiler.register import JIT_OPTIONS, on_each_lane
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.classic import ClassicPhysics
from hingeline.physics import maths
from hingeline.physics.vectors import Vec3

_REASONS = (
    (r"Unknown attribute '(\w+)'", "there is no '{}' there"),
    (r"Cannot resolve setattr: \(\w+\)\.(\w+)", "there is no '{}' to set. Declare new state in the class's `states`"),
    (r"No definition for lowering \w+\.(\w+) =", "'{}' is a constant. Keep what changes in the class's `states`"),
    (r"(?:NameError: name|Untyped global name) '(\w+)'", "'{}' is undefined, or is no number, array or plain function"),
    (r"Cannot bind .* to signature '(\(.*?\))'", "the step calls it with other arguments than {}"),
    (r"unexpected keyword argument '(\w+)'", "pass '{}' by its place, without its name"),
    (r"Cannot cast .* to (Vec3|Quat)", "that needs a {}"),
    (
        r"No implementation of function Function\(<[\w -]+ '?(\w+)",
        "'{}' cannot be used on those values. A hook may use numbers, Vec3, math, and functions that do the same",
    ),
)

_LIBRARIES = {"hingeline", "numpy", "numba", "scipy", *sys.stdlib_module_names} - {"__main__"}
# NumPy's own make arrays, which a step has no room for.
_NUMPY_STAND_INS = {"clip": maths.clip, "interp": maths.interp, "where": maths.where}
_PARENT = "_hingeline_parent"


def place_of(hook: FunctionType, line: str | None = None) -> str:
    name = hook.__qualname__.rpartition("<locals>.")[2]
    return f"{hook.__code__.co_filename}, line {line or hook.__code__.co_firstlineno}: {name}"


def explain_compile_error(hook: FunctionType, error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    line = re.search(rf'{re.escape(PurePath(hook.__code__.co_filename).name)}"?,? \(?(?:line )?(\d+)', text)
    first = next((part for part in text.splitlines() if part.strip() and not part.startswith("Failed in")), repr(error))
    reasons = (words.format(*found.groups()) for pattern, words in _REASONS if (found := re.search(pattern, text)))
    reason = next(reasons, first[:160].strip(".: -"))
    return f"{place_of(hook, line[1] if line else None)} cannot be compiled: {reason}."


class HookCompiler:
    """One model's methods. `digest` covers their code and every value that they refer to, so no edit goes unseen."""

    def __init__(self, model: type[Physics]) -> None:
        self._model = model
        self._stand_ins: dict[FunctionType, Callable[..., Any]] = {}
        self._bodies: dict[Callable[..., Any], FunctionType] = {}
        self.digest = hashlib.sha256()
        self._methods = {name: self._stand_in(method) for name, method in _methods(model.__mro__).items()}
        self._refuse_misspelt_hooks()

    def _refuse_misspelt_hooks(self) -> None:
        known = _methods(tuple(owner for owner in self._model.__mro__ if _is_library(owner.__module__)))
        called = {name for body in self._bodies.values() for name in _names(body.__code__)}
        for name in self._methods.keys() - known.keys() - called:
            place = place_of(self._bodies[self._methods[name]])
            if hasattr(ClassicPhysics, name):
                raise HingelineError(
                    f"{place} would never run: only classic, prop and jet call it. Subclass one of them."
                )
            if close := get_close_matches(name, known, n=1, cutoff=0.8):
                raise HingelineError(f"{place} is no hook, and nothing calls it. Did you mean '{close[0]}'?")

    def register(self, model_type: type) -> None:
        """Make the methods those of a Numba type."""
        for stand_in, body in self._bodies.items():
            compile_for = _as_written(body) if _is_library(body.__module__) else self._users_compiler(body)
            overload(stand_in, jit_options=JIT_OPTIONS, strict=False)(compile_for)
        for name, stand_in in self._methods.items():
            body = self._bodies[stand_in]
            compile_for = _as_written(body) if _is_library(body.__module__) else _forwarded_to(stand_in)
            overload_method(model_type, name, jit_options=JIT_OPTIONS, strict=False)(compile_for)

    def _stand_in(self, function: FunctionType) -> Callable[..., Any]:
        if function not in self._stand_ins:

            def stand_in() -> None: ...

            self._stand_ins[function] = stand_in
            self._bodies[stand_in] = self._rebuilt(function)
        return self._stand_ins[function]

    def _rebuilt(self, function: FunctionType) -> FunctionType:
        """A copy that sees compilable stand-ins where the original sees plain functions and classes."""
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        scope = function.__globals__ | {name: cell.cell_contents for name, cell in cells.items()}
        if "super" in code.co_names and "__class__" in cells:
            code = _without_super(function)
            ancestors = self._model.__mro__[self._model.__mro__.index(scope["__class__"]) + 1 :]
            scope[_PARENT] = self._namespace(_methods(ancestors), _names(code), methods=True)
        self.digest.update(repr((function.__qualname__, function.__defaults__, list(code_fingerprint(code)))).encode())
        for name in _variables(code):
            if name in scope and name != _PARENT:
                scope[name] = self._prepared(scope[name], _names(code))
        closure = tuple(CellType(scope[name]) for name in code.co_freevars)
        copy = FunctionType(code, scope, function.__name__, function.__defaults__, closure)
        copy.__qualname__ = function.__qualname__
        return copy

    def _prepared(self, value: Any, names: list[str]) -> Any:
        value = getattr(value, "py_func", value)
        if isinstance(value, type) and issubclass(value, Physics):
            return self._namespace(_methods(value.__mro__), names, methods=True)
        if isinstance(value, ModuleType):
            self.digest.update(value.__name__.encode())
            if value is np:
                return self._namespace(vars(np) | _NUMPY_STAND_INS, names)
            if value.__name__ == "hingeline":  # its members are imported on first use
                return self._namespace(
                    {name: getattr(value, name) for name in names if name in dir(value)} | vars(value), names
                )
            return value if _is_library(value.__name__) else self._namespace(vars(value), names)
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            return self._stand_in(value)
        try:
            self.digest.update(pickle.dumps(value))
        except (pickle.PicklingError, TypeError, AttributeError):
            self.digest.update(repr(value).encode())
        return value

    def _namespace(self, members: dict[str, Any], names: list[str], methods: bool = False) -> ModuleType:
        namespace = ModuleType("hooks")
        for name in filter(members.__contains__, names):
            member = members[name]
            is_function = isinstance(member, FunctionType) and methods
            others = [other for other in names if other != name]
            setattr(namespace, name, self._stand_in(member) if is_function else self._prepared(member, others))
        return namespace

    def _users_compiler(self, body: FunctionType) -> Callable[..., Any]:
        """Compile for a whole tile if the code allows it; if it branches by aircraft, for one at a time."""
        dispatcher = numba.njit(**JIT_OPTIONS)(body)

        def compile_for(*kinds: Any, **named: Any) -> Callable[..., Any]:
            if named:
                raise HingelineError(f"Call {body.__qualname__} with its arguments in order, without their names.")
            for attempt in (kinds, tuple(map(narrowed, kinds))):
                try:
                    result = dispatcher.get_call_template(attempt, {})[0].cases[-1].return_type
                except HingelineError:
                    raise
                except Exception as error:  # Numba lets many kinds through
                    failure = error
                else:
                    feeds_the_step = self._check_result(body, result)
                    if attempt is not kinds:
                        return on_each_lane(dispatcher)
                    if feeds_the_step and kinds != tuple(map(narrowed, kinds)):
                        return lambda *arguments: for_every_lane(dispatcher(*arguments), arguments)
                    return lambda *arguments: dispatcher(*arguments)
            raise HingelineError(explain_compile_error(body, failure)) from None

        return compile_for

    def _check_result(self, body: FunctionType, result: Any) -> bool:
        """Returns whether it replaces a hook that gives a value."""
        declared = (vars(owner).get(body.__name__) for owner in self._model.__mro__ if _is_library(owner.__module__))
        wanted = next((method.__annotations__.get("return") for method in declared if method), None)
        is_number = isinstance(result, Wide | types.Number | types.Boolean)
        is_vector = getattr(result, "instance_class", None) is Vec3
        if "." in body.__qualname__ and ((wanted is float and not is_number) or (wanted is Vec3 and not is_vector)):
            raise HingelineError(f"{place_of(body)} must return a {wanted.__name__}, on every path through it.")
        return "." in body.__qualname__ and wanted in (float, Vec3)


def _as_written(body: FunctionType) -> Callable[..., Any]:
    return wraps(body)(lambda *_, **__: body)


def _forwarded_to(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda model, *arguments: lambda model, *arguments: function(model, *arguments)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _methods(lineage: tuple[type, ...]) -> dict[str, FunctionType]:
    members = {name: member for owner in reversed(lineage) for name, member in vars(owner).items()}
    return {name: member for name, member in members.items() if isinstance(member, FunctionType) and name[:2] != "__"}


def _names(code: CodeType) -> list[str]:
    nested = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return sorted({*code.co_names, *code.co_freevars, *nested})


def _variables(code: CodeType) -> list[str]:
    """Its globals and closure, and not its attributes: `air.speed` owes nothing to a script's own `speed`."""
    loaded = (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    nested = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _variables(constant))
    return sorted({*loaded, *code.co_freevars, *nested})


def code_fingerprint(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_varnames, code.co_freevars
    for constant in code.co_consts:
        yield from code_fingerprint(constant) if isinstance(constant, CodeType) else [constant]


def _without_super(method: FunctionType) -> CodeType:
    """Numba has no super(), so `super().hook(craft)` becomes `parent.hook(self, craft)`."""
    try:
        lines, first_line = inspect.getsourcelines(method)
        module = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, SyntaxError):
        raise HingelineError(
            f"{method.__qualname__} uses super(), which needs its source file. Put the class in a file,"
            f" or name the parent: PropPhysics.{method.__name__}(self, ...)."
        ) from None
    for call in ast.walk(module):
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="super"))) as attribute):
                attribute.value = ast.Name(_PARENT, ast.Load())
                call.args.insert(0, ast.Name(method.__code__.co_varnames[0], ast.Load()))
    ast.increment_lineno(ast.fix_missing_locations(module), first_line - 1)
    constants = compile(module, method.__code__.co_filename, "exec").co_consts
    return next(code for code in constants if isinstance(code, CodeType) and code.co_name == method.__name__)
