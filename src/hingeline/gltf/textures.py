"""Carry a model's images into a GLB."""

from hingeline.gltf.document import Document
from hingeline.gltf.draft import Draft
from hingeline.gltf.materials import entries


def embed_images(document: Document, draft: Draft) -> None:
    for index, image in enumerate(entries(draft.json, "images")):
        if index in document.images:
            data = document.images[index]
            del image["uri"]
            image |= {
                "bufferView": draft.add_view(data),
                "mimeType": "image/png" if data[1:4] == b"PNG" else "image/jpeg",
            }
