"""The files that came with a model: a folder on disk, or a zip in memory. Paths are relative, with forward slashes."""

import io
import os
import zipfile
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from hingeline.common.errors import HingelineError
from hingeline.gltf import limits

ZIP_ENTRY = b"PK\x01\x02"


class Store(ABC):
    advice = "Put it beside the model"  # for a file that is not here

    def __init__(self, name: str, allowance: limits.Allowance) -> None:
        self.name, self.allowance = name, allowance
        self.sources: list[Path] = []

    @property
    @abstractmethod
    def files(self) -> list[str]: ...

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def read(self, path: str) -> bytes: ...

    def forbids(self, path: str) -> bool:
        return False


class Alone(Store):
    """Nothing came with the model."""

    advice = "Put it in one zip with the model"

    @property
    def files(self) -> list[str]:
        return []

    def has(self, path: str) -> bool:
        return False

    def read(self, path: str) -> bytes:
        raise HingelineError(f"{self.name} came without {path!r}. {self.advice}.")


class Folder(Store):
    def __init__(self, root: Path, allowance: limits.Allowance, allow_outside: bool) -> None:
        super().__init__(str(root), allowance)
        self.root, self.allow_outside = Path(os.path.realpath(root)), allow_outside

    @cached_property
    def files(self) -> list[str]:
        """The shallowest files first, up to the limit: the model may lie loose in a home folder."""
        found: list[str] = []
        folders = [""]
        for folder in folders:
            try:
                with os.scandir(self.root / folder) as entries:
                    for entry in entries:
                        if len(found) + len(folders) > limits.FOLDER_ENTRIES:
                            return found
                        if entry.name.startswith("."):
                            continue
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(f"{folder}{entry.name}/")
                        else:
                            found.append(folder + entry.name)
            except OSError:
                continue
        return found

    def forbids(self, path: str) -> bool:
        if self.allow_outside:
            return False
        try:
            # By its spelling first, so that a path outside is not even looked at; then with links followed.
            forms = (os.path.normpath, os.path.realpath)
            return not all(Path(form(str(self.root / path))).is_relative_to(self.root) for form in forms)
        except (OSError, ValueError):
            return True

    def has(self, path: str) -> bool:
        try:
            return not self.forbids(path) and (self.root / path).is_file()
        except (OSError, ValueError):
            return False

    def read(self, path: str) -> bytes:
        file = self.root / path
        try:
            self.allowance.spend(size := file.stat().st_size)
            with file.open("rb") as stream:
                data = stream.read(size)
        except OSError as error:
            raise HingelineError(f"Cannot read {file}: {error.strerror}. Check the file's permissions.") from None
        self.sources.append(file)
        return data


class Zip(Store):
    def __init__(self, data: bytes, name: str, allowance: limits.Allowance) -> None:
        super().__init__(name, allowance)
        limits.require_within(limits.FOLDER_ENTRIES, data.count(ZIP_ENTRY), "files", name)
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(data))
        except Exception:  # zipfile lets many kinds of error through
            raise HingelineError(f"{name} is a truncated or damaged zip. Download it again.") from None
        self.members = {_member_path(info): info for info in self.archive.infolist() if not info.filename.endswith("/")}

    @property
    def files(self) -> list[str]:
        return [path for path in self.members if not path.rpartition("/")[2].startswith(".")]

    def has(self, path: str) -> bool:
        return path in self.members

    def read(self, path: str) -> bytes:
        info = self.members[path]
        # zipfile bounds what it inflates at a time, but not what it expands from bzip2 or LZMA.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise HingelineError(
                f"{self.name}: {path!r} has a password or an unusual compression. Unpack the zip and give the folder."
            )
        self.allowance.spend(info.file_size)
        try:
            with self.archive.open(info) as stream:
                return stream.read(info.file_size + 1)
        except Exception:
            raise HingelineError(f"{self.name}: {path!r} is damaged. Download the zip again.") from None


def _member_path(info: zipfile.ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
        try:
            path = path.encode("cp437").decode()
        except UnicodeError:
            path = info.filename
    return path.replace("\\", "/").removeprefix("./")
