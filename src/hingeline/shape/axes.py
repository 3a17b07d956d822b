"""Find a model's forward and up axes from its shape.

An aircraft is symmetric from left to right, and has its largest projected area from above. That gives the three axes
but for their signs, on which several geometric cues then vote.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints, Triple
from hingeline.common.geometry import area_vectors, bounding_box, centroid, sample_surface, unit
from hingeline.shape.axis_cues import aft_cues, up_cues
from hingeline.shape.frame import Frame, SavedAttitude, axis_vector, stated_axes

_SAMPLES = 40_000
_GRID_CELLS = 40
_SYMMETRIC = 0.97
_NEARLY_SYMMETRIC = 0.9
_SYMMETRY_NOISE = 0.02
_SAMPLING_ERROR = 0.005
_MAX_INCIDENCE = math.radians(6.0)
_MIN_MISALIGNMENT = math.radians(0.5)
_MIN_SYMMETRY = 0.3
_MIN_TRIANGLES = 4
"""As many as a paper dart has."""
_Y_UP_WEIGHT = 0.3
"""The vote for glTF's +Y up: enough to decide a flying wing with no fin, too little to outvote a fin."""

_ICP_SAMPLES = 2000
_MATCH_CELLS = (8, 16, 32, 64)
"""Grid resolutions along the shape's longest side, which is 1 long and centred on the origin."""
_ITERATIONS = 6
_PARALLEL_COSINE = 0.9


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The world positions of nodes whose names say where they are on an aircraft, such as a rudder or a wheel."""

    aft: list[Floats] = field(default_factory=list)
    ahead: list[Floats] = field(default_factory=list)
    high: list[Floats] = field(default_factory=list)
    low: list[Floats] = field(default_factory=list)


def find_axes(
    triangles: Floats, forward: str | None = None, up: str | None = None, landmarks: Landmarks | None = None
) -> Frame:
    """The frame of (n, 3, 3) triangles. Stated axes are kept. A shape that is no aircraft gets -Z and +Y."""
    forward, up = stated_axes(forward, up)
    if not len(triangles):
        return _default_frame(forward, up)
    points, which = sample_surface(triangles, _SAMPLES)
    is_new = np.diff(which, prepend=-1) > 0  # the samples are in the order of their triangles
    sampled = triangles[which[is_new]]
    low, high = bounding_box(sampled)
    size = float((high - low).max())
    if not 0.0 < size < math.inf:
        return _default_frame(forward, up)
    points = np.asfortranarray(points)  # arithmetic on long columns is several times quicker than on short rows
    centre = points.mean(axis=0)
    normals = unit(area_vectors((sampled - centre) / size)).take(is_new.cumsum() - 1, axis=0)
    skin = _SampledSurface(
        (points - 0.5 * (low + high)) / size, normals, np.array([low - high, high - low]) / (2 * size)
    )
    skin, order, share = _align_to_symmetry(skin, forward, up)
    along, across, upright = order
    if skin.symmetry[along] > _SYMMETRIC or len(triangles) < _MIN_TRIANGLES:
        return _default_frame(forward, up)
    centreline = 0.5 * (low + high) + size * skin.axes @ (skin.middle + skin.planes)
    centreline = _exact_centreline(triangles, centreline, skin.axes[:, across], not skin.planes[across], size)
    # A few triangles can be symmetric by chance, so the fewer there are, the more must match.
    if share < min(_MIN_SYMMETRY + _MIN_TRIANGLES / len(triangles), 0.9):
        frame = _default_frame(forward, up)
        return replace(frame, centreline=float(frame.rotation[1] @ centreline)) if forward and up else frame

    points, normals = (skin.points - skin.planes)[:, order], skin.normals[:, order]
    pitch = _wing_pitch(points, normals)
    turn = np.array([[math.cos(pitch), 0, math.sin(pitch)], [0, 1, 0], [-math.sin(pitch), 0, math.cos(pitch)]])
    points, normals = np.asfortranarray(points @ turn), np.asfortranarray(normals @ turn)
    marks, lengths = landmarks or Landmarks(), size * skin.extent
    if forward is None or up is None:
        aft = sum(aft_cues(points, normals))
        aft += 1.5 * _landmark_vote(marks.aft, marks.ahead, centre, along, lengths[along])
        forward = forward or ("+" if aft < 0.0 else "-") + "XYZ"[along]
    if up is None:
        signs = np.array([-1.0 if aft < 0.0 else 1.0, 1.0, 1.0])
        evidence = sum(up_cues(points * signs, normals * signs)) + (_Y_UP_WEIGHT if upright == 1 else 0.05)
        evidence += _landmark_vote(marks.high, marks.low, centre, upright, lengths[upright])
        up = ("+" if evidence > 0.0 else "-") + "XYZ"[upright]
    right = Frame(forward, up).rotation[1]
    true_right, lengthwise = skin.axes[:, across] * right[across], skin.axes[:, order] @ turn[:, 0]
    if abs(lengthwise[upright]) < math.sin(_MAX_INCIDENCE):
        lengthwise[upright] = 0.0
    pose = None
    if not np.array_equal(true_right, right) or lengthwise[upright]:
        pose = SavedAttitude(
            _triple(lengthwise * axis_vector(forward)[along]), _triple(true_right), float(true_right @ centreline)
        )
    return Frame(forward, up, float(right @ centreline), pose=pose)


def _exact_centreline(triangles: Floats, sampled: Floats, across: Floats, by_box: bool, size: float) -> Floats:
    """Snap the sampled centreline to the exact box centre or centroid, so that meshing cannot move it."""
    reach = (triangles.reshape(-1, 3) - sampled) @ across
    middles = [0.5 * (reach.min() + reach.max())] * by_box + [(centroid(triangles) - sampled) @ across]
    exact: Floats = sampled + across * next((each for each in middles if abs(each) < _SAMPLING_ERROR * size), 0.0)
    return exact


def _triple(vector: Floats) -> Triple:
    x, y, z = vector.tolist()
    return x, y, z


class _SampledSurface:
    """Points and normals sampled on a model, centred in a bounding box whose longest side is 1."""

    def __init__(self, points: Floats, normals: Floats, bounds: Floats, axes: Floats | None = None) -> None:
        self.axes = np.eye(3) if axes is None else axes
        """The axes that the samples are in, as columns in the file's world."""
        self.middle = bounds.mean(axis=0)
        self.points, self.normals, self.extent = points - self.middle, normals, np.maximum(bounds[1] - bounds[0], 0.02)
        self.symmetry, self.planes = np.array([_mirror_score(self.points, self.extent, axis) for axis in range(3)]).T
        self._views = [_projected_area(self.points, self.extent, axis) for axis in range(3)]

    def turned(self, axes: Floats) -> "_SampledSurface":
        points = np.asfortranarray(self.points @ axes)
        return _SampledSurface(points, self.normals @ axes, bounding_box(points), axes)

    def likelihood(self, order: list[int]) -> float:
        """The score for taking the axes in `order` as longitudinal, lateral and vertical."""
        front, side, top = (self._views[axis] for axis in order)
        return 8.0 * float(self.symmetry[order[1]]) + math.log(top / front) + 0.5 * math.log(top / side)


