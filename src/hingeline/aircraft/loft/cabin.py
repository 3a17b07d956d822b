"""What is behind clear windows: a panel under its glare shield, two seats and a pilot. The skin is its own lining."""

from dataclasses import replace

import numpy as np

from hingeline.aircraft.loft.hull import Hull
from hingeline.aircraft.loft.mesh import AFT, NOTHING, RIGHT, UP, Mesh, Paint, joined, sheet
from hingeline.aircraft.loft.pieces import Piece
from hingeline.aircraft.loft.solids import block, dome, lathe, oval, rings
from hingeline.arrays import Floats, Triple

# Places are [aft, right, up] from the pilot's eye, in metres for a cabin of full size.
_FULL_WIDTH = 1.2
_PANEL, _GLARE_SHIELD, _FLOOR = -0.8, -0.21, -1.0
_DIALS = [(right, up) for right in (-0.1, 0.0, 0.1) for up in (-0.325, -0.425)]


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
    fittings = [placed(_station()).with_twin(abs(eye[1]) > 0.2 * scale), placed(_instruments(-eye[1] / scale))]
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


def _instruments(centre_line: float) -> Mesh:
    """Dials before the pilot, and radios in the middle or, for one who sits alone, to the side."""
    right = centre_line if abs(centre_line) > 0.2 else 0.25
    meshes = [block((_PANEL, right - 0.075, -0.47), (_PANEL + 0.01, right + 0.075, -0.27), Paint.BLACK)]
    for low, high in ((-0.37, -0.285), (-0.425, -0.4)):
        meshes += [block((_PANEL, right - 0.06, low), (_PANEL + 0.014, right + 0.06, high), Paint.SCREEN)]
    for dial in _DIALS:
        for proud, radius, paint in ((0.004, 0.045, Paint.METAL), (0.008, 0.04, Paint.BLACK)):
            meshes += [lathe(np.array([_PANEL, *dial]), AFT, [(proud, radius), (proud, 0.0)], paint, 14)]
    return joined(meshes)


def _pilot() -> Mesh:
    skull = dome(0.12, 0.1, 3)
    head = lathe(0.06 * AFT, UP, np.concatenate([skull, skull[-2::-1] * [-1, 1]]), Paint.SKIN, 8)
    up, depth, width = np.array([(-0.85, 0.12, 0.18), (-0.22, 0.11, 0.22), (-0.1, 0.0, 0.0)]).T
    torso = rings(0.1 * AFT + up[:, None] * UP, width[:, None] * RIGHT, depth[:, None] * AFT, Paint.SUIT, 8, 2.6)
    return joined([head, torso])
