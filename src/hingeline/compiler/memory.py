"""What traced code sees of memory: records whose fields it reads and writes by name, and sequences that it indexes."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np

from hingeline.common.errors import suggestion
from hingeline.compiler.builder import TraceError, current, type_of
from hingeline.compiler.control import AMBIGUOUS, View, branch
from hingeline.compiler.graph import Address, DType, GraphNode, MemoryBuffer, MemoryStore
from hingeline.compiler.schemas import (
    SCALARS,
    is_float64,
    is_list,
    is_vector,
    item_of,
    placed_fields,
    row_fields,
    slots_of,
)
from hingeline.compiler.values import Value, cast, is_varying, larger, operand, select, smaller, value_of


class Place(NamedTuple):
    """In a buffer's units: a traced base, if any, and a known offset from it."""

    buffer: MemoryBuffer
    base: Any = 0
    offset: int = 0
    region: str = ""
    floats: str = "f8"
    """How floats are stored there."""
    exists: Any = True
    """False for an item that a list lacks. It reads as NaN or 0, and writing to it does nothing."""

    def plus(self, units: Any) -> "Place":
        if isinstance(units, Value):
            return self._replace(base=self.base + units)
        return self._replace(offset=self.offset + int(units))

    def at(self, stored: str) -> tuple[Address, GraphNode | None]:
        base = self.base.node if isinstance(self.base, Value) else None
        return Address(self.buffer, self.offset + (0 if base else self.base), stored, self.region), base


def load(place: Place, stored: str, dtype: DType) -> Any:
    missing = math.nan if dtype.is_float else False if dtype == DType.BOOL else 0
    return branch(place.exists, lambda: value_of(current().load(*place.at(stored), dtype)), lambda: missing)


def store(place: Place, stored: str, value: Any) -> None:
    branch(place.exists, lambda: current().store(*place.at(stored), operand(value)), lambda: None)


def prefetch(place: Place) -> None:
    current().scope.block.statements.append(MemoryStore(*place.at(place.floats), None))


def read(kind: Any, place: Place) -> Any:
    """A number, a vector, or a view of whatever else a schema has there."""
    if kind is float:
        return load(place, place.floats, DType.FLOAT64 if place.floats == "f8" else DType.FLOAT32)
    if kind in SCALARS:
        return load(place, "i8", DType.BOOL if kind is bool else DType.INT)
    if get_origin(kind) is Sequence:
        first = Place(place.buffer, read(int, place), floats=place.floats)
        return items_at(first, get_args(kind)[0], read(int, place.plus(1)))
    members = {name: (field, place.plus(slot)) for name, (field, slot) in placed_fields(kind).items()}
    if is_vector(kind):
        return kind(*(read(*member) for member in members.values()))
    if not place.buffer.is_constant:
        members = {name: (field, at._replace(region=f"{at.region}.{name}")) for name, (field, at) in members.items()}
    return Record(members, kind)


def write(kind: Any, place: Place, value: Any) -> None:
    if kind in SCALARS:
        store(place, place.floats if kind is float else "i8", cast(value, DType.BOOL) if kind is bool else value)
    elif is_vector(kind) and isinstance(value, tuple) and len(value) == len(placed_fields(kind)):
        for (field, slot), member in zip(placed_fields(kind).values(), value, strict=True):
            write(field, place.plus(slot), member)
    else:
        raise TraceError(f"that needs a {kind.__name__}" if is_vector(kind) else "set its members one by one")


class Element(NamedTuple):
    items: "Items"
    position: Any


class Record(View):
    """Each member is a type and a place, an `Element`, or a view. The methods and properties are those of `kind`."""

    _members: dict[str, Any]
    _kind: type | None

    def __init__(self, members: dict[str, Any], kind: type | None = None) -> None:
        vars(self).update(_members=members, _kind=kind)

    def __getattr__(self, name: str) -> Any:
        if (member := self._members.get(name)) is not None:
            if isinstance(member, Element):
                return member.items[member.position]
            return member if isinstance(member, View) else _read_member(*member)
        found = getattr(self._kind, name, None)
        if isinstance(found, FunctionType):
            return MethodType(found, self)
        raise TraceError(f"there is no '{name}' there. {suggestion(name, self._members)}")

    def __setattr__(self, name: str, value: Any) -> None:
        member = self._members.get(name)
        if member is None:
            raise TraceError(f"there is no '{name}' to set. Declare new state in the class's `states`")
        if isinstance(member, View):
            raise TraceError(f"'{name}' is a list. Set one of its items")
        if isinstance(member, Element):
            member.items[member.position] = value
            return
        kind, place = member
        if place.buffer.is_constant:
            raise TraceError(f"'{name}' is a constant. Keep what changes in the class's `states`")
        store(place, _stored(kind), value) if isinstance(kind, np.dtype) else write(kind, place, value)


def kind_of(record: Record) -> type | None:
    return record._kind


def _read_member(kind: Any, place: Place) -> Any:
    return read_array(kind, place, (), ()) if isinstance(kind, np.dtype) else read(kind, place)


