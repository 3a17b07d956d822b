"""Loads and stores of a tile's rows: ints and bools in 64-bit slots, and floats in either precision.

A row has room for 64 bits an aircraft. One of float32 uses its first half.
"""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hingeline.compiler.constants import INDEX, SCALARS, fields_of, placed_fields
from hingeline.compiler.lanes import FLOATS, Lanes, Mask, resized


class Access(NamedTuple):
    width: int
    """How many aircraft are read at once. One is read as plain scalars."""
    bits: int
    """The precision in which a float is kept."""

    def __str__(self) -> str:
        return f"_{self.width}_{self.bits}"

    def type_of(self, kind: Any) -> Any:
        if kind is bool:
            return Mask(self.width) if self.width > 1 else types.boolean
        if kind in SCALARS:  # an int is a float in compiled code, and stored as an int
            return Lanes(self.bits, self.width) if self.width > 1 else types.float64
        return types.BaseTuple.from_types([self.type_of(field) for field in fields_of(kind).values()], kind)


def rows_from(builder: Any, view: Any, row: Any) -> Any:
    """A view is a struct that starts with a pointer to its first row, the rows' stride, and its first lane."""
    offset = builder.mul(INDEX(row) if isinstance(row, int) else row, builder.extract_value(view, 1))
    return builder.insert_value(view, builder.gep(builder.extract_value(view, 0), [offset], inbounds=True), 0)


def _place(builder: Any, access: Access, view: Any, kind: Any) -> tuple[Any, Any]:
    """The pointer to a view's first row, and the type that is there."""
    element = FLOATS[access.bits] if kind is float else INDEX
    stored = ir.VectorType(element, access.width) if access.width > 1 else element
    row = builder.bitcast(builder.extract_value(view, 0), element.as_pointer())
    return builder.bitcast(builder.gep(row, [builder.extract_value(view, 2)]), stored.as_pointer()), stored


def load(context: Any, builder: Any, access: Access, view: Any, kind: Any) -> Any:
    if kind not in SCALARS:
        members = [load(context, builder, access, rows_from(builder, view, at), x) for _, x, at in placed_fields(kind)]
        return context.make_tuple(builder, access.type_of(kind), members)
    pointer, stored = _place(builder, access, view, kind)
    value = builder.load(pointer, align=4)
    if kind is bool:
        return builder.icmp_unsigned("!=", value, ir.Constant(stored, None))
    if kind is int:
        return builder.sitofp(value, context.get_value_type(access.type_of(kind)))
    return value if access.width > 1 else resized(builder, value, 64)


def store(context: Any, builder: Any, access: Access, view: Any, kind: Any, source: Any, value: Any) -> None:
    if kind not in SCALARS:
        for index, (_, member, row) in enumerate(placed_fields(kind)):
            part = builder.extract_value(value, index)
            store(context, builder, access, rows_from(builder, view, row), member, source[index], part)
        return
    pointer, stored = _place(builder, access, view, kind)
    value = context.cast(builder, value, source, access.type_of(kind))
    if kind is float:
        value = resized(builder, value, access.bits)
    else:
        value = builder.zext(value, stored) if kind is bool else builder.fptosi(value, stored)
    builder.store(value, pointer, align=4)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_typing: Any, data: Any, row: Any, column: Any) -> Any:
    """Starts to bring that element's cache line in."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        array, word = context.make_array(data)(context, builder, values[0]), ir.IntType(32)
        offset = builder.add(builder.mul(values[1], builder.extract_value(array.shape, 1)), values[2])
        signature = ir.FunctionType(ir.VoidType(), [array.data.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [builder.gep(array.data, [offset]), word(0), word(2), word(1)])
        return context.get_dummy_value()

    return types.none(data, types.int64, types.int64), emit
