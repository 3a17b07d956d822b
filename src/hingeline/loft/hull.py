"""The fuselage's shape: smooth lines through its stations."""

from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.description import Station
from hingeline.common.arrays import Floats
from hingeline.loft.mesh import Mesh, Paint, sheet, smooth_normals
from hingeline.loft.solids import oval

_RINGS = 34
_SIDES = 32
_CAP_ANGLES = np.radians([0.0, 30.0, 55.0, 75.0])
_CAP_LENGTH = 0.3
"""How far a blunt end bulges past its station, as a share of its smaller radius."""


class Hull:
    """Superellipses along the centreline. `aft`, `up`, `half_width` and `half_height` hold one value a ring."""

    def __init__(self, stations: Sequence[Station], boxiness: float) -> None:
        aft, up, width, height = np.array([(s.aft_m, s.up_m, s.width_m, s.height_m) for s in stations]).T
        self.nose, self.length = float(aft[0]), float(aft[-1] - aft[0])
        radii = (width + height) / 4
        # A pointed nose is drawn against a power of the distance, which rounds a stubby one, not a slim one.
        power = 1.0 if radii[0] > 0.1 * radii[1] else float(np.clip(1 - radii[1] / (aft[1] - aft[0]), 0.5, 0.9))
        knots = ((aft - aft[0]) / self.length) ** power
        counts = np.ceil(np.diff(knots) * _RINGS).astype(int)
        steps = np.concatenate([[0.0], np.repeat(np.diff(knots) / counts, counts)]).cumsum()
        top, keel, half_width = _monotone(
            knots, np.column_stack([up + height / 2, up - height / 2, width / 2]), steps
        ).T
        lines = np.column_stack(
            [aft[0] + self.length * steps ** (1 / power), (top + keel) / 2, half_width, (top - keel) / 2]
        )
        lines[:, 2:] = np.maximum(lines[:, 2:], 1e-6 * self.length)
        lines = np.concatenate([_cap(lines[0], -1.0), lines, _cap(lines[-1], 1.0)[::-1]])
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
        up, half_width, *_ = self.section(point[0])
        alongside = self.aft[0] < point[0] < self.aft[-1] and abs(point[1]) < half_width
        return bool(alongside and abs(point[2] - up) < self.top(point[0], point[1]) - up)

    def right_half(self) -> Mesh:
        upward, outward = oval(_SIDES, self.exponent[:, None])
        right, up = outward * self.half_width[:, None], self.up[:, None] + upward * self.half_height[:, None]
        grid = np.stack(np.broadcast_arrays(self.aft[:, None], right, up), axis=-1)
        half = slice(_SIDES // 2 + 1)
        return sheet(grid[:, half], Paint.BODY, smooth_normals(grid, closed=True)[:, half])


def _cap(ring: Floats, outward: float) -> Floats:
    """The rings that close an end, from its tip inward."""
    cap = np.tile(ring, (len(_CAP_ANGLES), 1))
    cap[:, 0] += outward * _CAP_LENGTH * ring[2:].min() * np.cos(_CAP_ANGLES)
    cap[:, 2:] *= np.sin(_CAP_ANGLES)[:, None]
    return cap


def _monotone(knots: Floats, values: Floats, at: Floats) -> Floats:
    """Fritsch and Butland's cubic, which never overshoots. SciPy's takes longer to import than a whole loft."""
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