def _align_to_symmetry(
    saved: _SampledSurface, forward: str | None, up: str | None
) -> tuple[_SampledSurface, list[int], float]:
    """Rotate the samples so that their symmetry plane is an axis plane.

    Also returns the order of the longitudinal, lateral and vertical axes, and the fraction that is symmetric.
    """
    skin, to_beat = saved, max(saved.symmetry) + (_SYMMETRY_NOISE if max(saved.symmetry) > _NEARLY_SYMMETRIC else 0.0)
    if to_beat < 1.0 and max((level := saved.turned(_principal_axes(saved))).symmetry) > to_beat:
        skin = level
    order = _best_axis_order(skin, forward, up)
    across = order[1]
    guesses = [(each.axes[:, across], (each.middle + each.planes)[across]) for each in dict.fromkeys([saved, skin])]
    normal, share = fit_symmetry_plane(saved.points, saved.normals, guesses)
    if share < _MIN_SYMMETRY and (askew := _search_mirror_angle(saved)):
        return askew[0], _best_axis_order(askew[0], forward, up), askew[1]
    if normal[across] > math.cos(_MIN_MISALIGNMENT) or share < _MIN_SYMMETRY:
        return saved, order, share
    axes = np.linalg.qr(np.column_stack([normal, skin.axes[:, order[0]], skin.axes[:, order[2]]]))[0]
    axes = axes[:, np.argsort([across, order[0], order[2]])]
    return saved.turned(axes * np.where(axes.diagonal() < 0.0, -1.0, 1.0)), order, share


