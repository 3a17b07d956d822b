"""Draw a control's ends in, past what meets them: a fairing, the fuselage, a winglet or a T-tail's other half."""

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.cutting.site import HEIGHT, SPAN, X
from hingeline.rig.cutting.skin import Skin
from hingeline.shape.moments import area_vectors
from hingeline.shape.slices import slice_triangles

_TOUCHING = (0.04, 0.15)
"""In chords: through the skin, and past the edges."""
# As shares of the control's span.
_MOST_DRAWN_IN, _GAP, _CLEARANCE = 0.25, 0.06, 0.015
_SAMPLES = np.array([(a, b, 5 - a - b) for a in range(6) for b in range(6 - a)]) / 5
"""Barycentric places all over a triangle."""


def clear_span(skin: Skin, others: Floats, takes_tip: bool) -> tuple[float, float]:
    """`others` are the triangles within the control's planes that are no part of it."""
    (inner, outer), (front, back) = skin.span, skin.site.shares
    length, chord = outer - inner, (back - front) * float(skin.site.scale(np.mean(skin.span, keepdims=True))[0])
    samples, areas = _SAMPLES @ others, np.linalg.norm(area_vectors(others), axis=1)
    through, past = skin.distance(samples)
    is_touching, walls = (through < _TOUCHING[0]) & (past < _TOUCHING[1]), _crossings(skin, others)
    drawn_in = []
    for end, inward, is_free in ((inner, 1.0, False), (outer, -1.0, takes_tip)):
        from_end = np.maximum((samples[..., SPAN] - end) * inward / length, 0.0)
        is_there = is_touching & (from_end < _MOST_DRAWN_IN)
        shares = np.sort(np.append(from_end[is_there], [0.0, 1.0]))
        reach = shares[(np.diff(shares) > (_MOST_DRAWN_IN if is_free else _GAP)).argmax()]
        is_wire = areas[(is_there & (from_end <= reach)).any(axis=1)].sum() < 0.02 * length * chord
        reaches = [] if is_wire else [reach]
        walls_from_end = ((walls[..., SPAN] - end) * inward / length).max(axis=1)
        is_near = walls_from_end < _MOST_DRAWN_IN
        if (is_free or end == inner) and np.ptp(walls[is_near, :, X], axis=1).sum() > 0.5 * chord:
            reaches.append(max(walls_from_end[is_near].max(), 0.0))
        drawn_in.append(float(max(reaches) + _CLEARANCE) * length if reaches else 0.0)
    return inner + drawn_in[0], outer - drawn_in[1]


def _crossings(skin: Skin, triangles: Floats) -> Floats:
    """(n, 2, 2): the segments in which they pass through the middle of the surface, as seen from above."""
    _, lower, upper = skin.at(triangles)
    levelled = triangles.copy()
    levelled[..., HEIGHT] -= (lower + upper) / 2
    (segments,) = slice_triangles(levelled, HEIGHT, np.zeros(1))
    front, _, chord = skin.site.outline(segments[..., SPAN])
    crossings: Floats = segments[(segments[..., X] < front + chord).any(axis=1)]
    return crossings
