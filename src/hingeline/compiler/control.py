"""Branches and loops on traced values. What they change is any nest of tuples, lists and dicts of numbers."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from hingeline.compiler.builder import Scope, TraceError, current
from hingeline.compiler.graph import Block, Branch, Carried, DType, GraphNode, Loop
from hingeline.compiler.values import NUMBERS, Value, is_varying, operand, select

_CHEAP_OPERATIONS = 12  # fewer than these cost less than a jump
_LONGEST_CHOSEN_ARRAY = 64
_COSTLY = ("exp", "log", "sin", "cos", "atan2", "hash")
_Path = tuple[object, ...]
Variables = dict[str, Any]

UNSET: Any = object()
AMBIGUOUS: Any = object()
"""What a name holds after the two sides of a branch gave it things that are not alike."""


class View:
    """Stands for memory. It depends on the nodes of its address, so it cannot leave the block that made it."""

    def __eq__(self, other: object) -> bool:
        raise TraceError("those cannot be compared. Compare their members, such as `engine.number`")

    __hash__ = object.__hash__


class _ChosenArray(tuple[Any, ...]):
    """One of several short arrays, chosen member by member. A tuple's operators would mean something else."""

    def _refuse(self, _: object) -> NoReturn:
        raise TraceError("an array that is chosen in flight can only be indexed")

    __add__ = __radd__ = __mul__ = __rmul__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse

    def __getitem__(self, index: Any) -> Any:
        return _ChosenArray(tuple(self)[index]) if isinstance(index, slice) else super().__getitem__(index)


def _is_short_array(x: Any) -> bool:
    return isinstance(x, _ChosenArray) or (
        isinstance(x, np.ndarray) and x.ndim == 1 and x.size <= _LONGEST_CHOSEN_ARRAY
    )


def combine(leaf: Callable[[_Path, Any, Any], Any], a: Any, b: Any, path: _Path = ()) -> Any:
    """Walks two nests together, and calls `leaf` wherever they hold different numbers, or one is `UNSET`."""
    if a is b:
        return a
    if _is_short_array(a) and _is_short_array(b):
        a, b = _ChosenArray(a), _ChosenArray(b)
    given = [x for x in (a, b) if x is not UNSET]
    shape = given[0]
    if all(isinstance(x, NUMBERS) for x in given):
        is_same = type(a) is type(b) and (a.node is b.node if isinstance(a, Value) else a == b)
        return a if is_same else leaf(path, a, b)
    if all(type(x) is dict and list(x) == list(shape) for x in given):
        merged = _combine_variables(leaf, {} if a is UNSET else a, {} if b is UNSET else b, path)
        return AMBIGUOUS if any(x is AMBIGUOUS for x in merged.values()) else merged
    if isinstance(shape, tuple | list) and all(type(x) is type(shape) and len(x) == len(shape) for x in given):
        pairs = zip(*([UNSET] * len(shape) if x is UNSET else x for x in (a, b)), strict=True)
        members = [combine(leaf, x, y, (*path, index)) for index, (x, y) in enumerate(pairs)]
        return AMBIGUOUS if any(x is AMBIGUOUS for x in members) else getattr(shape, "_make", type(shape))(members)
    return shape if len(given) == 1 and isinstance(shape, str | None) else AMBIGUOUS


def _combine_variables(
    leaf: Callable[[_Path, Any, Any], Any], a: Variables, b: Variables, path: _Path = ()
) -> Variables:
    return {name: combine(leaf, a.get(name, UNSET), b.get(name, UNSET), (*path, name)) for name in a | b}


