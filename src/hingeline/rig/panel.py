"""Measure a flat panel: its edges, and what lies ahead of and behind it."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.airframe import Airframe
from hingeline.rig.motion import unit
from hingeline.shape.clipping import folded, in_box
from hingeline.shape.moments import areas, box, centroid, covariance
from hingeline.shape.slices import envelope, hits, slice_triangles

_STATIONS = 15
_PROBES = np.array([0.12, 0.3, 0.5])
"""How far beyond an edge, in chords, to look for more of the airframe."""


class Line(NamedTuple):
    """In [aft, right, up]. The direction has unit length."""

    point: Floats
    direction: Floats


class Neighbours(NamedTuple):
    ahead: float
    behind: float
    """The share of the strip beyond that edge which the airframe fills."""
    backed: float
    """The share of its stations at which more skin lies over or under its aft edge, as a wing does under a spoiler."""
    proud: float
    """How far the panel lies from the middle of the skin round it, along its normal, in chords."""


class Panel:
    """Its own axes are aft, along its span, and normal to it. Of a panel on both sides, the right half is measured."""

    def __init__(self, triangles: Floats, *, both_sides: bool = False) -> None:
        self.both_sides = both_sides
        self.triangles = folded(triangles) if both_sides else triangles
        self.area = float(areas(self.triangles).sum())
        self.centre = centroid(self.triangles)
        spread = covariance(self.triangles)
        variances, principal = np.linalg.eigh(spread)
        self.thickness, self.width, self.length = np.sqrt(12.0 * np.maximum(variances, 0.0)).tolist()
        self.facing: Floats = principal[:, 0]
        right, up = np.linalg.eigh(spread[1:, 1:])[1][:, 1]
        flip = np.sign(right if abs(right) > abs(up) else up)
        self.axes = np.array([[1.0, 0.0, 0.0], [0.0, right * flip, up * flip], [0.0, -up * flip, right * flip]])
        self.cant_deg = float(np.degrees(np.arctan2(abs(up), abs(right))))
        """0 where it lies flat and 90 where it stands upright."""

    @cached_property
    def sections(self) -> Floats:
        """Rows of station, front, back, and the level of its middle at the front and at the back."""
        own = self.triangles @ self.axes.T
        root, tip = own[..., 1].min(), own[..., 1].max()
        stations = root + (tip - root) * (np.arange(_STATIONS) + 0.5) / _STATIONS
        rows = []
        for station, segments in zip(stations, slice_triangles(own, 1, stations), strict=True):
            if len(segments) and (chord := np.ptp(segments[..., 0])) > 1e-6 * self.length:
                front = segments[..., 0].min()
                low, high = envelope(*hits(segments, front + chord * np.array([0.08, 0.92])), 2)
                middles = np.nan_to_num(0.5 * (low + high), nan=0.5 * (segments[..., 1].min() + segments[..., 1].max()))
                rows.append([station, front, front + chord, *middles])
        return np.array(rows).reshape(-1, 5)

    @cached_property
    def chord(self) -> float:
        return float(np.median(self.sections[:, 2] - self.sections[:, 1]))

    @cached_property
    def span_direction(self) -> Floats:
        """Along its forward edge, swept as that is."""
        return self.edge().direction if len(self.sections) >= 3 and not self.both_sides else self.axes[1]

    def edge(self, *, aft: bool = False) -> Line:
        """The line that most of the forward or aft edge lies on, so that a horn balance or a raked end is ignored."""
        stations, along, levels = self.sections[:, [0, 2, 4] if aft else [0, 1, 3]].T
        first, second = np.triu_indices(len(stations), 1)
        slopes = (along[second] - along[first]) / (stations[second] - stations[first])
        misses = np.abs(along - along[first, None] - slopes[:, None] * (stations - stations[first, None]))
        tolerance = 0.08 * self.chord
        # A raked end of a broad, short panel can be longer than its hinge, but is swept far more.
        costs = np.minimum(misses, tolerance).sum(axis=1) / tolerance + _STATIONS * (np.abs(slopes) > 2.0)
        on_line = misses[costs.argmin()] <= tolerance
        return self._line(stations[on_line], along[on_line], levels[on_line])

    def quarter_chord(self) -> Line:
        """Square to the stream, through the quarter point of the mean aerodynamic chord."""
        stations, front, back, front_level, back_level = self.sections.T
        pivot = np.average(0.75 * front + 0.25 * back, weights=back - front)
        return self._line(stations, np.full(len(stations), pivot), 0.75 * front_level + 0.25 * back_level)

    def _line(self, stations: Floats, along: Floats, levels: Floats) -> Line:
        points = np.column_stack([along, stations, levels])
        middle = points.mean(axis=0)
        point, direction = middle @ self.axes, unit((stations - middle[1]) @ (points - middle)) @ self.axes
        if self.both_sides:
            return Line(point * [1.0, 0.0, 1.0], np.array([0.0, 1.0, 0.0]))
        return Line(point, direction)

    def neighbours(self, airframe: Airframe, without: Collection[int]) -> Neighbours:
        region = box(self.triangles) + 1.5 * self.chord * np.array([[-1.0], [1.0]])
        around = in_box(airframe.near(region, without), *region) @ self.axes.T
        sections = self.sections[1::2] if len(self.sections) > 8 else self.sections
        ahead, behind, backed, offsets = [], [], [], []
        slices = slice_triangles(around, 1, sections[:, 0])
        for (_, front, back, front_level, back_level), segments in zip(sections, slices, strict=True):
            chord = max(back - front, 0.5 * self.chord)
            columns = np.concatenate([front - chord * _PROBES[::-1], back + chord * _PROBES])
            column, levels = hits(segments, columns)
            gaps = (np.where(column < len(_PROBES), front_level, back_level) - levels) / chord
            filled = np.isin(np.arange(len(columns)), column[np.abs(gaps) < 0.6])
            ahead.append(filled[: len(_PROBES)].mean())
            behind.append(filled[len(_PROBES) :].mean())
            beneath = hits(segments, np.array([back - 0.1 * chord]))[1]
            backed.append((np.abs(beneath - back_level) < 1.5 * chord).any())
            low, high = envelope(column[np.abs(gaps) < 1.5], gaps[np.abs(gaps) < 1.5], len(columns))
            offsets += [offset for offset in 0.5 * (low + high) if not np.isnan(offset)]
        return Neighbours(
            *(float(np.median(np.array(each or [0.0], float))) for each in (ahead, behind, backed, offsets))
        )
