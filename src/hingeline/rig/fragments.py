"""Clip a model's triangles by planes, and write the fragments back with their vertex attributes interpolated."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import NO_TRIANGLES, lone_corner_first, unit
from hingeline.gltf.editing import Editor, without_draco
from hingeline.gltf.parse import Json
from hingeline.gltf.schema import Primitive

ON_PLANE = 1e-6
"""The tolerance for a point to lie on a plane, in units of the aircraft's size."""

_ANY_DIRECTION = (0.0, 1.0, 0.0)  # glTF requires unit normals and tangents, also where a blend cancels out
_SKINNING = ("JOINTS_", "WEIGHTS_")


@dataclass(frozen=True, eq=False)
class Fragments:
    """Triangles, each of which records the model's triangle that it came from."""

    points: Floats
    """(n, 3, 3), anticlockwise from outside."""
    sources: Ints
    """The model's triangle that gives each its material and attributes."""
    weights: Floats
    """(n, 3, 3): each corner's barycentric coordinates in its source."""
    normals: Floats | None = None
    """(n, 3, 3), for cap faces. Fragments of the skin keep their source's normals."""

    @staticmethod
    def whole(points: Floats, sources: Ints) -> "Fragments":
        return Fragments(points, sources, np.broadcast_to(np.eye(3), points.shape))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Ints | Bools) -> "Fragments":
        normals = None if self.normals is None else self.normals[rows]
        return Fragments(self.points[rows], self.sources[rows], self.weights[rows], normals)

    def turned(self, axes: Floats) -> "Fragments":
        """The fragments in the axes that are the rows of `axes`. A reflection does not reorder the corners."""
        normals = None if self.normals is None else _turned(self.normals, axes)
        return replace(self, points=_turned(self.points, axes), normals=normals)


NO_FRAGMENTS = Fragments.whole(NO_TRIANGLES, np.zeros(0, np.int64))


def join_fragments(groups: Iterable[Fragments]) -> Fragments:
    """Concatenate fragments of the skin, or cap faces, but not both."""
    full = [fragments for fragments in groups if len(fragments)]
    if len(full) < 2:
        return full[0] if full else NO_FRAGMENTS
    names = [field.name for field in fields(Fragments) if getattr(full[0], field.name) is not None]
    return Fragments(*(np.concatenate([getattr(fragments, name) for fragments in full]) for name in names))


def plane_distances(points: Floats, plane: Floats) -> Floats:
    """The signed distance of each point from a plane (a, b, c, d); exactly zero within `ON_PLANE`."""
    inside = points[..., 0] * plane[0] + points[..., 1] * plane[1] + points[..., 2] * plane[2] + plane[3]
    return np.where(np.abs(inside) < ON_PLANE, 0.0, inside)


def split_by_plane(fragments: Fragments, plane: Floats) -> tuple[Fragments, Ints, Bools]:
    """The pieces, the row of `fragments` that each came from, and whether each is on the positive side."""
    inside = plane_distances(fragments.points, plane)
    has_in, has_out = inside.max(axis=1) > 0, inside.min(axis=1) < 0
    kept, crossing = np.flatnonzero(~(has_in & has_out)), np.flatnonzero(has_in & has_out)
    order = crossing[:, None], lone_corner_first(inside[crossing] > 0)
    a, b, c = inside[order].T[:, :, None]

    def pieces(values: Floats) -> Floats:
        first, second, third = values[order].transpose(1, 0, 2)
        # Symmetric in the edge's ends, so that both triangles of an edge get exactly the same point.
        near, far = (a * second - b * first) / (a - b), (a * third - c * first) / (a - c)
        corners = np.array([(first, near, far), (near, second, third), (near, third, far)])
        return np.concatenate([values[kept], *corners.swapaxes(1, 2)])

    rows = np.concatenate([kept, np.tile(crossing, 3)])
    normals = None if fragments.normals is None else pieces(fragments.normals)
    result = Fragments(pieces(fragments.points), fragments.sources[rows], pieces(fragments.weights), normals)
    lone_in = a[:, 0] > 0
    within = np.concatenate([has_in[kept], lone_in, ~lone_in, ~lone_in])
    has_area = np.concatenate([np.ones(len(kept) + len(crossing), bool), b[:, 0] != 0, c[:, 0] != 0])
    has_area[len(kept) : len(kept) + len(crossing)] = a[:, 0] != 0
    return result[has_area], rows[has_area], within[has_area]


