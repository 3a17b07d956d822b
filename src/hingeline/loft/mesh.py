"""Painted triangles."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto

import numpy as np

from hingeline.common.arrays import Floats, Ints

AFT, RIGHT, UP = np.eye(3)
MIRROR = np.array([1.0, -1.0, 1.0])


class Paint(IntEnum):
    BODY = auto()
    STRIPE = auto()
    ACCENT = auto()
    DECK = auto()
    SEAM = auto()
    GLASS = auto()
    BLACK = auto()
    METAL = auto()
    BURNT = auto()
    CLEAR = auto()
    TRIM = auto()
    SCREEN = auto()
    SUIT = auto()
    SKIN = auto()


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles run anticlockwise as seen from outside, and each has one paint."""

    points: Floats
    normals: Floats
    triangles: Ints
    paints: Ints

    def mirrored(self) -> "Mesh":
        return Mesh(self.points * MIRROR, self.normals * MIRROR, self.triangles[:, ::-1], self.paints)

    def with_twin(self, mirrored: bool = True) -> "Mesh":
        return joined([self, self.mirrored()]) if mirrored else self

    def inside_out(self) -> "Mesh":
        return replace(self, normals=-self.normals, triangles=self.triangles[:, ::-1])

    def without(self, paint: Paint) -> "Mesh":
        return replace(self, triangles=self.triangles[self.paints != paint], paints=self.paints[self.paints != paint])

    def turned(self, pivot: Floats, axis: Floats, angle: float) -> "Mesh":
        normals = turned(self.normals, np.zeros(3), axis, angle)
        return replace(self, points=turned(self.points, pivot, axis, angle), normals=normals)


NOTHING = Mesh(np.empty((0, 3)), np.empty((0, 3)), np.empty((0, 3), np.int64), np.empty(0, np.int64))


def turned(points: Floats, pivot: Floats, axis: Floats, angle: float) -> Floats:
    """Right-handed about a line (Rodrigues)."""
    x, y, z = axis
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.asarray(points + (points - pivot) @ (np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross).T)


def joined(meshes: Iterable[Mesh]) -> Mesh:
    meshes = [NOTHING, *meshes]
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.paints for mesh in meshes]),
    )


def unit(vectors: Floats) -> Floats:
    """A vector of no length comes out pointing up, so that every normal is valid."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 0.0, vectors / np.maximum(lengths, 1e-300), UP)


def smooth_normals(grid: Floats, *, closed: bool = False) -> Floats:
    """The area-weighted normals of a (rows, columns, 3) grid. When `closed`, its last column repeats its first."""
    quads = np.cross(grid[1:, 1:] - grid[:-1, :-1], grid[:-1, 1:] - grid[1:, :-1])
    normals = np.zeros_like(grid)
    for rows in (slice(None, -1), slice(1, None)):
        normals[rows, :-1] += quads
        normals[rows, 1:] += quads
    if closed:
        normals[:, 0] = normals[:, -1] = normals[:, 0] + normals[:, -1]
    return unit(normals)


def sheet(grid: Floats, paints: Paint | Ints, normals: Floats | None = None) -> Mesh:
    """A grid's quads, facing along (down the rows) × (along the columns). A quad whose paint is 0 is left out."""
    index = np.arange(grid.size // 3).reshape(grid.shape[:2])
    corners = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    quad_paints = np.broadcast_to(np.asarray(paints, np.int64), corners.shape[:2])
    normals = smooth_normals(grid) if normals is None else normals
    return _from_quads(grid, normals, corners[quad_paints > 0], quad_paints[quad_paints > 0])


def flat_quads(corners: Floats, paint: Paint) -> Mesh:
    """Separate quads from their (count, 4, 3) corners, each anticlockwise."""
    normals = unit(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
    index = np.arange(4 * len(corners)).reshape(-1, 4)
    return _from_quads(corners, normals.repeat(4, axis=0), index, np.full(len(corners), paint))


def _from_quads(points: Floats, normals: Floats, quads: Ints, paints: Ints) -> Mesh:
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), triangles, paints.repeat(2))
