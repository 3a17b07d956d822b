"""The planes that bound a control, and its hinge. All in the site's axes."""

from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.cutting.skin import Skin
from hingeline.rig.motion import unit
from hingeline.rig.panel import Line

_LEAST_CHORD = 0.3
"""Of its own chord, what a control keeps where the trailing edge has a notch."""


@dataclass(frozen=True, eq=False)
class Bounds:
    """Each plane (a, b, c, d) has the control on its positive side."""

    along: tuple[Floats, ...]
    """Along the span, the hinge's first. An all-moving surface has none."""
    ends: tuple[Floats, ...]
    """The inner, and the outer unless the control takes the tip with it."""
    hinge: Line
    """It points outward."""

    @property
    def planes(self) -> tuple[Floats, ...]:
        return (*self.along, *self.ends)


def bounds_of(skin: Skin, takes_tip: bool) -> Bounds:
    site, (inner, outer) = skin.site, skin.span
    stations = np.linspace(inner, outer, 41)
    front, _, chord = site.outline(stations)
    ahead, behind = (front + share * chord for share in site.shares)
    if site.build == "whole":  # square to the flow, through the quarter point of the mean aerodynamic chord
        line, along = np.array([0.0, np.average(front + 0.25 * chord, weights=chord)]), []
    elif site.build == "leading":
        line = -_straightened(stations, -behind, -ahead)
        along = [-_aft_of(line)]
    else:
        line = _straightened(stations, ahead, behind)
        along = [_aft_of(line), *([-_aft_of(np.polyfit(stations, behind, 1))] if site.build == "plate" else [])]
    points = np.column_stack([np.polyval(line, stations), stations, np.zeros(len(stations))])
    _, lower, upper = skin.at(points)
    room = upper - lower + 0.01 * site.scale(stations)
    level = _threaded(stations, upper if site.build == "plate" else (lower + upper) / 2, room)
    points[:, 2] = np.polyval(level, stations)
    ends = [np.array([0.0, 1.0, 0.0, -inner]), np.array([0.0, -1.0, 0.0, outer])]
    hinge = Line(points.mean(axis=0), unit(points[-1] - points[0]))
    return Bounds(tuple(along), tuple(ends[:1] if takes_tip else ends), hinge)


def _straightened(stations: Floats, hinge: Floats, edge: Floats) -> Floats:
    """The straight line nearest a hinge that may bend, moved forward until it clears the edge behind it.

    It is free to run out through a rounded corner.
    """
    width = edge - hinge
    line = np.polyfit(stations, hinge, 1, w=width / width.max())
    overrun = np.polyval(line, stations) - (edge - _LEAST_CHORD * width)
    line[1] -= max(float(overrun[len(stations) // 6 : -len(stations) // 6].max()), 0.0)
    return np.asarray(line)


def _threaded(stations: Floats, middle: Floats, room: Floats) -> Floats:
    """The line whose worst miss of `middle`, as a share of `room`, is least (Lawson's iteration)."""
    weights = np.ones(len(stations))
    for _ in range(12):
        line = np.polyfit(stations, middle, 1, w=np.sqrt(weights) / room)
        weights *= np.abs(np.polyval(line, stations) - middle) / room + 0.05
        weights /= weights.max()
    return np.asarray(line)


def _aft_of(line: Floats) -> Floats:
    slope, offset = line
    return np.asarray(np.array([1.0, -slope, 0.0, -offset]) / np.hypot(1.0, slope))
