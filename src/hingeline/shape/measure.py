"""Measure a whole aircraft from its triangles: surfaces, fuselage, engines and landing gear."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import (
    area_vectors,
    areas,
    bounding_box,
    connected_components,
    sample_surface,
    unit,
    weld_vertices,
)
from hingeline.shape.fuselage import Boom, MeasuredFuselage, find_booms, find_fuselage
from hingeline.shape.layout import NoAircraftError, SurfaceLayout, find_layout, spanwise_cuts
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.non_aircraft import why_no_aeroplane
from hingeline.shape.powerplant import (
    Nacelle,
    PropellerDisc,
    distinct_propellers,
    find_nacelles,
    find_nose_propeller,
    find_propellers,
    swept_disc,
)
from hingeline.shape.slices import AFT, RIGHT, UP, clip_outside_box, clip_to_range, slice_triangles

_DIMENSIONLESS = frozenset({"span_axis", "incidences_deg", "thickness", "camber", "bank_deg"})

_STRAY_SAMPLES = 12_000
_STRAY_AREA_FRACTION = 0.004
_STRAY_MARGIN = 0.15
_COPLANAR = 1e-5  # of the mesh's size
_PARALLEL_COSINE = 0.9999


@dataclass(frozen=True, eq=False)
class Gear:
    """The points at which the tyres touch the ground."""

    main: Floats
    """The right one."""
    third: Floats
    """The nose wheel, or the tail wheel or skid."""

    @property
    def is_tricycle(self) -> bool:
        return bool(self.third[AFT] < self.main[AFT])


def find_gear(
    triangles: Floats, body: MeasuredFuselage, wing: LiftingSurface, nacelles: Sequence[Nacelle]
) -> Gear | None:
    """None if nothing hangs low enough to stand on. Leave the propeller out of `triangles`."""
    length = float(np.ptp(triangles[..., AFT]))
    middle, width = wing.quarter_chord[AFT], body.widths.max()
    belly, clearance = body.bottoms.min(), 0.08 * body.heights.max()
    near_wing = clip_to_range(triangles, AFT, middle - 1.5 * wing.mean_chord, middle + 1.5 * wing.mean_chord)
    main = _contact_point(clip_to_range(near_wing, RIGHT, 0.3 * width, 0.6 * wing.span), length)
    if main is None or main[UP] > belly - clearance:
        return None
    if any(np.linalg.norm((main - nacelle.intake)[1:]) < 0.85 * nacelle.diameter for nacelle in nacelles):
        return None
    central = clip_to_range(triangles, RIGHT, -0.25 * width, 0.25 * width)
    nose = _contact_point(clip_to_range(central, AFT, end=main[AFT] - 0.1 * length), length)
    if nose is not None and nose[UP] < belly - clearance and abs(nose[UP] - main[UP]) < 0.12 * (main - nose)[AFT]:
        return Gear(main, nose * [1.0, 0.0, 1.0])
    behind = clip_to_range(central, AFT, start=main[AFT] + 0.4 * length).reshape(-1, 3)
    if main[AFT] > middle + 0.05 * wing.mean_chord or not len(behind):
        return None
    # Pitched up about its main wheels, a tail-dragger rests on the first point that meets the ground.
    tail = behind[np.argmin((behind[:, UP] - main[UP]) / (behind[:, AFT] - main[AFT]))]
    return Gear(main, tail * [1.0, 0.0, 1.0])


def _contact_point(triangles: Floats, length: float) -> Floats | None:
    """The centre of the lowest patch, which on a bogie spans several tyres."""
    if not len(triangles):
        return None
    bottom = triangles[..., UP].min()
    contact: Floats = bounding_box(clip_to_range(triangles, UP, end=bottom + 0.002 * length)).mean(axis=0)
    contact[UP] = bottom
    return contact


@dataclass(frozen=True, eq=False)
class MeasuredShape:
    """An aircraft's geometry, in the mesh's own units. Points are [aft, right, up]."""

    layout: SurfaceLayout
    body: MeasuredFuselage | None
    propellers: tuple[PropellerDisc, ...]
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


def measure(triangles: Floats, spinning: Sequence[Floats] = ()) -> MeasuredShape:
    """Measure (n, 3, 3) triangles that are centred on `right` = 0. Raises `NoAircraftError` if they have no wing.

    `spinning` are the meshes, among those, that the model names as propellers or fans.
    """
    triangles = without_stray_faces(triangles)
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
    body = find_fuselage(triangles, layout)
    semi_span = max(wing.span for wing in layout.wings)
    nacelles = find_nacelles(triangles, spanwise, step, layout, body)
    propellers = distinct_propellers([swept_disc(mesh) for mesh in spinning if len(mesh)], nacelles, 2 * semi_span)
    propellers = propellers or distinct_propellers(
        find_propellers(triangles, spanwise, layout), nacelles, 2 * semi_span
    )
    if not propellers and not nacelles and body and (on_nose := find_nose_propeller(triangles, body)):
        propellers = (on_nose,)
    standing = triangles
    for propeller in propellers:
        standing = clip_outside_box(standing, *propeller.box)
    return MeasuredShape(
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


def scaled(shape: MeasuredShape, factor: float) -> MeasuredShape:
    """The shape with every length multiplied by `factor`, which is far quicker than measuring it again."""

    def grown(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(grown(each) for each in value)
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value) if field.name not in _DIMENSIONLESS)
            return replace(value, **{name: grown(getattr(value, name)) for name in names})
        return None if value is None else factor * value

    resized: MeasuredShape = grown(shape)
    return resized


def without_stray_faces(triangles: Floats) -> Floats:
    """Drop smoke trails, tow lines and specks: faces well outside the box that holds nearly all the area."""
    if not areas(triangles).any():
        return triangles[:0]
    low, high = np.quantile(
        sample_surface(triangles, _STRAY_SAMPLES)[0], [_STRAY_AREA_FRACTION, 1 - _STRAY_AREA_FRACTION], axis=0
    )
    size = float((high - low).max())
    is_out = ~((triangles > low - _STRAY_MARGIN * size) & (triangles < high + _STRAY_MARGIN * size)).all(axis=(1, 2))
    kept: Floats = triangles[~_grow_to_flat_faces(triangles, is_out, size)] if is_out.any() else triangles
    return kept


def _grow_to_flat_faces(triangles: Floats, chosen: Bools, size: float) -> Bools:
    """The chosen triangles and all that are coplanar and connected with them, so that meshing makes no difference."""
    vertices, normals = weld_vertices(triangles, _COPLANAR * size).ravel(), unit(area_vectors(triangles))
    # In this order, the triangles of one face are neighbours at each vertex that they share.
    order = np.lexsort((np.repeat(np.abs(normals @ [0.31, 0.57, 0.76]), 3), vertices))
    one, other = order[:-1] // 3, order[1:] // 3
    is_coplanar = np.abs(np.einsum("ij,ij->i", normals[one], normals[other])) > _PARALLEL_COSINE
    pairs = np.column_stack([one, other])[(np.diff(vertices[order]) == 0) & is_coplanar]
    each_with_itself = np.arange(len(triangles)).repeat(2).reshape(-1, 2)
    faces = connected_components(np.concatenate([each_with_itself, pairs]))[: len(triangles)]
    return np.isin(faces, faces[chosen])