def _best_axis_order(skin: _SampledSurface, forward: str | None, up: str | None) -> list[int]:
    return max(
        (list(lines) for lines in permutations(range(3)) if _fits_stated_axes(lines, forward, up)), key=skin.likelihood
    )


def _search_mirror_angle(skin: _SampledSurface) -> tuple[_SampledSurface, float] | None:
    """Where span and length have equal variance, try every angle between those two principal axes."""
    thin, *wide = np.linalg.eigh(np.cov(skin.points.T))[1].T
    normals = [math.cos(angle) * wide[0] + math.sin(angle) * wide[1] for angle in np.radians(np.arange(0, 180, 20))]
    middle = skin.points.mean(axis=0)
    normal, share = fit_symmetry_plane(skin.points, skin.normals, [(each, float(each @ middle)) for each in normals])
    axes = np.linalg.qr(np.column_stack([normal, thin, np.cross(normal, thin)]))[0]
    return (skin.turned(_match_file_axes(axes)), share) if share > 2 * _MIN_SYMMETRY else None


def _principal_axes(skin: _SampledSurface) -> Floats:
    """The principal axes, which are unreliable where span and length have equal variance."""
    return _match_file_axes(np.linalg.eigh(np.cov(skin.points.T))[1])


def _match_file_axes(principal: Floats) -> Floats:
    """The columns, reordered and signed so that each is nearest the file's axis of the same index."""
    nearest = max(permutations(range(3)), key=lambda order: np.abs(principal[:, order].diagonal()).sum())
    axes: Floats = principal[:, nearest] * np.where(principal[:, nearest].diagonal() < 0.0, -1.0, 1.0)
    return axes


def _wing_pitch(points: Floats, normals: Floats) -> float:
    """The wing's pitch angle in radians. A tail-dragger is levelled by it, or its fin would not look high."""
    on_wing = (np.abs(normals[:, 2]) > 0.8) & (np.abs(points[:, 1]) > 0.3 * np.abs(points[:, 1]).max())
    return float(np.arctan(normals[on_wing, 0] / normals[on_wing, 2]).mean()) if on_wing.any() else 0.0


def _fits_stated_axes(lines: tuple[int, ...], forward: str | None, up: str | None) -> bool:
    return all(name is None or name[1] == "XYZ"[line] for name, line in ((forward, lines[0]), (up, lines[2])))


def _default_frame(forward: str | None, up: str | None) -> Frame:
    forward = forward or ("+Y" if up and up[1] == "Z" else "-Z")
    return Frame(forward, up or ("+Z" if forward[1] == "Y" else "+Y"), is_aircraft=False)


def _occupancy_grid(points: Floats, extent: Floats) -> Bools:
    """Which cells hold a point. The grid is stretched to the box, so a flat model's height still counts."""
    grid = np.zeros((_GRID_CELLS,) * points.shape[1], bool)
    grid.ravel()[_cell_numbers((points / extent + 0.5) * _GRID_CELLS, _GRID_CELLS)] = True
    return grid


def _cell_numbers(places: Floats, cells: int) -> Ints:
    """Flat indices into a grid with so many cells on each side. A place outside it gets the nearest cell."""
    numbers, *others = places.clip(0, cells - 1).astype(np.int32).T
    for column in others:
        numbers = numbers * cells + column
    return np.asarray(numbers, np.int64)


