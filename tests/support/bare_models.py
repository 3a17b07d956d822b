"""Triangle soups saved as glTF files, as an artist might export them."""

import numpy as np

from hingeline.gltf.build import Builder, PrimitiveData

WORLD_FROM_DRAWING = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])
AXES = {"forward": "-Z", "up": "+Y"}


def saved(path, turn=WORLD_FROM_DRAWING, **meshes):
    """Each keyword is a node's name, and its triangles as [aft, right, up]."""
    builder = Builder()
    for name, triangles in meshes.items():
        builder.node(name, mesh=builder.mesh(PrimitiveData(np.asarray(triangles) @ turn.T)))
    path.write_bytes(builder.glb())
    return path
