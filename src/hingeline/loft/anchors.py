"""Points inside the airframe, to which legs and pylons attach and into which wheels retract."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.loft.fuselage import LoftedFuselage
from hingeline.loft.mesh import MIRROR, unit_or_up
from hingeline.loft.skin import LoftedSurface

_ACROSS_FUSELAGE = [(0.0, 0.0), (0.0, -0.35), (0.0, -0.7), (0.0, 0.7)] + [
    (side * outward, upward)
    for side in (-1, 1)
    for outward, upward in [(0.35, 0), (0.3, -0.4), (0.55, -0.6), (0.75, 0)]
]
"""Fractions of a section's half-width and half-height."""


@dataclass(frozen=True, eq=False)
class AnchorPoints:
    points: Floats
    room: Floats
    """Roughly how far each point is from the skin."""

    def nearest(self, point: Floats) -> Floats:
        nearest: Floats = self.points[np.linalg.norm(self.points - point, axis=1).argmin()].copy()
        return nearest

    def stowage(self, pivot: Floats, reach: float, radius: float) -> Floats:
        """The best place to stow a wheel on a leg of length `reach`. A wheel that swings sideways lies flat."""
        offsets = self.points - pivot
        edge_on = np.hypot(unit_or_up(offsets)[:, 0], unit_or_up(offsets)[:, 2])
        miss = np.abs(np.linalg.norm(offsets, axis=1) - reach)
        rise = np.maximum(offsets[:, 2], 0.0)  # swung above its pivot, a leg breaks through the skin
        place: Floats = self.points[(self.room - radius * np.maximum(edge_on, 0.35) - miss - 0.5 * rise).argmax()]
        return place

    def with_line(self, start: Floats, end: Floats, room: float) -> "AnchorPoints":
        line = np.linspace(start, end, 20)
        return AnchorPoints(np.concatenate([self.points, line]), np.concatenate([self.room, np.full(len(line), room)]))


def anchor_points(body: LoftedFuselage | None, lofted_surfaces: Sequence[LoftedSurface]) -> AnchorPoints:
    points, room = [], []
    if body:
        aft = body.nose + body.length * np.linspace(0.02, 0.98, 200)
        up, half_width, half_height, _ = body.section(aft)
        for outward, upward in _ACROSS_FUSELAGE:
            points.append(np.column_stack([aft, outward * half_width, up + upward * half_height]))
            room.append(np.minimum(half_width, half_height) * (1 - np.hypot(outward, upward)))
    for lofted in lofted_surfaces:
        spans, chords = np.linspace(0.0, 0.97, 100), np.linspace(0.15, 0.55, 9)
        inside = lofted.points(spans, chords, lofted.sense * 0.8 * lofted.surface.aerofoil.camber).reshape(-1, 3)
        depth = np.interp(spans, lofted.shares, lofted.chords).repeat(len(chords)) * lofted.surface.aerofoil.thickness
        points += [inside, inside * MIRROR] if lofted.surface.mirrored else [inside]
        room += [0.45 * depth] * (2 if lofted.surface.mirrored else 1)
    return AnchorPoints(np.concatenate(points), np.concatenate(room))
