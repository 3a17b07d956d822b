"""Hold TOML tables to a msgspec schema, forgiving letter case and naming each fault in the writer's terms."""

import re
import reprlib
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from msgspec import inspect as shapes
from msgspec.structs import replace

from hingeline.common.errors import suggestion

LARGEST_NUMBER = 1e12

_UNIT = re.compile(r"_(m|m2|m_s|kg|kg_m2|deg|kw|n)$")
_BRITISH = {"color": "colour", "center": "centre", "airfoil": "aerofoil", "counterclockwise": "anticlockwise"}
_NOT_WORDS = (shapes.FloatType, shapes.TupleType)
_type_info = cache(shapes.type_info)


class Fault(Exception):
    """What is wrong at one place of a file, and the mend."""

    def __init__(self, place: str, complaint: str) -> None:
        super().__init__(f"{place}: {complaint}" if place else complaint)


def conformed(tables: dict[str, Any], schema: type) -> Any:
    """The tables, spelt as the schema spells them and ready for `msgspec.convert`."""
    return _value(tables, _type_info(schema), "")


def conformed_in_part(tables: dict[str, Any], schema: type) -> Any:
    """As `conformed`, but any key may be missing."""
    return _value(tables, _all_optional(_type_info(schema)), "")


def _all_optional(shape: Any) -> Any:
    match shape:
        case shapes.StructType():
            fields = (replace(field, required=False, type=_all_optional(field.type)) for field in shape.fields)
            return replace(shape, fields=tuple(fields))
        case shapes.UnionType():
            return replace(shape, types=tuple(map(_all_optional, shape.types)))
        case shapes.VarTupleType():
            return replace(shape, item_type=_all_optional(shape.item_type))
    return shape


def item_place(place: str, index: int, name: object = None) -> str:
    """An item of a list, by its name or else counted from 1."""
    return f"{place}[{reprlib.repr(name)}]" if name and isinstance(name, str) else f"{place}[{index + 1}]"


def _value(value: Any, shape: shapes.Type, place: str) -> Any:
    match shape:
        case shapes.Metadata(type=shapes.StrType(pattern=str(pattern)), extra_json_schema={"description": wanted}):
            if not (isinstance(value, str) and re.fullmatch(pattern, value)):
                raise _expected(wanted, value, place)
        case shapes.Metadata():
            return _value(value, shape.type, place)
        case shapes.UnionType():
            return _either(value, shape, place)
        case shapes.StructType():
            return _table(_keyed(value, place), shape, place)
        case shapes.TupleType():
            count = len(shape.item_types)
            if not isinstance(value, list | tuple) or len(value) != count:
                raise _expected(f"a list of {count} values in square brackets", value, place)
            return [_value(item, shape.item_types[i], item_place(place, i)) for i, item in enumerate(value)]
        case shapes.VarTupleType():
            return _list(value, shape, place)
        case shapes.FloatType() | shapes.IntType():
            return _number(value, shape, place)
        case shapes.LiteralType():
            return _word(value, shape.values, place)
        case shapes.StrType() if not isinstance(value, str):
            raise _expected('text in "quotes"', value, place)
        case shapes.BoolType() if not isinstance(value, bool):
            raise _expected("true or false, without quotes", value, place)
    return value


def _either(value: Any, shape: shapes.UnionType, place: str) -> Any:
    is_none = value is None or (isinstance(shape.types[0], _NOT_WORDS) and str(value).lower() == "none")
    if is_none and shape.includes_none:
        return None
    tagged = {option.tag: option for option in shape.types if isinstance(option, shapes.StructType) and option.tag}
    if not tagged:
        return _value(value, shape.types[0], place)
    table = _keyed(value, place)
    tag_key = str(next(iter(tagged.values())).tag_field)
    if tag_key not in table and not any(field.required for option in tagged.values() for field in option.fields):
        likeliest = max(tagged.values(), key=lambda option: sum(field.encode_name in table for field in option.fields))
        return _table(table, likeliest, place)
    if tag_key not in table:
        raise Fault(place, f"The key '{tag_key}' is missing. Add it as one of: {', '.join(map(str, tagged))}.")
    tag = _word(table.pop(tag_key), tagged, f"{place}.{tag_key}")
    return {tag_key: tag, **_table(table, tagged[tag], place)}


