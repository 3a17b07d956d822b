"""Edit meshes in a copy of a document. Existing nodes, meshes and accessors keep their indices."""

import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace

import msgspec
import numpy as np
from msgspec import structs

from hingeline.common.arrays import Floats, Ints
from hingeline.common.geometry import unit
from hingeline.gltf.accessors import DTYPES, Accessors, DracoMesh, as_floats, decode_draco
from hingeline.gltf.build import INDICES, VERTICES, Draft
from hingeline.gltf.document import Document, read_tree
from hingeline.gltf.parse import Json, json_list
from hingeline.gltf.scene import TriangleCorners, instance_matrices, triangle_count
from hingeline.gltf.schema import DRACO, INSTANCING, Gltf, Mesh, Primitive, PrimitiveExtensions
from hingeline.gltf.transforms import decompose

_QUANTIZED = re.compile("POSITION|NORMAL|TANGENT|TEXCOORD_")


def mesh_corners(document: Document, mesh: int) -> dict[int, TriangleCorners]:
    """The corners of each of a mesh's primitives that has triangles, by the primitive's index."""
    return {
        number: TriangleCorners(document, primitive, f"meshes[{mesh}].primitives[{number}]")
        for number, primitive in enumerate(document.meshes[mesh].primitives)
        if triangle_count(document, primitive)
    }


def pose_json(matrix: Floats) -> Json:
    return dict(zip(("translation", "rotation", "scale"), (each.tolist() for each in decompose(matrix)), strict=True))


class Editor:
    """Collects changes in `draft`. `finished()` gives the new document."""

    def __init__(self, document: Document, primitives: Iterable[Primitive] = ()) -> None:
        """`primitives` are those whose attributes will be read."""
        self.document, self.draft = document, Draft(deepcopy(document.json))
        self.origins: dict[int, int] = {}
        """The parent of each new node."""
        self._decoded = _decode_all_attributes(document, primitives)

    def add_child(self, parent: int, record: Json) -> int:
        child = self.draft.add("nodes", record)
        self.draft.json["nodes"][parent].setdefault("children", []).append(child)
        self.origins[child] = parent
        return child

    def values(self, primitive: Primitive, semantic: str, rows: Ints | None = None) -> Floats:
        """An attribute of all vertices, or of some."""
        accessor, draco = primitive.attributes[semantic], primitive.extensions.draco
        record = self.document.gltf.accessors[accessor]
        if draco and semantic in draco.attributes:
            stored = self._decoded[draco.buffer_view].attributes[draco.attributes[semantic]]
        else:
            stored = self.document.accessors.stored(accessor, record.type)
        if rows is not None:
            stored = np.take(stored, rows, axis=0, mode="clip") if len(stored) else np.zeros((*rows.shape, 1))
        return np.nan_to_num(as_floats(stored, record.normalized))

    def add_attribute(self, semantic: str, values: Floats) -> int:
        return self.draft.add_accessor(values, "<u2" if semantic.startswith("JOINTS_") else "<f4", VERTICES)

    def plain(self, raw: Json, primitive: Primitive) -> Json:
        """A primitive's JSON as an uncompressed triangle list, ready for `indexed`."""
        plain = without_draco(raw)
        if draco := primitive.extensions.draco:
            for semantic in (semantic for semantic in primitive.attributes if semantic in draco.attributes):
                plain["attributes"][semantic] = self.add_attribute(semantic, self.values(primitive, semantic))
        return plain

    def indexed(self, plain: Json, indices: Ints) -> Json:
        """A copy of a primitive's JSON, with new indices."""
        dtype = "<u2" if indices.max() < 0xFFFF else "<u4"
        return deepcopy(plain) | {"indices": self.draft.add_accessor(indices.ravel(), dtype, INDICES)}

    def spell_out_instances(self, node: int) -> None:
        """Give each instance of a node's mesh a child node of its own."""
        record = self.draft.json["nodes"][node]
        drawn = {key: record.pop(key) for key in ("mesh", "weights") if key in record}
        del record["extensions"][INSTANCING]
        for matrix in instance_matrices(self.document, self.document.nodes[node]):
            self.add_child(node, drawn | pose_json(matrix))

    def finished(self) -> Document:
        draft, original = self.draft, self.document
        buffers = list(original.buffers)
        if draft.binary:
            buffer = draft.add("buffers", {"byteLength": len(draft.binary)})
            buffers.append(bytes(draft.binary))
            for view in draft.json["bufferViews"][len(original.gltf.buffer_views) :]:
                view["buffer"] = buffer
        gltf = msgspec.convert(draft.json, Gltf, strict=False)
        document = replace(original, json=draft.json, gltf=gltf, tree=read_tree(gltf, original.name), buffers=buffers)
        document.draco = original.draco
        return document


def decompressed(document: Document) -> Document:
    """Without Draco or quantized vertices, which engines read only with a plug-in or not at all."""
    primitives = [primitive for mesh in document.meshes for primitive in mesh.primitives]
    editor = Editor(document, [primitive for primitive in primitives if primitive.has_faces])
    for mesh, raw_mesh in zip(document.meshes, json_list(editor.draft.json, "meshes"), strict=True):
        for number, primitive in enumerate(mesh.primitives):
            raw = raw_mesh["primitives"][number]
            if primitive.extensions.draco:
                if primitive.has_faces and triangle_count(document, primitive):
                    faces = document.draco[primitive.extensions.draco.buffer_view].faces.astype(np.int64)
                    raw_mesh["primitives"][number] = editor.indexed(editor.plain(raw, primitive), faces)
            else:
                for attributes in (raw.get("attributes", {}), *json_list(raw, "targets")):
                    _dequantize(editor, attributes, is_morph_target=attributes is not raw.get("attributes"))
    return editor.finished()


def _dequantize(editor: Editor, attributes: Json, is_morph_target: bool) -> None:
    for semantic, index in attributes.items():
        if _QUANTIZED.match(semantic) and DTYPES[editor.document.gltf.accessors[index].component_type] != "<f4":
            values = editor.values(Primitive(attributes={semantic: index}), semantic)
            if semantic in ("NORMAL", "TANGENT") and values.shape[1] >= 3 and not is_morph_target:
                values[:, :3] = unit(values[:, :3], (0.0, 1.0, 0.0))
            attributes[semantic] = editor.add_attribute(semantic, values)


def without_draco(raw: Json) -> Json:
    """A copy of a primitive's JSON, as a list of triangles without Draco."""
    plain = {key: deepcopy(value) for key, value in raw.items() if key not in ("mode", "extensions")}
    extensions = {key: value for key, value in raw.get("extensions", {}).items() if key != DRACO}
    return plain | ({"extensions": extensions} if extensions else {})


def _decode_all_attributes(document: Document, primitives: Iterable[Primitive]) -> dict[int, DracoMesh]:
    """The reader decodes only a few Draco attributes, so each one is requested here as a POSITION."""
    asked = []
    for primitive in primitives:
        if draco := primitive.extensions.draco:
            every = structs.replace(draco, attributes={f"POSITION{n}": n for n in draco.attributes.values()})
            asked.append(structs.replace(primitive, extensions=PrimitiveExtensions(every)))
    gltf = structs.replace(document.gltf, meshes=[Mesh(primitives=asked)])
    return decode_draco(Accessors(gltf, document.buffers, document.name))
