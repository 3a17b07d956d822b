"""Fit a flat plate to a control surface's triangles, and check its named kind against its shape and place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import area_vectors, areas, bounding_box, centroid, covariance, unit
from hingeline.rig.finding.aligned_mesh import AlignedMesh
from hingeline.rig.kinds import PITCHING
from hingeline.rig.part import Part
from hingeline.shape.slices import (
    AFT,
    RIGHT,
    UP,
    clip_to_box,
    clip_to_range,
    envelope,
    fold_to_right,
    line_hits,
    slice_triangles,
)

_STATIONS = 15
_PROBES = np.array([0.12, 0.3, 0.5])
"""The distances beyond an edge, in chords, at which to probe for more of the airframe."""

BOTH_SIDES = "both sides in one mesh, which no one hinge can turn: separate them"
_MIN_LENGTH = 0.008
_MIN_WIDTH = 0.002
"""Both are fractions of the aircraft's size. An airliner's Krueger flap is about 0.013 by 0.005."""
_V_TAIL_CANT_DEG = (22.0, 62.0)
_ALL_MOVING = ("canard", "stabilator")
_POSITION_REASONS = {
    "elevon": "it is all that can steer a wing with no tail",
    "aileron": "lies at the tip of a wing that has no other aileron",
    "ruddervator": "leans on a V-tail",
    "rudder": "stands upright at the back",
    "elevator": "lies flat on the tail",
}

TAIL_CONTROLS = ("elevator", "elevon", "stabilator")
_MIN_AREA_BEHIND = 0.5
"""Plan area behind a foreplane's control over that ahead of it: about 1 on a tandem, 0.2 for an elevon."""


class HingeLine(NamedTuple):
    """In [aft, right, up]. The direction has unit length."""

    point: Floats
    direction: Floats


class Surroundings(NamedTuple):
    """What the airframe has next to a plate."""

    ahead: float
    behind: float
    """The fraction of the strip beyond the front or the back edge that the airframe fills."""
    covered: float
    """Whether more skin lies over or under most of its aft edge, as a wing does under a spoiler (0 to 1)."""
    offset: float
    """Its distance from the middle of the skin round it, along its normal, in chords."""


