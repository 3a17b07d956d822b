"""The description's controls: the model's rigged parts, located on its surfaces, and conventional ones for the rest."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import msgspec
import numpy as np
from msgspec.structs import replace

from hingeline.aircraft.description import Control, ControlKind
from hingeline.aircraft.keys import Share
from hingeline.aircraft.lattice import STEERING
from hingeline.common.arrays import Floats
from hingeline.common.geometry import sample_surface
from hingeline.estimate.categories import Category
from hingeline.estimate.surfaces import MeasuredSurface, front_of_tandem
from hingeline.rig.finding.plates import TAIL_CONTROLS
from hingeline.rig.part import Part
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.slices import AFT, fold_to_right, slice_triangles

_HOST_ROLES = {
    "aileron": {"wing"},
    "flap": {"wing"},
    "le_flap": {"wing"},
    "spoiler": {"wing"},
    "airbrake": {"wing"},
    "drag_rudder": {"wing"},
    "elevon": {"wing", "tailplane", "canard"},
    "elevator": {"wing", "tailplane", "canard"},
    "stabilator": {"tailplane", "canard"},
    "ruddervator": {"tailplane"},
    "canard": {"canard"},
    "rudder": {"fin"},
}
_ALL_MOVING_CHORD_SHARE = 0.75
_MAX_DISTANCE_CHORDS = 0.5
_SAMPLES = 1000

CUT_FOR = "cut_for"
"""The key in a part's extras that records the control or engine that it was cut out for."""

ControlsBySurface = dict[str, list[Control]]
"""The controls on each surface, by the surface's name."""

_DELTA_MAX_ASPECT = 4.0
_MIN_TAIL_VOLUME = 0.3
_MIN_AUTHORITY = {"pitch": 0.15, "roll": 0.05, "yaw": 0.1}


@dataclass(frozen=True, eq=False)
class _PartExtent:
    """Where a part lies on the right half of a surface: its ends as fractions of the span, and its chord share."""

    part: Part
    inner: float
    outer: float
    chord_share: float

    def overlap(self, other: "_PartExtent") -> float:
        shared = min(self.outer, other.outer) - max(self.inner, other.inner)
        return shared / min(self.outer - self.inner, other.outer - other.inner)


def locate_rigged_controls(
    surfaces: Sequence[MeasuredSurface], rigged: Sequence[tuple[Part, Floats]]
) -> ControlsBySurface:
    """Put each rigged part on the nearest surface that suits its kind. `rigged` has its triangles on the drawing."""
    extents: dict[MeasuredSurface, list[_PartExtent]] = {host: [] for host in surfaces}
    for part, triangles in rigged:
        hosts = [host for host in surfaces if host.role in _HOST_ROLES.get(part.kind, ())]
        hosts += [front] if part.kind == "canard" and (front := front_of_tandem(surfaces)) else []
        if not hosts or not len(triangles):
            continue
        triangles = fold_to_right(triangles)
        points = sample_surface(triangles, _SAMPLES)[0]
        host = min(hosts, key=lambda host: _distance_in_chords(host.geometry, points))
        if _distance_in_chords(host.geometry, points) < _MAX_DISTANCE_CHORDS and (
            extent := _measure_extent(part, triangles, host.geometry)
        ):
            extents[host].append(extent)
    return {host.name: list(_paired_controls(host, found)) for host, found in extents.items()}


class _CutExtent(msgspec.Struct):
    span: tuple[Share, Share]
    chord_share: Share


def _cut_extent(part: Part) -> tuple[float, float, float] | None:
    """The ends and chord share of the control that a part was cut for, so that a rigged export flies the same."""
    try:
        place = msgspec.convert(part.extras.get(CUT_FOR), _CutExtent)
    except msgspec.ValidationError:
        return None
    return (*place.span, place.chord_share) if place.span[0] < place.span[1] and place.chord_share else None


def was_cut(part: Part) -> bool:
    return CUT_FOR in part.extras


def _span_fraction(surface: LiftingSurface, station: float) -> float:
    """From 0 at the root to 1 at the tip, along the surface as it is seen from ahead."""
    lengths = np.cumsum([0.0, *np.hypot(*np.diff(surface.leading_edges[:, 1:], axis=0).T)])
    return round(float(np.interp(station, surface.stations, lengths / lengths[-1])), 3)


