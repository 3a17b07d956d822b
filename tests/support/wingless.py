"""Meshes that are no aeroplanes, as [aft, right, up] triangles."""

import json

import numpy as np

from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.parse import split_glb
from tests.support.bare_models import WORLD_FROM_DRAWING
from tests.support.rigs import AFT, UP, both, drum, lofted, slab


def box(length=1.0, width=1.0, height=1.0, at=(0, 0, 0)):
    ring = np.array([[0, -1, -1], [0, 1, -1], [0, 1, 1], [0, -1, 1]])
    return lofted(ring - AFT, ring + AFT) * [length, width, height] / 2 + at


def helicopter():
    """By node name. Its rotor has a blade to the front and one to the back."""
    cabin, boom = box(3, 1.6, 1.6), box(5, 0.3, 0.3, at=(4, 0, 0.3))
    skids, mast = both(box(2.6, 0.1, 0.1, at=(0, 0.9, -1.2))), drum(np.array([0, 0, 1.1]), UP, 0.1, 0.6)
    blades = np.concatenate([box(9, 0.3, 0.04, at=(0, 0, 1.4)), drum(np.array([0, 0, 1.4]), UP, 0.3, 0.1)])
    return {"Body": np.concatenate([cabin, boom, skids, mast, slab([6, 0, 0.3], [6.3, 0, 1.2], 0.4)]), "Rotor": blades}


def saved_as_lines(path, triangles, mode=3):
    """A .gltf of the triangles' corners, as a line strip or (mode 0) as points."""
    builder = Builder()
    builder.node("Wire", mesh=builder.mesh(PrimitiveData(triangles @ WORLD_FROM_DRAWING.T)))
    text, binary = split_glb(builder.glb(), path.name)
    gltf = json.loads(bytes(text))
    gltf["meshes"][0]["primitives"][0]["mode"], gltf["buffers"][0]["uri"] = mode, "wire.bin"
    path.with_name("wire.bin").write_bytes(binary)
    path.write_text(json.dumps(gltf), encoding="utf-8")
    return path
