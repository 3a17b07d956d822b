"""From the parts' values to their nodes' transforms.

`joint_pose` runs compiled in a simulation and as plain Python in a `Rig`. A clip is sampled from its tables.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import invert_transform
from hingeline.gltf.clips import Channel, Clip, saved_weights
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose
from hingeline.physics.maths import where
from hingeline.physics.vectors import Mat3, Quat, Vec3, cross, dot, length, mat_t_vec, mat_vec, quat_from_dcm
from hingeline.rig.part import Part


class Affine(NamedTuple):
    """The top three rows of a 4x4 transform: it takes the point p to `linear` p + `translation`."""

    linear: Mat3
    translation: Vec3


def affine_of(matrix: Any) -> Affine:
    x, y, z = [Vec3(matrix[row][0], matrix[row][1], matrix[row][2]) for row in range(3)]
    return Affine(Mat3(x, y, z), Vec3(matrix[0][3], matrix[1][3], matrix[2][3]))


def rows_of(transform: Affine) -> tuple[tuple[float, ...], ...]:
    """As a 4x4 matrix."""
    (x, y, z), translation = transform
    return (*x, translation.x), (*y, translation.y), (*z, translation.z), (0.0, 0.0, 0.0, 1.0)


def affine_product(a: Affine, b: Affine) -> Affine:
    """`b`, and then `a`."""
    x, y, z = [mat_t_vec(b.linear, row) for row in a.linear]
    return Affine(Mat3(x, y, z), mat_vec(a.linear, b.translation) + a.translation)


def scale_and_rotation(linear: Mat3) -> tuple[Vec3, Quat]:
    """Of a transform with no shear. A mirror goes into the scale along x."""
    x, y, z = [Vec3(*[row[n] for row in linear]) for n in range(3)]
    scale = Vec3(length(x) * where(dot(x, cross(y, z)) < 0.0, -1.0, 1.0), length(y), length(z))
    rows = [Vec3(*[row[n] / where(scale[n] == 0.0, 1.0, scale[n]) for n in range(3)]) for row in linear]
    return scale, quat_from_dcm(Mat3(*rows))


def _plus_scaled(a: Affine, b: Affine, factor: float) -> Affine:
    (x, y, z), (dx, dy, dz) = a.linear, b.linear
    return Affine(Mat3(x + dx * factor, y + dy * factor, z + dz * factor), a.translation + b.translation * factor)


def joint_pose(loaded: Affine, twist: Affine, twist_squared: Affine, turns: bool, travel: float) -> Affine:
    """A node's transform after a turn in radians, by Rodrigues' formula, or after a slide, from where it was loaded."""
    if turns:
        return _plus_scaled(_plus_scaled(loaded, twist, math.sin(travel)), twist_squared, 1.0 - math.cos(travel))
    return _plus_scaled(loaded, twist, travel)


class Joint(NamedTuple):
    """One node of a part that turns or slides."""

    part: int
    node: int
    matrices: Floats
    """(3, 4, 4): the first three arguments of `joint_pose`."""
    is_carried: bool
    """Whether an earlier joint moves the node too, as a leg does its wheel. Its pose is then relative to that one's."""


class Morph(NamedTuple):
    """One node whose morph targets a part's clip weights."""

    part: int
    channel: Channel
    seconds: float


class Poser:
    """A model's joints and clips. Transforms are relative to each node's parent."""

    def __init__(self, scene: Scene, clips: Sequence[Clip], parts: Sequence[Part]) -> None:
        self.parts = parts
        self._clips = {
            number: clips[part.clip]
            for number, part in enumerate(parts)
            if part.motion == "clip" and part.clip is not None and part.nodes
        }
        self.clip_nodes = {
            number: nodes
            for number, clip in self._clips.items()
            if (nodes := [node for node in parts[number].nodes if node in clip.transformed_nodes])
        }
        """The nodes that each part's clip moves, without those that it only morphs."""
        self.loaded = {
            node: scene.local[node]
            for number, part in enumerate(parts)
            for node in self.clip_nodes.get(number, () if part.motion == "clip" else part.nodes)
        }
        """The transform of each node that a part moves."""
        self.morphs = [
            Morph(number, channel, clip.duration)
            for number, clip in self._clips.items()
            for channel in clip.channels
            if channel.path == "weights" and channel.node in parts[number].nodes
        ]
        self.saved_weights = {
            each.channel.node: saved_weights(scene.document, each.channel.node) for each in self.morphs
        }
        self.joints: list[Joint] = []
        """A joint beats a clip on the same node."""
        hinged: set[int] = set()
        self._last_played: dict[int, tuple[Floats, Floats]] = {}
        for number, part in enumerate(parts):
            twist = _twist(part)
            for node in part.nodes if part.motion != "clip" else ():
                # Expressed in the parent's frame, the motion stays right when the parent moves too.
                local, world = np.eye(4) if node in hinged else scene.local[node], scene.world[node]
                to_parent = local @ invert_transform(world)
                matrices = np.array([local, to_parent @ twist @ world, to_parent @ twist @ twist @ world])
                self.joints.append(Joint(number, node, matrices, node in hinged))
                hinged.add(node)
        self._affines = [tuple(map(affine_of, joint.matrices.tolist())) for joint in self.joints]

    def node_transforms(self, values_si: Sequence[float], acts: Sequence[bool]) -> dict[int, Floats]:
        """For one aircraft. `acts` is false for a part that leaves its nodes alone."""
        posed: dict[int, Any] = dict(self.loaded)
        for number, nodes in self.clip_nodes.items():
            if acts[number]:
                posed |= zip(nodes, self.played(number, np.array([values_si[number]]))[:, 0], strict=True)
        for (number, node, _, is_carried), (loaded, twist, twist_squared) in zip(
            self.joints, self._affines, strict=True
        ):
            if acts[number]:
                part = self.parts[number]
                travel = values_si[number] - part.rest * part.si_per_unit
                pose = rows_of(joint_pose(loaded, twist, twist_squared, part.motion == "rotation", travel))
                posed[node] = np.matmul(posed[node], pose) if is_carried else pose
        return {node: np.array(matrix) for node, matrix in posed.items()}

    def node_weights(self, values_si: Floats, acts: Bools) -> dict[int, Floats]:
        """The morph weights of each node that a clip morphs. Both arguments have parts on their last axis.

        Each clip adds its change from the saved weights, so that several can share a mesh.
        """
        weights = {node: np.tile(saved, (*values_si.shape[:-1], 1)) for node, saved in self.saved_weights.items()}
        for number, channel, seconds in self.morphs:
            change = channel.sample(values_si[..., number] * seconds) - self.saved_weights[channel.node]
            weights[channel.node] += change * acts[..., number, None]
        return weights

    def played(self, number: int, shares: Floats) -> Floats:
        """The (nodes, shares, 4, 4) transforms at fractions of a part's clip. The last result is cached."""
        if (last := self._last_played.get(number)) and np.array_equal(shares, last[0]):
            return last[1]
        nodes, clip = self.clip_nodes[number], self._clips[number]
        played = compose(*zip(*(clip.pose(node, shares * clip.duration) for node in nodes), strict=True))
        self._last_played[number] = shares, played
        return played


def _twist(part: Part) -> Floats:
    """The 4x4 twist matrix in the file's world: it maps a point to its velocity when the part moves at unit rate."""
    twist, axis = np.zeros((4, 4)), np.array(part.hinge.axis)
    if part.motion == "rotation":
        twist[:3, :3], twist[:3, 3] = np.cross(np.eye(3), axis), np.cross(part.hinge.point, axis)
    else:
        twist[:3, 3] = axis
    return twist
