"""Traces a function without its syntax tree, by running it again for each way through its `if`s.

The function sees everything but numbers through a `_Proxy`, so that its calls, indexing and assignments follow the
tracer's rules. A later run takes their results from the earlier one, and so does not add them to the graph again.
"""

import dis
import inspect
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from hingeline.compiler.builder import TraceError, current
from hingeline.compiler.control import branch
from hingeline.compiler.graph import GraphNode
from hingeline.compiler.memory import Items
from hingeline.compiler.values import Value, plain

_MOST_RUNS, _MOST_DECISIONS = 1024, 64
_LONGEST_LIST_OF_FREE_CHOICES = 4
_NEEDS_SOURCE = "for code with no source. Put it in a file or a notebook"
_REFUSED_INSTRUCTIONS = {
    "STORE_GLOBAL": "a global cannot be changed. Keep what changes in the class's `states`",
    "PUSH_EXC_INFO": "a step cannot have a statement like 'try' or 'with'",
    "IMPORT_NAME": "a step cannot have a statement like 'import'",
    **dict.fromkeys(("MATCH_CLASS", "MATCH_SEQUENCE", "MATCH_MAPPING"), "'match' can compare only with numbers"),
}
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class TracerRules(NamedTuple):
    """The tracer's forms of a call, `getattr`, `getitem`, `setattr`, `setitem` and a look-up of a global or a cell."""

    call: Callable[..., Any]
    attribute: Callable[[Any, str], Any]
    item: Callable[[Any, Any], Any]
    set_attribute: Callable[[Any, str, Any], None]
    set_item: Callable[[Any, Any, Any], None]
    lookup: Callable[[str], Any]


@dataclass
class _UndecidedError(BaseException):
    condition: GraphNode = field(repr=False)


