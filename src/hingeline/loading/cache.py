"""Remembers the aircraft made from a model, by the content of all that decides it."""

import hashlib
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import platformdirs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.gltf.document import Document
from hingeline.rig.overrides.lookup import OverridesFile, overrides_of

MAX_BYTES = 500_000_000
MAX_FILES = 200
WORTH_KEEPING_S = 0.1

_ROOMS_THAT_DO_NOT_DECIDE = ("autopilot", "cli", "learn", "multiplayer", "record", "scene", "server", "sweeps")
_CHECKSUM_BYTES = 4


def remembered(document: Document, asked: object, make: Callable[[], Aircraft]) -> Aircraft:
    """`make()`, or what it gave before for the same model, overrides, code and `repr(asked)`."""
    overrides = overrides_of(document)
    sources = tuple(dict.fromkeys([*document.sources, *([overrides.path] if overrides and overrides.path else [])]))
    digest = hashlib.sha256()
    for content in _deciding(document, overrides, asked):
        digest.update(len(content).to_bytes(8))
        digest.update(content)
    file = folder() / f"{digest.hexdigest()[:32]}.aircraft"
    if (aircraft := _recalled(file)) is None:
        started = time.thread_time()
        aircraft = make()
        if time.thread_time() - started >= WORTH_KEEPING_S:
            _keep(file, aircraft)
    return replace(aircraft, sources=sources)


def packed_aircraft(aircraft: Aircraft) -> bytes:
    """As plain data, without the files that it came from."""
    return msgspec.msgpack.encode(replace(aircraft, sources=()), enc_hook=_plain)


def unpacked_aircraft(packed: bytes | memoryview) -> Aircraft:
    return msgspec.msgpack.decode(packed, type=Aircraft, dec_hook=lambda _, rows: np.array(rows, dtype=float))


def folder() -> Path:
    return platformdirs.user_cache_path("hingeline") / "models"


def _deciding(document: Document, overrides: OverridesFile | None, asked: object) -> Iterator[bytes | memoryview]:
    """The model as it was read, so that a file saved meanwhile cannot be mistaken for it."""
    yield _code_digest()
    yield ascii((asked, document.name, document.warnings, len(document.buffers), list(document.images))).encode()
    yield ascii(document.json).encode()
    yield from (buffer or b"" for buffer in document.buffers)
    yield from document.images.values()
    yield overrides.content if overrides else b""


@cache
def _code_digest() -> bytes:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(np.__version__.encode())
    for file in sorted([*package.rglob("*.py"), *package.rglob("*.toml")]):
        if file.relative_to(package).parts[0] not in _ROOMS_THAT_DO_NOT_DECIDE:
            digest.update(file.read_bytes())
    return digest.digest()


def _recalled(file: Path) -> Aircraft | None:
    try:
        content = memoryview(file.read_bytes())
        checksum, packed = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if int.from_bytes(checksum) != zlib.crc32(packed):
            return None
        aircraft = unpacked_aircraft(packed)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    with suppress(OSError):
        file.touch()
    return aircraft


def _keep(file: Path, aircraft: Aircraft) -> None:
    with suppress(OSError, HingelineError, UnicodeError, OverflowError):  # with no cache it is only slower
        packed = packed_aircraft(aircraft)
        if len(packed) > MAX_BYTES // 2:
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(file) as stream:
            stream.write(zlib.crc32(packed).to_bytes(_CHECKSUM_BYTES))
            stream.write(packed)
        _forget_oldest(file.parent)


def _plain(array: Any) -> Any:
    return array.tolist()


def _forget_oldest(cache_folder: Path) -> None:
    total_bytes = 0
    newest_first = sorted(cache_folder.iterdir(), key=lambda file: -file.stat().st_mtime_ns)
    for index, file in enumerate(newest_first):
        total_bytes += file.stat().st_size
        if index >= MAX_FILES or total_bytes > MAX_BYTES:
            file.unlink(missing_ok=True)
