"""Let geometry check what a name claims of a control surface."""

from dataclasses import dataclass

from hingeline.rig.airframe import Airframe
from hingeline.rig.panel import Neighbours, Panel

_SHORTEST = 0.008
_NARROWEST = 0.002
"""Shares of the aircraft's size. An airliner's Krueger flap is about 0.013 by 0.005."""
_V_TAIL_CANT_DEG = (22.0, 62.0)


class NoPartError(Exception):
    """Says why the geometry is not what its name claims."""


@dataclass(frozen=True)
class Verdict:
    kind: str
    why: str
    all_moving: bool = False


def check_shape(panel: Panel, kind: str, airframe: Airframe) -> None:
    if panel.length < _SHORTEST * airframe.size or panel.area < _SHORTEST * _NARROWEST * airframe.size**2:
        raise NoPartError("too small for a surface")
    # Slats are curled, and brakes often come with their arms.
    bulkiest = 0.9 if kind in ("le_flap", "flap", "airbrake", "drag_rudder") else 0.7
    if panel.width < _NARROWEST * airframe.size or panel.thickness > bulkiest * panel.width:
        raise NoPartError("a rod or a lump, not a panel")
    if len(panel.sections) < 3:
        raise NoPartError("faces the stream, so it has no edge to hinge on")


def judge(panel: Panel, kind: str, around: Neighbours, airframe: Airframe, named: set[str]) -> Verdict:
    """What a panel named as `kind` really is. `named` holds the kinds that the model's names claim."""
    station = airframe.station(panel.centre)
    leads = around.ahead < 0.5 < around.behind
    stands_alone = around.ahead < 0.5 and around.behind < 0.5
    is_broad = panel.chord > 0.06 * airframe.length
    if around.ahead + around.behind == 0.0 and panel.area > 0.12 * airframe.length * airframe.span > 0.0:
        return Verdict(kind, "by its name alone: there is little else to check it against")
    if kind in ("flap", "le_flap"):
        return _judge_flap(panel, kind, around, airframe)
    if kind in ("airbrake", "spoiler", "drag_rudder"):
        return Verdict(kind, "a panel that can open")
    if kind in ("canard", "stabilator"):
        all_moving = kind == "stabilator" or around.ahead < 0.9
        return Verdict(kind, "pivots as a whole" if all_moving else "on a foreplane's trailing edge", all_moving)
    if leads:
        raise NoPartError("a fixed surface: it has a leading edge, and more of the airframe behind it")
    if kind == "aileron" and around.behind > 0.9:
        return Verdict("spoiler", "named an aileron, but lies on the wing, clear of its trailing edge")
    if kind in ("rudder", "elevator") and _is_v_tail(panel, kind, named):
        return Verdict("ruddervator", f"leans {panel.cant_deg:.0f}° on a V-tail", stands_alone and is_broad)
    if kind == "rudder":
        if panel.cant_deg < 40.0:
            raise NoPartError("lies flat, where a rudder stands upright")
        if station < 0.35:
            raise NoPartError("near the nose, where a rudder is at the back")
    elif kind != "ruddervator" and panel.cant_deg > _V_TAIL_CANT_DEG[1]:
        raise NoPartError(f"stands upright, where an {kind} lies flat")
    if kind == "elevator" and station < 0.3:
        return Verdict("canard", "named an elevator, but ahead of the wing", stands_alone)
    if stands_alone and is_broad and kind != "aileron":
        whole = "stabilator" if kind in ("elevator", "elevon") else kind
        return Verdict(whole, "nothing fixed lies ahead of it, so it pivots as a whole", all_moving=True)
    if kind == "aileron" and panel.both_sides:
        return Verdict(kind, "both ailerons in one mesh, which cannot move opposite ways: separate them")
    return Verdict(kind, "a panel on a trailing edge" if around.ahead > 0.5 else "a panel")


def _judge_flap(panel: Panel, kind: str, around: Neighbours, airframe: Airframe) -> Verdict:
    if around.ahead < 0.5 < around.behind:
        outermost = abs(panel.triangles[..., 1]).max()
        if airframe.station(panel.centre) > 0.8 and outermost < 0.3 * airframe.span:
            raise NoPartError("on the tail's leading edge")
        return Verdict("le_flap", "on the wing's leading edge")
    if kind == "le_flap":
        return Verdict(kind, "a panel")
    if panel.cant_deg > _V_TAIL_CANT_DEG[1]:
        raise NoPartError("stands upright, where a flap lies flat")
    if around.behind > 0.9:
        raise NoPartError("in the middle of the wing or the body, not on an edge")
    return Verdict(kind, "a panel on a trailing edge" if around.ahead > 0.5 else "a panel")


def _is_v_tail(panel: Panel, kind: str, named: set[str]) -> bool:
    """Leaning rudders with nothing else for pitch, or leaning elevators with nothing else for yaw."""
    others = {"elevator", "stabilator", "elevon", "canard"} if kind == "rudder" else {"rudder", "drag_rudder"}
    return _V_TAIL_CANT_DEG[0] < panel.cant_deg < _V_TAIL_CANT_DEG[1] and not named & others
