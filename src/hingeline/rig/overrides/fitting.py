"""Fit a hinge to nodes that the user takes as a part, with no second guessing of its kind."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.authored import authored_turn
from hingeline.rig.hinges import hinge_line, opening_way, travel_deg
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, SPINNING, SURFACES
from hingeline.rig.motion import Track, hinge_of
from hingeline.rig.panel import Panel
from hingeline.rig.panels import panel_of
from hingeline.rig.part import Part
from hingeline.rig.spinners import spin_axis
from hingeline.rig.surfaces import Verdict, is_inverted_v


def fitted_part(
    airframe: Airframe, tracks: Mapping[int, Sequence[Track]], name: str, kind: str, nodes: tuple[int, ...]
) -> tuple[Part, bool]:
    """The part, and whether its shape gave the hinge. If not, that is the first node's local X."""
    triangles = airframe.triangles(airframe.with_descendants(nodes))
    world = airframe.scene.world[nodes[0]]
    pivot = airframe.frame.from_world(world[:3, 3])
    low, high = DEFAULT_LIMITS_DEG.get(kind, _OTHER_LIMITS_DEG.get(kind, (-25.0, 25.0)))
    side = airframe.side_of(triangles if len(triangles) else np.tile(pivot, (1, 3, 1)))
    hinge = hinge_of(world[:3, 3], world[:3, 0] if world[:3, 0].any() else np.array([1.0, 0.0, 0.0]))
    part = Part(name, kind, side, low, high, source="overrides", nodes=nodes, hinge=hinge)
    if not len(triangles) or kind not in SURFACES | SPINNING:
        return part, False
    if kind in SPINNING:
        hub, axis = spin_axis(triangles, kind)
        radius = float(np.linalg.norm(np.cross(triangles - hub, axis), axis=2).max())
        return replace(_hinged(part, airframe, hub, axis), radius=radius), True
    turn = authored_turn(airframe, tracks, nodes[0], triangles, kind)
    panel = panel_of(turn.at_neutral(triangles) if turn else triangles, side)
    if len(panel.sections) < 3:
        return part, False
    verdict = Verdict(kind, "", all_moving=kind in ("stabilator", "canard"))
    line = hinge_line(panel, verdict, _opening(panel, airframe, part), turn)
    low, high, rest = travel_deg(kind, line, turn)
    extras = {"inverted_v": True} if is_inverted_v(panel, kind) else {}
    return replace(_hinged(part, airframe, *line), min=low, max=high, rest=rest, extras=extras), True


_OTHER_LIMITS_DEG = {
    **dict.fromkeys(SPINNING, (0.0, 360.0)),
    **dict.fromkeys(["gear", "gear_door"], (0.0, 90.0)),
    **dict.fromkeys(["nozzle_petal", "gear_lever", "throttle_lever"], (0.0, 25.0)),
}


def _hinged(part: Part, airframe: Airframe, point: Floats, axis: Floats) -> Part:
    return replace(part, hinge=hinge_of(airframe.frame.to_world(point), axis @ airframe.frame.rotation))


def _opening(panel: Panel, airframe: Airframe, part: Part) -> Floats:
    rises = part.kind == "spoiler"
    proud = 0.0 if rises else panel.neighbours(airframe, airframe.with_descendants(part.nodes)).proud
    return opening_way(panel, proud, named_lower=False)
