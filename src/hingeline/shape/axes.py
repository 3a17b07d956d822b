"""Find a model's forward and up from its shape.

An aircraft is its own mirror image from left to right and shows most area from above. That settles the three lines;
the cues of `axis_cues` then vote on which way along two of them are aft and up.
"""

import math
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from hingeline.common.arrays import Bools, Floats, Triple
from hingeline.shape.axis_cues import aft_cues, up_cues
from hingeline.shape.frame import Frame, Pose, axis_vector, stated_axes
from hingeline.shape.mirror import best_mirror
from hingeline.shape.moments import area_vectors, box, centroid, scatter

_SAMPLES = 40_000
_CELLS = 40
_SYMMETRIC = 0.97
_POSED = 0.9
_NOISE = 0.02
_SCATTER = 0.005
_MOST_INCIDENCE = math.radians(6.0)
_LEAST_POSE = math.radians(0.5)
_LOPSIDED = 0.3
_FEWEST_TRIANGLES = 4
"""A paper dart's."""
_CONVENTION = 0.3
"""The weight of glTF's own +Y up: enough to settle a flying wing with no fin, too little to outvote a fin."""


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Points in the file's world whose names hint where they lie on an aircraft."""

    aft: list[Floats] = field(default_factory=list)
    ahead: list[Floats] = field(default_factory=list)
    high: list[Floats] = field(default_factory=list)
    low: list[Floats] = field(default_factory=list)


def find_axes(
    triangles: Floats, forward: str | None = None, up: str | None = None, landmarks: Landmarks | None = None
) -> Frame:
    """The frame of (n, 3, 3) triangles. What is stated wins; a shape that is no aircraft gets -Z and +Y."""
    forward, up = stated_axes(forward, up)
    if not len(triangles):
        return _fallback(forward, up)
    points, which = scatter(triangles, _SAMPLES)
    low, high = box(triangles[which])
    size = float((high - low).max())
    if not 0.0 < size < math.inf:
        return _fallback(forward, up)
    centre = points.mean(axis=0)
    normals = area_vectors((triangles[which] - centre) / size)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    skin = _Skin((points - 0.5 * (low + high)) / size, normals, np.array([low - high, high - low]) / (2 * size))
    skin, order, share = _squared(skin, forward, up)
    along, across, upright = order
    if skin.symmetry[along] > _SYMMETRIC or len(triangles) < _FEWEST_TRIANGLES:
        return _fallback(forward, up)
    centreline = 0.5 * (low + high) + size * skin.axes @ (skin.middle + skin.planes)
    centreline = _exact_centreline(triangles, centreline, skin.axes[:, across], not skin.planes[across], size)
    # A few shards can match themselves by chance, so the fewer the triangles, the more must match.
    if share < min(_LOPSIDED + _FEWEST_TRIANGLES / len(triangles), 0.9):
        frame = _fallback(forward, up)
        return replace(frame, centreline=float(frame.rotation[1] @ centreline)) if forward and up else frame

    points, normals = (skin.points - skin.planes)[:, order], skin.normals[:, order]
    pitch = _wing_slope(points, normals)
    turn = np.array([[math.cos(pitch), 0, math.sin(pitch)], [0, 1, 0], [-math.sin(pitch), 0, math.cos(pitch)]])
    points, normals = points @ turn, normals @ turn
    marks, lengths = landmarks or Landmarks(), size * skin.extent
    aft = sum(aft_cues(points, normals)) + 1.5 * _vote(marks.aft, marks.ahead, centre, along, lengths[along])
    forward = forward or ("+" if aft < 0.0 else "-") + "XYZ"[along]
    if up is None:
        signs = np.array([-1.0 if aft < 0.0 else 1.0, 1.0, 1.0])
        evidence = sum(up_cues(points * signs, normals * signs)) + (_CONVENTION if upright == 1 else 0.05)
        evidence += _vote(marks.high, marks.low, centre, upright, lengths[upright])
        up = ("+" if evidence > 0.0 else "-") + "XYZ"[upright]
    right = Frame(forward, up).rotation[1]
    true_right, lengthwise = skin.axes[:, across] * right[across], skin.axes[:, order] @ turn[:, 0]
    if abs(lengthwise[upright]) < math.sin(_MOST_INCIDENCE):
        lengthwise[upright] = 0.0
    pose = None
    if not np.array_equal(true_right, right) or lengthwise[upright]:
        pose = Pose(
            _triple(lengthwise * axis_vector(forward)[along]), _triple(true_right), float(true_right @ centreline)
        )
    return Frame(forward, up, float(right @ centreline), pose=pose)


