"""The paint scheme: a swept band along the fuselage, bands up the fin, and coloured tips."""

from collections.abc import Callable

import numpy as np

from hingeline.aircraft.loft.hull import Hull
from hingeline.aircraft.loft.mesh import AFT, Mesh, Paint, unit
from hingeline.aircraft.loft.painting import Border, beyond, painted
from hingeline.aircraft.loft.skin import Panel
from hingeline.arrays import Floats


def striped_hull(mesh: Mesh, hull: Hull) -> Mesh:
    """A dark belly that rises toward the tail, under a pinstripe."""
    depth = float(np.sqrt(hull.half_height.max() * hull.half_width.max()))
    widest = int(hull.half_width.argmax())
    low = min(hull.up[widest], hull.up[0]) - 0.36 * depth

    def above_line(lift: float) -> Border:
        def level(points: Floats) -> Floats:
            along = np.clip((points[:, 0] - hull.nose) / hull.length, 0.0, 1.0)
            return np.asarray(points[:, 2] - low - (hull.up[-1] - low) * along**2.2 - lift * depth * (1 - 0.5 * along))

        return level

    def below_line(lift: float) -> Border:
        return lambda points: -above_line(lift)(points)

    mesh = painted(mesh, Paint.STRIPE, [below_line(0.0)])
    return painted(mesh, Paint.ACCENT, [above_line(0.06), below_line(0.17)])


def surface_livery(panel: Panel) -> Callable[[Mesh], Mesh]:
    """Paints any piece of the surface, so that a band runs on across a control."""
    fin = panel.surface.role == "fin"
    band = 0.55 if fin else max(1 - 0.45 * panel.chord(1.0) / panel.length, 0.88)
    step = 0.045 if fin else 0.12 * (1 - band)
    start, tip = panel.points(np.array([band, 1.0]), np.array([0.25]))[:, 0]
    outward = unit((tip - start) * [0.0, 1.0, 1.0])
    facing = outward - 0.3 * AFT if fin else outward
    gap = outward * step * panel.length

    def paint(mesh: Mesh) -> Mesh:
        mesh = painted(mesh, Paint.STRIPE, [beyond(start, facing)])
        return painted(mesh, Paint.ACCENT, [beyond(start - 2.6 * gap, facing), beyond(start - gap, -facing)])

    return paint
