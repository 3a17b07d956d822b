"""One clip for each control, from the same mixing that moves a `Rig`."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hingeline.gltf.clips import Channel
from hingeline.gltf.draft import Draft
from hingeline.gltf.parse import Json
from hingeline.gltf.transforms import rest_pose
from hingeline.rig.export.channels import hinged_channels, replayed_channels
from hingeline.rig.export.pivots import Mover
from hingeline.rig.export.poses import Pose
from hingeline.rig.export.schedules import CONTROLS, Schedule, schedules, settled
from hingeline.rig.inputs import RANGES
from hingeline.rig.mixing import Inputs
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig
from hingeline.rig.stamp import KEY, baked_control
from hingeline.rig.table import mixing_table

_SPINS = {"spin_propellers": "propeller", "spin_wheels": "wheel"}
_ONE_SECOND = np.array([0.0, 1.0])


def baked_clips(rig: Rig) -> dict[int, str]:
    """The control of each clip that an earlier run baked, by the clip's index."""
    found = {index: baked_control(clip.extras) for index, clip in enumerate(rig.document.gltf.animations)}
    return {index: control for index, control in found.items() if control}


def bake(draft: Draft, rig: Rig, movers: Mapping[str, Sequence[Mover]]) -> list[str]:
    """Returns the clips' names. They take the places of those baked before, and one that is still right stays."""
    earlier = baked_clips(rig)
    places = {control: index for index, control in earlier.items()}
    taken = {clip.name for clip in rig.clips if clip.index not in earlier}
    names, used = [], set()
    for control, channels in _clips(rig, movers).items():
        name, place = control, places.get(control)
        while name in taken:
            name += "_baked"
        if place is not None and _same(rig.clips[place].channels, channels):
            name = rig.clips[place].name
        else:
            _unpack_matrices(draft, rig, (channel.node for channel in channels))
            draft.add_clip(name, channels, {KEY: _mapping(control)})
            if place is not None:
                draft.json["animations"][place] = draft.json["animations"].pop()
        names.append(name)
        used.add(place)
    for index in sorted(earlier.keys() - used, reverse=True):
        del draft.json["animations"][index]
    return names


def _clips(rig: Rig, movers: Mapping[str, Sequence[Mover]]) -> dict[str, list[Channel]]:
    def channels(part: Part, schedule: Schedule) -> Iterable[Channel]:
        if part.motion == "clip" and part.clip is not None:
            return replayed_channels(part, rig.clips[part.clip], schedule)
        return hinged_channels(part, movers.get(part.name, ()) if part.left_to_clip is None else (), schedule)

    table = mixing_table(rig.parts)
    clips: dict[str, list[Channel]] = {control: [] for control in (*CONTROLS, *_SPINS, "neutral")}
    for control in CONTROLS:
        for part, schedule in zip(rig.parts, schedules(table, control), strict=True):
            clips[control] += channels(part, schedule) if np.ptp(schedule.values) > 0.0 else []
    for part, spins, neutral in zip(rig.parts, table["spins"], settled(table, Inputs()), strict=True):
        start = part.rest * part.si_per_unit if spins else neutral
        clips["neutral"] += channels(part, Schedule(_ONE_SECOND, np.full(2, start)))
        for control in (control for control, kind in _SPINS.items() if spins and kind == part.kind):
            clips[control] += channels(part, Schedule(_ONE_SECOND, start + part.sense * math.tau * _ONE_SECOND))
    return {control: found for control, found in clips.items() if found}


def _mapping(control: str) -> Json:
    """The inputs at the clip's start and end."""
    return {"control": control} | (
        dict(zip(("min", "max"), RANGES[control], strict=True)) if control in CONTROLS else {}
    )


def _same(old: Sequence[Channel], new: Sequence[Channel]) -> bool:
    old, new = (sorted(each, key=lambda channel: (channel.node, channel.path)) for each in (old, new))
    return len(old) == len(new) and all(
        (one.node, one.path, one.values.shape) == (other.node, other.path, other.values.shape)
        and np.allclose(one.times, other.times, rtol=0.0, atol=1e-6)
        and np.allclose(one.values, other.values, rtol=0.0, atol=1e-6 * np.abs(other.values).max())
        for one, other in zip(old, new, strict=True)
    )


def _unpack_matrices(draft: Draft, rig: Rig, nodes: Iterable[int]) -> None:
    """glTF lets no clip move a node that is placed by a matrix."""
    for node in nodes:
        if (raw := draft.json["nodes"][node]).pop("matrix", None) is not None:
            raw |= Pose(*rest_pose(rig.document.nodes[node])).json()