def _distance_in_chords(surface: LiftingSurface, points: Floats) -> float:
    """The median distance of the points from the surface, in mean chords."""
    nearest, chords = surface.at(points[:, surface.span_axis])
    nearest[:, AFT] = np.clip(points[:, AFT], nearest[:, AFT], nearest[:, AFT] + chords)
    return float(np.median(np.linalg.norm(points - nearest, axis=1)) / surface.mean_chord)


def _measure_extent(part: Part, triangles: Floats, surface: LiftingSurface) -> _PartExtent | None:
    if place := _cut_extent(part):
        return _PartExtent(part, *place)
    along = triangles[:, :, surface.span_axis]
    inner, outer = np.clip([along.min(), along.max()], surface.stations[0], surface.stations[-1])
    stations = np.linspace(inner, outer, 9)[1:-1]
    slices = slice_triangles(triangles, surface.span_axis, stations)
    shares = [np.ptp(s[:, :, 0]) / chord for s, chord in zip(slices, surface.at(stations)[1], strict=True) if len(s)]
    span = _span_fraction(surface, inner), _span_fraction(surface, outer)
    if not shares or span[1] - span[0] < 0.01:
        return None
    share = float(np.median(shares))
    return _PartExtent(part, *span, 1.0 if share > _ALL_MOVING_CHORD_SHARE else round(max(share, 0.03), 3))


def _paired_controls(host: MeasuredSurface, extents: list[_PartExtent]) -> Iterator[Control]:
    """Pair left parts with right ones. Of several parts in one place, only the largest acts on the air."""
    kept: list[_PartExtent] = []
    for extent in sorted(extents, key=lambda extent: (extent.inner - extent.outer) * extent.chord_share):
        alike = [other for other in extents if other.part.kind == extent.part.kind and extent.overlap(other) > 0.5]
        side, name, kind = extent.part.side, extent.part.name, extent.part.kind
        if any(other in kept for other in alike) or (side == "centre" and kind == "aileron"):
            continue
        kept.append(extent)
        parts: tuple[str, ...] = (name,)
        if host.mirrored and side != "centre":
            twins = [other for other in alike if other.part.side not in (side, "centre")]
            twin = min(twins, key=lambda other: _difference(extent, other)).part.name if twins else f"{name}_twin"
            parts = (name, twin) if side == "left" else (twin, name)
        if kind in TAIL_CONTROLS and host.role == "canard":
            kind = "canard"
        elif kind in ("elevator", "stabilator") and host.is_v_tail and len(parts) == 2:
            kind = "ruddervator"
        yield Control(
            name=kind,
            kind=cast(ControlKind, kind),
            span=(extent.inner, extent.outer),
            chord_share=extent.chord_share,
            parts=parts,
        )


def _difference(one: _PartExtent, other: _PartExtent) -> float:
    return abs(one.inner - other.inner) + abs(one.outer - other.outer) + abs(one.chord_share - other.chord_share)


