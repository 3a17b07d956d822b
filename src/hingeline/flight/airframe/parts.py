"""The moving parts of an aircraft, and how the mixing drives each in flight."""

import math
from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, part_name, sides_of
from hingeline.aircraft.planform import reference
from hingeline.arrays import Floats, Records
from hingeline.flight.airframe.tables import Deflection, Indicator, MovingPart
from hingeline.rig.mixing import Channels, Inputs, channels_from, mixed
from hingeline.rig.part import Part
from hingeline.rig.table import mixing_table

_FULL_SIZE_SPAN_M = 8.0
_FINLESS_AIRBRAKE_SHARE = 0.4  # drag rudders that were wide open could no longer steer


def moving_parts(aircraft: Aircraft, axes: Sequence[str], is_unstable: bool, moments: Floats) -> list[MovingPart]:
    """`moments` has the rolling, pitching and yawing moment for a unit of each part's value."""
    description = aircraft.description
    axis_of = {part.name: part.extras.get("control_axis") for part in aircraft.parts} | {
        part_name(surface, control, side): control.axis
        for surface in description.surfaces
        for control in surface.controls
        for side in sides_of(surface)
        if control.axis
    }
    scale = float(np.linalg.norm(aircraft.body_from_model[:3, 0]))
    parts = aircraft.parts
    table = mixing_table(parts, pitch_share=description.pitch_share, metres_per_unit=scale)
    _reverse_adverse_controls(table, moments)
    if not description.automatic_slats:
        _scale(table, parts, "le_flap", "slat_alpha", 0.0)
    if not any(part.kind in ("rudder", "ruddervator") for part in parts):
        _scale(table, parts, "drag_rudder", "airbrake", _FINLESS_AIRBRAKE_SHARE)
        table["rate"][[part.kind == "drag_rudder" for part in parts]] *= 2.0  # one must close before the other opens
    if is_unstable:  # a model diverges more quickly, by Froude's scaling, and its servos are quicker too
        table["rate"] *= max(1.0, math.sqrt(_FULL_SIZE_SPAN_M / reference(description).span_m))
    return [
        MovingPart(
            number=number,
            axis=axes.index(axis_of[part.name]) if axis_of[part.name] in axes else -1,
            side={"left": -1.0, "centre": 0.0, "right": 1.0}[part.side],
            is_flap=part.kind == "flap",
            mixing=row,
        )
        for number, (part, row) in enumerate(zip(parts, table.view(np.recarray), strict=True))
    ]


def indicators(
    aircraft: Aircraft, parts: Sequence[MovingPart], kind: str, on_panels: Sequence[Deflection]
) -> list[Indicator]:
    ends, found = [channels_from(Inputs(**{kind: lever})) for lever in (0.0, 1.0)], []
    for part, row in ((part, part.mixing) for part in parts if aircraft.parts[part.number].kind == kind):
        stowed, out = (mixed(row, channels[row.first], channels[row.second]) for channels in ends)
        if out != stowed and all(deflection.part != part.number for deflection in on_panels):
            found.append(Indicator(part.number, stowed, out - stowed))
    return found


def _reverse_adverse_controls(table: Records, moments: Floats) -> None:
    """Stick back raises the nose, and right pedal yaws it right, wherever the surface is mounted.

    The mixing goes by a part's kind, which takes it to be behind the centre of mass and a V-tail to be upright.
    """
    for axis, channel in ((1, "pitch"), (2, "yaw")):
        for slot in ("first", "second"):
            weights = table[f"{slot}_weight"]
            weights[(table[slot] == Channels._fields.index(channel)) & (weights * moments[:, axis] < 0)] *= -1.0


def _scale(table: Records, parts: Sequence[Part], kind: str, channel: str, factor: float) -> None:
    of_kind = np.array([part.kind == kind for part in parts], bool)
    for slot in ("first", "second"):
        table[f"{slot}_weight"][of_kind & (table[slot] == Channels._fields.index(channel))] *= factor
