"""What is behind clear windows: a lining, a panel under its glare shield, two seats and a pilot."""

from dataclasses import replace

import numpy as np

from hingeline.aircraft.loft.cockpit import seated_pilot
from hingeline.aircraft.loft.hull import Hull
from hingeline.aircraft.loft.mesh import AFT, NOTHING, RIGHT, Mesh, Paint, joined, sheet
from hingeline.aircraft.loft.pieces import Piece
from hingeline.aircraft.loft.solids import block, lathe, oval, rod
from hingeline.arrays import Floats, Triple

# Places are [aft, right, up] from the pilot's eye, in metres for a cabin of full size.
_FULL_WIDTH = 1.2
_PANEL, _GLARE_SHIELD, _FLOOR = -0.8, -0.21, -1.0
_DIALS = [(right, up) for right in (-0.1, 0.0, 0.1) for up in (-0.325, -0.425)]


def with_cabin(fuselage: Mesh, hull: Hull, eye_m: Triple) -> tuple[Mesh, list[Piece]]:
    """The fuselage with its glass cleared, and furnished. All is scaled down where two people would not fit."""
    eye, is_glass = np.array(eye_m, np.float64), fuselage.paints == Paint.GLASS
    scale = min(1.0, 2 * float(hull.section(eye[0])[1]) / _FULL_WIDTH)
    panel, afts = eye[0] + scale * _PANEL, fuselage.points[fuselage.triangles, 0]
    front, back = min(afts[is_glass].min(initial=panel), panel) - 0.05 * scale, afts[is_glass].max(initial=eye[0])
    is_lined = ~is_glass & (afts.max(axis=1) > front) & (afts.min(axis=1) < back)
    lining = replace(fuselage, paints=np.where(is_lined, Paint.LINING, Paint.CLEAR)).without(Paint.CLEAR).inside_out()
    clear = replace(fuselage, paints=np.where(is_glass, Paint.CLEAR, fuselage.paints))

    def placed(mesh: Mesh) -> Mesh:
        return replace(mesh, points=eye + scale * mesh.points)

    coaming = [
        _outline(hull, aft, eye[2] + scale * _GLARE_SHIELD) for aft in np.linspace(front, panel + 0.04 * scale, 7)
    ]
    face = _outline(hull, panel, eye[2] + scale * _GLARE_SHIELD)
    walls = [
        sheet(np.array(coaming), Paint.DECK),
        _wall(face, Paint.TRIM),
        _wall(_outline(hull, back, np.inf), Paint.LINING),
    ]
    fittings = [placed(_station()).with_twin(abs(eye[1]) > 0.2 * scale), placed(_radios(-eye[1] / scale))]
    pieces = [Piece("pilot", placed(seated_pilot()), eye, RIGHT), Piece("eye", NOTHING, eye, RIGHT)]
    return joined([clear, lining, *walls, *fittings]), pieces


def _outline(hull: Hull, aft: float, ceiling: float) -> Floats:
    """The section just inside the skin, cut off by a ceiling that droops toward the sides."""
    up, half_width, half_height, exponent = hull.section(aft)
    upward, outward = 0.985 * np.array(oval(48, exponent))
    heights = np.minimum(up + half_height * upward, ceiling - 0.2 * half_width * outward**4)
    return np.column_stack([np.full(len(heights), aft), half_width * outward, heights])


def _wall(outline: Floats, paint: Paint) -> Mesh:
    """Seen from both sides."""
    wall = sheet(np.array([outline, np.broadcast_to(outline.mean(axis=0), outline.shape)]), paint)
    return joined([wall, wall.inside_out()])


def _station() -> Mesh:
    """One pilot's dials, yoke and seat."""
    meshes = [block((-0.32, -0.2, _FLOOR), (0.22, 0.2, -0.84), Paint.TRIM)]
    meshes += [block((0.2, -0.2, _FLOOR), (0.3, 0.2, -0.28), Paint.TRIM)]
    for right, up in _DIALS:
        centre = np.array([_PANEL, right, up])
        meshes += [lathe(centre, AFT, [(0.0, 0.045), (0.008, 0.043), (0.008, 0.039)], Paint.METAL, 16)]
        meshes += [lathe(centre, AFT, [(0.004, 0.04), (0.004, 0.0)], Paint.BLACK, 16)]
    yoke = np.array([(_PANEL, 0.0, -0.55), (-0.55, 0.0, -0.55), (-0.55, 0.13, -0.54), (-0.56, 0.14, -0.42)])
    bars = [rod(yoke[k], yoke[k + 1], (0.032, 0.032), 1.0, Paint.BLACK) for k in range(3)]
    return joined([*meshes, joined(bars).with_twin()])


def _radios(right: float) -> Mesh:
    """On the centre line, which is this far from the eye. A lone pilot's are to the side of the dials."""
    right = right if abs(right) > 0.2 else 0.25
    meshes = [block((_PANEL, right - 0.075, -0.52), (_PANEL + 0.01, right + 0.075, -0.27), Paint.BLACK)]
    for low, high in ((-0.37, -0.285), (-0.425, -0.4), (-0.485, -0.46)):
        meshes += [block((_PANEL, right - 0.06, low), (_PANEL + 0.014, right + 0.06, high), Paint.SCREEN)]
    return joined(meshes)
