"""Any model as one self-contained GLB. Nodes, meshes, materials, accessors and clips keep their indices."""

from copy import deepcopy

from hingeline.gltf.document import Document
from hingeline.gltf.draft import Draft
from hingeline.gltf.materials import entries
from hingeline.gltf.parse import Json
from hingeline.gltf.schema import MESHOPT, BufferView, Meshopt
from hingeline.gltf.textures import embed_images


def to_glb(document: Document) -> bytes:
    return to_draft(document).glb()


def to_draft(document: Document) -> Draft:
    """A self-contained copy to edit: change its `json`, add accessors and clips, then take its `glb()`."""
    draft = Draft(deepcopy(document.json))
    _merge_buffers(document, draft)
    embed_images(document, draft)
    _drop_unknown_materials(document, draft)
    _settle_tree(document, draft)
    return draft


def _merge_buffers(document: Document, draft: Draft) -> None:
    """All data goes into buffer 0. Meshopt's stand-in buffers, which have no data, follow it."""
    gltf, originals = document.gltf, draft.json.get("buffers") or []
    stand_ins = {view.buffer for view in gltf.buffer_views if view.meshopt and document.buffers[view.buffer] is None}
    others: list[Json] = []
    offsets: dict[int, int] = {}  # by identity, since several buffers may name one file
    moved: dict[int, tuple[int, int]] = {}
    for index, data in enumerate(document.buffers):
        if index in stand_ins:
            others.append({key: value for key, value in originals[index].items() if key != "uri"})
            moved[index] = len(others), 0
        elif data is not None:
            if id(data) not in offsets:
                offsets[id(data)] = draft.add_bytes(data)
            moved[index] = 0, offsets[id(data)]
    first = {key: value for key, value in originals[0].items() if key in ("name", "extras")} if originals else {}
    draft.json["buffers"] = [first, *others] if draft.binary or others else []
    for view, raw in zip(gltf.buffer_views, entries(draft.json, "bufferViews"), strict=True):
        spans: list[tuple[BufferView | Meshopt, Json]] = [(view, raw)]
        packed = view.extensions.ext_meshopt, view.extensions.khr_meshopt
        spans += [(span, raw["extensions"][key]) for key, span in zip(MESHOPT, packed, strict=True) if span]
        for span, entry in spans:
            entry["buffer"], offset = moved.get(span.buffer, (0, 0))
            if offset:
                entry["byteOffset"] = span.byte_offset + offset


def _drop_unknown_materials(document: Document, draft: Draft) -> None:
    for mesh, raw_mesh in zip(document.meshes, entries(draft.json, "meshes"), strict=True):
        for primitive, raw in zip(mesh.primitives, entries(raw_mesh, "primitives"), strict=True):
            if primitive.material is None or not 0 <= primitive.material < len(document.materials):
                raw.pop("material", None)


def _settle_tree(document: Document, draft: Draft) -> None:
    """Spell out the scene as it was read, so that every viewer draws the same one."""
    gltf, tree = document.gltf, document.tree
    if not gltf.scenes:
        draft.add("scenes", {"nodes": tree.roots} if tree.roots else {})
    if gltf.scene >= len(gltf.scenes):
        draft.json["scene"] = 0
    if tree.shared:
        draft.json["scenes"][gltf.scene if gltf.scene < len(gltf.scenes) else 0]["nodes"] = list(tree.roots)
        for node, children in zip(draft.json["nodes"], tree.children, strict=True):
            node.pop("children", None)
            if children:
                node["children"] = list(children)
