"""Fit the plane in which a skin is its own mirror image, by iterated point-to-plane matching (Chen and Medioni, 1992).

Matches come from grids, since importing SciPy's k-d tree takes longer than reading most models.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats, Ints

_PROBES = 2000
_CELLS = (8, 16, 32, 64)
"""Along the shape's longest side, which is 1 long and has its middle at the origin."""
_ROUNDS = 6
_PARALLEL = 0.9


class Mirror(NamedTuple):
    normal: Floats
    share: float
    """Of the skin whose image lands on skin that faces the same way."""


def best_mirror(points: Floats, normals: Floats, guesses: Iterable[tuple[Floats, float]]) -> Mirror:
    """Each guess is a plane's normal and its offset from the origin. Of two that end as good, the first is taken."""
    grids = [_Grid(points, cells) for cells in _CELLS]
    # Coarse cells draw in a poor guess, but on a slender shape can lead a good one astray.
    fits = [_settled(points, normals, grids[first:], *guess) for guess in guesses for first in (-1, 0)]
    return next(fit for fit in fits if fit.share > max(other.share for other in fits) - 0.02)


class _Grid:
    """Holds one of the points in each cell that has any."""

    def __init__(self, points: Floats, cells: int) -> None:
        self._cells, self._held = cells, np.full((cells + 3,) * 3, -1)
        shuffled = np.random.default_rng(0).permutation(len(points))
        self._held[self._places(points[shuffled])] = shuffled

    def match(self, points: Floats) -> Ints:
        """-1 where there is none."""
        found: Ints = self._held[self._places(points)]
        return found

    def _places(self, points: Floats) -> tuple[Ints, ...]:
        return tuple(np.clip((points + 0.5) * self._cells + 1.5, 0, self._cells + 2).astype(np.int64).T)


def _settled(points: Floats, normals: Floats, grids: list[_Grid], normal: Floats, offset: float) -> Mirror:
    every = max(len(points) // _PROBES, 1)
    probes, facings = points[::every], normals[::every]
    for grid in (grid for grid in grids for _ in range(_ROUNDS)):
        heights = probes @ normal - offset
        images = probes - 2.0 * np.outer(heights, normal)
        matches = grid.match(images)
        landings = normals[matches]
        likeness = np.einsum("ij,ij->i", landings, facings - 2.0 * np.outer(facings @ normal, normal))
        lands = (matches >= 0) & (np.abs(likeness) > _PARALLEL)
        gaps = np.einsum("ij,ij->i", landings, images - points[matches])

        # How each gap changes as the plane tilts two ways and shifts.
        tilts = np.linalg.svd(normal[None])[2][1:]
        squareness = landings @ normal
        tilting = (squareness[:, None] * probes + heights[:, None] * landings) @ tilts.T
        slopes = 2.0 * np.column_stack([-tilting, squareness])[lands]
        step = np.linalg.lstsq(slopes, -gaps[lands], rcond=0.01)[0]
        normal, offset = normal + step[:2] @ tilts, offset + step[2]
        normal /= np.linalg.norm(normal)
    return Mirror(normal, float(lands.mean()))
