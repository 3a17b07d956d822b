"""Digests of a study's function and of all that it refers to, which are the same in every process.

Comments, docstrings, line numbers and file names do not count. The user's own code counts by its instructions, and an
installed library's by its name. Data counts by its content, as pickle would see it.
"""

import copyreg
import dis
import hashlib
import inspect
import json
import pickle
import random
import re
import sys
import sysconfig
from argparse import Namespace
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec, resolve_name
from itertools import takewhile
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import msgspec
import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.sweeps.runner import Study

_SCALARS = (type(None), bool, int, float, complex, str)
_UNSET = "<unset>"
# Python seeds these anew in each process, and every scipy.stats distribution holds the first.
_GLOBAL_GENERATORS = np.random.random.__self__, random.random.__self__  # type: ignore[attr-defined]
# Which of these the compiler emits depends on line breaks, and on whether a name was imported in the same file or cell.
_IGNORED_OPCODES = ("NOP", "EXTENDED_ARG", "PUSH_NULL")
_EQUIVALENT_OPCODES = {"LOAD_METHOD": "LOAD_ATTR"}
_FUSED_OPCODE = re.compile(r"(\w+_FAST\w*)_((?:LOAD|STORE)_FAST\w*)")  # Python 3.13 fuses two that are on one line
_CLASS_METADATA = ("__doc__", "__firstlineno__", "__qualname__")


def fingerprint(function: Study) -> dict[str, str]:
    """A digest for the function and for each variable that its code reads, however indirectly, nearest first.

    A key is a number that tells one function's variables from another's, a space, and the name to show to the user.
    """
    return _Fingerprinter(function).digests()


