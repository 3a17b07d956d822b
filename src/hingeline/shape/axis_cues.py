"""The marks that tell an aircraft's tail from its nose and its back from its belly.

Points lie evenly on its skin, as [along, across, upright] with across = 0 on the centreline. Each cue runs from -1
to 1 and changes sign when the model is turned round, so none can favour one of the file's axes.
"""

import numpy as np

from hingeline.arrays import Floats

_STRIPS = 24


def aft_evidence(points: Floats, normals: Floats) -> float:
    """Positive if the first coordinate runs aft."""
    return sum(aft_cues(points, normals))


def up_evidence(points: Floats, normals: Floats) -> float:
    """Positive if the third coordinate runs up. The first must run aft."""
    return sum(up_cues(points, normals))


def aft_cues(points: Floats, normals: Floats) -> tuple[float, ...]:
    along = _shares(points[:, 0])
    first, last = along < 0.2, along > 0.8
    width = np.abs(points[:, 1])
    broad_tail = _contrast(_most(width[along > 0.85]), _most(width[along < 0.15]))
    tall_tail = _contrast(_height(points[last]), _height(points[first]))
    # Fins and tailplanes lie along the stream, where a nose, a cowling or a propeller faces it.
    blunt_nose = _contrast(_mean(normals[first, 0] ** 2), _mean(normals[last, 0] ** 2))
    return broad_tail, tall_tail, 0.7 * blunt_nose, _round_leading_edges(points, normals), _sweep(points)


def up_cues(points: Floats, normals: Floats) -> tuple[float, ...]:
    along, height = _shares(points[:, 0]), points[:, 2]
    width = np.abs(points[:, 1]) / max(_most(np.abs(points[:, 1])), 1e-9)
    body = _median(height[(width < 0.15) & (along > 0.1) & (along < 0.75)])
    tail = height[along > 0.7] - body
    fin = _contrast(_most(tail), _most(-tail))
    sideways = height[(along > 0.7) & (np.abs(normals[:, 1]) > 0.8)] - body
    fin_area = float((sideways**3).sum() / max((np.abs(sideways) ** 3).sum(), 1e-12))
    flat = np.abs(normals[:, 2]) > 0.8
    rise = _median(height[flat & (width > 0.8)]) - _median(height[flat & (width > 0.45) & (width < 0.65)])
    dihedral = float(np.tanh(20.0 * rise / (0.35 * max(_most(np.abs(points[:, 1])), 1e-9))))
    return fin, fin_area, 0.4 * dihedral


def _round_leading_edges(points: Floats, normals: Floats) -> float:
    """An aerofoil's front faces the stream; its back only tapers."""
    width = np.abs(points[:, 1])
    strips = (width / max(_most(width), 1e-9) * _STRIPS).astype(np.int64)
    leans = []
    for strip in range(_STRIPS // 2, _STRIPS - 1):
        along, facing = points[strips == strip, 0], normals[strips == strip, 0] ** 2
        if len(along) > 10 and facing.sum() > 0.0 and along.std() > 0.0:
            leans.append(float((along.mean() - along @ facing / facing.sum()) / along.std()))
    return float(np.tanh(np.median(leans))) if leans else 0.0


def _sweep(points: Floats) -> float:
    """A wing's tips lie behind its middle far more often than ahead of it."""
    width = np.abs(points[:, 1])
    half_span = max(_most(width), 1e-9)
    tips, middles = points[width > 0.85 * half_span, 0], points[np.abs(width / half_span - 0.62) < 0.08, 0]
    if not len(tips) or not len(middles):
        return 0.0
    slope = (np.median(tips) - np.median(middles)) / (0.3 * half_span)
    return float(np.tanh(3.0 * slope) * min(1.0, abs(slope) / 0.2))


def _shares(values: Floats) -> Floats:
    low, high = np.quantile(values, [0.001, 0.999])
    shares: Floats = (values - low) / max(high - low, 1e-9)
    return shares


def _contrast(one: float, other: float) -> float:
    one, other = max(one, 0.0), max(other, 0.0)
    return float(np.tanh(2.0 * (one - other) / max(one + other, 1e-9)))


def _height(points: Floats) -> float:
    return _most(points[:, 2]) + _most(-points[:, 2])


def _most(values: Floats) -> float:
    """The largest, aerials and probes aside."""
    return float(np.quantile(values, 0.99)) if len(values) else 0.0


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else 0.0


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values) else 0.0
