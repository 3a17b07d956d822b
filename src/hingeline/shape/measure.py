"""Everything that a triangle soup shows of an aircraft."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.blades import find_propellers
from hingeline.shape.body import Body, find_body
from hingeline.shape.booms import Boom, find_booms
from hingeline.shape.clipping import outside_box
from hingeline.shape.gear import Gear, find_gear
from hingeline.shape.impostors import why_no_aeroplane
from hingeline.shape.layout import Layout, NoAircraftError, find_layout, spanwise_cuts
from hingeline.shape.powerplant import Disc, Nacelle, find_nacelles, find_nose_propeller, open_discs, swept_disc
from hingeline.shape.slices import AFT, RIGHT, slice_triangles
from hingeline.shape.wisps import without_wisps


@dataclass(frozen=True, eq=False)
class Shape:
    """In the mesh's own units. Points are [aft, right, up]."""

    layout: Layout
    body: Body | None
    propellers: tuple[Disc, ...]
    """Largest first. One that is off the centreline is the right one of a pair."""
    nacelles: tuple[Nacelle, ...]
    gear: Gear | None
    span: float
    """From tip to tip, with any winglets or tip tanks."""
    nose: float
    tail: float
    bank_deg: float
    """How much lower the right wing is than the left."""
    booms: tuple[Boom, ...] = ()

    @property
    def length(self) -> float:
        return self.tail - self.nose


def measure(triangles: Floats, spinning: Sequence[Floats] = ()) -> Shape:
    """Measure (n, 3, 3) triangles that are centred on `right` = 0. Raises `NoAircraftError` if they have no wing.

    `spinning` are the meshes, among those, that the model names as propellers or fans.
    """
    triangles = without_wisps(triangles)
    points = triangles.reshape(-1, 3)
    if not len(points):
        raise NoAircraftError("it has no surface")
    half_width = float(points[:, RIGHT].max())
    if half_width <= 0 or np.ptp(points[:, AFT]) <= 0:
        raise NoAircraftError("no wing was found: the mesh has no width or no length")
    spanwise, step = spanwise_cuts(triangles)
    layout = find_layout(triangles, spanwise, step)
    if reason := why_no_aeroplane(triangles, layout):
        raise NoAircraftError(reason)
    body = find_body(triangles, layout)
    semi_span = max(wing.span for wing in layout.wings)
    nacelles = find_nacelles(triangles, spanwise, step, layout, body)
    propellers = open_discs([swept_disc(mesh) for mesh in spinning if len(mesh)], nacelles, 2 * semi_span)
    propellers = propellers or open_discs(find_propellers(triangles, spanwise, layout), nacelles, 2 * semi_span)
    if not propellers and not nacelles and body and (on_nose := find_nose_propeller(triangles, body)):
        propellers = (on_nose,)
    standing = triangles
    for propeller in propellers:
        standing = outside_box(standing, *propeller.box)
    return Shape(
        layout,
        body,
        propellers,
        nacelles,
        find_gear(standing, body, layout.wing, nacelles) if body else None,
        span=2 * (half_width if half_width < 1.08 * semi_span else semi_span),
        nose=float(points[:, AFT].min()),
        tail=float(points[:, AFT].max()),
        bank_deg=_bank_deg(triangles, semi_span),
        booms=find_booms(spanwise, step, layout),
    )


def _bank_deg(triangles: Floats, semi_span: float) -> float:
    stations = semi_span * np.array([0.55, 0.6, 0.65, 0.7, 0.75])
    slices = slice_triangles(triangles, RIGHT, np.r_[-stations[::-1], stations])
    if not all(len(segments) for segments in slices):
        return 0.0
    tops = np.array([segments[:, :, 1].max() for segments in slices])
    return float(np.degrees(np.arctan(np.median((tops[4::-1] - tops[5:]) / (2 * stations)))))
