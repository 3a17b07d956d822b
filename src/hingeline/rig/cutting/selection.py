"""Select a control's triangles: place its cutting planes, then keep what belongs to it within them.

Points are in the region's axes.
"""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import area_vectors, areas, connected_components, unit, weld_vertices
from hingeline.rig.cutting.region import HEIGHT, SPAN, SkinEnvelope, X
from hingeline.rig.finding.plates import HingeLine
from hingeline.rig.fragments import ON_PLANE, Fragments, clip_to_planes, join_fragments, plane_distances
from hingeline.shape.slices import slice_triangles

_MIN_CHORD = 0.3
"""The fraction of its chord that a control keeps where the trailing edge has a notch."""

# How far outside the skin envelope geometry may reach, in chords: normal to the skin, and beyond the edges.
_SKIN_TOLERANCE = (0.02, 0.15)
_BUMP_TOLERANCE = (0.1, 0.3)
_FITTING_TOLERANCE = (0.22, 0.3)

_TOUCH_TOLERANCE = (0.04, 0.15)
"""In chords: normal to the skin, and beyond the edges."""
# As fractions of the control's span.
_MAX_INSET, _GAP, _CLEARANCE = 0.25, 0.06, 0.015
_BARYCENTRIC_SAMPLES = np.array([(a, b, 5 - a - b) for a in range(6) for b in range(6 - a)]) / 5


@dataclass(frozen=True, eq=False)
class CutPlanes:
    """The planes that bound a control, and its hinge. Each (a, b, c, d) has the control on its positive side."""

    along: tuple[Floats, ...]
    """The spanwise planes, the hinge's first. An all-moving surface has none."""
    ends: tuple[Floats, ...]
    """The inner end's plane, and the outer end's unless the control includes the tip."""
    hinge: HingeLine
    """It points outward."""

    @property
    def planes(self) -> tuple[Floats, ...]:
        return (*self.along, *self.ends)


def cut_planes(skin: SkinEnvelope, takes_tip: bool) -> CutPlanes:
    region, (inner, outer) = skin.region, skin.span
    stations = np.linspace(inner, outer, 41)
    front, _, chord = region.outline(stations)
    ahead, behind = (front + share * chord for share in region.shares)
    if region.build == "whole":  # square to the flow, through the quarter point of the mean aerodynamic chord
        line, along = np.array([0.0, np.average(front + 0.25 * chord, weights=chord)]), []
    elif region.build == "leading":
        line = -_straight_hinge(stations, -behind, -ahead)
        along = [-_plane_aft_of(line)]
    else:
        line = _straight_hinge(stations, ahead, behind)
        along = [
            _plane_aft_of(line),
            *([-_plane_aft_of(np.polyfit(stations, behind, 1))] if region.build == "plate" else []),
        ]
    points = np.column_stack([np.polyval(line, stations), stations, np.zeros(len(stations))])
    _, lower, upper = skin.at(points)
    room = upper - lower + 0.01 * region.scale(stations)
    level = _minimax_line(stations, upper if region.build == "plate" else (lower + upper) / 2, room)
    points[:, 2] = np.polyval(level, stations)
    ends = [np.array([0.0, 1.0, 0.0, -inner]), np.array([0.0, -1.0, 0.0, outer])]
    hinge = HingeLine(points.mean(axis=0), unit(points[-1] - points[0]))
    return CutPlanes(tuple(along), tuple(ends[:1] if takes_tip else ends), hinge)


