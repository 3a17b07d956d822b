"""Write any model as one self-contained GLB. Nodes, meshes, materials, accessors and clips keep their indices."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from hingeline.gltf.build import Draft
from hingeline.gltf.document import Document
from hingeline.gltf.images import media_type, one_pixel_png
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.schema import MESHOPT, BufferView, Meshopt

WHITE = (255, 255, 255)
# By a word in the material's slot. The first wins where one image has several uses.
NEUTRAL = {
    "basecolor": WHITE,
    "diffuse": WHITE,
    "normal": (128, 128, 255),  # flat
    "metallicroughness": (255, 255, 0),  # unshadowed, rough, not metal
    "emissive": (0, 0, 0),
}


def to_glb(document: Document) -> bytes:
    return to_draft(document).glb()


def to_draft(document: Document) -> Draft:
    """A self-contained copy to edit: change its `json`, add accessors and clips, then take its `glb()`."""
    draft = Draft(deepcopy(document.json))
    _merge_buffers(document, draft)
    embed_images(document, draft)
    _drop_unknown_materials(document, draft)
    _write_tree(document, draft)
    return draft


def _merge_buffers(document: Document, draft: Draft) -> None:
    """All data goes into buffer 0. Meshopt's fallback buffers, which have no data, follow it."""
    gltf, originals = document.gltf, draft.json.get("buffers") or []
    fallback_buffers = {
        view.buffer for view in gltf.buffer_views if view.meshopt and document.buffers[view.buffer] is None
    }
    others: list[Json] = []
    offsets: dict[int, int] = {}  # by identity, since several buffers may name one file
    moved: dict[int, tuple[int, int]] = {}
    for index, data in enumerate(document.buffers):
        if index in fallback_buffers:
            others.append({key: value for key, value in originals[index].items() if key != "uri"})
            moved[index] = len(others), 0
        elif data is not None:
            if id(data) not in offsets:
                offsets[id(data)] = draft.add_bytes(data)
            moved[index] = 0, offsets[id(data)]
    first = {key: value for key, value in originals[0].items() if key in ("name", "extras")} if originals else {}
    draft.json["buffers"] = [first, *others] if draft.binary or others else []
    for view, raw in zip(gltf.buffer_views, json_list(draft.json, "bufferViews"), strict=True):
        spans: list[tuple[BufferView | Meshopt, Json]] = [(view, raw)]
        packed = view.extensions.ext_meshopt, view.extensions.khr_meshopt
        spans += [(span, raw["extensions"][key]) for key, span in zip(MESHOPT, packed, strict=True) if span]
        for span, entry in spans:
            entry["buffer"], offset = moved.get(span.buffer, (0, 0))
            if offset:
                entry["byteOffset"] = span.byte_offset + offset


def _drop_unknown_materials(document: Document, draft: Draft) -> None:
    for mesh, raw_mesh in zip(document.meshes, json_list(draft.json, "meshes"), strict=True):
        for primitive, raw in zip(mesh.primitives, json_list(raw_mesh, "primitives"), strict=True):
            if primitive.material is None or not 0 <= primitive.material < len(document.materials):
                raw.pop("material", None)


def _write_tree(document: Document, draft: Draft) -> None:
    """Write the node hierarchy as it was read, so that every viewer draws the same scene."""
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


def embed_images(document: Document, draft: Draft) -> None:
    """Move the images into the buffer. One neutral pixel replaces a missing image, so materials stay valid."""
    textures = json_list(draft.json, "textures")
    for texture in textures:
        _keep_usable_sources(texture, document, draft)
    uses: dict[int, str] = {}
    for owner, slot in list(texture_slots(draft.json.get("materials"))):
        if not is_index(owner[slot].get("index"), len(textures)):
            del owner[slot]
        elif (source := textures[owner[slot]["index"]].get("source")) is not None:
            uses[source] = uses.get(source, "") + slot.lower()
    views: dict[int, int] = {}  # by identity, since several images may name one file
    for index, image in enumerate(json_list(draft.json, "images")):
        data, uri = document.images.get(index), image.pop("uri", None)
        if data is None:
            data = one_pixel_png(next((rgb for word, rgb in NEUTRAL.items() if word in uses.get(index, "")), WHITE))
            image["bufferView"] = draft.add_view(data)
        elif isinstance(data, bytes):  # the others lie in a buffer view already
            if id(data) not in views:
                views[id(data)] = draft.add_view(data)
            image["bufferView"] = views[id(data)]
        image["mimeType"] = media_type(data) or image.get("mimeType") or "application/octet-stream"
        if isinstance(uri, str) and uri[:5].lower() != "data:":
            image.setdefault("name", uri.replace("\\", "/").rpartition("/")[2])


def _keep_usable_sources(texture: Json, document: Document, draft: Draft) -> None:
    """A PNG cannot replace an extension's missing image (WebP, KTX2), so the plain source is used."""
    count, extensions = len(json_list(document.json, "images")), texture.get("extensions")
    sources = (
        {key: json_member(value, "source") for key, value in extensions.items()} if type(extensions) is dict else {}
    )
    lost, usable = [], False
    for key, source in sources.items():
        if is_index(source, count) and source in document.images:
            usable = True
        elif source is not None:
            del texture["extensions"][key]
            lost += [source] if is_index(source, count) else []
    if not is_index(texture.get("source"), count):
        texture.pop("source", None)
        if not usable:
            texture["source"] = lost[0] if lost else draft.add("images", {})


def texture_slots(value: Any) -> Iterator[tuple[Json, str]]:
    """Each place where a material or one of its extensions names a texture, as the object and the key."""
    if isinstance(value, list):
        for item in value:
            yield from texture_slots(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.endswith("Texture") and isinstance(item, dict) and "index" in item:
                yield value, key
            elif key != "extras":
                yield from texture_slots(item)


def is_index(value: Any, count: int) -> bool:
    return type(value) is int and 0 <= value < count
