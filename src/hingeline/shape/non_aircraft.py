"""Recognise shapes that have something flat and level, but are not aeroplanes: helicopters, drones, signs."""

import math

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import bounding_box, sample_surface
from hingeline.shape.layout import SurfaceLayout
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.slices import AFT, RIGHT, UP

_MIN_WING_AREA = 0.03
"""Wing area over the length squared. The Douglas X-3, an extreme case, had 0.037."""
_MIN_WING_AREA_AT_AN_END = 0.09
_MAX_FORWARD_SWEEP_DEG = -50.0
_SAMPLES, _CELLS = 20_000, 32


def why_no_aeroplane(triangles: Floats, layout: SurfaceLayout) -> str | None:
    """The reason, in words that follow "it is no aeroplane:". None for an aeroplane."""
    low, high = bounding_box(triangles)
    wing, length = layout.wing, float(high[AFT] - low[AFT])
    if not layout.fins and _is_symmetric_fore_and_aft(triangles, layout):
        return "no nose or tail was found (from above it looks the same both ways, as a plate or a multirotor does)"
    if not (layout.fins or layout.tailplane or layout.canard):  # so it could only be a flying wing
        if _is_base(wing, low, high):
            return "no wing was found, only a flat base under something tall, and no tail"
        if _is_lopsided_sheet(triangles, low, high):
            return "no pair of wings was found (it is a flat sheet whose left and right differ)"
    if _is_rotor(wing, low, high):
        return "no wing was found, only what look like rotor blades or arms, which are too narrow to be one"
    at_an_end = abs((wing.quarter_chord[AFT] - low[AFT]) / length - 0.5) > 0.36
    if (
        sum(2 * each.area for each in layout.wings)
        < (_MIN_WING_AREA_AT_AN_END if at_an_end else _MIN_WING_AREA) * length**2
    ):
        return "no wing was found (the largest thin, level part is far too small to carry it)"
    return None


def _is_rotor(wing: LiftingSurface, low: Floats, high: Floats) -> bool:
    """Whether the "wing" is a rotor. Only a sailplane's wing is as slender, and its span is far above its length."""
    if wing.sweep_deg < _MAX_FORWARD_SWEEP_DEG:
        return True
    up, length = wing.quarter_chord[UP], high[AFT] - low[AFT]
    is_outermost = min(high[UP] - up, up - low[UP]) < 0.2 * (high[UP] - low[UP])
    slenderness = 2 * wing.span / wing.mean_chord / math.cos(math.radians(wing.sweep_deg)) ** 2
    inner, outer = wing.at(wing.span * np.array([0.35, 0.75]))[1]
    is_plank = outer > 0.9 * inner
    limit = 11.0 if is_plank and is_outermost else 15.0 if is_plank else 26.0
    return bool(slenderness > limit and 2 * wing.span < 1.45 * length)


def _is_base(wing: LiftingSurface, low: Floats, high: Floats) -> bool:
    """Whether it is the flat base of something tall. A flying wing on a stand has its wing at the top."""
    _, width, height = high - low
    return bool(height > 0.5 * width and wing.quarter_chord[UP] - low[UP] < 0.25 * height)


def _is_lopsided_sheet(triangles: Floats, low: Floats, high: Floats) -> bool:
    _, width, height = high - low
    if height > 0.005 * width:
        return False
    shadow = _plan_silhouette(triangles)
    return bool((shadow & shadow[:, ::-1]).sum() < 0.9 * shadow.sum())


def _is_symmetric_fore_and_aft(triangles: Floats, layout: SurfaceLayout) -> bool:
    has_tail = any(tail and tail.area < 0.6 * layout.wing.area for tail in (layout.tailplane, layout.canard))
    if has_tail and len(layout.wings) == 1:
        return False
    shadow = _plan_silhouette(triangles)
    return bool((shadow & shadow[::-1]).sum() > 0.88 * shadow.sum())


def _plan_silhouette(triangles: Floats) -> Bools:
    """An occupancy grid of the shape seen from above, indexed [aft, right]."""
    points = sample_surface(triangles, _SAMPLES)[0]
    return np.histogram2d(points[:, AFT], points[:, RIGHT], bins=_CELLS)[0] > 0
