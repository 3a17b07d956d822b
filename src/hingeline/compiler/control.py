"""Branches and loops on traced values. What they change is any nest of tuples, lists and dicts of numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from hingeline.compiler.builder import Scope, TraceError, current
from hingeline.compiler.graph import Block, Branch, Carried, DType, GraphNode, Loop
from hingeline.compiler.values import NUMBERS, Value, is_varying, operand, select, value_of

_CHEAP_OPERATIONS = 12  # fewer than these cost less than a jump
_COSTLY = ("exp", "log", "sin", "cos", "atan2", "hash")
_MOST_PATHS = 1024
_Path = tuple[object, ...]
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

UNSET: Any = object()
AMBIGUOUS: Any = object()
"""What a name holds after the two sides of a branch gave it things that are not alike."""


class View:
    """Stands for memory. It depends on the nodes of its address, so it cannot leave the block that made it."""


def combine(leaf: Callable[[_Path, Any, Any], Any], a: Any, b: Any, path: _Path = ()) -> Any:
    """Walks two nests together, and calls `leaf` wherever they hold different numbers, or one is `UNSET`."""
    if a is b:
        return a
    given = [x for x in (a, b) if x is not UNSET]
    shape = given[0]
    if all(isinstance(x, NUMBERS) for x in given):
        is_same = type(a) is type(b) and (a.node is b.node if isinstance(a, Value) else a == b)
        return a if is_same else leaf(path, a, b)
    if all(isinstance(x, dict) for x in given):
        a, b = ({} if x is UNSET else x for x in (a, b))
        return {key: combine(leaf, a.get(key, UNSET), b.get(key, UNSET), (*path, key)) for key in a | b}
    if isinstance(shape, tuple | list) and all(type(x) is type(shape) and len(x) == len(shape) for x in given):
        pairs = zip(*([UNSET] * len(shape) if x is UNSET else x for x in (a, b)), strict=True)
        members = [combine(leaf, x, y, (*path, index)) for index, (x, y) in enumerate(pairs)]
        return getattr(shape, "_make", type(shape))(members)
    return shape if len(given) == 1 and not isinstance(shape, View) else AMBIGUOUS


@dataclass
class _Replay:
    """One run of a function that has no source, which follows an earlier run until its decisions are used up."""

    decisions: dict[GraphNode, bool]
    effects: list[Any]
    position: int = 0

    def decide(self, condition: GraphNode) -> bool:
        if condition not in self.decisions:
            raise _UndecidedError(condition)
        return self.decisions[condition]


@dataclass
class _UndecidedError(BaseException):
    condition: GraphNode = field(repr=False)


def effect(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Marks what adds more than an expression to the graph, so that a replay does not add it again."""

    @wraps(function)
    def once(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        builder = current()
        if (replay := builder.replay) is None:
            return function(*arguments, **named)
        if replay.position == len(replay.effects):
            builder.replay = None
            try:
                replay.effects.append(function(*arguments, **named))
            finally:
                builder.replay = replay
        replay.position += 1
        result: _Result = replay.effects[replay.position - 1]
        return result

    return once


def branch(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()`."""
    if isinstance(condition, Value):
        return _branch(current().cast(condition.node, DType.BOOL), then, otherwise)
    return then() if condition else otherwise()


def _branch(condition: GraphNode, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    builder, outer = current(), current().scope
    sides, found = [Scope(Block(), dict(outer.expressions), dict(outer.memory)) for _ in range(2)], []
    for side, action in zip(sides, (then, otherwise), strict=True):
        with builder.inside(side):
            found.append(action())
    statements = [statement for side in sides for statement in side.block.statements]
    if condition.varying and len(statements) <= _CHEAP_OPERATIONS and all(map(_is_harmless, statements)):
        outer.block.statements += statements
        outer.expressions |= sides[0].expressions | sides[1].expressions
        if any(isinstance(node, GraphNode) and node.op == "load" for node in statements):
            outer.unread.clear()
        return combine(lambda _, a, b: b if a is UNSET else a if b is UNSET else select(Value(condition), a, b), *found)
    statement = Branch(condition, sides[0].block, sides[1].block, [])

    def result(_path: _Path, *pair: Any) -> Any:
        if pair[0] is True and pair[1] is False:
            return Value(condition)
        xs = [False if x is UNSET else operand(x) for x in pair]
        varying = condition.varying or any(map(is_varying, pair))
        dtype = builder.common_type(*xs, varying=varying)
        for side, x in zip(sides, xs, strict=True):
            with builder.inside(side):
                side.block.outputs.append(builder.cast(x, dtype))
        statement.results.append(GraphNode("result", dtype, varying))
        return Value(statement.results[-1])

    outer.block.statements.append(statement)
    for side in sides:
        builder.forget_stores_of(side.block)
    return combine(result, *found)


def _is_harmless(statement: object) -> bool:
    """Whether it may be run by lanes that did not take its side."""
    return (
        isinstance(statement, GraphNode)
        and statement.op not in _COSTLY
        and not (statement.op == "load" and statement.operands)
    )


def loop(site: object, before: dict[str, Any], body: Callable[[dict[str, Any]], tuple[dict[str, Any], Any]]) -> Any:
    """Repeats `variables, again = body(variables)` while `again`, and returns the last variables.

    The body is traced until the types of what it changes stop widening. They are remembered by `site`, or loops within
    loops would be traced exponentially often.
    """
    builder = current()
    leaves: list[object] = []
    combine(
        lambda path, _, x: leaves.append(
            (path, x.node.dtype, x.node.varying) if isinstance(x, Value) else (path, type(x))
        ),
        UNSET,
        before,
    )
    types: dict[_Path, tuple[DType, bool]] = builder.loop_types.setdefault((site, *leaves), {})
    while True:
        known = dict(types)
        scope, found = Scope(Block(), dict(builder.scope.expressions)), _Iteration(types, before)
        with builder.inside(scope):
            after, again = body(dict(found.at_start))
            found.finish(after)
            statement = Loop([], scope.block, builder.cast(operand(again), DType.BOOL), [])
        if types == known:
            break

    def result(_path: _Path, _: Any, x: Any) -> Any:
        if not isinstance(x, Value):
            return x
        scope.block.outputs.append(x.node)
        statement.results.append(GraphNode("result", x.node.dtype, x.node.varying or statement.again.varying))
        return Value(statement.results[-1])

    for path, (node, first) in found.carried.items():
        statement.carried.append(
            Carried(node, builder.cast(operand(first), node.dtype), found.following.get(path, node))
        )
    builder.scope.block.statements.append(statement)
    builder.scope.memory.clear()  # a value that is kept through a loop would only be spilled
    builder.scope.unread.clear()
    return combine(result, before, after)


class _Iteration:
    """The variables that one trace of a loop's body carries to the next iteration."""

    def __init__(self, types: dict[_Path, tuple[DType, bool]], before: dict[str, Any]) -> None:
        self._types = types
        self.carried: dict[_Path, tuple[GraphNode, Any]] = {}
        self.following: dict[_Path, GraphNode] = {}
        changed = {path[0] for path in types}
        self.at_start = before | combine(self._carry, UNSET, {name: before[name] for name in before if name in changed})
        self.at_start |= {name: AMBIGUOUS for name in before if (name, AMBIGUOUS) in types}

    def _carry(self, path: _Path, _: Any, first: Any) -> Any:
        if path not in self._types:
            return first
        self.carried[path] = GraphNode("carried", *self._types[path]), first
        return Value(self.carried[path][0])

    def finish(self, after: dict[str, Any]) -> None:
        for name, merged in combine(self._widen, self.at_start, after).items():
            if merged is AMBIGUOUS and self.at_start.get(name, AMBIGUOUS) is not AMBIGUOUS:
                self._types[name, AMBIGUOUS] = DType.BOOL, False

    def _widen(self, path: _Path, start: Any, end: Any) -> Any:
        if start is not UNSET and end is not UNSET:
            dtype = current().common_type(operand(start), operand(end))
            self._types[path] = dtype, is_varying(start) or is_varying(end)
            self.following[path] = current().cast(operand(end), dtype)
        return end


def follow_every_path(function: Callable[[], Any]) -> Any:
    """Traces a function that has no source by running it again for each way through its `if`s."""
    builder, paths = current(), 0

    def follow(decisions: dict[GraphNode, bool], effects: list[Any]) -> Any:
        nonlocal paths
        if (paths := paths + 1) > 2 * _MOST_PATHS or len(decisions) > 64:
            raise TraceError("it has too many branches, or a while loop, for code with no source. Put it in a file")
        builder.replay = _Replay(decisions, effects)
        try:
            return function()
        except _UndecidedError as undecided:
            condition = undecided.condition
        finally:
            builder.replay = None
        return branch(
            value_of(condition),
            lambda: follow(decisions | {condition: True}, list(effects)),
            lambda: follow(decisions | {condition: False}, list(effects)),
        )

    return follow({}, [])
