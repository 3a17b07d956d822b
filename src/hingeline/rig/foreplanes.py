"""Pitch controls ahead of the wing, whose trailing edges go down with the stick back whatever they are called."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.part import Part
from hingeline.shape.clipping import folded, within
from hingeline.shape.moments import area_vectors, box, centroid
from hingeline.shape.slices import AFT, RIGHT, UP

TAIL_CONTROLS = ("elevator", "elevon", "stabilator")
_LEAST_BEHIND = 0.5
"""The planform behind a foreplane's control, over that ahead of it. A tandem has about 1, and a wing's elevon 0.2."""


def is_on_foreplane(triangles: Floats, airframe: Airframe) -> bool:
    """Whether a control is ahead of the middle of the planform, and has a wing behind it.

    The second tells it from the inner elevon of a swept flying wing, which may be as far forward.
    """
    if not airframe.frame.is_aircraft or not len(triangles) or centroid(triangles)[AFT] >= airframe.planform_aft:
        return False
    (front, inner, _), (back, outer, _) = box(folded(triangles))
    whole = airframe.triangles(airframe.own)
    abreast = within(folded(whole), RIGHT, 0.5 * (inner + outer), outer)
    behind, ahead = _plan_area(within(abreast, AFT, start=back)), _plan_area(within(abreast, AFT, end=front))
    return behind > _LEAST_BEHIND * ahead or _plan_area(within(whole, AFT, end=back)) < 0.25 * _plan_area(whole)


def with_canards(airframe: Airframe, parts: Sequence[Part]) -> list[Part]:
    """For the parts whose kind was declared, and so was not checked against the geometry."""

    def is_canard(part: Part) -> bool:
        is_declared = part.kind in TAIL_CONTROLS and part.source != "name"
        return is_declared and is_on_foreplane(airframe.triangles(airframe.with_descendants(part.nodes)), airframe)

    return [replace(part, kind="canard") if is_canard(part) else part for part in parts]


def _plan_area(triangles: Floats) -> float:
    return float(np.abs(area_vectors(triangles)[:, UP]).sum())
