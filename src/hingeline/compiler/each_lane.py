"""Calls a function once for each aircraft of a tile: for code that branches, or indexes, aircraft by aircraft."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hingeline.compiler.columns import ColumnsType
from hingeline.compiler.constants import INDEX
from hingeline.compiler.lanes import Lanes, Mask, Wide, resized, working_lanes


def narrowed(kind: Any) -> Any:
    """The type of one aircraft's share of a value."""
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([narrowed(member) for member in kind], getattr(kind, "instance_class", None))
    if isinstance(kind, ColumnsType):
        return ColumnsType(kind.schema, kind.access._replace(width=1))
    return types.float64 if isinstance(kind, Lanes) else types.boolean if isinstance(kind, Mask) else kind


def _widths(kind: Any) -> Iterator[int]:
    if isinstance(kind, types.BaseTuple):
        for member in kind:
            yield from _widths(member)
    elif isinstance(kind, ColumnsType | Wide):
        yield kind.access.width if isinstance(kind, ColumnsType) else kind.width


def _widened(kind: Any, width: int) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = [_widened(member, width) for member in kind]
        return types.BaseTuple.from_types(members, getattr(kind, "instance_class", None))
    if isinstance(kind, types.Boolean):
        return Mask(width)
    return working_lanes(width) if isinstance(kind, types.Number | Lanes) else kind


def _lane_of(context: Any, builder: Any, kind: Any, value: Any, lane: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        return context.make_tuple(builder, narrowed(kind), [_lane_of(context, builder, *x, lane) for x in members])
    if isinstance(kind, ColumnsType):
        return builder.insert_value(value, builder.add(builder.extract_value(value, 2), lane), 2)
    if isinstance(kind, Lanes):
        return resized(builder, builder.extract_element(value, lane), 64)
    return builder.extract_element(value, lane) if isinstance(kind, Mask) else value


def _with_lane(context: Any, builder: Any, kind: Any, wide_kind: Any, wide: Any, value: Any, lane: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        for index, kinds in enumerate(zip(kind, wide_kind, strict=True)):
            old, new = builder.extract_value(wide, index), builder.extract_value(value, index)
            wide = builder.insert_value(wide, _with_lane(context, builder, *kinds, old, new, lane), index)
        return wide
    if isinstance(wide_kind, Lanes):
        value = resized(builder, context.cast(builder, value, kind, types.float64), wide_kind.bits)
    return builder.insert_element(wide, value, lane) if isinstance(wide_kind, Wide) else value


@intrinsic  # type: ignore[untyped-decorator]
def call_each_lane(typing: Any, function: Any, arguments: Any) -> Any:
    one, width = typing.resolve_function_type(function, tuple(narrowed(arguments)), {}), max(_widths(arguments))
    result = _widened(one.return_type, width)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        gathered = cgutils.alloca_once_value(builder, ir.Constant(context.get_value_type(result), None))
        with cgutils.for_range(builder, INDEX(width)) as loop:
            shares = cgutils.unpack_tuple(builder, _lane_of(context, builder, arguments, values[1], loop.index))
            shares = [context.cast(builder, *x) for x in zip(shares, narrowed(arguments), one.args, strict=True)]
            value = context.get_function(function, one)(builder, shares)
            wide = builder.load(gathered)
            builder.store(_with_lane(context, builder, one.return_type, result, wide, value, loop.index), gathered)
        return builder.load(gathered)

    return result(function, arguments), emit


@intrinsic  # type: ignore[untyped-decorator]
def for_every_lane(_typing: Any, value: Any, tile: Any) -> Any:
    """Gives each aircraft its own copy of a number or a vector, in the working precision of anything wide in `tile`."""
    result = _widened(value, max(_widths(tile)))

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return context.cast(builder, values[0], value, result)

    return result(value, tile), emit
