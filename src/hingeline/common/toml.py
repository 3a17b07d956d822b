"""From a file as an editor saved it to checked, typed tables."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hingeline.common.decoding import decode
from hingeline.common.errors import HingelineError
from hingeline.common.schema import Fault, conformed

MAX_FILE_BYTES = 1_000_000

_TOML_REMINDER = 'Write key = value, with text in "straight quotes" and numbers like 1.5, without a unit.'
_PATHS = "Write a path with forward slashes, or between 'single quotes'."
Schema = TypeVar("Schema")


def read_small(path: Path, what: str, most_bytes: int = MAX_FILE_BYTES) -> bytes:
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
def blaming(source: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise HingelineError(f"{source}: {fault}") from None


def parsed(content: bytes, what: str) -> dict[str, Any]:
    text = decoded(content)
    if "\0" in text:
        raise Fault("", f"This is not a text file. Give {what}.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        is_backslash = any(sign in str(error) for sign in ("hex value", "Unescaped", "Escaped character"))
        raise Fault("", f"This is not valid TOML: {error}. {_PATHS if is_backslash else _TOML_REMINDER}") from None
    except (RecursionError, ValueError):
        raise Fault("", "A value is too long or too deeply nested to read. Check the brackets.") from None


def typed(tables: dict[str, Any], schema: type[Schema], newest_version: int) -> Schema:
    check_version(tables, newest_version)
    try:
        return msgspec.convert(conformed(tables, schema), schema)
    except msgspec.ValidationError as error:
        raise Fault("", f"{error}.") from None


def decoded(content: bytes) -> str:
    """With plain line ends, and plain spaces for those pasted from a web page."""
    return with_plain_line_ends(decode(content).text).replace("\N{NO-BREAK SPACE}", " ")


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_version(tables: dict[str, Any], newest: int) -> None:
    """First of all, since a newer file's keys would otherwise be taken for misspellings."""
    version = next((value for key, value in tables.items() if key.lower() == "version"), newest)
    if isinstance(version, int | float) and version > newest:
        raise Fault(
            "version",
            f"This is format {version}, and this Hingeline reads up to {newest}. Upgrade Hingeline to use it.",
        )
    if version not in range(1, newest + 1):
        raise Fault("version", f"{version!r} is no format's number. Write version = {newest}, without quotes.")