class PlateFit:
    """A plate fitted by principal component analysis. Its `axes` are aft, spanwise and normal.

    A plate that spans both sides is folded on to the right and measured there.
    """

    def __init__(self, triangles: Floats, *, both_sides: bool = False) -> None:
        self.both_sides = both_sides
        self.triangles = fold_to_right(triangles) if both_sides else triangles
        self.area = float(areas(self.triangles).sum())
        self.centre = centroid(self.triangles)
        spread = covariance(self.triangles)
        variances, principal = np.linalg.eigh(spread)
        self.thickness, self.width, self.length = np.sqrt(12.0 * np.maximum(variances, 0.0)).tolist()
        self.facing: Floats = principal[:, 0]
        right, up = np.linalg.eigh(spread[1:, 1:])[1][:, 1]
        flip = np.sign(right if abs(right) > abs(up) else up)
        self.axes = np.array([[1.0, 0.0, 0.0], [0.0, right * flip, up * flip], [0.0, -up * flip, right * flip]])
        self.cant_deg = float(np.degrees(np.arctan2(abs(up), abs(right))))
        """0 where it lies flat and 90 where it stands upright."""

    @cached_property
    def sections(self) -> Floats:
        """Rows of station, front, back, and the level of its middle at the front and at the back."""
        own = self.triangles @ self.axes.T
        root, tip = own[..., 1].min(), own[..., 1].max()
        stations = root + (tip - root) * (np.arange(_STATIONS) + 0.5) / _STATIONS
        rows = []
        for station, segments in zip(stations, slice_triangles(own, 1, stations), strict=True):
            if len(segments) and (chord := np.ptp(segments[..., 0])) > 1e-6 * self.length:
                front = segments[..., 0].min()
                low, high = envelope(*line_hits(segments, front + chord * np.array([0.08, 0.92])), 2)
                middles = np.nan_to_num(0.5 * (low + high), nan=0.5 * (segments[..., 1].min() + segments[..., 1].max()))
                rows.append([station, front, front + chord, *middles])
        return np.array(rows).reshape(-1, 5)

    @cached_property
    def chord(self) -> float:
        return float(np.median(self.sections[:, 2] - self.sections[:, 1]))

    @cached_property
    def span_direction(self) -> Floats:
        """The direction of its forward edge, including sweep."""
        return self.edge().direction if len(self.sections) >= 3 and not self.both_sides else self.axes[1]

    def edge(self, *, aft: bool = False) -> HingeLine:
        """The consensus line of the forward or aft edge, which ignores a horn balance or a raked end."""
        stations, along, levels = self.sections[:, [0, 2, 4] if aft else [0, 1, 3]].T
        first, second = np.triu_indices(len(stations), 1)
        slopes = (along[second] - along[first]) / (stations[second] - stations[first])
        misses = np.abs(along - along[first, None] - slopes[:, None] * (stations - stations[first, None]))
        tolerance = 0.08 * self.chord
        # A raked end of a broad, short panel can be longer than its hinge, but is swept far more.
        costs = np.minimum(misses, tolerance).sum(axis=1) / tolerance + _STATIONS * (np.abs(slopes) > 2.0)
        on_line = misses[costs.argmin()] <= tolerance
        return self._line(stations[on_line], along[on_line], levels[on_line])

    def quarter_chord(self) -> HingeLine:
        """The line perpendicular to the flow through the quarter point of the mean aerodynamic chord."""
        stations, front, back, front_level, back_level = self.sections.T
        pivot = np.average(0.75 * front + 0.25 * back, weights=back - front)
        return self._line(stations, np.full(len(stations), pivot), 0.75 * front_level + 0.25 * back_level)

    def _line(self, stations: Floats, along: Floats, levels: Floats) -> HingeLine:
        points = np.column_stack([along, stations, levels])
        middle = points.mean(axis=0)
        point, direction = middle @ self.axes, unit((stations - middle[1]) @ (points - middle)) @ self.axes
        if self.both_sides:
            return HingeLine(point * [1.0, 0.0, 1.0], np.array([0.0, 1.0, 0.0]))
        return HingeLine(point, direction)

    def surroundings(self, airframe: AlignedMesh, without: Collection[int]) -> Surroundings:
        region = bounding_box(self.triangles) + 1.5 * self.chord * np.array([[-1.0], [1.0]])
        around = clip_to_box(airframe.near(region, without), *region) @ self.axes.T
        sections = self.sections[1::2] if len(self.sections) > 8 else self.sections
        ahead, behind, covered, offsets = [], [], [], []
        slices = slice_triangles(around, 1, sections[:, 0])
        for (_, front, back, front_level, back_level), segments in zip(sections, slices, strict=True):
            chord = max(back - front, 0.5 * self.chord)
            columns = np.concatenate([front - chord * _PROBES[::-1], back + chord * _PROBES])
            column, levels = line_hits(segments, columns)
            gaps = (np.where(column < len(_PROBES), front_level, back_level) - levels) / chord
            filled = np.isin(np.arange(len(columns)), column[np.abs(gaps) < 0.6])
            ahead.append(filled[: len(_PROBES)].mean())
            behind.append(filled[len(_PROBES) :].mean())
            beneath = line_hits(segments, np.array([back - 0.1 * chord]))[1]
            covered.append((np.abs(beneath - back_level) < 1.5 * chord).any())
            low, high = envelope(column[np.abs(gaps) < 1.5], gaps[np.abs(gaps) < 1.5], len(columns))
            offsets += [offset for offset in 0.5 * (low + high) if not np.isnan(offset)]
        return Surroundings(
            *(float(np.median(np.array(each or [0.0], float))) for each in (ahead, behind, covered, offsets))
        )


class NoPartError(Exception):
    """Says why the geometry is not what its name claims."""


@dataclass(frozen=True)
class Classification:
    kind: str
    why: str
    all_moving: bool = False


def why_not_a_plate(plate: PlateFit, kind: str, airframe: AlignedMesh) -> str | None:
    """Why the shape cannot be a control surface; None if it can."""
    if plate.length < _MIN_LENGTH * airframe.size or plate.area < _MIN_LENGTH * _MIN_WIDTH * airframe.size**2:
        return "too small for a surface"
    # Slats are curled, and brakes often come with their arms.
    bulkiest = 0.9 if kind in ("le_flap", "flap", "airbrake", "drag_rudder") else 0.7
    if plate.width <= _MIN_WIDTH * airframe.size or plate.thickness > bulkiest * plate.width:
        return "a rod or a lump, not a panel"
    if not is_sliding_brake(plate, kind) and len(plate.sections) < 3:
        return "faces the stream, so it has no edge to hinge on"
    return "inside the body, as a cockpit control is" if _is_inside_fuselage(plate, airframe) else None


