"""Make parts from the candidates named as control surfaces: group them, and fit each hinge and its limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import bounding_box, extents, unit
from hingeline.rig.finding.aligned_mesh import AlignedMesh, Candidate
from hingeline.rig.finding.animation import AnimatedRotation, Track, animated_rotation
from hingeline.rig.finding.plates import (
    BOTH_SIDES,
    Classification,
    HingeLine,
    NoPartError,
    PlateFit,
    classify_surface,
    is_inverted_v,
    is_sliding_brake,
    why_not_a_plate,
)
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, ONE_WAY, PITCHING
from hingeline.rig.part import Part, Side, Skipped
from hingeline.shape.slices import fold_to_right

_BRAKES = ("airbrake", "drag_rudder", "spoiler")

_AFT, _RIGHT, _UP = np.eye(3)
_MIN_THROW_DEG = 2.0


@dataclass(eq=False)
class _SurfaceGroup:
    """A candidate in its neutral position, and the smaller candidates that move with it."""

    candidate: Candidate
    side: Side
    turn: AnimatedRotation | None
    triangles: Floats
    plate: PlateFit
    opening: Floats = field(default_factory=lambda: np.zeros(3))
    joined: list["_SurfaceGroup"] = field(default_factory=list)


def surface_parts(
    airframe: AlignedMesh, candidates: Sequence[Candidate], tracks: Mapping[int, Sequence[Track]]
) -> tuple[list[Part], list[Skipped]]:
    surfaces = [_surface_group(airframe, each, tracks) for each in candidates]
    # Largest first. The area is rounded so that the order of equal copies does not depend on the model's rotation.
    surfaces.sort(key=lambda each: -round(each.plate.area / (airframe.size**2 or 1.0), 9))
    hosts: dict[tuple[str, Side], list[_SurfaceGroup]] = {}
    skipped = []
    for surface in surfaces:
        candidate = surface.candidate
        alike = hosts.setdefault((candidate.kind, surface.side), [])
        fault = why_not_a_plate(surface.plate, candidate.kind, airframe)
        if candidate.parsed.mentions("tab"):
            fault = "a fitting, such as a trim tab, with no surface of its own to ride on"
        carriers = alike + hosts.get((candidate.kind, "centre"), []) if fault or _is_fitting(surface) else []
        if host := next((host for host in carriers if _belongs_to(host, surface, fitting=True)), None):
            host.joined.append(surface)
            continue
        if fault:
            skipped.append(_skipped(surface, fault))
            continue
        if candidate.kind in _BRAKES:
            surface.opening = _opening(airframe, surface)
        if host := next((host for host in alike if _belongs_to(host, surface, fitting=False)), None):
            host.joined.append(surface)
        else:
            alike.append(surface)
    parts, named = [], {kind for (kind, _), alike in hosts.items() if alike}
    tail = {mesh for each in candidates if each.kind in PITCHING for mesh in each.meshes}
    for host in (host for alike in hosts.values() for host in alike):
        try:
            parts.append(
                _sliding_brake_part(airframe, host)
                if is_sliding_brake(host.plate, host.candidate.kind)
                else _hinged_part(airframe, host, named, tail)
            )
        except NoPartError as error:
            skipped += [_skipped(each, str(error)) for each in (host, *host.joined)]
    return parts, skipped


def _skipped(surface: _SurfaceGroup, why: str) -> Skipped:
    candidate = surface.candidate
    is_wide = surface.plate.both_sides and not candidate.parsed.mentions("tab")
    # Several rudders in one mesh fit no plate when they are folded on to one side.
    several = is_wide and (
        why == BOTH_SIDES or (candidate.kind == "rudder" and why.startswith(("a rod", "lies", "faces")))
    )
    return Skipped(candidate.moving_nodes[0], candidate.name, why, candidate.kind if several else None)


def _surface_group(airframe: AlignedMesh, candidate: Candidate, tracks: Mapping[int, Sequence[Track]]) -> _SurfaceGroup:
    turn = animated_rotation(airframe, tracks, candidate.moving_nodes[0], candidate.triangles, candidate.kind)
    triangles = turn.at_neutral(candidate.triangles) if turn else candidate.triangles
    side = airframe.side_of(triangles)
    if not airframe.frame.is_aircraft:
        side = candidate.parsed.side or side
    return _SurfaceGroup(candidate, side, turn, triangles, fit_plate(triangles, side))


def fit_plate(triangles: Floats, side: Side) -> PlateFit:
    _, wide, tall = extents(triangles)
    return PlateFit(triangles, both_sides=side == "centre" and wide > 0.5 * tall)


def _is_fitting(surface: _SurfaceGroup) -> bool:
    return surface.candidate.parsed.mentions("tab", "trapping")


def _opening(airframe: AlignedMesh, surface: _SurfaceGroup) -> Floats:
    candidate = surface.candidate
    rises = candidate.kind == "spoiler" or is_sliding_brake(surface.plate, candidate.kind)
    offset = 0.0 if rises else surface.plate.surroundings(airframe, candidate.meshes).offset
    return opening_direction(surface.plate, offset, named_lower=candidate.parsed.mentions("lower"))


def _belongs_to(host: _SurfaceGroup, guest: _SurfaceGroup, *, fitting: bool) -> bool:
    """Whether `guest` is another skin, a paint layer, a vane or a fitting of `host`."""
    if host.opening @ guest.opening < 0.0:
        return False  # the upper and the lower half of a split brake
    span = host.plate.span_direction
    chord = unit(np.array([1.0, 0.0, 0.0]) - span[0] * span)
    axes = np.array([chord, span, np.cross(chord, span)])
    points = fold_to_right(guest.plate.triangles) if host.plate.both_sides else guest.plate.triangles
    ours, theirs = bounding_box(host.plate.triangles @ axes.T), bounding_box(points @ axes.T)
    overlap = np.minimum(ours[1], theirs[1]) - np.maximum(ours[0], theirs[0])
    smaller = np.minimum(ours[1] - ours[0], theirs[1] - theirs[0])
    may_touch = fitting or host.candidate.kind == "flap"
    slack = 0.25 * host.plate.width
    return bool(
        overlap[0] >= (-slack if may_touch else 0.4 * smaller[0])
        and overlap[1] >= 0.6 * smaller[1]
        and overlap[2] >= -slack
    )


def _sliding_brake_part(airframe: AlignedMesh, host: _SurfaceGroup) -> Part:
    return Part(
        name=host.candidate.name,
        kind=host.candidate.kind,
        side=host.side,
        max=float(np.ptp(host.plate.triangles @ host.opening)),
        unit="m",
        source="name",
        nodes=tuple(moving_node for each in (host, *host.joined) for moving_node in each.candidate.moving_nodes),
        hinge=airframe.world_hinge(host.plate.centre, host.opening),
        motion="translation",
        why="a plate square to the stream, so it slides out by its own height",
    )


def _hinged_part(airframe: AlignedMesh, host: _SurfaceGroup, named: set[str], tail: set[int]) -> Part:
    candidate, members = host.candidate, [host, *host.joined]
    skins = [each.triangles for each in members if each is host or not _is_fitting(each)]
    plate = PlateFit(np.concatenate(skins), both_sides=host.plate.both_sides) if len(skins) > 1 else host.plate
    if len(plate.sections) < 3:
        plate = host.plate
    if plate.both_sides and candidate.kind in ("rudder", "ruddervator") and plate.cant_deg > 20.0:
        raise NoPartError(BOTH_SIDES)
    meshes = {mesh for each in members for mesh in each.candidate.meshes}
    if candidate.kind in ("flap", "aileron") and airframe.station(plate.centre) < 0.85:
        meshes |= tail  # a fighter's stabilator lies so close behind that it would pass for more wing
    classification = classify_surface(plate, candidate.kind, plate.surroundings(airframe, meshes), airframe, named)
    turn = next((each.turn for each in members if each.turn and not each.candidate.parsed.mentions("tab")), None)
    line = hinge_line(plate, classification, host.opening if host.opening.any() else np.array([0.0, 0.0, 1.0]), turn)
    low, high, rest = travel_deg(classification.kind, line, turn)
    notes = [classification.why]
    others = [each.candidate.name for each in host.joined]
    notes += [f"one surface with {others[0] if len(others) == 1 else f'{len(others)} more nodes'}"] if others else []
    notes += [f"hinge from the clip {turn.clip_name!r}"] if turn else []
    return Part(
        name=candidate.name,
        kind=classification.kind,
        side=host.side,
        min=low,
        max=high,
        rest=rest,
        source="name",
        nodes=tuple(moving_node for each in members for moving_node in each.candidate.moving_nodes),
        hinge=airframe.world_hinge(line.point, line.direction),
        extras={"inverted_v": True} if is_inverted_v(plate, classification.kind) else {},
        why="; ".join(notes),
    )


def opening_direction(plate: PlateFit, offset: float, *, named_lower: bool) -> Floats:
    """The direction in which a brake opens: away from the skin that it lies on, or else up or outboard."""
    normal: Floats = plate.axes[2]
    if abs(offset) > 0.03 and not named_lower:
        return normal if offset > 0.0 else -normal
    usual = _RIGHT * (plate.centre[1] or 1.0) if plate.cant_deg > 60.0 else -_UP if named_lower else _UP
    return normal if normal @ usual >= 0.0 else -normal


def hinge_line(
    plate: PlateFit, classification: Classification, opening: Floats, turn: AnimatedRotation | None
) -> HingeLine:
    """The hinge, directed so that a positive rotation moves the surface in its kind's usual direction."""
    kind = classification.kind
    if turn is not None and kind in ("airbrake", "drag_rudder"):
        swings = turn.angles - turn.neutral
        return HingeLine(turn.line.point, turn.line.direction * np.sign(swings[np.abs(swings).argmax()]))
    if turn is not None:
        line = turn.line
    else:
        line = plate.quarter_chord() if classification.all_moving else plate.edge(aft=kind == "le_flap")
    ways = {"rudder": _RIGHT, "airbrake": opening, "drag_rudder": opening, "spoiler": opening}
    swing = np.cross(line.direction, -_AFT if kind == "le_flap" else _AFT)
    return line if swing @ ways.get(kind, -_UP) >= 0.0 else HingeLine(line.point, -line.direction)


def travel_deg(kind: str, line: HingeLine, turn: AnimatedRotation | None) -> tuple[float, float, float]:
    """The lower limit, the upper limit, and the value in the saved pose."""
    low, high = DEFAULT_LIMITS_DEG[kind]
    if turn is None:
        return low, high, 0.0
    to_degrees = float(np.degrees(np.sign(line.direction @ turn.line.direction)))
    values = (turn.angles - turn.neutral) * to_degrees
    if values.max() > _MIN_THROW_DEG and (kind in ONE_WAY or values.min() < -_MIN_THROW_DEG):
        low, high = 0.0 if kind in ONE_WAY else round(float(values.min()), 2), round(float(values.max()), 2)
    rest = round(-turn.neutral * to_degrees, 2) + 0.0
    return min(low, rest), max(high, rest), rest
