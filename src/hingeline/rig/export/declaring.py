"""Say a part in extras, such that reading them gives the same part."""

import re
from dataclasses import replace

import msgspec

from hingeline.gltf.parse import Json
from hingeline.rig.airframe import Airframe, carried_triangles
from hingeline.rig.extras import BadExtrasError, is_rigged, rigged_part
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig
from hingeline.rig.stamp import KEY, Pivot, as_written

RIG_KEYS = ("ctrl_type", "axis", "unit", "deg_per_unit", "min", "max", "rest", "group", "positive", "kind", "side", KEY)

_LIFTING = ("aileron", "elevator", "elevon", "stabilator", "ruddervator", "canard", "flap")
_POSITIVE: dict[str, dict[int, str]] = {
    **{kind: {1: "trailing_edge_down", -1: "trailing_edge_up"} for kind in _LIFTING},
    **{kind: {1: "open"} for kind in ("airbrake", "spoiler", "drag_rudder", "nozzle_petal")},
    **{kind: {1: "retract", -1: "extend"} for kind in ("gear", "gear_lever")},
    "le_flap": {1: "leading_edge_down", -1: "leading_edge_up"},
    "rudder": {1: "trailing_edge_right", -1: "trailing_edge_left"},
    "nozzle_pitch": {1: "exit_down", -1: "exit_up"},
    "nozzle_yaw": {1: "exit_right", -1: "exit_left"},
    "stick_pitch": {1: "back", -1: "forward"},
    "stick_roll": {1: "right", -1: "left"},
    "pedal": {1: "right", -1: "left"},
    "wheel": {1: "rolls_forward"},
    "propeller": {1: "spin"},
}
"""For each kind and sense, what a rising value does."""


def part_extras(part: Part) -> Json:
    positive = _POSITIVE.get(part.kind, {}).get(part.sense)
    sense = None if positive or part.sense == 1 else part.sense
    extras: Json = {"ctrl_type": part.motion, "axis": "X", "unit": part.unit}
    if part.unit == "normalized" and part.motion == "rotation":
        extras["deg_per_unit"] = part.deg_per_unit
    extras |= {"min": part.min, "max": part.max, "rest": part.rest, "kind": part.kind, "side": part.side}
    extras |= {key: value for key, value in (("group", part.group), ("positive", positive)) if value}
    kept = {key: value for key, value in part.extras.items() if key not in RIG_KEYS}
    pivot = Pivot(part.name, part.radius, sense, part.left_to_clip is not None)
    return extras | kept | {KEY: msgspec.to_builtins(pivot)}


def declared_parts(rig: Rig) -> dict[tuple[int, ...], Part]:
    """By their nodes, the parts that the model's extras give before the user overrules anything."""
    declared = [node for node in rig.scene.nodes if is_rigged(rig.document.nodes[node].extras)]
    airframe = Airframe(rig.scene, rig.frame, carried_triangles(rig.scene, rig.helpers) if declared else {})
    parts = []
    for node in declared:
        try:
            parts.append(rigged_part(airframe, node))
        except BadExtrasError:
            continue
    return {part.nodes: part for part in as_written(rig.scene, parts)}


def says_the_same(declared: Part, part: Part) -> bool:
    """The number that tells two parts of one name apart comes again at each reading."""
    alike = replace(declared, name=part.name, why=part.why, source=part.source, left_to_clip=part.left_to_clip)
    return alike == part and bool(re.fullmatch(rf"{re.escape(declared.name)}(_\d+)?", part.name))
