"""Triangle meshes with a colour per triangle: built from grids, ovals and profiles, and painted by region."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import product

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints, Triple
from hingeline.common.geometry import rotate_points, unit

AFT, RIGHT, UP = np.eye(3)
MIRROR = np.array([1.0, -1.0, 1.0])

Profile = Sequence[tuple[float, float]] | Floats
"""Pairs of (distance along the axis, radius). The surface faces outward where the distance increases."""

Border = Callable[[Floats], Floats]
"""A signed distance function of points, which is positive on the painted side."""


class Paint(IntEnum):
    """A triangle's colour and material. A livery may paint over those before SEAM."""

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
class PaintedMesh:
    """Triangles run anticlockwise as seen from outside, and each has one paint."""

    points: Floats
    normals: Floats
    triangles: Ints
    paints: Ints

    def mirrored(self) -> "PaintedMesh":
        return PaintedMesh(self.points * MIRROR, self.normals * MIRROR, self.triangles[:, ::-1], self.paints)

    def with_twin(self, mirrored: bool = True) -> "PaintedMesh":
        """The mesh together with its mirror image across the centreline, if `mirrored`."""
        return join_meshes([self, self.mirrored()]) if mirrored else self

    def inside_out(self) -> "PaintedMesh":
        return replace(self, normals=-self.normals, triangles=self.triangles[:, ::-1])

    def without(self, paint: Paint) -> "PaintedMesh":
        return replace(self, triangles=self.triangles[self.paints != paint], paints=self.paints[self.paints != paint])

    def turned(self, pivot: Floats, axis: Floats, angle: float) -> "PaintedMesh":
        normals = rotate_points(self.normals, np.zeros(3), axis, angle)
        return replace(self, points=rotate_points(self.points, pivot, axis, angle), normals=normals)


NO_MESH = PaintedMesh(np.empty((0, 3)), np.empty((0, 3)), np.empty((0, 3), np.int64), np.empty(0, np.int64))


def join_meshes(meshes: Iterable[PaintedMesh]) -> PaintedMesh:
    meshes = [NO_MESH, *meshes]
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    return PaintedMesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.paints for mesh in meshes]),
    )


def unit_or_up(vectors: Floats) -> Floats:
    """Unit vectors. One of no length points up, so that a degenerate shape still has valid normals and axes."""
    return unit(vectors, UP)


def smooth_normals(grid: Floats, *, closed: bool = False) -> Floats:
    """The area-weighted normals of a (rows, columns, 3) grid. When `closed`, its last column repeats its first."""
    quads = np.cross(grid[1:, 1:] - grid[:-1, :-1], grid[:-1, 1:] - grid[1:, :-1])
    normals = np.zeros_like(grid)
    for rows in (slice(None, -1), slice(1, None)):
        normals[rows, :-1] += quads
        normals[rows, 1:] += quads
    if closed:
        normals[:, 0] = normals[:, -1] = normals[:, 0] + normals[:, -1]
    return unit_or_up(normals)


