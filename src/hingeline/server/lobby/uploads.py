"""Files that pages upload: their HTTP route, and a temporary store that keeps them by the hash of their content.

The store's folder is removed at exit. That of a killed server is removed by the next server to start.
"""

import asyncio
import hashlib
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from filelock import BaseFileLock, FileLock

from hingeline.common.errors import HingelineError
from hingeline.common.text import printable
from hingeline.server.choice import ModelLimits, UploadLimits
from hingeline.server.websocket import TokenBucket

MAX_DEPTH = 16
MAX_NAME_BYTES = 200

_FORBIDDEN = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)

Files = AsyncIterator[tuple[str, AsyncIterator[bytes]]]
"""Each file's path as the page gave it, and its content."""
UPLOAD_FOLDER_NAME = "Aircraft"  # a loose scene.gltf is named after its folder
_ROOT_PREFIX = "hingeline-uploads-"
UPLOAD_TIMEOUT_S = 20.0
MIN_UPLOAD_BYTES_PER_S = 50_000
"""An upload times out when it falls `UPLOAD_TIMEOUT_S` behind this rate."""
_CHUNK_BYTES = 1 << 16
_FORM_BYTES_PER_FILE = 1024


def safe_path(sent: str) -> PurePosixPath:
    """A relative path that cannot leave its folder, and names no drive, stream or device."""
    names = [name for name in map(_safe_name, re.split(r"[/\\]", sent)) if name]
    if not names or len(names) > MAX_DEPTH or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise HingelineError(f"The name {sent[:60]!r} is empty, too long or too many folders deep. Rename the file.")
    return PurePosixPath(*names)


def _safe_name(name: str) -> str:
    name = printable(_FORBIDDEN.sub("_", name), "_")
    name = name.rstrip(". ")  # as Windows would, which also leaves nothing of ".."
    return f"_{name}" if _DEVICE.match(name) else name


@dataclass(frozen=True, eq=False)
class Upload:
    folder: Path
    files: tuple[PurePosixPath, ...]
    size_bytes: int
    limits: ModelLimits | None = None
    """Set if it is untrusted: it came to a shared server."""


def upload_key(digests: Mapping[PurePosixPath, str]) -> str:
    """An upload's hash, from each file's `safe_path` and its SHA-256 in hexadecimal."""
    return hashlib.sha256(
        "".join(sorted(f"{digest} {path}\n" for path, digest in digests.items())).encode()
    ).hexdigest()


class UploadStore:
    """When it is full, it evicts the least recently used upload that is not `in_use`."""

    def __init__(self, limits: UploadLimits, in_use: Callable[[], Container[str]]) -> None:
        self.limits, self._in_use = limits, in_use
        self.kept: dict[str, Upload] = {}
        self._arriving_bytes: list[int] = []
        self._root: Path | None = None
        self._lock: BaseFileLock | None = None
        self._used_s: WeakKeyDictionary[Upload, float] = WeakKeyDictionary()
        self._rate = TokenBucket(limits.per_minute / 60, 60)
        _remove_abandoned_roots()

    async def receive(self, files: Files, size_bytes: int) -> str:
        """Store the files and return their key. `size_bytes` is an upper bound."""
        if len(self._arriving_bytes) >= self.limits.at_once or not self._rate.take():
            raise HingelineError("The server is taking too many models just now. Try again in a minute.")
        self._make_room(size_bytes)
        self._arriving_bytes.append(size_bytes)
        holder = None
        try:
            # In hexadecimal, since a folder's name may be read as a real type's, as mkdtemp's "tmp4x_a5zq" would be.
            (holder := (self._root or self._make_root()) / uuid.uuid4().hex).mkdir()
            key, upload = await self._write(files, holder / UPLOAD_FOLDER_NAME, size_bytes)
            if self.kept.setdefault(key, upload) is upload:
                holder = None
            self.renew(key)
            return key
        except (ConnectionError, TimeoutError):
            raise
        except OSError as error:
            raise HingelineError(f"The files could not be kept: {error.strerror}. Free some disk space.") from None
        finally:
            self._arriving_bytes.remove(size_bytes)
            if holder:
                shutil.rmtree(holder, ignore_errors=True)

    def renew(self, key: str) -> bool:
        """Mark an upload as just used. Returns whether it is stored."""
        if upload := self.kept.get(key):
            self._used_s[upload] = time.monotonic()
        return upload is not None

    def close(self) -> None:
        if self._root and self._lock:
            _remove_root(self._root, self._lock)
        self._root, self._lock, self.kept = None, None, {}

    def _make_root(self) -> Path:
        """It is locked before it exists, so another server never takes it to be abandoned."""
        root = Path(tempfile.gettempdir(), f"{_ROOT_PREFIX}{uuid.uuid4().hex}").resolve()
        self._lock = _lock_of(root)
        self._lock.acquire()
        root.mkdir(mode=0o700)
        self._root = root
        return root

    async def _write(self, files: Files, folder: Path, max_bytes: int) -> tuple[str, Upload]:
        digests: dict[PurePosixPath, str] = {}
        size_bytes = 0
        async for name, chunks in files:
            if len(digests) == self.limits.files:
                raise HingelineError(f"That is more than {self.limits.files:,} files. Drop only the model's own.")
            path, digest = safe_path(name), hashlib.sha256()
            with suppress(FileExistsError, NotADirectoryError):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with (folder / path).open("xb") as stream:
                    async for chunk in chunks:
                        if (size_bytes := size_bytes + len(chunk)) > max_bytes:
                            raise too_large(self.limits)
                        digest.update(chunk)
                        stream.write(chunk)
                digests[path] = digest.hexdigest()
                continue
            raise HingelineError(f"Two of the files or folders are named {str(path)!r}. Drop one model at a time.")
        if not digests:
            raise HingelineError("There are no files in that. Drop a model's file, .zip or folder.")
        return upload_key(digests), Upload(folder, tuple(sorted(digests)), size_bytes, self.limits.model)

    def _make_room(self, size_bytes: int) -> None:
        def fits() -> bool:
            sizes = [size_bytes, *self._arriving_bytes, *(upload.size_bytes for upload in self.kept.values())]
            return len(sizes) <= self.limits.kept and sum(sizes) <= self.limits.kept_bytes

        in_use, spared_since_s = self._in_use(), time.monotonic() - self.limits.spared_s
        used_s = {key: self._used_s[upload] for key, upload in self.kept.items() if key not in in_use}
        evictable = sorted((key for key in used_s if used_s[key] <= spared_since_s), key=used_s.__getitem__)
        while not fits():
            if not evictable:
                raise HingelineError("The server has no room for another model just now. Try again in a while.")
            shutil.rmtree(self.kept.pop(evictable.pop(0)).folder.parent, ignore_errors=True)


