"""Carry a model's images into a GLB. One neutral pixel stands in for a missing image, so materials stay as they are."""

from collections.abc import Iterator
from typing import Any

from hingeline.gltf.document import Document
from hingeline.gltf.draft import Draft
from hingeline.gltf.images import media_type, one_pixel_png
from hingeline.gltf.materials import entries, member
from hingeline.gltf.parse import Json

WHITE = (255, 255, 255)
# By a word in the material's slot. The first wins where one image has several uses.
NEUTRAL = {
    "basecolor": WHITE,
    "diffuse": WHITE,
    "normal": (128, 128, 255),  # flat
    "metallicroughness": (255, 255, 0),  # unshadowed, rough, not metal
    "emissive": (0, 0, 0),
}


def embed_images(document: Document, draft: Draft) -> None:
    textures = entries(draft.json, "textures")
    for texture in textures:
        _keep_usable_sources(texture, document, draft)
    uses: dict[int, str] = {}
    for owner, slot in list(_slots(draft.json.get("materials"))):
        if not _is_index(owner[slot].get("index"), len(textures)):
            del owner[slot]
        elif (source := textures[owner[slot]["index"]].get("source")) is not None:
            uses[source] = uses.get(source, "") + slot.lower()
    views: dict[int, int] = {}  # by identity, since several images may name one file
    for index, image in enumerate(entries(draft.json, "images")):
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
    """A PNG cannot stand in for an extension's image (WebP, KTX2), so such a texture falls back on its own source."""
    count, extensions = len(entries(document.json, "images")), texture.get("extensions")
    sources = {key: member(value, "source") for key, value in extensions.items()} if type(extensions) is dict else {}
    lost, usable = [], False
    for key, source in sources.items():
        if _is_index(source, count) and source in document.images:
            usable = True
        elif source is not None:
            del texture["extensions"][key]
            lost += [source] if _is_index(source, count) else []
    if not _is_index(texture.get("source"), count):
        texture.pop("source", None)
        if not usable:
            texture["source"] = lost[0] if lost else draft.add("images", {})


def _slots(value: Any) -> Iterator[tuple[Json, str]]:
    """Where materials and their extensions name a texture: the object and the key."""
    if isinstance(value, list):
        for item in value:
            yield from _slots(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.endswith("Texture") and isinstance(item, dict) and "index" in item:
                yield value, key
            elif key != "extras":
                yield from _slots(item)


def _is_index(value: Any, count: int) -> bool:
    return type(value) is int and 0 <= value < count