class Items(View):
    """A sequence whose length, like an index into it, may be traced. `get` and `put` take the index on trust.

    `only_if(condition)` gives the same sequence, with items that exist only where the condition holds.
    """

    def __init__(
        self,
        length: Any,
        get: Callable[[Any], Any],
        put: Callable[[Any, Any], None] | None = None,
        only_if: Callable[[Any], "Items"] | None = None,
    ) -> None:
        self.length, self.get, self.put, self._only_if = length, get, put, only_if

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            chosen = range(len(self))[index]
            return Items(len(chosen), lambda number: self.get(chosen.start + number * chosen.step))
        if not isinstance(index, tuple):
            items, index = self._checked(index)
            return items.get(index)
        first, others = self[index[0]], index[1:]
        if others and isinstance(index[0], slice):
            return Items(first.length, lambda number: first.get(number)[others])
        return first[others] if others else first

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, tuple) and index[1:]:
            self[index[0]][index[1:]] = value
            return
        items, index = self._checked(index[0] if isinstance(index, tuple) else index)
        if items.put is None:
            raise TraceError("that table is a constant. Keep what changes in the class's `states`")
        items.put(index, value)

    def __len__(self) -> int:
        return int(self.length)

    def __iter__(self) -> Iterator[Any]:
        return map(self.get, range(len(self)))

    def _checked(self, index: Any) -> tuple["Items", Any]:
        """A user's index stops at the ends. But where it is uniform and the length is data, it finds no item there."""
        if type_of(operand(index)).is_float:
            raise TraceError("an index must be a whole number. Use int()")
        if not current().is_users_code:
            return self, index + 0
        items, length = self, self.length
        if isinstance(length, Value):
            length = current().assumptions.get(length.node, length)
        elif length <= 0 or not (isinstance(index, Value) or -length <= index < length):
            raise TraceError(f"the index is out of range: there are {length} items")
        index = select(index < 0, index + length, index + 0)
        if self._only_if and isinstance(self.length, Value):
            items = self._only_if(length > 0 if is_varying(index) else (index >= 0) & (index < length))
        return items, larger(smaller(index, length - 1), 0)


def items_at(first: Place, item: Any, length: Any) -> Items:
    """Where each lane has its own column, an index that differs between lanes is compared with each row's."""

    def get(index: Any) -> Any:
        if not (first.buffer.has_lanes and is_varying(index)):
            return read(item, first.plus(index * slots_of(item)))
        found = get(0)
        for number in range(1, length):
            found = branch(index == number, partial(get, number), lambda before=found: before)  # type: ignore[misc]
        if found is AMBIGUOUS:
            raise TraceError("that list can be indexed only by what all aircraft share")
        return found

    def put(index: Any, value: Any) -> None:
        if not (first.buffer.has_lanes and is_varying(index)):
            return write(item, first.plus(index * slots_of(item)), value)
        for number in range(length):
            branch(index == number, partial(put, number, value), lambda: None)

    def only_if(condition: Any) -> Items:
        return items_at(first._replace(exists=first.exists & condition), item, length)

    return Items(length, get, None if first.buffer.is_constant else put, only_if)


def row_records(schemas: Sequence[type], table: MemoryBuffer, list_places: Place, bits: int) -> list[Record]:
    """A record of each schema in a table of rows. `list_places` holds what the function of that name returns."""
    records, lists = [], 0
    for schema, fields in zip(schemas, row_fields(schemas, {}), strict=True):
        members: dict[str, Any] = {}
        for name, kind, row, _ in fields:
            floats = "f8" if bits == 64 or is_float64(schema, name) else "f4"
            place = Place(table, region=f"{schema.__name__}.{name}", floats=floats)
            if is_list(kind):
                first, length = (read(int, list_places.plus(2 * lists + offset)) for offset in (0, 1))
                members[name] = items_at(place.plus(first), item_of(kind), length)
                lists += 1
            else:
                members[name] = kind, place.plus(row)
        records.append(Record(members, schema))
    return records


def _stored(dtype: np.dtype[Any]) -> str:
    if (stored := dtype.str[1:]) not in ("b1", "i8", "f4", "f8") or not dtype.isnative:
        raise TraceError(f"an array of {dtype} cannot be used. Make it of floats")
    return stored


def read_array(dtype: np.dtype[Any], place: Place, shape: Sequence[Any], strides: Sequence[Any]) -> Any:
    """A NumPy array, or one element of it, in a buffer whose unit is the byte. Floats are worked in one precision."""
    if shape:

        def get(index: Any) -> Any:
            return read_array(dtype, place.plus(index * strides[0]), shape[1:], strides[1:])

        def put(index: Any, value: Any) -> None:
            store(place.plus(index * strides[0]), _stored(dtype), value)

        def only_if(condition: Any) -> Any:
            return read_array(dtype, place._replace(exists=place.exists & condition), shape, strides)

        return Items(shape[0], get, None if place.buffer.is_constant or shape[1:] or dtype.names else put, only_if)
    if dtype.subdtype:
        blank = np.empty((), dtype)
        return read_array(blank.dtype, place, blank.shape, blank.strides)
    if dtype.fields:
        places = {name: place.plus(field[1])._replace(region=name) for name, field in dtype.fields.items()}
        return Record({name: (dtype[name], at) for name, at in places.items()})
    return load(place, _stored(dtype), {"b": DType.BOOL, "i": DType.INT}.get(dtype.kind, current().working))


def constant_table(array: np.ndarray[Any, Any]) -> Any:
    """An array that becomes part of the program."""
    if array.dtype.kind not in "biuf":
        raise TraceError("only a table of numbers can be indexed by a number that is found in flight")
    array = np.ascontiguousarray(array, {"b": bool, "f": float}.get(array.dtype.kind, np.int64))
    contents = array.tobytes()
    buffer = current().tables.setdefault(contents, MemoryBuffer(None, 1, is_constant=True, contents=contents))
    return read_array(array.dtype, Place(buffer), array.shape, array.strides)
