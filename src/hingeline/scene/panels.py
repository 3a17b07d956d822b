"""The outlines of an aircraft's aerodynamic panels and control surfaces, for the viewer to draw."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from hingeline.aircraft.aircraft import Aircraft, body_point, part_name
from hingeline.aircraft.description import Control
from hingeline.aircraft.planform import FORWARD, Planform, Strip, strips_of
from hingeline.common.arrays import Floats, Triple
from hingeline.dynamics.airframe.panels import deflection_of

_OPEN_UPWARD = ("spoiler", "airbrake", "drag_rudder")
_SPOILER_TRAILING_EDGE = 0.7  # of the chord; only drawn, since the flight model does not place spoilers


class PortionInfo(Struct, frozen=True, kw_only=True):
    """The part of one panel that a control moves. It turns by `radians_per_si * (the part's value - zero_si)`."""

    part: int
    kind: str
    corners_body_m: tuple[Triple, ...]
    """In the same order as a panel's."""
    hinge_body_m: tuple[Triple, Triple]
    """It turns right-handed about the line from the first to the second."""
    radians_per_si: float
    zero_si: float


class PanelInfo(Struct, frozen=True, kw_only=True):
    surface: str
    corners_body_m: tuple[Triple, ...]
    """The leading edge's inner and outer ends, then the trailing edge's outer and inner."""
    portions: tuple[PortionInfo, ...]


def describe_panels(aircraft: Aircraft) -> tuple[PanelInfo, ...]:
    """One for each strip that the kernel flies, in its order; forward-right-down about the centre of mass."""
    datum, panels = body_point(aircraft.description, (0.0, 0.0, 0.0)), []
    for strip in strips_of(aircraft.description):
        chords = _chords(strip) + datum
        panels.append(
            PanelInfo(
                surface=strip.surface.name,
                corners_body_m=_quad(chords, 0.0, 1.0),
                portions=tuple(_portions(aircraft, strip, chords)),
            )
        )
    return tuple(panels)


def rounded_point(point: Floats) -> Triple:
    x, y, z = point.round(6).tolist()
    return x, y, z


def _chords(strip: Strip) -> Floats:
    """(2, 2, 3): the inner and outer chord, each from its leading edge, twisted about the quarter-chord line."""
    outline = Planform(strip.surface)
    mirror = np.array([1.0, -1.0 if strip.surface.mirrored and strip.side == "left" else 1.0, 1.0])
    chords = []
    for share in strip.span:
        twist = outline.twist(share)
        ahead = outline.chord(share) * (np.cos(twist) * FORWARD + np.sin(twist) * strip.normal)
        chords.append(outline.point(share, 0.25) * mirror + np.outer([0.25, -0.75], ahead))
    return np.array(chords)


def _spanwise_line(chords: Floats, along_chord: float) -> Floats:
    return np.asarray(chords[:, 0] + along_chord * (chords[:, 1] - chords[:, 0]))


def _quad(chords: Floats, front: float, back: float) -> tuple[Triple, ...]:
    return tuple(map(rounded_point, [*_spanwise_line(chords, front), *_spanwise_line(chords, back)[::-1]]))


def _portions(aircraft: Aircraft, strip: Strip, chords: Floats) -> Iterator[PortionInfo]:
    names, (inner, outer) = [part.name for part in aircraft.parts], strip.span
    for control in strip.surface.controls:
        ends = (np.clip(control.span, inner, outer) - inner) / (outer - inner)
        name = part_name(strip.surface, control, strip.side)
        if ends[1] <= ends[0] or name not in names:
            continue
        covered = chords[0] + ends[:, None, None] * (chords[1] - chords[0])
        front, back, pivot = _chord_fractions(control)
        start, end = _spanwise_line(covered, pivot)
        free_edge = FORWARD if control.kind == "le_flap" else -FORWARD
        if np.cross(end - start, free_edge) @ _deflection_direction(control, strip) < 0:
            start, end = end, start
        number = names.index(name)
        deflection = deflection_of(aircraft.parts[number], number)
        yield PortionInfo(
            part=number,
            kind=control.kind,
            corners_body_m=_quad(covered, front, back),
            hinge_body_m=(rounded_point(start), rounded_point(end)),
            radians_per_si=float(deflection.radians_per_value),
            zero_si=float(deflection.zero),
        )


def _chord_fractions(control: Control) -> tuple[float, float, float]:
    """Of its leading edge, its trailing edge and its hinge."""
    share = control.chord_share
    if control.kind == "le_flap":
        return 0.0, share, share
    back = max(_SPOILER_TRAILING_EDGE, share) if control.kind in ("spoiler", "airbrake") else 1.0
    return back - share, back, 0.25 if share == 1 else back - share


def _deflection_direction(control: Control, strip: Strip) -> Floats:
    """Where a positive angle takes the free edge."""
    if strip.surface.role == "fin":
        return np.array([0.0, -1.0 if control.kind in _OPEN_UPWARD and strip.side == "left" else 1.0, 0.0])
    return np.array([0.0, 0.0, -1.0 if control.kind in _OPEN_UPWARD else 1.0])