def _straight_hinge(stations: Floats, hinge: Floats, edge: Floats) -> Floats:
    """A straight line fitted to a bent hinge, moved forward until it clears the trailing edge.

    It may run out through a rounded corner.
    """
    width = edge - hinge
    line = np.polyfit(stations, hinge, 1, w=width / width.max())
    overrun = np.polyval(line, stations) - (edge - _MIN_CHORD * width)
    line[1] -= max(float(overrun[len(stations) // 6 : -len(stations) // 6].max()), 0.0)
    return np.asarray(line)


def _minimax_line(stations: Floats, middle: Floats, room: Floats) -> Floats:
    """The line that minimizes the largest error from `middle`, relative to `room` (Lawson's algorithm)."""
    weights, terms = np.ones(len(stations)), np.vander(stations, 2)
    for _ in range(12):
        scales = np.sqrt(weights) / room
        line = np.linalg.lstsq(terms * scales[:, None], middle * scales)[0]
        weights *= np.abs(terms @ line - middle) / room + 0.05
        weights /= weights.max()
    return np.asarray(line)


def _plane_aft_of(line: Floats) -> Floats:
    slope, offset = line
    return np.asarray(np.array([1.0, -slope, 0.0, -offset]) / np.hypot(1.0, slope))


@dataclass(frozen=True, eq=False)
class ControlSelection:
    bounds: CutPlanes
    skin: Fragments
    fittings: Fragments
    """Small objects on the skin, such as horns, which move with it uncut."""
    passed_over: Fragments
    """What lies within the planes, but stays fixed."""
    used: Bools
    """Which of the given triangles were cut or taken."""
    remnants: Fragments
    """The fixed fragments of those."""


def select_control(skin: SkinEnvelope, near: Fragments) -> ControlSelection:
    """Select from `near`. A control at the tip includes the tip, unless something else is attached there."""
    if skin.region.build == "plate":
        return _select_within(skin, near, cut_planes(skin, takes_tip=False))
    takes_tip = skin.region.reaches_tip
    if takes_tip and skin.region.build == "split":  # the tip's end face belongs to neither half
        skin = replace(skin, span=(skin.span[0], float(skin.stations[-2])))
    for _ in range(3):
        choice = _select_within(skin, near, cut_planes(skin, takes_tip and skin.span[1] == skin.region.span[1]))
        if (span := clear_span(skin, choice.passed_over.points, len(choice.bounds.ends) == 1)) == skin.span:
            break
        skin = replace(skin, span=span)
    return choice


def is_upper(skin: SkinEnvelope, pieces: Fragments) -> Bools:
    """Which fragments are on the upper skin. Where the two skins nearly touch, their normals decide."""
    centres = pieces.points.mean(axis=1)
    _, lower, upper = skin.at(centres)
    facing = area_vectors(pieces.points)[:, HEIGHT] * np.linalg.det(skin.region.axes)
    above = (centres[:, HEIGHT] - (lower + upper) / 2) / skin.region.scale(centres[:, SPAN])
    is_clear = np.abs(above) > 0.006
    is_inside_out = (facing * np.sign(above))[is_clear].sum() < 0.0
    upper_side: Bools = np.where(is_clear | (facing == 0.0), above > 0.0, (facing > 0.0) != is_inside_out)
    return upper_side


def _select_within(skin: SkinEnvelope, near: Fragments, bounds: CutPlanes) -> ControlSelection:
    inside, rows, outside, outside_rows = clip_to_planes(near, bounds.planes)
    vertices = weld_vertices(np.concatenate([inside.points, outside.points]), ON_PLANE)
    vectors = area_vectors(inside.points)
    is_flat = np.abs(vectors[:, HEIGHT]) > 0.7 * np.linalg.norm(vectors, axis=1)
    corners_through, corners_past = skin.distance(inside.points)
    through, past = corners_through.max(axis=1), corners_past.max(axis=1)
    middle_through, middle_past = skin.distance(inside.points.mean(axis=1))
    lies_on = (
        (middle_through < _SKIN_TOLERANCE[0])
        & (middle_past < _SKIN_TOLERANCE[1])
        & (through < _BUMP_TOLERANCE[0])
        & (past < _BUMP_TOLERANCE[1])
    )
    is_skin = np.where(is_flat, lies_on, (through < _SKIN_TOLERANCE[0]) & (past < _SKIN_TOLERANCE[1]))

    # A low bump is skin too, but at an end of the control it is the foot of a fairing.
    at_end = np.any([plane_distances(inside.points, plane).min(axis=1) == 0.0 for plane in bounds.ends], axis=0)
    is_low = (through < np.where(at_end, 2 * _SKIN_TOLERANCE[0], _BUMP_TOLERANCE[0])) & (
        past < np.where(at_end, _SKIN_TOLERANCE[1], _BUMP_TOLERANCE[1])
    )
    cover = np.abs(vectors[:, HEIGHT]) * is_skin
    is_skin[~is_skin] = _group_all(connected_components(vertices[: len(inside)][~is_skin]), is_low[~is_skin])

    # A body that only passes through, such as a strut or the fuselage, has little skin here and much else.
    island = connected_components(vertices[: len(inside)])
    is_small, is_host = (
        (through < _FITTING_TOLERANCE[0]) & (past < _FITTING_TOLERANCE[1]),
        _group_sum(island, cover) > 0.08 * cover.sum(),
    )
    is_skin = np.where(is_host, is_skin | _group_all(island, is_small & ~at_end), _group_all(island, is_skin))
    if skin.region.build == "plate":
        is_skin &= is_upper(skin, inside) & is_flat
    is_skin &= ~_stray_fragments(vertices[: len(inside)], is_skin, cover, island)

    # Fittings touch the control and nothing else, and would float in the air if they stayed.
    left = connected_components(vertices[np.concatenate([~is_skin, np.ones(len(outside), bool)])])
    if skin.region.build == "plate":
        is_small &= is_upper(skin, inside) & (through > 0.0)
    touches = np.maximum(corners_through - _SKIN_TOLERANCE[0], corners_past - _SKIN_TOLERANCE[1]).min(axis=1) < 0.0
    is_small, touches = (np.concatenate([each[~is_skin], np.zeros(len(outside), bool)]) for each in (is_small, touches))
    is_fitting = np.zeros(len(inside), bool)
    is_fitting[~is_skin] = (_group_all(left, is_small) & ~_group_all(left, ~touches))[: (~is_skin).sum()]

    is_taken = is_skin | is_fitting
    used = np.bincount(rows[is_taken], minlength=len(near)) > 0
    remnants = join_fragments([outside[used[outside_rows]], inside[~is_taken & used[rows]]])
    return ControlSelection(bounds, inside[is_skin], inside[is_fitting], inside[~is_taken], used, remnants)


def _stray_fragments(vertices: Ints, is_skin: Bools, cover: Floats, island: Ints) -> Bools:
    """Small patches at the level of the skin that are connected only to fixed geometry."""
    is_scrap = np.zeros(len(is_skin), bool)
    is_scrap[is_skin] = _group_sum(connected_components(vertices[is_skin]), cover[is_skin]) < 0.02 * cover.sum()
    return is_scrap & ~_group_all(island, is_skin)


def _group_sum(groups: Ints, values: Floats | Bools) -> Floats:
    """For each member, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups], dtype=np.float64)


def _group_all(groups: Ints, flags: Bools) -> Bools:
    """For each member, whether the flag is set throughout its group."""
    return _group_sum(groups, ~flags) < 1.0


def clear_span(skin: SkinEnvelope, others: Floats, takes_tip: bool) -> tuple[float, float]:
    """The span, with its ends moved in to clear a fairing, the fuselage, a winglet or a T-tail's other half.

    `others` are the triangles within the control's planes that are not part of it.
    """
    (inner, outer), (front, back) = skin.span, skin.region.shares
    length, chord = outer - inner, (back - front) * float(skin.region.scale(np.mean(skin.span, keepdims=True))[0])
    samples, sizes = _BARYCENTRIC_SAMPLES @ others, areas(others)
    through, past = skin.distance(samples)
    is_touching, walls = (
        (through < _TOUCH_TOLERANCE[0]) & (past < _TOUCH_TOLERANCE[1]),
        _midplane_crossings(skin, others),
    )
    drawn_in = []
    for end, inward, is_free in ((inner, 1.0, False), (outer, -1.0, takes_tip)):
        from_end = np.maximum((samples[..., SPAN] - end) * inward / length, 0.0)
        is_there = is_touching & (from_end < _MAX_INSET)
        shares = np.sort(np.append(from_end[is_there], [0.0, 1.0]))
        reach = shares[(np.diff(shares) > (_MAX_INSET if is_free else _GAP)).argmax()]
        is_wire = sizes[(is_there & (from_end <= reach)).any(axis=1)].sum() < 0.02 * length * chord
        reaches = [] if is_wire else [reach]
        walls_from_end = ((walls[..., SPAN] - end) * inward / length).max(axis=1)
        is_near = walls_from_end < _MAX_INSET
        if (is_free or end == inner) and np.ptp(walls[is_near, :, X], axis=1).sum() > 0.5 * chord:
            reaches.append(max(walls_from_end[is_near].max(), 0.0))
        drawn_in.append(float(max(reaches) + _CLEARANCE) * length if reaches else 0.0)
    return inner + drawn_in[0], outer - drawn_in[1]


def _midplane_crossings(skin: SkinEnvelope, triangles: Floats) -> Floats:
    """The (n, 2, 2) segments, seen from above, in which triangles cross the surface's mean plane."""
    _, lower, upper = skin.at(triangles)
    levelled = triangles.copy()
    levelled[..., HEIGHT] -= (lower + upper) / 2
    (segments,) = slice_triangles(levelled, HEIGHT, np.zeros(1))
    front, _, chord = skin.region.outline(segments[..., SPAN])
    crossings: Floats = segments[(segments[..., X] < front + chord).any(axis=1)]
    return crossings
