"""Let geometry check what a name claims of a control surface."""

from dataclasses import dataclass

import numpy as np

from hingeline.rig.airframe import Airframe
from hingeline.rig.foreplanes import TAIL_CONTROLS, is_on_foreplane
from hingeline.rig.kinds import PITCHING
from hingeline.rig.panel import Neighbours, Panel
from hingeline.shape.clipping import folded, within
from hingeline.shape.moments import box
from hingeline.shape.slices import hits, slice_triangles

BOTH_SIDES = "both sides in one mesh, which no one hinge can turn: separate them"
_SHORTEST = 0.008
_NARROWEST = 0.002
"""Shares of the aircraft's size. An airliner's Krueger flap is about 0.013 by 0.005."""
_V_TAIL_CANT_DEG = (22.0, 62.0)
_ALL_MOVING = ("canard", "stabilator")
_PLACES = {
    "aileron": "lies at the tip of a wing that has no other aileron",
    "ruddervator": "leans on a V-tail",
    "rudder": "stands upright at the back",
    "elevator": "lies flat on the tail",
}


class NoPartError(Exception):
    """Says why the geometry is not what its name claims."""


@dataclass(frozen=True)
class Verdict:
    kind: str
    why: str
    all_moving: bool = False


def shape_fault(panel: Panel, kind: str, airframe: Airframe) -> str | None:
    """Why it is no panel, if it is none."""
    if panel.length < _SHORTEST * airframe.size or panel.area < _SHORTEST * _NARROWEST * airframe.size**2:
        return "too small for a surface"
    # Slats are curled, and brakes often come with their arms.
    bulkiest = 0.9 if kind in ("le_flap", "flap", "airbrake", "drag_rudder") else 0.7
    if panel.width <= _NARROWEST * airframe.size or panel.thickness > bulkiest * panel.width:
        return "a rod or a lump, not a panel"
    if not is_fence(panel, kind) and len(panel.sections) < 3:
        return "faces the stream, so it has no edge to hinge on"
    return "inside the body, as a cockpit control is" if _is_indoors(panel, airframe) else None


def _is_indoors(panel: Panel, airframe: Airframe) -> bool:
    """In the front of the aircraft, with a wall clear of it above, below and on both sides."""
    if airframe.station(panel.centre) > 0.55 or abs(panel.centre[1]) > 0.1 * airframe.span:
        return False
    abreast = airframe.box.copy()
    abreast[:, 0] = panel.centre[0]
    (segments,) = slice_triangles(airframe.near(abreast, ()), 0, panel.centre[:1])
    clear = box(panel.triangles) + 0.005 * airframe.size * np.array([[-1.0], [1.0]])
    heights, widths = hits(segments, panel.centre[1:2])[1], hits(segments[..., ::-1], panel.centre[2:])[1]
    return all(
        (walls < clear[0, axis]).any() and (walls > clear[1, axis]).any() for walls, axis in ((widths, 1), (heights, 2))
    )


def is_fence(panel: Panel, kind: str) -> bool:
    """A glider's brake: a plate square to the stream, which slides out of the wing."""
    return kind in ("airbrake", "spoiler") and abs(panel.facing[0]) > 0.95


def is_inverted_v(panel: Panel, kind: str) -> bool:
    return kind == "ruddervator" and bool(panel.axes[1, 1] * panel.axes[1, 2] * panel.centre[1] < 0.0)