def branch(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()`."""
    if isinstance(condition, Value):
        return branch_variables(condition, lambda: {"": then()}, lambda: {"": otherwise()})[""]
    return then() if condition else otherwise()


def branch_variables(chooser: Value, then: Callable[[], Variables], otherwise: Callable[[], Variables]) -> Variables:
    """Each side gives its variables. One that only the other side has set is left with any value."""
    builder, outer = current(), current().scope
    condition = builder.cast(chooser.node, DType.BOOL)
    if not condition.varying:  # loading a value again costs less than keeping it, which would only spill it
        outer.memory.clear()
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
        return _combine_variables(
            lambda _, a, b: b if a is UNSET else a if b is UNSET else select(chooser, a, b), found[0], found[1]
        )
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
    return _combine_variables(result, found[0], found[1])


def _is_harmless(statement: object) -> bool:
    """Whether it may be run by lanes that did not take its side."""
    return (
        isinstance(statement, GraphNode)
        and statement.op not in _COSTLY
        and not (statement.op == "load" and statement.operands)
    )


def loop(
    site: object,
    before: Variables,
    body: Callable[[Variables], tuple[Variables, Any]],
    partly_set: set[str],
    counter: str | None = None,
) -> Variables:
    """Repeats `variables, again = body(variables)` while `again`, and returns the last variables.

    The body is traced until the types of what it changes stop widening. They are remembered by `site`, or loops within
    loops would be traced exponentially often. A new name that is `partly_set`, by only some paths through the body,
    keeps its value from an earlier iteration, so it is carried too, from 0. A `counter` is known to be an int that
    changes, which saves a trace.
    """
    builder = current()
    leaves: list[object] = []
    _combine_variables(
        lambda path, _, x: leaves.append(
            (path, x.node.dtype, x.node.varying) if isinstance(x, Value) else (path, type(x))
        ),
        {},
        before,
    )
    types, zeros = builder.loop_types.setdefault(
        (site, *leaves), ({(counter,): (DType.INT, False)} if counter else {}, {})
    )
    while True:
        known, before = dict(types), zeros | before
        scope, found = Scope(Block(), dict(builder.scope.expressions)), _Iteration(types, before)
        with builder.inside(scope):
            after, again = body(dict(found.at_start))
            new = {name: x for name, x in after.items() if name in partly_set and name not in before}
            zeros |= _combine_variables(lambda *_: False, {}, new)
            found.finish(zeros | found.at_start, after)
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
    # A float that is kept through a loop would be spilled, so it is loaded or worked out again.
    builder.scope.expressions = {key: x for key, x in builder.scope.expressions.items() if x.dtype == DType.INT}
    builder.scope.memory.clear()
    builder.scope.unread.clear()
    return _combine_variables(result, before, after)


class _Iteration:
    """The variables that one trace of a loop's body carries to the next iteration."""

    def __init__(self, types: dict[_Path, tuple[DType, bool]], before: Variables) -> None:
        self._types = types
        self.carried: dict[_Path, tuple[GraphNode, Any]] = {}
        self.following: dict[_Path, GraphNode] = {}
        changed = {path[0] for path in types}
        self.at_start = before | _combine_variables(
            self._carry, {}, {name: before[name] for name in before if name in changed}
        )
        self.at_start |= {name: AMBIGUOUS for name in before if (name, AMBIGUOUS) in types}

    def _carry(self, path: _Path, _: Any, first: Any) -> Any:
        if path not in self._types:
            return first
        self.carried[path] = GraphNode("carried", *self._types[path]), first
        return Value(self.carried[path][0])

    def finish(self, at_start: Variables, after: Variables) -> None:
        for name, merged in _combine_variables(self._widen, at_start, after).items():
            if merged is AMBIGUOUS and at_start.get(name, AMBIGUOUS) is not AMBIGUOUS:
                self._types[name, AMBIGUOUS] = DType.BOOL, False

    def _widen(self, path: _Path, start: Any, end: Any) -> Any:
        if start is not UNSET and end is not UNSET:
            dtype = current().common_type(operand(start), operand(end))
            self._types[path] = dtype, is_varying(start) or is_varying(end)
            self.following[path] = current().cast(operand(end), dtype)
        return end
