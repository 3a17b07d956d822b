"""The recording format's container: checksummed chunks, each a JSON label and a body. See docs/recordings.md."""

import struct
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO, Literal, NamedTuple

from msgspec import Meta, Struct

MAGIC = b"\x89HLREC\r\n"
VERSION = 1
"""Rises only for a change that older readers would misread. New chunk types and fields need none."""
FILE_HEADER = MAGIC + VERSION.to_bytes(4, "little")
MAX_LABEL_BYTES = 4_000_000
MAX_INFLATED_BYTES = 16 * 2**20
MAX_VALUES = 65_536
"""In one chunk of rows."""
MAX_COLUMNS = 8192

_SYNC = b"HLck"
_SIZES = struct.Struct("<4sIII")
_HEADER_BYTES = _SIZES.size + 4
_BLOCK_BYTES = 2**20
_SEARCH_BYTES = 4096

Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]


class FileSpan(NamedTuple):
    """Where a chunk's body lies in the file."""

    offset: int
    size: int


class Chunk(NamedTuple):
    label: bytes
    body: FileSpan


def encode_chunk(label: bytes, body: bytes = b"") -> bytes:
    sizes = _SIZES.pack(_SYNC, len(label), len(body), zlib.crc32(body, zlib.crc32(label)))
    return b"".join((sizes, zlib.crc32(sizes).to_bytes(4, "little"), label, body))


def read_chunks(stream: BinaryIO, size: int) -> Iterator[Chunk | None]:
    """The valid chunks, with None for each damaged stretch. A chunk that the file's end cuts short is left out."""
    offset = len(FILE_HEADER)
    while offset + _HEADER_BYTES <= size:
        stream.seek(offset)
        header = stream.read(_HEADER_BYTES).ljust(_HEADER_BYTES)
        sync, label_size, body_size, checksum = _SIZES.unpack_from(header)
        is_valid = sync == _SYNC and zlib.crc32(header[:-4]) == int.from_bytes(header[-4:], "little")
        if not is_valid or label_size > MAX_LABEL_BYTES:
            yield None
            offset = _next_sync(stream, offset + 1, size)
            continue
        body = FileSpan(offset + _HEADER_BYTES + label_size, body_size)
        if (offset := body.offset + body.size) > size:
            return
        label = stream.read(label_size)
        found = zlib.crc32(label)
        for start in range(0, body_size, _BLOCK_BYTES):
            found = zlib.crc32(stream.read(min(_BLOCK_BYTES, body_size - start)), found)
        yield Chunk(label, body) if found == checksum else None


def inflate(body: bytes) -> bytes:
    """Raises ValueError for a body that is no zlib stream, or that grows past the limit."""
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(body, MAX_INFLATED_BYTES + 1)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not inflater.eof or len(content) > MAX_INFLATED_BYTES:
        raise ValueError(f"a chunk does not end within {MAX_INFLATED_BYTES:,} bytes")
    return content


def _next_sync(stream: BinaryIO, offset: int, size: int) -> int:
    for start in range(offset, size, _SEARCH_BYTES):
        stream.seek(start)
        if (found := stream.read(_SEARCH_BYTES + len(_SYNC)).find(_SYNC)) >= 0:
            return start + found
    return size


def _type_of(class_name: str) -> str:
    return class_name.removesuffix("Label").lower()


class ChunkLabel(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=_type_of):
    """Says what a chunk is. The stored `type` comes from the class's name: renaming one changes the format."""


class BeginLabel(ChunkLabel, frozen=True, kw_only=True):
    started_utc: str


class FileLabel(ChunkLabel, frozen=True, kw_only=True):
    """The body is a model or a terrain's heights."""

    url: str
    deflated: bool


class WorldLabel(ChunkLabel, frozen=True, kw_only=True):
    time_s: Seconds
    info: dict[str, Any]


class AircraftLabel(ChunkLabel, frozen=True, kw_only=True):
    id: Index
    info: dict[str, Any]


class StoredColumn(Struct, frozen=True, array_like=True):
    path: Annotated[str, Meta(max_length=200)]
    kind: Literal["float", "int", "bool"]
    per_unit: Annotated[float, Meta(ge=1e-9, le=1e12)]
    """The stored integer is the value times this."""


class LayoutLabel(ChunkLabel, frozen=True, kw_only=True):
    """The columns of the rows that name this `id`."""

    id: Index
    columns: Annotated[tuple[StoredColumn, ...], Meta(min_length=1, max_length=MAX_COLUMNS)]
    """The first is the time."""
    fixed: dict[Annotated[str, Meta(max_length=200)], str | None] = {}
    """The values that are text or null, by path. They are the same in every row."""


class RowsLabel(ChunkLabel, frozen=True, kw_only=True):
    """The body is up to a second of one aircraft's flight."""

    pilot: Index
    name: str = ""
    flight: Index
    """Counts the starts of all pilots together."""
    part: Index
    """Counts this flight's chunks, so that a missing one shows."""
    aircraft: Index
    layout: Index
    count: Annotated[int, Meta(ge=1)]
    start_s: Seconds
    end_s: Seconds
    events: tuple[tuple[Seconds, str], ...] = ()


class LeftLabel(ChunkLabel, frozen=True, kw_only=True):
    """A pilot has left the session."""

    pilot: Index
    time_s: Seconds


class EndLabel(ChunkLabel, frozen=True, kw_only=True):
    """Missing from a recording that was cut off."""


AnyLabel = BeginLabel | FileLabel | WorldLabel | AircraftLabel | LayoutLabel | RowsLabel | LeftLabel | EndLabel
LABEL_TYPES = {_type_of(kind.__name__) for kind in AnyLabel.__args__}
