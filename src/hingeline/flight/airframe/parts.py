"""The moving parts of an aircraft, and how the mixing drives each in flight."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, part_name, sides_of
from hingeline.aircraft.description import Description
from hingeline.aircraft.planform import reference
from hingeline.arrays import Records
from hingeline.flight.airframe.tables import Deflection, Indicator, MovingPart
from hingeline.rig.mixing import Channels, Inputs, channels_from, mixed
from hingeline.rig.part import Part
from hingeline.rig.table import mixing_table

_FULL_SIZE_SPAN_M = 8.0
_FINLESS_AIRBRAKE_SHARE = 0.4  # drag rudders that were wide open could no longer steer


def moving_parts(aircraft: Aircraft, axes: Sequence[str], is_unstable: bool) -> list[MovingPart]:
    description = aircraft.description
    axis_of = {part.name: part.extras.get("control_axis") for part in aircraft.parts} | {
        part_name(surface, control, side): control.axis
        for surface in description.surfaces
        for control in surface.controls
        for side in sides_of(surface)
        if control.axis
    }
    scale = float(np.linalg.norm(aircraft.body_from_model[:3, 0]))
    parts = [_as_mounted(part, description) for part in aircraft.parts]
    table = mixing_table(parts, pitch_share=description.pitch_share, metres_per_unit=scale)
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


def _as_mounted(part: Part, description: Description) -> Part:
    """The ruddervators of a tail that hangs down steer the other way round."""
    hangs = any(
        surface.sections[-1].leading_edge_m[2] < surface.sections[0].leading_edge_m[2]
        for surface in description.surfaces
        if any(control.kind == "ruddervator" for control in surface.controls)
    )
    return replace(part, extras={**part.extras, "inverted_v": True}) if hangs and part.kind == "ruddervator" else part


def _scale(table: Records, parts: Sequence[Part], kind: str, channel: str, factor: float) -> None:
    of_kind = np.array([part.kind == kind for part in parts], bool)
    for slot in ("first", "second"):
        table[f"{slot}_weight"][of_kind & (table[slot] == Channels._fields.index(channel))] *= factor
