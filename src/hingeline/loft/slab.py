"""Closed solids cut out of a skin."""

from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.loft.mesh import AFT, Mesh, Paint, flat_quads, joined, sheet
from hingeline.loft.skin import Skin


def slab(skin: Skin, paints: Ints, walls: Paint, *, top: Paint | None = None, joins_twin: bool = False) -> Mesh:
    """The cells that have a paint, from the lower skin to the upper, with a wall wherever they end."""
    filled = np.pad(paints > 0, 1)
    filled[0] = joins_twin  # a wall between the two would show as a line
    meshes = [
        sheet(skin.upper, paints if top is None else (paints > 0) * top, -skin.upper_normals).inside_out(),
        sheet(skin.lower, paints, skin.lower_normals),
    ]
    rows, columns = np.nonzero(paints)
    corners = [(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)]
    quads = []
    for side, (row_step, column_step) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
        exposed = ~filled[rows + 1 + row_step, columns + 1 + column_step]
        start, end = ((rows[exposed] + row, columns[exposed] + column) for row, column in corners[side : side + 2])
        quads.append(np.stack([skin.lower[start], skin.lower[end], skin.upper[end], skin.upper[start]], axis=1))
    return joined([*meshes, flat_quads(np.concatenate(quads), walls)])


def layer(skin: Skin, low: float, high: float) -> Skin:
    """The part of the thickness between two shares of it, counted from the lower skin."""
    depth = skin.upper - skin.lower
    return replace(skin, lower=skin.lower + low * depth, upper=skin.lower + high * depth)


def knuckle(skin: Skin, rows: slice, column: int, *, forward: bool) -> Mesh:
    """Half a cylinder along a hinge, buried in the fixed surface, which fills the gap as the control turns."""
    centres = skin.middle[rows, column, None]
    upward = 0.97 * (skin.upper[rows, column, None] - centres)
    angles = np.linspace(0.0, np.pi, 7)[:, None]
    bulge = (-AFT if forward else AFT) * np.linalg.norm(upward, axis=-1, keepdims=True)
    arcs = centres + upward * np.cos(angles) + bulge * np.sin(angles)
    ends = flat_quads(np.array([*_fan(arcs[0]), *_fan(arcs[-1, ::-1])]), Paint.BODY)
    mesh = joined([sheet(arcs, Paint.BODY), sheet(arcs[:, [-1, 0]], Paint.BODY), ends])
    return mesh if forward else mesh.inside_out()


def _fan(arc: Floats) -> list[Floats]:
    return [arc[[0, 1, 2, 3]], arc[[3, 4, 5, 6]], arc[[0, 3, 6, 6]]]
