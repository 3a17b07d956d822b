"""Read one file with Assimp, and write its scene as plain values to standard output. assimp.py runs it as a script."""

import os
import pickle
import sys
from typing import Any

import assimp_py

from hingeline.gltf.subprocesses import limit_memory

_STEPS = (
    assimp_py.Process_Triangulate
    | assimp_py.Process_JoinIdenticalVertices
    | assimp_py.Process_GlobalScale  # by an FBX file's unit
    | assimp_py.Process_TransformUVCoords
    | assimp_py.Process_FlipUVs  # glTF's texture origin is at the top
)


def _plain_mesh(mesh: Any) -> dict[str, Any]:
    return {
        "positions": bytes(mesh.vertices),
        "indices": bytes(mesh.indices or b""),
        "normals": bytes(mesh.normals or b""),
        "uv": bytes(mesh.texcoords[0]) if mesh.texcoords else b"",
        "colours": bytes(mesh.colors[0]) if mesh.colors else b"",
        "material": mesh.material_index,
    }


def _plain_nodes(root: Any) -> list[tuple[str, int | None, Any, list[int]]]:
    """Each node's name, parent, matrix and meshes, parents first."""
    nodes: list[tuple[Any, int | None]] = [(root, None)]
    for index, (node, _) in enumerate(nodes):
        nodes += [(child, index) for child in node.children]
    return [(node.name, parent, node.transformation, list(node.mesh_indices or ())) for node, parent in nodes]


def main() -> None:
    output_bytes, path = pickle.load(sys.stdin.buffer)
    limit_memory(output_bytes)
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that Assimp prints is taken for the reply
    reply: object
    try:
        scene: Any = assimp_py.import_file(path, _STEPS)
        reply = _plain_nodes(scene.root_node), [_plain_mesh(mesh) for mesh in scene.meshes], scene.materials
    except (RuntimeError, ValueError) as error:
        reply = str(error)
    with output:
        pickle.dump(reply, output)


if __name__ == "__main__":
    main()