def grid_mesh(grid: Floats, paints: Paint | Ints, normals: Floats | None = None) -> PaintedMesh:
    """A grid's quads, with normals along (row direction) × (column direction). A quad whose paint is 0 is left out."""
    index = np.arange(grid.size // 3).reshape(grid.shape[:2])
    corners = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    quad_paints = np.broadcast_to(np.asarray(paints, np.int64), corners.shape[:2])
    normals = smooth_normals(grid) if normals is None else normals
    return _from_quads(grid, normals, corners[quad_paints > 0], quad_paints[quad_paints > 0])


def flat_quads(corners: Floats, paint: Paint) -> PaintedMesh:
    """Separate quads from their (count, 4, 3) corners, each anticlockwise."""
    normals = unit_or_up(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
    index = np.arange(4 * len(corners)).reshape(-1, 4)
    return _from_quads(corners, normals.repeat(4, axis=0), index, np.full(len(corners), paint))


def _from_quads(points: Floats, normals: Floats, quads: Ints, paints: Ints) -> PaintedMesh:
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return PaintedMesh(points.reshape(-1, 3), normals.reshape(-1, 3), triangles, paints.repeat(2))


def superellipse(sides: int, exponent: float | Floats = 2.0) -> tuple[Floats, Floats]:
    """The two coordinates round a unit superellipse, from (1, 0) through (0, 1) and back to the start."""
    angles = np.linspace(0.0, 2 * np.pi, sides + 1)
    cos, sin = np.cos(angles).round(15), np.sin(angles).round(15)
    radius = (np.abs(cos) ** exponent + np.abs(sin) ** exponent) ** (-1 / exponent)
    return radius * cos, radius * sin


def ring_loft(
    centres: Floats, first: Floats, second: Floats, paint: Paint, sides: int, exponent: float = 2.0
) -> PaintedMesh:
    """A surface through ovals with these semi-axes. It faces outward where the centres run along second × first."""
    cos, sin = superellipse(sides, exponent)
    grid = centres[:, None] + first[:, None] * cos[:, None] + second[:, None] * sin[:, None]
    return grid_mesh(grid, paint, smooth_normals(grid, closed=True))


def perpendicular(axis: Floats) -> Floats:
    """The unit vector perpendicular to the axis that points most nearly aft."""
    guide = AFT if abs(axis @ AFT) < 0.99 else RIGHT
    return unit_or_up(guide - axis * (guide @ axis))


def revolve(origin: Floats, axis: Floats, profile: Profile, paint: Paint, sides: int = 20) -> PaintedMesh:
    """The surface of revolution of a profile."""
    along, radii = np.asarray(profile).T[:, :, None]
    first = perpendicular(axis)
    return ring_loft(origin + along * axis, radii * first, radii * np.cross(first, axis), paint, sides)


def dome(length: float, radius: float, steps: int = 6) -> Floats:
    """The profile of half an ellipsoid, from its tip at -length to its rim at 0."""
    angles = np.linspace(0.0, np.pi / 2, steps + 1)
    return np.column_stack([-length * np.cos(angles), radius * np.sin(angles)])


def rod(start: Floats, end: Floats, chords: tuple[float, float], thickness: float, paint: Paint) -> PaintedMesh:
    """A closed bar of oval section. Its chord runs aft, and `thickness` is a fraction of the chord."""
    axis = unit_or_up(end - start)
    first = perpendicular(axis)
    second = np.cross(first, axis) * thickness
    centres, halves = np.array([start, start, end, end]), np.array([0.0, *chords, 0.0])[:, None] / 2
    spans = (slice(0, 2), slice(1, 3), slice(2, 4))
    return join_meshes(
        ring_loft(centres[span], halves[span] * first, halves[span] * second, paint, 10) for span in spans
    )


def block(low: Triple, high: Triple, paint: Paint) -> PaintedMesh:
    """A box between two corners."""
    corners = np.array(list(product(*zip(low, high, strict=True))))
    faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return flat_quads(corners[faces], paint)


def half_space(point: Floats, direction: Floats) -> Border:
    """The side of the plane through `point` that `direction` points to."""
    return lambda points: (points - point) @ direction


def painted(mesh: PaintedMesh, paint: Paint, borders: Sequence[Border]) -> PaintedMesh:
    """Paint what lies inside all the borders, cutting triangles along them. Seams and glass keep their paint."""
    inside = mesh.paints < Paint.SEAM
    for border in borders:
        inside &= (border(mesh.points) > 0.0)[mesh.triangles].any(axis=1)
    for border in borders:
        if inside.any():
            mesh, inside = _split_along_border(mesh, border(mesh.points), inside)
    return replace(mesh, paints=np.where(inside, paint, mesh.paints))


def _split_along_border(mesh: PaintedMesh, levels: Floats, inside: Bools) -> tuple[PaintedMesh, Bools]:
    """Split the `inside` triangles' edges where the level is zero, and their neighbours', to avoid cracks."""
    count, triangles, paints = len(mesh.points), mesh.triangles, mesh.paints
    starts, ends = triangles[inside].ravel(), triangles[inside][:, [1, 2, 0]].ravel()
    crossing = levels[starts] * levels[ends] < 0.0
    keys = np.unique(np.minimum(starts, ends)[crossing] * count + np.maximum(starts, ends)[crossing])
    low, high = np.divmod(keys, count)
    share = (levels[low] / (levels[low] - levels[high]))[:, None]
    points = np.concatenate([mesh.points, mesh.points[low] * (1 - share) + mesh.points[high] * share])
    normals = np.concatenate([mesh.normals, unit_or_up(mesh.normals[low] * (1 - share) + mesh.normals[high] * share)])
    on_cut_edge = np.zeros(len(points), np.bool_)
    on_cut_edge[low] = True
    for _ in range(2):  # a border crosses at most two edges of a triangle
        near = np.flatnonzero(on_cut_edge[triangles.T].any(axis=0))
        starts, ends = triangles[near], triangles[near][:, [1, 2, 0]]
        edge_keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
        found = np.searchsorted(keys, edge_keys)
        is_cut = (np.take(keys, found, mode="clip") == edge_keys) & (np.maximum(starts, ends) < count)
        rows = np.flatnonzero(is_cut.any(axis=1))
        edge, split = is_cut[rows].argmax(axis=1), near[rows]
        middle = count + found[rows, edge]
        first, second, opposite = (triangles[split, (edge + step) % 3] for step in range(3))
        triangles = np.concatenate([triangles, np.column_stack([middle, second, opposite])])
        triangles[split] = np.column_stack([first, middle, opposite])
        paints, inside = np.concatenate([paints, paints[split]]), np.concatenate([inside, inside[split]])
    levels = np.concatenate([levels, np.zeros(len(keys))])
    return PaintedMesh(points, normals, triangles, paints), inside & (levels[triangles.T].sum(axis=0) > 0.0)