def _lock_of(root: Path) -> BaseFileLock:
    return FileLock(root.with_suffix(".lock"), mode=0o600, thread_local=False, blocking=False)


def _remove_root(root: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(root, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def _remove_abandoned_roots() -> None:
    """The system frees a lock however its process ends."""
    for root in Path(tempfile.gettempdir()).glob(f"{_ROOT_PREFIX}*"):
        with suppress(OSError):  # its server is alive, or it is another user's
            if root.is_dir():
                (lock := _lock_of(root)).acquire()
                _remove_root(root, lock)


def too_large(limits: UploadLimits) -> HingelineError:
    remedy = "Export a smaller model" if limits.model else "Give its path to 'hingeline fly'"
    return HingelineError(f"That is more than {limits.size_bytes / 1e6:,g} MB. {remedy}.")


def upload_route(uploads: UploadStore) -> web.RouteDef:
    """POST takes a multipart form, with each file's path percent-encoded as its name.

    The answer has the `source` to choose, or a refusal's `reason`. `GET uploads?source=KEY` asks if one is stored.
    """

    async def answer(request: web.Request) -> web.Response:
        if request.method == "POST":
            return await _receive(request, uploads)
        if request.method != "GET":
            raise web.HTTPMethodNotAllowed(request.method, ["GET", "POST"])
        key = request.query.get("source", "")
        return web.json_response({"source": key if uploads.renew(key) else None})

    return web.route("*", "/uploads", answer)


async def _receive(request: web.Request, uploads: UploadStore) -> web.Response:
    limits, loop = uploads.limits, asyncio.get_running_loop()
    if request.content_length is None:
        raise web.HTTPLengthRequired
    if request.content_length > limits.size_bytes + limits.files * _FORM_BYTES_PER_FILE:
        return web.json_response({"reason": str(too_large(limits))}, status=413)
    if request.content_type != "multipart/form-data" or "Content-Encoding" in request.headers:
        raise web.HTTPUnsupportedMediaType

    def arrived(size_bytes: int) -> None:
        timeout.reschedule(
            min((timeout.when() or 0) + size_bytes / MIN_UPLOAD_BYTES_PER_S, loop.time() + UPLOAD_TIMEOUT_S)
        )

    try:
        async with asyncio.timeout(UPLOAD_TIMEOUT_S) as timeout:
            source = await uploads.receive(_files(request, arrived), min(request.content_length, limits.size_bytes))
    except HingelineError as error:
        return web.json_response({"reason": str(error)})  # a browser would log any other status as a fault
    except TimeoutError:
        return web.json_response({"reason": "The files came too slowly. Drop them again."}, status=408)
    except (ValueError, RuntimeError, AssertionError, HttpProcessingError, ConnectionError):
        return web.json_response({"reason": "The files did not arrive whole. Drop them again."}, status=400)
    return web.json_response({"source": source})


async def _files(request: web.Request, arrived: Callable[[int], None]) -> Files:
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise ValueError("a nested form")
        yield unquote(part.filename or ""), _chunks(part, arrived)


async def _chunks(part: BodyPartReader, arrived: Callable[[int], None]) -> AsyncIterator[bytes]:
    while not part.at_eof():
        chunk = await part.read_chunk(_CHUNK_BYTES)
        await asyncio.sleep(0)  # so that a fast upload does not hold up the event loop
        arrived(len(chunk))
        yield chunk