def _exact_centreline(triangles: Floats, sampled: Floats, across: Floats, by_box: bool, size: float) -> Floats:
    """The middle of the box or of the area, as the samples chose, without their scatter, which follows the meshing."""
    reach = (triangles.reshape(-1, 3) - sampled) @ across
    middles = [0.5 * (reach.min() + reach.max())] * by_box + [(centroid(triangles) - sampled) @ across]
    exact: Floats = sampled + across * next((each for each in middles if abs(each) < _SCATTER * size), 0.0)
    return exact


def _triple(vector: Floats) -> Triple:
    x, y, z = vector.tolist()
    return x, y, z


class _Skin:
    """Points spread over a model, about the middle of a box whose longest side is 1."""

    def __init__(self, points: Floats, normals: Floats, bounds: Floats, axes: Floats | None = None) -> None:
        self.axes = np.eye(3) if axes is None else axes
        """Its own, as columns in the file's world."""
        self.middle = bounds.mean(axis=0)
        self.points, self.normals, self.extent = points - self.middle, normals, np.maximum(bounds[1] - bounds[0], 0.02)
        self.symmetry, self.planes = np.array([_mirror(self.points, self.extent, axis) for axis in range(3)]).T
        self._views = [_view_area(self.points, self.extent, axis) for axis in range(3)]

    def turned(self, axes: Floats) -> "_Skin":
        points = self.points @ axes
        return _Skin(points, self.normals @ axes, box(points), axes)

    def likelihood(self, order: list[int]) -> float:
        """Of the axes that run along, across and upright."""
        front, side, top = (self._views[axis] for axis in order)
        return 8.0 * float(self.symmetry[order[1]]) + math.log(top / front) + 0.5 * math.log(top / side)


def _squared(saved: _Skin, forward: str | None, up: str | None) -> tuple[_Skin, list[int], float]:
    """On its own axes, if it was saved banking or turning; their order; and the share of it that has a mirror image."""
    skin, to_beat = saved, max(saved.symmetry) + (_NOISE if max(saved.symmetry) > _POSED else 0.0)
    if to_beat < 1.0 and max((level := saved.turned(_principal_axes(saved))).symmetry) > to_beat:
        skin = level
    order = _likeliest(skin, forward, up)
    across = order[1]
    guesses = [(each.axes[:, across], (each.middle + each.planes)[across]) for each in dict.fromkeys([saved, skin])]
    normal, share = best_mirror(saved.points, saved.normals, guesses)
    if share < _LOPSIDED and (askew := _askew(saved)):
        return askew[0], _likeliest(askew[0], forward, up), askew[1]
    if normal[across] > math.cos(_LEAST_POSE) or share < _LOPSIDED:
        return saved, order, share
    axes = np.linalg.qr(np.column_stack([normal, skin.axes[:, order[0]], skin.axes[:, order[2]]]))[0]
    axes = axes[:, np.argsort([across, order[0], order[2]])]
    return saved.turned(axes * np.where(axes.diagonal() < 0.0, -1.0, 1.0)), order, share


def _likeliest(skin: _Skin, forward: str | None, up: str | None) -> list[int]:
    return max((list(lines) for lines in permutations(range(3)) if _allows(lines, forward, up)), key=skin.likelihood)


