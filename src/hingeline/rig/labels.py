"""The name that speaks for each node, without what exporters wrap round it."""

import re
from collections import Counter
from collections.abc import Sequence

from hingeline.gltf.scene import Scene
from hingeline.rig.motion import Track
from hingeline.rig.vocabulary import read_name
from hingeline.shape.words import tokens

_SEPARATOR = re.compile(r"[_ .:|/-]")
_FEWEST_SHARING = 4


def node_labels(scene: Scene, tracks: Sequence[Track]) -> dict[int, str]:
    """For each node that is named like a part: its own name, or failing that its mesh's, its extras' or its clip's."""
    document = scene.document
    materials = {material.name for material in document.materials}
    names = {node: _without_material(document.nodes[node].name, materials) for node in scene.nodes}
    prefix = _model_prefix([name for node, name in names.items() if name and len(scene.triangles(node))])
    mesh_users = Counter(document.nodes[node].mesh for node in scene.nodes)
    clip_sizes = Counter(track.clip.index for track in tracks)
    clip_names = {track.node: track.clip.name for track in tracks if clip_sizes[track.clip.index] <= 4}
    labels: dict[int, str] = {}
    for node, name in names.items():
        record, parent = document.nodes[node], scene.parent[node]
        if name and parent is not None and name == names[parent]:
            continue  # one material's share of its parent's mesh
        others = []
        if record.mesh is not None and mesh_users[record.mesh] == 1:
            others.append(_without_material(document.meshes[record.mesh].name, materials))
        if isinstance(record.extras, dict):
            others += [
                value for key in ("name", "data", "type", "part") if isinstance(value := record.extras.get(key), str)
            ]
        others.append(clip_names.get(node, ""))
        name = name.removeprefix(prefix)
        # A mesh copied from an aileron keeps that name when its node becomes a door.
        is_anonymous = all(len(token) < 3 or read_name(token).says("unnamed") for token in tokens(name))
        for label in [name, *(other.removeprefix(prefix) for other in others if is_anonymous)]:
            if read_name(label).kind:
                labels[node] = label
                break
    return labels


def _without_material(name: str, materials: set[str]) -> str:
    """Sketchfab names each share of a mesh "Object_Material_0"."""
    stem, _, number = name.rpartition("_")
    if number.isdigit() and len(stem) < 200:
        for gap in re.finditer("_", stem):
            if stem[gap.end() :] in materials or gap.end() == len(stem):
                return stem[: gap.start()]
    return name


def _model_prefix(names: list[str]) -> str:
    """What nearly every mesh's name starts with, which is the aircraft's own name: "Canard_Racer_"."""
    starts = Counter(name[: gap.end()] for name in names for gap in _SEPARATOR.finditer(name[:80]))
    shared = [start for start, count in starts.items() if count >= max(_FEWEST_SHARING, 0.9 * len(names))]
    return max(shared, key=len, default="")