def _mirror_score(points: Floats, extent: Floats, axis: int) -> tuple[float, float]:
    """The fraction of the shape that overlaps its mirror image along an axis, and the best plane's offset."""

    def overlap(plane: float) -> float:
        grid = _occupancy_grid(points - plane * np.eye(3)[axis], extent)
        image = np.flip(grid, axis)
        near = image.copy()
        for other in range(3):
            lanes, source = np.moveaxis(near, other, 0), np.moveaxis(image, other, 0)
            lanes[1:] |= source[:-1]
            lanes[:-1] |= source[1:]
        return np.count_nonzero(grid & near) / np.count_nonzero(grid)

    # A probe on one wing tip moves the middle of the box, but hardly the middle of the area.
    boxed, balanced = overlap(0.0), float(points[:, axis].mean())
    return (weighed, balanced) if (weighed := overlap(balanced)) > boxed + 0.01 else (boxed, 0.0)


def _projected_area(points: Floats, extent: Floats, axis: int) -> float:
    others = [other for other in range(3) if other != axis]
    return float(_occupancy_grid(points[:, others], extent[others]).mean() * extent[others].prod())


def _landmark_vote(beyond: list[Floats], before: list[Floats], centre: Floats, axis: int, length: float) -> float:
    offsets = [point[axis] - centre[axis] for point in beyond] + [centre[axis] - point[axis] for point in before]
    return float(np.tanh(5.0 * np.array(offsets) / length).mean()) if offsets else 0.0


class SymmetryPlane(NamedTuple):
    normal: Floats
    share: float
    """The fraction of the surface whose mirror image lands on parallel surface."""


def fit_symmetry_plane(points: Floats, normals: Floats, guesses: Iterable[tuple[Floats, float]]) -> SymmetryPlane:
    """Point-to-plane ICP (Chen and Medioni, 1992) from each guess of a normal and an offset.

    Of nearly equal fits, the first is taken.
    """
    shuffled = np.random.default_rng(0).permutation(len(points))
    grids = [_PointGrid(points, shuffled, cells) for cells in _MATCH_CELLS]
    points = np.asfortranarray(points)
    # Coarse grids rescue a poor guess, but can spoil a good one on a slender shape, so try with and without.
    fits = [_refine_plane(points, normals, grids[first:], *guess) for guess in guesses for first in (-1, 0)]
    return next(fit for fit in fits if fit.share > max(other.share for other in fits) - 0.02)


class _PointGrid:
    """Approximate nearest neighbours, one point per cell. SciPy's k-d tree is too slow to import."""

    def __init__(self, points: Floats, shuffled: Ints, cells: int) -> None:
        self._cells, self._held = cells, np.full((cells + 3) ** 3, -1, np.int32)
        self._held[self._places(points)[shuffled]] = shuffled

    def match(self, points: Floats) -> Ints:
        """The index of a point in the same cell as each, or -1."""
        return self._held[self._places(points)].astype(np.int64)

    def _places(self, points: Floats) -> Ints:
        return _cell_numbers((points + 0.5) * self._cells + 1.5, self._cells + 3)


def _refine_plane(
    points: Floats, normals: Floats, grids: list[_PointGrid], normal: Floats, offset: float
) -> SymmetryPlane:
    every = max(len(points) // _ICP_SAMPLES, 1)
    probes, facings = points[::every].T.copy(), normals[::every].T.copy()
    for grid in (grid for grid in grids for _ in range(_ITERATIONS)):
        heights = normal @ probes - offset
        images = probes - np.outer(2.0 * normal, heights)
        matches = grid.match(images.T)
        landings = normals.take(matches, axis=0).T.copy()
        squareness = normal @ landings
        likeness = (landings * facings).sum(axis=0) - 2.0 * squareness * (normal @ facings)
        lands = (matches >= 0) & (np.abs(likeness) > _PARALLEL_COSINE)
        gaps = (landings * (images - points.T.take(matches, axis=1))).sum(axis=0)

        # Gauss-Newton step: the Jacobian of the gaps by the plane's two tilts and its offset.
        tilts = np.linalg.svd(normal[None])[2][1:]
        slopes = np.vstack([-tilts @ (squareness * probes + heights * landings), squareness]) * (2.0 * lands)
        step = np.linalg.lstsq(slopes @ slopes.T, slopes @ -gaps, rcond=1e-4)[0]
        normal, offset = normal + step[:2] @ tilts, offset + step[2]
        normal /= np.linalg.norm(normal)
    return SymmetryPlane(normal, float(lands.mean()))
