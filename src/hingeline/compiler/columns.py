"""Figures that differ between aircraft, read and written by name in compiled code.

They live in one array with a row for each number and a column for each aircraft, so a tile's lanes lie side by side.
A schema is a class whose annotated fields are floats, ints, bools, vectors, or `Annotated[list[Item], "things"]`
for one item for each of the aircraft's things. Lists follow the other rows; a table gives the first row of each.
The fields that a schema names in `float64_fields` are kept and worked in float64, whatever the tile's precision.
"""

import operator
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, get_args, get_origin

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

from hingeline.compiler.constants import INDEX, POINTER, fields_of, slots_of, struct_model
from hingeline.compiler.rows import Access, load, rows_from, store


class RowField(NamedTuple):
    name: str
    kind: Any
    first_row: int
    rows: int


def is_list(kind: Any) -> bool:
    return get_origin(kind) is Annotated


def item_of(kind: Any) -> Any:
    return get_args(get_args(kind)[0])[0]


def is_float64(schema: type, name: str) -> bool:
    return name in getattr(schema, "float64_fields", ())


def layout(schema: type, sizes: Mapping[str, int]) -> Iterator[RowField]:
    row = 0
    for name, kind in sorted(fields_of(schema).items(), key=lambda field: is_list(field[1])):
        rows = sizes.get(get_args(kind)[1], 0) * slots_of(item_of(kind)) if is_list(kind) else slots_of(kind)
        yield RowField(name, kind, row, rows)
        row += rows


class ColumnsType(types.Type):  # type: ignore[misc]
    """One schema's rows, for a tile of aircraft or for just one."""

    def __init__(self, schema: type, access: Access) -> None:
        self.schema, self.access = schema, access
        super().__init__(f"{schema.__name__}{access}")

    @property
    def key(self) -> tuple[type, Access]:
        return self.schema, self.access

    def access_to(self, name: str) -> Access:
        return self.access._replace(bits=64) if is_float64(self.schema, name) else self.access


class RowList(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any, access: Access) -> None:
        self.item, self.access = item, access
        super().__init__(f"list({item.__name__}){access}")


_VIEW = {"first": POINTER, "stride": types.int64, "lane": types.int64}
struct_model(ColumnsType, **_VIEW, list_rows=types.CPointer(types.int64))
struct_model(RowList, **_VIEW)


def _field(columns: ColumnsType, name: str) -> RowField:
    return next(field for field in layout(columns.schema, {}) if field.name == name)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = ColumnsType

    def generic_resolve(self, columns: ColumnsType, name: str) -> Any:
        kind = fields_of(columns.schema).get(name)
        if is_list(kind):
            return RowList(item_of(kind), columns.access)
        return columns.access_to(name).type_of(kind) if kind else None


@lower_getattr_generic(ColumnsType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, columns: ColumnsType, view: Any, name: str) -> Any:
    field = _field(columns, name)
    if not is_list(field.kind):
        rows = rows_from(builder, view, field.first_row)
        return load(context, builder, columns.access_to(name), rows, field.kind)
    lists = [other.name for other in layout(columns.schema, {}) if is_list(other.kind)]
    row = builder.load(builder.gep(builder.extract_value(view, 3), [INDEX(lists.index(name))]))
    row.set_metadata("invariant.load", builder.module.add_metadata([]))
    return cgutils.make_anonymous_struct(
        builder, cgutils.unpack_tuple(builder, rows_from(builder, view, row), len(_VIEW))
    )


@lower_setattr_generic(ColumnsType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    columns, source = signature.args
    field = _field(columns, name)
    rows = rows_from(builder, values[0], field.first_row)
    store(context, builder, columns.access_to(name), rows, field.kind, source, values[1])


def _item_rows(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.int64)
    return rows_from(builder, values[0], builder.mul(index, INDEX(slots_of(signature.args[0].item))))


def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items, rows = signature.args[0], _item_rows(context, builder, signature, values)
    return load(context, builder, items.access, rows, items.item)


def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items, rows = signature.args[0], _item_rows(context, builder, signature, values)
    store(context, builder, items.access, rows, items.item, signature.args[2], values[2])
    return context.get_dummy_value()


def _item_type(items: Any, index: Any) -> Any:
    return items.access.type_of(items.item) if isinstance(items, RowList) and isinstance(index, types.Integer) else None


def _setting_type(items: Any, index: Any, _value: Any) -> Any:
    return types.none if _item_type(items, index) else None


type_callable(operator.getitem)(lambda _context: _item_type)
type_callable(operator.setitem)(lambda _context: _setting_type)
lower_builtin(operator.getitem, RowList, types.Integer)(_get_item)
lower_builtin(operator.setitem, RowList, types.Integer, types.Any)(_set_item)


@intrinsic  # type: ignore[untyped-decorator]
def store_from(_typing: Any, items: Any, first: Any, values: Any) -> Any:
    """Write a tuple's members to a list of floats, from its item `first` on."""

    def emit(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        for offset, source in enumerate(values):
            rows = rows_from(builder, given[0], builder.add(given[1], INDEX(offset)))
            value = builder.extract_value(given[2], offset)
            store(context, builder, items.access, rows, float, source, value)
        return context.get_dummy_value()

    return types.none(items, types.int64, values), emit
