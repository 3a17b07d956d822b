"""What is behind clear windows: a panel under its glare shield, two seats and a pilot. The skin is its own lining."""

from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats, Triple
from hingeline.loft.hull import Hull
from hingeline.loft.mesh import AFT, NOTHING, RIGHT, UP, Mesh, Paint, flat_quads, joined, sheet
from hingeline.loft.pieces import Piece
from hingeline.loft.solids import block, dome, lathe, oval, rings

# Places are [aft, right, up] from the pilot's eye, in metres for a cabin of full size.
_FULL_WIDTH = 1.2
_PANEL, _GLARE_SHIELD, _FLOOR = -0.8, -0.21, -1.0
_RADIOS, _DIALS = 0.365, ((0.495, 0.7), (0.59, -0.4))  # how far aside, and each needle's angle


def with_cabin(fuselage: Mesh, hull: Hull, eye_m: Triple) -> tuple[Mesh, list[Piece]]:
    """The fuselage with its glass cleared, and furnished. All is scaled down where two people would not fit."""
    eye, is_glass = np.array(eye_m, np.float64), fuselage.paints == Paint.GLASS
    scale = min(1.0, 2 * float(hull.section(eye[0])[1]) / _FULL_WIDTH)
    panel, afts = eye[0] + scale * _PANEL, fuselage.points[fuselage.triangles[is_glass], 0]
    front, ceiling = afts.min(initial=panel) - 0.05 * scale, eye[2] + scale * _GLARE_SHIELD

    def placed(mesh: Mesh) -> Mesh:
        return replace(mesh, points=eye + scale * mesh.points)

    shield = np.array([_outline(hull, aft, ceiling) for aft in np.linspace(front, panel + 0.04 * scale, 3)])
    walls = [sheet(shield, Paint.DECK), _wall(_outline(hull, panel, ceiling))]
    walls += [_wall(_outline(hull, afts.max(initial=eye[0]), np.inf))]
    side = -1.0 if eye[1] > 0 else 1.0
    room = (0.9 * float(hull.section(panel)[1]) + abs(eye[1])) / scale
    fittings = [placed(_station()).with_twin(abs(eye[1]) > 0.2 * scale), placed(_instruments(side, room))]
    pieces = [Piece("pilot", placed(_pilot()), eye, RIGHT), Piece("eye", NOTHING, eye, RIGHT)]
    clear = replace(fuselage, paints=np.where(is_glass, Paint.CLEAR, fuselage.paints))
    return joined([clear, *walls, *fittings]), pieces


def _outline(hull: Hull, aft: float, ceiling: float) -> Floats:
    """The section just inside the skin, cut off by a ceiling that droops toward the sides."""
    up, half_width, half_height, exponent = hull.section(aft)
    upward, outward = 0.985 * np.array(oval(28, exponent))
    heights = np.minimum(up + half_height * upward, ceiling - 0.2 * half_width * outward**4)
    return np.column_stack([np.full(len(heights), aft), half_width * outward, heights])


def _wall(outline: Floats) -> Mesh:
    """Seen from both sides."""
    wall = sheet(np.array([outline, np.broadcast_to(outline.mean(axis=0), outline.shape)]), Paint.TRIM)
    return joined([wall, wall.inside_out()])


def _station() -> Mesh:
    """One pilot's seat and yoke."""
    seat = block((0.2, -0.2, _FLOOR), (0.3, 0.2, -0.28), Paint.TRIM)
    column = block((_PANEL, -0.015, -0.565), (-0.56, 0.015, -0.535), Paint.BLACK)
    bar = block((-0.57, -0.14, -0.57), (-0.54, 0.14, -0.53), Paint.BLACK)
    horn = block((-0.57, 0.115, -0.53), (-0.54, 0.14, -0.43), Paint.BLACK)
    return joined([seat, column, bar, horn.with_twin()])


def _instruments(side: float, room: float) -> Mesh:
    """Radios and dials to one `side`, as far as there is `room`. The viewer's own panel lies before the pilot."""
    right = side * _RADIOS
    meshes = [block((_PANEL, right - 0.07, -0.43), (_PANEL + 0.01, right + 0.07, -0.285), Paint.BLACK)]
    for low, high in ((-0.36, -0.3), (-0.41, -0.385)):
        meshes += [block((_PANEL, right - 0.055, low), (_PANEL + 0.014, right + 0.055, high), Paint.SCREEN)]
    meshes = meshes if room > _RADIOS + 0.07 else []
    dials = [_dial(np.array([_PANEL, side * out, -0.345]), angle) for out, angle in _DIALS if room > out + 0.05]
    return joined([*meshes, *dials])


def _dial(centre: Floats, needle_rad: float) -> Mesh:
    def mark(angle: float, inner: float, outer: float) -> Mesh:
        ends = centre + 0.01 * AFT + np.outer([inner, outer], np.sin(angle) * RIGHT + np.cos(angle) * UP)
        return flat_quads(np.array([ends[[0, 0, 1, 1]] + np.outer([-1, 1, 1, -1], _across(angle))]), Paint.BODY)

    discs = ((0.004, 0.045, Paint.METAL), (0.008, 0.041, Paint.BLACK))
    faces = [lathe(centre, AFT, [(proud, radius), (proud, 0.0)], paint, 20) for proud, radius, paint in discs]
    ticks = [mark(angle, 0.031, 0.038) for angle in np.linspace(-2.4, 2.4, 9)]
    return joined([*faces, *ticks, mark(needle_rad, -0.006, 0.029)])


def _across(angle: float) -> Floats:
    """Half the width of a mark that points this far clockwise from the top."""
    return np.asarray(0.0016 * (np.cos(angle) * RIGHT - np.sin(angle) * UP))


def _pilot() -> Mesh:
    skull = dome(0.12, 0.1, 3)
    head = lathe(0.06 * AFT, UP, np.concatenate([skull, skull[-2::-1] * [-1, 1]]), Paint.SKIN, 8)
    up, depth, width = np.array([(-0.85, 0.12, 0.18), (-0.22, 0.11, 0.22), (-0.1, 0.0, 0.0)]).T
    torso = rings(0.1 * AFT + up[:, None] * UP, width[:, None] * RIGHT, depth[:, None] * AFT, Paint.SUIT, 8, 2.6)
    return joined([head, torso])
