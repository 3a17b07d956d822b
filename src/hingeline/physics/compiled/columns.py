"""Figures that differ between aircraft, read and written by name in compiled code.

They live in one array with a row for each number and a column for each aircraft, so a tile's lanes lie side by side.
A schema is a class whose annotated fields are floats, ints, bools, vectors, or `Annotated[list[float], "things"]`
for one number for each of the aircraft's things. Lists follow the other rows; a table gives the first row of each.
"""

import operator
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    type_callable,
)

from hingeline.physics.compiled.constants import INDEX, POINTER, SCALARS, fields_of, slots_of, struct_model
from hingeline.physics.compiled.lanes import INTEGER_VECTOR, LANES, MASK, VECTOR


class Field(NamedTuple):
    name: str
    kind: Any
    first_row: int
    rows: int


def is_list(kind: Any) -> bool:
    return get_origin(kind) is Annotated


def layout(schema: type, sizes: Mapping[str, int]) -> Iterator[Field]:
    row = 0
    for name, kind in sorted(fields_of(schema).items(), key=lambda field: is_list(field[1])):
        rows = sizes.get(get_args(kind)[1], 0) if is_list(kind) else slots_of(kind)
        yield Field(name, kind, row, rows)
        row += rows


class Columns(types.Type):  # type: ignore[misc]
    """One schema's rows, for a tile of aircraft (`wide`) or for just one."""

    def __init__(self, schema: type, wide: bool = True) -> None:
        self.schema, self.wide = schema, wide
        super().__init__(f"{schema.__name__}{'' if wide else '1'}")

    @property
    def key(self) -> tuple[type, bool]:
        return self.schema, self.wide


class RowList(types.Type):  # type: ignore[misc]
    def __init__(self, wide: bool) -> None:
        self.wide = wide
        super().__init__(f"list{'' if wide else '1'}")


struct_model(Columns, first=POINTER, stride=types.int64, list_rows=types.CPointer(types.int64))
struct_model(RowList, first=POINTER, stride=types.int64)


def _type_of(kind: Any, wide: bool) -> Any:
    if is_list(kind):
        return RowList(wide)
    if kind is bool:
        return MASK if wide else types.boolean
    if kind in SCALARS:  # an int is a float in compiled code, and stored as an int
        return LANES if wide else types.float64
    return types.BaseTuple.from_types([_type_of(field, wide) for field in fields_of(kind).values()], kind)


def _row_pointer(builder: Any, view: Any, row: Any) -> Any:
    offset = builder.mul(INDEX(row) if isinstance(row, int) else row, builder.extract_value(view, 1))
    return builder.gep(builder.extract_value(view, 0), [offset], inbounds=True)


def _stored_as(kind: Any, wide: bool) -> Any:
    if kind is float:
        return VECTOR if wide else ir.DoubleType()
    return INTEGER_VECTOR if wide else INDEX


def _members(kind: Any, row: int) -> Iterator[tuple[Any, int]]:
    return ((field.kind, row + field.first_row) for field in layout(kind, {}))


def _load(context: Any, builder: Any, kind: Any, wide: bool, view: Any, row: Any) -> Any:
    if kind not in SCALARS:
        members = [_load(context, builder, member, wide, view, at) for member, at in _members(kind, row)]
        return context.make_tuple(builder, _type_of(kind, wide), members)
    stored = _stored_as(kind, wide)
    value = builder.load(builder.bitcast(_row_pointer(builder, view, row), stored.as_pointer()), align=8)
    if kind is bool:
        return builder.icmp_unsigned("!=", value, ir.Constant(stored, None))
    return value if kind is float else builder.sitofp(value, _stored_as(float, wide))


def _store(context: Any, builder: Any, kind: Any, wide: bool, view: Any, row: Any, source: Any, value: Any) -> None:
    if kind not in SCALARS:
        for index, (member, at) in enumerate(_members(kind, row)):
            _store(context, builder, member, wide, view, at, source[index], builder.extract_value(value, index))
        return
    stored, value = _stored_as(kind, wide), context.cast(builder, value, source, _type_of(kind, wide))
    if kind is not float:
        value = builder.zext(value, stored) if kind is bool else builder.fptosi(value, stored)
    builder.store(value, builder.bitcast(_row_pointer(builder, view, row), stored.as_pointer()), align=8)


def _field(columns: Columns, name: str) -> Field:
    return next(field for field in layout(columns.schema, {}) if field.name == name)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Columns

    def generic_resolve(self, columns: Columns, name: str) -> Any:
        kind = fields_of(columns.schema).get(name)
        return _type_of(kind, columns.wide) if kind else None


@lower_getattr_generic(Columns)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, columns: Columns, view: Any, name: str) -> Any:
    field = _field(columns, name)
    if not is_list(field.kind):
        return _load(context, builder, field.kind, columns.wide, view, field.first_row)
    lists = [other.name for other in layout(columns.schema, {}) if is_list(other.kind)]
    row = builder.load(builder.gep(builder.extract_value(view, 2), [INDEX(lists.index(name))]))
    row.set_metadata("invariant.load", builder.module.add_metadata([]))
    return cgutils.make_anonymous_struct(builder, [_row_pointer(builder, view, row), builder.extract_value(view, 1)])


@lower_setattr_generic(Columns)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    columns, source = signature.args
    field = _field(columns, name)
    _store(context, builder, field.kind, columns.wide, values[0], field.first_row, source, values[1])


def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = context.cast(builder, values[1], signature.args[1], types.int64)
    return _load(context, builder, float, signature.args[0].wide, values[0], row)


def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = context.cast(builder, values[1], signature.args[1], types.int64)
    _store(context, builder, float, signature.args[0].wide, values[0], row, signature.args[2], values[2])
    return context.get_dummy_value()


def _item_type(rows: Any, index: Any) -> Any:
    return _type_of(float, rows.wide) if isinstance(rows, RowList) and isinstance(index, types.Integer) else None


def _setting_type(rows: Any, index: Any, _value: Any) -> Any:
    return types.none if _item_type(rows, index) else None


type_callable(operator.getitem)(lambda _context: _item_type)
type_callable(operator.setitem)(lambda _context: _setting_type)
lower_builtin(operator.getitem, RowList, types.Integer)(_get_item)
lower_builtin(operator.setitem, RowList, types.Integer, types.Any)(_set_item)


@intrinsic  # type: ignore[untyped-decorator]
def store_all(_typing: Any, rows: Any, values: Any) -> Any:
    """Write a tuple's members to the first rows of a list."""

    def emit(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        for row, kind in enumerate(values):
            _store(context, builder, float, rows.wide, given[0], row, kind, builder.extract_value(given[1], row))
        return context.get_dummy_value()

    return types.none(rows, values), emit