def _is_inside_fuselage(plate: PlateFit, airframe: AlignedMesh) -> bool:
    """In the front of the aircraft, with skin above it, below it and on both sides."""
    if airframe.station(plate.centre) > 0.55 or abs(plate.centre[1]) > 0.1 * airframe.span:
        return False
    abreast = airframe.box.copy()
    abreast[:, 0] = plate.centre[0]
    (segments,) = slice_triangles(airframe.near(abreast, ()), 0, plate.centre[:1])
    clear = bounding_box(plate.triangles) + 0.005 * airframe.size * np.array([[-1.0], [1.0]])
    heights, widths = line_hits(segments, plate.centre[1:2])[1], line_hits(segments[..., ::-1], plate.centre[2:])[1]
    return all(
        (walls < clear[0, axis]).any() and (walls > clear[1, axis]).any() for walls, axis in ((widths, 1), (heights, 2))
    )


def is_sliding_brake(plate: PlateFit, kind: str) -> bool:
    """A glider's Schempp-Hirth brake: a plate facing the flow, which slides out of the wing."""
    return kind in ("airbrake", "spoiler") and abs(plate.facing[0]) > 0.95


def is_inverted_v(plate: PlateFit, kind: str) -> bool:
    return kind == "ruddervator" and bool(plate.axes[1, 1] * plate.axes[1, 2] * plate.centre[1] < 0.0)


def classify_surface(
    plate: PlateFit, kind: str, around: Surroundings, airframe: AlignedMesh, named: set[str]
) -> Classification:
    """The true kind of a plate that is named as `kind`. `named` holds every kind that the model's names give."""
    if not airframe.frame.is_aircraft:
        return Classification(kind, "by its name alone: there is no airframe to check it against", kind in _ALL_MOVING)
    if kind in ("airbrake", "spoiler", "drag_rudder"):
        return Classification(kind, "a panel that can open")
    if kind in TAIL_CONTROLS and is_on_foreplane(plate.triangles, airframe):
        return Classification(
            "canard", f"named {kind}, but lies ahead of the wing", kind == "stabilator" or around.ahead < 0.5
        )
    if kind in _ALL_MOVING:
        all_moving = kind == "stabilator" or around.ahead < 0.9
        return Classification(kind, "pivots as a whole" if all_moving else "on a foreplane's trailing edge", all_moving)
    if around.ahead < 0.5 < around.behind:
        if kind not in ("flap", "le_flap"):
            raise NoPartError("a fixed surface: it has a leading edge, and more of the airframe behind it")
        if _is_on_tail(plate, airframe):
            raise NoPartError("on the tail's leading edge")
        return Classification("le_flap", "on the wing's leading edge")
    if kind == "le_flap":
        return Classification(kind, "a panel")
    is_inlaid = around.behind > 0.9 and around.covered > 0.5
    if kind == "aileron" and is_inlaid:
        return Classification("spoiler", "named an aileron, but lies on the wing, clear of its trailing edge")
    if kind == "flap" and is_inlaid:
        raise NoPartError("in the middle of the wing or the body, not on an edge")
    real = _kind_by_position(plate, kind, airframe, named)
    if real not in ("aileron", "flap") and _is_all_moving(plate, real, around, airframe):
        whole = "stabilator" if real in ("elevator", "elevon") else real
        return Classification(whole, "no fixed surface carries it, so it pivots as a whole", all_moving=True)
    if real != kind:
        return Classification(real, f"named {kind}, but {_POSITION_REASONS[real]}")
    if kind == "aileron" and plate.both_sides:
        return Classification(kind, "both ailerons in one mesh, which cannot move opposite ways: separate them")
    return Classification(kind, "a panel on a trailing edge" if around.ahead > 0.5 else "a panel")