def _askew(skin: _Skin) -> tuple[_Skin, float] | None:
    """Where span and length spread alike, the mirror may stand anywhere between their two principal axes."""
    thin, *wide = np.linalg.eigh(np.cov(skin.points.T))[1].T
    normals = [math.cos(angle) * wide[0] + math.sin(angle) * wide[1] for angle in np.radians(np.arange(0, 180, 20))]
    middle = skin.points.mean(axis=0)
    normal, share = best_mirror(skin.points, skin.normals, [(each, float(each @ middle)) for each in normals])
    axes = np.linalg.qr(np.column_stack([normal, thin, np.cross(normal, thin)]))[0]
    return (skin.turned(_nearest_own(axes)), share) if share > 2 * _LOPSIDED else None


def _principal_axes(skin: _Skin) -> Floats:
    """They are only a guess where the span and the length spread alike."""
    return _nearest_own(np.linalg.eigh(np.cov(skin.points.T))[1])


def _nearest_own(principal: Floats) -> Floats:
    """The columns, each in the place of the file's axis that it is nearest."""
    nearest = max(permutations(range(3)), key=lambda order: np.abs(principal[:, order].diagonal()).sum())
    axes: Floats = principal[:, nearest] * np.where(principal[:, nearest].diagonal() < 0.0, -1.0, 1.0)
    return axes


def _wing_slope(points: Floats, normals: Floats) -> float:
    """To level the model by, since a tail that rests on the ground lies lower than the nose, fin and all."""
    on_wing = (np.abs(normals[:, 2]) > 0.8) & (np.abs(points[:, 1]) > 0.3 * np.abs(points[:, 1]).max())
    return float(np.arctan(normals[on_wing, 0] / normals[on_wing, 2]).mean()) if on_wing.any() else 0.0


def _allows(lines: tuple[int, ...], forward: str | None, up: str | None) -> bool:
    return all(name is None or name[1] == "XYZ"[line] for name, line in ((forward, lines[0]), (up, lines[2])))


def _fallback(forward: str | None, up: str | None) -> Frame:
    forward = forward or ("+Y" if up and up[1] == "Z" else "-Z")
    return Frame(forward, up or ("+Z" if forward[1] == "Y" else "+Y"), is_aircraft=False)


def _occupied(points: Floats, extent: Floats) -> Bools:
    """A grid stretched to the box, so that a flat model's height counts as much as its span."""
    cells = np.clip((points / extent + 0.5) * _CELLS, 0, _CELLS - 1).astype(np.int64)
    grid = np.zeros((_CELLS,) * points.shape[1], bool)
    grid[tuple(cells.T)] = True
    return grid


def _mirror(points: Floats, extent: Floats, axis: int) -> tuple[float, float]:
    """The share of the shape that its mirror image along an axis lands on, and where the best mirror stands."""

    def overlap(plane: float) -> float:
        grid = _occupied(points - plane * np.eye(3)[axis], extent)
        image = np.flip(grid, axis)
        near = image.copy()
        for other in range(3):
            lanes, source = np.moveaxis(near, other, 0), np.moveaxis(image, other, 0)
            lanes[1:] |= source[:-1]
            lanes[:-1] |= source[1:]
        return float((grid & near).sum() / grid.sum())

    # A probe on one wing tip moves the middle of the box, but hardly the middle of the area.
    boxed, balanced = overlap(0.0), float(points[:, axis].mean())
    return (weighed, balanced) if (weighed := overlap(balanced)) > boxed + 0.01 else (boxed, 0.0)


def _view_area(points: Floats, extent: Floats, axis: int) -> float:
    others = [other for other in range(3) if other != axis]
    return float(_occupied(points[:, others], extent[others]).mean() * extent[others].prod())


def _vote(beyond: list[Floats], before: list[Floats], centre: Floats, axis: int, length: float) -> float:
    offsets = [point[axis] - centre[axis] for point in beyond] + [centre[axis] - point[axis] for point in before]
    return float(np.tanh(5.0 * np.array(offsets) / length).mean()) if offsets else 0.0
