"""An aircraft's model made ready for a game: in metres, with its nose along -Z and its origin at the centre of mass."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import BinaryIO, NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, Leg
from hingeline.common.arrays import Floats, Records
from hingeline.common.geometry import NO_TRIANGLES, invert_transform, transformed
from hingeline.export.legs import add_legs
from hingeline.export.markers import markers
from hingeline.gltf.build import Builder
from hingeline.gltf.document import Document
from hingeline.gltf.editing import decompressed
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.prune import (
    can_renumber,
    keep_nodes,
    keep_playable_clips,
    prune_data,
    prune_materials,
)
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.schema import DRACO, INSTANCING, MESHOPT, QUANTIZATION
from hingeline.gltf.transforms import NodePose, decompose
from hingeline.gltf.write import to_draft
from hingeline.loft.export import DRAWING_FROM_MODEL
from hingeline.rig.export import drop_unused_cap_uvs
from hingeline.rig.metadata import EXTRAS_KEY, metadata_holders
from hingeline.rig.part import Hinge, Part

_LIGHTS = "KHR_lights_punctual"
_DIGEST_KEY, _NO_DIGEST = "hingeline_sha256", b"0" * 64
_DIGEST = re.compile(rb'(?<="%b":")[0-9a-f]{64}' % _DIGEST_KEY.encode())
_GODOT_HINT = re.compile(r"(?i)_(noimp|(conv)?col(only)?|occ(only)?|navmesh|rigid|vehicle|wheel)[\d_]*$")
"""Godot's importer removes or converts a node whose name ends so."""


class GameModel(NamedTuple):
    aircraft: Aircraft
    """With the game's model, and its parts' nodes and hinges in that. It is for posing, and not for flying."""
    glb: bytes
    legs: Records
    """A `LEG_JOINT` for each node of the invented gear."""


def game_model(aircraft: Aircraft, model: AircraftMesh) -> GameModel:
    document, description = read_bytes(model.glb, aircraft.name), aircraft.description
    drawing_from_game = DRAWING_FROM_MODEL.copy()
    drawing_from_game[:3, 3] = description.mass.centre_m
    game_from_drawing = invert_transform(drawing_from_game)
    game_from_model = game_from_drawing @ model.drawing_from_model

    draft, builder = to_draft(decompressed(document)), Builder()
    builder.json, builder.binary = json.loads(json.dumps(draft.json)), draft.binary
    content = builder.json
    kept = _strip(content, document, model.hidden_nodes, [node for part in aircraft.parts for node in part.nodes])
    is_prunable = can_renumber(content)
    numbers = keep_nodes(content, kept) if is_prunable else {node: node for node in range(len(document.nodes))}
    clips = keep_playable_clips(content)
    parts = tuple(_moved_part(part, numbers, clips, game_from_model) for part in aircraft.parts)

    roots, first_added = content["scenes"][0].pop("nodes", []), len(content["nodes"])
    holder = builder.node("model")
    content["nodes"][holder] |= NodePose(*decompose(game_from_model)).json() | ({"children": roots} if roots else {})
    legs = add_legs(builder, model.legs, game_from_drawing, list(map(_leg_name, model.legs)))
    for name, placed in markers(description, *_skin_and_eye(aircraft, model, Scene(document))):
        pose = NodePose(*(each.round(7) for each in decompose(game_from_drawing @ placed)))
        content["nodes"][builder.node(name)] |= pose.json()
    moving = [node for part in parts for node in part.nodes]
    _name_uniquely(content["nodes"], [*range(first_added, len(content["nodes"])), *moving])
    if is_prunable:
        prune_materials(content)
        drop_unused_cap_uvs(content)
        prune_data(builder, aircraft.name, decompress=True)
        _undeclare(content, (DRACO, *MESHOPT, QUANTIZATION, _LIGHTS))
    glb = _with_digest(builder)
    return GameModel(replace(aircraft, parts=parts, model=AircraftMesh(glb, drawing_from_game)), glb, legs)


