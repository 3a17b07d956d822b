"""Bake one animation clip per control, from the same mixing that moves a `Rig`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from hingeline.common.arrays import Floats, Records
from hingeline.gltf.build import Draft
from hingeline.gltf.clips import Channel, Clip
from hingeline.gltf.parse import Json
from hingeline.gltf.transforms import NodePose, rest_pose
from hingeline.rig.drives import RANGES, updated_inputs
from hingeline.rig.metadata import EXTRAS_KEY, baked_control
from hingeline.rig.mixing import Inputs, Row, channels_from, mixed
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig
from hingeline.rig.table import mixing_table

CONTROLS = ("pitch", "roll", "yaw", "throttle", "flaps", "airbrake", "gear")
_BREAKPOINTS = (0.0, 1.0)
"""The inputs at which the mixing changes slope: a control's centre, and where reheat starts."""

_SPINS = {"spin_propellers": "propeller", "spin_wheels": "wheel"}
_ONE_SECOND = np.array([0.0, 1.0])

_MAX_KEY_ANGLE = 0.5 * math.pi
"""The largest rotation between keyframes, since players interpolate by the shorter arc."""
_MAX_KEYS = 4096
_KEYS_PER_CURVE = 32
_STEP_DURATION = 1e-5
"""The time over which a step is ramped, as a fraction of the clip."""


@dataclass(frozen=True, eq=False)
class AnimatedNode:
    """A node of the written file that is animated to move a part."""

    node: int
    rest: NodePose
    axis_parent: Floats
    """In its parent's axes: its rotation axis, or its translation per unit of the file's world."""


class Schedule(NamedTuple):
    """A part's value in SI units, as a piecewise linear function of a clip's time."""

    times: Floats
    values: Floats

    def with_keys_at(self, levels: Floats) -> "Schedule":
        """The same function, with an extra key wherever it crosses one of `levels`."""
        times = [self.times]
        for (start, first), (end, last) in pairwise(zip(self.times, self.values, strict=True)):
            passed = levels[(levels > min(first, last)) & (levels < max(first, last))]
            times.append(start + (end - start) * (passed - first) / ((last - first) or 1.0))
        merged = np.unique(np.concatenate(times))
        return Schedule(merged, np.interp(merged, self.times, self.values))


def schedules(table: Records, control: str) -> list[Schedule]:
    """One for each row of the table. Time is the control's input less its minimum, with the others at neutral."""
    low, high = RANGES[control]
    settings = np.unique(np.clip([low, *_BREAKPOINTS, high], low, high))
    unlimited = table.copy()
    unlimited["low"], unlimited["high"] = -np.inf, np.inf
    values = np.array([steady_values(unlimited, updated_inputs(Inputs(), {control: setting})) for setting in settings])
    found = []
    for row, column in zip(table, values.T, strict=True):
        times, free = Schedule(settings - low, column).with_keys_at(np.array([row["low"], row["high"]]))
        found.append(Schedule(times, np.clip(free, row["low"], row["high"])))
    return found


def steady_values(table: Records, inputs: Inputs) -> list[float]:
    channels, rows = channels_from(inputs), cast(Sequence[Row], table.view(np.recarray))
    return [float(mixed(row, channels[row.first], channels[row.second])) for row in rows]


def baked_clips(rig: Rig) -> dict[int, str]:
    """The control of each clip that an earlier run baked, by the clip's index."""
    found = {index: baked_control(clip.extras) for index, clip in enumerate(rig.document.gltf.animations)}
    return {index: control for index, control in found.items() if control}


def bake(draft: Draft, rig: Rig, moving_nodes: Mapping[str, Sequence[AnimatedNode]]) -> list[str]:
    """Add the clips and return their names. They replace those baked before, but one that is still right is kept."""
    earlier = baked_clips(rig)
    places = {control: index for index, control in earlier.items()}
    taken = {clip.name for clip in rig.clips if clip.index not in earlier}
    names, used = [], set()
    for control, channels in _channels_by_clip(rig, moving_nodes).items():
        name, place = control, places.get(control)
        while name in taken:
            name += "_baked"
        if place is not None and _same_channels(rig.clips[place].channels, channels):
            name = rig.clips[place].name
        else:
            _unpack_matrices(draft, rig, (channel.node for channel in channels))
            draft.add_clip(name, channels, {EXTRAS_KEY: _clip_extras(control)})
            if place is not None:
                draft.json["animations"][place] = draft.json["animations"].pop()
        names.append(name)
        used.add(place)
    for index in sorted(earlier.keys() - used, reverse=True):
        del draft.json["animations"][index]
    return names


