"""Files from pages, kept by the hash of their content in a folder that is removed at exit."""

import hashlib
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hingeline.errors import HingelineError
from hingeline.net.lobby.choice import UploadLimits
from hingeline.net.lobby.names import safe_path

Files = AsyncIterator[tuple[str, AsyncIterator[bytes]]]
"""Each file's path as the page gave it, and its content."""

_FOLDER_NAME = "Aircraft"  # a loose scene.gltf is named after its folder


@dataclass(frozen=True)
class Upload:
    folder: Path
    files: tuple[PurePosixPath, ...]
    size_bytes: int


class Uploads:
    """The oldest upload that is not `in_use` makes way for a new one."""

    def __init__(self, limits: UploadLimits, in_use: Callable[[], Container[str]]) -> None:
        self.limits, self._in_use = limits, in_use
        self.kept: dict[str, Upload] = {}
        self._arriving_bytes: list[int] = []
        self._root: Path | None = None

    async def receive(self, files: Files, size_bytes: int) -> str:
        """Gives the hash. `size_bytes` is the most that will come."""
        self._make_room(size_bytes)
        self._arriving_bytes.append(size_bytes)
        holder = None
        try:
            self._root = self._root or Path(tempfile.mkdtemp(prefix="hingeline-")).resolve()
            holder = Path(tempfile.mkdtemp(dir=self._root))
            key, upload = await self._written(files, holder / _FOLDER_NAME, size_bytes)
            self.kept[key] = self.kept.pop(key, upload)
            if self.kept[key] is upload:
                holder = None
            return key
        except ConnectionError:
            raise
        except OSError as error:
            raise HingelineError(f"The files could not be kept: {error.strerror}. Free some disk space.") from None
        finally:
            self._arriving_bytes.remove(size_bytes)
            if holder:
                shutil.rmtree(holder, ignore_errors=True)

    def close(self) -> None:
        if self._root:
            shutil.rmtree(self._root, ignore_errors=True)
        self._root, self.kept = None, {}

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
        key = hashlib.sha256(ascii(sorted(digests.items())).encode()).hexdigest()
        return key, Upload(folder, tuple(sorted(digests)), size_bytes)

    def _make_room(self, size_bytes: int) -> None:
        def fits() -> bool:
            sizes = [size_bytes, *self._arriving_bytes, *(upload.size_bytes for upload in self.kept.values())]
            return len(sizes) <= self.limits.kept and sum(sizes) <= self.limits.kept_bytes

        spare = [key for key in self.kept if key not in self._in_use()]
        while not fits():
            if not spare:
                raise HingelineError("The server has no room for another model just now. Try again in a while.")
            shutil.rmtree(self.kept.pop(spare.pop(0)).folder.parent, ignore_errors=True)


def too_large(limits: UploadLimits) -> HingelineError:
    return HingelineError(f"That is more than {limits.size_bytes / 1e6:,g} MB. Give its path to 'hingeline fly'.")
