"""A model that was cut keeps its meshes as they were, undrawn, so that it measures exactly as it did."""

from dataclasses import replace

from msgspec import structs

from hingeline.gltf.document import Document
from hingeline.gltf.materials import entries, member
from hingeline.gltf.parse import Json
from hingeline.rig.stamp import KEY


def mark_as_uncut(mesh: Json, node: int) -> None:
    if isinstance(extras := mesh.get("extras") or {}, dict):
        mesh["extras"] = extras | {KEY: {"uncut_of": [*entries(member(extras, KEY), "uncut_of"), node]}}


def piece_extras(node: int) -> Json:
    """For a mesh that was cut from this node's."""
    return {KEY: {"cut_from": node}}


def before_cutting(document: Document) -> Document | None:
    """Only to place meshes with. None if nothing was cut. It holds only while the nodes keep their indices."""
    whole: dict[int, int] = {}
    for index, mesh in enumerate(document.meshes):
        for node in entries(member(mesh.extras, KEY), "uncut_of"):
            if isinstance(node, int):
                whole.setdefault(node, index)
    if not whole:
        return None
    nodes = []
    for index, record in enumerate(document.nodes):
        source = None if record.mesh is None else member(document.meshes[record.mesh].extras, KEY, "cut_from")
        is_piece = isinstance(source, int) and source in whole
        nodes.append(structs.replace(record, mesh=None if is_piece else whole.get(index, record.mesh)))
    uncut = replace(document, gltf=structs.replace(document.gltf, nodes=nodes))
    uncut.draco = document.draco
    return uncut
