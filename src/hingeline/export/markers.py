"""The empty nodes of a game's model: wheels' contacts, engines, the pilot's eye and the collider's boxes."""

import math
from collections.abc import Iterator

import numpy as np

from hingeline.aircraft.aircraft import sides_of
from hingeline.aircraft.description import Description
from hingeline.common.arrays import Floats
from hingeline.common.geometry import unit
from hingeline.dynamics.airframe.engines import placed_engines
from hingeline.loft.export import DRAWING_FROM_MODEL
from hingeline.loft.mesh import AFT, MIRROR, RIGHT, UP
from hingeline.shape.slices import slice_triangles

_OVER_NOSE_SLOPE = math.tan(math.radians(7.0))
_THICKNESS_SHARE = 0.12  # of a surface's longest chord
_GAME_AXES = DRAWING_FROM_MODEL[:3, :3]


def markers(description: Description, triangles: Floats, eye: Floats | None) -> Iterator[tuple[str, Floats]]:
    """Each one's name, and its 4x4 transform into [aft, right, up], which are also the axes of the arguments."""
    triangles = triangles if len(triangles) else np.zeros((1, 3, 3))  # a model of points or lines
    for wheel in description.wheels:
        for side, sign in (("_left", -1), ("_right", 1)) if wheel.mirrored else (("", 1),):
            yield f"{wheel.name}{side}_contact", _placed(np.multiply(wheel.contact_m, (1, sign, 1)))
    for number, (_, engine, right) in enumerate(placed_engines(description), start=1):
        yield f"engine_{number}", _placed(np.multiply(engine.position_m, (1, right, 1)))
    yield "eye", _placed(_eye_above_skin(description, triangles) if eye is None else eye)
    for name, box in list(_boxes(description)) or [("airframe", _box(triangles.reshape(-1, 3), _GAME_AXES))]:
        yield f"collider_{name}", box


def _placed(point: Floats, linear: Floats = _GAME_AXES) -> Floats:
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([linear, point])
    return matrix


def _box(points: Floats, axes: Floats, thickness: float = 0.0) -> Floats:
    """What takes a unit cube to the box round some points. Its edges lie along the columns of `axes`."""
    along = points @ axes
    sizes = np.maximum(np.ptp(along, axis=0) + np.array([0.0, thickness, 0.0]), 1e-3)
    return _placed(axes @ (along.min(axis=0) + along.max(axis=0)) / 2, axes * sizes)


def _boxes(description: Description) -> Iterator[tuple[str, Floats]]:
    """One for the fuselage, and one along the mid-chord line of each side of each surface."""
    if stations := description.fuselage.stations:
        corners = [(s.aft_m, sign * s.width_m, s.up_m + sign * s.height_m) for s in stations for sign in (-0.5, 0.5)]
        yield "fuselage", _box(np.array(corners), _GAME_AXES)
    for surface in description.surfaces:
        chords = np.array([section.chord_m for section in surface.sections])[:, None] * AFT
        for side in sides_of(surface):
            edges = np.array([section.leading_edge_m for section in surface.sections])
            edges = edges * MIRROR if surface.mirrored and side == "left" else edges
            span = unit(edges[-1] - edges[0] + (chords[-1] - chords[0]) / 2, RIGHT)
            normal = unit(np.cross(AFT, span), UP)
            axes, thickness = np.column_stack([span, normal, np.cross(span, normal)]), _THICKNESS_SHARE * chords.max()
            yield (
                surface.name + f"_{side}" * surface.mirrored,
                _box(np.vstack([edges, edges + chords]), axes, thickness),
            )


def _eye_above_skin(description: Description, triangles: Floats) -> Floats:
    """Where the top has risen 70% of the way from the nose to the roof, and high enough to see over the nose."""
    (outline,) = slice_triangles(triangles, 1, np.array([1e-3 * np.ptp(triangles[..., 1])]))
    if not len(outline):
        return np.array(description.mass.centre_m)
    points = outline[:, :1] + np.linspace(0.0, 1.0, 9)[:, None] * np.diff(outline, axis=1)
    aft, up = points.reshape(-1, 2).T
    length = np.ptp(aft)
    front = up[aft <= aft.min() + 0.55 * length]
    seat = aft[up >= min(0.3 * up[aft.argmin()] + 0.7 * front.max(), front.max())].min()
    clear = (up + _OVER_NOSE_SLOPE * (seat - aft))[aft <= seat].max()
    return np.array([seat, 0.0, clear + min(0.025 * length, 0.3)])
