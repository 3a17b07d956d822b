"""Convert a .blend file through an installed Blender, which never runs the file's scripts."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path, PureWindowsPath

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.gltf import limits
from hingeline.gltf.parse import BLENDER_EXPORT_MENU
from hingeline.gltf.read import Converted
from hingeline.gltf.stores import Resolver, UnavailableError

SCRIPT = Path(__file__).with_name("blender_script.py")
IS_ALLOWED = True
"""False in a shared server's import, since Blender is not made to open strangers' files."""

_EXPORT_BY_HAND = f"In Blender, choose {BLENDER_EXPORT_MENU}, and $give that file."


def find_blender() -> str | None:
    """On the PATH, or where its installer puts it on macOS or Windows, the newest first."""
    windows = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "Blender Foundation").glob("Blender*")
    folders = [*os.get_exec_path(), "/Applications/Blender.app/Contents/MacOS", *sorted(map(str, windows))[::-1]]
    return shutil.which("blender", path=os.pathsep.join(each for each in folders if Path(each).is_absolute()))


def convert(data: bytes, name: str, resolver: Resolver) -> Converted:
    if not IS_ALLOWED:
        raise HingelineError(
            UserMessage(f"{name} is a Blender file, which a shared server does not open.", _EXPORT_BY_HAND)
        )
    if not (blender := find_blender()):
        cause = f"{name} is a Blender file, and Blender was not found."
        raise HingelineError(UserMessage(cause, "Install it, or put it on the PATH.", "Or $give a glTF export of it."))
    try:
        with tempfile.TemporaryDirectory(prefix="hingeline-") as folder:
            return _export(blender, data, name, resolver, Path(folder))
    except subprocess.TimeoutExpired:
        cause = f"Blender takes over {limits.CONVERSION_SECONDS} s to export {name}."
    except OSError as error:
        cause = f"Blender could not be run on {name}: {error.strerror}."
    raise HingelineError(UserMessage(cause, _EXPORT_BY_HAND))


def _export(blender: str, data: bytes, name: str, resolver: Resolver, folder: Path) -> Converted:
    """A file with images of its own takes two runs: one to name them, and one with those that the resolver allows."""
    (folder / "model.blend").write_bytes(data)
    copies: dict[str, str | None] = {}
    warnings = []
    _run(blender, folder, copies)
    if linked := _listed(folder / "linked.json"):
        cause = f"{name} links to {linked[0][:200]!r}, and linked files are not read."
        raise HingelineError(UserMessage(cause, _EXPORT_BY_HAND))
    for index, path in enumerate(_listed(folder / "wanted.json")):
        copies[path], relative = None, path.removeprefix("//")  # Blender's mark for the file's own folder
        try:
            image = resolver.fetch(relative, any_folder=True)
        except UnavailableError as why:
            warnings.append(UserMessage(f"the texture {why.cause}", *why.remedies))
            continue
        ending = PureWindowsPath(relative).suffix
        copies[path] = copy = f"image{index}{ending if ending[1:].isalnum() else ''}"
        (folder / copy).write_bytes(image)
    if copies:
        _run(blender, folder, copies)
    if not (glb := folder / "model.glb").is_file():
        cause = f"Blender could not export {name}: it is truncated or damaged, or from a newer Blender."
        raise HingelineError(UserMessage(cause, "Download it again, or update Blender."))
    limits.require_within(limits.MODEL_BYTES, glb.stat().st_size, "bytes as glTF", name)
    return Converted(glb.read_bytes(), warnings)


def _run(blender: str, folder: Path, copies: dict[str, str | None]) -> None:
    (folder / "images.json").write_text(json.dumps(copies), encoding="utf-8")
    subprocess.run(
        [blender, "--background", "--factory-startup", "--disable-autoexec", "--python", SCRIPT, "--", folder],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        timeout=limits.CONVERSION_SECONDS,
        check=False,
    )


def _listed(file: Path) -> list[str]:
    paths: list[str] = json.loads(file.read_text(encoding="utf-8")) if file.is_file() else []
    return paths
