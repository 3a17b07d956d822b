"""How parts and clips move nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.clips import Channel, Clip
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose, unit_quaternion
from hingeline.rig.part import Hinge
from hingeline.rig.stamp import baked_control


@dataclass(frozen=True, eq=False)
class Track:
    """The channels in which one clip really moves one node. Baked clips also hold many that stand still."""

    clip: Clip
    node: int
    channels: list[Channel]


def moving_tracks(scene: Scene, clips: Sequence[Clip]) -> list[Track]:
    tracks: dict[tuple[int, int], Track] = {}
    for clip in clips:
        if baked_control(scene.document.gltf.animations[clip.index].extras):
            continue  # it repeats the mixing, and says nothing of the model
        for channel in clip.channels:
            if channel.node in scene.parent and _varies(channel):
                tracks.setdefault((clip.index, channel.node), Track(clip, channel.node, [])).channels.append(channel)
    return list(tracks.values())


def by_node(tracks: Sequence[Track]) -> dict[int, list[Track]]:
    grouped: dict[int, list[Track]] = {}
    for track in tracks:
        grouped.setdefault(track.node, []).append(track)
    return grouped


def _varies(channel: Channel) -> bool:
    if channel.path == "rotation":
        turns = unit_quaternion(channel.values)
        return bool(np.abs(turns @ turns[0]).min() < 1.0 - 1e-6)
    return bool(np.ptp(channel.values, axis=0).max() > 1e-4 * np.abs(channel.values).max())


def hinge_of(point: Floats, axis: Floats) -> Hinge:
    x, y, z = (point + 0.0).tolist()
    i, j, k = (unit(axis) + 0.0).tolist()
    return Hinge((x, y, z), (i, j, k))


def unit(vector: Floats) -> Floats:
    """Of length one, or zero if it has no direction."""
    length = float(np.linalg.norm(vector))
    return vector / length if length > 0.0 else vector


def turn_about(point: Floats, axis: Floats, angle: float) -> Floats:
    """4x4: a right-handed turn about a line."""
    matrix = compose(np.zeros(3), [*(axis * np.sin(0.5 * angle)), np.cos(0.5 * angle)], np.ones(3))
    matrix[:3, 3] = point - matrix[:3, :3] @ point
    return matrix


def inverse(matrix: Floats) -> Floats:
    """Of a 4x4 transform, also of one that is scaled flat."""
    undone = np.eye(4)
    undone[:3, :3] = np.linalg.pinv(matrix[:3, :3])
    undone[:3, 3] = -undone[:3, :3] @ matrix[:3, 3]
    return undone


def transformed(points: Floats, matrix: Floats) -> Floats:
    moved: Floats = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).reshape(points.shape)
    return moved
