"""Find the round bodies that lie along the flow: fuselage, nacelles, tanks, floats and nozzles.

Each cross-section of the right half is filled in on a grid. The peaks of its distance transform are the centres of its
inscribed circles (Blum's medial axis), and those that have open air round most of them are chained from nose to tail.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import bounding_box
from hingeline.shape.slices import AFT, RIGHT, UP, line_hits, slice_triangles, triangles_in_range

_SECTIONS = 80
_CELLS = 130.4  # across the half span, or the height if that is more
_MIN_RADIUS_CELLS = 1.2
_TURN = 2 * np.pi * (np.arange(24) + 0.5) / 24
_RINGS = np.multiply.outer([1.5, 2.6], [np.sin(_TURN), np.cos(_TURN)])  # in radii; the outer one clears an oval
_SIDEWAYS = np.outer([-1.0, 1.0], np.linspace(0.5, 2.5, 9))  # in radii
_EDGE_NEIGHBOURS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
_MAX_NECK = 0.9
_MIN_EXPOSURES = np.array([0.6, 0.82])
"""The fraction of either ring that must be in open air. Round a circle inside a wing, they are 0.54 and 0.75."""


@dataclass(frozen=True, eq=False)
class Pod:
    """A chain of circles, from front to back."""

    centres: Floats
    radii: Floats
    spacing: float
    """Between cross-sections."""

    @property
    def diameter(self) -> float:
        return 2 * float(self.radii.max())

    @property
    def front(self) -> float:
        return float(self.centres[0, AFT]) - 0.5 * self.spacing

    @property
    def back(self) -> float:
        return float(self.centres[-1, AFT]) + 0.5 * self.spacing

    @property
    def length(self) -> float:
        return self.back - self.front

    @property
    def middle(self) -> Floats:
        """The centre of its volume."""
        middle: Floats = np.average(self.centres, axis=0, weights=self.radii**2)
        return middle

    @property
    def bottom(self) -> Floats:
        """The aft and up of its lowest point."""
        bottoms = self.centres[:, UP] - self.radii
        return np.array([self.centres[bottoms.argmin(), AFT], bottoms.min()])


def find_pods(triangles: Floats) -> list[Pod]:
    """The pods on the centreline, where `right` is exactly 0, and to the right of it."""
    half = triangles_in_range(triangles, RIGHT, 0.0, np.inf)
    low, high = bounding_box(half)
    cell, spacing = max(high[RIGHT], high[UP] - low[UP]) / _CELLS, (high[AFT] - low[AFT]) / _SECTIONS
    stations = low[AFT] + spacing * (np.arange(_SECTIONS) + 0.5)
    corner = np.array([0.0, low[UP] - 1.37 * cell])  # so that no flat underside lies between two cells
    chains: list[list[Floats]] = []
    for aft, segments in zip(stations, slice_triangles(half, AFT, stations), strict=True):
        # A chain may skip one section, since a strut or a door can hide a circle.
        growing = [chain for chain in chains if aft - chain[-1][AFT] < 2.5 * spacing]
        for right, up, radius in _exposed_circles((segments - corner) / cell):
            circle = np.array([aft, right * cell, corner[1] + up * cell, radius * cell])
            chain = next((each for each in growing if _continues(each[-1], circle)), None)
            if chain is None:
                chains.append(chain := [])
            chain.append(circle)
    return [Pod(rows[:, :3], rows[:, 3], spacing) for rows in map(np.array, chains) if len(rows) > 1]


def _continues(last: Floats, circle: Floats) -> bool:
    shift = np.hypot(circle[RIGHT] - last[RIGHT], 0.6 * (circle[UP] - last[UP]))  # most ovals are upright
    is_same_side = (last[RIGHT] == 0) == (circle[RIGHT] == 0)
    return bool(circle[AFT] > last[AFT] and is_same_side and shift < 0.8 * max(last[3], circle[3]))


def _exposed_circles(segments: Floats) -> Iterator[tuple[float, float, float]]:
    """The right, up and radius of each circle in a cross-section, largest first. All are in cells."""
    from scipy import ndimage

    if not len(segments) or segments[..., 0].max() <= 0:
        return
    floor = np.floor(segments[..., 1].min()) - 1
    regions = ndimage.label(~_outline(segments - [0.0, floor]), _EDGE_NEIGHBOURS)[0]
    # The grid's left edge is not open air, so the distances are those of the whole, mirrored section.
    depth = ndimage.distance_transform_edt(regions != regions[-1, -1]) - 1.0
    rights, ups = np.nonzero((depth >= _MIN_RADIUS_CELLS) & (depth == ndimage.maximum_filter(depth, 3)))
    radii = depth[rights, ups]
    while len(radii):
        largest = radii.argmax()
        radius, apart = radii[largest], np.hypot(rights - rights[largest], ups - ups[largest])
        is_tied = (radii > radius - 0.5) & (apart < 2 * radius)  # an oval's peak is a ridge
        right, up = rights[is_tied].mean() + 0.5, ups[is_tied].mean() + 0.5
        right = right if right > 0.5 * radius else 0.0
        if _is_exposed(depth, right, up, radius):
            yield right, up + floor, radius + 0.2
        is_left = ~is_tied & (apart > radius + 0.5 * radii)
        rights, ups, radii = rights[is_left], ups[is_left], radii[is_left]


def _is_exposed(depth: Floats, right: float, up: float, radius: float) -> bool:
    """Whether the section narrows on each side of a circle, as a wing does not, and has open air round most of it."""

    def depth_at(across: Floats, upward: Floats) -> Floats:
        # The grid's last column, and its first and last rows, are open air.
        columns = np.minimum(np.abs(right + across), depth.shape[0] - 1).astype(np.int64)
        found: Floats = depth[columns, np.minimum(np.maximum(up + upward, 0), depth.shape[1] - 1).astype(np.int64)]
        return found

    necks = depth_at((radius + 1.0) * _SIDEWAYS, np.zeros(1)).min(axis=1)
    if necks.max() >= _MAX_NECK * (radius + 1.0) - 1.0:
        return False
    exposures = (depth_at(*(radius + 1.0) * _RINGS.swapaxes(0, 1)) < 0).mean(axis=1)
    return bool((exposures >= _MIN_EXPOSURES).any())


def _outline(segments: Floats) -> Bools:
    """The cells that the segments cross, indexed [right, up], with a free cell beyond them on the right and above."""
    grid = np.zeros([int(segments[..., axis].max()) + 2 for axis in range(2)], bool)
    for cells, lines in ((grid, segments), (grid.T, segments[..., ::-1])):
        edges, levels = line_hits(lines, np.arange(len(cells), dtype=float))
        edges, along = edges[levels >= 0], levels[levels >= 0].astype(np.int64)
        cells[edges, along] = cells[np.maximum(edges - 1, 0), along] = True
    return grid
