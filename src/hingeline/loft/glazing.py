"""Windows and canopies, as given or as suits the fuselage's size."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from hingeline.aircraft.description import Appearance, Canopy
from hingeline.common.arrays import Floats
from hingeline.loft.hull import Hull
from hingeline.loft.mesh import AFT, NOTHING, RIGHT, UP, Mesh, Paint, flat_quads, joined, sheet, smooth_normals
from hingeline.loft.painting import beyond, painted
from hingeline.loft.solids import oval

_AIRLINER_WIDTH_M = 1.6
_AIRLINER_ROUNDNESS = 0.85
"""Wider than that and at least this tall for its width, a fuselage holds a cabin, not a cockpit."""
_SEAT_PITCH_M = 0.8
_ALONG_CANOPY = np.array([0.0, 0.02, 0.06, 0.12, 0.18, 0.24, 0.255, 0.33, 0.42, 0.52, 0.62, 0.7, 0.8, 0.9, 0.96, 1.0])


def glazed(half: Mesh, hull: Hull, appearance: Appearance, has_cabin: bool) -> tuple[Mesh, Mesh]:
    """The whole fuselage, from its right half, and its canopy."""
    windows, canopy = [np.array(window, np.float64) for window in appearance.windows or ()], appearance.canopy
    if appearance.windows is None and canopy is None:
        width, height = 2 * hull.half_width.max(), 2 * hull.half_height.max()
        if has_cabin and width > _AIRLINER_WIDTH_M and height > _AIRLINER_ROUNDNESS * width:
            windows, half = [_flight_deck(hull)], joined([half, _portholes(hull)])
        else:
            canopy = _likely_canopy(hull)
    for window in windows:
        half = _with_window(half, window)
    if canopy and canopy.cockpit:
        half = _with_dark_deck(half, hull, canopy)
    return half.with_twin(), bubble(canopy, hull.top) if canopy else NOTHING


def _with_window(mesh: Mesh, corners: Floats) -> Mesh:
    corners = np.insert(corners, 1, 0.0, axis=1)
    following = np.roll(corners, -1, axis=0)
    inward = np.cross(following - corners, RIGHT)
    inward *= np.sign(((corners.mean(axis=0) - corners) * inward).sum(axis=1, keepdims=True))
    return painted(mesh, Paint.GLASS, [beyond(*edge) for edge in zip(corners, inward, strict=True) if edge[1].any()])


def _with_dark_deck(half: Mesh, hull: Hull, canopy: Canopy) -> Mesh:
    """The fuselage under clear glass, where the livery would dazzle the pilot."""
    aft, half_width, _ = _plan(canopy)
    rim = np.column_stack([aft, half_width, np.zeros(len(aft))])[[0, 1, 3, 5, 8, 11, 13, 15]]
    edges = [beyond(start, np.cross(end - start, UP)) for start, end in pairwise(rim)]
    return painted(half, Paint.DECK, [beyond(hull.section(aft.mean())[0] * UP, UP), *edges])


def _flight_deck(hull: Hull) -> Floats:
    radius, centre = hull.half_height.max(), hull.up[hull.half_height.argmax()]
    sill, brow = centre + 0.2 * radius, centre + 0.48 * radius
    front, back = np.interp([sill, brow], np.maximum.accumulate(hull.up + hull.half_height), hull.aft)
    back += 0.4 * radius
    return np.array([(front - radius, sill), (back + 0.1 * radius, sill), (back, brow), (front - radius, brow)])


def _portholes(hull: Hull) -> Mesh:
    """Flat panes that stand just proud of the skin: cutting in so many would take too long."""
    cabin = hull.aft[hull.half_width > 0.93 * hull.half_width.max()]
    aft = np.arange(cabin[0] + 2 * _SEAT_PITCH_M, cabin[-1], max(_SEAT_PITCH_M, hull.length / 100))[:, None]
    across, upward = (
        np.array([[-0.13, -0.13, 0.13, 0.13], [-0.13, -0.07, 0.07, 0.13], [-0.07, -0.13, 0.13, 0.07]]),
        np.array([[-0.11, 0.11, 0.11, -0.11], [0.11, 0.18, 0.18, 0.11], [-0.18, -0.11, -0.11, -0.18]]),
    )
    centre, half_width, half_height, exponent = hull.section(aft + across.ravel())
    up = hull.up[hull.half_width.argmax()] + 0.25 * hull.half_height.max() + upward.ravel()
    height = np.minimum(np.abs(up - centre) / half_height, 1.0)
    right = half_width * (1 - height**exponent) ** (1 / exponent) + 0.012
    corners = np.stack(np.broadcast_arrays(aft + across.ravel(), right, up), axis=-1)
    return flat_quads(corners.reshape(-1, 4, 3), Paint.GLASS)


def _likely_canopy(hull: Hull) -> Canopy:
    roomy = float(hull.aft[np.argmax(hull.half_height >= 0.75 * hull.half_height.max())])
    front = float(np.clip(roomy, hull.nose + 0.08 * hull.length, hull.nose + 0.2 * hull.length))
    length = 0.26 * hull.length
    width = 1.5 * float(hull.section(front + 0.4 * length)[1])
    width = min(width, 0.4 * length)
    return Canopy(
        aft_m=(front, front + length), width_m=width, top_m=float(hull.top(front + 0.4 * length)) + 0.45 * width
    )


def _plan(canopy: Canopy) -> tuple[Floats, Floats, Floats]:
    """At each of its frames: how far aft it is, its half-width, and its share of the full height."""
    aft = canopy.aft_m[0] + _ALONG_CANOPY * (canopy.aft_m[1] - canopy.aft_m[0])
    fullness = np.sin(np.pi * _ALONG_CANOPY**0.8).clip(0.0).round(12)
    return aft, canopy.width_m / 2 * fullness**0.5, fullness


def bubble(canopy: Canopy, deck: Callable[[Floats, Floats], Floats]) -> Mesh:
    """A framed teardrop. Its rim lies on the deck, whose height is a function of aft and right."""
    along, (aft, half_width, fullness) = _ALONG_CANOPY, _plan(canopy)
    sill = deck(aft, half_width) - 0.03 * canopy.width_m
    spine = np.interp(along, [0.0, 1.0], deck(aft[[0, -1]], np.zeros(2)))
    crown = np.maximum(spine + (canopy.top_m - np.interp(0.42, along, spine)) * fullness, sill)
    upward, outward = oval(40)
    up = sill[:, None] + (crown - sill)[:, None] * np.where(upward > 0, upward, 0.4 * upward)
    grid = aft[:, None, None] * AFT + (half_width[:, None] * outward)[..., None] * RIGHT + up[..., None] * UP
    above_sill, normals = upward[:-1] + upward[1:] > 0, smooth_normals(grid, closed=True)
    glass = ((along[:-1] != 0.24) & (along[:-1] < 0.7))[:, None] & above_sill
    if not canopy.cockpit:
        return sheet(grid, np.where(glass, Paint.GLASS, Paint.BODY), normals)
    lining = sheet(grid, (above_sill & ~glass) * Paint.BLACK, normals).inside_out()
    return joined([sheet(grid, np.where(glass, Paint.CLEAR, above_sill * Paint.BODY), normals), lining])
