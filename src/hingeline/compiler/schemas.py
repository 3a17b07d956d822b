"""How named values are laid out in memory.

A schema is a class whose annotated fields are floats, ints, bools or other schemas.

What a batch shares is packed into one array of 64-bit slots. There a field may also be a `Sequence`, which takes two
slots: where its items start, and how many they are. A float32 takes the first half of its slot.

What differs through a batch is in a table, with a row for each number and a column for each member of the batch. There
a field may also be `Annotated[list[Item], "things"]`, with an item for each of the things. Lists follow the other
rows. The fields that a schema names in `float64_fields` are kept and worked in float64 at any precision.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from hingeline.common.arrays import Floats

SCALARS = (float, int, bool)


@cache
def fields_of(schema: type) -> dict[str, Any]:
    hints = get_type_hints(schema, include_extras=True)
    return {name: kind for name, kind in hints.items() if get_origin(kind) is not ClassVar}


@cache
def slots_of(kind: Any) -> int:
    if get_origin(kind) is Sequence:
        return 2
    return 1 if kind in SCALARS else sum(map(slots_of, fields_of(kind).values()))


@cache
def placed_fields(schema: type) -> dict[str, tuple[Any, int]]:
    """Each field's type and first slot. Lists have none."""
    placed, slot = {}, 0
    for name, kind in fields_of(schema).items():
        if not is_list(kind):
            placed[name] = kind, slot
            slot += slots_of(kind)
    return placed


@cache
def is_vector(kind: Any) -> bool:
    """Whether it is a named tuple of floats or of such tuples, which is read and written whole."""
    is_tuple = isinstance(kind, type) and issubclass(kind, tuple)
    return is_tuple and all(field is float or is_vector(field) for field in fields_of(kind).values())


def pack(schema: type, value: Any, bits: int = 64) -> Floats:
    slots: list[float] = [0] * slots_of(schema)

    def put(kind: Any, value: Any, slot: int) -> None:
        if kind in SCALARS:
            slots[slot] = float(value) if kind is float else int(value)
        elif get_origin(kind) is Sequence:
            start, item = len(slots), get_args(kind)[0]
            slots[slot : slot + 2] = start, len(value)
            slots.extend([0] * slots_of(item) * len(value))
            for index, member in enumerate(value):
                put(item, member, start + index * slots_of(item))
        else:
            is_indexed = is_vector(kind)
            for index, (name, (field, offset)) in enumerate(placed_fields(kind).items()):
                member = value[index] if is_indexed else getattr(value, name)
                if field is float:  # most are, and a call for each would double the time
                    slots[slot + offset] = float(member)
                else:
                    put(field, member, slot + offset)

    put(schema, value, 0)
    packed = np.array(slots, dtype=float)
    whole = [slot for slot, number in enumerate(slots) if isinstance(number, int)]
    integers = packed[whole]
    if bits == 32:
        packed.view(np.float32)[::2] = packed.astype(np.float32)
    packed.view(np.int64)[whole] = integers
    return packed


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


def row_fields(schemas: Sequence[type], sizes: Mapping[str, int]) -> Iterator[list[RowField]]:
    """Each schema's fields in one table. All the lists come last, so that every other row is the same at any size."""
    row, list_row = 0, sum(slots_of(kind) for schema in schemas for kind, _ in placed_fields(schema).values())
    for schema in schemas:
        found = []
        for name, kind in fields_of(schema).items():
            if is_list(kind):
                found.append(RowField(name, kind, list_row, sizes.get(get_args(kind)[1], 0) * slots_of(item_of(kind))))
                list_row += found[-1].rows
            else:
                found.append(RowField(name, kind, row, slots_of(kind)))
                row += found[-1].rows
        yield found


def list_places(schemas: Sequence[type], sizes: Mapping[str, int]) -> list[int]:
    """The first row and the length of each list in a table, in turn."""
    lists = [field for fields in row_fields(schemas, sizes) for field in fields if is_list(field.kind)]
    return [number for field in lists for number in (field.first_row, field.rows // slots_of(item_of(field.kind)))]