def _kind_by_position(plate: PlateFit, kind: str, airframe: AlignedMesh, named: set[str]) -> str:
    """Artists call any hinged panel a flap or an aileron, and in some languages any control is a "rudder"."""
    station, is_upright = airframe.station(plate.centre), plate.cant_deg > _V_TAIL_CANT_DEG[1]
    if kind == "ruddervator" or (kind in ("rudder", "elevator") and _is_v_tail(plate, kind, named)):
        return "ruddervator"
    if kind == "rudder" and plate.cant_deg > 40.0:
        if station < 0.35:
            raise NoPartError("near the nose, where a rudder is at the back")
        return kind
    if is_upright:
        if station < 0.7 or "rudder" in named:
            raise NoPartError("stands upright, where its kind lies flat")
        return "rudder"
    if kind in ("rudder", "aileron", "flap") and not named & PITCHING and _is_on_tail(plate, airframe):
        return "elevator"
    if kind == "rudder":
        raise NoPartError("lies flat, where a rudder stands upright")
    if kind == "flap" and not named & {"aileron", *PITCHING} and _ends_tailless_wing(plate, airframe):
        return "elevon"
    if kind == "flap" and not named & {"aileron", "elevon"} and _is_outboard(plate, airframe):
        return "aileron"
    return kind


def _is_outboard(plate: PlateFit, airframe: AlignedMesh) -> bool:
    """Whether it lies where ailerons do. A flap starts near the root, and ends by three quarters of the span."""
    reach = fold_to_right(plate.triangles)[..., 1] / (0.5 * airframe.span)
    return bool(reach.min() > 0.4 and reach.max() > 0.85)


def _ends_tailless_wing(plate: PlateFit, airframe: AlignedMesh) -> bool:
    """Whether it runs out to the tip, with too little aircraft behind it for a tail."""
    corner = bounding_box(fold_to_right(plate.triangles))[1]
    return not plate.both_sides and bool(corner[RIGHT] > 0.85 * 0.5 * airframe.span) and airframe.station(corner) > 0.9


def _is_on_tail(plate: PlateFit, airframe: AlignedMesh) -> bool:
    """At the back, where the aircraft is much narrower than its wing."""
    if airframe.station(plate.centre) < 0.7:
        return False
    abreast = airframe.box.copy()
    abreast[:, 0] = plate.centre[0], plate.triangles[..., 0].max()
    beside = clip_to_range(airframe.near(abreast, ()), 0, *abreast[:, 0])
    return bool(abs(beside[..., 1]).max(initial=0.0) < 0.3 * airframe.span)


def _is_all_moving(plate: PlateFit, kind: str, around: Surroundings, airframe: AlignedMesh) -> bool:
    # A fighter's stabilator is close behind its wing, but has a far longer chord than any elevator.
    is_slab = kind == "elevator" and plate.chord > 0.1 * airframe.length and airframe.length > 1.2 * airframe.span
    return is_slab or (max(around.ahead, around.behind) < 0.5 and plate.chord > 0.06 * airframe.length)


def _is_v_tail(plate: PlateFit, kind: str, named: set[str]) -> bool:
    """Canted rudders with no other pitch control, or canted elevators with no other yaw control."""
    others = PITCHING if kind == "rudder" else {"rudder", "drag_rudder"}
    return _V_TAIL_CANT_DEG[0] < plate.cant_deg < _V_TAIL_CANT_DEG[1] and not named & others


def is_on_foreplane(triangles: Floats, airframe: AlignedMesh) -> bool:
    """Whether a control is ahead of the centre of the plan area, and has a wing behind it.

    The second test tells it from the inner elevon of a swept flying wing, which may be as far forward.
    """
    if not airframe.frame.is_aircraft or not len(triangles) or centroid(triangles)[AFT] >= airframe.planform_aft:
        return False
    (front, inner, _), (back, outer, _) = bounding_box(fold_to_right(triangles))
    whole = airframe.triangles(airframe.own)
    abreast = clip_to_range(fold_to_right(whole), RIGHT, 0.5 * (inner + outer), outer)
    behind, ahead = (
        _plan_area(clip_to_range(abreast, AFT, start=back)),
        _plan_area(clip_to_range(abreast, AFT, end=front)),
    )
    return behind > _MIN_AREA_BEHIND * ahead or _plan_area(clip_to_range(whole, AFT, end=back)) < 0.25 * _plan_area(
        whole
    )


def with_canards(airframe: AlignedMesh, parts: Sequence[Part]) -> list[Part]:
    """Make canards of the declared pitch controls that are ahead of the wing, so that stick back raises the nose."""

    def is_canard(part: Part) -> bool:
        is_declared = part.kind in TAIL_CONTROLS and part.source != "name"
        return is_declared and is_on_foreplane(airframe.subtree_triangles(*part.nodes), airframe)

    return [replace(part, kind="canard") if is_canard(part) else part for part in parts]


def _plan_area(triangles: Floats) -> float:
    return float(np.abs(area_vectors(triangles)[:, UP]).sum())
