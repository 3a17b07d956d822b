"""From a part's schedule to animation channels that agree with it between the keys too."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.clips import Channel, Clip
from hingeline.rig.export.pivots import Mover
from hingeline.rig.export.schedules import Schedule
from hingeline.rig.part import Part

_LONGEST_TURN = 0.5 * math.pi
"""From key to key. A player takes the short way round."""
_MOST_KEYS = 4096
_KEYS_A_CURVE = 32
_JUMP = 1e-5
"""The share of a clip that a step takes."""


def hinged_channels(part: Part, movers: Sequence[Mover], schedule: Schedule) -> Iterator[Channel]:
    amounts = schedule.values - part.rest * part.si_per_unit
    if part.motion == "translation":
        for mover in movers:
            places = mover.rest.translation + np.outer(amounts, mover.axis_parent)
            yield _channel(mover.node, "translation", schedule.times, places)
        return
    pieces = min(math.ceil(np.ptp(amounts) / _LONGEST_TURN), _MOST_KEYS)
    levels = np.linspace(amounts.min(), amounts.max(), pieces + 1)
    times, angles = Schedule(schedule.times, amounts).with_keys_at(levels)
    for mover in movers:
        axis, rest = mover.axis_parent, mover.rest.rotation
        # The product (axis sin a/2, cos a/2) x rest, term by term.
        half_turned = np.array([*(rest[3] * axis + np.cross(axis, rest[:3])), -axis @ rest[:3]])
        turns = np.outer(np.cos(0.5 * angles), rest) + np.outer(np.sin(0.5 * angles), half_turned)
        yield _channel(mover.node, "rotation", times, turns)


def replayed_channels(part: Part, clip: Clip, schedule: Schedule) -> Iterator[Channel]:
    """An authored clip, played as far as the schedule says."""
    moving = set(part.nodes)
    for channel in {(each.node, each.path): each for each in clip.channels if each.node in moving}.values():
        times, shares = schedule.with_keys_at(_straight_between(channel, clip.duration) / clip.duration)
        values = channel.sample(np.multiply(shares, clip.duration))
        yield _channel(channel.node, channel.path, times, values)


def _straight_between(channel: Channel, duration: float) -> Floats:
    """Times between which the channel may be taken to run straight."""
    times = channel.times
    jumps = times if channel.interpolation == "STEP" else times[1:][np.diff(times) == 0.0]
    pieces = max(1, min(_KEYS_A_CURVE, _MOST_KEYS // len(times))) if channel.tangents is not None else 1
    between = np.linspace(times[:-1], times[1:], pieces, endpoint=False).ravel()
    return np.unique(np.concatenate([times, between, jumps - _JUMP * duration, jumps + _JUMP * duration]))


def _channel(node: int, path: str, times: Floats, values: Floats) -> Channel:
    """glTF wants times that still rise once they are single precision."""
    stored, kept = np.unique(times.astype(np.float32), return_index=True)
    return Channel(node, path, stored.astype(np.float64), values[kept])
