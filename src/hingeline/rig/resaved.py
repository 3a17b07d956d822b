"""Keep a rigged file's metadata through Blender, and other editors that import and export it.

Blender renumbers the nodes and clips, drops the extras of the file and of its clips, and saves each animated node as
the first clip starts. It keeps names, and a scene's extras that are text. So the scene holds a copy of it all by name.
"""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import structs

from hingeline.gltf.build import Draft
from hingeline.gltf.clips import read_clips
from hingeline.gltf.document import Document
from hingeline.gltf.editing import Editor
from hingeline.gltf.parse import Json, json_list, json_member
from hingeline.gltf.transforms import local_matrices
from hingeline.rig.metadata import EXTRAS_KEY, RigMetadata, baked_control, metadata_holders, names_crc32, read_metadata

_SCENE_KEY = "hingeline_by_name"
_POSE_KEYS = ("translation", "rotation", "scale")
_NUMBERED_COPY = re.compile(r"\.\d{3}$")


class SavedPose(msgspec.Struct, frozen=True, omit_defaults=True):
    translation: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)


class MetadataByName(msgspec.Struct, frozen=True):
    metadata: RigMetadata
    node_names: list[str]
    """By the indices that `metadata` uses."""
    poses: dict[str, SavedPose]
    """Of the animated nodes, by name."""
    baked: dict[str, Any]
    """The extras of the baked clips, by name."""


def store_by_name(draft: Draft, metadata: RigMetadata) -> None:
    """Call it when the nodes and clips are final."""
    nodes, clips = json_list(draft.json, "nodes"), json_list(draft.json, "animations")
    names = [node.get("name") or "" for node in nodes]
    targets = {json_member(channel, "target", "node") for clip in clips for channel in json_list(clip, "channels")}
    poses = {
        names[index]: SavedPose(**{key: node[key] for key in _POSE_KEYS if key in node})
        for index, node in enumerate(nodes)
        if index in targets and "matrix" not in node
    }
    baked = {clip.get("name", ""): clip["extras"] for clip in clips if baked_control(clip.get("extras"))}
    scene = draft.json["scenes"][draft.json.get("scene", 0)]
    if isinstance(extras := scene.get("extras") or {}, dict):
        text = msgspec.json.encode(MetadataByName(metadata, names, poses, baked)).decode()
        scene["extras"] = extras | {_SCENE_KEY: text}


def restored(document: Document) -> Document:
    """The document with its metadata, baked clips and saved pose as they were before an editor changed them."""
    texts = (json_member(scene, "extras", _SCENE_KEY) for scene in json_list(document.json, "scenes"))
    text = next((each for each in texts if isinstance(each, str)), None)
    if text is None or read_metadata(document).nodes:
        return document
    try:
        stored = msgspec.json.decode(text, type=MetadataByName)
    except msgspec.DecodeError:
        return document
    editor = Editor(document)
    content = editor.draft.json
    for clip in json_list(content, "animations"):
        if clip.get("name") in stored.baked:
            clip["extras"] = stored.baked[clip["name"]]
    _restore_poses(document, content, stored)
    for holder in metadata_holders(content)[:1]:
        metadata = msgspec.to_builtins(_renumbered(stored, document))
        holder["extras"] = (holder.get("extras") or {}) | {EXTRAS_KEY: metadata}
    return editor.finished()


def _restore_poses(document: Document, content: Json, stored: MetadataByName) -> None:
    """Only of nodes that stand as a clip starts: the artist placed any other. Bones are saved at rest, in new axes."""
    bones = {joint for skin in document.skins for joint in skin.joints}
    names = [node.name for node in document.nodes]
    local = local_matrices(document.nodes)
    for clip in read_clips(document):
        for node in {channel.node for channel in clip.channels if np.ptp(channel.values, axis=0).max() > 1e-6} - bones:
            is_known = names[node] in stored.poses and stored.node_names.count(names[node]) == 1
            if is_known and np.allclose(clip.local(node, 0.0), local[node], atol=1e-4):
                content["nodes"][node].pop("matrix", None)
                content["nodes"][node] |= {key: list(getattr(stored.poses[names[node]], key)) for key in _POSE_KEYS}


def _renumbered(stored: MetadataByName, document: Document) -> RigMetadata:
    names, old = [node.name for node in document.nodes], stored.metadata
    in_scene = set(document.tree.descend(document.tree.roots))
    new = {before: after for before, after in _matched(stored.node_names, names).items() if after in in_scene}
    roles = {name: (role, side) for _, name, role, side in old.clips}
    clips = enumerate(clip.name for clip in document.gltf.animations)
    return structs.replace(
        old,
        nodes=len(names),
        names_crc32=names_crc32(names),
        added=tuple(sorted(set(range(len(names))).difference(new.values()))),
        helpers=tuple((new[node], why) for node, why in old.helpers if node in new),
        skipped=tuple((new[node], name, why) for node, name, why in old.skipped if node in new),
        clips=tuple((index, name, *roles[name]) for index, name in clips if name in roles),
    )


def _matched(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """The new index of each old node. Blender numbers a repeated name, in order: Flap, Flap.001."""
    waiting: dict[str, list[int]] = {}
    for index, name in enumerate(before):
        waiting.setdefault(name, []).append(index)
    found = {}
    for index in sorted(range(len(after)), key=after.__getitem__):
        if alike := waiting.get(after[index]) or waiting.get(_NUMBERED_COPY.sub("", after[index])):
            found[alike.pop(0)] = index
    return found
