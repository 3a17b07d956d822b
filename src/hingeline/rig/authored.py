"""Read a part's hinge, travel and neutral from a clip that turns it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.transforms import rest_pose, unit_quaternion
from hingeline.rig.airframe import Airframe
from hingeline.rig.kinds import ONE_WAY
from hingeline.rig.motion import Track, transformed, turn_about, unit
from hingeline.rig.panel import Line, Panel

_LEAST_TURN = math.radians(2.0)
_BENEFIT_OF_DOUBT = math.radians(4.0)
"""How much better another pose must lie in the stream before the saved pose is taken to be deflected."""


@dataclass(frozen=True, eq=False)
class Turn:
    """Angles are in radians from the loaded pose, right-handed about the line."""

    clip_name: str
    line: Line
    angles: Floats
    neutral: float

    def at_neutral(self, triangles: Floats) -> Floats:
        return transformed(triangles, turn_about(*self.line, self.neutral)) if self.neutral else triangles


def authored_turn(
    airframe: Airframe, tracks: Mapping[int, Sequence[Track]], top: int, triangles: Floats, kind: str
) -> Turn | None:
    """The turn that a clip gives a node, or a pivot above it that carries nothing else."""
    node: int | None = top
    while node is not None and airframe.meshes_below[node] == airframe.meshes_below[top]:
        turns = [turn for track in tracks.get(node, ()) if (turn := _turn(airframe, track, triangles, kind))]
        if turns:
            return max(turns, key=lambda turn: float(np.ptp(turn.angles)))
        node = airframe.scene.parent[node]
    return None


def _turn(airframe: Airframe, track: Track, triangles: Floats, kind: str) -> Turn | None:
    scene, frame, node = airframe.scene, airframe.frame, track.node
    channel = next((channel for channel in track.channels if channel.path == "rotation"), None)
    if channel is None:
        return None
    vectors = _rotation_vectors(unit_quaternion(channel.values), rest_pose(scene.document.nodes[node])[1])
    farthest = int(np.linalg.norm(vectors, axis=1).argmax())
    axis = unit(vectors[farthest])
    angles = vectors @ axis
    if np.ptp(angles) < _LEAST_TURN or np.abs(vectors - np.outer(angles, axis)).max() > 0.25 * np.ptp(angles):
        return None
    parent = np.eye(4) if (above := scene.parent[node]) is None else scene.world[above]
    direction = unit(frame.rotation @ parent[:3, :3] @ axis) * np.sign(np.linalg.det(parent[:3, :3]))
    panel = Panel(triangles)
    if abs(direction[0]) > 0.9 or abs(direction @ panel.facing) > 0.7:
        return None  # a folding or a sweeping wing

    # A baked clip may turn a node about a far origin and slide it back; the true pivot is then the turn's pole.
    origin = frame.from_world(scene.world[node][:3, 3])
    moved = frame.from_world((parent @ track.clip.local(node, channel.times[farthest]))[:3, 3])
    pole = 0.5 * (origin + moved) + 0.5 * np.cross(direction, moved - origin) / math.tan(0.5 * angles[farthest])
    reach = np.ptp((triangles - panel.centre) @ np.cross(direction, panel.facing))
    for point in (origin, pole):
        nearest = point + direction * (direction @ (panel.centre - point))
        if np.linalg.norm(nearest - panel.centre) < 2.5 * reach and direction.any():
            halfway = float(np.interp(0.5 * (channel.times[0] + channel.times[-1]), channel.times, angles))
            return Turn(
                track.clip.name, Line(nearest, direction), angles, _neutral(panel, direction, angles, halfway, kind)
            )
    return None


def _rotation_vectors(keys: Floats, rest: Floats) -> Floats:
    """Axis times angle of each key after undoing the rest rotation, in the parent's axes."""
    scalar = keys @ rest
    vector = rest[3] * keys[:, :3] - keys[:, 3:] * rest[:3] - np.cross(keys[:, :3], rest[:3])
    sine = np.maximum(np.linalg.norm(vector, axis=1), 1e-12)
    vectors: Floats = vector * (np.copysign(2.0 * np.arctan2(sine, np.abs(scalar)), scalar) / sine)[:, None]
    return vectors


def _neutral(panel: Panel, direction: Floats, angles: Floats, halfway: float, kind: str) -> float:
    """Of the poses that a clip is likely to hold at neutral, the one that lies best in the stream."""
    if kind == "le_flap":  # too curved to lie one way, but its clip starts stowed
        return float(angles[0]) if abs(angles[0]) > _LEAST_TURN else 0.0

    def misfit(angle: float) -> float:
        facing = turn_about(np.zeros(3), direction, angle)[:3, :3] @ panel.facing
        return math.asin(min(abs(facing[0]), 1.0)) + (_BENEFIT_OF_DOUBT if angle else 0.0)

    ends = [0.0, float(angles[0]), float(angles[-1])]
    return min(ends if kind in ONE_WAY else [*ends, halfway, 0.5 * float(angles.min() + angles.max())], key=misfit)
