"""A mesh primitive as triangles: which vertices make each one, and the vertices' values."""

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.gltf.accessors import WIDTHS, Stored, as_floats
from hingeline.gltf.document import Document
from hingeline.gltf.schema import FAN, TRIANGLES, Primitive


def stated_triangles(document: Document, primitive: Primitive) -> int:
    """From the JSON alone."""
    if not primitive.has_faces:
        return 0
    counted = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    count = document.gltf.accessors[counted].count
    return count // 3 if primitive.mode == TRIANGLES else max(count - 2, 0)


def actual_triangles(document: Document, primitive: Primitive) -> int:
    """Draco data need not agree with its accessors."""
    if (draco := primitive.extensions.draco) and primitive.has_faces:
        return len(document.draco[draco.buffer_view].faces)
    return stated_triangles(document, primitive)


def corner_indices(indices: Ints, mode: int) -> Ints:
    """(n, 3), all wound the same way."""
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    if mode == FAN:
        return np.column_stack([indices[1:-1], indices[2:], np.full(len(indices) - 2, indices[0])])
    corners = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    corners[1::2] = corners[1::2][:, [0, 2, 1]]
    return corners


class Corners:
    """The values at each triangle's corners. Work follows the triangles, however many vertices the accessors hold."""

    def __init__(self, document: Document, primitive: Primitive, place: str) -> None:
        self.document, self.primitive, self.place = document, primitive, place
        vertex_count = len(self._stored("POSITION", "VEC3"))
        if draco := primitive.extensions.draco:
            corners = document.draco[draco.buffer_view].faces.astype(np.int64)
        elif primitive.indices is None:
            corners = corner_indices(np.arange(vertex_count), primitive.mode)
        else:
            indices = document.accessors.stored(primitive.indices, "SCALAR")[:, 0]
            corners = corner_indices(indices.astype(np.int64), primitive.mode)
        if corners.size and (corners.min() < 0 or corners.max() >= vertex_count):
            document.warn(f"{place} has triangles with vertices that do not exist; they are left out.")
            corners = corners[((corners >= 0) & (corners < vertex_count)).all(axis=1)]
        self.indices, self.vertex_count = corners, vertex_count

    def attribute(self, semantic: str, kind: str) -> Floats:
        """(n, 3, width)"""
        return self._gather(self._stored(semantic, kind), self.primitive.attributes[semantic])

    def positions(self, morph_weights: list[float]) -> Floats:
        """(n, 3, 3), in the mesh's own space."""
        positions = self.attribute("POSITION", "VEC3")
        for weight, target in zip(morph_weights, self.primitive.targets, strict=False):
            if weight and (index := target.get("POSITION")) is not None:
                positions += weight * self._gather(self.document.accessors.stored(index, "VEC3"), index)
        return positions

    def _stored(self, semantic: str, kind: str) -> Stored:
        draco = self.primitive.extensions.draco
        if not draco or semantic not in draco.attributes:
            return self.document.accessors.stored(self.primitive.attributes[semantic], kind)
        values = self.document.draco[draco.buffer_view].attributes[draco.attributes[semantic]]
        if values.shape[1:] != (WIDTHS[kind],):
            raise HingelineError(
                f"{self.document.name}: the Draco {semantic} of {self.place} is not {kind}. Export the model again."
            )
        return values

    def _gather(self, stored: Stored, accessor: int) -> Floats:
        if len(stored) < self.vertex_count:
            raise HingelineError(
                f"{self.document.name}: accessors[{accessor}] is shorter than the positions of {self.place}. "
                "Export the model again."
            )
        return as_floats(stored[self.indices], self.document.gltf.accessors[accessor].normalized)
