"""Small glTF files, built in code."""

import base64
import io
import json
import zipfile

import numpy as np

from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.clips import Channel
from hingeline.gltf.images import one_pixel_png
from hingeline.gltf.parse import split_glb
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
# Wound anticlockwise from outside; its volume is 1/6.
TETRAHEDRON = np.vstack([np.zeros(3), np.eye(3)]), np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
QUARTER_TURN_Z = (0, 0, 0.5**0.5, 0.5**0.5)
RED_PNG = one_pixel_png((255, 0, 0))


def one_mesh(positions=TRIANGLE, indices=None, **node):
    builder = Builder()
    builder.node("mesh", mesh=builder.mesh(PrimitiveData(positions, indices)), **node)
    return builder


def primitive_of(builder, mesh=0):
    return builder.json["meshes"][mesh]["primitives"][0]


def load(builder):
    return read_bytes(builder.glb(), "model.glb")


def scene_of(builder):
    return Scene(load(builder))


def json_of(glb):
    return json.loads(bytes(split_glb(glb, "model.glb")[0]))


def signed_volume(triangles):
    return np.linalg.det(triangles).sum() / 6


def as_gltf(builder, uri=None):
    """JSON text whose buffer is at `uri`, or inside it."""
    content = json_of(builder.glb())
    inline = "data:application/octet-stream;base64," + base64.b64encode(builder.binary).decode()
    content["buffers"][0]["uri"] = uri or inline
    return json.dumps(content, ensure_ascii=False).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), bytes(data), compression)
    return stream.getvalue()


def textured(uri):
    builder = Builder()
    material = builder.material("paint")
    builder.node(mesh=builder.mesh(PrimitiveData(TRIANGLE, material=material, uv=TRIANGLE[:, :2])))
    texture = builder.add("textures", {"source": builder.add("images", {"uri": uri})})
    builder.json["materials"][material]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": texture}
    return builder


def add_sparse(builder, accessor, rows, values):
    builder.json["accessors"][accessor]["sparse"] = {
        "count": len(rows),
        "indices": {"bufferView": builder.add_view(np.array(rows, "<u2").tobytes()), "componentType": 5123},
        "values": {"bufferView": builder.add_view(np.array(values, "<f4").tobytes())},
    }


def add_instances(builder, node, **attributes):
    accessors = {key: builder.add_accessor(values) for key, values in attributes.items()}
    builder.json["nodes"][node]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": accessors}}


def compress_with_meshopt(builder, accessor, values, mode, extension="EXT_meshopt_compression", filter="NONE"):
    import meshopt

    data = meshopt.encode_gltf_buffer(values, mode, version=int(extension.startswith("KHR")))
    builder.json.setdefault("buffers", [{}, {"byteLength": 1 << 16, "extensions": {extension: {"fallback": True}}}])
    builder.json["extensionsUsed"] = builder.json["extensionsRequired"] = [extension]
    packed = {"buffer": 0, "byteOffset": builder.add_bytes(data), "byteLength": len(data), "count": len(values)}
    packed |= {"byteStride": values.nbytes // len(values), "mode": mode, "filter": filter}
    view = builder.json["bufferViews"][builder.json["accessors"][accessor]["bufferView"]]
    view |= {"buffer": 1, "extensions": {extension: packed}}


def draco_model(positions, faces, damage=bytes):
    import DracoPy

    builder = one_mesh(positions, faces)
    data = DracoPy.encode(np.asarray(positions, float), np.asarray(faces), quantization_bits=16, compression_level=7)
    packed = {"bufferView": builder.add_view(damage(data)), "attributes": {"POSITION": 0}}
    primitive_of(builder)["extensions"] = {"KHR_draco_mesh_compression": packed}
    builder.json["extensionsUsed"] = builder.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    for accessor in builder.json["accessors"]:
        del accessor["bufferView"]
    return builder


def every_feature():
    """One file with all that the reader knows, except Draco."""
    builder = textured("data:image/png;base64," + base64.b64encode(RED_PNG).decode())
    add_sparse(builder, 0, [1], [[2, 0, 0]])
    root = builder.node("root", matrix=np.diag([2.0, 1, -1, 1]), extras={"kind": "aileron"})
    bone = builder.node("bone", parent=root, translation=(1, 0, 0), rotation=QUARTER_TURN_Z, scale=(1, 2, 1))
    skinned = PrimitiveData(TRIANGLE, joints=[[0, 1, 0, 0]] * 3, weights=[[0.25, 0.75, 0, 0]] * 3)
    builder.node("skinned", mesh=builder.mesh(skinned), skin=builder.skin([root, bone], [np.eye(4)] * 2))
    solid = builder.mesh(PrimitiveData(*TETRAHEDRON))
    primitive = primitive_of(builder, solid)
    compress_with_meshopt(builder, primitive["attributes"]["POSITION"], TETRAHEDRON[0].astype("<f4"), "ATTRIBUTES")
    compress_with_meshopt(builder, primitive["indices"], TETRAHEDRON[1].ravel().astype("<u2"), "TRIANGLES")
    primitive |= {"mode": 5, "targets": [{"POSITION": builder.add_accessor(np.ones((4, 3)))}]}
    builder.json["meshes"][solid]["weights"] = [0.5]
    copies = builder.node("copies", parent=bone, mesh=solid)
    add_instances(builder, copies, TRANSLATION=np.eye(3), ROTATION=[QUARTER_TURN_Z] * 3)
    channels = [
        Channel(bone, "rotation", [0, 1], [(0, 0, 0, 1), QUARTER_TURN_Z]),
        Channel(root, "translation", [0, 2], np.eye(3)[:2], "CUBICSPLINE", np.ones((2, 2, 3))),
    ]
    builder.clip("gear", channels)
    return builder
