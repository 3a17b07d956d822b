"""Where a control is to be cut. Its own axes are aft, outward along the surface, and out of the upper skin."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.part import Part

X, SPAN, HEIGHT = 0, 1, 2
Build = Literal["trailing", "leading", "whole", "plate", "split"]


@dataclass(frozen=True, eq=False)
class Site:
    part: Part
    """All but its nodes and its hinge."""
    build: Build
    axes: Floats
    """Rows, on the drawing. They may be left-handed. A rising value takes a trailing edge toward minus the third."""
    leading_edges: Floats
    """(n, 3), from the surface's root to its tip, in the site's axes."""
    chords: Floats
    span: tuple[float, float]
    """Its ends, along the second axis."""
    shares: tuple[float, float]
    """Its front and its back, as shares of the chord."""

    @property
    def reaches_tip(self) -> bool:
        root, tip = self.leading_edges[[0, -1], SPAN]
        return bool(self.span[1] > tip - 0.005 * (tip - root))

    def shares_surface(self, other: "Site") -> bool:
        return np.array_equal(self.axes, other.axes) and np.array_equal(self.leading_edges, other.leading_edges)

    def is_like(self, other: "Site") -> bool:
        """Whether it is the same control, on either side."""
        is_placed_alike = np.allclose(self.span, other.span) and self.shares == other.shares
        return is_placed_alike and np.array_equal(self.chords, other.chords)

    def outline(self, stations: Floats) -> tuple[Floats, Floats, Floats]:
        """The leading edge's place aft, its height, and the chord."""
        aft, along, height = self.leading_edges.T
        front, level, chord = (np.interp(stations, along, column) for column in (aft, height, self.chords))
        return front, level, chord

    def scale(self, stations: Floats) -> Floats:
        """The chord, but never as short as at a pointed tip. Margins are shares of it."""
        middle = self.outline(np.linspace(*self.span, 5))[2].mean()
        scale: Floats = np.maximum(np.interp(stations, self.leading_edges[:, SPAN], self.chords), 0.6 * middle)
        return scale

    def box(self) -> Floats:
        """(2, 3), on the drawing: holds all that may bear on the cut."""
        stations = np.linspace(*self.span, 17)
        (front, level, chord), room = self.outline(stations), 0.3 * self.scale(stations)
        corners = [
            np.column_stack([front + share * chord + along * room, stations + out * room, level + up * room])
            for share, along in zip(self.shares, (-0.4 if self.shares[0] else -1.0, 1.0), strict=True)
            for out in (-0.1, 1.0 if self.reaches_tip else 0.1)
            for up in (-1, 1)
        ]
        points = np.concatenate(corners) @ self.axes
        return np.array([points.min(axis=0), points.max(axis=0)])
