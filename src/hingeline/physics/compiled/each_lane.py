"""Calls a function once for each aircraft of a tile: for code that branches, or indexes, aircraft by aircraft."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hingeline.physics.compiled.columns import Columns
from hingeline.physics.compiled.constants import INDEX
from hingeline.physics.compiled.lanes import LANES, MASK, WIDTH


def narrowed(kind: Any) -> Any:
    """The type of one aircraft's share of a value."""
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([narrowed(member) for member in kind], getattr(kind, "instance_class", None))
    if isinstance(kind, Columns):
        return Columns(kind.schema, wide=False)
    return {LANES: types.float64, MASK: types.boolean}.get(kind, kind)


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([_widened(member) for member in kind], getattr(kind, "instance_class", None))
    return MASK if isinstance(kind, types.Boolean) else LANES if isinstance(kind, types.Number) else kind


def _lane_of(context: Any, builder: Any, kind: Any, value: Any, lane: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        return context.make_tuple(builder, narrowed(kind), [_lane_of(context, builder, *x, lane) for x in members])
    if isinstance(kind, Columns):
        return builder.insert_value(value, builder.gep(builder.extract_value(value, 0), [lane]), 0)
    return builder.extract_element(value, lane) if kind in (LANES, MASK) else value


def _with_lane(context: Any, builder: Any, kind: Any, wide: Any, value: Any, lane: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        for index, member in enumerate(kind):
            old, new = builder.extract_value(wide, index), builder.extract_value(value, index)
            wide = builder.insert_value(wide, _with_lane(context, builder, member, old, new, lane), index)
        return wide
    if _widened(kind) not in (LANES, MASK):
        return value
    return builder.insert_element(wide, context.cast(builder, value, kind, narrowed(_widened(kind))), lane)


@intrinsic  # type: ignore[untyped-decorator]
def call_each_lane(typing: Any, function: Any, arguments: Any) -> Any:
    one = typing.resolve_function_type(function, tuple(narrowed(arguments)), {})
    result = _widened(one.return_type)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        gathered = cgutils.alloca_once_value(builder, ir.Constant(context.get_value_type(result), None))
        with cgutils.for_range(builder, INDEX(WIDTH)) as loop:
            shares = cgutils.unpack_tuple(builder, _lane_of(context, builder, arguments, values[1], loop.index))
            shares = [context.cast(builder, *x) for x in zip(shares, narrowed(arguments), one.args, strict=True)]
            value = context.get_function(function, one)(builder, shares)
            wide = builder.load(gathered)
            builder.store(_with_lane(context, builder, one.return_type, wide, value, loop.index), gathered)
        return builder.load(gathered)

    return result(function, arguments), emit


@intrinsic  # type: ignore[untyped-decorator]
def for_every_lane(_typing: Any, value: Any) -> Any:
    """Gives each aircraft its own copy of a number or a vector, if they do not have one already."""
    result = _widened(value)
    return result(value), lambda context, builder, _signature, values: context.cast(builder, values[0], value, result)
