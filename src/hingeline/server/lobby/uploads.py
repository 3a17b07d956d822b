"""Files from pages, kept by the hash of their content in a folder that is removed at exit.

A killed server's folder is removed by the next server to start.
"""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from weakref import WeakKeyDictionary

from hingeline.common.errors import HingelineError
from hingeline.common.files import lock, remove_if_abandoned
from hingeline.server.choice import ModelLimits, UploadLimits
from hingeline.server.lobby.names import safe_path
from hingeline.server.rates import TokenBucket

Files = AsyncIterator[tuple[str, AsyncIterator[bytes]]]
"""Each file's path as the page gave it, and its content."""

_FOLDER_NAME = "Aircraft"  # a loose scene.gltf is named after its folder
_ROOT_PREFIX = "hingeline-uploads-"


@dataclass(frozen=True, eq=False)
class Upload:
    folder: Path
    files: tuple[PurePosixPath, ...]
    size_bytes: int
    limits: ModelLimits | None = None
    """Set if it is a stranger's."""


def upload_key(digests: Mapping[PurePosixPath, str]) -> str:
    """From each file's `safe_path`, and its SHA-256 in hexadecimal."""
    return hashlib.sha256(
        "".join(sorted(f"{digest} {path}\n" for path, digest in digests.items())).encode()
    ).hexdigest()


class UploadStore:
    """The oldest upload that is not `in_use` makes way for a new one."""

    def __init__(self, limits: UploadLimits, in_use: Callable[[], Container[str]]) -> None:
        self.limits, self._in_use = limits, in_use
        self.kept: dict[str, Upload] = {}
        self._arriving_bytes: list[int] = []
        self._root: Path | None = None
        self._root_lock: BinaryIO | None = None
        self._wanted_s: WeakKeyDictionary[Upload, float] = WeakKeyDictionary()
        self._rate = TokenBucket(limits.per_minute / 60, 60)
        _remove_abandoned_roots()

    async def receive(self, files: Files, size_bytes: int) -> str:
        """Gives the hash. `size_bytes` is the most that will come."""
        if len(self._arriving_bytes) >= self.limits.at_once or not self._rate.take():
            raise HingelineError("The server is taking too many models just now. Try again in a minute.")
        self._make_room(size_bytes)
        self._arriving_bytes.append(size_bytes)
        holder = None
        try:
            holder = Path(tempfile.mkdtemp(dir=self._root or self._make_root()))
            key, upload = await self._written(files, holder / _FOLDER_NAME, size_bytes)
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
        """Whether it is kept. If so, it is as good as new."""
        if upload := self.kept.get(key):
            self._wanted_s[upload] = time.monotonic()
        return upload is not None

    def close(self) -> None:
        if self._root:
            shutil.rmtree(self._root, ignore_errors=True)
        if self._root_lock:
            self._root_lock.close()
            Path(self._root_lock.name).unlink(missing_ok=True)
        self._root, self._root_lock, self.kept = None, None, {}

    def _make_root(self) -> Path:
        self._root = Path(tempfile.mkdtemp(prefix=_ROOT_PREFIX)).resolve()
        self._root_lock = self._root.with_suffix(".lock").open("xb", buffering=0)
        lock(self._root_lock)
        self._root_lock.write(b"%d\n" % os.getpid())
        return self._root

    async def _written(self, files: Files, folder: Path, most_bytes: int) -> tuple[str, Upload]:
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
                        if (size_bytes := size_bytes + len(chunk)) > most_bytes:
                            raise too_large(self.limits)
                        digest.update(chunk)
                        stream.write(chunk)
                digests[path] = digest.hexdigest()
                continue
            raise HingelineError(f"Two of the files or folders are named {str(path)!r}. Drop one model at a time.")
        if not digests:
            raise HingelineError("There are no files in that. Drop a .glb, a .zip or a model's folder.")
        return upload_key(digests), Upload(folder, tuple(sorted(digests)), size_bytes, self.limits.model)

    def _make_room(self, size_bytes: int) -> None:
        def fits() -> bool:
            sizes = [size_bytes, *self._arriving_bytes, *(upload.size_bytes for upload in self.kept.values())]
            return len(sizes) <= self.limits.kept and sum(sizes) <= self.limits.kept_bytes

        in_use, spared_since_s = self._in_use(), time.monotonic() - self.limits.spared_s
        wanted_s = {key: self._wanted_s[upload] for key, upload in self.kept.items() if key not in in_use}
        spare = sorted((key for key in wanted_s if wanted_s[key] <= spared_since_s), key=wanted_s.__getitem__)
        while not fits():
            if not spare:
                raise HingelineError("The server has no room for another model just now. Try again in a while.")
            shutil.rmtree(self.kept.pop(spare.pop(0)).folder.parent, ignore_errors=True)


def _remove_abandoned_roots() -> None:
    with suppress(OSError):
        for root_lock in Path(tempfile.gettempdir()).glob(f"{_ROOT_PREFIX}*.lock"):
            if remove_if_abandoned(root_lock):
                shutil.rmtree(root_lock.with_suffix(""), ignore_errors=True)


def too_large(limits: UploadLimits) -> HingelineError:
    mend = "Export a smaller model" if limits.model else "Give its path to 'hingeline fly'"
    return HingelineError(f"That is more than {limits.size_bytes / 1e6:,g} MB. {mend}.")
