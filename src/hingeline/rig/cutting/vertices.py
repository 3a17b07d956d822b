"""Turn cut triangles into a primitive, with every attribute of the one that they came from."""

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.gltf.editing import Editor, uncompressed
from hingeline.gltf.parse import Json
from hingeline.gltf.schema import Primitive
from hingeline.rig.cutting.soup import Soup

_SKINNING = ("JOINTS_", "WEIGHTS_")


def primitive_of(editor: Editor, raw: Json, source: Primitive, corners: Ints, soup: Soup, is_rigid: bool) -> Json:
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
    _tidy(values, is_lining=soup.normals is not None)

    plain = uncompressed(raw)
    plain["attributes"] = {semantic: editor.add_attribute(semantic, each) for semantic, each in values.items()}
    plain.pop("targets", None)
    for target in () if is_rigid else source.targets:
        shape = Primitive(attributes=target)
        moved = {key: editor.add_attribute(key, blended(editor.values(shape, key, parents))) for key in target}
        plain.setdefault("targets", []).append(moved)
    return editor.indexed(plain, indices)


def _tidy(values: dict[str, Floats], is_lining: bool) -> None:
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
