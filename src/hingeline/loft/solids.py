"""Round things: whatever is a row of ovals."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from hingeline.common.arrays import Floats, Triple
from hingeline.loft.mesh import AFT, RIGHT, Mesh, Paint, flat_quads, joined, sheet, smooth_normals, unit

Profile = Sequence[tuple[float, float]] | Floats
"""Pairs of (distance along the axis, radius). The solid lies between them and the axis when they run along it."""


def oval(sides: int, exponent: float | Floats = 2.0) -> tuple[Floats, Floats]:
    """The two coordinates round a unit superellipse, from (1, 0) by way of (0, 1) and back to the start."""
    angles = np.linspace(0.0, 2 * np.pi, sides + 1)
    cos, sin = np.cos(angles).round(15), np.sin(angles).round(15)
    radius = (np.abs(cos) ** exponent + np.abs(sin) ** exponent) ** (-1 / exponent)
    return radius * cos, radius * sin


def rings(centres: Floats, first: Floats, second: Floats, paint: Paint, sides: int, exponent: float = 2.0) -> Mesh:
    """A skin over ovals with these half-axes. It faces outward where the centres run along second × first."""
    cos, sin = oval(sides, exponent)
    grid = centres[:, None] + first[:, None] * cos[:, None] + second[:, None] * sin[:, None]
    return sheet(grid, paint, smooth_normals(grid, closed=True))


def across(axis: Floats) -> Floats:
    """A unit vector square to the axis, as nearly aft as can be."""
    guide = AFT if abs(axis @ AFT) < 0.99 else RIGHT
    return unit(guide - axis * (guide @ axis))


def lathe(origin: Floats, axis: Floats, profile: Profile, paint: Paint, sides: int = 20) -> Mesh:
    along, radii = np.asarray(profile).T[:, :, None]
    first = across(axis)
    return rings(origin + along * axis, radii * first, radii * np.cross(first, axis), paint, sides)


def dome(length: float, radius: float, steps: int = 6) -> Floats:
    """The profile of half an ellipsoid, from its tip at -length to its rim at 0."""
    angles = np.linspace(0.0, np.pi / 2, steps + 1)
    return np.column_stack([-length * np.cos(angles), radius * np.sin(angles)])


def rod(start: Floats, end: Floats, chords: tuple[float, float], thickness: float, paint: Paint) -> Mesh:
    """A closed bar of oval section. Its chord runs aft, and `thickness` is a share of it."""
    axis = unit(end - start)
    first = across(axis)
    second = np.cross(first, axis) * thickness
    centres, halves = np.array([start, start, end, end]), np.array([0.0, *chords, 0.0])[:, None] / 2
    spans = (slice(0, 2), slice(1, 3), slice(2, 4))
    return joined(rings(centres[span], halves[span] * first, halves[span] * second, paint, 10) for span in spans)


def block(low: Triple, high: Triple, paint: Paint) -> Mesh:
    """A box between two corners."""
    corners = np.array(list(product(*zip(low, high, strict=True))))
    faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return flat_quads(corners[faces], paint)
