"""The disk cache, in the user's cache folder, and the hash of source files by which entries go out of date."""

import hashlib
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output

MAX_BYTES = 500_000_000
MAX_ENTRIES = 400
_CHECKSUM_BYTES = 4
_IMPORTED_AT = time.time()


@cache
def source_digest() -> str:
    """A hash of the package's source. If that was edited after this process began, the hash is this process's alone."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted(file for file in package.rglob("*") if file.suffix in (".py", ".toml", ".csv")):
        digest.update(file.read_bytes())
        if _IMPORTED_AT < file.stat().st_mtime < time.time():
            digest.update(repr(_IMPORTED_AT).encode())
    return digest.hexdigest()[:24]


def cache_key(*inputs: bytes | memoryview) -> str:
    """The name of the entry that is computed from all of these inputs."""
    digest = hashlib.sha256()
    for content in inputs:
        digest.update(len(content).to_bytes(8))
        digest.update(content)
    return digest.hexdigest()[:32]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("hingeline") / "models"


def read_cached(key: str) -> memoryview | None:
    """The entry, or None if it is missing or damaged."""
    file = cache_folder() / key
    try:
        content = memoryview(file.read_bytes())
    except OSError:
        return None
    if int.from_bytes(content[:_CHECKSUM_BYTES]) != zlib.crc32(entry := content[_CHECKSUM_BYTES:]) or not entry:
        return None
    with suppress(OSError):
        file.touch()  # the least recently used go first
    return entry


def write_cached(key: str, entry: bytes) -> None:
    """Store an entry. Failing to is no error: it will only be computed again."""
    if len(entry) > MAX_BYTES // 2:
        return
    with suppress(OSError, HingelineError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with atomic_output(cache_folder() / key) as stream:
            stream.write(zlib.crc32(entry).to_bytes(_CHECKSUM_BYTES))
            stream.write(entry)
        _evict()


def _evict() -> None:
    total_bytes = 0
    newest_first = sorted(cache_folder().iterdir(), key=lambda file: -file.stat().st_mtime_ns)
    for index, file in enumerate(newest_first):
        total_bytes += file.stat().st_size
        if index >= MAX_ENTRIES or total_bytes > MAX_BYTES:
            file.unlink(missing_ok=True)
