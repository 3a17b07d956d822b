"""Clips that the controls drive: the gear's, and each engine's nozzle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hingeline.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.motion import Track, transformed
from hingeline.rig.part import Part
from hingeline.rig.vocabulary import Reading, read_name
from hingeline.shape.moments import centroid


def clip_parts(airframe: Airframe, tracks: Sequence[Track]) -> list[Part]:
    """Where a model has a clip for each direction, the one that retracts or opens is taken."""
    by_clip: dict[int, list[Track]] = {}
    for track in tracks:
        by_clip.setdefault(track.clip.index, []).append(track)
    found = [part for own in by_clip.values() if (part := _clip_part(airframe, own))]
    parts: list[Part] = []
    for part in sorted(found, key=lambda part: (-part.sense, -len(part.nodes))):
        if not any(set(part.nodes) & set(other.nodes) for other in parts):
            parts.append(part)
    return parts


def left_to_clips(parts: Sequence[Part], driven: Sequence[Part]) -> list[Part]:
    """A part that a driven clip moves keeps the sequence that it was animated in."""
    owners = {node: clip.clip for clip in driven for node in clip.nodes}
    return [replace(part, left_to_clip=next((owners[n] for n in part.nodes if n in owners), None)) for part in parts]


def _clip_part(airframe: Airframe, tracks: list[Track]) -> Part | None:
    clip = tracks[0].clip
    reading = read_name(clip.name)
    if reading.says("suspension", "steering", "lever", "wheel") or clip.duration <= 0.0:
        return None
    is_nozzle = reading.says("nozzle") and reading.says("open", "close")
    if not is_nozzle and not reading.says("gear"):
        return None
    start, end = (_centres(airframe, tracks, time) for time in (0.0, clip.duration))
    saved_at_end = _distance(airframe, tracks, clip.duration) < _distance(airframe, tracks, 0.0)
    if is_nozzle:
        sense = 1 if reading.says("open") else -1
    else:
        sense = _gear_sense(reading, float((end - start)[:, 2].mean()), airframe, saved_at_end)
    if not sense:
        return None
    nodes = tuple(track.node for track in tracks)
    triangles = airframe.triangles(airframe.with_descendants(nodes))
    return Part(
        name=clip.name,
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


def _gear_sense(reading: Reading, rise: float, airframe: Airframe, saved_at_end: bool) -> int:
    """1 for a clip that ends with the gear up, -1 for one that starts so, and 0 for one that is not to be driven."""
    if reading.says("retract") != reading.says("extend"):
        return 1 if reading.says("retract") else -1
    if abs(rise) < 1e-3 * airframe.size:
        return 0
    sense = 1 if rise > 0.0 else -1
    # Doors that were saved shut open only while the legs pass, and would hang open on the ground if driven.
    return 0 if reading.says("door") and saved_at_end == (sense > 0) else sense


def _centres(airframe: Airframe, tracks: list[Track], time: float) -> Floats:
    """Where the middle of each mesh that the clip moves is at a time, in [aft, right, up]."""
    scene, frame, clip = airframe.scene, airframe.frame, tracks[0].clip
    moved = {track.node for track in tracks}
    below = set(airframe.with_descendants(moved))
    world: dict[int | None, Floats] = {None: np.eye(4)}
    centres = []
    for node in scene.nodes:
        local = clip.local(node, time) if node in moved else scene.local[node]
        world[node] = world[scene.parent[node]] @ local if node in below else scene.world[node]
        if node in below and node in airframe.own:
            middle = frame.to_world(centroid(airframe.own[node]))
            centres.append(frame.from_world(transformed(middle, world[node] @ np.linalg.pinv(scene.world[node]))))
    return np.array(centres or [np.zeros(3)])


def _distance(airframe: Airframe, tracks: list[Track], time: float) -> float:
    """How far the clip's pose at a time is from the saved one."""
    return sum(float(np.abs(t.clip.local(t.node, time) - airframe.scene.local[t.node]).sum()) for t in tracks)
