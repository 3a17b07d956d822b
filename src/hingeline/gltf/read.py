"""Read a model: a .glb, a .gltf, or a folder or .zip that holds one."""

import posixpath
from pathlib import Path

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import as_path
from hingeline.common.text import printable
from hingeline.gltf import limits
from hingeline.gltf.document import Document, read_tree
from hingeline.gltf.images import read_images
from hingeline.gltf.parse import (
    GLB_MAGIC,
    OTHER_FORMATS,
    ZIP_MAGIC,
    how_to_convert,
    looks_like_json,
    not_gltf_error,
    parse,
    split_glb,
)
from hingeline.gltf.schema import Gltf, check_references, index_references
from hingeline.gltf.stores import (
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


def read(path: Path | str, *, allow_outside: bool = False) -> Document:
    """`allow_outside` lets the model name files outside its own folder."""
    path = as_path(path, "The model")
    try:
        is_folder, is_file = path.is_dir(), path.is_file()
    except OSError as error:
        raise HingelineError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not (is_folder or is_file):
        raise HingelineError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    folder = FolderStore(path if is_folder else path.parent, _byte_budget(path.name), allow_outside)
    if is_folder:
        document = _read_from_store(folder, ZIP_NESTING)
    else:
        document = _read_file(folder.read(path.name), path.name, Resolver(folder, ""), ZIP_NESTING)
    document.path, document.sources = path, folder.sources
    return document


def read_bytes(data: bytes, name: str) -> Document:
    """A GLB, glTF JSON or a zip, told apart by content. No file on disk is read."""
    store = EmptyStore(name, _byte_budget(name))
    store.budget.spend(len(data))
    return _read_file(data, name, Resolver(store, ""), ZIP_NESTING)


def _byte_budget(name: str) -> limits.Budget:
    return limits.Budget(limits.MODEL_BYTES, "bytes", name)


def _read_from_store(store: Store, nesting: int) -> Document:
    """Read the least deeply nested model. A .glb is preferred to a .gltf of the same name."""
    files = sorted(store.files, key=lambda file: (file.count("/"), _suffix(file), file))
    found = [file for file in files if _suffix(file) in (".glb", ".gltf") and store.has(file)]
    found = found or [file for file in files if _suffix(file) == ".zip" and nesting and store.has(file)]
    if not found:
        for file in files:
            if _suffix(file) in OTHER_FORMATS:
                raise HingelineError(f"{store.name} holds {file!r}, {how_to_convert(_suffix(file))}")
        raise HingelineError(f"{store.name} holds no .glb or .gltf file. Download the model in glTF format.")
    same_depth = [file for file in found if file.count("/") == found[0].count("/")]
    if len({Path(file).stem.casefold() for file in same_depth}) > 1:
        listed = ", ".join(map(repr, same_depth[:5])) + (" and more" if len(same_depth) > 5 else "")
        remedy = "Unpack it and $give one of them." if isinstance(store, ZipStore) else "$Give one of them."
        raise HingelineError(UserMessage(f"{store.name} holds several models: {listed}.", remedy))
    folder, name = posixpath.split(found[0])
    name = printable(name, "\ufffd")
    document = _read_file(store.read(found[0]), name, Resolver(store, folder), nesting)
    if isinstance(store, ZipStore):  # a zip holds one model, so any stray overrides file in it is that model's
        sidecars = sidecars_named(sidecar_names(found[0]), files) or stray_sidecars(files)
        document.sidecars |= {printable(f"{store.name}/{file}"): store.read(file) for file in sidecars}
    if len(found) > 1:
        document.warn(f"{found[0]!r} was read, of {len(found)} models in {store.name}.", "$Give another by itself.")
    return document


def _suffix(file: str) -> str:
    return posixpath.splitext(file)[1].lower()


def _read_file(data: bytes, name: str, resolver: Resolver, nesting: int) -> Document:
    text, binary = memoryview(data), None
    if data.startswith(ZIP_MAGIC) and nesting and _suffix(name) != ".usdz":
        return _read_from_store(ZipStore(data, name, resolver.store.budget), nesting - 1)
    if data.startswith(GLB_MAGIC):
        text, binary = split_glb(data, name)
    elif not looks_like_json(data):
        raise not_gltf_error(data[:256], name)
    raw, gltf = parse(text, name)
    limits.require_within(limits.NODES, len(gltf.nodes), "nodes", name)
    check_references(gltf, name)
    document = Document(name, raw, gltf, read_tree(gltf, name), _read_buffers(gltf, binary, resolver, name))
    for index in {index for _, kind, index in index_references(gltf) if kind == "accessor" and index is not None}:
        document.accessors.check(index)
    if document.tree.shared:
        document.warn(f"nodes[{document.tree.shared[0]}] is listed in more than one place, and is used once.")
    read_images(document, resolver)
    return document


def _read_buffers(
    gltf: Gltf, binary: memoryview | None, resolver: Resolver, name: str
) -> list[bytes | memoryview | None]:
    needed = {(view.meshopt or view).buffer for view in gltf.buffer_views}
    buffers: list[bytes | memoryview | None] = []
    for index, buffer in enumerate(gltf.buffers):
        try:
            buffers.append(resolver.fetch(buffer.uri) if buffer.uri else binary if index == 0 else None)
        except UnavailableError as why:
            if index in needed:
                raise HingelineError(UserMessage(f"the buffer {why.cause}", *why.remedies, place=name)) from None
            buffers.append(None)
    return buffers
