"""Points inside the airframe, for legs and pylons to reach for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.aircraft.loft.hull import Hull
from hingeline.aircraft.loft.mesh import MIRROR
from hingeline.aircraft.loft.skin import Panel
from hingeline.arrays import Floats


@dataclass(frozen=True, eq=False)
class Skeleton:
    points: Floats
    room: Floats
    """Roughly how far each point is from the skin."""

    def nearest(self, point: Floats) -> Floats:
        nearest: Floats = self.points[np.linalg.norm(self.points - point, axis=1).argmin()].copy()
        return nearest

    def roomiest(self, centre: Floats, reach: float) -> Floats:
        """The best place for something on an arm of this reach to fold away into."""
        miss = np.abs(np.linalg.norm(self.points - centre, axis=1) - reach)
        roomiest: Floats = self.points[(self.room - 2 * miss).argmax()]
        return roomiest

    def with_line(self, start: Floats, end: Floats, room: float) -> "Skeleton":
        line = np.linspace(start, end, 20)
        return Skeleton(np.concatenate([self.points, line]), np.concatenate([self.room, np.full(len(line), room)]))


def skeleton_of(hull: Hull | None, panels: Sequence[Panel]) -> Skeleton:
    points, room = [], []
    if hull:
        aft = hull.nose + hull.length * np.linspace(0.02, 0.98, 200)
        up, half_width, half_height, _ = hull.section(aft)
        for outward, upward in [(0, 0), (0, -0.7), (0, 0.7), (0.55, -0.6), (-0.55, -0.6), (0.75, 0), (-0.75, 0)]:
            points.append(np.column_stack([aft, outward * half_width, up + upward * half_height]))
            room.append(np.minimum(half_width, half_height) * (1 - np.hypot(outward, upward)))
    for panel in panels:
        spans, chords = np.linspace(0.0, 0.97, 100), np.linspace(0.15, 0.55, 9)
        inside = panel.points(spans, chords, panel.sense * 0.8 * panel.surface.aerofoil.camber).reshape(-1, 3)
        depth = np.interp(spans, panel.shares, panel.chords).repeat(len(chords)) * panel.surface.aerofoil.thickness
        points += [inside, inside * MIRROR] if panel.surface.mirrored else [inside]
        room += [0.45 * depth] * (2 if panel.surface.mirrored else 1)
    return Skeleton(np.concatenate(points), np.concatenate(room))
