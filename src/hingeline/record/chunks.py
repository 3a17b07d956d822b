"""A recording's outer layer: checksummed chunks, one after another. docs/recordings.md describes it."""

import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

MAGIC = b"\x89HLREC\r\n"
VERSION = 1
"""Rises only for a change that older readers would misread. New chunk types and fields need none."""
OPENING = MAGIC + VERSION.to_bytes(4, "little")
MOST_LABEL_BYTES = 4_000_000
MOST_INFLATED_BYTES = 16 * 2**20

_SYNC = b"HLck"
_SIZES = struct.Struct("<4sIII")
_HEADER_BYTES = _SIZES.size + 4
_BLOCK_BYTES = 2**20
_SEARCH_BYTES = 4096


class Span(NamedTuple):
    """Where a chunk's body lies in the file."""

    offset: int
    size: int


class Chunk(NamedTuple):
    label: bytes
    body: Span


def framed(label: bytes, body: bytes = b"") -> bytes:
    sizes = _SIZES.pack(_SYNC, len(label), len(body), zlib.crc32(body, zlib.crc32(label)))
    return b"".join((sizes, zlib.crc32(sizes).to_bytes(4, "little"), label, body))


def chunks_of(stream: BinaryIO, size: int) -> Iterator[Chunk | None]:
    """The sound chunks, with None for each damaged stretch. A chunk that the file's end cuts short is left out."""
    offset = len(OPENING)
    while offset + _HEADER_BYTES <= size:
        stream.seek(offset)
        header = stream.read(_HEADER_BYTES).ljust(_HEADER_BYTES)
        sync, label_size, body_size, checksum = _SIZES.unpack_from(header)
        is_sound = sync == _SYNC and zlib.crc32(header[:-4]) == int.from_bytes(header[-4:], "little")
        if not is_sound or label_size > MOST_LABEL_BYTES:
            yield None
            offset = _next_sync(stream, offset + 1, size)
            continue
        body = Span(offset + _HEADER_BYTES + label_size, body_size)
        if (offset := body.offset + body.size) > size:
            return
        label = stream.read(label_size)
        found = zlib.crc32(label)
        for start in range(0, body_size, _BLOCK_BYTES):
            found = zlib.crc32(stream.read(min(_BLOCK_BYTES, body_size - start)), found)
        yield Chunk(label, body) if found == checksum else None


def inflated(body: bytes) -> bytes:
    """Raises ValueError for a body that is no zlib stream, or that grows past the limit."""
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(body, MOST_INFLATED_BYTES + 1)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not inflater.eof or len(content) > MOST_INFLATED_BYTES:
        raise ValueError(f"a chunk does not end within {MOST_INFLATED_BYTES:,} bytes")
    return content


def _next_sync(stream: BinaryIO, offset: int, size: int) -> int:
    for start in range(offset, size, _SEARCH_BYTES):
        stream.seek(start)
        if (found := stream.read(_SEARCH_BYTES + len(_SYNC)).find(_SYNC)) >= 0:
            return start + found
    return size
