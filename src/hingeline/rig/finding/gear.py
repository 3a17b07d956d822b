"""Hinge the legs and doors that are named as landing gear, and that their author neither rigged nor animated.

A leg folds about its top, whichever way hides most of it in the airframe. A door that hangs open shuts about its top
edge, over the nearest leg. The names do not say that the gear retracts, so these parts are marked `ASSUMED`.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import bounding_box, centroid, covariance, rotate_points, sample_surface, unit
from hingeline.rig.finding.aligned_mesh import AlignedMesh, Candidate, group_by_gaps
from hingeline.rig.finding.plates import HingeLine, NoPartError
from hingeline.rig.part import ASSUMED, Part, Skipped
from hingeline.shape.slices import clip_to_box

_MAX_PIECES = 200
_AFT, _RIGHT, _UP = np.eye(3)
_TRAVEL_S = 4.0  # as a simulation's gear takes
_SAMPLES, _SKIN_SAMPLES, _CELLS = 300, 12_000, 20
_MIN_LEG_HEIGHT, _TOUCHING = 0.015, 0.004
"""Fractions of the aircraft's size."""
_STOWED_SHARE = 0.7
"""How much of a leg's surface must be within the airframe for it to count as stowed."""
_PAST_LEVEL_DEG = (0.0, 12.0, 24.0)
_SEVERAL = "several legs or doors in one mesh"


