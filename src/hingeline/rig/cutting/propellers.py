"""Cut a propeller's blades and spinner out of a fixed mesh.

In the search, lengths are in expected radii, from the expected hub.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.geometry import (
    areas,
    centroid,
    connected_components,
    covariance,
    distances_from_line,
    rotate_points,
    sample_surface,
    transformed,
    weld_vertices,
)
from hingeline.rig.cutting.uncut_mesh import UncutMesh
from hingeline.rig.fragments import NO_FRAGMENTS, ON_PLANE, Fragments
from hingeline.rig.part import Hinge, Part, make_hinge

_SEARCH_EXTENT = np.array([0.9, 2.0, 2.0])
"""How far from the hub to search, in [aft, right, up]."""

_AFT = np.array([1.0, 0.0, 0.0])
_MIN_BLADE_LENGTH = 0.45
_SEAM_DEPTHS = (0.08, 0.14, 0.2, 0.3)
_MAX_COMPONENTS = 400
_MAX_TILT_DEG = 15.0
_SECTORS = 72
# As fractions of the blades' own radius.
_SPINNER, _MAX_THICKNESS, _MAX_MISMATCH = 0.35, 0.3, 0.035


@dataclass(frozen=True, eq=False)
class PropellerGuess:
    """Roughly where a propeller may be, in [aft, right, up]."""

    part: Part
    """The part to make, without its nodes and its hinge."""
    hub: Floats
    radius: float
    is_clockwise: bool
    """Seen from behind."""


def cut_propeller(
    uncut_mesh: UncutMesh, shaft: PropellerGuess, model_from_drawing: Floats
) -> tuple[Fragments, Hinge] | None:
    near = uncut_mesh.near(shaft.hub + shaft.radius * np.array([-_SEARCH_EXTENT, _SEARCH_EXTENT]))
    if not len(near) or (rotor := find_rotor((near.points - shaft.hub) / shaft.radius)) is None:
        return None
    uncut_mesh.take(near, rotor.chosen, NO_FRAGMENTS)
    linear = model_from_drawing[:3, :3]
    # The drawing's axes are aft, right and up, which are right-handed.
    axis = (-1.0 if shaft.is_clockwise else 1.0) * np.sign(np.linalg.det(linear)) * linear @ rotor.axis
    return near[rotor.chosen], make_hinge(transformed(shaft.hub + shaft.radius * rotor.hub, model_from_drawing), axis)


@dataclass(frozen=True, eq=False)
class Rotor:
    """The triangles that spin, and their axis."""

    chosen: Bools
    hub: Floats
    axis: Floats
    """It points aft."""


def find_rotor(triangles: Floats) -> Rotor | None:
    """None unless there are blades that are detached from the airframe, with rotational symmetry about a shaft."""
    vertices = weld_vertices(triangles / 10, ON_PLANE)
    is_inside: Bools = (np.abs(triangles) / _SEARCH_EXTENT).max(axis=(1, 2)) < 1.0
    numbers = connected_components(vertices)
    joined_on = triangles[np.isin(numbers, numbers[~is_inside])]
    core = joined_on[(_radii(joined_on) < 0.6).any(axis=1)]
    inward = -1.0 if len(core) and centroid(core)[0] < 0.0 else 1.0
    # Try detached components first. Failing those, separate a spinner from its cowling at a ring of edges.
    for depth in (_SEARCH_EXTENT[0], *_SEAM_DEPTHS):
        free = is_inside & ((inward * triangles[..., 0]).max(axis=1) < depth)
        pieces = list(_detached_components(triangles, vertices, free, may_split=depth < _SEARCH_EXTENT[0]))
        if rotor := _assemble_rotor(triangles, pieces, inward):
            return rotor
    return None


def _detached_components(triangles: Floats, vertices: Ints, free: Bools, may_split: bool) -> Iterator[Ints]:
    if not len(rows := np.flatnonzero(free)):
        return
    numbers, is_seam = connected_components(vertices[rows]), np.isin(vertices, vertices[~free])
    order = np.argsort(numbers, kind="stable")
    pieces = np.split(rows[order], np.flatnonzero(np.diff(numbers[order])) + 1)
    for piece in pieces if len(pieces) <= 10 * _MAX_COMPONENTS else ():
        seam = triangles[piece][is_seam[piece]]
        if not len(seam) or (may_split and _is_ring(np.unique(seam, axis=0))):
            yield piece


def _is_ring(points: Floats) -> bool:
    radii = _radii(points - points.mean(axis=0))
    is_round = np.ptp(radii) < 0.1 * radii.max() and np.ptp(points[:, 0]) < 0.3 * radii.max()
    return bool(len(points) >= 8 and is_round and radii.max() < _SPINNER and _radii(points.mean(axis=0)) < 0.1)


def _assemble_rotor(triangles: Floats, pieces: list[Ints], inward: float) -> Rotor | None:
    long = [(piece, reach) for piece in pieces if (reach := _radii(triangles[piece]).max()) > _MIN_BLADE_LENGTH]
    found = [(piece, reach) for piece, reach in long[:_MAX_COMPONENTS] if _is_blade(triangles[piece], reach)]
    if not found:
        return None
    longest = max(reach for _, reach in found)
    rows = np.concatenate([piece for piece, reach in found if reach > 0.7 * longest])
    if (shaft := _symmetry_axis(triangles[rows])) is None:
        return None
    hub, axis = shaft
    along = inward * (triangles - hub) @ axis
    out = distances_from_line(triangles, hub, axis)
    along, out = along / out[rows].max(), out / out[rows].max()
    swept = along[rows][out[rows] > 0.7 * _SPINNER]
    front, back = swept.min() - 0.02, swept.max() + 0.02

    chosen = np.zeros(len(triangles), bool)
    chosen[rows] = True
    for piece in pieces:
        if along[piece].min() > front and along[piece].max() < back and out[piece].max() < 1.1:
            chosen[piece] = True  # a painted tip, a cuff or a blur: the blades would strike it if it stayed
        elif out[piece].max() < _SPINNER and along[piece].min() + along[piece].max() < 2 * back:
            chosen[piece] |= _is_coaxial(triangles[piece], hub, axis)
    return Rotor(chosen, hub, axis)


def _is_blade(triangles: Floats, reach: float) -> bool:
    """Whether it is one or more blades: thin, reaching in to the hub, and not a full disc."""
    if not areas(triangles).any():
        return False
    points = np.concatenate([sample_surface(triangles, 600)[0], triangles.reshape(-1, 3)])
    radii = _radii(points) / reach
    outer, tips = points[radii > 1.2 * _SPINNER], points[radii > 0.6]
    sectors = np.unique(np.floor(np.arctan2(tips[:, 1], tips[:, 2]) * _SECTORS / (2 * np.pi)))
    is_flat = np.ptp(outer[:, 0]) < _MAX_THICKNESS * reach and abs(outer[:, 0].mean()) < 0.4
    return bool(is_flat and radii.min() < _SPINNER and len(sectors) < 0.7 * _SECTORS)


def _symmetry_axis(blades: Floats) -> tuple[Floats, Floats] | None:
    """The hub and the axis of rotational symmetry, which is a principal axis through the centroid."""
    from scipy.spatial import KDTree

    hub, axes = centroid(blades), np.linalg.eigh(covariance(blades))[1].T
    principal = axes[np.abs(axes[:, 0]).argmax()]
    is_near = abs(principal[0]) > np.cos(np.radians(_MAX_TILT_DEG))
    skin, probes = KDTree(sample_surface(blades, 20_000)[0]), sample_surface(blades, 500)[0]

    def mismatch(axis: Floats) -> float:
        turned = (rotate_points(probes, hub, axis, 2 * np.pi / count) for count in (2, 3, 5))
        return min(
            float(np.quantile(np.minimum(skin.query(each, distance_upper_bound=0.2)[0], 1), 0.95)) for each in turned
        )

    axis = min([_AFT, *[principal * np.sign(principal[0])] * bool(is_near)], key=mismatch)
    radius = _radii(blades - hub).max()
    return (hub, axis) if _radii(hub) < 0.2 * radius and mismatch(axis) < _MAX_MISMATCH * radius else None


def _is_coaxial(triangles: Floats, hub: Floats, axis: Floats) -> bool:
    radius = distances_from_line(triangles, hub, axis).max()
    return bool(distances_from_line(centroid(triangles), hub, axis) < 0.15 * radius)


def _radii(points: Floats) -> Floats:
    radii: Floats = np.hypot(points[..., 1], points[..., 2])
    return radii