def add_missing_controls(
    surfaces: Sequence[MeasuredSurface], rigged: ControlsBySurface, category: Category
) -> ControlsBySurface:
    """Add a control for each axis that lacks one, then flaps, slats or spoilers, sized as in Raymer's section 6.6."""
    controls = {name: list(found) for name, found in rigged.items()}
    wing, by_role = surfaces[0], {host.role: host for host in reversed(surfaces)}
    tail, front = by_role.get("tailplane"), by_role.get("canard") or front_of_tandem(surfaces)
    is_glider, fins = category.engine == "none", [host for host in surfaces if host.role == "fin"]
    is_delta = not tail and 2 * wing.geometry.span < _DELTA_MAX_ASPECT * wing.geometry.mean_chord

    def add(host: MeasuredSurface, kind: ControlKind, inner: float, outer: float, chord_share: float) -> None:
        inner = max(inner, _span_fraction(host.geometry, host.geometry.exposed_from))
        if outer - inner > 0.1:
            controls[host.name].append(
                Control(name=kind, kind=kind, span=(round(inner, 3), round(outer, 3)), chord_share=chord_share)
            )

    def on_wing(*kinds: str) -> list[tuple[float, float]]:
        return [control.span for control in controls[wing.name] if control.kind in kinds]

    if tail and tail.is_v_tail and not fins and _lacks(controls, "yaw"):
        add(tail, "ruddervator", 0.0, 1.0, 0.35)
    if tail and _lacks(controls, "pitch"):
        add(tail, "elevator", 0.0, 1.0, 0.4)
    if front and _lacks(controls, "pitch"):
        add(front, "canard", 0.0, 1.0, 1.0 if is_delta else 0.35)
    if _lacks(controls, "yaw"):
        for fin in fins:
            add(fin, "rudder", 0.0, 1.0, 0.35)
    free_to = 0.96
    if _lacks(controls, "yaw") and not fins:
        taken_to = max((outer for _, outer in on_wing("aileron", "elevon", "elevator", "flap")), default=0.0)
        free_to = max(taken_to, 0.7) if taken_to < 0.8 else 0.7
        add(wing, "drag_rudder", free_to, 0.96, 0.35)
    if _lacks(controls, "pitch") or (is_delta and _lacks(controls, "roll")):
        add(wing, "elevon", 0.2, min(free_to, 0.95), 0.25)
    if _lacks(controls, "roll"):
        flaps_end = max((outer for _, outer in on_wing("flap")), default=0.0)
        # Each of a biplane's wings damps the roll, so one pair of ailerons may not hold the propeller's torque.
        for host in [wing] if front else [host for host in surfaces if host.role == "wing"]:
            add(host, "aileron", min(max(free_to - 0.38, flaps_end), free_to - 0.21), free_to, 0.25)
    if is_glider and not on_wing("spoiler", "airbrake", "drag_rudder"):
        add(wing, "spoiler", 0.3, 0.5, 0.15)
    if tail and not is_glider and not on_wing("flap") and _can_trim_flaps(surfaces, tail):
        outer_controls = on_wing("aileron", "elevon", "drag_rudder")
        add(wing, "flap", 0.0, min((inner for inner, outer in outer_controls if outer > 0.65), default=0.7), 0.25)
    if category.has_slats and on_wing("flap") and not on_wing("le_flap"):
        add(wing, "le_flap", 0.15, 0.95, 0.12)
    return {
        name: [replace(control, slotted=control.kind == "flap" and category.slotted_flaps) for control in found]
        for name, found in controls.items()
    }


def _can_trim_flaps(surfaces: Sequence[MeasuredSurface], tail: MeasuredSurface) -> bool:
    """Whether the tail can balance flaps: on a monoplane that is no delta, with enough tail volume coefficient."""
    [wing, *others] = [host.geometry for host in surfaces if host.role == "wing"]
    arm = tail.geometry.quarter_chord[AFT] - wing.quarter_chord[AFT]
    is_slender = 2 * wing.span > _DELTA_MAX_ASPECT * wing.mean_chord
    return not others and is_slender and bool(tail.geometry.area * arm > _MIN_TAIL_VOLUME * wing.area * wing.mean_chord)


def _lacks(controls: ControlsBySurface, axis: str) -> bool:
    """Whether too little steers about the axis. One mesh for both sides cannot move them apart, so it only pitches."""
    authority = sum(
        (control.span[1] - control.span[0]) * math.sqrt(control.chord_share)
        for found in controls.values()
        for control in found
        if control.kind in STEERING[axis] and (axis == "pitch" or control.kind == "rudder" or len(control.parts) != 1)
    )
    return authority < _MIN_AUTHORITY[axis]


def name_uniquely(controls: ControlsBySurface, part_names: Iterable[str]) -> ControlsBySurface:
    """Number repeated names, and keep an added control from taking the name of one of the model's parts."""
    taken, names = set(part_names), set[str]()
    named: ControlsBySurface = {}
    for surface, found in controls.items():
        named[surface] = []
        for control in sorted(found, key=lambda control: control.span):
            name, number = control.name, 1
            while name in names or (not control.parts and taken & {name, f"{name}_left", f"{name}_right"}):
                number += 1
                name = f"{control.name}_{number}"
            names.add(name)
            named[surface].append(replace(control, name=name))
    return named
