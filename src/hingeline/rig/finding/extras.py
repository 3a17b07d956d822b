"""Read the parts that a model declares with a `ctrl_type` extra on a node."""

import math
from dataclasses import replace
from typing import Any, cast, get_args

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import centroid, unit
from hingeline.rig.finding.aligned_mesh import AlignedMesh
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, FALLBACK_LIMITS_DEG, SPINNING, parse_name
from hingeline.rig.part import Part, Side, Unit, make_hinge
from hingeline.rig.senses import stated_sense
from hingeline.shape.lexicon import tokens

_KNOWN_KEYS = frozenset({"ctrl_type", "axis", "unit", "deg_per_unit", "min", "max", "rest", "group", "positive"})
_MAX_NUMBER = 1e6

_HANGING = np.array([0.0, 0.0, -1.0])
_MIN_AFT_MOTION = 0.1


class BadExtrasError(Exception):
    """Says what is wrong with a node's extras, and how to correct it."""


def is_rigged(extras: Any) -> bool:
    return isinstance(extras, dict) and "ctrl_type" in extras


def declared_part(airframe: AlignedMesh, node: int) -> Part:
    record = airframe.scene.document.nodes[node]
    extras = record.extras
    slides = _choice(extras, "ctrl_type", ("rotation", "translation"), "") == "translation"
    units = ("m", "normalized") if slides else ("deg", "rad", "normalized")
    own_unit = cast(Unit, _choice(extras, "unit", units, units[0]))
    group = extras["group"] if isinstance(extras.get("group"), str) else ""
    kind = _kind(record.name, group, extras)
    low, high = _default_limits(kind, own_unit)
    low, high = _number(extras, "min", low), _number(extras, "max", high)
    if low > high:
        raise BadExtrasError(f"its min, {low:g}, is above its max, {high:g}: swap them")
    world = airframe.scene.world[node]
    axis = world[:3, "xyz".index(_choice(extras, "axis", ("x", "y", "z"), "x"))]
    if not np.linalg.norm(axis) > 0.0:
        raise BadExtrasError("it is scaled to nothing along its hinge: give it a scale")
    mirrored = bool(np.linalg.det(world[:3, :3]) < 0.0)
    axis = -axis if mirrored and not slides else axis  # a reflection reverses the sense of a rotation
    triangles = airframe.subtree_triangles(node)
    pivot = airframe.frame.from_world(world[:3, 3])
    stated_side = extras.get("side") if extras.get("side") in get_args(Side) else parse_name(record.name).side
    side = stated_side or airframe.side_of(triangles if len(triangles) else np.tile(pivot, (1, 3, 1)))
    positive = str(extras.get("positive", ""))
    sense = stated_sense(kind, side, positive)
    rate = extras.get("rate")
    if not (isinstance(rate, int | float) and 0 < rate <= _MAX_NUMBER):
        rate = None  # then it means something else to its author, and stays among the extras
    if mirrored and kind == "rudder" and not slides and len(triangles):
        sense = _rudder_sense(airframe.frame.rotation @ axis, centroid(triangles) - pivot) or sense
    part = Part(
        name=record.name or f"node{node}",
        kind=kind,
        side=side,
        min=low,
        max=high,
        rest=_number(extras, "rest", 0.0),
        unit=own_unit,
        sense=sense,
        source="extras",
        nodes=(node,),
        hinge=make_hinge(world[:3, 3], axis),
        motion="translation" if slides else "rotation",
        deg_per_unit=_number(extras, "deg_per_unit", 1.0) or 1.0,
        group=group,
        extras={key: value for key, value in extras.items() if key not in _KNOWN_KEYS and not (rate and key == "rate")},
        positive=positive,
        rate=rate and float(rate),
        radius=0.5 * float(np.ptp(triangles[..., 2])) if kind == "wheel" and len(triangles) else 0.0,
        why="its extras declare it",
    )
    if kind == "pedal" and not sense:
        part = replace(part, sense=pedal_sense(airframe, part))
    # A spinning part's value runs from 0 through one turn, wherever its author started that turn.
    turn = math.tau / abs(part.si_per_unit)
    is_endless = kind in SPINNING and not slides and (high - low > 0.999 * turn or not {"min", "max"} & set(extras))
    return replace(part, min=0.0, max=turn) if is_endless else part


def _kind(name: str, group: str, extras: dict[str, Any]) -> str:
    if isinstance(stated := extras.get("kind"), str) and stated:
        return stated
    kind = parse_name(f"{name} {group}").kind
    if kind == "wheel" and not {"roll", "rolls", "spin", "spins"} & set(tokens(str(extras.get("positive", "")))):
        return "other"  # its hinge may as well be for steering or stowing
    return "other" if kind in (None, "tailplane") else str(kind)


def _default_limits(kind: str, own_unit: Unit) -> tuple[float, float]:
    if own_unit in ("m", "normalized"):
        return 0.0, 1.0
    low, high = DEFAULT_LIMITS_DEG.get(kind, (0.0, 360.0) if kind in SPINNING else FALLBACK_LIMITS_DEG)
    return (low, high) if own_unit == "deg" else (math.radians(low), math.radians(high))


def _rudder_sense(axis: Floats, arm: Floats) -> int:
    """The sense from the geometry, since a mirrored copy keeps its extras though left and right are swapped."""
    swing = unit(np.cross(axis, arm))
    return int(np.sign(swing[1])) if abs(swing[1]) > 0.5 and arm[0] > 0.0 else 0


def _choice(extras: dict[str, Any], key: str, choices: tuple[str, ...], default: str) -> str:
    value = str(extras.get(key, default)).strip().lower()
    if value not in choices:
        raise BadExtrasError(f"its {key} is {str(extras[key])[:40]!r}: make it {' or '.join(choices)}")
    return value


def _number(extras: dict[str, Any], key: str, default: float) -> float:
    try:
        value = float(extras.get(key, default))
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not abs(value) <= _MAX_NUMBER:
        raise BadExtrasError(f"its {key} is {str(extras[key])[:40]!r}: make it a number within a million of zero")
    return value


def pedal_sense(airframe: AlignedMesh, part: Part) -> int:
    """1 if a rising value is right rudder, which takes the right pedal forward and the left one aft.

    A pedal with no mesh, or with its hinge through its middle, is taken to hang from that hinge.
    """
    axis = airframe.frame.rotation @ part.hinge.axis
    triangles = airframe.subtree_triangles(*part.nodes)
    arm = centroid(triangles) - airframe.frame.from_world(np.array(part.hinge.point)) if len(triangles) else _HANGING
    arm = unit(arm) if np.linalg.norm(arm) > 1e-5 * airframe.size else _HANGING
    ways = [axis] if part.motion == "translation" else [np.cross(axis, arm), np.cross(axis, _HANGING)]
    goes_aft = next((way[0] > 0.0 for way in ways if abs(way[0]) > _MIN_AFT_MOTION), False)
    return 1 if part.side == "centre" or goes_aft == (part.side == "left") else -1