def clip_to_planes(fragments: Fragments, planes: Iterable[Floats]) -> tuple[Fragments, Ints, Fragments, Ints]:
    """What lies inside all the planes and what does not, each with the rows of `fragments` that it came from."""
    rows = np.arange(len(fragments))
    outside, outside_rows = [NO_FRAGMENTS], [rows[:0]]
    for plane in planes:
        pieces, parents, within = split_by_plane(fragments, plane)
        outside.append(pieces[~within])
        outside_rows.append(rows[parents[~within]])
        fragments, rows = pieces[within], rows[parents[within]]
    return fragments, rows, join_fragments(outside), np.concatenate(outside_rows)


def edge_keys(vertices: Ints) -> Ints:
    """(n, 3): a number for the edge from each corner to the next, the same from either side."""
    following = np.roll(vertices, -1, axis=1)
    count = int(vertices.max(initial=0)) + 1
    keys: Ints = np.minimum(vertices, following) * count + np.maximum(vertices, following)
    return keys


def _turned(vectors: Floats, axes: Floats) -> Floats:
    return (vectors.reshape(-1, 3) @ axes.T).reshape(vectors.shape)


def fragments_to_primitive(
    editor: Editor, raw: Json, source: Primitive, corners: Ints, fragments: Fragments, is_rigid: bool
) -> Json:
    """A primitive's JSON, with all the attributes of `source`. `corners` are each source's vertices.

    A rigid primitive takes the fragments' points as its positions. Any other keeps its skin and its morph targets.
    """
    weights, parents = fragments.weights.reshape(-1, 3), np.repeat(corners, 3, axis=0)
    nearest = parents[np.arange(len(parents)), weights.argmax(axis=1)]
    is_old = (weights.max(axis=1) == 1.0) & (fragments.normals is None)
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
        values["POSITION"] = fragments.points.reshape(-1, 3)[kept]
    if "NORMAL" in values and fragments.normals is not None:
        values["NORMAL"] = fragments.normals.reshape(-1, 3)[kept]
    _renormalize(values, is_cap_face=fragments.normals is not None)

    plain = without_draco(raw)
    plain["attributes"] = {semantic: editor.add_attribute(semantic, each) for semantic, each in values.items()}
    plain.pop("targets", None)
    for target in () if is_rigid else source.targets:
        shape = Primitive(attributes=target)
        moved = {key: editor.add_attribute(key, blended(editor.values(shape, key, parents))) for key in target}
        plain.setdefault("targets", []).append(moved)
    return editor.indexed(plain, indices)


def _renormalize(values: dict[str, Floats], is_cap_face: bool) -> None:
    """Interpolation shortens normals and tangents, and a cap face needs a tangent for its new normal."""
    if "NORMAL" in values and values["NORMAL"].shape[1] == 3:
        normals = values["NORMAL"] = unit(values["NORMAL"], _ANY_DIRECTION)
        if "TANGENT" in values and values["TANGENT"].shape[1] == 4 and is_cap_face:
            values["TANGENT"][:, :3] = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    if "TANGENT" in values and (tangents := values["TANGENT"]).shape[1] == 4:
        values["TANGENT"] = np.column_stack(
            [unit(tangents[:, :3], _ANY_DIRECTION), np.where(tangents[:, 3] < 0, -1.0, 1.0)]
        )
    for semantic in values:
        if semantic.startswith("COLOR_"):
            values[semantic] = np.clip(values[semantic], 0.0, 1.0)
