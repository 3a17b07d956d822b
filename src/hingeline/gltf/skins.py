"""Linear blend skinning, in the pose that the file was saved in."""

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.gltf.document import Document
from hingeline.gltf.primitives import Corners
from hingeline.gltf.schema import Primitive

BATCH = 4096  # triangles at a time: bounds the working memory, and is too few for BLAS to start threads


def joint_sets(primitive: Primitive) -> list[int]:
    """Each set holds four joints a vertex."""
    return [n for n in range(4) if {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= primitive.attributes.keys()]


class PosedSkin:
    def __init__(self, document: Document, index: int, world: Floats) -> None:
        skin = document.skins[index]
        self.joints: Ints = np.array(skin.joints, dtype=np.int64)
        self.matrices = world[self.joints]
        if skin.inverse_bind_matrices is not None:
            if document.gltf.accessors[skin.inverse_bind_matrices].count < len(self.joints):
                raise HingelineError(
                    f"{document.name}: skins[{index}] has fewer bind matrices than joints. Export the model again."
                )
            by_column = document.accessors.floats(skin.inverse_bind_matrices, "MAT4", np.arange(len(self.joints)))
            self.matrices = self.matrices @ by_column.reshape(-1, 4, 4).transpose(0, 2, 1)
        self.mirrored: Bools = np.linalg.det(self.matrices[:, :3, :3]) < 0

    def deform(self, corners: Corners, positions: Floats) -> tuple[Floats, Ints]:
        """World triangles, and for each the node of the joint that moves it most."""
        sets = joint_sets(corners.primitive)
        slots = np.concatenate([corners.attribute(f"JOINTS_{n}", "VEC4").astype(np.int32) for n in sets], axis=-1)
        weights = np.concatenate([corners.attribute(f"WEIGHTS_{n}", "VEC4") for n in sets], axis=-1)
        unknown = (slots < 0) | (slots >= len(self.joints))
        slots[unknown], weights[unknown] = 0, 0.0
        weights[weights.sum(axis=-1) == 0, 0] = 1.0  # as three.js does
        weights /= weights.sum(axis=-1, keepdims=True)
        triangles, leaders = np.empty_like(positions), np.empty(len(positions), dtype=np.int64)
        for start in range(0, len(positions), BATCH):
            batch = slice(start, start + BATCH)
            blend = np.einsum("tcj,tcjab->tcab", weights[batch], self.matrices[:, :3][slots[batch]])
            triangles[batch] = np.einsum("tcab,tcb->tca", blend[..., :3], positions[batch]) + blend[..., 3]
            leaders[batch] = _heaviest(slots[batch], weights[batch])
        flipped = self.mirrored[leaders]
        triangles[flipped] = triangles[flipped][:, [0, 2, 1]]
        return triangles, self.joints[leaders]


def _heaviest(slots: Ints, weights: Floats) -> Ints:
    """The slot with the most weight, summed over each triangle's corners."""
    slots, weights = slots.reshape(len(slots), -1), weights.reshape(len(slots), -1)
    totals = np.stack([(weights * (slots == slot[:, None])).sum(axis=1) for slot in slots.T], axis=1)
    heaviest: Ints = slots[np.arange(len(slots)), totals.argmax(axis=1)]
    return heaviest
