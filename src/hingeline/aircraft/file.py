"""Read an aircraft's TOML file, and check descriptions wherever they come from."""

import codecs
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hingeline.aircraft.description import FORMAT_VERSION, Description
from hingeline.aircraft.rules import check_rules
from hingeline.aircraft.schema import Fault, conformed, require_exact
from hingeline.errors import HingelineError, suggestion

MAX_FILE_BYTES = 1_000_000

_BUILTINS = files("hingeline.aircraft") / "builtin"
_TOML_REMINDER = 'Write key = value, with text in "straight quotes" and numbers like 1.5, without a unit.'


def read_description(path: str | os.PathLike[str]) -> Description:
    path = Path(path)
    if path.is_dir():
        raise HingelineError(f"{path} is a folder. Give the aircraft's .toml file.")
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise HingelineError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > MAX_FILE_BYTES:
        raise HingelineError(f"{path} is over {MAX_FILE_BYTES:,} bytes, the limit for an aircraft's .toml file.")
    return _parsed(content, str(path))


def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(file.name.removesuffix(".toml") for file in _BUILTINS.iterdir() if file.name.endswith(".toml")))


def builtin_description(name: str) -> Description:
    if name.lower() not in builtin_names():
        raise HingelineError(f"There is no built-in aircraft {name!r}. {suggestion(name, builtin_names())}")
    return _parsed((_BUILTINS / f"{name.lower()}.toml").read_bytes(), name)


def check(description: Description) -> None:
    """Hold a description built in code to all that is asked of a file."""
    with _blaming(f"The aircraft {description.name!r}"):
        tables = msgspec.to_builtins(description, enc_hook=_plain)
        require_exact(tables, conformed(tables, Description))
        _described(tables)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise HingelineError(f"{source}: {fault}") from None


def _parsed(content: bytes, source: str) -> Description:
    with _blaming(source):
        text = _decoded(content)
        if "\0" in text:
            raise Fault("", "This is not a text file. Give the aircraft's .toml file.")
        try:
            tables = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise Fault("", f"This is not valid TOML: {error}. {_TOML_REMINDER}") from None
        except (RecursionError, ValueError):
            raise Fault("", "A value is too long or too deeply nested to read. Check the brackets.") from None
        return _described(tables)


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", errors="replace")
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = content.decode("cp1252", errors="replace")
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _described(tables: dict[str, Any]) -> Description:
    _check_version(tables)
    try:
        description = msgspec.convert(conformed(tables, Description), Description)
    except msgspec.ValidationError as error:
        raise Fault("", f"{error}.") from None
    check_rules(description)
    return description


def _check_version(tables: dict[str, Any]) -> None:
    """First of all, since a newer file's keys would otherwise be taken for misspellings."""
    version = next((value for key, value in tables.items() if key.lower() == "version"), FORMAT_VERSION)
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        raise Fault(
            "version",
            f"This is format {version}, and this Hingeline reads up to {FORMAT_VERSION}. Upgrade Hingeline to use it.",
        )
    if version not in range(1, FORMAT_VERSION + 1):
        raise Fault("version", f"{version!r} is no format's number. Write version = {FORMAT_VERSION}, without quotes.")