def _channels_by_clip(rig: Rig, moving_nodes: Mapping[str, Sequence[AnimatedNode]]) -> dict[str, list[Channel]]:
    def channels(part: Part, schedule: Schedule) -> Iterable[Channel]:
        if part.motion == "clip" and part.clip is not None and not part.is_manual_clip:
            return replayed_channels(part, rig.clips[part.clip], schedule)
        return hinged_channels(part, moving_nodes.get(part.name, ()) if part.left_to_clip is None else (), schedule)

    table = mixing_table(rig.parts)
    # `neutral` is first, since editors show a model as its first clip starts.
    clips: dict[str, list[Channel]] = {control: [] for control in ("neutral", *CONTROLS, *_SPINS)}
    for control in CONTROLS:
        for part, schedule in zip(rig.parts, schedules(table, control), strict=True):
            clips[control] += channels(part, schedule) if np.ptp(schedule.values) > 0.0 else []
    for part, spins, neutral in zip(rig.parts, table["spins"], steady_values(table, Inputs()), strict=True):
        start = part.rest * part.si_per_unit if spins else neutral
        clips["neutral"] += channels(part, Schedule(_ONE_SECOND, np.full(2, start)))
        for control in (control for control, kind in _SPINS.items() if spins and kind == part.kind):
            clips[control] += channels(part, Schedule(_ONE_SECOND, start + part.sense * math.tau * _ONE_SECOND))
    return {control: found for control, found in clips.items() if found}


def _clip_extras(control: str) -> Json:
    """The control, and its inputs at the clip's start and end."""
    return {"control": control} | (
        dict(zip(("min", "max"), RANGES[control], strict=True)) if control in CONTROLS else {}
    )


def _same_channels(old: Sequence[Channel], new: Sequence[Channel]) -> bool:
    old, new = (sorted(each, key=lambda channel: (channel.node, channel.path)) for each in (old, new))
    return len(old) == len(new) and all(
        (one.node, one.path, one.values.shape) == (other.node, other.path, other.values.shape)
        and np.allclose(one.times, other.times, rtol=0.0, atol=1e-6)
        and np.allclose(one.values, other.values, rtol=0.0, atol=1e-6 * np.abs(other.values).max())
        for one, other in zip(old, new, strict=True)
    )


def _unpack_matrices(draft: Draft, rig: Rig, nodes: Iterable[int]) -> None:
    """Replace the nodes' matrices by translation, rotation and scale, as glTF requires for animated nodes."""
    for node in nodes:
        if (raw := draft.json["nodes"][node]).pop("matrix", None) is not None:
            raw |= NodePose(*rest_pose(rig.document.nodes[node])).json()


def hinged_channels(part: Part, moving_nodes: Sequence[AnimatedNode], schedule: Schedule) -> Iterator[Channel]:
    amounts = schedule.values - part.rest * part.si_per_unit
    if part.motion == "translation":
        for moving_node in moving_nodes:
            places = moving_node.rest.translation + np.outer(amounts, moving_node.axis_parent)
            yield _channel(moving_node.node, "translation", schedule.times, places)
        return
    pieces = min(math.ceil(np.ptp(amounts) / _MAX_KEY_ANGLE), _MAX_KEYS)
    levels = np.linspace(amounts.min(), amounts.max(), pieces + 1)
    times, angles = Schedule(schedule.times, amounts).with_keys_at(levels)
    for moving_node in moving_nodes:
        axis, rest = moving_node.axis_parent, moving_node.rest.rotation
        # The product (axis sin a/2, cos a/2) x rest, term by term.
        half_turned = np.array([*(rest[3] * axis + np.cross(axis, rest[:3])), -axis @ rest[:3]])
        turns = np.outer(np.cos(0.5 * angles), rest) + np.outer(np.sin(0.5 * angles), half_turned)
        yield _channel(moving_node.node, "rotation", times, turns)


def replayed_channels(part: Part, clip: Clip, schedule: Schedule) -> Iterator[Channel]:
    """An authored clip's channels, retimed to follow the schedule."""
    moving = set(part.nodes)
    for channel in {(each.node, each.path): each for each in clip.channels if each.node in moving}.values():
        times, shares = schedule.with_keys_at(_linearizing_times(channel, clip.duration) / clip.duration)
        values = channel.sample(np.multiply(shares, clip.duration))
        yield _channel(channel.node, channel.path, times, values)


def _linearizing_times(channel: Channel, duration: float) -> Floats:
    """Times between which the channel is close to linear."""
    times = channel.times
    jumps = times if channel.interpolation == "STEP" else times[1:][np.diff(times) == 0.0]
    pieces = max(1, min(_KEYS_PER_CURVE, _MAX_KEYS // len(times))) if channel.tangents is not None else 1
    between = np.linspace(times[:-1], times[1:], pieces, endpoint=False).ravel()
    return np.unique(
        np.concatenate([times, between, jumps - _STEP_DURATION * duration, jumps + _STEP_DURATION * duration])
    )


def _channel(node: int, path: str, times: Floats, values: Floats) -> Channel:
    """Duplicate keys are dropped, since glTF's times must strictly increase in single precision."""
    stored, kept = np.unique(times.astype(np.float32), return_index=True)
    return Channel(node, path, stored.astype(np.float64), values[kept])