class _Fingerprinter:
    """Walks the function's variables breadth first, and hashes each value from the digests of its parts."""

    def __init__(self, function: Study) -> None:
        self._pending: deque[tuple[str, Any]] = deque([("0 its code or arguments", function)])
        self._seen: dict[int, tuple[Any, bytes]] = {}  # each value is held, so that its id is not reused
        self._functions = 0
        module = getattr(getattr(function, "func", function), "__module__", None)
        self._own_package = str(module).partition(".")[0]

    def digests(self) -> dict[str, str]:
        digests = {}
        while self._pending:
            key, value = self._pending.popleft()
            try:
                content = self._digest(value)
            except RecursionError:  # too deep for pickle too
                content = self._digest(type(value))
            digests[key] = hashlib.sha256(content).hexdigest()
        return digests

    def _digest(self, value: Any) -> bytes:
        if type(value) in _SCALARS:
            return pickle.dumps(value, 4)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"cycle"
            digest = hashlib.sha256()
            if type(value) in (bytes, bytearray, memoryview):
                digest.update(bytes(value))
            else:
                for part in self._parts(value):
                    digest.update(self._digest(part))
            self._seen[id(value)] = value, digest.digest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        """The values that make up this one."""
        kind = type(value)
        if kind in (tuple, list):
            return [kind.__name__, *value]
        if kind in (dict, MappingProxyType):
            return ["dict", *value.items()]
        if isinstance(value, set | frozenset):  # whose order differs between processes
            return ["set", *sorted(map(self._digest, value))]
        if kind in (np.ndarray, np.memmap):
            flat = np.ascontiguousarray(value).reshape(-1)
            content = flat.tolist() if value.dtype.hasobject else hashlib.sha256(flat.view(np.uint8).data).digest()
            return ["array", str(value.dtype), value.shape, content]
        if kind is CodeType:
            return ["code", _code_parts(value)]
        if kind is FunctionType:
            return self._function_parts(value)
        if isinstance(value, ModuleType):
            return [value.__name__, self._is_user_code(value.__name__) and _members(value)]
        if isinstance(value, type):
            is_users = self._is_user_code(value.__module__)
            return [value.__qualname__, (value.__bases__, _members(value)) if is_users else value.__module__]
        if kind is property:
            return [value.fget, value.fset]
        if kind is Aircraft:
            return _aircraft_parts(value)
        if any(value is generator for generator in _GLOBAL_GENERATORS):
            return [kind]
        return self._object_parts(value)

    def _function_parts(self, function: FunctionType) -> list[Any]:
        code, cells = function.__code__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                cells[name] = cell.cell_contents
        if not self._is_user_code(module := function.__globals__.get("__name__")):
            return [module, code.co_qualname, cells]  # a library's decorator holds the user's function in a cell
        self._functions += 1
        variables = dict(self._variables(code, function.__globals__, cells))
        self._pending.extend((f"{self._functions} {name}", value) for name, value in variables.items())
        return [self._functions, code, function.__defaults__, function.__kwdefaults__, vars(function)]

    def _variables(self, code: CodeType, scope: dict[str, Any], cells: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        """The globals, closure variables and imports that the code reads. Of a module, only the member read."""
        instructions = _normalised_instructions(code)
        for place, op in enumerate(instructions):
            if op.opname == "IMPORT_NAME":
                level, members = (earlier.argval for earlier in instructions[place - 2 : place])
                yield from self._imported("." * level + op.argval, members, scope)
            elif op.opname in ("LOAD_GLOBAL", "LOAD_NAME") or (op.opname.endswith("DEREF") and op.argval in cells):
                name, value = op.argval, (cells if op.opname.endswith("DEREF") else scope).get(op.argval, _UNSET)
                for read in takewhile(
                    lambda later: later.opname in ("LOAD_ATTR", "LOAD_METHOD"), instructions[place + 1 :]
                ):
                    is_users_module = isinstance(value, ModuleType) and self._is_user_code(value.__name__)
                    if not (is_users_module or type(value) in (Namespace, SimpleNamespace)):
                        break
                    name, value = f"{name}.{read.argval}", getattr(value, read.argval, _UNSET)
                yield name, value
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._variables(constant, scope, cells)

    def _imported(self, name: str, members: tuple[str, ...] | None, scope: dict[str, Any]) -> list[tuple[str, Any]]:
        """What an import inside a function will give. Only the user's own modules are imported to see."""
        with suppress(Exception):  # the function may never reach it, or it may be only on Ray's nodes
            name = resolve_name(name, scope.get("__package__"))
            if self._is_user_code(name):
                __import__(name, fromlist=members or ())
                module = sys.modules[name]
                return [(f"{name}.{each}", getattr(module, each)) for each in members or ()] or [(name, module)]
        return []

    def _object_parts(self, value: Any) -> list[Any]:
        kind: Any = type(value)
        try:
            if not self._is_user_code(kind.__module__) and hasattr(value, "__wrapped__"):  # as by functools.cache
                return [kind, value.__wrapped__]
            if hasattr(kind, "__dlpack__") and not isinstance(value, np.ndarray):  # a tensor's pickle holds its address
                return [kind, str(value.dtype), np.array(value.tolist())]
            reduced = copyreg.dispatch_table.get(kind, lambda value: value.__reduce_ex__(4))(value)
            if isinstance(reduced, str):
                return [kind, reduced]
            return [kind, *reduced[:3], *(list(items or ()) for items in reduced[3:5])]
        except Exception:  # a lock, an open file or a connection has no content to compare
            return [kind, getattr(value, "__dict__", None) if self._is_user_code(kind.__module__) else None]

    def _is_user_code(self, module: str | None) -> bool:
        """A script, a notebook, a module that is not installed, or the package that the study's function is in."""
        package = str(module).partition(".")[0]
        if package == "hingeline" or package in sys.stdlib_module_names - {"__main__"}:
            return False
        if package in ("__main__", self._own_package):
            return True
        spec = getattr(sys.modules[package], "__spec__", None) if package in sys.modules else find_spec(package)
        place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        return not (place and _is_installed(Path(place)))


def _is_installed(file: Path) -> bool:
    return file.is_relative_to(sysconfig.get_path("stdlib")) or bool({"site-packages", "dist-packages"} & {*file.parts})


def _members(owner: type | ModuleType) -> list[tuple[str, Any]]:
    """Without the labels and caches that Python keeps under names with two underscores."""
    members = vars(owner).items()
    kept = ((name, each) for name, each in members if not name.startswith("__") or hasattr(each, "__code__"))
    return sorted(kept, key=lambda member: member[0])


def _aircraft_parts(aircraft: Aircraft) -> list[Any]:
    """As plain floats and lists, since one that comes from the cache has other types than one that was just made."""
    flown = aircraft.description, aircraft.parts, aircraft.fit, aircraft.body_from_model
    text = msgspec.json.encode(flown, enc_hook=lambda array: array.tolist())
    return [json.loads(text, parse_int=float), aircraft.model and aircraft.model.glb]


def _normalised_instructions(code: CodeType) -> list[dis.Instruction]:
    """The bytecode, without what depends only on the source's layout or docstrings."""
    instructions = []
    for op in dis.get_instructions(code):
        if pair := _FUSED_OPCODE.fullmatch(op.opname):
            instructions += [
                op._replace(opname=name, argval=local) for name, local in zip(pair.groups(), op.argval, strict=True)
            ]
        elif op.opname not in _IGNORED_OPCODES:
            instructions.append(op)
    labels = {
        place for place, op in enumerate(instructions) if op.opname == "STORE_NAME" and op.argval in _CLASS_METADATA
    }
    return [op for place, op in enumerate(instructions) if place not in labels and place + 1 not in labels]


def _code_parts(code: CodeType) -> list[Any]:
    """Its signature, its instructions with constants by value and jumps by index, and its exception handlers."""
    instructions = _normalised_instructions(code)
    offsets = [op.offset for op in instructions]

    def operand(op: dis.Instruction) -> Any:
        if op.opcode in dis.hasconst:
            return code.co_consts[op.arg or 0]
        return bisect_left(offsets, op.argval) if op.opcode in dis.hasjrel else op.argval

    handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    return [
        list(inspect.getargs(code)),
        [(_EQUIVALENT_OPCODES.get(op.opname, op.opname), operand(op)) for op in instructions],
        [[bisect_left(offsets, offset) for offset in (each.start, each.end, each.target)] for each in handlers],
    ]
