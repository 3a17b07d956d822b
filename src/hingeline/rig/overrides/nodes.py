"""What an overrides file says of nodes and clips, which holds before any part is looked for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hingeline.common.toml import SchemaError, item_path
from hingeline.gltf.clips import Clip
from hingeline.gltf.scene import Scene
from hingeline.rig.motion import Track
from hingeline.rig.overrides.file import Overrides
from hingeline.rig.overrides.naming import matching, required
from hingeline.rig.vocabulary import Reading, read_name


def overruled_helpers(scene: Scene, found: Mapping[int, str], overrides: Overrides) -> dict[int, str]:
    """A node that is taken as a part is no helper."""
    names, descend = _node_names(scene), scene.document.tree.descend
    stated = descend(required(overrides.helpers, names, "node", "helpers"))
    taken = [n for part in overrides.parts for typed in part.nodes or [part.name] for n in matching(typed, names)]
    real = set(descend(required(overrides.not_helpers, names, "node", "not_helpers")))
    helpers = {node: why for node, why in found.items() if node not in taken}
    helpers |= {node: "the overrides file says so" for node in stated if scene.document.nodes[node].mesh is not None}
    return {node: helpers[node] for node in sorted(helpers) if node not in real}


def skipped_nodes(scene: Scene, overrides: Overrides) -> list[int]:
    names = _node_names(scene)
    return [node for typed in overrides.skip for node in matching(typed, names)]


def clip_roles(clips: Sequence[Clip], tracks: Sequence[Track], overrides: Overrides) -> dict[int, Reading]:
    """What to read in place of each clip's name. A clip with no role has an empty reading."""
    names, roles = {clip.index: clip.name for clip in clips}, {}
    moving = {track.clip.index for track in tracks}
    for number, entry in enumerate(overrides.clips):
        place = item_path("clips", number, entry.name)
        for clip in required([entry.name], names, "clip", place):
            if entry.role != "none" and clip not in moving:
                raise SchemaError(place, "This clip moves no node. Give another.")
            side = entry.side or read_name(names[clip]).side
            roles[clip] = Reading() if entry.role == "none" else replace(read_name(entry.role), side=side)
    return roles


def _node_names(scene: Scene) -> dict[int, str]:
    return {node: scene.document.nodes[node].name for node in scene.nodes}
