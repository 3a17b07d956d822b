"""Figures that every aircraft of a batch shares, packed into one array and read by name in compiled code.

A schema is a class whose annotated fields are floats, ints, bools, vectors, other schemas, or sequences of those.
A sequence takes two slots: how far ahead its items start, and how many they are.
A float32 takes the first half of its slot.
"""

import operator
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_builtin, lower_getattr_generic, models, register_model, type_callable

from hingeline.common.arrays import Floats
from hingeline.compiler.lanes import FLOATS, resized
from hingeline.physics.vectors import Mat3, Quat, Vec3

SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}
VALUE_TUPLES = (Vec3, Quat, Mat3)
INDEX = ir.IntType(64)


@cache
def fields_of(schema: type) -> dict[str, Any]:
    hints = get_type_hints(schema, include_extras=True)
    return {name: kind for name, kind in hints.items() if get_origin(kind) is not ClassVar}


@cache
def slots_of(kind: Any) -> int:
    if get_origin(kind) is Sequence:
        return 2
    return 1 if kind in SCALARS else sum(map(slots_of, fields_of(kind).values()))


def placed_fields(schema: type) -> Iterator[tuple[str, Any, int]]:
    slot = 0
    for name, kind in fields_of(schema).items():
        yield name, kind, slot
        slot += slots_of(kind)


def pack(schema: type, value: Any, bits: int = 64) -> Floats:
    slots: list[float] = [0] * slots_of(schema)

    def put(kind: Any, value: Any, slot: int) -> None:
        if kind in SCALARS:
            slots[slot] = float(value) if kind is float else int(value)
        elif get_origin(kind) is Sequence:
            start, item_slots = len(slots), slots_of(get_args(kind)[0])
            slots[slot : slot + 2] = start - slot, len(value)
            slots.extend([0] * item_slots * len(value))
            for index, item in enumerate(value):
                put(get_args(kind)[0], item, start + index * item_slots)
        else:
            for index, (name, field, offset) in enumerate(placed_fields(kind)):
                put(field, value[index] if kind in VALUE_TUPLES else getattr(value, name), slot + offset)

    put(schema, value, 0)
    packed = np.array(slots, dtype=float)
    whole = [slot for slot, number in enumerate(slots) if isinstance(number, int)]
    integers = packed[whole]
    if bits == 32:
        packed.view(np.float32)[::2] = packed.astype(np.float32)
    packed.view(np.int64)[whole] = integers
    return packed


class Constants(types.Type):  # type: ignore[misc]
    """A pointer to one packed schema."""

    def __init__(self, schema: type, bits: int = 64) -> None:
        self.schema, self.bits = schema, bits
        super().__init__(f"{schema.__name__}{bits}")

    @property
    def key(self) -> tuple[type, int]:
        return self.schema, self.bits


class Items(types.IterableType):  # type: ignore[misc]
    """A packed sequence: a pointer and a count."""

    def __init__(self, item: Any, bits: int = 64) -> None:
        self.item, self.bits = item, bits
        super().__init__(f"Sequence({type_of(item, bits)}){bits}")

    @property
    def iterator_type(self) -> Any:
        return _ItemIterator(self)


class _ItemIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, items: Items) -> None:
        self.item, self.bits = items.item, items.bits
        super().__init__(f"iter({items})", type_of(items.item, items.bits))


@register_model(Constants)
class PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.DoubleType().as_pointer())


def struct_model(kind: type, **members: Any) -> None:
    register_model(kind)(lambda manager, instance: models.StructModel(manager, instance, list(members.items())))


POINTER = types.CPointer(types.float64)
struct_model(Items, first=POINTER, count=types.int64)
struct_model(_ItemIterator, first=POINTER, count=types.int64, index=types.EphemeralPointer(types.int64))


def type_of(kind: Any, bits: int) -> Any:
    if kind in VALUE_TUPLES:
        return types.BaseTuple.from_types([type_of(field, bits) for field in fields_of(kind).values()], kind)
    if get_origin(kind) is Sequence:
        return Items(get_args(kind)[0], bits)
    return SCALARS.get(kind) or Constants(kind, bits)


def _load(context: Any, builder: Any, kind: Any, bits: int, pointer: Any, slot: Any) -> Any:
    place = builder.gep(pointer, [INDEX(slot) if isinstance(slot, int) else slot], inbounds=True)
    if kind in SCALARS:
        value = builder.load(builder.bitcast(place, (FLOATS[bits] if kind is float else INDEX).as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        if kind is float:  # LLVM drops the widening again where it meets a tile of float32
            return resized(builder, value, 64)
        return builder.trunc(value, ir.IntType(1)) if kind is bool else value
    if kind in VALUE_TUPLES:
        members = [_load(context, builder, field, bits, place, offset) for _, field, offset in placed_fields(kind)]
        return context.make_tuple(builder, type_of(kind, bits), members)
    if get_origin(kind) is Sequence:
        ahead, count = (_load(context, builder, int, bits, place, offset) for offset in (0, 1))
        return cgutils.make_anonymous_struct(builder, [builder.gep(place, [ahead], inbounds=True), count])
    return place


def _load_item(context: Any, builder: Any, kind: Any, items: Any, index: Any) -> Any:
    slot = builder.mul(index, INDEX(slots_of(kind.item)))
    return _load(context, builder, kind.item, kind.bits, builder.extract_value(items, 0), slot)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Constants

    def generic_resolve(self, constants: Constants, name: str) -> Any:
        kind = fields_of(constants.schema).get(name)
        return type_of(kind, constants.bits) if kind else None


@lower_getattr_generic(Constants)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, constants: Constants, pointer: Any, wanted: str) -> Any:
    kind, slot = next((kind, slot) for name, kind, slot in placed_fields(constants.schema) if name == wanted)
    return _load(context, builder, kind, constants.bits, pointer, slot)


def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.int64)
    return _load_item(context, builder, signature.args[0], values[0], index)


def _get_iterator(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
    index = cgutils.alloca_once_value(builder, INDEX(0))
    return cgutils.make_anonymous_struct(builder, [*cgutils.unpack_tuple(builder, values[0], 2), index])


def _forbid_unrolling(builder: Any) -> None:
    """These loops are short, and each pass is already wide. LLVM will not unroll one that has a convergent call."""
    nothing = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), []), "llvm.sideeffect")
    builder.call(nothing, [], attrs=("convergent",))


def _next_item(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    _, count, index_pointer = cgutils.unpack_tuple(builder, values[0], 3)
    index = builder.load(index_pointer)
    more = builder.icmp_signed("<", index, count)
    result.set_valid(more)
    with builder.if_then(more):
        _forbid_unrolling(builder)
        result.yield_(_load_item(context, builder, signature.args[0], values[0], index))
        builder.store(builder.add(index, INDEX(1)), index_pointer)


def _item_type(items: Any, index: Any) -> Any:
    return type_of(items.item, items.bits) if isinstance(items, Items) and isinstance(index, types.Integer) else None


type_callable(operator.getitem)(lambda _context: _item_type)
type_callable(len)(lambda _context: lambda items: types.int64 if isinstance(items, Items) else None)
lower_builtin(operator.getitem, Items, types.Integer)(_get_item)
lower_builtin(len, Items)(lambda _context, builder, _signature, values: builder.extract_value(values[0], 1))
lower_builtin("getiter", Items)(_get_iterator)
lower_builtin("iternext", _ItemIterator)(iternext_impl(RefType.UNTRACKED)(_next_item))