def _strip(content: Json, document: Document, helpers: Collection[int], moving: Iterable[int]) -> set[int]:
    """Removes helpers' meshes, cameras, lights, other scenes and the rig's metadata. Returns the nodes to keep."""
    tree = document.tree
    content |= {"scene": 0, "scenes": [{"nodes": list(tree.roots)}], "cameras": []}
    _remove(content, "extensions", _LIGHTS)
    for holder in metadata_holders(content):
        _remove(holder, "extras", EXTRAS_KEY)
    needed = set(moving)
    unwanted = {*helpers, *(node for node in _eyes(document) if document.nodes[node].mesh is None)}
    for index, node in enumerate(json_list(content, "nodes")):
        if node.pop("camera", None) is not None or json_member(node, "extensions", _LIGHTS):
            unwanted |= {index} if "mesh" not in node else set()
            _remove(node, "extensions", _LIGHTS)
        if index in helpers:
            content["nodes"][index] = {key: node[key] for key in node if key not in ("mesh", "skin", "weights")}
            _remove(content["nodes"][index], "extensions", INSTANCING)
    needed |= set(tree.descend(tree.roots)) - unwanted
    skins = {content["nodes"][node].get("skin") for node in needed} - {None}
    needed |= {joint for skin in skins for joint in document.skins[skin].joints}
    for node in reversed(tree.descend(node for node, parent in enumerate(tree.parent) if parent is None)):
        if node in needed and (parent := tree.parent[node]) is not None:
            needed.add(parent)
    return needed


def _remove(owner: Json, key: str, member: str) -> None:
    if json_member(owner, key, member) is not None:
        del owner[key][member]
        if not owner[key]:
            del owner[key]


def _undeclare(content: Json, extensions: Collection[str]) -> None:
    for key in ("extensionsUsed", "extensionsRequired"):
        content[key] = [name for name in json_list(content, key) if name not in extensions]


def _moved_part(part: Part, numbers: dict[int, int], clips: dict[int, int], game_from_model: Floats) -> Part:
    """A slide's value stays in the file's units, so its axis is as long as one of them."""
    axis = game_from_model[:3, :3] @ part.hinge.axis
    if part.motion == "rotation":
        axis *= np.sign(np.linalg.det(game_from_model)) / np.linalg.norm(axis)
    point = transformed(np.array(part.hinge.point), game_from_model)
    hinge = Hinge(tuple(point.tolist()), tuple(axis.tolist()))
    nodes = tuple(numbers[node] for node in part.nodes)
    return replace(part, nodes=nodes, hinge=hinge, clip=None if part.clip is None else clips.get(part.clip))


def _leg_name(leg: Leg) -> str:
    right = leg.contact_m[1]
    return "gear_" + ("centre" if abs(right) < leg.radius_m else "right" if right > 0 else "left")


def _skin_and_eye(aircraft: Aircraft, model: AircraftMesh, scene: Scene) -> tuple[Floats, Floats | None]:
    """In [aft, right, up]: the triangles of all but the propellers, and the model's own node "eye"."""
    blades = scene.document.tree.descend(n for part in aircraft.parts if part.kind == "propeller" for n in part.nodes)
    carried = scene.carried_triangles(model.hidden_nodes)
    skin = np.concatenate(
        [NO_TRIANGLES, *([each for n, each in carried.items() if n not in blades] or carried.values())]
    )
    eyes = (transformed(scene.world[node][:3, 3], model.drawing_from_model) for node in _eyes(scene.document))
    return transformed(skin, model.drawing_from_model), next(eyes, None)


def _eyes(document: Document) -> list[int]:
    return [node for node in document.tree.descend(document.tree.roots) if document.nodes[node].name.lower() == "eye"]


def _name_uniquely(nodes: list[Json], first: list[int]) -> None:
    """With letters, digits and _ alone, which no importer changes. Those in `first` choose first, and need a name."""
    taken: dict[str, int] = {}
    for index in dict.fromkeys([*first, *(index for index, node in enumerate(nodes) if node.get("name"))]):
        name = stem = re.sub(r"\W", "_", nodes[index].get("name") or "part")
        while True:
            name += "_node" * bool(_GODOT_HINT.search(name))
            if name.lower() not in taken:
                break
            taken[stem.lower()] = taken.get(stem.lower(), 1) + 1
            name = f"{stem}_{taken[stem.lower()]}"
        nodes[index]["name"], taken[name.lower()] = name, 1


def _with_digest(builder: Builder) -> bytes:
    """The scene's extras hold the SHA-256 that the file has with zeros in its place."""
    builder.json["scenes"][0]["extras"] = {_DIGEST_KEY: _NO_DIGEST.decode()}
    glb = builder.glb()
    return _DIGEST.sub(hashlib.sha256(glb).hexdigest().encode(), glb, count=1)


def is_unedited_model(stream: BinaryIO) -> bool:
    found = _DIGEST.search(glb := stream.read())
    return bool(found and hashlib.sha256(_DIGEST.sub(_NO_DIGEST, glb, count=1)).hexdigest() == found[0].decode())