def spelling(word: str) -> str:
    words = re.split(r"[\s_-]+", word.strip().lower())
    return "_".join(_BRITISH.get(word, word) for word in words)


def _keyed(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _expected("a table of keys and values", value, place)
    table = {}
    for key, item in value.items():
        if spelling(key) in table:
            raise Fault(place, f"The key {reprlib.repr(key)} is given twice. Keep one.")
        table[spelling(key)] = item
    return table


def _table(table: dict[str, Any], shape: shapes.StructType, place: str) -> dict[str, Any]:
    fields = {field.encode_name: field for field in shape.fields}
    for key in table:
        if key not in fields:
            raise Fault(place, f"There is no key {reprlib.repr(key)}. {_likely_key(key, fields)}")
    for key, field in fields.items():
        if field.required and key not in table:
            raise Fault(place, f"The key '{key}' is missing. Add it.")
    return {key: _value(item, fields[key].type, f"{place}.{key}".lstrip(".")) for key, item in table.items()}


def _likely_key(typed: str, known: Iterable[str]) -> str:
    for key in known:
        quantity = _UNIT.sub("", key)
        if quantity != key and quantity in (typed, typed.rpartition("_")[0]):
            return f"Did you mean '{key}'? Each key carries its unit, and the value must be in that unit."
    return suggestion(typed[:100], known)


def _list(value: Any, shape: shapes.VarTupleType, place: str) -> list[Any]:
    if isinstance(value, dict | str):  # [engines] for [[engines]], or one name without its brackets
        value = [value]
    if not isinstance(value, list | tuple):
        raise _expected("a list in square brackets", value, place)
    if len(value) < (shape.min_length or 0):
        raise Fault(place, f"Give at least {shape.min_length}, not {len(value)}.")
    if len(value) > (shape.max_length or sys.maxsize):
        raise Fault(place, f"Give at most {shape.max_length}, not {len(value)}.")
    names = [_keyed(item, place).get("name") if isinstance(item, dict) else None for item in value]
    return [_value(item, shape.item_type, item_place(place, i, names[i])) for i, item in enumerate(value)]


def _number(value: Any, shape: shapes.FloatType | shapes.IntType, place: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise _expected("a number, without quotes or a unit", value, place)
    if not abs(value) <= LARGEST_NUMBER:
        raise _expected(f"a finite number, no larger than {LARGEST_NUMBER:g}", value, place)
    if (
        (shape.gt is not None and value <= shape.gt)
        or (shape.ge is not None and value < shape.ge)
        or (shape.lt is not None and value >= shape.lt)
        or (shape.le is not None and value > shape.le)
    ):
        bounds = {"above": shape.gt, "at least": shape.ge, "below": shape.lt, "at most": shape.le}
        wanted = " and ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        raise _expected(f"a number that is {wanted}", value, place)
    if isinstance(shape, shapes.FloatType):
        return value
    if value != int(value):
        raise _expected("a whole number", value, place)
    return int(value)


def _word(value: Any, choices: Iterable[Any], place: str) -> Any:
    by_spelling = {spelling(str(choice)): choice for choice in choices}
    typed = spelling(str(value))
    if typed not in by_spelling:
        raise Fault(place, f"{reprlib.repr(value)} is not known. {suggestion(typed[:100], by_spelling)}")
    return by_spelling[typed]


def _expected(wanted: str, value: Any, place: str) -> Fault:
    return Fault(place, f"Give {wanted}, not {reprlib.repr(value)}.")
