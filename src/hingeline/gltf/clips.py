"""Animation clips: the channels that translate, rotate and scale nodes, and those that weight their morph targets."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.gltf import limits
from hingeline.gltf.document import Document
from hingeline.gltf.parse import json_member
from hingeline.gltf.scene import MAX_COORDINATE
from hingeline.gltf.schema import Animation, Node, Target
from hingeline.gltf.transforms import compose, rest_pose, unit_quaternion

PATHS = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}
NODE_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(\w+)")


@dataclass(frozen=True, eq=False)
class Channel:
    """The keyframes of one property of one node."""

    node: int
    path: str  # translation, rotation (x, y, z, w), scale or weights
    times: Floats  # (keys,) seconds
    values: Floats  # (keys, width)
    interpolation: str = "LINEAR"  # or STEP, CUBICSPLINE
    tangents: Floats | None = None  # (keys, 2, width): in and out, for CUBICSPLINE

    def sample(self, time: ArrayLike) -> Floats:
        """At one time, or an array of them. The first and last keys hold before and after the channel's own times."""
        times = np.asarray(time, dtype=float)
        keys = np.searchsorted(self.times, times, side="right") - 1
        values = np.take(self.values, np.maximum(keys, 0), axis=0).astype(float)
        is_between = (keys >= 0) & (keys < len(self.times) - 1)
        if self.interpolation != "STEP" and is_between.any():
            values[is_between] = self._between(keys[is_between], times[is_between])
        return unit_quaternion(values) if self.path == "rotation" else values

    def _between(self, keys: Ints, times: Floats) -> Floats:
        span = (self.times[keys + 1] - self.times[keys])[:, None]
        t, start, end = (times - self.times[keys])[:, None] / span, self.values[keys], self.values[keys + 1]
        values: Floats
        if self.tangents is not None:  # Hermite spline, glTF 2.0 appendix C
            leaving, arriving = span * self.tangents[keys, 1], span * self.tangents[keys + 1, 0]
            values = start + t * t * (3 - 2 * t) * (end - start) + t * (1 - t) * ((1 - t) * leaving - t * arriving)
        elif self.path == "rotation":
            values = _slerp(unit_quaternion(start), unit_quaternion(end), t)
        else:
            values = start + t * (end - start)
        return values


@dataclass(frozen=True, eq=False)
class Clip:
    """One of the file's animations."""

    index: int  # in the file's animations
    name: str
    channels: list[Channel]
    rest: dict[int, Node]  # the nodes that it moves

    @property
    def nodes(self) -> list[int]:
        return list(self.rest)

    @cached_property
    def transformed_nodes(self) -> frozenset[int]:
        """Those of `nodes` that it translates, rotates or scales. It only morphs the others."""
        return frozenset(channel.node for channel in self.channels if channel.path in PATHS)

    @property
    def start(self) -> float:
        return min((float(channel.times[0]) for channel in self.channels), default=0.0)

    @property
    def duration(self) -> float:
        """The time of the last key: a clip plays from zero."""
        return max((float(channel.times[-1]) for channel in self.channels), default=0.0)

    def pose(self, node: int, time: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Translation, rotation and scale of one of `nodes` at each time. What is not animated stays as saved."""
        saved = (np.tile(value, (*np.shape(time), 1)) for value in rest_pose(self.rest[node]))
        pose = dict(zip(PATHS, saved, strict=True))
        pose |= {channel.path: channel.sample(time) for channel in self.channels if channel.node == node}
        return pose["translation"], pose["rotation"], pose["scale"]

    def local(self, node: int, time: float) -> Floats:
        """The 4x4 transform, relative to its parent, of one of `nodes`."""
        return compose(*self.pose(node, time))


def read_clips(document: Document) -> list[Clip]:
    """One for each of the file's animations. A broken channel is left out with a warning."""
    budget = limits.Budget(limits.KEYFRAMES, "keyframes", document.name)
    clips = []
    for index, animation in enumerate(document.gltf.animations):
        channels = []
        for number, channel in enumerate(animation.channels):
            node, path = _channel_target(channel.target)
            if node is None or not (path in PATHS or (path == "weights" and len(saved_weights(document, node)))):
                continue
            if found := _read_channel(document, animation, channel.sampler, node, path, budget):
                channels.append(found)
            else:
                document.warn(f"animations[{index}].channels[{number}] is broken, and is left out.")
        clips.append(Clip(index, animation.name, channels, {c.node: document.nodes[c.node] for c in channels}))
    return clips


def saved_weights(document: Document, node: int) -> Floats:
    """The weight of each of a node's morph targets (shape keys), as the model was saved."""
    if node >= len(document.nodes) or (index := document.nodes[node].mesh) is None:
        return np.zeros(0)
    mesh, own = document.meshes[index], document.nodes[node].weights
    count = max((len(primitive.targets) for primitive in mesh.primitives), default=0)
    return np.array([*(mesh.weights if own is None else own), *[0.0] * count][:count], dtype=float)


def _channel_target(target: Target) -> tuple[int | None, str]:
    pointer = json_member(target.extensions, "KHR_animation_pointer", "pointer")
    if isinstance(pointer, str) and (match := NODE_POINTER.fullmatch(pointer)):
        return int(match[1]), match[2]
    return target.node, target.path


def _read_channel(
    document: Document, animation: Animation, number: int, node: int, path: str, budget: limits.Budget
) -> Channel | None:
    accessors = document.gltf.accessors
    if node >= len(document.nodes) or number >= len(animation.samplers):
        return None
    sampler = animation.samplers[number]
    if max(sampler.input, sampler.output) >= len(accessors):
        return None
    cubic, keys = sampler.interpolation == "CUBICSPLINE", accessors[sampler.input].count
    rows = keys * (3 if cubic else 1)
    per_row = len(saved_weights(document, node)) if path == "weights" else 1  # weights are stored as scalars
    if not keys or accessors[sampler.output].count < rows * per_row:
        return None
    budget.spend(keys * per_row)
    try:
        times = document.accessors.floats(sampler.input, "SCALAR")[:, 0]
        stored = document.accessors.floats(sampler.output, PATHS.get(path, "SCALAR"), np.arange(rows * per_row))
        values = stored.reshape(rows, -1)
    except HingelineError:
        return None
    saved = document.nodes[node].matrix or []
    if (
        not all((np.abs(array) < MAX_COORDINATE).all() for array in (times, values, saved))
        or (np.diff(times) < 0).any()
    ):
        return None
    if cubic:
        triples = values.reshape(keys, 3, -1)
        return Channel(node, path, times, triples[:, 1], "CUBICSPLINE", triples[:, [0, 2]])
    return Channel(node, path, times, values, "STEP" if sampler.interpolation == "STEP" else "LINEAR")


def _slerp(start: Floats, end: Floats, t: Floats) -> Floats:
    """Spherical linear interpolation of each row, by the shorter arc. The result is not normalized."""
    cosine = np.sum(start * end, axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1.0)), 1e-6)  # so that equal ends still have weights
    between: Floats = np.sin((1 - t) * angle) * start + np.copysign(np.sin(t * angle), cosine) * end
    return between
