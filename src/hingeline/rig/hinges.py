"""Give a checked surface its hinge, sense and limits."""

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.authored import Turn
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, ONE_WAY
from hingeline.rig.panel import Line, Panel
from hingeline.rig.surfaces import Verdict

_AFT, _RIGHT, _UP = np.eye(3)
_LEAST_THROW_DEG = 2.0


def opening_way(panel: Panel, proud: float, *, named_lower: bool) -> Floats:
    """Which way a brake opens: away from the skin that it lies on, or failing that up or outboard."""
    normal: Floats = panel.axes[2]
    if abs(proud) > 0.03 and not named_lower:
        return normal if proud > 0.0 else -normal
    usual = _RIGHT * (panel.centre[1] or 1.0) if panel.cant_deg > 60.0 else -_UP if named_lower else _UP
    return normal if normal @ usual >= 0.0 else -normal


def hinge_line(panel: Panel, verdict: Verdict, opening: Floats, turn: Turn | None) -> Line:
    """Pointing so that a positive turn is the kind's usual way."""
    kind = verdict.kind
    if turn is not None and kind in ("airbrake", "drag_rudder"):
        swings = turn.angles - turn.neutral
        return Line(turn.line.point, turn.line.direction * np.sign(swings[np.abs(swings).argmax()]))
    if turn is not None:
        line = turn.line
    else:
        line = panel.quarter_chord() if verdict.all_moving else panel.edge(aft=kind == "le_flap")
    ways = {"rudder": _RIGHT, "airbrake": opening, "drag_rudder": opening, "spoiler": opening}
    swing = np.cross(line.direction, -_AFT if kind == "le_flap" else _AFT)
    return line if swing @ ways.get(kind, -_UP) >= 0.0 else Line(line.point, -line.direction)


def travel_deg(kind: str, line: Line, turn: Turn | None) -> tuple[float, float, float]:
    """Its least and greatest value, and the value that it was saved at."""
    low, high = DEFAULT_LIMITS_DEG[kind]
    if turn is None:
        return low, high, 0.0
    to_degrees = float(np.degrees(np.sign(line.direction @ turn.line.direction)))
    values = (turn.angles - turn.neutral) * to_degrees
    if values.max() > _LEAST_THROW_DEG and (kind in ONE_WAY or values.min() < -_LEAST_THROW_DEG):
        low, high = 0.0 if kind in ONE_WAY else round(float(values.min()), 2), round(float(values.max()), 2)
    rest = round(-turn.neutral * to_degrees, 2) + 0.0
    return min(low, rest), max(high, rest), rest
