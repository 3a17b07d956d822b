"""Read a model from a file, or from a folder or .zip that holds one."""

import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import as_path
from hingeline.common.text import printable
from hingeline.gltf import limits
from hingeline.gltf.document import Document, read_tree
from hingeline.gltf.images import read_images
from hingeline.gltf.parse import (
    GLB_MAGIC,
    UNREAD_FORMATS,
    ZIP_MAGIC,
    format_suffix,
    how_to_convert,
    looks_like_json,
    no_model_error,
    parse,
    split_glb,
)
from hingeline.gltf.schema import Gltf, check_references, index_references
from hingeline.gltf.stores import (
    CONVERTED_ENDINGS,
    GLTF_ENDINGS,
    EmptyStore,
    FolderStore,
    Resolver,
    Store,
    UnavailableError,
    ZipStore,
    sidecar_names,
    sidecars_named,
    stray_sidecars,
)

ZIP_NESTING = 2  # model sites often put the author's own zip inside theirs
_BUFFER_ENDINGS = (".bin", ".glbin", ".glbuf")


class Converted(NamedTuple):
    glb: bytes
    warnings: list[UserMessage]


Convert = Callable[[bytes, str, str, Resolver], Converted]
"""Turns a file of another format into glTF, given its content, its name, its format's ending and its other files."""


def read(path: Path | str, *, allow_outside: bool = False, convert: Convert | None = None) -> Document:
    """`allow_outside` lets the model name files outside its own folder. Without `convert`, only glTF is read."""
    path = as_path(path, "The model")
    try:
        is_folder, is_file = path.is_dir(), path.is_file()
    except OSError as error:
        raise HingelineError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not (is_folder or is_file):
        raise HingelineError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    folder = FolderStore(path if is_folder else path.parent, _byte_budget(path.name), allow_outside)
    if is_folder:
        document = _read_from_store(folder, ZIP_NESTING, convert)
    else:
        document = _read_file(folder.read(path.name), path.name, Resolver(folder, ""), ZIP_NESTING, convert)
    document.path, document.sources = path, folder.sources
    return document


def read_bytes(data: bytes, name: str) -> Document:
    """A GLB, glTF JSON or a zip, told apart by content. No file on disk is read."""
    store = EmptyStore(name, _byte_budget(name))
    store.budget.spend(len(data))
    return _read_file(data, name, Resolver(store, ""), ZIP_NESTING, None)


def _byte_budget(name: str) -> limits.Budget:
    return limits.Budget(limits.MODEL_BYTES, "bytes", name)


def _read_from_store(store: Store, nesting: int, convert: Convert | None) -> Document:
    """Read the least deeply nested model of the most preferred format. A .glb is preferred to a .gltf of its name."""
    files = sorted(store.files, key=lambda file: (file.count("/"), _suffix(file), file))
    *exports, blend = [(ending,) if convert else () for ending in CONVERTED_ENDINGS]
    for endings in (GLTF_ENDINGS, *exports, (".zip",) if nesting else (), blend):
        if found := [file for file in files if _suffix(file) in endings and store.has(file)]:
            break
    else:
        for file in files:
            if _suffix(file) in UNREAD_FORMATS:
                raise HingelineError(f"{store.name} holds {file!r}, {how_to_convert(_suffix(file))}")
        raise HingelineError(UserMessage(f"{store.name} holds no model.", f"$Give a {_listed_endings(convert)} file."))
    same_depth = [file for file in found if file.count("/") == found[0].count("/")]
    if len({Path(file).stem.casefold() for file in same_depth}) > 1:
        listed = ", ".join(map(repr, same_depth[:5])) + (" and more" if len(same_depth) > 5 else "")
        remedy = "Unpack it and $give one of them." if isinstance(store, ZipStore) else "$Give one of them."
        raise HingelineError(UserMessage(f"{store.name} holds several models: {listed}.", remedy))
    folder, name = posixpath.split(found[0])
    name = printable(name, "\ufffd")
    document = _read_file(store.read(found[0]), name, Resolver(store, folder), nesting, convert)
    if isinstance(store, ZipStore):  # a zip holds one model, so any stray overrides file in it is that model's
        sidecars = sidecars_named(sidecar_names(found[0]), files) or stray_sidecars(files)
        document.sidecars |= {printable(f"{store.name}/{file}"): store.read(file) for file in sidecars}
    if len(found) > 1:
        document.warn(f"{found[0]!r} was read, of {len(found)} models in {store.name}.", "$Give another by itself.")
    return document


