"""The paint scheme: a swept band along the fuselage, bands up the fin, and coloured tips."""

from collections.abc import Callable

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.loft.hull import Hull
from hingeline.loft.mesh import AFT, Mesh, Paint, unit
from hingeline.loft.painting import Border, beyond, painted
from hingeline.loft.skin import Panel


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
    bands = [band for tip in ([0.0, 1.0] if panel.tip_to_tip else [1.0]) for band in _tip_bands(panel, tip)]

    def with_bands(mesh: Mesh) -> Mesh:
        for paint, borders in bands:
            mesh = painted(mesh, paint, borders)
        return mesh

    return with_bands


def _tip_bands(panel: Panel, tip: float) -> list[tuple[Paint, list[Border]]]:
    fin = panel.surface.role == "fin"
    width = 0.45 if fin else min(0.45 * panel.chord(tip) / panel.length, 0.12)
    start, end = panel.points(np.array([abs(tip - width), tip]), np.array([0.25]))[:, 0]
    gap = 0.11 * (end - start) * [0.0, 1.0, 1.0]
    facing = unit(gap) - 0.3 * AFT if fin else gap
    pinstripe = [beyond(start - 2.6 * gap, facing), beyond(start - gap, -facing)]
    return [(Paint.STRIPE, [beyond(start, facing)]), (Paint.ACCENT, pinstripe)]
