"""Build the mixing table: one row of numbers per part, which the laws in mixing.py read."""

import math
from collections.abc import Sequence

import numpy as np

from hingeline.common.arrays import Records
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, RATES_DEG_S, SPINNING
from hingeline.rig.mixing import ROW, Channels
from hingeline.rig.part import Part

Command = dict[str, float]
"""The weights of at most two channels."""

UNLIMITED = 1e9
"""No limit. It is finite so that multiplying it by a time step of zero gives zero."""

_SLATS_PER_ALPHA = 1.4
_REHEAT_DETENT = 0.85
_GIMBAL = ("nozzle_pitch", "nozzle_yaw")


def mixing_table(parts: Sequence[Part], *, pitch_share: float = 0.6, metres_per_unit: float = 1.0) -> Records:
    """One `mixing.ROW` a part, in SI units.

    `pitch_share` is how much of an elevon's, stabilator's or ruddervator's throw goes to pitch.
    `metres_per_unit` is the model's scale, which sets how fast its wheels roll.
    """
    round_sides = {part.side for part in parts if part.kind in _GIMBAL and part.extras.get("limit_shape") == "ellipse"}
    table = np.zeros(len(parts), ROW)
    for row, part in zip(table, parts, strict=True):
        low, high = part.min * part.si_per_unit, part.max * part.si_per_unit
        neutral, throw_up, throw_down = 0.0, 1.0, 1.0
        if part.left_to_clip is None and part.kind in SPINNING and part.motion == "rotation":
            command, low, high = _spin_command(part, metres_per_unit), -UNLIMITED, UNLIMITED
            row["spins"] = True
        elif command := _two_way_command(part, pitch_share, part.side in round_sides):
            command = {channel: weight * part.sense for channel, weight in command.items()}
            neutral = min(max(0.0, low), high)
            throw_up, throw_down = high - neutral, neutral - low
        elif command := _one_way_command(part):
            neutral, throw_up = (low, high - low) if part.sense > 0 else (high, low - high)
            throw_down = throw_up
        else:
            command = _direct_command(part)
        if not command or part.left_to_clip is not None:
            command, neutral = {}, part.rest * part.si_per_unit
            low, high = min(low, neutral), max(high, neutral)
        for slot, (channel, weight) in zip(("first", "second"), command.items(), strict=False):
            row[slot], row[f"{slot}_weight"] = Channels._fields.index(channel), weight
        row["neutral"], row["throw_up"], row["throw_down"] = neutral, throw_up, throw_down
        row["low"], row["high"], row["rate"] = low, high, _rate_limit(part)
    return table


def _two_way_command(part: Part, pitch_share: float, round_limit: bool) -> Command:
    """For a part that deflects both ways: -1 to 1 of its throw, in the kind's usual direction."""
    roll_sense = part.roll_sense
    # Swinging a V-tail's trailing edges right lowers the right one; on an inverted V, the left one.
    yaw_sense = roll_sense if part.extras.get("inverted_v") else -roll_sense
    pitch_and_roll = {"pitch": -pitch_share, "roll": roll_sense * (1.0 - pitch_share)}
    return {
        "aileron": {"roll": roll_sense},
        "elevator": {"pitch": -1.0},
        "elevon": pitch_and_roll,
        "stabilator": pitch_and_roll,
        "ruddervator": {"pitch": -pitch_share, "yaw": yaw_sense * (1.0 - pitch_share)},
        "canard": {"pitch": 1.0},
        "rudder": {"yaw": 1.0},
        "nozzle_pitch": {"round_pitch" if round_limit else "pitch": -1.0},
        "nozzle_yaw": {"round_yaw" if round_limit else "yaw": 1.0},
        "stick_pitch": {"pitch": 1.0},
        "stick_roll": {"roll": 1.0},
        "pedal": {"yaw": 1.0},
    }.get(part.kind, {})


def _one_way_command(part: Part) -> Command:
    """For a part that moves one way: 0 to 1, from one limit to the other."""
    detent = part.extras.get("ab_detent")
    if not isinstance(detent, int | float) or not 0.0 <= detent <= 1.0:
        detent = _REHEAT_DETENT
    retraction = {"one": 1.0, "gear": -1.0} if part.sense else {}
    return {
        "flap": {"flaps": 1.0},
        "airbrake": {"airbrake": 1.0},
        "spoiler": {"airbrake": 1.0},
        "drag_rudder": {"airbrake": 1.0} | ({} if part.side == "centre" else {f"yaw_{part.side}": 1.0}),
        "throttle_lever": {f"dry_{part.side}": detent, f"reheat_{part.side}": 1.0 - detent},
        "nozzle_petal": {f"petals_{part.side}": 1.0},
        "gear": retraction,
        "gear_lever": retraction,
    }.get(part.kind, {})


def _direct_command(part: Part) -> Command:
    """For a part whose command is its value in SI units."""
    if part.kind == "gear_door":
        return {"gear": part.rest * part.si_per_unit}
    if part.kind != "le_flap":
        return {}
    fully_out = (part.max if part.sense > 0 else part.min) * part.si_per_unit
    # A slat that slides is fully out at the angle of attack where one that turns would be.
    per_radian = part.sense if part.motion == "rotation" else fully_out / math.radians(DEFAULT_LIMITS_DEG["le_flap"][1])
    return {"slat_alpha": _SLATS_PER_ALPHA * per_radian, "flaps": fully_out}


def _spin_command(part: Part, metres_per_unit: float) -> Command:
    if part.kind == "propeller":
        return {f"spin_{part.side}": part.sense}
    return {"rolling_speed": part.sense / (part.radius * metres_per_unit) if part.radius > 0.0 else 0.0}


def _rate_limit(part: Part) -> float:
    if part.rate:
        return part.rate * abs(part.si_per_unit)
    if part.motion == "clip" and part.clip_seconds > 0.0:
        return 1.0 / part.clip_seconds
    if part.kind not in RATES_DEG_S:
        return UNLIMITED
    if part.motion == "rotation":
        return math.radians(RATES_DEG_S[part.kind])
    # A sliding part takes as long for its travel as a rotating one of its kind takes for its default limits.
    low_deg, high_deg = DEFAULT_LIMITS_DEG.get(part.kind, (0.0, 90.0))
    return (part.max - part.min) * part.si_per_unit * RATES_DEG_S[part.kind] / (high_deg - low_deg)