class _SkinHeights:
    """The airframe's lowest and highest points over a grid round one leg or door. Gaps of a cell are closed."""

    def __init__(self, airframe: AlignedMesh, centre: Floats, reach: float, without: Collection[int]) -> None:
        box = centre + np.outer([-1.0, 1.0], [reach, reach, 2.0 * airframe.size])
        self._corner, self._cell = box[0, :2], 2.0 * reach / _CELLS
        low, high = np.full((2, _CELLS + 2, _CELLS + 2), np.inf) * np.array([1.0, -1.0])[:, None, None]
        if len(skin := clip_to_box(airframe.near(box, without), *box)):
            points = sample_surface(skin, _SKIN_SAMPLES)[0]
            rows, columns = self._cells(points) + 1
            np.minimum.at(low, (rows, columns), points[:, 2])
            np.maximum.at(high, (rows, columns), points[:, 2])
        self._low = np.lib.stride_tricks.sliding_window_view(low, (3, 3)).min(axis=(2, 3))
        self._high = high[1:-1, 1:-1]
        self.lowest = float(low.min())

    def _cells(self, points: Floats) -> Ints:
        cells: Ints = ((points[:, :2] - self._corner) // self._cell).clip(0, _CELLS - 1).astype(np.int64).T
        return cells

    def encloses(self, points: Floats) -> Bools:
        rows, columns = self._cells(points)
        slack = 0.3 * self._cell
        within: Bools = (points[:, 2] > self._low[rows, columns] - slack) & (
            points[:, 2] < self._high[rows, columns] + slack
        )
        return within


@dataclass(eq=False)
class _LegPieces:
    name: str
    nodes: list[int]
    box: Floats

    def add(self, node: int, box: Floats) -> None:
        self.nodes.append(node)
        self.box = bounding_box(np.array([self.box, box]))

    def touches(self, box: Floats, slack: float) -> bool:
        return bool((box[0] <= self.box[1] + slack).all() and (box[1] >= self.box[0] - slack).all())


def gear_parts(
    airframe: AlignedMesh, candidates: Sequence[Candidate], rigged: Sequence[Part], taken: Collection[int]
) -> tuple[list[Part], list[Skipped]]:
    """`rigged` are the parts that the author made, and `taken` the nodes that no leg may carry away."""
    tops = {each.moving_nodes[0]: each for each in candidates[:_MAX_PIECES]}
    nested = {below for top in tops for below in airframe.scene.subtree(top)[1:]}
    pieces, skipped = {}, []
    for top, each in tops.items():
        if top not in nested and gear_pieces(airframe, airframe.subtree_triangles(top), each.kind).any():
            skipped.append(Skipped(top, each.name, _SEVERAL, each.kind))
        elif top not in nested:
            pieces[top] = each
    authored = [part for part in rigged if part.kind == "gear"]
    doors = {top: each for top, each in pieces.items() if each.kind == "gear_door"}
    legs = [] if authored else _group_legs(airframe, {top: pieces[top].name for top in pieces if top not in doors})
    for leg in legs:
        _add_fittings(airframe, leg, {*taken, *tops, *nested, *(node for other in legs for node in other.nodes)})
    leg_nodes = [node for leg in legs for node in leg.nodes] + [node for part in authored for node in part.nodes]
    gear_nodes = set(airframe.with_descendants([*tops, *leg_nodes]))
    parts = []
    stowed = [centroid(found) for part in authored if len(found := airframe.subtree_triangles(*part.nodes))]
    for leg in legs:
        try:
            part, place = _leg_part(airframe, leg, gear_nodes)
        except NoPartError as error:
            skipped.append(Skipped(leg.nodes[0], leg.name, str(error)))
        else:
            parts.append(part)
            stowed.append(place)
    for top, door in doors.items():
        try:
            parts.append(_door_part(airframe, top, door.name, stowed, gear_nodes))
        except NoPartError as error:
            skipped.append(Skipped(top, door.name, str(error)))
    has_legs = stowed or any(each.may_hold_several == "gear" for each in skipped)
    return parts, skipped if has_legs else [replace(each, may_hold_several=None) for each in skipped]


def gear_pieces(airframe: AlignedMesh, triangles: Floats, kind: str) -> Ints:
    """A number for each triangle: which leg or door it belongs to. A leg's wheels may stand a little apart."""
    gap = (0.03 if kind == "gear" else 0.005) * airframe.size
    across, along = group_by_gaps(triangles[..., 1], gap), group_by_gaps(triangles[..., 0], 3.0 * gap)
    pieces: Ints = np.unique(across * len(triangles) + along, return_inverse=True)[1]
    return pieces


def _group_legs(airframe: AlignedMesh, names: Mapping[int, str]) -> list[_LegPieces]:
    """Pieces that touch are one leg, which is named after the tallest."""
    boxes = {node: bounding_box(airframe.subtree_triangles(node)) for node in names}
    legs: list[_LegPieces] = []
    for node in sorted(boxes, key=lambda node: -round(float(np.ptp(boxes[node][:, 2])) / airframe.size, 6)):
        if leg := next((leg for leg in legs if leg.touches(boxes[node], _TOUCHING * airframe.size)), None):
            leg.add(node, boxes[node])
        else:
            legs.append(_LegPieces(names[node], [node], boxes[node]))
    return legs


def _add_fittings(airframe: AlignedMesh, leg: _LegPieces, taken: Collection[int]) -> None:
    """Add the meshes that hang on it under other names, such as its wheels, and those that hang on them."""
    height = float(np.ptp(leg.box[:, 2]))
    room = leg.box + height * np.array([[-0.7, -0.5, -1.0], [0.7, 0.5, -0.2]])
    inside = {
        node
        for node, (low, high) in airframe.boxes.items()
        if node not in taken and (low >= room[0]).all() and (high <= room[1]).all()
    }
    for _ in range(3):
        for node in sorted(inside.difference(airframe.with_descendants(leg.nodes))):
            below = {each for each in airframe.scene.subtree(node) if each in airframe.own}
            if below <= inside and leg.touches(airframe.boxes[node], _TOUCHING * airframe.size):
                leg.add(node, airframe.boxes[node])
    carried = {below for node in leg.nodes for below in airframe.scene.subtree(node)[1:]}
    leg.nodes = [node for node in leg.nodes if node not in carried]


def _leg_part(airframe: AlignedMesh, leg: _LegPieces, gear_nodes: Collection[int]) -> tuple[Part, Floats]:
    """The part, and the middle of the leg when it is stowed."""
    triangles = airframe.subtree_triangles(*leg.nodes)
    _, width, height = np.ptp(leg.box, axis=0)
    if height < _MIN_LEG_HEIGHT * airframe.size or width > 2.0 * height:
        raise NoPartError("too low or too wide for one leg that is down")
    points, corners = sample_surface(triangles, _SAMPLES)[0], triangles.reshape(-1, 3)
    pivot = bounding_box(corners[corners[:, 2] > leg.box[1, 2] - 0.08 * height]).mean(axis=0)
    skin = _SkinHeights(airframe, pivot, 1.1 * float(np.linalg.norm(points - pivot, axis=1).max()), gear_nodes)
    if leg.box[0, 2] > skin.lowest or skin.encloses(points).mean() > _STOWED_SHARE:
        raise NoPartError("it does not reach below the airframe: model it down, or animate it")
    side = airframe.side_of(triangles)
    folds = list(_folds(points.mean(axis=0) - pivot, 0.0 if side == "centre" else float(np.sign(pivot[1]))))
    shares = [skin.encloses(rotate_points(points, pivot, axis, angle)).mean() for _, axis, angle in folds]
    way, axis, angle = next(fold for fold, share in zip(folds, shares, strict=True) if share > max(shares) - 0.05)
    why = f"a leg, which folds {way} if the aircraft's gear retracts"
    part = _assumed_part(airframe, leg.name, "gear", leg.nodes, HingeLine(pivot, axis), angle, why)
    return part, rotate_points(points.mean(axis=0), pivot, axis, angle)


def _folds(arm: Floats, outward: float) -> Iterator[tuple[str, Floats, float]]:
    """Each way to fold, with its axis and angle, the most usual first. `arm` is from a leg's top to its middle."""
    ways = {"forward": -_AFT, "aft": _AFT}
    if outward:
        ways = {"inboard": -outward * _RIGHT, **ways, "outboard": outward * _RIGHT}
    for past_level, (way, direction) in product(_PAST_LEVEL_DEG, ways.items()):
        to_level = math.atan2(-arm[2], arm @ direction)
        yield way, np.cross(-_UP, direction), to_level + math.radians(past_level)


def _door_part(
    airframe: AlignedMesh, node: int, name: str, stowed: Sequence[Floats], gear_nodes: Collection[int]
) -> Part:
    if not stowed:
        raise NoPartError("a door with no leg that retracts")
    triangles = airframe.subtree_triangles(node)
    middle, corners = centroid(triangles), triangles.reshape(-1, 3)
    variances, axes = np.linalg.eigh(covariance(triangles))
    normal = axes[:, 0]
    if not variances[0] < 0.3 * variances[1]:
        raise NoPartError("not one flat door")
    skin = _SkinHeights(airframe, middle, float(np.ptp(corners, axis=0).max()), gear_nodes)
    if abs(normal[2]) > 0.6 or skin.encloses(sample_surface(triangles, _SAMPLES)[0]).mean() > 0.5:
        raise NoPartError("a door that is drawn shut, and stays so")
    level = unit(np.cross(normal, _UP))
    along = next(
        (axis for axis in axes.T[:0:-1] if abs(axis @ level) > 0.95 and variances[2] > 2 * variances[1]), level
    )
    rising = unit(np.cross(along, normal))
    rising *= np.sign(rising[2])
    pivot = middle + rising * ((corners - middle) @ rising).max()
    to_leg = min((place - pivot for place in stowed), key=lambda offset: float(np.linalg.norm(offset)))
    across = unit(np.cross(along, _UP))
    shut = across * np.copysign(1.0, across @ to_leg)
    angle = math.acos(np.clip(-rising @ shut, -1.0, 1.0))
    line = HingeLine(pivot, unit(np.cross(shut, -rising)))
    return _assumed_part(airframe, name, "gear_door", [node], line, angle, "a door that hangs open beside a leg")


def _assumed_part(
    airframe: AlignedMesh, name: str, kind: str, nodes: Sequence[int], line: HingeLine, angle: float, why: str
) -> Part:
    """A leg is drawn at 0 and stowed at `angle`. A door is drawn at `angle` and shut at 0."""
    degrees = float(round(math.degrees(angle)))
    return Part(
        name=name,
        kind=kind,
        side=airframe.side_of(airframe.subtree_triangles(*nodes)),
        max=degrees,
        rest=degrees if kind == "gear_door" else 0.0,
        rate=degrees / _TRAVEL_S,
        source="name",
        nodes=tuple(nodes),
        hinge=airframe.world_hinge(*line),
        extras={ASSUMED: True},
        why=why,
    )
