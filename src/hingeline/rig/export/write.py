"""A model with its rig written in."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from hingeline.common.errors import HingelineError
from hingeline.gltf.draft import Draft
from hingeline.gltf.materials import entries
from hingeline.gltf.parse import tidied
from hingeline.gltf.write import to_draft
from hingeline.rig.export.baking import bake, baked_clips
from hingeline.rig.export.declaring import RIG_KEYS, declared_parts, part_extras, says_the_same
from hingeline.rig.export.pivots import Mover, Pivots, is_flattened, moves_true, own_movers
from hingeline.rig.extras import is_rigged
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig
from hingeline.rig.stamp import KEY, Stamp, names_crc32, stamp_holders
from hingeline.rig.vocabulary import read_name

_FLATTENED = "its parent is scaled flat, so no pivot can stand there: apply the scale"


@dataclass(frozen=True)
class WrittenRig:
    parts: tuple[Part, ...]
    """As they were found in the source."""
    clips: tuple[str, ...]
    """The names of the baked clips."""
    forward: str
    up: str
    warnings: tuple[str, ...]


def rigged_glb(rig: Rig, *, clips: bool = False) -> tuple[bytes, WrittenRig]:
    """Clips that were baked before are brought up to date, also without `clips`."""
    draft, scene = to_draft(rig.document), rig.scene
    pivots, declared = Pivots(draft, scene, rig.frame), declared_parts(rig)
    movers: dict[str, list[Mover]] = {}
    flattened = []
    for part in (part for part in rig.parts if part.motion != "clip"):
        is_declared = part.nodes in declared and says_the_same(declared[part.nodes], part)
        if is_flattened(scene, part):
            flattened.append(part)
        elif is_declared and moves_true(scene, part):
            movers[part.name] = own_movers(scene, part)
        else:
            movers[part.name] = pivots.add(part, part_extras(part))
    moving = {mover.node for each in movers.values() for mover in each}
    for node in (node for nodes in declared for node in nodes if node not in moving):
        extras = draft.json["nodes"][node]["extras"]
        draft.json["nodes"][node]["extras"] = {key: value for key, value in extras.items() if key not in RIG_KEYS}
    baked = bake(draft, rig, movers) if clips or baked_clips(rig) else []
    parts = tuple(part for part in rig.parts if part not in flattened)
    _record(draft, rig, parts, [(part.nodes[0], part.name, _FLATTENED) for part in flattened])
    warnings = [f"{rig.document.name}: {part.name} is left out: {_FLATTENED}." for part in flattened]
    draft.json = tidied(draft.json)  # as it will be read, so that rigging it again gives the same bytes
    return draft.glb(), WrittenRig(parts, tuple(baked), rig.forward, rig.up, (*rig.document.warnings, *warnings))


def _record(draft: Draft, rig: Rig, parts: tuple[Part, ...], left_out: list[tuple[int, str, str]]) -> None:
    names = [node.name for node in rig.document.nodes]
    names += [node["name"] for node in entries(draft.json, "nodes")[len(names) :]]
    helpers, skipped = dict.fromkeys(rig.helpers, "a helper"), list(left_out)
    for each in rig.skipped:
        if each.node in helpers and each.why.startswith("set aside: "):
            helpers[each.node] = each.why.removeprefix("set aside: ")
        elif not is_rigged(draft.json["nodes"][each.node].get("extras")):  # bad extras are told afresh
            skipped.append((each.node, each.name, each.why))
    stamp = msgspec.to_builtins(Stamp()) | {
        "forward": rig.forward,
        "up": rig.up,
        "parts": [part.name for part in parts],
        "nodes": len(names),
        "names_crc32": names_crc32(names),
        "helpers": sorted(helpers.items()),
        "skipped": sorted(set(skipped)),
        "clips": list(_clip_roles(rig)),
    }
    holders = stamp_holders(draft.json)
    if not holders:
        raise HingelineError(
            f"{rig.document.name}: its extras are no JSON object, so the rig has no room. Remove them."
        )
    holders[0]["extras"] = (holders[0].get("extras") or {}) | {KEY: stamp}


def _clip_roles(rig: Rig) -> Iterator[tuple[int, str, str, str | None]]:
    driven, baked = {part.clip: part for part in rig.parts if part.motion == "clip"}, baked_clips(rig)
    for clip in rig.clips:
        if part := driven.get(clip.index):
            roles = ("gear_retract", "gear_extend") if part.kind == "gear" else ("nozzle_open", "nozzle_close")
            yield clip.index, clip.name, roles[part.sense < 0], part.side
        elif clip.index not in baked and read_name(clip.name).says("gear", "nozzle"):
            yield clip.index, clip.name, "none", None
