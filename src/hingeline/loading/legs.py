"""Landing gear legs for the viewer to draw under a model that has none. They do not affect the flight."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from hingeline.aircraft.aircraft import Leg
from hingeline.aircraft.description import Description, Wheel
from hingeline.common.arrays import Floats
from hingeline.common.geometry import transformed
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.rig.cutting.uncut_mesh import UncutMesh
from hingeline.rig.part import has_authored_gear
from hingeline.rig.rig import Rig
from hingeline.shape.slices import AFT, RIGHT, UP, clip_to_box, clip_to_half_space, clip_to_range

_BESIDE_RADII, _ABOVE_RADII = 2.0, 0.6  # how near to a wheel's contact point the mesh must come to show that wheel
_TWIN_FROM_KG, _BOGIE_FROM_KG = 15_000.0, 100_000.0
# The slopes at which a leg may lean: aft and outward, for each unit up.
_LEANS = tuple(product((0.0, -0.2, 0.4, -0.4, 1.0, -1.0), (0.0, -0.4, -0.8, -1.3, -2.0)))
_RAY_OFFSETS = np.array([(0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 0.5), (0.0, -0.5)])


def shows_wheel(triangles: Floats, contact: Floats, radius: float) -> bool:
    """Whether the mesh comes down to a wheel's contact point. The third axis is vertical."""
    reach = radius * np.array([_BESIDE_RADII, _BESIDE_RADII, _ABOVE_RADII])
    return len(clip_to_box(triangles, contact - reach, contact + reach)) > 0


def missing_legs(rig: Rig, description: Description, drawing_from_model: Floats) -> tuple[Leg, ...]:
    """A leg for each wheel that the model does not show. A model with rigged gear needs none."""
    kinds = {part.kind for part in rig.parts}
    triangles = transformed(rig.airframe_triangles(), drawing_from_model)
    if has_authored_gear(rig.parts) or not description.wheels or not len(triangles):
        return ()
    if not description.engines and ("wheel" in kinds or _has_belly_wheel(triangles, description)):
        return ()
    if not (undrawn := list(_undrawn_wheels(description, triangles))):
        return ()
    fixed = UncutMesh(rig, drawing_from_model).uncut(np.array([[-np.inf] * 3, [np.inf] * 3])).points
    legs = (_leg(wheel, contact, fixed, description.mass.mass_kg) for wheel, contact in undrawn)
    return tuple(leg for leg in legs if leg)


def _undrawn_wheels(description: Description, triangles: Floats) -> Iterator[tuple[Wheel, Floats]]:
    """Wheels with no mesh near the ground, and their contact points. Balancing may have moved one along the ground."""
    aft, _, up = np.array([wheel.contact_m for wheel in description.wheels]).T
    slope = np.polyfit(aft, up, 1)[0] if np.ptp(aft) > 1e-6 else 0.0
    length = np.ptp(triangles[..., AFT])
    for wheel in description.wheels:
        for sign in (-1, 1) if wheel.mirrored else (1,):
            contact = np.multiply(wheel.contact_m, (1.0, sign, 1.0))
            down, radius = np.array([slope, 0.0, -1.0]), wheel.radius_m
            low = clip_to_half_space(triangles, down, contact @ down - min(_ABOVE_RADII * radius, 0.015 * length))
            if abs(contact[RIGHT]) > radius:
                own = clip_to_half_space(low, [0.0, np.sign(contact[RIGHT]), 0.0], radius)
            else:
                own = clip_to_range(
                    clip_to_range(low, RIGHT, -radius, radius), AFT, *(contact[AFT] + length * np.array([-0.25, 0.25]))
                )
            if not len(own) and not shows_wheel(triangles, contact, radius):
                yield wheel, contact


def _has_belly_wheel(triangles: Floats, description: Description) -> bool:
    """Whether something short, such as a glider's wheel, sticks out of the keel near the centre of mass."""
    radius = max(wheel.radius_m for wheel in description.wheels)
    aft = description.mass.centre_m[AFT] + radius * np.linspace(-9.0, 9.0, 37)
    keel = _ray_heights(triangles, np.column_stack([aft, np.full(len(aft), 0.01 * radius)]), -np.inf)
    keel[np.isinf(keel)] = np.nan
    return bool((np.minimum(keel[:-10], keel[10:]) - keel[5:-5] > 0.3 * radius).any())


def _leg(wheel: Wheel, contact: Floats, skin: Floats, mass_kg: float) -> Leg | None:
    """The shortest and most upright leg from the contact point to the skin. None if it can reach no skin."""
    side = float(np.sign(contact[RIGHT]))
    leans = dict.fromkeys((aft, side * outward) for aft, outward in _LEANS)
    foot = contact + np.eye(3)[UP] * 0.5 * wheel.radius_m
    tops = [top for lean in leans if (top := _attachment_point(skin, foot, lean, 0.6 * wheel.radius_m)) is not None]
    if not tops:
        return None
    top = min(tops, key=lambda top: np.linalg.norm(top - foot) + np.abs(top - foot)[:2].sum())
    height = float(top[UP] - contact[UP])
    middle = contact + 0.65 * (top - contact)
    braces = [
        _attachment_point(skin, middle, lean, 0.0) for lean in ((0.0, -side) if side else (1.0, 0.0), (-1.0, 0.0))
    ]
    brace = next((end for end in braces if end is not None and end[UP] - middle[UP] < 0.6 * height), None)
    tyres = 1 if mass_kg < _TWIN_FROM_KG else 4 if mass_kg > _BOGIE_FROM_KG and side else 2
    return Leg(
        contact_m=round_point(contact),
        top_m=round_point(top),
        brace_m=None if brace is None else round_point(brace),
        radius_m=round_figures(min(wheel.radius_m * (1.0 if tyres == 1 else 0.8), 0.36 * height)),
        tyres=tyres,
        steer_rad=math.radians(wheel.steer_deg),
        retracts=wheel.retracts,
    )


def _attachment_point(skin: Floats, start: Floats, lean: tuple[float, float], breadth: float) -> Floats | None:
    """Where a leaning ray meets skin that is broad enough to carry a leg, unlike a strut or an aerial."""
    shear = np.eye(4)
    shear[:2, UP] = np.negative(lean)
    shear[:3, 3] = -shear[:3, :3] @ start
    heights = _ray_heights(transformed(skin, shear), breadth * _RAY_OFFSETS, 0.0)
    if np.isinf(heights).any() or np.ptp(heights) > 3 * breadth + 1e-9:
        return None
    end: Floats = start + heights[0] * np.array([*lean, 1.0])
    return end


def _ray_heights(triangles: Floats, origins: Floats, floor: float) -> Floats:
    """Where a vertical ray at each [aft, right] first hits a triangle above `floor`. Infinite for a miss."""
    for axis in (AFT, RIGHT):
        a, b, c = triangles[:, :, axis].T
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        triangles = triangles[(low <= origins[:, axis].max()) & (high >= origins[:, axis].min())]
    first, one, other = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    aft, right = origins[:, :1] - first[:, AFT], origins[:, 1:] - first[:, RIGHT]
    area = one[:, AFT] * other[:, RIGHT] - one[:, RIGHT] * other[:, AFT]
    with np.errstate(all="ignore"):
        u, v = (
            (aft * other[:, RIGHT] - right * other[:, AFT]) / area,
            (right * one[:, AFT] - aft * one[:, RIGHT]) / area,
        )
        heights = first[:, UP] + u * one[:, UP] + v * other[:, UP]
        is_hit = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (heights > floor)
    lowest: Floats = np.where(is_hit, heights, np.inf).min(axis=1, initial=np.inf)
    return lowest
