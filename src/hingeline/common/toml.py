"""Read TOML as editors save it, and validate it against a msgspec schema with errors that name the key and the remedy.

Keys and choices are accepted in any letter case, with spaces or hyphens for underscores, and in American spelling.
"""

import re
import reprlib
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as schema_types
from msgspec.structs import replace

from hingeline.common.errors import HingelineError, UserMessage, suggestion
from hingeline.common.text import decode

MAX_FILE_BYTES = 1_000_000

_TOML_REMINDER = 'Write key = value, with text in "straight quotes" and numbers like 1.5, without a unit.'
_PATH_REMINDER = "Write a path with forward slashes, or between 'single quotes'."
Schema = TypeVar("Schema")

LARGEST_NUMBER = 1e12

_STRING_OR_COMMENT = re.compile(r""""[^"\r\n]*"|'[^'\r\n]*'|#[^\r\n]*""")
_UNIT = re.compile(r"_(m|m2|m_s|kg|kg_m2|deg|kw|n)$")
_BRITISH_SPELLINGS = {"color": "colour", "center": "centre", "airfoil": "aerofoil", "counterclockwise": "anticlockwise"}
_NON_TEXT_TYPES = (schema_types.FloatType, schema_types.TupleType)
_type_info = cache(schema_types.type_info)


