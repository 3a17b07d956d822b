"""Doors that lie on the airframe's skin, over a dark bay: airbrakes and gear doors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Airbrake
from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.loft.mesh import UP, Mesh, Paint, sheet, unit
from hingeline.loft.pieces import Piece, rig_extras, with_twins
from hingeline.loft.skin import Skin
from hingeline.loft.slab import slab

_CELLS = 6
_THICKNESS = 0.008
"""As a share of a door's diagonal. So is the width of the bay that shows round it."""


class Cover(NamedTuple):
    door: Mesh
    bay: Mesh
    grid: Floats
    """The door's points: the first row is its first edge, and the first column joins the edges' starts."""


def skin_heights(airframe: Mesh, places: Floats, under: bool) -> tuple[Floats, Ints]:
    """The height and paint of the skin that is seen from below or above, at [aft, right] places. NaN beside it."""
    plan = airframe.points[:, :2]
    beside = np.concatenate([plan < places.min(axis=0), plan > places.max(axis=0)], axis=1) @ [1, 2, 4, 8]
    near = np.flatnonzero(np.bitwise_and.reduce(beside[airframe.triangles.T]) == 0)
    first, second, third = airframe.points[airframe.triangles[near].T]
    one, other, outward = second - first, third - first, -1.0 if under else 1.0
    area = one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]
    facing = outward * area > 1e-14
    if not facing.any():
        return np.full(len(places), np.nan), np.full(len(places), Paint.BODY)
    first, one, other, area = first[facing], one[facing], other[facing], area[facing]
    aft, right = places[:, :1] - first[:, 0], places[:, 1:] - first[:, 1]
    u, v = (aft * other[:, 1] - right * other[:, 0]) / area, (right * one[:, 0] - aft * one[:, 1]) / area
    hit = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)
    levels = np.where(hit, outward * (first[:, 2] + u * one[:, 2] + v * other[:, 2]), -np.inf)
    heights = np.where(hit.any(axis=1), outward * levels.max(axis=1), np.nan)
    return heights, airframe.paints[near[facing][levels.argmax(axis=1)]]


def cover(airframe: Mesh, edges: Floats, *, under: bool) -> Cover | None:
    """A door between two edges of two [aft, right] points, in the skin's own paint. None if it overhangs the skin.

    Looking along the edges from above, the second is on the left.
    """
    steps = np.linspace(0.0, 1.0, 2 * _CELLS + 1)
    sides = edges[:, :1] + (edges[:, 1:] - edges[:, :1]) * steps[:, None]
    plan = sides[0] + (sides[1] - sides[0]) * steps[:, None, None]
    heights, paints = skin_heights(airframe, plan.reshape(-1, 2), under)
    if np.isnan(heights).any():
        return None
    outward, gap = -1.0 if under else 1.0, _THICKNESS * float(np.linalg.norm(edges[1, 1] - edges[0, 0]))
    grid = np.dstack([plan[::2, ::2], outward * _clearing(outward * heights.reshape(plan.shape[:2]))])
    normals = _upward_normals(grid)
    bay = sheet(grid + outward * 0.4 * gap * UP, Paint.BLACK, -normals)
    centre = grid.mean(axis=(0, 1))
    grid = centre + (grid - centre) * (1 - 2.5 * _THICKNESS)
    lower, upper = (grid + outward * share * gap * UP for share in ((1.8, 0.8) if under else (0.8, 1.8)))
    paint = Paint(int(np.bincount(np.where(paints < Paint.SEAM, paints, Paint.BODY)).argmax()))
    below, above = (paint, Paint.BODY) if under else (Paint.ACCENT, paint)
    skin = Skin(steps[::2], steps[::2], upper, lower, normals, -normals)
    door = slab(skin, np.full((_CELLS, _CELLS), below), paint, top=above)
    return Cover(door, bay if under else bay.inside_out(), (upper + lower) / 2)


def box_edges(aft: Sequence[float], right: Sequence[float]) -> Floats:
    """The left and the right edge of a rectangle, each from front to back."""
    return np.array([[(along, across) for along in aft] for across in right], np.float64)


def _upward_normals(grid: Floats) -> Floats:
    """Smooth, unless the door spans a crease so sharp that they would light some facets from behind."""
    mesh = sheet(grid, Paint.BODY)
    first, second, third = mesh.points[mesh.triangles.T]
    agreement = np.cross(second - first, third - first) * mesh.normals[mesh.triangles].sum(axis=1)
    return -mesh.normals.reshape(grid.shape) if agreement.sum(axis=1).min() > 0.0 else np.broadcast_to(UP, grid.shape)


def _clearing(fine: Floats) -> Floats:
    """Every other level, raised until the skin does not bulge through the cells between them."""
    coarse = fine[::2, ::2]
    lines = np.arange(len(fine)) / 2
    spread = np.maximum(1 - np.abs(lines[:, None] - np.arange(len(coarse))), 0.0)
    bulge = np.pad(np.maximum(fine - spread @ coarse @ spread.T, 0.0), 1)
    return np.asarray(coarse + np.lib.stride_tricks.sliding_window_view(bulge, (3, 3))[::2, ::2].max(axis=(2, 3)))


def lofted_airbrake(airbrake: Airbrake, airframe: Mesh, aircraft_name: str) -> tuple[Mesh, list[Piece]]:
    found = cover(airframe, box_edges(airbrake.aft_m, airbrake.right_m), under=airbrake.under)
    if found is None:
        raise HingelineError(
            f"{aircraft_name!r}: appearance.airbrakes[{airbrake.name!r}]: It overhangs the airframe. "
            "Move aft_m and right_m on to the skin."
        )
    front = found.grid[:, 0]
    axis = unit(front[-1] - front[0]) * (1.0 if airbrake.under else -1.0)
    extras = rig_extras("airbrake", "open", (0.0, airbrake.limit_deg))
    door = Piece(airbrake.name, found.door, front.mean(axis=0), axis, extras)
    return found.bay.with_twin(airbrake.mirrored), with_twins([door], airbrake.mirrored)
