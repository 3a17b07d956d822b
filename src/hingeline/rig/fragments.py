"""Triangles that remember which of the model's they came from, and how planes divide them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.gltf.editing import Editor, without_draco
from hingeline.gltf.parse import Json
from hingeline.gltf.schema import Primitive

ON_PLANE = 1e-6
"""Lengths are in units of the aircraft's size."""

_SKINNING = ("JOINTS_", "WEIGHTS_")


@dataclass(frozen=True, eq=False)
class Fragments:
    points: Floats
    """(n, 3, 3), anticlockwise from outside."""
    sources: Ints
    """The model's triangle that gives each its material and attributes."""
    weights: Floats
    """(n, 3, 3): each corner's barycentric place in its source."""
    normals: Floats | None = None
    """(n, 3, 3), for new faces. Pieces of the skin keep their source's."""

    @staticmethod
    def whole(points: Floats, sources: Ints) -> "Fragments":
        return Fragments(points, sources, np.broadcast_to(np.eye(3), points.shape))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Ints | Bools) -> "Fragments":
        normals = None if self.normals is None else self.normals[rows]
        return Fragments(self.points[rows], self.sources[rows], self.weights[rows], normals)

    def turned(self, axes: Floats) -> "Fragments":
        """Into the axes that are the rows of `axes`. A mirror leaves the order of the corners as it is."""
        normals = None if self.normals is None else _turned(self.normals, axes)
        return replace(self, points=_turned(self.points, axes), normals=normals)


NO_FRAGMENTS = Fragments.whole(np.zeros((0, 3, 3)), np.zeros(0, np.int64))


def join_fragments(soups: Iterable[Fragments]) -> Fragments:
    """Of skin or of new faces, but not of both."""
    full = [soup for soup in soups if len(soup)]
    if len(full) < 2:
        return full[0] if full else NO_FRAGMENTS
    names = [field.name for field in fields(Fragments) if getattr(full[0], field.name) is not None]
    return Fragments(*(np.concatenate([getattr(soup, name) for soup in full]) for name in names))


def plane_distances(points: Floats, plane: Floats) -> Floats:
    """How far inside a plane (a, b, c, d) each point lies; exactly zero for one that is on it."""
    inside = points[..., 0] * plane[0] + points[..., 1] * plane[1] + points[..., 2] * plane[2] + plane[3]
    return np.where(np.abs(inside) < ON_PLANE, 0.0, inside)


def split_by_plane(soup: Fragments, plane: Floats) -> tuple[Fragments, Ints, Bools]:
    """The pieces, the row of `soup` that each came from, and whether each is inside the plane."""
    inside = plane_distances(soup.points, plane)
    has_in, has_out = inside.max(axis=1) > 0, inside.min(axis=1) < 0
    kept, crossing = np.flatnonzero(~(has_in & has_out)), np.flatnonzero(has_in & has_out)
    is_in = inside[crossing] > 0
    lone = np.where(is_in[:, 0] == is_in[:, 1], 2, np.where(is_in[:, 0] == is_in[:, 2], 1, 0))
    order = crossing[:, None], (lone[:, None] + np.arange(3)) % 3
    a, b, c = inside[order].T[:, :, None]

    def pieces(values: Floats) -> Floats:
        first, second, third = values[order].transpose(1, 0, 2)
        # Written alike from either end, so that both triangles of an edge get the very same point.
        near, far = (a * second - b * first) / (a - b), (a * third - c * first) / (a - c)
        corners = [(first, near, far), (near, second, third), (near, third, far)]
        return np.concatenate([values[kept], *(np.stack(each, axis=1) for each in corners)])

    rows = np.concatenate([kept, np.tile(crossing, 3)])
    normals = None if soup.normals is None else pieces(soup.normals)
    result = Fragments(pieces(soup.points), soup.sources[rows], pieces(soup.weights), normals)
    lone_in = a[:, 0] > 0
    within = np.concatenate([has_in[kept], lone_in, ~lone_in, ~lone_in])
    has_area = np.concatenate([np.ones(len(kept) + len(crossing), bool), b[:, 0] != 0, c[:, 0] != 0])
    has_area[len(kept) : len(kept) + len(crossing)] = a[:, 0] != 0
    return result[has_area], rows[has_area], within[has_area]


