"""A tailplane and a fin for a mesh that has none, or whose own are blocks too thick to be measured as aerofoils.

Their areas follow from tail volume coefficients, recalled from Raymer's table 6.4.
"""

import math

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import AFT, RIGHT, UP

_TAILPLANE_VOLUME, _FIN_VOLUME = 0.5, 0.05
_TAILPLANE_ASPECT, _FIN_ASPECT = 3.5, 1.3
_MAX_AREA_SHARE = 0.25  # of the wings'
_THICKNESS = 0.1


def assumed_tailplane(shape: MeasuredShape) -> LiftingSurface | None:
    if not shape.lacks_tailplane:
        return None
    area = _area(shape, _TAILPLANE_VOLUME * shape.layout.wing.mean_chord)
    chord = math.sqrt(area / _TAILPLANE_ASPECT)
    return _rectangle(np.array([shape.tail - chord, 0.0, _axis_up(shape)]), RIGHT, 0.5 * area / chord, chord)


def assumed_fin(shape: MeasuredShape) -> LiftingSurface | None:
    """Where none was found, for an assumed tailplane, or to carry one that is well above the fuselage."""
    layout, body = shape.layout, shape.body
    if layout.fins or body is None:
        return None
    area, up = _area(shape, _FIN_VOLUME * shape.span), _axis_up(shape)
    if (tailplane := layout.tailplane) and (height := tailplane.leading_edges[0, UP] - up) > np.median(body.heights):
        back = tailplane.leading_edges[0, AFT] + 0.5 * tailplane.chords[0]
    elif shape.lacks_tailplane:
        height, back = math.sqrt(area * _FIN_ASPECT), shape.tail
    else:
        return None
    return _rectangle(np.array([back - area / height, 0.0, up]), UP, height, area / height)


def _area(shape: MeasuredShape, volume_length: float) -> float:
    """`volume_length` is the volume coefficient times its reference length."""
    wings = shape.layout.wings
    arm = 0.85 * (shape.tail - float(wings[0].quarter_chord[AFT]))
    return sum(2 * wing.area for wing in wings) * min(volume_length / arm, _MAX_AREA_SHARE)


def _axis_up(shape: MeasuredShape) -> float:
    return float(np.median(shape.body.up) if shape.body else shape.layout.wing.quarter_chord[UP])


def _rectangle(root: Floats, span_axis: int, span: float, chord: float) -> LiftingSurface:
    edges = np.array([root, root + span * np.eye(3)[span_axis]])
    return LiftingSurface(span_axis, edges, np.full(2, chord), np.zeros(2), float(root[span_axis]), _THICKNESS, None)
