"""From a file as an editor saved it to checked, typed tables."""

import re
import reprlib
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as shapes
from msgspec.structs import replace

from hingeline.common.errors import HingelineError, UserMessage, suggestion
from hingeline.common.text import decode

MAX_FILE_BYTES = 1_000_000

_TOML_REMINDER = 'Write key = value, with text in "straight quotes" and numbers like 1.5, without a unit.'
_PATHS = "Write a path with forward slashes, or between 'single quotes'."
Schema = TypeVar("Schema")


def read_limited(path: Path, what: str, most_bytes: int = MAX_FILE_BYTES) -> bytes:
    """`what` names the kind of file that is wanted, such as "the aircraft's .toml file"."""
    try:
        if path.is_dir():
            raise HingelineError(f"{path} is a folder. Give {what}.")
        with path.open("rb") as stream:
            content = stream.read(most_bytes + 1)
    except OSError as error:
        raise HingelineError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > most_bytes:
        raise HingelineError(f"{path} is over {most_bytes:,} bytes, the limit for {what}.")
    return content


@contextmanager
def error_context(source: str) -> Iterator[None]:
    try:
        yield
    except SchemaError as error:
        raise HingelineError(UserMessage(str(error), place=source)) from None


def parse_toml(content: bytes, what: str) -> dict[str, Any]:
    text = decode_text(content)
    if "\0" in text:
        raise SchemaError("", f"This is not a text file. Give {what}.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        is_backslash = any(sign in str(error) for sign in ("hex value", "Unescaped", "Escaped character"))
        raise SchemaError(
            "", f"This is not valid TOML: {error}. {_PATHS if is_backslash else _TOML_REMINDER}"
        ) from None
    except (RecursionError, ValueError):
        raise SchemaError("", "A value is too long or too deeply nested to read. Check the brackets.") from None


def convert_tables(tables: dict[str, Any], schema: type[Schema], newest_version: int) -> Schema:
    check_version(tables, newest_version)
    try:
        return msgspec.convert(validate_tables(tables, schema), schema)
    except msgspec.ValidationError as error:
        raise SchemaError("", f"{error}.") from None


def decode_text(content: bytes) -> str:
    """With plain line ends, and plain spaces for those pasted from a web page."""
    return with_plain_line_ends(decode(content).text).replace("\N{NO-BREAK SPACE}", " ")


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_version(tables: dict[str, Any], newest: int) -> None:
    """First of all, since a newer file's keys would otherwise be taken for misspellings."""
    version = next((value for key, value in tables.items() if key.lower() == "version"), newest)
    if isinstance(version, int | float) and version > newest:
        raise SchemaError(
            "version",
            f"This is format {version}, and this Hingeline reads up to {newest}. Upgrade Hingeline to use it.",
        )
    if version not in range(1, newest + 1):
        raise SchemaError("version", f"{version!r} is no format's number. Write version = {newest}, without quotes.")


LARGEST_NUMBER = 1e12

_UNIT = re.compile(r"_(m|m2|m_s|kg|kg_m2|deg|kw|n)$")
_BRITISH = {"color": "colour", "center": "centre", "airfoil": "aerofoil", "counterclockwise": "anticlockwise"}
_NOT_WORDS = (shapes.FloatType, shapes.TupleType)
_type_info = cache(shapes.type_info)


class SchemaError(Exception):
    """What is wrong at one place of a file, and the mend."""

    def __init__(self, place: str, complaint: str) -> None:
        super().__init__(f"{place}: {complaint}" if place else complaint)


def validate_tables(tables: dict[str, Any], schema: type) -> Any:
    """The tables, spelt as the schema spells them and ready for `msgspec.convert`."""
    return _value(tables, _type_info(schema), "")


def validate_partial_tables(tables: dict[str, Any], schema: type) -> Any:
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


def item_path(place: str, index: int, name: object = None) -> str:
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
            return [_value(item, shape.item_types[i], item_path(place, i)) for i, item in enumerate(value)]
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
        raise SchemaError(place, f"The key '{tag_key}' is missing. Add it as one of: {', '.join(map(str, tagged))}.")
    tag = _word(table.pop(tag_key), tagged, f"{place}.{tag_key}")
    return {tag_key: tag, **_table(table, tagged[tag], place)}


def canonical_spelling(word: str) -> str:
    words = re.split(r"[\s_-]+", word.strip().lower())
    return "_".join(_BRITISH.get(word, word) for word in words)


def _keyed(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _expected("a table of keys and values", value, place)
    table = {}
    for key, item in value.items():
        if canonical_spelling(key) in table:
            raise SchemaError(place, f"The key {reprlib.repr(key)} is given twice. Keep one.")
        table[canonical_spelling(key)] = item
    return table


def _table(table: dict[str, Any], shape: shapes.StructType, place: str) -> dict[str, Any]:
    fields = {field.encode_name: field for field in shape.fields}
    for key in table:
        if key not in fields:
            raise SchemaError(place, f"There is no key {reprlib.repr(key)}. {_likely_key(key, fields)}")
    for key, field in fields.items():
        if field.required and key not in table:
            raise SchemaError(place, f"The key '{key}' is missing. Add it.")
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
        raise SchemaError(place, f"Give at least {shape.min_length}, not {len(value)}.")
    if len(value) > (shape.max_length or sys.maxsize):
        raise SchemaError(place, f"Give at most {shape.max_length}, not {len(value)}.")
    names = [_keyed(item, place).get("name") if isinstance(item, dict) else None for item in value]
    return [_value(item, shape.item_type, item_path(place, i, names[i])) for i, item in enumerate(value)]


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
    by_spelling = {canonical_spelling(str(choice)): choice for choice in choices}
    typed = canonical_spelling(str(value))
    if typed not in by_spelling:
        raise SchemaError(place, f"{reprlib.repr(value)} is not known. {suggestion(typed[:100], by_spelling)}")
    return by_spelling[typed]


def _expected(wanted: str, value: Any, place: str) -> SchemaError:
    return SchemaError(place, f"Give {wanted}, not {reprlib.repr(value)}.")