@dataclass
class _Run:
    """Follows an earlier run until that one's decisions are used up."""

    rules: TracerRules
    decisions: dict[GraphNode, bool]
    results: list[Any]
    position: int = 0
    is_in_long_list: bool = False

    def decide(self, condition: GraphNode) -> bool:
        """A choice for each member of a long list would double the runs each time, so its outcome is assumed."""
        if condition in self.decisions:
            return self.decisions[condition]
        if self.is_in_long_list and (assumed := current().assume(condition)) is not None:
            return bool(assumed)
        raise _UndecidedError(condition)

    def once(self, function: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        builder, (arguments, named) = current(), _without_proxies((arguments, named))
        if self.position == len(self.results):
            builder.replay = None
            try:
                self.results.append(function(*arguments, **named))
            finally:
                builder.replay = self
        self.position += 1
        return _proxy(self.results[self.position - 1])


def _by_rule(name: str) -> Callable[..., Any]:
    def method(*arguments: Any, **named: Any) -> Any:
        run: _Run = current().replay
        return run.once(getattr(run.rules, name), arguments, named)

    return method


def _by_operator(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    return lambda *xs: _proxy(function(*_without_proxies(xs[::-1] if is_reflected else xs)))


class _Proxy:
    _target: Any

    def __init__(self, target: Any) -> None:
        vars(self)["_target"] = target

    __call__, __getattr__, __getitem__ = _by_rule("call"), _by_rule("attribute"), _by_rule("item")
    __setattr__, __setitem__ = _by_rule("set_attribute"), _by_rule("set_item")
    __bool__, __len__, __hash__ = _by_operator(bool), _by_operator(len), _by_operator(hash)

    def __iter__(self) -> Iterator[Any]:
        run, target = current().replay, self._target
        if isinstance(target, Items) and isinstance(target.length, Value):
            run.is_in_long_list |= len(target) > _LONGEST_LIST_OF_FREE_CHOICES
        if not isinstance(target, Items):
            return map(_proxy, target)
        return (run.once(target.get, (index,), {}) for index in range(len(target)))

    def __iadd__(self, other: Any) -> Any:
        if isinstance(self._target, list | np.ndarray):  # Python would change it under every name
            raise TraceError(f"that {type(self._target).__name__} cannot be changed")
        return NotImplemented

    __isub__ = __imul__ = __itruediv__ = __iadd__


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or"):
    setattr(_Proxy, f"__r{_name}__", _by_operator(getattr(operator, f"__{_name}__"), True))
    setattr(_Proxy, f"__{_name}__", _by_operator(getattr(operator, f"__{_name}__")))
for _name in ("neg", "pos", "invert", "lt", "le", "gt", "ge", "eq", "ne"):
    setattr(_Proxy, f"__{_name}__", _by_operator(getattr(operator, _name)))


class _LiteralTuple(tuple[Any, ...]):
    """A tuple among a function's constants. It has to remain one."""

    def __getitem__(self, index: Any) -> Any:
        return _Proxy(tuple(self))[index]


def _proxy(x: Any) -> Any:
    x = plain(x)
    return x if x is None or isinstance(x, Value | int | float | str | _Proxy) else _Proxy(x)


def unproxied(x: Any) -> Any:
    return x._target if isinstance(x, _Proxy) else x


def _without_proxies(x: Any) -> Any:
    if type(x) is dict:
        return dict(map(_without_proxies, x.items()))
    if type(x) in (tuple, list, _LiteralTuple) or inspect.isgenerator(x):
        return (tuple if isinstance(x, tuple) else list)(map(_without_proxies, x))
    return unproxied(x)


def why_not_replayed(code: CodeType, outer_names: tuple[str, ...] | None = None) -> tuple[int, str] | None:
    """The line of the first thing that no proxy would see, and the reason to refuse it."""
    if outer_names is None and code.co_flags & _SUSPENDS:
        return code.co_firstlineno, "a step cannot have 'yield' or 'async'"
    outer_names = code.co_freevars if outer_names is None else outer_names
    line, before = code.co_firstlineno, None
    for instruction in dis.get_instructions(code):
        name, line = instruction.opname, (instruction.positions and instruction.positions.lineno) or line
        if name == "STORE_DEREF" and instruction.argval in outer_names:
            name = "STORE_GLOBAL"
        if name in _REFUSED_INSTRUCTIONS:
            return line, _REFUSED_INSTRUCTIONS[name]
        if name == "IS_OP" and before != ("LOAD_CONST", None):
            return line, "'is' can compare only with None. Use =="
        if isinstance(instruction.argval, CodeType) and (found := why_not_replayed(instruction.argval, outer_names)):
            return found
        before = name, instruction.argval
    return None


def _with_literal_tuples(constant: Any) -> Any:
    if isinstance(constant, CodeType):
        return constant.replace(co_consts=tuple(map(_with_literal_tuples, constant.co_consts)))
    is_table = type(constant) is tuple and constant and all(isinstance(x, int | float | tuple) for x in constant)
    return _LiteralTuple(constant) if is_table else constant


def _seeing_proxies(function: FunctionType, rules: TracerRules) -> FunctionType:
    class Globals(dict[str, Any]):
        def __missing__(self, name: str) -> Any:
            return self.setdefault(name, _proxy(rules.lookup(name)))

    code, defaults = _with_literal_tuples(function.__code__), tuple(map(_proxy, function.__defaults__ or ()))
    closure = tuple(CellType(_proxy(rules.lookup(name))) for name in code.co_freevars)
    copy = FunctionType(code, Globals(), function.__name__, defaults, closure)
    copy.__kwdefaults__ = {name: _proxy(x) for name, x in (function.__kwdefaults__ or {}).items()}
    return copy


def replay(function: FunctionType, arguments: tuple[Any, ...], named: dict[str, Any], rules: TracerRules) -> Any:
    builder, runs, copy = current(), 0, _seeing_proxies(function, rules)

    def follow(decisions: dict[GraphNode, bool], results: list[Any]) -> Any:
        nonlocal runs
        if (runs := runs + 1) > _MOST_RUNS or len(decisions) > _MOST_DECISIONS:
            raise TraceError(f"it has too many branches, or a while loop, {_NEEDS_SOURCE}")
        builder.replay = _Run(rules, decisions, results)
        try:
            return _without_proxies(copy(*map(_proxy, arguments), **{name: _proxy(x) for name, x in named.items()}))
        except _UndecidedError as undecided:
            condition = undecided.condition
        finally:
            builder.replay = None
        sides = (partial(follow, decisions | {condition: side}, list(results)) for side in (True, False))
        return branch(Value(condition), *sides)

    return follow({}, [])