def read_limited(path: Path, what: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Read a file of limited size. `what` names the kind that is wanted, such as "the aircraft's .toml file"."""
    try:
        if path.is_dir():
            raise HingelineError(f"{path} is a folder. Give {what}.")
        with path.open("rb") as stream:
            content = stream.read(max_bytes + 1)
    except OSError as error:
        raise HingelineError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > max_bytes:
        raise HingelineError(f"{path} is over {max_bytes:,} bytes, the limit for {what}.")
    return content


@contextmanager
def error_context(source: str) -> Iterator[None]:
    """Turn a `SchemaError` into a `HingelineError` that names the file."""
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
            "", f"This is not valid TOML: {error}. {_PATH_REMINDER if is_backslash else _TOML_REMINDER}"
        ) from None
    except (RecursionError, ValueError):
        raise SchemaError("", "A value is too long or too deeply nested to read. Check the brackets.") from None


def strings_in(text: str) -> list[str]:
    """The quoted strings of a TOML text, without those in comments."""
    return [token[1:-1] for token in _STRING_OR_COMMENT.findall(text) if token[0] != "#"]


def encoding_warnings(content: bytes, source: str) -> list[UserMessage]:
    """For a TOML file with names that may be in another code page."""
    decoded = decode(content)
    return [
        UserMessage(warning.cause, *warning.remedies, place=source)
        for warning in decoded.name_warnings(strings_in(decoded.text))
    ]


def convert_tables(tables: dict[str, Any], schema: type[Schema], newest_version: int) -> Schema:
    """Validate parsed tables and convert them to the schema's type."""
    check_version(tables, newest_version)
    try:
        return msgspec.convert(validate_tables(tables, schema), schema)
    except msgspec.ValidationError as error:
        raise SchemaError("", f"{error}.") from None


def decode_text(content: bytes) -> str:
    """Decode a text file, with plain line ends and with plain spaces for no-break ones pasted from a web page."""
    return with_plain_line_ends(decode(content).text).replace("\N{NO-BREAK SPACE}", " ")


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_version(tables: dict[str, Any], newest: int) -> None:
    """Refuse a newer format. Check this first, or its new keys would be reported as misspellings."""
    version = next((value for key, value in tables.items() if key.lower() == "version"), newest)
    if isinstance(version, int | float) and version > newest:
        raise SchemaError(
            "version",
            f"This is format {version}, and this Hingeline reads up to {newest}. Upgrade Hingeline to use it.",
        )
    if version not in range(1, newest + 1):
        raise SchemaError("version", f"{version!r} is no format's number. Write version = {newest}, without quotes.")


class SchemaError(Exception):
    """What is wrong at one key of a file, and the remedy. `error_context` adds the file's name."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(f"{place}: {message}" if place else message)


def validate_tables(tables: dict[str, Any], schema: type, place: str = "") -> Any:
    """Validate the tables, and return them in the schema's spelling, ready for `msgspec.convert`."""
    return _validate(tables, _type_info(schema), place)


def validate_partial_tables(tables: dict[str, Any], schema: type) -> Any:
    """As `validate_tables`, but any key may be missing."""
    return _validate(tables, _all_optional(_type_info(schema)), "")


def _all_optional(expected: Any) -> Any:
    match expected:
        case schema_types.StructType():
            fields = (replace(field, required=False, type=_all_optional(field.type)) for field in expected.fields)
            return replace(expected, fields=tuple(fields))
        case schema_types.UnionType():
            return replace(expected, types=tuple(map(_all_optional, expected.types)))
        case schema_types.VarTupleType():
            return replace(expected, item_type=_all_optional(expected.item_type))
    return expected


def item_path(place: str, index: int, name: object = None) -> str:
    """The path of a list's item, for messages: by its name, or else counted from 1."""
    return f"{place}[{reprlib.repr(name)}]" if name and isinstance(name, str) else f"{place}[{index + 1}]"


def _validate(value: Any, expected: schema_types.Type, place: str) -> Any:
    match expected:
        case schema_types.Metadata(
            type=schema_types.StrType(pattern=str(pattern)), extra_json_schema={"description": wanted}
        ):
            if not (isinstance(value, str) and re.fullmatch(pattern, value)):
                raise _type_error(wanted, value, place)
        case schema_types.Metadata():
            return _validate(value, expected.type, place)
        case schema_types.UnionType():
            return _validate_union(value, expected, place)
        case schema_types.StructType():
            if not isinstance(value, dict) and (key := getattr(expected.cls, "shorthand", None)):
                value = {key: value if isinstance(value, list) else [value]}  # the table's main key, given alone
            return _validate_table(_canonical_table(value, place), expected, place)
        case schema_types.DictType():  # its keys are the user's own, and keep their letter case
            if not isinstance(value, dict):
                raise _type_error("a table of keys and values", value, place)
            return {key: _validate(item, expected.value_type, f"{place}.{key[:60]}") for key, item in value.items()}
        case schema_types.TupleType():
            count = len(expected.item_types)
            if not isinstance(value, list | tuple) or len(value) != count:
                raise _type_error(f"a list of {count} values in square brackets", value, place)
            return [_validate(item, expected.item_types[i], item_path(place, i)) for i, item in enumerate(value)]
        case schema_types.VarTupleType():
            return _validate_list(value, expected, place)
        case schema_types.FloatType() | schema_types.IntType():
            return _validate_number(value, expected, place)
        case schema_types.LiteralType():
            return _validate_choice(value, expected.values, place)
        case schema_types.StrType() if not isinstance(value, str):
            raise _type_error('text in "quotes"', value, place)
        case schema_types.BoolType() if not isinstance(value, bool):
            raise _type_error("true or false, without quotes", value, place)
    return value


def _validate_union(value: Any, expected: schema_types.UnionType, place: str) -> Any:
    is_none = value is None or (isinstance(expected.types[0], _NON_TEXT_TYPES) and str(value).lower() == "none")
    if is_none and expected.includes_none:
        return None
    tagged = {
        option.tag: option for option in expected.types if isinstance(option, schema_types.StructType) and option.tag
    }
    if not tagged:
        return _validate(value, expected.types[0], place)
    table = _canonical_table(value, place)
    tag_key = str(next(iter(tagged.values())).tag_field)
    if tag_key not in table and not any(field.required for option in tagged.values() for field in option.fields):
        likeliest = max(tagged.values(), key=lambda option: sum(field.encode_name in table for field in option.fields))
        return _validate_table(table, likeliest, place)
    if tag_key not in table:
        raise SchemaError(place, f"The key '{tag_key}' is missing. Add it as one of: {', '.join(map(str, tagged))}.")
    tag = _validate_choice(table.pop(tag_key), tagged, f"{place}.{tag_key}")
    return {tag_key: tag, **_validate_table(table, tagged[tag], place)}


@lru_cache(maxsize=1024)
def canonical_spelling(word: str) -> str:
    """A key or a choice as schemas spell it: lower case, with underscores, in British English."""
    words = re.split(r"[\s_-]+", word.strip().lower())
    return "_".join(_BRITISH_SPELLINGS.get(word, word) for word in words)


def _canonical_table(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _type_error("a table of keys and values", value, place)
    table = {}
    for key, item in value.items():
        if canonical_spelling(key) in table:
            raise SchemaError(place, f"The key {reprlib.repr(key)} is given twice. Keep one.")
        table[canonical_spelling(key)] = item
    return table


def _validate_table(table: dict[str, Any], expected: schema_types.StructType, place: str) -> dict[str, Any]:
    fields = {field.encode_name: field for field in expected.fields}
    for key in table:
        if key not in fields:
            raise SchemaError(place, f"There is no key {reprlib.repr(key)}. {_key_suggestion(key, fields)}")
    for key, field in fields.items():
        if field.required and key not in table:
            raise SchemaError(place, f"The key '{key}' is missing. Add it.")
    return {key: _validate(item, fields[key].type, f"{place}.{key}".lstrip(".")) for key, item in table.items()}


def _key_suggestion(typed: str, known: Iterable[str]) -> str:
    for key in known:
        quantity = _UNIT.sub("", key)
        if quantity != key and quantity in (typed, typed.rpartition("_")[0]):
            return f"Did you mean '{key}'? Each key carries its unit, and the value must be in that unit."
    return suggestion(typed[:100], known)


def _validate_list(value: Any, expected: schema_types.VarTupleType, place: str) -> list[Any]:
    if isinstance(value, dict | str):  # [engines] for [[engines]], or one name without its brackets
        value = [value]
    if not isinstance(value, list | tuple):
        raise _type_error("a list in square brackets", value, place)
    if len(value) < (expected.min_length or 0):
        raise SchemaError(place, f"Give at least {expected.min_length}, not {len(value)}.")
    if len(value) > (expected.max_length or sys.maxsize):
        raise SchemaError(place, f"Give at most {expected.max_length}, not {len(value)}.")
    names = [_canonical_table(item, place).get("name") if isinstance(item, dict) else None for item in value]
    return [_validate(item, expected.item_type, item_path(place, i, names[i])) for i, item in enumerate(value)]


def _validate_number(value: Any, expected: schema_types.FloatType | schema_types.IntType, place: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise _type_error("a number, without quotes or a unit", value, place)
    if not abs(value) <= LARGEST_NUMBER:
        raise _type_error(f"a finite number, no larger than {LARGEST_NUMBER:g}", value, place)
    if (
        (expected.gt is not None and value <= expected.gt)
        or (expected.ge is not None and value < expected.ge)
        or (expected.lt is not None and value >= expected.lt)
        or (expected.le is not None and value > expected.le)
    ):
        bounds = {"above": expected.gt, "at least": expected.ge, "below": expected.lt, "at most": expected.le}
        wanted = " and ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        raise _type_error(f"a number that is {wanted}", value, place)
    if isinstance(expected, schema_types.FloatType):
        return value
    if value != int(value):
        raise _type_error("a whole number", value, place)
    return int(value)


def _validate_choice(value: Any, choices: Iterable[Any], place: str) -> Any:
    by_spelling = {canonical_spelling(str(choice)): choice for choice in choices}
    typed = canonical_spelling(str(value))
    if typed not in by_spelling:
        raise SchemaError(place, f"{reprlib.repr(value)} is not known. {suggestion(typed[:100], by_spelling)}")
    return by_spelling[typed]


def _type_error(wanted: str, value: Any, place: str) -> SchemaError:
    return SchemaError(place, f"Give {wanted}, not {reprlib.repr(value)}.")
