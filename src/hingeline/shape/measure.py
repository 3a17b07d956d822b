"""Measure a whole aircraft from its triangles: surfaces, fuselage, engines and landing gear."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import (
    area_vectors,
    areas,
    connected_components,
    sample_surface,
    unit,
    weld_vertices,
)
from hingeline.shape.fuselage import Boom, MeasuredFuselage, find_booms, find_fuselage
from hingeline.shape.gear import Gear, find_gear
from hingeline.shape.layout import NoAircraftError, SurfaceLayout, find_layout, spanwise_cuts
from hingeline.shape.nacelles import Nacelle, Nozzle, find_nacelles, find_nozzles
from hingeline.shape.non_aircraft import why_no_aeroplane
from hingeline.shape.pods import find_pods
from hingeline.shape.propellers import (
    PropellerDisc,
    distinct_propellers,
    find_nose_propeller,
    find_propellers,
    has_lift_rotors,
    swept_discs,
)
from hingeline.shape.slices import AFT, RIGHT, clip_outside_box, slice_triangles

_DIMENSIONLESS = frozenset(
    {"span_axis", "incidences_deg", "thickness", "camber", "bank_deg", "mount", "asymmetry", "was_stowed", "has_third"}
)

_LOPSIDED = 0.04
_MAX_STRAIGHT_SWEEP_DEG = 15.0
_MAX_TAILLESS_REACH = {False: 1.6, True: 2.5}  # in chords behind the wing's quarter chord, by whether it has a fin
_MIN_POD = 0.05  # its diameter, over the half span
_PLAN_SAMPLES, _PLAN_CELLS = 6000, 32
_STRAY_SAMPLES = 12_000
_STRAY_AREA_FRACTION = 0.004
_STRAY_MARGIN = 0.15
_COPLANAR = 1e-5  # of the mesh's size
_PARALLEL_COSINE = 0.9999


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
    nozzles: tuple[Nozzle, ...] = ()
    """Only where there are no propellers and no nacelles."""
    pod_bottoms: tuple[Floats, ...] = ()
    """The [aft, up] of the lowest point of each large round body, such as a nacelle, a tank or a float."""
    asymmetry: float = 0.0
    """The fraction of its skin that, seen from above, has nothing opposite it."""
    has_lift_rotors: bool = False

    @property
    def is_lopsided(self) -> bool:
        return self.asymmetry > _LOPSIDED

    @property
    def lacks_tailplane(self) -> bool:
        """Whether it has straight wings and a long rear fuselage, but nothing was found to balance them in pitch."""
        layout, wing = self.layout, self.layout.wing
        is_tandem = any(abs(other.arm_from(wing)) > 1.5 * wing.mean_chord for other in layout.wings)
        if layout.tailplane or layout.canard or is_tandem or abs(wing.sweep_deg) > _MAX_STRAIGHT_SWEEP_DEG:
            return False
        return bool(self.tail - wing.quarter_chord[AFT] > _MAX_TAILLESS_REACH[bool(layout.fins)] * wing.mean_chord)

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
    nose, tail = float(points[:, AFT].min()), float(points[:, AFT].max())
    pods = find_pods(triangles)
    nacelles, nozzles = find_nacelles(triangles, pods, layout, body), find_nozzles(pods, layout, nose, tail)
    if nozzles and all(each.mount == "wing" and each.diameter < nozzles[0].diameter for each in nacelles):
        nacelles = ()  # the corners of a fighter's intakes or gloves
    propellers = distinct_propellers(swept_discs(spinning, triangles), triangles, layout, nacelles)
    propellers = propellers or distinct_propellers(
        find_propellers(triangles, spanwise, layout, pods), triangles, layout, nacelles
    )
    if not propellers and not nacelles and body and (on_nose := find_nose_propeller(triangles, body, layout)):
        propellers = (on_nose,)
    fixed = _without_propellers(triangles, propellers)
    return MeasuredShape(
        layout,
        body,
        propellers,
        nacelles,
        find_gear(fixed, body, layout.wing, nacelles, propellers) if body else None,
        span=2 * (half_width if half_width < 1.08 * semi_span else semi_span),
        nose=nose,
        tail=tail,
        bank_deg=_bank_deg(triangles, semi_span),
        booms=find_booms(spanwise, step, layout),
        nozzles=() if propellers or nacelles else nozzles,
        pod_bottoms=tuple(pod.bottom for pod in pods if _MIN_POD * semi_span < pod.diameter < pod.length),
        asymmetry=_asymmetry(fixed),
        has_lift_rotors=has_lift_rotors(spinning, 2 * semi_span),
    )


def with_lowered_gear(shape: MeasuredShape, triangles: Floats) -> MeasuredShape:
    """The shape with the wheels of `triangles`, which are the same aircraft with its gear down, if they show any."""
    fixed = _without_propellers(without_stray_faces(triangles), shape.propellers)
    gear = find_gear(fixed, shape.body, shape.layout.wing, shape.nacelles, shape.propellers) if shape.body else None
    return replace(shape, gear=replace(gear, was_stowed=True)) if gear else shape


def _without_propellers(triangles: Floats, propellers: Sequence[PropellerDisc]) -> Floats:
    for box in (disc.box * [1.0, side, 1.0] for disc in propellers for side in (1, -1)[: 1 + bool(disc.hub[RIGHT])]):
        triangles = clip_outside_box(triangles, *np.sort(box, axis=0))
    return triangles


def _asymmetry(triangles: Floats) -> float:
    """It allows one cell's error, so that a deflected control or a slight turn does not count."""
    from scipy.ndimage import maximum_filter

    points = sample_surface(triangles, _PLAN_SAMPLES)[0]
    reach = np.abs(points[:, RIGHT]).max()
    limits = [(points[:, AFT].min(), points[:, AFT].max()), (-reach, reach)]
    counts = np.histogram2d(points[:, AFT], points[:, RIGHT], bins=_PLAN_CELLS, range=limits)[0]
    return float(counts[maximum_filter(counts, 3)[:, ::-1] == 0].sum() / _PLAN_SAMPLES)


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
