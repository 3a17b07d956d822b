"""Give each piece of a cut mesh a child node of its own, in a copy of the model. All else keeps its index."""

from collections.abc import Mapping
from copy import deepcopy

import numpy as np

from hingeline.gltf.document import Document
from hingeline.gltf.editing import Editor, mesh_corners
from hingeline.gltf.primitives import Corners
from hingeline.gltf.scene import Scene
from hingeline.rig.splitting.cuts import Cut


def split_meshes(scene: Scene, cuts: Mapping[int, Cut]) -> tuple[Document, dict[int, int]]:
    """The new model, and the file's own node for each new one. Skinned, morphed and instanced meshes stay whole."""
    document = scene.document
    corners = {node: found for node, cut in cuts.items() if (found := _corners(document, node, len(cut.pieces)))}
    if not corners:
        return document, {}
    editor = Editor(document, [each.primitive for own in corners.values() for each in own.values()])
    draft = editor.draft
    for node, own in corners.items():
        record = draft.json["nodes"][node]
        mesh = draft.json["meshes"][record.pop("mesh")]
        plain = {number: editor.plain(mesh["primitives"][number], each.primitive) for number, each in own.items()}
        if lines := [raw for number, raw in enumerate(mesh["primitives"]) if number not in own]:
            record["mesh"] = draft.add("meshes", mesh | {"primitives": deepcopy(lines)})
        cut = cuts[node]
        shares = np.split(cut.pieces, np.cumsum([len(each.indices) for each in own.values()])[:-1])
        for piece in np.unique(cut.pieces).tolist():
            primitives = [
                editor.indexed(plain[number], each.indices[share == piece])
                for (number, each), share in zip(own.items(), shares, strict=True)
                if (share == piece).any()
            ]
            named = {"name": cut.names[piece]}
            editor.add_child(node, named | {"mesh": draft.add("meshes", mesh | named | {"primitives": primitives})})
    return editor.finished(), editor.origins


def _corners(document: Document, node: int, triangle_count: int) -> dict[int, Corners]:
    """Of each primitive that has triangles; none if the mesh cannot be cut."""
    record = document.nodes[node]
    if record.mesh is None or record.skin is not None or record.extensions.instancing:
        return {}
    corners = mesh_corners(document, record.mesh)
    is_plain = sum(len(each.indices) for each in corners.values()) == triangle_count
    return corners if is_plain and not any(each.targets for each in document.meshes[record.mesh].primitives) else {}
