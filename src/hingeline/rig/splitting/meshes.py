"""Give each piece of a cut mesh a child node of its own, in a copy of the model. All else keeps its index."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

import msgspec
import numpy as np
from msgspec import structs

from hingeline.arrays import Ints
from hingeline.gltf.accessors import Accessors, as_floats
from hingeline.gltf.document import Document
from hingeline.gltf.draco import DracoMesh, decode_draco
from hingeline.gltf.draft import INDICES, VERTICES, Draft
from hingeline.gltf.parse import Json
from hingeline.gltf.primitives import Corners, actual_triangles
from hingeline.gltf.scene import Scene
from hingeline.gltf.schema import DRACO, Gltf, Mesh, Primitive, PrimitiveExtensions
from hingeline.gltf.tree import read_tree
from hingeline.rig.splitting.cuts import Cut


def split_meshes(scene: Scene, cuts: Mapping[int, Cut]) -> tuple[Document, dict[int, int]]:
    """The new model, and the file's own node for each new one. Skinned, morphed and instanced meshes stay whole."""
    document = scene.document
    corners = {node: found for node, cut in cuts.items() if (found := _corners(document, node, len(cut.pieces)))}
    if not corners:
        return document, {}
    draft, origins = Draft(deepcopy(document.json)), {}
    unpacked = _unpacked(document, [each.primitive for own in corners.values() for each in own.values()])
    for node, own in corners.items():
        record = draft.json["nodes"][node]
        mesh = draft.json["meshes"][record.pop("mesh")]
        plain = {number: _plain(draft, mesh["primitives"][number], each, unpacked) for number, each in own.items()}
        if lines := [raw for number, raw in enumerate(mesh["primitives"]) if number not in own]:
            record["mesh"] = draft.add("meshes", mesh | {"primitives": deepcopy(lines)})
        cut = cuts[node]
        shares = np.split(cut.pieces, np.cumsum([len(each.indices) for each in own.values()])[:-1])
        for piece in np.unique(cut.pieces).tolist():
            primitives = [
                _indexed(draft, plain[number], each.indices[share == piece])
                for (number, each), share in zip(own.items(), shares, strict=True)
                if (share == piece).any()
            ]
            named = {"name": cut.names[piece]}
            child = draft.add("nodes", named | {"mesh": draft.add("meshes", mesh | named | {"primitives": primitives})})
            record.setdefault("children", []).append(child)
            origins[child] = node
    return _as_document(draft, document), origins


def _corners(document: Document, node: int, triangle_count: int) -> dict[int, Corners]:
    """Of each primitive that has triangles; none if the mesh cannot be cut."""
    record = document.nodes[node]
    if record.mesh is None or record.skin is not None or record.extensions.instancing:
        return {}
    primitives = document.meshes[record.mesh].primitives
    corners = {
        number: Corners(document, primitive, f"meshes[{record.mesh}].primitives[{number}]")
        for number, primitive in enumerate(primitives)
        if actual_triangles(document, primitive)
    }
    is_plain = sum(len(each.indices) for each in corners.values()) == triangle_count
    return corners if is_plain and not any(primitive.targets for primitive in primitives) else {}


def _unpacked(document: Document, primitives: list[Primitive]) -> dict[int, DracoMesh]:
    """Every attribute of those that Draco packs. The reader decodes only positions, so each is asked for as one."""
    asked = []
    for primitive in primitives:
        if draco := primitive.extensions.draco:
            every = structs.replace(draco, attributes={f"POSITION{n}": n for n in draco.attributes.values()})
            asked.append(structs.replace(primitive, extensions=PrimitiveExtensions(every)))
    gltf = structs.replace(document.gltf, meshes=[Mesh(primitives=asked)])
    return decode_draco(Accessors(gltf, document.buffers, document.name))


def _plain(draft: Draft, raw: Json, corners: Corners, unpacked: Mapping[int, DracoMesh]) -> Json:
    """A primitive's JSON for a list of triangles that is indexed in the ordinary way."""
    plain = {key: deepcopy(value) for key, value in raw.items() if key not in ("mode", "extensions")}
    if draco := corners.primitive.extensions.draco:
        for semantic, accessor in corners.primitive.attributes.items():
            if semantic in draco.attributes:
                stored = unpacked[draco.buffer_view].attributes[draco.attributes[semantic]]
                values = np.nan_to_num(as_floats(stored, corners.document.gltf.accessors[accessor].normalized))
                dtype = "<u2" if semantic.startswith("JOINTS_") else "<f4"
                plain["attributes"][semantic] = draft.add_accessor(values, dtype, VERTICES)
    extensions = {key: value for key, value in raw.get("extensions", {}).items() if key != DRACO}
    return plain | ({"extensions": extensions} if extensions else {})


def _indexed(draft: Draft, plain: Json, indices: Ints) -> Json:
    dtype = "<u2" if indices.max() < 0xFFFF else "<u4"
    return deepcopy(plain) | {"indices": draft.add_accessor(indices.ravel(), dtype, INDICES)}


def _as_document(draft: Draft, original: Document) -> Document:
    buffer = draft.add("buffers", {"byteLength": len(draft.binary)})
    for view in draft.json["bufferViews"][len(original.gltf.buffer_views) :]:
        view["buffer"] = buffer
    gltf = msgspec.convert(draft.json, Gltf, strict=False)
    buffers = [*original.buffers, bytes(draft.binary)]
    document = replace(original, json=draft.json, gltf=gltf, tree=read_tree(gltf, original.name), buffers=buffers)
    document.draco = original.draco
    return document
