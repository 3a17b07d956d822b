"""Clips that the controls drive: the gear's, and each engine's nozzle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.motion import Track, inverse
from hingeline.rig.part import Part
from hingeline.rig.vocabulary import Reading, read_name
from hingeline.shape.moments import centroid


def clip_parts(airframe: Airframe, tracks: Sequence[Track], roles: Mapping[int, Reading]) -> list[Part]:
    """Where a model has a clip for each direction, the one that retracts or opens is taken.

    `roles` are read in place of some clips' names, and those clips come first.
    """
    by_clip: dict[int, list[Track]] = {}
    for track in tracks:
        by_clip.setdefault(track.clip.index, []).append(track)
    found = [part for clip, own in by_clip.items() if (part := _clip_part(airframe, own, roles.get(clip)))]
    legs_saved_up = any(_is_saved_up(part) and not read_name(part.name).says("door") for part in found)
    parts: list[Part] = []
    for part in sorted(found, key=lambda part: (part.clip not in roles, -part.sense, -len(part.nodes))):
        # Doors that are shut over lowered legs open only while the legs pass, and would hang open if driven.
        if read_name(part.name).says("door") and _is_saved_up(part) and not legs_saved_up and part.clip not in roles:
            continue
        if not any(set(part.nodes) & set(other.nodes) for other in parts):
            parts.append(part)
    return parts


def gear_lowering(airframe: Airframe, tracks: Sequence[Track], driven: Sequence[Part]) -> dict[int, Floats]:
    """For gear that was saved up, the 4x4 in [aft, right, up] that lowers each of its nodes."""
    lowering: dict[int, Floats] = {}
    for part in filter(_is_saved_up, driven):
        own = [track for track in tracks if track.clip.index == part.clip]
        lowering |= _shifts(airframe, own, (1.0 - part.rest) * part.clip_seconds)
    return lowering


def left_to_clips(parts: Sequence[Part], driven: Sequence[Part]) -> list[Part]:
    """A part that a driven clip moves keeps the sequence that it was animated in."""
    owners = {node: clip.clip for clip in driven for node in clip.nodes}
    return [replace(part, left_to_clip=next((owners[n] for n in part.nodes if n in owners), None)) for part in parts]


def _clip_part(airframe: Airframe, tracks: list[Track], role: Reading | None) -> Part | None:
    clip = tracks[0].clip
    reading = role or read_name(clip.name)
    if (
        reading.says("suspension", "steering", "lever", "wheel") and not reading.says("retract")
    ) or clip.duration <= 0.0:
        return None
    is_nozzle = reading.says("nozzle") and reading.says("open", "close")
    if not is_nozzle and not reading.says("gear"):
        return None
    saved_at_end = _distance(airframe, tracks, clip.duration) < _distance(airframe, tracks, 0.0)
    sense = (1 if reading.says("open") else -1) if is_nozzle else _gear_sense(reading, airframe, tracks)
    if not sense:
        return None
    nodes = tuple(track.node for track in tracks)
    triangles = airframe.triangles(airframe.with_descendants(nodes))
    return Part(
        name=clip.name or f"clip{clip.index}",
        kind="nozzle_petal" if is_nozzle else "gear",
        side=reading.side or (airframe.side_of(triangles) if len(triangles) else "centre"),
        max=1.0,
        rest=float(saved_at_end),
        unit="normalized",
        sense=sense,
        source="clip",
        nodes=nodes,
        motion="clip",
        clip=clip.index,
        clip_seconds=clip.duration,
        why="a clip that opens a nozzle" if is_nozzle else "a clip that moves the gear",
    )


def _is_saved_up(part: Part) -> bool:
    return part.kind == "gear" and (part.rest > 0.5) == (part.sense > 0)


def _gear_sense(reading: Reading, airframe: Airframe, tracks: list[Track]) -> int:
    """1 for a clip that ends with the gear up, -1 for one that starts so, and 0 for one that raises nothing."""
    if reading.says("retract") != reading.says("extend"):
        return 1 if reading.says("retract") else -1
    start, end = _shifts(airframe, tracks, 0.0), _shifts(airframe, tracks, tracks[0].clip.duration)
    rises = [(end[n] - start[n])[2] @ [*centroid(airframe.own[n]), 1.0] for n in start if n in airframe.own]
    rise = float(np.mean(rises or [0.0]))
    return int(np.sign(rise)) if abs(rise) > 1e-3 * airframe.size else 0


def _shifts(airframe: Airframe, tracks: list[Track], time: float) -> dict[int, Floats]:
    """The 4x4, in [aft, right, up], from the loaded pose to the clip's at a time, of each node that it carries."""
    scene, clip, moved = airframe.scene, tracks[0].clip, {track.node for track in tracks}
    from_world = np.eye(4)
    from_world[:3, :3], from_world[1, 3] = airframe.frame.rotation, -airframe.frame.centreline
    world: dict[int, Floats] = {}
    for node in scene.nodes:
        parent = scene.parent[node]
        if node in moved or parent in world:
            above = np.eye(4) if parent is None else world.get(parent, scene.world[parent])
            world[node] = above @ (clip.local(node, time) if node in moved else scene.local[node])
    return {node: from_world @ posed @ inverse(from_world @ scene.world[node]) for node, posed in world.items()}


def _distance(airframe: Airframe, tracks: list[Track], time: float) -> float:
    """How far the clip's pose at a time is from the saved one."""
    return sum(float(np.abs(t.clip.local(t.node, time) - airframe.scene.local[t.node]).sum()) for t in tracks)
