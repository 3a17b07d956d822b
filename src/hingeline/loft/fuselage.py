"""Loft the fuselage through its stations, with its windows, canopy and livery."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from hingeline.aircraft.description import Appearance, Canopy, Station
from hingeline.common.arrays import Floats
from hingeline.loft.mesh import (
    AFT,
    NO_MESH,
    RIGHT,
    UP,
    Border,
    Paint,
    PaintedMesh,
    flat_quads,
    grid_mesh,
    half_space,
    join_meshes,
    painted,
    smooth_normals,
    superellipse,
)

_RINGS = 34
_SIDES = 32
_CAP_ANGLES = np.radians([0.0, 30.0, 55.0, 75.0])
_CAP_LENGTH = 0.3
"""How far a blunt end bulges past its station, as a fraction of its smaller radius."""

_AIRLINER_WIDTH_M = 1.6
_AIRLINER_ROUNDNESS = 0.85
"""A fuselage wider than the width above, with at least this height over width, gets cabin windows."""
_SEAT_PITCH_M = 0.8
_ALONG_CANOPY = np.array([0.0, 0.02, 0.06, 0.12, 0.18, 0.24, 0.255, 0.33, 0.42, 0.52, 0.62, 0.7, 0.8, 0.9, 0.96, 1.0])


class LoftedFuselage:
    """Superellipses along the centreline. `aft`, `up`, `half_width` and `half_height` have one value per ring."""

    def __init__(self, stations: Sequence[Station], boxiness: float) -> None:
        aft, up, width, height = np.array([(s.aft_m, s.up_m, s.width_m, s.height_m) for s in stations]).T
        self.nose, self.length = float(aft[0]), float(aft[-1] - aft[0])
        radii = (width + height) / 4
        # A pointed nose is interpolated against a power of the distance, which rounds a stubby nose the most.
        power = 1.0 if radii[0] > 0.1 * radii[1] else float(np.clip(1 - radii[1] / (aft[1] - aft[0]), 0.5, 0.9))
        knots = ((aft - aft[0]) / self.length) ** power
        counts = np.ceil(np.diff(knots) * _RINGS).astype(int)
        steps = np.concatenate([[0.0], np.repeat(np.diff(knots) / counts, counts)]).cumsum()
        top, keel, half_width = _monotone_cubic(
            knots, np.column_stack([up + height / 2, up - height / 2, width / 2]), steps
        ).T
        lines = np.column_stack(
            [aft[0] + self.length * steps ** (1 / power), (top + keel) / 2, half_width, (top - keel) / 2]
        )
        lines[:, 2:] = np.maximum(lines[:, 2:], 1e-6 * self.length)
        lines = np.concatenate([_end_cap(lines[0], -1.0), lines, _end_cap(lines[-1], 1.0)[::-1]])
        self.aft, self.up, self.half_width, self.half_height = lines.T
        self.exponent: Floats = 2.0 + 2.0 * boxiness * self.half_width / self.half_width.max()

    def section(self, aft: float | Floats) -> Floats:
        """The centre's height, half-width, half-height and exponent."""
        lines = (self.up, self.half_width, self.half_height, self.exponent)
        return np.array([np.interp(aft, self.aft, line) for line in lines])

    def top(self, aft: float | Floats, right: float | Floats = 0.0) -> Floats:
        """The height of the upper skin; outboard of the fuselage, that of its centre."""
        up, half_width, half_height, exponent = self.section(aft)
        outboard = np.minimum(np.abs(right) / np.maximum(half_width, 1e-12), 1.0)
        return np.asarray(up + half_height * (1 - outboard**exponent) ** (1 / exponent))

    def holds(self, point: Floats) -> bool:
        """Whether the point is inside it."""
        up, half_width, *_ = self.section(point[0])
        alongside = self.aft[0] < point[0] < self.aft[-1] and abs(point[1]) < half_width
        return bool(alongside and abs(point[2] - up) < self.top(point[0], point[1]) - up)

    def right_half(self) -> PaintedMesh:
        upward, outward = superellipse(_SIDES, self.exponent[:, None])
        right, up = outward * self.half_width[:, None], self.up[:, None] + upward * self.half_height[:, None]
        grid = np.stack(np.broadcast_arrays(self.aft[:, None], right, up), axis=-1)
        half = slice(_SIDES // 2 + 1)
        return grid_mesh(grid[:, half], Paint.BODY, smooth_normals(grid, closed=True)[:, half])


def _end_cap(ring: Floats, outward: float) -> Floats:
    """The rings that close an end, from its tip inward."""
    cap = np.tile(ring, (len(_CAP_ANGLES), 1))
    cap[:, 0] += outward * _CAP_LENGTH * ring[2:].min() * np.cos(_CAP_ANGLES)
    cap[:, 2:] *= np.sin(_CAP_ANGLES)[:, None]
    return cap


def _monotone_cubic(knots: Floats, values: Floats, at: Floats) -> Floats:
    """Monotone interpolation (Fritsch and Butland, 1984). SciPy's takes longer to import than a whole loft."""
    widths = np.diff(knots)[:, None]
    secants = np.diff(values, axis=0) / widths
    before, after = secants[:-1], secants[1:]
    inner = np.divide(2 * before * after, before + after, out=np.zeros_like(before), where=before * after > 0)
    slopes = np.concatenate([secants[:1], inner, secants[-1:]])
    slopes[[0, -1]] = 1.5 * secants[[0, -1]] - 0.5 * slopes[[1, -2]]  # no curvature at the ends
    span = np.clip(np.searchsorted(knots, at) - 1, 0, len(widths) - 1)
    t = (at - knots[span])[:, None] / widths[span]
    bow = (1 - t) * (slopes[span] - secants[span]) - t * (slopes[span + 1] - secants[span])
    curve: Floats = values[span] + widths[span] * t * (secants[span] + (1 - t) * bow)
    return curve


def glazed(
    half: PaintedMesh, body: LoftedFuselage, appearance: Appearance, has_cabin: bool
) -> tuple[PaintedMesh, PaintedMesh]:
    """The whole fuselage with its windows, from its right half, and the canopy. What is not given is guessed."""
    windows, canopy = [np.array(window, np.float64) for window in appearance.windows or ()], appearance.canopy
    if appearance.windows is None and canopy is None:
        width, height = 2 * body.half_width.max(), 2 * body.half_height.max()
        if has_cabin and width > _AIRLINER_WIDTH_M and height > _AIRLINER_ROUNDNESS * width:
            windows, half = [_flight_deck_window(body)], join_meshes([half, _cabin_windows(body)])
        else:
            canopy = _default_canopy(body)
    for window in windows:
        half = _with_window(half, window)
    if canopy and canopy.cockpit:
        half = _with_dark_deck(half, body, canopy)
    return half.with_twin(), bubble_canopy(canopy, body.top) if canopy else NO_MESH


def _with_window(mesh: PaintedMesh, corners: Floats) -> PaintedMesh:
    corners = np.insert(corners, 1, 0.0, axis=1)
    following = np.roll(corners, -1, axis=0)
    inward = np.cross(following - corners, RIGHT)
    inward *= np.sign(((corners.mean(axis=0) - corners) * inward).sum(axis=1, keepdims=True))
    return painted(
        mesh, Paint.GLASS, [half_space(*edge) for edge in zip(corners, inward, strict=True) if edge[1].any()]
    )


def _with_dark_deck(half: PaintedMesh, body: LoftedFuselage, canopy: Canopy) -> PaintedMesh:
    """Paint the fuselage under a clear canopy in an anti-glare colour."""
    aft, half_width, _ = _canopy_plan(canopy)
    rim = np.column_stack([aft, half_width, np.zeros(len(aft))])[[0, 1, 3, 5, 8, 11, 13, 15]]
    edges = [half_space(start, np.cross(end - start, UP)) for start, end in pairwise(rim)]
    return painted(half, Paint.DECK, [half_space(body.section(aft.mean())[0] * UP, UP), *edges])


def _flight_deck_window(body: LoftedFuselage) -> Floats:
    radius, centre = body.half_height.max(), body.up[body.half_height.argmax()]
    sill, brow = centre + 0.2 * radius, centre + 0.48 * radius
    front, back = np.interp([sill, brow], np.maximum.accumulate(body.up + body.half_height), body.aft)
    back += 0.4 * radius
    return np.array([(front - radius, sill), (back + 0.1 * radius, sill), (back, brow), (front - radius, brow)])


def _cabin_windows(body: LoftedFuselage) -> PaintedMesh:
    """Flat panes just above the skin, since cutting in so many would take too long."""
    cabin = body.aft[body.half_width > 0.93 * body.half_width.max()]
    aft = np.arange(cabin[0] + 2 * _SEAT_PITCH_M, cabin[-1], max(_SEAT_PITCH_M, body.length / 100))[:, None]
    across, upward = (
        np.array([[-0.13, -0.13, 0.13, 0.13], [-0.13, -0.07, 0.07, 0.13], [-0.07, -0.13, 0.13, 0.07]]),
        np.array([[-0.11, 0.11, 0.11, -0.11], [0.11, 0.18, 0.18, 0.11], [-0.18, -0.11, -0.11, -0.18]]),
    )
    centre, half_width, half_height, exponent = body.section(aft + across.ravel())
    up = body.up[body.half_width.argmax()] + 0.25 * body.half_height.max() + upward.ravel()
    height = np.minimum(np.abs(up - centre) / half_height, 1.0)
    right = half_width * (1 - height**exponent) ** (1 / exponent) + 0.012
    corners = np.stack(np.broadcast_arrays(aft + across.ravel(), right, up), axis=-1)
    return flat_quads(corners.reshape(-1, 4, 3), Paint.GLASS)


def _default_canopy(body: LoftedFuselage) -> Canopy:
    roomy = float(body.aft[np.argmax(body.half_height >= 0.75 * body.half_height.max())])
    front = float(np.clip(roomy, body.nose + 0.08 * body.length, body.nose + 0.2 * body.length))
    length = 0.26 * body.length
    width = 1.5 * float(body.section(front + 0.4 * length)[1])
    width = min(width, 0.4 * length)
    return Canopy(
        aft_m=(front, front + length), width_m=width, top_m=float(body.top(front + 0.4 * length)) + 0.45 * width
    )


def _canopy_plan(canopy: Canopy) -> tuple[Floats, Floats, Floats]:
    """At each of the canopy's frames: its position aft, its half-width, and its fraction of the full height."""
    aft = canopy.aft_m[0] + _ALONG_CANOPY * (canopy.aft_m[1] - canopy.aft_m[0])
    fullness = np.sin(np.pi * _ALONG_CANOPY**0.8).clip(0.0).round(12)
    return aft, canopy.width_m / 2 * fullness**0.5, fullness


def bubble_canopy(canopy: Canopy, deck: Callable[[Floats, Floats], Floats]) -> PaintedMesh:
    """A framed teardrop. Its rim lies on the deck, whose height is a function of aft and right."""
    along, (aft, half_width, fullness) = _ALONG_CANOPY, _canopy_plan(canopy)
    sill = deck(aft, half_width) - 0.03 * canopy.width_m
    spine = np.interp(along, [0.0, 1.0], deck(aft[[0, -1]], np.zeros(2)))
    crown = np.maximum(spine + (canopy.top_m - np.interp(0.42, along, spine)) * fullness, sill)
    upward, outward = superellipse(40)
    up = sill[:, None] + (crown - sill)[:, None] * np.where(upward > 0, upward, 0.4 * upward)
    grid = aft[:, None, None] * AFT + (half_width[:, None] * outward)[..., None] * RIGHT + up[..., None] * UP
    above_sill, normals = upward[:-1] + upward[1:] > 0, smooth_normals(grid, closed=True)
    glass = ((along[:-1] != 0.24) & (along[:-1] < 0.7))[:, None] & above_sill
    if not canopy.cockpit:
        return grid_mesh(grid, np.where(glass, Paint.GLASS, Paint.BODY), normals)
    lining = grid_mesh(grid, (above_sill & ~glass) * Paint.BLACK, normals).inside_out()
    return join_meshes([grid_mesh(grid, np.where(glass, Paint.CLEAR, above_sill * Paint.BODY), normals), lining])


def fuselage_livery(mesh: PaintedMesh, body: LoftedFuselage) -> PaintedMesh:
    """A dark belly that rises toward the tail, under a pinstripe."""
    depth = float(np.sqrt(body.half_height.max() * body.half_width.max()))
    widest = int(body.half_width.argmax())
    low = min(body.up[widest], body.up[0]) - 0.36 * depth

    def above_line(lift: float) -> Border:
        def level(points: Floats) -> Floats:
            along = np.clip((points[:, 0] - body.nose) / body.length, 0.0, 1.0)
            return np.asarray(points[:, 2] - low - (body.up[-1] - low) * along**2.2 - lift * depth * (1 - 0.5 * along))

        return level

    def below_line(lift: float) -> Border:
        return lambda points: -above_line(lift)(points)

    mesh = painted(mesh, Paint.STRIPE, [below_line(0.0)])
    return painted(mesh, Paint.ACCENT, [above_line(0.06), below_line(0.17)])