def clip_to_planes(soup: Fragments, planes: Iterable[Floats]) -> tuple[Fragments, Ints, Fragments, Ints]:
    """What lies inside all the planes and what does not, each with the rows of `soup` that it came from."""
    rows = np.arange(len(soup))
    outside, outside_rows = [NO_FRAGMENTS], [rows[:0]]
    for plane in planes:
        pieces, parents, within = split_by_plane(soup, plane)
        outside.append(pieces[~within])
        outside_rows.append(rows[parents[~within]])
        soup, rows = pieces[within], rows[parents[within]]
    return soup, rows, join_fragments(outside), np.concatenate(outside_rows)


def weld_vertices(points: Floats) -> Ints:
    """A number for each point, the same for those that coincide."""
    cells = np.rint(points.reshape(-1, 3) / ON_PLANE).astype(np.int64)
    keys = cells[:, 0] * 0x1F3D5B79A1C3E5 + cells[:, 1] * 0x2545F4914F + cells[:, 2]
    numbers: Ints = np.unique(keys, return_inverse=True)[1].reshape(points.shape[:-1])
    return numbers


def edge_keys(vertices: Ints) -> Ints:
    """(n, 3): a number for the edge from each corner to the next, the same from either side."""
    following = np.roll(vertices, -1, axis=1)
    count = int(vertices.max(initial=0)) + 1
    keys: Ints = np.minimum(vertices, following) * count + np.maximum(vertices, following)
    return keys


def connected_components(vertices: Ints) -> Ints:
    """Numbers the connected groups of triangles or edges, given as rows of welded vertices."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    count, starts, ends = int(vertices.max(initial=0)) + 1, vertices[:, :-1].ravel(), vertices[:, 1:].ravel()
    links = coo_matrix((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return connected_components(links, directed=False)[1][vertices[:, 0]].astype(np.int64)


def _turned(vectors: Floats, axes: Floats) -> Floats:
    return (vectors.reshape(-1, 3) @ axes.T).reshape(vectors.shape)


def fragments_to_primitive(
    editor: Editor, raw: Json, source: Primitive, corners: Ints, soup: Fragments, is_rigid: bool
) -> Json:
    """`corners` are the vertices of each triangle's source, which the soup's weights blend.

    A rigid primitive lies at the soup's points. Any other keeps its skin and its morph targets.
    """
    weights, parents = soup.weights.reshape(-1, 3), np.repeat(corners, 3, axis=0)
    nearest = parents[np.arange(len(parents)), weights.argmax(axis=1)]
    is_old = (weights.max(axis=1) == 1.0) & (soup.normals is None)
    _, kept, indices = np.unique(
        np.where(is_old, nearest, -1 - np.arange(len(nearest))), return_index=True, return_inverse=True
    )
    weights, parents, nearest = weights[kept], parents[kept], nearest[kept]

    def blended(values: Floats) -> Floats:
        return np.asarray(np.einsum("vc,vcw->vw", weights, values))

    values = {}
    for semantic in source.attributes:
        if not semantic.startswith(_SKINNING):
            values[semantic] = blended(editor.values(source, semantic, parents))
        elif not is_rigid:
            values[semantic] = editor.values(source, semantic, nearest)
    if is_rigid:
        values["POSITION"] = soup.points.reshape(-1, 3)[kept]
    if "NORMAL" in values and soup.normals is not None:
        values["NORMAL"] = soup.normals.reshape(-1, 3)[kept]
    _renormalize(values, is_lining=soup.normals is not None)

    plain = without_draco(raw)
    plain["attributes"] = {semantic: editor.add_attribute(semantic, each) for semantic, each in values.items()}
    plain.pop("targets", None)
    for target in () if is_rigid else source.targets:
        shape = Primitive(attributes=target)
        moved = {key: editor.add_attribute(key, blended(editor.values(shape, key, parents))) for key in target}
        plain.setdefault("targets", []).append(moved)
    return editor.indexed(plain, indices)


def _renormalize(values: dict[str, Floats], is_lining: bool) -> None:
    """Blending shortens normals and tangents, and a lining's normal is square to its source's."""
    if "NORMAL" in values and values["NORMAL"].shape[1] == 3:
        normals = values["NORMAL"] = _unit(values["NORMAL"])
        if "TANGENT" in values and values["TANGENT"].shape[1] == 4 and is_lining:
            values["TANGENT"][:, :3] = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    if "TANGENT" in values and (tangents := values["TANGENT"]).shape[1] == 4:
        values["TANGENT"] = np.column_stack([_unit(tangents[:, :3]), np.where(tangents[:, 3] < 0, -1.0, 1.0)])
    for semantic in values:
        if semantic.startswith("COLOR_"):
            values[semantic] = np.clip(values[semantic], 0.0, 1.0)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0.0, vectors / np.where(lengths > 0.0, lengths, 1.0), [0.0, 1.0, 0.0])
