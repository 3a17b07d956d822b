"""Turn the candidates named like control surfaces into parts, joining those that are one surface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.authored import Turn, authored_turn
from hingeline.rig.candidates import Candidate
from hingeline.rig.hinges import hinge_line, opening_way, travel_deg
from hingeline.rig.kinds import PITCHING
from hingeline.rig.motion import Track, hinge_of, unit
from hingeline.rig.panel import Panel
from hingeline.rig.part import Part, Side, Skipped
from hingeline.rig.surfaces import BOTH_SIDES, NoPartError, is_fence, is_inverted_v, judge, shape_fault
from hingeline.shape.clipping import folded
from hingeline.shape.moments import box

_BRAKES = ("airbrake", "drag_rudder", "spoiler")


@dataclass(eq=False)
class _Surface:
    """A candidate at its neutral, and the smaller ones that move with it."""

    candidate: Candidate
    side: Side
    turn: Turn | None
    triangles: Floats
    panel: Panel
    opening: Floats = field(default_factory=lambda: np.zeros(3))
    joined: list["_Surface"] = field(default_factory=list)


def surface_parts(
    airframe: Airframe, candidates: Sequence[Candidate], tracks: Mapping[int, Sequence[Track]]
) -> tuple[list[Part], list[Skipped]]:
    surfaces = [_surface(airframe, each, tracks) for each in candidates]
    # Largest first; rounded, so that of two copies the same one leads however the model is turned.
    surfaces.sort(key=lambda each: -round(each.panel.area / (airframe.size**2 or 1.0), 9))
    hosts: dict[tuple[str, Side], list[_Surface]] = {}
    skipped = []
    for surface in surfaces:
        candidate = surface.candidate
        alike = hosts.setdefault((candidate.kind, surface.side), [])
        fault = shape_fault(surface.panel, candidate.kind, airframe)
        if candidate.reading.says("tab"):
            fault = "a fitting, such as a trim tab, with no surface of its own to ride on"
        carriers = alike + hosts.get((candidate.kind, "centre"), []) if fault or _is_fitting(surface) else []
        if host := next((host for host in carriers if _holds(host, surface, fitting=True)), None):
            host.joined.append(surface)
            continue
        if fault:
            skipped.append(_skipped(surface, fault))
            continue
        if candidate.kind in _BRAKES:
            surface.opening = _opening(airframe, surface)
        if host := next((host for host in alike if _holds(host, surface, fitting=False)), None):
            host.joined.append(surface)
        else:
            alike.append(surface)
    parts, named = [], {kind for (kind, _), alike in hosts.items() if alike}
    tail = {mesh for each in candidates if each.kind in PITCHING for mesh in each.meshes}
    for host in (host for alike in hosts.values() for host in alike):
        try:
            parts.append(
                _fence(airframe, host)
                if is_fence(host.panel, host.candidate.kind)
                else _part(airframe, host, named, tail)
            )
        except NoPartError as error:
            skipped += [_skipped(each, str(error)) for each in (host, *host.joined)]
    return parts, skipped


def _skipped(surface: _Surface, why: str) -> Skipped:
    candidate = surface.candidate
    is_wide = surface.panel.both_sides and not candidate.reading.says("tab")
    # Three rudders look like a lump when they are folded on to one side.
    several = is_wide and (
        why == BOTH_SIDES or (candidate.kind == "rudder" and why.startswith(("a rod", "lies", "faces")))
    )
    return Skipped(candidate.movers[0], candidate.name, why, candidate.kind if several else None)


def _surface(airframe: Airframe, candidate: Candidate, tracks: Mapping[int, Sequence[Track]]) -> _Surface:
    turn = authored_turn(airframe, tracks, candidate.movers[0], candidate.triangles, candidate.kind)
    triangles = turn.at_neutral(candidate.triangles) if turn else candidate.triangles
    side = airframe.side_of(triangles)
    if not airframe.frame.is_aircraft:
        side = candidate.reading.side or side
    return _Surface(candidate, side, turn, triangles, panel_of(triangles, side))


def panel_of(triangles: Floats, side: Side) -> Panel:
    _, wide, tall = np.ptp(box(triangles), axis=0)
    return Panel(triangles, both_sides=side == "centre" and wide > 0.5 * tall)


def _is_fitting(surface: _Surface) -> bool:
    return surface.candidate.reading.says("tab", "trapping")


def _opening(airframe: Airframe, surface: _Surface) -> Floats:
    candidate = surface.candidate
    rises = candidate.kind == "spoiler" or is_fence(surface.panel, candidate.kind)
    proud = 0.0 if rises else surface.panel.neighbours(airframe, candidate.meshes).proud
    return opening_way(surface.panel, proud, named_lower=candidate.reading.says("lower"))


def _holds(host: _Surface, guest: _Surface, *, fitting: bool) -> bool:
    """Whether the guest is another skin, a paint layer, a vane or a fitting of the host."""
    if host.opening @ guest.opening < 0.0:
        return False  # the upper and the lower leaf of a brake
    span = host.panel.span_direction
    chord = unit(np.array([1.0, 0.0, 0.0]) - span[0] * span)
    axes = np.array([chord, span, np.cross(chord, span)])
    points = folded(guest.panel.triangles) if host.panel.both_sides else guest.panel.triangles
    ours, theirs = box(host.panel.triangles @ axes.T), box(points @ axes.T)
    overlap = np.minimum(ours[1], theirs[1]) - np.maximum(ours[0], theirs[0])
    smaller = np.minimum(ours[1] - ours[0], theirs[1] - theirs[0])
    may_touch = fitting or host.candidate.kind == "flap"
    slack = 0.25 * host.panel.width
    return bool(
        overlap[0] >= (-slack if may_touch else 0.4 * smaller[0])
        and overlap[1] >= 0.6 * smaller[1]
        and overlap[2] >= -slack
    )


def _fence(airframe: Airframe, host: _Surface) -> Part:
    return Part(
        name=host.candidate.name,
        kind=host.candidate.kind,
        side=host.side,
        max=float(np.ptp(host.panel.triangles @ host.opening)),
        unit="m",
        source="name",
        nodes=tuple(mover for each in (host, *host.joined) for mover in each.candidate.movers),
        hinge=hinge_of(airframe.frame.to_world(host.panel.centre), host.opening @ airframe.frame.rotation),
        motion="translation",
        why="a plate square to the stream, so it slides out by its own height",
    )


def _part(airframe: Airframe, host: _Surface, named: set[str], tail: set[int]) -> Part:
    candidate, members = host.candidate, [host, *host.joined]
    skins = [each.triangles for each in members if each is host or not _is_fitting(each)]
    panel = Panel(np.concatenate(skins), both_sides=host.panel.both_sides) if len(skins) > 1 else host.panel
    if len(panel.sections) < 3:
        panel = host.panel
    if panel.both_sides and candidate.kind in ("rudder", "ruddervator") and panel.cant_deg > 20.0:
        raise NoPartError(BOTH_SIDES)
    meshes = {mesh for each in members for mesh in each.candidate.meshes}
    if candidate.kind in ("flap", "aileron") and airframe.station(panel.centre) < 0.85:
        meshes |= tail  # a fighter's stabilator lies so close behind that it would pass for more wing
    verdict = judge(panel, candidate.kind, panel.neighbours(airframe, meshes), airframe, named)
    turn = next((each.turn for each in members if each.turn and not each.candidate.reading.says("tab")), None)
    line = hinge_line(panel, verdict, host.opening if host.opening.any() else np.array([0.0, 0.0, 1.0]), turn)
    low, high, rest = travel_deg(verdict.kind, line, turn)
    notes = [verdict.why]
    others = [each.candidate.name for each in host.joined]
    notes += [f"one surface with {others[0] if len(others) == 1 else f'{len(others)} more nodes'}"] if others else []
    notes += [f"hinge from the clip {turn.clip_name!r}"] if turn else []
    return Part(
        name=candidate.name,
        kind=verdict.kind,
        side=host.side,
        min=low,
        max=high,
        rest=rest,
        source="name",
        nodes=tuple(mover for each in members for mover in each.candidate.movers),
        hinge=hinge_of(airframe.frame.to_world(line.point), line.direction @ airframe.frame.rotation),
        extras={"inverted_v": True} if is_inverted_v(panel, verdict.kind) else {},
        why="; ".join(notes),
    )