def judge(panel: Panel, kind: str, around: Neighbours, airframe: Airframe, named: set[str]) -> Verdict:
    """What a panel named as `kind` really is. `named` holds the kinds that the model's names claim."""
    if not airframe.frame.is_aircraft:
        return Verdict(kind, "by its name alone: there is no airframe to check it against", kind in _ALL_MOVING)
    if kind in ("airbrake", "spoiler", "drag_rudder"):
        return Verdict(kind, "a panel that can open")
    if kind in TAIL_CONTROLS and is_on_foreplane(panel.triangles, airframe):
        return Verdict(
            "canard", f"named {kind}, but lies ahead of the wing", kind == "stabilator" or around.ahead < 0.5
        )
    if kind in _ALL_MOVING:
        all_moving = kind == "stabilator" or around.ahead < 0.9
        return Verdict(kind, "pivots as a whole" if all_moving else "on a foreplane's trailing edge", all_moving)
    if around.ahead < 0.5 < around.behind:
        if kind not in ("flap", "le_flap"):
            raise NoPartError("a fixed surface: it has a leading edge, and more of the airframe behind it")
        if _is_on_tail(panel, airframe):
            raise NoPartError("on the tail's leading edge")
        return Verdict("le_flap", "on the wing's leading edge")
    if kind == "le_flap":
        return Verdict(kind, "a panel")
    is_inlaid = around.behind > 0.9 and around.backed > 0.5
    if kind == "aileron" and is_inlaid:
        return Verdict("spoiler", "named an aileron, but lies on the wing, clear of its trailing edge")
    if kind == "flap" and is_inlaid:
        raise NoPartError("in the middle of the wing or the body, not on an edge")
    real = _by_place(panel, kind, airframe, named)
    if real not in ("aileron", "flap") and _is_all_moving(panel, real, around, airframe):
        whole = "stabilator" if real in ("elevator", "elevon") else real
        return Verdict(whole, "no fixed surface carries it, so it pivots as a whole", all_moving=True)
    if real != kind:
        return Verdict(real, f"named {kind}, but {_PLACES[real]}")
    if kind == "aileron" and panel.both_sides:
        return Verdict(kind, "both ailerons in one mesh, which cannot move opposite ways: separate them")
    return Verdict(kind, "a panel on a trailing edge" if around.ahead > 0.5 else "a panel")


def _by_place(panel: Panel, kind: str, airframe: Airframe, named: set[str]) -> str:
    """Artists call any hinged panel a flap or an aileron, and in several languages a rudder is any control."""
    station, is_upright = airframe.station(panel.centre), panel.cant_deg > _V_TAIL_CANT_DEG[1]
    if kind == "ruddervator" or (kind in ("rudder", "elevator") and _is_v_tail(panel, kind, named)):
        return "ruddervator"
    if kind == "rudder" and panel.cant_deg > 40.0:
        if station < 0.35:
            raise NoPartError("near the nose, where a rudder is at the back")
        return kind
    if is_upright:
        if station < 0.7 or "rudder" in named:
            raise NoPartError("stands upright, where its kind lies flat")
        return "rudder"
    if kind in ("rudder", "aileron", "flap") and not named & PITCHING and _is_on_tail(panel, airframe):
        return "elevator"
    if kind == "rudder":
        raise NoPartError("lies flat, where a rudder stands upright")
    if kind == "flap" and not named & {"aileron", "elevon"} and _is_outboard(panel, airframe):
        return "aileron"
    return kind


def _is_outboard(panel: Panel, airframe: Airframe) -> bool:
    """A flap starts near the root, and an airliner's outer one ends by three quarters of the span."""
    reach = folded(panel.triangles)[..., 1] / (0.5 * airframe.span)
    return bool(reach.min() > 0.4 and reach.max() > 0.85)


def _is_on_tail(panel: Panel, airframe: Airframe) -> bool:
    """At the back, where the aircraft is much narrower than its wing."""
    if airframe.station(panel.centre) < 0.7:
        return False
    abreast = airframe.box.copy()
    abreast[:, 0] = panel.centre[0], panel.triangles[..., 0].max()
    beside = within(airframe.near(abreast, ()), 0, *abreast[:, 0])
    return bool(abs(beside[..., 1]).max(initial=0.0) < 0.3 * airframe.span)


def _is_all_moving(panel: Panel, kind: str, around: Neighbours, airframe: Airframe) -> bool:
    # A fighter's slab lies close behind its wing, but is far broader than any elevator.
    is_slab = kind == "elevator" and panel.chord > 0.1 * airframe.length and airframe.length > 1.2 * airframe.span
    return is_slab or (max(around.ahead, around.behind) < 0.5 and panel.chord > 0.06 * airframe.length)


def _is_v_tail(panel: Panel, kind: str, named: set[str]) -> bool:
    """Leaning rudders with nothing else for pitch, or leaning elevators with nothing else for yaw."""
    others = PITCHING if kind == "rudder" else {"rudder", "drag_rudder"}
    return _V_TAIL_CANT_DEG[0] < panel.cant_deg < _V_TAIL_CANT_DEG[1] and not named & others
