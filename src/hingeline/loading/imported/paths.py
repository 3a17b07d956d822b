"""Which files an import reads and writes, and how the description names its model."""

import os
from contextlib import suppress
from pathlib import Path

from hingeline.common.errors import HingelineError
from hingeline.common.files import as_path
from hingeline.loading.load import is_model
from hingeline.rig.overrides.file import ENDING


def files_of(
    source: str | Path, output: str | Path | None, refresh: bool, force: bool
) -> tuple[Path | None, Path | None, Path]:
    """The model if it is named, the description to refresh if there is one, and the file to write."""
    is_description = as_path(source, "source").suffix.lower() == ".toml"
    if is_description and not refresh:
        raise HingelineError(f"{source} is a description already. Give a glTF model, or add --refresh.")
    if not is_description and not is_model(source):
        raise HingelineError(f"There is no model {str(source)!r}. Give a .glb, a .gltf, a .zip or a folder.")
    source = Path(source)
    if output is None:
        whole = source if source.name not in ("", "..") else source.resolve()
        output = source if is_description else whole.parent / f"{whole.name if whole.is_dir() else whole.stem}.toml"
    path = as_path(output, "output")
    if path.suffix.lower() != ".toml" or path.name.lower().endswith(ENDING):
        raise HingelineError(f"Cannot write {path}. Give a name that ends in .toml, but not in {ENDING}.")
    old = source if is_description else path if refresh else None
    if os.path.lexists(path) and not force and not (old and old.resolve() == path.resolve()):
        mend = "Choose another name" if refresh else "Add --refresh to update it and keep your changes"
        raise HingelineError(f"{path} exists already. {mend}, or add --force to replace it.")
    if not path.parent.is_dir():
        raise HingelineError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
    return None if is_description else source, old, path


def path_from(description: Path, model: Path) -> str:
    """Through links as they were typed, where that leads to the model, so that the two can move together."""
    folder = description.resolve().parent
    real = model.resolve() if model.is_dir() else model.parent.resolve() / model.name
    path = str(real)
    with suppress(ValueError):  # there is no relative path to another drive
        typed = os.path.relpath(model, description.parent)
        ways = [typed] if (folder / typed).resolve() == real.resolve() else []
        path = min([*ways, os.path.relpath(real, folder)], key=lambda way: Path(way).parts.count(".."))
    if path != path.encode(errors="replace").decode() or "\\" in Path(path).as_posix():
        raise HingelineError(f"A description cannot hold the path {path!r}. Rename it in ordinary letters.")
    return Path(path).as_posix()