def _suffix(file: str) -> str:
    return posixpath.splitext(file)[1].lower()


def _listed_endings(convert: Convert | None) -> str:
    *others, last = GLTF_ENDINGS + (CONVERTED_ENDINGS if convert else ())
    return f"{', '.join(others)} or {last}"


def _read_file(data: bytes, name: str, resolver: Resolver, nesting: int, convert: Convert | None) -> Document:
    if data.startswith(ZIP_MAGIC) and nesting and _suffix(name) != ".usdz":
        return _read_from_store(ZipStore(data, name, resolver.store.budget), nesting - 1, convert)
    if data.startswith(GLB_MAGIC):
        return _read_gltf(*split_glb(data, name), name, resolver)
    ending = format_suffix(data[:256], name)
    if ending != ".stl" and looks_like_json(data):
        return _read_gltf(memoryview(data), None, name, resolver)
    if error := no_model_error(data[:256], name):
        raise error
    if not convert or ending not in CONVERTED_ENDINGS:
        remedy = f"$Give a {_listed_endings(convert)} file, or a folder or .zip that holds one."
        raise HingelineError(UserMessage(f"{name} is in no format that is read.", remedy))
    converted = convert(data, name, ending, resolver)
    document = _read_gltf(*split_glb(converted.glb, name), name, resolver)
    for warning in converted.warnings:
        document.warn(warning.cause, *warning.remedies)
    return document


def _read_gltf(text: memoryview, binary: memoryview | None, name: str, resolver: Resolver) -> Document:
    raw, gltf, warnings = parse(text, name)
    limits.require_within(limits.NODES, len(gltf.nodes), "nodes", name)
    check_references(gltf, name)
    document = Document(name, raw, gltf, read_tree(gltf, name), _read_buffers(gltf, binary, resolver, name))
    for index in {index for _, kind, index in index_references(gltf) if kind == "accessor" and index is not None}:
        document.accessors.check(index)
    for warning in warnings:
        document.warn(warning.cause, *warning.remedies)
    if document.tree.shared:
        document.warn(f"nodes[{document.tree.shared[0]}] is listed in more than one place, and is used once.")
    read_images(document, resolver)
    return document


def _read_buffers(
    gltf: Gltf, binary: memoryview | None, resolver: Resolver, name: str
) -> list[bytes | memoryview | None]:
    needed = {(view.meshopt or view).buffer for view in gltf.buffer_views}
    viewed = needed | {view.buffer for view in gltf.buffer_views}
    buffers: list[bytes | memoryview | None] = []
    for index, buffer in enumerate(gltf.buffers):
        try:
            if buffer.uri:
                buffers.append(_fetch_buffer(buffer.uri, buffer.byte_length, resolver) if index in viewed else None)
            else:
                buffers.append(binary if index == 0 else None)
        except UnavailableError as why:
            if index in needed:
                raise HingelineError(UserMessage(f"the buffer {why.cause}", *why.remedies, place=name)) from None
            buffers.append(None)
    return buffers


def _fetch_buffer(uri: str, stated_bytes: object, resolver: Resolver) -> bytes:
    """A buffer is copied whole into exports, so a file of another kind must have the size that the model states."""
    data = resolver.fetch(uri)
    has_stated_size = stated_bytes in range(len(data) - 3, len(data) + 4)  # either may be padded
    if not (has_stated_size or uri[:5].lower() == "data:" or _suffix(uri) in _BUFFER_ENDINGS):
        raise UnavailableError(
            f"{uri[:200]!r} is not a .bin file, nor of the size that the model states.", "Export the model again."
        )
    return data
