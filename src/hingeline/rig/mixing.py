"""The mixing laws: from the pilot's inputs, through one table row a part, to each part's value in SI units.

The same functions run compiled in a simulation and as plain Python in a `Rig`.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from hingeline.physics.maths import clip, floor, maximum, minimum, rate_limit, sqrt

FULL_REHEAT = 1.1
_PETALS_AT_IDLE = 0.45
SLATS_START_ALPHA = math.radians(2.0)


class Inputs(NamedTuple):
    """What the mixing reads. Angles are in radians and spin rates in radians a second."""

    pitch: float = 0.0
    roll: float = 0.0
    yaw: float = 0.0
    throttle_left: float = 0.0
    throttle_right: float = 0.0
    flaps: float = 0.0
    airbrake: float = 0.0
    gear: float = 1.0
    alpha: float = 0.0
    spin_left: float = 0.0
    spin_right: float = 0.0
    rolling_speed: float = 0.0


class Channels(NamedTuple):
    """The inputs and the curves of them, such that every part's command is a weighted sum of two channels."""

    one: float
    pitch: float
    roll: float
    yaw: float
    flaps: float
    airbrake: float
    gear: float
    spin_left: float
    spin_right: float
    spin_centre: float
    rolling_speed: float
    slat_alpha: float
    yaw_left: float
    yaw_right: float
    round_pitch: float
    round_yaw: float
    dry_left: float
    dry_right: float
    dry_centre: float
    reheat_left: float
    reheat_right: float
    reheat_centre: float
    petals_left: float
    petals_right: float
    petals_centre: float


USUAL_CHANNELS = Channels._fields.index("slat_alpha")
"""Those after the first so many are for slats, drag rudders and jets' nozzles."""


class Row(Protocol):
    """One part's line of the table. Its value is `neutral` plus a share of `throw_up` or `throw_down`."""

    first: int
    second: int
    first_weight: float
    second_weight: float
    neutral: float
    throw_up: float
    throw_down: float
    low: float
    high: float
    rate: float
    spins: bool


ROW = np.dtype(list(Row.__annotations__.items()), align=True)


def _reheat(throttle: float) -> float:
    return clip((throttle - 1.0) * (1.0 / (FULL_REHEAT - 1.0)), 0.0, 1.0)


def _petals(throttle: float) -> float:
    return _PETALS_AT_IDLE * (1.0 - minimum(throttle, 1.0)) + _reheat(throttle)


def channels_from(inputs: Inputs) -> Channels:
    left, right = inputs.throttle_left, inputs.throttle_right
    centre = 0.5 * (left + right)
    onto_circle = 1.0 / sqrt(maximum(inputs.pitch * inputs.pitch + inputs.yaw * inputs.yaw, 1.0))
    return Channels(
        one=1.0,
        pitch=inputs.pitch,
        roll=inputs.roll,
        yaw=inputs.yaw,
        flaps=inputs.flaps,
        airbrake=inputs.airbrake,
        gear=inputs.gear,
        slat_alpha=maximum(inputs.alpha - SLATS_START_ALPHA, 0.0),
        spin_left=inputs.spin_left,
        spin_right=inputs.spin_right,
        spin_centre=0.5 * (inputs.spin_left + inputs.spin_right),
        rolling_speed=inputs.rolling_speed,
        yaw_left=maximum(-inputs.yaw, 0.0),
        yaw_right=maximum(inputs.yaw, 0.0),
        round_pitch=inputs.pitch * onto_circle,
        round_yaw=inputs.yaw * onto_circle,
        dry_left=minimum(left, 1.0),
        dry_right=minimum(right, 1.0),
        dry_centre=minimum(centre, 1.0),
        reheat_left=_reheat(left),
        reheat_right=_reheat(right),
        reheat_centre=_reheat(centre),
        petals_left=_petals(left),
        petals_right=_petals(right),
        petals_centre=_petals(centre),
    )


def mixed(row: Row, first_channel: float, second_channel: float) -> float:
    """Where the inputs send a part; for a part that spins, how fast."""
    share = row.first_weight * first_channel + row.second_weight * second_channel
    upward = maximum(share, 0.0) * (row.throw_up - row.throw_down)
    return clip(row.neutral + share * row.throw_down + upward, row.low, row.high)


def moved(row: Row, value: float, target: float, dt: float) -> float:
    """A part's value `dt` seconds later."""
    if row.spins:
        turns = (value + target * dt) * (1.0 / math.tau)
        return math.tau * (turns - floor(turns))
    return rate_limit(value, clip(target, row.low, row.high), row.rate * dt)
